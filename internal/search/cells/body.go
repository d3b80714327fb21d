package cells

import (
	"math"
	"math/big"
	"slices"

	"github.com/hinge-relu/hinge/internal/check/cell"
	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/linearops"
	"github.com/hinge-relu/hinge/internal/exact/lp"
	"github.com/hinge-relu/hinge/internal/exact/polytope"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/function/circuit"
)

// Body is a nonempty polyhedron on which many laws will be compared. It is not safe for concurrent use.
type Body struct {
	Shape polytope.Polyhedron
	Solid bool // it has an interior

	cell       *cell.Cell
	generators int                     // all of them if complete, else those met so far
	exact      func(i int) linear.Ints // a generator in integers
	floats     []float64               // all of them, with w = 1 or 0, each within 4 ulp of its coordinate's size
	sizes      []float64               // by coordinate, at least the largest magnitude in floats
	complete   bool

	met           []linear.Ints         // the generators of a body that is not complete
	programs      map[[2]*Law]lp.Result // the rest serves a body that is not complete
	asked         int
	floatPrograms *certifier
}

// Law is an affine form that is ready to be compared on bodies.
type Law struct {
	linear.Form
	floats  []float64
	ints    linear.Ints
	den     *big.Int
	norm    float64 // the sum of the magnitudes of floats
	checked *cell.Law
}

// NewLaw prepares a form of dim variables.
func NewLaw(f linear.Form, dim int) *Law {
	l := &Law{Form: f, floats: make([]float64, dim+1), checked: cell.NewLaw(f)}
	for _, t := range f.Terms {
		l.floats[t.Var] = weight(t.Coef)
	}
	if !f.Const.IsZero() {
		l.floats[dim] = weight(f.Const)
	}
	for _, coef := range l.floats {
		l.norm += math.Abs(coef)
	}
	return l
}

// at returns the value at a generator, times its w.
func (l *Law) at(g linear.Ints) (num, den *big.Int) {
	if l.ints == nil {
		l.ints, l.den = l.Integers(len(g) - 1)
	}
	return l.ints.Dot(g), l.den
}

// Guess returns the value at x in floats.
func (l *Law) Guess(x []float64) float64 {
	value := l.floats[len(l.floats)-1]
	for k, c := range l.floats[:len(l.floats)-1] {
		value += float64(c * x[k])
	}
	return value
}

// NewBody returns p as a body, or nil if it is empty.
func NewBody(p polytope.Polyhedron) *Body { return BodyOf(cell.New(p.Dim, p.Rows)) }

// BodyOf returns a cell without strict rows as a body, or nil if it is empty.
func BodyOf(c *cell.Cell) *Body {
	if c.Empty() {
		return nil
	}
	c.Rows = slices.Clip(c.Rows) // so that several parts of it may live side by side
	dim := len(c.Box)
	b := &Body{Shape: polytope.Polyhedron{Dim: dim, Rows: c.Rows}, cell: c, sizes: make([]float64, dim+1)}
	floats, exact := c.Generators()
	if floats == nil {
		return b.withOnePoint()
	}
	b.generators, b.exact, b.complete = len(floats), exact, true
	b.floats = slices.Concat(floats...)
	for k := range b.sizes {
		b.sizes[k] = 0x1p-8 // an ulp of this covers the absolute error of the generators
		for _, x := range floats {
			b.sizes[k] = max(b.sizes[k], math.Abs(x[k]))
		}
	}
	zero := NewLaw(linear.Form{}, dim)
	vanishes := func(row linear.Form) bool { return !row.IsConstant() && !b.Exceeds(NewLaw(row, dim), zero, rat.Zero) }
	b.Solid = !slices.ContainsFunc(c.Rows, vanishes)
	return b
}

// withOnePoint completes a body whose generators are not known, unless it is empty.
func (b *Body) withOnePoint() *Body {
	b.Shape, b.programs = b.Shape.Tidy(), map[[2]*Law]lp.Result{}
	b.exact = func(i int) linear.Ints { return b.met[i] }
	var x []rat.Rat
	if x, b.Solid = b.Shape.Interior(); !b.Solid {
		r := b.Shape.Maximize(linear.Form{})
		if r.Status == lp.Infeasible {
			return nil
		}
		x = r.Point
	}
	b.add(linearops.Homogeneous(x))
	return b
}

