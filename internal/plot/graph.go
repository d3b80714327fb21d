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
	f := fig.fs[0]
	x, err := fig.inputAxis(0, inputMargin)
	if err != nil {
		return err
	}
	sources, err := fig.curves(ctx)
	if err != nil {
		return err
	}
	gaps := fig.differences(sources)
	var above, below []panel
	for o, name := range f.Outputs {
		if err := ctx.Err(); err != nil {
			return err
		}
		c := sources[0][o]
		values := c.values()
		if len(sources) == 2 {
			values = append(values, sources[1][o].values()...)
			values = append(values, fig.bandValues(c, o))
		}
		y, err := fig.outputAxis(name, values)
		if err != nil {
			return err
		}
		if len(sources) == 2 {
			above = append(above, fig.pair(x, y, o, c, sources[1][o]))
			below = append(below, fig.gap(x, o, gaps[o]))
			continue
		}
		above = append(above, fig.single(x, y, c))
		if len(c) == 1 && !c.smooth() {
			below = append(below, fig.hinges(x, name, c[0]))
		}
	}
	fig.layOutGraphs(above, below)
	return nil
}

// curves returns the outputs of each source.
func (fig *figure) curves(ctx context.Context) (sources [][]curve, err error) {
	sources = make([][]curve, len(fig.fs))
	for i, f := range fig.fs {
		if f.Smooth() {
			continue
		}
		if sources[i], err = curvesOf(ctx, f); err != nil {
			return nil, err
		}
	}
	if fig.smooth() {
		err = fig.trace(ctx, sources)
	}
	return sources, err
}

// differences returns those of two sources, by output. Beside a smooth source, it also finds their worst point.
func (fig *figure) differences(sources [][]curve) (gaps []curve) {
	if len(sources) == 1 {
		return nil
	}
	from, less := fig.operands()
	for o, c := range sources[from] {
		gaps = append(gaps, c.sub(sources[less][o]).withoutNoise(c))
	}
	if !fig.smooth() {
		return gaps
	}
	output := 0
	at, most := gaps[0].largest()
	for o := 1; o < len(gaps); o++ {
		x, size := gaps[o].largest()
		if most.Less(size) {
			output, at, most = o, x, size
		}
	}
	fig.encloseWorst([]rat.Rat{at}, output)
	return gaps
}

// layOutGraphs puts the panel of each output with the one that goes below it, if all have one.
func (fig *figure) layOutGraphs(above, below []panel) {
	fig.columns = 1
	fig.size = vg.Point{X: 520, Y: 190}
	if len(below) < len(above) {
		fig.panels = above
		if !fig.smooth() {
			fig.note("the regions have gaps or jumps, so they are drawn piece by piece, without hinges")
		} else if len(above) == 1 {
			fig.size.Y = 300
		}
		return
	}
	if len(above) > 1 {
		fig.columns = 2
		fig.size = vg.Point{X: 360, Y: 150}
	}
	for o := range above {
		fig.panels = append(fig.panels, above[o], below[o])
	}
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
	if c.smooth() {
		count = "smooth"
	}
	return panel{
		x: x, y: y, heading: []label{{fig.title(0), ink}}, remark: label{count, grey},
		paint: func(f frame) { f.curve(blue, 1.5, c, x, y) },
	}
}

// pair draws the second curve thinner, so that both show where they agree.
func (fig *figure) pair(x, y axis, o int, a, b curve) panel {
	count := fmt.Sprintf("%d and %d knots", a.knots(), b.knots())
	switch {
	case a.smooth() && b.smooth():
		count = "smooth"
	case a.smooth():
		count = phrase.Plural(b.knots(), "knot")
	case b.smooth():
		count = phrase.Plural(a.knots(), "knot")
	}
	heading := append([]label{{fig.title(0), blue}, {fig.title(1), amber}}, fig.bandLabel(o)...)
	return panel{x: x, y: y, heading: heading, remark: label{count, grey}, paint: func(f frame) {
		width := vg.Length(2.4)
		if fig.Band != nil {
			f.band(a, fig.Band[o], x, y)
			width = 1.2 // a thick line would hide a narrow band
		}
		f.curve(blue, width, a, x, y)
		f.curve(amber, 1.1, b, x, y)
	}}
}

func (fig *figure) gap(x axis, o int, c curve) panel {
	remark, mark := fig.verdict(o)
	heading, name := fig.differenceNames()
	y := valueAxis(name, append(c.values(), []rat.Rat{rat.Zero, fig.worst.gaps[o]}, fig.limits(o))...)
	return panel{x: x, y: y, heading: []label{{heading, ink}}, remark: remark, paint: func(f frame) {
		if fig.Band != nil {
			f.strip(fig.Band[o], y)
		}
		f.level(y.at(rat.Zero))
		f.curve(plum, 1.2, c, x, y)
		if mark {
			f.ring(point{x.at(fig.worst.point[0]), y.at(fig.worst.gaps[o])})
		}
	}}
}

// level draws a line across the whole panel.
func (f frame) level(y float64) {
	f.x = warp{}
	f.polyline(grey, 0.5, []point{{0, y}, {1, y}})
}

// curve draws c, with a dot at each knot and at each end of a broken curve, unless it is smooth.
func (f frame) curve(colour color.Color, width vg.Length, c curve, x, y axis) {
	if c.smooth() {
		for _, s := range c {
			f.polyline(colour, width, envelope(s.points(x, y), x.warp))
		}
		return
	}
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
