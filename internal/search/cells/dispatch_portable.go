//go:build !(amd64 || arm64) || purego

package cells

func combine(t *table, lv *level, reads []read)            { combineGo(t, lv, reads) }
func finish(t *table, first, n int, rounding float64)      { finishGo(t, first, n, rounding) }
func sweep(t *table, lv *level, h *hull, lo, hi []float64) { sweepGo(t, lv, h, lo, hi) }

func dots(coefs []float64, h *hull, values []float64) (least, most float64) {
	return dotsGo(coefs, h, values)
}
