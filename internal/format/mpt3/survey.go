package mpt3

import (
	"context"
	"math"
	"slices"

	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/lp"
	"github.com/hinge-relu/hinge/internal/exact/polytope"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/function/partition"
)

// Laws count as one if they differ by at most this share of their output's magnitude.
var (
	rounding       = rat.New(1, 1_000_000_000) // the default of --data-tol
	singleRounding = rat.New(1, 1_000_000)     // a few roundings of an export in single precision
)

// survey knows where the regions lie, and finds how far their laws differ where they meet.
type survey struct {
	regions    []partition.Region
	frames     []partition.Frame // nil for an empty region
	rows       [][][]float64     // by region: each row's coefficients, then its constant
	radius     rat.Rat           // bounds the coordinates of the corners that were seen; at least 1
	magnitudes []rat.Rat         // by output: the largest value at those corners
}

func newSurvey(ctx context.Context, regions []partition.Region) (*survey, error) {
	s := &survey{regions: regions, radius: rat.One, magnitudes: make([]rat.Rat, len(regions[0].Laws))}
	for _, region := range regions {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		s.frames = append(s.frames, s.measure(region))
		var rows [][]float64
		for _, row := range region.Shape.Rows {
			rows = append(rows, floats(row, region.Shape.Dim))
		}
		s.rows = append(s.rows, rows)
	}
	return s, nil
}

// measure returns the frame of a region, and takes note of its corners.
func (s *survey) measure(region partition.Region) partition.Frame {
	box := make(interval.Box, region.Shape.Dim)
	for k := range box {
		lo, hi := region.Shape.Maximize(linear.Variable(k).Neg()), region.Shape.Maximize(linear.Variable(k))
		if hi.Status == lp.Infeasible {
			return nil
		}
		box[k] = interval.Exact{Lo: lo.Value.Neg(), Hi: hi.Value}
		box[k].HasLo = lo.Status == lp.Optimal
		box[k].HasHi = hi.Status == lp.Optimal
		for _, corner := range [][]rat.Rat{lo.Point, hi.Point} {
			s.radius = rat.Max(s.radius, norm(corner))
			for o, law := range region.Laws {
				value := law.Eval(corner).Abs()
				if !box[k].Bounded() { // all corners of a cone may have the value 0
					value = partition.Reach(law, rat.Max(norm(corner), rat.One))
				}
				s.magnitudes[o] = rat.Max(s.magnitudes[o], value)
			}
		}
	}
	return partition.FrameOf(box)
}

func norm(x []rat.Rat) (largest rat.Rat) {
	for _, v := range x {
		largest = rat.Max(largest, v.Abs())
	}
	return largest
}

func floats(f linear.Form, dim int) (numbers []float64) {
	for _, c := range append(f.Dense(dim), f.Const) {
		numbers = append(numbers, c.Approx())
	}
	return numbers
}

// laterNeighbours returns the regions after i that may meet it.
func (s *survey) laterNeighbours(i int) (neighbours []int) {
	for j := i + 1; j < len(s.frames) && s.frames[i] != nil; j++ {
		if s.frames[j] != nil && s.frames[i].Meets(s.frames[j], 0) {
			neighbours = append(neighbours, j)
		}
	}
	return neighbours
}

// largestGap returns the largest magnitude of a difference of laws on an overlap, and where it is. Beyond the radius
// the gap counts in proportion to the distance, since rounding makes the laws of unbounded regions diverge.
func (s *survey) largestGap(overlap polytope.Polyhedron, difference linear.Form) (gap rat.Rat, at []rat.Rat) {
	for _, signed := range []linear.Form{difference, difference.Neg()} {
		best := overlap.Maximize(signed)
		if best.Status == lp.Infeasible {
			break
		}
		if best.Status == lp.Unbounded {
			const farOut = 1000 // times the distance of a point of the overlap, so that the slopes decide
			far := rat.Max(s.radius, norm(best.Point)).Mul(rat.Int(farOut))
			cube := polytope.FromBox(slices.Repeat(interval.Box{interval.Between(far.Neg(), far)}, overlap.Dim))
			best = overlap.With(cube.Rows...).Maximize(signed)
		}
		if found := best.Value.Div(rat.Max(rat.One, norm(best.Point).Div(s.radius))); gap.Less(found) {
			gap, at = found, best.Point
		}
	}
	return gap, at
}

