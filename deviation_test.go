package hinge_test

import (
	"math/big"
	"strings"
	"testing"

	"github.com/hinge-relu/hinge"
)

// The regions are x on [0, 1] and then x - 0.3 on [1, 2]. Their stand-in is x - 0.3, which is within 0.3 of them.
const droppingRegions = `[{"A":[[1],[-1]],"b":[1,0],"F":[[1]],"g":[0]},
	{"A":[[1],[-1]],"b":[2,-1],"F":[[1]],"g":[-0.3]}]`

func TestDeviationsCarryThroughOperations(t *testing.T) {
	r := succeeded(hinge.Open(t.Context(), hinge.Source{
		Path: "r.json", Reader: strings.NewReader(droppingRegions), Options: hinge.ReadOptions{DataTol: "0.5"},
	}))
	formula := func(text string) *hinge.Func { return succeeded(hinge.Parse(text)) }
	scaled := succeeded(hinge.Combine(ratios("1000"), r))
	for name, c := range map[string]struct {
		f                *hinge.Func
		deviation, atOne string
	}{
		"Max":          {succeeded(hinge.Max(r, formula("f(x) = 0.5"))), "3/10", "1"},
		"Min":          {succeeded(hinge.Min(scaled, r)), "300", "1"},
		"Combine":      {succeeded(hinge.Combine(ratios("2,-1/100"), r, scaled)), "12/5", "-8"},
		"cancelled":    {succeeded(hinge.Combine(ratios("1,-1"), r, r)), "0", "0"},
		"inner":        {succeeded(hinge.Compose(formula("f(u) = 7 abs(u)"), r)), "21/10", "7"},
		"outer":        {succeeded(hinge.Compose(r, formula("f(x) = 1.5 x"))), "3/10", "6/5"},
		"both":         {succeeded(hinge.Compose(scaled, r)), "600", "1000"},
		"two of inner": {succeeded(hinge.Compose(formula("f(u, v) = max(u, v/100)"), r, scaled)), "3", "10"},
	} {
		t.Run(name, func(t *testing.T) {
			n := succeeded(hinge.Compile(t.Context(), c.f, hinge.CompileOptions{}))
			for of, got := range map[string]*big.Rat{
				"function": c.f.Deviation(),
				"network":  n.Deviation(),
				"profile":  succeeded(hinge.Inspect(t.Context(), c.f, hinge.Work{}))[0].Deviation,
				"pieces":   succeeded(hinge.CountPieces(t.Context(), c.f, hinge.Work{})).Deviation,
			} {
				if got.RatString() != c.deviation {
					t.Errorf("the deviation of the %s is %s, want %s", of, got.RatString(), c.deviation)
				}
			}
			y := succeeded(c.f.Eval(big.NewRat(1, 1)))[0]
			if y.RatString() != c.atOne {
				t.Errorf("the value at 1 is %s, want %s", y.RatString(), c.atOne)
			}
			for tenths := range int64(14) { // 1.5 x stays on the regions
				x := big.NewRat(tenths, 10)
				gap := new(big.Rat).Sub(succeeded(c.f.Eval(x))[0], succeeded(n.Func().Eval(x))[0])
				if gap.Abs(gap).Cmp(n.Deviation()) > 0 {
					t.Errorf("at %s the network is off by %s", x.RatString(), gap.RatString())
				}
			}
		})
	}
}
