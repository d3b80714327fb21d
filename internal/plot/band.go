package plot

import (
	"image/color"
	"slices"

	"gonum.org/v1/plot/vg"

	"github.com/hinge-relu/hinge/internal/exact/decimal"
	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/intervalops"
	"github.com/hinge-relu/hinge/internal/exact/rat"
)

var (
	green     = color.NRGBA{0x1b, 0x80, 0x4a, 0xff}
	paleGreen = color.NRGBA{0x3c, 0xb0, 0x6c, 0x40} // the grid shows through it
)

// operands returns the sources whose difference is drawn. A band lies around the first, so the second comes first.
func (fig *figure) operands() (from, less int) {
	if fig.Band != nil {
		return 1, 0
	}
	return 0, 1
}

// differenceNames returns the heading of the panel of a difference, and the name of its values.
func (fig *figure) differenceNames() (heading, name string) {
	switch {
	case fig.Proved != nil:
		return "error", "result − source"
	case fig.Band != nil:
		return "difference", "second − first"
	}
	return "difference", "first − second"
}

// limits returns the two limits of the band of output o, or nil.
func (fig *figure) limits(o int) []rat.Rat {
	if fig.Band == nil {
		return nil
	}
	return []rat.Rat{fig.Band[o].Lo, fig.Band[o].Hi}
}

// bandLabel returns the legend of the band of output o, if there is one.
func (fig *figure) bandLabel(o int) []label {
	if fig.Band == nil {
		return nil
	}
	band := fig.Band[o]
	text := "band " + boundText(band.Lo) + " to " + boundText(band.Hi)
	if band.Lo.Neg().Equal(band.Hi) {
		text = "band ±" + boundText(band.Hi)
	}
	return []label{{text, green}}
}

// boundText writes a bound, rounded away from 0.
func boundText(x rat.Rat) string {
	size := decimal.Round(x.Abs(), captionDigits, decimal.Up)
	return number(size.Mul(rat.Int(int64(x.Sign()))), interval.Exact{})
}

// outsideBand reports whether the worst point lies outside the band of its output.
func (fig *figure) outsideBand() bool {
	for o, band := range fig.Band {
		if !intervalops.Contains(band, fig.worst.gaps[o]) {
			return true
		}
	}
	return false
}

// bandValues returns the values that an axis needs for the band of output o around c.
// A logarithmic axis does not follow the band down, which may be to 0.
func (fig *figure) bandValues(c curve, o int) []rat.Rat {
	if fig.Band == nil {
		return nil
	}
	lo, hi := extent(c.values()...)
	if fig.Log[1] {
		return []rat.Rat{hi.Add(fig.Band[o].Hi)}
	}
	return []rat.Rat{lo.Add(fig.Band[o].Lo), hi.Add(fig.Band[o].Hi)}
}

// band fills the points whose height above c is in an interval.
func (f frame) band(c curve, band interval.Exact, x, y axis) {
	for _, s := range c {
		points := envelope(s.points(x, y), x.warp)
		edge := func(by rat.Rat) []vg.Point {
			rise := by.Div(y.width).Approx()
			raised := func(i int) point { return point{points[i].x, points[i].y + rise} }
			line := []vg.Point{f.at(raised(0))}
			for i := range len(points) - 1 {
				line = f.follow(line, raised(i), raised(i+1))
			}
			return line
		}
		back := edge(band.Lo)
		slices.Reverse(back)
		var outline vg.Path
		outline.Move(back[len(back)-1])
		for _, p := range slices.Concat(edge(band.Hi), back) {
			outline.Line(p)
		}
		outline.Close()
		f.SetColor(paleGreen)
		f.Fill(outline)
	}
}

// strip draws a band around 0 across the whole panel, with its limits.
func (f frame) strip(band interval.Exact, y axis) {
	f.x = warp{}
	lo, hi := y.at(band.Lo), y.at(band.Hi)
	f.SetColor(paleGreen)
	f.Fill(vg.Rectangle{Min: f.at(point{0, lo}), Max: f.at(point{1, hi})}.Path())
	f.segments(green, 0.8, [][2]point{{{0, lo}, {1, lo}}, {{0, hi}, {1, hi}}})
}

// bandLevels returns the limits of the band of output o that some values pass, as contour levels.
func (fig *figure) bandLevels(o int, values []rat.Rat, bar axis) (levels []tick) {
	if fig.Band == nil || fig.Proved != nil {
		return nil
	}
	lo, hi := extent(values)
	for _, limit := range fig.limits(o) {
		if lo.Less(limit) && limit.Less(hi) {
			levels = append(levels, tick{value: limit, at: bar.at(limit), label: boundText(limit)})
		}
	}
	return levels
}
