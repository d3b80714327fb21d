// Package hinge is an exact compiler between continuous piecewise-linear
// functions and ReLU networks.
//
// A [Func] comes from a file or a formula ([Open], [Parse]), from numbers
// ([Interpolate], [FromSlopes], [FromHinges], [FromRegions], [FromLayers], [Affine]),
// or from other functions ([Max], [Min], [Combine], [Compose], [Func.Restrict]).
// The verbs are those of the hinge command:
//
//   - [Compile] returns a [Network] that is proved equal to the function.
//   - [Pieces], [CountPieces] and [SavePieces] take a function apart, and [ExportPieces] writes code and models.
//   - [Verify] proves two functions equal, or finds a point where they differ.
//   - [Prove] proves a property, or finds a point that violates it.
//   - [Inspect] gives range, slopes, shape and least depth.
//   - [Func.Eval] is exact, and an [Evaluator] is fast.
//   - [Plot], [SavePlot] and [WritePlot] draw.
//
// Numbers are exact rationals, copied on the way in and out. No rounding decides
// an answer. Functions and networks are immutable and safe for concurrent use.
// [KindOf] tells bad input from a result that is impossible, too large or late,
// and so does [errors.Is] with [ErrBadInput] and its like.
package hinge

import (
	"math/big"
	"runtime"

	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/search/cells"
	"github.com/hinge-relu/hinge/internal/source"
)

// Work says how a long computation runs. It never changes the result.
type Work struct {
	Threads  int               // 0 for all cores
	Progress func(cells int64) // if not nil, called now and then, from any goroutine, with the cells seen so far
}

func (w Work) options() cells.Options {
	if w.Threads <= 0 {
		w.Threads = runtime.GOMAXPROCS(0)
	}
	return cells.Options{Threads: min(w.Threads, 1024), Progress: w.Progress}
}

// ParseNumbers reads numbers that commas separate, such as "0.1, -2/3, 1e-5", exactly.
func ParseNumbers(text string) ([]*big.Rat, error) {
	x, err := source.Point(text)
	return bigs(x), classify(err)
}

// bigs copies numbers out. It keeps nil.
func bigs(x []rat.Rat) []*big.Rat {
	if x == nil {
		return nil
	}
	out := make([]*big.Rat, len(x))
	for i, v := range x {
		out[i] = v.Big()
	}
	return out
}

// number copies a number in. Nil is 0.
func number(x *big.Rat) rat.Rat {
	if x == nil {
		return rat.Zero
	}
	return rat.FromBig(x)
}

func numbers(x []*big.Rat) []rat.Rat {
	out := make([]rat.Rat, len(x))
	for i, v := range x {
		out[i] = number(v)
	}
	return out
}
