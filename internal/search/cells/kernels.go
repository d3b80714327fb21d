package cells

import (
	"math"

	"github.com/hinge-relu/hinge/internal/exact/interval"
)

//go:generate go run -C ../../../tools ./cellsgen -out ../internal/search/cells/kernels_amd64.s -stubs ../internal/search/cells/kernels_amd64.go -pkg cells

// These are the hot loops in plain Go. Each has a vector twin, which may sum in another order.

// combineGo sets the laws and the propagated errors of a dense level.
func combineGo(t *table, lv *level, reads []read) {
	for k := range t.dim + 1 {
		out := t.cells[k*t.stride+lv.first:][:lv.width]
		clear(out)
		for _, r := range reads {
			c, weights := t.cells[k*t.stride+int(r.row)], lv.dense[r.weights:][:len(out)]
			if k == t.dim {
				for i, w := range weights {
					out[i] += float64(math.Abs(w) * c)
				}
				continue
			}
			for i, w := range weights {
				out[i] += float64(w * c)
			}
		}
	}
}

// finishGo sets the sizes of n rows, and adds their own share to their errors.
func finishGo(t *table, first, n int, rounding float64) {
	for r := first; r < first+n; r++ {
		size := 0.0
		for k := range t.dim {
			size += math.Abs(t.cells[k*t.stride+r])
		}
		err := &t.cells[t.dim*t.stride+r]
		*err = float64(*err*inflation) + float64(size*rounding) + guard(size) + interval.Tiny
		t.cells[(t.dim+1)*t.stride+r] = size
	}
}

// sweepGo bounds the values of a level's rows at the generators of h.
func sweepGo(t *table, lv *level, h *hull, lo, hi []float64) {
	for r := lv.first; r < lv.end; r++ {
		least, most := math.Inf(1), math.Inf(-1)
		for i := range h.n {
			value := 0.0
			for k := range t.dim {
				value += float64(t.cells[k*t.stride+r] * h.coords[k*h.stride+i])
			}
			least, most = min(least, value), max(most, value)
		}
		bound := t.err(int32(r)) + float64(t.size(int32(r))*h.worst)
		lo[r], hi[r] = least-bound, most+bound
	}
}

// dotsGo stores the values of a plane at the generators of h, and returns their extremes.
func dotsGo(coefs []float64, h *hull, values []float64) (least, most float64) {
	values = values[:h.n]
	clear(values)
	for k, c := range coefs {
		for i, x := range h.coords[k*h.stride:][:len(values)] {
			values[i] += float64(c * x)
		}
	}
	least, most = values[0], values[0]
	for _, v := range values[1:] {
		least, most = min(least, v), max(most, v)
	}
	return least, most
}
