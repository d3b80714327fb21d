package prove

import (
	"math"
	"slices"

	"github.com/hinge-relu/hinge/internal/analysis/witness"
	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/intervalops"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/literal"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/fault"
	"github.com/hinge-relu/hinge/internal/function/circuitops"
	"github.com/hinge-relu/hinge/internal/function/network"
	"github.com/hinge-relu/hinge/internal/proof"
	"github.com/hinge-relu/hinge/internal/search/bounds"
)

// holds reports whether a term of the property holds at a point with these outputs.
func holds(property *proof.Property, x, y []rat.Rat) bool {
	values := circuitops.Eval(property.Circuit, slices.Concat(x, y))
	fails := func(atom proof.Atom) bool {
		sign := values[atom.Output].Sign()
		return sign < 0 || sign == 0 && atom.Strict
	}
	return slices.ContainsFunc(property.Terms, func(term []proof.Atom) bool { return !slices.ContainsFunc(term, fails) })
}

// replay returns the exact outputs at x if the bad case occurs there, and else nil. It keeps them for the report.
func (p *prover) replay(x []rat.Rat) []rat.Rat {
	key := literal.Point(x)
	if y, known := p.replayed.Load(key); known {
		return y.([]rat.Rat)
	}
	y := witness.ValueAt(p.f, x)
	if y == nil || !holds(p.property, x, y) {
		return nil
	}
	p.replayed.Store(key, y)
	return y
}

// confirm returns a witness near a point of floats, or nil.
func (p *prover) confirm(point []float64, g *group) []rat.Rat {
	box, _ := interval.SplitBounds(len(point), g.domain.Rows)
	x := bounds.Within(point, box)
	if x == nil {
		return nil
	}
	for _, near := range [][]rat.Rat{rounded(x, box, float32Bits), x} {
		if g.domain.Contains(near) && g.share.Contains(near) && p.replay(near) != nil {
			return near
		}
	}
	return nil
}

const float32Bits = 24

// rounded returns x with each coordinate cut to so many bits, unless no such number nearby lies in the box.
func rounded(x []rat.Rat, box interval.Box, bits int) []rat.Rat {
	x = slices.Clone(x)
	for k, exact := range x {
		fraction, exponent := math.Frexp(exact.Float64())
		nearest := math.Round(math.Ldexp(fraction, bits))
		for _, mantissa := range []float64{nearest, nearest - 1, nearest + 1} {
			value := float64(float32(math.Ldexp(mantissa, exponent-bits)))
			if rat.Finite(value) && intervalops.Contains(box[k], rat.FromFloat(value)) {
				x[k] = rat.FromFloat(value)
				break
			}
		}
	}
	return x
}

// violate records a witness, or a shorter one nearby. A short binary fraction is both easy to read and exact in
// float32.
func (p *prover) violate(x []rat.Rat, g *group) error {
	const cheap = 2000 // weights or pieces, for which a few more exact evaluations go unnoticed
	box, _ := interval.SplitBounds(len(x), g.domain.Rows)
	lengths := []int{float32Bits}
	if p.f.Cost() <= cheap {
		lengths = []int{1, 2, 4, 8, 16, float32Bits}
	}
	var candidates [][]rat.Rat
	for _, bits := range lengths {
		candidates = append(candidates, rounded(x, box, bits))
	}
	for _, near := range append(candidates, x) {
		y := p.replay(near)
		if y == nil || !g.share.Contains(near) {
			continue
		}
		robust := p.violatesInFloat32(near)
		if p.Witness == nil || robust {
			p.Verdict, p.Witness, p.Values, p.Float32 = Violated, near, y, robust
		}
		if robust {
			break
		}
	}
	switch {
	case p.Verdict == Violated:
		return nil
	case p.derivation.Bound().IsZero():
		return fault.Internalf("a witness does not replay at %s", literal.Point(x))
	}
	return fault.TooLargef("near %s the margin is within the rounding of the regions that the formula calls, "+
		"so the property is neither proved nor refuted; state it of the regions themselves", literal.Point(x))
}

func (p *prover) violatesInFloat32(x []rat.Rat) bool {
	units := make([]float32, len(x))
	for k, exact := range x {
		units[k] = float32(exact.Float64())
		if value := float64(units[k]); !rat.Finite(value) || !rat.FromFloat(value).Equal(exact) {
			return false
		}
	}
	if p.f.Network() == nil {
		return true
	}
	var y []rat.Rat
	for _, value := range inFloat32(p.f.Network(), units) {
		if !rat.Finite(float64(value)) {
			return false
		}
		y = append(y, rat.FromFloat(float64(value)))
	}
	return holds(p.property, x, y)
}

// inFloat32 runs a network as a plain runtime would. The conversion of each product keeps it from being fused.
func inFloat32(n *network.Network, x []float32) []float32 {
	apply := func(f linear.Form, units []float32) (sum float32) {
		for _, t := range f.Terms {
			sum += float32(float32(t.Coef.Approx()) * units[t.Var])
		}
		return sum + float32(f.Const.Approx())
	}
	units := x
	for l, layer := range n.Layers {
		next := make([]float32, len(layer))
		for i, unit := range layer {
			next[i] = apply(unit, units)
			if l < len(n.Layers)-1 {
				next[i] = max(next[i], 0)
			}
		}
		units = next
	}
	for o, direct := range n.Skip {
		units[o] += apply(direct, x)
	}
	return units
}
