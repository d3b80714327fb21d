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
	if !a.IsConstant() {
		a, b = b, a
	}
	c, f := a.Const, b
	if !a.IsConstant() {
		product, err := g.times(a, b)
		if err != nil {
			return err
		}
		c, f = rat.One, product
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

// multiply returns the stack of the products of a and b, after finish, if it is not nil, has seen each element.
func (g *graph) multiply(a, b operand, finish func(position int, f linear.Form) linear.Form) (*tensor, error) {
	stack, err := broadcast(a.stack(), b.stack())
	if err != nil || a.length != b.length {
		return nil, fmt.Errorf("matrices of the shapes %v and %v cannot be multiplied (a symbolic axis has size 1)",
			a.shape, b.shape)
	}
	aSteps, bSteps := stretched(a.stack(), len(stack)), stretched(b.stack(), len(stack))
	var total linear.Sum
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
		for k := range count {
			if places != nil {
				k = places[k]
			}
			if err := g.addProduct(&total, a.at(aStart+k*a.step), b.at(bStart+k*b.step)); err != nil {
				return linear.Form{}, err
			}
		}
		if finish == nil {
			return total.Take(), nil
		}
		return finish(position, total.Take()), nil
	})
}

func matMul(n *node) (*tensor, error) { return n.matrixProduct(*n.args[0], *n.args[1]) }

// matrixProduct follows numpy: a vector is a matrix whose added axis goes away again.
func (g *graph) matrixProduct(a, b tensor) (*tensor, error) {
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
	result, err := g.multiply(newOperand(&a, true), newOperand(&b, false), nil)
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
	// Against the specification, MATLAB hands over an image and others a vector.
	// Either is one row per sample.
	a, b, c := n.args[0].samples(), n.args[1], n.args[2]
	if len(b.shape) != 2 {
		return nil, fmt.Errorf("the second factor has shape %v, but must be a matrix", b.shape)
	}
	left, right := newOperand(a, !n.flag("transA")), newOperand(b, n.flag("transB"))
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
