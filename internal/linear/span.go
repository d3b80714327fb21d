package linear

import "math/bits"

// Span keeps a basis of the linear parts of sparse forms, and writes other
// forms in terms of it. The zero value is empty.
type Span struct {
	Basis []Form          // the independent forms, as they were added
	rows  map[int]spanRow // by their last variable, which has coefficient 1
}

// spanRow is an eliminated form, and the same as a form of the numbers in Basis.
type spanRow struct{ form, recipe Form }

// reduce returns rest and recipe with f = rest + recipe(Basis).
func (s *Span) reduce(f Form) (rest, recipe Form) {
	var sum Sum
	for !f.IsConstant() {
		last := f.Terms[len(f.Terms)-1]
		row, ok := s.rows[last.Var]
		if !ok {
			break
		}
		f = f.AddScaled(last.Coef.Neg(), row.form)
		sum.Add(last.Coef, row.recipe)
	}
	return f, sum.Form()
}

// Add appends f to the basis if its linear part is independent, and reports whether it was.
func (s *Span) Add(f Form) bool {
	rest, recipe := s.reduce(f)
	if rest.IsConstant() {
		return false
	}
	if s.rows == nil {
		s.rows = map[int]spanRow{}
	}
	last := rest.Terms[len(rest.Terms)-1]
	scale := last.Coef.Inv()
	s.rows[last.Var] = spanRow{rest.Scale(scale), Variable(len(s.Basis)).Sub(recipe).Scale(scale)}
	s.Basis = append(s.Basis, f)
	return true
}

// Express returns the form r with r.Substitute(s.Basis) = f, if there is one.
func (s *Span) Express(f Form) (Form, bool) {
	rest, recipe := s.reduce(f)
	return recipe.Shift(rest.Const), rest.IsConstant()
}

const prime = 1<<61 - 1

func mulMod(a, b uint64) uint64 {
	hi, lo := bits.Mul64(a, b)
	return addMod(hi<<3|lo>>61, lo&prime)
}

func addMod(a, b uint64) uint64 {
	if a += b; a >= prime {
		a -= prime
	}
	return a
}

func invMod(a uint64) uint64 {
	r := uint64(1)
	for e := uint64(prime - 2); e > 0; e >>= 1 {
		if e&1 == 1 {
			r = mulMod(r, a)
		}
		a = mulMod(a, a)
	}
	return r
}

// RankAtLeast returns a lower bound on the rank of the linear parts of forms,
// which is almost always the rank itself. It works modulo a prime, so that
// long numbers cost nothing.
func RankAtLeast(forms []Form) int {
	column := map[int]int{}
	for _, f := range forms {
		for _, t := range f.Terms {
			if _, ok := column[t.Var]; !ok {
				column[t.Var] = len(column)
			}
		}
	}
	rows, rank := make([][]uint64, len(column)), 0 // by pivot column
	inverses := map[uint64]uint64{}
	for _, f := range forms {
		if rank == len(column) {
			break
		}
		row, valid := make([]uint64, len(column)), true
		for _, t := range f.Terms {
			n, d := t.Coef.Residues(prime)
			if _, ok := inverses[d]; !ok {
				inverses[d] = invMod(d)
			}
			row[column[t.Var]], valid = mulMod(n, inverses[d]), valid && d != 0
		}
		if valid && eliminateMod(rows, row) {
			rank++
		}
	}
	return rank
}

// eliminateMod reduces row by rows and stores it there unless it vanishes.
func eliminateMod(rows [][]uint64, row []uint64) bool {
	for p := range row {
		switch {
		case row[p] == 0:
		case rows[p] == nil:
			scale := invMod(row[p])
			for j := p; j < len(row); j++ {
				row[j] = mulMod(row[j], scale)
			}
			rows[p] = row
			return true
		default:
			factor := prime - row[p]
			for j := p; j < len(row); j++ {
				row[j] = addMod(row[j], mulMod(factor, rows[p][j]))
			}
		}
	}
	return false
}
