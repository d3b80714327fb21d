package verify

import (
	"cmp"
	"slices"

	"github.com/hinge-relu/hinge/internal/check"
	"github.com/hinge-relu/hinge/internal/compile"
	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/intervalops"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/fault"
	"github.com/hinge-relu/hinge/internal/function"
	"github.com/hinge-relu/hinge/internal/function/circuit"
	"github.com/hinge-relu/hinge/internal/function/network"
	"github.com/hinge-relu/hinge/internal/function/partition"
	"github.com/hinge-relu/hinge/internal/proof"
	"github.com/hinge-relu/hinge/internal/search/bounds"
	"github.com/hinge-relu/hinge/internal/search/evidence"
	"github.com/hinge-relu/hinge/internal/search/extremum"
	"github.com/hinge-relu/hinge/internal/search/simplify"
)

// certify backs a verdict of Equal or Within with steps, and has them replayed. The searches that found the
// verdict keep no record, so this repeats their work, more slowly, in ways that the checker can follow.
func (v *verifier) certify(bound rat.Rat) (err error) {
	defer evidence.Recover(&err)
	d, err := v.toCircuits()
	if err != nil {
		return err
	}
	room := bound.Sub(d.Bound())
	if room.Sign() < 0 {
		return fault.Internalf("the steps for a certificate use up more than the tolerance")
	}
	return v.closeWith(v.compare(d, room), bound)
}

// closeWith replays a whole derivation, if a certificate is wanted.
func (v *verifier) closeWith(d evidence.Derivation, bound rat.Rat) (err error) {
	if !v.Certify {
		return nil
	}
	c := proof.Certificate{Functions: v.asRead, Claim: proof.Claim{Bound: bound}}
	if c.Steps, err = d.Close(); err == nil {
		v.Proved, err = evidence.Replay(v.ctx, c)
	}
	return err
}

// toCircuits returns the steps from the functions as read to those that were compared.
func (v *verifier) toCircuits() (evidence.Derivation, error) {
	if v.recompiled != nil {
		return v.toRecompiled(v.recompiled)
	}
	d := v.derivation()
	for side, f := range []*function.Func{v.Left, v.Right} {
		if f.Piecewise() && f.IsCurve() { // a line through a grid or a mesh
			_, steps := compile.Derived{Func: f, Derivation: d.On(side).Lazy()}.Gates(true)
			d = steps()
		}
	}
	return d, d.Err()
}

// toRecompiled returns the steps to a source's new network on one side, and to the file on the other.
func (v *verifier) toRecompiled(again *recompilation) (evidence.Derivation, error) {
	from := v.start.On(again.side).Lazy()
	read := v.matched[again.side]
	if again.source.HasRegions() && !read.HasRegions() { // they are its pieces
		prepared, _, err := compile.Prepare(v.ctx, compile.Derived{Func: read, Derivation: from})
		if err != nil {
			return v.start, err
		}
		from = prepared.Derivation
	}
	draft, err := compile.Construct(v.ctx, again.source, from, again.recipe.Options)
	if err != nil {
		return v.start, err
	}
	fileSide := 1 - again.side
	file := compile.Derived{Func: v.matched[fileSide], Derivation: draft.Derivation.On(fileSide).Lazy()}
	file, _, err = compile.Prepare(v.ctx, file)
	if err != nil {
		return v.start, err
	}
	return file.Derivation(), nil
}

// compare adds the steps that lead from one side to the other.
func (v *verifier) compare(d evidence.Derivation, room rat.Rat) evidence.Derivation {
	dim := len(v.Left.Inputs)
	a, b := d.Current(0), d.Current(1)
	if a.Equal(b) {
		return d.On(0).Step(proof.Same{}, b)
	}
	left, right := check.Walkable(a, dim).Circuit, check.Walkable(b, dim).Circuit
	gates := func(c *circuit.Circuit) bool { return c != nil && !c.Conditional() }
	if v.byKnots && (gates(left) || a.Splines != nil) && (gates(right) || b.Splines != nil) {
		return d.On(0).Step(proof.Knots{}, b)
	}
	goal := evidence.Goal{Allowed: slices.Repeat([]rat.Rat{room}, len(v.Left.Outputs))}
	if !gates(left) || !gates(right) {
		listed := func(f *proof.Body) bool { return f.Regions != nil || f.Grid != nil || f.Mesh != nil }
		if !listed(a) && listed(b) {
			return d.On(1).Cases(a, goal) // pieces come first, as they cut the domain most usefully
		}
		return d.On(0).Cases(b, goal)
	}
	if same, ok := v.bySameForm(d, left, right); ok {
		return same
	}
	if refuted, ok := v.asTwins(d, room); ok {
		return refuted
	}
	box := v.Left.Domain.Bounds()
	difference := extremum.Difference(left, right, 1)
	smaller, steps := simplify.Derive(difference, d.Difference(difference).Lazy(), box)
	flat := simplify.Flatten(smaller, false)
	d = steps().Circuit(flat.Rule(), flat.Circuit)
	if len(flat.Gates) > fewGates && intervalops.Bounded(v.box()) {
		sorted := bounds.ByLevel(flat.Circuit)
		if refuted, ok := v.byBoxes(d.Circuit(proof.Rewrite{}, sorted), proof.Refute{Bound: room}); ok {
			return refuted
		}
	}
	return d.Cases(d.Current(1), goal)
}

