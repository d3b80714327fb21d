package onnx

import (
	"errors"
	"fmt"
	"slices"

	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/format/onnx/onnxpb"
)

// recurrence is a recurrent layer, unrolled over time in one or two directions.
type recurrence struct {
	*node
	cell
	x                               *tensor   // with time as the first axis
	initial                         []*tensor // by state, with the direction as the first axis; nil for zeros
	steps, batch, features, neurons int
	limit                           []linear.Form // none, or the bound on what goes into the activation
	resetsLast                      bool          // a GRU's reset gate acts after the weights
}

// Where the optional arguments stand.
const (
	biasArgument     = 3
	lengthsArgument  = 4
	initialArgument  = 5 // of the first state; that of the second follows
	peepholeArgument = 7
)

// recurrent returns the operator whose results are the first state at all times, and then each state at the end.
func recurrent(c cell) func(*node) (*tensor, error) {
	return func(n *node) (*tensor, error) {
		n.flag("output_sequence") // says in opset 1 that the first result is used
		direction, batchFirst := n.oneOf("direction", "forward", "reverse", "bidirectional"), n.flag("layout")
		backwards := map[string][]bool{"forward": {false}, "reverse": {true}, "bidirectional": {false, true}}[direction]
		r, err := n.recurrence(c, len(backwards), batchFirst)
		if err != nil {
			return nil, err
		}
		byDirection := make([][]*tensor, 1+c.states) // for each result
		for d, backward := range backwards {
			own, err := r.unroll(d, backward)
			if err != nil {
				return nil, err
			}
			for k, t := range own {
				byDirection[k] = append(byDirection[k], t)
			}
		}
		return n.several(r.join(byDirection, batchFirst))
	}
}

// join stacks the directions of each result.
func (r *recurrence) join(byDirection [][]*tensor, batchFirst bool) (results []*tensor, _ error) {
	for k, parts := range byDirection {
		axis, order := 0, []int{1, 0, 2}
		if k == 0 { // the history has time as its first axis
			axis, order = 1, []int{2, 0, 1, 3}
		}
		t, err := r.stack(parts, axis)
		if err == nil && batchFirst {
			t, err = r.permute(t, order)
		}
		if err != nil {
			return nil, err
		}
		results = append(results, t)
	}
	return results, nil
}

// recurrence checks the shapes of the arguments, and reads the attributes.
func (n *node) recurrence(c cell, directions int, batchFirst bool) (_ *recurrence, err error) {
	sequences := append([]*tensor{n.args[0]}, n.args[initialArgument:][:c.states]...)
	notThreeAxes := func(t *tensor) bool { return t != nil && len(t.shape) != 3 }
	if n.args[0].size == 0 || notThreeAxes(n.args[1]) || slices.ContainsFunc(sequences, notThreeAxes) {
		return nil, errors.New("the input, the weights and the initial state must have three axes")
	}
	for k, t := range sequences {
		if t == nil || !batchFirst {
			continue
		}
		if sequences[k], err = n.permute(t, []int{1, 0, 2}); err != nil {
			return nil, err
		}
	}
	r := &recurrence{node: n, cell: c, x: sequences[0], initial: sequences[1:]}
	r.steps, r.batch, r.features = r.x.shape[0], r.x.shape[1], r.x.shape[2]
	r.neurons = n.integer("hidden_size", n.args[1].shape[1]/c.blocks)
	if !r.shapesFit(directions) {
		return nil, fmt.Errorf("the weights or the initial state do not fit %d features and %d neurons",
			r.features, r.neurons)
	}
	if slices.ContainsFunc(n.list("sequence_lens", lengthsArgument), func(length int) bool { return length != r.steps }) {
		return nil, errors.New("sequences of different lengths are not supported; " +
			"export the model without packing them")
	}
	return r, r.readOptions()
}

func (r *recurrence) shapesFit(directions int) bool {
	has := func(t *tensor, shape ...int) bool { return t == nil || slices.Equal(t.shape, shape) }
	for _, t := range r.initial {
		if !has(t, directions, r.batch, r.neurons) {
			return false
		}
	}
	rows := r.blocks * r.neurons
	return has(r.args[1], directions, rows, r.features) && has(r.args[2], directions, rows, r.neurons) &&
		has(r.args[biasArgument], directions, 2*rows) &&
		(len(r.args) <= peepholeArgument || has(r.args[peepholeArgument], directions, 3*r.neurons))
}

func (r *recurrence) readOptions() error {
	names := r.take("activations", onnxpb.AttributeProto_STRINGS).GetStrings()
	if len(names) > 0 {
		r.activations = nil
	}
	for _, name := range names {
		if !slices.Contains([]string{"Relu", "Tanh", "Sigmoid"}, string(name)) {
			return fmt.Errorf("the activation %q is not supported; use Relu, Tanh or Sigmoid", name)
		}
		r.activations = append(r.activations, string(name))
	}
	if len(r.activations)%r.perDirection != 0 {
		return fmt.Errorf("there must be %d activations for each direction", r.perDirection)
	}
	r.resetsLast = r.flag("linear_before_reset")
	if r.flag("input_forget") {
		return errors.New("coupled input and forget gates are not supported")
	}
	if !r.has("clip") {
		return nil
	}
	if r.blocks > 1 || slices.ContainsFunc(r.activations, func(name string) bool { return name != "Relu" }) {
		return errors.New(`the attribute "clip" is supported only in an RNN with Relu`)
	}
	r.limit = []linear.Form{linear.Constant(r.number("clip", 0))}
	return nil
}

// unroll returns the first state of one direction at all times, and then each state as it is computed last.
func (r *recurrence) unroll(direction int, backward bool) ([]*tensor, error) {
	size := r.batch * r.neurons
	if err := r.budget.reserve(size * r.states); err != nil {
		return nil, err
	}
	states := make([][]linear.Form, r.states)
	for k, initial := range r.initial {
		states[k] = make([]linear.Form, size)
		for i := 0; initial != nil && i < size; i++ {
			states[k][i] = initial.at(direction*size + i)
		}
	}
	history := make([]*tensor, r.steps)
	for step := range history {
		time := step
		if backward {
			time = r.steps - 1 - step
		}
		var err error
		if states, err = r.advance(direction, time, states); err != nil {
			return nil, err
		}
		if history[time], err = r.asTensor(states[0]); err != nil {
			return nil, err
		}
	}
	all, err := r.stack(history, 0)
	results := append([]*tensor{all}, make([]*tensor, r.states)...)
	for k := 0; k < r.states && err == nil; k++ {
		results[1+k], err = r.asTensor(states[k])
	}
	return results, err
}

// advance returns the states of all samples after one time step.
func (r *recurrence) advance(direction, time int, states [][]linear.Form) ([][]linear.Form, error) {
	next := make([][]linear.Form, r.states)
	for sample := range r.batch {
		m := &moment{recurrence: r, direction: direction, first: (time*r.batch + sample) * r.features}
		for _, state := range states {
			m.before = append(m.before, state[sample*r.neurons:][:r.neurons])
		}
		for k, state := range r.step(m) {
			next[k] = append(next[k], state...)
		}
		if m.failure != nil {
			return nil, m.failure
		}
	}
	return next, nil
}

func (r *recurrence) asTensor(state []linear.Form) (*tensor, error) {
	t, err := r.build([]int{r.batch, r.neurons}, func(i int) (linear.Form, error) { return state[i], nil })
	if err != nil {
		return nil, err
	}
	t.element, t.varies = r.element(), r.varies()
	return t, nil
}
