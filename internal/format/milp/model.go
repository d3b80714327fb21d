package milp

import (
	"io"
	"math"
	"strconv"

	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/rat"
)

// Solvers drop coefficients below 1e-9, and accept a row that is violated by 1e-7 or 1e-6.
const (
	coefficientLog2 = 20      // no coefficient of a row is much above 2^20, where rounding would near the tolerance
	smallest        = 0x1p-26 // none is below this, and terms that cannot add up to more are left out
)

// relation says how a form compares with 0.
type relation string

const (
	equal   relation = "="
	atLeast relation = ">="
	atMost  relation = "<="
)

type kind int

const (
	bounded kind = iota
	free         // its range is only its size, which rows enforce or which is an estimate
	weight       // from 0 to 1, where rows enforce the upper end
	binary
)

type variable struct {
	name   string
	kind   kind
	lo, hi float64
}

// model writes rows as they come, and the declarations of its variables at the end.
// A linear form in it is over those variables, by their numbers.
type model struct {
	*file
	prefix    string
	variables []variable
	spills    int
	summary   Summary
}

func newModel(w io.Writer, prefix string) (*model, error) {
	return &model{file: newFile(w), prefix: prefix}, CheckPrefix(prefix)
}

// name returns a stem with indices, which it counts from 1: "h2_1" for h, 1 and 0.
func name(stem string, indices ...int) string {
	for k, i := range indices {
		if k > 0 {
			stem += "_"
		}
		stem += strconv.Itoa(i + 1)
	}
	return stem
}

// declare returns a new variable with a range, which it rounds outwards.
func (m *model) declare(name string, kind kind, r interval.Exact) linear.Form {
	m.variables = append(m.variables, variable{m.prefix + name, kind, m.below(r.Lo), m.above(r.Hi)})
	return linear.Variable(len(m.variables) - 1)
}

// share returns a new weight or binary.
func (m *model) share(name string, kind kind) linear.Form {
	return m.declare(name, kind, interval.Between(rat.Zero, rat.One))
}

// row writes a constraint on a form, whose values are of the size of the unit.
func (m *model) row(name string, f linear.Form, relation relation, unit rat.Rat) {
	if f.IsConstant() { // it holds, since the model has a solution
		return
	}
	unit = rat.Max(unit, rat.Pow2(largestCoefficient(f).Log2()-coefficientLog2))
	m.spilling(name, f.Scale(unit.Inv()), relation, smallest)
}

// spilling writes a row without the coefficients that a solver would drop. Unless their terms are negligible
// together, they spill into a variable of their own, which a magnified row defines.
func (m *model) spilling(name string, f linear.Form, relation relation, negligible float64) {
	var terms []term
	var small linear.Form
	effect := 0.0
	for _, t := range f.Terms {
		coef, v := m.nearest(t.Coef), m.variables[t.Var]
		if math.Abs(coef) >= smallest {
			terms = append(terms, term{coef, v.name})
			continue
		}
		small.Terms = append(small.Terms, t)
		effect += float64(math.Abs(coef) * max(-v.lo, v.hi))
	}
	if effect > negligible {
		const magnification = 1 << coefficientLog2
		label := "s" + strconv.Itoa(m.spills+1)
		m.spills++
		size := rat.FromFloat(effect * magnification)
		spill := m.declare(label, free, interval.Between(size.Neg(), size))
		terms = append(terms, term{1.0 / magnification, m.prefix + label})
		m.spilling("small_"+label, small.Scale(rat.Int(magnification)).Sub(spill), equal, negligible*magnification)
	}
	if terms != nil {
		m.summary.Rows++
		m.constraint(m.prefix+name, terms, relation, m.nearest(f.Const.Neg()))
	}
}

func largestCoefficient(f linear.Form) (largest rat.Rat) {
	for _, t := range f.Terms {
		largest = rat.Max(largest, t.Coef.Abs())
	}
	return largest
}

// wall writes that a form is at least 0, in the unit of its largest coefficient.
func (m *model) wall(name string, f linear.Form) {
	m.row(name, f, atLeast, rat.Pow2(largestCoefficient(f).Log2()))
}

// total returns the sum of some forms.
func total(forms []linear.Form) linear.Form {
	var sum linear.Sum
	for _, f := range forms {
		sum.Add(rat.One, f)
	}
	return sum.Form()
}

// end declares the variables and completes the file.
func (m *model) end() (Summary, error) {
	m.line("Bounds")
	for _, v := range m.variables {
		switch v.kind {
		case bounded:
			m.line("", decimal(v.lo), "<=", v.name, "<=", decimal(v.hi))
		case free:
			m.line("", v.name, "free")
		}
	}
	for _, v := range m.variables {
		if v.kind != binary {
			continue
		}
		if m.summary.Binaries == 0 {
			m.line("Binaries")
		}
		m.summary.Binaries++
		m.line("", v.name)
	}
	m.line("End")
	m.summary.Variables = len(m.variables)
	return m.summary, m.close()
}
