// Package compile turns functions into ReLU networks.
//
// passes.go lists the pipeline. Its constructions search, and are not trusted: each comes with
// the steps of its proof, and one check.Replay goes from the source as read to the network.
package compile

import (
	"cmp"
	"context"
	"slices"

	"github.com/hinge-relu/hinge/internal/check"
	"github.com/hinge-relu/hinge/internal/compile/approximate"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/function"
	"github.com/hinge-relu/hinge/internal/function/network"
	"github.com/hinge-relu/hinge/internal/proof"
	"github.com/hinge-relu/hinge/internal/search/cells"
	"github.com/hinge-relu/hinge/internal/search/evidence"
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
	Depth      int  // the most hidden layers, AnyDepth or LeastDepth
	Skip       bool // a direct affine term from inputs to outputs is allowed
	Prune      bool // remove the neurons that never switch on the domain
	Accuracy   bool // spend neurons to cut floating-point error
	MaxNeurons int
	approximate.Goal
	cells.Options
}

// Result is a network that is proved against its source, and an account of how it was built.
type Result struct {
	Proved *check.Proved
	Account
}

// Network returns the network that was proved.
func (r *Result) Network() *network.Network {
	return function.NetworkOf(r.Proved.Certificate().Functions[1])
}

// Deviation returns the proved bound on the distance between the network and its source.
func (r *Result) Deviation() rat.Rat { return r.Proved.Bound() }

// Draft is a network with the steps that lead to it. Nothing about it is proved.
type Draft struct {
	Network    *network.Network
	Derivation evidence.Derivation
	Account
}

// Compile returns a network for f.
func Compile(ctx context.Context, f *function.Func, o Options) (*Result, error) {
	source := f.On(f.Reach()).Plain()
	if o.Wanted() { // an error refers to a table's own range, though its network goes on beyond
		source = f.Plain()
	}
	draft, err := Construct(ctx, f, evidence.From(ctx, source).Lazy(), o)
	if err != nil {
		return nil, err
	}
	c := proof.Certificate{
		Functions: [2]proof.Function{draft.Regridded.source(source), function.FromNetwork(draft.Network).Plain()},
		Claim:     proof.Claim{Bound: draft.Derivation.Bound(), Compiled: true, Side: o.Side},
	}
	if draft.Errors != nil {
		c.Claim.Bound = slices.MaxFunc(draft.Errors, rat.Rat.Cmp)
	}
	if c.Steps, err = draft.Derivation.Close(); err != nil {
		return nil, err
	}
	proved, err := evidence.Replay(ctx, c)
	if err != nil {
		return nil, err
	}
	return &Result{proved, draft.Account}, nil
}

// Construct runs the passes on f, to which a derivation has led.
func Construct(ctx context.Context, f *function.Func, from evidence.Lazy, o Options) (*Draft, error) {
	o.MaxNeurons = cmp.Or(o.MaxNeurons, DefaultMaxNeurons)
	j := &job{Options: o, ctx: ctx, source: Derived{f, from}}
	if err := j.run(passes); err != nil {
		return nil, err
	}
	return j.draft, nil
}

// Become returns the result with another network of the same normal form, such as one that is padded or rescaled.
// That network is proved against the source, as the first was.
func (r *Result) Become(ctx context.Context, n *network.Network) (*Result, error) {
	c := r.Proved.Certificate()
	c.Claim.Bound = r.Deviation()
	old := c.Functions[1].Body
	c.Functions[1] = function.FromNetwork(n).Plain()
	c.Steps = append(slices.Clone(c.Steps), proof.Step{Rule: proof.Normal{}})
	c.Steps[len(c.Steps)-2].Result = &old
	proved, err := evidence.Replay(ctx, c)
	if err != nil {
		return nil, err
	}
	return &Result{proved, r.Account}, nil
}
