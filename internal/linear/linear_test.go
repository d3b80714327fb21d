package linear

import (
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/hinge-relu/hinge/internal/rat"
)

// randomPoint has few distinct entries, so that terms cancel, and now and then a long one.
func randomPoint(rng *rand.Rand, n int) []rat.Rat {
	x := make([]rat.Rat, n)
	for i := range x {
		if x[i] = rat.New(rng.Int64N(5)-2, 1+rng.Int64N(2)); rng.IntN(12) == 0 {
			x[i] = x[i].Mul(rat.New(3, 7).Pow(40))
		}
	}
	return x
}

func randomForm(rng *rand.Rand, n int) Form {
	x := randomPoint(rng, n+1)
	return FromDense(x[:n], x[n])
}

func canonical(f Form) bool {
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
		f, g, x, c := randomForm(rng, 3), randomForm(rng, 3), randomPoint(rng, 3), randomPoint(rng, 1)[0]
		a, b, inner := f.Eval(x), g.Eval(x), []Form{g, f, Variable(1)}
		low, high := f.Split(rng.IntN(4))
		for name, k := range map[string]struct {
			got  Form
			want rat.Rat
		}{
			"Add": {f.Add(g), a.Add(b)}, "Sub": {f.Sub(g), a.Sub(b)}, "AddScaled": {f.AddScaled(c, g), a.Add(c.Mul(b))},
			"Scale": {f.Scale(c), a.Mul(c)}, "Shift": {f.Shift(c), a.Add(c)}, "Split": {low.Add(high), a},
			"FromTerms":  {FromTerms(slices.Concat(g.Terms, f.Terms), c), a.Add(b).Add(c).Sub(f.Const).Sub(g.Const)},
			"Substitute": {f.Substitute(inner), f.Eval(EvalAll(inner, x))},
		} {
			if !canonical(k.got) || !k.got.Eval(x).Equal(k.want) {
				t.Fatalf("%s of %v, %v, %v gives %v", name, f, g, c, k.got)
			}
		}
		if same := f.Add(g).Sub(g); !same.Equal(f) || same.Hash() != f.Hash() || Compare(f, g) != -Compare(g, f) || (Compare(f, g) == 0) != f.Equal(g) {
			t.Fatalf("equality, hash and order disagree on %v, %v", f, g)
		}
		if v, den := f.Integers(3); !v.Form(den).Equal(f) || !slices.EqualFunc(Homogeneous(x).Point(), x, rat.Rat.Equal) {
			t.Fatalf("%v or %v does not survive as integers", f, x)
		}
		if !f.IsConstant() {
			monic, lead := f.Monic()
			other, otherLead := f.Primitive().Monic()
			if !monic.Scale(lead).Equal(f) || !other.Equal(monic) || otherLead.Sign() != lead.Sign() {
				t.Fatalf("%v is no positive multiple of %v", f.Primitive(), f)
			}
		}
	}
}

