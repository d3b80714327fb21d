package lp

import (
	"math"
	"math/big"

	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/rat"
)

// intTable is an exact table: integers over one positive denominator. Every
// entry is a minor of the first table, so a pivot divides exactly (Edmonds).
type intTable struct {
	n          int
	rows       []linear.Ints
	den        big.Int
	a, b, c, d big.Int // temporaries
}

func (t *intTable) sign(i, j int) int   { return t.rows[i][j].Sign() }
func (t *intTable) aboveOne(i int) bool { return t.rows[i][t.n].Cmp(&t.den) > 0 }
func (t *intTable) at(i, j int) rat.Rat { return rat.FromFraction(&t.rows[i][j], &t.den) }

func (t *intTable) approx(i, j int) float64 {
	n, nExp := rat.Leading(&t.rows[i][j])
	d, dExp := rat.Leading(&t.den)
	const largestExp = 500 // keeps the scores that are made of the result finite
	return math.Ldexp(n/d, min(nExp-dExp, largestExp))
}

// step returns the step of row i as room / |slope|, with room in z if it is computed.
func (t *intTable) step(z *big.Int, i, j int) (room, slope *big.Int) {
	if i < 0 {
		return &t.den, &t.den
	}
	room, slope = &t.rows[i][t.n], &t.rows[i][j]
	if slope.Sign() > 0 {
		room = z.Sub(&t.den, room)
	}
	return room, slope
}

func (t *intTable) sooner(a, b, j int) int {
	aRoom, aSlope := t.step(&t.a, a, j)
	bRoom, bSlope := t.step(&t.b, b, j)
	return t.c.Mul(aRoom, bSlope).CmpAbs(t.d.Mul(bRoom, aSlope))
}

func (t *intTable) pivot(i, j int) {
	pivotRow := t.rows[i]
	size := new(big.Int).Abs(&pivotRow[j])
	positive := pivotRow[j].Sign() > 0
	pivotRow[j].Neg(&t.den)
	for k := 0; positive && k < len(pivotRow); k++ {
		pivotRow[k].Neg(&pivotRow[k])
	}
	for r, row := range t.rows {
		if r == i {
			continue
		}
		factor := t.c.Set(&row[j])
		row[j].SetInt64(0)
		for k := range row {
			t.a.Mul(&row[k], size).Add(&t.a, t.b.Mul(factor, &pivotRow[k]))
			row[k].QuoRem(&t.a, &t.den, &t.d)
		}
	}
	t.den.Set(size)
}

func (t *intTable) flipColumn(j int, k kind) {
	for _, row := range t.rows {
		if k == unit {
			row[t.n].Add(&row[t.n], &row[j])
		}
		row[j].Neg(&row[j])
	}
}

func (t *intTable) flipRow(i int) {
	t.rows[i] = t.rows[i].Neg()
	t.rows[i][t.n].Add(&t.rows[i][t.n], &t.den)
}

// floats returns t with each row scaled to entries of at most 1.
func (t *intTable) floats() *floatTable {
	f := &floatTable{t.n, make([]float64, len(t.rows)*(t.n+1))}
	for i, row := range t.rows {
		row.Floats(f.row(i))
	}
	return f
}
