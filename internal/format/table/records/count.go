package records

import (
	"io"
	"strings"

	"github.com/hinge-relu/hinge/internal/fault"
)

func tooManyRows() error {
	return fault.Inputf("the table has more than the limit of %d rows; split it or thin it out", fault.MaxRows)
}

// Count returns how many lines of a text may be rows of data: those that hold a digit and are no comments.
// It refuses a text that has too many rows wherever its data start.
func Count(text string) (lines int, err error) { return count(scanner{text: text}) }

// CountStream is Count for a text of which it holds little in memory.
func CountStream(text io.Reader) (lines int, err error) { return count(streamScanner(text)) }

func count(s scanner) (lines int, err error) {
	for line, ok := s.nextLine(); ok; line, ok = s.nextLine() {
		if !mayBeData(trim(line)) {
			continue
		}
		if lines++; lines > fault.MaxRows+headRows {
			return 0, tooManyRows()
		}
	}
	return lines, s.err
}

func mayBeData(line string) bool {
	if line == "" || isDigit(line[0]) {
		return line != ""
	}
	return !strings.ContainsAny(line[:1], "#%/!") && strings.ContainsAny(line, "0123456789")
}

// Remaining returns about how many rows are yet to be read, from what Count gave. It refuses too many.
func (r *Reader) Remaining(count int) (rows int, err error) {
	rows = max(count-r.scanner.line, 0)
	if rows > fault.MaxRows {
		return 0, tooManyRows()
	}
	return rows, nil
}
