package compile

import (
	"cmp"
	"context"

	"github.com/hinge-relu/hinge/internal/compile/prune"
	"github.com/hinge-relu/hinge/internal/fault"
	"github.com/hinge-relu/hinge/internal/function"
	"github.com/hinge-relu/hinge/internal/function/network"
	"github.com/hinge-relu/hinge/internal/proof"
	"github.com/hinge-relu/hinge/internal/search/evidence"
)

// pass is one stage of the compiler.
type pass struct {
	applies func(*job) bool
	run     func(*job) error
}

// passes is the pipeline. A source goes through it once, from top to bottom.
var passes = []pass{
	// First the source becomes a continuous expression, or regions.
	{(*job).always, (*job).vetGoal},
	{(*job).hasCalls, (*job).replaceCalls},
	{(*job).hasConditionals, (*job).removeConditionals},
	{(*job).approximates, (*job).approximate},

	// Then constructions offer networks. One that leaves nothing to gain closes the offers.
	{(*job).canKeepNetwork, (*job).keepNetwork},
	{(*job).needsRegionForms, (*job).findRegionForms},
	{(*job).hasOneInput, (*job).offerKnots},
	{(*job).mayBeOneLayer, (*job).offerOneLayer},
	{(*job).isOpen, (*job).findExpressions},
	{(*job).isOpen, (*job).offerTrees},
	{(*job).isTooDeep, (*job).offerShallow},

	// Last, the offer with the fewest neurons is built.
	{(*job).always, (*job).build},
	{(*job).prunes, (*job).prune},
}

// sourcePasses is the number of passes that change the source, and offer no network.
const sourcePasses = 4

// job is the state of one compilation.
type job struct {
	Options
	ctx    context.Context
	source Derived
	facts  Account // those that hold whichever offer is built

	regions     *regionForms
	expressions []expression
	relays      bool  // the source has neurons that never switch, but save weights
	closed      bool  // no further offer is wanted
	tooLarge    error // why a construction made no offer
	best        *offer
	draft       *Draft
}

// offer is a network whose size is known before it is built.
type offer struct {
	neurons, depth int
	build          func() (*Draft, error)
}

func (j *job) run(passes []pass) error {
	for _, p := range passes {
		if !p.applies(j) {
			continue
		}
		if err := cmp.Or(p.run(j), j.ctx.Err()); err != nil {
			return err
		}
	}
	return nil
}

func (j *job) always() bool           { return true }
func (j *job) prunes() bool           { return j.Prune }
func (j *job) isOpen() bool           { return !j.closed }
func (j *job) hasCalls() bool         { return j.source.Callees() != nil }
func (j *job) hasConditionals() bool  { return j.source.Conditional() && !j.source.Smooth() }
func (j *job) approximates() bool     { return j.Wanted() }
func (j *job) needsRegionForms() bool { return j.source.HasRegions() }
func (j *job) hasOneInput() bool      { return j.isOpen() && len(j.source.Inputs) == 1 }
func (j *job) mayBeOneLayer() bool    { return j.isOpen() && len(j.source.Inputs) != 1 }
func (j *job) isTooDeep() bool        { return j.best == nil && len(j.source.Inputs) != 1 }

// reshaped reports whether the options ask for another form than the source has.
func (j *job) reshaped() bool { return j.Accuracy && len(j.source.Inputs) == 1 }

// fits reports whether a number of hidden layers is allowed. No function needs more than two.
func (j *job) fits(depth int) bool { return j.Depth == AnyDepth || depth <= j.maxDepth() }

func (j *job) maxDepth() int {
	if j.Depth == LeastDepth {
		return min(len(j.source.Inputs), 2)
	}
	return j.Depth
}

// consider keeps an offer if it fits and is the smallest so far; of equals, the shallower and then the earlier.
func (j *job) consider(o offer) {
	if j.fits(o.depth) && (j.best == nil || cmp.Or(o.neurons-j.best.neurons, o.depth-j.best.depth) < 0) {
		j.best = &o
	}
}

func (j *job) replaceCalls() (err error) {
	j.source, _, err = WithoutCalls(j.source)
	return err
}

func (j *job) removeConditionals() (err error) {
	j.source, err = withoutConditionals(j.ctx, j.source)
	return err
}

func (j *job) canKeepNetwork() bool {
	n := j.source.Network()
	return n != nil && (n.Skip == nil || j.Skip) && !j.reshaped() && j.Depth != LeastDepth
}

func (j *job) keepNetwork() error {
	n := *j.source.Network()
	n.Domain = j.source.Reach()
	j.closed = j.Depth == AnyDepth
	j.consider(offer{n.Neurons(), len(n.Hidden()), func() (*Draft, error) {
		return j.newDraft(&n, j.source.Derivation, proof.Same{}, Account{Construction: Kept}), nil
	}})
	return nil
}

func (j *job) findRegionForms() (err error) {
	j.regions, err = formsOf(j.ctx, j.source, len(j.source.Inputs) != 1, j.Options.Options)
	if err == nil && j.regions.lattice != nil {
		j.facts.Lattice = j.regions.lattice.Counts
	}
	return err
}

// newDraft names a network, gives it the source's domain unless it has one, and adds the last step to it.
func (j *job) newDraft(n *network.Network, from evidence.Lazy, last proof.Rule, account Account) *Draft {
	n.Inputs, n.Outputs = j.source.Inputs, j.source.Outputs
	if n.Domain.Rows == nil {
		n.Domain = j.source.Reach()
	}
	body := function.FromNetwork(n).Plain().Body
	return &Draft{n, from().Narrow(n.Domain.Rows...).Step(last, &body), account}
}

func (j *job) build() (err error) {
	if j.best == nil {
		return j.tooLarge
	}
	if err := j.admit(j.best.neurons); err != nil {
		return err
	}
	if j.draft, err = j.best.build(); err != nil {
		return err
	}
	a := &j.draft.Account
	a.Lattice, a.Grid, a.NotOneLayer = j.facts.Lattice, j.facts.Grid, j.facts.NotOneLayer
	a.Approximation = j.facts.Approximation
	a.Depth = j.maxDepth()
	return cmp.Or(j.draft.Derivation.Err(), j.admit(j.draft.Network.Neurons()))
}

func (j *job) prune() (err error) {
	d := j.draft
	d.Pruned = &prune.Counts{}
	d.Network, d.Derivation, *d.Pruned, err = prune.Network(j.ctx, d.Network, d.Derivation, j.Options.Options)
	return err
}

func (j *job) admit(neurons int) error {
	if neurons > j.MaxNeurons {
		return fault.TooLargef("the smallest network found has %d neurons, above the limit of %d; raise --max-neurons", neurons, j.MaxNeurons)
	}
	return nil
}
