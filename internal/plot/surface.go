package plot

import (
	"context"
	"math"
	"slices"

	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/polytope"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/function"
	"github.com/hinge-relu/hinge/internal/function/circuit"
	"github.com/hinge-relu/hinge/internal/search/cells"
	"github.com/hinge-relu/hinge/internal/search/extremum"
)

const (
	thinnest = 1e-13 // floats cannot place a thinner cell
	hair     = 1e-6  // borders that are this close are one, since regions are often rounded
)

// surface is a function on a part of the unit square, as polygons that do not overlap.
type surface struct {
	facets  []facet
	shapes  []shape
	cells   int
	thin    int // cells that have no facet
	threads int

	sampled bool                // the facets only join samples, and so have no creases
	spikes  [maxOutputs][]spike // what the samples miss
}

// shape is a part of the domain that was cut into the facets from first on.
type shape struct {
	polygon
	box
	first int
}

type facet struct {
	polygon
	laws []law // by output
}

// law is an output on a cell: in floats where they are good enough, and else exact.
type law struct {
	plane
	noise float64 // bounds the error of the slopes
	exact *linear.Form
}

// surfaceOf returns f, which is a function on the unit square.
func surfaceOf(ctx context.Context, f *function.Func, threads int) (*surface, error) {
	s := &surface{threads: threads}
	if !f.Piecewise() {
		return s, s.add(ctx, f.AsCircuit(), f.Domain)
	}
	for tile := range f.Tiles() {
		if err := s.add(ctx, tile.Circuit, tile.Shape); err != nil {
			return nil, err
		}
	}
	return s, s.resolve(ctx, f)
}

// differenceOf returns f - g where both are defined.
func differenceOf(ctx context.Context, f, g *function.Func, threads int) (*surface, error) {
	s := &surface{threads: threads}
	sign := 1
	if !f.Piecewise() {
		f, g = g, f
		sign = -1
	}
	if !g.Piecewise() {
		g = g.With(function.Circuit{Circuit: g.AsCircuit()})
	}
	for a := range f.Tiles() {
		for b := range g.Parts(a.Shape) {
			if err := s.add(ctx, extremum.Difference(a.Circuit, b.Circuit, sign), b.Shape); err != nil {
				return nil, err
			}
		}
	}
	return s, s.resolve(ctx, f, g)
}

// zeroed returns 0 on the polygons of s.
func (s *surface) zeroed(outputs int) *surface {
	zero, laws := &surface{}, make([]law, outputs)
	for _, f := range s.facets {
		zero.facets = append(zero.facets, facet{f.polygon, laws})
	}
	return zero
}

// add adds the cells of c on a shape.
func (s *surface) add(ctx context.Context, c *circuit.Circuit, on polytope.Polyhedron) error {
	whole := facet{polygon: polygonOf(on)}
	if err := ctx.Err(); err != nil {
		return err
	}
	if whole.thickness() <= thinnest {
		return s.keep(whole)
	}
	s.shapes = append(s.shapes, shape{whole.polygon, whole.bounds(), len(s.facets)})
	if len(c.Gates) == 0 {
		for o := range c.Outputs {
			whole.laws = append(whole.laws, law{exact: &c.Outputs[o]})
		}
		return s.keep(whole)
	}
	// An output that reads both inputs keeps the walk from dropping one.
	outputs := len(c.Outputs)
	both := linear.Variable(0).Add(linear.Variable(1))
	x, err := cells.New(c.WithOutputs(append(slices.Clip(c.Outputs), both)...), on)
	if err != nil {
		return err
	}
	if err := checkCount(ctx, x, s.threads, int64(maxCells-s.cells)); err != nil {
		return err
	}
	describe := func(cell *cells.Cell) facet { return facetOf(cell, outputs) }
	return cells.Ordered(ctx, x, cells.Options{Threads: s.threads}, describe, s.keep)
}

func (s *surface) keep(f facet) error {
	s.cells++
	if s.cells > maxCells {
		return errTooManyCells
	}
	if f.thickness() > thinnest {
		s.facets = append(s.facets, f)
	} else {
		s.thin++
	}
	return nil
}

