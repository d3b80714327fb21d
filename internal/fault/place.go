package fault

import (
	"fmt"
	"strings"
	"unicode/utf8"
)

// Place returns the line and column of an offset in text, for any kind of line end.
func Place(text string, at int) string {
	before := text[:at]
	line := 1 + strings.Count(before, "\n") + strings.Count(before, "\r") - strings.Count(before, "\r\n")
	column := 1 + utf8.RuneCountInString(before[strings.LastIndexAny(before, "\r\n")+1:])
	return fmt.Sprintf("line %d, column %d", line, column)
}
