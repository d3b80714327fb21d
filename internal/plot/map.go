package plot

import (
	"cmp"
	"context"
	"image"
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot/vg"

	"github.com/hinge-relu/hinge/internal/fault"
	"github.com/hinge-relu/hinge/internal/function"
	"github.com/hinge-relu/hinge/internal/linear"
	"github.com/hinge-relu/hinge/internal/rat"
)

// Both ramps stay light enough for dark creases. The first grows lighter throughout, so it survives grey print.
var (
	rising    = []color.NRGBA{{0x45, 0x3c, 0x96, 0xff}, {0x36, 0x71, 0xb8, 0xff}, {0x2b, 0xa3, 0xb0, 0xff}, {0x6c, 0xc9, 0x8c, 0xff}, {0xc9, 0xe2, 0x6d, 0xff}, {0xff, 0xf3, 0xa3, 0xff}}
	diverging = []color.NRGBA{{0x24, 0x5c, 0xab, 0xff}, {0x8d, 0xb8, 0xdf, 0xff}, {0xf4, 0xf3, 0xf0, 0xff}, {0xf5, 0xb8, 0x75, 0xff}, {0xc4, 0x58, 0x0c, 0xff}}
)

// scale is an axis of colours.
type scale struct {
	axis
	ramp []color.NRGBA
}

func (s *scale) colour(t float64) color.NRGBA {
	if !(t > 0) {
		t = 0
	}
	t = min(t, 1) * float64(len(s.ramp)-1)
	i := min(int(t), len(s.ramp)-2)
	a, b := s.ramp[i], s.ramp[i+1]
	mix := func(a, b uint8) uint8 { return uint8(float64(a) + (t-float64(i))*(float64(b)-float64(a)) + 0.5) }
	return color.NRGBA{mix(a.R, b.R), mix(a.G, b.G), mix(a.B, b.B), 0xff}
}

// image returns the colour bar.
func (s *scale) image(size vg.Point) image.Image {
	return s.shade(size, []facet{{polygon: unitSquare()}}, []law{{plane: plane{b: 1}}})
}

// shade gives each pixel the colour of the law at its centre.
func (s *scale) shade(size vg.Point, facets []facet, laws []law) image.Image {
	w, h := math.Round(float64(size.X*pixels)), math.Round(float64(size.Y*pixels))
	img := image.NewNRGBA(image.Rect(0, 0, int(w), int(h)))
	for i, f := range facets {
		lo, hi := f.bounds()
		for row := math.Ceil((lo.y-hair)*h - 0.5); row+0.5 <= (hi.y+hair)*h; row++ {
			y := (row + 0.5) / h
			left, right := f.across(min(max(y, lo.y), hi.y))
			for column := math.Ceil((left-hair)*w - 0.5); column+0.5 <= (right+hair)*w; column++ {
				img.SetNRGBA(int(column), int(h-1-row), s.colour(laws[i].at(point{(column + 0.5) / w, y})))
			}
		}
	}
	return img
}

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
				laws := s.along(o, p.bar.axis)
				f.DrawImage(f.Rectangle, p.bar.shade(f.Size(), s.facets, laws))
				if f.creases(borders(lines[i], laws)); mark {
					f.ring(point{x.at(fig.worst.point[0]), y.at(fig.worst.point[1])})
				}
			}
			if i < 2 {
				p.remark = label{function.Plural(s.cells, "cell"), grey}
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
		fs, all = append(fs, f), append(all, s)
	}
	if len(fs) == 1 {
		return all, nil
	}
	// Equal sources need no cells in common, which can be far more than either has.
	for i, f := range fs {
		if fig.Worst == nil && f.Regions == nil {
			return append(all, all[1-i].zeroed(len(f.Outputs))), nil
		}
	}
	difference, err := differenceOf(ctx, fs[0], fs[1], fig.Threads)
	return append(all, difference), err
}

// creases draws borders. Where they would hide the colours, the weaker ones fade.
func (f frame) creases(all []border) {
	var rims [][2]point
	length := 0.0
	all = slices.DeleteFunc(all, func(b border) bool {
		if b.kink == rim {
			rims = append(rims, b.ends)
		} else {
			length += distance(b.ends[0], b.ends[1])
		}
		return b.kink == rim
	})
	slices.SortStableFunc(all, func(a, b border) int { return cmp.Compare(b.kink, a.kink) })
	crowding := length / float64(f.Size().X) // the share of the panel that lines of 1 point would cover
	width := min(max(0.04/crowding, 0.35), 0.8)

	// Each grade has twice the length of the one before.
	const grades = 5
	drawn := 0.0
	for grade := range grades {
		var segments [][2]point
		for ; len(all) > 0 && (grade == grades-1 || drawn < length*float64(int(2)<<grade-1)/(1<<grades-1)); all = all[1:] {
			segments, drawn = append(segments, all[0].ends), drawn+distance(all[0].ends[0], all[0].ends[1])
		}
		colour := ink
		colour.A = uint8(255 * min(max(0.3/(crowding*float64(int(1)<<grade)*width), 0.06), 0.75))
		f.segments(colour, vg.Length(width), segments)
	}
	f.segments(grey, 0.7, rims)
}
