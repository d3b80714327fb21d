package onnx

import (
	"maps"
	"math"
	"math/big"
	"strconv"
	"strings"

	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/exact/ratops"
	"github.com/hinge-relu/hinge/internal/format/onnx/onnxpb"
	"github.com/hinge-relu/hinge/internal/function/circuit"
)

// operator is one entry of the ONNX specification, in all its versions.
type operator struct {
	run               func(*node) (*tensor, error)
	required, allowed int // arguments
	traits            trait
}

// variadic allows any number of arguments. If one is required, none may be left out.
const variadic = -1

// trait is what an operator accepts or demands beyond finite tensors.
type trait uint8

const (
	takesInfinity trait = 1 << iota // an infinity or NaN may pass through it
	needsSequence                   // its first argument is a list of tensors
	takesSequence                   // any argument may be such a list
	onlyConstants                   // it is neither piecewise linear nor known as a smooth function

	takesAnything = takesInfinity | takesSequence
)

// operators lists all that a graph may contain, beside the functions that its model defines.
var operators map[string]operator

// The table is filled here because If and Loop lead back to it.
func init() {
	operators = map[string]operator{}
	for _, group := range []map[string]operator{
		affineOperators(), piecewiseOperators(), layoutOperators(), structureOperators(), constantOperators(),
		smoothLayers(),
	} {
		maps.Copy(operators, group)
	}
}

func affineOperators() map[string]operator {
	return map[string]operator{
		"Gemm":          {gemm, 2, 3, 0},
		"MatMul":        {matMul, 2, 2, 0},
		"Einsum":        {einsum, 1, variadic, 0},
		"Conv":          {conv, 2, 3, 0},
		"ConvTranspose": {convTranspose, 2, 3, 0},
		"Resize":        {resize, 1, 4, 0},
		"Upsample":      {resize, 1, 4, 0},

		"Add":                {add, 2, 2, 0},
		"Sub":                {sub, 2, 2, 0},
		"Mul":                {mul, 2, 2, 0},
		"Div":                {div, 2, 2, 0},
		"Pow":                {pow, 2, 2, 0},
		"Neg":                {neg, 1, 1, takesInfinity},
		"Sum":                {across(sumOf), 1, variadic, 0},
		"Mean":               {across(meanOf), 1, variadic, 0},
		"BatchNormalization": {batchNormalization, 5, 5, 0},

		"ReduceSum":         {reduction(sumOf), 1, 2, 0},
		"ReduceMean":        {reduction(meanOf), 1, 2, 0},
		"ReduceProd":        {reduction(productOf), 1, 2, 0},
		"CumSum":            {running(sumOf), 2, 2, 0},
		"CumProd":           {running(productOf), 2, 2, 0},
		"AveragePool":       {averagePool, 1, 1, 0},
		"GlobalAveragePool": {globalPool(meanOf), 1, 1, 0},

		"QuantizeLinear":                 {quantizeLinear, 2, 3, 0},
		"DequantizeLinear":               {dequantizeLinear, 2, 3, 0},
		"DynamicQuantizeLinear":          {refuseQuantised, 1, 1, 0},
		"com.microsoft.QuantizeLinear":   {quantizeLinear, 2, 3, 0},
		"com.microsoft.DequantizeLinear": {dequantizeLinear, 2, 3, 0},
		"com.microsoft.MatMulNBits":      {matMulNBits, 3, 6, 0},

		"ai.onnx.ml.Scaler":          {scaler, 1, 1, 0},
		"ai.onnx.ml.LinearRegressor": {linearRegressor, 1, 1, 0},
		"ai.onnx.ml.SVMRegressor":    {svmRegressor, 1, 1, 0},
	}
}

