// Package program turns a proved lookup into the numbers that a device stores, and bounds the error of the code
// that runs on them. Each kind of Body states that code; package clookup writes it.
//
// The bounds for floats assume IEEE 754 arithmetic that rounds to nearest in the type itself. They hold whether
// or not a compiler fuses products into sums.
package program

import (
	"context"
	"math"
	"slices"

	"github.com/hinge-relu/hinge/internal/check"
	"github.com/hinge-relu/hinge/internal/compile/lookup"
	"github.com/hinge-relu/hinge/internal/exact/decimal"
	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/intervalops"
	"github.com/hinge-relu/hinge/internal/exact/polytope"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/fault"
	"github.com/hinge-relu/hinge/internal/function"
	"github.com/hinge-relu/hinge/internal/function/circuit"
	"github.com/hinge-relu/hinge/internal/function/grid"
	"github.com/hinge-relu/hinge/internal/proof"
	"github.com/hinge-relu/hinge/internal/search/cells"
)

// Type is the type of a program's inputs and outputs.
type Type string

// The types.
const (
	Float32 Type = "float32"
	Float64 Type = "float64"
	Int32   Type = "int32"
)

// Options says what program is wanted.
type Options struct {
	Type              Type
	InSteps, OutSteps []rat.Rat // for Int32: what one count is worth, by input and by output
}

// Program is a function, ready to be written as code.
type Program struct {
	Options
	Inputs, Outputs []string
	Box             interval.Box // around the domain
	Body            Body
	Contains        *Membership // nil unless the source is regions

	// Errors has, by output, a bound on the distance between the code as run and the source, over the domain.
	// It is +Inf if the domain is unbounded, or a value may overflow.
	Errors []float64
	Jumps  bool // most of an error is a jump between regions

	coarse bool // it is a tree whose borders cost far more than rounding its laws does
}

// Body is a *Table, *Grid, *Tree, *Lattice or *Gates in floats, or an *IntTable or *IntGrid.
type Body interface{ isBody() }

func (*Table) isBody()    {}
func (*Grid) isBody()     {}
func (*Tree) isBody()     {}
func (*Lattice) isBody()  {}
func (*Gates) isBody()    {}
func (*IntTable) isBody() {}
func (*IntGrid) isBody()  {}

// MaxError returns the largest of Errors.
func (p *Program) MaxError() float64 { return slices.Max(p.Errors) }

// builder is the state while a program is made.
type builder struct {
	Options
	floats
	ctx           context.Context
	source, form  proof.Function
	deviation     []rat.Rat    // by output, between the source and the form
	box           interval.Box // where errors count
	errors        []float64    // by output, between the form and the code
	jumps, coarse bool
}

// New returns a program for f, with its error on the domain.
func New(ctx context.Context, f *function.Func, o Options, work cells.Options) (*Program, error) {
	const worthIt = 4 // how many times as accurate slower code must be, to be chosen
	build := func(noTree bool) (*Program, error) {
		resolution := rat.FromFloat(floatsOf(o.Type).unit)
		proved, err := lookup.Find(ctx, f, lookup.Options{Options: work, Resolution: resolution, NoTree: noTree})
		if err != nil {
			return nil, err
		}
		return fromProof(ctx, proved, f.Domain, o)
	}
	p, err := build(false)
	if err != nil || !p.coarse {
		return p, err
	}
	// Maxima and minima have no tests that could mislead, but regions that jump do not have that form.
	other, err := build(true)
	switch {
	case err == nil && other.MaxError()*worthIt < p.MaxError():
		return other, nil
	case err == nil || fault.KindOf(err) == fault.Input || fault.KindOf(err) == fault.TooLarge:
		return p, nil
	}
	return nil, err
}

// fromProof returns the program for a lookup, with its error on a domain. That is the source's, but for a table
// that goes on beyond its own.
func fromProof(ctx context.Context, proved *check.Proved, domain polytope.Polyhedron, o Options) (*Program, error) {
	c := proved.Certificate()
	b := &builder{Options: o, floats: floatsOf(o.Type), ctx: ctx, deviation: proved.Bounds()}
	b.source, b.form = c.Functions[0], c.Functions[1]
	b.box = lookup.ProvedBox(domain.Dim, slices.Concat(domain.Rows, b.source.Domain), c.Steps)
	b.errors = make([]float64, len(b.form.Outputs))
	p := &Program{Options: o, Inputs: b.source.Inputs, Outputs: b.source.Outputs, Box: b.box}
	var err error
	p.Body, err = b.body()
	if err == nil && (b.source.Regions != nil || b.source.Mesh != nil) && o.Type != Int32 {
		p.Contains, err = b.membership()
	}
	if err != nil {
		return nil, err
	}
	if b.tooLarge != nil {
		return nil, b.overflowError()
	}
	p.Jumps, p.coarse = b.jumps, b.coarse
	for o := range b.errors {
		p.Errors = append(p.Errors, b.total(o))
	}
	return p, nil
}

func (b *builder) body() (Body, error) {
	switch {
	case b.form.Splines != nil && b.Type == Int32:
		return b.intTable()
	case b.form.Grid != nil && b.Type == Int32:
		return b.intGrid()
	case b.Type == Int32:
		return nil, errNoIntegers
	case b.form.Splines != nil:
		return b.table(), nil
	case b.form.Grid != nil:
		return b.grid(), nil
	}
	c := check.Walkable(&b.form.Body, len(b.box)).Circuit
	if c.Has(circuit.Choice) {
		return b.tree(c)
	}
	c = c.Prune()
	if l := b.lattice(c); l != nil {
		return l, nil
	}
	return b.gates(c)
}

// raise makes the error of an output at least e. A NaN stays, and means that there is no bound.
func (b *builder) raise(o int, e float64) { b.errors[o] = max(b.errors[o], e) }

// total returns the bound for an output, as a float whose printed form is no lower.
func (b *builder) total(o int) float64 {
	e := b.errors[o]
	if b.Type != Int32 {
		e *= ownRounding
	}
	if !rat.Finite(e) || b.Type != Int32 && !intervalops.Bounded(b.box) {
		return math.Inf(1)
	}
	exact := rat.FromFloat(e)
	if b.Type == Int32 {
		exact = exact.Mul(b.OutSteps[o])
	}
	return decimal.FloatAbove(exact.Add(b.deviation[o]))
}

// sizes returns the largest magnitude of each input.
func (b *builder) sizes() []float64 { return magnitudes(b.box.Outward()) }

func magnitudes(box []interval.Float) []float64 {
	sizes := make([]float64, len(box))
	for k, side := range box {
		sizes[k] = side.Magnitude()
	}
	return sizes
}

// croppedGrid returns the part of the form's grid that matters where the source is defined.
func (b *builder) croppedGrid() *grid.Grid {
	reach := polytope.Polyhedron{Dim: len(b.box), Rows: b.source.Domain}.Bounds()
	var image interval.Box
	for _, coordinate := range b.form.Grid.Through {
		image = append(image, reach.Range(coordinate))
	}
	whole := &grid.Grid{Axes: b.form.Grid.Axes, Values: b.form.Grid.Values}
	return whole.Crop(image)
}
