package rat

import (
	"math/big"
	"math/bits"
	"sync"
)

const wordsPer64 = 64 / bits.UintSize

// wide is the magnitude of a rational that outgrew one word. Up to 128 bits
// each, n and d point into inline, so the number is a single allocation.
type wide struct {
	n, d   big.Int
	inline [4 * wordsPer64]big.Word
}

func newWide(n, d u128) *wide {
	w := new(wide)
	half := len(w.inline) / 2
	w.n.SetBits(appendWords(w.inline[:0:half], n))
	w.d.SetBits(appendWords(w.inline[half:half], d))
	return w
}

func appendWords(dst []big.Word, a u128) []big.Word {
	if wordsPer64 == 1 {
		return append(dst, big.Word(a.lo), big.Word(a.hi))
	}
	return append(dst, big.Word(a.lo), big.Word(a.lo>>32), big.Word(a.hi), big.Word(a.hi>>32))
}

// toWords returns |x| if it has at most 128 bits.
func toWords(x *big.Int) (a u128, ok bool) {
	words := x.Bits()
	if len(words) > 2*wordsPer64 {
		return a, false
	}
	for i, w := range words {
		if i < wordsPer64 {
			a.lo |= uint64(w) << (i * bits.UintSize)
		} else {
			a.hi |= uint64(w) << ((i - wordsPer64) * bits.UintSize)
		}
	}
	return a, true
}

// fromReduced returns ±|n|/|d| for coprime n and d, which it copies.
func fromReduced(neg bool, n, d *big.Int) Rat {
	if n.Sign() == 0 {
		return Zero
	}
	if a, ok := toWords(n); ok {
		if b, ok := toWords(d); ok {
			return fromWords(neg, a, b)
		}
	}
	nw, dw := n.Bits(), d.Bits()
	words := append(append(make([]big.Word, 0, len(nw)+len(dw)), nw...), dw...)
	r := Rat{n: 1, wide: new(wide)}
	r.wide.n.SetBits(words[:len(nw):len(nw)])
	r.wide.d.SetBits(words[len(nw):])
	if neg {
		r.n = -1
	}
	return r
}

// scratch holds the temporaries of one wide operation.
type scratch struct{ an, ad, bn, bd, g, h, t, u, v, w, rem big.Int }

var scratches = sync.Pool{New: func() any { return new(scratch) }}

func borrow() *scratch { return scratches.Get().(*scratch) }

// parts returns |numerator| and denominator, to be read only; n and d serve as storage.
func (a Rat) parts(n, d *big.Int) (num, den *big.Int) {
	if a.wide != nil {
		return &a.wide.n, &a.wide.d
	}
	return n.SetUint64(magnitude(a.n)), d.SetUint64(a.d1 + 1)
}

func remWord(x *big.Int, m uint64) (r uint64) {
	words := x.Bits()
	for i := len(words) - 1; i >= 0; i-- {
		if wordsPer64 == 1 {
			_, r = bits.Div64(r, uint64(words[i]), m)
		} else {
			r = bits.Rem64(r>>32, r<<32|uint64(words[i]), m)
		}
	}
	return r
}

func isPow2(x *big.Int) bool { return int(x.TrailingZeroBits()) == x.BitLen()-1 }

// GCD sets z to the greatest common divisor of the nonzero a and b and returns
// it. It is big.Int.GCD with short cuts for powers of two and short operands.
func GCD(z, a, b *big.Int) *big.Int {
	if isPow2(a) || isPow2(b) {
		twos := min(a.TrailingZeroBits(), b.TrailingZeroBits())
		return z.Lsh(z.SetUint64(1), twos)
	}
	if a.BitLen() < b.BitLen() {
		a, b = b, a
	}
	y, short := toWords(b)
	if short && y.hi == 0 {
		return z.SetUint64(gcd64(remWord(a, y.lo), y.lo))
	}
	if x, ok := toWords(a); ok {
		x, xTwos := x.odd()
		y, yTwos := y.odd()
		z.SetBits(appendWords(z.Bits()[:0], gcdOdd128(x, y)))
		return z.Lsh(z, uint(min(xTwos, yTwos)))
	}
	return z.GCD(nil, nil, a, b)
}

