package compile

import (
	"slices"

	"github.com/hinge-relu/hinge/internal/compile/construct/onelayer"
	"github.com/hinge-relu/hinge/internal/compile/construct/plan"
	"github.com/hinge-relu/hinge/internal/compile/layer"
	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/intervalops"
	"github.com/hinge-relu/hinge/internal/exact/polytope"
	"github.com/hinge-relu/hinge/internal/fault"
	"github.com/hinge-relu/hinge/internal/function"
	"github.com/hinge-relu/hinge/internal/function/circuit"
	"github.com/hinge-relu/hinge/internal/function/circuitops"
	"github.com/hinge-relu/hinge/internal/phrase"
	"github.com/hinge-relu/hinge/internal/proof"
	"github.com/hinge-relu/hinge/internal/search/evidence"
	"github.com/hinge-relu/hinge/internal/search/simplify"
)

const (
	smallCircuit = 16     // arguments up to which a hidden one-layer form is looked for unasked
	largeCircuit = 12_000 // terms above which few variants are tried
)

// expression is a circuit that stands for the source.
type expression struct {
	Account
	circuit    *circuit.Circuit
	derivation evidence.Lazy
	stated     polytope.Polyhedron        // the network's domain, if it has rows
	hull       func() polytope.Polyhedron // nil, or a smaller convex set that holds the source's domain
	fixed      bool                       // keep its gates as they are
	hats       bool                       // it is a grid's or a mesh's, whose many like gates are laid out in one way only
}

// with returns e as another circuit, to which a rule leads.
func (e expression) with(rule proof.Rule, c *circuit.Circuit) expression {
	e.circuit, e.derivation = c, e.derivation.Step(rule, c)
	return e
}

func (e expression) flattened(shared bool) expression {
	flat := simplify.Flatten(e.circuit, shared)
	return e.with(flat.Rule(), flat.Circuit)
}

func (j *job) domainOf(e expression) polytope.Polyhedron {
	if e.stated.Rows != nil {
		return e.stated
	}
	return j.source.Reach()
}

func size(c *circuit.Circuit) (args, terms int) {
	for _, g := range c.Gates {
		args += len(g.Args)
		for _, a := range g.Args {
			terms += len(a.Terms)
		}
	}
	return args, terms
}

// offerOneLayer offers a one-layer form, or refuses a depth below 2 without one.
func (j *job) offerOneLayer() error {
	needed := j.Depth == LeastDepth || j.Depth == 0 || j.Depth == 1
	outcome, err := j.findOneLayer(needed)
	switch {
	case err != nil:
		return err
	case j.facts.Curves > 0 && !j.fits(2) && (outcome.Circuit == nil || j.Depth == 0 && len(outcome.Circuit.Gates) > 0):
		return fault.TooLargef("no approximation with %s was found: hinge follows the expression, and each level of "+
			"it takes a layer; raise --depth", phrase.Plural(j.Depth, "hidden layer"))
	case outcome.Circuit != nil && j.Depth == 0 && len(outcome.Circuit.Gates) > 0:
		return fault.Impossiblef("no network without a hidden layer computes this: it bends along %s = 0", j.source.Text(outcome.Circuit.Gates[0].Args[1]))
	case outcome.Circuit != nil:
		e := expression{Account: Account{Construction: OneLayer}, circuit: outcome.Circuit, derivation: outcome.Derivation, fixed: true}
		if j.regions != nil {
			e.stated = j.regions.Stated
		}
		j.closed = needed || j.regions != nil
		return j.offerTreesOf(e)
	case !needed:
		return nil
	case j.Depth == LeastDepth:
		j.facts.NotOneLayer = outcome.Witness
		return nil
	case outcome.Witness != nil:
		return fault.Impossiblef("no network with %s computes this: %s. Two layers suffice: use --depth 2",
			phrase.Plural(j.Depth, "hidden layer"), outcome.Witness.Text(j.source.Func))
	}
	return fault.TooLargef("no one-layer form was found, and no proof that there is none, " +
		"since the regions leave holes or are rounded; use --depth 2, or raise --data-tol")
}

// findOneLayer decides whether one layer computes the source, if that is needed or cheap.
func (j *job) findOneLayer(needed bool) (onelayer.Outcome, error) {
	f := j.source
	switch {
	case j.regions != nil && needed:
		return j.regions.decideOneLayer(j.ctx, j.Options.Options)
	case j.regions != nil:
		return j.regions.oneLayer, nil
	case !needed && (f.Piecewise() && !f.isSlice() || argumentsOf(f) > smallCircuit):
		return onelayer.Outcome{}, nil
	}
	return onelayer.Decide(j.ctx, f.On(f.Reach()), f.Derivation, j.Options.Options)
}

func argumentsOf(f Derived) int {
	args, _ := size(f.AsCircuit())
	return args
}

// isSlice reports whether f is a grid that is read through an affine map.
func (f Derived) isSlice() bool {
	body, ok := f.Body.(function.Grid)
	return ok && body.Through != nil
}

