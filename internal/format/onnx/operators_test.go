package onnx

import (
	"context"
	"fmt"
	"math"
	"runtime"
	"testing"

	"github.com/hinge-relu/hinge/internal/exact/literal"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/fault"
	"github.com/hinge-relu/hinge/internal/format/onnx/onnxpb"
	"github.com/hinge-relu/hinge/internal/format/weights/weightstest"
	"github.com/hinge-relu/hinge/internal/function/circuitops"
)

// examples maps a model's exact outputs at x = (1, -2, 3, -4, ...) to the model.
func examples() map[string]sketch {
	inf := float32(math.Inf(1))
	pairs := integers(0, 1, 1, 0)
	pairs.Dims = dims(2, 2)
	return map[string]sketch{
		"(11, 8, 23, 16)": newSketch(6, 2, 2).floats("b", dims(2), 10, 20).
			node("y = Add x,b", intAttr("broadcast", 1), intAttr("axis", 0)),
		"(1/3, -2/3)": newSketch(13, -1, 2).floats("c", nil, 3).node("y = Div x,c"),
		"(2, -4)": newSketch(13, 2).floats("c", nil, 2).node("a = Neg x").node("b = Mul c,x").
			node("y = Sum a,b,x"),
		"(1, -1, 3, -12)": newSketch(6, 1, 2, 2).floats("s", dims(2), 0.5, 3).node("y = PRelu x,s"),
		"(1, 4)":          newSketch(13, 2).node("y = LeakyRelu x", floatAttr("alpha", -2)),
		"(1, 0, 3)":       newSketch(13, 3).floats("lo", nil, 0).floats("hi", nil, inf).node("y = Clip x,lo,hi"),
		"(1, -2, 2)":      newSketch(6, 3).node("y = Clip x", floatAttr("max", 2)),
		"(0, -2)":         newSketch(13, 2).floats("hi", nil, 0).node("y = Clip x,,hi"),
		"(0, -12)": newSketch(13, 1, 2).
			node("y = ai.onnx.ml.Scaler x", floatsAttr("offset", 1, 2), floatsAttr("scale", 3)),
		"(1, -1)": newSketch(15, 1, 2).floats("s", dims(2), 2, 2).floats("m", dims(2), 1, 1).floats("v", dims(2), 4, 9).
			node("y = BatchNormalization x,s,m,m,v", floatAttr("epsilon", 0)),
		"(-2, 7, -10, 5)": newSketch(13, 1, 1, 5).floats("w", dims(1, 1, 2), 1, -1).ints("zero", 0).ints("last", 4).
			ints("axis", 2).
			node("a = Conv x,w", intsAttr("pads", 1, 1), intsAttr("strides", 1)).node("b = Slice a,zero,last,axis").
			floats("c", dims(4), -1, 4, -5, -2).node("y = Add b,c"),
		"(4, -20)": newSketch(13, 1, 2, 3).floats("w", dims(2, 1, 2), 1, 1, 2, 2).
			node("y = Conv x,w", intAttr("group", 2), intsAttr("dilations", 2)),
		"(1, 3, 5)": newSketch(13, 1, 1, 5).node("y,where = MaxPool x",
			intsAttr("kernel_shape", 2), intsAttr("strides", 2), intAttr("ceil_mode", 1)),
		"(1, 1, 3)": newSketch(13, 1, 1, 3).node("y = MaxPool x",
			intsAttr("kernel_shape", 2), textAttr("auto_pad", "SAME_LOWER")),
		"(5, 3, 1)": newSketch(13, 5).ints("s", -1).ints("e", math.MinInt64).ints("by", -2).node("y = Slice x,s,e,,by"),
		"(-4, -2)": newSketch(13, 2, 2).ints("i", -1).node("t = Transpose x").node("g = Gather t,i").ints("j", 1, 0).
			node("y = Gather g,j", intAttr("axis", 1)),
		"(1, -2, 3, -4)": newSketch(11, 0, 2, 2).ints("i", 0).ints("rest", -1).node("s = Shape x").
			node("n = Gather s,i").
			node("to = Concat n,rest", intAttr("axis", 0)).node("r = Reshape x,to").
			node("u = Unsqueeze r", intsAttr("axes", -1, 0)).
			node("q = Squeeze u").node("y,mask = Dropout q", floatAttr("ratio", 0.5)),
		"(2048, 2052, -1)": newSketch(13, 1).doubles("c", 2049, 2051, -1.0001).
			node("y = Cast c", castTo(onnxpb.TensorProto_FLOAT16)),
		"(-1, 3)": newSketch(13, 1).doubles("c", -3.9, 7.5).node("i = Cast c", castTo(onnxpb.TensorProto_INT64)).
			node("two = Constant", intAttr("value_int", 2)).node("y = Div i,two"),
		"(-4, 2)": newSketch(13, 2).sparse("w", dims(2, 2), pairs).node("y = MatMul w,x"),
		"(3, 0)": newSketch(13, 2).node("w = Constant", floatsAttr("value_floats", 3, -1)).node("r = Relu w").
			node("y = Mul x,r"),
	}
}

