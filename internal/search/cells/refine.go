package cells

import (
	"math"
	"math/bits"

	"github.com/hinge-relu/hinge/internal/exact/interval"
)

// square is a matrix on the stack.
type square [maxHullDim][maxHullDim + 1]float64

// refine renews the floats and the error of generator i from the walls that it
// lies on, and reports whether it could. The error bound of a crossing compounds
// with every split, though the real error does not, and this is far cheaper than rebuild.
//
// One coordinate, the largest, stays as it is. Let M be the walls' true laws on
// the other d, R an approximate inverse, and r the true laws' values at the
// floats. The distance x to the true generator has M x = r, so x = R r + (I - R M) x
// and |x| <= |R r| / (1 - |I - R M|). By (1) in floats.go, a wall's error covers
// both its distance from its floats and the rounding of these products.
func (w *walker) refine(h *hull, i int) bool {
	d, kept := w.dim-1, w.dim-1
	var g [maxHullDim + 1]float64
	for k := range w.dim {
		g[k] = h.coords[k*h.stride+i]
		if !w.unitW && (k == 0 || math.Abs(g[k]) > math.Abs(g[kept])) {
			kept = k
		}
	}
	if bits.OnesCount64(h.on[i]) != d || !w.unitW && !(h.errs[i] < math.Abs(g[kept])/2) {
		return false
	}
	g[kept], g[d] = g[d], g[kept]
	if w.unitW {
		g[d] = 1
	}
	var laws, inverse square
	var errs, residuals [maxHullDim]float64
	for row, on := 0, h.on[i]; on != 0; row, on = row+1, on&(on-1) {
		p := w.table.load(&w.wall, h.slots[bits.TrailingZeros64(on)])
		copy(laws[row][:], p.coefs)
		laws[row][kept], laws[row][d] = laws[row][d], laws[row][kept]
		errs[row] = p.err
	}
	invert(&inverse, &laws, d)
	evaluate := func() {
		for row := range d {
			residuals[row] = dot(laws[row][:d+1], g[:])
		}
	}
	evaluate()
	for k := range d {
		g[k] -= dot(inverse[k][:d], residuals[:])
	}
	evaluate()

	var distance, defect, size float64 // |R r|, |I - R M| and |g|
	for k := range d {
		var product [maxHullDim]float64
		own, spread := 0.0, 0.0
		for row, r := range inverse[k][:d] {
			own += math.Abs(r * residuals[row])
			spread += float64(math.Abs(r) * errs[row])
			for j, m := range laws[row][:d] {
				product[j] += float64(r * m)
			}
		}
		distance = max(distance, own+spread)
		size = max(size, math.Abs(g[k]))
		product[k]--
		for _, p := range product[:d] {
			spread += math.Abs(p)
		}
		defect = max(defect, spread)
	}
	e := float64(distance/(1-defect)*inflation) + interval.Rounding(0)
	if !(defect < 0.5 && e < maxError/2 && size < 1+maxError) {
		return false
	}
	w.stats.Refined++
	g[kept], g[d] = g[d], g[kept]
	h.set(i, g[:w.dim], e)
	return true
}

func dot(a, b []float64) (sum float64) {
	b = b[:len(a)]
	for k, x := range a {
		sum += float64(x * b[k])
	}
	return sum
}

// invert approximates the inverse of the first d columns of m, by Gauss-Jordan elimination in place.
func invert(out, m *square, d int) {
	*out = *m
	var columns [maxHullDim]int
	for p := range d {
		pivot, best := &out[p], p
		for j := p + 1; j < d; j++ {
			if math.Abs(pivot[j]) > math.Abs(pivot[best]) {
				best = j
			}
		}
		columns[p] = best
		scale := 1 / pivot[best]
		pivot[best], pivot[p] = pivot[p], 1
		for j := range pivot[:d] {
			pivot[j] *= scale
		}
		for r := range d {
			if r != p {
				row := &out[r]
				factor := row[best]
				row[best], row[p] = row[p], 0
				for j, x := range pivot[:d] {
					row[j] -= float64(factor * x)
				}
			}
		}
	}
	for p := d - 1; p >= 0; p-- {
		out[p], out[columns[p]] = out[columns[p]], out[p]
	}
}
