package floaterror

import (
	"math"
	"slices"

	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/function/network"
)

// term is one weight of a row.
type term struct {
	weight
	unit   int32
	rounds bool // the twin's product with it may be inexact
}

// row is the argument of one neuron, or an output.
type row struct {
	unit  int32
	bias  weight
	terms []term          // ascending by unit
	given *interval.Float // if not nil, the residual, and the weights are the reference's alone
}

// model is a reference network and its twin. Units are numbered throughout,
// inputs first and outputs last, so a skip connection is an ordinary term.
type model struct {
	inputs    int
	layers    [][]*row
	first     []int     // the first unit of the inputs and of each layer, then the number of units
	size      int       // rows and terms
	format    *format   // the twin's arithmetic; nil if it is exact
	inputErr  []float64 // if not nil, the errors that the inputs arrive with
	identical bool      // the twin is the reference
}

// newModel returns a model of the shape of n whose rows are still empty.
func newModel(n *network.Network) *model {
	m := &model{inputs: len(n.Inputs), first: []int{0, len(n.Inputs)}}
	for l, layer := range n.Layers {
		rows, pointers := make([]row, len(layer)), make([]*row, len(layer))
		for i := range rows {
			rows[i].unit = int32(m.first[l+1] + i)
			pointers[i] = &rows[i]
		}
		m.layers = append(m.layers, pointers)
		m.first = append(m.first, m.first[l+1]+len(layer))
		m.size += len(layer)
	}
	return m
}

func (m *model) outputs() []*row { return m.layers[len(m.layers)-1] }

// hasSkip reports whether an output reads an input.
func (m *model) hasSkip() bool {
	return slices.ContainsFunc(m.outputs(), func(r *row) bool {
		return len(r.terms) > 0 && int(r.terms[0].unit) < m.inputs
	})
}

// storedModel returns s.Exact with, for its twin, s run in floats.
func storedModel(s *network.Stored) *model {
	m := newModel(s.Exact)
	m.format = formatOf(s.Dtype)
	fill := func(rows []*row, exact network.Layer, stored *network.Matrix, first int) {
		for i, r := range rows {
			r.bias = m.format.stored(exact[i].Const, stored.Bias[i])
			r.terms = slices.Grow(r.terms, len(exact[i].Terms))
			for k, t := range exact[i].Terms {
				w := stored.Weight[stored.Start[i]+k]
				r.terms = append(r.terms, term{m.format.stored(t.Coef, w), int32(first + t.Var), !scalesExactly(w)})
			}
			m.size += len(exact[i].Terms)
		}
	}
	if s.Skip != nil {
		fill(m.outputs(), s.Exact.Skip, s.Skip, 0)
	}
	for l, rows := range m.layers {
		fill(rows, s.Exact.Layers[l], s.Layers[l], m.first[l])
	}
	return m
}

// pairModel returns a with the twin b, if they have one shape.
func pairModel(a, b *network.Network) (*model, bool) {
	sameWidth := func(p, q network.Layer) bool { return len(p) == len(q) }
	if len(a.Inputs) != len(b.Inputs) || !slices.EqualFunc(a.Layers, b.Layers, sameWidth) {
		return nil, false
	}
	m := newModel(a)
	m.identical = true
	for i, r := range m.outputs() {
		m.pairTerms(r, skipTerms(a, i), skipTerms(b, i), 0)
	}
	for l, rows := range m.layers {
		for i, r := range rows {
			f, g := a.Layers[l][i], b.Layers[l][i]
			r.bias = paired(f.Const, g.Const)
			m.identical = m.identical && r.bias.uncertainty == 0
			m.pairTerms(r, f.Terms, g.Terms, m.first[l])
		}
	}
	return m, true
}

func skipTerms(n *network.Network, output int) []linear.Term {
	if n.Skip == nil {
		return nil
	}
	return n.Skip[output].Terms
}

// pairTerms appends to r a term for each variable of f or g.
func (m *model) pairTerms(r *row, f, g []linear.Term, first int) {
	head := func(terms []linear.Term) int {
		if len(terms) == 0 {
			return math.MaxInt
		}
		return terms[0].Var
	}
	r.terms = slices.Grow(r.terms, max(len(f), len(g)))
	for len(f)+len(g) > 0 {
		v := min(head(f), head(g))
		var a, b rat.Rat
		if head(f) == v {
			a, f = f[0].Coef, f[1:]
		}
		if head(g) == v {
			b, g = g[0].Coef, g[1:]
		}
		w := paired(a, b)
		r.terms = append(r.terms, term{weight: w, unit: int32(first + v)})
		m.identical = m.identical && w.uncertainty == 0
		m.size++
	}
}
