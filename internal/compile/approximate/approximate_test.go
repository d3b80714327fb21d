package approximate

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/intervalops"
	"github.com/hinge-relu/hinge/internal/exact/literal"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/function/spline"
	"github.com/hinge-relu/hinge/internal/function/splineops"
)

// checkedFit returns the result of Fit, having proved that it is in the band.
func checkedFit(t testing.TB, on interval.Exact, e rat.Rat, sources ...*spline.Spline) []*spline.Spline {
	t.Helper()
	thinned, err := fit(t.Context(), sources, on, e)
	if err != nil {
		t.Fatal(err)
	}
	for j, s := range sources {
		got := thinned[j]
		if !slices.IsSortedFunc(got.Knots, rat.Rat.Cmp) {
			t.Fatalf("knots out of order: %v", got.Knots)
		}
		for _, x := range slices.Concat(s.Knots, got.Knots, []rat.Rat{on.Lo, on.Hi}) {
			if gap := got.Eval(x).Sub(s.Eval(x)).Abs(); intervalops.Contains(on, x) && e.Less(gap) {
				t.Fatalf("%.500v on %v: off by %s at %s, allowed %s", s, on, literal.Brief(gap), literal.Brief(x),
					literal.Brief(e))
			}
		}
		if !on.HasLo && !got.Slopes[0].Equal(s.Slopes[0]) || !on.HasHi &&
			!got.Slopes[len(got.Knots)].Equal(s.Slopes[len(s.Knots)]) {
			t.Fatalf("%.500v on %v: an end slope changed", s, on)
		}
	}
	return thinned
}

// randomSource returns the spline through n points, and their range.
func randomSource(n int, at func(i int) (x, y rat.Rat)) (*spline.Spline, interval.Exact) {
	xs, ys := make([]rat.Rat, n), make([]rat.Rat, n)
	for i := range n {
		xs[i], ys[i] = at(i)
	}
	return splineops.FromPoints(xs, ys), interval.Between(xs[0], xs[n-1])
}

func whole(i int) rat.Rat { return rat.Int(int64(i)) }

func shortDecimal(f float64) rat.Rat { return rat.New(int64(math.Round(f*1e6)), 1e6) }

func TestKnownCounts(t *testing.T) {
	zigzag, teeth := randomSource(41, func(i int) (x, y rat.Rat) { return whole(i), whole(i % 2) })
	vee, arms := randomSource(3, func(i int) (x, y rat.Rat) { return whole(i - 1), whole(i - 1).Abs() })
	step, _ := randomSource(4, func(i int) (x, y rat.Rat) { return whole(i), whole(i / 2) })
	// The best line is w²/8 from x² over a width w, so e = 50 allows exactly 20.
	parabola, bowl := randomSource(1001, func(i int) (x, y rat.Rat) { return whole(i), whole(i * i) })
	half, hair := rat.New(1, 2), rat.Pow2(-200)
	for _, c := range []struct {
		name  string
		s     *spline.Spline
		on    interval.Exact
		e     rat.Rat
		knots int
	}{
		{"no error", zigzag, teeth, rat.Zero, 39},
		{"touching every tooth", zigzag, teeth, half, 0},
		{"just short of that", zigzag, teeth, half.Sub(hair), 39},
		{"part of the teeth", zigzag, interval.Between(half, whole(4)), rat.Zero, 3},
		{"a single point", zigzag, interval.Between(whole(3), whole(3)), half, 0},
		{"a bounded vee", vee, arms, half, 0},
		{"an endless vee", vee, interval.Exact{}, whole(100), 1},
		{"half an endless vee", vee, interval.Exact{Lo: whole(-1), HasLo: true}, rat.One, 0},
		{"an endless step, touched", step, interval.Exact{}, half, 0},
		{"an endless step, missed", step, interval.Exact{}, half.Sub(hair), 2},
		{"a parabola, with every link tight", parabola, bowl, whole(50), 49},
		{"a parabola, one link more", parabola, bowl, whole(50).Sub(hair), 50},
		{"a line", splineops.Line(half, half), interval.Exact{}, half, 0},
	} {
		if got := len(checkedFit(t, c.on, c.e, c.s)[0].Knots); got != c.knots {
			t.Errorf("%s: %d knots, want %d", c.name, got, c.knots)
		}
	}
}

// curves are shapes with their own traps, as functions of t in [0, 1].
var curves = []func(t float64, random *rand.Rand) float64{
	func(t float64, _ *rand.Rand) float64 { return math.Exp(4 * t) },
	func(t float64, _ *rand.Rand) float64 { return math.Sqrt(t) },
	func(t float64, _ *rand.Rand) float64 { return math.Sin(20 * t) },
	func(t float64, _ *rand.Rand) float64 { return math.Round(8 * math.Sin(9*t)) },
	func(t float64, r *rand.Rand) float64 { return math.Sin(9*t) + r.NormFloat64()/50 },
	func(_ float64, r *rand.Rand) float64 { return math.Exp(3 * r.NormFloat64()) },
}

