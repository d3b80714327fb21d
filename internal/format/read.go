package format

import (
	"context"
	"io/fs"

	"github.com/hinge-relu/hinge/internal/exact/polytope"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/fault"
	"github.com/hinge-relu/hinge/internal/format/exactjson"
	"github.com/hinge-relu/hinge/internal/format/mpt3"
	"github.com/hinge-relu/hinge/internal/format/nnet"
	"github.com/hinge-relu/hinge/internal/format/onnx"
	"github.com/hinge-relu/hinge/internal/format/safetensors"
	"github.com/hinge-relu/hinge/internal/function"
	"github.com/hinge-relu/hinge/internal/function/network"
	"github.com/hinge-relu/hinge/internal/function/partition"
)

// Input is a file to be read.
type Input struct {
	Context context.Context
	Data    []byte
	Text    func() string // Data, decoded
	Folder  fs.FS         // holds the files that this one names; nil if there is none

	Tolerance *rat.Rat // by how much the user lets the laws of rounded regions differ; nil if not said

	// ApplyScaling says whether to apply the clamping and scaling of a header. Only a format that has one asks.
	ApplyScaling func() (bool, error)
}

// Contents is what a file holds.
type Contents struct {
	Func     *function.Func
	Warnings []string

	Bare           *network.Network    // the layers, if the file has them, before any scaling of its header
	Scales         bool                // the header changes the units, whether or not it was applied
	RecordedDomain polytope.Polyhedron // what hinge compiled the network for; it does not narrow Func
}

func ofNetwork(n *network.Network) *Contents {
	return &Contents{Func: function.FromNetwork(n), Bare: n}
}

func ofRegions(inputs, outputs []string, regions []partition.Region) *Contents {
	return &Contents{Func: function.New(inputs, outputs, function.Regions{List: regions})}
}

func readJSON(in Input) (*Contents, error) {
	doc, err := exactjson.Read(in.Text())
	if err != nil {
		return nil, err
	}
	if doc.Network == nil {
		return ofRegions(doc.Regions.Inputs, doc.Regions.Outputs, doc.Regions.Regions), nil
	}
	c := ofNetwork(doc.Network)
	c.Func.Hint = doc.Hint
	return c, nil
}

func readMPT3C(in Input) (*Contents, error) { return readController(in, mpt3.ReadC) }

func readMPT3Script(in Input) (*Contents, error) { return readController(in, mpt3.ReadScript) }

func readController(in Input, read func(text string) (*mpt3.Export, error)) (*Contents, error) {
	export, err := read(in.Text())
	if err != nil {
		return nil, err
	}
	regions, warnings, err := export.FirstWins(in.Context, in.Tolerance)
	if err != nil {
		return nil, err
	}
	c := ofRegions(network.Names("x", export.Inputs), network.Names("y", len(regions[0].Laws)), regions)
	c.Warnings = warnings
	return c, nil
}

func readONNX(in Input) (*Contents, error) {
	m, err := onnx.Read(in.Context, in.Data, in.Folder)
	if err != nil {
		return nil, err
	}
	c := &Contents{Bare: m.Network, Warnings: m.Warnings, RecordedDomain: m.RecordedDomain}
	if m.Network != nil {
		c.Func = function.FromNetwork(m.Network).Named(m.Inputs, m.Outputs)
	} else {
		c.Func = function.New(m.Inputs, m.Outputs, function.Circuit{Circuit: m.Circuit})
	}
	c.Func.Neural = true
	c.Func.Hint, c.Func.SmoothPart = m.Hint, m.SmoothPart
	return c, nil
}

func readNNet(in Input) (*Contents, error) {
	file, err := nnet.Read(in.Text())
	if err != nil {
		return nil, err
	}
	apply, err := in.ApplyScaling()
	if err != nil {
		return nil, err
	}
	c := ofNetwork(file.Network)
	c.Scales = file.Scales
	c.Warnings = file.Warnings
	if !apply {
		return c, nil
	}
	if file.ScalingErr != nil {
		return nil, file.ScalingErr
	}
	c.Warnings = append(c.Warnings, file.ScalingWarnings...)
	if file.Scaled != nil {
		c.Func = c.Func.With(function.Circuit{Circuit: file.Scaled})
	}
	return c, nil
}

func readSafetensors(in Input) (*Contents, error) {
	file, err := safetensors.Read(in.Data)
	if err != nil {
		return nil, err
	}
	c := ofNetwork(file.Network)
	c.RecordedDomain = file.RecordedDomain
	return c, nil
}

func refuseVNNLIB(Input) (*Contents, error) {
	return nil, fault.Inputf("a .vnnlib file holds a domain, not a function: give it to --domain")
}
