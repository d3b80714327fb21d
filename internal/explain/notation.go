package explain

import (
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/rat"
)

const (
	maxBits    = 40 // of a numerator or denominator that is printed: twelve digits, as many as can be read
	digits     = 7  // of any other number
	maxLetters = 12 // of a name that is used as a symbol
)

var (
	equals  = token{kind: mark, text: " = "}
	plus    = token{kind: mark, text: " + "}
	minus   = token{kind: mark, text: " - "}
	negate  = token{kind: mark, text: "-"}
	times   = token{kind: mark, text: " "}
	comma   = token{kind: mark, text: ", "}
	opening = token{kind: mark, text: "("}
	closing = token{kind: mark, text: ")"}
)

// nesting returns by how much t changes the depth of brackets.
func (t token) nesting() int {
	switch t {
	case opening:
		return 1
	case closing:
		return -1
	}
	return 0
}

// numeral returns the magnitude of x.
func numeral(x rat.Rat) token {
	if x = x.Abs(); x.Bits() <= maxBits {
		above, below, _ := strings.Cut(x.String(), "/")
		return token{kind: fraction, text: above, index: below}
	}
	// Scaling first keeps a number of a million bits from being written out in full.
	const precision = 128
	shift := 0
	if bits := x.Log2(); max(bits, -bits) > 64 {
		shift = int(float64(bits) * math.Log10(2))
	}
	scale, _ := new(big.Float).SetPrec(precision).SetString("1e" + strconv.Itoa(shift))
	scaled := new(big.Float).SetPrec(precision).SetRat(x.Big())
	scaled.Quo(scaled, scale)
	mantissa, exponent, _ := strings.Cut(scaled.Text('e', digits-1), "e")
	power, _ := strconv.Atoi(exponent)
	if shift == 0 && -4 <= power && power < digits {
		return token{kind: rounded, text: scaled.Text('g', digits)}
	}
	return token{kind: rounded, text: strings.TrimRight(strings.TrimRight(mantissa, "0"), "."), index: strconv.Itoa(power + shift)}
}

func number(x rat.Rat) line { return line(nil).plus(x, nil).orZero() }

// plus returns the sum l with the further term coef times factor, or coef itself without a factor. It takes over l.
func (l line) plus(coef rat.Rat, factor line) line {
	switch sign := coef.Sign(); {
	case sign == 0:
		return l
	case sign < 0 && len(l) == 0:
		l = append(l, negate)
	case sign < 0:
		l = append(l, minus)
	case len(l) > 0:
		l = append(l, plus)
	}
	if factor != nil && coef.Abs().IsOne() {
		return append(l, factor...)
	}
	size := numeral(coef)
	l = append(l, size)
	if factor != nil {
		// An integer stands right beside a letter, unless that would read as an exponent.
		letter := factor[0].kind == symbol && len(factor[0].text) == 1 && !strings.EqualFold(factor[0].text, "e")
		if !letter || size.kind != fraction || size.index != "" {
			l = append(l, times)
		}
	}
	return append(l, factor...)
}

// plusAll returns the sum l with n further terms, none of which is zero.
func (l line) plusAll(n, most int, term func(i int) (coef rat.Rat, factor line)) line {
	elide(n, most, "term", func(i int) { l = l.plus(term(i)) }, func(gap token) { l = append(l, plus, gap) })
	return l
}

func (l line) orZero() line {
	if len(l) == 0 {
		return line{numeral(rat.Zero)}
	}
	return l
}

// affine returns f with its constant last, unless having it first saves a sign, as in "1 - x".
func affine(f linear.Form, name func(v int) token) line {
	var l line
	if !f.IsConstant() && f.Terms[0].Coef.Sign() < 0 && f.Const.Sign() > 0 {
		l, f = l.plus(f.Const, nil), f.Linear()
	}
	l = l.plusAll(len(f.Terms), maxTerms, func(i int) (rat.Rat, line) { return f.Terms[i].Coef, line{name(f.Terms[i].Var)} })
	return l.plus(f.Const, nil).orZero()
}

// call returns a function applied to n arguments.
func call(function token, n int, argument func(i int) line) line {
	l := line{function, opening}
	elide(n, maxArguments, "value",
		func(i int) { l = append(append(l, argument(i)...), comma) },
		func(gap token) { l = append(l, gap, comma) })
	if n > 0 {
		l = l[:len(l)-1]
	}
	return append(l, closing)
}

func relu(u line) line {
	return call(token{kind: operator, text: "relu"}, 1, func(int) line { return u })
}

// symbolsFor returns the user's names as symbols if all of them can serve, and else aliases.
// A name serves if it is a few letters and then digits, and means nothing else in the derivation.
func symbolsFor(names []string, alias string, taken []token) (symbols []token, renamed bool) {
	seen := map[token]bool{}
	for _, t := range taken {
		seen[t] = true
	}
	for _, name := range names {
		letters := strings.TrimRight(name, "0123456789")
		t := token{kind: symbol, text: letters, index: name[len(letters):]}
		reserved := slices.Contains([]string{"relu", "max", "min", "K"}, name) || t.index != "" && (letters == "g" || letters == "h")
		if letters == "" || len(name) > maxLetters || strings.ContainsFunc(letters, func(r rune) bool { return !isLetter(r) }) || reserved || seen[t] {
			return aliases(alias, len(names)), true
		}
		seen[t], symbols = true, append(symbols, t)
	}
	return symbols, false
}

func isLetter(r rune) bool { return 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' }

// aliases returns x, or x1, x2, ...
func aliases(letter string, n int) []token {
	symbols := make([]token, n)
	for i := range symbols {
		if symbols[i] = (token{kind: symbol, text: letter}); n > 1 {
			symbols[i].index = strconv.Itoa(i + 1)
		}
	}
	return symbols
}
