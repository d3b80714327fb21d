package plot

import (
	"fmt"
	"math"
	"slices"

	"github.com/hinge-relu/hinge/internal/analysis/evaluate"
	"github.com/hinge-relu/hinge/internal/analysis/witness"
	"github.com/hinge-relu/hinge/internal/check/enclose"
	"github.com/hinge-relu/hinge/internal/exact/decimal"
	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/fault"
	"github.com/hinge-relu/hinge/internal/function"
	"github.com/hinge-relu/hinge/internal/function/splineops"
)

const (
	// floatNoise is the share of a value that a few dozen roundings may change.
	floatNoise = 1e-14
	// enclosureWork is the number of terms that are enclosed for one picture, which takes about a second.
	enclosureWork = 6_000_000
)

var errOverflow = fault.Inputf("a value is too large for float64; narrow the domain")

// floats is a source as it runs in floats.
type floats struct {
	*function.Func
	evaluator *evaluate.Evaluator
	enclosure *enclose.Circuit // nil unless the source is a smooth expression
	cost      int              // of one enclosure, in terms
}

func newFloats(f *function.Func) (*floats, error) {
	const termsPerGate = 20 // a series takes about as long as so many products
	s := &floats{Func: f, evaluator: witness.Evaluator(f)}
	if f.Smooth() && f.Expression() != nil {
		s.enclosure = enclose.NewCircuit(f.Expression().Prune())
		for _, args := range s.enclosure.Args {
			s.cost += termsPerGate
			for _, arg := range args {
				s.cost += len(arg.Terms)
			}
		}
	}
	return s, s.evaluator.Err()
}

// at returns the outputs at some points, one point after the other.
func (s *floats) at(points ...float64) []float64 {
	values := make([]float64, len(points)/len(s.Inputs)*len(s.Outputs))
	s.evaluator.Eval(points, values)
	return values
}

// jets encloses each output.
func (s *floats) jets(inputs ...enclose.Jet) []enclose.Jet {
	variables := s.enclosure.Variables(inputs...)
	jets := make([]enclose.Jet, len(s.Outputs))
	for o, result := range s.enclosure.Results {
		jets[o] = result.At(variables)
	}
	return jets
}

// curvesThrough returns each output as chords between some points.
func (s *floats) curvesThrough(xs []rat.Rat) ([]curve, error) {
	ys := make([][]rat.Rat, len(s.Outputs))
	seen := slices.Repeat([]interval.Float{nothing()}, len(ys))
	for _, x := range xs {
		for o, y := range s.at(x.Approx()) {
			if math.IsInf(y, 0) {
				return nil, errOverflow
			}
			if math.IsNaN(y) { // as where rounding takes the argument of a root below 0
				enclosed, err := s.Enclose([]rat.Rat{x})
				if err != nil {
					return nil, err
				}
				y = enclosed[o].Lo.Approx()
			}
			seen[o] = including(seen[o], y)
			ys[o] = append(ys[o], rat.FromFloat(y))
		}
	}
	curves := make([]curve, len(ys))
	for o := range curves {
		chords := splineops.Line(ys[o][0], rat.Zero)
		if !isNoise(seen[o]) {
			chords = splineops.FromPoints(xs, ys[o])
		}
		curves[o] = curve{{Spline: chords, lo: xs[0], hi: xs[len(xs)-1], smooth: true}}
	}
	return curves, nil
}

func magnitude(a interval.Float) float64 { return max(math.Abs(a.Lo), math.Abs(a.Hi)) }

// isNoise reports whether some values differ only by their rounding.
func isNoise(values interval.Float) bool { return values.Hi-values.Lo <= floatNoise*magnitude(values) }

// smooth reports whether a source is not piecewise linear.
func (fig *figure) smooth() bool { return slices.ContainsFunc(fig.fs, (*function.Func).Smooth) }

// encloseWorst records the largest gap that was drawn beside a smooth source, in output o at x.
// Enclosures there give a lower bound, and nothing is claimed of other points.
func (fig *figure) encloseWorst(x []rat.Rat, o int) {
	if fig.Proved != nil {
		return
	}
	w := &fig.worst
	w.caption = "no gap found"
	from, less := fig.operands()
	a, errA := fig.fs[from].Enclose(x)
	b, errB := fig.fs[less].Enclose(x)
	if errA != nil || errB != nil { // rounding took x over the rim
		w.caption = ""
		return
	}
	gap := interval.Between(a[o].Lo.Sub(b[o].Hi), a[o].Hi.Sub(b[o].Lo)).Clamp(rat.Zero)
	if gap.IsZero() {
		return
	}
	w.point = x
	w.gaps[o] = gap
	least := decimal.Round(gap.Abs(), captionDigits, decimal.Down)
	w.caption = fmt.Sprintf("largest gap at least %s at %s", number(least, interval.Exact{}), fig.place(x))
}

// halfway returns the mean of a and b. The conversions keep Go from fusing the operations on some processors.
func halfway(a, b float64) float64 { return float64(a/2) + float64(b/2) }
