package check

import (
	"context"
	"slices"

	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/fault"
	"github.com/hinge-relu/hinge/internal/function/circuit"
	"github.com/hinge-relu/hinge/internal/search/cells"
)

// Cover is evidence that a region is tiled by parts, on each of which one term
// is at least the function. It is nil for a single part. Otherwise the parts lie
// where Cut >= 0 and where Cut <= 0, so that they tile the region by construction.
type Cover struct {
	Cut          linear.Form
	Above, Below *Cover
}

// Claim says that a value of a circuit, a lattice of affine laws, is near the law of each region.
type Claim struct {
	Value  linear.Form
	Laws   []linear.Form // by region
	Covers []*Cover      // by region
	Within rat.Rat
}

// Lattice proves a claim and returns a bound on the deviation, which is at most claim.Within.
//
// It multiplies the value out into a maximum of minima of laws. Above the
// function, each term is bounded on each region by one of its laws or else by a
// linear program. Below, one term is bounded on each part.
func Lattice(ctx context.Context, c *circuit.Circuit, bodies []*cells.Body, claim Claim) (rat.Rat, error) {
	l := &lattice{c: c, within: claim.Within}
	terms := l.expand(claim.Value)
	for i, body := range bodies {
		own := cells.NewLaw(claim.Laws[i], c.Inputs)
		if j, ok := l.forms.Find(own.Form); ok {
			own = l.laws[j]
		}
		if !l.boundAbove(body, own, terms) || !l.boundBelow(body, own, terms, claim.Covers[i]) {
			return rat.Zero, fault.Internalf("the lattice failed its check on region %d", i+1)
		}
		if err := ctx.Err(); err != nil {
			return rat.Zero, err
		}
	}
	return l.deviation, nil
}

type lattice struct {
	c                 *circuit.Circuit
	forms             linear.Set
	laws              []*cells.Law
	within, deviation rat.Rat
}

// expand returns f as a maximum of minima of numbered laws.
func (l *lattice) expand(f linear.Form) (terms [][]int) {
	args, isMax := l.c.Open(f)
	if args == nil {
		j, added := l.forms.Add(f)
		if added {
			l.laws = append(l.laws, cells.NewLaw(f, l.c.Inputs))
		}
		return [][]int{{j}}
	}
	for i, a := range args {
		more := l.expand(a)
		if i == 0 || isMax {
			terms = append(terms, more...)
			continue
		}
		var products [][]int
		for _, s := range terms {
			for _, t := range more {
				products = append(products, union(s, t))
			}
		}
		terms = products
	}
	return terms
}

// memo remembers a test on laws.
func (l *lattice) memo(test func(*cells.Law) bool) func(j int) bool {
	known := make([]int8, len(l.laws))
	return func(j int) bool {
		if known[j] == 0 {
			if known[j] = -1; test(l.laws[j]) {
				known[j] = 1
			}
		}
		return known[j] > 0
	}
}

func (l *lattice) boundAbove(body *cells.Body, own *cells.Law, terms [][]int) bool {
	under := func(law *cells.Law) bool { return !body.Exceeds(law, own, l.deviation) }
	stays := l.memo(under)
	for _, term := range terms {
		if slices.ContainsFunc(term, stays) {
			continue
		}
		laws := make([]*cells.Law, len(term))
		for i, j := range term {
			laws[i] = l.laws[j]
		}
		most, _ := body.MaxOfMin(laws, own, l.within.Add(rat.One))
		if l.within.Less(most) {
			return false
		}
		if l.deviation.Less(most) {
			l.deviation, stays = most, l.memo(under)
		}
	}
	return true
}

func (l *lattice) boundBelow(body *cells.Body, own *cells.Law, terms [][]int, cover *Cover) bool {
	switch {
	case body == nil:
		return true
	case cover != nil:
		return l.boundBelow(body.Cut(cover.Cut), own, terms, cover.Above) &&
			l.boundBelow(body.Cut(cover.Cut.Neg()), own, terms, cover.Below)
	}
	covering := func(by rat.Rat) (found [][]int) {
		dips := l.memo(func(law *cells.Law) bool { return body.Exceeds(own, law, by) })
		for _, term := range terms {
			if !slices.ContainsFunc(term, dips) {
				if found = append(found, term); by.Equal(l.deviation) {
					break
				}
			}
		}
		return found
	}
	if covering(l.deviation) != nil {
		return true
	}
	candidates, least := covering(l.within), l.within
	for _, term := range candidates {
		worst := l.deviation
		for _, j := range term {
			dip, _ := body.Max(own, l.laws[j])
			worst = rat.Max(worst, dip)
		}
		least = rat.Min(least, worst)
	}
	l.deviation = least
	return candidates != nil
}
