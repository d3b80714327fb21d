package cells

import (
	"math/big"
	"sync"

	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/linearops"
)

// group is the rows of one gate. Their laws are integers over a denominator
// that is the same on every cell, so that computing one takes no division.
type group struct {
	first, end int
	once       sync.Once
	den        big.Int
	weights    []linear.Ints       // by row and term: multiplies the source's integers
	inputDen   func() *denominator // that of the laws as forms of the inputs
}

// groupOf returns the group of row r, with its denominator worked out.
func (x *Complex) groupOf(r int32) *group {
	g := x.rows[r].group
	g.once.Do(func() { x.findDenominator(g) })
	return g
}

func (x *Complex) findDenominator(g *group) {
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
	g.inputDen = sync.OnceValue(func() *denominator {
		return newDenominator(new(big.Int).Mul(&g.den, x.inputMap().den))
	})
}

// cached is the law of a row, valid while its level is in the same epoch.
type cached struct {
	epoch  uint64
	law    linear.Ints
	words  int             // of the longest entry of law
	facets *[2]linear.Form // law >= 0 and law <= 0 in the inputs, once a cell has needed one
}

// law returns the law of row r on the current cell, times its denominator. The
// result changes when the walk enters the row's level again.
func (w *walker) law(r int32) linear.Ints { return w.current(r).law }

// current returns the cache entry of row r, up to date.
func (w *walker) current(r int32) *cached {
	if w.cache == nil {
		w.cache = make([]cached, len(w.rows))
	}
	c := &w.cache[r]
	if c.law == nil || c.epoch != w.epochs[w.rows[r].level] {
		w.renew(r)
	}
	return c
}

func (w *walker) renew(r int32) {
	c, from, g := &w.cache[r], &w.rows[r], w.groupOf(r)
	weights, words := g.weights[int(r)-g.first], 0
	for i, t := range from.terms {
		if t.Var >= w.dim && w.pick[t.Var] != none {
			words = max(words, len(weights[i].Bits())+w.current(w.pick[t.Var]).words)
		}
	}
	w.exactSum.reset(w.dim, words)
	for i, t := range from.terms {
		if t.Var >= w.dim && w.pick[t.Var] != none {
			w.exactSum.add(&weights[i], w.cache[w.pick[t.Var]].law)
		}
	}
	if c.law == nil {
		c.law = make(linear.Ints, w.dim)
	}
	*c = cached{epoch: w.epochs[from.level], law: c.law}
	w.exactSum.store(c.law)
	for i, t := range from.terms {
		if t.Var < w.dim {
			c.law[t.Var].Add(&c.law[t.Var], &weights[i])
		}
	}
	for k := range c.law {
		c.words = max(c.words, len(c.law[k].Bits()))
	}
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
func (w *walker) form(r int32) linear.Form { return linearops.Form(w.law(r), &w.groupOf(r).den) }

// inequalities returns the walls as rows of a polyhedron in z.
func (w *walker) inequalities(walls []wall) []linear.Form {
	rows := make([]linear.Form, len(walls))
	for i, p := range walls {
		rows[i] = linearops.Form(w.exactly(p), big.NewInt(1))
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
