package linear_test

import (
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/linear/lineartest"

	"github.com/hinge-relu/hinge/internal/exact/linearops"
	"github.com/hinge-relu/hinge/internal/exact/literal"
	"github.com/hinge-relu/hinge/internal/exact/rat"
)

func canonical(f linear.Form) bool {
	for i, t := range f.Terms {
		if t.Coef.IsZero() || i > 0 && f.Terms[i-1].Var >= t.Var {
			return false
		}
	}
	return true
}

func TestFormsFollowTheirValues(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for range 2000 {
		f, g, x, c := lineartest.Form(rng, 3), lineartest.Form(rng, 3), lineartest.Point(rng, 3), lineartest.Point(rng, 1)[0]
		a, b, inner := f.Eval(x), g.Eval(x), []linear.Form{g, f, linear.Variable(1)}
		low, high := f.Split(rng.IntN(4))
		for name, k := range map[string]struct {
			got  linear.Form
			want rat.Rat
		}{
			"Add": {f.Add(g), a.Add(b)}, "Sub": {f.Sub(g), a.Sub(b)}, "AddScaled": {f.AddScaled(c, g), a.Add(c.Mul(b))},
			"Scale": {f.Scale(c), a.Mul(c)}, "Shift": {f.Shift(c), a.Add(c)}, "Split": {low.Add(high), a},
			"FromTerms": {linear.FromTerms(slices.Concat(g.Terms, f.Terms), c),
				a.Add(b).Add(c).Sub(f.Const).Sub(g.Const)},
			"Substitute": {f.Substitute(inner), f.Eval(linearops.EvalAll(inner, x))},
		} {
			if !canonical(k.got) || !k.got.Eval(x).Equal(k.want) {
				t.Fatalf("%s of %v, %v, %v gives %v", name, f, g, c, k.got)
			}
		}
		if same := f.Add(g).Sub(g); !same.Equal(f) || same.Hash() != f.Hash() ||
			linear.Compare(f, g) != -linear.Compare(g, f) || (linear.Compare(f, g) == 0) != f.Equal(g) {
			t.Fatalf("equality, hash and order disagree on %v, %v", f, g)
		}
		if v, den := f.Integers(3); !linearops.Form(v, den).Equal(f) ||
			!slices.EqualFunc(linearops.Point(linearops.Homogeneous(x)), x, rat.Rat.Equal) {
			t.Fatalf("%v or %v does not survive as integers", f, x)
		}
		if !f.IsConstant() {
			monic, lead := f.Monic()
			other, otherLead := linearops.Primitive(f).Monic()
			if !monic.Scale(lead).Equal(f) || !other.Equal(monic) || otherLead.Sign() != lead.Sign() {
				t.Fatalf("%v is no positive multiple of %v", linearops.Primitive(f), f)
			}
		}
	}
}

func TestText(t *testing.T) {
	for want, f := range map[string]linear.Form{
		"0": {}, "-1/3": linear.Constant(rat.New(-1, 3)), "-x": linear.Variable(0).Neg(),
		"2 x - y + 1/3": linear.FromDense([]rat.Rat{rat.Int(2), rat.Int(-1)}, rat.New(1, 3)),
	} {
		if got := linearops.Text(f, func(v int) string { return "xy"[v : v+1] }, rat.Rat.String); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestSumAndSet(t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 2))
	var sum linear.Sum
	var set linear.Set
	var total linear.Form
	for range 4000 { // enough for the sum to merge its terms on the way
		f, c := lineartest.Form(rng, 2), rat.Int(rng.Int64N(7)-3)
		sum.Add(c, f)
		total = total.AddScaled(c, f)
		want := slices.IndexFunc(set.Forms, f.Equal)
		found, _ := set.Find(f)
		if number, added := set.Add(f); found != want || added != (want < 0) || !set.Forms[number].Equal(f) {
			t.Fatalf("%v is number %d, found as %d and added as %d", f, want, found, number)
		}
	}
	if !sum.Form().Equal(total) || !sum.Form().IsZero() {
		t.Error("the sum is wrong, or was not reset")
	}
}

func TestInts(t *testing.T) {
	ints := func(a, b, c int64) linear.Ints { return linear.Ints{*big.NewInt(a), *big.NewInt(b), *big.NewInt(c)} }
	v := linear.Mix(big.NewInt(2), ints(1, 3, 4), big.NewInt(-1), ints(4, 3, -8).Neg().Neg()).Reduce()
	if got := literal.Point(linearops.Point(v)); got != "(2, 3)" {
		t.Errorf("the ray is %s", got)
	}
	floats := make([]float64, 3)
	if ints(-6, 0, 3).Floats(floats); floats[0] != -2*floats[2] || floats[1] != 0 || floats[2] <= 0 || math.Abs(floats[0]) > 1 {
		t.Errorf("the floats are %v", floats)
	}
}
