package prove

import (
	"context"
	"math"

	"github.com/hinge-relu/hinge/internal/cells"
	"github.com/hinge-relu/hinge/internal/check"
	"github.com/hinge-relu/hinge/internal/compile"
	"github.com/hinge-relu/hinge/internal/fault"
	"github.com/hinge-relu/hinge/internal/function"
	"github.com/hinge-relu/hinge/internal/rat"
)

// Extreme is a minimum or a maximum.
type Extreme struct {
	Known      bool
	check.Peak         // if not Known, the most extreme value found, if any
	Bound      float64 // if not Known, a proved bound on it, perhaps infinite
}

// Profile is what is known of one output.
type Profile struct {
	Min, Max Extreme

	Complete  bool      // every cell was seen, so a slope that is missing below does not occur
	Lipschitz rat.Rat   // the largest sum of the magnitudes of the slopes seen
	Steepest  []rat.Rat // where
	Rises     [][2][]rat.Rat
	Falls     [][2][]rat.Rat // by input: two points that differ in it alone, or nil

	Convex, Concave Shape

	Depth   int // the least number of hidden layers, or -1 for unknown
	Witness *compile.Witness
}

// Shape is whether a function is convex, or concave.
type Shape struct {
	Known   bool
	Witness [][]rat.Rat // if it is not: three points on a line, the middle one on the wrong side of the chord
}

type inspector struct {
	*Pieces
	ctx      context.Context
	options  cells.Options
	sampler  *sampler
	profiles []Profile
}

// Inspect profiles every output of f, cheap facts first. After an error the profiles, if any, hold what is known.
func Inspect(ctx context.Context, f *function.Func, o cells.Options) ([]Profile, error) {
	in := &inspector{ctx: ctx, options: o, profiles: make([]Profile, len(f.Outputs))}
	for i := range in.profiles {
		in.profiles[i] = Profile{
			Min: Extreme{Bound: math.Inf(-1)}, Max: Extreme{Bound: math.Inf(1)}, Depth: -1,
			Rises: make([][2][]rat.Rat, len(f.Inputs)), Falls: make([][2][]rat.Rat, len(f.Inputs)),
		}
	}
	plain := *f
	plain.Neural = false // only the function counts here, not its neurons
	var err error
	if in.Pieces, err = NewPieces(ctx, &plain); err == nil {
		in.sampler = newSampler(ctx, in.Func)
	}
	for _, step := range []func(o int) error{in.glance, in.depth, in.extremes} {
		for o := 0; o < len(in.profiles) && err == nil; o++ {
			err = step(o)
		}
	}
	if err == nil {
		err = in.survey()
	}
	if err != nil && fault.KindOf(err) == fault.Input {
		return nil, err
	}
	return in.profiles, err
}

func (in *inspector) curve() bool { return len(in.Inputs) == 1 && in.Regions == nil }

func (in *inspector) depth(o int) error {
	p := &in.profiles[o]
	if in.curve() {
		p.Depth = min(len(in.Curves[o].Knots), 1)
		return nil
	}
	peeled, err := compile.Peel(in.ctx, in.Select([]int{o}), in.options)
	switch p.Witness = peeled.Witness; {
	case peeled.Circuit != nil:
		p.Depth = min(len(peeled.Circuit.Gates), 1)
	case peeled.Witness != nil:
		p.Depth = 2
	}
	return unlessTooLarge(err)
}

// extreme returns the maximum for sense 1, and the minimum for -1.
func (p *Profile) extreme(sense int) *Extreme {
	if sense > 0 {
		return &p.Max
	}
	return &p.Min
}

func (in *inspector) extremes(o int) error {
	for _, sense := range []int{-1, 1} {
		e, sign := in.profiles[o].extreme(sense), rat.Int(int64(sense))
		if e.Known {
			continue
		}
		f := in.Select([]int{o})
		if !f.Piecewise() {
			f = f.With(function.Body{Circuit: in.circuit()}).Named(in.Inputs, in.Outputs).Select([]int{o})
		}
		s := check.Search{F: f, Signs: []int{sense}, Goal: cells.Goal{Floor: e.Value.Mul(sign)}, Options: in.options}
		err := s.Run(in.ctx)
		if e.Known = err == nil; s.Best.Point != nil {
			e.Peak, e.Value = s.Best, s.Best.Value.Mul(sign)
		}
		if e.Bound = float64(sense) * min(s.Ceiling, float64(sense)*e.Bound); err != nil {
			return err
		}
	}
	return nil
}

// glance finds what a few points show: good values to beat, and witnesses.
func (in *inspector) glance(o int) error {
	p := &in.profiles[o]
	if in.curve() {
		in.glanceAtCurve(o)
		return nil
	}
	for _, sense := range []int{-1, 1} {
		in.goodValue(o, sense)
	}
	if !in.Piecewise() {
		c := in.AsCircuit()
		r := c.Ranges(in.sampler.box).Range(c.Outputs[o])
		p.Min.Known, p.Max.Known = r.HasLo && r.Lo.Equal(p.Min.Value), r.HasHi && r.Hi.Equal(p.Max.Value)
		p.Convex.Known, p.Concave.Known = curvatureByRules(c, o)
	}
	in.sampleBends(o)
	for k := 0; k < len(in.Inputs) && len(in.Inputs) <= 32 && in.ctx.Err() == nil; k++ {
		in.sampleSlopes(o, k)
	}
	return in.ctx.Err()
}

