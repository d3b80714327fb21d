package floaterror_test

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/function/network"
)

// machine is one way in which a device might run a stored network.
type machine struct {
	order        int // as stored, shuffled, ascending, descending, or pairwise
	fused, flush bool
	dtype        network.Dtype
	random       *rand.Rand
}

func machines(r *rand.Rand, d network.Dtype) (all []machine) {
	for i := range 20 {
		all = append(all, machine{i % 5, i/5%2 == 1, i/10 == 1, d, r})
	}
	return all
}

func (m machine) round(x float64) float64 {
	normal := 0x1p-1022
	if m.dtype == network.Float32 {
		x, normal = float64(float32(x)), 0x1p-126
	}
	if m.flush && math.Abs(x) < normal {
		return 0
	}
	return x
}

type product struct{ w, x float64 }

func (m machine) sum(terms []product) (total float64) {
	if half := len(terms) / 2; m.order == 4 && half > 1 {
		return m.round(m.sum(terms[:half]) + m.sum(terms[half:]))
	}
	for _, t := range terms {
		if m.fused {
			total = m.round(math.FMA(t.w, t.x, total))
		} else {
			total = m.round(total + m.round(float64(t.w*t.x)))
		}
	}
	return total
}

func (m machine) run(s *network.Stored, x []rat.Rat) []float64 {
	inputs := make([]float64, len(x))
	for i := range x {
		inputs[i] = m.round(m.dtype.Round(x[i]))
	}
	products := func(terms []product, layer *network.Matrix, i int, values []float64) []product {
		for k := layer.Start[i]; k < layer.Start[i+1]; k++ {
			terms = append(terms, product{m.round(layer.Weight[k]), values[layer.Column[k]]})
		}
		return terms
	}
	values := inputs
	for l, layer := range s.Layers {
		next, last := make([]float64, len(layer.Bias)), l == len(s.Layers)-1
		for i := range next {
			terms := products([]product{{m.round(layer.Bias[i]), 1}}, layer, i, values)
			if last && s.Skip != nil {
				terms = products(terms, s.Skip, i, inputs)
			}
			switch m.order {
			case 1:
				m.random.Shuffle(len(terms), func(a, b int) { terms[a], terms[b] = terms[b], terms[a] })
			case 2, 3:
				slices.SortFunc(terms, func(a,
					b product) int {
					return (5 - 2*m.order) * cmp.Compare(a.w*a.x, b.w*b.x)
				})
			}
			if next[i] = m.sum(terms); !last {
				next[i] = max(next[i], 0)
			}
		}
		values = next
	}
	return values
}

// point returns a point of box, often on its faces, and seldom one that floats hold.
func point(r *rand.Rand, box interval.Box) []rat.Rat {
	x := make([]rat.Rat, len(box))
	for i, side := range box {
		t := rat.New(min(max(r.Int64N(14000)-2000, 0), 9973), 9973)
		x[i] = side.Lo.Add(side.Hi.Sub(side.Lo).Mul(t))
	}
	return x
}
