package onnx

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/linearops"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/exact/ratops"
	"github.com/hinge-relu/hinge/internal/function/circuit"
)

// lpNormOf returns the reducer for the p-norm, which is piecewise linear only for p = 1.
func lpNormOf(p rat.Rat) reducer {
	if p.IsOne() {
		return l1NormOf
	}
	return func(n *node, values []linear.Form) (linear.Form, error) {
		if p.Sign() <= 0 || slices.ContainsFunc(values, varies) {
			return linear.Form{}, fmt.Errorf("the %s-norm of values that depend on the inputs "+
				"is not piecewise linear", p)
		}
		total := rat.Zero
		for _, f := range values {
			term := n.power(f.Const.Abs(), p)
			if !isFinite(term) {
				return term, nil
			}
			total = total.Add(term.Const)
		}
		return n.power(total, p.Inv()), nil
	}
}

func squareSumOf(_ *node, constants []linear.Form) (total linear.Form, _ error) {
	for _, f := range constants {
		total.Const = total.Const.Add(ratops.Pow(f.Const, 2))
	}
	return total, nil
}

func logSumOf(n *node, constants []linear.Form) (linear.Form, error) {
	total, _ := sumOf(n, constants)
	return n.approximate(math.Log(toFloat(total))), nil
}

func logSumExpOf(n *node, constants []linear.Form) (linear.Form, error) {
	largest, rest := exponentialSum(constants)
	return n.approximate(largest + math.Log(rest)), nil
}

// exponentialSum returns the sum of the exponentials as exp(largest) rest, which does not overflow.
func exponentialSum(constants []linear.Form) (largest, rest float64) {
	largest = math.Inf(-1)
	for _, f := range constants {
		largest = max(largest, toFloat(f))
	}
	for _, f := range constants {
		rest += math.Exp(toFloat(f) - largest)
	}
	return largest, rest
}

// distribution returns Softmax or one of its kin. Before opset 13 they take all the axes from the given one on.
func distribution(f func(n *node, line []linear.Form)) func(*node) (*tensor, error) {
	return func(n *node) (*tensor, error) {
		x, axis := n.args[0], -1
		if n.opset < 13 {
			axis = 1
		}
		axis, err := axisIn(n.integer("axis", axis), len(x.shape))
		if err != nil {
			return nil, err
		}
		if n.opset < 13 {
			x, _ = x.reshaped(append(x.shape[:axis:axis], product(x.shape[axis:]))) // the size is the same
		}
		result, err := n.mapLines(x, axis, x.shape[axis], func(line []linear.Form) ([]linear.Form, error) {
			f(n, line)
			return line, nil
		})
		if err != nil {
			return nil, err
		}
		return result.reshaped(n.args[0].shape)
	}
}

func softmax(n *node, line []linear.Form) {
	largest, rest := exponentialSum(line)
	for k, f := range line {
		line[k] = n.approximate(math.Exp(toFloat(f)-largest) / rest)
	}
}

func logSoftmax(n *node, line []linear.Form) {
	largest, rest := exponentialSum(line)
	for k, f := range line {
		line[k] = n.approximate(toFloat(f) - largest - math.Log(rest))
	}
}

func hardmax(_ *node, line []linear.Form) {
	winner := ranking(line, circuit.Max)[0]
	clear(line)
	line[winner] = wholeNumber(1)
}

// lpNormalization divides by the norm along an axis, and leaves zeros as they are.
func lpNormalization(n *node) (*tensor, error) {
	x, norm := n.args[0], lpNormOf(rat.Int(int64(n.integer("p", 2))))
	axis, err := axisIn(n.integer("axis", -1), len(x.shape))
	if err != nil {
		return nil, err
	}
	norms, err := n.reduce(x, []int{axis}, true, norm)
	if err != nil {
		return nil, err
	}
	return n.zip(func(x []linear.Form) (linear.Form, error) {
		if x[1].IsZero() {
			return x[1], nil
		}
		return n.divide(x[0], x[1])
	}, x, norms)
}

// standardise returns x, less its mean over axes if centred is set, over the root of its mean square plus epsilon.
func (n *node) standardise(x *tensor, axes []int, centred bool, epsilon rat.Rat) (*tensor, error) {
	n.integer("stash_type", 0) // the precision of the statistics
	if centred {
		means, err := n.reduce(x, axes, true, meanOf)
		if err != nil {
			return nil, err
		}
		x, err = n.zip(func(x []linear.Form) (linear.Form, error) { return x[0].Sub(x[1]), nil }, x, means)
		if err != nil {
			return nil, err
		}
	}
	spreads, err := n.reduce(x, axes, true, func(n *node, values []linear.Form) (linear.Form, error) {
		return n.spread(values, epsilon)
	})
	if err != nil {
		return nil, err
	}
	return n.zip(func(x []linear.Form) (linear.Form, error) { return n.divide(x[0], x[1]) }, x, spreads)
}

