package subspace

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/linear/lineartest"
)

func TestThreeEliminationsAgree(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 3))
	for range 400 {
		n := 1 + rng.IntN(5)
		var span Span
		var shadow Modular
		var echelon linear.Echelon
		var forms []linear.Form
		for i := range 1 + rng.IntN(6) {
			f := lineartest.Form(rng, n)
			if i > 0 && rng.IntN(2) == 0 {
				f = lineartest.Form(rng, i).Substitute(forms)
			}
			forms = append(forms, f)
			v, _ := f.Linear().Integers(n)
			_, inside := span.Express(f)
			if shadow.Contains(f) != inside || span.Add(f) == inside || shadow.Add(f) == inside ||
				echelon.Add(v[:n]) == inside {
				t.Fatalf("they disagree on the last of %v", forms)
			}
		}
		kernel := echelon.Kernel(n)
		rank := len(span.Basis)
		if RankAtLeast(forms) != rank || echelon.Rank() != rank || len(kernel) != n-rank {
			t.Fatalf("the ranks of %v differ", forms)
		}
		for _, f := range forms {
			v, _ := f.Integers(n)
			if recipe, ok := span.Express(f); !ok || !recipe.Substitute(span.Basis).Equal(f) {
				t.Fatalf("%v is not %v of %v", f, recipe, span.Basis)
			}
			if slices.ContainsFunc(kernel, func(k linear.Ints) bool { return k.Dot(v).Sign() != 0 }) {
				t.Fatalf("%v is not the kernel of %v", kernel, forms)
			}
		}
		if slices.ContainsFunc(kernel, func(k linear.Ints) bool { return !echelon.Add(k) }) {
			t.Fatalf("%v is no basis", kernel)
		}
	}
}
