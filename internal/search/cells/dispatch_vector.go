//go:build (amd64 || arm64) && !purego

package cells

import (
	"runtime"

	"github.com/hinge-relu/hinge/internal/exact/interval"
	"golang.org/x/sys/cpu"
)

// vector says whether the kernels can run. Every arm64 processor has NEON.
var vector = runtime.GOARCH == "arm64" || cpu.X86.HasAVX2 && cpu.X86.HasFMA

func combine(t *table, lv *level, reads []read) {
	if !vector || len(reads) == 0 {
		combineGo(t, lv, reads)
		return
	}
	for k := 0; k <= t.dim; {
		kernel, step := combine3, 3
		switch t.dim - k {
		case 0:
			kernel, step = combineErrors, 1
		case 1:
			kernel, step = combine1, 1
		case 2, 4:
			kernel, step = combine2, 2
		}
		laws := t.cells[k*t.stride:]
		kernel(&laws[lv.first], &laws[0], t.stride, &lv.dense[0], &reads[0].weights, len(reads), lv.width)
		k += step
	}
}

func finish(t *table, first, n int, rounding float64) {
	if !vector || n%4 != 0 {
		finishGo(t, first, n, rounding)
		return
	}
	finishRows(&t.cells[first], t.stride, t.dim, n, &[4]float64{inflation, rounding, overflowGuard, interval.Tiny})
}

func sweep(t *table, lv *level, h *hull, lo, hi []float64) {
	if !vector || lv.width == 0 {
		sweepGo(t, lv, h, lo, hi)
		return
	}
	sweepRows(&t.cells[lv.first], t.stride, t.dim, lv.width,
		&h.coords[0], h.stride, h.n, &h.worst, &lo[lv.first], &hi[lv.first])
}

func dots(coefs []float64, h *hull, values []float64) (least, most float64) {
	if !vector {
		return dotsGo(coefs, h, values)
	}
	return dotRows(&coefs[0], len(coefs), &h.coords[0], h.stride, &values[:h.stride][0])
}
