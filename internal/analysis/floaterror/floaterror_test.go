package floaterror_test

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/hinge-relu/hinge/internal/analysis/floaterror"
	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/intervalops"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/linearops"
	"github.com/hinge-relu/hinge/internal/exact/literal"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/exact/ratops"
	"github.com/hinge-relu/hinge/internal/function/network"
)

func store(t testing.TB, n *network.Network, d network.Dtype) *network.Stored {
	t.Helper()
	s, err := n.Store(d)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func exceeds(gap rat.Rat, bound float64) bool {
	return !math.IsInf(bound, 1) && rat.FromFloat(bound).Less(gap.Abs())
}

// checkRun requires that no machine errs by more than Run allows, and returns the largest bound.
func checkRun(t *testing.T, r *rand.Rand, s *network.Stored, box interval.Box, points int) float64 {
	t.Helper()
	bound := floaterror.Run(s, box)
	for range points {
		x := point(r, box)
		exact := s.Exact.Eval(x)
		for _, m := range machines(r, s.Dtype) {
			for i, y := range m.run(s, x) {
				if !math.IsInf(bound[i], 1) && (math.IsNaN(y-y) || exceeds(rat.FromFloat(y).Sub(exact[i]), bound[i])) {
					t.Fatalf("%+v at %s: output %d is %g for %s, beyond %g", m, literal.Point(x), i, y,
						literal.Brief(exact[i]), bound[i])
				}
			}
		}
	}
	return slices.Max(bound)
}

// checkBetween does the same for Between.
func checkBetween(t *testing.T, r *rand.Rand, a, b *network.Network, box interval.Box, points int) float64 {
	t.Helper()
	bound, ok := floaterror.Between(a, b, box)
	if !ok {
		t.Fatal("the shapes are said to differ")
	}
	for range points {
		x := point(r, box)
		other := b.Eval(x)
		for i, y := range a.Eval(x) {
			if gap := y.Sub(other[i]); exceeds(gap, bound[i]) {
				t.Fatalf("at %s: output %d differs by %s, beyond %g", literal.Point(x), i, literal.Brief(gap), bound[i])
			}
		}
	}
	return slices.Max(bound)
}

func checkRanges(t *testing.T, r *rand.Rand, n *network.Network, box interval.Box, points int) []interval.Box {
	t.Helper()
	ranges := floaterror.Ranges(n, box)
	for range points {
		values := point(r, box)
		for l, layer := range n.Hidden() {
			values = linearops.EvalAll(layer, values)
			for i, z := range values {
				if !intervalops.Contains(ranges[l][i], z) {
					t.Fatalf("layer %d, unit %d: %v is outside %v", l, i, literal.Brief(z), ranges[l][i])
				}
				values[i] = rat.Max(z, rat.Zero)
			}
		}
	}
	return ranges
}

func TestBoundsHoldOnOddNetworks(t *testing.T) {
	bounded := 0
	const trials = 240
	for seed := range trials {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			r, d := seeded(seed), dtypes[seed%2]
			inputs, spread := []int{1, 1, 2, 3, 10}[seed%5], []int{0, 8, 100 + 700*(seed%2)}[seed%3]
			n, box := odd(r, inputs, spread), oddBox(r, inputs, spread)
			checkRanges(t, r, n, box, 6)
			change := rat.Pow2(-r.IntN(70))
			checkBetween(t, r, n, mapped(n, func(x rat.Rat) rat.Rat {
				return x.Add(number(r,
					float64(r.IntN(2))).Mul(change))
			}), box, 6)
			if s, err := n.Store(d); err == nil {
				bound := checkRun(t, r, s, box, 6)
				if !math.IsInf(bound, 1) {
					bounded++
				}
				if seen := observed(s, box, nil); seen > bound && box[0].Lo.Less(box[0].Hi) && inputs == 1 {
					t.Errorf("observed %g, beyond %g", seen, bound)
				}
			}
		})
	}
	if bounded < trials*3/4 {
		t.Errorf("only %d of %d networks got a bound", bounded, trials)
	}
}

