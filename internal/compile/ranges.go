package compile

import (
	"context"
	"math/rand/v2"
	"slices"

	"github.com/hinge-relu/hinge/internal/compile/approximate"
	"github.com/hinge-relu/hinge/internal/exact/decimal"
	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/intervalops"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/fault"
	"github.com/hinge-relu/hinge/internal/function"
	"github.com/hinge-relu/hinge/internal/function/splineops"
)

// AllowedErrors returns, by output, what the MaxError of some options means for a prepared or smooth function.
func AllowedErrors(ctx context.Context, f *function.Func, o Options) ([]rat.Rat, error) {
	j := &job{Options: o, ctx: ctx, source: AsRead(ctx, f)}
	return j.allowedErrors()
}

// allowedErrors returns MaxError for each output. A share is of a width that the range is known to have at least.
func (j *job) allowedErrors() ([]rat.Rat, error) {
	const digits = 6 // of an error that would be longer
	errors := slices.Repeat([]rat.Rat{*j.MaxError}, len(j.source.Outputs))
	if j.ByOutput != nil {
		return j.ByOutput, nil
	}
	if !j.Relative {
		return errors, nil
	}
	widths, err := j.rangeWidths()
	if err != nil {
		return nil, err
	}
	for o, width := range widths {
		errors[o] = width.Mul(*j.MaxError)
		if !decimal.Fits(errors[o], 2*digits) {
			errors[o] = decimal.Round(errors[o], digits, decimal.Down)
		}
		if width.IsZero() && j.source.Smooth() && j.source.Expression() != nil {
			errors[o] = j.leastProvable(o)
		}
	}
	return errors, nil
}

// leastProvable returns an error that enclosures can show for an output that is constant, as they cannot show 0.
func (j *job) leastProvable(output int) rat.Rat {
	size := rat.One
	if y, err := j.source.Enclose(j.source.Domain.Inside()); err == nil && !y[output].Hi.IsZero() {
		size = rat.Max(y[output].Hi, y[output].Lo.Neg())
	}
	share := rat.New(1, 1e11)
	if len(j.source.Inputs) != 1 { // a constant part then gets only a thousandth of the error
		share = rat.New(1, 1e8)
	}
	return decimal.Round(size.Mul(share), 1, decimal.Up)
}

// rangeWidths returns, by output, the largest value less the smallest. It is exact for splines and whole grids.
// Otherwise it is that of the values at some points, and so may be too small, but never too large.
func (j *job) rangeWidths() ([]rat.Rat, error) {
	f := j.source
	unbounded := fault.Inputf("a percentage is of the range of each output, so it needs a --domain that bounds every input")
	if len(f.Inputs) == 1 && !f.Smooth() {
		return j.splineWidths(unbounded)
	}
	s := &spread{f: f.Held(), lo: make([]extreme, len(f.Outputs)), hi: make([]extreme, len(f.Outputs))}
	for x := range f.Nodes() {
		s.visit(x)
	}
	box := f.Domain.Bounds()
	switch {
	case f.HasRegions():
		for part := range f.Parts(f.Domain) {
			if !intervalops.Bounded(part.Shape.Bounds()) {
				return nil, unbounded
			}
			for _, x := range part.Shape.Corners() {
				s.visit(x)
			}
		}
	case !intervalops.Bounded(box):
		return nil, unbounded
	case len(f.Inputs) == 1 && f.Expression() != nil:
		return approximate.RangeWidths(j.ctx, OutputsOf(f.Func), box[0])
	default:
		s.search(j, box)
	}
	return s.widths(), j.ctx.Err()
}

func (j *job) splineWidths(unbounded error) (widths []rat.Rat, err error) {
	c, err := j.curve()
	for _, s := range c.splines {
		_, lo, down := splineops.Peak(s, -1, c.on)
		_, hi, up := splineops.Peak(s, 1, c.on)
		if down != 0 || up != 0 {
			return nil, unbounded
		}
		widths = append(widths, hi.Sub(lo))
	}
	return widths, err
}

// estimateRanges returns rangeWidths, or 1 where those are missing or 0.
func (j *job) estimateRanges() []rat.Rat {
	widths, err := j.rangeWidths()
	if err != nil || slices.MaxFunc(widths, rat.Rat.Cmp).IsZero() {
		return []rat.Rat{rat.One}
	}
	return widths
}

// spread is the most extreme values of a function that were seen.
type spread struct {
	f      *function.Func
	lo, hi []extreme // by output
}

type extreme struct {
	x []rat.Rat
	y rat.Rat
}

func (s *spread) visit(x []rat.Rat) {
	y, err := s.f.Enclose(x)
	if err != nil { // the point is outside the domain
		return
	}
	for o, a := range y {
		if s.lo[o].x == nil || a.Hi.Less(s.lo[o].y) {
			s.lo[o] = extreme{append([]rat.Rat{}, x...), a.Hi}
		}
		if s.hi[o].x == nil || s.hi[o].y.Less(a.Lo) {
			s.hi[o] = extreme{append([]rat.Rat{}, x...), a.Lo}
		}
	}
}

// search visits corners and random points of a box, and then climbs from the best along each input in turn.
func (s *spread) search(j *job, box interval.Box) {
	const (
		points  = 128
		lattice = 1024 // places along each input
		climbs  = 2048 // the most points for all of the climbing
	)
	at := func(k, place int) rat.Rat {
		return box[k].Hi.Sub(box[k].Lo).Mul(rat.New(int64(place), lattice))
	}
	s.visit(s.f.Domain.Inside())
	rng := rand.New(rand.NewPCG(1, 1))
	for i := 0; i < points && j.ctx.Err() == nil; i++ {
		x := make([]rat.Rat, len(box))
		for k := range x {
			place := rng.IntN(lattice + 1)
			if i%4 == 0 {
				place = rng.IntN(2) * lattice
			}
			x[k] = box[k].Lo.Add(at(k, place))
		}
		s.visit(x)
	}
	left := climbs
	for step := lattice / 2; step > 0; step /= 2 {
		for _, best := range [][]extreme{s.lo, s.hi} {
			for i := 0; i < 2*len(best)*len(box) && left > 0 && j.ctx.Err() == nil; i++ {
				o, k := i/2/len(box), i/2%len(box)
				x := slices.Clone(best[o].x)
				if x != nil {
					x[k] = box[k].Clamp(x[k].Add(at(k, step*(1-i%2*2))))
					s.visit(x)
				}
				left--
			}
		}
	}
}

func (s *spread) widths() (widths []rat.Rat) {
	for o := range s.lo {
		widths = append(widths, rat.Max(s.hi[o].y.Sub(s.lo[o].y), rat.Zero))
	}
	return widths
}
