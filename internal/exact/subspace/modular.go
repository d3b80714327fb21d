package subspace

import (
	"math/big"
	"math/bits"

	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/rat"
)

// Modular is the span of the linear parts of forms modulo a prime, where long
// numbers cost nothing. What is independent in it is independent; the converse
// fails with a chance near 2^-61, so it may only guide. The zero value is empty.
type Modular struct {
	rows     map[int][]residue // by their last variable, which has coefficient 1
	inverses map[uint64]uint64
}

// residue is one term of a row.
type residue struct {
	v     int
	value uint64
}

// prime is a Mersenne prime, so that a product is reduced by a shift and an addition.
const prime = 1<<61 - 1

func mulMod(a, b uint64) uint64 {
	hi, lo := bits.Mul64(a, b)
	return AddResidues(hi<<3|lo>>61, lo&prime)
}

// AddResidues returns a + b modulo the prime.
func AddResidues(a, b uint64) uint64 {
	a += b
	if a >= prime {
		a -= prime
	}
	return a
}

// inverse returns 1/a, which by Fermat's little theorem is a^(prime-2).
func (s *Modular) inverse(a uint64) uint64 {
	if a == 1 {
		return 1
	}
	if r, ok := s.inverses[a]; ok {
		return r
	}
	r := uint64(1)
	power := a
	for e := uint64(prime - 2); e > 0; e >>= 1 {
		if e&1 == 1 {
			r = mulMod(r, power)
		}
		power = mulMod(power, power)
	}
	if s.inverses == nil {
		s.inverses = map[uint64]uint64{}
	}
	s.inverses[a] = r
	return r
}

// residuesOf returns the numerator and the denominator of x modulo the prime.
func residuesOf(x rat.Rat) (n, d uint64) {
	if num, den, ok := x.Words(); ok {
		return uint64(num%prime+prime) % prime, uint64(den % prime)
	}
	num, den := x.Fraction()
	p := big.NewInt(prime)
	return num.Mod(num, p).Uint64(), den.Mod(den, p).Uint64()
}

// residues returns the terms of f, or none if the prime divides a denominator.
func (s *Modular) residues(f linear.Form) []residue {
	row := make([]residue, 0, len(f.Terms))
	for _, t := range f.Terms {
		n, d := residuesOf(t.Coef)
		if d == 0 {
			return nil
		}
		if n != 0 {
			row = append(row, residue{t.Var, mulMod(n, s.inverse(d))})
		}
	}
	return row
}

// reduce eliminates the last variable of f for as long as there is a row for it.
func (s *Modular) reduce(f linear.Form) []residue {
	row := s.residues(f)
	var spare []residue
	for len(row) > 0 {
		last := row[len(row)-1]
		pivot, ok := s.rows[last.v]
		if !ok {
			break
		}
		merged := spare[:0]
		rest := row
		for _, r := range pivot {
			for ; rest[0].v < r.v; rest = rest[1:] {
				merged = append(merged, rest[0])
			}
			r.value = mulMod(r.value, prime-last.value)
			if rest[0].v == r.v {
				r.value = AddResidues(r.value, rest[0].value)
				rest = rest[1:]
			}
			if r.value != 0 {
				merged = append(merged, r)
			}
		}
		row, spare = merged, row
	}
	return row
}

// Rank returns the number of independent forms added.
func (s *Modular) Rank() int { return len(s.rows) }

// Contains reports whether f lies in the span.
func (s *Modular) Contains(f linear.Form) bool { return len(s.reduce(f)) == 0 }

// Add adds f if it is independent, and reports whether it was.
func (s *Modular) Add(f linear.Form) bool {
	row := s.reduce(f)
	if len(row) == 0 {
		return false
	}
	last := row[len(row)-1]
	scale := s.inverse(last.value)
	for i := range row {
		row[i].value = mulMod(row[i].value, scale)
	}
	if s.rows == nil {
		s.rows = map[int][]residue{}
	}
	s.rows[last.v] = row
	return true
}

// RankAtLeast returns a lower bound on the rank of the linear parts of forms, which is almost always the rank itself.
func RankAtLeast(forms []linear.Form) int {
	variables := map[int]bool{}
	for _, f := range forms {
		for _, t := range f.Terms {
			variables[t.Var] = true
		}
	}
	var s Modular
	for i := 0; i < len(forms) && s.Rank() < len(variables); i++ {
		s.Add(forms[i])
	}
	return s.Rank()
}

// Residue returns x modulo the prime.
func (s *Modular) Residue(x rat.Rat) uint64 {
	n, d := residuesOf(x)
	return mulMod(n, s.inverse(d))
}
