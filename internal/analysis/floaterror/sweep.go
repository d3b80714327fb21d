package floaterror

import (
	"math"

	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/function/network"
)

// sweeper bounds a network of one input whose last hidden layer holds only
// hinges relu(w x + b), or only ramps relu(d - v hinge) and copies of hinges.
//
// It cuts the interval into equal cells. A hinge counts from the cell of its
// knot onwards, so running totals from either end give each cell the terms that
// may be active there, without sorting and without a subtraction.
type sweeper struct {
	*format
	s            *network.Stored
	start, width float64    // the left end, and the width of a cell
	onset        [2][]tally // by facing: what begins in each cell, counted in that direction
	local        []float64  // errors that belong to one cell alone
	spare        int        // how many more of those may be added
}

const (
	// A few cells for each neuron find the worst place closely, and with thousands a finer cut changes nothing.
	minCells, cellsPerNeuron, maxCells = 64, 4, 4096
	// localPerNeuron keeps the sweep linear where ramps span many cells, by giving up.
	localPerNeuron = 64
	// Within these, no product or quotient of the sweep overflows or underflows.
	maxWeight, maxValue = 0x1p100, 0x1p300
	// secondOrder covers products of a few roundoffs of the dtype, which are at most 2^-24, and our own rounding.
	secondOrder = 1 + 0x1p-18
)

// The ways that a hinge can face.
const (
	right = iota
	left
)

// tally totals terms of an output at the far end of a cell.
type tally struct {
	count       float64
	level, rate load // rate is the growth per cell
}

// load bounds the positive terms, the negative terms, and the error before summation.
type load struct{ positive, negative, err float64 }

func (l *load) add(m load) {
	l.positive += m.positive
	l.negative += m.negative
	l.err += m.err
}

// hinge describes relu(w x + b) in both networks by an envelope y, which is 0 at
// a position in [from, to], in cells from the end that the hinge faces away from,
// and grows by rate per cell. Where y <= 0 the neuron is off. Elsewhere it is
// between (1-relative) y - 2 absolute and (1+relative) y, and its error is at
// most absolute + relative y.
type hinge struct {
	facing             int
	from, to, rate     float64
	absolute, relative float64
}

// sweep reports false if s has another shape, or numbers so extreme that our
// own arithmetic might fail.
func sweep(s *network.Stored, box []interval.Float) ([]float64, bool) {
	if len(box) != 1 || len(s.Layers) < 2 || len(s.Layers) > 3 {
		return nil, false
	}
	out := s.Layers[len(s.Layers)-1]
	cells := min(minCells+cellsPerNeuron*len(out.Weight)/max(len(out.Bias), 1), maxCells)
	w := &sweeper{format: formatOf(s.Dtype), s: s, start: box[0].Lo, local: make([]float64, cells)}
	w.width = max(interval.Up((box[0].Hi-box[0].Lo)/float64(cells)), 1/maxValue)
	w.onset = [2][]tally{make([]tally, cells), make([]tally, cells)}
	if !w.applies(box[0].Magnitude()) {
		return nil, false
	}
	bound := make([]float64, len(out.Bias))
	for i := range bound {
		clear(w.onset[right])
		clear(w.onset[left])
		clear(w.local)
		w.spare = localPerNeuron * (cells + out.Start[i+1] - out.Start[i])
		for k := out.Start[i]; k < out.Start[i+1]; k++ {
			if !w.addNeuron(int(out.Column[k]), out.Weight[k]) {
				return nil, false
			}
		}
		skip := s.Skip
		if skip != nil && skip.Start[i] < skip.Start[i+1] {
			// x = relu(x) - relu(-x)
			c := skip.Weight[skip.Start[i]]
			w.addHinge(w.hinge(1, 0, 0, 0), c)
			w.addHinge(w.hinge(-1, 0, 0, 0), -c)
		}
		bound[i] = w.total(out.Bias[i], w.stored(s.Exact.Last()[i].Const, out.Bias[i]).distance())
	}
	return bound, true
}

// applies reports whether each hidden row has one weight, of moderate size, and
// no hidden neuron overflows on inputs of the given size.
func (w *sweeper) applies(size float64) bool {
	for _, m := range w.s.Layers[:len(w.s.Layers)-1] {
		if !(size <= min(w.largest, maxValue)) || len(m.Weight) != len(m.Bias) {
			return false
		}
		next := 0.0
		for i, c := range m.Weight {
			c = math.Abs(c)
			if m.Start[i] != i || c < 1/maxWeight || c > maxWeight {
				return false
			}
			next = max(next, float64(c*size)+math.Abs(m.Bias[i]))
		}
		size = 2 * next
	}
	return size <= min(w.largest, maxValue)
}

