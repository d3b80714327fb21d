package plot

import (
	"context"
	"errors"
	"slices"

	"github.com/hinge-relu/hinge/internal/compile"
	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/intervalops"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/polytope"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/exact/ratops"
	"github.com/hinge-relu/hinge/internal/exact/subspace"
	"github.com/hinge-relu/hinge/internal/fault"
	"github.com/hinge-relu/hinge/internal/function"
	"github.com/hinge-relu/hinge/internal/function/circuit"
	"github.com/hinge-relu/hinge/internal/function/spline"
	"github.com/hinge-relu/hinge/internal/function/splineops"
	"github.com/hinge-relu/hinge/internal/search/cells"
	"github.com/hinge-relu/hinge/internal/search/curves"
)

// Window returns the bounded domain to draw. That is the functions' domain if it
// is bounded, or else the part of it in the box around their regions. Failing
// both, it is a window around their knots or creases, and the note says so.
// A smooth function has neither, so it needs a bounded domain, and a value everywhere on that.
func Window(ctx context.Context, fs ...*function.Func) (domain polytope.Polyhedron, note string, err error) {
	if err := Drawable(fs...); err != nil {
		return domain, "", err
	}
	domain = fs[0].Domain.With(fs[len(fs)-1].Domain.Rows...).Tidy()
	for _, f := range fs {
		if f.HasRegions() && !domain.Empty() && !intervalops.Bounded(domain.Bounds()) {
			domain, err = aroundRegions(ctx, f.On(domain))
			if err != nil {
				return domain, "", err
			}
		}
	}
	if domain.Empty() {
		return domain, "", errNowhere()
	}
	box := domain.Bounds()
	for _, f := range fs {
		if err := compile.VetSmooth(ctx, f.On(domain)); err != nil {
			return domain, "", err
		}
	}
	if intervalops.Bounded(box) {
		return domain, "", nil
	}
	marks := make(landmarks, len(box))
	for _, f := range fs {
		if err := marks.addFunc(ctx, f.On(domain)); err != nil {
			return domain, "", err
		}
	}
	window := marks.window(box)
	if !domain.Overlaps(window) {
		marks.add(domain.Inside())
		window = marks.window(box)
	}
	domain = domain.With(window.Rows...).Tidy()
	note = "the domain is unbounded, so the picture shows " + fs[0].PolyhedronText(domain) +
		", around the " + []string{"knots", "creases"}[len(box)-1] + "; choose another window with --domain"
	return domain, note, nil
}

func errNowhere() error { return fault.Inputf("the domain is empty, so there is nothing to draw") }

// aroundRegions returns the domain of f within the box around its regions.
func aroundRegions(ctx context.Context, f *function.Func) (polytope.Polyhedron, error) {
	var box interval.Box
	for tile := range f.Tiles() {
		if err := ctx.Err(); err != nil {
			return f.Domain, err
		}
		bounds := tile.Shape.Bounds()
		for k := range box {
			bounds[k] = bounds[k].Hull(box[k])
		}
		box = bounds
	}
	if box == nil {
		return f.Domain, errNowhere()
	}
	return f.Domain.With(polytope.FromBox(box).Rows...).Tidy(), nil
}

// landmarks is, by input, the coordinates of places where something happens.
type landmarks [][]rat.Rat

func (m landmarks) add(x []rat.Rat) {
	for k := range m {
		m[k] = append(m[k], x[k])
	}
}

// addShape adds the corners of a shape or, if it has none, the point of each wall that is nearest to 0.
func (m landmarks) addShape(shape polytope.Polyhedron) {
	if subspace.RankAtLeast(shape.Rows) == len(m) {
		points, exact := cells.NewBody(shape).Points()
		for i := range points {
			m.add(exact(i))
		}
		return
	}
	for _, row := range shape.Tidy().Rows {
		normal := row.Dense(len(m))
		m.add(row.Scale(row.Const.Neg().Div(row.Linear().Eval(normal))).Dense(len(m)))
	}
}

func (m landmarks) addFunc(ctx context.Context, f *function.Func) (err error) {
	own := make(landmarks, len(m))
	switch {
	case len(m) == 1 && !f.HasRegions():
		var splines []*spline.Spline
		splines, err = curves.Of(ctx, f)
		own[0] = slices.Clone(splineops.Knots(splines))
	case f.Piecewise():
		for tile := range f.Tiles() {
			err = ctx.Err()
			if err != nil {
				break
			}
			own.addShape(tile.Shape)
		}
	default:
		err = own.addCells(ctx, f.AsCircuit(), f.Domain)
	}
	for k, coords := range own {
		slices.SortFunc(coords, rat.Rat.Cmp)
		coords = slices.CompactFunc(coords, rat.Rat.Equal)
		// Creases that are nearly parallel meet far away, and so does a neuron that is nearly constant meet 0.
		// Tukey's fences leave those out, given enough for quartiles to mean something.
		const enough = 12
		n := len(coords)
		if n >= enough && !f.Piecewise() && (f.Neural || len(m) == 2) {
			lo, hi := coords[n/4], coords[n-1-n/4]
			reach := hi.Sub(lo).Mul(rat.New(3, 2))
			near := interval.Between(lo.Sub(reach), hi.Add(reach))
			coords = slices.DeleteFunc(coords, func(x rat.Rat) bool { return !intervalops.Contains(near, x) })
		}
		m[k] = append(m[k], coords...)
	}
	return err
}

// addCells adds the corners of the cells of c. The first gates stand for a large circuit.
func (m landmarks) addCells(ctx context.Context, c *circuit.Circuit, domain polytope.Polyhedron) error {
	const mostGates, mostCells = 40, 2000 // enough to show the scale, and found exactly within a moment
	if len(c.Gates) > mostGates {
		c = c.WithOutputs(linear.Variables(c.Inputs + mostGates)...).Prune()
	}
	x, err := cells.New(c, domain)
	if err != nil {
		return err
	}
	seen, enough := 0, errors.New("enough cells")
	err = cells.Ordered(ctx, x, cells.Options{Threads: 1}, (*cells.Cell).Shape, func(shape polytope.Polyhedron) error {
		seen++
		if seen > mostCells {
			return enough
		}
		m.addShape(shape)
		return nil
	})
	if errors.Is(err, enough) {
		return nil
	}
	return err
}

// window closes the open ends of a box at round numbers, some way beyond the landmarks.
func (m landmarks) window(box interval.Box) polytope.Polyhedron {
	closed := make(interval.Box, len(box))
	for k, side := range box {
		var ends []rat.Rat
		if side.HasLo {
			ends = append(ends, side.Lo)
		}
		if side.HasHi {
			ends = append(ends, side.Hi)
		}
		lo, hi := extent(m[k], ends)
		room := hi.Sub(lo).Div(rat.Int(4))
		if room.IsZero() {
			room = lo.Abs()
		}
		if room.IsZero() {
			room = rat.One
		}
		step, _ := roundStep(room.Div(rat.Int(2)))
		lo, hi = lo.Sub(room).Div(step).Floor().Mul(step), ratops.Ceil(hi.Add(room).Div(step)).Mul(step)
		closed[k] = side.Intersect(interval.Between(lo, hi))
	}
	return polytope.FromBox(closed)
}
