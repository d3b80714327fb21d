package floaterror

import (
	"container/heap"
	"math"
	"slices"

	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/intervalops"
)

const (
	// What quick passes on parts of the box may spend: from milliseconds to under a second.
	splitWorkAtLeast   = 2_000_000
	splitWorkPerWeight = 6000
	splitWorkAtMost    = 700_000_000

	// Above this size, a model that has relays is bounded through them alone.
	relaysAlone = 20_000

	// Errors have no room to compound in a wide and shallow model, so its work is better spent on splits.
	wideUnits, shallowLayers = 10_000, 7

	// Splitting cannot push a bound below what it is at single points, and stops this close to that.
	closeEnough = 1.25
	// centreEvery is the number of splits between two looks at a single point, which cost a pass each.
	centreEvery = 8
)

// part is a piece of the box, with the rows that matter on it.
type part struct {
	box    []interval.Float
	layers [][]*row
	bound  []float64
	axis   int     // the input to split next, or -1
	excess float64 // the largest ratio of bound to goal, when last compared
}

// parts is a heap, the greatest excess first.
type parts []*part

func (h parts) Len() int           { return len(h) }
func (h parts) Less(i, j int) bool { return h[i].excess > h[j].excess }
func (h parts) Swap(i, j int)      { h[i], h[j] = h[j], h[i] }
func (h *parts) Push(x any)        { *h = append(*h, x.(*part)) }

func (h *parts) Pop() any {
	last := (*h)[len(*h)-1]
	*h = (*h)[:len(*h)-1]
	return last
}

// bound returns the best bounds on box that the allowances of work reach.
func (p *pass) bound(box []interval.Float) []float64 {
	bound := unknown(len(p.outputs()))
	if m, inner, ok := p.fromRelays(box); ok {
		bound = newPass(p.ctx, m).lowest(inner)
		if p.size > relaysAlone {
			return bound
		}
	}
	return tighter(bound, p.lowest(box))
}

// lowest splits box until the bounds stop falling or the allowance is spent.
func (p *pass) lowest(box []interval.Float) []float64 {
	return p.refine(p.whole(box), make([]float64, len(p.outputs())), quick, p.splitAllowance())
}

// prove reports whether all bounds on box come down to tol.
func (p *pass) prove(box []interval.Float, tol float64, splits int) bool {
	goal := slices.Repeat([]float64{tol}, len(p.outputs()))
	if m, inner, ok := p.fromRelays(box); ok {
		q := newPass(p.ctx, m)
		if meets(q.refine(q.whole(inner), goal, quick, q.splitAllowance()), goal) {
			return true
		}
	}
	root := p.whole(box)
	return meets(p.refine(root, goal, quick, p.splitAllowance()), goal) ||
		meets(p.refine(root, goal, thorough, func() bool { splits--; return splits >= 0 }), goal)
}

func meets(bound, goal []float64) bool {
	for i, b := range bound {
		if !(b <= goal[i]) {
			return false
		}
	}
	return true
}

func (p *pass) splitAllowance() func() bool {
	stop := p.work + min(splitWorkAtLeast+splitWorkPerWeight*p.size, splitWorkAtMost)
	// With many inputs, a few halvings change nothing.
	return func() bool { return p.work < stop && p.dim > 0 }
}

// whole returns the part that is all of box.
func (p *pass) whole(box []interval.Float) *part {
	e := thorough
	if len(p.units) > wideUnits && len(p.layers) <= shallowLayers {
		e = quick
	}
	return p.examine(&part{layers: p.layers, bound: unknown(len(p.outputs()))}, box, e)
}

