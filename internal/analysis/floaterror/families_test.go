package floaterror_test

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/exact/ratops"
	"github.com/hinge-relu/hinge/internal/function/network"
)

var dtypes = []network.Dtype{network.Float32, network.Float64}

func seeded(seed int) *rand.Rand { return rand.New(rand.NewPCG(uint64(seed), 7)) }

// number returns a fraction of about the given size that no float holds.
func number(r *rand.Rand, size float64) rat.Rat {
	return rat.New(int64(r.NormFloat64()*size*1e9), 1e9+r.Int64N(1000))
}

func cube(n int, lo, hi int64) interval.Box {
	return slices.Repeat(interval.Box{interval.Between(rat.Int(lo), rat.Int(hi))}, n)
}

func randomForm(r *rand.Rand, n int, size float64) linear.Form {
	coefs := make([]rat.Rat, n)
	for i := range coefs {
		coefs[i] = number(r, size)
	}
	return linear.FromDense(coefs, number(r, size))
}

func dense(r *rand.Rand, widths ...int) *network.Network {
	layers := make([]network.Layer, len(widths)-1)
	for l := range layers {
		for range widths[l+1] {
			layers[l] = append(layers[l], randomForm(r, widths[l], math.Sqrt(2/float64(widths[l]))))
		}
	}
	return network.New(widths[0], layers)
}

// mapped returns n with change applied to each weight and bias.
func mapped(n *network.Network, change func(rat.Rat) rat.Rat) *network.Network {
	apply := func(layer network.Layer) (out network.Layer) {
		for _, f := range layer {
			terms := slices.Clone(f.Terms)
			for i := range terms {
				terms[i].Coef = change(terms[i].Coef)
			}
			out = append(out, linear.FromTerms(terms, change(f.Const)))
		}
		return out
	}
	m := *n
	m.Layers, m.Skip = nil, apply(n.Skip)
	for i, f := range m.Skip {
		m.Skip[i] = f.Linear()
	}
	for _, layer := range n.Layers {
		m.Layers = append(m.Layers, apply(layer))
	}
	return &m
}

func rounded(n *network.Network) *network.Network {
	return mapped(n, func(x rat.Rat) rat.Rat { return rat.FromFloat(network.Float32.Round(x)) })
}

// builder collects the neurons of one layer.
type builder struct {
	linear.Set
}

func (b *builder) relu(f linear.Form) linear.Form {
	i, _ := b.Add(f)
	return linear.Variable(i)
}

func (b *builder) abs(f linear.Form) linear.Form { return b.relu(f).Add(b.relu(f.Neg())) }

// hinges returns a parabola on [from, from+1] with its hinges facing away from the middle.
func hinges(knots int, from int64) *network.Network {
	hidden, terms := make(network.Layer, knots), make([]linear.Term, knots)
	for i := range hidden {
		hidden[i] = linear.Variable(0).Shift(rat.New(-int64(i+1), int64(knots+1)).Sub(rat.Int(from)))
		if i < knots/2 {
			hidden[i] = hidden[i].Neg()
		}
		terms[i] = linear.Term{Var: i, Coef: rat.New(8, int64(knots+1))}
	}
	return network.New(1, []network.Layer{hidden, {{Terms: terms}}})
}

// ramps returns a noisy curve on [0, 1], of size about 1, with one ramp per segment.
func ramps(r *rand.Rand, count int) *network.Network {
	inner, outer, terms := make(network.Layer, count), make(network.Layer, count), make([]linear.Term, count)
	for i := range inner {
		inner[i] = linear.Variable(0).Shift(rat.New(-int64(i), int64(count)))
		outer[i] = linear.Variable(i).Neg().Shift(rat.New(1, int64(count)))
		terms[i] = linear.Term{Var: i, Coef: rat.New(r.Int64N(8000)*2-6999, 1001)}
	}
	return network.New(1, []network.Layer{inner, outer, {{Terms: terms}}})
}

// crossing is how the base of a gate gets through a layer.
type crossing int

const (
	carried  crossing = iota // in active neurons
	opposite                 // as relu(v) - relu(-v)
	halved                   // carried, with the gate as (a + b ± |a - b|) / 2
)

// value is a node of a circuit, as a form of the last layer so far.
type value struct {
	linear.Form
	interval.Exact
	law *linear.Form // if it is affine in the inputs
}

