package oneinput

import (
	"math"
	"math/bits"

	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/exact/subspace"
	"github.com/hinge-relu/hinge/internal/function/network"
	"github.com/hinge-relu/hinge/internal/function/spline"
	"github.com/hinge-relu/hinge/internal/function/splineops"
)

// maxSubsetKnots is the most knots for which every choice of directions is tried.
const maxSubsetKnots = 32

// aligned is splines that all list the same knots, though a knot may be genuine in only one.
type aligned struct {
	knots   []rat.Rat
	splines []*spline.Spline
}

func align(splines []*spline.Spline) aligned {
	t := aligned{knots: splineops.Knots(splines)}
	for _, s := range splines {
		if len(s.Knots) < len(t.knots) {
			full := &spline.Spline{Knots: t.knots, Slopes: []rat.Rat{s.Slopes[0]}, Intercept: s.Intercept}
			piece := 0
			for _, x := range t.knots {
				if piece < len(s.Knots) && s.Knots[piece].Equal(x) {
					piece++
				}
				full.Values, full.Slopes = append(full.Values, s.EvalPiece(piece, x)), append(full.Slopes, s.Slopes[piece])
			}
			s = full
		}
		t.splines = append(t.splines, s)
	}
	return t
}

var rightward, leftward = linear.Variable(0), linear.Variable(0).Neg()

// facing returns x - t, or t - x for a hinge that faces left.
func facing(t rat.Rat, left bool) linear.Form {
	if left {
		return linear.Form{Terms: leftward.Terms, Const: t}
	}
	return linear.Form{Terms: rightward.Terms, Const: t.Neg()}
}

func (t aligned) affine() *network.Network {
	var last network.Layer
	for _, s := range t.splines {
		last = append(last, s.Law(0))
	}
	return network.New(1, []network.Layer{last})
}

// flat reports whether every spline is flat on piece j.
func (t aligned) flat(j int) bool {
	for _, s := range t.splines {
		if !s.Slopes[j].IsZero() {
			return false
		}
	}
	return true
}

// hinges returns one hidden layer for K >= 1 knots, its anchor if it has one, and the sum of magnitudes in it relative to the outputs.
//
// Hinges face away from an anchor knot r, which has one each way:
//
//	f(x) = f(t_r) + s_{r+1} relu(x - t_r) - s_r relu(t_r - x) + sum c_j relu(±(x - t_j)),
//
// K+1 neurons. A flat piece beside the anchor or a skip connection saves one. So
// does any set of hinges whose slope changes cancel the leftmost slope, facing left.
func (t aligned) hinges(on interval.Exact, skip, fewest bool) (n *network.Network, anchor *rat.Rat, mass float64) {
	masses, r, saves := t.masses(on), 0, false
	for j, m := range masses {
		if free := fewest && !skip && (t.flat(j) || t.flat(j+1)); free && !saves || free == saves && m < masses[r] {
			r, saves = j, free
		}
	}
	if fewest && !skip && !saves {
		if left, ok := t.cancellingSet(); ok {
			return t.directed(left), nil, math.Inf(1)
		}
	}
	k := len(t.knots)
	both := [2]bool{!skip && !t.flat(r), skip || !t.flat(r+1)}
	hidden := make(network.Layer, 0, k+1)
	for j, x := range t.knots {
		if j < r || j == r && both[0] {
			hidden = append(hidden, facing(x, true))
		}
		if j > r || j == r && both[1] {
			hidden = append(hidden, facing(x, false))
		}
	}
	n = network.New(1, []network.Layer{hidden, make(network.Layer, len(t.splines))})
	for o, s := range t.splines {
		n.Last()[o] = anchored(s, r, both, skip)
		if skip {
			n.Skip = append(n.Skip, rightward.Scale(s.Slopes[r]))
		}
	}
	return n, &t.knots[r], masses[r]
}

// anchored returns the output weights of s for the anchor r, which has the given hinges to the left and right.
func anchored(s *spline.Spline, r int, both [2]bool, skip bool) linear.Form {
	out, unit := linear.Form{Terms: make([]linear.Term, 0, len(s.Knots)+1), Const: s.Values[r]}, 0
	add := func(weight rat.Rat) {
		if !weight.IsZero() {
			out.Terms = append(out.Terms, linear.Term{Var: unit, Coef: weight})
		}
		unit++
	}
	for j := range s.Knots {
		if j != r || skip {
			add(s.Change(j))
			continue
		}
		if both[0] {
			add(s.Slopes[r].Neg())
		}
		if both[1] {
			add(s.Slopes[r+1])
		}
	}
	if skip {
		return out.Shift(s.Slopes[r].Mul(s.Knots[r]).Neg())
	}
	return out
}

