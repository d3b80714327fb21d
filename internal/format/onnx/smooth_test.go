package onnx

import (
	"math"
	"slices"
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

func TestSmoothLayersAgreeWithTheirFormulas(t *testing.T) {
	const x, next, w = -0.75, 0.5, 0.5 // two values or time steps, and every weight
	gru := func(h, x float64) float64 {
		gate := sigmoid(w*x + w*h)
		return (1-gate)*math.Tanh(w*x+w*gate*h) + gate*h
	}
	lstm := func(h, c, x float64) (float64, float64) {
		gate := sigmoid(w*x + w*h)
		c = gate*c + gate*math.Tanh(w*x+w*h)
		return gate * math.Tanh(c), c
	}
	h, c := lstm(0, 0, x)
	h, _ = lstm(h, c, next)
	layer := func(operator string, blocks int64) sketch {
		return newSketch(14, 2, 1, 1).floats("w", dims(1, blocks, 1), slices.Repeat([]float32{w}, int(blocks))...).
			node("y = " + operator + " x,w,w")
	}
	const centred = (next - x) / 2
	for want, model := range map[float64]sketch{
		math.Tanh(w*next + w*math.Tanh(w*x)): layer("RNN", 1),
		gru(gru(0, x), next):                 layer("GRU", 3),
		h:                                    layer("LSTM", 4),

		w * centred / math.Sqrt(centred*centred+1e-5): newSketch(17, 2).floats("w", dims(2), w, w).
			node("y = LayerNormalization x,w"),
	} {
		m := mustRead(t, model)
		got := m.Circuit.Outputs[1].Eval(valuesAt(m.Circuit, []rat.Rat{rat.FromFloat(x), rat.FromFloat(next)}))
		if math.Abs(got.Float64()-want) > 1e-7 || m.SmoothPart == "" {
			t.Errorf("%q gives %v, want %v", m.SmoothPart, got.Float64(), want)
		}
	}
}
