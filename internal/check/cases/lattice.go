package cases

import (
	"cmp"
	"context"
	"slices"

	"github.com/hinge-relu/hinge/internal/check/cell"
	"github.com/hinge-relu/hinge/internal/check/require"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/function/circuit"
	"github.com/hinge-relu/hinge/internal/proof"
)

// maxExpansion bounds the work of multiplying a lattice out, which can grow exponentially.
const maxExpansion = 1 << 26

// Lattice is Sign times a value of a circuit, as a maximum of minima of laws.
type Lattice struct {
	Sign  rat.Rat
	Laws  []*cell.Law
	Terms [][]int

	numbers linear.Set
	work    int
	ctx     context.Context
}

// Lattice multiplies out an output of the function that the step leads to.
func (w *Walker) Lattice(o int) *Lattice {
	c := w.Bodies[1-w.From].Circuit
	if w.lattices == nil {
		require.That(c != nil && !c.Conditional(), "the step does not lead to a lattice")
		for o, value := range c.Outputs {
			l := &Lattice{Sign: rat.One, ctx: cmp.Or(w.ctx, context.Background())}
			if w.Dual[o] {
				l.Sign = l.Sign.Neg()
			}
			l.Terms = l.expand(c, value.Scale(l.Sign))
			w.lattices = append(w.lattices, l)
		}
	}
	return w.lattices[o]
}

func (l *Lattice) expand(c *circuit.Circuit, f linear.Form) (terms [][]int) {
	require.Time(l.ctx)
	l.spend(len(f.Terms))
	args, isMax := c.Open(f)
	if args == nil {
		j, added := l.numbers.Add(f)
		if added {
			l.Laws = append(l.Laws, cell.NewLaw(f))
		}
		return [][]int{{j}}
	}
	for i, a := range args {
		more := l.expand(c, a)
		if i == 0 || isMax {
			terms = append(terms, more...)
			continue
		}
		var products [][]int
		for _, s := range terms {
			for _, t := range more {
				l.spend(len(s) + len(t))
				products = append(products, slices.Concat(s, t))
			}
		}
		terms = products
	}
	return terms
}

func (l *Lattice) spend(work int) {
	l.work += work + 1
	require.That(l.work < maxExpansion, "a lattice is too large to multiply out")
}

// Law returns Sign times a law, as the lattice's own if it has that one.
func (l *Lattice) Law(f linear.Form) *cell.Law {
	if j, ok := l.numbers.Find(f.Scale(l.Sign)); ok {
		return l.Laws[j]
	}
	return cell.NewLaw(f.Scale(l.Sign))
}

// Memo remembers a test on the lattice's laws.
func (l *Lattice) Memo(test func(*cell.Law) bool) func(j int) bool {
	tried, passed := make([]bool, len(l.Laws)), make([]bool, len(l.Laws))
	return func(j int) bool {
		if !tried[j] {
			tried[j], passed[j] = true, test(l.Laws[j])
		}
		return passed[j]
	}
}

func (w *Walker) closesByLattice(blends []proof.Blend) bool {
	laws, open := w.Laws(w.From)
	if open != nil {
		return false
	}
	for o, bound := range w.Bounds {
		l := w.Lattice(o)
		own := l.Law(laws[o])
		blended := w.checkBlends(blends, o, own)
		low := l.Memo(func(law *cell.Law) bool { return w.Cell.AtMost(law, own, bound) })
		dips := l.Memo(func(law *cell.Law) bool { return !w.Cell.AtMost(own, law, bound) })
		// No term may rise above the function, and one must reach it.
		rises := func(term []int) bool { return !slices.ContainsFunc(term, low) && !HoldsOne(term, blended) }
		reaches := func(term []int) bool { return !slices.ContainsFunc(term, dips) }
		if slices.ContainsFunc(l.Terms, rises) || !slices.ContainsFunc(l.Terms, reaches) {
			return false
		}
	}
	return true
}

// checkBlends returns the sets of laws whose minimum the blends show not to rise above an output.
func (w *Walker) checkBlends(blends []proof.Blend, o int, own *cell.Law) (sets [][]int) {
	for _, b := range blends {
		if b.Output != o {
			continue
		}
		set := make([]int, len(b.Laws))
		for i, law := range b.Laws {
			var ok bool
			set[i], ok = w.lattices[o].numbers.Find(law)
			require.That(ok, "a blend has a law that the lattice does not")
		}
		average := cell.NewLaw(require.Average(b.Weights, b.Laws))
		require.That(w.Cell.AtMost(average, own, w.Bounds[o]), "a blend rises above the function")
		sets = append(sets, set)
	}
	return sets
}

// HoldsOne reports whether a term has all the laws of one of the sets.
func HoldsOne(term []int, sets [][]int) bool {
	lacks := func(j int) bool { return !slices.Contains(term, j) }
	return slices.ContainsFunc(sets, func(set []int) bool { return !slices.ContainsFunc(set, lacks) })
}
