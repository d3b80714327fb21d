package vnnlib

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/hinge-relu/hinge/internal/fault"
)

// Tensor is an input or an output of a network. Its elements are in row-major order.
type Tensor struct {
	Name, Type string // VNN-LIB 1 has X and Y, and no Type
	Shape      []int

	output bool
	first  int // the position of its first element among the inputs, or among the outputs
}

// Size returns the number of elements of some tensors.
func Size(tensors ...Tensor) (size int) {
	for _, t := range tensors {
		elements := 1
		for _, length := range t.Shape {
			elements = min(elements*length, maxElements+1)
		}
		size += elements
	}
	return size
}

// maxElements is far beyond any network that can be read, and keeps products of lengths from overflowing.
const maxElements = fault.MaxNodes

// position returns the place of an element in the tensor, if it has that element.
func (t Tensor) position(index []int) (position int, ok bool) {
	if len(index) != len(t.Shape) {
		return 0, len(t.Shape) == 0 && slices.Equal(index, []int{0}) // drafts of VNN-LIB 2 index a scalar
	}
	for axis, i := range index {
		if i >= t.Shape[axis] {
			return 0, false
		}
		position = position*t.Shape[axis] + i
	}
	return position, true
}

// scalarName returns what VNN-LIB 1 calls an element.
func (t Tensor) scalarName(position int) string {
	suffix := ""
	for _, length := range slices.Backward(t.Shape) {
		suffix = "_" + strconv.Itoa(position%length) + suffix
		position /= length
	}
	return t.Name + suffix
}

// naturals reads whole numbers between separators.
func naturals(text, separator string) (numbers []int, ok bool) {
	if strings.TrimSpace(text) == "" {
		return nil, true
	}
	for field := range strings.SplitSeq(text, separator) {
		n, err := strconv.ParseUint(strings.TrimSpace(field), 10, 62)
		if err != nil {
			return nil, false
		}
		numbers = append(numbers, int(min(n, maxElements)))
	}
	return numbers, true
}

// bracketed reads a shape or an index, such as [1, 3].
func bracketed(text string) (numbers []int, ok bool) {
	inner, closed := strings.CutSuffix(strings.TrimPrefix(text, "["), "]")
	numbers, ok = naturals(inner, ",")
	return numbers, ok && (closed || text == "")
}

// declareScalar reads a declaration of VNN-LIB 1.
func (r *reader) declareScalar(command expr, args []expr) error {
	if len(args) == 3 && args[1].word == "" && len(args[1].list) == 0 { // declare-fun's empty parameters
		args = []expr{args[0], args[2]}
	}
	if len(args) != 2 || args[1].word != "Real" {
		return command.errorf("expected a declaration such as (declare-const X_0 Real)")
	}
	name := args[0].word
	tensor, suffix, _ := strings.Cut(name, "_")
	index, ok := naturals(suffix, "_")
	if tensor == "Y" && r.inputsOnly {
		index, ok = []int{0}, true
	}
	if !ok || index == nil || tensor != "X" && tensor != "Y" {
		return args[0].errorf("%.40q is neither an input X_0, X_1, ... nor an output Y_0, Y_1, ...; rename it", name)
	}
	r.indices[name] = index
	return nil
}

// gatherScalars makes a tensor of the scalars X_0, X_1, ..., or of X_0_0, X_0_1, ..., and likewise for Y.
func (r *reader) gatherScalars(name, noun string) (Tensor, error) {
	t := Tensor{Name: name, Shape: []int{1}, output: name == "Y"}
	var declared []string
	for _, scalar := range slices.Sorted(maps.Keys(r.indices)) {
		if !strings.HasPrefix(scalar, name) {
			continue
		}
		index := r.indices[scalar]
		if declared == nil {
			t.Shape = make([]int, len(index))
		}
		declared = append(declared, scalar)
		if len(index) != len(t.Shape) {
			return t, fault.Inputf("%.40s and %.40s have different numbers of indices", declared[0], scalar)
		}
		for axis, i := range index {
			t.Shape[axis] = max(t.Shape[axis], i+1)
		}
	}
	for position := range Size(t) {
		scalar := t.scalarName(position)
		if r.indices[scalar] == nil {
			return t, fault.Inputf("%s is not declared; declare every %s, from (declare-const %s Real) upwards",
				scalar, noun, t.scalarName(0))
		}
		r.scalars[scalar] = Size(r.Inputs...) + position
	}
	return t, nil
}

