package polytope

import (
	"slices"

	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/linearops"
	"github.com/hinge-relu/hinge/internal/exact/lp"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/exact/ratops"
)

// Maximize maximises f over p.
func (p Polyhedron) Maximize(f linear.Form) lp.Result { return lp.Maximize(p.Dim, p.Rows, f) }

// Empty reports whether p has no point.
func (p Polyhedron) Empty() bool { return p.Maximize(linear.Form{}).Status == lp.Infeasible }

// Range returns the range of f over the nonempty p.
func (p Polyhedron) Range(f linear.Form) interval.Exact {
	lo, hi := p.Maximize(f.Neg()), p.Maximize(f)
	return interval.Exact{
		Lo: lo.Value.Neg(), HasLo: lo.Status == lp.Optimal,
		Hi: hi.Value, HasHi: hi.Status == lp.Optimal,
	}
}

// Bounds returns the smallest box around the nonempty p.
func (p Polyhedron) Bounds() interval.Box {
	box, whole := p.AsBox()
	for v := 0; !whole && v < p.Dim; v++ {
		box[v] = p.Range(linear.Variable(v))
	}
	return box
}

// Strictly returns a point of p at which the strict rows are all positive, if there is one.
func (p Polyhedron) Strictly(strict []linear.Form) ([]rat.Rat, bool) {
	room := linear.Variable(p.Dim)
	rows := append(slices.Clone(p.Rows), room.Neg().Shift(rat.One))
	for _, row := range strict {
		size := 0 // of the row's coefficients, so that room is roughly a distance
		for i, t := range row.Terms {
			if i == 0 || t.Coef.Log2() > size {
				size = t.Coef.Log2()
			}
		}
		rows = append(rows, row.AddScaled(rat.Pow2(size).Neg(), room))
	}
	r := lp.Maximize(p.Dim+1, rows, room)
	if r.Status != lp.Optimal || r.Value.Sign() <= 0 {
		return nil, false
	}
	return r.Point[:p.Dim], true
}

// Interior returns a point in the interior of p, unless p is flat or empty.
func (p Polyhedron) Interior() ([]rat.Rat, bool) {
	if box, whole := p.AsBox(); whole {
		flat := func(side interval.Exact) bool { return side.Bounded() && !side.Lo.Less(side.Hi) }
		return middle(box), !slices.ContainsFunc(box, flat)
	}
	p = p.Tidy()
	if p.Dim <= manyDimensions {
		return Polyhedron{Dim: p.Dim}.Strictly(p.Rows)
	}
	return p.interiorByBox()
}

// interiorByBox is Interior for many dimensions. Bounds cost a program nothing unless they are strict,
// so it finds a point of the closed box, and then steps towards the middle of that.
func (p Polyhedron) interiorByBox() ([]rat.Rat, bool) {
	box, others := interval.SplitBounds(p.Dim, p.Rows)
	centre, solid := FromBox(box).Interior()
	general := make([]linear.Form, len(others))
	for k, i := range others {
		general[k] = p.Rows[i]
	}
	x, ok := FromBox(box).Strictly(general)
	if !solid || !ok {
		return nil, false
	}
	step := rat.New(1, 2)
	for _, row := range general {
		room := row.Eval(x)
		loss := room.Sub(row.Eval(centre)) // on the whole way
		for room.Less(loss.Mul(step.Add(step))) {
			step = step.Mul(rat.New(1, 2))
		}
	}
	for v := range x {
		x[v] = x[v].Add(centre[v].Sub(x[v]).Mul(step))
	}
	return x, true
}

// manyDimensions is the number above which linear programs cost enough to be worth avoiding.
const manyDimensions = 8

func middle(box interval.Box) []rat.Rat {
	x := make([]rat.Rat, len(box))
	for v, side := range box {
		switch {
		case side.Bounded():
			x[v] = ratops.Mid(side.Lo, side.Hi)
		case side.HasLo:
			x[v] = side.Lo.Add(rat.One)
		case side.HasHi:
			x[v] = side.Hi.Sub(rat.One)
		}
	}
	return x
}

// Implies reports whether row >= 0 throughout p.
func (p Polyhedron) Implies(row linear.Form) bool {
	r := p.Maximize(row.Neg())
	return r.Status == lp.Infeasible || r.Status == lp.Optimal && r.Value.Sign() <= 0
}

// Inside returns a point in the relative interior of the nonempty p.
func (p Polyhedron) Inside() []rat.Rat {
	if x, solid := p.Interior(); solid {
		return x
	}
	chart, _ := p.Hull()
	z, _ := p.Preimage(len(chart.Coords), chart.Point).Interior()
	return linearops.EvalAll(chart.Point, z)
}

// Corners returns the vertices of a bounded polygon with an interior.
func (p Polyhedron) Corners() (corners [][]rat.Rat) {
	rows := p.Irredundant().Rows
	for i, a := range rows {
		for _, b := range rows[:i] {
			var e linear.Echelon
			for _, row := range []linear.Form{a, b} {
				v, _ := row.Integers(2)
				e.Add(v)
			}
			g := e.Kernel(3)[0]
			if linearops.Last(g).Sign() != 0 && p.Contains(linearops.Point(g)) {
				corners = append(corners, linearops.Point(g))
			}
		}
	}
	return corners
}

// Overlaps reports whether q takes a share of the nonempty p that has as many dimensions as p.
func (p Polyhedron) Overlaps(q Polyhedron) bool {
	chart, _ := p.Hull()
	_, solid := p.With(q.Rows...).Preimage(len(chart.Coords), chart.Point).Interior()
	return solid
}
