// Package inspect finds the range, the slopes, the curvature and the least depth of a function.
package inspect

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/hinge-relu/hinge/internal/analysis/pieces"
	"github.com/hinge-relu/hinge/internal/analysis/witness"
	"github.com/hinge-relu/hinge/internal/compile"
	"github.com/hinge-relu/hinge/internal/compile/construct/onelayer"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/fault"
	"github.com/hinge-relu/hinge/internal/function"
	"github.com/hinge-relu/hinge/internal/function/circuit"
	"github.com/hinge-relu/hinge/internal/function/partition"
	"github.com/hinge-relu/hinge/internal/search/cells"
	"github.com/hinge-relu/hinge/internal/search/evidence"
	"github.com/hinge-relu/hinge/internal/search/extremum"
)

// Extreme is a minimum or a maximum.
type Extreme struct {
	Known         bool
	extremum.Peak         // if not Known, the most extreme value found, if any
	Bound         float64 // if not Known, a proved bound on it, perhaps infinite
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
	Witness *onelayer.Witness

	// Deviation is not 0 for regions that are continuous only to rounding, and for functions that call such.
	// Each fact is then that of a continuous function within this distance.
	Deviation rat.Rat
}

// Shape is whether a function is convex, or concave.
type Shape struct {
	Known   bool
	Witness [][]rat.Rat // if it is not: three points on a line, the middle one on the wrong side of the chord
}

type inspector struct {
	*pieces.Pieces
	ctx      context.Context
	options  cells.Options
	sampler  *witness.Sampler
	gates    *circuit.Circuit // nil for curves, regions and grids
	agreed   bool             // the regions are known to agree wherever they meet
	profiles []Profile
}

// Inspect profiles every output of f, cheap facts first. After an error the profiles, if any, hold what is known.
func Inspect(ctx context.Context, f *function.Func, o cells.Options) ([]Profile, error) {
	plain := *f
	plain.Neural = false // only the function counts here, not its neurons
	in := &inspector{ctx: ctx, options: o}
	err := in.run(&plain)
	if err != nil && fault.KindOf(err) == fault.Input && f.IsUnion() {
		// Regions that cannot be compiled may still give a continuous function.
		if g, agreeErr := agreeing(ctx, &plain); g != nil {
			in = &inspector{ctx: ctx, options: o, agreed: true}
			err = in.run(g)
		} else if agreeErr != nil {
			in.reset(f)
			err = agreeErr
		}
	}
	if err != nil && fault.KindOf(err) == fault.Input {
		return nil, err
	}
	return in.profiles, err
}

func (in *inspector) reset(f *function.Func) {
	in.profiles = make([]Profile, len(f.Outputs))
	for i := range in.profiles {
		in.profiles[i] = Profile{
			Min: Extreme{Bound: math.Inf(-1)}, Max: Extreme{Bound: math.Inf(1)}, Depth: -1,
			Rises: make([][2][]rat.Rat, len(f.Inputs)), Falls: make([][2][]rat.Rat, len(f.Inputs)),
		}
	}
}

func (in *inspector) run(f *function.Func) (err error) {
	in.reset(f)
	if !in.agreed {
		if f, err = compile.Visible(in.ctx, f); err != nil {
			return err
		}
	}
	if in.Pieces, err = pieces.New(in.ctx, f); err != nil {
		return err
	}
	for o, deviation := range in.Deviation {
		in.profiles[o].Deviation = deviation
	}
	if in.sampler = witness.NewSampler(in.ctx, in.Func); !in.Listed() {
		in.gates = in.Gates()
	}
	var tooLarge error // it ends one step, not the others
	for _, step := range []func(o int) error{in.glance, in.enclose, in.depth, in.extremes} {
		for o := range in.profiles {
			if err := step(o); unlessTooLarge(err) != nil {
				return err
			} else if err != nil {
				tooLarge = err
			}
		}
	}
	return cmp.Or(in.survey(), tooLarge)
}

func (in *inspector) curve() bool { return in.IsCurve() }

