package rat

import (
	"math/big"
	"strconv"
	"strings"
)

// String returns a as an integer or a fraction, such as "-5/2".
func (a Rat) String() string { return string(a.Append(nil)) }

// Append appends the String of a to dst.
func (a Rat) Append(dst []byte) []byte {
	if a.wide == nil {
		dst = strconv.AppendInt(dst, a.n, 10)
		if a.d1 != 0 {
			dst = strconv.AppendUint(append(dst, '/'), a.d1+1, 10)
		}
		return dst
	}
	if a.n < 0 {
		dst = append(dst, '-')
	}
	dst = a.wide.n.Append(dst, 10)
	if !a.IsInt() {
		dst = a.wide.d.Append(append(dst, '/'), 10)
	}
	return dst
}

// Decimal returns the exact decimal expansion of a, without an exponent, if it ends.
func (a Rat) Decimal() (string, bool) {
	r := a.Big()
	places, ends := r.FloatPrec()
	if !ends {
		return "", false
	}
	return r.FloatString(places), true
}

// Exact returns a as a decimal where that is no harder to read than the
// fraction. Parse reads either back as a.
func (a Rat) Exact() string {
	fraction := a.String()
	if d, ok := a.Decimal(); ok && len(d) <= len(fraction)+4 {
		return d
	}
	return fraction
}

// Brief returns a for a message: Exact if that is short, else "~" and nine digits.
func (a Rat) Brief() string {
	if a.Bits() <= 128 {
		if s := a.Exact(); len(s) <= 12 || len(s) <= 22 && !strings.Contains(s, "/") {
			return s
		}
	}
	return "~" + new(big.Float).SetPrec(64).SetRat(a.Big()).Text('g', 9)
}

// RoundTo returns the multiple of step nearest to a.
func (a Rat) RoundTo(step Rat) Rat { return a.Div(step).Add(New(1, 2)).Floor().Mul(step) }