// box returns one around the points at which both functions are defined.
func (v *verifier) box() interval.Box {
	if v.sampler != nil {
		return v.sampler.Box
	}
	return v.Left.Domain.Bounds()
}

// fewGates have so few cells that bounds would save nothing.
const fewGates = 12

// byBoxes ends a derivation that has come to a difference, by bounding that on boxes.
func (v *verifier) byBoxes(d evidence.Derivation, rule proof.Refute) (evidence.Derivation, bool) {
	d = d.NarrowTo(v.box())
	rule, done, err := bounds.Bound(v.ctx, d.Current(0).Circuit, rule, d.Domain(), v.Options)
	return d.Step(rule, nil).Fail(err), done || err != nil
}

// bySameForm tries what byNormalForms and byPruning try, with the steps for it.
func (v *verifier) bySameForm(d evidence.Derivation, left, right *circuit.Circuit) (evidence.Derivation, bool) {
	sides := [2]*circuit.Circuit{left, right}
	for _, prune := range []bool{false, true} {
		for side, c := range sides {
			if prune {
				var steps evidence.Lazy
				sides[side], steps = simplify.Derive(c, d.On(side).Lazy(), v.Left.Domain.Bounds())
				d = steps()
			}
		}
		if sameNormalForm(sides[0], sides[1]) {
			return d.On(0).Step(proof.Normal{}, d.Current(1)), true
		}
		if !mayRegroup(sides[0], sides[1]) {
			continue
		}
		flat := [2]simplify.Edited{simplify.Flatten(sides[0], true), simplify.Flatten(sides[1], true)}
		if sameNormalForm(flat[0].Circuit, flat[1].Circuit) {
			d = d.On(1).Circuit(flat[1].Rule(), flat[1].Circuit).On(0).Circuit(flat[0].Rule(), flat[0].Circuit)
			return d.Step(proof.Normal{}, d.Current(1)), true
		}
	}
	return d, false
}

// asTwins bounds the difference of two networks of one shape with nearly the same weights.
// A network that was compiled again is first scaled as the file was.
func (v *verifier) asTwins(d evidence.Derivation, room rat.Rat) (evidence.Derivation, bool) {
	var networks [2]*network.Network
	for side := range networks {
		if d.Current(side).Network == nil || room.IsZero() || !intervalops.Bounded(v.box()) {
			return d, false
		}
		plain := proof.Function{Inputs: v.Left.Inputs, Outputs: v.Left.Outputs, Body: *d.Current(side)}
		networks[side] = function.NetworkOf(plain)
	}
	if !slices.Equal(networks[0].Widths(), networks[1].Widths()) {
		return d, false
	}
	if v.recompiled != nil {
		side := v.recompiled.side
		own, file := networks[side], networks[1-side]
		best := slices.MinFunc(scalings(own, v.recompiled.box), func(a, b *network.Network) int {
			return cmp.Compare(weightDistance(a, file), weightDistance(b, file))
		})
		if best != own {
			body := function.FromNetwork(best).Plain().Body
			d = d.On(side).Step(proof.Normal{}, &body)
		}
	}
	dim := len(v.Left.Inputs)
	difference, twins := bounds.Twins(check.Walkable(d.Current(0), dim).Circuit, check.Walkable(d.Current(1), dim).Circuit)
	if difference == nil {
		return d, false
	}
	return v.byBoxes(d.Difference(difference), proof.Refute{Bound: room, Twins: twins})
}

// weightDistance returns the mean relative distance between the units of two networks of one shape.
func weightDistance(a, b *network.Network) float64 {
	size := func(f linear.Form) float64 { return partition.Reach(f, rat.One).Approx() }
	total := 0.0
	units := 0
	for l, layer := range a.Layers {
		for i, unit := range layer {
			other := b.Layers[l][i]
			if !unit.Equal(other) {
				total += size(unit.Sub(other)) / max(size(unit), size(other))
			}
			units++
		}
	}
	return total / float64(units)
}
