package explain

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	textWidth = 80
	indent    = "    "
)

// text renders d for a terminal. Equations are in the syntax of formulas.
func (d document) text() string {
	var b strings.Builder
	for i, block := range d.blocks {
		if i > 0 && (block.kind != equation || d.blocks[i-1].kind != equation) {
			b.WriteString("\n")
		}
		switch block.kind {
		case heading:
			title := block.line.text()
			b.WriteString(title + "\n" + strings.Repeat("-", len(title)) + "\n")
		case paragraph:
			b.WriteString(wrap(block.line.words(), "", ""))
		case equation:
			b.WriteString(wrap(block.line.pieces(0), indent, indent+indent))
		case table:
			b.WriteString(textTable(block.rows))
		}
	}
	return b.String()
}

// words cuts l after its spaces, but for those in an inline formula.
func (l line) words() []string {
	pieces := []string{""}
	for _, t := range l {
		parts := []string{line{t}.text()}
		if t.kind != inline {
			parts = strings.SplitAfter(parts[0], " ")
		}
		pieces[len(pieces)-1] += parts[0]
		pieces = append(pieces, parts[1:]...)
	}
	return pieces
}

// pieces cuts l before its terms. A piece that is too long is cut again: at level 1 after commas, at level 2 within brackets.
func (l line) pieces(level int) (pieces []string) {
	start, depth := 0, 0
	cut := func(end int) {
		if piece := l[start:end]; level < 2 && len(piece.text()) > textWidth-2*len(indent) {
			pieces = append(pieces, piece.pieces(level+1)...)
		} else {
			pieces = append(pieces, piece.text())
		}
		start = end
	}
	for i, t := range l {
		switch depth += t.nesting(); {
		case t == comma && level > 0:
			cut(i + 1)
		case (t == plus || t == minus) && (depth == 0 && level == 0 || level > 1):
			cut(i)
		}
	}
	cut(len(l))
	return pieces
}

// wrap fills lines with pieces, which bring their own spaces.
func wrap(pieces []string, first, later string) string {
	var b strings.Builder
	current := first
	for i, piece := range pieces {
		if i > 0 && utf8.RuneCountInString(strings.TrimRight(current+piece, " ")) > textWidth {
			b.WriteString(strings.TrimRight(current, " ") + "\n")
			current, piece = later, strings.TrimLeft(piece, " ")
		}
		current += piece
	}
	return b.String() + current + "\n"
}

func textTable(rows [][]line) string {
	widths := make([]int, len(rows[0]))
	for _, row := range rows {
		for c := 0; len(row) > 1 && c < len(row); c++ {
			widths[c] = max(widths[c], len(row[c].text()))
		}
	}
	var b strings.Builder
	for _, row := range rows {
		cells := make([]string, len(row))
		for c, cell := range row {
			cells[c] = fmt.Sprintf("%*s", widths[c], cell.text())
		}
		b.WriteString(indent + strings.Join(cells, "   ") + "\n")
	}
	return b.String()
}

func (l line) text() string {
	var b strings.Builder
	for _, t := range l {
		switch t.kind {
		case words:
			b.WriteString(printable(t.text))
		case fraction:
			b.WriteString(t.text + prefixed("/", t.index))
		case rounded:
			b.WriteString("~" + t.text + prefixed("e", t.index))
		case omission:
			b.WriteString("[... " + t.text + " ...]")
		default:
			b.WriteString(t.text + t.index)
		}
	}
	return b.String()
}

func prefixed(prefix, text string) string {
	if text == "" {
		return ""
	}
	return prefix + text
}

// printable spells out what a terminal might obey: controls, line breaks and changes of direction.
func printable(text string) string {
	var b strings.Builder
	for _, r := range text {
		if unicode.IsGraphic(r) {
			b.WriteRune(r)
		} else {
			b.WriteString(codePoint(r))
		}
	}
	return b.String()
}

func codePoint(r rune) string { return fmt.Sprintf("[%U]", r) }
