package plot

import (
	"bytes"
	"context"
	"fmt"
	"image/color"
	"io"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"
	"gonum.org/v1/plot/vg/vgsvg"
)

// Lengths are in points, of which a PNG has two pixels each.
const (
	pixels                  = 2
	leftMargin, rightMargin = 66, 22
	topMargin, bottomMargin = 28, 42
	barMargin               = 62
)

var (
	ink   = color.NRGBA{0x22, 0x26, 0x2b, 0xff}
	grey  = color.NRGBA{0x6b, 0x72, 0x7c, 0xff}
	faint = color.NRGBA{0xe6, 0xe8, 0xeb, 0xff}
	white = color.NRGBA{0xff, 0xff, 0xff, 0xff}
	blue  = color.NRGBA{0x1f, 0x63, 0xb5, 0xff}
	amber = color.NRGBA{0xe6, 0x7e, 0x14, 0xff}
	plum  = color.NRGBA{0x6a, 0x3d, 0x9a, 0xff}
	red   = color.NRGBA{0xd1, 0x1f, 0x2f, 0xff}
)

// page is panels of one size, row by row.
type page struct {
	panels  []panel
	columns int
	size    vg.Point // of a panel without its margins
	notes   []string
}

// panel is a pair of axes and what is drawn between them.
type panel struct {
	x, y    axis
	heading []label // above, on the left
	remark  label   // above, on the right
	bar     *scale  // or nil
	paint   func(frame)
}

func (p *page) note(format string, args ...any) {
	if note := fmt.Sprintf(format, args...); !slices.Contains(p.notes, note) {
		p.notes = append(p.notes, note)
	}
}

func (p *page) write(ctx context.Context, w io.Writer, svg bool) error {
	cell := p.size.Add(vg.Point{X: leftMargin + rightMargin, Y: topMargin + bottomMargin})
	if p.panels[0].bar != nil {
		cell.X += barMargin
	}
	width := cell.X * vg.Length(min(p.columns, len(p.panels)))
	height := cell.Y * vg.Length((len(p.panels)+p.columns-1)/p.columns)
	var out vg.CanvasWriterTo
	if svg {
		out = vgsvg.New(width, height)
		out.SetColor(white)
		out.Fill(vg.Rectangle{Max: vg.Point{X: width, Y: height}}.Path())
	} else {
		out = vgimg.PngCanvas{Canvas: vgimg.NewWith(vgimg.UseWH(width, height), vgimg.UseDPI(72*pixels))}
	}
	pen := &pen{Canvas: out, ownFont: !svg}
	for i, panel := range p.panels {
		if err := ctx.Err(); err != nil {
			return err
		}
		corner := vg.Point{X: cell.X*vg.Length(i%p.columns) + leftMargin, Y: height - cell.Y*vg.Length(i/p.columns+1) + bottomMargin}
		panel.draw(frame{pen, vg.Rectangle{Min: corner, Max: corner.Add(p.size)}})
	}
	var file bytes.Buffer
	if _, err := out.WriteTo(&file); err != nil {
		return err
	}
	if svg {
		// Each pattern has a quote, which no text in the file can have.
		_, err := strings.NewReplacer(
			`style="font-family:Liberation Sans`, `style="font-family:Liberation Sans,Arial,Helvetica,sans-serif`,
			`"data:image/jpg`, `"data:image/png`,
			`xmlns="`, `stroke-linejoin="round" xmlns="`,
		).WriteString(w, file.String())
		return err
	}
	if pen.missing != 0 {
		p.note("the font for PNG lacks some characters of the names, such as %q; an .svg shows them", pen.missing)
	}
	_, err := file.WriteTo(w)
	return err
}

