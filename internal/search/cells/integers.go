package cells

import (
	"math/big"
	"math/bits"

	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/rat"
)

// vectorSum adds up multiples of integer vectors. Laws are a few words long, so working on the
// words takes a third of the time that one Mul and one Add of math/big for each entry take.
type vectorSum struct {
	words []big.Word // by entry: the total of the positive products, then that of the negative ones
	width int        // of one total
}

// reset starts a sum whose products have at most the given number of words.
func (s *vectorSum) reset(entries, words int) {
	s.width = words + 1 // for the carries
	s.words = resize(s.words, 2*entries*s.width)
	clear(s.words)
}

// add adds c v.
func (s *vectorSum) add(c *big.Int, v linear.Ints) {
	sign := c.Sign()
	for shift, factor := range c.Bits() {
		for k := range v {
			negative := (1 - sign*v[k].Sign()) >> 1
			addMultiple(s.words[(2*k+negative)*s.width+shift:], v[k].Bits(), uint(factor))
		}
	}
}

// addMultiple adds factor times x to total, which has room for the result.
func addMultiple(total, x []big.Word, factor uint) {
	var carry uint
	low := total[:len(x)]
	for i, word := range x {
		hi, lo := bits.Mul(uint(word), factor)
		lo, first := bits.Add(lo, uint(low[i]), 0)
		hi, _ = bits.Add(hi, 0, first)
		lo, second := bits.Add(lo, carry, 0)
		carry, _ = bits.Add(hi, 0, second)
		low[i] = big.Word(lo)
	}
	for i := len(x); carry != 0; i++ {
		var word uint
		word, carry = bits.Add(uint(total[i]), carry, 0)
		total[i] = big.Word(word)
	}
}

// store sets v to the sum.
func (s *vectorSum) store(v linear.Ints) {
	var positive, negative big.Int
	for k := range v {
		totals := s.words[2*k*s.width:]
		v[k].Sub(positive.SetBits(totals[:s.width]), negative.SetBits(totals[s.width:2*s.width]))
	}
}

// denominator is a positive integer with its small prime factors known. Weights are floats or
// decimals, so mostly there are no others, and a fraction over it reduces without a long gcd.
type denominator struct {
	value  big.Int
	primes []primePower // the odd ones
	rest   big.Int      // odd, and without small prime factors
}

type primePower struct {
	prime    uint
	exponent int
	chunk    uint // the largest power of prime that fits in a word
}

// smallPrimes is the end of trial division. It covers decimals and simple fractions.
const smallPrimes = 100

func newDenominator(value *big.Int) *denominator {
	d := &denominator{}
	d.value.Set(value)
	d.rest.Rsh(value, value.TrailingZeroBits())
	var quotient, divisor big.Int
	for prime := uint(3); prime < smallPrimes; prime += 2 {
		p := primePower{prime: prime, chunk: prime}
		for remainder(&d.rest, prime) == 0 {
			d.rest.Set(quotient.Quo(&d.rest, divisor.SetUint64(uint64(prime))))
			p.exponent++
		}
		for p.chunk <= ^uint(0)/prime {
			p.chunk *= prime
		}
		if p.exponent > 0 {
			d.primes = append(d.primes, p)
		}
	}
	return d
}

func remainder(x *big.Int, m uint) (r uint) {
	words := x.Bits()
	for i := len(words) - 1; i >= 0; i-- {
		_, r = bits.Div(r, uint(words[i]), m)
	}
	return r
}

// reducer is the scratch space for bringing fractions to lowest terms.
type reducer struct {
	fraction     *big.Rat
	common, left big.Int
}

// reduce returns n/d.
func (r *reducer) reduce(n *big.Int, d *denominator) rat.Rat {
	if n.Sign() == 0 {
		return rat.Zero
	}
	if r.fraction == nil {
		r.fraction = big.NewRat(1, 2) // not an integer, so that Denom is a reference
	}
	twos := min(n.TrailingZeroBits(), d.value.TrailingZeroBits())
	num, den := r.fraction.Num().Rsh(n, twos), r.fraction.Denom().Rsh(&d.value, twos)
	cancel := func(common *big.Int) {
		if common.BitLen() > 1 {
			num.QuoRem(num, common, &r.left)
			den.QuoRem(den, common, &r.left)
		}
	}
	for _, p := range d.primes {
		for power, left := p.chunk, p.exponent; power == p.chunk; {
			low := remainder(num, p.chunk)
			for power = 1; power < p.chunk && left > 0 && low%p.prime == 0; left-- {
				power *= p.prime
				low /= p.prime
			}
			cancel(r.common.SetUint64(uint64(power)))
		}
	}
	if d.rest.BitLen() > 1 {
		cancel(rat.GCD(&r.common, num, &d.rest))
	}
	return rat.FromBig(r.fraction)
}
