// Package linearops holds the operations on forms and integer vectors that a checker has no use for.
// That keeps package linear, which the checker trusts, small.
package linearops

import (
	"math/big"
	"strings"

	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/rat"
)

// AsVariable returns v if f is exactly variable v.
func AsVariable(f linear.Form) (v int, ok bool) {
	if len(f.Terms) != 1 || !f.Terms[0].Coef.IsOne() || !f.Const.IsZero() {
		return 0, false
	}
	return f.Terms[0].Var, true
}

// EvalAll returns the value of each of forms where variable v is x[v].
func EvalAll(forms []linear.Form, x []rat.Rat) []rat.Rat {
	out := make([]rat.Rat, len(forms))
	for i, f := range forms {
		out[i] = f.Eval(x)
	}
	return out
}

// Text writes f as "2 x - y + 1/3", given the text of variables and of magnitudes.
func Text(f linear.Form, name func(v int) string, number func(rat.Rat) string) string {
	var b strings.Builder
	write := func(c rat.Rat, text string) {
		switch {
		case b.Len() == 0 && c.Sign() < 0:
			b.WriteString("-")
		case c.Sign() < 0:
			b.WriteString(" - ")
		case b.Len() > 0:
			b.WriteString(" + ")
		}
		b.WriteString(text)
	}
	for _, t := range f.Terms {
		if size := t.Coef.Abs(); size.IsOne() {
			write(t.Coef, name(t.Var))
		} else {
			write(t.Coef, number(size)+" "+name(t.Var))
		}
	}
	if !f.Const.IsZero() || f.IsConstant() {
		write(f.Const, number(f.Const.Abs()))
	}
	return b.String()
}

// Primitive returns the positive multiple of f with the shortest numbers whose
// coefficients are moderate: integers, over a power of two once they are long.
func Primitive(f linear.Form) linear.Form {
	if f.IsConstant() {
		return f
	}
	if len(f.Terms) == 1 {
		return f.Scale(f.Terms[0].Coef.Abs().Inv())
	}
	coefs := make([]rat.Rat, 0, len(f.Terms)+1)
	for _, t := range f.Terms {
		coefs = append(coefs, t.Coef)
	}
	v, _ := linear.CommonDenominator(append(coefs, f.Const))
	size := 0
	for i := range v.Reduce()[:len(coefs)] {
		size = max(size, v[i].BitLen())
	}
	den := big.NewInt(1)
	if size > 20 {
		den.Lsh(den, uint(size-1))
	}
	out := linear.Form{Terms: make([]linear.Term, len(coefs)), Const: rat.FromFraction(Last(v), den)}
	for i, t := range f.Terms {
		out.Terms[i] = linear.Term{Var: t.Var, Coef: rat.FromFraction(&v[i], den)}
	}
	return out
}

// Homogeneous returns the point x as a generator.
func Homogeneous(x []rat.Rat) linear.Ints {
	v, _ := linear.CommonDenominator(append(x[:len(x):len(x)], rat.One))
	return v
}

// over returns the first len(v)-1 entries divided by den.
func over(v linear.Ints, den *big.Int) []rat.Rat {
	x := make([]rat.Rat, len(v)-1)
	for i := range x {
		x[i] = rat.FromFraction(&v[i], den)
	}
	return x
}

// Last returns the last entry.
func Last(v linear.Ints) *big.Int { return &v[len(v)-1] }

// Point returns the point that the generator v stands for, or its direction if it is a ray.
func Point(v linear.Ints) []rat.Rat {
	if Last(v).Sign() == 0 {
		return over(v, big.NewInt(1))
	}
	return over(v, Last(v))
}

// Form returns the plane v divided by den.
func Form(v linear.Ints, den *big.Int) linear.Form {
	return linear.FromDense(over(v, den), rat.FromFraction(Last(v), den))
}
