package cell

import (
	"cmp"
	"math"

	"github.com/hinge-relu/hinge/internal/check/double"
	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/rat"
)

// Regions that were rounded to 15 digits have vertices that nearly coincide, and laws that nearly meet there.
// So a sign is tried in floats, then in pairs of floats with about 100 bits, and only then in integers.

// What a sum of up to 32 products is off by at most, as a share of their magnitudes, in floats and in pairs of them.
var rough, fine = interval.Rounding(32), double.Error

func newDouble(x rat.Rat) double.Number {
	hi := x.Approx()
	return double.Number{Hi: hi, Lo: x.Beyond(hi)}
}

// plane is an affine form in homogeneous coordinates, with the sum of the magnitudes of its coefficients.
type plane struct {
	coefs [maxDim + 1]double.Number
	norm  float64
}

func (l *Law) plane(dim int) *plane {
	if l.floats == nil {
		l.floats = &plane{norm: interval.Tiny}
		for k, coef := range append(l.Dense(dim), l.Const) {
			l.floats.coefs[k] = newDouble(coef)
			l.floats.norm += math.Abs(l.floats.coefs[k].Hi)
		}
	}
	return l.floats
}

func (l *Law) integers(dim int) linear.Ints {
	if l.ints == nil {
		l.ints, _ = l.Integers(dim)
	}
	return l.ints
}

// minus returns p - q - by. Its norm stays that of its parts, which pays for the rounding.
func (p plane) minus(q *plane, by rat.Rat, dim int) *plane {
	limit := newDouble(by)
	p.coefs[dim].AddProduct(limit, double.Number{Hi: -1})
	for k := range dim + 1 {
		p.coefs[k].AddProduct(q.coefs[k], double.Number{Hi: -1})
	}
	p.norm += q.norm + math.Abs(limit.Hi)
	return &p
}

// generator is a ray. A positive multiple of it is within radius of mid in every coordinate, and no entry of mid is above 1.
type generator struct {
	mid    [maxDim + 1]double.Number
	radius float64
	exact  linear.Ints // nil until floats were not enough
	solved bool        // mid was rounded from exact
}

func newGenerator(exact linear.Ints) *generator { return &generator{radius: math.Inf(1), exact: exact} }

// value returns a plane at the generator, and a bound on the error, which is NaN or infinite where floats fail.
func (g *generator) value(p *plane, dim int) (value double.Number, err float64) {
	for k := range dim + 1 {
		value.AddProduct(p.coefs[k], g.mid[k])
	}
	return value.Tidy(), float64(p.norm*(g.radius+fine)*(1+rough)) + interval.Tiny
}

// sign returns the sign of a plane at the generator, or 0 for unsure.
func (g *generator) sign(p *plane, dim int) int {
	guess := 0.0
	for k, coef := range p.coefs[:dim+1] {
		guess += float64(coef.Hi * g.mid[k].Hi)
	}
	if math.Abs(guess) > p.norm*(g.radius+rough)*(1+rough) {
		return int(math.Copysign(1, guess))
	}
	if value, err := g.value(p, dim); math.Abs(value.Hi) > 2*err {
		return cmp.Compare(value.Hi, 0)
	}
	return 0
}

// cross returns the ray between a and b on which a plane vanishes: p(a) b - p(b) a, scaled.
//
// That is a + t (b - a) for t = p(a) / (p(a) - p(b)). The computed t is off by at most the larger error
// of the two values over their computed difference, and moves the ray by that times the distance from a to b.
func cross(p *plane, a, b *generator, dim int) *generator {
	up, upErr := a.value(p, dim)
	down, downErr := b.value(p, dim)
	size, distance := 0.0, 0.0
	for k := range dim + 1 {
		size = max(size, math.Abs(float64(up.Hi*b.mid[k].Hi)-float64(down.Hi*a.mid[k].Hi)))
		distance = max(distance, math.Abs(b.mid[k].Hi-a.mid[k].Hi))
	}
	total := math.Abs(up.Hi) + math.Abs(down.Hi)
	scale := 1 / (size + float64(total*rough))
	var weightA, weightB double.Number
	weightA.AddProduct(down, double.Number{Hi: -scale})
	weightB.AddProduct(up, double.Number{Hi: scale})
	g := newGenerator(nil)
	for k := range dim + 1 {
		g.mid[k].AddProduct(weightA, a.mid[k])
		g.mid[k].AddProduct(weightB, b.mid[k])
		g.mid[k] = g.mid[k].Tidy()
	}
	if up.Hi > 0 && down.Hi < 0 {
		moved := float64(total*(max(a.radius, b.radius)+fine)) + float64(max(upErr, downErr)*(distance+rough))
		g.radius = moved * scale * (1 + rough)
	}
	return g
}
