package plot

import (
	"cmp"
	"image"
	"image/color"
	"math"
	"slices"

	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"gonum.org/v1/plot/vg"
)

// Both ramps stay light enough for dark creases. The first grows lighter throughout, so it survives grey print.
var (
	rising = []color.NRGBA{
		{0x58, 0x4f, 0xb3, 0xff}, {0x3c, 0x7e, 0xc6, 0xff}, {0x2f, 0xaa, 0xb4, 0xff},
		{0x6c, 0xc9, 0x8c, 0xff}, {0xc9, 0xe2, 0x6d, 0xff}, {0xff, 0xf3, 0xa3, 0xff},
	}
	diverging = []color.NRGBA{
		{0x24, 0x5c, 0xab, 0xff}, {0x8d, 0xb8, 0xdf, 0xff}, {0xf4, 0xf3, 0xf0, 0xff},
		{0xf5, 0xb8, 0x75, 0xff}, {0xc4, 0x58, 0x0c, 0xff},
	}
)

// scale is an axis of colours.
type scale struct {
	axis
	ramp   []color.NRGBA
	limits []rat.Rat // of a band, which the bar marks
}

func (s *scale) colour(t float64) color.NRGBA {
	if !(t > 0) {
		t = 0
	}
	t = float64(min(t, 1) * float64(len(s.ramp)-1))
	i := min(int(t), len(s.ramp)-2)
	a, b := s.ramp[i], s.ramp[i+1]
	mix := func(a, b uint8) uint8 {
		return uint8(float64(a) + float64((t-float64(i))*(float64(b)-float64(a))) + 0.5)
	}
	return color.NRGBA{mix(a.R, b.R), mix(a.G, b.G), mix(a.B, b.B), 0xff}
}

// drawBar fills the frame with the colours.
func (f frame) drawBar(s *scale) {
	img, _ := f.shade(&scale{ramp: s.ramp}, []facet{{polygon: unitSquare()}}, []law{{plane: plane{b: 1}}})
	f.DrawImage(f.Rectangle, img)
	for _, limit := range s.limits {
		const overhang = 0.35 // of the bar's width
		at := s.at(limit)
		f.polyline(green, 2, []point{{-overhang, at}, {1 + overhang, at}})
	}
}

// pixelRow is the pixels along one axis of a panel.
type pixelRow struct {
	warp
	centres []float64 // as fractions of the axis
}

func newPixelRow(w warp, length vg.Length) pixelRow {
	r := pixelRow{w, make([]float64, int(math.Round(float64(length*pixels))))}
	for i := range r.centres {
		r.centres[i] = w.fraction((float64(i) + 0.5) / float64(len(r.centres)))
	}
	return r
}

// within returns the pixels from first to end-1 whose centres lie in an interval, or within a hair of it.
func (r pixelRow) within(on interval.Float) (first, end int) {
	if !(on.Lo <= on.Hi) {
		return 0, 0
	}
	n := float64(len(r.centres))
	first = int(math.Ceil(float64((r.place(on.Lo)-hair)*n) - 0.5))
	end = int(math.Floor(float64((r.place(on.Hi)+hair)*n) + 0.5))
	return max(first, 0), min(end, len(r.centres))
}

// shade gives each pixel the colour of the law at its centre, and returns the places on the scale that it used.
func (f frame) shade(s *scale, facets []facet, laws []law) (img *image.NRGBA, shown interval.Float) {
	columns, rows := newPixelRow(f.x, f.Size().X), newPixelRow(f.y, f.Size().Y)
	img = image.NewNRGBA(image.Rect(0, 0, len(columns.centres), len(rows.centres)))
	shown = interval.Float{Lo: 1, Hi: 0}
	for i, cell := range facets {
		ys := cell.bounds().y
		for row, rowEnd := rows.within(ys); row < rowEnd; row++ {
			y := rows.centres[row]
			xs := cell.across(min(max(y, ys.Lo), ys.Hi))
			for column, end := columns.within(xs); column < end; column++ {
				place := s.place(laws[i].at(point{columns.centres[column], y}))
				shown = including(shown, place)
				img.SetNRGBA(column, len(rows.centres)-1-row, s.colour(place))
			}
		}
	}
	return img, shown
}

// surface draws the colours, the creases and the contour lines. An extreme that slips between the pixels gets a dot.
func (f frame) surface(colours *scale, facets []facet, lines [][]side, laws []law, levels []tick) {
	const (
		noticeable = 0.2  // the share of the colours that the pixels must miss
		subdued    = 0.25 // the strength of creases under contour lines
	)
	img, shown := f.shade(colours, facets, laws)
	f.DrawImage(f.Rectangle, img)
	strength := 1.0
	if len(levels) > 0 {
		strength = subdued
	}
	f.creases(borders(lines, laws), strength)
	f.contours(contours(facets, laws, colours.axis, levels))
	for i, end := range []float64{shown.Lo, shown.Hi} {
		sense := float64(2*i - 1)
		var miss float64
		var at point
		for k, cell := range facets {
			for _, v := range cell.polygon {
				beyond := sense * (colours.place(laws[k].at(v)) - end)
				if beyond > miss {
					miss, at = beyond, v
				}
			}
		}
		if miss > noticeable {
			f.dot(ink, 3.5, at)
			f.dot(colours.colour(end+float64(sense*miss)), 2.8, at)
		}
	}
}

// creases draws borders. Where they would hide the colours, the weaker ones fade.
func (f frame) creases(all []border, strength float64) {
	var rims [][2]point
	length := 0.0
	all = slices.DeleteFunc(all, func(b border) bool {
		if b.kink == rim {
			rims = append(rims, b.ends)
		} else {
			length += b.length()
		}
		return b.kink == rim
	})
	slices.SortStableFunc(all, func(a, b border) int { return cmp.Compare(b.kink, a.kink) })

	// Widths and opacities are chosen by eye, so that lines take a few percent of the light.
	crowding := length / float64(f.Size().X) // the share of the panel that lines of 1 point would cover
	width := min(max(0.04/crowding, 0.35), 0.8)
	blackout := 1 / (crowding * width) // the opacity at which all of them would black out the panel

	// Each grade has twice the length of the one before.
	const grades = 5
	drawn := 0.0
	for grade := range grades {
		until := length * float64(int(2)<<grade-1) / (1<<grades - 1)
		var segments [][2]point
		for ; len(all) > 0 && (grade == grades-1 || drawn < until); all = all[1:] {
			segments = append(segments, all[0].ends)
			drawn += all[0].length()
		}
		opacity := min(0.75, max(0.25*blackout/math.Sqrt(float64(int(1)<<grade)), min(0.13, 0.2*blackout)))
		f.segments(color.NRGBA{A: uint8(math.Ceil(255 * opacity * strength))}, vg.Length(width), segments)
	}
	f.segments(grey, 0.7, rims)
}
