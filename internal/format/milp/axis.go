package milp

import (
	"math/bits"
	"slices"

	"github.com/hinge-relu/hinge/internal/analysis/formulation"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/rat"
)

// blockBits is how many bits of a segment's number are chosen among the same slabs, before those of a block of segments
// are added up. On a table of 2,000 rows, HiGHS is quicker with 5 than with 3, and twice as quick as without blocks.
const blockBits = 5

// axis chooses one segment between the grid lines of an axis.
//
// Its rows do not list the weights of the vertices, but variables that hold their totals. That makes them far shorter,
// and a solver spends most of its time on such a model in going through the rows.
type axis struct {
	*model
	number, segments int
	input            *quantity // nil unless the axis is an input
	slabs            []slab    // ascending
	totals           int
}

// slab is some vertices that are neighbours along an axis.
type slab struct {
	weight      linear.Form
	first, last int                 // the segments that they lie in or at the end of
	low, high   *formulation.Vertex // the first and the last of them
}

// newAxis gathers the vertices at each position into a slab.
func (m *model) newAxis(number, lines int, vertices []formulation.Vertex, weights []linear.Form) *axis {
	a := &axis{model: m, number: number, segments: lines - 1}
	for i := range vertices {
		floor, ceiling := between(vertices[i].Position[number])
		v := &vertices[i]
		a.slabs = append(a.slabs, slab{weights[i], max(ceiling-1, 0), min(floor, a.segments-1), v, v})
	}
	compare := func(s, t slab) int { return s.low.Position[number].Cmp(t.low.Position[number]) }
	slices.SortStableFunc(a.slabs, compare)
	a.merge(func(s, t slab) bool { return compare(s, t) == 0 })
	return a
}

func (a *axis) weights() (weights []linear.Form) {
	for _, s := range a.slabs {
		weights = append(weights, s.weight)
	}
	return weights
}

// merge makes one slab of each run of slabs that are alike.
func (a *axis) merge(alike func(s, t slab) bool) {
	var merged []slab
	for rest := a.slabs; len(rest) > 0; {
		var members []linear.Form
		for len(members) < len(rest) && alike(rest[0], rest[len(members)]) {
			members = append(members, rest[len(members)].weight)
		}
		run := rest[0]
		if len(members) > 1 {
			run.weight = a.share(name("t", a.number, a.totals), weight)
			end := rest[len(members)-1]
			run.last, run.high = end.last, end.high
			a.row(name("total", a.number, a.totals), total(members).Sub(run.weight), equal, rat.One)
			a.totals++
		}
		merged = append(merged, run)
		rest = rest[len(members):]
	}
	a.slabs = merged
}

// chooseSegment keeps the weight within one segment. The binaries spell its number in Gray code, in which the two
// segments at a grid line differ in one bit. That bit leaves the line alone, and each other bit can rule it out.
func (a *axis) chooseSegment() {
	for bit := range bits.Len(uint(a.segments - 1)) {
		if bit > 0 && bit%blockBits == 0 { // the higher bits are the same throughout a block of 2^bit segments
			a.merge(func(s, t slab) bool { return s.first>>bit == t.first>>bit && s.last>>bit == t.last>>bit })
		}
		var needs [2][]linear.Form
		for _, s := range a.slabs {
			if value := gray(s.first, bit); value == gray(s.last, bit) {
				needs[value] = append(needs[value], s.weight)
			}
		}
		label := name("z", a.number, bit)
		if z, needed := a.branch(label, needs[0], needs[1]); needed && a.input != nil {
			a.limitInput(label, z, bit)
		}
	}
}

// limitInput writes the range of the input for each value of a bit. The other rows imply that, but from these a
// solver's presolve fixes bits when a user bounds the input. On a long table that makes it up to ten times as quick.
func (a *axis) limitInput(label string, z linear.Form, bit int) {
	var lo, hi [2]rat.Rat
	for value := range 2 {
		allowed := func(s slab) bool { return gray(s.first, bit) == value || gray(s.last, bit) == value }
		lo[value] = a.slabs[slices.IndexFunc(a.slabs, allowed)].low.X[a.number]
		for _, s := range a.slabs {
			if allowed(s) {
				hi[value] = s.high.X[a.number]
			}
		}
	}
	limit := func(name string, ends [2]rat.Rat, relation relation) {
		if !ends[0].Equal(ends[1]) {
			a.row(name, a.input.Shift(ends[0].Neg()).AddScaled(ends[0].Sub(ends[1]), z), relation, a.input.unit)
		}
	}
	limit("least_"+label, lo, atLeast)
	limit("most_"+label, hi, atMost)
}

// gray returns a bit of the Gray code of a segment.
func gray(segment, bit int) int { return (segment ^ segment>>1) >> bit & 1 }
