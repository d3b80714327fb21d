package compile

import (
	"fmt"
	"slices"

	"github.com/hinge-relu/hinge/internal/check"
	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/polytope"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/fault"
	"github.com/hinge-relu/hinge/internal/function"
	"github.com/hinge-relu/hinge/internal/function/circuit"
	"github.com/hinge-relu/hinge/internal/phrase"
)

const (
	smallCircuit = 16     // arguments up to which a hidden one-layer form is looked for unasked
	largeCircuit = 12_000 // terms above which few variants are tried
)

// expression is a circuit that stands for the source.
type expression struct {
	circuit *circuit.Circuit
	method  string
	notes   []string
	check   func() (deviation rat.Rat, err error) // nil if the circuit is the source itself
	proof   string                                // what check shows
	stated  polytope.Polyhedron                   // the network's domain, if it has rows
	hull    func() polytope.Polyhedron            // nil, or a smaller convex set that holds the source's domain
	fixed   bool                                  // keep its gates as they are
	hats    bool
}

func (e expression) prove() (rat.Rat, error) {
	if e.check == nil {
		return rat.Zero, nil
	}
	return e.check()
}

func (j *job) domainOf(e expression) polytope.Polyhedron {
	if e.stated.Rows != nil {
		return e.stated
	}
	return j.f.Reach()
}

func arguments(c *circuit.Circuit) (args, terms int) {
	for _, g := range c.Gates {
		args += len(g.Args)
		for _, a := range g.Args {
			terms += len(a.Terms)
		}
	}
	return args, terms
}

// manyInputs offers the constructions for any number of inputs.
func (j *job) manyInputs() error {
	least := j.Depth == LeastDepth
	if least {
		j.Depth = 2
	}
	expressions, err := j.expressions(least)
	if err != nil || expressions == nil {
		return err
	}
	for _, e := range expressions {
		if err := j.trees(e); err != nil {
			return err
		}
	}
	if j.best == nil {
		return j.shallow(expressions[0])
	}
	return nil
}

// expressions returns circuits for the source, or nil if the one-layer form has settled the job.
func (j *job) expressions(least bool) ([]expression, error) {
	decide := least || j.Depth == 0 || j.Depth == 1
	if j.f.HasRegions() {
		return j.fromRegions(decide)
	}
	e := expression{circuit: j.f.AsCircuit(), method: "the source's own gates"}
	if args, _ := arguments(e.circuit); decide || args <= smallCircuit {
		peeled, err := Peel(j.ctx, j.f.On(j.f.Reach()), j.Options.Options)
		if err != nil {
			return nil, err
		}
		if done, err := j.usePeeled(peeled, expression{}, decide); done || err != nil {
			return nil, err
		}
	}
	body, isGrid := j.f.Body.(function.Grid)
	if !isGrid || body.Through != nil {
		var err error
		e.circuit, err = check.Winners(j.ctx, e.circuit, j.f.Reach())
		return []expression{e}, err
	}
	g := body.Cropped(j.f.Reach())
	gap, exact := g.MultilinearGap()
	if j.notes = append(j.notes, "the largest gap to bilinear interpolation is "+gap.Brief()); !exact {
		j.notes[len(j.notes)-1] = fmt.Sprintf("the largest gap to multilinear interpolation is about %.4g, by sampling each cell", gap.Approx())
	}
	neck := j.fits(circuit.Level(treeDepths(e.circuit), e.circuit.Outputs...))
	if !neck {
		e.circuit = g.Circuit(false)
	}
	e.method, e.fixed, e.hats, e.proof = "one hat per node", true, true, "each node has its own hat and value"
	e.check = func() (rat.Rat, error) { return rat.Zero, check.Grid(e.circuit, g, neck) }
	return []expression{e}, nil
}

