package plot

import (
	"context"
	"fmt"
	"image/color"

	"gonum.org/v1/plot/vg"

	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/phrase"
)

// maxDots is the most knots that are marked on a curve.
const maxDots = 300

// graphs makes the panels for one input: each output, and with it its hinges or the difference.
func (fig *figure) graphs(ctx context.Context) error {
	var sources [][]curve
	for _, f := range fig.fs {
		outputs, err := curvesOf(ctx, f)
		if err != nil {
			return err
		}
		sources = append(sources, outputs)
	}
	f := fig.fs[0]
	on := f.Domain.Bounds()[0]
	x := newAxis(f.Inputs[0], on.Lo, on.Hi, 2)
	var above, below []panel
	for o, name := range f.Outputs {
		if err := ctx.Err(); err != nil {
			return err
		}
		c := sources[0][o]
		if len(sources) == 2 {
			above, below = append(above, fig.pair(x, name, c, sources[1][o])), append(below, fig.gap(x, o, c.sub(sources[1][o])))
			continue
		}
		if above = append(above, fig.single(x, name, c)); len(c) == 1 {
			below = append(below, fig.hinges(x, name, c[0]))
		}
	}
	fig.columns, fig.size = 1, vg.Point{X: 520, Y: 190}
	if len(below) < len(above) {
		fig.panels = above
		fig.note("the regions have gaps or jumps, so they are drawn piece by piece, without hinges")
		return nil
	}
	if len(above) > 1 {
		fig.columns, fig.size = 2, vg.Point{X: 360, Y: 150}
	}
	for o := range above {
		fig.panels = append(fig.panels, above[o], below[o])
	}
	return nil
}

func valueAxis(name string, values ...[]rat.Rat) axis {
	lo, hi := extent(values...)
	return newAxis(name, lo, hi, 6)
}

func (fig *figure) single(x axis, name string, c curve) panel {
	y, count := valueAxis(name, c.values()...), phrase.Plural(c.knots(), "knot")
	if len(c) != 1 {
		count = phrase.Plural(c.knots()+len(c), "piece")
	}
	return panel{
		x: x, y: y, heading: []label{{fig.title(0), ink}}, remark: label{count, grey},
		paint: func(f frame) { f.curve(blue, 1.5, c, x, y) },
	}
}

// pair draws the second curve thinner, so that both show where they agree.
func (fig *figure) pair(x axis, name string, a, b curve) panel {
	y := valueAxis(name, append(a.values(), b.values()...)...)
	return panel{
		x: x, y: y, heading: []label{{fig.title(0), blue}, {fig.title(1), amber}},
		remark: label{fmt.Sprintf("%d and %d knots", a.knots(), b.knots()), grey},
		paint: func(f frame) {
			f.curve(blue, 2.4, a, x, y)
			f.curve(amber, 1.1, b, x, y)
		},
	}
}

func (fig *figure) gap(x axis, o int, c curve) panel {
	remark, mark := fig.verdict(o)
	y := valueAxis("first − second", append(c.values(), []rat.Rat{rat.Zero, fig.worst.gaps[o]})...)
	return panel{x: x, y: y, heading: []label{{"difference", ink}}, remark: fig.remark(remark), paint: func(f frame) {
		f.level(y.at(rat.Zero))
		if f.curve(plum, 1.2, c, x, y); mark {
			f.ring(point{x.at(fig.worst.point[0]), y.at(fig.worst.gaps[o])})
		}
	}}
}

// remark colours a verdict.
func (fig *figure) remark(verdict string) label {
	if fig.Worst == nil {
		return label{verdict, grey}
	}
	return label{verdict, red}
}

func (f frame) level(y float64) { f.polyline(grey, 0.5, []point{{0, y}, {1, y}}) }

// curve draws c, with a dot at each knot and at each end of a broken curve.
func (f frame) curve(colour color.Color, width vg.Length, c curve, x, y axis) {
	dots, radius := c.knots()+len(c), width/2+1.6
	if dots > maxDots {
		width *= 0.6
	} else if dots > maxDots/5 {
		radius -= 0.8
	}
	for _, s := range c {
		points := s.points(x, y)
		f.polyline(colour, width, envelope(points))
		if len(c) == 1 && s.lo.Less(s.hi) {
			points = points[1 : len(points)-1]
		}
		for i := 0; i < len(points) && (dots <= maxDots || s.lo.Equal(s.hi)); i++ {
			f.dot(colour, radius, points[i])
		}
	}
}
