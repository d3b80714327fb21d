package rat_test

import (
	"math"
	"math/big"
	"math/rand/v2"
	"testing"

	"github.com/hinge-relu/hinge/internal/exact/literal"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/exact/ratops"
)

// edgeValues returns fractions whose parts sit at the edges of each representation.
func edgeValues() []*big.Rat {
	rng := rand.New(rand.NewPCG(1, 2))
	parts := []*big.Int{big.NewInt(1), big.NewInt(3), big.NewInt(10), big.NewInt(1e18)}
	for _, k := range []uint{24, 32, 53, 62, 63, 64, 127, 128, 150, 1075} {
		for d := int64(-1); d <= 1; d++ {
			p := new(big.Int).Lsh(big.NewInt(1), k)
			parts = append(parts, p.Add(p, big.NewInt(d)))
		}
	}
	for range 20 {
		p := new(big.Int).SetUint64(rng.Uint64()>>rng.IntN(60) + 1)
		parts = append(parts, p, new(big.Int).Mul(p, parts[rng.IntN(len(parts))]))
	}
	values := []*big.Rat{new(big.Rat), big.NewRat(math.MinInt64, 1)}
	for _, p := range parts {
		values = append(values, new(big.Rat).SetInt(p))
		for range 3 {
			r := new(big.Rat).SetFrac(p, parts[rng.IntN(len(parts))])
			values = append(values, r.Mul(r, big.NewRat(int64(2*rng.IntN(2)-1), 1)))
		}
	}
	return values
}

func TestArithmeticMatchesBigRat(t *testing.T) {
	values := edgeValues()
	for _, x := range values {
		for _, y := range values {
			a, b := rat.FromBig(x), rat.FromBig(y)
			same := func(op string, got rat.Rat, want *big.Rat) {
				if w := rat.FromBig(want); !got.Equal(w) || got.Hash() != w.Hash() {
					t.Fatalf("%v %s %v = %v, want %v", x, op, y, got, want)
				}
			}
			same("+", a.Add(b), new(big.Rat).Add(x, y))
			same("-", a.Sub(b), new(big.Rat).Sub(x, y))
			same("*", a.Mul(b), new(big.Rat).Mul(x, y))
			if y.Sign() != 0 {
				same("/", a.Div(b), new(big.Rat).Quo(x, y))
			}
			if a.Cmp(b) != x.Cmp(y) || a.Equal(b) != (x.Cmp(y) == 0) {
				t.Fatalf("%v and %v compare as %d", x, y, a.Cmp(b))
			}
		}
	}
}

func TestConversionsMatchBigRat(t *testing.T) {
	values := edgeValues()
	for _, f := range []float64{5e-324, 0x1p-150, 0x1.8p-149, 1 + 0x1p-24, 1 + 0x3p-24, math.MaxFloat32 + 0x1p103, math.MaxFloat64} {
		for d := int64(-1); d <= 1; d++ {
			r := new(big.Rat).SetFloat64(f)
			values = append(values, r.Mul(r, big.NewRat(1e18+d, 1e18)))
		}
	}
	for _, x := range values {
		a := rat.FromBig(x)
		f64, _ := x.Float64()
		f32, _ := x.Float32()
		if a.Float64() != f64 || ratops.Float32(a) != f32 {
			t.Errorf("%v rounds to %g and %g, want %g and %g", x, a.Float64(), ratops.Float32(a), f64, f32)
		}
		if a.String() != x.RatString() || a.Big().Cmp(x) != 0 || !readsAs(literal.Exact(a), x) {
			t.Errorf("%v comes back as %v", x, a)
		}
		if math.Abs(f64) >= math.MaxFloat64 {
			continue
		}
		if rat.FromFloat(f64).Big().Cmp(new(big.Rat).SetFloat64(f64)) != 0 {
			t.Errorf("FromFloat(%g) = %v", f64, rat.FromFloat(f64))
		}
		if math.Abs(a.Approx()-f64) > 0x1p-50*math.Abs(f64)+1e-323 {
			t.Errorf("Approx(%v) = %g, want %g", x, a.Approx(), f64)
		}
		if a.Less(rat.FromFloat(a.FloatBelow())) || rat.FromFloat(a.FloatAbove()).Less(a) {
			t.Errorf("%v is outside [%g, %g]", x, a.FloatBelow(), a.FloatAbove())
		}
	}
}

func readsAs(text string, want *big.Rat) bool {
	got, ok := new(big.Rat).SetString(text)
	return ok && got.Cmp(want) == 0
}
