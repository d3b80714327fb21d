package onnx

import (
	"slices"

	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/function/circuit"
)

// cell is what a kind of recurrent layer does in one time step.
type cell struct {
	blocks       int      // of rows in the weights, one for each gate
	states       int      // that pass to the next step
	perDirection int      // the number of activations
	activations  []string // for one direction, or for each
	step         func(*moment) [][]linear.Form
}

var (
	simpleCell = cell{1, 1, 1, []string{"Tanh"}, (*moment).simple}
	gruCell    = cell{3, 1, 2, []string{"Sigmoid", "Tanh"}, (*moment).gru}
	lstmCell   = cell{4, 2, 3, []string{"Sigmoid", "Tanh", "Tanh"}, (*moment).lstm}
)

// moment is one time step of one sample in one direction. Once it has a failure, its results mean nothing.
type moment struct {
	*recurrence
	direction int
	first     int             // the position in x of its first feature
	before    [][]linear.Form // the states
	failure   error
}

// simple is h = f(W x + R h + b).
func (m *moment) simple() [][]linear.Form {
	hidden := make([]linear.Form, m.neurons)
	for i := range hidden {
		hidden[i] = m.unit(0, m.argument(0, i))
	}
	return [][]linear.Form{hidden}
}

// gru is h = n + z (h - n), where z is the update gate, and the candidate n reads h through the reset gate.
func (m *moment) gru() [][]linear.Form {
	const updateBlock, resetBlock, candidateBlock = 0, 1, 2
	before := m.before[0]
	resets, kept := make([]linear.Form, m.neurons), make([]linear.Form, m.neurons)
	for i := range resets {
		resets[i] = m.unit(0, m.argument(resetBlock, i))
		if !m.resetsLast {
			kept[i] = m.multiply(resets[i], before[i])
		}
	}
	hidden := make([]linear.Form, m.neurons)
	for i := range hidden {
		feedback := m.fromState(candidateBlock, i, kept)
		if m.resetsLast {
			feedback = m.multiply(resets[i], m.fromState(candidateBlock, i, before))
		}
		candidate := m.unit(1, m.fromInput(candidateBlock, i).Add(feedback))
		update := m.unit(0, m.argument(updateBlock, i))
		hidden[i] = candidate.Add(m.multiply(update, before[i].Sub(candidate)))
	}
	return [][]linear.Form{hidden}
}

// lstm is c = f c + i n and h = o tanh(c), with the input, output and forget gates, and the candidate n.
func (m *moment) lstm() [][]linear.Form {
	const inputBlock, outputBlock, forgetBlock, candidateBlock = 0, 1, 2, 3
	gate := func(block, i int, memory linear.Form) linear.Form {
		u := m.argument(block, i)
		if peepholes := m.args[peepholeArgument]; peepholes != nil { // the candidate has none
			u = u.Add(m.multiply(peepholes.at((m.direction*candidateBlock+block)*m.neurons+i), memory))
		}
		return m.unit(0, u)
	}
	hidden, memory := make([]linear.Form, m.neurons), make([]linear.Form, m.neurons)
	for i, before := range m.before[1] {
		added := m.multiply(gate(inputBlock, i, before), m.unit(1, m.argument(candidateBlock, i)))
		memory[i] = added.Add(m.multiply(gate(forgetBlock, i, before), before))
		hidden[i] = m.multiply(gate(outputBlock, i, memory[i]), m.unit(2, memory[i]))
	}
	return [][]linear.Form{hidden, memory}
}

// argument returns W x + R h + b for neuron i of a block.
func (m *moment) argument(block, i int) linear.Form {
	return m.fromInput(block, i).Add(m.fromState(block, i, m.before[0]))
}

func (m *moment) fromInput(block, i int) linear.Form {
	return m.affine(0, block*m.neurons+i, m.features, func(k int) linear.Form { return m.x.at(m.first + k) })
}

func (m *moment) fromState(block, i int, state []linear.Form) linear.Form {
	return m.affine(1, block*m.neurons+i, m.neurons, func(k int) linear.Form { return state[k] })
}

// affine applies a row of the weights and biases to some values. Part 0 is for the input, and 1 for the state.
func (m *moment) affine(part, row, width int, value func(int) linear.Form) linear.Form {
	rows := m.blocks * m.neurons
	weights, bias := m.args[1+part], m.args[biasArgument]
	var total linear.Sum
	for k := 0; k < width && m.failure == nil; k++ {
		m.failure = m.addProduct(&total, weights.at((m.direction*rows+row)*width+k), value(k))
	}
	if bias != nil {
		total.Add(rat.One, bias.at((2*m.direction+part)*rows+row))
	}
	return total.Form()
}

func (m *moment) multiply(a, b linear.Form) (product linear.Form) {
	if m.failure == nil {
		product, m.failure = m.times(a, b)
	}
	return product
}

// unit applies the k-th activation of the direction.
func (m *moment) unit(k int, u linear.Form) linear.Form {
	switch m.activations[(m.direction*m.perDirection+k)%len(m.activations)] {
	case "Tanh":
		return m.gates().Apply(circuit.Tanh, u)
	case "Sigmoid":
		return m.gates().Sigmoid(u)
	}
	return m.circuit.Relu(m.circuit.Min(append(slices.Clip(m.limit), u)...))
}
