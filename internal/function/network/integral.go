package network

import (
	"math/big"

	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/linearops"
	"github.com/hinge-relu/hinge/internal/exact/rat"
)

// maxDenominator bounds the bits of a layer's common denominator. Weights that were floats or decimals stay far below
// it.
const maxDenominator = 2048

// maxTotalDenominator bounds those of all layers together, since the integers grow by each in turn.
const maxTotalDenominator = 4 * maxDenominator

// integralLayer is a layer as integers over one denominator.
type integralLayer struct {
	units   Layer
	weights []linear.Ints // by unit: its terms, then its bias
	den     *big.Int
}

func newIntegralLayer(layer Layer) (l integralLayer, ok bool) {
	l = integralLayer{units: layer, den: big.NewInt(1)}
	dens := make([]*big.Int, len(layer))
	for i, unit := range layer {
		coefs := make([]rat.Rat, 0, len(unit.Terms)+1)
		for _, t := range unit.Terms {
			coefs = append(coefs, t.Coef)
		}
		var weights linear.Ints
		weights, dens[i] = linear.CommonDenominator(append(coefs, unit.Const))
		l.weights = append(l.weights, weights)
		linear.LCM(l.den, dens[i])
		if l.den.BitLen() > maxDenominator {
			return l, false
		}
	}
	for i, weights := range l.weights {
		dens[i].Quo(l.den, dens[i])
		for k := range weights {
			weights[k].Mul(&weights[k], dens[i])
		}
	}
	return l, true
}

// apply returns the layer's values. They and x are integers, followed by their common denominator.
func (l integralLayer) apply(x linear.Ints, relu bool) linear.Ints {
	y := make(linear.Ints, len(l.units)+1)
	var product big.Int
	for i, unit := range l.units {
		y[i].Mul(linearops.Last(l.weights[i]), linearops.Last(x))
		for k, t := range unit.Terms {
			if x[t.Var].Sign() != 0 {
				y[i].Add(&y[i], product.Mul(&l.weights[i][k], &x[t.Var]))
			}
		}
		if relu && y[i].Sign() < 0 {
			y[i].SetInt64(0)
		}
	}
	linearops.Last(y).Mul(l.den, linearops.Last(x))
	return y
}

// Integral returns Eval for many points. Where each layer has a short common
// denominator it works in integers, which spares a greatest common divisor per weight.
func (n *Network) Integral() func(x []rat.Rat) []rat.Rat {
	layers := make([]integralLayer, len(n.Layers))
	bits := 0
	for l, layer := range n.Layers {
		for _, unit := range layer {
			if len(unit.Terms) > maxDenominator { // its own denominator might be too long to find
				return n.Eval
			}
		}
		integral, ok := newIntegralLayer(layer)
		bits += integral.den.BitLen()
		if !ok || bits > maxTotalDenominator {
			return n.Eval
		}
		layers[l] = integral
	}
	return func(x []rat.Rat) []rat.Rat {
		values := linearops.Homogeneous(x)
		for l, layer := range layers {
			values = layer.apply(values, l < len(layers)-1)
		}
		y := linearops.Point(values)
		for o, direct := range n.Skip {
			y[o] = y[o].Add(direct.Eval(x))
		}
		return y
	}
}
