package certificate

import (
	"cmp"
	"fmt"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/literal"
	"github.com/hinge-relu/hinge/internal/exact/rat"
)

// maxDigits bounds the length of an exact number. Reading takes time quadratic in that, and seconds at this limit.
const maxDigits = 1_000_000

const (
	wordDigits    = 18  // so many digits always fit in an int64
	shortFraction = 400 // characters, up to which a number is quickest read word by word
)

// wordBase is 10 to the power of wordDigits.
var wordBase = big.NewInt(1e18)

// between reads a whole number from lo to hi.
func (d *decoder) between(lo, hi int) int {
	spelled, at := d.bare()
	n, err := strconv.Atoi(spelled)
	if err != nil || n < lo || n > hi || spelled == "-0" {
		d.expected(at, fmt.Sprintf("a whole number from %d to %d without quotes", lo, hi))
	}
	return n
}

// index reads a count, or a position in a list. No list in a file within the limit on size is longer.
func (d *decoder) index() int { return d.between(0, math.MaxInt32) }

func (d *decoder) indices() []int { return list(d, d.index) }

// number reads an integer or a fraction. There are no exponents, so a short text cannot stand for a long number.
func (d *decoder) number() rat.Rat {
	const want = `an integer or a fraction in quotes, such as "-2/3"`
	s, at := d.string(want)
	if len(s) > maxDigits {
		d.fail(at, "a number with more than the limit of %d digits", maxDigits)
	}
	magnitude, negative := strings.CutPrefix(s, "-")
	numerator, rest := cutDigits(magnitude)
	denominator := int64(1)
	if strings.HasPrefix(rest, "/") {
		denominator, rest = cutDigits(rest[1:])
	}
	switch {
	case rest != "" || numerator == noDigits || denominator == noDigits:
		d.expected(at, want)
	case numerator >= 0 && denominator > 0 && negative:
		return rat.New(-numerator, denominator)
	case numerator >= 0 && denominator > 0:
		return rat.New(numerator, denominator)
	case len(s) <= shortFraction:
		top, bottom, _ := strings.Cut(magnitude, "/")
		n, den := d.integer(&d.numerator, top), d.integer(&d.denominator, cmp.Or(bottom, "1"))
		if negative {
			n.Neg(n)
		}
		if den.Sign() != 0 {
			return rat.FromFraction(n, den)
		}
	}
	x, err := literal.ParseLong(s)
	if err != nil {
		d.fail(at, "%v", err)
	}
	return x
}

// integer sets z to the value of some digits, and returns it.
func (d *decoder) integer(z *big.Int, digits string) *big.Int {
	z.SetInt64(0)
	for n := (len(digits)-1)%wordDigits + 1; digits != ""; n = wordDigits {
		value, _ := cutDigits(digits[:n])
		d.shifted.Mul(z, wordBase)
		z.Add(&d.shifted, z.SetInt64(value))
		digits = digits[n:]
	}
	return z
}

// What cutDigits returns in place of a value.
const (
	noDigits   = -1
	manyDigits = -2
)

// cutDigits returns the value of the digits that s starts with, and what follows them.
func cutDigits(s string) (value int64, rest string) {
	n := 0
	for ; n < len(s) && '0' <= s[n] && s[n] <= '9'; n++ {
		value = value*10 + int64(s[n]-'0')
	}
	switch {
	case n == 0:
		return noDigits, s
	case n > wordDigits:
		return manyDigits, s[n:]
	}
	return value, s[n:]
}

func (d *decoder) numbers() []rat.Rat { return list(d, d.number) }

// form reads pairs of a variable and its coefficient, and then perhaps a constant.
func (d *decoder) form() (f linear.Form) {
	d.open('[', `a form, such as [0, "2", "-1"] for 2 x - 1`)
	for d.more() {
		at, first := d.peek()
		if first == '"' {
			f.Const = d.number()
			if d.more() {
				d.fail(at, "the constant of a form must come last")
			}
			break
		}
		term := linear.Term{Var: d.index(), Coef: d.number()}
		if n := len(d.terms); n > 0 && d.terms[n-1].Var >= term.Var {
			d.fail(at, "the variables of a form must ascend, but %d follows %d", term.Var, d.terms[n-1].Var)
		}
		if term.Coef.IsZero() {
			d.fail(at, "variable %d has the coefficient 0; leave it out", term.Var)
		}
		d.terms = append(d.terms, term)
	}
	f.Terms = d.takeTerms()
	return f
}

// takeTerms returns the terms that were gathered in the scratch list, and empties it.
func (d *decoder) takeTerms() []linear.Term {
	terms := slices.Clip(append([]linear.Term(nil), d.terms...))
	d.terms = d.terms[:0]
	return terms
}

func (d *decoder) forms() []linear.Form { return list(d, d.form) }
