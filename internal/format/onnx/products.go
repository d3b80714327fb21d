package onnx

import (
	"errors"
	"fmt"
	"slices"

	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/rat"
)

// addProduct adds a b to total.
func (g *graph) addProduct(total *linear.Sum, a, b linear.Form) error {
	c, f, err := factors(a, b)
	if err != nil {
		return err
	}
	if c.IsZero() || f.IsZero() {
		return g.budget.work(1)
	}
	total.Add(c, f)
	// Long numbers cost more, and may only show in the result much later.
	return g.budget.work((1 + len(f.Terms)) * (1 + (c.Bits()+f.Const.Bits())/256))
}

// operand is a stack of matrices, seen as lines: the rows of a left factor or
// the columns of a right one.
type operand struct {
	*tensor
	lines, length  int
	lineStep, step int
	nonzero        map[int][]int // of one sparse matrix: per line, the places that may not be 0
}

// newOperand reads the last two axes of t by rows, or else by columns.
func newOperand(t *tensor, byRows bool) operand {
	rows, columns := t.shape[len(t.shape)-2], t.shape[len(t.shape)-1]
	o := operand{tensor: t, lines: columns, length: rows, lineStep: 1, step: columns}
	if byRows {
		o = operand{tensor: t, lines: rows, length: columns, lineStep: columns, step: 1}
	}
	if t.support != nil && len(t.shape) == 2 {
		o.nonzero = map[int][]int{}
		for _, position := range t.support {
			line, place := position%columns, position/columns
			if byRows {
				line, place = place, line
			}
			o.nonzero[line] = append(o.nonzero[line], place)
		}
	}
	return o
}

func (o operand) stack() []int { return o.shape[:len(o.shape)-2] }

// multiply returns the stack of the products of a and b, after finish has seen each element.
func (g *graph) multiply(a, b operand, finish func(position int, f linear.Form) linear.Form) (*tensor, error) {
	stack, err := broadcast(a.stack(), b.stack())
	if err != nil || a.length != b.length {
		return nil, fmt.Errorf("matrices of the shapes %v and %v cannot be multiplied (a symbolic axis has size 1)", a.shape, b.shape)
	}
	aSteps, bSteps := stretched(a.stack(), len(stack)), stretched(b.stack(), len(stack))
	return g.build(append(slices.Clip(stack), a.lines, b.lines), func(position int) (linear.Form, error) {
		matrix, i, j := position/b.lines/a.lines, position/b.lines%a.lines, position%b.lines
		aStart := locate(matrix, stack, aSteps)*a.lines*a.length + i*a.lineStep
		bStart := locate(matrix, stack, bSteps)*b.lines*b.length + j*b.lineStep
		count, places := a.length, []int(nil)
		if a.nonzero != nil {
			count, places = len(a.nonzero[i]), a.nonzero[i]
		} else if b.nonzero != nil {
			count, places = len(b.nonzero[j]), b.nonzero[j]
		}
		var total linear.Sum
		for k := range count {
			if places != nil {
				k = places[k]
			}
			if err := g.addProduct(&total, a.at(aStart+k*a.step), b.at(bStart+k*b.step)); err != nil {
				return linear.Form{}, err
			}
		}
		return finish(position, total.Form()), nil
	})
}

// matMul follows numpy: a vector is a matrix whose added axis goes away again.
func matMul(n *node) (*tensor, error) {
	a, b := *n.args[0], *n.args[1]
	if len(a.shape) == 0 || len(b.shape) == 0 {
		return nil, errors.New("a factor has no axes; use Mul for a scalar")
	}
	aVector, bVector := len(a.shape) == 1, len(b.shape) == 1
	if aVector {
		a.shape = []int{1, a.size}
	}
	if bVector {
		b.shape = []int{b.size, 1}
	}
	result, err := n.multiply(newOperand(&a, true), newOperand(&b, false), func(_ int, f linear.Form) linear.Form { return f })
	if err != nil {
		return nil, err
	}
	rows := len(result.shape) - 2
	if bVector {
		result.shape = result.shape[:rows+1]
	}
	if aVector {
		result.shape = slices.Delete(result.shape, rows, rows+1)
	}
	return result, nil
}

// gemm computes alpha A B + beta C.
func gemm(n *node) (*tensor, error) {
	if n.opset < 7 {
		n.flag("broadcast") // permits what later opsets always do
	}
	alpha, beta := n.number("alpha", 1), n.number("beta", 1)
	a, b, c := *n.args[0], n.args[1], n.args[2]
	// Against the specification, MATLAB hands over an image and others a vector.
	// Either is one row per sample.
	if len(a.shape) > 2 {
		a.shape = []int{a.shape[0], product(a.shape[1:])}
	} else if len(a.shape) < 2 {
		a.shape = []int{1, a.size}
	}
	if len(b.shape) != 2 {
		return nil, fmt.Errorf("the second factor has shape %v, but must be a matrix", b.shape)
	}
	left, right := newOperand(&a, !n.flag("transA")), newOperand(b, n.flag("transB"))
	shape := []int{left.lines, right.lines}
	if c == nil {
		c, beta = &tensor{at: func(int) linear.Form { return linear.Form{} }}, rat.Zero
	}
	if err := c.fits(shape); err != nil && left.length == right.length {
		return nil, err
	}
	steps := stretched(c.shape, max(len(c.shape), 2))
	return n.multiply(left, right, func(position int, f linear.Form) linear.Form {
		return f.Scale(alpha).AddScaled(beta, c.at(locate(position, shape, steps)))
	})
}

// conv convolves [batch, channels, space...] with [filters, channels per group, kernel...].
func conv(n *node) (*tensor, error) {
	x, filters, bias := n.args[0], n.args[1], n.args[2]
	groups := n.integer("group", 1)
	if len(x.shape) < 3 || len(filters.shape) != len(x.shape) || groups < 1 ||
		x.shape[1]%groups != 0 || x.shape[1]/groups != filters.shape[1] || filters.shape[0]%groups != 0 {
		return nil, fmt.Errorf("weights of shape %v in %d groups do not fit an input of shape %v", filters.shape, groups, x.shape)
	}
	count, channels, kernel := filters.shape[0], filters.shape[1], filters.shape[2:]
	if stated := n.integers("kernel_shape"); stated != nil && !slices.Equal(stated, kernel) {
		return nil, fmt.Errorf("kernel_shape is %v, but the weights have shape %v", stated, filters.shape)
	}
	if bias != nil && bias.size != count {
		return nil, fmt.Errorf("there are %d biases for %d filters", bias.size, count)
	}
	w, err := n.slide(x, kernel, false)
	if err != nil {
		return nil, err
	}
	plane, area := product(x.shape[2:]), product(kernel)
	return n.build(append([]int{x.shape[0], count}, w.shape...), func(i int) (linear.Form, error) {
		taps, filter, sample := w.taps[i%len(w.taps)], i/len(w.taps)%count, i/len(w.taps)/count
		first := sample*x.shape[1] + filter/(count/groups)*channels
		var total linear.Sum
		for k := range channels * len(taps) {
			channel, tap := k/len(taps), taps[k%len(taps)]
			weight := filters.at((filter*channels+channel)*area + tap.kernel)
			if err := n.addProduct(&total, weight, x.at((first+channel)*plane+tap.input)); err != nil {
				return weight, err
			}
		}
		if bias != nil {
			total.Add(rat.One, bias.at(filter))
		}
		return total.Form(), nil
	})
}