func facetOf(cell *cells.Cell, outputs int) facet {
	const (
		invisible = 1e-4  // a share of the colours that is far below one step of them
		steepest  = 1e100 // leaves room to scale the law in floats
	)
	f := facet{laws: make([]law, outputs)}
	for o := range f.laws {
		var slopes, errs [2]float64
		corners, values := cell.Sketch(o)
		cell.Slopes(o, slopes[:], errs[:])
		if o == 0 {
			f.polygon = polygonAround(corners)
		}
		l := law{plane: plane{slopes[0], slopes[1], 0}, noise: errs[0] + errs[1]}
		l.c = values[0] - l.at(point{corners[0][0], corners[0][1]})
		// The bound covers the constant too, so floats fail under a large offset, and where terms cancel.
		size := math.Abs(l.a) + math.Abs(l.b)
		if !(l.noise < invisible*size && size < steepest) {
			exact := cell.Law(o)
			l = law{exact: &exact}
		}
		f.laws[o] = l
	}
	return f
}

// resolve lets the first shape win, if a source has regions, which may overlap.
func (s *surface) resolve(ctx context.Context, sources ...*function.Func) error {
	if !slices.ContainsFunc(sources, func(f *function.Func) bool { return f.HasRegions() }) {
		return nil
	}
	var visible []facet
	var earlier []shape
	for i, f := range s.facets {
		if err := ctx.Err(); err != nil {
			return err
		}
		for len(earlier)+1 < len(s.shapes) && s.shapes[len(earlier)+1].first <= i {
			earlier = s.shapes[:len(earlier)+1]
		}
		around := f.bounds()
		parts := []polygon{f.polygon}
		for _, hole := range earlier {
			if !hole.overlaps(around) {
				continue
			}
			var rest []polygon
			for _, part := range parts {
				rest = append(rest, part.without(hole.polygon)...)
			}
			parts = rest
		}
		for _, part := range parts {
			visible = append(visible, facet{part, f.laws})
		}
	}
	s.facets = visible
	return nil
}

// extremes returns the least and the largest value of output o, among others.
func (s *surface) extremes(o int) (values []rat.Rat) {
	seen := nothing()
	for _, p := range s.spikes[o] {
		seen = including(seen, p.value)
	}
	for _, f := range s.facets {
		l := f.laws[o]
		if l.exact == nil {
			for _, v := range f.polygon {
				seen = including(seen, l.at(v))
			}
			continue
		}
		var slopes [3]float64
		if !l.exact.IsConstant() {
			ints, _ := l.exact.Linear().Integers(2)
			ints.Floats(slopes[:])
		}
		uphill := plane{slopes[0], slopes[1], 0}
		low, high := f.polygon[0], f.polygon[0]
		for _, v := range f.polygon {
			if uphill.at(v) < uphill.at(low) {
				low = v
			} else if uphill.at(v) > uphill.at(high) {
				high = v
			}
		}
		values = append(values, l.exact.Eval(low.exact()), l.exact.Eval(high.exact()))
	}
	if seen.Lo <= seen.Hi {
		values = append(values, rat.FromFloat(seen.Lo), rat.FromFloat(seen.Hi))
	}
	return values
}

func (p point) exact() []rat.Rat { return []rat.Rat{rat.FromFloat(p.x), rat.FromFloat(p.y)} }

// along returns the laws of output o as fractions of an axis, by facet.
func (s *surface) along(o int, z axis) []law {
	laws := make([]law, len(s.facets))
	for i, f := range s.facets {
		l := f.laws[o]
		switch {
		case l.exact == nil && z.span != 0:
			laws[i] = law{plane: plane{l.a / z.span, l.b / z.span, (l.c - z.from) / z.span}, noise: l.noise / z.span}
			continue
		case l.exact == nil:
			form := linear.FromDense(point{l.a, l.b}.exact(), rat.FromFloat(l.c))
			l.exact = &form
			l.noise = rat.FromFloat(l.noise).Div(z.width).Approx()
		}
		slope := func(k int) float64 {
			if z.span != 0 {
				return l.exact.Coef(k).Approx() / z.span
			}
			return l.exact.Coef(k).Div(z.width).Approx()
		}
		laws[i] = law{plane: plane{slope(0), slope(1), z.at(l.exact.Const)}, noise: l.noise}
	}
	return laws
}
