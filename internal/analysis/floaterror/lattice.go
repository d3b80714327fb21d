package floaterror

import (
	"cmp"
	"math"
	"slices"

	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/intervalops"
)

// lattice bounds functionals of a layer by reading them as maxima and minima of
// functionals of the layer before.
//
// Where L is linear, L + c relu(z) is max(L, L + c z) for c > 0 and the minimum
// for c < 0. Its range follows from theirs and its error is at most the larger
// of theirs, where absolute weights would give err(L) + |c| err(z). In a network
// compiled from a circuit, L and L + c z are the arguments of a gate, so the
// recursion meets each value of the circuit once per layer.
type lattice struct {
	mixer
	neurons []neuron
	known   map[uint64]known
	crosses []bool // per unit: its argument was seen with both signs
	limit   int    // on mixer.steps
}

// neuron writes a unit, in both networks, as
//
//	linear z + kink relu(z) + noise
//
// for the argument z of its leader, the first unit with a proportional row. So
// an active neuron has no kink, and the kinks of relu(z) - relu(-z) cancel.
type neuron struct {
	row          functional
	bias         float64
	leader       int32
	linear, kink float64
	noise        float64 // bounds its size, and its difference between the networks

	// The first L + c relu(z) that was met with no other kink: likely a value of the circuit.
	base     functional
	baseKink float64
}

type known struct {
	functional
	estimate
}

const (
	// The allowance of entries to mix: enough to meet each value of a circuit a few
	// times, and at most some tenths of a second.
	latticeStepsPerWeight = 400
	latticeSteps          = 12_000_000
	// Children of the first hidden layer end the recursion, so it can afford to
	// try every combination of this many kinks.
	firstLayerKinks = 6
)

// sparse reports whether m is deep and has rows short enough for a compiled circuit.
func sparse(m *model) bool {
	const gateTerms = 12 // beside the inputs, a row reads a few gates, each carried by a few neurons
	rows, short := 0, 0
	for _, layer := range m.layers[1:] {
		for _, r := range layer {
			rows++
			if len(r.terms) <= 2*m.inputs+gateTerms {
				short++
			}
		}
	}
	return len(m.layers) > 2 && 2*short >= rows
}

func newLattice(p *pass, layers [][]*row, box []interval.Float) *lattice {
	n := len(p.units)
	return &lattice{
		mixer:   newMixer(p),
		neurons: make([]neuron, n),
		known:   map[uint64]known{},
		crosses: crossings(layers, box, n),
	}
}

// tighten narrows the bounds on the rows of layer l.
func (t *lattice) tighten(l int, rows []*row) {
	// A layer gets a fair share of what is left. Rows that may only carry a value
	// go first, simplest first: they need proving, and they show the values.
	total := min(latticeStepsPerWeight*t.size, latticeSteps)
	t.limit = t.steps + 2*(total-t.steps)/(len(t.layers)-l+1)
	type job struct {
		*row
		rank int
	}
	jobs := make([]job, len(rows))
	for i, r := range rows {
		jobs[i].row = r
		for _, term := range r.terms {
			if t.neurons[term.unit].kink != 0 {
				jobs[i].rank++
			}
		}
		if t.crosses[r.unit] {
			jobs[i].rank += len(t.units)
		}
	}
	slices.SortStableFunc(jobs, func(a, b job) int { return cmp.Compare(a.rank, b.rank) })
	for _, r := range jobs {
		if t.steps > t.limit {
			return
		}
		t.add(1, t.functional(r.row))
		f, rest := t.take()
		e := t.estimate(f).plus(rest).plus(constant(r.bias.value))
		u := &t.units[r.unit]
		narrow(&u.arg, e.Add(intervalops.WithZero(u.residual)))
		narrow(&u.argErr, symmetric(e.err).Add(u.residual))
	}
}

// functional returns the terms of r on units that are not off.
func (p *pass) functional(r *row) functional {
	f := make(functional, 0, len(r.terms))
	for _, t := range r.terms {
		if p.units[t.unit].size != 0 {
			f = append(f, entry{t.unit, t.value})
		}
	}
	return f
}

