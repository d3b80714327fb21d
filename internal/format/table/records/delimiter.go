package records

import (
	"strings"

	"github.com/hinge-relu/hinge/internal/fault"
)

// The top of a file decides its layout.
const (
	headRows   = 2000
	sampleRows = 100 // of data, once found
)

func delimiterName(c byte) string {
	switch c {
	case ' ':
		return "space"
	case '\t':
		return "tab"
	}
	return Quote(string(c))
}

// parseDelimiter returns 0 for no flag.
func parseDelimiter(flag string) (byte, error) {
	named := map[string]byte{"": 0, "tab": '\t', `\t`: '\t', "space": ' ', "comma": ',', "semicolon": ';', "pipe": '|'}
	if c, ok := named[strings.ToLower(flag)]; ok {
		return c, nil
	}
	if len(flag) != 1 || !strings.ContainsAny(flag, ",;|:\t !$&*=@^_~\\\x1f") {
		return 0, fault.Inputf("--delimiter %s cannot separate numbers; give one character such as , ; or |, or the word tab or space", Quote(flag))
	}
	return flag[0], nil
}

// parseMark returns 0 for no flag.
func parseMark(flag string) (byte, error) {
	c, ok := map[string]byte{"": 0, ".": '.', "point": '.', "dot": '.', ",": ',', "comma": ','}[strings.ToLower(flag)]
	if !ok {
		return 0, fault.Inputf("--decimal %s is not a decimal mark; give . or ,", Quote(flag))
	}
	return c, nil
}

// cutDeclaration reads Excel's first line "sep=;", and returns 0 without one.
func (s *scanner) cutDeclaration() byte {
	line, _ := s.ahead().nextLine()
	line = strings.TrimLeft(line, "\"\ufeff")
	if len(line) < 5 || !strings.EqualFold(line[:4], "sep=") || strings.Trim(line[5:], "\" \t,;") != "" {
		return 0
	}
	c, err := parseDelimiter(line[4:5])
	if err == nil {
		s.nextLine()
	}
	return c
}

// detectDelimiter picks the delimiter that best cuts the lines into numbers.
// Commas and blanks also occur inside cells, so they come last, and a later
// candidate has to win clearly.
func (s *scanner) detectDelimiter(candidates string) {
	best, bestScore := byte('\t'), 0
	for _, c := range []byte(candidates) {
		s.delimiter = c
		trial := s.ahead()
		score := trial.score()
		if trial.err != nil {
			return // it cuts a line into too many columns, which reading will report
		}
		if 2*score > 3*bestScore {
			best, bestScore = c, score
		}
	}
	if s.delimiter = best; best == '\t' && s.ahead().mixesBlanks() {
		s.delimiter = ' '
	}
}

func (s *scanner) score() (score int) {
	var r record
	for rows, data := 0, 0; rows < headRows && data < sampleRows && s.next(&r); {
		if r.comment {
			continue
		}
		rows++
		c := survey(r.cells)
		switch {
		case filled(r.cells) < 2 || c.values == 0:
		case c.count[number] < 2 || s.delimiter == ' ' && c.first == word:
			score++
		case c.count[suspect] > 0 || s.delimiter == ',' && splitsAtBlanks(r.cells):
			score, data = score+4, data+1
		default:
			score, data = score+8, data+1
		}
	}
	return score
}

// splitsAtBlanks recognises the cell "5 200" that commas cut out of "1,5 200".
func splitsAtBlanks(cells []string) bool {
	for _, cell := range cells {
		if startsAsNumber(cell) && strings.Contains(cell, " ") {
			return true
		}
	}
	return false
}

// mixesBlanks reports whether a file of tabs has rows of numbers that spaces separate.
func (s *scanner) mixesBlanks() bool {
	var r record
	tabs, spaces := false, false
	for rows := 0; rows < sampleRows && s.next(&r); rows++ {
		if filled(r.cells) > 1 {
			tabs = true
		} else if words := strings.Fields(r.text); !r.comment && len(words) > 1 {
			spaces = spaces || survey(words).count[number] == len(words)
		}
	}
	return tabs && spaces
}

// alignsWithTabs reports whether runs of tabs only line up the columns: every
// row has the same number of cells, but not in the same places, and none stops short.
func (s *scanner) alignsWithTabs() bool {
	var r record
	cells, width, varies := 0, 0, false
	for rows := 0; rows < sampleRows && s.next(&r); rows++ {
		n, w := filled(r.cells), len(trimEmpty(r.cells))
		if n < 2 {
			continue
		}
		if cells != 0 && n != cells || w < len(r.cells) && w > n {
			return false
		}
		varies = varies || width != 0 && w != width
		cells, width = n, w
	}
	return varies
}
