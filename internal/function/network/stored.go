package network

import (
	"math"

	"github.com/hinge-relu/hinge/internal/exact/literal"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/exact/ratops"
	"github.com/hinge-relu/hinge/internal/fault"
)

// Dtype is a floating-point format.
type Dtype int

// The formats in which weights are stored.
const (
	Float32 Dtype = iota
	Float64
)

func (d Dtype) String() string { return [...]string{"float32", "float64"}[d] }

// Round returns the number of type d nearest to x, or ±Inf.
func (d Dtype) Round(x rat.Rat) float64 {
	if d == Float32 {
		return float64(ratops.Float32(x))
	}
	return x.Float64()
}

// Matrix is a layer in floats, by sparse rows. Unit i has the weights
// Weight[Start[i]:Start[i+1]], on the columns Column[Start[i]:Start[i+1]]: one
// for each term of the exact unit, even if it rounded to 0.
type Matrix struct {
	Columns int
	Start   []int
	Column  []int32
	Weight  []float64
	Bias    []float64
}

// Dense returns the weights row by row, zeros included.
func (m *Matrix) Dense() []float64 {
	dense := make([]float64, len(m.Bias)*m.Columns)
	for i := range m.Bias {
		for k := m.Start[i]; k < m.Start[i+1]; k++ {
			dense[i*m.Columns+int(m.Column[k])] = m.Weight[k]
		}
	}
	return dense
}

// Stored is a network with every weight rounded to Dtype.
type Stored struct {
	Exact  *Network // what was rounded, with the names and the domain
	Dtype  Dtype
	Layers []*Matrix
	Skip   *Matrix // nil if there is none; its biases are 0
}

// Store rounds n to d. A weight that overflows is an error.
func (n *Network) Store(d Dtype) (*Stored, error) {
	s := &Stored{Exact: n, Dtype: d}
	for l, layer := range n.Layers {
		m, err := storeLayer(layer, l, n.FanIn(l), d)
		if err != nil {
			return nil, err
		}
		s.Layers = append(s.Layers, m)
	}
	var err error
	if n.Skip != nil {
		s.Skip, err = storeLayer(n.Skip, len(n.Layers)-1, len(n.Inputs), d)
	}
	return s, err
}

func storeLayer(layer Layer, l, columns int, d Dtype) (m *Matrix, err error) {
	size := 0
	for _, unit := range layer {
		size += len(unit.Terms)
	}
	m = &Matrix{
		Columns: columns,
		Start:   make([]int, 1, len(layer)+1),
		Column:  make([]int32, 0, size),
		Weight:  make([]float64, 0, size),
		Bias:    make([]float64, 0, len(layer)),
	}
	round := func(x rat.Rat) float64 {
		f := d.Round(x)
		if math.IsInf(f, 0) && err == nil {
			remedy := [...]string{"use --dtype float64, rescale the data,", "rescale the data"}[d]
			err = fault.Inputf("layer %d, unit %d: the weight %s overflows %s; %s or write exact .json",
				l+1, len(m.Bias)+1, literal.Brief(x), d, remedy)
		}
		return f
	}
	for _, unit := range layer {
		for _, t := range unit.Terms {
			m.Column = append(m.Column, int32(t.Var))
			m.Weight = append(m.Weight, round(t.Coef))
		}
		m.Start = append(m.Start, len(m.Weight))
		m.Bias = append(m.Bias, round(unit.Const))
	}
	return m, err
}
