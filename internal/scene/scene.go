// Package scene turns functions and networks into the plain numbers from which the playground draws them.
//
// The pieces are found exactly, and only their corners are rounded. A function that is smooth, or has too many pieces
// to draw, is sampled instead, and its graph says so. Nothing here decides a verdict.
package scene

import (
	"context"
	"math"
	"slices"

	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/fault"
	"github.com/hinge-relu/hinge/internal/function"
)

// Scene is one output of one or two functions, over a window of one or two inputs.
type Scene struct {
	Inputs  []string     `json:"inputs"`
	Outputs []string     `json:"outputs"` // all that there are to choose from
	Output  int          `json:"output"`  // the one that is drawn
	Window  [][2]float64 `json:"window"`  // by input
	Graphs  []Graph      `json:"graphs"`  // by function
	Witness []float64    `json:"witness"` // nil if there is none
	Held    string       `json:"held"`    // the values of the inputs that are not drawn, as in "z = 0"
}

// Of returns the scene of an output of fs, or of the first if they have no such output.
// The witness is a point of their domain that must be in view, or nil.
func Of(ctx context.Context, fs []*function.Func, output int, witness []rat.Rat) (*Scene, error) {
	fs, err := onCommonDomain(fs)
	if err != nil {
		return nil, err
	}
	if len(fs[0].Inputs) == 0 {
		return nil, fault.Inputf("the function has no inputs, so there is nothing to draw")
	}
	s := &Scene{Outputs: fs[0].Outputs}
	if 0 <= output && output < len(s.Outputs) {
		s.Output = output
	}
	for i, f := range fs {
		if len(f.Outputs) > 1 {
			fs[i] = f.Select([]int{s.Output})
		}
	}
	if len(fs[0].Inputs) > drawnInputs {
		s.Held = slice(fs, witness)
	}
	s.Inputs = fs[0].Inputs
	witness = witness[:min(len(witness), drawnInputs)]
	s.Witness = floats(witness)
	window, err := windowOf(ctx, fs, witness)
	if err != nil {
		return nil, err
	}
	for _, side := range window.Bounds() {
		if side.Lo.Float64() == side.Hi.Float64() {
			return nil, fault.Inputf("the domain is too thin to draw; take out an input that cannot vary with --fix")
		}
		s.Window = append(s.Window, [2]float64{side.Lo.Float64(), side.Hi.Float64()})
	}
	for _, f := range fs {
		graph, err := graphOf(ctx, f.On(window), s.Window)
		if err != nil {
			return nil, err
		}
		if slices.ContainsFunc(graph.Pieces, isHuge) {
			return nil, fault.Inputf("the numbers are too large to draw")
		}
		s.Graphs = append(s.Graphs, graph)
	}
	return s, nil
}

// onCommonDomain returns a copy of fs with the same inputs, in the order in which verify takes them.
func onCommonDomain(fs []*function.Func) ([]*function.Func, error) {
	if len(fs) == 1 {
		return slices.Clone(fs), nil
	}
	left, right, _, err := function.Match(fs[0], fs[1])
	if err != nil {
		return nil, err
	}
	domain := left.Domain.With(right.Domain.Rows...).Tidy()
	return []*function.Func{left.On(domain), right.Named(left.Inputs, right.Outputs).On(domain)}, nil
}

func isHuge(piece Piece) bool {
	const largest = 1e300 // leaves room for the arithmetic of drawing
	return slices.ContainsFunc(slices.Concat(piece.Corners...), func(x float64) bool { return math.Abs(x) > largest })
}

func floats(x []rat.Rat) (rounded []float64) {
	for _, v := range x {
		rounded = append(rounded, v.Float64())
	}
	return rounded
}
