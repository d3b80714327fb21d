package linear

import (
	"math"
	"math/big"

	"github.com/hinge-relu/hinge/internal/exact/rat"
)

// Ints is a dense vector of integers in homogeneous coordinates. As a plane,
// its last entry is the constant. As a generator, its last entry is the
// denominator of a point, or 0 for a direction.
type Ints []big.Int

// Integers returns the coefficients and constant of f, a form of n variables,
// as integers over their least common denominator.
func (f Form) Integers(n int) (v Ints, den *big.Int) {
	return CommonDenominator(append(f.Dense(n), f.Const))
}

// CommonDenominator returns x as integers over their least common denominator.
func CommonDenominator(x []rat.Rat) (v Ints, den *big.Int) {
	v, den = make(Ints, len(x)), big.NewInt(1)
	dens := make(Ints, len(x))
	var t big.Int
	for i, r := range x {
		if !r.IsZero() {
			r.SetFraction(&v[i], &dens[i])
			LCM(den, &dens[i])
		}
	}
	for i := range v {
		if v[i].Sign() != 0 && dens[i].Cmp(den) != 0 {
			v[i].Mul(&v[i], t.Quo(den, &dens[i]))
		}
	}
	return v, den
}

// LCM replaces the positive z by its least common multiple with the positive d.
func LCM(z, d *big.Int) {
	var g big.Int
	if rat.GCD(&g, z, d).Cmp(d) != 0 {
		z.Mul(z, g.Quo(d, &g))
	}
}

// Dot returns v·w.
func (v Ints) Dot(w Ints) *big.Int {
	var sum, t big.Int
	for i := range v {
		sum.Add(&sum, t.Mul(&v[i], &w[i]))
	}
	return &sum
}

// Mix returns a v - b w.
func Mix(a *big.Int, v Ints, b *big.Int, w Ints) Ints {
	out := make(Ints, len(v))
	var t big.Int
	for i := range out {
		out[i].Mul(a, &v[i]).Sub(&out[i], t.Mul(b, &w[i]))
	}
	return out
}

// Neg returns -v.
func (v Ints) Neg() Ints {
	out := make(Ints, len(v))
	for i := range out {
		out[i].Neg(&v[i])
	}
	return out
}

// Reduce divides v in place by the greatest common divisor of its entries, and returns it.
func (v Ints) Reduce() Ints {
	var g, t big.Int
	for i := range v {
		switch {
		case v[i].Sign() == 0:
		case g.Sign() == 0:
			g.Abs(&v[i])
		default:
			g.Set(rat.GCD(&t, &g, &v[i]))
		}
	}
	if g.BitLen() > 1 {
		for i := range v {
			v[i].Quo(&v[i], &g)
		}
	}
	return v
}

// Shorten returns v divided by a positive number that is likely to be a common factor, or else reduced in place.
func (v Ints) Shorten(factor *big.Int) Ints {
	quotients := make(Ints, len(v))
	var remainder big.Int
	for i := range v {
		if quotients[i].QuoRem(&v[i], factor, &remainder); remainder.Sign() != 0 {
			return v.Reduce()
		}
	}
	return quotients
}

// Floats stores in dst a positive multiple of v whose entries are at most 1 in
// size, each with a relative error below 2^-52 plus 2^-1074.
func (v Ints) Floats(dst []float64) {
	top := 0
	for i := range v {
		top = max(top, v[i].BitLen())
	}
	for i := range v {
		f, exp := rat.Leading(&v[i])
		dst[i] = math.Ldexp(f, exp-top)
	}
}

// Echelon keeps linearly independent integer vectors in reduced row echelon
// form, by Bareiss's elimination, in which every division is exact. The zero value is empty.
type Echelon struct {
	rows   []Ints
	pivots []int
}

// Rank returns the number of independent vectors added.
func (e *Echelon) Rank() int { return len(e.rows) }

// det returns the entry that every row has in its own pivot column.
func (e *Echelon) det() *big.Int {
	if len(e.rows) == 0 {
		return big.NewInt(1)
	}
	return &e.rows[0][e.pivots[0]]
}

// Add adds v if it is independent of the vectors so far, and reports whether it was.
func (e *Echelon) Add(v Ints) bool {
	det, row, pivot := new(big.Int).Set(e.det()), make(Ints, len(v)), -1
	used := make([]bool, len(v))
	for _, p := range e.pivots {
		used[p] = true
	}
	var t, u, rem big.Int
	for j := range row {
		if used[j] {
			continue
		}
		row[j].Mul(det, &v[j])
		for i, p := range e.pivots {
			row[j].Sub(&row[j], t.Mul(&v[p], &e.rows[i][j]))
		}
		if pivot < 0 && row[j].Sign() != 0 {
			pivot = j
		}
	}
	if pivot < 0 {
		return false
	}
	for i, old := range e.rows {
		for j := range old {
			if !used[j] && j != pivot {
				t.Mul(&old[j], &row[pivot]).Sub(&t, u.Mul(&old[pivot], &row[j]))
				old[j].QuoRem(&t, det, &rem)
			}
		}
		old[e.pivots[i]].Set(&row[pivot])
		old[pivot].SetInt64(0)
	}
	e.rows, e.pivots = append(e.rows, row), append(e.pivots, pivot)
	return true
}

// Rows returns the reduced rows, which the caller must not change, and their pivot columns.
func (e *Echelon) Rows() (rows []Ints, pivots []int) { return e.rows, e.pivots }

// Kernel returns a basis of the vectors of length n that are orthogonal to all those added.
func (e *Echelon) Kernel(n int) []Ints {
	used := make([]bool, n)
	for _, p := range e.pivots {
		used[p] = true
	}
	var basis []Ints
	for free := range n {
		if used[free] {
			continue
		}
		v := make(Ints, n)
		v[free].Set(e.det())
		for i, p := range e.pivots {
			v[p].Neg(&e.rows[i][free])
		}
		basis = append(basis, v)
	}
	return basis
}
