package export

import (
	"context"
	"math"
	"slices"

	"github.com/hinge-relu/hinge/internal/analysis/evaluate"
	"github.com/hinge-relu/hinge/internal/analysis/floaterror"
	"github.com/hinge-relu/hinge/internal/compile/approximate"
	"github.com/hinge-relu/hinge/internal/exact/intervalops"
	"github.com/hinge-relu/hinge/internal/exact/literal"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/function/network"
	"github.com/hinge-relu/hinge/internal/function/splineops"
)

// Rounding is what it costs to run a network in floats. Its errors are measured from the exact network.
type Rounding struct {
	Dtype   network.Dtype
	Bounded bool // the domain is bounded; otherwise nothing is measured

	RunBounds   []float64 // RunBound, by output
	RunBound    float64   // a proved bound on the error, or +Inf
	RunObserved float64   // the worst error of a simulated run
	Scale       float64   // an estimate of the largest magnitude of an output

	Overflowing         *InputValue  // an end of the domain that the dtype cannot hold, or nil
	Offsets             []InputValue // subtracting these would bring inputs near 0, where floats are denser
	CouldPreferAccuracy bool         // a more accurate construction applies, and was not used

	hardest [][]float64 // points with ever larger errors
}

// InputValue is a value of a named input.
type InputValue struct {
	Input string
	Value rat.Rat
}

// Rounded is a network in floats, and what running it costs. On an unbounded domain the run has no errors.
type Rounded struct {
	Run      approximate.Run
	stored   *network.Stored
	rounding *Rounding
}

// Round rounds the network to the dtype.
func (w *Writer) Round(ctx context.Context) (*Rounded, error) {
	if err := w.round(ctx); err != nil {
		return nil, err
	}
	return &Rounded{w.run(), w.stored, w.rounding}, nil
}

func (w *Writer) run() approximate.Run {
	result := w.subject.Result
	return approximate.Run{Allowed: result.Errors, Deviations: result.Proved.Bounds(), Errors: w.rounding.RunBounds}
}

// round stores the network in the dtype, and measures the error of that, unless it has done so.
func (w *Writer) round(ctx context.Context) error {
	if known := w.subject.Rounded; known != nil && known.stored.Dtype == w.options.Dtype {
		w.stored, w.rounding = known.stored, known.rounding
	}
	if w.stored != nil {
		return nil
	}
	dtype := w.options.Dtype
	n := w.subject.network()
	if scaled := floaterror.Rescale(n, dtype, w.box); scaled != n {
		proved, err := w.subject.Result.Become(ctx, scaled)
		if err != nil {
			return err
		}
		n = proved.Network()
	}
	stored, err := n.Store(dtype)
	if err != nil {
		return err
	}
	w.stored = stored
	w.rounding = w.measure()
	return nil
}

func (w *Writer) measure() *Rounding {
	r := &Rounding{Dtype: w.stored.Dtype, Bounded: intervalops.Bounded(w.box), RunBound: math.Inf(1)}
	if !r.Bounded {
		return r
	}
	r.RunBounds = floaterror.Run(w.stored, w.box)
	r.RunBound = slices.Max(r.RunBounds)
	r.RunObserved, r.hardest = floaterror.Observe(w.stored, w.box, w.accepts(), w.suspects()...)
	r.Scale = w.scale()
	r.Overflowing = w.overflowing()
	r.Offsets = w.offsets()
	r.CouldPreferAccuracy = len(w.box) == 1 && !w.subject.Recipe.Accuracy
	return r
}

// scale estimates the largest magnitude of an output.
func (w *Writer) scale() (scale float64) {
	if splines := w.subject.Result.Splines; splines != nil {
		for _, s := range splines {
			for _, sense := range []int{1, -1} {
				_, y, _ := splineops.Peak(s, sense, w.box[0])
				scale = max(scale, math.Abs(y.Approx()))
			}
		}
		return scale
	}
	const points = 64 // only the order of magnitude matters
	n := w.subject.network()
	y := make([]float64, points*len(n.Outputs))
	evaluate.Network(n).Eval(w.randomPoints(points), y)
	return max(slices.Max(y), -slices.Min(y))
}

func (w *Writer) overflowing() *InputValue {
	for k, side := range w.box {
		for _, end := range []rat.Rat{side.Lo, side.Hi} {
			if !rat.Finite(w.stored.Dtype.Round(end)) {
				return &InputValue{w.subject.Source.Inputs[k], end}
			}
		}
	}
	return nil
}

func (w *Writer) offsets() (offsets []InputValue) {
	const farAway = 20 // widths from 0, at which an input loses more than a digit
	for k, side := range w.box {
		width := side.Hi.Sub(side.Lo)
		if width.Sign() > 0 && width.Mul(rat.Int(farAway)).Less(side.Lo.Abs()) {
			offsets = append(offsets, InputValue{w.subject.Source.Inputs[k], literal.Shortest(side.Lo, side.Hi)})
		}
	}
	return offsets
}
