// Package compile turns functions into ReLU networks. Nothing it returns is
// unproved: each construction hands its result and its evidence to package check.
//
// The constructions, and when each applies:
//
//	as it is     a plain network, unless a depth or a thinning asks for more
//	hinges       one input: one layer                                   hinges.go
//	zigzags      one input, two layers allowed                          twolayers.go
//	ramps        one input, accuracy preferred                          twolayers.go
//	one layer    any function whose creases are whole hyperplanes       peel.go
//	hats         grids                                                  expression.go
//	lattice      regions: a maximum of minima of their laws             lattice.go
//	tents        regions with holes, whose own laws do not suffice      holes.go
//	trees        every expression: its gates as trees of two-way gates  plan.go
//	identities   trees are too deep: 5 to 8 values in two layers        blueprint.go
//	Wang and Sun still too deep: a signed sum of small minima           shallow.go
//
// Layering (layer.go, carry.go) turns two-way gates into neurons. Of the
// candidates that fit the depth, the one with the fewest neurons is built.
package compile

import (
	"context"

	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/fault"
	"github.com/hinge-relu/hinge/internal/function"
	"github.com/hinge-relu/hinge/internal/function/circuit"
	"github.com/hinge-relu/hinge/internal/function/network"
	"github.com/hinge-relu/hinge/internal/function/spline"
	"github.com/hinge-relu/hinge/internal/phrase"
	"github.com/hinge-relu/hinge/internal/search/cells"
)

// Depths that are not numbers of layers.
const (
	AnyDepth   = -1
	LeastDepth = -2
)

// DefaultMaxNeurons is the size above which a network is refused, unless the caller says otherwise.
const DefaultMaxNeurons = 20_000_000

// Options says what network is wanted.
type Options struct {
	Depth      int      // the most hidden layers, AnyDepth or LeastDepth
	Skip       bool     // a direct affine term from inputs to outputs is allowed
	Accuracy   bool     // spend neurons to cut floating-point error
	MaxError   *rat.Rat // one input: thin the knots within this band
	MaxNeurons int
	cells.Options
}

// Result is a network, proved to be within Deviation of the source.
type Result struct {
	Network   *network.Network
	Deviation rat.Rat
	Method    string   // the construction
	Proof     string   // what was proved, and how
	Why       string   // why the network has its depth
	Notes     []string // further facts for the report

	Splines []*spline.Spline // one input: what the network computes
	Form    *circuit.Circuit // otherwise: the expression that was layered, unless the source was kept
}

// candidate is a network whose size is known before it is built.
type candidate struct {
	neurons, depth int
	build          func() (*Result, error)
}

// job is one call of Compile.
type job struct {
	Options
	ctx   context.Context
	f     *function.Func
	best  *candidate
	notes []string
}

// fits reports whether a number of hidden layers is allowed.
func (j *job) fits(depth int) bool { return j.Depth == AnyDepth || depth <= j.Depth }

// offer keeps c if it fits and is the smallest so far; of equals, the shallower and then the earlier.
func (j *job) offer(c candidate) {
	if j.fits(c.depth) && (j.best == nil || c.neurons < j.best.neurons || c.neurons == j.best.neurons && c.depth < j.best.depth) {
		j.best = &c
	}
}

// Compile returns a network for f.
func Compile(ctx context.Context, f *function.Func, o Options) (*Result, error) {
	f, err := Settle(ctx, f)
	if err != nil {
		return nil, err
	}
	if o.MaxError != nil && len(f.Inputs) != 1 {
		return nil, fault.Inputf("--max-error needs a function of one input, and this has %s", phrase.Count(f.Inputs, "input"))
	}
	j := &job{Options: o, ctx: ctx, f: f}
	if j.MaxNeurons == 0 {
		j.MaxNeurons = DefaultMaxNeurons
	}
	if err := j.gather(); err != nil {
		return nil, err
	}
	if err := j.admit(j.best.neurons); err != nil {
		return nil, err
	}
	r, err := j.best.build()
	if err == nil {
		err = j.admit(r.Network.Neurons())
	}
	if err != nil {
		return nil, err
	}
	n := *r.Network
	n.Inputs, n.Outputs, r.Network, r.Notes = f.Inputs, f.Outputs, &n, append(j.notes, r.Notes...)
	if n.Domain.Rows == nil {
		n.Domain = f.Reach()
	}
	r.Why = j.why(len(n.Hidden()), r.Why)
	return r, ctx.Err()
}

func (j *job) admit(neurons int) error {
	if neurons > j.MaxNeurons {
		return fault.TooLargef("the smallest network found has %d neurons, above the limit of %d; raise --max-neurons", neurons, j.MaxNeurons)
	}
	return nil
}

// gather offers every construction that applies.
func (j *job) gather() error {
	n, single := j.f.Network(), len(j.f.Inputs) == 1
	reshaped := j.MaxError != nil || j.Accuracy && single
	if n != nil && (n.Skip == nil || j.Skip) && !reshaped && j.Depth != LeastDepth {
		j.offer(candidate{n.Neurons(), len(n.Hidden()), func() (*Result, error) {
			kept := *n
			kept.Domain = j.f.Reach()
			return &Result{Network: &kept, Method: "the source's own layers and weights", Proof: "the same weights, so the same function", Why: "as in the source"}, nil
		}})
		if j.Depth == AnyDepth {
			return nil
		}
	}
	if !single {
		return j.manyInputs()
	}
	err := j.oneInput()
	if j.Depth < 2 || reshaped || j.f.Expression() == nil && n == nil || err != nil && fault.KindOf(err) != fault.TooLarge {
		return err
	}
	e := expression{circuit: j.f.AsCircuit(), method: "the source's own gates"}
	if treeErr := j.trees(e); treeErr != nil || j.best != nil {
		return treeErr
	}
	return err
}

func (j *job) why(depth int, why string) string {
	switch {
	case why != "":
		return why
	case depth == 0:
		return "the function is affine"
	case depth == 1:
		return "every crease is a whole hyperplane, so one layer suffices"
	case j.Depth == AnyDepth:
		return "no depth was asked for, and this one gave the fewest neurons"
	}
	return "it gave the fewest neurons within " + phrase.Plural(j.Depth, "hidden layer")
}
