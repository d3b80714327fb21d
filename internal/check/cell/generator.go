package cell

import (
	"cmp"
	"math"
	"math/big"

	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/rat"
)

// Regions that were rounded to 15 digits have vertices that nearly coincide, and laws that nearly meet there.
// So a sign is tried in floats, then in pairs of floats with about 100 bits, and only then in integers.

// double is the number hi + lo.
type double struct{ hi, lo float64 }

// What a sum of up to 32 products is off by at most, as a share of their magnitudes. For doubles, each product's
// error is caught exactly, so only second-order terms are lost: below (3 * 32)^2 2^-106 (Ogita, Rump and Oishi).
var rough, fine = interval.Rounding(32), 0x1p-92

func (s *double) addProduct(a, b double) {
	product := float64(a.hi * b.hi)
	sum := s.hi + product
	share := sum - s.hi
	s.lo += (s.hi - (sum - share)) + (product - share) + math.FMA(a.hi, b.hi, -product) + a.hi*b.lo + a.lo*b.hi
	s.hi = sum
}

// tidy moves as much as possible into hi.
func (s double) tidy() double {
	sum := s.hi + s.lo
	share := sum - s.hi
	return double{sum, (s.hi - (sum - share)) + (s.lo - share)}
}

func newDouble(x rat.Rat) double {
	hi := x.Approx()
	return double{hi, x.Beyond(hi)}
}

// plane is an affine form in homogeneous coordinates, with the sum of the magnitudes of its coefficients.
type plane struct {
	coefs [maxDim + 1]double
	norm  float64
}

func (l *Law) plane(dim int) *plane {
	if l.floats == nil {
		l.floats = &plane{norm: interval.Tiny}
		for k, coef := range append(l.Dense(dim), l.Const) {
			l.floats.coefs[k] = newDouble(coef)
			l.floats.norm += math.Abs(l.floats.coefs[k].hi)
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
	p.coefs[dim].addProduct(limit, double{hi: -1})
	for k := range dim + 1 {
		p.coefs[k].addProduct(q.coefs[k], double{hi: -1})
	}
	p.norm += q.norm + math.Abs(limit.hi)
	return &p
}

// generator is a ray. A positive multiple of it is within radius of mid in every coordinate, and no entry of mid is above 1.
type generator struct {
	mid    [maxDim + 1]double
	radius float64
	exact  linear.Ints // nil until floats were not enough
	solved bool        // mid was rounded from exact
}

func newGenerator(exact linear.Ints) *generator { return &generator{radius: math.Inf(1), exact: exact} }

// round sets mid from the leading 106 bits of exact.
func (g *generator) round() {
	top := 0
	for k := range g.exact {
		top = max(top, g.exact[k].BitLen())
	}
	var leading, high big.Int
	for k := range g.exact {
		leading.Rsh(leading.Lsh(&g.exact[k], 106), uint(top))
		hi := high.Rsh(&leading, 53).Int64()
		lo := leading.Sub(&leading, high.Lsh(&high, 53)).Int64()
		g.mid[k] = double{float64(hi) * 0x1p-53, float64(lo) * 0x1p-106}.tidy()
	}
	g.radius, g.solved = 0x1p-106, true
}

// value returns a plane at the generator, and a bound on the error, which is NaN or infinite where floats fail.
func (g *generator) value(p *plane, dim int) (value double, err float64) {
	for k := range dim + 1 {
		value.addProduct(p.coefs[k], g.mid[k])
	}
	return value.tidy(), p.norm*(g.radius+fine)*(1+rough) + interval.Tiny
}

// sign returns the sign of a plane at the generator, or 0 for unsure.
func (g *generator) sign(p *plane, dim int) int {
	guess := 0.0
	for k, coef := range p.coefs[:dim+1] {
		guess += coef.hi * g.mid[k].hi
	}
	if math.Abs(guess) > p.norm*(g.radius+rough)*(1+rough) {
		return int(math.Copysign(1, guess))
	}
	if value, err := g.value(p, dim); math.Abs(value.hi) > 2*err {
		return cmp.Compare(value.hi, 0)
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
		size = max(size, math.Abs(up.hi*b.mid[k].hi-down.hi*a.mid[k].hi))
		distance = max(distance, math.Abs(b.mid[k].hi-a.mid[k].hi))
	}
	total := math.Abs(up.hi) + math.Abs(down.hi)
	scale := 1 / (size + total*rough)
	var weightA, weightB double
	weightA.addProduct(down, double{hi: -scale})
	weightB.addProduct(up, double{hi: scale})
	g := newGenerator(nil)
	for k := range dim + 1 {
		g.mid[k].addProduct(weightA, a.mid[k])
		g.mid[k].addProduct(weightB, b.mid[k])
		g.mid[k] = g.mid[k].tidy()
	}
	if up.hi > 0 && down.hi < 0 {
		moved := total*(max(a.radius, b.radius)+fine) + max(upErr, downErr)*(distance+rough)
		g.radius = moved * scale * (1 + rough)
	}
	return g
}
