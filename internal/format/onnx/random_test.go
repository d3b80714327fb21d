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
)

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
	s := newSketch(5+random.Int64N(16), list(4, 1, 1, 2, 3)...)
	for _, w := range []string{"v", "w"} {
		shape := list(4, 0, 1, 1, 1, 2, 2, 3)
		s.floats(w, shape, slices.Repeat([]float32{2}, product(toInts(shape)))...)
	}
	s.ints("i", list(2, odd...)...).ints("j", list(2, odd...)...).sparse("s", list(3, 1, 2, 3), integers(0))
	op := operators()[name]
	args := make([]string, op.required+random.IntN(max(op.allowed-op.required, 1)+1))
	for i := range args {
		args[i] = []string{"x", "x", "v", "w", "i", "j", "s"}[random.IntN(7)]
	}
	one := func(name string) *onnxpb.AttributeProto { return intAttr(name, odd[random.IntN(len(odd))]) }
	many := func(name string) *onnxpb.AttributeProto { return intsAttr(name, list(2, odd...)...) }
	attributes := map[string][]*onnxpb.AttributeProto{
		"Add": {one("axis"), one("broadcast")}, "Gemm": {one("transA"), one("transB")}, "Cast": {one("to")},
		"Conv":    {one("group"), many("pads"), many("strides"), many("dilations"), textAttr("auto_pad", "SAME_UPPER")},
		"MaxPool": {many("kernel_shape"), many("pads"), many("strides"), one("ceil_mode")},
		"Shape":   {one("start"), one("end")}, "Flatten": {one("axis")}, "Concat": {one("axis")}, "Gather": {one("axis")},
		"Reshape": {one("allowzero")}, "Squeeze": {many("axes")}, "Unsqueeze": {many("axes")}, "Transpose": {many("perm")},
		"Slice": {many("starts"), many("ends"), many("axes")},
	}[name]
	attributes = slices.DeleteFunc(attributes, func(*onnxpb.AttributeProto) bool { return random.IntN(2) == 0 })
	return s.node("y = "+name+" "+strings.Join(args, ","), attributes...)
}

func TestRandomNodesAreReadOrRefused(t *testing.T) {
	random, read, tried := rand.New(rand.NewPCG(1, 2)), 0, 0
	for _, name := range slices.Sorted(maps.Keys(operators())) {
		for range 500 {
			m, err := Read(t.Context(), randomNode(random, name).bytes(t), nil)
			if tried++; err != nil {
				continue
			}
			if read++; len(m.Circuit.Eval(make([]rat.Rat, len(m.Inputs)))) != len(m.Outputs) {
				t.Fatalf("%s: the outputs do not match their names", name)
			}
		}
	}
	if read < tried/10 {
		t.Errorf("only %d of %d were read, so the operators are hardly reached", read, tried)
	}
}