// allExamples lists the examples of every family of operators.
func allExamples() []map[string]sketch {
	return []map[string]sketch{examples(), windowExamples(), layoutExamples(), weightExamples(), controlExamples()}
}

func mustRead(t *testing.T, s sketch) *Model {
	t.Helper()
	m, err := Read(t.Context(), s.bytes(t), nil)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

// alternating returns the point (1, -2, 3, -4, ...).
func alternating(count int) []rat.Rat {
	x := make([]rat.Rat, count)
	for i := range x {
		x[i] = rat.Int(int64((i + 1) * (1 - i%2*2)))
	}
	return x
}

func TestOperators(t *testing.T) {
	for _, family := range allExamples() {
		for want, s := range family {
			m := mustRead(t, s)
			if got := literal.Point(circuitops.Eval(m.Circuit, alternating(len(m.Inputs)))); got != want ||
				m.Warnings != nil {
				t.Errorf("got %s, want %s; warnings %q", got, want, m.Warnings)
			}
		}
	}
}

// refusals maps part of an error message to a model.
func refusals() map[string]sketch {
	squares := newSketch(13, 1).floats("c0", nil, 3)
	for i := range 40 {
		squares.node(fmt.Sprintf("c%d = Mul c%d,c%d", i+1, i, i))
	}
	shapeless := newSketch(13).node("y = Relu x")
	shapeless.Graph.Input[0].Type.GetTensorType().Shape = nil
	return map[string]sketch{
		"operator com.example.Relu":          newSketch(13, 1).node("y = com.example.Relu x"),
		`attribute "alpha" is not supported`: newSketch(13, 1).node("y = Relu x", floatAttr("alpha", 1)),
		`attribute "axis" is not supported`:  newSketch(7, 1).node("y = Add x,x", intAttr("axis", 0)),
		`"alpha" has type INT`:               newSketch(13, 1).node("y = LeakyRelu x", intAttr("alpha", 1)),
		`"value_string" is not supported`: newSketch(13, 1).
			node("y = Constant", textAttr("value_string", "a")),
		"which opset":  newSketch(0, 1).node("y = Relu x"),
		"divisor is 0": newSketch(13, 1).floats("c", nil, 0).node("y = Div x,c"),
		"cast to int32": newSketch(13, 1).
			node("y = Cast x", castTo(onnxpb.TensorProto_INT32)),
		"overflows float16": newSketch(13, 1).doubles("c", 65520).
			node("y = Cast c", castTo(onnxpb.TensorProto_FLOAT16)),
		"training mode":                newSketch(13, 1).ints("on", 1).node("y = Dropout x,,on"),
		"only the first result":        newSketch(13, 1).node("a,y = Dropout x"),
		`tensor "w": element 2 is NaN`: newSketch(13, 2).doubles("w", 1, math.NaN()).node("y = Add x,w"),
		"leaves no finite result":      newSketch(13, 1).doubles("c", math.Inf(1)).node("y = Clip x,c"),
		`"a" is not defined`:           newSketch(13, 1).node("y = Relu a").node("a = Relu y"),
		`"x" is given to two values`:   newSketch(13, 1).node("x = Relu x"),
		"argument 2 is missing":        newSketch(13, 1).node("y = Add x"),
		"cannot be multiplied": newSketch(13, 1, 3).floats("w", dims(2, 1), 1, 2).
			node("y = Gemm x,w"),
		"do not depend on the inputs": newSketch(13, 1).node("y = Gather x,x"),
		"does not ascend": newSketch(13, 2).sparse("c", dims(2), integers(1, 1)).
			node("y = Add x,c"),
		"no tensor shape":       shapeless,
		"at least one of each":  newSketch(13, 1).floats("y", dims(0)),
		"limit of 1000000 bits": squares,

		`node 1 (Floor "unused"): the operator Floor`: newSketch(13, 1).node("unused = Floor x").node("y = Relu x"),
		"the operator STFT is not":                    newSketch(13, 1).node("y = STFT x"),
		"with only its weights quantised":             newSketch(13, 1).floats("s", nil, 1).node("y = QuantizeLinear x,s"),
		"the 2-norm of values":                        newSketch(13, 1, 1, 2).node("y = GlobalLpPool x"),
		"do not add up to 3":                          newSketch(13, 3).node("y,z = Split x"),
		`post_transform "LOGISTIC"`: newSketch(13, 1).
			node("y = ai.onnx.ml.LinearRegressor x", textAttr("post_transform", "LOGISTIC")),
		"chooses an infinity": newSketch(13, 1).doubles("c", math.Inf(1)).node("n = Neg x").
			node("p = Less x,n").node("y = Where p,x,c"),
		"calls itself": newSketch(13, 1).function(newSketch(13).node("r = local.F a")).
			node("y = local.F x"),

		// Sizes that the file only claims.
		"needs 1000000000000 numbers": newSketch(13, 1).floats("c", dims(1e6, 1e6), 1).
			node("y = Add x,c"),
		"past the limit on sizes":           newSketch(13, 1<<40, 1<<40).node("y = Relu x"),
		`input "x": the graph expands past`: newSketch(13, 5e6).node("y = Relu x"),
		`(Add "y"): the graph expands past`: newSketch(13, 1e4, 1).node("t = Transpose x").node("y = Add x,t"),
		`(Mul "y"): the graph expands past`: newSketch(13, 1).sparse("c", dims(1e6, 1e6), integers(5)).
			node("y = Mul x,c"),
		`(Reshape "y"): shape: the graph expands`: newSketch(13, 1).sparse("c", dims(1e12), integers(5)).
			node("y = Reshape x,c"),
		`(Tile "y"): the graph expands past`: newSketch(13, 1).ints("n", 1e12).node("y = Tile x,n"),
		`(Pad "y"): the graph expands past`:  newSketch(13, 1).ints("n", 1e12, 0).node("y = Pad x,n"),
		`(ReduceSum "y"): the graph expands past`: newSketch(13, 1).sparse("c", dims(1e12), integers(5)).
			node("y = ReduceSum c"),
		`output "y": the graph expands past`: newSketch(13, 1).sparse("y", dims(1e12), integers(5)),
		`(MaxPool "y"): the graph expands past the `: newSketch(13, 1, 1, 1).
			node("y = MaxPool x", intsAttr("kernel_shape", 1e8), intsAttr("pads", 1e8, 1e8)),
	}
}

func TestRefusalsAreClearAndSmall(t *testing.T) {
	for part, s := range refusals() {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err := Read(t.Context(), s.bytes(t), nil)
		runtime.ReadMemStats(&after)
		weightstest.Refused(t, err, fault.Input, part)
		if used := after.TotalAlloc - before.TotalAlloc; used > 20<<20 {
			t.Errorf("%s: allocated %d bytes", part, used)
		}
	}
	for data, part := range map[string]string{"": "not an ONNX model", "x,y\n1,2\n": "not an ONNX model",
		"version https://git-lfs.github.com/spec/v1": "Git LFS"} {
		_, err := Read(t.Context(), []byte(data), nil)
		weightstest.Refused(t, err, fault.Input, part)
	}
}

func TestCancellation(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := Read(ctx, newSketch(13, 1).node("y = Relu x").bytes(t), nil)
	weightstest.Refused(t, err, fault.Timeout, "canceled")
}

func FuzzRead(f *testing.F) {
	for _, cases := range append(allExamples(), refusals()) {
		for _, s := range cases {
			f.Add(s.bytes(f))
		}
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		m, err := Read(t.Context(), data, nil)
		if err != nil || m.Network == nil {
			return
		}
		x := make([]rat.Rat, len(m.Inputs))
		x[0] = rat.One
		if got, want := literal.Point(m.Network.Eval(x)), literal.Point(circuitops.Eval(m.Circuit, x)); got != want {
			t.Errorf("the network gives %s, the circuit %s", got, want)
		}
	})
}