func piecewiseOperators() map[string]operator {
	return map[string]operator{
		"Relu":        {relu, 1, 1, 0},
		"LeakyRelu":   {leakyRelu, 1, 1, 0},
		"PRelu":       {pRelu, 2, 2, 0},
		"Abs":         {abs, 1, 1, 0},
		"Clip":        {clip, 1, 3, takesInfinity},
		"HardSigmoid": {hardSigmoid, 1, 1, 0},
		"RNN":         {recurrent(simpleCell), 3, 6, 0},

		"Max":           {across(maxOf), 1, variadic, takesInfinity},
		"Min":           {across(minOf), 1, variadic, takesInfinity},
		"ReduceMax":     {reduction(maxOf), 1, 2, takesInfinity},
		"ReduceMin":     {reduction(minOf), 1, 2, takesInfinity},
		"ReduceL1":      {reduction(l1NormOf), 1, 2, 0},
		"TopK":          {topK, 1, 2, 0},
		"MaxPool":       {maxPool, 1, 1, takesInfinity},
		"GlobalMaxPool": {globalPool(maxOf), 1, 1, takesInfinity},
		"LpPool":        {lpPool, 1, 1, 0},
		"GlobalLpPool":  {globalLpPool, 1, 1, 0},

		"Less":            {comparison((*graph).less), 2, 2, takesInfinity},
		"LessOrEqual":     {comparison((*graph).atMost), 2, 2, takesInfinity},
		"Greater":         {comparison((*graph).greater), 2, 2, takesInfinity},
		"GreaterOrEqual":  {comparison((*graph).atLeast), 2, 2, takesInfinity},
		"Equal":           {comparison((*graph).equal), 2, 2, takesInfinity},
		"IsNaN":           {isNaNOperator, 1, 1, takesInfinity},
		"IsInf":           {isInf, 1, 1, takesInfinity},
		"And":             {connective((*graph).and), 2, 2, 0},
		"Or":              {connective((*graph).or), 2, 2, 0},
		"Xor":             {connective((*graph).xor), 2, 2, 0},
		"Not":             {notOperator, 1, 1, 0},
		"Where":           {where, 3, 3, takesInfinity},
		"Sign":            {sign, 1, 1, 0},
		"Shrink":          {shrink, 1, 1, 0},
		"ThresholdedRelu": {thresholdedRelu, 1, 1, 0},

		"ai.onnx.ml.Imputer":   {imputer, 1, 1, takesInfinity},
		"ai.onnx.ml.Binarizer": {binarizer, 1, 1, 0},
	}
}

func layoutOperators() map[string]operator {
	return map[string]operator{
		"Flatten":      {flatten, 1, 1, takesInfinity},
		"Reshape":      {reshape, 1, 2, takesInfinity},
		"Squeeze":      {squeeze, 1, 2, takesInfinity},
		"Unsqueeze":    {unsqueeze, 1, 2, takesInfinity},
		"Transpose":    {transpose, 1, 1, takesInfinity},
		"Concat":       {concat, 1, variadic, takesInfinity},
		"Split":        {splitOperator, 1, 2, takesInfinity},
		"Slice":        {slice, 1, 5, takesInfinity},
		"Expand":       {expand, 2, 2, takesInfinity},
		"Tile":         {tile, 2, 3, takesInfinity},
		"Pad":          {pad, 1, 4, takesInfinity},
		"Trilu":        {trilu, 1, 2, takesInfinity},
		"DepthToSpace": {depthToSpace, 1, 1, takesInfinity},
		"SpaceToDepth": {spaceToDepth, 1, 1, takesInfinity},

		"Gather":          {gather, 2, 2, takesInfinity},
		"GatherElements":  {gathering(selectElements), 2, 2, takesInfinity},
		"GatherND":        {gathering(selectSlices), 2, 2, takesInfinity},
		"Scatter":         {scattering(selectElements), 3, 3, 0},
		"ScatterElements": {scattering(selectElements), 3, 3, 0},
		"ScatterND":       {scattering(selectSlices), 3, 3, 0},
		"Compress":        {compress, 2, 2, takesInfinity},

		"ai.onnx.ml.ArrayFeatureExtractor": {arrayFeatureExtractor, 2, 2, takesInfinity},
		"ai.onnx.ml.FeatureVectorizer":     {featureVectorizer, 1, variadic, takesInfinity},
	}
}

func structureOperators() map[string]operator {
	return map[string]operator{
		"Constant":        {constant, 0, 0, 0},
		"ConstantOfShape": {constantOfShape, 1, 1, 0},
		"EyeLike":         {eyeLike, 1, 1, takesInfinity},
		"Shape":           {shapeOf, 1, 1, takesInfinity},
		"Size":            {sizeOperator, 1, 1, takesInfinity},
		"Cast":            {cast, 1, 1, takesInfinity},
		"CastLike":        {castLike, 2, 2, takesInfinity},
		"Identity":        {identity, 1, 1, takesAnything},
		"Dropout":         {dropout, 1, 3, 0},
		"If":              {ifOperator, 1, 1, 0},
		"Loop":            {loop, 0, variadic, takesAnything},

		"SequenceEmpty":      {sequenceEmpty, 0, 0, 0},
		"SequenceConstruct":  {sequenceConstruct, 1, variadic, takesInfinity},
		"SplitToSequence":    {splitToSequence, 1, 2, takesInfinity},
		"SequenceAt":         {sequenceAt, 2, 2, needsSequence},
		"SequenceInsert":     {sequenceInsert, 2, 3, needsSequence | takesInfinity},
		"SequenceErase":      {sequenceErase, 1, 2, needsSequence},
		"SequenceLength":     {sequenceLength, 1, 1, needsSequence},
		"ConcatFromSequence": {concatFromSequence, 1, 1, needsSequence},
	}
}