// learn describes the neurons of a layer whose bounds are final.
func (t *lattice) learn(rows []*row) {
	leaders := map[[2]uint64]int32{}
	for _, r := range rows {
		u, n := &t.units[r.unit], &t.neurons[r.unit]
		if u.size == 0 {
			continue
		}
		// |relu(z + r) - relu(z)| <= |r|
		*n = neuron{row: t.functional(r), bias: r.bias.value, leader: r.unit, noise: u.residual.Magnitude()}
		// A neuron that crosses 0 by no more than its error is taken not to cross.
		margin := 2 * u.argErr.Magnitude()
		switch {
		case -u.arg.Lo <= margin:
			n.linear, n.noise = 1, interval.Up(n.noise+max(-u.arg.Lo, 0))
		case u.arg.Hi <= margin:
			n.noise = u.arg.Hi
		default:
			n.kink = 1
			if len(n.row) == 0 {
				continue
			}
			key := [2]uint64{n.row.key(), coarse(n.bias / n.row.last().coef)}
			if leader, ok := leaders[key]; ok {
				t.follow(n, leader, u.mass)
			} else {
				leaders[key] = r.unit
			}
		}
	}
}

// follow rewrites n by relu(c z) = |c| relu(z) + min(c, 0) z, if its argument is
// c times that of leader to within rounding.
func (t *lattice) follow(n *neuron, leader int32, mass float64) {
	other := &t.neurons[leader]
	c := n.row.last().coef / other.row.last().coef
	f, rest := t.mix(n.row, -c, other.row)
	gap := t.termwise(f).plus(rest).plus(constant(n.bias)).plus(constant(other.bias).times(-c)).Magnitude()
	const proportional = 0x1p-44 // a few hundred roundings of our own; a larger gap would cost more than the kink
	if gap <= mass*proportional {
		n.leader = leader
		n.linear, n.kink = min(c, 0), math.Abs(c)
		n.noise = interval.Up(n.noise + 2*gap)
	}
}

// estimate bounds f, by a multiple of a known functional if there is one.
func (t *lattice) estimate(f functional) estimate {
	e := t.termwise(f)
	if len(f) == 0 || int(f.last().unit) < t.inputs {
		return e
	}
	key := f.key()
	var better estimate
	k, ok := t.known[key]
	switch {
	case ok:
		c := f.last().coef / k.last().coef
		difference, rest := t.mix(f, -c, k.functional)
		better = k.times(c).plus(t.termwise(difference)).plus(rest)
	case t.steps > t.limit:
		return e
	default:
		better = t.descend(f)
	}
	narrow(&e.Float, better.Float)
	if better.err < e.err {
		e.err = better.err
	}
	if !ok && t.steps <= t.limit {
		t.known[key] = known{f, e}
	}
	return e
}

// descend estimates f through the rows of its top layer.
func (t *lattice) descend(f functional) estimate {
	layer, _ := slices.BinarySearch(t.first, int(f.last().unit)+1)
	start, _ := f.find(int32(t.first[layer-1]))
	var total estimate
	t.add(1, f[:start])
	for _, e := range f[start:] {
		n := &t.neurons[e.unit]
		total = total.plus(noiseOf(n.noise, n.noise).times(e.coef))
		if n.linear != 0 {
			t.add(e.coef*n.linear, t.neurons[n.leader].row)
			total = total.plus(constant(t.neurons[n.leader].bias).times(n.linear).times(e.coef))
		}
	}
	base, rest := t.take()
	total = total.plus(rest)
	for _, e := range f[start:] {
		n := &t.neurons[e.unit]
		if n.kink != 0 {
			t.add(e.coef, functional{{n.leader, n.kink}})
		}
	}
	kinks, rest := t.take()
	total = total.plus(rest)
	if len(kinks) == 1 {
		t.remember(base, kinks[0])
	}
	if len(kinks) <= 1 || layer == 2 && len(kinks) <= firstLayerKinks {
		return total.plus(t.branch(base, kinks))
	}
	return total.plus(t.apportion(base, kinks))
}

