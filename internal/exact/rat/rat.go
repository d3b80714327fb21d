// Package rat provides immutable exact rationals that live in machine words
// while they fit and in math/big beyond that.
package rat

import (
	"cmp"
	"math"
	"math/big"
	"math/bits"
)

// Rat is a rational in lowest terms. The zero value is 0. Compare with Equal
// or Cmp; == does not compile.
type Rat struct {
	_    [0]func()
	n    int64  // numerator, never MinInt64; the sign alone when wide is set
	d1   uint64 // denominator minus one, below MaxInt64
	wide *wide  // set only when the value does not fit in n and d1
}

// Constants that most packages need.
var (
	Zero = Rat{}
	One  = Rat{n: 1}
)

// Int returns n.
func Int(n int64) Rat { return New(n, 1) }

// New returns n/d. It panics if d is zero.
func New(n, d int64) Rat {
	if d == 0 {
		panic("rat: zero denominator")
	}
	un, ud := magnitude(n), magnitude(d)
	g := gcd64(un, ud)
	return fromWords((n < 0) != (d < 0), u128{0, un / g}, u128{0, ud / g})
}

// Pow2 returns 2^k.
func Pow2(k int) Rat { return dyadic(false, 1, k) }

func magnitude(n int64) uint64 {
	if n < 0 {
		return -uint64(n)
	}
	return uint64(n)
}

// Sign returns -1, 0 or 1.
func (a Rat) Sign() int { return cmp.Compare(a.n, 0) }

// IsZero reports whether a is 0.
func (a Rat) IsZero() bool { return a.n == 0 }

// IsOne reports whether a is 1.
func (a Rat) IsOne() bool { return a.n == 1 && a.d1 == 0 && a.wide == nil }

// Int64 returns a if it is an integer that fits.
func (a Rat) Int64() (int64, bool) { return a.n, a.wide == nil && a.d1 == 0 }

// Words returns the numerator and the denominator, if each fits in a word.
func (a Rat) Words() (n, d int64, ok bool) { return a.n, int64(a.d1 + 1), a.wide == nil }

// Bits returns the length of the longer of numerator and denominator.
func (a Rat) Bits() int {
	if a.wide != nil {
		return max(a.wide.n.BitLen(), a.wide.d.BitLen())
	}
	return bits.Len64(magnitude(a.n) | (a.d1 + 1))
}

// Neg returns -a.
func (a Rat) Neg() Rat {
	a.n = -a.n
	return a
}

// Abs returns |a|.
func (a Rat) Abs() Rat {
	a.n = int64(magnitude(a.n))
	return a
}

// Inv returns 1/a. It panics if a is zero.
func (a Rat) Inv() Rat {
	switch {
	case a.n == 0:
		panic("rat: division by zero")
	case a.wide != nil:
		return fromReduced(a.n < 0, &a.wide.d, &a.wide.n)
	}
	return Rat{n: int64(a.Sign()) * int64(a.d1+1), d1: magnitude(a.n) - 1}
}

// Add returns a + b.
func (a Rat) Add(b Rat) Rat {
	switch {
	case b.n == 0:
		return a
	case a.n == 0:
		return b
	case a.wide != nil || b.wide != nil:
		return addWide(a, b)
	}
	// Knuth, TAOCP 4.5.1: only a factor of g = gcd(ad, bd) can cancel.
	ad, bd := a.d1+1, b.d1+1
	g := gcd64(ad, bd)
	if g != 1 {
		ad, bd = quo64(ad, g), quo64(bd, g)
	}
	t, neg := signedSum(mul64(magnitude(a.n), bd), a.n < 0, mul64(magnitude(b.n), ad), b.n < 0)
	if t == (u128{}) {
		return Zero
	}
	if h := t.gcdWord(g); h != 1 {
		t, g = t.quoWord(h), quo64(g, h)
	}
	return fromWords(neg, t, mul64(ad, bd*g))
}

