package plot

import (
	"context"
	"slices"

	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/function"
	"github.com/hinge-relu/hinge/internal/function/spline"
	"github.com/hinge-relu/hinge/internal/function/splineops"
	"github.com/hinge-relu/hinge/internal/search/curves"
)

// curve is one output of a function of one input, from left to right. Only
// regions give more than one stretch: between two there is a gap or a jump.
type curve []stretch

// stretch is a spline on an interval, with knots only inside it.
type stretch struct {
	*spline.Spline
	lo, hi rat.Rat
	smooth bool // the knots are only the ends of chords, and are not shown
}

// curvesOf returns the outputs of f on its bounded domain.
func curvesOf(ctx context.Context, f *function.Func) ([]curve, error) {
	if f.HasRegions() {
		return regionCurves(ctx, f)
	}
	splines, err := curves.Of(ctx, f)
	on, out := f.Domain.Bounds()[0], make([]curve, len(splines))
	for o, s := range splines {
		out[o] = curve{{Spline: s, lo: on.Lo, hi: on.Hi}}
	}
	return out, err
}

// piece is an interval with a law for each output.
type piece struct {
	interval.Exact
	laws []linear.Form
}

// pieces returns the regions of f from left to right, without what earlier ones cover.
func pieces(ctx context.Context, f *function.Func) ([]piece, error) {
	var tiles []piece
	var ends []rat.Rat
	for tile := range f.Tiles() {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		on := tile.Shape.Bounds()[0]
		tiles = append(tiles, piece{on, tile.Circuit.Outputs})
		ends = append(ends, on.Lo, on.Hi)
	}
	slices.SortFunc(ends, rat.Rat.Cmp)
	ends = slices.CompactFunc(ends, rat.Rat.Equal)
	from := make([]piece, len(ends)) // the piece that starts at each end
	for _, t := range slices.Backward(tiles) {
		i, _ := slices.BinarySearchFunc(ends, t.Lo, rat.Rat.Cmp)
		for from[i] = t; ends[i].Less(t.Hi); i++ {
			from[i] = piece{interval.Between(ends[i], ends[i+1]), t.laws}
		}
	}
	return slices.DeleteFunc(from, func(p piece) bool { return p.laws == nil }), nil
}

func regionCurves(ctx context.Context, f *function.Func) ([]curve, error) {
	all, err := pieces(ctx, f)
	out := make([]curve, len(f.Outputs))
	for o := range out {
		var xs, ys []rat.Rat
		finish := func() {
			if xs != nil {
				out[o] = append(out[o], stretch{Spline: splineops.FromPoints(xs, ys), lo: xs[0], hi: xs[len(xs)-1]})
			}
		}
		for _, p := range all {
			y := p.laws[o].Eval([]rat.Rat{p.Lo})
			last := len(xs) - 1
			if last < 0 || !xs[last].Equal(p.Lo) || !ys[last].Equal(y) {
				finish()
				xs, ys = []rat.Rat{p.Lo}, []rat.Rat{y}
			}
			if p.Lo.Less(p.Hi) {
				xs, ys = append(xs, p.Hi), append(ys, p.laws[o].Eval([]rat.Rat{p.Hi}))
			}
		}
		finish()
	}
	return out, err
}

// sub returns c - d where both are defined.
func (c curve) sub(d curve) (difference curve) {
	for len(c) > 0 && len(d) > 0 {
		a, b := c[0], d[0]
		on := interval.Between(rat.Max(a.lo, b.lo), rat.Min(a.hi, b.hi))
		if on.Lo.Less(on.Hi) || !on.Empty() && (a.lo.Equal(a.hi) || b.lo.Equal(b.hi)) {
			gap := splineops.Sub(a.Within(on), b.Within(on))
			difference = append(difference, stretch{gap, on.Lo, on.Hi, a.smooth || b.smooth})
		}
		if a.hi.Less(b.hi) {
			c = c[1:]
		} else {
			d = d[1:]
		}
	}
	return difference
}

func (s stretch) ends() []rat.Rat { return []rat.Rat{s.Eval(s.lo), s.Eval(s.hi)} }

// values returns the values at all knots and ends.
func (c curve) values() (lists [][]rat.Rat) {
	for _, s := range c {
		lists = append(lists, s.Values, s.ends())
	}
	return lists
}

// largest returns a place at which the magnitude of c is largest, and that magnitude.
func (c curve) largest() (at, most rat.Rat) {
	for i, s := range c {
		xs := slices.Concat([]rat.Rat{s.lo, s.hi}, s.Knots)
		for j, y := range slices.Concat(s.ends(), s.Values) {
			if i+j == 0 || most.Less(y.Abs()) {
				at, most = xs[j], y.Abs()
			}
		}
	}
	return at, most
}

// withoutNoise returns the difference c, or 0 if it is only the rounding in the floats of a source.
func (c curve) withoutNoise(source curve) curve {
	_, most := c.largest()
	_, size := source.largest()
	if !c.smooth() || size.Mul(rat.FromFloat(floatNoise)).Less(most) {
		return c
	}
	zero := slices.Clone(c)
	for i := range zero {
		zero[i].Spline = splineops.Line(rat.Zero, rat.Zero)
	}
	return zero
}

func (c curve) smooth() bool { return len(c) > 0 && c[0].smooth }

func (c curve) knots() (n int) {
	for _, s := range c {
		n += len(s.Knots)
	}
	return n
}

// points returns the left end, the knots and the right end.
func (s stretch) points(x, y axis) []point {
	ends := s.ends()
	points := append(make([]point, 0, len(s.Knots)+2), point{x.at(s.lo), y.at(ends[0])})
	for j, t := range s.Knots {
		points = append(points, point{x.at(t), y.at(s.Values[j])})
	}
	return append(points, point{x.at(s.hi), y.at(ends[1])})
}

// envelopeColumns is twice the pixels of the widest panel.
const envelopeColumns = 2048

// envelope keeps, of the points in each column narrower than a pixel, the first,
// the lowest, the highest and the last. The line through them covers the same pixels.
func envelope(points []point, x warp) (kept []point) {
	column := func(p point) int { return int(x.place(p.x) * envelopeColumns) }
	for len(points) > 0 {
		n, lowest, highest := 1, 0, 0
		for ; n < len(points) && column(points[n]) == column(points[0]); n++ {
			if points[n].y < points[lowest].y {
				lowest = n
			} else if points[n].y > points[highest].y {
				highest = n
			}
		}
		for _, i := range slices.Compact([]int{0, min(lowest, highest), max(lowest, highest), n - 1}) {
			kept = append(kept, points[i])
		}
		points = points[n:]
	}
	return kept
}
