package lattice

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/rat"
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
	usage  []int // by law: in how many terms
}

// part is a region or a part of one.
type part struct {
	body   *cells.Body
	region int
	law    int    // in the pool
	above  bitset // the laws that are never below the function here; nil once it is split
}

// findTerms finds terms for regions with one law each, comparing within a
// tolerance. A law gives way to a like one that is within merge of it on its region.
func findTerms(ctx context.Context, bodies []*cells.Body, laws []linear.Form, within, merge rat.Rat, dual bool) (*terms, error) {
	f := &finder{bodies: bodies, within: within}
	t := &terms{dual: dual}
	numbers := f.fillPool(laws, merge, dual)
	for _, law := range f.pool {
		under := newBitset(len(bodies))
		for i, body := range bodies {
			if !body.Exceeds(law, f.own[i], within) {
				under.add(i)
			}
		}
		if f.under, t.laws = append(f.under, under), append(t.laws, law.Form); ctx.Err() != nil {
			return nil, ctx.Err()
		}
	}
	f.usage = make([]int, len(f.pool))
	for i, body := range bodies {
		f.addPart(body, i, numbers[i], newBitset(len(f.pool)))
	}
	for i := 0; i < len(f.parts); i++ { //nolint:intrange // splitting adds parts
		if err := errors.Join(f.serve(i), ctx.Err()); err != nil {
			return nil, err
		}
		if len(f.parts) > 100*len(bodies)+1000 {
			return nil, errNoLattice
		}
	}
	t.sets = f.cover()
	return t, nil
}

// fillPool collects the distinct laws, and returns the number of each region's.
func (f *finder) fillPool(laws []linear.Form, merge rat.Rat, dual bool) (numbers []int) {
	dim := f.bodies[0].Shape.Dim
	var distinct linear.Set
	var prepared []*cells.Law
	var merged []int
	for i, law := range laws {
		if dual {
			law = law.Neg()
		}
		k, added := distinct.Add(law)
		if added {
			prepared, merged = append(prepared, cells.NewLaw(law, dim)), append(merged, -1)
		}
		own := prepared[k]
		agrees := func(other *cells.Law) bool {
			return !f.bodies[i].Exceeds(own, other, merge) && !f.bodies[i].Exceeds(other, own, merge)
		}
		if added && merge.Sign() > 0 {
			merged[k] = slices.IndexFunc(f.pool, func(other *cells.Law) bool { return own.Resembles(other) && agrees(other) })
		}
		if j := merged[k]; j < 0 || !agrees(f.pool[j]) {
			merged[k], f.pool = len(f.pool), append(f.pool, own)
		}
		f.own, numbers = append(f.own, own), append(numbers, merged[k])
	}
	return numbers
}

// addPart takes the laws that are already known to be above the function on the body.
func (f *finder) addPart(body *cells.Body, region, law int, known bitset) {
	p := &part{body, region, law, slices.Clone(known)}
	for j, other := range f.pool {
		if !known.has(j) && !body.Exceeds(f.own[region], other, f.within) {
			p.above.add(j)
		}
	}
	f.parts = append(f.parts, p)
}

func (p *part) coveredBy(set []int) bool {
	return !slices.ContainsFunc(set, func(j int) bool { return !p.above.has(j) })
}

