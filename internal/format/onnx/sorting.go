package onnx

import (
	"fmt"
	"slices"

	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/function/circuit"
	"github.com/hinge-relu/hinge/internal/function/circuitops"
)

// topK returns the k largest or smallest values along an axis, in order. Only constants have indices too.
func topK(n *node) (*tensor, error) {
	n.integer("sorted", 1) // any order will do otherwise, so this one does
	x, k, first := n.args[0], n.integer("k", -1), circuit.Max
	if n.args[1] != nil {
		k = n.single(n.args[1], "k")
	}
	if n.integer("largest", 1) == 0 {
		first = circuit.Min
	}
	axis, err := axisIn(n.integer("axis", -1), len(x.shape))
	if err != nil {
		return nil, err
	}
	if k < 0 || k > x.shape[axis] {
		return nil, fmt.Errorf("k is %d, but the axis has size %d (a symbolic axis has size 1)", k, x.shape[axis])
	}
	if !x.varies {
		indices, err := n.mapLines(x, axis, k, func(line []linear.Form) ([]linear.Form, error) {
			return wholeNumbers(ranking(line, first)), nil
		})
		if err != nil {
			return nil, err
		}
		indices.element, n.later = int64Type(), []*tensor{indices}
	}
	n.hasSpareGates = n.hasSpareGates || x.varies
	return n.mapLines(x, axis, k, func(line []linear.Form) ([]linear.Form, error) {
		if k == 1 {
			return []linear.Form{n.circuit.Apply(first, line...)}, nil
		}
		return line, n.sort(line, first)
	})
}

// sort puts values in order by Batcher's odd-even merges. Each exchange is a maximum and a minimum.
func (g *graph) sort(values []linear.Form, first circuit.Op) error {
	for run := 1; run < len(values); run *= 2 {
		for gap := run; gap > 0; gap /= 2 {
			if err := g.budget.reserve(len(values)); err != nil {
				return err
			}
			for start := gap % run; start+gap < len(values); start += 2 * gap {
				for i := start; i < start+gap && i+gap < len(values); i++ {
					if i/(2*run) == (i+gap)/(2*run) {
						a, b := values[i], values[i+gap]
						values[i] = g.circuit.Apply(first, a, b)
						values[i+gap] = g.circuit.Apply(circuitops.Dual(first), a, b)
					}
				}
			}
		}
	}
	return nil
}

// ranking returns the places of constants, from the one that op picks onwards. Of equal ones the earlier comes first.
func ranking(constants []linear.Form, op circuit.Op) []int {
	places := upTo(len(constants))
	slices.SortStableFunc(places, func(i, j int) int {
		return op.Sense().Sign() * constants[j].Const.Cmp(constants[i].Const)
	})
	return places
}

func wholeNumbers(list []int) []linear.Form {
	forms := make([]linear.Form, len(list))
	for i, x := range list {
		forms[i] = wholeNumber(x)
	}
	return forms
}

func wholeNumber(x int) linear.Form { return linear.Constant(rat.Int(int64(x))) }

// argExtremum returns ArgMax or ArgMin, of constants.
func argExtremum(op circuit.Op) func(*node) (*tensor, error) {
	return func(n *node) (*tensor, error) {
		x, last := n.args[0], n.flag("select_last_index")
		axis, err := axisIn(n.integer("axis", 0), len(x.shape))
		if err != nil {
			return nil, err
		}
		if x.shape[axis] == 0 {
			return nil, fmt.Errorf("axis %d is empty, so no index can be chosen", axis)
		}
		n.resultType = int64Type()
		keep := n.integer("keepdims", 1) != 0
		return n.reduce(x, []int{axis}, keep, func(_ *node, line []linear.Form) (linear.Form, error) {
			if last {
				return wholeNumber(ranking(line, circuitops.Dual(op))[len(line)-1]), nil
			}
			return wholeNumber(ranking(line, op)[0]), nil
		})
	}
}
