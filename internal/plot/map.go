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

// maps makes the panels for two inputs: for each output, each source and their difference.
func (fig *figure) maps(ctx context.Context) error {
	f := fig.fs[0]
	box := f.Domain.Bounds()
	x, y := newAxis(f.Inputs[0], box[0].Lo, box[0].Hi, 0), newAxis(f.Inputs[1], box[1].Lo, box[1].Hi, 0)
	surfaces, err := fig.surfaces(ctx, []linear.Form{linear.Variable(0).Scale(x.width).Shift(x.lo), linear.Variable(1).Scale(y.width).Shift(y.lo)})
	if err != nil {
		return err
	}
	var lines [][][]side
	for _, s := range surfaces {
		lines = append(lines, s.lines())
	}
	for o := range f.Outputs {
		var values [][]rat.Rat
		for _, s := range surfaces {
			values = append(values, s.extremes(o))
		}
		for i, s := range surfaces {
			if err := ctx.Err(); err != nil {
				return err
			}
			p, mark := fig.mapPanel(i, o, values)
			p.x, p.y = x, y
			p.paint = func(f frame) {
				if f.surface(p.bar, s.facets, lines[i], s.along(o, p.bar.axis)); mark {
					f.ring(point{x.at(fig.worst.point[0]), y.at(fig.worst.point[1])})
				}
			}
			if i < 2 {
				p.remark = label{phrase.Plural(s.cells, "cell"), grey}
			}
			fig.panels = append(fig.panels, p)
		}
	}
	switch fig.columns, fig.size = 3, (vg.Point{X: 290, Y: 290}); len(fig.panels) {
	case 1:
		fig.size = vg.Point{X: 460, Y: 460}
	case 4:
		fig.columns = 2
	}
	return nil
}

// mapPanel returns the headings and colours for output o of source i, or for i = 2 of the
// difference, and whether to mark the worst point. Two sources share their colours.
func (fig *figure) mapPanel(i, o int, values [][]rat.Rat) (p panel, mark bool) {
	verdict, mark := fig.verdict(o)
	if i < 2 {
		lo, hi := extent(values[:len(fig.fs)]...)
		return panel{heading: []label{{fig.title(i), ink}}, bar: &scale{newAxis(fig.fs[i].Outputs[o], lo, hi, 0), rising}}, mark
	}
	lo, hi := extent(values[i], fig.worst.gaps[o:o+1])
	reach := rat.Max(lo.Abs(), hi.Abs())
	return panel{heading: []label{{"difference", ink}}, remark: fig.remark(verdict), bar: &scale{newAxis("first − second", reach.Neg(), reach, 0), diverging}}, mark
}

// surfaces returns the sources, and the difference of two, after a map from the unit square.
func (fig *figure) surfaces(ctx context.Context, fromSquare []linear.Form) (all []*surface, err error) {
	var fs []*function.Func
	for _, f := range fig.fs {
		f = f.Precompose(f.Inputs, fromSquare)
		s, err := surfaceOf(ctx, f, fig.Threads)
		if err != nil {
			return nil, err
		}
		if len(s.facets) == 0 {
			return nil, fault.Inputf("the function covers no visible area of %s; choose another --domain, or follow a segment with --along", fig.fs[0].PolyhedronText(fig.fs[0].Domain))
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
	difference, err := differenceOf(ctx, fs[0], fs[1], fig.Threads)
	return append(all, difference), err
}
