package cell_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/hinge-relu/hinge/internal/check/cell"
	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/intervalops"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/lp"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/exact/ratops"
	"github.com/hinge-relu/hinge/internal/search/cells"
)

// family draws the rows of random cells.
type family struct {
	name         string
	trials, rows int
	dims         []int
	exact        bool // the cell must answer without lemmas
	row          func(rng *rand.Rand, dim int, earlier []linear.Form) linear.Form
}

func randomForm(dim int, number func() rat.Rat) linear.Form {
	coefs := make([]rat.Rat, dim)
	for k := range coefs {
		coefs[k] = number()
	}
	return linear.FromDense(coefs, number())
}

// upTo returns a form of integers whose magnitudes are at most size.
func upTo(rng *rand.Rand, dim int, size int64) linear.Form {
	return randomForm(dim, func() rat.Rat { return rat.Int(rng.Int64N(2*size+1) - size) })
}

func generic(rng *rand.Rand, dim int, _ []linear.Form) linear.Form {
	return upTo(rng, dim, 1000).Shift(rat.Int(800))
}

func degenerate(rng *rand.Rand, dim int, _ []linear.Form) linear.Form {
	return upTo(rng, dim, 1).Linear().Shift(rat.Int(rng.Int64N(2)))
}

// opposed often returns the negative of an earlier row plus a gap, which makes a cell flat, thin or just empty.
func opposed(gaps ...rat.Rat) func(*rand.Rand, int, []linear.Form) linear.Form {
	return func(rng *rand.Rand, dim int, earlier []linear.Form) linear.Form {
		if len(earlier) == 0 || rng.IntN(3) > 0 {
			return generic(rng, dim, nil)
		}
		return earlier[rng.IntN(len(earlier))].Scale(rat.New(-1, 3)).Shift(gaps[rng.IntN(len(gaps))])
	}
}

func nearlyParallel(rng *rand.Rand, dim int, earlier []linear.Form) linear.Form {
	if len(earlier) < 2 {
		return generic(rng, dim, nil)
	}
	sum := earlier[rng.IntN(len(earlier))].AddScaled(rat.New(rng.Int64N(3), 7), earlier[0])
	return sum.AddScaled(rat.Pow2(-40-rng.IntN(40)), upTo(rng, dim, 3))
}

// badlyScaled has rows and inputs of very different sizes, up to 2^spread and its inverse.
func badlyScaled(spread int) func(*rand.Rand, int, []linear.Form) linear.Form {
	return func(rng *rand.Rand, dim int, _ []linear.Form) linear.Form {
		inputs := linear.Variables(dim)
		for k := range inputs {
			inputs[k] = inputs[k].Scale(rat.Pow2((k%3 - 1) * spread * rng.IntN(2)))
		}
		return generic(rng, dim, nil).Substitute(inputs).Scale(rat.Pow2((rng.IntN(3) - 1) * spread))
	}
}

// tangent touches a paraboloid, so that every row is a wall.
func tangent(rng *rand.Rand, dim int, _ []linear.Form) linear.Form {
	row := linear.Variable(dim - 1)
	for k := range dim - 1 {
		at := rng.Int64N(20001) - 10000
		row = row.AddScaled(rat.Int(-2*at), linear.Variable(k)).Shift(rat.Int(at * at))
	}
	return row
}

// shrinking makes earlier walls redundant, so that their slots are used again.
func shrinking(rng *rand.Rand, dim int, earlier []linear.Form) linear.Form {
	return upTo(rng, dim, 9).Linear().Shift(ratops.Pow(rat.New(9, 10), len(earlier)))
}

func sparse(rng *rand.Rand, dim int, _ []linear.Form) linear.Form {
	input := func() linear.Form { return linear.Variable(rng.IntN(dim)) }
	return input().Scale(rat.Int(2*rng.Int64N(2)-1)).AddScaled(rat.Int(rng.Int64N(4)/3),
		input()).Shift(rat.Int(rng.Int64N(4) - 1))
}

var families = []family{
	{"generic", 30, 9, []int{1, 2, 3, 4}, true, generic},
	{"degenerate", 60, 10, []int{1, 2, 3, 4, 5}, true, degenerate},
	{"flat", 30, 8, []int{1, 2, 3, 4}, true, opposed(rat.Zero)},
	{"thin", 30, 8, []int{2, 3}, true, opposed(rat.Pow2(-50), rat.Pow2(-90), rat.Pow2(-90).Neg())},
	{"nearly parallel", 20, 8, []int{2, 3}, true, nearlyParallel},
	{"badly scaled", 12, 7, []int{2, 3}, true, badlyScaled(300)},
	{"beyond floats", 6, 6, []int{2, 3}, true, badlyScaled(1100)},
	{"eight inputs", 2, 13, []int{8}, true, degenerate},
	{"many cuts", 2, 120, []int{2, 3}, true, shrinking},
	{"more than 64 walls", 2, 80, []int{2, 3}, false, tangent},
	{"more than 8 inputs", 10, 14, []int{9, 12}, false, sparse},
}

