package linear

import "github.com/hinge-relu/hinge/internal/rat"

// Interval is a closed interval, each end of which may be missing. The zero value is the whole line.
type Interval struct {
	Lo, Hi       rat.Rat
	HasLo, HasHi bool
}

// Between returns [lo, hi].
func Between(lo, hi rat.Rat) Interval { return Interval{lo, hi, true, true} }

// Bounded reports whether both ends are present.
func (a Interval) Bounded() bool { return a.HasLo && a.HasHi }

// Empty reports whether a holds no number.
func (a Interval) Empty() bool { return a.Bounded() && a.Hi.Less(a.Lo) }

// Contains reports whether x lies in a.
func (a Interval) Contains(x rat.Rat) bool {
	return (!a.HasLo || !x.Less(a.Lo)) && (!a.HasHi || !a.Hi.Less(x))
}

// Clamp returns the number in the nonempty a that is nearest to x.
func (a Interval) Clamp(x rat.Rat) rat.Rat {
	if a.HasLo {
		x = rat.Max(x, a.Lo)
	}
	if a.HasHi {
		x = rat.Min(x, a.Hi)
	}
	return x
}

// Intersect returns the numbers in both a and b.
func (a Interval) Intersect(b Interval) Interval {
	if b.HasLo && (!a.HasLo || a.Lo.Less(b.Lo)) {
		a.Lo, a.HasLo = b.Lo, true
	}
	if b.HasHi && (!a.HasHi || b.Hi.Less(a.Hi)) {
		a.Hi, a.HasHi = b.Hi, true
	}
	return a
}

// Hull returns the smallest interval that holds a and b.
func (a Interval) Hull(b Interval) Interval {
	return Interval{rat.Min(a.Lo, b.Lo), rat.Max(a.Hi, b.Hi), a.HasLo && b.HasLo, a.HasHi && b.HasHi}
}

// Add returns the range of x + y for x in a and y in b.
func (a Interval) Add(b Interval) Interval {
	return Interval{a.Lo.Add(b.Lo), a.Hi.Add(b.Hi), a.HasLo && b.HasLo, a.HasHi && b.HasHi}
}

// Scale returns the range of c x for x in a.
func (a Interval) Scale(c rat.Rat) Interval {
	switch c.Sign() {
	case 0:
		return Between(c, c)
	case 1:
		return Interval{a.Lo.Mul(c), a.Hi.Mul(c), a.HasLo, a.HasHi}
	}
	return Interval{a.Hi.Mul(c), a.Lo.Mul(c), a.HasHi, a.HasLo}
}

// Neg returns the range of -x for x in a.
func (a Interval) Neg() Interval { return a.Scale(rat.One.Neg()) }

// Max returns the range of max(x, y) for x in a and y in b.
func (a Interval) Max(b Interval) Interval {
	r := a.Intersect(Interval{Lo: b.Lo, HasLo: b.HasLo})
	r.Hi, r.HasHi = rat.Max(a.Hi, b.Hi), a.HasHi && b.HasHi
	return r
}

// String returns a as "[0, 1]" or "(-inf, 2]".
func (a Interval) String() string {
	lo, hi := "(-inf", "inf)"
	if a.HasLo {
		lo = "[" + a.Lo.Brief()
	}
	if a.HasHi {
		hi = a.Hi.Brief() + "]"
	}
	return lo + ", " + hi
}

// Box is one interval per variable.
type Box []Interval

// Bounded reports whether every interval is.
func (b Box) Bounded() bool {
	for _, a := range b {
		if !a.Bounded() {
			return false
		}
	}
	return true
}

// Range returns the exact range of f over b.
func (b Box) Range(f Form) Interval {
	r := Between(f.Const, f.Const)
	for _, t := range f.Terms {
		r = r.Add(b[t.Var].Scale(t.Coef))
	}
	return r
}

// SplitBounds reads each row as row >= 0. It returns the box that the rows of
// one variable describe, and the indices of the others.
func SplitBounds(dim int, rows []Form) (box Box, others []int) {
	box = make(Box, dim)
	for i, row := range rows {
		if len(row.Terms) != 1 {
			others = append(others, i)
			continue
		}
		t := row.Terms[0]
		end := row.Const.Div(t.Coef).Neg()
		box[t.Var] = box[t.Var].Intersect(Interval{end, end, t.Coef.Sign() > 0, t.Coef.Sign() < 0})
	}
	return box, others
}
