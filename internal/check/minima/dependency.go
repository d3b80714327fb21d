package minima

import (
	"math"
	"math/bits"

	"github.com/hinge-relu/hinge/internal/check/double"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/rat"
)

// dependencies finds affine dependencies among the gradients of laws.
//
// If sum a_j law_j is a constant c >= 0 and sum a_j = 0, then the largest law with
// a_j > 0 is at least the smallest with a_j < 0. For c = 0 both signs would do, and
// the lowest-numbered law gets the positive one, which keeps all choices consistent.
type dependencies struct {
	rank   int           // of the vectors (1, gradient)
	rows   []linear.Ints // per law, a positive multiple of: rank of those coordinates, then its constant
	floats [][]float64
	pairs  [][]double.Number
	known  map[monomial]relation
	minors [1 << 9]double.Number // scratch: determinants
	masses [1 << 9]float64       // scratch: the same sums without signs
}

func newDependencies(laws []linear.Form, dim int) *dependencies {
	var span linear.Echelon
	full := make([]linear.Ints, len(laws))
	for j, law := range laws {
		full[j], _ = linear.CommonDenominator(append(append([]rat.Rat{rat.One}, law.Dense(dim)...), law.Const))
		if span.Rank() <= dim {
			span.Add(full[j][:dim+1])
		}
	}
	_, columns := span.Rows()
	d := &dependencies{rank: len(columns), known: map[monomial]relation{}}
	for _, v := range full {
		row, floats := make(linear.Ints, d.rank+1), make([]float64, d.rank+1)
		for k, column := range append(columns[:d.rank:d.rank], dim+1) {
			row[k].Set(&v[column])
		}
		row.Floats(floats)
		pairs := make([]double.Number, d.rank+1)
		double.Round(pairs, row)
		d.rows, d.floats, d.pairs = append(d.rows, row), append(d.floats, floats), append(d.pairs, pairs)
	}
	return d
}

// among returns the relation among the n laws of m, all but one of which are known to be independent.
func (d *dependencies) among(m monomial, n int) relation {
	if r, sure := d.filter(m, n, false); sure {
		return r
	}
	r, ok := d.filter(m, n, true)
	if !ok {
		r, ok = d.known[m]
	}
	if !ok {
		if len(d.known) > 1<<22 {
			clear(d.known)
		}
		r = d.exactly(m, n)
		d.known[m] = r
	}
	return r
}

// filter decides by the minors of the first n columns, in floats or, for laws that are nearly dependent, in pairs.
//
// Each minor is expanded along its last column. Entries are at most 1 in size and
// within 2^-52 of their own, so a minor of order n <= 9 is off by less than
// 128 * 2^-53 times the same expansion of magnitudes, plus what underflow loses.
// In pairs that share is 9 double.Error, and the entries' own errors add at most 9 * 9! * 2^-106.
func (d *dependencies) filter(m monomial, n int, inPairs bool) (r relation, sure bool) {
	if n > 9 {
		return r, false
	}
	all, minors, masses := 1<<n-1, &d.minors, &d.masses
	minors[0].Hi, masses[0] = 1, 1
	for set := 1; set <= all; set++ {
		column, minor, mass := bits.OnesCount(uint(set))-1, double.Number{}, 0.0
		for rest := set; rest != 0; rest &= rest - 1 {
			law, others := m[bits.TrailingZeros(uint(rest))]-1, set&^(rest&-rest)
			minor = double.Number{Hi: -minor.Hi, Lo: -minor.Lo}
			mass += float64(math.Abs(d.floats[law][column]) * masses[others])
			if inPairs {
				minor.AddProduct(d.pairs[law][column], minors[others])
			} else {
				minor.Hi += float64(d.floats[law][column] * minors[others].Hi)
			}
		}
		minors[set], masses[set] = minor.Tidy(), mass
	}
	sign := func(set int) int {
		size, mass := math.Abs(minors[set].Hi), masses[set]
		if inPairs && size > float64(mass*16*double.Error)+0x1p-84 ||
			!inPairs && size > float64(mass*0x1p-46)+0x1p-1000 {
			return int(math.Copysign(1, minors[set].Hi))
		}
		return 0
	}
	constant := sign(all)
	if n <= d.rank || constant == 0 {
		return r, constant != 0
	}
	for i := range n { // the cofactors of the last column are the dependency, and the determinant its constant
		cofactor := sign(all&^(1<<i)) * (1 - (n-1-i)%2*2)
		if cofactor == 0 {
			return r, false
		}
		r.include(i, cofactor*constant)
	}
	return r, true
}

func (d *dependencies) exactly(m monomial, n int) (r relation) {
	column := func(k int) linear.Ints {
		v := make(linear.Ints, n)
		for i := range v {
			v[i] = d.rows[m[i]-1][k]
		}
		return v
	}
	var e linear.Echelon
	for k := 0; k < d.rank && e.Rank() < n; k++ {
		e.Add(column(k))
	}
	if e.Rank() == n {
		return r
	}
	weights := e.Kernel(n)[0]
	sign := weights.Dot(column(d.rank)).Sign()
	for i := range weights {
		if sign == 0 {
			sign = weights[i].Sign()
		}
		r.include(i, sign*weights[i].Sign())
	}
	return r
}
