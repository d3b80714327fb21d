//go:build !purego

package evaluate

import (
	"math"
	"unsafe"

	"golang.org/x/sys/cpu"
)

func bestKernel() kernel {
	switch {
	case !cpu.X86.HasAVX2 || !cpu.X86.HasFMA:
		return portable
	case cpu.X86.HasAVX512F && cpu.X86.HasAVX512DQ:
		return avx512
	}
	return avx2
}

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

func (t *table) evalGroups(k kernel, in, out []float64) {
	first := &t.pieces[0].start
	switch {
	case k == avx2:
		splineAVX2(&in[0], &out[0], len(in), first, &t.zones[0].shift, &t.before[0], &t.scale.lo)
	case t.few != nil:
		fewKnotsAVX512(&in[0], &out[0], len(in), first, &t.few[0][0])
	default:
		splineAVX512(&in[0], &out[0], len(in), first, &t.zones[0].shift, &t.before[0], &t.scale.lo)
	}
}

// affineKernels work on a strip: the same run of bytes in every slot.
type affineKernels struct {
	stripBytes int
	tiles      func(from, to, weights, floor *byte, count, columns int)
	rows       func(tape, to, weights, floor *byte, layout *uint32, length int)
}

// kernelsFor is indexed by kernel, and then by 0 for float32 and 1 for float64.
var kernelsFor = [...][2]affineKernels{
	avx2:   {{64, tiles32AVX2, rows32AVX2}, {64, tiles64AVX2, rows64AVX2}},
	avx512: {{256, tiles32AVX512, rows32AVX512}, {256, tiles64AVX512, rows64AVX512}},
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
