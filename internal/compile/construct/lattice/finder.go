package lattice

import (
	"context"
	"errors"
	"slices"

	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/exact/ratops"
	"github.com/hinge-relu/hinge/internal/search/cells"
)

// errNoLattice says that an attempt found no terms. Another, with other tolerances or with tents, may.
var errNoLattice = errors.New("the regions have no lattice form among their own laws")

// terms is a function as a maximum of minima of laws, or for dual the reverse.
type terms struct {
	laws []linear.Form
	sets [][]int // ascending
	dual bool
}

// finder searches for terms.
//
// A term is valid if its minimum is nowhere above the function, and covers the
// points where it is not below either. The laws that lie above a region's own
// throughout that region cover it, but need not be valid; those above at a single
// point always are. So a region is split until its parts have valid terms.
type finder struct {
	bodies []*cells.Body
	own    []*cells.Law // by body
	pool   []*cells.Law
	under  []bitset // by law: the bodies on which it is never above the function
	within rat.Rat
	parts  []*part
	sets   [][]int
	below  []bitset // by body: the laws that are never above the function on it
	missed []int    // regions that some laws have lately failed to reach, the latest first
	usage  [][]int  // by law: the terms that have it
	root   *stem    // of the terms, if there are many laws
}

// part is a region or a part of one.
type part struct {
	body   *cells.Body
	region int
	law    int    // in the pool
	above  bitset // the laws that are never below the function here; nil once it is split
}

// findTerms finds terms for the function or, with dual, for its negative.
func findTerms(ctx context.Context, t *table, dual bool) (*terms, error) {
	f := &finder{bodies: t.bodies, own: t.own, pool: t.pool, within: t.within, usage: make([][]int, len(t.pool))}
	if t.stems {
		f.root = newRoot(len(f.bodies))
	}
	under, over := t.sides[0], t.sides[1]
	if dual {
		f.own, f.pool = negated(t.own, t.bodies[0].Shape.Dim), negated(t.pool, t.bodies[0].Shape.Dim)
		under, over = over, under
	}
	f.below, f.under = under, transposed(under, len(f.pool))
	for i, body := range f.bodies {
		f.parts = append(f.parts, &part{body, i, t.numbers[i], over[i]})
	}
	const partsPerRegion, moreParts = 100, 1000 // far more than a continuous function needs
	for i := 0; i < len(f.parts); i++ {         //nolint:intrange // splitting adds parts
		if err := errors.Join(f.serve(i), ctx.Err()); err != nil {
			return nil, err
		}
		if len(f.parts) > partsPerRegion*len(f.bodies)+moreParts {
			return nil, errNoLattice
		}
	}
	found := &terms{dual: dual, sets: f.cover()}
	for _, law := range f.pool {
		found.laws = append(found.laws, law.Form)
	}
	return found, nil
}

func negated(laws []*cells.Law, dim int) []*cells.Law {
	out, known := make([]*cells.Law, len(laws)), map[*cells.Law]*cells.Law{}
	for i, law := range laws {
		if known[law] == nil {
			known[law] = cells.NewLaw(law.Neg(), dim)
		}
		out[i] = known[law]
	}
	return out
}

// addPart takes the laws that are already known to be above the function on the body.
func (f *finder) addPart(body *cells.Body, region, law int, known bitset) {
	p := &part{body, region, law, slices.Clone(known)}
	against := body.Against(f.own[region], f.within)
	for j, other := range f.pool {
		if known.has(j) {
			continue
		}
		if _, dips := against.Compare(other); !dips {
			p.above.add(j)
		}
	}
	f.parts = append(f.parts, p)
}

func (p *part) coveredBy(set []int) bool {
	return !slices.ContainsFunc(set, func(j int) bool { return !p.above.has(j) })
}

// covering returns the terms that cover a part. Without a tolerance, such a term
// equals the function there, so on a part with an interior it has the part's own law.
func (f *finder) covering(p *part) (found []int) {
	if f.within.IsZero() && p.body.Solid {
		return slices.DeleteFunc(slices.Clone(f.usage[p.law]), func(s int) bool { return !p.coveredBy(f.sets[s]) })
	}
	for s, set := range f.sets {
		if p.coveredBy(set) {
			found = append(found, s)
		}
	}
	return found
}

