package format

import (
	"io"

	"github.com/hinge-relu/hinge/internal/analysis/formulation"
	"github.com/hinge-relu/hinge/internal/exact/polytope"
	"github.com/hinge-relu/hinge/internal/format/csource"
	"github.com/hinge-relu/hinge/internal/format/exactjson"
	"github.com/hinge-relu/hinge/internal/format/formula"
	"github.com/hinge-relu/hinge/internal/format/milp"
	"github.com/hinge-relu/hinge/internal/format/nnet"
	"github.com/hinge-relu/hinge/internal/format/onnx"
	"github.com/hinge-relu/hinge/internal/format/safetensors"
	"github.com/hinge-relu/hinge/internal/format/smt"
	"github.com/hinge-relu/hinge/internal/function/network"
)

// Output is a network to be written, with all that some format says about it.
type Output struct {
	Network    *network.Network
	Stored     *network.Stored     // rounded, for a format that holds Floats
	Domain     polytope.Polyhedron // what it was compiled for
	Name       string              // of the function, in source code
	Dtype      network.Dtype
	HasHeader  bool   // a header is written with it, so source code has C linkage in C++ too
	Hint       string // how it was compiled
	Prefix     string // of every name, in a mixed-integer model
	Sparse     bool   // leave out zeros, in a format that has such a layout
	Derivation func(io.Writer) error
	Union      func() (formulation.Cells, error) // the regions of the source, which narrow Domain; nil if it has none
}

func writeONNX(w io.Writer, o Output) ([]string, error) {
	return onnx.Write(w, o.Stored, onnx.Options{Hint: o.Hint, Domain: o.Domain, Sparse: o.Sparse})
}

func writeJSON(w io.Writer, o Output) ([]string, error) {
	return nil, exactjson.WriteNetwork(w, o.Network, o.Hint)
}

func writeNNet(w io.Writer, o Output) ([]string, error) { return nnet.Write(w, o.Stored) }

func writeSafetensors(w io.Writer, o Output) ([]string, error) {
	return nil, safetensors.Write(w, o.Stored, o.Domain)
}

func writeFormula(w io.Writer, o Output) ([]string, error) { return nil, formula.Write(w, o.Network) }

func writeC(w io.Writer, o Output) ([]string, error) {
	if o.HasHeader {
		return nil, csource.WriteForHeader(w, o.Stored, o.Name)
	}
	return nil, csource.Write(w, o.Stored, o.Name)
}

func writeHeader(w io.Writer, o Output) ([]string, error) {
	return nil, csource.WriteHeader(w, o.Network, o.Dtype, o.Name)
}

func writeLP(w io.Writer, o Output) ([]string, error) {
	union, err := o.Union()
	if err != nil {
		return nil, err
	}
	n := *o.Network
	n.Domain = o.Domain
	summary, err := milp.WriteNetwork(w, &n, union, o.Prefix)
	return summary.Warnings, err
}

func writeSMT(w io.Writer, o Output) ([]string, error) { return nil, smt.Write(w, o.Network, o.Name) }

func writeTeX(w io.Writer, o Output) ([]string, error) { return nil, o.Derivation(w) }