func TestText(t *testing.T) {
	for want, f := range map[string]Form{
		"0": {}, "-1/3": Constant(rat.New(-1, 3)), "-x": Variable(0).Neg(),
		"2 x - y + 1/3": FromDense([]rat.Rat{rat.Int(2), rat.Int(-1)}, rat.New(1, 3)),
	} {
		if got := f.Text(func(v int) string { return "xy"[v : v+1] }, rat.Rat.String); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestSumAndSet(t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 2))
	var sum Sum
	var set Set
	var total Form
	for range 4000 { // enough for the sum to merge its terms on the way
		f, c := randomForm(rng, 2), rat.Int(rng.Int64N(7)-3)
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

func TestThreeEliminationsAgree(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 3))
	for range 400 {
		n := 1 + rng.IntN(5)
		var span Span
		var shadow Shadow
		var echelon Echelon
		var forms []Form
		for i := range 1 + rng.IntN(6) {
			f := randomForm(rng, n)
			if i > 0 && rng.IntN(2) == 0 {
				f = randomForm(rng, i).Substitute(forms)
			}
			forms = append(forms, f)
			v, _ := f.Linear().Integers(n)
			_, inside := span.Express(f)
			if shadow.Contains(f) != inside || span.Add(f) == inside || shadow.Add(f) == inside || echelon.Add(v[:n]) == inside {
				t.Fatalf("they disagree on the last of %v", forms)
			}
		}
		kernel := echelon.Kernel(n)
		if rank := len(span.Basis); RankAtLeast(forms) != rank || echelon.Rank() != rank || len(kernel) != n-rank {
			t.Fatalf("the ranks of %v differ", forms)
		}
		for _, f := range forms {
			v, _ := f.Integers(n)
			if recipe, ok := span.Express(f); !ok || !recipe.Substitute(span.Basis).Equal(f) {
				t.Fatalf("%v is not %v of %v", f, recipe, span.Basis)
			}
			if slices.ContainsFunc(kernel, func(k Ints) bool { return k.Dot(v).Sign() != 0 }) {
				t.Fatalf("%v is not the kernel of %v", kernel, forms)
			}
		}
		if slices.ContainsFunc(kernel, func(k Ints) bool { return !echelon.Add(k) }) {
			t.Fatalf("%v is no basis", kernel)
		}
	}
}

func TestInts(t *testing.T) {
	ints := func(a, b, c int64) Ints { return Ints{*big.NewInt(a), *big.NewInt(b), *big.NewInt(c)} }
	v := Mix(big.NewInt(2), ints(1, 3, 4), big.NewInt(-1), ints(4, 3, -8).Neg().Neg()).Reduce()
	if got := rat.Point(v.Point()); got != "(2, 3)" {
		t.Errorf("the ray is %s", got)
	}
	floats := make([]float64, 3)
	if ints(-6, 0, 3).Floats(floats); floats[0] != -2*floats[2] || floats[1] != 0 || floats[2] <= 0 || math.Abs(floats[0]) > 1 {
		t.Errorf("the floats are %v", floats)
	}
}

func TestIntervalsHoldTheirValues(t *testing.T) {
	rng := rand.New(rand.NewPCG(4, 4))
	interval := func() Interval {
		ends := randomPoint(rng, 2)
		return Interval{rat.Min(ends[0], ends[1]), rat.Max(ends[0], ends[1]), rng.IntN(3) > 0, rng.IntN(3) > 0}
	}
	for range 3000 {
		a, b, p, f := interval(), interval(), randomPoint(rng, 3), randomForm(rng, 2)
		x, y, z := a.Clamp(p[0]), b.Clamp(p[1]), p[2]
		for name, holds := range map[string]bool{
			"Clamp": a.Contains(x) && x.Equal(p[0]) == a.Contains(p[0]), "Add": a.Add(b).Contains(x.Add(y)),
			"Scale": a.Scale(z).Contains(x.Mul(z)), "Max": a.Max(b).Contains(rat.Max(x, y)),
			"Hull":      a.Hull(b).Contains(x) && a.Hull(b).Contains(y),
			"Intersect": a.Intersect(b).Contains(z) == (a.Contains(z) && b.Contains(z)),
			"Range":     Box{a, b}.Range(f).Contains(f.Eval([]rat.Rat{x, y})),
		} {
			if !holds {
				t.Fatalf("%s fails for %v in %v, %v in %v, %v, %v", name, x, a, y, b, z, f)
			}
		}
	}
	x, y := Variable(0), Variable(1)
	box, others := SplitBounds(2, []Form{x, x.Add(y), x.Scale(rat.Int(-2)).Shift(rat.Int(6)), y.Neg(), x.Shift(rat.Int(-1))})
	if got := box[0].String() + box[1].String() + box.Range(x.Sub(y)).String(); got != "[1, 3](-inf, 0][1, inf)" || !slices.Equal(others, []int{1}) {
		t.Errorf("got %s and the rows %v", got, others)
	}
}
