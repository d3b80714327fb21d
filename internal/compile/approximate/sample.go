package approximate

import (
	"context"
	"errors"
	"math"

	"github.com/hinge-relu/hinge/internal/check/enclose"
	"github.com/hinge-relu/hinge/internal/exact/decimal"
	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/fault"
)

// maxSamples bounds the time and memory of enclosing one function: about ten seconds and 1 GB.
const maxSamples = 2_000_000

// ErrTooFine says that enclosures in float64 are too wide for the error that was asked for.
var ErrTooFine = errors.New("the error is too small to prove in float64")

// Break is a place at which a function jumps, or is too steep for floats to follow.
type Break struct{ X rat.Rat }

func (b *Break) Error() string { return "the function jumps near " + decimal.Value(b.X) }

// sample is a point, and what is known of a function there and on the stretch before it.
type sample struct {
	x     rat.Rat
	at, y enclose.Interval // at holds x
	sag   enclose.Interval // the function minus its chord
}

// sampler cuts an interval into stretches, on each of which a function is proved to be near its chord.
type sampler struct {
	ctx     context.Context
	g       *enclose.Circuit
	sag     float64 // the most that is accepted
	noise   float64 // the widest enclosure at a point that is accepted
	most    int     // the number of samples at which to give up
	samples []sample
}

func (s *sampler) at(x rat.Rat, at enclose.Interval) sample {
	return sample{x: x, at: at, y: s.g.At(enclose.Jet{Value: at}).Value}
}

func (s *sampler) run(on interval.Exact) error {
	s.samples = append(s.samples[:0], s.at(on.Lo, enclose.Of(on.Lo)))
	return s.reach(s.at(on.Hi, enclose.Of(on.Hi)))
}

// reach adds samples up to and with b.
func (s *sampler) reach(b sample) error {
	for {
		a := s.samples[len(s.samples)-1]
		jet := s.g.At(enclose.Variable(a.at.Hull(b.at)))
		b.sag = jet.Value.Sub(a.y.Hull(b.y)).Meet(jet.Sag(b.at.Sub(a.at)))
		switch {
		case len(s.samples) >= s.most:
			return fault.TooLargef("the function bends so often that enclosing it takes over %d million points; "+
				"allow a larger error, or narrow the domain", maxSamples/1_000_000)
		case len(s.samples)%pollEvery == 0 && s.ctx.Err() != nil:
			return s.ctx.Err()
		case math.IsInf(a.y.Hull(b.y).Magnitude(), 1):
			return fault.Inputf("a value is too large for float64; narrow the domain")
		case max(a.y.Hi-a.y.Lo, b.y.Hi-b.y.Lo) > s.noise:
			return s.blameNoise(a, b)
		case b.sag.Magnitude() <= s.sag:
			s.samples = append(s.samples, b)
			return nil
		}
		middle, ok := between(a.at.Hi, b.at.Lo)
		if !ok {
			return &Break{b.x}
		}
		if err := s.reach(s.at(rat.FromFloat(middle), enclose.Point(middle))); err != nil {
			return err
		}
	}
}

// blameNoise tells a point that floats cannot place on either side of a jump from a lack of precision.
func (s *sampler) blameNoise(a, b sample) error {
	if a.y.Hi-a.y.Lo > s.noise {
		b = a
	}
	if s.g.Conditional() && !s.g.At(enclose.Variable(b.at)).Slope.Defined() {
		return &Break{b.x}
	}
	return ErrTooFine
}

// between returns a float with few bits near the middle of two others, unless none lies between them.
func between(lo, hi float64) (middle float64, ok bool) {
	const bits = 4 // of the width: the result is within a 16th of it from the middle
	_, exponent := math.Frexp(float64(hi/2) - float64(lo/2))
	middle = float64(lo/2) + float64(hi/2)
	if step := math.Ldexp(1, exponent+1-bits); math.Abs(middle) < step*0x1p52 {
		middle = math.Round(middle/step) * step
	}
	return middle, lo < middle && middle < hi
}
