package hinge

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/hinge-relu/hinge/internal/analysis/evaluate"
	"github.com/hinge-relu/hinge/internal/analysis/floaterror"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/literal"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/function/partition"
)

// measure bounds and observes the error of the stored network.
func (w *writer) measure() Written {
	m := Written{FloatError: math.Inf(1), ExactWeights: floaterror.StoredExactly(w.stored), summary: w.stored.Dtype.String() + ", weights rounded"}
	if m.ExactWeights {
		m.summary = w.stored.Dtype.String() + ", weights stored exactly"
	}
	if !w.box.Bounded() {
		m.summary += "\nno bound on the float error, since the domain is unbounded (--domain gives one)"
		return m
	}
	m.FloatError, m.Observed = slices.Max(floaterror.Run(w.stored, w.box)), floaterror.Observe(w.stored, w.box, w.accepts())
	if math.IsInf(m.FloatError, 1) {
		m.summary += fmt.Sprintf("\nno bound on the float error was found, as a value may overflow; worst observed %.2g", m.Observed)
	} else {
		m.summary += fmt.Sprintf("\nfloat error: at most %s (proved), worst observed %.2g", roundedUp(m.FloatError, 2), m.Observed)
	}
	alone := m.FloatError
	if deviation := w.deviation(); deviation > 0 {
		if m.FloatError = math.Nextafter(alone+deviation, math.Inf(1)); roundedUp(m.FloatError, 2) != roundedUp(alone, 2) {
			m.summary += "\nwith the deviation, at most " + roundedUp(m.FloatError, 3) + " from the source"
		}
	}
	switch scale := w.scale(); {
	case !(m.Observed <= scale/5000) && scale > 0 || math.IsInf(alone, 1):
		m.Warnings = []string{fmt.Sprintf("the float error is large: a run in %s is off by %.2g, where outputs reach %.3g. %s", w.stored.Dtype, m.Observed, scale, w.remedy())}
	case alone > scale/4 && scale > 0:
		m.Warnings = []string{fmt.Sprintf("the proved bound on the float error is large, where outputs reach %.3g, though no run was seen near it. %s", scale, w.remedy())}
	}
	return m
}

// accepts returns a test in floats for the domain, or nil if that is its box.
func (w *writer) accepts() func([]float64) bool {
	s := w.from
	regions := s.Regions()
	if _, whole := s.Domain.AsBox(); regions == nil && whole {
		return nil
	} else if regions == nil {
		regions = []partition.Region{{Shape: s.Domain, Laws: make([]linear.Form, len(s.Outputs))}}
	}
	e, y := evaluate.Regions(len(s.Inputs), regions), make([]float64, len(s.Outputs))
	return func(x []float64) bool {
		e.Eval(x, y)
		return !math.IsNaN(y[0])
	}
}

// scale estimates the largest magnitude of an output.
func (w *writer) scale() (scale float64) {
	for _, s := range w.result.Splines {
		for _, sense := range []int{1, -1} {
			_, y, _ := s.Peak(sense, w.box[0])
			scale = max(scale, math.Abs(y.Approx()))
		}
	}
	if w.result.Splines != nil {
		return scale
	}
	const points = 64
	n := w.result.Network
	x, y := make([]float64, points*len(w.box)), make([]float64, points*len(n.Outputs))
	rng := rand.New(rand.NewPCG(1, 1))
	for i := range x {
		side := w.box[i%len(w.box)]
		x[i] = side.Lo.Approx() + rng.Float64()*side.Hi.Sub(side.Lo).Approx()
	}
	evaluate.Network(n).Eval(x, y)
	return max(slices.Max(y), -slices.Min(y))
}

func (w *writer) remedy() string {
	var remedies []string
	for k, side := range w.box {
		if width := side.Hi.Sub(side.Lo); width.Sign() > 0 && width.Mul(rat.Int(20)).Less(side.Lo.Abs()) {
			remedies = append(remedies, fmt.Sprintf("subtract an offset such as %s from %s", literal.Shortest(side.Lo, side.Hi).Brief(), w.from.Inputs[k]))
		}
	}
	if !w.Float64 {
		remedies = append(remedies, "use --dtype float64")
	}
	if len(w.box) == 1 && !w.recipe.Accuracy {
		remedies = append(remedies, "use --prefer accuracy")
	}
	return "To mend it, " + strings.Join(append(remedies, "narrow --domain"), ", or ")
}
