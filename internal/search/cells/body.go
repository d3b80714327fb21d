package cells

import (
	"math"
	"math/big"

	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/lp"
	"github.com/hinge-relu/hinge/internal/exact/polytope"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/function/circuit"
)

// maxGenerators is where comparing laws by linear programs becomes cheaper than finding every vertex exactly.
const maxGenerators = 700

// Body is a nonempty polyhedron on which many laws will be compared. It is not safe for concurrent use.
type Body struct {
	Shape polytope.Polyhedron
	Solid bool // it has an interior

	generators []linear.Ints // all of them if complete, else those met so far
	floats     []float64     // the same, with w = 1 or 0, each within 4 ulp
	sizes      []float64     // by coordinate, the largest magnitude in floats
	complete   bool

	programs      map[[2]*Law]lp.Result // the rest serves a body that is not complete
	asked         int
	floatPrograms *certifier
}

// Law is an affine form that is ready to be compared on bodies.
type Law struct {
	linear.Form
	floats []float64
	ints   linear.Ints
	den    *big.Int
}

// NewLaw prepares a form of dim variables.
func NewLaw(f linear.Form, dim int) *Law {
	l := &Law{Form: f, floats: make([]float64, dim+1)}
	for _, t := range f.Terms {
		l.floats[t.Var] = weight(t.Coef)
	}
	if !f.Const.IsZero() {
		l.floats[dim] = weight(f.Const)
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
		value += c * x[k]
	}
	return value
}

// NewBody returns p as a body, or nil if it is empty.
func NewBody(p polytope.Polyhedron) *Body {
	b := &Body{Shape: p, sizes: make([]float64, p.Dim+1)}
	if p.Dim <= maxHullDim {
		w := newComplex(circuit.New(p.Dim), &frame{domain: p}).newWalker(nil)
		if h, ok := w.hullOf(w.domainWalls()).(*hull); ok && h.n <= maxGenerators {
			for i := range h.n {
				b.add(w.rebuild(h, i))
			}
			walls, _ := h.walls(w)
			b.Shape.Rows, b.Solid, b.complete = make([]linear.Form, len(walls)), true, true
			for i, facet := range walls {
				b.Shape.Rows[i] = p.Rows[int(facet.row)-w.levels[1].first]
			}
			return b
		}
	}
	b.Shape, b.programs = p.Tidy(), map[[2]*Law]lp.Result{}
	x, solid := b.Shape.Interior()
	if b.Solid = solid; !solid {
		r := b.Shape.Maximize(linear.Form{})
		if r.Status == lp.Infeasible {
			return nil
		}
		x = r.Point
	}
	b.add(linear.Homogeneous(x))
	return b
}

func (b *Body) add(g linear.Ints) {
	scale, scaleExp := rat.Leading(g.Last())
	if g.Last().Sign() == 0 {
		for k := range g {
			scale, scaleExp = 1, max(scaleExp, g[k].BitLen())
		}
	}
	for k := range g {
		f, exp := rat.Leading(&g[k])
		x := math.Ldexp(f/scale, exp-scaleExp)
		b.floats, b.sizes[k] = append(b.floats, x), max(b.sizes[k], math.Abs(x), interval.Tiny)
	}
	b.generators = append(b.generators, g)
}

// Points returns some points of the body in floats: all its vertices, if they are known.
// exact returns point i itself.
func (b *Body) Points() (points [][]float64, exact func(i int) []rat.Rat) {
	var which []linear.Ints
	for i, g := range b.generators {
		if g.Last().Sign() != 0 {
			points, which = append(points, b.floats[i*len(g):][:len(g)-1]), append(which, g)
		}
	}
	return points, func(i int) []rat.Rat { return which[i].Point() }
}

// Enclosure returns a box of floats around the body, which is quicker to find than Bounds.
func (b *Body) Enclosure() []interval.Float {
	box := make([]interval.Float, b.Shape.Dim)
	points, _ := b.Points()
	if !b.complete || len(points) < len(b.generators) {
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
		margin := b.sizes[k] * interval.Rounding(1)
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
		mass += (math.Abs(f.floats[k]) + math.Abs(g.floats[k])) * size
	}
	return mass*interval.Rounding(len(b.sizes)+8) + float64(mass*mass)*overflowGuard + interval.Tiny
}

// value returns f - g - by at generator i, in floats.
func (b *Body) value(f, g *Law, by float64, i int) float64 {
	x := b.floats[i*len(b.sizes):][:len(b.sizes)]
	value, fs, gs := -by*x[len(x)-1], f.floats[:len(x)], g.floats[:len(x)]
	for k, coord := range x {
		value += (fs[k] - gs[k]) * coord
	}
	return value
}

// exactly returns f - g at generator i as a fraction, whose denominator is 0 for a ray.
func (b *Body) exactly(f, g *Law, i int) (num, den *big.Int) {
	fNum, fDen := f.at(b.generators[i])
	gNum, gDen := g.at(b.generators[i])
	num, den = fNum.Sub(fNum.Mul(fNum, gDen), gNum.Mul(gNum, fDen)), new(big.Int).Mul(fDen, gDen)
	return num, den.Mul(den, b.generators[i].Last())
}

// Exceeds reports whether f > g + by somewhere on the body.
func (b *Body) Exceeds(f, g *Law, by rat.Rat) bool {
	if f == g {
		return by.Sign() < 0
	}
	limit := by.Approx()
	noise, unsure := b.noise(f, g, limit), false
	for i := range b.generators {
		value := b.value(f, g, limit, i)
		if value > noise {
			return true
		}
		unsure = unsure || !(value < -noise)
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
	for i := 0; unsure && i < len(b.generators); i++ {
		if !(b.value(f, g, limit, i) < -noise) {
			num, den := b.exactly(f, g, i)
			byNum, byDen := by.Fraction()
			if num.Mul(num, byDen).Cmp(den.Mul(den, byNum)) > 0 {
				return true
			}
		}
	}
	return false
}

// Max returns the largest value of f - g on the body, if there is one.
func (b *Body) Max(f, g *Law) (most rat.Rat, bounded bool) {
	if !b.complete {
		r, known := b.programs[[2]*Law{f, g}]
		if !known {
			r = b.Shape.Maximize(f.Sub(g.Form))
			if len(b.generators) < 64 {
				b.add(linear.Homogeneous(r.Point))
			}
			b.programs[[2]*Law{f, g}] = lp.Result{Status: r.Status, Value: r.Value}
		}
		return r.Value, r.Status == lp.Optimal
	}
	noise, floor := b.noise(f, g, 0), math.Inf(-1)
	for i, generator := range b.generators {
		if generator.Last().Sign() != 0 {
			floor = max(floor, b.value(f, g, 0, i)-3*noise)
		}
	}
	for i, generator := range b.generators {
		ray := generator.Last().Sign() == 0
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
		mass += math.Abs(l.floats[k]) * (math.Abs(coord) + interval.Tiny)
	}
	value, noise := l.Guess(x), mass*interval.Rounding(len(x)+8)+interval.Tiny
	return value - noise, value + noise
}

// Resembles reports whether two laws have nearly the same coefficients.
func (l *Law) Resembles(other *Law) bool {
	distance, size := 0.0, 0.0
	for k, c := range l.floats {
		distance, size = distance+math.Abs(c-other.floats[k]), size+math.Abs(c)
	}
	return distance <= 1e-3*size+1e-9
}

// Irredundant returns the shape without redundant rows.
func (b *Body) Irredundant() polytope.Polyhedron {
	if b.complete {
		return b.Shape
	}
	return b.Shape.Irredundant()
}
