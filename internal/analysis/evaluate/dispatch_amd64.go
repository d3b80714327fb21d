//go:build !purego

package evaluate

import "golang.org/x/sys/cpu"

const (
	avx2 = portable + 1 + iota
	avx512
)

var kernelNames = [...]string{portable: "portable", avx2: "avx2", avx512: "avx512"}

func bestKernel() kernel {
	switch {
	case !cpu.X86.HasAVX2 || !cpu.X86.HasFMA:
		return portable
	case cpu.X86.HasAVX512F && cpu.X86.HasAVX512DQ:
		return avx512
	}
	return avx2
}

var kernelsFor = [...][2]affineKernels{
	avx2:   {{64, tiles32AVX2, rows32AVX2}, {64, tiles64AVX2, rows64AVX2}},
	avx512: {{256, tiles32AVX512, rows32AVX512}, {256, tiles64AVX512, rows64AVX512}},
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
