// Package linear provides sparse affine forms over exact rationals, and
// dense vectors of integers.
package linear

import (
	"cmp"
	"math"
	"slices"

	"github.com/hinge-relu/hinge/internal/exact/rat"
)

// Term is Coef times the variable numbered Var.
type Term struct {
	Var  int
	Coef rat.Rat
}

// Form is an affine form. Its terms ascend by variable and none is zero, so
// equal forms are equal field by field. Forms share their terms: never write to them.
type Form struct {
	Terms []Term
	Const rat.Rat
}

// Constant returns the form c.
func Constant(c rat.Rat) Form { return Form{Const: c} }

// Variable returns the form that is variable v.
func Variable(v int) Form { return Form{Terms: []Term{{v, rat.One}}} }

// Variables returns the forms of variables 0 to n-1.
func Variables(n int) []Form {
	forms := make([]Form, n)
	for v := range forms {
		forms[v] = Variable(v)
	}
	return forms
}

// FromDense returns coefs·x + c.
func FromDense(coefs []rat.Rat, c rat.Rat) Form {
	f := Form{Terms: make([]Term, 0, len(coefs)), Const: c}
	for v, coef := range coefs {
		if !coef.IsZero() {
			f.Terms = append(f.Terms, Term{v, coef})
		}
	}
	return f
}

// FromTerms returns c plus terms, which may repeat, be zero or be out of
// order. It takes over the slice.
func FromTerms(terms []Term, c rat.Rat) Form {
	byVar := func(a, b Term) int { return cmp.Compare(a.Var, b.Var) }
	if !slices.IsSortedFunc(terms, byVar) {
		slices.SortFunc(terms, byVar)
	}
	kept := terms[:0]
	for i := 0; i < len(terms); {
		t := terms[i]
		for i++; i < len(terms) && terms[i].Var == t.Var; i++ {
			t.Coef = t.Coef.Add(terms[i].Coef)
		}
		if !t.Coef.IsZero() {
			kept = append(kept, t)
		}
	}
	if len(kept) < cap(terms)/2 {
		kept = slices.Clone(kept)
	}
	return Form{kept, c}
}

// Dense returns the coefficients of variables 0 to n-1, which must include all of f's.
func (f Form) Dense(n int) []rat.Rat {
	coefs := make([]rat.Rat, n)
	for _, t := range f.Terms {
		coefs[t.Var] = t.Coef
	}
	return coefs
}

// Coef returns the coefficient of variable v.
func (f Form) Coef(v int) rat.Rat {
	if i, ok := f.search(v); ok {
		return f.Terms[i].Coef
	}
	return rat.Zero
}

func (f Form) search(v int) (int, bool) {
	return slices.BinarySearchFunc(f.Terms, v, func(t Term, v int) int { return cmp.Compare(t.Var, v) })
}

// Split returns the constant and the terms of variables below v, and the other terms.
func (f Form) Split(v int) (low, high Form) {
	i, _ := f.search(v)
	return Form{f.Terms[:i:i], f.Const}, Form{Terms: f.Terms[i:]}
}

// IsConstant reports whether f has no terms.
func (f Form) IsConstant() bool { return len(f.Terms) == 0 }

// IsZero reports whether f is the constant 0.
func (f Form) IsZero() bool { return len(f.Terms) == 0 && f.Const.IsZero() }

// Linear returns f without its constant.
func (f Form) Linear() Form { return Form{Terms: f.Terms} }

// Shift returns f + c.
func (f Form) Shift(c rat.Rat) Form { return Form{f.Terms, f.Const.Add(c)} }

// Scale returns c f.
func (f Form) Scale(c rat.Rat) Form {
	switch {
	case c.IsZero():
		return Form{}
	case c.IsOne():
		return f
	}
	terms := make([]Term, len(f.Terms))
	for i, t := range f.Terms {
		terms[i] = Term{t.Var, t.Coef.Mul(c)}
	}
	return Form{terms, f.Const.Mul(c)}
}

// Neg returns -f.
func (f Form) Neg() Form { return f.Scale(rat.One.Neg()) }

// Add returns f + g. Use a Sum to add many forms.
func (f Form) Add(g Form) Form { return f.AddScaled(rat.One, g) }

// Sub returns f - g.
func (f Form) Sub(g Form) Form { return f.AddScaled(rat.One.Neg(), g) }