func TestBoundsHoldOnHingesAndRamps(t *testing.T) {
	for seed := range 120 {
		r := seeded(seed)
		scale := rat.Pow2([]int{0, 0, 30, -130}[seed/2%4])
		var inner, outer network.Layer
		for i := range 1 + r.IntN(6) {
			w := []rat.Rat{rat.One, rat.Int(-1), number(r, 1)}[r.IntN(3)]
			inner = append(inner, linear.Variable(0).Shift(number(r, 1).Mul(scale)).Scale(w))
			outer = append(outer, linear.Variable(i).Scale(rat.Pow2(r.IntN(3)-1)))
			if r.IntN(4) > 0 {
				outer[i] = outer[i].Neg().Shift(number(r, 1).Abs().Mul(scale))
			}
		}
		// Unused neurons make the network large enough for the sweep to answer alone.
		layers := []network.Layer{append(inner, slices.Repeat(inner[:1], 4100)...), outer}[:1+seed/8%2]
		n := network.New(1, append(layers, network.Layer{randomForm(r, len(outer), 1).Linear()}))
		if seed%3 == 0 {
			n.Skip = network.Layer{randomForm(r, 1, 1).Linear()}
		}
		s, box := store(t, n, dtypes[seed%2]), interval.Box{oddBox(r, 1, 0)[0].Scale(scale)}
		bound := floaterror.Run(s, box)[0]
		n.Layers[0] = inner
		s = store(t, n, s.Dtype)
		for range 20 {
			x := point(r, box)
			for _, m := range machines(r, s.Dtype) {
				if gap := rat.FromFloat(m.run(s, x)[0]).Sub(n.Eval(x)[0]); math.IsInf(bound, 1) || exceeds(gap, bound) {
					t.Fatalf("seed %d: the error %s against the bound %g", seed, literal.Brief(gap), bound)
				}
			}
		}
	}
}

func TestFamiliesAreTight(t *testing.T) {
	const u = 0x1p-24
	r := seeded(1)
	for _, c := range []struct {
		name         string
		n            *network.Network
		box          interval.Box
		run, between float64 // limits in float32; outputs range over 1 to 10
	}{
		// Half of the hinges are active at most, and each addition may round.
		{"hinges", hinges(60, 0), cube(1, 0, 1), 45 * u, 4 * u},
		{"many hinges", hinges(6000, 0), cube(1, 0, 1), 3100 * u, 4 * u},
		// The slope is at most 4, and the input and the knots err by 512 u each.
		{"far hinges", hinges(60, 1000), cube(1, 1000, 1001), 4500 * u, 2100 * u},
		{"ramps", ramps(r, 100), cube(1, 0, 1), 350 * u, 30 * u},
		{"many ramps", ramps(r, 3000), cube(1, 0, 1), 7000 * u, 1000 * u},
		{"carried", lattice(r, 4, 15, 24, 1, carried), cube(4, -1, 1), 2e-4, 1e-5},
		{"opposite", lattice(r, 2, 15, 24, 1, opposite), cube(2, -1, 1), 3e-4, 1e-5},
		{"halved", lattice(r, 8, 15, 24, 1, halved), cube(8, -1, 1), 2e-3, 3e-5},
		{"sum of gates", lattice(r, 3, 12, 24, 8, carried), cube(3, -1, 1), 1e-3, 1e-4},
		{"hats", hats(r, 16, 30), cube(2, 0, 1), 1e-3, 1e-4},
		{"dense", dense(r, 3, 24, 24, 24, 24, 2), cube(3, -1, 1), 3e-3, 1e-4},
	} {
		t.Run(c.name, func(t *testing.T) {
			r := seeded(2)
			single := checkRun(t, r, store(t, c.n, network.Float32), c.box, 2)
			double := floaterror.Run(store(t, c.n, network.Float64), c.box)[0]
			near := rounded(c.n)
			forth, back := checkBetween(t, r, c.n, near, c.box, 2), checkBetween(t, r, near, c.n, c.box, 0)
			t.Logf("%d neurons: float32 %.3g (%.0f u), float64 %.3g, between %.3g (%.0f u) and %.3g",
				c.n.Neurons(), single, single/u, double, forth, forth/u, back)
			if single > c.run || double > c.run*0x1p-23 || max(forth, back) > c.between {
				t.Errorf("want at most %.3g for a run and %.3g between", c.run, c.between)
			}
		})
	}
}