// refine halves the worst part while more allows it, and returns the largest
// bounds over all parts. It stops once the bounds meet goal or plainly never
// will. A goal of zeros stands for as low as splitting can get.
func (p *pass) refine(root *part, goal []float64, e effort, more func() bool) []float64 {
	lowest := !slices.ContainsFunc(goal, func(g float64) bool { return g > 0 })
	queue := parts{root}
	for splits := 0; p.ctx.Err() == nil; splits++ {
		if splits%centreEvery == 0 && !meets(queue[0].bound, goal) {
			least := p.atCentre(queue[0], e)
			if !lowest && !meets(least, goal) {
				break
			}
			if lowest {
				for i, b := range least {
					goal[i] = max(goal[i], closeEnough*b)
				}
			}
		}
		// Goals only rise, so a stale excess is too high and comes to the top.
		for queue[0].rank(goal) {
			heap.Fix(&queue, 0)
		}
		worst := queue[0]
		if worst.excess <= 1 || worst.axis < 0 || !more() {
			break
		}
		heap.Pop(&queue)
		for _, box := range worst.halves() {
			half := p.examine(worst, box, e)
			half.rank(goal)
			heap.Push(&queue, half)
		}
	}
	bound := make([]float64, len(goal))
	for _, q := range queue {
		for i, b := range q.bound {
			bound[i] = max(bound[i], b)
		}
	}
	return bound
}

// rank updates q.excess and reports whether it changed.
func (q *part) rank(goal []float64) bool {
	old := q.excess
	q.excess = 0
	for i, b := range q.bound {
		if b > goal[i] {
			q.excess = max(q.excess, b/goal[i])
		}
	}
	return q.excess != old
}

func (q *part) halves() [2][]interval.Float {
	low, high := slices.Clone(q.box), slices.Clone(q.box)
	mid, _ := intervalops.Ball(q.box[q.axis])
	low[q.axis].Hi, high[q.axis].Lo = mid, mid
	return [2][]interval.Float{low, high}
}

// atCentre returns the bounds at the centre of q alone.
func (p *pass) atCentre(q *part, e effort) []float64 {
	defer p.reset(q.layers)
	point := make([]interval.Float, len(q.box))
	for i, x := range q.box {
		mid, _ := intervalops.Ball(x)
		point[i] = interval.Float{Lo: mid, Hi: mid}
	}
	return p.run(q.layers, point, e)
}

// examine returns the part of parent that lies in box.
func (p *pass) examine(parent *part, box []interval.Float, e effort) *part {
	defer p.reset(parent.layers)
	q := &part{box: box, layers: parent.layers, bound: tighter(p.run(parent.layers, box, e), parent.bound)}
	// A unit may be left out only once it is known not to overflow.
	if p.finished == len(q.layers) {
		q.layers = p.live(q.layers)
	}
	q.axis = p.axis(q)
	return q
}

// live returns layers without the neurons that are off or that nothing reads.
func (p *pass) live(layers [][]*row) [][]*row {
	const shortRow = 16 // copying such a row costs more than skipping its dead terms
	kept := make([][]*row, len(layers))
	for l, rows := range slices.Backward(layers) {
		for _, r := range rows {
			if l < len(layers)-1 && !p.units[r.unit].needed {
				continue
			}
			on := 0
			for i := range r.terms {
				u := &p.units[r.terms[i].unit]
				if u.size != 0 {
					u.needed = true
					on++
				}
			}
			p.work += 10 + 2*len(r.terms)
			if len(r.terms) > 2*on+shortRow {
				short := &row{r.unit, r.bias, make([]term, 0, on), r.given}
				for _, t := range r.terms {
					if p.units[t.unit].size != 0 {
						short.terms = append(short.terms, t)
					}
				}
				r = short
			}
			kept[l] = append(kept[l], r)
		}
	}
	return kept
}

// axis picks the input that does most to keep neurons of q undecided.
func (p *pass) axis(q *part) int {
	score := make([]float64, p.inputs)
	for l, rows := range q.layers[:p.finished] {
		for _, r := range rows {
			u := &p.units[r.unit]
			vote := 0x1p-10 // a decided neuron only breaks ties
			if u.arg.Lo < 0 && u.arg.Hi > 0 {
				vote = 1
			}
			vote /= u.arg.Hi - u.arg.Lo
			for i, s := range p.slopesOf(r.unit) {
				score[i] += float64(vote * math.Abs(s))
			}
			if l == 0 && p.dim == 0 {
				for _, t := range r.terms {
					score[t.unit] += float64(vote * math.Abs(t.value) * (q.box[t.unit].Hi - q.box[t.unit].Lo))
				}
			}
		}
	}
	best := -1
	for i, x := range q.box {
		mid, _ := intervalops.Ball(x)
		if x.Lo < mid && mid < x.Hi && (best < 0 || score[i] > score[best]) {
			best = i
		}
	}
	return best
}
