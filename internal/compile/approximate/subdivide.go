package approximate

import (
	"context"
	"slices"

	"github.com/hinge-relu/hinge/internal/check/enclose"
	"github.com/hinge-relu/hinge/internal/check/smooth"
	"github.com/hinge-relu/hinge/internal/exact/decimal"
	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/fault"
	"github.com/hinge-relu/hinge/internal/function/spline"
)

// Gap is what Subdivide found of the distance between a function and a spline.
type Gap struct {
	Points []rat.Rat // if Proved: the evidence for the checker
	Proved bool      // the distance is nowhere above the bound

	At          rat.Rat // where the distance was largest
	Least, Most float64 // it is at least Least there, and at most Most everywhere
}

// Subdivide halves the pieces of s until enclosures show that g is within a bound of it. Once that is out of the
// question, it goes on only where the distance may be more than the largest so far, times 1 + accuracy.
func Subdivide(
	ctx context.Context, g *enclose.Circuit, s *spline.Spline, on interval.Exact, bound rat.Rat, accuracy float64,
) (Gap, error) {
	d := &subdivision{ctx: ctx, g: g, s: s, bound: bound.FloatBelow(), accuracy: accuracy}
	d.Proved, d.At = true, on.Lo
	var stations []smooth.Station
	for _, x := range slices.Concat([]rat.Rat{on.Lo}, s.Within(on).Knots, []rat.Rat{on.Hi}) {
		stations = append(stations, d.station(x))
	}
	// A first look at the whole interval spares following every slope up to the largest distance.
	const glimpses = 64
	for i := int64(1); i < glimpses && !d.Proved; i++ {
		step := on.Hi.Sub(on.Lo).Div(rat.Int(glimpses))
		d.station(on.Lo.Add(step.Mul(rat.Int(i))))
	}
	for i := 1; i < len(stations); i++ {
		if err := d.between(stations[i-1], stations[i]); err != nil {
			return d.Gap, err
		}
	}
	return d.Gap, nil
}

type subdivision struct {
	Gap
	ctx             context.Context
	g               *enclose.Circuit
	s               *spline.Spline
	bound, accuracy float64
	enough          float64 // once the bound fails: a distance that needs no closer look
	stretches       int
}

func (d *subdivision) station(x rat.Rat) smooth.Station {
	const noises = 8 // an enclosure over a stretch is a few times as wide as one at a point
	p := smooth.NewStation(d.g, d.s, x)
	gap := p.Function.Sub(p.Spline)
	if least := max(gap.Lo, -gap.Hi); least > d.Least {
		d.At, d.Least = x, least
	}
	if !(gap.Magnitude() <= d.bound) {
		d.Proved = false
		d.enough = max(d.enough, gap.Magnitude()+float64(noises*(gap.Hi-gap.Lo)))
	}
	if d.Least > d.bound {
		d.enough = max(d.enough, d.Least*(1+d.accuracy))
	}
	return p
}

func (d *subdivision) between(a, b smooth.Station) error {
	d.stretches++
	if d.stretches%pollEvery == 0 && d.ctx.Err() != nil {
		return d.ctx.Err()
	}
	if d.stretches > 4*maxSamples+4*len(d.s.Knots) {
		return fault.TooLargef("the distance to the smooth function is so near its bound, on so long a stretch, " +
			"that enclosures cannot decide")
	}
	most := smooth.Gap(d.g, a, b).Magnitude()
	if most <= max(d.bound, d.enough) {
		d.Most = max(d.Most, most)
		d.Proved = d.Proved && most <= d.bound
		return nil
	}
	x, ok := shortBetween(a.X, b.X)
	if !ok {
		d.Most, d.Proved = max(d.Most, most), false
		return nil
	}
	middle := d.station(x)
	if err := d.between(a, middle); err != nil {
		return err
	}
	d.Points = append(d.Points, x)
	return d.between(middle, b)
}

// shortBetween returns a short decimal near the middle of a and b, unless floats can hardly tell those apart.
func shortBetween(a, b rat.Rat) (x rat.Rat, ok bool) {
	lo, hi := a.Float64(), b.Float64()
	eighth := float64(hi/8) - float64(lo/8)
	x, ok = decimalIn(lo+float64(3*eighth), hi-float64(3*eighth))
	return x, ok && a.Less(x) && x.Less(b)
}

// Evidence returns the points at which the checker sees that a spline from Fit is within its bound of g.
func Evidence(ctx context.Context, g *enclose.Circuit, s *spline.Spline, on interval.Exact, bound rat.Rat) ([]rat.Rat, error) {
	gap, err := Subdivide(ctx, g, s, on, bound, 1)
	if err == nil && !gap.Proved {
		err = fault.Internalf("a spline is not shown to be within its bound, near %s", decimal.Value(gap.At))
	}
	return gap.Points, err
}