func TestBoundsHoldOnCircuits(t *testing.T) {
	for seed := range 36 {
		r := seeded(seed)
		n, box := lattice(r, 2, 2+seed%5, 5, 1+seed%4, crossing(seed%3)), cube(2, -1, 1)
		checkRanges(t, r, n, box, 10)
		checkRun(t, r, store(t, n, dtypes[seed%2]), box, 4)
		// With one weight changed, the bound is close enough to show a lost term.
		nth := r.IntN(4 * n.Neurons())
		checkBetween(t, r, n, mapped(n, func(x rat.Rat) rat.Rat {
			if nth--; nth == -1 {
				return x.Add(rat.Pow2(-seed % 20))
			}
			return x
		}), box, 20)
	}
}

func TestBoundsHoldThroughRelays(t *testing.T) {
	for seed := range 12 {
		r := seeded(seed)
		n, box := hats(r, 6, 30), cube(2, 0, 1)
		checkRun(t, r, store(t, n, dtypes[seed%2]), box, 4)
		other := *n
		other.Layers = slices.Clone(n.Layers)
		other.Layers[seed%4] = mapped(n, func(x rat.Rat) rat.Rat { return x.Add(number(r, 1e-4)) }).Layers[seed%4]
		checkBetween(t, r, n, &other, box, 20)
		checkBetween(t, r, &other, n, box, 5)
	}
}

func chain(rows ...linear.Form) *network.Network {
	layers := make([]network.Layer, len(rows))
	for l, f := range rows {
		layers[l] = network.Layer{f}
	}
	return network.New(1, layers)
}

func times(power int) linear.Form { return linear.Variable(0).Scale(rat.Pow2(power)) }

func TestRunWithoutABound(t *testing.T) {
	unread := network.New(1, []network.Layer{{times(0), times(100)}, {times(0)}})
	for name, c := range map[string]struct {
		n   *network.Network
		box interval.Box
	}{
		"unbounded":               {chain(times(0)), interval.Box{{}}},
		"input overflows":         {chain(times(-100)), interval.Box{interval.Between(rat.Zero, rat.Pow2(130))}},
		"neuron overflows":        {chain(times(100), times(-100)), cube(1, 0, 1<<30)},
		"output overflows":        {chain(times(0), times(100)), cube(1, 0, 1<<30)},
		"unread neuron overflows": {unread, cube(1, 0, 1<<30)},
	} {
		if bound := floaterror.Run(store(t, c.n, network.Float32), c.box); !math.IsInf(bound[0], 1) {
			t.Errorf("%s: got %g", name, bound)
		}
	}
}

func TestBetweenShapes(t *testing.T) {
	r := seeded(3)
	a, box := dense(r, 2, 4, 1), cube(2, -1, 1)
	for _, b := range []*network.Network{dense(r, 3, 4, 1), dense(r, 2, 5, 1), dense(r, 2, 4, 2),
		dense(r, 2, 4, 1, 1)} {
		if _, ok := floaterror.Between(a, b, box); ok || floaterror.Within(t.Context(), a, b, box, 1e9, 1) {
			t.Errorf("%v is taken for the shape %v", b.Widths(), a.Widths())
		}
	}
	if bound, _ := floaterror.Between(a, a, make(interval.Box, 2)); bound[0] != 0 ||
		!floaterror.Within(t.Context(), a, a, box, 0, 0) {
		t.Errorf("a network differs from itself by %g", bound)
	}
	skipping := *a
	skipping.Skip = network.Layer{times(-2)}
	if bound := checkBetween(t, r, a, &skipping, box, 20); bound > 0.2501 {
		t.Errorf("x/4 is bounded by %g", bound)
	}
	if bound := checkBetween(t, r, chain(times(0)), chain(times(0).Shift(rat.Pow2(-1200))), box[:1],
		1); bound > 1e-300 {
		t.Errorf("a bias below every float is bounded by %g", bound)
	}
}

