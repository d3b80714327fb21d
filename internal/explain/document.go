package explain

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/phrase"
)

// How much is shown before the middle is left out.
const (
	maxLines     = 24 // equations in a list, or rows in a table, which must fit a page
	maxMinima    = 60
	maxTerms     = 16 // in a sum
	maxArguments = 8
	maxLayers    = 8
	maxSections  = 4 // outputs that are derived one by one
	maxName      = 60
	maxSentence  = 1000
)

type tokenKind int

const (
	words    tokenKind = iota // prose, which may quote the user
	inline                    // a short formula of our own within prose
	symbol                    // ASCII letters, with an index of digits such as "2" or "1_2"
	operator                  // relu, max or min
	mark                      // a sign, bracket or comma, with the spaces it has in plain text
	fraction                  // text over index, or an integer
	rounded                   // text times ten to the index, after a sign that says so
	omission                  // text names what was left out
)

// token is the smallest thing that a renderer sets.
type token struct {
	kind        tokenKind
	text, index string
}

type line []token

func (l line) then(more ...token) line { return slices.Concat(l, more) }

type blockKind int

const (
	heading   blockKind = iota
	paragraph           // one line, to be wrapped
	equation            // one line, displayed
	table               // rows of cells, the first being the header; a row of one cell spans all columns
)

type block struct {
	kind blockKind
	line line
	rows [][]line
}

// document is a derivation that is not yet in any format.
type document struct{ blocks []block }

func (d *document) add(kind blockKind, l line) {
	d.blocks = append(d.blocks, block{kind: kind, line: l})
}

func (d *document) heading(text string) { d.add(heading, prose(text)) }

// say adds a paragraph. Dollar signs enclose mathematics in the format, and mean nothing in an argument.
func (d *document) say(format string, args ...any) {
	const border = "\x00" // which printable leaves in no argument
	for i, arg := range args {
		if text, ok := arg.(string); ok {
			args[i] = printable(clip(text, maxSentence))
		}
	}
	var l line
	for i, text := range strings.Split(fmt.Sprintf(strings.ReplaceAll(format, "$", border), args...), border) {
		l = append(l, token{kind: [...]tokenKind{words, inline}[i%2], text: text})
	}
	d.add(paragraph, l)
}

// each writes n items, with a mark in place of the middle ones if there are more than most.
func (d *document) each(n, most int, noun string, write func(i int)) {
	elide(n, most, noun, write, func(gap token) { d.add(equation, line{gap}) })
}

// holds reports whether a token of the kind occurs anywhere.
func (d *document) holds(kind tokenKind) bool {
	inLine := func(l line) bool { return slices.ContainsFunc(l, func(t token) bool { return t.kind == kind }) }
	return slices.ContainsFunc(d.blocks, func(b block) bool { return inLine(b.line) || slices.ContainsFunc(slices.Concat(b.rows...), inLine) })
}

func prose(text string) line { return line{{kind: words, text: text}} }

// elide visits all n items, or if there are more than most, a few at each end and the gap between.
func elide(n, most int, noun string, item func(i int), gap func(token)) {
	head, tail := n, 0
	if n > most {
		head, tail = most/2, most/4
	}
	for i := range head {
		item(i)
	}
	if n > most {
		gap(token{kind: omission, text: phrase.Plural(n-head-tail, "more "+noun)})
	}
	for i := n - tail; i < n; i++ {
		item(i)
	}
}

// room returns how many items to show of a list whose first item is made of forms: fewer, if they are long.
func room(most int, forms ...linear.Form) int {
	terms := 0
	for _, f := range forms {
		terms += len(f.Terms)
	}
	if terms > maxTerms {
		return most / 3
	}
	return most
}

// clip cuts text after most characters.
func clip(text string, most int) string {
	for at := range text {
		if most--; most < 0 {
			return text[:at] + "[...]"
		}
	}
	return text
}
