// Package onnx reads and writes ONNX files.
//
// Read runs the graph once on tensors of affine forms, so shapes, branches and
// the habits of exporters need no special cases: an affine operator combines
// forms, and an activation adds gates to a circuit. The graph means its function
// over the real numbers. operators.go lists what it may contain. A condition
// on the inputs becomes a Choice gate, which may jump.
//
// Write produces the plainest spelling there is, a chain of Gemm and Relu, or on
// request the layout of sparse.go.
package onnx

import (
	"bytes"
	"context"
	"io/fs"

	"google.golang.org/protobuf/proto"

	"github.com/hinge-relu/hinge/internal/exact/polytope"
	"github.com/hinge-relu/hinge/internal/fault"
	"github.com/hinge-relu/hinge/internal/format/onnx/onnxpb"
	"github.com/hinge-relu/hinge/internal/format/weights"
	"github.com/hinge-relu/hinge/internal/function/circuit"
	"github.com/hinge-relu/hinge/internal/function/circuitops"
	"github.com/hinge-relu/hinge/internal/function/network"
)

// hintKey is the metadata entry that holds Model.Hint.
const hintKey = "hinge.hint"

// Model is the function in an ONNX file. Its inputs and outputs are the elements
// of the graph's, in order and row by row, with size 1 for a symbolic axis.
type Model struct {
	Inputs, Outputs []string
	Circuit         *circuit.Circuit // with one gate per unit of each Relu
	Network         *network.Network // nil unless the graph is a ReLU chain, with or without a skip connection
	Hint            string           // what Write was given; it never changes the function
	SmoothPart      string           // the first part that is not piecewise linear, or empty
	Warnings        []string

	// RecordedDomain is the domain that Write was given, and has no rows if there was none.
	// The function is defined beyond it too.
	RecordedDomain polytope.Polyhedron
}

// Read returns the function in data. External weights are read from dir, the
// model's folder, which may be nil if there is none.
func Read(ctx context.Context, data []byte, dir fs.FS) (*Model, error) {
	file, err := decode(data)
	if err != nil {
		return nil, err
	}
	g := newGraph(ctx, len(data), dir)
	outputs, err := g.run(file)
	if err != nil {
		return nil, err
	}
	c := g.circuit
	for _, t := range outputs {
		for i := range t.size {
			c.Outputs = append(c.Outputs, t.at(i))
		}
	}
	if c.Inputs == 0 || len(c.Outputs) == 0 {
		return nil, fault.Inputf("the graph has %d inputs and %d outputs, but a function needs at least one of each",
			c.Inputs, len(c.Outputs))
	}
	if g.hasSpareGates || c.Conditional() || c.Smooth() { // most conditions have become activations, and are no longer read
		c = c.Prune()
	}
	if c.Conditional() {
		c = circuitops.Fold(c)
	}
	metadata := map[string]string{}
	for _, entry := range file.MetadataProps {
		metadata[entry.GetKey()] = entry.GetValue()
	}
	m := &Model{Circuit: c, Hint: metadata[hintKey], Warnings: g.warnings, SmoothPart: g.smoothPart}
	m.Inputs, m.Outputs = weights.Names(metadata, c.Inputs, len(c.Outputs))
	m.RecordedDomain = weights.RecordedDomain(metadata, c.Inputs)
	if n, ok := network.FromCircuit(c, g.widths); ok {
		m.Network, n.Inputs, n.Outputs = n, m.Inputs, m.Outputs
	}
	return m, nil
}

func decode(data []byte) (*onnxpb.ModelProto, error) {
	if bytes.HasPrefix(data, []byte("version https://git-lfs")) {
		return nil, fault.Inputf("this is a Git LFS pointer, not the model itself; fetch it with git lfs pull")
	}
	file := new(onnxpb.ModelProto)
	// The library's own messages differ from build to build, and name no cause.
	err := proto.UnmarshalOptions{DiscardUnknown: true, RecursionLimit: fault.MaxNesting}.Unmarshal(data, file)
	if err != nil || file.Graph == nil {
		return nil, fault.Inputf("not an ONNX model, or one that is cut short or nested beyond the limit of %d; "+
			"export or copy it again, in binary form", fault.MaxNesting)
	}
	return file, nil
}
