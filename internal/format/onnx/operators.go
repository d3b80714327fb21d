package onnx

import (
	"strconv"
	"strings"
	"sync"

	"github.com/hinge-relu/hinge/internal/format/onnx/onnxpb"
	"github.com/hinge-relu/hinge/internal/function/circuit"
)

// operator is one entry of the ONNX specification, in all its versions.
type operator struct {
	run               func(*node) (*tensor, error)
	required, allowed int  // arguments
	takesInfinity     bool // an infinite bound may pass through it
}

// variadic allows one or more arguments.
const variadic = -1

var operators = sync.OnceValue(func() map[string]operator {
	return map[string]operator{
		"Gemm":   {gemm, 2, 3, false},
		"MatMul": {matMul, 2, 2, false},
		"Conv":   {conv, 2, 3, false},

		"Add":                {add, 2, 2, false},
		"Sub":                {sub, 2, 2, false},
		"Mul":                {mul, 2, 2, false},
		"Div":                {div, 2, 2, false},
		"Neg":                {neg, 1, 1, false},
		"Sum":                {sum, 1, variadic, false},
		"BatchNormalization": {batchNormalization, 5, 5, false},
		"ai.onnx.ml.Scaler":  {scaler, 1, 1, false},

		"Relu":        {relu, 1, 1, false},
		"LeakyRelu":   {leakyRelu, 1, 1, false},
		"PRelu":       {pRelu, 2, 2, false},
		"Abs":         {abs, 1, 1, false},
		"Clip":        {clip, 1, 3, true},
		"HardSigmoid": {hardSigmoid, 1, 1, false},
		"Max":         {extremum(circuit.Max), 1, variadic, false},
		"Min":         {extremum(circuit.Min), 1, variadic, false},
		"MaxPool":     {maxPool, 1, 1, false},

		"Constant": {constant, 0, 0, false},
		"Cast":     {cast, 1, 1, true},
		"Identity": {identity, 1, 1, true},
		"Dropout":  {dropout, 1, 3, false},

		"Shape":     {shapeOf, 1, 1, false},
		"Flatten":   {flatten, 1, 1, false},
		"Reshape":   {reshape, 1, 2, false},
		"Squeeze":   {squeeze, 1, 2, false},
		"Unsqueeze": {unsqueeze, 1, 2, false},
		"Transpose": {transpose, 1, 1, false},
		"Concat":    {concat, 1, variadic, false},
		"Slice":     {slice, 1, 5, false},
		"Gather":    {gather, 2, 2, false},
	}
})

func isStandard(domain string) bool { return domain == "" || domain == "ai.onnx" }

// operatorName returns the operator of n, after its domain unless that is the
// standard one, and with anything unprintable escaped.
func operatorName(n *onnxpb.NodeProto) string {
	name := n.GetOpType()
	if !isStandard(n.GetDomain()) {
		name = n.GetDomain() + "." + name
	}
	return strings.Trim(strconv.Quote(name), `"`)
}