// findExpressions writes the source as one circuit or more.
func (j *job) findExpressions() (err error) {
	f := j.source
	if j.regions != nil {
		j.expressions = []expression{j.regions.factored}
		if j.Depth != AnyDepth || !j.regions.lattice.Large() {
			j.expressions = append(j.expressions, j.regions.expression(false))
		}
		return nil
	}
	e := expression{Account: Account{Construction: Gates}}
	e.circuit, e.derivation = f.Gates(true)
	switch body, isGrid := f.Body.(function.Grid); {
	case isGrid && !f.isSlice():
		if !j.fits(circuit.Level(plan.Depths(e.circuit), e.circuit.Outputs...)) {
			e.circuit, e.derivation = f.Gates(false)
		}
		e.Construction, e.fixed, e.hats = Hats, true, true
		j.facts.Grid = body.Cropped(f.Reach())
	case f.isMesh():
		e.Construction, e.fixed, e.hats = Stars, true, true
	case j.relays:
		e.fixed = true
	case len(f.Inputs) > 1:
		e.circuit, e.derivation, err = simplify.Winners(j.ctx, e.circuit, e.derivation, f.Reach())
	}
	j.expressions = []expression{e}
	return err
}

// variants returns expressions that equal e on a box, most promising first.
func variants(e expression, box interval.Box, skip bool) []expression {
	if e.fixed {
		return []expression{e}
	}
	e.circuit, e.derivation = simplify.Derive(e.circuit, e.derivation, box)
	found := []expression{e.flattened(false)}
	if _, terms := size(e.circuit); terms > largeCircuit && !skip {
		return found
	}
	shape := func(e expression) [3]int {
		args, terms := size(e.circuit)
		return [3]int{len(e.circuit.Gates), args, terms}
	}
	for _, other := range []expression{e, e.flattened(true), e.with(proof.Normal{}, circuitops.Normalize(e.circuit))} {
		if !slices.ContainsFunc(found, func(old expression) bool { return shape(old) == shape(other) }) {
			found = append(found, other)
		}
	}
	return found
}

func (j *job) offerTrees() error {
	for _, e := range j.expressions {
		if err := j.offerTreesOf(e); err != nil {
			return err
		}
	}
	return nil
}

// offerTreesOf offers e with its gates as trees, in each style that may pay.
func (j *job) offerTreesOf(e expression) error {
	if e.Construction == Stars {
		j.offerStars(e)
		return nil
	}
	box := j.domainOf(e).Bounds()
	for _, variant := range variants(e, box, j.Skip) {
		for _, style := range j.styles(variant, box) {
			if trees, depth := plan.Trees(variant.circuit, style); j.fits(depth) {
				j.offerLayouts(variant, box, trees)
			}
			if err := j.ctx.Err(); err != nil {
				return err
			}
		}
	}
	return nil
}

func (j *job) styles(e expression, box interval.Box) []plan.Style {
	styles := []plan.Style{{Chain: 2}}
	if e.hats {
		return styles
	}
	widest, triples := 0, false
	for _, g := range e.circuit.Gates {
		widest = max(widest, len(g.Args))
		triples = triples || len(g.Args) == 3
	}
	args, terms := size(e.circuit)
	if triples && !intervalops.Bounded(box) && terms <= largeCircuit {
		styles = append(styles, plan.Style{Chain: 2, Overlap: true})
	}
	for _, chain := range []int{4, 12} {
		if widest > chain/2+1 && args > 2*e.circuit.Inputs && !j.Accuracy && (terms <= largeCircuit || chain == 12) {
			styles = append(styles, plan.Style{Chain: chain})
		}
	}
	return styles
}

// offerLayouts offers e with a tree for each gate.
func (j *job) offerLayouts(e expression, box interval.Box, trees []*plan.Tree) {
	lowered, rule := plan.Lower(e.circuit, trees, e.hats)
	circuits := []*circuit.Circuit{lowered}
	if j.Skip && !e.hats {
		circuits = []*circuit.Circuit{circuitops.Normalize(lowered), lowered}
	}
	e.Form = e.circuit
	for _, c := range circuits {
		derivation := e.derivation.Then(func(d evidence.Derivation) evidence.Derivation { return d.NarrowTo(box).Circuit(rule(), c) })
		for _, layout := range layer.Layouts(c, box, j.Skip, !e.hats) {
			j.offerLayout(e, derivation, layout)
		}
	}
}

// offerLayout offers a layout of the circuit that a derivation leads to.
func (j *job) offerLayout(e expression, derivation evidence.Lazy, layout *layer.Layout) {
	j.consider(offer{layout.Neurons, layout.Depth(), func() (*Draft, error) {
		n, last, err := layout.Network()
		if err != nil {
			return nil, err
		}
		n.Domain = e.stated
		return j.newDraft(n, derivation, last, e.Account), nil
	}})
}