// remember notes the first base that a kink is met with.
func (t *lattice) remember(base functional, kink entry) {
	n := &t.neurons[kink.unit]
	if n.baseKink == 0 {
		n.base, n.baseKink = base, kink.coef
	}
}

// branch estimates base plus, for each of kinks, its coefficient times relu(z).
func (t *lattice) branch(base functional, kinks functional) estimate {
	if len(kinks) == 0 {
		return t.estimate(base)
	}
	c, n := kinks[0].coef, &t.neurons[kinks[0].unit]
	sum, rest := t.mix(base, c, n.row)
	off := t.branch(base, kinks[1:])
	on := t.branch(sum, kinks[1:]).plus(rest).plus(constant(n.bias).times(c))
	if c > 0 {
		return estimate{interval.Float{Lo: max(off.Lo, on.Lo), Hi: max(off.Hi, on.Hi)}, max(off.err, on.err)}
	}
	return estimate{interval.Float{Lo: min(off.Lo, on.Lo), Hi: min(off.Hi, on.Hi)}, max(off.err, on.err)}
}

// apportion estimates the same as branch, as a sum of gates. It gives each kink
// a share of base, and the last one what is left. Any shares would be sound.
func (t *lattice) apportion(base functional, kinks functional) (total estimate) {
	unseen := func(e entry) int {
		if t.neurons[e.unit].baseKink == 0 {
			return 1
		}
		return 0
	}
	slices.SortStableFunc(kinks, func(a, b entry) int { return unseen(a) - unseen(b) })
	left := slices.Clone(base)
	shares := make([]functional, len(kinks)-1)
	for i := range shares {
		shares[i] = t.share(left, kinks[i])
		total = total.plus(t.branch(shares[i], kinks[i:i+1]))
	}
	t.add(1, base)
	for _, share := range shares {
		t.add(-1, share)
	}
	left, rest := t.take()
	t.remember(left, kinks.last())
	return total.plus(rest).plus(t.branch(left, kinks[len(shares):]))
}

// share guesses the a of the gate a + c relu(b - a) that kink belongs to, and
// takes it out of left. It is the base that the neuron was first seen with,
// unless that contradicts the part of left which cancels against c (b - a).
func (t *lattice) share(left functional, kink entry) functional {
	n := &t.neurons[kink.unit]
	var share functional
	fits := n.baseKink != 0
	for _, e := range n.row {
		i, ok := left.find(e.unit)
		c := -kink.coef * e.coef
		if !ok || c*left[i].coef <= 0 {
			continue
		}
		share = append(share, entry{e.unit, math.Copysign(min(math.Abs(c), math.Abs(left[i].coef)), c)})
		if fits && t.neurons[e.unit].kink != 0 {
			k, ok := n.base.find(e.unit)
			fits = ok && c*n.base[k].coef*kink.coef*n.baseKink > 0
		}
	}
	if fits {
		t.add(kink.coef/n.baseKink, n.base)
		share, _ = t.take()
	}
	for _, e := range share {
		if i, ok := left.find(e.unit); ok {
			left[i].coef -= e.coef
		}
	}
	return share
}

// crossings reports, per unit, whether its argument takes both signs on a few
// points of box. It only orders the work.
func crossings(layers [][]*row, box []interval.Float, units int) []bool {
	const trials = 12 // enough to see most gates switch
	crosses, on := make([]bool, units), make([]bool, units)
	value := make([]float64, units)
	points := newSampler(box)
	for trial := range trials {
		points.next(value[:len(box)])
		for _, rows := range layers {
			for _, r := range rows {
				z := r.bias.value
				for _, t := range r.terms {
					z += float64(t.value * value[t.unit])
				}
				crosses[r.unit] = crosses[r.unit] || trial > 0 && on[r.unit] != (z > 0)
				on[r.unit], value[r.unit] = z > 0, max(z, 0)
			}
		}
	}
	return crosses
}
