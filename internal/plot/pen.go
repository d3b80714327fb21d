package plot

import (
	"cmp"
	"image/color"
	"strings"
	"sync"
	"unicode"

	"golang.org/x/image/font/opentype"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
)

// Sizes of text.
const (
	small  vg.Length = 9
	normal vg.Length = 10.5
)

var typeface = sync.OnceValue(func() *opentype.Font {
	face, err := opentype.Parse(fontFile())
	if err != nil {
		panic(err) // the font is part of the program
	}
	return face
})

func face(size vg.Length) *font.Face {
	return &font.Face{Font: font.Font{Typeface: "Liberation", Variant: "Sans", Size: size}, Face: typeface()}
}

func textWidth(text string, size vg.Length) vg.Length { return face(size).Width(text) }

// label is one line of text, which has passed through fit if a user wrote it.
type label struct {
	text   string
	colour color.Color
}

// fit returns text on one line, without the characters that XML forbids or that
// steer other text, and with its middle left out if it is wider than room.
func fit(text string, size, room vg.Length) string {
	runes := []rune(strings.Map(func(r rune) rune {
		if !unicode.IsGraphic(r) {
			return ' '
		}
		return r
	}, text))
	const most = 200 // characters; no panel has room for more, and measuring long texts is slow
	if len(runes) <= most && textWidth(string(runes), size) <= room {
		return string(runes)
	}
	for keep := min(len(runes), most) / 2; ; keep-- {
		text = string(runes[:keep]) + "…" + string(runes[len(runes)-keep:])
		if keep == 0 || textWidth(text, size) <= room {
			return text
		}
	}
}

// around returns a name that is cut to fit, between two texts that are not.
func around(before, name, after string, room vg.Length) string {
	return before + fit(name, normal, max(room-textWidth(before+after, normal), 40)) + after
}

// pen draws on a page.
type pen struct {
	vg.Canvas
	ownFont bool // the text is drawn here, not by a viewer
	missing rune // 0, or a character that was written and that the font lacks
}

// text writes l with its baseline through a point. No markup is read in it.
func (p *pen) text(l label, size vg.Length, at vg.Point, align alignment, angle float64) {
	if l.text == "" {
		return
	}
	l.text = strings.Map(func(r rune) rune {
		glyph, _ := typeface().GlyphIndex(nil, r)
		if glyph == 0 && p.ownFont {
			p.missing = cmp.Or(p.missing, r)
			return '□'
		}
		return r
	}, l.text)
	p.Push()
	defer p.Pop()
	if angle != 0 {
		// Whole pixels keep turned text sharp.
		p.Translate(vg.Point{X: vg.Length(int(at.X)), Y: vg.Length(int(at.Y))})
		p.Rotate(angle)
		at = vg.Point{}
	}
	p.SetColor(l.colour)
	at.X += vg.Length(vg.Length(align) * textWidth(l.text, size))
	p.FillString(*face(size), at, l.text)
}

func (p *pen) stroke(c color.Color, width vg.Length, path vg.Path) {
	p.SetColor(c)
	p.SetLineWidth(width)
	p.Stroke(path)
}

func (p *pen) line(c color.Color, width vg.Length, points ...vg.Point) {
	var path vg.Path
	path.Move(points[0])
	for _, next := range points[1:] {
		path.Line(next)
	}
	p.stroke(c, width, path)
}

// alignment is the share of its width by which a text is moved to the right of its place.
type alignment float64

const (
	flushLeft  alignment = 0
	centred    alignment = -0.5
	flushRight alignment = -1
)
