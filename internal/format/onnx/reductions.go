package onnx

import (
	"errors"
	"slices"

	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/function/circuit"
	"github.com/hinge-relu/hinge/internal/function/circuitops"
)

// reducer makes one value of several.
type reducer func(n *node, values []linear.Form) (linear.Form, error)

func sumOf(_ *node, values []linear.Form) (linear.Form, error) {
	var total linear.Sum
	for _, f := range values {
		total.Add(rat.One, f)
	}
	return total.Form(), nil
}

func meanOf(n *node, values []linear.Form) (linear.Form, error) {
	if len(values) == 0 {
		return linear.Form{}, errors.New("there are no values to take the mean of")
	}
	total, _ := sumOf(n, values)
	return n.divide(total, linear.Constant(rat.Int(int64(len(values)))))
}

func maxOf(n *node, values []linear.Form) (linear.Form, error) {
	return n.extremumOf(circuit.Max, values, n.element().lowest), nil
}

func minOf(n *node, values []linear.Form) (linear.Form, error) {
	return n.extremumOf(circuit.Min, values, n.element().highest), nil
}

// extremumOf gives the end of an integer type's range for no values.
func (n *node) extremumOf(op circuit.Op, values []linear.Form, end rat.Rat) linear.Form {
	if len(values) == 0 && n.element().integer {
		return linear.Constant(end)
	}
	return n.extremum(op, values...)
}

func l1NormOf(n *node, values []linear.Form) (linear.Form, error) {
	var total linear.Sum
	for _, f := range values {
		total.Add(rat.One, circuitops.Abs(n.circuit, f))
	}
	return total.Form(), nil
}

func productOf(n *node, values []linear.Form) (_ linear.Form, err error) {
	total := linear.Constant(rat.One)
	for _, f := range values {
		if total, err = n.times(total, f); err != nil {
			return total, err
		}
		if err = n.budget.keep(total); err != nil {
			return total, err
		}
	}
	return total, nil
}

// across returns the operator that reduces corresponding elements of its arguments.
func across(f reducer) func(*node) (*tensor, error) {
	return func(n *node) (*tensor, error) {
		return n.zip(func(x []linear.Form) (linear.Form, error) {
			value, err := f(n, x)
			return n.asActivation(value), err
		}, n.args...)
	}
}

// reduction returns the operator that reduces over axes. They are an attribute in old opsets and an argument
// in new ones. None means all, unless noop_with_empty_axes is set: then each element is reduced alone.
func reduction(f reducer) func(*node) (*tensor, error) {
	return func(n *node) (*tensor, error) {
		x := n.args[0]
		axes, err := axesIn(n.list("axes", 1), len(x.shape))
		if err != nil {
			return nil, err
		}
		if !n.flag("noop_with_empty_axes") && len(axes) == 0 {
			axes = upTo(len(x.shape))
		}
		return n.reduce(x, axes, n.integer("keepdims", 1) != 0, f)
	}
}

// reduce applies f to the elements of x that differ only along axes. Those axes go, or are kept with size 1.
func (n *node) reduce(x *tensor, axes []int, keep bool, f reducer) (*tensor, error) {
	steps := strides(x.shape)
	var shape, shapeSteps, group, groupSteps []int
	for axis, size := range x.shape {
		if slices.Contains(axes, axis) {
			group, groupSteps = append(group, size), append(groupSteps, steps[axis])
			if !keep {
				continue
			}
			size = 1
		}
		shape, shapeSteps = append(shape, size), append(shapeSteps, steps[axis])
	}
	return n.build(shape, func(i int) (linear.Form, error) {
		start := locate(i, shape, shapeSteps)
		values, err := n.collect(product(group), func(k int) linear.Form {
			return x.at(start + locate(k, group, groupSteps))
		})
		if err != nil {
			return linear.Form{}, err
		}
		return f(n, values)
	})
}

// collect returns count values, and pays for one pass over their terms.
func (g *graph) collect(count int, at func(k int) linear.Form) ([]linear.Form, error) {
	if err := g.budget.borrow(count); err != nil {
		return nil, err
	}
	values, terms := make([]linear.Form, count), 0
	for k := range values {
		values[k] = at(k)
		terms += len(values[k].Terms)
	}
	return values, g.budget.work(terms)
}

// lineMap makes a new line of a line, which it may overwrite.
type lineMap func(line []linear.Form) ([]linear.Form, error)

// mapLines replaces each line of x along an axis by one of the given length.
func (g *graph) mapLines(x *tensor, axis, length int, f lineMap) (*tensor, error) {
	size, inner := x.shape[axis], product(x.shape[axis+1:])
	var results [][]linear.Form // for the lines that share their coordinates before the axis
	return g.build(resized(x.shape, axis, length), func(i int) (linear.Form, error) {
		outer, place := i/inner/length, i/inner%length
		if place == 0 {
			line, err := g.collect(size, func(k int) linear.Form { return x.at((outer*size+k)*inner + i%inner) })
			if err == nil {
				line, err = f(line)
			}
			if err != nil {
				return linear.Form{}, err
			}
			results = append(results[:i%inner], line)
		}
		return results[i%inner][place], nil
	})
}

// running returns the operator that reduces the values so far along an axis.
func running(f reducer) func(*node) (*tensor, error) {
	return func(n *node) (*tensor, error) {
		x, exclusive, reverse := n.args[0], n.flag("exclusive"), n.flag("reverse")
		axis, err := axisIn(n.single(n.args[1], "axis"), len(x.shape))
		if err != nil {
			return nil, err
		}
		places := slices.All[[]linear.Form]
		if reverse {
			places = slices.Backward[[]linear.Form]
		}
		return n.mapLines(x, axis, x.shape[axis], func(line []linear.Form) ([]linear.Form, error) {
			total, _ := f(n, nil) // 0 or 1
			for k, value := range places(line) {
				next, err := f(n, []linear.Form{total, value})
				if err == nil {
					err = n.budget.keep(next)
				}
				if err != nil {
					return nil, err
				}
				line[k] = next
				if exclusive {
					line[k] = total
				}
				total = next
			}
			return line, nil
		})
	}
}
