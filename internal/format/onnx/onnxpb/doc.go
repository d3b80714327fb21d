// Package onnxpb holds the message types of an ONNX file.
//
// They are generated from onnx-ml.proto of ONNX 1.21.0, which is the work of the
// ONNX Project Contributors under the Apache License 2.0; see LICENSE in this folder.
package onnxpb

//go:generate sh generate.sh
