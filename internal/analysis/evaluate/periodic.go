package evaluate

import (
	"math"

	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/function/spline"
)

// Periodic returns an Evaluator for splines that repeat what they do on a bounded interval. If the length of that
// interval is no float, the error grows with the number of periods between it and the point.
func Periodic(s []*spline.Spline, period interval.Exact) *Evaluator {
	var r converter[float64]
	start, length := r.round(period.Lo), r.round(period.Hi.Sub(period.Lo))
	if r.err != nil {
		return failed(1, len(s), r.err)
	}
	once := Splines(s)
	if once.err != nil {
		return once
	}
	phase := math.Mod(start, length)
	buffers := newScratch[float64](chunk)
	return newEvaluator(1, len(s), func(k kernel, points int, in, out []float64) {
		wrapped := buffers.get()
		defer buffers.put(wrapped)
		for at := 0; at < points; at += chunk {
			n := min(chunk, points-at)
			for i, x := range in[at : at+n] {
				// Mod is exact, so it comes before the subtraction, which would round a large x.
				offset := math.Mod(math.Mod(x, length)-phase, length)
				if offset < 0 {
					offset += length
				}
				(*wrapped)[i] = start + offset
			}
			once.double(k, n, (*wrapped)[:n], out[at*len(s):])
		}
	})
}
