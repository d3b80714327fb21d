package exactjson

import (
	"testing"

	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/exact/ratops"
)

func TestDigitsAreThoseOfMathBig(t *testing.T) {
	var digits digitWriter
	for k := range 1100 {
		for _, power := range []rat.Rat{rat.Pow2(k), ratops.Pow(rat.Int(10), k/3), ratops.Pow(rat.New(-7, 3), k/2)} {
			for _, x := range []rat.Rat{power, power.Sub(rat.One), power.Inv().Neg()} {
				if got := string(digits.append(nil, x)); got != x.String() {
					t.Fatalf("got %s, want %s", got, x)
				}
			}
		}
	}
}
