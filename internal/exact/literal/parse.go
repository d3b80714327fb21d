// Package literal reads exact numbers from text, writes them as text, and chooses short ones to write.
package literal

import (
	"errors"
	"fmt"
	"math/big"
	"math/bits"
	"strconv"
	"strings"

	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/exact/ratops"
	"github.com/hinge-relu/hinge/internal/fault"
)

// ErrSyntax is the error for text that is not a number at all. Any other error
// from Parse is about a number that is past a limit or divides by zero.
var ErrSyntax = errors.New("not a number")

var errZeroDenominator = errors.New("a fraction with denominator 0")

// Parse reads a decimal such as -1.5e3, .5 or 7., or a quotient of two such as
// 2/3, exactly. It allows no spaces, and holds s to the limits for foreign text.
func Parse(s string) (rat.Rat, error) { return parse(s, fault.MaxDigits) }

// ParseLong is Parse without the limit on digits, for hinge's own files.
func ParseLong(s string) (rat.Rat, error) { return parse(s, len(s)) }

// MustParse is ParseLong for constants in code. It panics on an error.
func MustParse(s string) rat.Rat {
	r, err := ParseLong(s)
	if err != nil {
		panic(fmt.Sprintf("literal: %q: %v", s, err))
	}
	return r
}

func parse(s string, maxDigits int) (rat.Rat, error) {
	n, rest, err := scanDecimal(s, maxDigits)
	if err != nil || rest == "" {
		return n, err
	}
	if len(rest) < 2 || rest[0] != '/' || rest[1] == '-' || rest[1] == '+' {
		return rat.Zero, ErrSyntax
	}
	d, rest, err := scanDecimal(rest[1:], maxDigits)
	switch {
	case err != nil:
		return rat.Zero, err
	case rest != "":
		return rat.Zero, ErrSyntax
	case d.IsZero():
		return rat.Zero, errZeroDenominator
	}
	return n.Div(d), nil
}

func cutSign(s string) (neg bool, rest string) {
	if s != "" && (s[0] == '-' || s[0] == '+') {
		return s[0] == '-', s[1:]
	}
	return false, s
}

// scanDigits reads leading digits, appending them to m modulo 2^64.
func scanDigits(s string, m uint64) (digits, rest string, value uint64) {
	i := 0
	for ; i < len(s) && s[i]-'0' <= 9; i++ {
		m = m*10 + uint64(s[i]-'0')
	}
	return s[:i], s[i:], m
}

func scanDecimal(s string, maxDigits int) (r rat.Rat, rest string, err error) {
	neg, s := cutSign(s)
	whole, s, m := scanDigits(s, 0)
	var frac string
	if s != "" && s[0] == '.' {
		frac, s, m = scanDigits(s[1:], m)
	}
	if whole == "" && frac == "" {
		return rat.Zero, "", ErrSyntax
	}
	exp := 0
	if s != "" && s[0]|0x20 == 'e' {
		if exp, s, err = scanExponent(s[1:]); err != nil {
			return rat.Zero, "", err
		}
	}
	exp -= len(frac)
	if len(whole)+len(frac) <= 19 || whole == "0" && len(strings.TrimLeft(frac, "0")) <= 19 {
		if r, ok := shortDecimal(neg, m, exp); ok {
			return r, s, nil
		}
	}
	r, err = longDecimal(neg, whole+frac, exp, maxDigits)
	return r, s, err
}

func scanExponent(s string) (exp int, rest string, err error) {
	neg, s := cutSign(s)
	digits, s, _ := scanDigits(s, 0)
	if digits == "" || s != "" && s[0] != '/' {
		return 0, "", ErrSyntax
	}
	if exp, err = strconv.Atoi(digits); err != nil || exp > fault.MaxExponent {
		return 0, "", fmt.Errorf("an exponent beyond the limit of ±%d", fault.MaxExponent)
	}
	if neg {
		exp = -exp
	}
	return exp, s, nil
}

var pow5 = func() (p [28]uint64) {
	p[0] = 1
	for i := 1; i < len(p); i++ {
		p[i] = 5 * p[i-1]
	}
	return p
}()

// shortDecimal returns ±m * 10^exp if word arithmetic can.
func shortDecimal(neg bool, m uint64, exp int) (rat.Rat, bool) {
	switch {
	case m == 0:
		return rat.Zero, true
	case exp > 19 || exp <= -len(pow5):
		return rat.Zero, false
	case exp >= 0:
		return rat.FromFactors(neg, m, pow5[exp]<<exp, 1, 1), true
	}
	twos, fives := min(bits.TrailingZeros64(m), -exp), -exp
	for m >>= twos; fives > 0 && m%5 == 0; fives-- {
		m /= 5
	}
	return rat.FromFactors(neg, m, 1, pow5[fives], 1<<(-exp-twos)), true
}

func longDecimal(neg bool, digits string, exp, maxDigits int) (rat.Rat, error) {
	digits = strings.TrimLeft(digits, "0")
	significant := strings.TrimRight(digits, "0")
	exp += len(digits) - len(significant)
	switch {
	case significant == "":
		return rat.Zero, nil
	case len(significant) > maxDigits:
		return rat.Zero, fmt.Errorf("a number with more than the limit of %d significant digits", maxDigits)
	case max(exp, -exp) > maxDigits+fault.MaxExponent:
		return rat.Zero, fmt.Errorf("a magnitude beyond the limit of 1e±%d", fault.MaxExponent)
	}
	n, _ := new(big.Int).SetString(significant, 10)
	if neg {
		n.Neg(n)
	}
	return rat.FromInt(n).Mul(ratops.Pow(rat.Int(10), exp)), nil
}
