// Package interval provides closed intervals: Exact for domains and ranges in rationals,
// and Float for enclosures that are rounded outwards.
package interval

import (
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/rat"
)

// Exact is a closed interval, each end of which may be missing. The zero value is the whole line.
type Exact struct {
	Lo, Hi       rat.Rat
	HasLo, HasHi bool
}

// Between returns [lo, hi].
func Between(lo, hi rat.Rat) Exact { return Exact{lo, hi, true, true} }

// Where returns the values of its variable at which a form of one variable is at least 0.
func Where(row linear.Form) Exact {
	t := row.Terms[0]
	end := row.Const.Div(t.Coef).Neg()
	return Exact{end, end, t.Coef.Sign() > 0, t.Coef.Sign() < 0}
}

// NotNegative reports whether no number of a is below 0.
func (a Exact) NotNegative() bool { return a.HasLo && a.Lo.Sign() >= 0 }

// Bounded reports whether both ends are present.
func (a Exact) Bounded() bool { return a.HasLo && a.HasHi }

// Empty reports whether a holds no number.
func (a Exact) Empty() bool { return a.Bounded() && a.Hi.Less(a.Lo) }

// Clamp returns the number in the nonempty a that is nearest to x.
func (a Exact) Clamp(x rat.Rat) rat.Rat {
	if a.HasLo {
		x = rat.Max(x, a.Lo)
	}
	if a.HasHi {
		x = rat.Min(x, a.Hi)
	}
	return x
}

// Intersect returns the numbers in both a and b.
func (a Exact) Intersect(b Exact) Exact {
	if b.HasLo && (!a.HasLo || a.Lo.Less(b.Lo)) {
		a.Lo, a.HasLo = b.Lo, true
	}
	if b.HasHi && (!a.HasHi || b.Hi.Less(a.Hi)) {
		a.Hi, a.HasHi = b.Hi, true
	}
	return a
}

// Hull returns the smallest interval that holds a and b.
func (a Exact) Hull(b Exact) Exact {
	return Exact{rat.Min(a.Lo, b.Lo), rat.Max(a.Hi, b.Hi), a.HasLo && b.HasLo, a.HasHi && b.HasHi}
}

// Add returns the range of x + y for x in a and y in b.
func (a Exact) Add(b Exact) Exact {
	return Exact{a.Lo.Add(b.Lo), a.Hi.Add(b.Hi), a.HasLo && b.HasLo, a.HasHi && b.HasHi}
}

// Scale returns the range of c x for x in a.
func (a Exact) Scale(c rat.Rat) Exact {
	switch c.Sign() {
	case 0:
		return Between(c, c)
	case 1:
		return Exact{a.Lo.Mul(c), a.Hi.Mul(c), a.HasLo, a.HasHi}
	}
	return Exact{a.Hi.Mul(c), a.Lo.Mul(c), a.HasHi, a.HasLo}
}

// Max returns the range of max(x, y) for x in a and y in b.
func (a Exact) Max(b Exact) Exact {
	r := a.Intersect(Exact{Lo: b.Lo, HasLo: b.HasLo})
	r.Hi, r.HasHi = rat.Max(a.Hi, b.Hi), a.HasHi && b.HasHi
	return r
}

// Box is one interval per variable.
type Box []Exact

// Range returns the exact range of f over b.
func (b Box) Range(f linear.Form) Exact {
	r := Between(f.Const, f.Const)
	for _, t := range f.Terms {
		r = r.Add(b[t.Var].Scale(t.Coef))
	}
	return r
}

// SplitBounds reads each row as row >= 0. It returns the box that the rows of
// one variable describe, and the indices of the others.
func SplitBounds(dim int, rows []linear.Form) (box Box, others []int) {
	box = make(Box, dim)
	for i, row := range rows {
		if len(row.Terms) != 1 {
			others = append(others, i)
			continue
		}
		v := row.Terms[0].Var
		box[v] = box[v].Intersect(Where(row))
	}
	return box, others
}
