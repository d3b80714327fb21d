package points

import (
	"bytes"
	"math"

	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/fault"
)

// Array is a .npy file in memory that has rows and columns.
type Array struct {
	header npyHeader
	items  []byte
}

// NewArray reads an array of two dimensions, of any type and layout that NewNPYReader takes.
func NewArray(data []byte) (*Array, error) {
	h, err := readNPYHeader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return nil, err
	}
	if len(h.shape) != 2 || h.shape[1] == 0 || h.shape[1] > int64(len(data)) {
		return nil, fault.Inputf("the array has shape %s, but a table needs (n, columns), with one point in each row; "+
			"join the inputs and outputs with numpy.column_stack", h.shapeText())
	}
	if err := h.checkSize(int64(len(data)), h.shape[1]); err != nil {
		return nil, err
	}
	return &Array{h, data[h.start:]}, nil
}

// Shape returns the numbers of rows and columns.
func (a *Array) Shape() (rows, columns int) { return int(a.header.shape[0]), int(a.header.shape[1]) }

// At returns the exact value of an item. Rows and columns count from 0.
func (a *Array) At(row, column int) (rat.Rat, error) {
	h, word := &a.header, a.word(row, column)
	x, finite := h.exact(word)
	if !finite {
		return x, notFinite(int64(row), column, h.float(word))
	}
	return x, nil
}

// IsNaN reports whether an item is NaN, which stands for a missing value.
func (a *Array) IsNaN(row, column int) bool { return math.IsNaN(a.header.float(a.word(row, column))) }

func (a *Array) word(row, column int) uint64 {
	h := &a.header
	rows, columns := a.Shape()
	item := row*columns + column
	if h.fortran {
		item = column*rows + row
	}
	return h.word(a.items[item*h.itemBytes:][:h.itemBytes])
}