// serve gives part i a term, or splits it. The term is made to serve other parts of the same law too, if it can.
func (f *finder) serve(i int) error {
	p := f.parts[i]
	if len(f.covering(p)) > 0 {
		return nil
	}
	shared := p.above
	var reached bitset
	for _, other := range f.parts[i+1:] {
		if other.law != p.law {
			continue
		}
		if reached == nil {
			reached = f.reached(shared)
		}
		fewer := shared.and(other.above)
		if f.reaches(fewer, reached) && len(f.covering(other)) == 0 {
			shared = fewer
		}
	}
	set, witness, region := f.term(shared)
	if set == nil && !slices.Equal(shared, p.above) {
		set, witness, region = f.term(p.above)
	}
	if set == nil {
		return f.split(p, witness, region)
	}
	for _, j := range set {
		f.usage[j] = append(f.usage[j], len(f.sets))
	}
	f.sets = append(f.sets, set)
	return nil
}

// reached returns the regions on which one of the laws stays below the function.
func (f *finder) reached(laws bitset) bitset {
	all := newBitset(len(f.bodies))
	for i, below := range f.below {
		if below.meets(laws) {
			all.add(i)
		}
	}
	return all
}

// reaches reports whether the laws reach all of some regions. Where they fail, it is mostly where others just did.
func (f *finder) reaches(laws, regions bitset) bool {
	const remembered = 16
	misses := func(i int) bool { return regions.has(i) && !f.below[i].meets(laws) }
	if slices.ContainsFunc(f.missed, misses) {
		return false
	}
	for i := range regions.all {
		if misses(i) {
			f.missed = slices.Insert(f.missed[:min(len(f.missed), remembered-1)], 0, i)
			return false
		}
	}
	return true
}

// split cuts a part by a law that is low enough at the witness, and above the function on most of the part.
func (f *finder) split(p *part, witness []rat.Rat, region int) error {
	own, limit := f.own[p.region], f.own[region].Eval(witness).Add(f.within)
	points, _ := p.body.Points()
	at, best, lead := ratops.Approxes(witness), -1, 0.0
	for j, law := range f.pool {
		if lo, _ := law.Enclose(at); p.above.has(j) || lo > limit.FloatAbove() || !p.body.Exceeds(law, own, f.within.Div(rat.Int(16))) {
			continue
		}
		up, down := 0.0, 0.0
		for _, x := range points {
			d := law.Guess(x) - own.Guess(x)
			up, down = max(up, d), max(down, -d)
		}
		if share := up / (up + down); (best < 0 || share > lead) && !limit.Less(law.Eval(witness)) {
			best, lead = j, share
		}
	}
	if best < 0 {
		return errNoLattice
	}
	cut := f.pool[best].Sub(own.Form)
	f.addPart(p.body.Cut(cut), p.region, p.law, p.above)
	f.addPart(p.body.Cut(cut.Neg()), p.region, p.law, p.above)
	p.above = nil
	return nil
}

// cover drops the terms whose parts the others cover, longest first.
func (f *finder) cover() (kept [][]int) {
	covers, counts := make([][]int, len(f.sets)), make([]int, len(f.parts))
	for i, p := range f.parts {
		if p.above == nil {
			continue
		}
		for _, s := range f.covering(p) {
			covers[s] = append(covers[s], i)
			counts[i]++
		}
	}
	order := make([]int, len(f.sets))
	for s := range order {
		order[s] = s
	}
	slices.SortStableFunc(order, func(a, b int) int { return len(f.sets[b]) - len(f.sets[a]) })
	for _, s := range order {
		if slices.ContainsFunc(covers[s], func(i int) bool { return counts[i] == 1 }) {
			kept = append(kept, f.sets[s])
			continue
		}
		for _, i := range covers[s] {
			counts[i]--
		}
	}
	return kept
}
