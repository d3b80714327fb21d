package hinge

import (
	"math/big"

	"github.com/hinge-relu/hinge/internal/analysis/evaluate"
	"github.com/hinge-relu/hinge/internal/analysis/witness"
	"github.com/hinge-relu/hinge/internal/fault"
)

// Eval returns the outputs at a point, exactly. A point outside the domain is an
// error, except that a table or grid goes on as its Outside option says.
func (f *Func) Eval(x ...*big.Rat) (y []*big.Rat, err error) {
	defer rescue(&err)
	if err := f.continuous(); err != nil {
		return nil, err
	}
	values, err := f.src.Eval(numbers(x))
	return bigs(values), err
}

// Evaluator runs a function in floats. It is safe for concurrent use, and does not allocate.
// It tests no domain, except that it gives NaN outside a function's regions.
type Evaluator struct {
	own             *evaluate.Evaluator
	inputs, outputs int
}

// Evaluator prepares f to be run in floats. A function of one input finds its piece by an index.
func (f *Func) Evaluator() (e *Evaluator, err error) {
	defer rescue(&err)
	if err := f.continuous(); err != nil {
		return nil, err
	}
	own := witness.Evaluator(f.src.Func)
	if err := own.Err(); err != nil {
		return nil, err
	}
	return &Evaluator{own, len(f.src.Inputs), len(f.src.Outputs)}, nil
}

func (e *Evaluator) fits(in, out int) error {
	if out%e.outputs != 0 || in != out/e.outputs*e.inputs {
		return classify(fault.Inputf("%d inputs and %d outputs are not the same number of points, of %d and %d each",
			in, out, e.inputs, e.outputs))
	}
	return nil
}

// Eval evaluates the points in the slice in, one after the other, and writes their outputs to out likewise.
// The two must hold the same number of points, and must not overlap.
func (e *Evaluator) Eval(in, out []float64) error {
	err := e.fits(len(in), len(out))
	if err == nil {
		e.own.Eval(in, out)
	}
	return err
}

// Eval32 is Eval for float32. A network of several inputs also computes in float32.
func (e *Evaluator) Eval32(in, out []float32) error {
	err := e.fits(len(in), len(out))
	if err == nil {
		e.own.Eval32(in, out)
	}
	return err
}
