package rat

import (
	"math"
	"math/big"
	"math/bits"
)

// FromFloat returns the exact value of f. It panics unless f is finite.
func FromFloat(f float64) Rat {
	if !Finite(f) {
		panic("rat: not a finite number")
	}
	if f == 0 {
		return Zero
	}
	frac, exp := math.Frexp(math.Abs(f))
	return dyadic(f < 0, uint64(frac*(1<<53)), exp-53)
}

// dyadic returns ±m * 2^exp for m > 0.
func dyadic(neg bool, m uint64, exp int) Rat {
	twos := bits.TrailingZeros64(m)
	m, exp = m>>twos, exp+twos
	switch {
	case 0 <= exp && exp < 64:
		return fromWords(neg, mul64(m, 1<<exp), u128{0, 1})
	case -64 < exp && exp < 0:
		return fromWords(neg, u128{0, m}, u128{0, 1 << -exp})
	}
	n, d := new(big.Int).SetUint64(m), big.NewInt(1)
	return fromReduced(neg, n.Lsh(n, uint(max(exp, 0))), d.Lsh(d, uint(max(-exp, 0))))
}

// Float64 returns the nearest float64, ties to even; ±Inf on overflow.
func (a Rat) Float64() float64 {
	if a.wide == nil && (magnitude(a.n)|a.d1)>>53 == 0 {
		return float64(a.n) / float64(a.d1+1)
	}
	return a.Round(53, -1074)
}

// Approx returns a float64 with a relative error below 2^-51, plus 2^-1074 on
// underflow, or ±Inf on overflow. It is quicker than Float64.
func (a Rat) Approx() float64 {
	if a.wide == nil {
		return float64(a.n) / float64(a.d1+1)
	}
	n, nExp := Leading(&a.wide.n)
	d, dExp := Leading(&a.wide.d)
	return math.Ldexp(float64(a.n)*n/d, nExp-dExp)
}

// Beyond returns what a has beyond f, which is its Approx, as nearly as Approx would. It is NaN after an overflow.
func (a Rat) Beyond(f float64) float64 {
	n, d := float64(a.n), float64(a.d1+1)
	switch {
	case a.wide == nil && magnitude(a.n) < 1<<53 && d < 1<<63 && uint64(d) == a.d1+1:
		return math.FMA(-f, d, n) / d // the remainder of a division is a float
	case !Finite(f):
		return math.NaN()
	}
	return a.Sub(FromFloat(f)).Approx()
}

// Leading returns f and exp with x = f * 2^exp up to a relative error below
// 2^-53 + 2^-63, and |f| <= 2^64.
func Leading(x *big.Int) (f float64, exp int) {
	words := x.Bits()
	exp = max(x.BitLen()-64, 0)
	var top uint64
	for i := exp / bits.UintSize; i < len(words); i++ {
		if at := i*bits.UintSize - exp; at < 0 {
			top |= uint64(words[i]) >> -at
		} else {
			top |= uint64(words[i]) << at
		}
	}
	return float64(x.Sign()) * float64(top), exp
}

// FloatAbove returns a float64 that is at least a, and close to it.
func (a Rat) FloatAbove() float64 {
	f := a.Float64()
	if math.IsInf(f, -1) || !math.IsInf(f, 1) && FromFloat(f).Less(a) {
		return math.Nextafter(f, math.Inf(1))
	}
	return f
}

// FloatBelow returns a float64 that is at most a, and close to it.
func (a Rat) FloatBelow() float64 { return 0 - a.Neg().FloatAbove() }

// Log2 returns an integer within 1 of log2|a|, or 0 for 0.
func (a Rat) Log2() int {
	switch {
	case a.wide != nil:
		return a.wide.n.BitLen() - a.wide.d.BitLen()
	case a.n == 0:
		return 0
	}
	return bits.Len64(magnitude(a.n)) - bits.Len64(a.d1+1)
}

// Round rounds the nonzero a to precision bits, the last of them worth at least 2^minExp.
func (a Rat) Round(precision, minExp int) float64 {
	s := borrow()
	defer scratches.Put(s)
	n, d := a.parts(&s.an, &s.ad)
	exp := a.Log2() - 62 // the quotient gets 62 or 63 bits
	s.t.Lsh(n, uint(max(-exp, 0)))
	s.u.Lsh(d, uint(max(exp, 0)))
	s.v.QuoRem(&s.t, &s.u, &s.rem)
	q := s.v.Uint64()
	if s.rem.Sign() != 0 {
		q |= 1
	}
	drop := max(bits.Len64(q)-precision, minExp-exp)
	if drop > 63 {
		return 0
	}
	m, rest, half := q>>drop, q&(1<<drop-1), uint64(1)<<(drop-1)
	if rest > half || rest == half && m&1 == 1 {
		m++
	}
	return float64(a.Sign()) * math.Ldexp(float64(m), exp+drop)
}

// Finite reports whether x is neither infinite nor NaN, and so is a rational.
func Finite(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }
