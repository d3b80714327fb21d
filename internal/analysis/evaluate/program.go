package evaluate

import (
	"unsafe"

	"github.com/hinge-relu/hinge/internal/function/circuit"
)

const (
	// slotBytes is the size of a slot, which holds one value for a block of points.
	slotBytes = 256
	// maxVectorSlots keeps a tape of such slots within 64 MiB. A longer tape has
	// narrow slots, and runs on the portable kernel.
	maxVectorSlots = 1 << 18
	narrowLanes    = 4
)

// program is a network or a circuit as steps on a tape of slots. The inputs are
// in the first slots.
type program[T float] struct {
	inputs, outputs int
	result          int // the slot of the first output
	steps           []step[T]
	lanes           int // points per slot
	scratch         *scratch[T]
	nonzeros        *scratch[nonzero[T]]
}

// step computes tiles, then rows. If it has a gate, that then combines the rows.
type step[T float] struct {
	tiles tiles[T]
	rows  rows[T]
	gate  *gate
}

// gate writes op of the slots from to from+args-1 to another slot.
type gate struct {
	op             circuit.Op
	from, args, to int
}

func newProgram[T float](inputs, outputs, result, slots int, steps []step[T]) *program[T] {
	lanes := slotBytes / int(unsafe.Sizeof(T(0)))
	if slots > maxVectorSlots {
		lanes = narrowLanes
	}
	columns := 0
	for _, s := range steps {
		if s.tiles.count > 0 {
			columns = max(columns, s.tiles.columns)
		}
	}
	tapes := newScratch[T]((slots + 1) * lanes)
	return &program[T]{inputs, outputs, result, steps, lanes, tapes, newScratch[nonzero[T]](columns + 1)}
}

func (p *program[T]) run(k kernel, points int, in, out []T) {
	buffer := p.scratch.get()
	defer p.scratch.put(buffer)
	nonzeros := p.nonzeros.get()
	defer p.nonzeros.put(nonzeros)
	tape := *buffer
	if p.lanes == narrowLanes {
		k = portable
	} else { // a vector that straddles two cache lines loads at half the speed
		tape = tape[-uintptr(unsafe.Pointer(&tape[0]))%64/unsafe.Sizeof(tape[0]):]
	}
	for at := 0; at < points; at += p.lanes {
		b := block[T]{tape, p.lanes, min(p.lanes, points-at), *nonzeros}
		x, y := in[at*p.inputs:][:b.points*p.inputs], out[at*p.outputs:][:b.points*p.outputs]
		for v := range p.inputs {
			slot := b.slot(v)
			for i := range slot {
				slot[i] = x[i*p.inputs+v]
			}
		}
		for i := range p.steps {
			s := &p.steps[i]
			s.affine(k, b)
			if s.gate != nil {
				b.combine(s.gate)
			}
		}
		for v := range p.outputs {
			for i, value := range b.slot(p.result + v) {
				y[i*p.outputs+v] = value
			}
		}
		if hasNaN(x) { // an output need not read every input
			for i := range b.points {
				if hasNaN(x[i*p.inputs:][:p.inputs]) {
					fillNaN(y[i*p.outputs:][:p.outputs])
				}
			}
		}
	}
}

// block is a tape whose first lanes hold points.
type block[T float] struct {
	tape          []T
	lanes, points int
	nonzeros      []nonzero[T] // room for the portable kernel
}

func (b block[T]) slot(i int) []T { return b.tape[i*b.lanes:][:b.points] }

func (b block[T]) combine(g *gate) {
	to, first := b.slot(g.to), b.slot(g.from)
	copy(to, first)
	for arg := 1; arg < g.args; arg++ {
		for i, v := range b.slot(g.from + arg) {
			switch {
			case g.op == circuit.Max:
				to[i] = max(to[i], v)
			case g.op == circuit.Min:
				to[i] = min(to[i], v)
			case arg == 1 && first[i] >= 0, arg == 2 && first[i] < 0:
				to[i] = v
			}
		}
	}
}
