package evaluate

import "math"

// fewKnots is the most that fit in AVX-512 registers.
const fewKnots = 16

// table is a spline with an index.
type table struct {
	index
	pieces []piece // and then one that nothing reaches, so that each has a next
	// few holds the starts, values and slopes of the pieces after the first, if they fit.
	few *[3][fewKnots]float64
}

func newTable(pieces []piece) *table {
	knots := pieces[1:]
	t := &table{index: bestIndex(knots), pieces: append(pieces, piece{start: math.Inf(1)})}
	if len(knots) <= fewKnots {
		t.few = new([3][fewKnots]float64)
		for i := range fewKnots {
			p := knots[min(i, len(knots)-1)]
			t.few[0][i], t.few[1][i], t.few[2][i] = p.start, p.value, p.slope
		}
	}
	return t
}

// find returns the piece that holds x, by bisection of its bucket. It avoids
// branches that shuffled points would mispredict: a step with n = 0 does no harm.
func (t *table) find(x float64) int {
	b := t.bucket(x)
	i := t.before[b]
	for n := t.before[b+1] - i; ; {
		var beyond uint32
		step := (n + 1) >> 1
		if x >= t.pieces[i+step].start {
			beyond = 1
		}
		i += step & -beyond
		n >>= 1
		if n == 0 {
			return int(i)
		}
	}
}

// evalPortable is the twin of the spline kernels.
func (t *table) evalPortable(in, out []float64) {
	out = out[:len(in)]
	for i, x := range in {
		out[i] = t.pieces[t.find(x)].at(x)
	}
}
