package onnx

import (
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/format/onnx/onnxpb"
	"github.com/hinge-relu/hinge/internal/function/circuitops"
)

// randomTrials is the number of nodes for each operator.
const randomTrials = 120

// randomNode returns one operator on odd shapes, indices and attributes, which
// mutating bytes rarely reaches.
func randomNode(random *rand.Rand, name string) sketch {
	list := func(longest int, from ...int64) []int64 {
		values := make([]int64, random.IntN(longest+1))
		for i := range values {
			values[i] = from[random.IntN(len(from))]
		}
		return values
	}
	odd := []int64{0, 0, 1, 1, 1, 2, 2, 3, -1, -1, -2, 1 << 40, math.MaxInt64, math.MinInt64}
	s := newSketch(1+random.Int64N(newestOpset), list(4, 1, 1, 2, 3)...)
	for _, w := range []string{"v", "w"} {
		shape := list(4, 0, 1, 1, 1, 2, 2, 3)
		s.floats(w, shape, slices.Repeat([]float32{2}, product(toInts(shape)))...)
	}
	s.ints("i", list(2, odd...)...).ints("j", list(2, odd...)...).sparse("s", list(3, 1, 2, 3), integers(0))
	s.packed("b", onnxpb.TensorProto_BOOL, 2, 0, 1)
	op := operators[name]
	args := make([]string, op.required+random.IntN(max(op.allowed-op.required, 1)+1))
	for i := range args {
		args[i] = []string{"x", "x", "v", "w", "i", "j", "s", "b"}[random.IntN(8)]
	}
	one := func(name string) *onnxpb.AttributeProto { return intAttr(name, odd[random.IntN(len(odd))]) }
	many := func(name string) *onnxpb.AttributeProto { return intsAttr(name, list(2, odd...)...) }
	text := func(name string, values ...string) *onnxpb.AttributeProto {
		return textAttr(name, values[random.IntN(len(values))])
	}
	same := text("auto_pad", "SAME_UPPER", "SAME_LOWER")
	conv := []*onnxpb.AttributeProto{one("group"), many("pads"), many("strides"), many("dilations"), same}
	pool := []*onnxpb.AttributeProto{many("kernel_shape"), many("pads"), many("strides"), one("ceil_mode"), same}
	attributes := map[string][]*onnxpb.AttributeProto{
		"Add": {one("axis"), one("broadcast")}, "Gemm": {one("transA"), one("transB")}, "Cast": {one("to")},
		"Conv": conv, "ConvTranspose": append(conv, many("output_shape")), "MaxPool": pool, "AveragePool": pool,
		"ReduceMax": {many("axes"), one("keepdims")}, "Split": {one("axis"), many("split")},
		"TopK":     {one("axis"), one("k")},
		"Pad":      {many("pads"), text("mode", "reflect", "wrap", "edge")},
		"Resize":   {many("axes"), text("mode", "linear", "cubic")},
		"Einsum":   {text("equation", "i", "ii", "...i,i", "ij,j->i", "...->", "i,j->ji", "a...b,...->...")},
		"GatherND": {one("batch_dims")}, "GatherElements": {one("axis")}, "ScatterElements": {one("axis")},
		"DequantizeLinear": {one("axis"), one("block_size")}, "OneHot": {one("axis")}, "Softmax": {one("axis")},
		"DepthToSpace": {one("blocksize")}, "SpaceToDepth": {one("blocksize")},
		"GroupNormalization":         {one("num_groups")},
		"ai.onnx.ml.LinearRegressor": {one("targets"), floatsAttr("coefficients", 1, 2)},
		"ai.onnx.ml.SVMRegressor": {one("n_supports"), floatsAttr("coefficients", 1, 2),
			floatsAttr("support_vectors", 1, 2)},
		"ai.onnx.ml.Imputer": {many("imputed_value_int64s")},
		"Shape":              {one("start"), one("end")}, "Flatten": {one("axis")}, "Concat": {one("axis")},
		"Gather":  {one("axis")},
		"Reshape": {one("allowzero")}, "Squeeze": {many("axes")}, "Unsqueeze": {many("axes")},
		"Transpose": {many("perm")},
		"Slice":     {many("starts"), many("ends"), many("axes")},
	}[name]
	attributes = slices.DeleteFunc(attributes, func(*onnxpb.AttributeProto) bool { return random.IntN(2) == 0 })
	return s.node("y = "+name+" "+strings.Join(args, ","), attributes...)
}

func TestRandomNodesAreReadOrRefused(t *testing.T) {
	random, read, tried := rand.New(rand.NewPCG(1, 2)), 0, 0
	for _, name := range slices.Sorted(maps.Keys(operators)) {
		for range randomTrials {
			m, err := Read(t.Context(), randomNode(random, name).bytes(t), nil)
			if tried++; err != nil {
				continue
			}
			if read++; len(circuitops.Eval(m.Circuit, make([]rat.Rat, len(m.Inputs)))) != len(m.Outputs) {
				t.Fatalf("%s: the outputs do not match their names", name)
			}
		}
	}
	if read < tried/10 {
		t.Errorf("only %d of %d were read, so the operators are hardly reached", read, tried)
	}
}
