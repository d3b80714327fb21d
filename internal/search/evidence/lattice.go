package evidence

import (
	"iter"
	"slices"

	"github.com/hinge-relu/hinge/internal/check/cases"
	"github.com/hinge-relu/hinge/internal/check/cell"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/lp"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/proof"
)

// byLattice returns a leaf or a split for a cell on which the function that the step starts from has the given laws.
func (p *prover) byLattice(laws []linear.Form) (proof.Case, error) {
	owns := make([]*cell.Law, len(laws))
	for o, law := range laws {
		owns[o] = p.Lattice(o).Law(law)
		if p.reached(o, owns[o]) {
			continue
		}
		if plane, ok := p.betweenTerms(o, owns[o]); ok {
			return proof.Case{Kind: proof.OnPlane, Plane: plane}, nil
		}
		return p.exclude()
	}
	leaf := proof.Case{Kind: proof.ByLattice}
	for o, own := range owns {
		blends, ok := p.blends(o, own)
		if !ok {
			return p.exclude()
		}
		leaf.Blends = append(leaf.Blends, blends...)
	}
	return leaf, nil
}

// dips returns a test for the laws that are more than by below own somewhere on the cell.
func (p *prover) dips(o int, own *cell.Law, by rat.Rat) func(j int) bool {
	return p.Lattice(o).Memo(func(law *cell.Law) bool { return !p.atMost(own, law, by) })
}

// without yields the terms in which no law passes a test. Neighbouring terms mostly start
// with the same laws, so it looks first for the law that passed last, in the same place.
func without(terms [][]int, test func(j int) bool) iter.Seq[[]int] {
	return func(yield func([]int) bool) {
		place, passed := 0, -1
		for _, term := range terms {
			if place < len(term) && term[place] == passed {
				continue
			}
			i := slices.IndexFunc(term, test)
			if i >= 0 {
				place, passed = i, term[i]
			} else if !yield(term) {
				return
			}
		}
	}
}

// reached reports whether one term reaches the function on all of the cell. It raises the bound as little as it can.
func (p *prover) reached(o int, own *cell.Law) bool {
	l, dips := p.Lattice(o), p.dips(o, own, p.Bounds[o])
	for range without(l.Terms, dips) {
		return true
	}
	if p.Bounds[o].Equal(p.allowed[o]) {
		return false
	}
	dipsTooFar := p.dips(o, own, p.allowed[o])
	var best []int
	var least rat.Rat
	for _, term := range l.Terms {
		if slices.ContainsFunc(term, dipsTooFar) {
			continue
		}
		var worst rat.Rat
		for _, j := range term {
			if dips(j) {
				worst = rat.Max(worst, p.maximize(own.Sub(l.Laws[j].Form)).Value)
			}
		}
		if best == nil || worst.Less(least) {
			best, least = term, worst
		}
	}
	return best != nil && !slices.ContainsFunc(best, func(j int) bool { return !p.within(own, l.Laws[j], o) })
}

// betweenTerms returns a plane that cuts the cell where a term stops reaching the function. It takes the term
// with the fewest laws that dip below the function, among those whose every such law also rises to it.
func (p *prover) betweenTerms(o int, own *cell.Law) (plane linear.Form, ok bool) {
	l, allowed := p.Lattice(o), p.allowed[o]
	dips := p.dips(o, own, allowed)
	// Laws that clearly cross the function's are cut where they meet it. Others are cut where they just come near enough.
	for _, way := range []struct{ rise, offset rat.Rat }{{allowed, rat.Zero}, {allowed.Neg(), allowed}} {
		staysLow := l.Memo(func(law *cell.Law) bool { return p.atMost(law, own, way.rise) })
		var fewest []int
		for _, term := range l.Terms {
			if slices.ContainsFunc(term, func(j int) bool { return dips(j) && staysLow(j) }) {
				continue
			}
			crossing := slices.DeleteFunc(slices.Clone(term), func(j int) bool { return !dips(j) })
			if len(crossing) > 0 && (fewest == nil || len(crossing) < len(fewest)) {
				fewest = crossing
			}
		}
		if fewest != nil {
			return l.Laws[fewest[0]].Sub(own.Form).Shift(way.offset), true
		}
	}
	return plane, false
}

// blends returns evidence that no term rises above the function, for those terms in which no single law shows it.
func (p *prover) blends(o int, own *cell.Law) (blends []proof.Blend, ok bool) {
	l := p.Lattice(o)
	isLow := func(law *cell.Law) bool { return p.atMost(law, own, p.Bounds[o]) }
	low := l.Memo(isLow)
	var blended [][]int
	for term := range without(l.Terms, func(j int) bool { return low(j) }) { // low is renewed when the bound rises
		if cases.HoldsOne(term, blended) {
			continue
		}
		before := p.Bounds[o]
		blend, set, ok := p.blend(o, own, term)
		if !ok {
			return nil, false
		}
		blends, blended = append(blends, blend), append(blended, set)
		if before.Less(p.Bounds[o]) {
			low = l.Memo(isLow)
		}
	}
	return blends, true
}

// blend finds the most that a term is above the function. The multipliers of that program are the weights.
func (p *prover) blend(o int, own *cell.Law, term []int) (blend proof.Blend, set []int, ok bool) {
	l, height := p.Lattice(o), linear.Variable(p.Dim)
	var rows []linear.Form
	for _, j := range term {
		rows = append(rows, l.Laws[j].Sub(own.Form).Sub(height))
	}
	highest := lp.Maximize(p.Dim+1, append(rows, p.Cell.Rows...), height)
	if highest.Status != lp.Optimal || !p.raise(o, highest.Value) {
		return blend, nil, false
	}
	var weights []rat.Rat
	for i, weight := range highest.Multipliers()[:len(term)] {
		if !weight.IsZero() {
			weights, set = append(weights, weight), append(set, term[i])
			blend.Laws = append(blend.Laws, l.Laws[term[i]].Form)
		}
	}
	blend.Output, blend.Weights = o, linear.FromDense(weights, rat.Zero)
	return blend, set, p.Cell.Exact() || p.atMost(cell.NewLaw(blend.Weights.Substitute(blend.Laws)), own, p.Bounds[o])
}
