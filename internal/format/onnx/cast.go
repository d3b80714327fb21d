package onnx

import (
	"fmt"

	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/literal"
	"github.com/hinge-relu/hinge/internal/format/onnx/onnxpb"
)

func cast(n *node) (*tensor, error) {
	var code int
	if n.opset < 6 { // the first version names the type
		code = int(onnxpb.TensorProto_DataType_value[n.text("to")])
	} else {
		code = n.integer("to", 0)
	}
	to, err := elementOf(int64(code))
	if err != nil {
		return nil, err
	}
	return n.castTo(to)
}

func castLike(n *node) (*tensor, error) { return n.castTo(n.args[1].element) }

// castTo rounds constants as the file says. Values that vary stay exact, as they do in every other operator.
func (n *node) castTo(to *element) (*tensor, error) {
	n.text("round_mode") // concerns only a type that is not supported
	saturates := n.integer("saturate", 1) != 0 && to.bits == 8 || to.bits < 8
	x, from := n.args[0], n.args[0].element
	result, err := x, error(nil)
	switch {
	case to.holds(from):
	case x.notFinite != nil && (to.integer || to.bits <= 8):
		return nil, x.notFinite
	case !x.varies:
		result, err = n.zip(func(x []linear.Form) (linear.Form, error) { return convert(x[0], from, to, saturates) }, x)
	case to == boolType():
		result, err = n.each(func(f linear.Form) linear.Form { return not(n.equal(f, linear.Form{})) })
	case to.integer:
		return nil, fmt.Errorf("a cast to %s of a value that depends on the inputs is not continuous; "+
			"export the model without it", to.name)
	case !from.integer:
		n.warn(fmt.Sprintf("the graph casts computed values from %s to %s; "+
			"that rounding is not part of the function read",
			from.name, to.name))
	}
	if err != nil {
		return nil, err
	}
	view := *result
	view.element, view.varies = to, x.varies
	return &view, nil
}

// convert returns a constant as the type to holds it.
func convert(f linear.Form, from, to *element, saturates bool) (linear.Form, error) {
	if !isFinite(f) {
		return f, nil
	}
	x := f.Const
	if to.integer { // 10 * 0.7 is 7 in floats, but less than 7 exactly
		x = from.round(x)
	}
	x = to.round(x)
	if from.integer && to.integer {
		x = to.wrap(x)
	}
	within := to.saturate(x)
	if !within.Equal(x) && (to.integer || !saturates) {
		return f, fmt.Errorf("the constant %s overflows %s", literal.Brief(f.Const), to.name)
	}
	return linear.Constant(within), nil
}
