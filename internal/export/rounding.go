package export

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/hinge-relu/hinge/internal/analysis/evaluate"
	"github.com/hinge-relu/hinge/internal/analysis/floaterror"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/literal"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/function/network"
	"github.com/hinge-relu/hinge/internal/function/partition"
)

// Rounding is what it costs to run a network in floats.
type Rounding struct {
	Dtype   network.Dtype
	Bounded bool // the domain is bounded; otherwise nothing is measured

	RunBound float64 // a proved bound on the distance from the exact network, or +Inf
	Bound    float64 // the same from the source
	Observed float64 // the worst error of a simulated run
	Scale    float64 // an estimate of the largest magnitude of an output

	Offsets        []Offset // of the inputs that lie far from 0
	CouldBeCareful bool     // a construction that prefers accuracy applies, and was not used
}

// Offset is a number whose subtraction would bring an input near 0, where floats are denser.
type Offset struct {
	Input string
	Value rat.Rat
}

// round stores the network in the dtype, and measures the error of that, unless it has done so.
func (w *Writer) round() error {
	if w.stored != nil {
		return nil
	}
	dtype := w.options.Dtype
	stored, err := floaterror.Rescale(w.subject.network(), dtype, w.box).Store(dtype)
	if err != nil {
		return err
	}
	w.stored = stored
	w.rounding = w.measure()
	return nil
}

func (w *Writer) measure() *Rounding {
	r := &Rounding{Dtype: w.stored.Dtype, Bounded: w.box.Bounded(), RunBound: math.Inf(1), Bound: math.Inf(1)}
	if !r.Bounded {
		return r
	}
	r.RunBound = slices.Max(floaterror.Run(w.stored, w.box))
	r.Bound = r.RunBound
	if deviation := w.subject.deviation(); !deviation.IsZero() {
		r.Bound = math.Nextafter(r.RunBound+deviation.FloatAbove(), math.Inf(1))
	}
	r.Observed = floaterror.Observe(w.stored, w.box, w.accepts())
	r.Scale = w.scale()
	r.Offsets = w.offsets()
	r.CouldBeCareful = len(w.box) == 1 && !w.subject.Recipe.Accuracy
	return r
}

// accepts returns a test in floats for the domain, or nil if that is its box.
func (w *Writer) accepts() func([]float64) bool {
	s := w.subject.Source
	regions := s.Regions()
	if regions == nil {
		if _, whole := s.Domain.AsBox(); whole {
			return nil
		}
		regions = []partition.Region{{Shape: s.Domain, Laws: make([]linear.Form, len(s.Outputs))}}
	}
	e := evaluate.Regions(len(s.Inputs), regions)
	y := make([]float64, len(s.Outputs))
	return func(x []float64) bool {
		e.Eval(x, y)
		return !math.IsNaN(y[0])
	}
}

// scale estimates the largest magnitude of an output.
func (w *Writer) scale() (scale float64) {
	if splines := w.subject.Result.Splines; splines != nil {
		for _, s := range splines {
			for _, sense := range []int{1, -1} {
				_, y, _ := s.Peak(sense, w.box[0])
				scale = max(scale, math.Abs(y.Approx()))
			}
		}
		return scale
	}
	const points = 64 // only the order of magnitude matters
	n := w.subject.network()
	x := make([]float64, points*len(w.box))
	y := make([]float64, points*len(n.Outputs))
	rng := rand.New(rand.NewPCG(1, 1))
	for i := range x {
		side := w.box[i%len(w.box)]
		x[i] = side.Lo.Approx() + rng.Float64()*side.Hi.Sub(side.Lo).Approx()
	}
	evaluate.Network(n).Eval(x, y)
	return max(slices.Max(y), -slices.Min(y))
}

func (w *Writer) offsets() (offsets []Offset) {
	const farAway = 20 // widths from 0, at which an input loses more than a digit
	for k, side := range w.box {
		width := side.Hi.Sub(side.Lo)
		if width.Sign() > 0 && width.Mul(rat.Int(farAway)).Less(side.Lo.Abs()) {
			offsets = append(offsets, Offset{w.subject.Source.Inputs[k], literal.Shortest(side.Lo, side.Hi)})
		}
	}
	return offsets
}