// Cell returns the body as the checker sees it.
func (b *Body) Cell() *cell.Cell { return b.cell }

func (b *Body) generator(i int) []float64 { return b.floats[i*len(b.sizes):][:len(b.sizes)] }
func (b *Body) isRay(i int) bool          { return b.generator(i)[b.Shape.Dim] == 0 }

// add notes a point of a body that is not complete.
func (b *Body) add(g linear.Ints) {
	scale, scaleExp := rat.Leading(linearops.Last(g))
	for k := range g {
		f, exp := rat.Leading(&g[k])
		x := math.Ldexp(f/scale, exp-scaleExp)
		b.floats, b.sizes[k] = append(b.floats, x), max(b.sizes[k], math.Abs(x), interval.Tiny)
	}
	b.met = append(b.met, g)
	b.generators++
}

// Points returns some points of the body in floats: all its vertices, if they are known.
// exact returns point i itself.
func (b *Body) Points() (points [][]float64, exact func(i int) []rat.Rat) {
	points = make([][]float64, 0, b.generators)
	which := make([]int, 0, b.generators)
	for i := range b.generators {
		if !b.isRay(i) {
			points, which = append(points, b.generator(i)[:b.Shape.Dim]), append(which, i)
		}
	}
	return points, func(i int) []rat.Rat { return linearops.Point(b.exact(which[i])) }
}

// Enclosure returns a box of floats around the body, which is quicker to find than Bounds.
func (b *Body) Enclosure() []interval.Float {
	box := make([]interval.Float, b.Shape.Dim)
	points, _ := b.Points()
	if !b.complete || len(points) < b.generators {
		for k, side := range b.Bounds() {
			box[k] = side.Outward()
		}
		return box
	}
	for k := range box {
		lo, hi := math.Inf(1), math.Inf(-1)
		for _, x := range points {
			lo, hi = min(lo, x[k]), max(hi, x[k])
		}
		margin := float64(b.sizes[k] * interval.Rounding(1))
		box[k] = interval.Float{Lo: lo - margin, Hi: hi + margin}
	}
	return box
}

// Bounds returns the smallest box around the body.
func (b *Body) Bounds() interval.Box {
	box, zero := make(interval.Box, b.Shape.Dim), NewLaw(linear.Form{}, b.Shape.Dim)
	for k := range box {
		x := NewLaw(linear.Variable(k), len(box))
		lo, hasLo := b.Max(zero, x)
		hi, hasHi := b.Max(x, zero)
		box[k] = interval.Exact{Lo: lo.Neg(), Hi: hi, HasLo: hasLo, HasHi: hasHi}
	}
	return box
}

// noise bounds the error of value, by the argument in floats.go. It is NaN or +Inf where floats fail.
func (b *Body) noise(f, g *Law, by float64) float64 {
	mass := math.Abs(by)
	for k, size := range b.sizes {
		mass += float64((math.Abs(f.floats[k]) + math.Abs(g.floats[k])) * size)
	}
	return float64(mass*interval.Rounding(len(b.sizes)+8)) + guard(mass) + interval.Tiny
}

// value returns f - g - by at generator i, in floats.
func (b *Body) value(f, g *Law, by float64, i int) float64 {
	x := b.floats[i*len(b.sizes):][:len(b.sizes)]
	value, fs, gs := -by*x[len(x)-1], f.floats[:len(x)], g.floats[:len(x)]
	for k, coord := range x {
		value += float64((fs[k] - gs[k]) * coord)
	}
	return value
}

// exactly returns f - g at generator i as a fraction, whose denominator is 0 for a ray.
func (b *Body) exactly(f, g *Law, i int) (num, den *big.Int) {
	fNum, fDen := f.at(b.exact(i))
	gNum, gDen := g.at(b.exact(i))
	num, den = fNum.Sub(fNum.Mul(fNum, gDen), gNum.Mul(gNum, fDen)), new(big.Int).Mul(fDen, gDen)
	return num, den.Mul(den, linearops.Last(b.exact(i)))
}

