package interval_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/hinge-relu/hinge/internal/exact/interval"

	"github.com/hinge-relu/hinge/internal/exact/intervalops"
	"github.com/hinge-relu/hinge/internal/exact/rat"
)

func exactOf(a interval.Float) interval.Exact {
	return interval.Between(rat.FromFloat(a.Lo), rat.FromFloat(a.Hi))
}

func TestFloatsHoldTheExactResults(t *testing.T) {
	rng := rand.New(rand.NewPCG(5, 5))
	random := func() interval.Float {
		scale := []int{0, 0, 40, -1060}[rng.IntN(4)]
		x, y := math.Ldexp(rng.NormFloat64(), scale), math.Ldexp(rng.NormFloat64(), scale)
		return interval.Float{min(x, y), max(x, y)}
	}
	holds := func(outer interval.Float, inner interval.Exact) bool {
		return intervalops.Contains(exactOf(outer), inner.Lo) && intervalops.Contains(exactOf(outer), inner.Hi)
	}
	for range 500 {
		a, b := random(), random()
		third := exactOf(a).Scale(rat.New(1, 3))
		for name, ok := range map[string]bool{
			"Add":      holds(a.Add(b), exactOf(a).Add(exactOf(b))),
			"Ball":     holds(intervalops.Around(intervalops.Ball(a)), exactOf(a)),
			"WithZero": holds(intervalops.WithZero(a), exactOf(a).Hull(interval.Between(rat.Zero, rat.Zero))),
			"Top": holds(interval.Float{-interval.Up(intervalops.Top(a, -b.Lo)),
				interval.Up(intervalops.Top(a, b.Lo))}, exactOf(a).Scale(rat.FromFloat(b.Lo))),
			"Outward": holds(interval.Box{third}.Outward()[0], third),
		} {
			if !ok {
				t.Fatalf("%s fails for %v and %v", name, a, b)
			}
		}
	}
}