// Sub returns a - b.
func (a Rat) Sub(b Rat) Rat { return a.Add(b.Neg()) }

// Mul returns a * b.
func (a Rat) Mul(b Rat) Rat {
	switch {
	case a.n == 0 || b.n == 0:
		return Zero
	case a.Abs().IsOne():
		b.n *= a.n
		return b
	case b.Abs().IsOne():
		a.n *= b.n
		return a
	case a.wide != nil || b.wide != nil:
		return mulWide(a, b, false)
	}
	an, ad, bn, bd := magnitude(a.n), a.d1+1, magnitude(b.n), b.d1+1
	if g := gcd64(an, bd); g != 1 {
		an, bd = quo64(an, g), quo64(bd, g)
	}
	if g := gcd64(bn, ad); g != 1 {
		bn, ad = quo64(bn, g), quo64(ad, g)
	}
	return fromWords((a.n < 0) != (b.n < 0), mul64(an, bn), mul64(ad, bd))
}

// Div returns a / b. It panics if b is zero.
func (a Rat) Div(b Rat) Rat {
	if b.wide != nil && a.n != 0 {
		return mulWide(a, b, true)
	}
	return a.Mul(b.Inv())
}

// Equal reports whether a = b.
func (a Rat) Equal(b Rat) bool {
	if a.n != b.n || a.d1 != b.d1 {
		return false
	}
	if a.wide == nil || b.wide == nil {
		return a.wide == b.wide
	}
	return a.wide.n.Cmp(&b.wide.n) == 0 && a.wide.d.Cmp(&b.wide.d) == 0
}

// Cmp returns the sign of a - b.
func (a Rat) Cmp(b Rat) int {
	s := a.Sign()
	if t := b.Sign(); s != t || s == 0 {
		return cmp.Compare(s, t)
	}
	if a.wide != nil || b.wide != nil {
		return s * cmpAbsWide(a, b)
	}
	return s * mul64(magnitude(a.n), b.d1+1).cmp(mul64(magnitude(b.n), a.d1+1))
}

// Less reports whether a < b.
func (a Rat) Less(b Rat) bool { return a.Cmp(b) < 0 }

// Max returns the larger of a and b.
func Max(a, b Rat) Rat {
	if a.Less(b) {
		return b
	}
	return a
}

// Min returns the smaller of a and b.
func Min(a, b Rat) Rat {
	if b.Less(a) {
		return b
	}
	return a
}

// Floor returns the largest integer that is at most a.
func (a Rat) Floor() Rat {
	n, d := a.Fraction()
	return FromInt(n.Div(n, d))
}

// Hash returns a hash that equal numbers share, the same on every run.
func (a Rat) Hash() uint64 {
	h := Mix(uint64(a.n), a.d1)
	if a.wide != nil {
		for _, part := range [][]big.Word{a.wide.n.Bits(), a.wide.d.Bits()} {
			for _, w := range part {
				h = Mix(h, uint64(w))
			}
		}
	}
	return h
}

// Mix folds v into the hash h.
func Mix(h, v uint64) uint64 {
	hi, lo := bits.Mul64(h^0x9e3779b97f4a7c15, v^0xd6e8feb86659fd93)
	return hi ^ lo
}

// FromFactors returns ±(a b)/(c d), which must be in lowest terms and not 0.
func FromFactors(neg bool, a, b, c, d uint64) Rat { return fromWords(neg, mul64(a, b), mul64(c, d)) }

// fromWords returns ±n/d, which the caller has reduced.
func fromWords(neg bool, n, d u128) Rat {
	r := Rat{n: 1}
	if n.hi|d.hi == 0 && n.lo|d.lo <= math.MaxInt64 {
		r.n, r.d1 = int64(n.lo), d.lo-1
	} else {
		r.wide = newWide(n, d)
	}
	if neg {
		r.n = -r.n
	}
	return r
}
