package hinge

import (
	"cmp"
	"io"
	"math/big"
	"slices"

	"github.com/hinge-relu/hinge/internal/compile/approximate"
	"github.com/hinge-relu/hinge/internal/compile/lookup/program"
	"github.com/hinge-relu/hinge/internal/exact/decimal"
	"github.com/hinge-relu/hinge/internal/exact/intervalops"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/fault"
	"github.com/hinge-relu/hinge/internal/format/cheader"
	"github.com/hinge-relu/hinge/internal/format/clookup"
	"github.com/hinge-relu/hinge/internal/format/identifier"
	"github.com/hinge-relu/hinge/internal/phrase"
	"github.com/hinge-relu/hinge/internal/report"
)

// lookupCode is what the .c and .h files of one export share.
type lookupCode struct {
	options program.Options
	program *program.Program // nil until it is needed. Its errors are from the source, even if that was approximated
	run     approximate.Run
}

// vetCode reads the options of lookup code.
func (e *piecesExport) vetCode() (err error) {
	if e.Name != "" {
		if err := cheader.VetName(e.Name); err != nil {
			return err
		}
	}
	o := &e.code.options
	o.Type = program.Type(cmp.Or(e.Dtype, Float32))
	switch o.Type {
	case program.Float32, program.Float64:
		if len(e.InSteps)+len(e.OutSteps) > 0 {
			return fault.Inputf("--in-step and --out-step are for integers; add --dtype int32, or leave them out")
		}
		return nil
	case program.Int32:
		o.InSteps, err = stepsFor("--in-step", e.InSteps, e.from.src.Inputs, "input")
		if err == nil {
			o.OutSteps, err = stepsFor("--out-step", e.OutSteps, e.from.src.Outputs, "output")
		}
		return cmp.Or(err, program.VetIntegers(e.from.src.Func))
	}
	return fault.Inputf("the dtype is %q, and must be float32, float64 or int32", e.Dtype)
}

// stepsFor returns a step for each of some names.
func stepsFor(flag string, given []*big.Rat, names []string, noun string) (steps []rat.Rat, err error) {
	for _, step := range given {
		if step == nil || step.Sign() <= 0 {
			return nil, fault.Inputf("each step of %s must be above 0", flag)
		}
		steps = append(steps, rat.FromBig(step))
	}
	switch len(steps) {
	case 0:
		return slices.Repeat([]rat.Rat{rat.One}, len(names)), nil
	case 1:
		return slices.Repeat(steps, len(names)), nil
	case len(names):
		return steps, nil
	}
	return nil, fault.Inputf("%s has %d steps, but the function has %s; give one for each, or one for all",
		flag, len(steps), phrase.Count(names, noun))
}

// buildCode finds the program, unless it has done so.
func (e *piecesExport) buildCode() error {
	if e.code.program != nil {
		return nil
	}
	p, err := program.New(e.ctx, e.from.src.Func, e.code.options, e.options())
	if err != nil {
		return e.from.blame(err)
	}
	e.code.program = p
	if e.from.near == nil {
		return nil
	}
	e.code.run = approximate.Run{Allowed: e.from.near.Errors, Deviations: e.from.strayed()}
	if intervalops.Bounded(p.Box) {
		e.code.run.Errors = slices.Clone(p.Errors)
	}
	for o, deviation := range e.code.run.Deviations {
		if rat.Finite(p.Errors[o]) {
			p.Errors[o] = decimal.FloatAbove(rat.FromFloat(p.Errors[o]).Add(deviation))
		}
	}
	return nil
}

// runOfCode returns what running the lookup code costs.
func (e *piecesExport) runOfCode() (approximate.Run, error) {
	_, err := e.vet()
	if err == nil {
		err = e.buildCode()
	}
	return e.code.run, err
}

// codeFor returns the code that a .c or .h file belongs to.
func (e *piecesExport) codeFor(path string) (*clookup.Code, error) {
	if err := e.buildCode(); err != nil {
		return nil, err
	}
	return clookup.New(e.code.program, cmp.Or(e.Name, identifier.From(cheader.Stem(path, e.paths))))
}

func (e *piecesExport) writeCode(w io.Writer, file *PiecesFile) error {
	code, err := e.codeFor(file.Path)
	if err != nil {
		return err
	}
	file.MaxError = e.code.program.MaxError()
	file.DataBytes = code.DataBytes
	file.Comparisons = code.Cost.Comparisons
	file.Multiplications = code.Cost.Multiplications
	file.notes = report.Lookup(e.code.program, code)
	file.Warnings = report.LookupWarnings(e.code.program)
	if e.code.run.Exceeds() && rat.Finite(file.MaxError) {
		file.Warnings = append(file.Warnings, report.NoRoomForCode(e.code.program))
	}
	return code.WriteSource(w)
}

func (e *piecesExport) writeHeader(w io.Writer, file *PiecesFile) error {
	code, err := e.codeFor(file.Path)
	if err != nil {
		return err
	}
	return code.WriteHeader(w)
}
