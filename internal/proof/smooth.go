package proof

import (
	"slices"

	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/function/circuit"
	"github.com/hinge-relu/hinge/internal/function/spline"
)

// Smooth replaces the smooth parts of a circuit by splines. Without Outer there is one input, the result is
// splines, and Curves has only the points and the bound for each output.
type Smooth struct {
	Outer     *circuit.Circuit // the same function, by maxima, minima, products and calls of the curves
	Curves    []Curve
	Products  map[int]Product // by gate of Outer
	Divisions []int           // by input: into how many equal parts its range is cut, to bound the values of Outer
}

// Curve is a function of one value, and a spline that is within Bound of it wherever it is called.
type Curve struct {
	Function *circuit.Circuit
	Spline   *spline.Spline
	Points   []rat.Rat // between these and the knots, enclosures show the bound
	Bound    rat.Rat
	Floor    *rat.Rat // if not nil, a call reads max(u, Floor) for its argument u, which is never below that
}

// Product writes a product as a difference of two squares, after it has centred both factors and scaled the first.
type Product struct {
	Curve   int // the square
	Centres [2]rat.Rat
	Scale   rat.Rat
}

// Shift adds a constant to each output of splines, a grid or a circuit.
type Shift struct{ By []rat.Rat }

func (Smooth) isRule() {}
func (Shift) isRule()  {}

// Smooth reports whether b may not be piecewise linear.
func (b *Body) Smooth() bool {
	return b.Circuit != nil && b.Circuit.Smooth() || b.Grid != nil && b.Grid.Multilinear
}

// Shifted returns splines, a grid or a circuit plus a constant for each output. For another kind it is empty.
func (b *Body) Shifted(by []rat.Rat) *Body {
	plus := func(values []rat.Rat, c rat.Rat) (sums []rat.Rat) {
		for _, y := range values {
			sums = append(sums, y.Add(c))
		}
		return sums
	}
	shifted := &Body{Callees: b.Callees}
	for o, s := range b.Splines {
		moved := *s
		moved.Values, moved.Intercept = plus(s.Values, by[o]), s.Intercept.Add(by[o])
		shifted.Splines = append(shifted.Splines, &moved)
	}
	if b.Grid != nil {
		shifted.Grid = new(*b.Grid)
		shifted.Grid.Values = nil
		for o, values := range b.Grid.Values {
			shifted.Grid.Values = append(shifted.Grid.Values, plus(values, by[o]))
		}
	}
	if b.Circuit != nil {
		shifted.Circuit = b.Circuit.WithOutputs(slices.Clone(b.Circuit.Outputs)...)
		for o, f := range b.Circuit.Outputs {
			shifted.Circuit.Outputs[o] = f.Shift(by[o])
		}
	}
	return shifted
}