// Exceeds reports whether f > g + by somewhere on the body.
func (b *Body) Exceeds(f, g *Law, by rat.Rat) bool {
	if f == g {
		return by.Sign() < 0
	}
	limit := by.Approx()
	noise, unsure := b.noise(f, g, limit), false
	var room [16]float64 // enough for most dimensions, so that this does not allocate
	excess := append(room[:0], f.floats...)
	for k := range excess {
		excess[k] -= g.floats[k]
	}
	excess[len(excess)-1] -= limit
	for rest := b.floats; len(rest) > 0; rest = rest[len(excess):] {
		value := 0.0
		for k, x := range rest[:len(excess)] {
			value += float64(excess[k] * x)
		}
		if value > noise {
			return true
		}
		unsure = unsure || !(value < -noise)
	}
	if !b.complete && b.cell.Exact() {
		return !b.cell.AtMost(f.checked, g.checked, by)
	}
	if !b.complete {
		if c := b.certifier(); c != nil {
			if exceeds, sure := c.exceeds(f, g, by); sure {
				return exceeds
			}
		}
		most, bounded := b.Max(f, g)
		return !bounded || by.Less(most)
	}
	return unsure && !b.cell.AtMost(f.checked, g.checked, by)
}

// Max returns the largest value of f - g on the body, if there is one.
func (b *Body) Max(f, g *Law) (most rat.Rat, bounded bool) {
	if !b.complete {
		r, known := b.programs[[2]*Law{f, g}]
		if !known {
			r = b.Shape.Maximize(f.Sub(g.Form))
			if b.generators < 64 {
				b.add(linearops.Homogeneous(r.Point))
			}
			b.programs[[2]*Law{f, g}] = lp.Result{Status: r.Status, Value: r.Value}
		}
		return r.Value, r.Status == lp.Optimal
	}
	noise, floor := b.noise(f, g, 0), math.Inf(-1)
	for i := range b.generators {
		if !b.isRay(i) {
			floor = max(floor, b.value(f, g, 0, i)-float64(3*noise))
		}
	}
	for i := range b.generators {
		ray := b.isRay(i)
		if !ray && b.value(f, g, 0, i) < floor {
			continue
		}
		if num, den := b.exactly(f, g, i); ray && num.Sign() > 0 {
			return rat.Zero, false
		} else if !ray {
			if value := rat.FromFraction(num, den); !bounded || most.Less(value) {
				most, bounded = value, true
			}
		}
	}
	return most, true
}

// MaxOfMin returns the largest value of min(laws) - g on the body, and a point that attains it.
// The value is cut off at ceiling, so that there always is one.
func (b *Body) MaxOfMin(laws []*Law, g *Law, ceiling rat.Rat) (rat.Rat, []rat.Rat) {
	t := linear.Variable(b.Shape.Dim)
	p := b.Shape.With(t.Neg().Shift(ceiling))
	for _, l := range laws {
		p.Rows = append(p.Rows, l.Sub(g.Form).Sub(t))
	}
	r := lp.Maximize(p.Dim+1, p.Rows, t)
	return r.Value, r.Point[:p.Dim]
}

// Enclose returns bounds, perhaps NaN, on the value at a point whose coordinates are within 2 ulp of x.
func (l *Law) Enclose(x []float64) (lo, hi float64) {
	mass := math.Abs(l.floats[len(x)])
	for k, coord := range x {
		mass += float64(math.Abs(l.floats[k]) * (math.Abs(coord) + interval.Tiny))
	}
	value, noise := l.Guess(x), float64(mass*interval.Rounding(len(x)+8))+interval.Tiny
	return value - noise, value + noise
}

// Resembles reports whether two laws have nearly the same coefficients.
func (l *Law) Resembles(other *Law) bool {
	distance, size := 0.0, 0.0
	for k, c := range l.floats {
		distance, size = distance+math.Abs(c-other.floats[k]), size+math.Abs(c)
	}
	return distance <= float64(1e-3*size)+1e-9
}

// Irredundant returns a nonempty polyhedron without its redundant rows.
func Irredundant(p polytope.Polyhedron) polytope.Polyhedron {
	if p.Dim > maxHullDim {
		return p.Irredundant()
	}
	w := newComplex(circuit.New(p.Dim), &frame{domain: p}).newWalker(nil)
	h, ok := w.hullOf(w.domainWalls()).(*hull)
	if !ok {
		return p.Irredundant()
	}
	walls, _ := h.walls(w)
	facets := polytope.Polyhedron{Dim: p.Dim}
	for _, facet := range walls {
		facets.Rows = append(facets.Rows, p.Rows[int(facet.row)-w.levels[1].first])
	}
	return facets
}
