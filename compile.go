package hinge

import (
	"context"
	"math/big"

	"github.com/hinge-relu/hinge/internal/compile"
	"github.com/hinge-relu/hinge/internal/compile/approximate"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/export"
	"github.com/hinge-relu/hinge/internal/fault"
	"github.com/hinge-relu/hinge/internal/function"
	"github.com/hinge-relu/hinge/internal/report"
	"github.com/hinge-relu/hinge/internal/source"
)

// Values of CompileOptions.Depth beside the positive ones and 0.
const (
	LeastDepth    = -1 // as few hidden layers as are possible
	NoHiddenLayer = -2 // an affine map
)

// CompileOptions says what network is wanted.
type CompileOptions struct {
	// Depth is the most hidden layers. At 0, a plain ReLU network keeps its
	// layers, another function of one input gets one, and the rest get the
	// fewest neurons at any depth.
	Depth          int
	SkipConnection bool     // allow a direct affine term from inputs to outputs
	PreferAccuracy bool     // spend neurons, and perhaps a layer, to cut floating-point error
	MaxError       *big.Rat // a small network that is within this of the source, which may then be smooth
	Prune          bool     // remove the neurons that never switch on the domain
	MaxNeurons     int      // refuse above this; 0 for 20 million
	Work
	Fit
	// RoomFor, if it is Float32 or Float64, makes MaxError hold for files that are run in that type. If those need
	// more than half of it, no room is left, and writing them gives a warning.
	RoomFor Dtype
}

// Network is a ReLU network that was proved against its source.
type Network struct {
	result  *compile.Result
	from    *source.Source
	recipe  compile.Recipe
	rounded *export.Rounded // nil, or the network in floats, if that was needed already
}

// Compile returns a network for f. Its error is Impossible if there is none of
// that depth, and TooLarge if there is one, but it cannot be built.
func Compile(ctx context.Context, f *Func, o CompileOptions) (n *Network, err error) {
	defer rescue(&err)
	if err := finite(f); err != nil {
		return nil, err
	}
	own := compile.Options{Depth: o.Depth, Skip: o.SkipConnection, Accuracy: o.PreferAccuracy, MaxNeurons: o.MaxNeurons, Options: o.options()}
	own.Prune = o.Prune
	switch {
	case o.Depth < NoHiddenLayer || o.MaxNeurons < 0:
		return nil, fault.Inputf("the depth and the most neurons cannot be negative")
	case o.Depth <= 0:
		own.Depth = [...]int{compile.AnyDepth, compile.LeastDepth, 0}[-o.Depth]
	}
	if own.Goal, err = o.goal(o.MaxError); err != nil {
		return nil, err
	}
	switch {
	case o.RoomFor != "" && o.RoomFor != Float32 && o.RoomFor != Float64:
		return nil, fault.Inputf("a network is run in float32 or float64, not in %q", o.RoomFor)
	case o.RoomFor == "" || !own.NeedsRoom():
		return f.compile(ctx, own)
	}
	if f.Smooth() && len(f.src.Inputs) > 1 { // such a network is slow to build twice, and this costs 1% more neurons
		own.Spare = rat.New(1, 50)
	}
	return approximate.WithRoom(own.Goal, func(goal approximate.Goal) (*Network, approximate.Run, error) {
		own.Goal = goal
		n, err := f.compile(ctx, own)
		if err != nil {
			return nil, approximate.Run{}, err
		}
		n.rounded, err = n.writer(WriteOptions{Float64: o.RoomFor == Float64}).Round(ctx)
		if err != nil {
			return nil, approximate.Run{}, err
		}
		return n, n.rounded.Run, nil
	})
}

func (f *Func) compile(ctx context.Context, o compile.Options) (*Network, error) {
	result, err := compile.Compile(ctx, f.src.Func, o)
	if err != nil {
		return nil, f.blame(err)
	}
	recipe := compile.Recipe{Options: o, Domain: f.src.Reach(), Regions: f.src.HasRegions(), Radii: result.Radii}
	recipe.Added = result.Shifts
	return &Network{result: result, from: f.src, recipe: recipe}, nil
}

// Widths returns the sizes of the hidden layers.
func (n *Network) Widths() []int { return n.result.Network().Widths() }

// Neurons returns the number of hidden units.
func (n *Network) Neurons() int { return n.result.Network().Neurons() }

// Deviation returns the proved bound on the distance between the exact network and its source.
// It is 0 except after MaxError and for rounded regions.
func (n *Network) Deviation() *big.Rat { return n.result.Deviation().Big() }

// Func returns the network as a function.
func (n *Network) Func() *Func {
	f := function.FromNetwork(n.result.Network())
	f.Hint = n.recipe.String()
	return newFunc(&source.Source{Func: f, Summary: "a network with " + source.Size(n.Widths()), Files: n.from.Files})
}

// Pad returns the same function with at least depth hidden layers. Each new one has two neurons per output.
// The padded network is proved against the source too. Should that ever fail, Pad panics with an Internal error.
func (n *Network) Pad(depth int) *Network {
	padded := *n
	if depth <= len(n.Widths()) {
		return &padded
	}
	var err error
	padded.rounded = nil
	padded.result, err = n.result.Become(context.Background(), n.result.Network().Pad(depth))
	if err != nil {
		panic(err)
	}
	padded.result.Padded = true
	return &padded
}

// String describes the network and what was proved, in a few lines for a person.
func (n *Network) String() string { return report.Network(n.result, n.from.Func) }

// Term is Coefficient times the minimum of affine laws: the rows of F x + G.
type Term struct {
	Coefficient int64
	F           [][]*big.Rat
	G           []*big.Rat
}

// WangSun returns f, output by output, in Wang and Sun's form: a signed sum of forms of at most
// n+1 affine laws, for n inputs. The sums equal f on its domain; for rounded
// regions they are as near to it as its network is.
func WangSun(ctx context.Context, f *Func, w Work) (sums [][]Term, err error) {
	defer rescue(&err)
	if err := piecewiseLinear(f); err != nil {
		return nil, err
	}
	forms, err := compile.WangSun(ctx, f.src.Func, 0, w.options())
	for _, sum := range forms {
		terms := make([]Term, len(sum))
		for i, m := range sum {
			terms[i].Coefficient = m.Coef
			terms[i].F, terms[i].G = matrix(m.Laws, len(f.src.Inputs))
		}
		sums = append(sums, terms)
	}
	return sums, f.blame(err)
}

func matrix(forms []linear.Form, dim int) (rows [][]*big.Rat, constants []*big.Rat) {
	for _, f := range forms {
		rows, constants = append(rows, bigs(f.Dense(dim))), append(constants, f.Const.Big())
	}
	return rows, constants
}
