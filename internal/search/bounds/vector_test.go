//go:build (amd64 || arm64) && !purego

package bounds

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/hinge-relu/hinge/internal/exact/rat"
)

// Floats guide choices that reach certificates, so the AVX2 and NEON kernels must give the same bits.
func TestVectorKernelsRoundAlike(t *testing.T) {
	if !vector {
		t.Skip("this processor runs the plain Go")
	}
	random := rand.New(rand.NewPCG(3, 4))
	var digest uint64
	for nodes := 1; nodes < 30; nodes++ {
		s := randomSubstitution(random, nodes, func() float64 { return random.Float64() - 0.5 })
		for _, lanes := range s.run(kernel) {
			for _, x := range lanes {
				digest = rat.Mix(digest, math.Float64bits(x))
			}
		}
	}
	if want := uint64(0x133ebca6285851af); digest != want {
		t.Errorf("the results have the digest %#x, want %#x", digest, want)
	}
}
