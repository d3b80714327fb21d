// Package double computes with pairs of floats, which hold about 100 bits.
package double

import (
	"math"
	"math/big"

	"github.com/hinge-relu/hinge/internal/exact/linear"
)

// Number is Hi + Lo.
type Number struct{ Hi, Lo float64 }

// Error is what a sum of up to 32 products is off by at most, as a share of their magnitudes. Each product's
// error is caught exactly, so only second-order terms are lost: below (3 * 32)^2 2^-106 (Ogita, Rump and Oishi).
const Error = 0x1p-92

// AddProduct adds a b to s. The factors must be tidy.
func (s *Number) AddProduct(a, b Number) {
	product := float64(a.Hi * b.Hi)
	sum := s.Hi + product
	share := sum - s.Hi
	lost := (s.Hi - (sum - share)) + (product - share) + math.FMA(a.Hi, b.Hi, -product)
	s.Lo += lost + float64(a.Hi*b.Lo) + float64(a.Lo*b.Hi)
	s.Hi = sum
}

// Tidy moves as much as possible into Hi.
func (s Number) Tidy() Number {
	sum := s.Hi + s.Lo
	share := sum - s.Hi
	return Number{sum, (s.Hi - (sum - share)) + (s.Lo - share)}
}

// Round stores in dst the multiple of v that v.Floats does, with each entry within 2^-106.
func Round(dst []Number, v linear.Ints) {
	top := 0
	for k := range v {
		top = max(top, v[k].BitLen())
	}
	var leading, high big.Int
	for k := range v {
		leading.Rsh(leading.Lsh(&v[k], 106), uint(top))
		hi := high.Rsh(&leading, 53).Int64()
		lo := leading.Sub(&leading, high.Lsh(&high, 53)).Int64()
		dst[k] = Number{float64(float64(hi) * 0x1p-53), float64(float64(lo) * 0x1p-106)}.Tidy()
	}
}
