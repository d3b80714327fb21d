package onnx

import (
	"context"
	"fmt"

	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/fault"
)

// A few bytes can claim a huge shape, and broadcasting or convolution can
// multiply it. So what a graph builds is metered, in entries (an element, a term
// or 256 bits of a number), against an allowance that grows with the bytes read.
const (
	freeEntries      = 1 << 20
	expansionPerByte = 1000 // for convolutions, up to fault.MaxNodes in all
	entriesPerByte   = 4    // for weights that are written out
	stepsPerEntry    = 16   // arithmetic that leaves nothing behind is cheaper
	stepsPerPoll     = 1 << 14
)

// budget meters the memory and time that reading takes.
type budget struct {
	ctx          context.Context
	bytes        int
	limit, steps int
	nextPoll     int
}

// earn raises the allowance for so many bytes of file.
func (b *budget) earn(bytes int) {
	b.bytes += bytes
	b.limit = stepsPerEntry * (min(freeEntries+expansionPerByte*b.bytes, fault.MaxNodes) + entriesPerByte*b.bytes)
}

// work accounts for steps of arithmetic.
func (b *budget) work(steps int) error {
	if steps > b.limit-b.steps {
		return fault.Inputf("the graph expands past the limit of %d expression nodes for a file of %d bytes; "+
			"export it with a batch of 1 and smaller inputs",
			b.limit/stepsPerEntry, b.bytes)
	}
	if b.steps += steps; b.steps >= b.nextPoll {
		b.nextPoll = b.steps + stepsPerPoll
		return b.ctx.Err()
	}
	return nil
}

// reserve accounts for entries that are about to be allocated.
func (b *budget) reserve(entries int) error { return b.work(min(entries, b.limit) * stepsPerEntry) }

// borrow accounts for entries that are allocated for a moment: there must be room, but they cost only a step each.
func (b *budget) borrow(entries int) error {
	err := b.reserve(entries)
	if err == nil {
		b.steps -= entries * (stepsPerEntry - 1)
	}
	return err
}

// keep accounts for a form that was computed.
func (b *budget) keep(f linear.Form) error {
	longest := f.Const.Bits()
	entries := 1 + len(f.Terms) + longest/256
	for _, t := range f.Terms {
		bits := t.Coef.Bits()
		longest, entries = max(longest, bits), entries+bits/256
	}
	if longest > fault.MaxConstantBits {
		return fmt.Errorf("a computed constant is past the limit of %d bits", fault.MaxConstantBits)
	}
	return b.reserve(entries)
}