// spread returns the root of the mean square plus epsilon.
func (n *node) spread(values []linear.Form, epsilon rat.Rat) (linear.Form, error) {
	sum := squareSumOf
	if slices.ContainsFunc(values, varies) {
		sum = smoothSquareSumOf
	}
	squares, _ := sum(n, values) // neither can fail
	mean, err := n.divide(squares, wholeNumber(len(values)))
	if varies(mean) {
		return n.gates().Sqrt(mean.Shift(epsilon)), err
	}
	return n.power(mean.Const.Add(epsilon), rat.New(1, 2)), err
}

// scaleAndShift returns x scale + bias, where the bias may be nil.
func (n *node) scaleAndShift(x, scale, bias *tensor) (*tensor, error) {
	return n.zip(func(p []linear.Form) (linear.Form, error) {
		scaled, err := n.times(p[0], p[1])
		return scaled.Add(p[2]), err
	}, x, scale, cmp.Or(bias, scalar(linear.Form{}, x.element)))
}

// layerNormalization returns LayerNormalization or, if it is not centred, RMSNormalization.
func layerNormalization(centred bool) func(*node) (*tensor, error) {
	return func(n *node) (*tensor, error) {
		x := n.args[0]
		axis, err := axisIn(n.integer("axis", -1), len(x.shape))
		if err != nil {
			return nil, err
		}
		if x, err = n.standardise(x, upTo(len(x.shape))[axis:], centred, n.number("epsilon", 1e-5)); err != nil {
			return nil, err
		}
		return n.scaleAndShift(x, n.args[1], n.args[2])
	}
}

// groupNormalization also reads InstanceNormalization, in which each channel is a group.
func groupNormalization(n *node) (*tensor, error) {
	x, scale, bias := n.args[0], n.args[1], n.args[2]
	if len(x.shape) < 2 || x.size == 0 {
		return nil, fmt.Errorf("a tensor of shape %v has no channels", x.shape)
	}
	batch, channels := x.shape[0], x.shape[1]
	groups := n.integer("num_groups", channels)
	// Before opset 21 there is a scale for each group, and since then for each channel.
	if groups < 1 || channels%groups != 0 || scale.size != channels && scale.size != groups || bias.size != scale.size {
		return nil, fmt.Errorf("%d groups and %d scales do not fit %d channels", groups, scale.size, channels)
	}
	grouped, _ := x.reshaped([]int{batch * groups, x.size / batch / groups}) // the size is the same
	standard, err := n.standardise(grouped, []int{1}, true, n.number("epsilon", 1e-5))
	if err != nil {
		return nil, err
	}
	perScale := x.size / batch / scale.size
	return n.build(x.shape, func(i int) (linear.Form, error) {
		k := i / perScale % scale.size
		scaled, err := n.times(standard.at(i), scale.at(k))
		return scaled.Add(bias.at(k)), err
	})
}

func meanVarianceNormalization(n *node) (*tensor, error) {
	axes := n.integers("axes")
	if axes == nil {
		axes = []int{0, 2, 3}
	}
	axes, err := axesIn(axes, len(n.args[0].shape))
	if err != nil {
		return nil, err
	}
	return n.standardise(n.args[0], axes, true, rat.Zero)
}

// det returns the determinant of each matrix, by Gaussian elimination.
func det(n *node) (*tensor, error) {
	x := n.args[0]
	last := len(x.shape) - 1
	if last < 1 || x.shape[last] != x.shape[last-1] {
		return nil, fmt.Errorf("a tensor of shape %v holds no square matrix", x.shape)
	}
	return n.reduce(x, []int{last - 1, last}, false, func(n *node, entries []linear.Form) (linear.Form, error) {
		rows := make([]linear.Form, x.shape[last])
		for i := range rows {
			rows[i] = linear.FromDense(linearops.EvalAll(entries[i*len(rows):][:len(rows)], nil), rat.Zero)
		}
		result := rat.One
		for column := range rows {
			left := rows[column:]
			pivot := slices.IndexFunc(left, func(row linear.Form) bool { return !row.Coef(column).IsZero() })
			if pivot < 0 {
				return linear.Form{}, nil
			}
			if pivot > 0 {
				left[0], left[pivot] = left[pivot], left[0].Neg()
			}
			result = result.Mul(left[0].Coef(column))
			for i := 1; i < len(left); i++ {
				left[i] = left[i].AddScaled(left[i].Coef(column).Div(left[0].Coef(column)).Neg(), left[0])
				if err := n.budget.keep(left[i]); err != nil {
					return linear.Form{}, err
				}
			}
		}
		return linear.Constant(result), nil
	})
}
