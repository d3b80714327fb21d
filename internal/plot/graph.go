package plot

import (
	"context"
	"fmt"
	"image/color"

	"gonum.org/v1/plot/vg"

	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/phrase"
)

const (
	maxDots = 300 // more dots at the knots would merge into a band
	// Percentages of an axis that keep a curve and its dots off the frame.
	inputMargin, valueMargin = 2, 6
)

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
	x, err := fig.inputAxis(0, inputMargin)
	if err != nil {
		return err
	}
	var above, below []panel
	for o, name := range f.Outputs {
		if err := ctx.Err(); err != nil {
			return err
		}
		c := sources[0][o]
		values := c.values()
		if len(sources) == 2 {
			values = append(values, sources[1][o].values()...)
		}
		y, err := fig.outputAxis(name, values)
		if err != nil {
			return err
		}
		if len(sources) == 2 {
			above = append(above, fig.pair(x, y, c, sources[1][o]))
			below = append(below, fig.gap(x, o, c.sub(sources[1][o])))
			continue
		}
		above = append(above, fig.single(x, y, c))
		if len(c) == 1 {
			below = append(below, fig.hinges(x, name, c[0]))
		}
	}
	fig.columns = 1
	fig.size = vg.Point{X: 520, Y: 190}
	if len(below) < len(above) {
		fig.panels = above
		fig.note("the regions have gaps or jumps, so they are drawn piece by piece, without hinges")
		return nil
	}
	if len(above) > 1 {
		fig.columns = 2
		fig.size = vg.Point{X: 360, Y: 150}
	}
	for o := range above {
		fig.panels = append(fig.panels, above[o], below[o])
	}
	return nil
}

func valueAxis(name string, values ...[]rat.Rat) axis {
	lo, hi := extent(values...)
	return newAxis(name, lo, hi, valueMargin)
}

// outputAxis returns the vertical axis of a curve.
func (fig *figure) outputAxis(name string, values [][]rat.Rat) (axis, error) {
	if fig.Log[1] {
		return fig.logValueAxis(name, valueMargin, values...)
	}
	return valueAxis(name, values...), nil
}

func (fig *figure) single(x, y axis, c curve) panel {
	count := phrase.Plural(c.knots(), "knot")
	if len(c) != 1 {
		count = phrase.Plural(c.knots()+len(c), "piece")
	}
	return panel{
		x: x, y: y, heading: []label{{fig.title(0), ink}}, remark: label{count, grey},
		paint: func(f frame) { f.curve(blue, 1.5, c, x, y) },
	}
}

// pair draws the second curve thinner, so that both show where they agree.
func (fig *figure) pair(x, y axis, a, b curve) panel {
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
		f.curve(plum, 1.2, c, x, y)
		if mark {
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

// level draws a line across the whole panel.
func (f frame) level(y float64) {
	f.x = warp{}
	f.polyline(grey, 0.5, []point{{0, y}, {1, y}})
}

// curve draws c, with a dot at each knot and at each end of a broken curve.
func (f frame) curve(colour color.Color, width vg.Length, c curve, x, y axis) {
	dots := c.knots() + len(c)
	radius := vg.Length(width/2) + 1.6
	if dots > maxDots {
		width *= 0.6
	} else if dots > maxDots/5 {
		radius -= 0.8
	}
	for _, s := range c {
		points := s.points(x, y)
		f.polyline(colour, width, envelope(points, x.warp))
		if len(c) == 1 && s.lo.Less(s.hi) {
			points = points[1 : len(points)-1]
		}
		for i := 0; i < len(points) && (dots <= maxDots || s.lo.Equal(s.hi)); i++ {
			f.dot(colour, radius, points[i])
		}
	}
}
