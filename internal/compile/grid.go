package compile

import (
	"errors"

	"github.com/hinge-relu/hinge/internal/compile/approximate"
	"github.com/hinge-relu/hinge/internal/compile/regrid"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/fault"
	"github.com/hinge-relu/hinge/internal/function"
	"github.com/hinge-relu/hinge/internal/function/grid"
	"github.com/hinge-relu/hinge/internal/proof"
	"github.com/hinge-relu/hinge/internal/search/evidence"
)

// Regridded is the facts about a grid that was approximated.
type Regridded struct {
	Before, After []int // the number of lines on each axis; After is nil if no smaller grid was found
	Multilinear   bool  // the source was

	// start is not nil for a grid that was read as the circuit that extends it. Its steps start at the grid itself,
	// which is the same on the domain.
	start *proof.Function
}

// source returns the function that the steps start at, given the one that was read.
func (r *Regridded) source(read proof.Function) proof.Function {
	if r == nil || r.start == nil {
		return read
	}
	return *r.start
}

func sizesOf(g *proof.Grid) (sizes []int) {
	for _, axis := range g.Axes {
		sizes = append(sizes, len(axis))
	}
	return sizes
}

func (j *job) isGrid() bool { return j.source.Held().Plain().Grid != nil }

// fitGrid replaces a grid by a small one of triangles that is within an error, by output, of it on its domain.
func (j *job) fitGrid(allowed []rat.Rat) error {
	f, held := j.source, j.source.Held().Plain()
	facts := &Regridded{Before: sizesOf(held.Grid), Multilinear: held.Grid.Multilinear}
	j.facts.Regridded = facts
	found, err := regrid.Fit(j.ctx, held.Grid, f.Domain.Bounds(), allowed)
	if errors.Is(err, regrid.ErrNoGain) {
		return nil
	} else if err != nil {
		return err
	}
	facts.After = append([]int{}, sizesOf(found.Grid)...)
	j.facts.Radii = allowed

	d := f.Derivation()
	if f.Expression() != nil {
		facts.start = &held
		d = evidence.From(j.ctx, held)
	}
	d = d.NarrowTo(f.Domain.Bounds()).Step(found.Rule, &proof.Body{Grid: found.Grid}, found.Rule.Bounds...)
	body := function.Grid{Grid: &grid.Grid{Axes: found.Grid.Axes, Values: found.Grid.Values}}
	if !linear.EqualAll(found.Grid.Through, linear.Variables(len(f.Inputs))) {
		body.Through = append([]linear.Form{}, found.Grid.Through...) // not nil, even without axes
	}
	near := f.With(body)
	if f.Extends && !f.Holds && len(f.Inputs) > 1 {
		near = f.With(function.Extend(body, len(f.Inputs)))
		d = d.Cases(&proof.Body{Circuit: near.Expression()}, evidence.Goal{})
	}
	j.source = Derived{near, d.Lazy()}
	return d.Err()
}

// straightenGrid replaces a multilinear grid of one input by triangles, whose knots can then be thinned.
// Along an axis that takes no error.
func (j *job) straightenGrid() error {
	const share = 4 // a slanted line gives one part in so many to the triangles, which costs a seventh more knots
	allowed := make([]rat.Rat, len(j.source.Outputs))
	varying := 0
	for _, coordinate := range j.source.Plain().Grid.Through {
		varying += len(coordinate.Terms)
	}
	if varying > 1 {
		if j.MaxError == nil || j.Keep != (approximate.Keep{}) {
			return fault.Inputf("a slanted line through a multilinear grid needs --max-error, and takes no --keep")
		}
		leeway, err := j.leeway(j.facts.Errors)
		if err != nil {
			return err
		}
		for o, radius := range leeway.Radii() {
			allowed[o] = radius.Div(rat.Int(share))
		}
	}
	err := j.fitGrid(allowed)
	j.facts.Regridded, j.facts.Radii = nil, nil // what the user gets is knots
	return err
}
