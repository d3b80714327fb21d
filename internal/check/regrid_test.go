package check_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/hinge-relu/hinge/internal/check"
	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/function/grid"
	"github.com/hinge-relu/hinge/internal/proof"
)

func lists(texts ...string) (all [][]rat.Rat) {
	for _, text := range texts {
		all = append(all, numbers(text))
	}
	return all
}

func triangles(values string, axes ...string) *proof.Body {
	g := &proof.Grid{Axes: lists(axes...), Values: lists(values), Through: linear.Variables(len(axes))}
	return &proof.Body{Grid: g}
}

func multilinear(values string, axes ...string) *proof.Body {
	body := triangles(values, axes...)
	body.Grid.Multilinear = true
	return body
}

func regrid(bound string, cuts ...string) proof.Step {
	return last(proof.Regrid{Cuts: lists(cuts...), Bounds: numbers(bound)})
}

func cuts(name, reason string, texts ...string) corruption {
	return evidence(name, 1, reason, func(r *proof.Regrid) { r.Cuts = lists(texts...) })
}

const differ = "may be larger"

func tighter() []corruption {
	return []corruption{
		evidence("a lower bound", 1, differ, func(r *proof.Regrid) { r.Bounds[0] = r.Bounds[0].Sub(speck) }),
		{"a lower claim", 0, "more than is claimed", func(c *proof.Certificate) {
			c.Claim.Bound = c.Claim.Bound.Sub(speck)
		}},
	}
}

// The triangles of x y are min(x, y), which is 1/4 above it at the centre.
func TestRegridBoundsTheTwistOfAMultilinearCell(t *testing.T) {
	valid := func() proof.Certificate {
		return claim(2, "", multilinear("0 0 0 1", "0 1", "0 1"), triangles("0 0 0 1", "0 1", "0 1"), "1/4",
			regrid("1/4", "0 1", "0 1"))
	}
	refusesEach(t, valid, append(tighter(),
		cuts("an axis too few", "their cuts", "0 1"),
		cuts("cuts that start late", "span the domain", "1/2 1", "0 1"),
		cuts("cuts that end early", "span the domain", "0 1", "0 1/2"),
		cuts("cuts that turn back", "do not ascend", "0 1 1/2 1", "0 1"),
		cuts("no cut on an axis", missing, "0 1", ""),
		evidence("no bounds", 1, "one bound for each", func(r *proof.Regrid) { r.Bounds = nil }),
		result("a higher value", 1, differ, triangles("0 0 0 11/10", "0 1", "0 1")),
		result("a lower value", 1, differ, triangles("0 -3/10 0 1/2", "0 1", "0 1")),
		result("a multilinear result", 1, "not a grid of triangles", multilinear("0 0 0 1", "0 1", "0 1")),
		result("a wider result", 1, "span the domain", triangles("0 0 0 1 5 5", "0 1 2", "0 1")),
		result("a circuit", 1, "two grids", gates(2, "0")),
		corruption{"swapped axes", 1, "on the source's axes", func(c *proof.Certificate) {
			slices.Reverse(c.Functions[1].Grid.Through)
		}},
	)...)
}

// The two grids agree at every node of both. Where the fine cells' diagonals cross the coarse one's, they do not.
func TestRegridSeesWhereTriangulationsCross(t *testing.T) {
	fine := triangles("0 0 0 1/2 0 1", "0 1/2 1", "0 1")
	valid := func() proof.Certificate {
		return claim(2, "", fine, triangles("0 0 0 1", "0 1", "0 1"), "1/4", regrid("1/4", "0 1/2 1", "0 1"))
	}
	refusesEach(t, valid, append(tighter(), cuts("a line left out", "leave out a line", "0 1", "0 1"))...)
}

func TestRegridNeedsOnlyTheDomain(t *testing.T) {
	valid := func() proof.Certificate {
		return claim(2, "x, 1 - x", triangles("0 1 2 3 9 -9", "0 1 2", "0 1"), triangles("0 1 2 3", "0 1", "0 1"), "0",
			regrid("0", "0 1", "0 1"))
	}
	refusesEach(t, valid, domain("a wider domain", 1, "span the domain", "x, 11/10 - x"))
}

