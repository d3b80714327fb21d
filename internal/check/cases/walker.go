// Package cases follows a tree of cases over a domain, and compares two functions on each of its cells.
package cases

import (
	"context"
	"iter"
	"slices"

	"github.com/hinge-relu/hinge/internal/check/cell"
	"github.com/hinge-relu/hinge/internal/check/require"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/proof"
)

// Task is what a tree is to show. Functions are listed by their side in the certificate.
type Task struct {
	Dim      int
	Domain   []linear.Form
	Regions  [2][]proof.Region // of the functions as they were read
	Bodies   [2]*proof.Body    // splines, a grid, those regions or a circuit; both nil to compare nothing
	From     int               // the side that the step starts from
	Observes bool              // the second is a circuit of the inputs and the outputs of the first, and is to be 0
	proof.Cases
}

// Walker is at one cell of a tree, and knows what the splits on the way have decided.
type Walker struct {
	Task
	Cell   *cell.Cell
	Region [2]int // the region that the cell lies in, or -1

	sides    [2]side
	outputs  [2][]linear.Form // of the circuits, with the branch in place of each Choice that was split on the way
	decided  []decision       // in order, so that decisions can be taken back
	lattices []*Lattice
	ctx      context.Context // of Check; nil in a search
}

// NewWalker returns a walker at the root.
func NewWalker(t Task) *Walker {
	w := &Walker{Task: t, Cell: cell.New(t.Dim, t.Domain), Region: [2]int{-1, -1}}
	require.Forms(t.Dim, t.Rows...)
	for s, body := range t.Bodies {
		if body != nil && body.Circuit != nil {
			w.sides[s] = newSide(body.Circuit)
			w.outputs[s] = body.Circuit.Outputs
		}
	}
	return w
}

// Check requires the task's tree to show the task.
func Check(ctx context.Context, t Task) {
	w, rest := NewWalker(t), t.Tree
	w.ctx = ctx
	var visit func(depth int)
	visit = func(depth int) {
		require.Time(ctx)
		require.That(len(rest) > 0, "the tree of cases ends early")
		require.That(depth <= require.MaxDepth, "the tree of cases is nested past the limit of 200,000 levels")
		node := rest[0]
		rest = rest[1:]
		for _, lemma := range node.Lemmas {
			w.Cell.Learn(lemma)
		}
		if !node.Kind.Splits() {
			require.That(w.Closes(node), "the claim is not shown on a cell")
			return
		}
		listed := node.Parts
		for part := range w.Split(node) {
			if len(listed) == 0 || listed[0] != part {
				require.That(w.Cell.Empty(), "a part of the domain is not covered")
				continue
			}
			listed = listed[1:]
			visit(depth + 1)
		}
		require.That(len(listed) == 0, "a split lists a part that it does not have")
	}
	visit(0)
	require.That(len(rest) == 0, "the tree of cases goes on past its last leaf")
}

// Split moves the walker into each part of a split in turn, and yields its number.
func (w *Walker) Split(node proof.Case) iter.Seq[int] {
	return func(yield func(int) bool) {
		for s, outputs := range w.outputs {
			if outputs != nil {
				w.Laws(s) // what this decides need not be decided in each part
			}
		}
		count, enter := w.parts(node)
		whole, region, outputs, known := w.Cell, w.Region, w.outputs, len(w.decided)
		for part, more := 0, true; part < count && more; part++ {
			w.Cell = whole.Cut(enter(part))
			more = yield(part)
			w.Cell, w.Region, w.outputs = whole, region, outputs
			w.forget(known)
		}
	}
}

// parts returns the number of parts of a split, and a function that notes what holds
// in one. That returns the part's rows, and how many of them, the first, are strict.
func (w *Walker) parts(node proof.Case) (count int, enter func(part int) ([]linear.Form, int)) {
	switch node.Kind {
	case proof.OnPlane:
		return 2, func(part int) ([]linear.Form, int) { return halfSpace(node.Plane, part) }
	case proof.OnGate:
		return w.gateParts(node.Side, node.Index)
	}
	regions := w.Regions[node.Side]
	require.That(regions != nil && w.Region[node.Side] < 0, "there are no regions left to split by")
	return len(regions), func(part int) ([]linear.Form, int) {
		w.Region[node.Side] = part
		return regions[part].Rows, 0
	}
}

// halfSpace returns u >= 0 for part 0, and u < 0 for part 1.
func halfSpace(u linear.Form, part int) (rows []linear.Form, strict int) {
	if part == 0 {
		return []linear.Form{u}, 0
	}
	return []linear.Form{u.Neg()}, 1
}

// Closes reports whether a leaf shows the task on the current cell.
func (w *Walker) Closes(leaf proof.Case) bool {
	switch leaf.Kind {
	case proof.Empty:
		return w.Cell.Empty()
	case proof.Hidden:
		return leaf.Index < w.Region[leaf.Side] && w.showsAll(w.Regions[leaf.Side][leaf.Index].Rows)
	case proof.ByLaws:
		return w.showsAll(w.Rows) && (w.Bodies[0] == nil || w.closesByLaws())
	case proof.ByLattice:
		return !w.Observes && w.showsAll(w.Rows) && w.closesByLattice(leaf.Blends)
	}
	return false
}

func (w *Walker) showsAll(rows []linear.Form) bool {
	return !slices.ContainsFunc(rows, func(row linear.Form) bool { return !w.Cell.Shows(row) })
}

func (w *Walker) closesByLaws() bool {
	var laws [2][]linear.Form
	for s := range laws {
		var open *Open
		if laws[s], open = w.Laws(s); open != nil {
			return false
		}
	}
	if w.Observes {
		return laws[1][0].IsZero()
	}
	for o, bound := range w.Bounds {
		gap := laws[0][o].Sub(laws[1][o])
		if !w.Cell.Shows(gap.Shift(bound)) || !w.Cell.Shows(gap.Neg().Shift(bound)) {
			return false
		}
	}
	return true
}