// hinge describes the neuron with the stored weight c and bias b, which are off
// by at most cErr and bErr.
//
// Let p = c x + b. The input, the weight and the product are each off by a share
// of |c x| <= |b| + |p|, together the share beta. So before the last rounding
// both arguments are within alpha + beta |p| of p, and of each other, where
// alpha = beta |b| + bErr + underflow. With absolute >= alpha / (1-beta), the
// envelope is y = p + absolute. The last rounding adds the roundoff to beta.
func (w *sweeper) hinge(c, cErr, b, bErr float64) hinge {
	size := math.Abs(c)
	beta := w.roundoff
	if cErr != 0 || !scalesExactly(c) {
		beta = 3 * w.roundoff
	}
	h := hinge{
		rate:     size * w.width,
		absolute: float64((float64(beta*math.Abs(b)) + bErr + float64((size+3)*w.normal)) * secondOrder),
		relative: (beta + w.roundoff) * secondOrder,
	}
	// Each of the few roundings below is a share 2^-53 of one of the terms of uncertainty.
	knot, cells := -(b+h.absolute)/c, float64(len(w.local))
	at := (knot - w.start) / w.width
	uncertainty := float64(((math.Abs(knot)+math.Abs(w.start))/w.width + cells) * approxError)
	if c < 0 {
		h.facing, at = left, cells-at
	}
	h.from, h.to = at-uncertainty, at+uncertainty
	return h
}

// addNeuron adds c times unit j of the last hidden layer.
func (w *sweeper) addNeuron(j int, c float64) bool {
	inner := j
	if len(w.s.Layers) == 3 {
		inner = int(w.s.Layers[1].Column[j])
	}
	m, f := w.s.Layers[0], &w.s.Exact.Layers[0][inner]
	weight, bias := m.Weight[inner], m.Bias[inner]
	h := w.hinge(weight, w.stored(f.Terms[0].Coef, weight).uncertainty, bias, w.stored(f.Const, bias).distance())
	if len(w.s.Layers) == 2 {
		w.addHinge(h, c)
		return true
	}
	m, f = w.s.Layers[1], &w.s.Exact.Layers[1][j]
	v, d := m.Weight[j], m.Bias[j]
	switch {
	case !scalesExactly(v) || !equal(f.Terms[0].Coef, v):
		return false
	case v > 0 && f.Const.IsZero():
		h.rate, h.absolute = v*h.rate, float64(v*h.absolute)+float64(2*w.normal)
		w.addHinge(h, c)
		return true
	}
	return v < 0 && d > 0 && w.addRamp(h, -v, d, w.stored(f.Const, d).distance(), c)
}

// term returns the load of the stored weight c on a neuron of the given size
// and error. The weight and the product each lose a share of c, or a subnormal c.
func (w *sweeper) term(c, size, err float64) load {
	abs := math.Abs(c)
	l := load{err: float64(abs*err) + float64(2*(float64(w.roundoff*abs)+w.normal)*(size+err))}
	if c > 0 {
		l.positive = abs * size
	} else {
		l.negative = abs * size
	}
	return l
}

func (w *sweeper) addHinge(h hinge, c float64) {
	if h.from >= float64(len(w.local)) {
		return
	}
	cell := 0
	if h.from > 0 {
		cell = int(h.from)
	}
	y := h.rate * (float64(cell+1) - h.from)
	t := &w.onset[h.facing][cell]
	t.count++
	t.level.add(w.term(c, float64((1+h.relative)*y), h.absolute+float64(h.relative*y)))
	t.rate.add(w.term(c, float64((1+h.relative)*h.rate), float64(h.relative*h.rate)))
}

// addRamp adds c relu(d - v h), for a stored d that is off by at most dErr. The
// ramp is off once h has reached d/v in both networks, and errs by more than
// dErr only from the knot of h up to there.
func (w *sweeper) addRamp(h hinge, v, d, dErr, c float64) bool {
	dErr += float64(3 * w.normal)
	top := d + dErr
	y := (top/v + 2*h.absolute) * secondOrder
	cells := float64(len(w.local))
	end := interval.Up(h.to + y/h.rate)
	if end < 0 {
		return true
	}
	first, last := int(min(max(h.from, 0), cells)), int(min(end, cells-1))
	t := &w.onset[1-h.facing][len(w.local)-1-last]
	t.count++
	t.level.add(w.term(c, top, dErr))
	err := w.term(c, 0, float64(v*(h.absolute+float64(h.relative*y)))+float64(w.roundoff*top)).err
	for cell := first; cell <= last; cell++ {
		w.spare--
		if h.facing == right {
			w.local[cell] += err
		} else {
			w.local[len(w.local)-1-cell] += err
		}
	}
	return w.spare >= 0
}

// total returns the worst bound over the cells, for an output with the given stored bias.
func (w *sweeper) total(bias, biasErr float64) (worst float64) {
	for _, tallies := range w.onset {
		for i := 1; i < len(tallies); i++ {
			t, before := &tallies[i], tallies[i-1]
			t.count += before.count
			t.level.add(before.level)
			t.level.add(before.rate)
			t.rate.add(before.rate)
		}
	}
	// Nothing cancels, so a total is off by one share for each operation on the way to it.
	margin := 1 + interval.Rounding(len(w.s.Layers[len(w.s.Layers)-1].Weight)+4*len(w.local))
	for i, err := range w.local {
		a, b := w.onset[right][i], w.onset[left][len(w.local)-1-i]
		l := load{max(bias, 0), max(-bias, 0), err + biasErr}
		l.add(a.level)
		l.add(b.level)
		count := a.count + b.count
		if bias != 0 {
			count++
		}
		worst = max(worst, interval.Up((l.err+w.summation(count, max(l.positive, l.negative)*margin))*margin))
	}
	if !rat.Finite(worst) {
		return math.Inf(1)
	}
	return worst
}
