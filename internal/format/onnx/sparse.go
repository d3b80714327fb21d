package onnx

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/hinge-relu/hinge/internal/format/onnx/onnxpb"
	"github.com/hinge-relu/hinge/internal/format/weights"
	"github.com/hinge-relu/hinge/internal/function/network"
)

// In the sparse layout a value has one row for each unit and one column for each sample, so that Gather
// copies whole rows. Units that read equally many values form a group. A group gathers what its units read,
// and multiplies that by their weights. Each unit is still the sum of its own products and its bias, in the
// file's dtype, so a bound on the float error that allows any order of summation covers this layout too.

const (
	sparseIndexBytes = 4

	// So many units with the same weights, as the hats of a grid are, share one product.
	// A runtime spends as long on a group's own nodes as on about that many small products.
	leastSharing = 64
)

// group is units of one layer that read equally many values.
type group struct {
	units   []int32
	columns [][]int32 // per unit
	weights []float64 // per unit and column, or only per column if they are shared
	shared  bool
}

// sparseChain adds the nodes from "input" to the result of n.
func (b *writer) sparseChain(n *network.Stored) {
	input := b.node("Transpose", "input.columns", []string{"input"})
	value := input
	for l, m := range n.Layers {
		value = b.sparseLayer(fmt.Sprintf("layer%d", l+1), value, m)
		if l < len(n.Layers)-1 {
			value = b.node("Relu", fmt.Sprintf("relu%d", l+1), []string{value})
		}
	}
	if n.Skip != nil {
		value = b.node("Add", "sum", []string{value, b.sparseLayer("skip", input, n.Skip)})
	}
	b.node("Transpose", "output.rows", []string{value})
}

// mostlyZero reports whether m is smaller without its zeros, given that each other weight then needs an index.
func mostlyZero(m *network.Matrix) bool { return 2*len(m.Weight) < len(m.Bias)*m.Columns }

// matricesOf returns the layers of n and its skip connection.
func matricesOf(n *network.Stored) []*network.Matrix {
	if n.Skip == nil {
		return n.Layers
	}
	return append(slices.Clip(n.Layers), n.Skip)
}

func (b *writer) sparseLayer(name, input string, m *network.Matrix) string {
	rows := int64(len(m.Bias))
	bias := b.floats(name+".bias", m.Bias, rows, 1)
	if !mostlyZero(m) {
		weight := b.initializer(b.tensor(name+".weight", weights.DenseBytes(m, b.dtype), rows, int64(m.Columns)))
		return b.node("Gemm", name, []string{weight, input, bias})
	}
	var sums []string
	places, next := make([]int32, rows), int32(0) // of each unit among the groups' results
	for i, g := range groupsOf(m) {
		sums = append(sums, b.group(fmt.Sprintf("%s.group%d", name, i+1), input, g))
		for _, unit := range g.units {
			places[unit] = next
			next++
		}
	}
	value := sums[0]
	if len(sums) > 1 {
		value = b.node("Concat", name+".groups", sums, integerAttribute("axis", 0))
	}
	if !slices.IsSorted(places) {
		value = b.node("Gather", name+".units", []string{value, b.indices(name+".places", places, rows)})
	}
	return b.node("Add", name, []string{value, bias})
}

// group adds the sums of products of a group's units.
func (b *writer) group(name, input string, g *group) string {
	units, fanIn := int64(len(g.units)), int64(len(g.columns[0]))
	var read, factors string
	if g.shared { // [1, fanIn] times [fanIn, units * batch]
		var columns []int32
		for k := range fanIn {
			for _, own := range g.columns {
				columns = append(columns, own[k])
			}
		}
		read = b.node("Gather", name+".read", []string{input, b.indices(name+".columns", columns, fanIn, units)})
		read = b.node("Flatten", name+".flat", []string{read})
		factors = b.floats(name+".weight", g.weights, 1, fanIn)
	} else { // [units, 1, fanIn] times [units, fanIn, batch]
		columns := b.indices(name+".columns", slices.Concat(g.columns...), units, fanIn)
		read = b.node("Gather", name+".read", []string{input, columns})
		factors = b.floats(name+".weight", g.weights, units, 1, fanIn)
	}
	sums := b.node("MatMul", name+".sums", []string{factors, read})
	shape := b.initializer(&onnxpb.TensorProto{
		Name: new(name + ".shape"), DataType: new(int32(onnxpb.TensorProto_INT64)), Dims: []int64{2},
		Int64Data: []int64{units, -1},
	})
	return b.node("Reshape", name, []string{sums, shape})
}

func (b *writer) floats(name string, values []float64, dims ...int64) string {
	return b.initializer(b.tensor(name, weights.Bytes(values, b.dtype), dims...))
}

func (b *writer) indices(name string, values []int32, dims ...int64) string {
	data, _ := binary.Append(nil, binary.LittleEndian, values) // it cannot fail on numbers of a fixed size
	return b.initializer(&onnxpb.TensorProto{
		Name: &name, DataType: new(int32(onnxpb.TensorProto_INT32)), Dims: dims, RawData: data,
	})
}

// groupsOf returns the groups of a layer, in the order of their first units.
func groupsOf(m *network.Matrix) (groups []*group) {
	patterns, uses := make([]string, len(m.Bias)), map[string]int{}
	for unit := range patterns {
		_, factors := termsOf(m, unit)
		patterns[unit] = string(weights.Bytes(factors, network.Float64))
		uses[patterns[unit]]++
	}
	type key struct {
		fanIn   int
		pattern string // empty unless it is shared
	}
	byKey := map[key]*group{}
	for unit, pattern := range patterns {
		columns, factors := termsOf(m, unit)
		k, shared := key{fanIn: len(columns)}, uses[pattern] >= leastSharing
		if shared {
			k.pattern = pattern
		}
		g := byKey[k]
		if g == nil {
			g = &group{shared: shared}
			byKey[k], groups = g, append(groups, g)
		}
		if !shared || len(g.units) == 0 {
			g.weights = append(g.weights, factors...)
		}
		g.units, g.columns = append(g.units, int32(unit)), append(g.columns, columns)
	}
	return groups
}

// termsOf returns what a unit reads, by ascending weight. A unit that reads
// nothing gets one weight of 0, since not every runtime takes an empty product.
func termsOf(m *network.Matrix, unit int) (columns []int32, factors []float64) {
	start := m.Start[unit]
	order := upTo(m.Start[unit+1] - start)
	if len(order) == 0 {
		return []int32{0}, []float64{0}
	}
	slices.SortStableFunc(order, func(i, j int) int { return cmp.Compare(m.Weight[start+i], m.Weight[start+j]) })
	for _, k := range order {
		columns, factors = append(columns, m.Column[start+k]), append(factors, m.Weight[start+k])
	}
	return columns, factors
}

// SparseSaves reports whether the sparse layout would make the file of n much smaller, and quicker to run.
func SparseSaves(n *network.Stored) bool {
	const (
		// In onnxruntime a gathered weight costs as much as some twenty of a dense layer, and takes twice their room.
		leastFactor = 10
		leastBytes  = 100_000 // below this a file is small and quick either way
	)
	size := weights.FormatOf(n.Dtype).Size()
	dense, sparse := 0, 0
	for _, m := range matricesOf(n) {
		all := len(m.Bias) * m.Columns * size
		dense += all
		sparse += min(all, len(m.Weight)*(size+sparseIndexBytes))
	}
	return dense >= leastBytes && dense >= leastFactor*sparse
}
