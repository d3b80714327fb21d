package hinge_test

import (
	"math"
	"math/big"
	"math/rand/v2"
	"testing"

	"github.com/hinge-relu/hinge"
	"github.com/hinge-relu/hinge/internal/exact/polytope"
	"github.com/hinge-relu/hinge/internal/exact/rat"
)

// cellSamples are points of a function's domain that floats hold exactly, and its values there.
type cellSamples struct {
	in      []float64  // point after point
	out     []*big.Rat // likewise
	largest float64    // of the magnitudes of out
}

// sampleCells crosses cells through their middles, and takes a point on the way and the
// last float inside at either end. With one input, those are the floats at or beside every knot.
func sampleCells(t testing.TB, f *hinge.Func, float64s bool) (s cellSamples) {
	t.Helper()
	const mostCells, walks = 300, 500
	random := rand.New(rand.NewPCG(7, 8))
	var cells []hinge.Region
	for cell, err := range hinge.Pieces(t.Context(), f, hinge.Work{}) {
		stopOn(t, err)
		cells = append(cells, cell)
	}
	if len(f.Inputs()) > 1 && len(cells) > mostCells {
		random.Shuffle(len(cells), func(i, j int) { cells[i], cells[j] = cells[j], cells[i] })
		cells = cells[:mostCells]
	}
	for _, cell := range cells {
		shape := polytope.Polyhedron{Dim: len(f.Inputs())}
		for i, row := range cell.A {
			a := make([]rat.Rat, len(row))
			for k := range a {
				a[k] = rat.FromBig(row[k])
			}
			shape.Rows = append(shape.Rows, polytope.AtMost(a, rat.FromBig(cell.B[i])))
		}
		middle, _ := shape.Interior()
		for range 1 + walks/len(cells) {
			direction := make([]rat.Rat, shape.Dim)
			for k := range direction {
				direction[k] = rat.Int(2*random.Int64N(1000) - 999)
			}
			back, forth := reach(shape, middle, direction)
			for _, step := range []rat.Rat{back, forth, back.Add(forth.Sub(back).Mul(rat.FromFloat(random.Float64())))} {
				x := make([]rat.Rat, shape.Dim)
				for k := range x {
					x[k] = roundToward(middle[k].Add(step.Mul(direction[k])), middle[k], float64s)
				}
				if shape.Contains(x) {
					s.add(t, f, x)
				}
			}
		}
	}
	if count := len(s.in) / len(f.Inputs()); count < walks {
		t.Fatalf("only %d points", count)
	}
	return s
}

// reach returns the least and the largest t for which from + t direction is in the bounded shape.
func reach(shape polytope.Polyhedron, from, direction []rat.Rat) (back, forth rat.Rat) {
	for _, row := range shape.Rows {
		slope := row.Linear().Eval(direction)
		if slope.IsZero() {
			continue
		}
		t := row.Eval(from).Neg().Mul(slope.Inv())
		if t.Sign() < 0 && (back.IsZero() || t.Cmp(back) > 0) {
			back = t
		} else if t.Sign() > 0 && (forth.IsZero() || t.Cmp(forth) < 0) {
			forth = t
		}
	}
	return back, forth
}

// roundToward returns the nearest float to x on the side of target.
func roundToward(x, target rat.Rat, float64s bool) rat.Rat {
	side := target.Cmp(x)
	nearest := x.Float64()
	next := math.Nextafter(nearest, math.Inf(side))
	if !float64s {
		nearest = float64(float32(nearest))
		next = float64(math.Nextafter32(float32(nearest), float32(math.Inf(side))))
	}
	if rat.FromFloat(nearest).Cmp(x)*side < 0 {
		return rat.FromFloat(next)
	}
	return rat.FromFloat(nearest)
}

func (s *cellSamples) add(t testing.TB, f *hinge.Func, x []rat.Rat) {
	point := make([]*big.Rat, len(x))
	for k := range x {
		point[k], s.in = x[k].Big(), append(s.in, x[k].Float64())
	}
	values, err := f.Eval(point...)
	stopOn(t, err)
	for _, y := range values {
		s.out, s.largest = append(s.out, y), max(s.largest, math.Abs(nearestFloat(y)))
	}
}
