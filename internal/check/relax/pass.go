package relax

import (
	"math"
	"slices"

	"github.com/hinge-relu/hinge/internal/exact/interval"
)

// Lanes holds a number for each of the forms that are bounded together.
type Lanes [16]float64

// Step is how a weight c on a node passes to the node's argument: times Above if it is positive, and else times Below.
// Likewise c times High or Low is added to the bound. The node's readers are listed from Entries[First] on.
type Step struct {
	Node, First             int
	Above, Below, High, Low float64
}

// Kernel takes steps from last to first. It adds to the weight of each node those that its readers
// below limit have passed on, and passes that on in turn. A search may bring a quicker one.
type Kernel func(steps []Step, entries []Entry, limit int, weights, passed []Lanes, total *Lanes)

// Plain is the checker's kernel.
func Plain(steps []Step, entries []Entry, limit int, weights, passed []Lanes, total *Lanes) {
	for _, s := range slices.Backward(steps) {
		sum := &weights[s.Node]
		for e := s.First; entries[e].Reader < limit; e++ {
			from, weight := &passed[entries[e].Reader], entries[e].Weight
			for k := 0; k < len(sum); k += 4 {
				sum[k], sum[k+1] = sum[k]+float64(weight*from[k]), sum[k+1]+float64(weight*from[k+1])
				sum[k+2], sum[k+3] = sum[k+2]+float64(weight*from[k+2]), sum[k+3]+float64(weight*from[k+3])
			}
		}
		for k, c := range sum {
			slope, offset := s.Below, s.Low
			if c > 0 {
				slope, offset = s.Above, s.High
			}
			passed[s.Node][k] = c * slope
			total[k] += float64(c * offset)
		}
	}
}

// Pass bounds forms on one box after another. It is not safe for concurrent use.
type Pass struct {
	*Net
	Kernel  Kernel
	Bounded func(nodes []int) // if not nil, it is told when the arguments of nodes were bounded, from above in the even lanes

	Steps           []Step // for the nodes that may be other than 0
	Entries         []Entry
	Weights, Passed []Lanes // by node, after a batch of forms
	largest         float64 // magnitude of a node so far
	allowances      []float64
}

// NewPass returns a pass that uses a kernel.
func NewPass(n *Net, kernel Kernel) *Pass {
	nodes := len(n.Args)
	return &Pass{Net: n, Kernel: kernel, Weights: make([]Lanes, nodes), Passed: make([]Lanes, nodes), allowances: make([]float64, nodes)}
}

// allowance covers, per unit of weight on a row, the rounding of all that is computed from that weight: products with
// the row's own weights, sums of those over at most all nodes, and the total. Each is a share of the row's magnitude.
func (p *Pass) allowance(r *Row) (allowance, magnitude float64) {
	magnitude = interval.Up((float64(r.Norm*p.largest) + math.Abs(r.Bias)) * (1 + interval.Rounding(len(r.Weights))))
	if !(magnitude+p.largest < 1/interval.Tiny) { // beyond this, Tiny would not cover a weight that underflows
		return math.NaN(), math.Inf(1)
	}
	magnitude += float64(interval.Tiny * p.largest)
	return float64(magnitude*interval.Rounding(4*len(p.Args))) + float64(interval.Tiny*(1+p.largest)), magnitude
}

func (p *Pass) isDead(v int, ranges []interval.Float) bool {
	if v < p.Inputs || !(p.Argument(v, ranges).Hi <= 0) {
		return false
	}
	return !p.IsTwin(v) || ranges[p.Pair[v]].Hi <= 0
}

// isLinear reports whether a node's gate, and that of its pair, are both known to be on or both to be off.
func (p *Pass) isLinear(v int, ranges []interval.Float) bool {
	own, other := p.Argument(v, ranges), p.Argument(p.Pair[v], ranges)
	return own.Lo >= 0 && other.Lo >= 0 || own.Hi <= 0 && other.Hi <= 0
}

// Propagate narrows the ranges of the nodes' arguments, in order, and finds each node's step.
// A node whose sign is known is left as it is, unless its range is so wide that its allowances would suffer.
func (p *Pass) Propagate(ranges []interval.Float) {
	const wide = 1 << 20
	p.listLive(ranges)
	p.largest = 0
	var nodes []int
	var rows []*Row
	for done := 0; done < len(p.Steps); {
		next := done
		for nodes, rows = nodes[:0], rows[:0]; next < len(p.Steps) && 2*len(nodes) < len(Lanes{}); next++ {
			v, limit := p.Steps[next].Node, p.Steps[done].Node
			if v < p.Inputs {
				continue
			}
			if terms := p.Args[v].Terms; len(terms) > 0 && terms[len(terms)-1].Var >= limit && next > done {
				break
			}
			if !p.isLinear(v, ranges) || !(ranges[v].Magnitude() < wide) {
				nodes, rows = append(nodes, v), append(rows, p.Args[v])
			}
		}
		if len(nodes) > 0 {
			highs := p.Bound(rows, done, true)
			for i, v := range nodes {
				Narrow(&ranges[v], -highs[2*i+1], highs[2*i])
			}
			if p.Bounded != nil {
				p.Bounded(nodes)
			}
		}
		for ; done < next; done++ {
			p.relax(&p.Steps[done], ranges)
		}
	}
}

