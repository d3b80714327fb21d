package cases

import (
	"math"
	"slices"

	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/function/circuit"
)

// maxFloats bounds the memory for the enclosures on one cell.
const maxFloats = 1 << 25

// enclosure holds a value on a cell, in affine arithmetic: it is within radius of a sum of coefficients
// times 1, the inputs, and then symbols. Each symbol stands for one unknown in [-1, 1].
type enclosure struct {
	coefs  []float64
	radius float64
	mass   float64 // at least radius plus the magnitudes of all terms
}

// relaxation encloses the gates of circuits on one cell.
type relaxation struct {
	corners [][]interval.Float
	sizes   []float64 // of 1, the inputs and the symbols
	floats  int
}

// hinge is the relu in a gate of two arguments, with its argument.
type hinge struct{ argument, value enclosure }

// combine returns the sum of weights times values. The weights may be off as much as rat.Approx is.
func (r *relaxation) combine(weights []float64, values ...enclosure) (sum enclosure) {
	length := 0
	for _, v := range values {
		length = max(length, len(v.coefs))
	}
	sum.coefs = make([]float64, length)
	for i, v := range values {
		for k, coef := range v.coefs {
			sum.coefs[k] += weights[i] * coef
		}
		size := math.Abs(weights[i]) + interval.Tiny
		sum.radius += size*v.radius + interval.Tiny*v.mass
		sum.mass += size * v.mass
	}
	rounding := interval.Rounding(len(values))
	sum.radius = interval.Up(sum.radius*(1+rounding) + sum.mass*rounding + interval.Tiny)
	r.floats += length
	return r.weigh(sum)
}

func (r *relaxation) weigh(e enclosure) enclosure {
	e.mass = e.radius
	for k, coef := range e.coefs {
		e.mass += math.Abs(coef) * r.sizes[k]
	}
	e.mass = interval.Up(e.mass * (1 + interval.Rounding(len(e.coefs))))
	return e
}

// form encloses f, given its variables.
func (r *relaxation) form(f linear.Form, variables []enclosure) enclosure {
	weights, values := []float64{f.Const.Approx()}, []enclosure{{coefs: []float64{1}, mass: 1}}
	for _, t := range f.Terms {
		if variables[t.Var].mass != 0 {
			weights, values = append(weights, t.Coef.Approx()), append(values, variables[t.Var])
		}
	}
	return r.combine(weights, values...)
}

// span returns the range of e. It is the whole line after an overflow.
func (r *relaxation) span(e enclosure) interval.Float {
	if !(e.mass < 1/interval.Tiny) {
		return interval.Float{Lo: math.Inf(-1), Hi: math.Inf(1)}
	}
	symbols := min(len(e.coefs), 1+len(r.corners[0]))
	lo, hi := math.Inf(1), math.Inf(-1)
	for _, corner := range r.corners {
		least, most := e.coefs[0], e.coefs[0]
		for k, coef := range e.coefs[1:symbols] {
			least += min(coef*corner[k].Lo, coef*corner[k].Hi)
			most += max(coef*corner[k].Lo, coef*corner[k].Hi)
		}
		lo, hi = min(lo, least), max(hi, most)
	}
	spread := e.radius + e.mass*interval.Rounding(2*len(e.coefs)) + interval.Tiny
	for _, coef := range e.coefs[symbols:] {
		spread += math.Abs(coef)
	}
	return interval.Float{Lo: interval.Down(lo - spread), Hi: interval.Up(hi + spread)}
}

// widen returns e plus an unknown of the given size. With e's radius that becomes a new symbol, so that it can cancel.
func (r *relaxation) widen(e enclosure, size float64) enclosure {
	coefs := make([]float64, len(r.sizes)+1)
	copy(coefs, e.coefs)
	coefs[len(r.sizes)] = interval.Up(size + e.radius)
	r.sizes = append(r.sizes, 1)
	return r.weigh(enclosure{coefs: coefs})
}

