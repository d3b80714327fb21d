package lp

import (
	"cmp"
	"math"

	"github.com/hinge-relu/hinge/internal/exact/interval"
)

// floatTable is a table in float64. It only proposes; nothing trusts it.
type floatTable struct {
	n     int
	cells []float64
}

const tolerance = 1e-12

func (t *floatTable) row(i int) []float64     { return t.cells[i*(t.n+1):][:t.n+1] }
func (t *floatTable) approx(i, j int) float64 { return t.cells[i*(t.n+1)+j] }
func (t *floatTable) aboveOne(i int) bool     { return t.approx(i, t.n) > 1+tolerance }

func (t *floatTable) sign(i, j int) int {
	switch v := t.approx(i, j); {
	case v > tolerance:
		return 1
	case v < -tolerance:
		return -1
	}
	return 0
}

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
		if factor := row[j]; r != i && factor != 0 {
			row[j] = 0
			for k, p := range pivotRow {
				row[k] += factor * p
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

func newGuide(t *floatTable, m int, kinds []kind) *simplex {
	s := newSimplex(t, m, kinds)
	s.limit = 20 * (m + len(kinds) + 1)
	return s
}

// Guess maximises the objective over the finite box and rows >= margin,
// in floating point. Rows and objective hold one coefficient per variable, then
// a constant, and margin is relative to the sum of a row's magnitudes. It
// returns a point, and one multiplier per row for the bound
// objective <= objective + sum of multiplier * row. Neither is proved.
func Guess(box []interval.Float, rows [][]float64, objective []float64, margin float64) (point, multipliers []float64) {
	n, m := len(box), len(rows)
	t := &floatTable{n, make([]float64, (m+1)*(n+1))}
	kinds, scales := make([]kind, n), make([]float64, m+1)
	for i := range m + 1 {
		from, to, size := objective, t.row(i), 0.0
		if i < m {
			from = rows[i]
		}
		to[n] = from[n]
		for j := range n {
			to[j], kinds[j] = from[j]*(box[j].Hi-box[j].Lo), unit
			to[n] += from[j] * box[j].Lo
			size += math.Abs(to[j])
		}
		scales[i] = 1 / (size + 1e-300)
		for j := range to {
			to[j] *= scales[i]
		}
		to[n] -= margin
	}
	s := newGuide(t, m, kinds)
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
	point, multipliers = values[:n], make([]float64, m)
	for j, v := range point {
		if s.flipped[j] {
			v = 1 - v
		}
		point[j] = min(max(box[j].Lo+v*(box[j].Hi-box[j].Lo), box[j].Lo), box[j].Hi)
	}
	for j, v := range s.nonbasic {
		if v >= n && t.approx(m, j) < 0 {
			multipliers[v-n] = -t.approx(m, j) * scales[v-n] / scales[m]
		}
	}
	return point, multipliers
}