// The count is a property of the shape, so it survives a mirror, a shear and a
// change of units, even to numbers that floats cannot hold or tell apart.
func TestCountIsInvariant(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	scales := []rat.Rat{rat.One, rat.New(-1, 3), rat.Pow2(-1100), rat.Pow2(1100).Neg(), rat.Pow2(-520),
		rat.Pow2(515), literal.MustParse("1e-20")}
	shifts := []rat.Rat{rat.Zero, rat.Zero, whole(1_700_000_000), literal.MustParse("-1e30")}
	pick := func(from []rat.Rat) rat.Rat { return from[random.IntN(len(from))] }
	for round := range 300 {
		n, at := 3+random.IntN(80), 0
		xs, ys := make([]rat.Rat, n), make([]rat.Rat, n)
		for i := range n {
			at += 1 + random.IntN(1+round%5)
			xs[i], ys[i] = whole(at), shortDecimal(curves[round%len(curves)](float64(at)/float64(3*n), random))
		}
		on := interval.Exact{Lo: xs[0], Hi: xs[n-1], HasLo: random.IntN(3) > 0, HasHi: random.IntN(3) > 0}
		e := shortDecimal(math.Pow(10, -3*random.Float64()))
		want := len(checkedFit(t, on, e, splineops.FromPoints(xs, ys))[0].Knots)

		wide, high, right, up, shear := pick(scales), pick(scales), pick(shifts), pick(shifts), pick(shifts)
		for i, x := range xs {
			xs[i], ys[i] = x.Add(right).Mul(wide), ys[i].Add(up).Add(shear.Mul(x)).Mul(high)
		}
		if wide.Sign() < 0 {
			slices.Reverse(xs)
			slices.Reverse(ys)
		}
		on = on.Add(interval.Between(right, right)).Scale(wide)
		if got := len(checkedFit(t, on, e.Mul(high.Abs()), splineops.FromPoints(xs, ys))[0].Knots); got != want {
			t.Fatalf("round %d: %d knots after the change, %d before", round, got, want)
		}
	}
}

func longest(s *spline.Spline) (bits int) {
	for i, x := range s.Knots {
		bits = max(bits, x.Bits(), s.Values[i].Bits())
	}
	return bits
}

func TestNumbersStayShort(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 3))
	for i, curve := range curves {
		s, on := randomSource(10_000, func(i int) (x, y rat.Rat) { return whole(i), shortDecimal(curve(float64(i)/1e4, random)) })
		for _, e := range []rat.Rat{rat.New(1, 50), rat.New(1, 50_000)} {
			if bits := longest(checkedFit(t, on, e, s)[0]); bits > 64 {
				t.Errorf("curve %d within %v: a number of %d bits", i, e, bits)
			}
		}
	}
}

func TestSeveralSplinesShareKnots(t *testing.T) {
	random := rand.New(rand.NewPCG(4, 4))
	shared := 0
	for range 200 {
		n, e := 2+random.IntN(30), shortDecimal(math.Pow(10, -2*random.Float64()))
		on := interval.Exact{Lo: rat.New(1, 2), Hi: whole(n), HasLo: random.IntN(2) > 0, HasHi: random.IntN(2) > 0}
		var sources, alone []*spline.Spline
		for range 2 + random.IntN(5) {
			curve, gap := curves[random.IntN(len(curves))], 1+random.IntN(2)
			s, _ := randomSource(n, func(i int) (x, y rat.Rat) {
				return whole(i * gap),
					shortDecimal(curve(float64(i)/float64(n), random))
			})
			sources, alone = append(sources, s), append(alone, checkedFit(t, on, e, s)...)
		}
		got, apart := len(splineops.Knots(checkedFit(t, on, e, sources...))), len(splineops.Knots(alone))
		if before := len(splineops.Knots(sources)); got > min(before, apart) {
			t.Fatalf("%d distinct knots; the sources have %d, and thinned alone %d", got, before, apart)
		}
		if got < apart {
			shared++
		}
	}
	if shared < 50 {
		t.Errorf("sharing paid only %d times", shared)
	}
}

func TestCancellation(t *testing.T) {
	s, on := randomSource(5, func(i int) (x, y rat.Rat) { return whole(i), whole(i % 2) })
	sources := []*spline.Spline{s}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := fit(ctx, sources, on, rat.One); !errors.Is(err, context.Canceled) {
		t.Errorf("after cancelling: %v", err)
	}
}

func BenchmarkMillionPoints(b *testing.B) {
	const n = 1_000_000
	for _, c := range []struct {
		name, e string
		y       func(t, noise float64) rat.Rat
	}{
		{"noise-inside-band", "0.05", func(t, noise float64) rat.Rat { return shortDecimal(math.Sin(50*t) + noise/100) }},
		{"noise-beyond-band", "0.01", func(t, noise float64) rat.Rat { return shortDecimal(math.Sin(50*t) + noise/100) }},
		{"binary-floats", "0.01", func(t, noise float64) rat.Rat { return rat.FromFloat(math.Sin(50*t) + noise/100) }},
		{"large-offset", "0.01", func(t, noise float64) rat.Rat { return shortDecimal(1e12 + math.Sin(50*t) + noise/100) }},
		{"quantised", "1", func(t, noise float64) rat.Rat { return whole(int(100*math.Sin(50*t) + noise)) }},
		{"convex", "1e-9", func(t, _ float64) rat.Rat { return rat.FromFloat(math.Exp(4 * t)) }},
	} {
		b.Run(c.name, func(b *testing.B) {
			random := rand.New(rand.NewPCG(5, 5))
			s, on := randomSource(n, func(i int) (x, y rat.Rat) {
				return rat.New(int64(i), 1000),
					c.y(float64(i)/n, random.NormFloat64())
			})
			for b.Loop() {
				thinned, err := fit(b.Context(), []*spline.Spline{s}, on, literal.MustParse(c.e))
				if err != nil {
					b.Fatal(err)
				}
				b.ReportMetric(float64(len(thinned[0].Knots)), "knots")
				b.ReportMetric(float64(longest(thinned[0])), "bits")
			}
		})
	}
}

func fit(ctx context.Context, sources []*spline.Spline, on interval.Exact, e rat.Rat) ([]*spline.Spline, error) {
	return Thin(ctx, sources, on, slices.Repeat(Leeway{interval.Between(e.Neg(), e)}, len(sources)), Keep{})
}
