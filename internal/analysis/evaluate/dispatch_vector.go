//go:build (amd64 || arm64) && !purego

package evaluate

import (
	"math"
	"unsafe"
)

const (
	// splineGroup is a multiple of the points that each spline kernel takes at a time.
	splineGroup = 32
	// maxSplineRun bounds the time in a kernel, during which the scheduler cannot stop the goroutine.
	maxSplineRun = 512 * splineGroup
)

func (t *table) eval(k kernel, in, out []float64) {
	if k == portable {
		t.evalPortable(in, out)
		return
	}
	for len(in) >= splineGroup {
		n := min(len(in)/splineGroup*splineGroup, maxSplineRun)
		t.evalGroups(k, in[:n], out[:n])
		in, out = in[n:], out[n:]
	}
	t.evalFused(in, out)
}

// evalFused is evalPortable, rounded as in the kernels.
func (t *table) evalFused(in, out []float64) {
	out = out[:len(in)]
	for i, x := range in {
		out[i] = t.pieces[t.find(x)].fusedAt(x)
	}
}

// fusedAt is at, rounded as in the kernels.
func (p *piece) fusedAt(x float64) float64 {
	y := math.FMA(p.slope, x-p.start, p.value)
	if !math.IsNaN(y) {
		return y
	}
	return p.at(x)
}

// affineKernels work on a strip: the same run of bytes in every slot.
// The table kernelsFor holds them by kernel, and then by 0 for float32 and 1 for float64.
type affineKernels struct {
	stripBytes int
	tiles      func(from, to, weights, floor *byte, count, columns int)
	rows       func(tape, to, weights, floor *byte, layout *uint32, length int)
}

func (s *step[T]) affine(k kernel, b block[T]) {
	t, r := &s.tiles, &s.rows
	if k == portable {
		t.evalPortable(b)
		r.evalPortable(b)
		return
	}
	size := int(unsafe.Sizeof(T(0)))
	kernels := &kernelsFor[k][size/8]
	for lane := 0; lane < b.points; lane += kernels.stripBytes / size {
		tape := b.tape[lane:]
		if t.count > 0 {
			kernels.tiles(address(&tape[t.from*b.lanes]), address(&tape[t.to*b.lanes]),
				address(&t.weights[0][0]), address(&t.floor), t.count, t.columns)
		}
		if len(r.layout) > 0 {
			kernels.rows(address(&tape[0]), address(&tape[r.to*b.lanes]),
				address(&r.weights[0]), address(&r.floor), &r.layout[0], len(r.layout))
		}
	}
}

func address[T float](p *T) *byte { return (*byte)(unsafe.Pointer(p)) }