// quo returns a/g for a positive divisor g of a, in z unless g is 1.
func (s *scratch) quo(z, a, g *big.Int) *big.Int {
	switch {
	case g.BitLen() == 1:
		return a
	case isPow2(g):
		return z.Rsh(a, g.TrailingZeroBits())
	}
	z.QuoRem(a, g, &s.rem)
	return z
}

func addWide(a, b Rat) Rat {
	s := borrow()
	defer scratches.Put(s)
	an, ad := a.parts(&s.an, &s.ad)
	bn, bd := b.parts(&s.bn, &s.bd)
	g := GCD(&s.g, ad, bd)
	aRest := s.quo(&s.u, ad, g)
	t := s.t.Mul(an, s.quo(&s.v, bd, g))
	if s.w.Mul(bn, aRest); (a.n < 0) == (b.n < 0) {
		t.Add(t, &s.w)
	} else if t.Sub(t, &s.w); t.Sign() == 0 {
		return Zero
	}
	neg := (t.Sign() < 0) != (a.n < 0)
	h := GCD(&s.h, t, g)
	d := s.w.Mul(aRest, s.quo(&s.v, bd, h))
	return fromReduced(neg, s.quo(&s.g, t, h), d)
}

func mulWide(a, b Rat, invert bool) Rat {
	s := borrow()
	defer scratches.Put(s)
	an, ad := a.parts(&s.an, &s.ad)
	bn, bd := b.parts(&s.bn, &s.bd)
	if invert {
		bn, bd = bd, bn
	}
	g, h := GCD(&s.g, an, bd), GCD(&s.h, bn, ad)
	s.t.Mul(s.quo(&s.u, an, g), s.quo(&s.v, bn, h))
	s.w.Mul(s.quo(&s.u, ad, h), s.quo(&s.v, bd, g))
	return fromReduced((a.n < 0) != (b.n < 0), &s.t, &s.w)
}

func cmpAbsWide(a, b Rat) int {
	s := borrow()
	defer scratches.Put(s)
	an, ad := a.parts(&s.an, &s.ad)
	bn, bd := b.parts(&s.bn, &s.bd)
	return s.t.Mul(an, bd).Cmp(s.u.Mul(bn, ad))
}

// FromFraction returns n/d. It panics if d is zero.
func FromFraction(n, d *big.Int) Rat {
	if d.Sign() == 0 {
		panic("rat: zero denominator")
	}
	if n.Sign() == 0 {
		return Zero
	}
	s := borrow()
	defer scratches.Put(s)
	g := GCD(&s.g, n, d)
	return fromReduced(n.Sign() != d.Sign(), s.quo(&s.t, n, g), s.quo(&s.u, d, g))
}

// FromInt returns n.
func FromInt(n *big.Int) Rat { return fromReduced(n.Sign() < 0, n, big.NewInt(1)) }

// FromBig returns a copy of r.
func FromBig(r *big.Rat) Rat { return fromReduced(r.Sign() < 0, r.Num(), r.Denom()) }

// Fraction returns fresh copies of the numerator and the positive denominator.
func (a Rat) Fraction() (n, d *big.Int) {
	n, d = new(big.Int), new(big.Int)
	a.SetFraction(n, d)
	return n, d
}

// SetFraction stores the numerator in n and the positive denominator in d.
func (a Rat) SetFraction(n, d *big.Int) {
	num, den := a.parts(n, d)
	n.Set(num)
	d.Set(den)
	if a.n < 0 {
		n.Neg(n)
	}
}

// Big returns a copy of a.
func (a Rat) Big() *big.Rat {
	// Writing through Num and Denom spares the reduction that SetFrac would repeat.
	r := big.NewRat(1, 2)
	a.SetFraction(r.Num(), r.Denom())
	return r
}

// String returns a as an integer or a fraction, such as "-5/2".
func (a Rat) String() string { return a.Big().RatString() }
