package formula

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// kind is the class of a token: one of these, or the ASCII character of an
// operator, a bracket, a comma or a semicolon.
type kind byte

const (
	tokEnd kind = iota
	tokNewline
	tokNumber
	tokName
	tokIf
	tokThen
	tokElse
	tokAnd
	tokOr
	tokNot
	tokAtMost
	tokAtLeast
	tokEqual
	tokUnequal
	tokString
)

type token struct {
	kind   kind
	quoted bool   // a name in backticks, which is never a keyword or built in
	at     int    // offset in the text
	text   string // as typed, without quotes
}

func (t token) String() string {
	switch t.kind {
	case tokEnd:
		return "the end of the formula"
	case tokNewline:
		return "the end of the line"
	}
	return show(t.text)
}

// scanner cuts a text into tokens. A copy of it serves for looking ahead.
type scanner struct {
	text string
	pos  int   // just after tok
	tok  token // the next token for the parser
	last int   // where the one before it starts
	open int   // brackets not closed and ifs without else; within them a line break is a space
}

// next returns the current token and moves to the one after it.
func (s *scanner) next() token {
	t := s.tok
	s.last = t.at
	s.skipSpace(s.open > 0)
	s.tok = token{at: s.pos}
	s.tok.kind = s.scan()
	if s.tok.kind != tokString && !s.tok.quoted {
		s.tok.text = s.text[s.tok.at:s.pos]
	}
	switch s.tok.kind {
	case '(', '[', tokIf:
		s.open++
	case ')', ']', tokElse:
		s.open--
	}
	return t
}

// accept moves past the current token if it is of kind k.
func (s *scanner) accept(k kind) bool {
	if s.tok.kind != k {
		return false
	}
	s.next()
	return true
}

func (s *scanner) skipNewlines() {
	for s.tok.kind == tokNewline {
		s.next()
	}
}

func (s *scanner) peek() (r rune, size int) { return utf8.DecodeRuneInString(s.text[s.pos:]) }

// take moves past the characters that satisfy ok, and returns them.
func (s *scanner) take(ok func(rune) bool) string {
	start := s.pos
	for r, size := s.peek(); size > 0 && ok(r); r, size = s.peek() {
		s.pos += size
	}
	return s.text[start:s.pos]
}

func (s *scanner) skipSpace(newlines bool) {
	for {
		r, size := s.peek()
		switch {
		case isNewline(r) && !newlines:
			return
		case r == '#':
			s.take(func(r rune) bool { return !isNewline(r) })
		case unicode.IsSpace(r) || r >= utf8.RuneSelf && unicode.Is(unicode.Cf, r):
			s.pos += size
		default:
			return
		}
	}
}

func isNewline(r rune) bool { return r == '\n' || r == '\r' }
func isDigit(r rune) bool   { return '0' <= r && r <= '9' }
func isLetter(r rune) bool  { return r == '_' || unicode.IsLetter(r) }
func isMinus(r rune) bool   { return r == '-' || r == '−' || '‐' <= r && r <= '—' }

func inName(r rune) bool {
	return isDigit(r) || isLetter(r) || r >= utf8.RuneSelf && (unicode.IsMark(r) || '₀' <= r && r <= '₉')
}

func (s *scanner) scan() kind {
	r, size := s.peek()
	switch {
	case size == 0:
		return tokEnd
	case isNewline(r):
		s.pos++
		return tokNewline
	case isDigit(r) || r == '.' && s.pos+1 < len(s.text) && isDigit(rune(s.text[s.pos+1])):
		s.number()
		return tokNumber
	case isLetter(r):
		return keyword(s.take(inName))
	case r == '`':
		s.tok.text, s.tok.quoted = s.quotation(), true
		return tokName
	case closers(r) != "":
		s.tok.text = s.quotation()
		return tokString
	}
	if k := pairOperator(s.text[s.pos:min(s.pos+2, len(s.text))]); k != tokEnd {
		s.pos += 2
		return k
	}
	k := operator(r)
	if k == tokEnd {
		fail(s.pos, "unexpected character %q%s", r, characterHint(r))
	}
	s.pos += size
	return k
}

// number moves past a decimal. An e belongs to it only if digits follow, so
// that 2e3 is 2000 and 2e is twice the variable e.
func (s *scanner) number() {
	digits := s.take(isDigit)
	if rest := s.text[s.pos:]; len(rest) > 1 && isDigit(rune(rest[1])) &&
		(rest[0] == '_' || digits == "0" && rest[0] == 'x' && len(rest) > 2 && inName(rune(rest[2]))) {
		fail(s.tok.at, "write a number in plain decimal digits; if this is a product, put * in it")
	}
	if r, _ := s.peek(); r == '.' {
		s.pos++
		s.take(isDigit)
	}
	end := s.pos
	if r, _ := s.peek(); r == 'e' || r == 'E' {
		s.pos++
		if r, size := s.peek(); r == '+' || isMinus(r) {
			s.pos += size
		}
		if s.take(isDigit) == "" {
			s.pos = end
		}
	}
}

// closers returns the characters that end a quotation opened by r.
func closers(r rune) string {
	switch r {
	case '"', '\'', '`':
		return string(r)
	case '“', '”', '„':
		return "“”\""
	case '‘', '’':
		return "‘’'"
	}
	return ""
}

// quotation reads quoted text, in which the quote is written twice. A backslash
// is an ordinary character, for the sake of Windows paths.
func (s *scanner) quotation() string {
	start := s.pos
	quote, size := s.peek()
	ends := closers(quote)
	var text strings.Builder
	for {
		s.pos += size
		text.WriteString(s.take(func(r rune) bool { return !isNewline(r) && !strings.ContainsRune(ends, r) }))
		r, n := s.peek()
		if n == 0 || isNewline(r) {
			fail(start, "this %c is not closed on its line", quote)
		}
		s.pos += n
		if r, size = s.peek(); r != quote {
			return text.String()
		}
		text.WriteRune(quote)
	}
}

func keyword(word string) kind {
	switch word {
	case "if":
		return tokIf
	case "then":
		return tokThen
	case "else":
		return tokElse
	case "and":
		return tokAnd
	case "or":
		return tokOr
	case "not":
		return tokNot
	}
	return tokName
}

func pairOperator(pair string) kind {
	switch pair {
	case "<=":
		return tokAtMost
	case ">=":
		return tokAtLeast
	case "==":
		return tokEqual
	case "!=", "~=", "<>":
		return tokUnequal
	case "&&":
		return tokAnd
	case "||":
		return tokOr
	case "**":
		return '^'
	case ":=":
		return '='
	}
	return tokEnd
}

func operator(r rune) kind {
	switch r {
	case '+', '*', '/', '^', '(', ')', '[', ']', ',', ';', '<', '>', '=':
		return kind(r)
	case '×', '·', '⋅', '∙', '∗':
		return '*'
	case '÷', '∕':
		return '/'
	case '≤', '⩽':
		return tokAtMost
	case '≥', '⩾':
		return tokAtLeast
	case '≠':
		return tokUnequal
	}
	if isMinus(r) {
		return '-'
	}
	return tokEnd
}
