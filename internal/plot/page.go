package plot

import (
	"bytes"
	"context"
	"fmt"
	"image/color"
	"io"
	"slices"
	"strings"

	"gonum.org/v1/plot/vg"
)

// Lengths are in points, of which a PNG has two pixels each.
const (
	pixels                  = 2
	leftMargin, rightMargin = 66, 22
	topMargin, bottomMargin = 28, 42
	barMargin               = 62
	tickRoom                = 40 // along an axis, for one label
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
	note := fmt.Sprintf(format, args...)
	if !slices.Contains(p.notes, note) {
		p.notes = append(p.notes, note)
	}
}

func (p *page) write(ctx context.Context, w io.Writer, svg bool) error {
	cell := p.size.Add(vg.Point{X: leftMargin + rightMargin, Y: topMargin + bottomMargin})
	if p.panels[0].bar != nil {
		cell.X += barMargin
	}
	width := cell.X * vg.Length(min(p.columns, len(p.panels)))
	height := vg.Length(cell.Y * vg.Length((len(p.panels)+p.columns-1)/p.columns))
	out := newCanvas(width, height, svg)
	pen := &pen{Canvas: out, ownFont: !svg}
	for i, panel := range p.panels {
		if err := ctx.Err(); err != nil {
			return err
		}
		corner := vg.Point{
			X: vg.Length(cell.X*vg.Length(i%p.columns)) + leftMargin,
			Y: height - vg.Length(cell.Y*vg.Length(i/p.columns+1)) + bottomMargin,
		}
		panel.draw(frame{pen: pen, Rectangle: vg.Rectangle{Min: corner, Max: corner.Add(p.size)}})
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
	ticks, before, after := p.x.ticks(int64(size.X / tickRoom))
	for _, t := range ticks {
		foot := f.at(point{t.at, 0})
		if p.bar == nil {
			f.line(faint, 0.5, foot, f.at(point{t.at, 1}))
		}
		f.line(grey, 0.5, foot, foot.Sub(vg.Point{Y: 3}))
		f.text(label{t.label, grey}, small, foot.Sub(vg.Point{Y: 14}), centred, 0)
	}
	name := label{around(before, p.x.name, after, size.X), ink}
	f.text(name, normal, f.at(point{0.5, 0}).Sub(vg.Point{Y: 30}), centred, 0)
	f.upright(p.y, -1, p.bar == nil)
	p.paint(frame{f.pen, f.Rectangle, p.x.warp, p.y.warp})
	f.outline()
	if p.bar != nil {
		bar := f
		bar.Min.X, bar.Max.X = f.Max.X+10, f.Max.X+20
		bar.drawBar(p.bar)
		bar.outline()
		bar.upright(p.bar.axis, 1, false)
	}
	p.drawHeading(f)
}

func (p panel) drawHeading(f frame) {
	const spacing = 12 // between two labels
	at, end := f.at(point{0, 1}).Add(vg.Point{Y: 9}), f.Max.X
	if p.bar != nil {
		end += barMargin / 3
	}
	remark := label{fit(p.remark.text, small, (end-at.X)*0.75), p.remark.colour}
	f.text(remark, small, vg.Point{X: end, Y: at.Y}, flushRight, 0)
	end -= textWidth(remark.text, small) + 8
	for i, l := range p.heading {
		spare := end - at.X // if the later labels are written in full
		for _, later := range p.heading[i+1:] {
			spare -= textWidth(fit(later.text, normal, end-at.X), normal) + spacing
		}
		l.text = fit(l.text, normal, max(spare, (end-at.X)/vg.Length(len(p.heading)-i)))
		f.text(l, normal, at, flushLeft, 0)
		at.X += textWidth(l.text, normal) + spacing
	}
}