// usePeeled offers a one-layer form, or refuses a depth below 2 without one. It reports whether nothing else need be tried.
func (j *job) usePeeled(p Peeled, e expression, decide bool) (done bool, err error) {
	switch {
	case p.Circuit != nil && j.Depth == 0 && len(p.Circuit.Gates) > 0:
		return true, fault.Impossiblef("no network without a hidden layer computes this: it bends along %s = 0", j.f.Text(p.Circuit.Gates[0].Args[1]))
	case p.Circuit != nil:
		e.circuit, e.method, e.fixed = p.Circuit, "one hinge per crease", true
		e.check, e.proof = func() (rat.Rat, error) { return p.Deviation, nil }, "the hinges were proved against the source"
		return decide || j.f.HasRegions(), j.trees(e)
	case j.fits(2):
		if decide && p.Witness != nil {
			j.notes = append(j.notes, "one layer is impossible: "+p.Witness.Text(j.f))
		}
		return false, nil
	case p.Witness != nil:
		return true, fault.Impossiblef("no network with %s computes this: %s. Two layers suffice: use --depth 2",
			phrase.Plural(j.Depth, "hidden layer"), p.Witness.Text(j.f))
	}
	return true, fault.TooLargef("no one-layer form was found, and no proof that there is none, since the regions leave holes or are rounded; use --depth 2, or raise --data-tol")
}

// variants returns circuits that equal that of e on a box, most promising first.
func variants(e expression, box interval.Box, skip bool) []*circuit.Circuit {
	if e.fixed {
		return []*circuit.Circuit{e.circuit}
	}
	settled := e.circuit.Prune().Settle(box)
	found := []*circuit.Circuit{settled.Flatten(false)}
	if _, terms := arguments(settled); terms > largeCircuit && !skip {
		return found
	}
	for _, c := range []*circuit.Circuit{settled, settled.Flatten(true), settled.Normalize()} {
		size := func(c *circuit.Circuit) [3]int { args, terms := arguments(c); return [3]int{len(c.Gates), args, terms} }
		if !slices.ContainsFunc(found, func(old *circuit.Circuit) bool { return size(old) == size(c) }) {
			found = append(found, c)
		}
	}
	return found
}

// trees offers e with its gates as trees, in each style that may pay.
func (j *job) trees(e expression) error {
	box := j.domainOf(e).Bounds()
	for _, c := range variants(e, box, j.Skip) {
		styles, widest, triples := []style{{chain: 2}}, 0, false
		for _, g := range c.Gates {
			widest, triples = max(widest, len(g.Args)), triples || len(g.Args) == 3
		}
		args, terms := arguments(c)
		if triples && !box.Bounded() && terms <= largeCircuit && !e.hats {
			styles = append(styles, style{2, true})
		}
		for _, chain := range []int{4, 12} {
			if widest > chain/2+1 && args > 2*c.Inputs && !j.Accuracy && !e.hats && (terms <= largeCircuit || chain == 12) {
				styles = append(styles, style{chain: chain})
			}
		}
		for _, s := range styles {
			if plans, depth := trees(c, s); j.fits(depth) {
				if err := j.planned(e, c, box, plans); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// planned offers c, a variant of e, with the given plans.
func (j *job) planned(e expression, c *circuit.Circuit, box interval.Box, plans []*check.Plan) error {
	lowered, err := check.Lower(c, plans, e.hats)
	if err != nil {
		return err
	}
	if slices.Contains(lowered.Uses()[lowered.Inputs:], 0) {
		lowered = lowered.Prune()
	}
	if j.Skip && !e.hats {
		j.offerLayouts(e, c, lowered.Normalize(), box)
	}
	j.offerLayouts(e, c, lowered, box)
	return j.ctx.Err()
}

func (j *job) offerLayouts(e expression, form, lowered *circuit.Circuit, box interval.Box) {
	ranges, levels := lowered.Ranges(box), lowered.Levels()
	depth := circuit.Level(levels, lowered.Outputs...)
	for _, late := range []bool{false, true} {
		if late && (e.hats || len(lowered.Gates) > 50_000 || slices.Equal(levels, lateLevels(lowered, depth))) {
			continue
		}
		l := lay(lowered, ranges, late, j.Skip, false)
		j.offer(candidate{l.neurons, len(l.stages), func() (*Result, error) {
			deviation, err := e.prove()
			if err != nil {
				return nil, err
			}
			n, active, err := l.network()
			if err != nil { // bases are chosen modulo a prime, which the source's numbers can defeat
				n, active, err = lay(lowered, ranges, late, j.Skip, true).network()
			}
			if err != nil {
				return nil, err
			}
			n.Domain = e.stated
			r := &Result{Network: n, Deviation: deviation, Method: e.method, Notes: e.notes, Form: form}
			if r.Proof = "the network has the normal form of its expression"; e.proof != "" {
				r.Proof = e.proof + ", and " + r.Proof
			}
			return r, check.Network(n, lowered, box, active)
		}})
	}
}
