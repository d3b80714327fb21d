package floaterror

import (
	"slices"

	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/intervalops"
)

// fromRelays returns the model that remains when m is cut before its second layer, and
// its box, if that layer reads a much wider first layer through no more
// functionals than m has inputs. A grid's network does: they are the indices
// along the axes. In terms of those, boxes are cheap to bound and few hats
// are on in each, however uneven the axes are.
//
// The functionals become the inputs, with the ranges and errors that a pass over
// box finds for them, and the rows keep the residuals that they had in it.
func (p *pass) fromRelays(box []interval.Float) (*model, []interval.Float, bool) {
	const evenHinges = 4 // an axis with so few is nearly even, and splitting the inputs does as well
	if len(p.layers) < 4 || p.dim == 0 || len(p.layers[0]) <= evenHinges*p.inputs || p.hasSkip() {
		return nil, nil, false
	}
	defer p.reset(p.layers[:2])
	p.run(p.layers[:2], box, quick)
	if p.finished < 2 {
		return nil, nil, false
	}
	mix := newMixer(p)
	var basis []functional
	second := make([]*row, len(p.layers[1]))
	for i, r := range p.layers[1] {
		// Elimination on last entries. Each step's rounding is left over in rest.
		mix.add(1, p.functional(r))
		f, rest := mix.take()
		second[i] = &row{bias: weight{value: r.bias.value}}
		for len(f) > 0 {
			k := slices.IndexFunc(basis, func(b functional) bool { return b.last().unit == f.last().unit })
			if k < 0 {
				k = len(basis)
				basis = append(basis, f)
				if k == p.inputs {
					return nil, nil, false
				}
			}
			c, pivot := f.last().coef/basis[k].last().coef, f.last().unit
			var lost estimate
			f, lost = mix.mix(f, -c, basis[k])
			if len(f) > 0 && f.last().unit == pivot {
				return nil, nil, false
			}
			rest = rest.plus(lost)
			second[i].terms = append(second[i].terms, term{weight: weight{value: c}, unit: int32(k)})
		}
		slices.SortFunc(second[i].terms, func(a, b term) int { return int(a.unit - b.unit) })
		// The rest is there in both networks, so it counts twice in their difference.
		spread := 2 * rest.Magnitude()
		given := intervalops.WithZero(p.units[r.unit].residual).Add(symmetric(spread))
		second[i].given = &given
	}
	m := p.above(len(basis), second)
	inputs := make([]interval.Float, len(basis))
	for k, f := range basis {
		e := p.termwise(f)
		inputs[k] = e.Float
		m.inputErr = append(m.inputErr, e.err)
	}
	return m, inputs, len(basis) > 0
}

// above returns m with the given rows, over the given number of inputs, in
// place of its first two layers.
func (m *model) above(inputs int, rows []*row) *model {
	offset := int32(m.first[2] - inputs)
	upper := &model{inputs: inputs, layers: [][]*row{rows}, first: []int{0}, format: m.format}
	for _, first := range m.first[2:] {
		upper.first = append(upper.first, first-int(offset))
	}
	for i, r := range rows {
		r.unit = int32(inputs + i)
		upper.size += 1 + len(r.terms)
	}
	for _, layer := range m.layers[2:] {
		moved := make([]*row, len(layer))
		for i, r := range layer {
			moved[i] = &row{unit: r.unit - offset, bias: r.bias, terms: slices.Clone(r.terms)}
			for k := range r.terms {
				moved[i].terms[k].unit -= offset
			}
			upper.size += 1 + len(r.terms)
		}
		upper.layers = append(upper.layers, moved)
	}
	return upper
}
