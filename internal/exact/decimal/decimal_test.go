package decimal

import (
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"testing"

	"github.com/hinge-relu/hinge/internal/exact/rat"
)

func parse(t *testing.T, text string) rat.Rat {
	t.Helper()
	x, ok := new(big.Rat).SetString(text)
	if !ok {
		t.Fatalf("%q is no number", text)
	}
	return rat.FromBig(x)
}

func TestTexts(t *testing.T) {
	for text, want := range map[string]string{
		"0":                    "0 0 0 0",
		"1/3":                  "0.33 0.34 ~0.333333333 0.334",
		"-2/3":                 "-0.67 -0.66 ~-0.666666667 -0.666",
		"999/1000":             "0.99 1 0.999 0.999",
		"100000":               "100000 100000 100000 100000",
		"1e-5":                 "1e-05 1e-05 1e-05 1e-05",
		"1.00000000000001e400": "1e+400 1.1e+400 ~1e+400 1.01e+400",
	} {
		x := parse(t, text)
		if got := fmt.Sprint(Text(x, 2, Down), " ", Text(x, 2, Up), " ", Value(x), " ", AtMost(x)); got != want {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
}

func TestBoundsStayBoundsAsPrinted(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for range 2000 {
		f := math.Ldexp(rng.NormFloat64(), rng.IntN(2000)-1060)
		for _, x := range []rat.Rat{rat.FromFloat(f), rat.New(rng.Int64N(2000)-1000, 1+rng.Int64N(1000))} {
			lo, hi := parse(t, Text(x, 3, Down)), parse(t, Text(x, 3, Up))
			if x.Less(lo) || hi.Less(x) || x.Abs().Less(hi.Sub(lo).Mul(rat.Int(100))) {
				t.Fatalf("%v is not tightly between %v and %v", x, lo, hi)
			}
			above := FloatAbove(x)
			if parse(t, fmt.Sprint(above)).Less(x) || rat.FromFloat(above).Less(x) || parse(t, AtMost(x)).Less(x) {
				t.Fatalf("%v or %s is below %v", above, AtMost(x), x)
			}
		}
	}
}
