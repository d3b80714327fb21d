package onnx

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/hinge-relu/hinge/internal/exact/literal"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/format/onnx/onnxpb"
	"github.com/hinge-relu/hinge/internal/function/circuitops"
)

// scalarSketch starts a model of one input, with the constants zero, half, one and minusHalf.
func scalarSketch() sketch {
	return newSketch(19, 1).floats("zero", nil, 0).floats("half", nil, 0.5).floats("one", nil, 1).
		floats("minusHalf", nil, -0.5)
}

func toFloat32() *onnxpb.AttributeProto { return castTo(onnxpb.TensorProto_FLOAT) }

// valuesOf returns the values of a model of one input at -1, -1/2, 0, 1/2 and 1.
func valuesOf(m *Model) string {
	var values []rat.Rat
	for halves := int64(-2); halves <= 2; halves++ {
		values = append(values, circuitops.Eval(m.Circuit, []rat.Rat{rat.New(halves, 2)})...)
	}
	return literal.Point(values)
}

func TestSpellingsOfSoftshrinkBecomeTwoNeurons(t *testing.T) {
	sides := func() sketch {
		return scalarSketch().node("above = Greater x,half").node("below = Less x,minusHalf").
			node("down = Sub x,half").node("up = Add x,half")
	}
	signs := func() sketch {
		return scalarSketch().node("s = Sign x").node("a = Abs x").node("far = Greater a,half").
			node("pull = Mul s,half")
	}
	for name, s := range map[string]sketch{
		"sum":      sides().node("p = Where above,down,zero").node("q = Where below,up,zero").node("y = Add p,q"),
		"nested":   sides().node("p = Where above,down,zero").node("y = Where below,up,p"),
		"operator": scalarSketch().node("y = Shrink x", floatAttr("bias", 0.5)),
		"sign":     signs().node("d = Sub x,pull").node("y = Where far,d,zero"),
		"product":  signs().node("d = Sub a,half").node("r = Relu d").node("y = Mul s,r"),
		"or": sides().node("far = Or above,below").node("near = Not far").node("d = Where above,down,up").
			node("y = Where near,zero,d"),
		"masks that jump": signs().node("m = Cast far", toFloat32()).node("p = Mul m,x").node("q = Mul pull,m").
			node("y = Sub p,q"),
	} {
		m := mustRead(t, s)
		if got := valuesOf(m); got != "(-0.5, 0, 0, 0, 0.5)" || m.Circuit.Conditional() || len(m.Circuit.Gates) != 2 {
			t.Errorf("%s gives %s by %q", name, got, circuitops.Text(m.Circuit, m.Inputs, m.Outputs))
		}
	}
}

func TestJumpsStayAndTiesFollowTheFile(t *testing.T) {
	mask := func(relation string) sketch {
		return scalarSketch().node("p = "+relation+" x,half").node("y = Cast p", toFloat32())
	}
	both := func(connective string) sketch {
		return scalarSketch().node("p = GreaterOrEqual x,zero").node("q = Less x,one").
			node("r = " + connective + " p,q").
			node("y = Where r,one,x")
	}
	for want, s := range map[string]sketch{
		"(1, 1, 1, 0, 0)":     mask("Less"),
		"(1, 1, 1, 1, 0)":     mask("LessOrEqual"),
		"(0, 0, 0, 0, 1)":     mask("Greater"),
		"(0, 0, 0, 1, 1)":     mask("GreaterOrEqual"),
		"(0, 0, 0, 1, 0)":     mask("Equal"),
		"(-1, -0.5, 1, 1, 1)": both("And"),
		"(1, 1, 0, 0.5, 1)":   both("Xor"),
		"(-1, -1, 0, 1, 1)":   scalarSketch().node("y = Sign x"),
		"(1, 1, 0, 1, 1)": scalarSketch().node("p = Cast x", castTo(onnxpb.TensorProto_BOOL)).
			node("y = Cast p", toFloat32()),
		"(-1, 0, 0, 0, 1)":  scalarSketch().node("y = Shrink x"),
		"(0, 0, 0, 0.5, 1)": scalarSketch().node("y = ThresholdedRelu x", floatAttr("alpha", 0.25)),
		"(-1, -0.5, 7, 0.5, 1)": scalarSketch().
			node("y = ai.onnx.ml.Imputer x", floatsAttr("imputed_value_floats", 7)),
		"(-1, -0.5, 0, 0.25, 1)": scalarSketch().node("p = Equal x,half").node("h = Mul x,half").
			node("y = Where p,h,x"),
	} {
		m := mustRead(t, s)
		if got := valuesOf(m); got != want || !m.Circuit.Conditional() {
			t.Errorf("got %s, want %s, by %q", got, want, circuitops.Text(m.Circuit, m.Inputs, m.Outputs))
		}
	}
}

// conditionalLayers returns a network of the given width whose activation is written with a sign.
func conditionalLayers(width, depth int) sketch {
	random := rand.New(rand.NewPCG(1, 2))
	s := newSketch(19, 1, int64(width)).floats("zero", nil, 0).floats("half", nil, 0.5).node("h0 = Identity x")
	for l := range depth {
		weights := make([]float32, width*width)
		for i := range weights {
			weights[i] = float32(random.NormFloat64())
		}
		s.floats(fmt.Sprint("w", l), dims(int64(width), int64(width)), weights...)
		for _, text := range []string{
			"u# = MatMul h#,w#", "s# = Sign u#", "a# = Abs u#", "far# = Greater a#,half", "p# = Mul s#,half",
			"d# = Sub u#,p#",
			fmt.Sprintf("h%d = Where far#,d#,zero", l+1),
		} {
			s.node(strings.ReplaceAll(text, "#", strconv.Itoa(l)))
		}
	}
	return s.node(fmt.Sprint("y = Identity h", depth))
}

func TestLayersOfConditionsLeaveNoChoice(t *testing.T) {
	c := mustRead(t, conditionalLayers(16, 4)).Circuit
	if c.Conditional() || len(c.Gates) != 2*16*4 || slices.Max(c.Levels()) != 4 {
		t.Errorf("got %d gates in %d levels; conditional: %v", len(c.Gates), slices.Max(c.Levels()), c.Conditional())
	}
}

// ConditionalModels returns, for the tests of whole commands, a model that jumps at x = 1/2,
// and one that is min(x1, x2) where both are positive and 0 elsewhere, which no single unit decides.
func ConditionalModels(t *testing.T) (jumping, continuous []byte) {
	corner := newSketch(19, 2).floats("zero", nil, 0).node("a,b = Split x", intAttr("num_outputs", 2)).
		node("p = Greater a,zero").node("q = Greater b,zero").node("both = And p,q").node("m = Min a,b").
		node("y = Where both,m,zero")
	return scalarSketch().node("y = ThresholdedRelu x", floatAttr("alpha", 0.5)).bytes(t), corner.bytes(t)
}