func (p panel) draw(f frame) {
	size := f.Size()
	ticks, before, after := p.x.ticks(int64(size.X / 40))
	for _, t := range ticks {
		foot := f.at(point{t.at, 0})
		if p.bar == nil {
			f.line(faint, 0.5, foot, f.at(point{t.at, 1}))
		}
		f.line(grey, 0.5, foot, foot.Sub(vg.Point{Y: 3}))
		f.text(label{t.label, grey}, small, foot.Sub(vg.Point{Y: 14}), draw.XCenter, 0)
	}
	f.text(label{around(before, p.x.name, after, size.X), ink}, normal, f.at(point{0.5, 0}).Sub(vg.Point{Y: 30}), draw.XCenter, 0)
	f.upright(p.y, -1, p.bar == nil)
	p.paint(f)
	f.outline()
	if p.bar != nil {
		bar := frame{f.pen, vg.Rectangle{Min: vg.Point{X: f.Max.X + 10, Y: f.Min.Y}, Max: vg.Point{X: f.Max.X + 20, Y: f.Max.Y}}}
		bar.DrawImage(bar.Rectangle, p.bar.image(bar.Size()))
		bar.outline()
		bar.upright(p.bar.axis, 1, false)
	}
	p.drawHeading(f)
}

func (p panel) drawHeading(f frame) {
	at, end := f.at(point{0, 1}).Add(vg.Point{Y: 9}), f.Max.X
	if p.bar != nil {
		end += barMargin / 3
	}
	remark := label{fit(p.remark.text, small, (end-at.X)*0.75), p.remark.colour}
	f.text(remark, small, vg.Point{X: end, Y: at.Y}, draw.XRight, 0)
	end -= textWidth(remark.text, small) + 8
	for i, l := range p.heading {
		l.text = fit(l.text, normal, (end-at.X)/vg.Length(len(p.heading)-i))
		f.text(l, normal, at, draw.XLeft, 0)
		at.X += textWidth(l.text, normal) + 12
	}
}

// point is a place in a panel, which is the unit square.
type point struct{ x, y float64 }

// frame is the part of the page that the unit square is drawn on.
type frame struct {
	*pen
	vg.Rectangle
}

func (f frame) at(p point) vg.Point {
	size := f.Size()
	return f.Min.Add(vg.Point{X: size.X * vg.Length(p.x), Y: size.Y * vg.Length(p.y)})
}

func (f frame) outline() { f.stroke(grey, 0.5, f.Path()) }

// upright draws an axis on the left for side -1, and on the right for 1.
func (f frame) upright(a axis, side vg.Length, grid bool) {
	edge, align, widest := float64(1+side)/2, draw.XAlignment(side-1)/2, vg.Length(0)
	ticks, before, after := a.ticks(max(int64(f.Size().Y/40), 7))
	for _, t := range ticks {
		foot := f.at(point{edge, t.at})
		if grid {
			f.line(faint, 0.5, foot, f.at(point{1 - edge, t.at}))
		}
		f.line(grey, 0.5, foot, foot.Add(vg.Point{X: 3 * side}))
		f.text(label{t.label, grey}, small, foot.Add(vg.Point{X: 5 * side, Y: -3}), align, 0)
		widest = max(widest, textWidth(t.label, small))
	}
	if side < 0 {
		widest = max(widest, 26) // so that the names of stacked panels line up
	}
	at := f.at(point{edge, 0.5}).Add(vg.Point{X: side*(widest+15) + 3})
	f.text(label{around(before, a.name, after, f.Size().Y+30), ink}, normal, at, draw.XCenter, math.Pi/2)
}

// polyline joins the points, in short runs: the rasteriser's time is quadratic in the crossings of one path.
func (f frame) polyline(c color.Color, width vg.Length, points []point) {
	const run = 64
	for i := 0; i < len(points)-1; i += run {
		var line []vg.Point
		for _, p := range points[max(i-1, 0):min(i+run+1, len(points))] {
			line = append(line, f.at(p))
		}
		f.line(c, width, line...)
	}
}

func (f frame) segments(c color.Color, width vg.Length, segments [][2]point) {
	for run := range slices.Chunk(segments, 256) {
		var path vg.Path
		for _, s := range run {
			path.Move(f.at(s[0]))
			path.Line(f.at(s[1]))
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
