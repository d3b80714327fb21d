package formula

import (
	"maps"
	"slices"
	"strconv"
	"strings"
)

// show quotes a user's text for a message.
func show(text string) string {
	if len(text) > 60 {
		text = strings.ToValidUTF8(text[:57], "") + "..."
	}
	return strconv.Quote(text)
}

func characterHint(r rune) string {
	switch {
	case r == '|':
		return `; write abs(x) for an absolute value, and "or" between conditions`
	case r == '&' || r == '!' || r == '~':
		return `; conditions combine with "and", "or" and "not"`
	case r == '?' || r == ':':
		return `; a conditional is written "if x < 0 then a else b"`
	case r == '{' || r == '}':
		return "; group with round brackets"
	case r == '%':
		return "; write 5% as 0.05, and start a comment with #"
	case r == '\\':
		return "; to continue a line, end it with an operator or break it inside brackets"
	case r == '\x1b':
		return "; remove the colour codes that came with copying from a terminal"
	case r == '\uFFFD' || r == 0:
		return "; save the file as UTF-8 text"
	case strings.ContainsRune("⁰¹²³⁴⁵⁶⁷⁸⁹", r):
		return "; a power is written x^2"
	}
	return "; to use it in a name, put the name in `backticks`"
}

// functionHint says what to do about a call of an unknown name.
func functionHint(name string, defined []string) string {
	lower := strings.ToLower(name)
	switch lower {
	case "pow", "power":
		return "a power is written x^2"
	case "hypot":
		return "write sqrt(x^2 + y^2)"
	case "atan2":
		return "it jumps; where x > 0, write atan(y/x)"
	case "elu":
		return `write "if x < 0 then exp(x) - 1 else x"`
	case "arcsin", "arccos", "arctan":
		return "did you mean " + show("a"+lower[3:]) + "?"
	case "sign", "sgn", "floor", "ceil", "round", "mod", "step", "heaviside":
		return "it jumps, and a ReLU network is continuous; use a steep ramp such as clamp(1000x, -1, 1)"
	case "clip", "sat", "saturate", "hardtanh":
		return "did you mean clamp(v, lo, hi)?"
	case "maximum", "minimum", "fmax", "fmin", "fabs":
		return "did you mean " + show(strings.TrimPrefix(lower, "f")[:3]) + "?"
	}
	if guess, ok := nearest(name, slices.Concat(defined, strings.Fields(builtins), slices.Sorted(maps.Keys(smoothFunctions)))); ok {
		return "did you mean " + show(guess) + "?"
	}
	return "define it above this line, write * to multiply, or use one of: " + builtins + ", or a smooth function such as exp or sin"
}

// nearest returns the first of the candidates closest to name, if that could be a slip for it.
func nearest(name string, candidates []string) (guess string, ok bool) {
	if len(name) > 100 {
		return "", false
	}
	typed := []rune(strings.ToLower(name))
	best := min((len(typed)+1)/3, 2) + 1
	for _, c := range candidates {
		if len(c) > len(name)+8 {
			continue
		}
		if d := editDistance(typed, []rune(strings.ToLower(c))); d < best {
			guess, ok, best = c, true, d
		}
	}
	return guess, ok
}

// editDistance counts insertions, deletions, replacements and swaps of neighbours.
func editDistance(a, b []rune) int {
	var older, old []int
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range a {
		older, old = old, slices.Clone(row)
		row[0] = i + 1
		for j := range b {
			row[j+1] = min(old[j+1], row[j], old[j]) + 1
			if a[i] == b[j] {
				row[j+1] = old[j]
			} else if i > 0 && j > 0 && a[i] == b[j-1] && a[i-1] == b[j] {
				row[j+1] = min(row[j+1], older[j-1]+1)
			}
		}
	}
	return row[len(b)]
}

// unexpected refuses the current token, where want should have been.
func (s *scanner) unexpected(want string) {
	hint := ""
	switch s.tok.kind {
	case ',':
		hint = "; decimals take a point, as in 1.5"
	case tokIf:
		hint = `; a conditional is written "if x < 0 then a else b"`
	case tokString:
		hint = "; a name is quoted with `backticks`"
	case '[':
		hint = "; group with round brackets, since [1] only picks an output of a call"
	}
	fail(s.tok.at, "expected %s, found %s%s", want, s.tok, hint)
}
