package plot

import (
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot/vg"
)

// point is a place in a panel, which is the unit square.
type point struct{ x, y float64 }

// frame is the part of the page that the unit square is drawn on.
type frame struct {
	*pen
	vg.Rectangle
	x, y warp
}

func (f frame) at(p point) vg.Point {
	size := f.Size()
	x := vg.Length(size.X * vg.Length(f.x.place(p.x)))
	y := vg.Length(size.Y * vg.Length(f.y.place(p.y)))
	return f.Min.Add(vg.Point{X: x, Y: y})
}

func (f frame) outline() { f.stroke(grey, 0.5, f.Path()) }

// uprightTicks returns the most ticks on a vertical axis. Its labels are short in that direction, so a few always fit.
func uprightTicks(height vg.Length) int64 { return max(int64(height/tickRoom), 7) }

// upright draws an axis on the left for side -1, and on the right for 1.
func (f frame) upright(a axis, side vg.Length, grid bool) {
	edge := float64(float64(1+side) / 2)
	align := alignment(side-1) / 2
	var widest vg.Length
	ticks, before, after := a.ticks(uprightTicks(f.Size().Y))
	for _, t := range ticks {
		foot := f.at(point{edge, t.at})
		if grid {
			f.line(faint, 0.5, foot, f.at(point{1 - edge, t.at}))
		}
		f.line(grey, 0.5, foot, foot.Add(vg.Point{X: vg.Length(3 * side)}))
		f.text(label{t.label, grey}, small, foot.Add(vg.Point{X: vg.Length(5 * side), Y: -3}), align, 0)
		widest = max(widest, textWidth(t.label, small))
	}
	if side < 0 {
		widest = max(widest, 26) // so that the names of stacked panels line up
	}
	at := f.at(point{edge, 0.5}).Add(vg.Point{X: vg.Length(side*(widest+15)) + 3})
	f.text(label{around(before, a.name, after, f.Size().Y+30), ink}, normal, at, centred, math.Pi/2)
}

// polyline joins the points, in short runs: the rasteriser's time is quadratic in the crossings of one path.
func (f frame) polyline(c color.Color, width vg.Length, points []point) {
	const run = 64
	line := []vg.Point{f.at(points[0])}
	for i := range len(points) - 1 {
		line = f.follow(line, points[i], points[i+1])
	}
	for i := 0; i < len(line)-1; i += run {
		f.line(c, width, line[max(i-1, 0):min(i+run+1, len(line))]...)
	}
}

func (f frame) segments(c color.Color, width vg.Length, segments [][2]point) {
	const perPath = 256 // as for a polyline
	var line []vg.Point
	for run := range slices.Chunk(segments, perPath) {
		var path vg.Path
		for _, s := range run {
			path.Move(f.at(s[0]))
			line = f.follow(line[:0], s[0], s[1])
			for _, next := range line {
				path.Line(next)
			}
		}
		f.stroke(c, width, path)
	}
}

func (f frame) circle(p point, radius vg.Length) (path vg.Path) {
	path.Move(f.at(p).Add(vg.Point{X: radius}))
	path.Arc(f.at(p), radius, 0, 2*math.Pi)
	path.Close()
	return path
}

func (f frame) dot(c color.Color, radius vg.Length, p point) {
	f.SetColor(c)
	f.Fill(f.circle(p, radius))
}

// ring marks the worst point, on any background.
func (f frame) ring(p point) {
	f.stroke(white, 3.5, f.circle(p, 5.5))
	f.stroke(red, 1.5, f.circle(p, 5.5))
}
