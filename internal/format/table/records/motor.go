package records

import "strings"

// describesMotor recognises the line above the thrust curve in a rocket motor's RASP (.eng) file.
// It holds a name, the diameter, the length, the delays, two masses and the maker.
func describesMotor(line string) bool {
	const fields, longest = 7, 500
	if len(line) > longest {
		return false
	}
	words := strings.Fields(line)
	if len(words) < fields || classify(words[fields-1]) == number {
		return false
	}
	for _, i := range []int{1, 2, 4, 5} {
		if classify(words[i]) != number {
			return false
		}
	}
	return true
}

// skipMotor moves past the comments and the description that open a RASP file, if the text is one.
// The description holds four numbers, and would otherwise count as a damaged row.
func (r *Reader) skipMotor() {
	s := r.scanner.ahead()
	nextLine := func() string {
		for line, ok := s.nextLine(); ok; line, ok = s.nextLine() {
			if line = trim(line); line != "" && line[0] != ';' {
				return line
			}
		}
		return ""
	}
	description := nextLine()
	if !describesMotor(description) {
		return
	}
	below := *s
	point, _, _ := strings.Cut(nextLine(), ";")
	words := strings.Fields(point)
	if len(words) != 2 || survey(words).values == 0 {
		return
	}
	r.above.add(record{line: below.line, text: description})
	r.scanner.text = below.text
	r.scanner.line = below.line
	r.motor = true
}
