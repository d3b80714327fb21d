package compile

import (
	"cmp"
	"fmt"
	"math"

	"github.com/hinge-relu/hinge/internal/check/minima"
	"github.com/hinge-relu/hinge/internal/compile/construct/plan"
	"github.com/hinge-relu/hinge/internal/compile/construct/wangsun"
	"github.com/hinge-relu/hinge/internal/fault"
	"github.com/hinge-relu/hinge/internal/function/circuit"
	"github.com/hinge-relu/hinge/internal/phrase"
	"github.com/hinge-relu/hinge/internal/search/simplify"
)

const (
	cheapToCount = 20_000 // the estimate up to which a network is laid out before it is refused: it may well be smaller
	roughly      = 8      // how far off an estimate may be, since it knows nothing of sharing
)

// offerShallow offers constructions for an expression whose trees are too deep:
// identities for its maxima, with or without Wang and Sun's form before them.
func (j *job) offerShallow() error {
	e, depth := j.expressions[0], j.maxDepth()
	box := j.domainOf(e).Bounds()
	e.circuit, e.derivation = simplify.Derive(e.circuit, e.derivation, box)
	if !e.hats {
		e = e.flattened(true)
	}
	direct, rewritten := plan.WithIdentities(e.circuit, depth), plan.Shallow{Neurons: math.Inf(1)}
	form, cause := j.rewriteDeep(e)
	var flat *circuit.Circuit
	if cause == nil {
		flat = form.Circuit
		rewritten = plan.WithIdentities(flat, depth)
	} else if fault.KindOf(cause) != fault.TooLarge {
		return cause
	}
	least := min(direct.Neurons, rewritten.Neurons)
	if least > max(float64(j.MaxNeurons), cheapToCount) {
		return j.refuseDepth(e.circuit, flat, least, cause)
	}
	e.hats = false
	if direct.Neurons <= roughly*least {
		identities := e
		identities.Identities = true
		j.offerLayouts(identities, box, direct.Trees())
	}
	if rewritten.Neurons <= roughly*least {
		minima := e
		minima.circuit, minima.derivation, minima.WangSun = flat, form.Derivation, true
		j.offerLayouts(minima, box, rewritten.Trees())
	}
	if j.best.neurons > j.MaxNeurons {
		return j.refuseDepth(e.circuit, flat, float64(j.best.neurons), cause)
	}
	return nil
}

// rewriteDeep rewrites the terms of the outputs that are too deep, and keeps the others.
func (j *job) rewriteDeep(e expression) (*wangsun.Form, error) {
	r := wangsun.Rewriter{Domain: j.domainOf(e), MaxArity: plan.Reach(j.maxDepth()), MaxTerms: minima.MaxTerms, Options: j.Options.Options}
	if e.hull != nil {
		r.Domain = e.hull()
	}
	if e.hats {
		return r.Grid(j.ctx, j.source.Func, j.source.Derivation)
	}
	depths := plan.Depths(e.circuit)
	return r.Deep(j.ctx, e.circuit, e.derivation, func(v int) bool { return depths[v] > j.maxDepth() })
}

// refuseDepth returns the error for a network that exists but cannot be built. flat is nil if cause kept it from being found.
func (j *job) refuseDepth(c, flat *circuit.Circuit, neurons float64, cause error) error {
	buildable := func(depth int) bool {
		limit := float64(j.MaxNeurons)
		return plan.WithIdentities(c, depth).Neurons <= limit || flat != nil && plan.WithIdentities(flat, depth).Neurons <= limit
	}
	deepest, depth := circuit.Level(plan.Depths(c), c.Outputs...), j.maxDepth()+1
	for depth < deepest && !buildable(depth) {
		depth++
	}
	needs := fmt.Sprintf("about %.3g neurons, above the limit of %d", neurons, j.MaxNeurons)
	if math.IsInf(neurons, 1) {
		needs = j.beyondReach(cmp.Or(flat, c), cause)
	}
	layers := phrase.Plural(j.maxDepth(), "hidden layer")
	if neurons <= DefaultMaxNeurons { // the limit is the caller's own, and may rule out every depth
		return fault.TooLargef("a network with %s exists, but needs %s. Raise --max-neurons, or try --depth %d", layers, needs, depth)
	}
	return fault.TooLargef("a network with %s exists, but needs %s. The least depth that hinge can build is %d: use --depth %d",
		layers, needs, depth, depth)
}

func (j *job) beyondReach(c *circuit.Circuit, cause error) string {
	values, reach := 0, plan.Reach(j.maxDepth())
	for _, g := range c.Gates {
		values = max(values, len(g.Args))
	}
	if values <= reach {
		return fmt.Sprintf("more than hinge can build (%v)", cause)
	}
	// The identities for 7 and 8 values are sums over all orders of them, and so have about n! terms.
	digits, _ := math.Lgamma(float64(values)/math.Pow(4, float64(j.maxDepth()-2)) + 1)
	return fmt.Sprintf("an estimated 10^%.0f neurons: it holds an extremum of %d values, and the identities at hand reach %d",
		max(digits/math.Ln10, 6), values, reach)
}