// surelyAgree reports whether floats can prove that two regions do not meet, or that their laws
// agree to rounding where they do. That spares nearly all pairs an exact program.
func (s *survey) surelyAgree(i, j int) bool {
	a, b := s.regions[i], s.regions[j]
	if slices.EqualFunc(a.Laws, b.Laws, linear.Form.Equal) {
		return true
	}
	p := floatProgram{rows: slices.Concat(s.rows[i], s.rows[j])}
	for k := range a.Shape.Dim {
		side := interval.Float{Lo: max(s.frames[i][k].Lo, s.frames[j][k].Lo), Hi: min(s.frames[i][k].Hi, s.frames[j][k].Hi)}
		p.box = append(p.box, side)
		if !rat.Finite(side.Hi - side.Lo) {
			return false
		}
	}
	if slices.ContainsFunc(p.rows, func(row []float64) bool { return p.bound(row, nil) < 0 }) {
		return true
	}
	for o, magnitude := range s.magnitudes {
		difference := a.Laws[o].Sub(b.Laws[o])
		for _, signed := range []linear.Form{difference, difference.Neg()} {
			objective := floats(signed, a.Shape.Dim)
			multipliers := p.multipliers(objective)
			if p.bound(make([]float64, len(objective)), multipliers) < 0 {
				return true
			}
			if !(p.bound(objective, multipliers) <= magnitude.FloatBelow()*rounding.FloatBelow()/2) {
				return false
			}
		}
	}
	return true
}

// floatProgram is the points of a box where all rows are at least 0. There may be none.
type floatProgram struct {
	box  []interval.Float
	rows [][]float64
}

// multipliers proposes weights of the rows that give a low bound. Missing the rows is
// allowed at a high price, so that the weights also tell if no point meets them all.
func (p floatProgram) multipliers(objective []float64) []float64 {
	const price = 1e4 // times the objective's size: above usual multipliers, and low enough to keep 11 digits
	dim := len(p.box)
	rows := make([][]float64, len(p.rows))
	for i, row := range p.rows {
		rows[i] = slices.Concat(row[:dim], []float64{p.mass(row), row[dim]})
	}
	penalised := slices.Concat(objective[:dim], []float64{-price * p.mass(objective), objective[dim]})
	_, weights := lp.Guess(append(slices.Clip(p.box), interval.Float{Lo: 0, Hi: 1}), rows, penalised, 0)
	return weights
}

// mass bounds the sum of the magnitudes of a row's terms in the box.
func (p floatProgram) mass(row []float64) float64 {
	mass := math.Abs(row[len(p.box)])
	for k, side := range p.box {
		mass += float64(math.Abs(row[k]) * max(-side.Lo, side.Hi))
	}
	return mass
}

// bound returns an upper bound on the objective plus the weighted rows in the box, for weights that are at least 0.
// Each of its terms is rounded fewer than rows + inputs + 16 times, which includes the conversion of its numbers.
func (p floatProgram) bound(objective, weights []float64) float64 {
	const underflow = 0x1p-500 // covers products of numbers that are too small for their relative error to be bounded
	sum, mass := slices.Clone(objective), p.mass(objective)
	for i, weight := range weights {
		if weight > 0 {
			mass += float64(weight * p.mass(p.rows[i]))
			for k, c := range p.rows[i] {
				sum[k] += float64(weight * c)
			}
		}
	}
	bound := sum[len(p.box)]
	for k, side := range p.box {
		bound += max(sum[k]*side.Lo, sum[k]*side.Hi)
	}
	return bound + float64(mass*float64(len(weights)+len(p.box)+16)*0x1p-52) + underflow
}
