// Package lattice writes regions as a maximum of minima of laws, or as a minimum of maxima.
package lattice

import (
	"context"
	"errors"
	"slices"

	"github.com/hinge-relu/hinge/internal/check/cell"
	"github.com/hinge-relu/hinge/internal/exact/intervalops"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/literal"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/fault"
	"github.com/hinge-relu/hinge/internal/function/circuit"
	"github.com/hinge-relu/hinge/internal/proof"
	"github.com/hinge-relu/hinge/internal/search/atlas"
	"github.com/hinge-relu/hinge/internal/search/evidence"
)

// Lattice is the terms of every output.
type Lattice struct {
	Counts
	dim     int
	cells   map[int]*cell.Cell
	outputs []*terms
	within  []rat.Rat // by output: the tolerance under which laws were compared
}

// Counts describes a lattice.
type Counts struct {
	Terms, Laws int
	Rounded     bool // laws were compared under a tolerance
	Written     int  // the distinct laws of the regions
	Merged      int  // those that gave way to a like one
}

// Find returns a lattice for regions, within their tolerances.
func Find(ctx context.Context, s *atlas.Survey) (*Lattice, error) {
	l := &Lattice{dim: len(s.Box), cells: s.Cells}
	for o, laws := range s.Laws {
		found, within, err := termsFor(ctx, s, o)
		if err != nil {
			return nil, err
		}
		l.add(found, within, laws)
	}
	return l, nil
}

// Exact returns a lattice for the pieces of a continuous function on a convex domain.
func Exact(ctx context.Context, a *atlas.Atlas) (*Lattice, error) {
	l := &Lattice{dim: a.Bodies[0].Shape.Dim}
	for _, laws := range a.Laws {
		t, err := newTable(ctx, a.Bodies, laws, rat.Zero, rat.Zero)
		if err != nil {
			return nil, err
		}
		t.stems = len(t.pool) > manyLawsToFlatten
		found, err := findTerms(ctx, t, false)
		if errors.Is(err, errNoLattice) {
			return nil, fault.Internalf("the pieces of a continuous function have no lattice form")
		}
		if err != nil {
			return nil, err
		}
		l.add(found, rat.Zero, laws)
	}
	return l, nil
}

func (l *Lattice) add(found *terms, within rat.Rat, laws []linear.Form) {
	var distinct linear.Set
	for _, law := range laws {
		distinct.Add(law)
	}
	l.outputs, l.within = append(l.outputs, found), append(l.within, within)
	l.Terms += len(found.sets)
	l.Laws += len(found.laws)
	l.Rounded = l.Rounded || !within.IsZero()
	l.Written += len(distinct.Forms)
	l.Merged += max(len(distinct.Forms)-len(found.laws), 0) // tents add laws
}

// Large reports whether every output has so many laws that the lattice was built to be factored.
func (l *Lattice) Large() bool {
	return !slices.ContainsFunc(l.outputs, func(t *terms) bool { return len(t.laws) <= manyLaws })
}

// Circuit returns the lattice, with common laws factored out or not. It also returns the step to it from the
// function that has the regions, which on the way narrows the domain by some rows that hold on all of them.
func (l *Lattice) Circuit(factor bool, from evidence.Lazy, rows []linear.Form) (*circuit.Circuit, evidence.Lazy) {
	c := circuit.New(l.dim)
	goal := evidence.Goal{Allowed: l.within, Tight: true, Rows: rows, Cells: l.cells}
	for _, t := range l.outputs {
		c.Outputs = append(c.Outputs, t.form(c, factor))
		goal.Dual = append(goal.Dual, t.dual)
	}
	return c, from.Then(func(d evidence.Derivation) evidence.Derivation { return d.Cases(&proof.Body{Circuit: c}, goal) })
}

// termsFor tries one output exactly, then under rising tolerances, each in both forms.
func termsFor(ctx context.Context, s *atlas.Survey, o int) (*terms, rat.Rat, error) {
	var attempts [][2]rat.Rat // tolerances to compare and to merge
	t := s.Tolerances[o]
	if !s.Rounded || t.IsZero() {
		attempts = append(attempts, [2]rat.Rat{})
	}
	if intervalops.Bounded(s.Box) && t.Sign() > 0 {
		for _, share := range []int64{30, 1} {
			attempts = append(attempts, [2]rat.Rat{t.Div(rat.Int(share)), t.Div(rat.Int(2 * share))})
		}
		attempts = append(attempts, [2]rat.Rat{t})
	}
	for _, a := range attempts {
		compared, err := newTable(ctx, s.Bodies, s.Laws[o], a[0], a[1])
		if err != nil {
			return nil, rat.Zero, err
		}
		var best *terms
		for _, dual := range []bool{false, true} {
			t, err := findTerms(ctx, compared, dual)
			if err != nil && !errors.Is(err, errNoLattice) {
				return nil, rat.Zero, err
			}
			if t != nil && (best == nil || t.size() < best.size()) {
				best = t
			}
		}
		if best != nil {
			return best, a[0], nil
		}
	}
	if err := s.RefuseJumps(ctx); err != nil {
		return nil, rat.Zero, err
	}
	for _, a := range attempts {
		if found, err := tents(ctx, s.Bodies, s.Laws[o], a[0]); !errors.Is(err, errNoLattice) {
			return found, a[0], err
		}
	}
	if !intervalops.Bounded(s.Box) {
		return nil, rat.Zero, fault.Inputf("the regions are unbounded, and their formulas for %s part without bound "+
			"across a gap or differ by rounding; bound every input with --domain", s.Outputs[o])
	}
	return nil, rat.Zero, fault.Inputf("no network was found within the tolerance %s of %s, "+
		"though the regions agree that closely where they meet; raise --data-tol", literal.Brief(t), s.Outputs[o])
}
