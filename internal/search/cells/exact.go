package cells

import (
	"math/big"
	"sync"

	"github.com/hinge-relu/hinge/internal/exact/linear"
)

// group is the rows of one gate. Their laws are integers over a denominator
// that is the same on every cell, so that computing one takes no division.
type group struct {
	first, end int
	once       sync.Once
	den        big.Int
	weights    []linear.Ints // by row and term: multiplies the source's integers
}

// groupOf returns the group of row r, with its denominator worked out.
func (x *Complex) groupOf(r int32) *group {
	g := x.rows[r].group
	g.once.Do(func() {
		g.den.SetInt64(1)
		var dens []linear.Ints
		for _, from := range x.rows[g.first:g.end] {
			nums, ds := make(linear.Ints, len(from.terms)), make(linear.Ints, len(from.terms))
			for i, t := range from.terms {
				t.Coef.SetFraction(&nums[i], &ds[i])
				if t.Var >= x.dim {
					ds[i].Mul(&ds[i], &x.groupOf(x.gates[t.Var-x.dim].first).den)
				}
				linear.LCM(&g.den, &ds[i])
			}
			g.weights, dens = append(g.weights, nums), append(dens, ds)
		}
		for r, nums := range g.weights {
			for i := range nums {
				nums[i].Mul(&nums[i], dens[r][i].Quo(&g.den, &dens[r][i]))
			}
		}
	})
	return g
}

// cached is the law of a row, valid while its level is in the same epoch.
type cached struct {
	epoch uint64
	law   linear.Ints
}

// law returns the law of row r on the current cell, times its denominator. The
// result changes when the walk enters the row's level again.
func (w *walker) law(r int32) linear.Ints {
	if w.cache == nil {
		w.cache = make([]cached, len(w.rows))
	}
	c, from := &w.cache[r], &w.rows[r]
	if c.law == nil {
		c.law = make(linear.Ints, w.dim)
	} else if c.epoch == w.epochs[from.level] {
		return c.law
	}
	c.epoch = w.epochs[from.level]
	for k := range c.law {
		c.law[k].SetInt64(0)
	}
	g := w.groupOf(r)
	weights := g.weights[int(r)-g.first]
	for i, t := range from.terms {
		if t.Var < w.dim {
			c.law[t.Var].Set(&weights[i]) // coordinates come first, so nothing is there yet
		} else if picked := w.pick[t.Var]; picked != none {
			source := w.law(picked)
			for k := range source {
				c.law[k].Add(&c.law[k], w.product.Mul(&weights[i], &source[k]))
			}
		}
	}
	return c.law
}

// exactly returns a positive multiple of the law of a wall.
func (w *walker) exactly(p wall) linear.Ints {
	switch {
	case p.minus == none:
		return w.law(p.row)
	case p.row == none:
		return w.law(p.minus).Neg()
	}
	one := big.NewInt(1)
	return linear.Mix(one, w.law(p.row), one, w.law(p.minus))
}

// form returns the law of row r as a form of z.
func (w *walker) form(r int32) linear.Form { return w.law(r).Form(&w.groupOf(r).den) }

// inequalities returns the walls as rows of a polyhedron in z.
func (w *walker) inequalities(walls []wall) []linear.Form {
	rows := make([]linear.Form, len(walls))
	for i, p := range walls {
		rows[i] = w.exactly(p).Form(big.NewInt(1))
	}
	return rows
}

func isZero(v linear.Ints) bool {
	for k := range v {
		if v[k].Sign() != 0 {
			return false
		}
	}
	return true
}
