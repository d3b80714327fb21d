package rat

import (
	"cmp"
	"math/bits"
)

// u128 is an unsigned integer of two words.
type u128 struct{ hi, lo uint64 }

func mul64(a, b uint64) u128 {
	hi, lo := bits.Mul64(a, b)
	return u128{hi, lo}
}

// quo64 returns a/b. A 64-bit division takes several times as long as a shift
// or a 32-bit one on many processors.
func quo64(a, b uint64) uint64 {
	switch {
	case b&(b-1) == 0:
		return a >> (bits.TrailingZeros64(b) & 63)
	case (a|b)>>32 == 0:
		return uint64(uint32(a) / uint32(b))
	}
	return a / b
}

func (a u128) cmp(b u128) int {
	if a.hi != b.hi {
		return cmp.Compare(a.hi, b.hi)
	}
	return cmp.Compare(a.lo, b.lo)
}

func (a u128) sub(b u128) u128 {
	lo, borrow := bits.Sub64(a.lo, b.lo, 0)
	return u128{a.hi - b.hi - borrow, lo}
}

// signedSum adds two signed magnitudes below 2^127.
func signedSum(a u128, aNeg bool, b u128, bNeg bool) (sum u128, neg bool) {
	switch {
	case aNeg == bNeg:
		lo, carry := bits.Add64(a.lo, b.lo, 0)
		return u128{a.hi + b.hi + carry, lo}, aNeg
	case a.cmp(b) >= 0:
		return a.sub(b), aNeg
	}
	return b.sub(a), bNeg
}

func (a u128) quoWord(w uint64) u128 {
	if a.hi == 0 {
		return u128{0, quo64(a.lo, w)}
	}
	lo, _ := bits.Div64(a.hi%w, a.lo, w)
	return u128{a.hi / w, lo}
}

func (a u128) gcdWord(w uint64) uint64 {
	if a.hi == 0 || w&(w-1) == 0 {
		return gcd64(a.lo, w)
	}
	return gcd64(bits.Rem64(a.hi, a.lo, w), w)
}

// odd divides the nonzero a by the largest power of two that it holds.
func (a u128) odd() (u128, int) {
	if a.lo == 0 {
		k := bits.TrailingZeros64(a.hi)
		return u128{0, a.hi >> k}, 64 + k
	}
	k := bits.TrailingZeros64(a.lo)
	return u128{a.hi >> k, a.lo>>k | a.hi<<(64-k)}, k
}

// gcd64 is Stein's binary algorithm, after one division if the sizes differ widely.
func gcd64(a, b uint64) uint64 {
	a, b = max(a, b), min(a, b)
	switch {
	case b == 1 || a == b:
		return b
	case b == 0:
		return a
	}
	twos := bits.TrailingZeros64(a|b) & 63
	a >>= bits.TrailingZeros64(a) & 63
	b >>= bits.TrailingZeros64(b) & 63
	a, b = max(a, b), min(a, b)
	if b == 1 {
		return 1 << twos
	}
	if a>>6 > b {
		if a -= quo64(a, b) * b; a == 0 {
			return b << twos
		}
		a >>= bits.TrailingZeros64(a) & 63
	}
	for a != b {
		shift := bits.TrailingZeros64(a-b) & 63
		a, b = (max(a, b)-min(a, b))>>shift, min(a, b)
	}
	return a << twos
}

// gcdOdd128 returns the greatest common divisor of two odd numbers.
func gcdOdd128(a, b u128) u128 {
	for {
		if a.cmp(b) < 0 {
			a, b = b, a
		}
		if b.hi == 0 {
			return u128{0, a.gcdWord(b.lo)}
		}
		if a == b {
			return a
		}
		a, _ = a.sub(b).odd()
	}
}
