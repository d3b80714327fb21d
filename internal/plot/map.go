package plot

import (
	"context"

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
	fromSquare := []linear.Form{
		linear.Variable(0).Scale(x.width).Shift(x.lo),
		linear.Variable(1).Scale(y.width).Shift(y.lo),
	}
	surfaces, err := fig.surfaces(ctx, fromSquare)
	if err != nil {
		return err
	}
	outputs := len(fig.fs[0].Outputs)
	fig.layOutMaps(outputs * len(surfaces))
	var lines [][][]side
	for _, s := range surfaces {
		lines = append(lines, s.lines())
	}
	for o := range outputs {
		var values [][]rat.Rat
		for _, s := range surfaces {
			values = append(values, s.extremes(o))
		}
		verdict, mark := fig.verdict(o)
		for i, s := range surfaces {
			if err := ctx.Err(); err != nil {
				return err
			}
			bar, err := fig.colours(i, o, values)
			if err != nil {
				return err
			}
			p := panel{x: x, y: y, bar: bar, heading: []label{{"difference", ink}}, remark: fig.remark(verdict)}
			if i != difference {
				p.heading[0].text = fig.title(i)
				p.remark = label{phrase.Plural(s.cells, "cell"), grey}
			}
			levels := fig.levels(bar.axis, i == difference)
			p.paint = func(f frame) {
				f.surface(bar, s.facets, lines[i], s.along(o, bar.axis), levels)
				if mark {
					f.ring(point{x.at(fig.worst.point[0]), y.at(fig.worst.point[1])})
				}
			}
			fig.panels = append(fig.panels, p)
		}
	}
	return nil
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
		lo, hi := extent(values[i], fig.worst.gaps[o:o+1])
		reach := rat.Max(lo.Abs(), hi.Abs())
		return &scale{newAxis("first − second", reach.Neg(), reach, 0), diverging}, nil
	}
	name, values := fig.fs[i].Outputs[o], values[:len(fig.fs)]
	if fig.Log[2] {
		z, err := fig.logValueAxis(name, 0, values...)
		return &scale{z, rising}, err
	}
	lo, hi := extent(values...)
	return &scale{newAxis(name, lo, hi, 0), rising}, nil
}

// surfaces returns the sources, and the difference of two, after a map from the unit square.
func (fig *figure) surfaces(ctx context.Context, fromSquare []linear.Form) (all []*surface, err error) {
	var fs []*function.Func
	for _, f := range fig.fs {
		if err := checkListed(f); err != nil {
			return nil, err
		}
		f = f.Precompose(f.Inputs, fromSquare)
		s, err := surfaceOf(ctx, f, fig.Threads)
		if err != nil {
			return nil, err
		}
		if len(s.facets) == 0 {
			return nil, fault.Inputf("the function covers no visible area of %s; "+
				"choose another --domain, or follow a segment with --along", fig.fs[0].PolyhedronText(fig.fs[0].Domain))
		}
		if s.thin > 0 {
			fig.note("the picture leaves out %s thinner than %g of its width", phrase.Plural(s.thin, "cell"), thinnest)
		}
		fs, all = append(fs, f), append(all, s)
	}
	if len(fs) == 1 {
		return all, nil
	}
	// Equal sources need no cells in common, which can be far more than either has.
	for i, f := range fs {
		if fig.Worst == nil && !f.HasRegions() {
			return append(all, all[1-i].zeroed(len(f.Outputs))), nil
		}
	}
	gap, err := differenceOf(ctx, fs[0], fs[1], fig.Threads)
	return append(all, gap), err
}