// relu encloses relu(z): by a chord or, with a twin, by the twin's value plus between none and all of their difference.
func (r *relaxation) relu(z enclosure, twin *hinge) enclosure {
	span := r.span(z)
	if twin != nil {
		other := r.span(twin.argument)
		if !(min(span.Lo, other.Lo) >= 0) && !(max(span.Hi, other.Hi) <= 0) {
			half := r.combine([]float64{0.5, -0.5}, z, twin.argument)
			return r.widen(r.combine([]float64{1, 1}, twin.value, half), r.span(half).Magnitude())
		}
	}
	switch {
	case span.Lo >= 0:
		return z
	case span.Hi <= 0:
		return enclosure{}
	}
	slope, gap := span.Chord()
	return r.widen(r.combine([]float64{slope, gap / 2}, z, enclosure{coefs: []float64{1}, mass: 1}), gap/2)
}

// gates appends an enclosure of each gate of c to values, and returns the last hinge of each.
// A gate's maximum is taken argument by argument, as max(a, b) = a + relu(b - a).
func (r *relaxation) gates(c *side, values []enclosure, twin func(i int) *hinge) ([]enclosure, []*hinge) {
	hinges := make([]*hinge, len(c.Gates))
	for i, g := range c.Gates {
		args, sense := g.Args, g.Op.Sense().Approx()
		if taken := c.gates[i].taken; taken > 0 {
			args = args[taken-1 : taken]
		} else if g.Op == circuit.Choice || r.floats > maxFloats {
			values = append(values, enclosure{radius: math.Inf(1), mass: math.Inf(1)})
			continue
		}
		best := r.form(args[0], values)
		for _, a := range args[1:] {
			z := r.combine([]float64{sense, -sense}, r.form(a, values), best)
			hinges[i] = &hinge{z, r.relu(z, twin(i))}
			if len(args) == 2 && args[0].IsZero() && hinges[i].value.mass == 0 {
				best = enclosure{}
			} else {
				best = r.combine([]float64{1, sense}, best, hinges[i].value)
			}
		}
		values = append(values, best)
	}
	return values, hinges
}

// Gap returns a proved bound on the difference of each output on the current cell, perhaps infinite,
// and the number of gates that it had to relax.
func (w *Walker) Gap() (gaps []float64, relaxed int) {
	r := &relaxation{corners: w.Cell.Corners(), sizes: slices.Repeat([]float64{1}, 1+w.Dim)}
	inputs := make([]enclosure, w.Dim)
	for k := range inputs {
		for _, corner := range r.corners {
			r.sizes[1+k] = max(r.sizes[1+k], corner[k].Magnitude())
		}
		inputs[k] = enclosure{coefs: append(make([]float64, 1+k), 1), mass: r.sizes[1+k]}
	}
	gaps = slices.Repeat([]float64{math.Inf(1)}, len(w.Bounds))
	if !(slices.Max(r.sizes) < 1/interval.Tiny) { // beyond this, Tiny would not cover a coefficient that underflows
		return gaps, 0
	}
	var outputs [2][]enclosure
	var earlier []*hinge
	twin := func(i int) *hinge {
		if j, ok := w.Twins[i]; ok && earlier != nil {
			return earlier[j]
		}
		return nil
	}
	for s, body := range w.Bodies {
		values, forms := slices.Clone(inputs), []linear.Form(nil)
		if body.Circuit != nil {
			forms = body.Circuit.Outputs
			values, earlier = r.gates(&w.sides[s], values, twin)
		} else if forms, _ = w.Laws(s); forms == nil {
			return gaps, 0
		}
		for _, f := range forms {
			outputs[s] = append(outputs[s], r.form(f, values))
		}
	}
	for o := range gaps {
		gaps[o] = r.span(r.combine([]float64{1, -1}, outputs[0][o], outputs[1][o])).Magnitude()
	}
	return gaps, len(r.sizes) - 1 - w.Dim
}

func (w *Walker) closesByBounds() bool {
	gaps, _ := w.Gap()
	for o, gap := range gaps {
		if !(gap <= w.Bounds[o].FloatBelow()) {
			return false
		}
	}
	return true
}
