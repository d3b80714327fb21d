package explain

import (
	"fmt"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// An equation is set as a paragraph of mathematics, so that TeX breaks it wherever it is too long.
const preamble = `\documentclass{article}
\usepackage{amsmath}
\DeclareMathOperator{\relu}{relu}
\newcommand{\step}[1]{{\par\raggedright\leftskip=4em\parindent=-2em\parskip=2pt\binoppenalty=2000\lineskiplimit=3pt\lineskip=3pt\indent#1\par}}
\setlength{\textwidth}{6.5in}
\setlength{\oddsidemargin}{0pt}
\setlength{\parindent}{0pt}
\setlength{\parskip}{6pt}
\renewcommand{\arraystretch}{1.4}
\sloppy
\begin{document}
`

// tex renders d as a LaTeX document.
func (d document) tex() string {
	var b strings.Builder
	b.WriteString(preamble)
	for _, block := range d.blocks {
		switch block.kind {
		case heading:
			b.WriteString("\n" + `\section*{` + block.line.tex() + "}\n")
		case paragraph:
			b.WriteString("\n" + block.line.tex() + "\n")
		case equation:
			b.WriteString(`\step{` + block.line.tex() + "}\n")
		case table:
			b.WriteString(texTable(block.rows))
		}
	}
	return b.String() + "\n" + `\end{document}` + "\n"
}

func texTable(rows [][]line) string {
	var b strings.Builder
	b.WriteString(`\begin{center}\begin{tabular}{` + strings.Repeat("r", len(rows[0])) + "}\n")
	for r, row := range rows {
		cells := make([]string, len(row))
		for c, cell := range row {
			cells[c] = cell.tex()
		}
		if len(row) == 1 {
			cells[0] = fmt.Sprintf(`\multicolumn{%d}{c}{%s}`, len(rows[0]), cells[0])
		}
		b.WriteString(strings.Join(cells, " & ") + ` \\` + "\n")
		if r == 0 {
			b.WriteString(`\hline` + "\n")
		}
	}
	return b.String() + `\end{tabular}\end{center}` + "\n"
}

// tex returns l for text mode. Its source lines stay short, since TeX reads each into a buffer of fixed size.
func (l line) tex() string {
	var b strings.Builder
	inMath, lineStart, depth := false, 0, 0
	for _, t := range l {
		if inMath != (t.kind != words) {
			inMath = !inMath
			b.WriteString("$")
		}
		if (t == plus || t == minus) && b.Len()-lineStart > textWidth {
			b.WriteString("\n ")
			lineStart = b.Len()
		}
		b.WriteString(t.tex())
		if depth += t.nesting(); (t == plus || t == minus) && depth == 0 && len(l) > 40 {
			b.WriteString(`\allowbreak `) // rather here than within brackets
		}
	}
	if inMath {
		b.WriteString("$")
	}
	return b.String()
}

func (t token) tex() string {
	switch {
	case t.kind == words:
		return inert(t.text)
	case t.kind == inline:
		return strings.NewReplacer("relu", `\relu`, "max", `\max`, "min", `\min`).Replace(t.text)
	case t.kind == symbol && len(t.text) > 1:
		return `\mathit{` + t.text + "}" + braced("_", t.index)
	case t.kind == symbol:
		return t.text + braced("_", strings.ReplaceAll(t.index, "_", ","))
	case t.kind == operator:
		return `\` + t.text
	case t.kind == fraction && t.index != "":
		return `\tfrac{` + t.text + "}{" + t.index + "}"
	case t.kind == rounded:
		return `{\sim}` + t.text + braced(`{\cdot}10^`, t.index)
	case t.kind == omission:
		return `[\ldots\text{ ` + t.text + ` }\ldots]`
	case t == comma:
		return `,\allowbreak `
	case t == times:
		return `\,`
	}
	return t.text
}

func braced(command, argument string) string {
	if argument == "" {
		return ""
	}
	return command + "{" + argument + "}"
}

// inert returns LaTeX that prints text and does nothing else. Only harmless
// ASCII passes as it is. What the standard fonts lack is shown by its code point.
func inert(text string) string {
	var b strings.Builder
	for _, r := range text {
		switch {
		case isLetter(r) || '0' <= r && r <= '9' || strings.ContainsRune(" .,:;!?()[]/+-=*'", r):
			b.WriteRune(r)
		case ' ' < r && r <= '~': // the typewriter font has all of ASCII, each at its own code
			fmt.Fprintf(&b, `\texttt{\symbol{%d}}`, r)
		default:
			b.WriteString(beyondASCII(r))
		}
	}
	return b.String()
}

// beyondASCII sets accented letters and the signs of common units.
func beyondASCII(r rune) string {
	signs := map[rune]string{'°': `{}^\circ`, '²': `{}^2`, '³': `{}^3`, '\u00b5': `\mu`, '\u03bc': `\mu`, '\u03a9': `\Omega`, '\u2126': `\Omega`}
	if sign, ok := signs[r]; ok {
		return `\ensuremath{` + sign + "}"
	}
	accents := map[rune]string{0x300: "`", 0x301: "'", 0x302: "^", 0x303: "~", 0x308: `"`, 0x30a: "r", 0x30c: "v", 0x327: "c"}
	if parts := []rune(norm.NFD.String(string(r))); len(parts) == 2 && isLetter(parts[0]) && accents[parts[1]] != "" {
		return `\` + accents[parts[1]] + "{" + string(parts[0]) + "}"
	}
	return codePoint(r) + `\allowbreak{}`
}