func (in *inspector) depth(o int) error {
	p := &in.profiles[o]
	if in.Curves != nil {
		p.Depth = min(len(in.Curves[o].Knots), 1)
		return nil
	}
	outcome, err := compile.DecideOneLayer(in.ctx, in.Select([]int{o}), in.options)
	switch {
	case err != nil:
	case outcome.Circuit != nil:
		if in.IsUnion() {
			err = p.near(outcome.Derivation())
		}
		if err == nil {
			p.Depth = min(len(outcome.Circuit.Gates), 1)
		}
	case outcome.Witness != nil && in.surrounds(outcome.Witness):
		p.Depth, p.Witness = 2, outcome.Witness
	}
	if err != nil && in.agreed && fault.KindOf(err) == fault.Input {
		return nil
	}
	return unlessTooLarge(err)
}

// near notes how far a derivation has led from the function.
func (p *Profile) near(d evidence.Derivation) error {
	p.Deviation = rat.Max(p.Deviation, d.Bound())
	return d.Err()
}

// surrounds reports whether the function is defined on both sides of a witness's points.
// If not, they speak only of one way to fill the holes between regions.
func (in *inspector) surrounds(w *onelayer.Witness) bool {
	for i := 0; i < 4 && in.IsUnion(); i++ {
		x, side := w.Points[i/2], w.Plane.Scale(rat.Int(int64(1-i%2*2)))
		beside := func(r partition.Region) bool {
			_, near := partition.Miss(r.Shape, x, partition.GapWidth)
			if near {
				_, near = r.Shape.With(in.Domain.Rows...).Strictly([]linear.Form{side})
			}
			return near
		}
		if !slices.ContainsFunc(in.Regions(), beside) {
			return false
		}
	}
	return true
}

// extreme returns the maximum for sense 1, and the minimum for -1.
func (p *Profile) extreme(sense int) *Extreme {
	if sense > 0 {
		return &p.Max
	}
	return &p.Min
}

func (p *Profile) slopes(sign int) [][2][]rat.Rat {
	if sign > 0 {
		return p.Rises
	}
	return p.Falls
}

// search looks for values of sense times output o above a floor, and keeps the bound that it proves.
func (in *inspector) search(o, sense int, floor rat.Rat) (extremum.Peak, error) {
	f, e := in.Func, in.profiles[o].extreme(sense)
	if in.gates != nil {
		f = f.With(function.Circuit{Circuit: in.gates})
	}
	s := extremum.Search{F: f.Select([]int{o}), Signs: []int{sense}, Goal: cells.Goal{Floor: floor}, Options: in.options}
	err := s.Run(in.ctx)
	e.Bound = float64(sense) * min(s.Ceiling, float64(sense)*e.Bound)
	return s.Best, err
}

// enclose bounds the range, in case there is no time for more: a search for a value that is out of reach ends at its first bound.
func (in *inspector) enclose(o int) error {
	for _, sense := range []int{-1, 1} {
		if e := in.profiles[o].extreme(sense); !e.Known && math.Abs(e.Bound) < 0x1p200 && in.sampler.Box.Bounded() {
			if _, err := in.search(o, sense, rat.Pow2(400)); err != nil {
				return err
			}
		}
	}
	return nil
}

func (in *inspector) extremes(o int) error {
	for _, sense := range []int{-1, 1} {
		e, sign := in.profiles[o].extreme(sense), rat.Int(int64(sense))
		if e.Known {
			continue
		}
		best, err := in.search(o, sense, e.Value.Mul(sign))
		if e.Known = err == nil; best.Point != nil {
			e.Peak = extremum.Peak{Value: best.Value.Mul(sign), Point: best.Point, Ray: witness.Unit(best.Ray)}
		}
		if err != nil {
			return err
		}
		if e.Ray == nil {
			e.Point = witness.Shorten(in.ctx, e.Point, in.sampler.Box, func(x []rat.Rat) bool {
				if y := in.sampler.Estimate(in.Func, x); y != nil && e.Value.Abs().Add(rat.One).Less(y[o].Sub(e.Value).Abs().Mul(rat.Pow2(30))) {
					return false
				}
				y := witness.ValueAt(in.Func, x)
				return y != nil && y[o].Equal(e.Value)
			})
		}
	}
	return nil
}

func unlessTooLarge(err error) error {
	if fault.KindOf(err) == fault.TooLarge {
		return nil
	}
	return err
}
