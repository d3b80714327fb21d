package onnx

import (
	"math"
	"strings"
	"testing"

	"github.com/hinge-relu/hinge/internal/format/onnx/onnxpb"
	"github.com/hinge-relu/hinge/internal/format/weights/weightstest"
	"github.com/hinge-relu/hinge/internal/function/circuitops"
)

func graphAttr(name string, inputs, outputs string, s sketch) *onnxpb.AttributeProto {
	declare := func(names string) (values []*onnxpb.ValueInfoProto) {
		for _, name := range strings.Fields(names) {
			values = append(values, &onnxpb.ValueInfoProto{Name: &name})
		}
		return values
	}
	s.Graph.Input, s.Graph.Output = declare(inputs), declare(outputs)
	return &onnxpb.AttributeProto{Name: &name, Type: onnxpb.AttributeProto_GRAPH.Enum(), G: s.Graph}
}

// function defines local.F, from a and b to r, by the nodes of body.
func (s sketch) function(body sketch) sketch {
	s.Functions = append(s.Functions, &onnxpb.FunctionProto{
		Domain: new("local"), Name: new("F"), Input: []string{"a", "b"}, Output: []string{"r"}, Node: body.Graph.Node,
	})
	return s
}

func (s sketch) packed(name string, dataType onnxpb.TensorProto_DataType, count int64, data ...byte) sketch {
	return s.with(name, &onnxpb.TensorProto{DataType: new(int32(dataType)), Dims: dims(count), RawData: data})
}

func windowExamples() map[string]sketch {
	pool := func(name string, size, kernel, stride int64, more ...*onnxpb.AttributeProto) sketch {
		return newSketch(19, 1, 1, size).node("y = "+name+" x",
			append(more, intsAttr("kernel_shape", kernel), intsAttr("strides", stride))...)
	}
	same := textAttr("auto_pad", "SAME_UPPER")
	return map[string]sketch{
		"(3, 7)":          pool("MaxPool", 8, 2, 4, same), // the padding is -1 at each end
		"(-2, -6)":        pool("MaxPool", 8, 1, 4, same),
		"(0.5, 0.5)":      pool("AveragePool", 8, 2, 4, same),
		"(-0.5, -1, 0.5)": pool("AveragePool", 5, 3, 2, intsAttr("pads", 1, 0), intAttr("ceil_mode", 1)),
		"(-1/3, -1, 0.5)": pool("AveragePool", 5, 3, 2, intsAttr("pads", 1, 0), intAttr("ceil_mode", 1),
			intAttr("count_include_pad", 1)),
		"(1, 3)":       newSketch(13, 1, 2, 2).node("y = GlobalMaxPool x"),
		"(-0.5, -0.5)": newSketch(1, 1, 2, 2).node("y = GlobalAveragePool x"),
		"(1, 10, -2, -20)": newSketch(13, 1, 1, 2).floats("w", dims(1, 1, 2), 1, 10).
			node("y = ConvTranspose x,w", intsAttr("strides", 2)),
		"(1, 0.25, -1.25, -2)": newSketch(13, 2).floats("s", dims(1), 2).
			node("y = Resize x,,s", textAttr("mode", "linear")),
		"(1, 1, -2, -2)": newSketch(7, 2).node("y = Upsample x", floatsAttr("scales", 2)),
	}
}

func layoutExamples() map[string]sketch {
	minusInfinity := float32(math.Inf(-1))
	return map[string]sketch{
		"(4, -6)":               newSketch(1, 2, 2).node("y = ReduceSum x", intsAttr("axes", 0)),
		"(3, 7)":                newSketch(18, 2, 2).ints("a", -1).node("y = ReduceL1 x,a"),
		"(1, 2)":                newSketch(18, 2).node("y = ReduceL1 x", intAttr("noop_with_empty_axes", 1)),
		"(2/3)":                 newSketch(13, 3).node("y = ReduceMean x"),
		"(-2)":                  newSketch(20, 3).ints("none").node("y = ReduceMin x,none"),
		"(5)":                   newSketch(18, 5).node("a,b,y = Split x", intAttr("num_outputs", 3)),
		"(-2, 3)":               newSketch(2, 3).node("a,y = Split x", intsAttr("split", 1, 2)),
		"(1, 1, -2, -2)":        newSketch(8, 2, 1).ints("s", 1, 2).node("y = Expand x,s"),
		"(1, -2, 1, -2)":        newSketch(1, 1, 2).floats("n", nil, 2).floats("a", nil, 1).node("y = Tile x,n,a"),
		"(7, 1, -2)":            newSketch(1, 2).node("y = Pad x", intsAttr("paddings", 1, 0), floatAttr("value", 7)),
		"(-2, 3, -2, 1, -2, 3)": newSketch(11, 3).ints("p", 3, 0).node("y = Pad x,p", textAttr("mode", "reflect")),
		"(-2, 3, -2, 3)":        newSketch(19, 3).ints("p", -1, 2).node("y = Pad x,p", textAttr("mode", "wrap")),
		"(1, -2)": newSketch(13, 1, 1, 2).ints("p", 0, 0, 0, 0, 0, 1).floats("v", nil, minusInfinity).
			node("w = Pad x,p,v").
			node("y = MaxPool w", intsAttr("kernel_shape", 2)),
		"(1, 0)": newSketch(13, 2).floats("lo", dims(2), minusInfinity, 0).node("y = Max x,lo"),
		"(-3)":   newSketch(12, 2, 2).node("y = Einsum x", textAttr("equation", "ii")),
		"(-19, -37)": newSketch(12, 2, 2).floats("w", dims(2), 1, 10).
			node("y = Einsum w,x", textAttr("equation", "j, ...j -> ...")),
		"(5, 3, 1, -2)": newSketch(11, 6).ints("k", 4).node("y,i = TopK x,k"),
		"(0, 1, -1)":    newSketch(14, 3).ints("a", 0).node("y = CumSum x,a", intAttr("exclusive", 1)),
		"(1, -2, 9)":    newSketch(18, 3).ints("i", -1).floats("u", nil, 9).node("y = ScatterND x,i,u"),
		"(3, -4)":       newSketch(13, 2, 2).ints("i", 1).node("s = SplitToSequence x").node("y = SequenceAt s,i"),
	}
}