// declareNetwork reads the declaration of VNN-LIB 2.
func (r *reader) declareNetwork(command expr, args []expr) error {
	if len(r.tensors) > 0 {
		return command.errorf("this is a second network, but a property must be about one; hinge verify compares two")
	}
	if len(args) == 0 || args[0].word == "" {
		return command.errorf("expected the name of the network after declare-network")
	}
	var nodeNames [2][]expr // of the inputs, and of the outputs
	for _, declaration := range args[1:] {
		head, fields := declaration.call()
		side := slices.Index([]string{"declare-input", "declare-output"}, head)
		if side < 0 {
			return declaration.errorf("%.40q is not supported; a network has declare-input and declare-output", head)
		}
		if len(fields) == 3 && strings.HasPrefix(fields[2].word, `"`) {
			nodeNames[side] = append(nodeNames[side], fields[2])
			fields = fields[:2]
		}
		if err := r.declareTensor(declaration, fields, side == 1); err != nil {
			return err
		}
	}
	for side, tensors := range [2][]Tensor{r.Inputs, r.Outputs} {
		if len(tensors) == 0 {
			return command.errorf("a network needs a declare-input and a declare-output")
		}
		if len(tensors) > 1 && nodeNames[side] != nil {
			return nodeNames[side][0].errorf("matching several tensors by their ONNX names is not supported; " +
				"declare them in the order of the model, without these names")
		}
	}
	return nil
}

var realTypes = []string{"real", "float16", "float32", "float64", "bfloat16"}

func (r *reader) declareTensor(declaration expr, fields []expr, output bool) error {
	if len(fields) != 2 || fields[0].word == "" || strings.Contains(fields[0].word, "[") {
		return declaration.errorf("expected a name, a type and a shape, as in (declare-input X float32 [1, 5])")
	}
	elementType, brackets := fields[1].indexed()
	shape, ok := bracketed(brackets)
	side := &r.Inputs
	if output {
		side = &r.Outputs
	}
	t := Tensor{Name: fields[0].word, Type: elementType, Shape: shape, output: output}
	if n := len(*side); n > 0 {
		t.first = (*side)[n-1].first + Size((*side)[n-1])
	}
	_, twice := r.tensors[t.Name]
	switch {
	case twice:
		return fields[0].errorf("%.40q is declared twice", t.Name)
	case !slices.Contains(realTypes, strings.ToLower(elementType)):
		return fields[1].errorf("the type %.40q is not supported, only %s", elementType, strings.Join(realTypes, ", "))
	case !ok || slices.Contains(shape, 0):
		return fields[1].errorf("%.40q is not a shape, such as [1, 5]", brackets)
	case t.first+Size(t) >= maxElements:
		return fields[1].errorf("the network reaches the limit of %d inputs or outputs", maxElements)
	}
	*side = append(*side, t)
	r.tensors[t.Name] = t
	return nil
}

// variable returns the number of an input or an output, if the word names a declared one.
func (r *reader) variable(e expr) (v int, declared bool, err error) {
	if v, ok := r.scalars[e.word]; ok || len(r.tensors) == 0 {
		return v, ok, nil
	}
	name, brackets := e.indexed()
	t, ok := r.tensors[name]
	if !ok {
		return 0, false, nil
	}
	index, wellFormed := bracketed(brackets)
	position, ok := t.position(index)
	if !wellFormed || !ok {
		return 0, true, e.errorf("%.40q is not an element of %s, which has the shape %s; indices count from 0",
			e.word, name, t.shapeText())
	}
	if t.output {
		position += r.inputs
	}
	return t.first + position, true, nil
}

func (r *reader) isOutput(e expr) bool {
	name, _ := e.indexed()
	return r.tensors[name].output || strings.HasPrefix(name, "Y") && r.indices[name] != nil
}

func (t Tensor) shapeText() string {
	lengths := make([]string, len(t.Shape))
	for axis, length := range t.Shape {
		lengths[axis] = strconv.Itoa(length)
	}
	return "[" + strings.Join(lengths, ",") + "]"
}
