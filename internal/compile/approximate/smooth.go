package approximate

import (
	"context"
	"errors"

	"github.com/hinge-relu/hinge/internal/check/enclose"
	"github.com/hinge-relu/hinge/internal/exact/decimal"
	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/literal"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/exact/ratops"
	"github.com/hinge-relu/hinge/internal/fault"
	"github.com/hinge-relu/hinge/internal/function/spline"
	"github.com/hinge-relu/hinge/internal/function/splineops"
)

// The share of the error that goes to enclosing a function. Half of that share is lost in knots.
const (
	Fine   = 1.0 / 1500 // for the fewest knots
	Coarse = 1.0 / 64   // for one of many curves
)

// Spare is a share of the error by which a Coarse fit may move, and still be proved.
var Spare = rat.New(1, 1024)

// Smooth is functions of one input that have a value at every point of a bounded interval.
type Smooth struct {
	Functions []*enclose.Circuit
	On        interval.Exact
	Share     float64 // Fine or Coarse
	Keep
}

// Fit returns splines that differ from the functions by less than the leeway. It encloses each function between two
// splines, and takes the fewest knots through the corridor that this leaves. Subdivide then finds the evidence.
func (s Smooth) Fit(ctx context.Context, leeway Leeway) ([]*spline.Spline, error) {
	var tubes []Tube
	middles, radii := leeway.Middles(), leeway.Radii()
	for o, g := range s.Functions {
		radius := radii[o].Approx()
		if !(radius > interval.Tiny) {
			return nil, ErrTooFine
		}
		samples, err := s.enclosed(ctx, g, min(radius, 1/interval.Tiny))
		if err != nil {
			return nil, err
		}
		if s.On.Lo.Equal(s.On.Hi) {
			line := splineops.Line(shortValue(samples.samples[0].y).Add(middles[o]), rat.Zero)
			tubes = append(tubes, Tube{Floor: line, Ceiling: line})
			continue
		}
		tube, err := s.tube(ctx, samples, leeway[o])
		if err != nil {
			return nil, err
		}
		tubes = append(tubes, tube)
	}
	return Through(ctx, tubes, s.On)
}

// enclosed samples g as finely as the share asks, unless that would take too many points.
func (s Smooth) enclosed(ctx context.Context, g *enclose.Circuit, radius float64) (*sampler, error) {
	const (
		rough   = 1.0 / 16 // the largest share
		enough  = 100_000  // points, above which time matters more than the last knots
		retreat = 8        // the factor on the sag after too many points, so that there are at most three tries

		// A knot takes about 7 rough points. With few knots a larger share loses no more than a fiftieth of one.
		fewKnots = 0.25
		ample    = 1.0 / 300 // small enough to find the least error for some knots to within 1%
	)
	samples := &sampler{ctx: ctx, g: g, sag: radius * rough, noise: radius / 64, most: maxSamples}
	if err := samples.run(s.On); err != nil {
		return nil, err
	}
	noise := 0.0
	for _, p := range samples.samples {
		noise = max(noise, p.y.Hi-p.y.Lo)
	}
	share := max(s.Share, min(fewKnots/float64(len(samples.samples)), ample))
	// The number of points grows with the inverse square root of the sag.
	growth := float64(len(samples.samples)) / enough
	finer := max(radius*share, samples.sag*growth*growth, 4*noise)
	// Where terms cancel under a root, as in sqrt(1 - cos(x)), it grows much faster, and a coarser sag has to do.
	for ; finer < samples.sag; finer *= retreat {
		fine := &sampler{ctx: ctx, g: g, sag: finer, noise: samples.noise, most: 2 * enough}
		err := fine.run(s.On)
		if _, jumps := errors.AsType[*Break](err); jumps { // a jump within the rough share does no harm
			break
		}
		if fault.KindOf(err) != fault.TooLarge {
			return fine, err
		}
	}
	return samples, nil
}

