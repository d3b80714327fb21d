package hinge_test

import (
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/hinge-relu/hinge"
)

// A function that is evaluated often switches to an index, or to integers. A fresh one does not.
func TestRepeatedEvalGivesWhatTheFirstWould(t *testing.T) {
	rng := rand.New(rand.NewPCG(6, 6))
	for _, c := range []pinnedCase{
		{source: "cases/controllers/pit.json"}, {source: "cases/controllers/ppopt_double_integrator.json"},
		{source: "cases/networks/random_2-8-8-1.onnx"}, {source: "cases/networks/random_2-8-8-1.onnx", flags: "fix=1=1/3"},
		{source: "abs(abs(x) - 1) + max(x, 2, -3x)"}, {source: "if x < 1 then x else 2x - 1 + relu(x - 2)"},
	} {
		often := c.open(t)
		for range 60 {
			x := make([]*big.Rat, len(often.Inputs()))
			for k := range x {
				x[k] = big.NewRat(rng.Int64N(25)-12, 1+rng.Int64N(3))
			}
			got, gotErr := often.Eval(x...)
			want, wantErr := c.open(t).Eval(x...)
			if (gotErr == nil) != (wantErr == nil) || !slices.EqualFunc(got, want, func(a, b *big.Rat) bool { return a.Cmp(b) == 0 }) {
				t.Fatalf("%s at %v: %v, %v; want %v, %v", c.source, x, got, gotErr, want, wantErr)
			}
		}
	}
}

func TestEvaluatorChecksLengthsAndDoesNotAllocate(t *testing.T) {
	e := succeeded(succeeded(hinge.Parse("max(x, 2y)")).Evaluator())
	in, out := []float64{1, 2, 5, -1}, make([]float64, 2)
	if e.Eval(in[:3], out) == nil || e.Eval(in, out[:1]) == nil {
		t.Error("slices of different numbers of points pass")
	}
	if err := e.Eval(in, out); err != nil || !slices.Equal(out, []float64{4, 5}) {
		t.Errorf("got %v, %v", out, err)
	}
	if n := testing.AllocsPerRun(1000, func() { _ = e.Eval(in, out) }); n >= 1 && !testing.Short() {
		t.Errorf("%v allocations per call", n)
	}
}
