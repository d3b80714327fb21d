package plot

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/function"
)

// smoothSurfaces is surfaces where a source is smooth. That source and the difference are run on a lattice.
func (fig *figure) smoothSurfaces(ctx context.Context, x, y axis) (all []*surface, err error) {
	domain := polygonOf(onSquare(fig.fs[0], x, y).Domain)
	l, err := newLattice(x, y, int(fig.size.X), domain)
	if err != nil {
		return nil, err
	}
	var fields []field
	for _, f := range fig.fs {
		source, err := newFloats(f)
		if err != nil {
			return nil, err
		}
		s, err := fig.surfaceBesideSmooth(ctx, l, source)
		if err != nil {
			return nil, err
		}
		fields = append(fields, l.fieldOf(source))
		all = append(all, s)
	}
	if len(all) == 1 {
		return all, nil
	}
	from, less := fig.operands()
	gaps, err := l.sample(ctx, fields[from].sub(fields[less]))
	if err != nil {
		return nil, err
	}
	gap := gaps.surface()
	for o := range gaps.outputs {
		gap.spikes[o] = gaps.atSpikes(slices.Concat(all[0].spikes[o], all[1].spikes[o]), o)
	}
	all = append(all, gap)
	at, o := gaps.largest(all)
	fig.encloseWorst(l.exact(at, fig.fs[0]), o)
	return all, ctx.Err()
}

// surfaceBesideSmooth returns the cells of a source, or its samples if it is smooth or has too many.
func (fig *figure) surfaceBesideSmooth(ctx context.Context, l *lattice, source *floats) (*surface, error) {
	if !source.Smooth() {
		s, err := fig.cellsOf(ctx, source.Func, l.x, l.y)
		if !errors.Is(err, errTooManyCells) {
			return s, err
		}
		fig.note("there are too many cells to draw their creases")
	}
	samples, err := l.sample(ctx, l.fieldOf(source))
	if err != nil {
		return nil, err
	}
	s := samples.surface()
	if len(s.facets) == 0 {
		return nil, fig.errNoArea()
	}
	if source.enclosure != nil {
		for o := range source.Outputs {
			s.spikes[o] = samples.spikes(ctx, source, o)
		}
	}
	return s, ctx.Err()
}

// largest returns the point and the output of the largest magnitude, among the corners and spikes of some surfaces.
func (s *samples) largest(surfaces []*surface) (at point, output int) {
	const batch = 4096 // points
	at = s.domain.middle()
	most := 0.0
	try := func(p point, values []float64) {
		for o, y := range values {
			if math.Abs(y) > most && rat.Finite(y) && s.contains(p) {
				at, output, most = p, o, math.Abs(y)
			}
		}
	}
	for j := range s.ys {
		for i := range s.xs {
			try(s.node(i, j), s.values(i, j))
		}
	}
	for points := range slices.Chunk(landmarksOf(surfaces), batch) {
		values := s.at(points...)
		for k, p := range points {
			try(p, values[k*s.outputs:][:s.outputs])
		}
	}
	return at, output
}

// landmarksOf returns the points that a lattice may miss: the corners of cells, and spikes.
func landmarksOf(surfaces []*surface) (points []point) {
	for _, s := range surfaces {
		for _, p := range slices.Concat(s.spikes[:]...) {
			points = append(points, p.point)
		}
		for i := 0; i < len(s.facets) && !s.sampled; i++ {
			points = append(points, s.facets[i].polygon...)
		}
	}
	return points
}

// exact returns the inputs at p. If rounding takes them out of the domain of f, they move inwards a little.
func (l *lattice) exact(p point, f *function.Func) []rat.Rat {
	inputs := func(p point) []rat.Rat {
		at := p.exact()
		for k, a := range []axis{l.x, l.y} {
			at[k] = a.lo.Add(interval.Between(rat.Zero, rat.One).Clamp(at[k]).Mul(a.width))
		}
		return at
	}
	if f.Domain.Contains(inputs(p)) {
		return inputs(p)
	}
	return inputs(between(p, l.domain.middle(), hair*hair))
}