// tube returns the values that are within the leeway of the function, whatever it does between the samples.
// It stays a little inside, so that the bound can be proved with few points.
func (s Smooth) tube(ctx context.Context, enclosed *sampler, leeway interval.Exact) (Tube, error) {
	samples := enclosed.samples
	last := len(samples) - 1
	grid := rat.Pow2(rat.FromFloat(enclosed.sag).Log2() - 5) // keeps the numbers short
	var c corridor
	for i, p := range samples {
		sag := s.sagAt(samples, i)
		if i < last {
			sag = sag.Hull(s.sagAt(samples, i+1))
		}
		spare := float64(enclosed.sag/8) + float64(2*(p.y.Hi-p.y.Lo))
		y := p.y.Add(sag).Add(enclose.Interval{Lo: -spare, Hi: spare})
		floor := ratops.Ceil(rat.FromFloat(y.Hi).Add(leeway.Lo).Div(grid)).Mul(grid)
		ceiling := rat.FromFloat(y.Lo).Add(leeway.Hi).Div(grid).Floor().Mul(grid)
		if ceiling.Less(floor) {
			return Tube{}, ErrTooFine
		}
		c.x = append(c.x, p.x)
		c.add(floor, ceiling)
	}
	var within interval.Exact
	if s.Range {
		within = innerRange(samples)
	}
	if s.Ends {
		ends := [2]rat.Rat{endValue(samples[0].y, leeway, within), endValue(samples[last].y, leeway, within)}
		c.pin(ends[0], ends[1])
		within = within.Hull(interval.Between(rat.Min(ends[0], ends[1]), rat.Max(ends[0], ends[1])))
	}
	if s.Range && touches(leeway) {
		return s.touchingRange(ctx, enclosed, &c, within, leeway)
	}
	return c.tube(within), nil
}

// sagAt returns how far to keep from the chords at the ends of the stretch before sample i. From an end that is
// pinned, a line clears a parabola only if it aims four times as high.
func (s Smooth) sagAt(samples []sample, i int) enclose.Interval {
	if s.Ends && (i == 1 || i == len(samples)-1) {
		return samples[i].sag.Mul(enclose.Point(4))
	}
	return samples[i].sag
}

// touches reports whether the leeway is all on one side of the source.
func touches(leeway interval.Exact) bool { return leeway.Lo.Sign() >= 0 || leeway.Hi.Sign() <= 0 }

func shortValue(y enclose.Interval) rat.Rat {
	return literal.Shortest(rat.FromFloat(y.Lo), rat.FromFloat(y.Hi))
}

// endValue returns the value to keep at an end. A short decimal in the enclosure is most likely the very value.
// On one side of the source it must be clear of the enclosure, by more than the rounding in its proof.
func endValue(y enclose.Interval, leeway, within interval.Exact) rat.Rat {
	const (
		shortDigits = 10
		clearance   = 16 // times the width of the enclosure
	)
	value := shortValue(y)
	if !touches(leeway) {
		if !decimal.Fits(value, shortDigits) && within.Bounded() {
			return interval.Between(rat.FromFloat(y.Lo), rat.FromFloat(y.Hi)).Clamp(within.Clamp(value))
		}
		return value
	}
	height := leeway.Hi.Sub(leeway.Lo).Approx()
	rounding := float64(interval.Rounding(0) * clearance * (y.Magnitude() + height))
	gap := rat.FromFloat(float64(clearance*(y.Hi-y.Lo)) + rounding)
	if leeway.Hi.Sign() <= 0 {
		gap = gap.Neg()
	}
	near, far := value.Add(gap), value.Add(gap).Add(gap)
	return literal.Shortest(rat.Min(near, far), rat.Max(near, far))
}

// TooFine returns the error for users that ErrTooFine stands for.
func TooFine() error {
	return fault.Inputf("the error that is allowed is too small: a smooth function is enclosed in float64, " +
		"so it must be above about 1e-12 of the function's values, and more where they cancel")
}