func smoothLayers() map[string]operator {
	return map[string]operator{
		"GRU":  {recurrent(gruCell), 3, 6, 0},
		"LSTM": {recurrent(lstmCell), 3, 8, 0},

		"LayerNormalization":        {layerNormalization(true), 2, 3, 0},
		"RMSNormalization":          {layerNormalization(false), 2, 3, 0},
		"GroupNormalization":        {groupNormalization, 3, 3, 0},
		"InstanceNormalization":     {groupNormalization, 3, 3, 0},
		"MeanVarianceNormalization": {meanVarianceNormalization, 1, 1, 0},
	}
}

func constantOperators() map[string]operator {
	table := map[string]operator{
		"Floor":      {rounding(rat.Rat.Floor), 1, 1, 0},
		"Ceil":       {rounding(ratops.Ceil), 1, 1, 0},
		"Round":      {rounding(roundToEven), 1, 1, 0},
		"Reciprocal": {reciprocal, 1, 1, 0},
		"Sqrt":       {sqrt, 1, 1, 0},
		"Mod":        {mod, 2, 2, 0},
		"Elu":        {elu, 1, 1, 0},
		"Celu":       {celu, 1, 1, 0},
		"Selu":       {selu, 1, 1, 0},
		"Gelu":       {gelu, 1, 1, 0},
		"Swish":      {swish, 1, 1, 0},

		"BitwiseAnd": {bitwise((*big.Int).And), 2, 2, 0},
		"BitwiseOr":  {bitwise((*big.Int).Or), 2, 2, 0},
		"BitwiseXor": {bitwise((*big.Int).Xor), 2, 2, 0},
		"BitwiseNot": {bitwise(bitwiseNot), 1, 1, 0},
		"BitShift":   {bitShift, 2, 2, 0},

		"ReduceL2":        {reduction(lpNormOf(rat.Int(2))), 1, 2, 0},
		"ReduceSumSquare": {reduction(squareSumOf), 1, 2, 0},
		"ReduceLogSum":    {reduction(logSumOf), 1, 2, 0},
		"ReduceLogSumExp": {reduction(logSumExpOf), 1, 2, takesInfinity},
		"ArgMax":          {argExtremum(circuit.Max), 1, 1, 0},
		"ArgMin":          {argExtremum(circuit.Min), 1, 1, 0},
		"Softmax":         {distribution(softmax), 1, 1, takesInfinity},
		"LogSoftmax":      {distribution(logSoftmax), 1, 1, takesInfinity},
		"Hardmax":         {distribution(hardmax), 1, 1, 0},
		"Det":             {det, 1, 1, 0},

		"LpNormalization": {lpNormalization, 1, 1, 0},

		"Range":   {rangeOperator, 3, 3, 0},
		"OneHot":  {oneHot, 3, 3, 0},
		"NonZero": {nonZero, 1, 1, 0},
	}
	for name, f := range map[string]func(float64) float64{
		"Exp": math.Exp, "Log": math.Log, "Erf": math.Erf,
		"Sin": math.Sin, "Cos": math.Cos, "Tan": math.Tan, "Asin": math.Asin, "Acos": math.Acos, "Atan": math.Atan,
		"Sinh": math.Sinh, "Cosh": math.Cosh, "Tanh": math.Tanh,
		"Asinh": math.Asinh, "Acosh": math.Acosh, "Atanh": math.Atanh,
		"Sigmoid": sigmoid, "Softplus": softplus, "Softsign": softsign, "Mish": mish, "HardSwish": hardSwish,
	} {
		table[name] = operator{inFloats(f), 1, 1, takesInfinity}
	}
	for name, op := range table {
		op.traits |= onlyConstants
		table[name] = op
	}
	for name, smooth := range smoothOperators() {
		table[name] = orSmooth(table[name], smooth)
	}
	return table
}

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
