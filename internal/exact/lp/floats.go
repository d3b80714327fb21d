package lp

import (
	"cmp"
	"math"
	"slices"

	"github.com/hinge-relu/hinge/internal/exact/interval"
)

// floatTable is a table in float64. It only proposes; nothing trusts it.
type floatTable struct {
	n     int
	cells []float64
}

// tolerance is what counts as 0 in rows whose entries are about 1: some thousands of roundings.
const tolerance = 1e-12

func (t *floatTable) row(i int) []float64     { return t.cells[i*(t.n+1):][:t.n+1] }
func (t *floatTable) approx(i, j int) float64 { return t.cells[i*(t.n+1)+j] }
func (t *floatTable) aboveOne(i int) bool     { return t.approx(i, t.n) > 1+tolerance }

func (t *floatTable) sign(i, j int) int {
	v := t.approx(i, j)
	switch {
	case v > tolerance:
		return 1
	case v < -tolerance:
		return -1
	}
	return 0
}

// step returns how far nonbasic j can grow before row i reaches a bound.
func (t *floatTable) step(i, j int) float64 {
	if i < 0 {
		return 1
	}
	slope, room := t.approx(i, j), t.approx(i, t.n)
	if slope > 0 {
		room = 1 - room
	}
	return max(room, 0) / math.Abs(slope)
}

func (t *floatTable) sooner(a, b, j int) int { return cmp.Compare(t.step(a, j), t.step(b, j)) }

func (t *floatTable) pivot(i, j int) {
	pivotRow := t.row(i)
	scale := -1 / pivotRow[j]
	pivotRow[j] = -1
	for k := range pivotRow {
		pivotRow[k] *= scale
	}
	for r := range len(t.cells) / (t.n + 1) {
		row := t.row(r)[:len(pivotRow)]
		factor := row[j]
		if r != i && factor != 0 {
			row[j] = 0
			for k, p := range pivotRow {
				row[k] += float64(factor * p)
			}
		}
	}
}

func (t *floatTable) flipColumn(j int, k kind) {
	for at := 0; at < len(t.cells); at += t.n + 1 {
		if k == unit {
			t.cells[at+t.n] += t.cells[at+j]
		}
		t.cells[at+j] = -t.cells[at+j]
	}
}

func (t *floatTable) flipRow(i int) {
	row := t.row(i)
	for k := range row {
		row[k] = -row[k]
	}
	row[t.n]++
}

// newGuide returns the simplex method on floats, which gives up where rounding may have made it cycle.
func newGuide(t *floatTable, m int, kinds []kind) *simplex {
	const pivotsPerVariable = 20 // several times the point at which Bland's rule takes over
	s := newSimplex(t, m, kinds)
	s.limit = pivotsPerVariable * (m + len(kinds) + 1)
	return s
}

// setRow writes a row over a box as row i, in variables that run from 0 to 1 and with magnitudes that add up to 1.
// It returns the factor that this took.
func (t *floatTable) setRow(i int, from []float64, box []interval.Float) (scale float64) {
	const tiny = 1e-300 // keeps the factor finite for a constant row
	to := t.row(i)
	to[t.n] = from[t.n]
	size := 0.0
	for j, side := range box {
		to[j] = from[j] * (side.Hi - side.Lo)
		to[t.n] += float64(from[j] * side.Lo)
		size += math.Abs(to[j])
	}
	scale = 1 / (size + tiny)
	for j := range to {
		to[j] *= scale
	}
	return scale
}

// Guess maximises the objective over the finite box and rows >= margin,
// in floating point. Rows and objective hold one coefficient per variable, then
// a constant, and margin is relative to the sum of a row's magnitudes. It
// returns a point, and one multiplier per row for the bound
// objective <= objective + sum of multiplier * row. Neither is proved.
func Guess(
	box []interval.Float, rows [][]float64, objective []float64, margin float64,
) (point, multipliers []float64) {
	n, m := len(box), len(rows)
	t := &floatTable{n, make([]float64, (m+1)*(n+1))}
	scales := make([]float64, m+1)
	for i := range scales {
		from := objective
		if i < m {
			from = rows[i]
		}
		scales[i] = t.setRow(i, from, box)
		t.row(i)[n] -= margin
	}
	s := newGuide(t, m, slices.Repeat([]kind{unit}, n))
	for j := range n {
		if t.approx(m, j) > 0 {
			s.flipNonbasic(j)
		}
	}
	s.solve()
	values := make([]float64, n+m)
	for i, v := range s.basic {
		values[v] = t.approx(i, n)
	}
	point = values[:n]
	for j, v := range point {
		if s.flipped[j] {
			v = 1 - v
		}
		point[j] = min(max(box[j].Lo+float64(v*(box[j].Hi-box[j].Lo)), box[j].Lo), box[j].Hi)
	}
	multipliers = make([]float64, m)
	for j, v := range s.nonbasic {
		if v >= n && t.approx(m, j) < 0 {
			multipliers[v-n] = -t.approx(m, j) * scales[v-n] / scales[m]
		}
	}
	return point, multipliers
}
