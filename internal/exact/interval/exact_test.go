package interval_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/linear/lineartest"

	"github.com/hinge-relu/hinge/internal/exact/intervalops"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/rat"
)

func TestIntervalsHoldTheirValues(t *testing.T) {
	rng := rand.New(rand.NewPCG(4, 4))
	random := func() interval.Exact {
		ends := lineartest.Point(rng, 2)
		return interval.Exact{rat.Min(ends[0], ends[1]), rat.Max(ends[0], ends[1]), rng.IntN(3) > 0, rng.IntN(3) > 0}
	}
	for range 3000 {
		a, b, p, f := random(), random(), lineartest.Point(rng, 3), lineartest.Form(rng, 2)
		x, y, z := a.Clamp(p[0]), b.Clamp(p[1]), p[2]
		for name, holds := range map[string]bool{
			"Clamp": intervalops.Contains(a, x) && x.Equal(p[0]) == intervalops.Contains(a, p[0]),
			"Add":   intervalops.Contains(a.Add(b), x.Add(y)),
			"Scale": intervalops.Contains(a.Scale(z), x.Mul(z)), "Max": intervalops.Contains(a.Max(b), rat.Max(x, y)),
			"Hull": intervalops.Contains(a.Hull(b), x) && intervalops.Contains(a.Hull(b), y),
			"Intersect": intervalops.Contains(a.Intersect(b), z) == (intervalops.Contains(a, z) &&
				intervalops.Contains(b, z)),
			"Range": intervalops.Contains(interval.Box{a, b}.Range(f), f.Eval([]rat.Rat{x, y})),
		} {
			if !holds {
				t.Fatalf("%s fails for %v in %v, %v in %v, %v, %v", name, x, a, y, b, z, f)
			}
		}
	}
	x, y := linear.Variable(0), linear.Variable(1)
	box, others := interval.SplitBounds(2,
		[]linear.Form{x, x.Add(y), x.Scale(rat.Int(-2)).Shift(rat.Int(6)), y.Neg(), x.Shift(rat.Int(-1))})
	got := intervalops.Text(box[0]) + intervalops.Text(box[1]) + intervalops.Text(box.Range(x.Sub(y)))
	if got != "[1, 3](-inf, 0][1, inf)" || !slices.Equal(others, []int{1}) {
		t.Errorf("got %s and the rows %v", got, others)
	}
}