// AddScaled returns f + c g.
func (f Form) AddScaled(c rat.Rat, g Form) Form {
	if c.IsZero() || g.IsConstant() {
		return f.Shift(c.Mul(g.Const))
	}
	terms := make([]Term, 0, len(f.Terms)+len(g.Terms))
	rest := f.Terms
	for _, t := range g.Terms {
		for ; len(rest) > 0 && rest[0].Var < t.Var; rest = rest[1:] {
			terms = append(terms, rest[0])
		}
		t.Coef = t.Coef.Mul(c)
		if len(rest) > 0 && rest[0].Var == t.Var {
			t.Coef, rest = t.Coef.Add(rest[0].Coef), rest[1:]
		}
		if !t.Coef.IsZero() {
			terms = append(terms, t)
		}
	}
	return Form{append(terms, rest...), f.Const.Add(c.Mul(g.Const))}
}

// Monic returns f divided by its first coefficient, and that coefficient.
// Proportional forms have the same monic form. f must not be constant.
func (f Form) Monic() (monic Form, lead rat.Rat) {
	lead = f.Terms[0].Coef
	return f.Scale(lead.Inv()), lead
}

// Eval returns the value of f where variable v is x[v].
func (f Form) Eval(x []rat.Rat) rat.Rat {
	sum := f.Const
	for _, t := range f.Terms {
		sum = sum.Add(t.Coef.Mul(x[t.Var]))
	}
	return sum
}

// Substitute returns f with values[v] in place of each variable v.
func (f Form) Substitute(values []Form) Form {
	if len(f.Terms) == 1 {
		return values[f.Terms[0].Var].Scale(f.Terms[0].Coef).Shift(f.Const)
	}
	size, lo, hi := 0, math.MaxInt, -1
	for _, t := range f.Terms {
		if terms := values[t.Var].Terms; len(terms) > 0 {
			size, lo, hi = size+len(terms), min(lo, terms[0].Var), max(hi, terms[len(terms)-1].Var)
		}
	}
	if size > 0 && hi-lo < 4*size {
		return f.substituteDense(values, lo, hi)
	}
	sum := Sum{terms: make([]Term, 0, min(size, 4096))}
	for _, t := range f.Terms {
		sum.Add(t.Coef, values[t.Var])
	}
	return sum.Form().Shift(f.Const)
}

// substituteDense is Substitute where the result's variables, lo to hi, are few enough to be added in place.
func (f Form) substituteDense(values []Form, lo, hi int) Form {
	var small [64]rat.Rat
	coefs, c := small[:], f.Const
	if hi-lo >= len(small) {
		coefs = make([]rat.Rat, hi-lo+1)
	}
	for _, t := range f.Terms {
		for _, u := range values[t.Var].Terms {
			coefs[u.Var-lo] = coefs[u.Var-lo].Add(u.Coef.Mul(t.Coef))
		}
		c = c.Add(values[t.Var].Const.Mul(t.Coef))
	}
	size := 0
	for _, coef := range coefs[:hi-lo+1] {
		size += coef.Sign() & 1
	}
	terms := make([]Term, 0, size)
	for v, coef := range coefs[:hi-lo+1] {
		if !coef.IsZero() {
			terms = append(terms, Term{v + lo, coef})
		}
	}
	return Form{terms, c}
}

// SubstituteAll applies Substitute to each of forms.
func SubstituteAll(forms, values []Form) []Form {
	out := make([]Form, len(forms))
	for i, f := range forms {
		out[i] = f.Substitute(values)
	}
	return out
}

// Equal reports whether f and g are the same form.
func (f Form) Equal(g Form) bool {
	return f.Const.Equal(g.Const) && slices.EqualFunc(f.Terms, g.Terms, func(a, b Term) bool {
		return a.Var == b.Var && a.Coef.Equal(b.Coef)
	})
}

// EqualAll reports whether two lists have the same forms.
func EqualAll(a, b []Form) bool { return slices.EqualFunc(a, b, Form.Equal) }

// Compare orders forms by their terms, then by their constants.
func Compare(f, g Form) int {
	order := slices.CompareFunc(f.Terms, g.Terms, func(a, b Term) int {
		if a.Var != b.Var {
			return cmp.Compare(a.Var, b.Var)
		}
		return a.Coef.Cmp(b.Coef)
	})
	if order != 0 {
		return order
	}
	return f.Const.Cmp(g.Const)
}

// Hash returns a hash that equal forms share.
func (f Form) Hash() uint64 {
	h := f.Const.Hash()
	for _, t := range f.Terms {
		h = rat.Mix(rat.Mix(h, uint64(t.Var)), t.Coef.Hash())
	}
	return h
}
