package onnx

import (
	"math"
	"testing"

	"github.com/hinge-relu/hinge/internal/exact/rat"
)

func TestSmoothOperatorsAgreeWithTheirFormulas(t *testing.T) {
	const x, other = -0.75, 0.5
	total := math.Exp(x) + math.Exp(other)
	for text, want := range map[string]float64{
		"Tanh x": math.Tanh(x), "Sigmoid x": sigmoid(x), "Softplus x": softplus(x), "Mish x": mish(x),
		"Softsign x": softsign(x), "HardSwish x": hardSwish(x), "Elu x": math.Expm1(x), "Celu x": math.Expm1(x),
		"Selu x": 1.05070102 * 1.67326319 * math.Expm1(x), "Gelu x": x * (1 + math.Erf(x/math.Sqrt2)) / 2,
		"Tan x": math.Tan(x), "Asin x": math.Asin(x), "Acos x": math.Acos(x), "Sinh x": math.Sinh(x),
		"Reciprocal x": 1 / x, "Mul x,x": x * x, "Div two,x": 2 / x, "Pow x,two": x * x, "Pow two,x": math.Exp2(x),
		"Softmax x": math.Exp(x) / total, "LogSoftmax x": x - math.Log(total),
		"ReduceLogSumExp x": math.Log(total), "ReduceL2 x": math.Hypot(x, other),
	} {
		m := mustRead(t, newSketch(20, 2).floats("two", nil, 2).node("y = "+text))
		got := m.Circuit.Outputs[0].Eval(valuesAt(m.Circuit, []rat.Rat{rat.FromFloat(x), rat.FromFloat(other)}))
		if math.Abs(got.Float64()-want) > 1e-7 || m.SmoothPart == "" {
			t.Errorf("%s is %v, want %v; its smooth part is %q", text, got.Float64(), want, m.SmoothPart)
		}
	}
}