func weightExamples() map[string]sketch {
	return map[string]sketch{
		"(3, 1)": newSketch(13, 1, 3).ints("i", 2, 0).node("y = ai.onnx.ml.ArrayFeatureExtractor x,i"),
		"(7, 15)": newSketch(13, 1, 2).
			node("c = ai.onnx.ml.Imputer x", floatsAttr("imputed_value_floats", 9),
				floatAttr("replaced_value_float", float32(math.NaN()))).
			node("y = ai.onnx.ml.LinearRegressor c",
				floatsAttr("coefficients", 1, 2, 3, 4), floatsAttr("intercepts", 10, 20), intAttr("targets", 2)),
		"(-0.5, -7)": newSketch(21, 2).packed("q", onnxpb.TensorProto_INT4, 2, 0x7f).floats("s", nil, 0.5).
			node("w = DequantizeLinear q,s").node("y = Mul x,w"),
		"(448, 1/256)": newSketch(21, 2).packed("q", onnxpb.TensorProto_FLOAT8E4M3FN, 2, 0x7e, 0x81).
			floats("s", nil, 1).
			node("w = DequantizeLinear q,s").node("y = Mul x,w"),
		"(2, 0, 255)": newSketch(13, 1).floats("w", dims(3), 1.25, -3, 900).floats("s", nil, 0.5).
			node("y = QuantizeLinear w,s"),
		"(1/3, -4/3)": newSketch(13, 2).floats("w", dims(2), 1, 2).floats("v", dims(3), 1, 2, 2).node("n = ReduceL2 v").
			node("u = Div w,n").node("y = Mul x,u"),
		"(7)": newSketch(13, 1).floats("a", nil, 10).floats("b", nil, 0.7).node("p = Mul a,b").
			node("y = Floor p"),
		"(1, -1, 5)": newSketch(13, 3).ints("zero", 0).ints("one", 1).node("n = Size x").node("r = Range zero,n,one").
			node("y = Add x,r"),
		"(1, 0)": newSketch(9, 2).node("s = Shape x").node("z = ConstantOfShape s").node("y = Max x,z"),
		"(-56)":  newSketch(1, 1).ints("c", 200).node("y = Cast c", textAttr("to", "INT8")),
	}
}

func controlExamples() map[string]sketch {
	alpha := &onnxpb.AttributeProto{Name: new("alpha"), RefAttrName: new("slope")}
	body := newSketch(13).node("l = LeakyRelu a", alpha).node("r = Clip l,b")
	branches := func(s sketch) sketch {
		return s.node("y = If p", graphAttr("then_branch", "", "t", newSketch(13).node("t = Add x,x")),
			graphAttr("else_branch", "", "e", newSketch(13).node("e = Neg x")))
	}
	return map[string]sketch{
		"(1, -1)": newSketch(13, 2).function(body).node("y = local.F x", floatAttr("slope", 0.5)),
		"(-1, 2)": branches(newSketch(13, 2).ints("one", 1).node("n = Size x").node("p = Equal n,one")),
		"(2, -4)": branches(newSketch(13, 2).floats("zero", nil, 0).node("n = ReduceMax x").node("p = Greater n,zero")),
		"(2, 4, 8)": newSketch(13, 1).ints("turns", 3).
			node("final,y = Loop turns,,x", graphAttr("body", "i c v", "c w w", newSketch(13).node("w = Add v,v"))),
		"(1, 0, 3)": newSketch(14, 3, 1, 1).floats("w", dims(1, 1, 1), 1).node("y = RNN x,w,w", &onnxpb.AttributeProto{
			Name: new("activations"), Type: onnxpb.AttributeProto_STRINGS.Enum(), Strings: [][]byte{[]byte("Relu")},
		}),
	}
}

func TestWhatIsNotExactIsWarnedOf(t *testing.T) {
	lower := textAttr("auto_pad", "SAME_LOWER")
	for part, c := range map[string]struct {
		model sketch
		want  []float64
	}{
		"Exp of constants": {newSketch(13, 1).floats("w", nil, 1).node("e = Exp w").node("y = Mul x,e"),
			[]float64{math.E}},
		"Sqrt of constants": {newSketch(13, 1).floats("w", nil, 2).node("e = Sqrt w").node("y = Mul x,e"),
			[]float64{math.Sqrt2}},
		"runtimes differ on SAME padding": {
			newSketch(13, 1, 1, 8).node("y = MaxPool x", lower, intsAttr("kernel_shape", 2), intsAttr("strides", 4)),
			[]float64{
				3, 7,
			},
		},
	} {
		m := mustRead(t, c.model)
		weightstest.Close(t, circuitops.Eval(m.Circuit, alternating(len(m.Inputs))), c.want, 1e-15)
		if len(m.Warnings) != 1 || !strings.Contains(m.Warnings[0], part) {
			t.Errorf("%s: got the warnings %q", part, m.Warnings)
		}
	}
}