// ends returns the ends of an interval in floats, or else the outer knots.
func (t aligned) ends(on interval.Exact) (lo, hi float64) {
	lo, hi = t.knots[0].Approx(), t.knots[len(t.knots)-1].Approx()
	if on.HasLo {
		lo = min(lo, on.Lo.Approx())
	}
	if on.HasHi {
		hi = max(hi, on.Hi.Approx())
	}
	return lo, hi
}

func magnitude(s *spline.Spline) (size float64) {
	for _, y := range s.Values {
		size = max(size, math.Abs(y.Approx()))
	}
	return size + 0x1p-500
}

// masses returns, per anchor, the largest sum of the magnitudes of the terms,
// relative to the output. The sum is convex in x, so it is largest at an end.
func (t aligned) masses(on interval.Exact) []float64 {
	k := len(t.knots)
	masses := make([]float64, k)
	lo, hi := t.ends(on)
	for _, s := range t.splines {
		scale := 1 / magnitude(s)
		for _, way := range [2]struct {
			first, step, behind int
			end                 float64
		}{{0, 1, 0, lo}, {k - 1, -1, 1, hi}} {
			sum, outer := 0.0, s.Slopes[way.first+way.behind].Approx()
			for j := way.first; 0 <= j && j < k; j += way.step {
				reach, inner := math.Abs(t.knots[j].Approx()-way.end), s.Slopes[j+1-way.behind].Approx()
				masses[j] = max(masses[j], (sum+math.Abs(outer)*reach+math.Abs(s.Values[j].Approx()))*scale)
				sum, outer = sum+math.Abs(inner-outer)*reach, inner
			}
		}
	}
	return masses
}

// cancellingSet looks for knots whose slope changes add up to minus the leftmost
// slope, in every spline. That is subset sum: it meets in the middle, on residues.
func (t aligned) cancellingSet() (set uint64, ok bool) {
	k := len(t.knots)
	if k > maxSubsetKnots {
		return 0, false
	}
	var shadow subspace.Modular
	fingerprint := func(of func(*spline.Spline) rat.Rat) uint64 {
		var sum rat.Rat
		for _, s := range t.splines {
			sum = sum.Mul(rat.Int(1_000_003)).Add(of(s))
		}
		return shadow.Residue(sum)
	}
	sums := func(start uint64, first, end int, sign rat.Rat) []uint64 {
		all := []uint64{start}
		for j := first; j < end; j++ {
			change := fingerprint(func(s *spline.Spline) rat.Rat { return s.Change(j).Mul(sign) })
			for _, sum := range all {
				all = append(all, subspace.AddResidues(sum, change))
			}
		}
		return all
	}
	lower := make(map[uint64]int, 1<<(k/2))
	for subset, sum := range sums(fingerprint(func(s *spline.Spline) rat.Rat { return s.Slopes[0] }), 0, k/2, rat.One) {
		lower[sum] = subset
	}
	for subset, sum := range sums(0, k/2, k, rat.One.Neg()) {
		if low, found := lower[sum]; found && t.cancels(uint64(subset)<<(k/2)|uint64(low)) {
			return uint64(subset)<<(k/2) | uint64(low), true
		}
	}
	return 0, false
}

func (t aligned) cancels(set uint64) bool {
	for _, s := range t.splines {
		slope := s.Slopes[0]
		for rest := set; rest != 0; rest &= rest - 1 {
			slope = slope.Add(s.Change(bits.TrailingZeros64(rest)))
		}
		if !slope.IsZero() {
			return false
		}
	}
	return true
}

// directed returns K neurons, of which a cancelling set faces left.
func (t aligned) directed(left uint64) *network.Network {
	var hidden, last network.Layer
	for j, x := range t.knots {
		hidden = append(hidden, facing(x, left>>j&1 == 1))
	}
	for _, s := range t.splines {
		changes, constant := make([]rat.Rat, len(t.knots)), s.Intercept
		for j, x := range t.knots {
			if changes[j] = s.Change(j); left>>j&1 == 1 {
				constant = constant.Sub(changes[j].Mul(x))
			}
		}
		last = append(last, linear.FromDense(changes, constant))
	}
	return network.New(1, []network.Layer{hidden, last})
}
