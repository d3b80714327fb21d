package plot

import (
	"cmp"
	"image"
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot/vg"
)

// Both ramps stay light enough for dark creases. The first grows lighter throughout, so it survives grey print.
var (
	rising    = []color.NRGBA{{0x58, 0x4f, 0xb3, 0xff}, {0x3c, 0x7e, 0xc6, 0xff}, {0x2f, 0xaa, 0xb4, 0xff}, {0x6c, 0xc9, 0x8c, 0xff}, {0xc9, 0xe2, 0x6d, 0xff}, {0xff, 0xf3, 0xa3, 0xff}}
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
	img, _, _ := s.shade(size, []facet{{polygon: unitSquare()}}, []law{{plane: plane{b: 1}}})
	return img
}

// shade gives each pixel the colour of the law at its centre, and returns the range of those values.
func (s *scale) shade(size vg.Point, facets []facet, laws []law) (img *image.NRGBA, least, most float64) {
	w, h := math.Round(float64(size.X*pixels)), math.Round(float64(size.Y*pixels))
	img, least, most = image.NewNRGBA(image.Rect(0, 0, int(w), int(h))), 1, 0
	for i, f := range facets {
		lo, hi := f.bounds()
		for row := math.Ceil((lo.y-hair)*h - 0.5); row+0.5 <= (hi.y+hair)*h; row++ {
			y := (row + 0.5) / h
			left, right := f.across(min(max(y, lo.y), hi.y))
			for column := math.Ceil((left-hair)*w - 0.5); column+0.5 <= (right+hair)*w; column++ {
				value := laws[i].at(point{(column + 0.5) / w, y})
				least, most = min(least, value), max(most, value)
				img.SetNRGBA(int(column), int(h-1-row), s.colour(value))
			}
		}
	}
	return img, least, most
}

// surface draws the colours and the creases. An extreme that slips between the pixels gets a dot.
func (f frame) surface(colours *scale, facets []facet, lines [][]side, laws []law) {
	img, least, most := colours.shade(f.Size(), facets, laws)
	f.DrawImage(f.Rectangle, img)
	f.creases(borders(lines, laws))
	for i, shown := range []float64{least, most} {
		sense, miss, at := float64(2*i-1), 0.0, point{}
		for k, cell := range facets {
			for _, v := range cell.polygon {
				if beyond := sense * (laws[k].at(v) - shown); beyond > miss {
					miss, at = beyond, v
				}
			}
		}
		if miss > 0.2 {
			f.dot(ink, 3.5, at)
			f.dot(colours.colour(shown+sense*miss), 2.8, at)
		}
	}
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
		share := 1 / (crowding * width) // the opacity at which all of them would black out the panel
		opacity := min(0.75, max(0.25*share/math.Sqrt(float64(int(1)<<grade)), min(0.13, 0.2*share)))
		f.segments(color.NRGBA{A: uint8(math.Ceil(255 * opacity))}, vg.Length(width), segments)
	}
	f.segments(grey, 0.7, rims)
}
