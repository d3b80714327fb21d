package approximate

import (
	"math/rand/v2"
	"testing"

	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/function/splineops"
)

// fine is the number of lattice points to a unit, on either axis.
const fine = 6

// lattice is a band with whole slopes, in lattice units.
type lattice struct {
	y                 []int // the source at every x from 0
	e                 int
	leftRay, rightRay bool
}

type node struct{ x, y int }

// holds reports whether the line through p with slope rise/run is in the band from x = lo to hi.
func (l *lattice) holds(p node, rise, run, lo, hi int) bool {
	for x := (lo + fine - 1) / fine * fine; x <= hi; x += fine {
		if off := (p.y-l.y[x])*run + rise*(x-p.x); max(off, -off) > l.e*run {
			return false
		}
	}
	return true
}

// fewestKnots searches all paths with knots on the lattice, breadth first. No
// minimal path has more.
func (l *lattice) fewestKnots() int {
	last := len(l.y) - 1
	var front, rest []node
	for x, y := range l.y {
		for off := -l.e; off <= l.e; off++ {
			if p := (node{x, y + off}); x == 0 || l.leftRay && l.holds(p, l.y[1]-l.y[0], 1, 0, x) {
				front = append(front, p)
			} else {
				rest = append(rest, p)
			}
		}
	}
	knots := -1
	for _, ray := range []bool{l.leftRay, l.rightRay} {
		if ray {
			knots++
		}
	}
	for ; ; knots++ {
		for _, p := range front {
			if p.x == last || l.rightRay && l.holds(p, l.y[last]-l.y[last-1], 1, p.x, last) {
				return max(knots, 0)
			}
		}
		var reached, left []node
		for _, q := range rest {
			seen := false
			for i := 0; i < len(front) && !seen; i++ {
				p := front[i]
				seen = p.x < q.x && l.holds(p, q.y-p.y, q.x-p.x, p.x, q.x)
			}
			if seen {
				reached = append(reached, q)
			} else {
				left = append(left, q)
			}
		}
		front, rest = reached, left
	}
}

// Small whole numbers make ties the rule: paths that touch the band, or run along it.
func TestNoLatticePathHasFewerKnots(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	const cases = 3000
	matched := 0
	for range cases {
		l := lattice{y: []int{0}, e: fine / 2 * (1 + random.IntN(3)), leftRay: random.IntN(3) == 0,
			rightRay: random.IntN(3) == 0}
		xs, ys := []rat.Rat{rat.Zero}, []rat.Rat{rat.Zero}
		for range 2 + random.IntN(9) {
			slope := random.IntN(7) - 3
			for range fine * (1 + random.IntN(2)) {
				l.y = append(l.y, l.y[len(l.y)-1]+slope)
			}
			xs, ys = append(xs, rat.New(int64(len(l.y)-1), fine)), append(ys, rat.New(int64(l.y[len(l.y)-1]), fine))
		}
		on := interval.Exact{Hi: xs[len(xs)-1], HasLo: !l.leftRay, HasHi: !l.rightRay}
		e := rat.New(int64(l.e), fine)
		got, want := len(checkedFit(t, on, e, splineops.FromPoints(xs, ys))[0].Knots), l.fewestKnots()
		if got > want {
			t.Fatalf("x %v, y %v on %v within %v: %d knots, but %d suffice", xs, ys, on, e, got, want)
		}
		if got == want {
			matched++
		}
	}
	if matched < cases*9/10 {
		t.Errorf("the lattice is as good in only %d of %d cases, too few to be a test", matched, cases)
	}
}
