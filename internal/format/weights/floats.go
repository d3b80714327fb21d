// Package weights is what the formats of float networks share: binary floats,
// dense layers, and the names and the domain that are kept as metadata.
package weights

import (
	"encoding/binary"
	"math"

	"github.com/hinge-relu/hinge/internal/fault"
	"github.com/hinge-relu/hinge/internal/function/network"
)

// Format is a little-endian binary floating-point format.
type Format int

// The formats that can be read.
const (
	Float16 Format = iota
	BFloat16
	Float32
	Float64
)

// FormatOf returns the format in which d is written.
func FormatOf(d network.Dtype) Format {
	if d == network.Float32 {
		return Float32
	}
	return Float64
}

// Size returns the bytes in one number.
func (f Format) Size() int { return [...]int{2, 2, 4, 8}[f] }

// At returns number i of data, exactly.
func (f Format) At(data []byte, i int) float64 {
	switch f {
	case Float16:
		return Half(binary.LittleEndian.Uint16(data[2*i:]))
	case BFloat16:
		return float64(math.Float32frombits(uint32(binary.LittleEndian.Uint16(data[2*i:])) << 16))
	case Float32:
		return float64(math.Float32frombits(binary.LittleEndian.Uint32(data[4*i:])))
	}
	return math.Float64frombits(binary.LittleEndian.Uint64(data[8*i:]))
}

// Half returns the float16 with the given bits.
func Half(bits uint16) float64 {
	// A float16 in the low bits of a float32's fields is off by the difference of the biases.
	wide := uint32(bits&0x8000)<<16 | uint32(bits&0x7fff)<<13
	if bits&0x7c00 == 0x7c00 {
		wide |= 0x7f800000
	}
	return float64(math.Float32frombits(wide)) * 0x1p112
}

func put(data []byte, i int, d network.Dtype, x float64) {
	if d == network.Float32 {
		binary.LittleEndian.PutUint32(data[4*i:], math.Float32bits(float32(x)))
	} else {
		binary.LittleEndian.PutUint64(data[8*i:], math.Float64bits(x))
	}
}

// Bytes returns values in the format of d.
func Bytes(values []float64, d network.Dtype) []byte {
	data := make([]byte, len(values)*FormatOf(d).Size())
	for i, x := range values {
		put(data, i, d, x)
	}
	return data
}

// DenseBytes returns the weights of m row by row, zeros included, in the format of d.
func DenseBytes(m *network.Matrix, d network.Dtype) []byte {
	data := make([]byte, len(m.Bias)*m.Columns*FormatOf(d).Size())
	for i := range m.Bias {
		for k := m.Start[i]; k < m.Start[i+1]; k++ {
			put(data, i*m.Columns+int(m.Column[k]), d, m.Weight[k])
		}
	}
	return data
}

// CheckDenseChain refuses a network that a plain list of dense layers cannot
// hold, given the file's extension and its bytes per zero and per other number.
func CheckDenseChain(n *network.Stored, extension string, zeroBytes, numberBytes int) error {
	if n.Skip != nil {
		return fault.Inputf("a %s file cannot hold a skip connection; leave out --skip-connection, "+
			"or write .onnx or .json", extension)
	}
	size := 0
	for l, m := range n.Layers {
		size += (len(m.Bias)*m.Columns-len(m.Weight))*zeroBytes + (len(m.Weight)+len(m.Bias))*numberBytes
		// Half the limit on reading leaves room for headers and long decimals.
		if size > fault.MaxFileBytes/2 {
			return fault.TooLargef("layer %d has %d x %d weights, and %s stores every zero, "+
				"which takes the file past 1 GiB; write .json, or .onnx with --layout sparse",
				l+1, len(m.Bias), m.Columns, extension)
		}
	}
	return nil
}
