// Package subspace keeps spans of sparse linear forms, exactly or modulo a prime.
package subspace

import "github.com/hinge-relu/hinge/internal/exact/linear"

// Span keeps a basis of the linear parts of sparse forms, and writes other
// forms in terms of it. The zero value is empty.
type Span struct {
	Basis []linear.Form   // the independent forms, as they were added
	rows  map[int]spanRow // by their last variable, which has coefficient 1
}

// spanRow is an eliminated form. Its combination has one variable for each form of Basis, and says how they make it.
type spanRow struct{ form, combination linear.Form }

// reduce returns rest and combination with f = rest + combination(Basis).
func (s *Span) reduce(f linear.Form) (rest, combination linear.Form) {
	var sum linear.Sum
	for !f.IsConstant() {
		last := f.Terms[len(f.Terms)-1]
		row, ok := s.rows[last.Var]
		if !ok {
			break
		}
		f = f.AddScaled(last.Coef.Neg(), row.form)
		sum.Add(last.Coef, row.combination)
	}
	return f, sum.Form()
}

// Add appends f to the basis if its linear part is independent, and reports whether it was.
func (s *Span) Add(f linear.Form) bool {
	rest, combination := s.reduce(f)
	if rest.IsConstant() {
		return false
	}
	if s.rows == nil {
		s.rows = map[int]spanRow{}
	}
	last := rest.Terms[len(rest.Terms)-1]
	scale := last.Coef.Inv()
	own := linear.Variable(len(s.Basis))
	s.rows[last.Var] = spanRow{rest.Scale(scale), own.Sub(combination).Scale(scale)}
	s.Basis = append(s.Basis, f)
	return true
}

// Express returns the form r with r.Substitute(s.Basis) = f, if there is one.
func (s *Span) Express(f linear.Form) (linear.Form, bool) {
	rest, combination := s.reduce(f)
	return combination.Shift(rest.Const), rest.IsConstant()
}
