package formula

import (
	"math/bits"
	"slices"

	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/literal"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/function/circuit"
	"github.com/hinge-relu/hinge/internal/function/circuitops"
)

const builtins = "max min abs relu clamp median interp"

func isBuiltin(name string) bool {
	switch name {
	case "max", "min", "abs", "relu", "clamp", "median", "interp":
		return true
	}
	return false
}

// builtin reads the arguments of a built-in function and applies it.
func (p *parser) builtin(name token) linear.Form {
	if name.text == "interp" {
		return p.interp(name)
	}
	args := p.arguments()
	if len(args) == 0 {
		fail(name.at, "%s needs an argument", name)
	}
	switch name.text {
	case "max":
		return p.circuit.Max(args...)
	case "min":
		return p.circuit.Min(args...)
	case "median":
		return p.median(args)
	case "abs":
		checkArity(name, args, 1)
		return circuitops.Abs(p.circuit, args[0])
	case "relu":
		checkArity(name, args, 1)
		return p.circuit.Relu(args[0])
	}
	checkArity(name, args, 3)
	v, lo, hi := args[0], args[1], args[2]
	if lo.IsConstant() && hi.IsConstant() && hi.Const.Less(lo.Const) {
		fail(name.at, "the lower limit %s is above the upper limit %s; the order is clamp(value, lo, hi)",
			literal.Brief(lo.Const), literal.Brief(hi.Const))
	}
	return p.circuit.Min(p.circuit.Max(v, lo), hi)
}

// median sorts v by Batcher's merge exchange, in O(n log² n) comparisons.
// Those that do not reach the middle fall away when the circuit is extracted.
func (b *builder) median(v []linear.Form) linear.Form {
	n := len(v)
	log := bits.Len(uint(n - 1))
	b.afford(n * log * log / 2)
	top := 1 << log / 2
	for p := top; p > 0; p /= 2 {
		for q, r, d := top, 0, p; d > 0; q, r, d = q/2, p, q-p {
			for i := range n - d {
				if i&p == r {
					v[i], v[i+d] = b.gate(circuit.Min, v[i], v[i+d]), b.gate(circuit.Max, v[i], v[i+d])
				}
			}
		}
	}
	return b.combine(rat.New(1, 2), v[(n-1)/2], rat.New(1, 2), v[n/2])
}

type point struct {
	at   int
	x, y rat.Rat
}

// interp reads (t, (x, y), ...) and returns the line of the first segment plus
// a hinge for each change of slope.
func (p *parser) interp(name token) linear.Form {
	opened := p.openBracket()
	t := p.expression()
	var points []point
	for p.accept(',') && p.tok.kind != ')' {
		points = append(points, p.point())
	}
	p.closeBracket(opened)
	slices.SortStableFunc(points, func(a, b point) int { return a.x.Cmp(b.x) })
	points = slices.CompactFunc(points, func(a, b point) bool { return a.x.Equal(b.x) && a.y.Equal(b.y) })
	if len(points) < 2 {
		fail(name.at, "interp needs two points or more, as in interp(t, (0, 1), (2, 5))")
	}
	s, slope := sum{constant: points[0].y}, rat.Zero
	for i, to := range points[1:] {
		from := points[i]
		if from.x.Equal(to.x) {
			fail(to.at, "this point and the one at %s give two values at %s, and the function cannot jump",
				p.place(from.at), literal.Brief(to.x))
		}
		next := p.checked(to.y.Sub(from.y).Div(to.x.Sub(from.x)))
		if hinge := t.Shift(from.x.Neg()); i == 0 {
			p.add(&s, next, hinge)
		} else if !next.Equal(slope) {
			p.add(&s, next.Sub(slope), p.gate(circuit.Max, linear.Form{}, hinge))
		}
		slope = next
	}
	return p.total(&s)
}

func (p *parser) point() point {
	at := p.tok.at
	if p.tok.kind != '(' {
		fail(at, "expected a point such as (0, 1), found %s; write interp(t, (x1, y1), (x2, y2), ...)", p.tok)
	}
	xy := p.arguments()
	if len(xy) != 2 || !xy[0].IsConstant() || !xy[1].IsConstant() {
		fail(at, "a point of interp is two constants, such as (0, 1.5)")
	}
	return point{at, xy[0].Const, xy[1].Const}
}
