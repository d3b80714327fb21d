package plot

import (
	"context"
	"slices"

	"gonum.org/v1/plot/vg"

	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/fault"
	"github.com/hinge-relu/hinge/internal/function"
	"github.com/hinge-relu/hinge/internal/phrase"
)

// difference is the place of the difference among the surfaces, after the two sources.
const difference = 2

// maps makes the panels for two inputs: for each output, each source and their difference.
func (fig *figure) maps(ctx context.Context) error {
	x, err := fig.mapAxis(0)
	if err != nil {
		return err
	}
	y, err := fig.mapAxis(1)
	if err != nil {
		return err
	}
	outputs := len(fig.fs[0].Outputs)
	fig.layOutMaps(outputs * (2*len(fig.fs) - 1))
	surfaces, err := fig.surfaces(ctx, x, y)
	if err != nil {
		return err
	}
	var lines [][][]side
	for _, s := range surfaces {
		lines = append(lines, s.lines())
	}
	for o := range outputs {
		var values [][]rat.Rat
		for _, s := range surfaces {
			values = append(values, s.extremes(o))
		}
		for i, s := range surfaces {
			if err := ctx.Err(); err != nil {
				return err
			}
			bar, err := fig.colours(i, o, values)
			if err != nil {
				return err
			}
			p := panel{x: x, y: y, bar: bar}
			p.heading, p.remark = fig.mapHeading(s, i, o)
			levels := fig.levels(bar.axis, i == difference)
			if i == difference && fig.Band != nil {
				levels = fig.bandLevels(o, values[i], bar.axis)
			}
			_, mark := fig.verdict(o)
			p.paint = func(f frame) {
				f.surface(bar, s.facets, lines[i], s.along(o, bar.axis), levels)
				f.spikeDots(bar, s.spikes[o])
				if mark {
					f.ring(point{x.at(fig.worst.point[0]), y.at(fig.worst.point[1])})
				}
			}
			fig.panels = append(fig.panels, p)
		}
	}
	return nil
}

// mapHeading returns the texts above output o of s, which is surface i.
func (fig *figure) mapHeading(s *surface, i, o int) (heading []label, remark label) {
	if i == difference {
		title, _ := fig.differenceNames()
		remark, _ = fig.verdict(o)
		if fig.Band != nil && fig.Proved == nil { // the remark leaves room for one label
			return fig.bandLabel(o), remark
		}
		return append([]label{{title, ink}}, fig.bandLabel(o)...), remark
	}
	if fig.fs[i].Smooth() {
		remark = label{"smooth", grey}
	} else if !s.sampled {
		remark = label{phrase.Plural(s.cells, "cell"), grey}
	}
	return []label{{fig.title(i), ink}}, remark
}

func (fig *figure) mapAxis(k int) (axis, error) {
	a, err := fig.inputAxis(k, 0)
	if a.growth > 1/(10*hair) {
		fig.note("creases within the lowest %g of the range of %s are not drawn", 10*hair, a.name)
	}
	return a, err
}

func (fig *figure) layOutMaps(panels int) {
	fig.columns = 3
	fig.size = vg.Point{X: 290, Y: 290}
	switch panels {
	case 1:
		fig.size = vg.Point{X: 460, Y: 460}
	case 4:
		fig.columns = 2
	}
}

// colours returns the scale for output o of surface i, given the extremes of each surface. Two sources share theirs.
func (fig *figure) colours(i, o int, values [][]rat.Rat) (*scale, error) {
	if i == difference {
		lo, hi := extent(values[i], fig.worst.gaps[o:o+1], fig.limits(o))
		reach := rat.Max(lo.Abs(), hi.Abs())
		_, name := fig.differenceNames()
		return &scale{newAxis(name, reach.Neg(), reach, 0), diverging, fig.limits(o)}, nil
	}
	name, values := fig.fs[i].Outputs[o], values[:len(fig.fs)]
	if fig.Log[2] {
		z, err := fig.logValueAxis(name, 0, values...)
		return &scale{axis: z, ramp: rising}, err
	}
	lo, hi := extent(values...)
	return &scale{axis: newAxis(name, lo, hi, 0), ramp: rising}, nil
}

// surfaces returns the sources, and the difference of two, on the unit square.
func (fig *figure) surfaces(ctx context.Context, x, y axis) (all []*surface, err error) {
	if fig.smooth() {
		return fig.smoothSurfaces(ctx, x, y)
	}
	for _, f := range fig.fs {
		s, err := fig.cellsOf(ctx, f, x, y)
		if err != nil {
			return nil, err
		}
		all = append(all, s)
	}
	if len(all) == 1 {
		return all, nil
	}
	// Equal sources need no cells in common, which can be far more than either has.
	equal := fig.Worst == nil && !slices.ContainsFunc(fig.Proved, func(bound rat.Rat) bool { return !bound.IsZero() })
	for i, f := range fig.fs {
		if equal && !f.HasRegions() {
			return append(all, all[1-i].zeroed(len(f.Outputs))), nil
		}
	}
	from, less := fig.operands()
	gap, err := differenceOf(ctx, onSquare(fig.fs[from], x, y), onSquare(fig.fs[less], x, y), fig.Threads)
	return append(all, gap), err
}

// onSquare returns f after the map from the unit square to two axes.
func onSquare(f *function.Func, x, y axis) *function.Func {
	return f.Precompose(f.Inputs, []linear.Form{
		linear.Variable(0).Scale(x.width).Shift(x.lo),
		linear.Variable(1).Scale(y.width).Shift(y.lo),
	})
}

// cellsOf returns the surface of a source that is piecewise linear.
func (fig *figure) cellsOf(ctx context.Context, f *function.Func, x, y axis) (*surface, error) {
	if err := checkListed(f); err != nil {
		return nil, err
	}
	s, err := surfaceOf(ctx, onSquare(f, x, y), fig.Threads)
	if err != nil {
		return nil, err
	}
	if len(s.facets) == 0 {
		return nil, fig.errNoArea()
	}
	if s.thin > 0 {
		fig.note("the picture leaves out %s thinner than %g of its width", phrase.Plural(s.thin, "cell"), thinnest)
	}
	return s, nil
}

func (fig *figure) errNoArea() error {
	return fault.Inputf("the function covers no visible area of %s; "+
		"choose another --domain, or follow a segment with --along", fig.fs[0].PolyhedronText(fig.fs[0].Domain))
}
