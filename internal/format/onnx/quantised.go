package onnx

import (
	"errors"
	"fmt"
	"slices"

	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/format/onnx/onnxpb"
)

// quantisation returns the scale and the zero point for a position in the first argument. There is
// one pair for the tensor, one for each place along an axis, or one for each block of places.
func (n *node) quantisation() (func(position int) (scale, zero rat.Rat), error) {
	x, scales, zeros := n.args[0], n.args[1], n.args[2]
	axis, block := n.integer("axis", 1), n.integer("block_size", 0)
	if anyVaries(n.args[1:]) {
		return nil, errNotLinear
	}
	if zeros == nil {
		zeros = &tensor{size: scales.size, at: func(int) linear.Form { return linear.Form{} }}
	}
	pair := func(i int) (scale, zero rat.Rat) { return scales.at(i).Const, zeros.at(i).Const }
	if zeros.size != scales.size {
		return nil, fmt.Errorf("there are %d zero points for %d scales", zeros.size, scales.size)
	}
	if scales.size == 1 {
		return func(int) (scale, zero rat.Rat) { return pair(0) }, nil
	}
	axis, err := axisIn(axis, len(x.shape))
	if err != nil {
		return nil, err
	}
	size, inner := x.shape[axis], product(x.shape[axis+1:])
	if block == 0 && slices.Equal(scales.shape, []int{size}) {
		return func(i int) (scale, zero rat.Rat) { return pair(i / inner % size) }, nil
	}
	if block < 1 || !slices.Equal(scales.shape, resized(x.shape, axis, (size-1)/block+1)) {
		return nil, fmt.Errorf("scales of shape %v do not fit axis %d of the shape %v", scales.shape, axis, x.shape)
	}
	return func(i int) (scale, zero rat.Rat) {
		return pair((i/inner/size*scales.shape[axis]+i/inner%size/block)*inner + i%inner)
	}, nil
}

// typeAttribute returns the element type that an attribute names, where 0 stands for the default.
func (n *node) typeAttribute(name string, otherwise *element) *element {
	code := n.integer(name, 0)
	if code == 0 {
		return otherwise
	}
	e, err := elementOf(int64(code))
	if err != nil {
		n.failf("the attribute %q: %w", name, err)
		return otherwise
	}
	return e
}

// dequantizeLinear computes (x - zero) scale.
func dequantizeLinear(n *node) (*tensor, error) {
	x := n.args[0]
	n.resultType = n.typeAttribute("output_dtype", n.args[1].element)
	parameters, err := n.quantisation()
	if err != nil {
		return nil, err
	}
	return n.build(x.shape, func(i int) (linear.Form, error) {
		scale, zero := parameters(i)
		return x.at(i).Shift(zero.Neg()).Scale(scale), nil
	})
}

var errQuantisedActivation = errors.New("it rounds a value that depends on the inputs to steps, so the model is " +
	"not continuous; export it in floats, or with only its weights quantised")

func refuseQuantised(*node) (*tensor, error) { return nil, errQuantisedActivation }

// quantizeLinear rounds weights, as in a model that was trained to be quantised.
func quantizeLinear(n *node) (*tensor, error) {
	x, to := n.args[0], elements()[onnxpb.TensorProto_UINT8]
	if n.args[2] != nil {
		to = n.args[2].element
	}
	to = n.typeAttribute("output_dtype", to)
	precision, saturates := n.typeAttribute("precision", n.args[1].element), n.integer("saturate", 1) != 0
	if x.varies {
		return nil, errQuantisedActivation
	}
	parameters, err := n.quantisation()
	if err != nil {
		return nil, err
	}
	n.resultType = to
	return n.build(x.shape, func(i int) (linear.Form, error) {
		scale, zero := parameters(i)
		scale = precision.round(scale)
		if scale.IsZero() {
			return linear.Form{}, errors.New("a scale is 0")
		}
		quotient := precision.round(x.element.round(x.at(i).Const).Div(scale))
		if to.integer {
			return linear.Constant(to.saturate(roundToEven(quotient).Add(zero))), nil
		}
		return convert(linear.Constant(quotient.Add(zero)), precision, to, saturates || to.bits < 8)
	})
}

// matMulNBits multiplies by a matrix that onnxruntime's quantiser has packed into a few bits for each weight.
// Each of its columns is stored as blocks that share a scale and a zero point.
func matMulNBits(n *node) (*tensor, error) {
	n.integer("accuracy_level", 0) // how a runtime may round the other factor
	rows, columns := n.integer("K", 0), n.integer("N", 0)
	bits, block := n.integer("bits", 4), n.integer("block_size", 0)
	packed, scales, zeros, bias := n.args[1], n.args[2], n.args[3], n.args[5]
	if anyVaries(n.args[1:]) {
		return nil, errNotLinear
	}
	if !slices.Contains([]int{2, 4, 8}, bits) || min(rows, columns, block) < 1 ||
		max(rows, columns, block) > maxExtent ||
		n.args[4] != nil || packed.element.name != "uint8" {
		return nil, errors.New("only weights of 2, 4 or 8 bits, in consecutive blocks, are supported")
	}
	blocks, perByte := (rows-1)/block+1, 8/bits
	zerosPerColumn := blocks
	if zeros != nil && zeros.element.integer {
		zerosPerColumn = (blocks-1)/perByte + 1
	}
	if packed.size*perByte != columns*blocks*block || scales.size != columns*blocks ||
		zeros != nil && zeros.size != columns*zerosPerColumn || bias != nil && bias.size != columns {
		return nil, fmt.Errorf("the packed weights do not fit a matrix of %d x %d; export the model again",
			rows, columns)
	}
	unpack := func(t *tensor, i int) rat.Rat {
		code, _ := t.at(i / perByte).Const.Int64()
		return rat.Int(code >> (i % perByte * bits) % (1 << bits))
	}
	weights, err := n.build([]int{rows, columns}, func(i int) (linear.Form, error) {
		row, column := i/columns, i%columns
		zero := rat.Pow2(bits - 1)
		if zeros != nil && zeros.element.integer {
			zero = unpack(zeros, column*zerosPerColumn*perByte+row/block)
		} else if zeros != nil {
			zero = zeros.at(column*blocks + row/block).Const
		}
		return scales.at(column*blocks + row/block).Scale(unpack(packed, column*blocks*block+row).Sub(zero)), nil
	})
	if err != nil {
		return nil, err
	}
	result, err := n.matrixProduct(*n.args[0], *weights)
	if err != nil || bias == nil {
		return result, err
	}
	return n.build(result.shape, func(i int) (linear.Form, error) {
		return result.at(i).Add(bias.at(i % columns)), nil
	})
}
