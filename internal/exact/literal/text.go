package literal

import (
	"math/big"
	"strconv"
	"strings"

	"github.com/hinge-relu/hinge/internal/exact/rat"
)

// Append appends a to dst as an integer or a fraction, such as "-5/2".
func Append(dst []byte, a rat.Rat) []byte {
	n, d, ok := a.Words()
	if !ok {
		return append(dst, a.String()...)
	}
	dst = strconv.AppendInt(dst, n, 10)
	if d != 1 {
		dst = strconv.AppendInt(append(dst, '/'), d, 10)
	}
	return dst
}

// Decimal returns the exact decimal expansion of a, without an exponent, if it ends.
func Decimal(a rat.Rat) (string, bool) {
	r := a.Big()
	places, ends := r.FloatPrec()
	if !ends {
		return "", false
	}
	return r.FloatString(places), true
}

// Exact returns a as a decimal where that is no harder to read than the
// fraction. Parse reads either back as a.
func Exact(a rat.Rat) string {
	fraction := string(Append(nil, a))
	if d, ok := Decimal(a); ok && len(d) <= len(fraction)+4 {
		return d
	}
	return fraction
}

// Brief returns a for a message: Exact if that is short, else "~" and nine digits.
func Brief(a rat.Rat) string {
	if a.Bits() <= 128 {
		if s := Exact(a); len(s) <= 12 || len(s) <= 22 && !strings.Contains(s, "/") {
			return s
		}
	}
	return "~" + new(big.Float).SetPrec(64).SetRat(a.Big()).Text('g', 9)
}
