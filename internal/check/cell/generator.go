package cell

import (
	"math"
	"slices"

	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/rat"
)

// generator is a ray in floats, and in integers once floats were not enough.
//
// Some positive multiple of the true ray is within radius[k] - rounding |mid[k]| of mid[k], and no entry of
// mid is above 1. The share that is to spare pays for the rounding of one dot product with it.
type generator struct {
	mid, radius []float64
	exact       linear.Ints
}

var (
	rounding = interval.Rounding(maxDim + 4)
	widening = 1 + rounding // pays for the rounding of an error bound itself
)

func newGenerator(exact linear.Ints) *generator {
	floats := make([]float64, 2*len(exact))
	g := &generator{floats[:len(exact)], floats[len(exact):], exact}
	exact.Floats(g.mid)
	for k, x := range g.mid {
		g.radius[k] = math.Abs(x)*(rounding+0x1p-51) + interval.Tiny
	}
	return g
}

func (l *Law) integers(dim int) linear.Ints {
	if l.ints == nil {
		l.ints, _ = l.Integers(dim)
	}
	return l.ints
}

// value returns a law at the generator, and a bound on the error, which is NaN or infinite where floats fail.
func (g *generator) value(l *Law) (value, err float64) {
	if l.floats == nil {
		l.floats = rat.Approxes(append(l.Dense(len(g.mid)-1), l.Const))
	}
	for k, coef := range l.floats {
		value += coef * g.mid[k]
		err += math.Abs(coef) * g.radius[k]
	}
	if !rat.Finite(value) {
		return 0, math.Inf(1)
	}
	return value, err*widening + interval.Tiny
}

// excess is value for f - h - by.
func (g *generator) excess(f, h *Law, by float64) (value, err float64) {
	w := len(g.mid) - 1
	high, highErr := g.value(f)
	low, lowErr := g.value(h)
	return high - low - by*g.mid[w], highErr + lowErr + math.Abs(by)*g.radius[w]*widening
}

// cross returns the ray between two others on which a row vanishes: row(above) below - row(below) above.
func cross(row *Law, above, below *generator, exactly bool) *generator {
	n := len(above.mid)
	if exactly {
		wall := row.integers(n - 1)
		return newGenerator(linear.Mix(wall.Dot(above.exact), below.exact, wall.Dot(below.exact), above.exact).Reduce())
	}
	floats := make([]float64, 2*n)
	g := &generator{mid: floats[:n], radius: floats[n:]}
	add := func(from *generator, weight, err float64) {
		for k, x := range from.mid {
			g.mid[k] += weight * x
			g.radius[k] += (math.Abs(weight)+err)*from.radius[k] + (err+rounding*math.Abs(weight))*math.Abs(x)
		}
	}
	up, upErr := above.value(row)
	down, downErr := below.value(row)
	add(below, up, upErr)
	add(above, -down, downErr)
	_, exponent := math.Frexp(max(slices.Max(g.mid), -slices.Min(g.mid), interval.Tiny))
	scale := math.Ldexp(1, -exponent)
	for k := range n {
		g.mid[k] *= scale
		g.radius[k] = (g.radius[k]*widening+interval.Tiny)*scale + interval.Tiny
	}
	return g
}
