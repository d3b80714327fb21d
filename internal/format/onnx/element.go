package onnx

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/big"
	"slices"
	"sync"

	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/exact/ratops"
	"github.com/hinge-relu/hinge/internal/format/onnx/onnxpb"
	"github.com/hinge-relu/hinge/internal/format/weights"
)

// element is the type of the numbers in a tensor.
type element struct {
	name            string
	bits            int
	integer         bool
	lowest, highest rat.Rat

	// Of floats only. They have precision bits from 2^minExp upwards, and fewer below.
	precision, minExp int
	decode            func(data []byte, i int) float64
}

var elements = sync.OnceValue(func() map[onnxpb.TensorProto_DataType]*element {
	return map[onnxpb.TensorProto_DataType]*element{
		onnxpb.TensorProto_FLOAT16:  floatType("float16", weights.Float16, 11, -14, 65504),
		onnxpb.TensorProto_BFLOAT16: floatType("bfloat16", weights.BFloat16, 8, -126, 0x1.fep127),
		onnxpb.TensorProto_FLOAT:    floatType("float32", weights.Float32, 24, -126, math.MaxFloat32),
		onnxpb.TensorProto_DOUBLE:   floatType("float64", weights.Float64, 53, -1022, math.MaxFloat64),

		onnxpb.TensorProto_FLOAT8E4M3FN:   shortFloatType("float8e4m3fn", 8, 4, -6, 448, 0x7f, 0xff),
		onnxpb.TensorProto_FLOAT8E4M3FNUZ: shortFloatType("float8e4m3fnuz", 8, 4, -7, 240, 0x80),
		onnxpb.TensorProto_FLOAT8E5M2: shortFloatType("float8e5m2", 8, 3, -14, 57344,
			0x7d, 0x7e, 0x7f, 0xfd, 0xfe, 0xff),
		onnxpb.TensorProto_FLOAT8E5M2FNUZ: shortFloatType("float8e5m2fnuz", 8, 3, -15, 57344, 0x80),
		onnxpb.TensorProto_FLOAT4E2M1:     shortFloatType("float4e2m1", 4, 2, 0, 6),

		onnxpb.TensorProto_INT2:   signedType(2),
		onnxpb.TensorProto_INT4:   signedType(4),
		onnxpb.TensorProto_INT8:   signedType(8),
		onnxpb.TensorProto_INT16:  signedType(16),
		onnxpb.TensorProto_INT32:  signedType(32),
		onnxpb.TensorProto_INT64:  signedType(64),
		onnxpb.TensorProto_UINT2:  unsignedType(2),
		onnxpb.TensorProto_UINT4:  unsignedType(4),
		onnxpb.TensorProto_UINT8:  unsignedType(8),
		onnxpb.TensorProto_UINT16: unsignedType(16),
		onnxpb.TensorProto_UINT32: unsignedType(32),
		onnxpb.TensorProto_UINT64: unsignedType(64),
		onnxpb.TensorProto_BOOL:   {name: "bool", bits: 8, integer: true, highest: rat.One},
	}
})

func boolType() *element    { return elements()[onnxpb.TensorProto_BOOL] }
func int64Type() *element   { return elements()[onnxpb.TensorProto_INT64] }
func float32Type() *element { return elements()[onnxpb.TensorProto_FLOAT] }

func signedType(bits int) *element {
	half := rat.Pow2(bits - 1)
	return &element{
		name: fmt.Sprint("int", bits), bits: bits, integer: true, lowest: half.Neg(), highest: half.Sub(rat.One),
	}
}

func unsignedType(bits int) *element {
	return &element{name: fmt.Sprint("uint", bits), bits: bits, integer: true, highest: rat.Pow2(bits).Sub(rat.One)}
}

func floatType(name string, format weights.Format, precision, minExp int, largest float64) *element {
	return &element{
		name: name, bits: 8 * format.Size(), lowest: rat.FromFloat(-largest), highest: rat.FromFloat(largest),
		precision: precision, minExp: minExp, decode: format.At,
	}
}