// truth is a cell as the exact linear programs see it.
type truth struct {
	dim          int
	rows, strict []linear.Form
}

// empty maximises a margin, up to 1, that all the strict rows must have.
func (c truth) empty() bool {
	margin := linear.Variable(c.dim)
	rows := append(slices.Clone(c.rows), margin.Neg().Shift(rat.One))
	for _, row := range c.strict {
		rows = append(rows, row.Sub(margin))
	}
	widest := lp.Maximize(c.dim+1, rows, margin)
	return widest.Status == lp.Infeasible || widest.Value.Sign() <= 0
}

func TestCellsAgreeWithLinearPrograms(t *testing.T) {
	for _, f := range families {
		t.Run(f.name, func(t *testing.T) {
			inexact := 0
			for trial := range f.trials {
				rng := rand.New(rand.NewPCG(uint64(trial), 1))
				want := truth{dim: f.dims[trial%len(f.dims)]}
				c := cell.New(want.dim, nil)
				for i := range f.rows {
					row, strict := f.row(rng, want.dim, want.rows), rng.IntN(4)/3
					c.Cut([]linear.Form{row.Neg()}, 1-strict).Empty() // the other part goes first, as in a tree
					c = c.Cut([]linear.Form{row}, strict)
					want.rows = append(want.rows, row)
					want.strict = append(want.strict, slices.Repeat([]linear.Form{row}, strict)...)
					if (f.rows-1-i)%(1+f.rows/8) == 0 {
						compare(t, rng, c, want)
					}
				}
				if !c.Exact() {
					inexact++
				}
			}
			if f.exact != (inexact == 0) {
				t.Errorf("%d of %d cells need lemmas", inexact, f.trials)
			}
		})
	}
}

// compare requires all that a cell shows to be true and, if it is exact, all that is true to be shown.
func compare(t *testing.T, rng *rand.Rand, c *cell.Cell, want truth) {
	t.Helper()
	agree := func(shown, holds bool, what string) {
		if shown && !holds || holds && !shown && c.Exact() {
			t.Fatalf("%s is %v, but the cell says %v; its rows are %v, and %v are strict", what, holds, shown,
				want.rows, want.strict)
		}
	}
	agree(c.Empty(), want.empty(), "emptiness")
	some := func() linear.Form { return want.rows[rng.IntN(len(want.rows))] }
	for _, u := range []linear.Form{upTo(rng, want.dim, 5), some(), some().Neg(), some().Add(some()).Neg()} {
		g := upTo(rng, want.dim, 1000).Scale(rat.New(1, 7))
		atMost := func(by rat.Rat) bool { return c.AtMost(cell.NewLaw(g.Add(u)), cell.NewLaw(g), by) }
		highest := lp.Maximize(want.dim, want.rows, u)
		if highest.Status != lp.Optimal {
			agree(atMost(rat.Pow2(3000)), highest.Status == lp.Infeasible, "a bound where there is no maximum")
			agree(atMost(rat.Pow2(90)), highest.Status == lp.Infeasible, "a bound where there is no maximum")
			continue
		}
		agree(atMost(highest.Value), true, "the maximum as a bound")
		agree(c.Shows(u.Neg().Shift(highest.Value)), true, "the maximum as a row")
		for _, bits := range []int{20, 50, 54, 200} {
			step := rat.Pow2(highest.Value.Log2() - bits)
			agree(atMost(highest.Value.Add(step)), true, "a bound just above the maximum")
			agree(atMost(highest.Value.Sub(step)), false, "a bound just below the maximum")
		}
		if !reaches(cells.Corners(c), u, highest.Value) {
			t.Fatalf("the corners %v leave out the point %v of the cell %v", cells.Corners(c), highest.Point, want.rows)
		}
	}
}

// reaches reports whether u is at least the value somewhere on the boxes.
func reaches(boxes [][]interval.Float, u linear.Form, value rat.Rat) bool {
	return slices.ContainsFunc(boxes, func(box []interval.Float) bool {
		top := u.Const
		for _, term := range u.Terms {
			end := intervalops.Top(box[term.Var], float64(term.Coef.Sign()))
			if !rat.Finite(end) {
				return !(end < 0)
			}
			top = top.Add(term.Coef.Abs().Mul(rat.FromFloat(end)))
		}
		return !top.Less(value)
	})
}
