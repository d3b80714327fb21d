package plot

import (
	"image/color"
	"math"

	"gonum.org/v1/plot/vg"

	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/intervalops"
	"github.com/hinge-relu/hinge/internal/exact/literal"
)

// maxLevels is the most contour lines that a reader can follow.
const maxLevels = 50

// contour is where a surface has one value. Each facet is affine, so it adds at most one straight segment.
type contour struct {
	label    string
	segments [][2]point
}

// levels returns the values at which a panel gets contour lines: those that were asked
// for, or else the labelled ticks of its colour bar. A difference always gets the latter.
func (fig *figure) levels(bar axis, isDifference bool) (levels []tick) {
	if len(fig.Levels) > 0 && !isDifference {
		on := interval.Between(bar.lo, bar.lo.Add(bar.width))
		for _, z := range fig.Levels {
			if intervalops.Contains(on, z) {
				levels = append(levels, tick{value: z, at: bar.place(bar.at(z)), label: number(z, on)})
			} else {
				fig.note("no contour line is drawn at %s, which is beyond the colours of %s", literal.Brief(z), bar.name)
			}
		}
		return levels
	}
	if !fig.Contours && len(fig.Levels) == 0 {
		return nil
	}
	ticks, _, _ := bar.ticks(uprightTicks(fig.size.Y))
	for _, t := range ticks {
		if t.label != "" {
			levels = append(levels, t)
		}
	}
	return levels
}

// contours returns the lines at the levels, for laws in fractions of the axis z.
func contours(facets []facet, laws []law, z axis, levels []tick) []contour {
	// A plateau often lies exactly at a round value. A level just beside it, toward
	// the middle of the colours, outlines it instead of tracing the rounding on it.
	const nudge = 1e-7
	lines := make([]contour, len(levels))
	for k, level := range levels {
		lines[k].label = level.label
		height := z.fraction(level.at + math.Copysign(nudge, 0.5-level.at))
		for i, f := range facets {
			rise := laws[i].plane
			rise.c -= height
			if segment, ok := f.zeroOf(rise); ok {
				lines[k].segments = append(lines[k].segments, segment)
			}
		}
	}
	return lines
}

// zeroOf returns the segment in which l is 0, if l is negative on a part of p and not on all of it.
func (p polygon) zeroOf(l plane) (segment [2]point, ok bool) {
	for i := range p {
		u, v := p.edge(i)
		a, b := l.at(u), l.at(v)
		switch {
		case a < 0 && b >= 0:
			segment[0], ok = between(u, v, a/(a-b)), true
		case a >= 0 && b < 0:
			segment[1] = between(u, v, a/(a-b))
		}
	}
	return segment, ok
}

// contours draws the lines, and labels each where it is furthest from the labels before it and from the frame.
func (f frame) contours(lines []contour) {
	for _, line := range lines {
		f.segments(ink, 0.9, line.segments)
	}
	var taken []vg.Point
	for _, line := range lines {
		half := vg.Point{X: vg.Length(textWidth(line.label, small)/2) + 2, Y: small/2 + 1}
		at, ok := f.freePlace(line.segments, half, taken)
		if !ok {
			continue
		}
		taken = append(taken, at)
		f.SetColor(color.NRGBA{0xff, 0xff, 0xff, 0xd8})
		f.Fill(vg.Rectangle{Min: at.Sub(half), Max: at.Add(half)}.Path())
		f.text(label{line.label, ink}, small, at.Sub(vg.Point{Y: 3}), centred, 0)
	}
}

// freePlace returns the point on the segments with the most room around a box of the given half size, if it fits.
func (f frame) freePlace(segments [][2]point, half vg.Point, taken []vg.Point) (best vg.Point, ok bool) {
	const tries = 256 // places, spread over all segments
	var most vg.Length
	for i := 0; i < tries && len(segments) > 0; i++ {
		whole, part := math.Modf(float64((float64(i) + 0.5) / tries * float64(len(segments))))
		ends := segments[int(whole)]
		at := f.at(between(ends[0], ends[1], part))
		room := min(min(at.X-f.Min.X, f.Max.X-at.X)-half.X, min(at.Y-f.Min.Y, f.Max.Y-at.Y)-half.Y)
		for _, other := range taken {
			room = min(room, max(max(at.X-other.X, other.X-at.X)-2*half.X, max(at.Y-other.Y, other.Y-at.Y)-2*half.Y))
		}
		if room > most {
			best, most = at, room
		}
	}
	return best, most > 0
}