// lattice returns a circuit of maxima and minima of laws on [-1, 1]^n, with up
// to width gates in a layer. Its output is the sum of the last few gates.
func lattice(r *rand.Rand, n, depth, width, last int, how crossing) *network.Network {
	box, inputs := cube(n, -1, 1), linear.Variables(n)
	law := func() value {
		f := randomForm(r, n, 1)
		return value{f.Substitute(inputs), box.Range(f), &f}
	}
	var layers []network.Layer
	var values []value
	for l := range depth {
		var b builder
		carry := func(f linear.Form, within interval.Exact) linear.Form {
			if how == opposite {
				return b.relu(f).Sub(b.relu(f.Neg()))
			}
			shift := ratops.RoundTo(within.Hi.Sub(within.Lo).Div(rat.Int(64)).Sub(within.Lo), rat.Pow2(-16))
			return b.relu(f.Shift(shift)).Shift(shift.Neg())
		}
		nextInputs := make([]linear.Form, n)
		for i, x := range inputs {
			nextInputs[i] = carry(x, box[i])
		}
		cross := func(v value) linear.Form {
			if v.law != nil {
				return v.law.Substitute(nextInputs)
			}
			return carry(v.Form, v.Exact)
		}
		next := make([]value, min(width, last<<(depth-1-l)))
		for i := range next {
			x, y := law(), law()
			if l > 0 {
				if x = values[i]; r.IntN(8) > 0 {
					y = values[(i+len(next)+r.IntN(2))%len(values)]
				}
				if r.IntN(2) == 0 {
					x, y = y, x
				}
			}
			sense := rat.Int(int64(2*r.IntN(2) - 1))
			next[i].Exact = x.Exact.Scale(sense).Max(y.Exact.Scale(sense)).Scale(sense)
			if step := y.Sub(x.Form).Scale(sense); how == halved {
				next[i].Form = cross(x).Add(cross(y)).AddScaled(sense, b.abs(step)).Scale(rat.New(1, 2))
			} else {
				next[i].Form = cross(x).AddScaled(sense, b.relu(step))
			}
		}
		layers, values, inputs = append(layers, b.Forms), next, nextInputs
	}
	var sum linear.Form
	for _, v := range values {
		sum = sum.Add(v.Form)
	}
	return network.New(n, append(layers, network.Layer{sum}))
}

// hats returns a grid of values in [1, 2] on [0, 1]^2, with one hat per
// node. Nodes lie off an even spacing by less than jitter percent of it.
func hats(r *rand.Rand, nodes, jitter int) *network.Network {
	var warp, abs, hat builder
	var index [2]linear.Form
	for axis := range index {
		var sum linear.Sum
		at, slope := rat.Zero, rat.Zero
		for i := 1; i < nodes; i++ {
			next := rat.Min(rat.New(int64(100*i+r.IntN(jitter)), int64(100*(nodes-1))), rat.One)
			steeper := next.Sub(at).Inv()
			if !steeper.Equal(slope) {
				sum.Add(steeper.Sub(slope), warp.relu(linear.Variable(axis).Shift(at.Neg())))
			}
			at, slope = next, steeper
		}
		index[axis] = sum.Form()
	}
	var distance [3][]linear.Form
	for k, f := range []linear.Form{index[0], index[1], index[0].Sub(index[1]).Shift(rat.Int(int64(nodes - 1)))} {
		for i := range nodes + k/2*(nodes-1) {
			distance[k] = append(distance[k], abs.abs(f.Shift(rat.Int(-int64(i)))))
		}
	}
	var out linear.Sum
	for i := range nodes {
		for j := range nodes {
			total := distance[0][i].Add(distance[1][j]).Add(distance[2][i-j+nodes-1])
			out.Add(rat.New(1000+r.Int64N(1000), 1000), hat.relu(total.Scale(rat.New(-1, 2)).Shift(rat.One)))
		}
	}
	return network.New(2, []network.Layer{warp.Forms, abs.Forms, hat.Forms, {out.Form()}})
}

// odd returns a small network that mixes zeros, exact weights, repeated and
// opposite rows, skip connections, and magnitudes up to 2^±spread.
func odd(r *rand.Rand, inputs, spread int) *network.Network {
	weight := func() rat.Rat {
		w := []rat.Rat{rat.Zero, rat.One, rat.Int(-1), number(r, 1), number(r, 1)}[r.IntN(5)]
		if r.IntN(4) == 0 {
			return w.Mul(rat.Pow2(r.IntN(2*spread+1) - spread))
		}
		return w
	}
	form := func(n int) linear.Form {
		coefs := make([]rat.Rat, n)
		for i := range coefs {
			coefs[i] = weight()
		}
		return linear.FromDense(coefs, weight())
	}
	layers, width := make([]network.Layer, 1+r.IntN(5)), inputs
	for l := range layers {
		for i := range 1 + r.IntN(6) {
			f := form(width)
			if i > 0 && r.IntN(3) == 0 {
				f = layers[l][r.IntN(i)].Scale(weight())
			}
			layers[l] = append(layers[l], f)
		}
		width = len(layers[l])
	}
	n := network.New(inputs, layers)
	if r.IntN(3) == 0 {
		for range width {
			n.Skip = append(n.Skip, form(inputs).Linear())
		}
	}
	return n
}

func oddBox(r *rand.Rand, inputs, spread int) interval.Box {
	box := make(interval.Box, inputs)
	for i := range box {
		scale := rat.Pow2(r.IntN(2*spread+1) - spread)
		lo := number(r, 1)
		width := []rat.Rat{rat.Zero, rat.New(1, 1e7), rat.New(1, 10), rat.Int(3), rat.Int(3)}[r.IntN(5)]
		box[i] = interval.Between(lo, lo.Add(width)).Scale(scale)
	}
	return box
}