func (in *inspector) glanceAtCurve(o int) {
	p, s, on := &in.profiles[o], in.Curves[o], in.sampler.box[0]
	for _, sense := range []int{-1, 1} {
		x, y, ray := s.Peak(sense, on)
		e := p.extreme(sense)
		if e.Known, e.Peak = true, (check.Peak{Value: y, Point: []rat.Rat{x}}); ray != 0 {
			e.Ray = []rat.Rat{rat.Int(int64(ray))}
		}
	}
	p.Convex.Known, p.Concave.Known = true, true
	for j, t := range s.Knots {
		shape := &p.Convex
		if s.Slopes[j].Less(s.Slopes[j+1]) {
			shape = &p.Concave
		}
		if shape.Witness == nil {
			before, after := on.Clamp(t.Sub(rat.One)), on.Clamp(t.Add(rat.One))
			if j > 0 {
				before = s.Knots[j-1]
			}
			if j+1 < len(s.Knots) {
				after = s.Knots[j+1]
			}
			shape.Witness = [][]rat.Rat{{before}, {t}, {after}}
		}
	}
}

// goodValue starts an extreme from a point found in floats.
func (in *inspector) goodValue(o, sense int) {
	s, e, width := in.sampler, in.profiles[o].extreme(sense), len(in.Outputs)
	found := s.climb(in.ctx, 2, func(points []float64, n int) []float64 {
		values, scores := s.values(0, points, n), make([]float64, n)
		for p := range scores {
			scores[p] = float64(sense) * values[p*width+o]
		}
		return scores
	})
	var y []rat.Rat
	if len(found) > 0 {
		e.Point = s.exact(found[len(found)-1])
		y = at(in.Func, e.Point)
	}
	if y == nil {
		for part := range in.Parts(in.Domain) {
			e.Point = part.Shape.Inside()
			y = at(in.Func, e.Point)
			break
		}
	}
	e.Point = shorten(e.Point, s.box, func(x []rat.Rat) bool {
		other := at(in.Func, x)
		return other != nil && other[o].Sub(y[o]).Abs().Mul(rat.Int(1000)).Cmp(y[o].Abs()) <= 0 && (other[o].Equal(y[o]) || x[0].Bits() > 12)
	})
	e.Value = at(in.Func, e.Point)[o]
}

// worst returns the positions of the least and the largest score.
func worst(n int, score func(p int) float64) (at [2]int) {
	least, most := 0.0, 0.0
	at = [2]int{-1, -1}
	for p := range n {
		if value := score(p); value < least {
			least, at[0] = value, p
		} else if value > most {
			most, at[1] = value, p
		}
	}
	return at
}

// rounded returns n random points with few digits.
func (s *sampler) rounded(n int) []float64 {
	points := s.random(nil, n)
	for i, x := range points {
		size := s.hi[i%len(s.lo)] - s.lo[i%len(s.lo)]
		if math.IsInf(size, 0) {
			size = math.Abs(x)
		}
		if _, exp := math.Frexp(size); size > 0 {
			points[i] = math.Ldexp(math.Round(math.Ldexp(x, 6-exp)), exp-6)
		}
	}
	return points
}

func (in *inspector) sampleBends(o int) {
	s, dim, width := in.sampler, len(in.Inputs), len(in.Outputs)
	n := s.batch
	a, b, middle := s.rounded(n), s.rounded(n), make([]float64, n*dim)
	for i := range middle {
		middle[i] = (a[i] + b[i]) / 2
	}
	ya, yb, ym := s.values(0, a, n), s.values(0, b, n), s.values(0, middle, n)
	for side, p := range worst(n, func(p int) float64 { return 2*ym[p*width+o] - ya[p*width+o] - yb[p*width+o] }) {
		if p < 0 || dim == 0 {
			continue
		}
		from, to := s.exact(a[p*dim:][:dim]), s.exact(b[p*dim:][:dim])
		half := between(from, to, rat.New(1, 2))
		if u, v, w := at(in.Func, from), at(in.Func, half), at(in.Func, to); u != nil && v != nil && w != nil && v[o].Cmp(rat.Mid(u[o], w[o])) == 2*side-1 {
			*[2]*Shape{&in.profiles[o].Concave, &in.profiles[o].Convex}[side] = Shape{true, [][]rat.Rat{from, half, to}}
		}
	}
}

func between(a, b []rat.Rat, t rat.Rat) []rat.Rat {
	x := make([]rat.Rat, min(len(a), len(b)))
	for k := range x {
		x[k] = a[k].Add(b[k].Sub(a[k]).Mul(t))
	}
	return x
}

func (in *inspector) sampleSlopes(o, k int) {
	s, dim, width := in.sampler, len(in.Inputs), len(in.Outputs)
	n := s.batch
	a, b := s.rounded(n), s.rounded(n)
	for i := range a {
		if i%dim != k {
			b[i] = a[i]
		} else if b[i] < a[i] {
			a[i], b[i] = b[i], a[i]
		}
	}
	ya, yb := s.values(0, a, n), s.values(0, b, n)
	for side, p := range worst(n, func(p int) float64 { return yb[p*width+o] - ya[p*width+o] }) {
		if p < 0 || in.Regions != nil { // between regions a rise may be rounding, or cross a hole
			continue
		}
		from, to := s.exact(a[p*dim:][:dim]), s.exact(b[p*dim:][:dim])
		if u, v := at(in.Func, from), at(in.Func, to); u != nil && v != nil && v[o].Cmp(u[o]) == 2*side-1 {
			in.profiles[o].slopes(2*side - 1)[k] = [2][]rat.Rat{from, to}
		}
	}
}

func (p *Profile) slopes(sign int) [][2][]rat.Rat {
	if sign > 0 {
		return p.Rises
	}
	return p.Falls
}
