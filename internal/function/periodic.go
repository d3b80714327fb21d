package function

import (
	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/intervalops"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/literal"
	"github.com/hinge-relu/hinge/internal/exact/polytope"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/fault"
	"github.com/hinge-relu/hinge/internal/function/circuit"
	"github.com/hinge-relu/hinge/internal/function/spline"
	"github.com/hinge-relu/hinge/internal/function/splineops"
	"github.com/hinge-relu/hinge/internal/proof"
)

// Periodic is a table that repeats without end. It has infinitely many knots, so it can only be evaluated.
// For all else, Unroll turns it into splines on a bounded domain.
type Periodic struct {
	Splines Splines        // with knots only inside Period, and equal values at its ends
	Period  interval.Exact // bounded
	Through linear.Form    // the input of the table, as a form of the function's
}

func (b Periodic) length() rat.Rat { return b.Period.Hi.Sub(b.Period.Lo) }

// periodsBefore returns how many whole periods lie between the start of the table and u.
func (b Periodic) periodsBefore(u rat.Rat) rat.Rat { return u.Sub(b.Period.Lo).Div(b.length()).Floor() }

func (b Periodic) eval(x []rat.Rat) []rat.Rat {
	u := b.Through.Eval(x)
	return b.Splines.eval([]rat.Rat{u.Sub(b.periodsBefore(u).Mul(b.length()))})
}

func (b Periodic) prepare() evaluation { return b.eval }

func (b Periodic) selectOutputs(outputs []int) Body {
	b.Splines = pick(b.Splines, outputs)
	return b
}

func (b Periodic) precompose(_ []string, affine []linear.Form, _ polytope.Polyhedron) Body {
	b.Through = b.Through.Substitute(affine)
	return b
}

func (b Periodic) circuit(polytope.Polyhedron) *circuit.Circuit { return nil }

func (b Periodic) cost() int { return 0 }

// plain returns no kind of body, which the checker refuses.
func (b Periodic) plain() proof.Body { return proof.Body{} }

// Finite returns an error if f has infinitely many pieces, and so can only be evaluated.
func (f *Func) Finite() error {
	if _, endless := f.Body.(Periodic); endless {
		return fault.Inputf("a table that repeats has no end of pieces, so it needs a --domain that is bounded on both sides")
	}
	if b, ok := f.Body.(Multilinear); ok && b.Extrapolates && !intervalops.Bounded(b.Nodes.image(f.Domain)) {
		return fault.Inputf("a multilinear grid with --outside extend needs a --domain that bounds every input")
	}
	return nil
}

// Unroll returns f with splines in place of a table that repeats, if its domain is bounded. Otherwise it returns f.
func (f *Func) Unroll() (*Func, error) {
	b, periodic := f.Body.(Periodic)
	if !periodic {
		return f, nil
	}
	on := f.Domain.Range(b.Through)
	if !on.Bounded() {
		return f, nil
	}
	first := b.periodsBefore(on.Lo)
	periods := b.periodsBefore(on.Hi).Sub(first).Add(rat.One)
	knots := 0
	for _, s := range b.Splines {
		if len(s.Knots) > 0 {
			knots += len(s.Knots) + 1
		}
	}
	if rat.Int(fault.MaxRows).Less(periods.Mul(rat.Int(int64(knots)))) {
		return nil, fault.Inputf("the domain spans %s periods of the table, which passes the limit of %d rows; narrow it",
			literal.Brief(periods), fault.MaxRows)
	}
	count, _ := periods.Int64() // it fits, unless no spline has a knot
	unrolled := make(Splines, len(b.Splines))
	for o, s := range b.Splines {
		unrolled[o] = b.repeat(s, first, int(count)).Within(on)
	}
	if len(f.Inputs) == 1 && b.Through.Equal(linear.Variable(0)) {
		return f.With(unrolled), nil
	}
	return f.With(unrolled.precompose(f.Inputs, []linear.Form{b.Through}, polytope.FromBox(interval.Box{on}))), nil
}

// repeat returns count periods of s, starting with the given one.
func (b Periodic) repeat(s *spline.Spline, first rat.Rat, count int) *spline.Spline {
	if len(s.Knots) == 0 {
		return s // a constant
	}
	points := count*(len(s.Knots)+1) + 1
	x, y := make([]rat.Rat, 0, points), make([]rat.Rat, 0, points)
	shift, atEnds := first.Mul(b.length()), s.Eval(b.Period.Lo)
	for range count {
		x = append(x, b.Period.Lo.Add(shift))
		for _, knot := range s.Knots {
			x = append(x, knot.Add(shift))
		}
		y = append(append(y, atEnds), s.Values...)
		shift = shift.Add(b.length())
	}
	return splineops.AdoptPoints(append(x, b.Period.Lo.Add(shift)), append(y, atEnds))
}