// shortFloatType describes a float of at most a byte. Any code past the largest that is not among nans is infinite.
func shortFloatType(name string, bits, precision, minExp int, largest float64, nans ...uint64) *element {
	signBit, leadingBit := uint64(1)<<(bits-1), uint64(1)<<(precision-1)
	decode := func(data []byte, i int) float64 {
		code := codeAt(data, i, bits)
		exponent, fraction := int(code%signBit/leadingBit), code%leadingBit
		if exponent > 0 {
			fraction += leadingBit
		}
		x := math.Ldexp(float64(fraction), minExp+max(exponent-1, 0)-(precision-1))
		switch {
		case slices.Contains(nans, code):
			return math.NaN()
		case x > largest:
			x = math.Inf(1)
		}
		if code >= signBit {
			return -x
		}
		return x
	}
	return &element{
		name: name, bits: bits, lowest: rat.FromFloat(-largest), highest: rat.FromFloat(largest),
		precision: precision, minExp: minExp, decode: decode,
	}
}

func elementOf(code int64) (*element, error) {
	dataType := onnxpb.TensorProto_DataType(code)
	if e := elements()[dataType]; e != nil && int64(dataType) == code {
		return e, nil
	}
	return nil, fmt.Errorf("the element type %s is not supported; export the model in float32 or float64", dataType)
}

// bytes returns the room that count numbers take.
func (e *element) bytes(count int) int { return (count*e.bits + 7) / 8 }

// codeAt returns the bits of number i. Numbers below a byte are packed from its low end.
func codeAt(data []byte, i, bits int) uint64 {
	if bits < 8 {
		return uint64(data[i*bits/8]) >> (i * bits % 8) % (1 << bits)
	}
	var word [8]byte
	copy(word[:], data[i*bits/8:(i+1)*bits/8])
	return binary.LittleEndian.Uint64(word[:])
}

// at returns number i of data.
func (e *element) at(data []byte, i int) linear.Form {
	if !e.integer {
		return fromFloat(e.decode(data, i))
	}
	code, spare := codeAt(data, i, e.bits), 64-e.bits
	if e.lowest.Sign() < 0 {
		return linear.Constant(rat.Int(int64(code<<spare) >> spare))
	}
	return linear.Constant(rat.FromInt(new(big.Int).SetUint64(code)))
}

// round returns x at the precision of e, whatever its range: towards zero for an integer, else to the nearest.
func (e *element) round(x rat.Rat) rat.Rat {
	switch {
	case x.IsZero():
		return x
	case e == boolType():
		return rat.One
	case e.integer:
		return truncate(x)
	}
	exp := x.Log2() + 1
	for x.Abs().Less(rat.Pow2(exp)) {
		exp--
	}
	step := rat.Pow2(max(exp, e.minExp) - e.precision + 1)
	return roundToEven(x.Div(step)).Mul(step)
}

// saturate returns the number in the range of e that is nearest to x.
func (e *element) saturate(x rat.Rat) rat.Rat { return rat.Min(rat.Max(x, e.lowest), e.highest) }

// wrap returns the integer of type e that has the low bits of x.
func (e *element) wrap(x rat.Rat) rat.Rat {
	period := e.highest.Sub(e.lowest).Add(rat.One)
	return x.Sub(x.Sub(e.lowest).Div(period).Floor().Mul(period))
}

// holds reports whether every number of the type other is one of e.
func (e *element) holds(other *element) bool {
	if other.lowest.Less(e.lowest) || e.highest.Less(other.highest) {
		return false
	}
	if e.integer || other.integer {
		return e.integer && other.integer
	}
	return e.precision >= other.precision && e.minExp <= other.minExp
}

func roundToEven(x rat.Rat) rat.Rat {
	raised := x.Add(rat.New(1, 2))
	if ratops.IsInt(raised) {
		return ratops.RoundTo(x, rat.Int(2))
	}
	return raised.Floor()
}

func truncate(x rat.Rat) rat.Rat {
	if x.Sign() < 0 {
		return ratops.Ceil(x)
	}
	return x.Floor()
}