func TestOtherRulesRefuseAMultilinearGrid(t *testing.T) {
	smooth, flat := multilinear("0 0 0 1", "0 1", "0 1"), triangles("0 0 0 1", "0 1", "0 1")
	mustRefuse(t, claim(2, "", smooth, flat, "0", last(proof.Same{})), 1, "not written the same")

	byLaws := byCases(t, claim(2, "", flat, flat, "0"))
	mustProve(t, byLaws)
	byLaws.Functions[0].Body = *smooth
	mustRefuse(t, byLaws, 1, "while a function is smooth")

	hats := (&grid.Grid{Axes: flat.Grid.Axes, Values: flat.Grid.Values}).Circuit(false)
	byHats := claim(2, "", flat, &proof.Body{Circuit: hats}, "0", last(proof.Hats{Lines: [][2]int{{0, 1}, {0, 1}}}))
	mustProve(t, byHats)
	byHats.Functions[0].Body = *smooth
	mustRefuse(t, byHats, 1, "while a function is smooth")
}

// randomGrid has two or three lines on each axis, at whole numbers from 0 to 6.
func randomGrid(random *rand.Rand, dim int) *grid.Grid {
	g := &grid.Grid{Values: make([][]rat.Rat, 1)}
	nodes := 1
	for range dim {
		var axis []rat.Rat
		for _, x := range slices.Sorted(slices.Values(random.Perm(7)[:2+random.IntN(2)])) {
			axis = append(axis, rat.Int(int64(x)))
		}
		g.Axes = append(g.Axes, axis)
		nodes *= len(axis)
	}
	for range nodes {
		g.Values[0] = append(g.Values[0], rat.Int(random.Int64N(19)-9))
	}
	return g
}

// Each box's bound must hold the exact difference at points in it. The result is random too, or else the source
// itself at other nodes, so that the corners alone do not give the bound away.
func TestGridGapHoldsAtEveryPoint(t *testing.T) {
	random := rand.New(rand.NewPCG(4, 15))
	for trial := range 120 {
		dim, smooth := 1+trial%4, trial%3 == 0
		a, b := randomGrid(random, dim), randomGrid(random, dim)
		if trial%5 < 3 {
			b = a.Resample(b.Axes, smooth)
		}
		from := &proof.Grid{Axes: a.Axes, Values: a.Values, Through: linear.Variables(dim), Multilinear: smooth}
		to := &proof.Grid{Axes: b.Axes, Values: b.Values, Through: from.Through}
		for range 12 {
			box, sides := make(interval.Box, dim), make([][]rat.Rat, dim)
			for k := range box {
				lo := rat.New(random.Int64N(12), 2)
				box[k] = interval.Between(lo, lo.Add(rat.New(random.Int64N(2), 2)))
				if random.IntN(4) > 0 {
					box[k] = interval.Between(lo.Floor(), lo.Floor().Add(rat.One))
				}
				sides[k] = slices.CompactFunc([]rat.Rat{box[k].Lo, box[k].Hi}, rat.Rat.Equal)
			}
			bound := check.GridGap(t.Context(), from, to, 0, withEnds(sides, a, b), box)
			for range 15 {
				x, lines := make([]rat.Rat, dim), make([][]rat.Rat, dim)
				for k, side := range box {
					x[k] = side.Lo.Add(side.Hi.Sub(side.Lo).Mul(rat.New(random.Int64N(7), 6)))
					lines[k] = x[k : k+1]
				}
				gap := b.Eval(x)[0].Sub(a.Resample(lines, smooth).Values[0][0])
				if bound.Less(gap.Abs()) {
					t.Fatalf("from %v to %v, the gap at %v is %v, beyond %v", from, to, x, gap, bound)
				}
			}
		}
	}
}

// withEnds moves cuts that lie beyond both grids to their border, where the grids have the same values.
func withEnds(sides [][]rat.Rat, a, b *grid.Grid) (moved [][]rat.Rat) {
	for k, side := range sides {
		lines := slices.Concat(a.Axes[k], b.Axes[k])
		both := interval.Between(slices.MinFunc(lines, rat.Rat.Cmp), slices.MaxFunc(lines, rat.Rat.Cmp))
		ends := []rat.Rat{both.Clamp(side[0]), both.Clamp(side[len(side)-1])}
		moved = append(moved, slices.CompactFunc(ends, rat.Rat.Equal))
	}
	return moved
}
