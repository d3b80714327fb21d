//go:build (amd64 || arm64) && !purego

package cells

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/hinge-relu/hinge/internal/exact/rat"
)

// Floats guide choices that reach files, so the AVX2 and NEON kernels must give the same bits.
func TestVectorKernelsRoundAlike(t *testing.T) {
	if !vector {
		t.Skip("this processor runs the plain Go")
	}
	var digest uint64
	for _, x := range runLayers(bestKernels, func(random *rand.Rand) float64 { return random.Float64() - 0.5 }) {
		digest = rat.Mix(digest, math.Float64bits(x))
	}
	if want := uint64(0x988c8d7e736de2f9); digest != want {
		t.Errorf("the results have the digest %#x, want %#x", digest, want)
	}
}
