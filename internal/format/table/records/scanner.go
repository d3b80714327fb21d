package records

import (
	"bufio"
	"errors"
	"io"
	"strings"

	"github.com/hinge-relu/hinge/internal/fault"
)

// MaxColumns is the limit on the columns of a table.
const MaxColumns = 1 << 20

const (
	chunkBytes     = 1 << 20
	lookAheadBytes = 64 << 10
	maxLineBytes   = 64 << 20 // of a stream; text in memory is bounded by its file
	maxQuotedLines = 20       // line breaks inside one quoted cell
)

// record is one row of cells, trimmed and unquoted.
type record struct {
	line    int
	text    string // as written; of a comment, what follows its mark
	cells   []string
	comment bool
}

// scanner cuts text into records. It is laxer than encoding/csv, which cannot
// split at runs of blanks, end lines at a lone CR or confine a stray quote.
type scanner struct {
	text      string        // whole lines, not yet read
	stream    *bufio.Reader // the lines after text, if any
	line      int           // lines read
	delimiter byte          // ' ' stands for any run of blanks
	aligned   bool          // a run of delimiters counts as one
	err       error
}

func streamScanner(text io.Reader) scanner { return scanner{stream: bufio.NewReader(text)} }

// ahead returns a scanner of the buffered text that leaves s where it is.
func (s *scanner) ahead() *scanner {
	c := *s
	c.stream = nil
	return &c
}

// fill keeps enough of a stream in memory to look ahead.
func (s *scanner) fill() {
	if s.stream == nil || len(s.text) >= lookAheadBytes {
		return
	}
	var b strings.Builder
	b.Grow(len(s.text) + chunkBytes + 1024)
	b.WriteString(s.text)
	_, err := io.CopyN(&b, s.stream, chunkBytes)
	for err == nil && !s.atLineEnd(b.String()) {
		var c byte
		if c, err = s.stream.ReadByte(); err == nil {
			b.WriteByte(c)
		}
		if b.Len() > maxLineBytes {
			err = fault.Inputf("after line %d: a line is longer than the limit of 64 MiB; write one point on each line", s.line)
		}
	}
	if s.text = b.String(); err != nil {
		s.stream = nil
		if !errors.Is(err, io.EOF) {
			s.text, s.err = "", err
		}
	}
}

func (s *scanner) atLineEnd(text string) bool {
	last := text[len(text)-1]
	if last == '\r' {
		next, _ := s.stream.Peek(1)
		return string(next) != "\n"
	}
	return last == '\n'
}

// cutLine splits text at its first LF, CRLF or CR.
func cutLine(text string) (line, rest string) {
	for i := range len(text) {
		if c := text[i]; c <= '\r' && (c == '\n' || c == '\r') {
			if c == '\r' && i+1 < len(text) && text[i+1] == '\n' {
				return text[:i], text[i+2:]
			}
			return text[:i], text[i+1:]
		}
	}
	return text, ""
}

func (s *scanner) nextLine() (line string, ok bool) {
	if s.fill(); s.text == "" {
		return "", false
	}
	line, s.text = cutLine(s.text)
	s.line++
	return line, true
}

// next reads the next record that is neither blank nor a ruled line, reusing r.cells.
func (s *scanner) next(r *record) bool {
	for s.err == nil {
		if s.fill(); s.nextPlain(r) {
			return true
		}
		line, ok := s.nextLine()
		if !ok {
			break
		}
		r.line, r.text, r.comment = s.line, trim(line), false
		if startsAsNumber(r.text) {
			r.cells = s.split(r.cells[:0], s.cutRemark(line))
			return s.err == nil
		}
		if rest, ok := s.cutCommentMark(r.text); ok {
			r.text, r.cells, r.comment = rest, r.cells[:0], true
			return true
		}
		if s.isRule(r.text) {
			continue
		}
		if r.cells = s.split(r.cells[:0], line); filled(r.cells) == 0 {
			continue
		}
		// A spreadsheet quotes a comment that holds the delimiter.
		if rest, ok := s.cutCommentMark(r.cells[0]); ok && filled(r.cells) == 1 {
			r.text, r.cells, r.comment = rest, r.cells[:0], true
		}
		return s.err == nil
	}
	return false
}

// nextPlain is next for the usual line, which holds bare numbers and single
// delimiters. It takes one pass, and leaves any other line unread.
func (s *scanner) nextPlain(r *record) bool {
	text, cells, from := s.text, r.cells[:0], 0
	if !startsAsNumber(text) {
		return false
	}
	for i := range len(text) {
		c := text[i]
		switch {
		case c-'+' <= '9'-'+' && c != s.delimiter || c|0x20 == 'e':
			continue
		case i == from || len(cells) == MaxColumns:
			return false
		}
		cells, from = append(cells, text[from:i]), i+1
		if c == '\r' && strings.HasPrefix(text[from:], "\n") {
			c, from = '\n', from+1
		}
		if c == '\n' {
			s.text, s.line = text[from:], s.line+1
			*r = record{line: s.line, text: text[:i], cells: cells}
			return true
		}
		if c != s.delimiter {
			break
		}
	}
	return false
}

