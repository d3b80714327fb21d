#!/bin/sh
# Regenerates onnx-ml.pb.go. Needs protoc, and a python that has the onnx package.
set -eu
cd "$(dirname "$0")"
tmp=$(mktemp -d)
trap 'rm -rf "$tmp"' EXIT
go build -o "$tmp/protoc-gen-go" google.golang.org/protobuf/cmd/protoc-gen-go
# Going through a descriptor set leaves out the specification's comments.
protoc -I "$(python -c 'import onnx; print(onnx.__path__[0])')" -o "$tmp/set" onnx-ml.proto
protoc --descriptor_set_in="$tmp/set" --plugin="$tmp/protoc-gen-go" --go_out="$tmp" \
	--go_opt=paths=source_relative --go_opt=Monnx-ml.proto="$(go list -m)/internal/format/onnx/onnxpb" onnx-ml.proto
{
	printf '// Copyright (c) ONNX Project Contributors\n// SPDX-License-Identifier: Apache-2.0\n\n'
	cat "$tmp/onnx-ml.pb.go"
} >onnx-ml.pb.go
