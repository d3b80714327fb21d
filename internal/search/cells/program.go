package cells

import (
	"math"
	"slices"
	"sync"

	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/polytope"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/fault"
	"github.com/hinge-relu/hinge/internal/function/circuit"
)

const (
	block   = 16      // rows that a kernel takes at a time; levels start at multiples of it
	maxLaws = 1 << 27 // floats in one walker's table of laws: a gigabyte
	none    = -1      // the row of the constant 0

	firstGates = 2 // the level after those of the coordinates and of the domain
)

// Complex is a circuit on a domain, ready to be walked. It is safe for concurrent use.
//
// Its variables are the coordinates z, then w, then the gates. A row is a
// linear form of variables; on a cell it has a law, a linear form of (z, w).
// Level 0 has the rows z and w themselves, level 1 the domain's, the last level
// the outputs, and those between the gates'.
type Complex struct {
	*frame
	dim      int // of (z, w)
	rows     []row
	levels   []level
	gates    []gate
	inputMap func() *inputMap
	rounding float64 // see floats.go
}

type row struct {
	terms   []linear.Term
	weights []float64 // of the terms
	level   int32
	group   *group
}

// gate takes the law of one of its rows. A gate of two arguments takes above
// where test is positive, and otherwise below. Any other has test = none, and
// takes the best of the rows first to end-1.
type gate struct {
	test, above, below int32
	first, end         int32
	sense              float64 // 1 for a maximum, -1 for a minimum
}

type level struct {
	first, end, width int     // rows first to end-1, padded to width
	hinges, choices   []int32 // gates of two arguments, and of more
	sources           []int32 // the variables that the rows read
	dense             []float64
}

// New prepares c, which has no Choice gate, on a nonempty domain.
func New(c *circuit.Circuit, domain polytope.Polyhedron) (*Complex, error) {
	if c.Inputs*c.Inputs > maxLaws {
		return nil, fault.TooLargef(
			"%d inputs are too many to cut into cells; fix some with --fix or use --along", c.Inputs)
	}
	x := newComplex(c, newFrame(c, domain))
	if (len(x.rows)+len(x.gates))*(x.dim+2) > maxLaws {
		return nil, fault.TooLargef("%d gates in %d inputs are too many to cut into cells", len(x.gates), x.dim-1)
	}
	return x, nil
}

func newComplex(c *circuit.Circuit, f *frame) *Complex {
	x := &Complex{frame: f, dim: f.domain.Dim + 1, gates: make([]gate, len(c.Gates))}
	x.inputMap = sync.OnceValue(func() *inputMap { return newInputMap(f.Coords) })
	x.addLevel(func() { x.addRows(linear.Variables(x.dim)...) })
	x.addLevel(func() {
		for _, r := range f.domain.Rows {
			x.addRows(x.homogeneous(r, linear.Form{}, 0))
		}
	})
	lift := func(form linear.Form) linear.Form {
		low, high := form.Split(c.Inputs)
		return x.homogeneous(low.Substitute(f.Point), high, x.dim-c.Inputs)
	}
	depth := c.Levels()[c.Inputs:]
	byLevel := make([][]int32, slices.Max(append(depth, 0)))
	for i := range c.Gates {
		byLevel[depth[i]-1] = append(byLevel[depth[i]-1], int32(i))
	}
	for _, gates := range byLevel {
		x.addLevel(func() {
			for _, i := range gates {
				x.addGate(i, c.Gates[i], lift)
			}
		})
	}
	x.addLevel(func() {
		for _, out := range c.Outputs {
			x.addRows(lift(out))
		}
	})
	column := make([]int, x.dim+len(x.gates))
	for l := range x.levels {
		x.pack(&x.levels[l], column)
	}
	return x
}

// homogeneous returns low, with its constant as a multiple of w, plus high with its variables renumbered.
func (x *Complex) homogeneous(low, high linear.Form, offset int) linear.Form {
	terms := append(make([]linear.Term, 0, len(low.Terms)+len(high.Terms)+1), low.Terms...)
	if !low.Const.IsZero() {
		terms = append(terms, linear.Term{Var: x.dim - 1, Coef: low.Const})
	}
	for _, t := range high.Terms {
		terms = append(terms, linear.Term{Var: t.Var + offset, Coef: t.Coef})
	}
	return linear.Form{Terms: terms}
}

func (x *Complex) addGate(i int32, g circuit.Gate, lift func(linear.Form) linear.Form) {
	args := make([]linear.Form, len(g.Args))
	for j, a := range g.Args {
		args[j] = lift(a)
	}
	lv, at := &x.levels[len(x.levels)-1], int32(len(x.rows))
	out := gate{test: at, above: at, below: none, first: at, sense: g.Op.Sense().Approx()}
	switch {
	case len(args) != 2:
		out.test = none
	case g.Op == circuit.Max && args[0].IsZero():
		args = args[1:]
	default:
		args = append(args, args[1].Sub(args[0]).Scale(g.Op.Sense()))
		out.below, out.above, out.test = at, at+1, at+2
	}
	x.addRows(args...)
	out.end = int32(len(x.rows))
	x.gates[i] = out
	if out.test == none {
		lv.choices = append(lv.choices, i)
	} else {
		lv.hinges = append(lv.hinges, i)
	}
}

// addRows adds rows that share a denominator.
func (x *Complex) addRows(forms ...linear.Form) {
	g := &group{first: len(x.rows), end: len(x.rows) + len(forms)}
	for _, f := range forms {
		weights := make([]float64, len(f.Terms))
		for k, t := range f.Terms {
			weights[k] = weight(t.Coef)
		}
		x.rows = append(x.rows, row{f.Terms, weights, int32(len(x.levels) - 1), g})
		x.rounding = max(x.rounding, interval.Rounding(max(len(f.Terms), x.dim)))
	}
}

// weight returns c with a relative error below 2^-51, or an infinity, which
// makes every float computed from it unsure.
func weight(c rat.Rat) float64 {
	f := c.Approx()
	if math.Abs(f) > interval.Tiny {
		return f
	}
	return math.Inf(1)
}

func (x *Complex) addLevel(fill func()) {
	x.levels = append(x.levels, level{first: len(x.rows)})
	fill()
	lv := &x.levels[len(x.levels)-1]
	lv.end = len(x.rows)
	lv.width = (lv.end - lv.first + block - 1) / block * block
	x.rows = append(x.rows, make([]row, lv.first+lv.width-lv.end)...)
}

// pack lists the sources of a level, and lays its weights out as a matrix unless they are sparse.
// It keeps each source's place in column, where it may find stale entries of other levels.
func (x *Complex) pack(lv *level, column []int) {
	size := 0
	for _, r := range x.rows[lv.first:lv.end] {
		size += len(r.terms)
		for _, t := range r.terms {
			at := column[t.Var]
			if at >= len(lv.sources) || int(lv.sources[at]) != t.Var {
				column[t.Var] = len(lv.sources)
				lv.sources = append(lv.sources, int32(t.Var))
			}
		}
	}
	if lv.width*len(lv.sources) > block*size { // the sparse loop is quicker
		return
	}
	lv.dense = make([]float64, lv.width*len(lv.sources))
	for i, r := range x.rows[lv.first:lv.end] {
		for k, t := range r.terms {
			lv.dense[column[t.Var]*lv.width+i] = r.weights[k]
		}
	}
}

func (x *Complex) outputs() *level { return &x.levels[len(x.levels)-1] }
