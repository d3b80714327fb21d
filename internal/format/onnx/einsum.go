package onnx

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/rat"
)

// A label is a letter of an equation. The axes under "..." get the labels -1, -2, ... from the back.
type label = rune

// einsum sums products of elements, in each of which at most one factor may depend on the inputs.
func einsum(n *node) (*tensor, error) {
	equation := strings.ReplaceAll(n.text("equation"), " ", "")
	operands, result, err := parseEinsum(equation, n.args)
	if err != nil {
		return nil, fmt.Errorf("the equation %q: %w", equation, err)
	}
	sizes, err := labelSizes(operands, n.args)
	if err != nil {
		return nil, err
	}
	summed := slices.DeleteFunc(slices.Sorted(maps.Keys(sizes)), func(l label) bool {
		return slices.Contains(result, l)
	})
	var space []int // the axes of the result, then those that are summed over
	steps := make([][]int, len(operands))
	for _, l := range slices.Concat(result, summed) {
		space = append(space, sizes[l])
		for j, t := range n.args {
			steps[j] = append(steps[j], stepOf(l, operands[j], t.shape))
		}
	}
	if _, err := sizeOf(space); err != nil {
		return nil, err
	}
	terms := product(space[len(result):])
	return n.build(slices.Clip(space[:len(result)]), func(i int) (_ linear.Form, err error) {
		var total linear.Sum
		for position := i * terms; position < (i+1)*terms && err == nil; position++ {
			factor := linear.Constant(rat.One)
			for j := 1; j < len(n.args) && err == nil; j++ {
				factor, err = n.times(factor, n.args[j].at(locate(position, space, steps[j])))
			}
			if err == nil {
				err = n.addProduct(&total, factor, n.args[0].at(locate(position, space, steps[0])))
			}
			err = cmp.Or(err, n.budget.work(len(n.args)*(1+factor.Const.Bits()/256)))
		}
		return total.Form(), err
	})
}

// stepOf returns how far one moves in a tensor when a label grows by 1. A repeated label walks a diagonal.
func stepOf(l label, labels []label, shape []int) (step int) {
	for axis, distance := range stretched(shape, len(shape)) {
		if labels[axis] == l {
			step += distance
		}
	}
	return step
}

func labelSizes(operands [][]label, args []*tensor) (map[label]int, error) {
	sizes := map[label]int{}
	for j, labels := range operands {
		for axis, l := range labels {
			size, seen := sizes[l]
			switch own := args[j].shape[axis]; {
			case !seen || size == 1:
				sizes[l] = own
			case own != 1 && own != size:
				return nil, fmt.Errorf("axes of the sizes %d and %d share a label (a symbolic axis has size 1)",
					size, own)
			}
		}
	}
	return sizes, nil
}

// parseEinsum returns a label for each axis of each operand, and of the result. Without "->",
// the result has the axes of "..." and then the letters that occur once, in alphabetical order.
func parseEinsum(equation string, args []*tensor) (operands [][]label, result []label, err error) {
	left, right, explicit := strings.Cut(equation, "->")
	terms := strings.Split(left, ",")
	if len(terms) != len(args) {
		return nil, nil, fmt.Errorf("it has %d terms for %d arguments", len(terms), len(args))
	}
	uses, hidden := map[label]int{}, 0
	for j, term := range terms {
		rank := len(args[j].shape)
		unnamed := max(rank-len(strings.Replace(term, "...", "", 1)), 0)
		labels, err := labelsOf(term, unnamed)
		if err != nil {
			return nil, nil, err
		}
		if len(labels) != rank {
			return nil, nil, fmt.Errorf("the term %q does not fit the shape %v", term, args[j].shape)
		}
		for _, l := range labels {
			uses[l]++
		}
		operands, hidden = append(operands, labels), max(hidden, unnamed)
	}
	if !explicit {
		return operands, slices.DeleteFunc(slices.Sorted(maps.Keys(uses)), func(l label) bool {
			return l > 0 && uses[l] > 1
		}), nil
	}
	result, err = labelsOf(right, hidden)
	for i, l := range result {
		if uses[l] == 0 || slices.Contains(result[:i], l) {
			return nil, nil, fmt.Errorf("the label %q of the result is repeated, or is in no term", l)
		}
	}
	return operands, result, err
}

// labelsOf reads a term whose "...", if it has one, stands for so many axes.
func labelsOf(term string, unnamed int) ([]label, error) {
	before, after, hasEllipsis := strings.Cut(term, "...")
	if strings.ContainsFunc(before+after, func(r rune) bool { return r > unicode.MaxASCII || !unicode.IsLetter(r) }) {
		return nil, fmt.Errorf("the term %q may hold only letters and one \"...\"", term)
	}
	labels := []label(before)
	for k := unnamed; hasEllipsis && k > 0; k-- {
		labels = append(labels, label(-k))
	}
	return append(labels, []label(after)...), nil
}
