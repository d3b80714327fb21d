package onnx

import (
	"fmt"
	"sync"

	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/format/onnx/onnxpb"
	"github.com/hinge-relu/hinge/internal/format/weights"
)

// element is the type of the numbers in a tensor.
type element struct {
	name            string
	bytes           int
	integer, signed bool

	// Of floats only, which have precision bits and lie below 2^maxExp:
	format            weights.Format
	precision, maxExp int
}

var elements = sync.OnceValue(func() map[onnxpb.TensorProto_DataType]*element {
	float := func(name string, format weights.Format, precision, maxExp int) *element {
		return &element{name: name, bytes: format.Size(), format: format, precision: precision, maxExp: maxExp}
	}
	integer := func(name string, bytes int) *element {
		return &element{name: name, bytes: bytes, integer: true, signed: name[0] == 'i'}
	}
	return map[onnxpb.TensorProto_DataType]*element{
		onnxpb.TensorProto_FLOAT16:  float("float16", weights.Float16, 11, 16),
		onnxpb.TensorProto_BFLOAT16: float("bfloat16", weights.BFloat16, 8, 128),
		onnxpb.TensorProto_FLOAT:    float("float32", weights.Float32, 24, 128),
		onnxpb.TensorProto_DOUBLE:   float("float64", weights.Float64, 53, 1024),
		onnxpb.TensorProto_INT8:     integer("int8", 1),
		onnxpb.TensorProto_INT16:    integer("int16", 2),
		onnxpb.TensorProto_INT32:    integer("int32", 4),
		onnxpb.TensorProto_INT64:    integer("int64", 8),
		onnxpb.TensorProto_UINT8:    integer("uint8", 1),
		onnxpb.TensorProto_UINT16:   integer("uint16", 2),
		onnxpb.TensorProto_UINT32:   integer("uint32", 4),
		onnxpb.TensorProto_UINT64:   integer("uint64", 8),
		onnxpb.TensorProto_BOOL:     integer("bool", 1),
	}
})

func elementOf(code int64) (*element, error) {
	dataType := onnxpb.TensorProto_DataType(code)
	if e := elements()[dataType]; e != nil && int64(dataType) == code {
		return e, nil
	}
	return nil, fmt.Errorf("the element type %s is not supported; export the model in float32 or float64", dataType)
}

// convert returns x as the type e holds it.
func (e *element) convert(x rat.Rat) (rat.Rat, error) {
	var rounded, limit rat.Rat
	switch {
	case x.IsZero():
		return x, nil
	case e.name == "bool":
		return rat.One, nil
	case e.signed:
		rounded, limit = truncate(x), rat.Pow2(8*e.bytes-1)
	case e.integer:
		rounded, limit = truncate(x), rat.Pow2(8*e.bytes)
	default:
		rounded, limit = e.nearest(x), rat.Pow2(e.maxExp)
	}
	if !rounded.Abs().Less(limit) && (!e.signed || !rounded.Equal(limit.Neg())) || e.integer && !e.signed && rounded.Sign() < 0 {
		return x, fmt.Errorf("the constant %s overflows %s", x.Brief(), e.name)
	}
	return rounded, nil
}

// nearest rounds the nonzero x to the precision of e, ties to even.
func (e *element) nearest(x rat.Rat) rat.Rat {
	exp := x.Log2() + 1
	for x.Abs().Less(rat.Pow2(exp)) {
		exp--
	}
	step := rat.Pow2(max(exp, 2-e.maxExp) - e.precision + 1)
	raised := x.Div(step).Add(rat.New(1, 2))
	if raised.IsInt() {
		return x.RoundTo(step.Add(step))
	}
	return raised.Floor().Mul(step)
}

func truncate(x rat.Rat) rat.Rat {
	if x.Sign() < 0 {
		return x.Ceil()
	}
	return x.Floor()
}

// cast rounds constants as the file says. Values that vary stay exact, as they
// do in every other operator.
func cast(n *node) (*tensor, error) {
	n.flag("saturate") // these two concern only 8-bit floats
	n.text("round_mode", "")
	x := n.args[0]
	to, err := elementOf(int64(n.integer("to", 0)))
	if err != nil {
		return nil, err
	}
	from := x.element
	widens := !from.integer && to.precision >= from.precision && to.maxExp >= from.maxExp
	result := *x
	switch {
	case to == from || widens:
	case x.notFinite != nil && x.size == 1 && !to.integer: // an infinite bound on its way to Clip
	case x.notFinite != nil:
		return nil, x.notFinite
	case x.varies && to.integer && (!from.integer || !to.signed || to.bytes <= from.bytes):
		return nil, fmt.Errorf("a cast to %s of a value that depends on the inputs is not continuous; export the model without it", to.name)
	case x.varies && !from.integer:
		n.warn(fmt.Sprintf("the graph casts computed values from %s to %s; that rounding is not part of the function read", from.name, to.name))
	case !x.varies:
		converted, err := n.build(x.shape, func(i int) (linear.Form, error) {
			value, err := to.convert(x.at(i).Const)
			return linear.Constant(value), err
		})
		if err != nil {
			return nil, err
		}
		result = *converted
	}
	result.element = to
	return &result, nil
}
