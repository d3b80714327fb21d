package inspect

import (
	"slices"

	"github.com/hinge-relu/hinge/internal/analysis/witness"
	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/search/extremum"
)

// maxSampledInputs bounds the inputs along which witnesses are sought by sampling.
const maxSampledInputs = 128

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
	if c := in.gates; c != nil {
		r := c.Ranges(in.sampler.Box).Range(c.Outputs[o])
		if r.HasLo {
			p.Min.Known, p.Min.Bound = r.Lo.Equal(p.Min.Value), r.Lo.FloatBelow()
		}
		if r.HasHi {
			p.Max.Known, p.Max.Bound = r.Hi.Equal(p.Max.Value), r.Hi.FloatAbove()
		}
		p.Convex.Known, p.Concave.Known = curvatureByRules(c, o)
	}
	in.sampleBends(o)
	// Between the regions of a union, a rise may be rounding.
	for k := 0; !in.IsUnion() && k < min(len(in.Inputs), maxSampledInputs) && in.ctx.Err() == nil; k++ {
		in.sampleSlopes(o, k)
	}
	return in.ctx.Err()
}

func (in *inspector) glanceAtCurve(o int) {
	p, s, on := &in.profiles[o], in.Curves[o], in.sampler.Box[0]
	for _, sense := range []int{-1, 1} {
		x, y, ray := s.Peak(sense, on)
		e := p.extreme(sense)
		if e.Known, e.Peak = true, (extremum.Peak{Value: y, Point: []rat.Rat{x}}); ray != 0 {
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

// goodValue starts an extreme from a point found in floats, or settles it by a direction in which there is no bound.
func (in *inspector) goodValue(o, sense int) {
	s, e, width := in.sampler, in.profiles[o].extreme(sense), len(in.Outputs)
	found := s.Climb(in.ctx, 2, func(points []float64, n int) []float64 {
		values, scores := s.Values(0, points, n), make([]float64, n)
		for p := range scores {
			scores[p] = float64(sense) * values[p*width+o]
		}
		return scores
	})
	var y []rat.Rat
	if len(found) > 0 {
		e.Point = s.Exact(found[len(found)-1])
		y = witness.ValueAt(in.Func, e.Point)
	}
	if y == nil {
		e.Point = witness.SomePoint(in.Func)
		y = witness.ValueAt(in.Func, e.Point)
	}
	if in.gates != nil && !s.Box.Bounded() {
		e.Ray = s.Escape(in.ctx, e.Point, 2, func(d []rat.Rat) bool { return witness.FarSlopes(in.gates, d)[o].Sign() == sense })
	}
	e.Known = e.Ray != nil
	e.Point = s.Shorten(in.ctx, e.Point, s.Box, func(at witness.Evaluation, x []rat.Rat) bool {
		other := at(in.Func, x)
		return other != nil && (e.Known || other[o].Sub(y[o]).Mul(rat.Int(int64(-1000*sense))).Cmp(y[o].Abs()) <= 0)
	})
	e.Value = witness.ValueAt(in.Func, e.Point)[o]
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

// bend returns that output o is not convex, for sign 1, or not concave, if three points on a line show it.
func (in *inspector) bend(at witness.Evaluation, o, sign int, points [][]rat.Rat) Shape {
	var y [3]rat.Rat
	for i, x := range points {
		values := at(in.Func, x)
		if values == nil {
			return Shape{}
		}
		y[i] = values[o]
	}
	for k, start := range points[0] {
		if run := points[2][k].Sub(start); !run.IsZero() {
			if y[1].Sub(y[0]).Cmp(y[2].Sub(y[0]).Mul(points[1][k].Sub(start)).Div(run)) == sign {
				return Shape{true, points}
			}
			break
		}
	}
	return Shape{}
}

func (in *inspector) sampleBends(o int) {
	s, dim, width := in.sampler, len(in.Inputs), len(in.Outputs)
	n := s.Batch
	a, b, middle := s.Random(n), s.Random(n), make([]float64, n*dim)
	for i := range middle {
		middle[i] = (a[i] + b[i]) / 2
	}
	ya, yb, ym := s.Values(0, a, n), s.Values(0, b, n), s.Values(0, middle, n)
	for side, p := range worst(n, func(p int) float64 { return 2*ym[p*width+o] - ya[p*width+o] - yb[p*width+o] }) {
		shape := [2]*Shape{&in.profiles[o].Concave, &in.profiles[o].Convex}[side]
		if p < 0 || dim == 0 || shape.Known {
			continue
		}
		points := func(ends []rat.Rat) [][]rat.Rat {
			return [][]rat.Rat{ends[:dim], witness.Between(ends[:dim], ends[dim:], rat.New(1, 2)), ends[dim:]}
		}
		shows := func(at witness.Evaluation, ends []rat.Rat) bool { return in.bend(at, o, 2*side-1, points(ends)).Known }
		if ends := slices.Concat(s.Exact(a[p*dim:][:dim]), s.Exact(b[p*dim:][:dim])); len(ends) == 2*dim {
			if ends = s.Shorten(in.ctx, ends, slices.Repeat(s.Box, 2), shows); ends != nil {
				*shape = Shape{true, points(ends)}
			}
		}
	}
}

func (in *inspector) sampleSlopes(o, k int) {
	s, dim, width := in.sampler, len(in.Inputs), len(in.Outputs)
	n := max(s.Batch/(1+dim/8), 16)
	a, b := s.Random(n), s.Random(n)
	for i := range a {
		if i%dim != k {
			b[i] = a[i]
		} else if b[i] < a[i] {
			a[i], b[i] = b[i], a[i]
		}
	}
	ya, yb := s.Values(0, a, n), s.Values(0, b, n)
	pair := func(x []rat.Rat) [2][]rat.Rat { // x is the first point, then input k of the second
		to := slices.Clone(x[:dim])
		to[k] = x[dim]
		return [2][]rat.Rat{x[:dim], to}
	}
	for side, p := range worst(n, func(p int) float64 { return yb[p*width+o] - ya[p*width+o] }) {
		if p < 0 {
			continue
		}
		shows := func(at witness.Evaluation, x []rat.Rat) bool {
			u, v := at(in.Func, pair(x)[0]), at(in.Func, pair(x)[1])
			return x[k].Less(x[dim]) && u != nil && v != nil && v[o].Cmp(u[o]) == 2*side-1
		}
		if from, to := s.Exact(a[p*dim:][:dim]), s.Exact(b[p*dim:][:dim]); from != nil && to != nil {
			if x := s.Shorten(in.ctx, append(from, to[k]), slices.Concat(s.Box, interval.Box{s.Box[k]}), shows); x != nil {
				in.profiles[o].slopes(2*side - 1)[k] = pair(x)
			}
		}
	}
}