// listLive lists the steps and entries without the nodes that are known to be 0.
func (p *Pass) listLive(ranges []interval.Float) {
	live := make([]uint8, len(ranges))
	p.Steps, p.Entries = p.Steps[:0], p.Entries[:0]
	for v := range live {
		if !p.isDead(v, ranges) {
			live[v] = 1
			p.Steps = append(p.Steps, Step{Node: v})
		}
	}
	for i := range p.Steps {
		readers, n := p.Readers[p.Steps[i].Node], len(p.Entries)
		p.Steps[i].First = n
		entries := slices.Grow(p.Entries, len(readers)+1)[:n+len(readers)+1]
		for _, e := range readers {
			entries[n] = e
			n += int(live[e.Reader])
		}
		entries[n] = Entry{Reader: math.MaxInt}
		p.Entries = entries[:n+1]
	}
}

// Narrow cuts a range down to lo and hi, which it rounds outwards to 24 bits, so that
// the result all but never depends on the order of a sum. A bound that is NaN does nothing.
func Narrow(r *interval.Float, lo, hi float64) {
	up := func(x float64) float64 {
		const low = 1<<29 - 1
		if x > 0 && x < math.MaxFloat32 {
			return math.Float64frombits(math.Float64bits(x) | low)
		}
		return max(x, math.Float64frombits(math.Float64bits(x)&^low))
	}
	if lo > r.Lo {
		r.Lo = max(r.Lo, -up(-lo))
	}
	if hi < r.Hi {
		r.Hi = min(r.Hi, up(hi))
	}
}

// relax fills in the step of a node from its range.
func (p *Pass) relax(s *Step, ranges []interval.Float) {
	const skew = 1 + 0x1p-10 // a range that is symmetric by design is then no close call
	v, r := s.Node, ranges[s.Node]
	if v < p.Inputs {
		allowance := float64(r.Magnitude() * interval.Rounding(4*len(p.Args)))
		*s = Step{v, s.First, 1, 1, r.Hi + allowance, r.Lo - allowance}
		p.largest = max(p.largest, r.Magnitude())
		return
	}
	if p.isDead(v, ranges) {
		*s = Step{Node: v, First: len(p.Entries) - 1} // it has no readers now
		return
	}
	allowance, magnitude := p.allowance(p.Args[v])
	r = interval.Float{Lo: max(r.Lo, -magnitude), Hi: min(r.Hi, magnitude)}
	above, gapAbove := r.Chord()
	below, gapBelow, size := 0.0, 0.0, max(r.Hi, 0)
	if r.Hi > 0 && r.Hi > -r.Lo*skew {
		below = 1
	}
	if twin := p.Pair[v]; twin < v { // the difference of two relus lies between 0 and that of their arguments
		size = r.Magnitude()
		below, gapBelow = interval.Float{Lo: -r.Hi, Hi: -r.Lo}.Chord()
		if first := ranges[twin]; first.Lo >= 0 {
			below, gapBelow = 1, 0
		} else if first.Hi <= 0 {
			below, gapBelow = 0, 0
		}
		if second := p.Argument(v, ranges); second.Lo >= 0 {
			above, gapAbove = 1, 0
		} else if second.Hi <= 0 {
			above, gapAbove = 0, 0
		}
	}
	bias := p.Args[v].Bias
	high := float64(above*bias) + gapAbove + allowance
	*s = Step{v, s.First, above, below, high, float64(below*bias) - gapBelow - allowance}
	p.allowances[v] = allowance
	p.largest = max(p.largest, size)
}

// Bound returns upper bounds, perhaps NaN, on rows that read only the nodes of so many steps.
// With both, each row takes two lanes, and the second has its negative.
func (p *Pass) Bound(rows []*Row, steps int, both bool) (highs Lanes) {
	limit := len(p.Args)
	if steps < len(p.Steps) {
		limit = p.Steps[steps].Node
	}
	clear(p.Weights[:limit])
	lane := 0
	for _, r := range rows {
		allowance, _ := p.allowance(r)
		for _, sign := range []float64{1, -1} {
			for i, t := range r.Terms {
				p.Weights[t.Var][lane] = sign * r.Weights[i]
			}
			highs[lane] = float64(sign*r.Bias) + allowance
			lane++
			if !both {
				break
			}
		}
	}
	p.Kernel(p.Steps[:steps], p.Entries, limit, p.Weights, p.Passed, &highs)
	for lane, high := range highs {
		highs[lane] += float64(0 * min(high, 0)) // -Inf comes of an overflow and bounds nothing, so it becomes NaN
	}
	return highs
}