func TestWithinSplitsButNeverBelowTheGap(t *testing.T) {
	r := seeded(4)
	a, box := dense(r, 2, 12, 12, 12, 1), cube(2, -1, 1)
	b := mapped(a, func(x rat.Rat) rat.Rat { return ratops.RoundTo(x, rat.Pow2(-12)) })
	gap := 0.0
	for range 200 {
		x := point(r, box)
		gap = max(gap, a.Eval(x)[0].Sub(b.Eval(x)[0]).Abs().Float64())
	}
	if !floaterror.Within(t.Context(), a, b, box, 1.5*gap, 2000) ||
		floaterror.Within(t.Context(), a, b, box, 0.999*gap, 2000) {
		t.Errorf("wrong about a gap of %g", gap)
	}
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	if floaterror.Within(cancelled, a, b, box, 1.5*gap, 2000) {
		t.Error("proved after cancellation")
	}
}

func TestRangesBeatIntervals(t *testing.T) {
	r := seeded(5)
	n, box := dense(r, 3, 16, 16, 16, 16, 1), cube(3, 0, 1)
	ranges := checkRanges(t, r, n, box, 20)
	var ours, naive float64
	for l, layer := range n.Hidden() {
		next := make(interval.Box, len(layer))
		for i, f := range layer {
			z := box.Range(f)
			next[i] = z.Max(interval.Between(rat.Zero, rat.Zero))
			ours, naive = ours+ranges[l][i].Hi.Sub(ranges[l][i].Lo).Float64(), naive+z.Hi.Sub(z.Lo).Float64()
		}
		box = next
	}
	if ours > naive/2 {
		t.Errorf("total width %g, and %g by intervals", ours, naive)
	}
	huge := chain(times(2000), times(1), times(0))
	if z := floaterror.Ranges(huge, cube(1, 0, 1))[1][0]; !z.Hi.Equal(rat.Pow2(2001)) {
		t.Errorf("beyond float64: got %v", z)
	}
}

func TestStoredExactly(t *testing.T) {
	skipping := chain(times(0), times(0))
	skipping.Skip = network.Layer{times(0).Scale(rat.New(1, 3))}
	for i, c := range []struct {
		n              *network.Network
		single, double bool
	}{
		{chain(times(-140), times(100).Shift(rat.New(3, 8))), true, true},
		{chain(times(0).Shift(rat.Int(1<<24 + 1))), false, true},
		{chain(times(-200)), false, true},
		{chain(times(-1074)), false, true},
		{chain(times(0).Shift(rat.Int(1<<53 + 1))), false, false},
		{skipping, false, false},
	} {
		for k, want := range []bool{c.single, c.double} {
			if floaterror.StoredExactly(store(t, c.n, dtypes[k])) != want {
				t.Errorf("case %d in %s: want %t", i, dtypes[k], want)
			}
		}
	}
}

func TestObserve(t *testing.T) {
	n, box := chain(times(0).Scale(rat.New(1, 3)), times(0)), cube(1, -1, 1)
	for _, d := range dtypes {
		s := store(t, n, d)
		if seen, bound := observed(s, box, nil), floaterror.Run(s, box)[0]; seen > bound || seen < bound/8 {
			t.Errorf("%s: observed %g with the bound %g", d, seen, bound)
		}
		if seen := observed(s, box, func(x []float64) bool { return x[0] < 0 }); seen != 0 {
			t.Errorf("%s: observed %g where the neuron is off", d, seen)
		}
	}
	if seen := observed(store(t, chain(times(100), times(-100)), network.Float32), cube(1, 0, 1<<30),
		nil); !math.IsInf(seen, 1) {
		t.Errorf("observed %g after an overflow", seen)
	}
}

func observed(s *network.Stored, box interval.Box, accept func([]float64) bool) float64 {
	worst, _ := floaterror.Observe(s, box, accept)
	return worst
}