// cutCommentMark leaves alone what may be a damaged first cell, such as #N/A or %5.
func (s *scanner) cutCommentMark(line string) (rest string, ok bool) {
	switch {
	case line == "":
		return "", false
	case line[0] == '#':
		rest = strings.TrimLeft(line, "#")
		overflow := len(line)-len(rest) > 2 && rest != "" && rest[0] == s.delimiter && startsAsNumber(rest[1:])
		return rest, !overflow && !startsAsSheetError(line)
	case line[0] == '%', (line[0] == ';' || line[0] == '!') && line[0] != s.delimiter:
		return line[1:], !startsAsNumber(line[1:])
	}
	return strings.CutPrefix(line, "//")
}

// cutRemark removes a comment from the end of a line of data.
func (s *scanner) cutRemark(line string) string {
	i := strings.IndexAny(line, "#!;")
	if i > 0 && line[i] != '#' {
		// These two marks also end "200 points ! of the table", which is no data. So they count only after numbers.
		if s.delimiter == ' ' && !startsAsNumber(trim(line[i+1:])) {
			words := strings.Fields(line[:i])
			if len(words) > 1 && survey(words).count[number] == len(words) {
				return line[:i]
			}
		}
		i = strings.IndexByte(line, '#')
	}
	if i <= 0 || line[i-1] != ' ' && line[i-1] != '\t' {
		return line
	}
	if startsAsSheetError(line[i:]) || strings.Count(line[:i], `"`)%2 == 1 {
		return line
	}
	return line[:i]
}

// isRule reports whether line is drawn, as under the header of a Markdown table.
func (s *scanner) isRule(line string) bool {
	return strings.Trim(line, "-=_*+:| \t") == "" && (len(line) > 3 || s.delimiter == '|')
}

// split appends the cells of line. A quoted cell may take in further lines.
func (s *scanner) split(cells []string, line string) []string {
	if s.delimiter == '|' {
		line = strings.TrimPrefix(trim(line), "|")
	}
	for more := true; more; {
		var cell string
		cell, line, more = s.cutCell(line)
		if cell != "" || !s.aligned && s.delimiter != ' ' {
			cells = append(cells, cell)
		}
		if len(cells) > MaxColumns {
			s.err = fault.Inputf("line %d has more than the limit of %d columns; write one point on each line",
				s.line, MaxColumns)
			break
		}
	}
	return cells
}

func (s *scanner) cutCell(line string) (cell, rest string, more bool) {
	if s.delimiter == ' ' {
		line = trim(line)
	}
	cell, rest, more = s.cutDelimiter(line)
	if cell = trim(cell); cell != "" && cell[0] == '"' {
		if quoted, after, ok := s.cutQuoted(line[strings.IndexByte(line, '"')+1:]); ok {
			tail, rest, more := s.cutDelimiter(after)
			return trim(quoted + tail), rest, more
		}
	}
	return cell, rest, more
}

func (s *scanner) cutDelimiter(line string) (cell, rest string, more bool) {
	if s.delimiter == ' ' {
		for i, c := range line {
			if isBlank(c) {
				return line[:i], line[i:], true
			}
		}
	} else if i := strings.IndexByte(line, s.delimiter); i >= 0 {
		return line[:i], line[i+1:], true
	}
	return line, "", false
}

// cutQuoted reads up to the closing quote. It never takes in a line that starts
// like data, so a stray quote cannot swallow a row.
func (s *scanner) cutQuoted(line string) (cell, rest string, ok bool) {
	text, earlier := s.text, ""
	for taken := range maxQuotedLines {
		if i := closingQuote(line); i >= 0 {
			s.text, s.line = text, s.line+taken
			return earlier + strings.ReplaceAll(line[:i], `""`, `"`), line[i+1:], true
		}
		earlier += strings.ReplaceAll(line, `""`, `"`) + " "
		line, text = cutLine(text)
		if first, _, _ := s.cutDelimiter(trim(line)); classify(strings.Trim(first, `" `)) == number {
			break
		}
	}
	return "", "", false
}

func closingQuote(text string) int {
	for i := 0; i < len(text); i++ {
		if text[i] == '"' {
			if i+1 == len(text) || text[i+1] != '"' {
				return i
			}
			i++
		}
	}
	return -1
}
