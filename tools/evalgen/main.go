// Command evalgen writes the vector kernels of internal/analysis/evaluate. Run it with
// go generate in that package.
package main

import (
	asm "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// isa is an instruction set.
type isa struct {
	name   string
	bytes  int // of a vector
	strip  int // vectors per slot that the affine kernels take at a time
	vector func() reg.VecVirtual
}

var (
	avx2   = isa{"AVX2", 32, 2, asm.YMM}
	avx512 = isa{"AVX512", 64, 4, asm.ZMM}
)

func main() {
	asm.ConstraintExpr("!purego")
	for _, set := range []isa{avx2, avx512} {
		for _, p := range []precision{single, double} {
			tiles(set, p)
			rows(set, p)
		}
		spline(set)
	}
	fewKnots()
	asm.Generate()
}

// begin starts a kernel.
func begin(name, signature, doc string) {
	asm.TEXT(name, asm.NOSPLIT, signature)
	asm.Pragma("noescape")
	asm.Doc(name + " " + doc)
}

// end returns from a kernel.
func end() {
	asm.VZEROUPPER()
	asm.RET()
}

// param loads a pointer or an integer.
func param(name string) reg.Register { return asm.Load(asm.Param(name), asm.GP64()) }

func at(base reg.Register, offset int) operand.Mem { return operand.Mem{Base: base, Disp: offset} }

func advance(pointer reg.Register, bytes int) { asm.ADDQ(operand.U32(bytes), pointer) }

// repeat runs body, and again until count, lowered by step each time, is 0.
func repeat(label string, count reg.Register, step int, body func()) {
	asm.Label(label)
	body()
	asm.SUBQ(operand.U8(step), count)
	asm.JNZ(operand.LabelRef(label))
}

func (set isa) vectors(n int) []reg.VecVirtual {
	vectors := make([]reg.VecVirtual, n)
	for i := range vectors {
		vectors[i] = set.vector()
	}
	return vectors
}

// spread returns a vector with the number at from in every lane.
func (set isa) spread(p precision, from operand.Mem) reg.VecVirtual {
	v := set.vector()
	p.broadcast(from, v)
	return v
}
