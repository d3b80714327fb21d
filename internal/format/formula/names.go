package formula

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

// escapes matches \x{0a}, which stands for a byte, and \#{2}, which stands for
// nothing and so tells apart two inputs or outputs that share a name.
var escapes = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\\x\{[0-9a-fA-F]{2}\}|\\#\{[0-9]+\}`)
})

// label returns the name of an input or output, given its spelling in a formula.
func label(name string) string {
	if !strings.Contains(name, `\`) {
		return name
	}
	return escapes().ReplaceAllStringFunc(name, func(escape string) string {
		b, err := strconv.ParseUint(escape[3:len(escape)-1], 16, 8)
		if err != nil || escape[1] == '#' {
			return ""
		}
		return string([]byte{byte(b)})
	})
}

// spell returns distinct tokens that have the given labels.
func spell(labels []string) []string {
	tokens, seen := make([]string, len(labels)), map[string]int{}
	for i, name := range labels {
		seen[name]++
		switch {
		case seen[name] > 1:
			tokens[i] = fmt.Sprintf("`%s\\#{%d}`", escape(name), seen[name])
		case isPlain(name):
			tokens[i] = name
		default:
			tokens[i] = "`" + escape(name) + "`"
		}
	}
	return tokens
}

func isPlain(name string) bool {
	first, _ := utf8.DecodeRuneInString(name)
	return isLetter(first) && !strings.ContainsFunc(name, func(r rune) bool { return !inName(r) }) &&
		keyword(name) == tokName && name != "let" && name != "use" && !isBuiltin(name) && !isNonNumber(name)
}

func escape(name string) string {
	var b strings.Builder
	for name != "" {
		r, size := utf8.DecodeRuneInString(name)
		switch {
		case r == '`':
			b.WriteString("``")
		case r == utf8.RuneError || !unicode.IsGraphic(r) || strings.HasPrefix(name, `\x{`) || strings.HasPrefix(name, `\#{`):
			for _, c := range []byte(name[:size]) {
				fmt.Fprintf(&b, `\x{%02x}`, c)
			}
		default:
			b.WriteRune(r)
		}
		name = name[size:]
	}
	return b.String()
}

// isNonNumber reports whether a reader would take name for a constant, so that
// making it an input would be a silent surprise.
func isNonNumber(name string) bool {
	return slices.Contains([]string{"inf", "Inf", "infinity", "Infinity", "nan", "NaN", "pi", "π"}, name)
}
