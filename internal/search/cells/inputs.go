package cells

import (
	"math/big"
	"slices"

	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/linearops"
	"github.com/hinge-relu/hinge/internal/exact/rat"
)

// inputMap turns a law of (z, w) into one of the inputs, in integers over den.
type inputMap struct {
	inputs  []int        // those that z depends on, ascending
	entries []inputEntry // the sparse matrix
	den     *big.Int
}

// inputEntry adds factor times a coordinate of the law to the coefficient of inputs[to], or past those to the constant.
type inputEntry struct {
	from, to int
	factor   *big.Int
}

func newInputMap(coords []linear.Form) *inputMap {
	m := &inputMap{}
	for _, z := range coords {
		for _, t := range z.Terms {
			m.inputs = append(m.inputs, t.Var)
		}
	}
	slices.Sort(m.inputs)
	m.inputs = slices.Compact(m.inputs)
	var factors []rat.Rat
	add := func(from, to int, factor rat.Rat) {
		m.entries, factors = append(m.entries, inputEntry{from: from, to: to}), append(factors, factor)
	}
	for k, z := range coords {
		for _, t := range z.Terms {
			to, _ := slices.BinarySearch(m.inputs, t.Var)
			add(k, to, t.Coef)
		}
		add(k, len(m.inputs), z.Const)
	}
	add(len(coords), len(m.inputs), rat.One)
	var whole linear.Ints
	whole, m.den = linear.CommonDenominator(factors)
	for i := range m.entries {
		m.entries[i].factor = &whole[i]
	}
	return m
}

// inputForm returns a law as a form of the inputs. number makes a coefficient of its numerator over the map's den.
func (w *walker) inputForm(law linear.Ints, number func(*big.Int) rat.Rat) linear.Form {
	m := w.inputMap()
	w.numerators = resize(w.numerators, len(m.inputs)+1)
	nums := linear.Ints(w.numerators)
	for i := range nums {
		nums[i].SetInt64(0)
	}
	for _, e := range m.entries {
		nums[e.to].Add(&nums[e.to], w.product.Mul(e.factor, &law[e.from]))
	}
	f := linear.Form{Terms: make([]linear.Term, 0, len(m.inputs)), Const: number(linearops.Last(nums))}
	for i, v := range m.inputs {
		if nums[i].Sign() != 0 {
			f.Terms = append(f.Terms, linear.Term{Var: v, Coef: number(&nums[i])})
		}
	}
	return f
}

// facet returns a wall as a primitive form of the inputs. Many cells share a wall, so the form is kept.
func (w *walker) facet(p wall) linear.Form {
	if p.row != none && p.minus != none {
		return linearops.Primitive(w.inputForm(w.exactly(p), rat.FromInt))
	}
	c := w.current(max(p.row, p.minus))
	if c.facets == nil {
		f := linearops.Primitive(w.inputForm(c.law, rat.FromInt))
		c.facets = &[2]linear.Form{f, f.Neg()}
	}
	if p.row == none {
		return c.facets[1]
	}
	return c.facets[0]
}