// serve gives part i a term, or splits it. The term is made to serve other parts of the same law too, if it can.
func (f *finder) serve(i int) error {
	p := f.parts[i]
	if slices.ContainsFunc(f.sets, p.coveredBy) {
		return nil
	}
	shared, reached := p.above, -1
	for _, other := range f.parts[i+1:] {
		if other.law != p.law || slices.ContainsFunc(f.sets, other.coveredBy) {
			continue
		}
		if reached < 0 {
			reached = f.reached(shared).count()
		}
		if fewer := shared.and(other.above); f.reached(fewer).count() == reached {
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
		f.usage[j]++
	}
	f.sets = append(f.sets, set)
	return nil
}

// reached returns the regions on which one of the laws stays below the function.
func (f *finder) reached(laws bitset) bitset {
	all := newBitset(len(f.bodies))
	for j := range laws.all {
		all.or(f.under[j])
	}
	return all
}

// term picks few of the laws such that their minimum is valid: a greedy hitting set,
// then linear programs for the regions that no one law serves. If there is no
// such set, it returns a point of a region at which all the laws are too high.
func (f *finder) term(laws bitset) (set []int, witness []rat.Rat, region int) {
	hit := newBitset(len(f.bodies))
	reachable := f.reached(laws)
	for k, body := range f.bodies {
		for valid := reachable.has(k) || hit.has(k); !valid; {
			x := f.highest(body, k, set)
			if valid = x == nil; !valid {
				j := f.lowest(laws, x)
				if f.within.Less(f.pool[j].Eval(x).Sub(f.own[k].Eval(x))) {
					return nil, x, k
				}
				set = append(set, j)
				hit.or(f.under[j])
			}
		}
		if !reachable.has(k) {
			hit.add(k)
		}
	}
	needed := len(set)
	set = f.hit(laws, hit, set)
	for i := len(set) - 1; i >= needed; i-- {
		others := newBitset(len(f.pool))
		for _, j := range slices.Delete(slices.Clone(set), i, i+1) {
			others.add(j)
		}
		if f.reached(others).count() == reachable.count() {
			set = slices.Delete(set, i, i+1)
		}
	}
	slices.Sort(set)
	return set, nil, 0
}

// hit adds laws to set until every region is hit. A law's gain only falls, so stale gains are upper bounds.
func (f *finder) hit(laws, hit bitset, set []int) []int {
	candidates := slices.Collect(laws.all)
	gains := slices.Repeat([]int{math.MaxInt}, len(candidates))
	for hit.count() < len(f.bodies) {
		best := -1
		for i, j := range candidates {
			if best >= 0 && gains[i] < gains[best] {
				continue
			}
			gains[i] = f.under[j].countWithout(hit)
			if best < 0 || gains[i] > gains[best] || gains[i] == gains[best] && f.usage[j] > f.usage[candidates[best]] {
				best = i
			}
		}
		set = append(set, candidates[best])
		hit.or(f.under[candidates[best]])
	}
	return set
}

// highest returns a point of region k where the minimum of a set of laws is too high, or nil.
func (f *finder) highest(body *cells.Body, k int, set []int) []rat.Rat {
	laws := make([]*cells.Law, len(set))
	for i, j := range set {
		laws[i] = f.pool[j]
	}
	if most, x := body.MaxOfMin(laws, f.own[k], f.within.Add(rat.Pow2(20))); f.within.Less(most) {
		return x
	}
	return nil
}

// lowest returns the law that is lowest at x.
func (f *finder) lowest(laws bitset, x []rat.Rat) int {
	point, ceiling := rat.Approxes(x), math.Inf(1)
	for j := range laws.all {
		_, hi := f.pool[j].Enclose(point)
		ceiling = min(ceiling, hi)
	}
	best, least := -1, rat.Zero
	for j := range laws.all {
		if lo, _ := f.pool[j].Enclose(point); !(lo > ceiling) {
			if value := f.pool[j].Eval(x); best < 0 || value.Less(least) {
				best, least = j, value
			}
		}
	}
	return best
}

// split cuts a part by a law that is low enough at the witness, and above the function on most of the part.
func (f *finder) split(p *part, witness []rat.Rat, region int) error {
	own, limit := f.own[p.region], f.own[region].Eval(witness).Add(f.within)
	points, _ := p.body.Points()
	at, best, lead := rat.Approxes(witness), -1, 0.0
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
	slices.SortStableFunc(f.sets, func(a, b []int) int { return len(b) - len(a) })
	covers, counts := make([][]int, len(f.sets)), make([]int, len(f.parts))
	for i, p := range f.parts {
		for s, set := range f.sets {
			if p.above != nil && p.coveredBy(set) {
				covers[s] = append(covers[s], i)
				counts[i]++
			}
		}
	}
	for s, set := range f.sets {
		if slices.ContainsFunc(covers[s], func(i int) bool { return counts[i] == 1 }) {
			kept = append(kept, set)
			continue
		}
		for _, i := range covers[s] {
			counts[i]--
		}
	}
	return kept
}
