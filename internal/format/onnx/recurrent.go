package onnx

import (
	"errors"
	"fmt"
	"slices"

	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/format/onnx/onnxpb"
)

// recurrence is a layer h = relu(W x + R h + b), unrolled over time in one or two directions.
type recurrence struct {
	*node
	x, initial                      *tensor // with time, or the direction, as the first axis
	steps, batch, features, neurons int
	limit                           []linear.Form // none, or the bound on what goes into the activation
}

// rnn reads a simple recurrent layer with the activation Relu.
func rnn(n *node) (_ *tensor, err error) {
	n.flag("output_sequence") // says in opset 1 that the first result is used
	direction, batchFirst := n.oneOf("direction", "forward", "reverse", "bidirectional"), n.flag("layout")
	activations := n.take("activations", onnxpb.AttributeProto_STRINGS).GetStrings()
	smooth := func(name []byte) bool { return string(name) != "Relu" }
	if len(activations) == 0 || slices.ContainsFunc(activations, smooth) {
		return nil, errors.New("a recurrent layer is not piecewise linear unless its activation is Relu")
	}
	backwards := map[string][]bool{"forward": {false}, "reverse": {true}, "bidirectional": {false, true}}[direction]
	r, err := n.recurrence(len(backwards), batchFirst)
	if err != nil {
		return nil, err
	}
	var histories, finals []*tensor
	for d, backward := range backwards {
		history, final, err := r.unroll(d, backward)
		if err != nil {
			return nil, err
		}
		histories, finals = append(histories, history), append(finals, final)
	}
	history, err := n.stack(histories, 1)
	if err != nil {
		return nil, err
	}
	final, err := n.stack(finals, 0)
	if err == nil && batchFirst {
		if history, err = n.permute(history, []int{2, 0, 1, 3}); err == nil {
			final, err = n.permute(final, []int{1, 0, 2})
		}
	}
	return n.several([]*tensor{history, final}, err)
}

// recurrence checks the shapes of the arguments.
func (n *node) recurrence(directions int, batchFirst bool) (_ *recurrence, err error) {
	r := &recurrence{node: n, x: n.args[0], initial: n.args[5]}
	if len(r.x.shape) != 3 || r.x.size == 0 || len(n.args[1].shape) != 3 ||
		r.initial != nil && len(r.initial.shape) != 3 {
		return nil, errors.New("the input, the weights and the initial state must have three axes")
	}
	if batchFirst {
		if r.x, err = n.permute(r.x, []int{1, 0, 2}); err == nil && r.initial != nil {
			r.initial, err = n.permute(r.initial, []int{1, 0, 2})
		}
		if err != nil {
			return nil, err
		}
	}
	r.steps, r.batch, r.features = r.x.shape[0], r.x.shape[1], r.x.shape[2]
	r.neurons = n.integer("hidden_size", n.args[1].shape[1])
	has := func(t *tensor, shape ...int) bool { return t == nil || slices.Equal(t.shape, shape) }
	if !has(n.args[1], directions, r.neurons, r.features) || !has(n.args[2], directions, r.neurons, r.neurons) ||
		!has(n.args[3], directions, 2*r.neurons) || !has(r.initial, directions, r.batch, r.neurons) {
		return nil, fmt.Errorf("the weights or the initial state do not fit %d features and %d neurons",
			r.features, r.neurons)
	}
	if slices.ContainsFunc(n.list("sequence_lens", 4), func(length int) bool { return length != r.steps }) {
		return nil, errors.New("sequences of different lengths are not supported; " +
			"export the model without packing them")
	}
	if n.has("clip") {
		r.limit = []linear.Form{linear.Constant(n.number("clip", 0))}
	}
	return r, nil
}

// unroll returns the states of one direction at all times, and the last that it computes.
func (r *recurrence) unroll(direction int, backward bool) (history, state *tensor, err error) {
	size := r.batch * r.neurons
	state = &tensor{at: func(i int) linear.Form {
		if r.initial == nil {
			return linear.Form{}
		}
		return r.initial.at(direction*size + i)
	}}
	states := make([]*tensor, r.steps)
	for step := range states {
		time := step
		if backward {
			time = r.steps - 1 - step
		}
		if state, err = r.advance(direction, time, state); err != nil {
			return nil, nil, err
		}
		state.element, state.varies = r.element(), r.varies()
		states[time] = state
	}
	history, err = r.stack(states, 0)
	return history, state, err
}

func (r *recurrence) advance(direction, time int, state *tensor) (*tensor, error) {
	weights, feedback, bias := r.args[1], r.args[2], r.args[3]
	return r.build([]int{r.batch, r.neurons}, func(i int) (_ linear.Form, err error) {
		sample, row := i/r.neurons, direction*r.neurons+i%r.neurons
		var total linear.Sum
		for k := 0; k < r.features && err == nil; k++ {
			err = r.addProduct(&total, weights.at(row*r.features+k), r.x.at((time*r.batch+sample)*r.features+k))
		}
		for k := 0; k < r.neurons && err == nil; k++ {
			err = r.addProduct(&total, feedback.at(row*r.neurons+k), state.at(sample*r.neurons+k))
		}
		if bias != nil { // one for the input and one for the state
			total.Add(rat.One, bias.at(row+direction*r.neurons))
			total.Add(rat.One, bias.at(row+(direction+1)*r.neurons))
		}
		return r.circuit.Relu(r.circuit.Min(append(slices.Clip(r.limit), total.Form())...)), err
	})
}
