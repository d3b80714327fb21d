// Command boundsgen writes the AVX2 kernel of internal/search/bounds, which computes what relax.Plain does.
// Run it with go generate in that package.
package main

import (
	asm "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// The layout of relax.Lanes, relax.Entry and relax.Step, in bytes.
const (
	vectors     = 4
	vectorBytes = 32
	lanesShift  = 7
	entryShift  = 4
	entryBytes  = 1 << entryShift
	entryWeight = 8
	stepBytes   = 48
	stepFirst   = 8
	stepAbove   = 16
	stepBelow   = 24
	stepHigh    = 32
	stepLow     = 40
)

type block [vectors]reg.VecVirtual

func newBlock() (b block) {
	for i := range b {
		b[i] = asm.YMM()
	}
	return b
}

func param(name string) reg.Register { return asm.Load(asm.Param(name), asm.GP64()) }

func vector(base, offset reg.Register, i int) operand.Mem {
	return operand.Mem{Base: base, Index: offset, Scale: 1, Disp: i * vectorBytes}
}

func broadcast(base reg.Register, offset int) reg.VecVirtual {
	v := asm.YMM()
	asm.VBROADCASTSD(operand.Mem{Base: base, Disp: offset}, v)
	return v
}

func main() {
	asm.ConstraintExpr("!purego")
	asm.TEXT("substitute", asm.NOSPLIT, "func(steps *int, count int, entries *int, limit int, weights, passed, total *float64)")
	asm.Pragma("noescape")
	asm.Doc("substitute is relax.Plain for at least one step.")
	first, step, entries, limit := param("steps"), param("count"), param("entries"), param("limit")
	weights, passed, total := param("weights"), param("passed"), param("total")
	asm.IMUL3Q(operand.U32(stepBytes), step, step)
	asm.ADDQ(first, step)

	asm.Label("step")
	asm.SUBQ(operand.U8(stepBytes), step)
	node, entry := asm.GP64(), asm.GP64()
	asm.MOVQ(operand.Mem{Base: step}, node)
	asm.SHLQ(operand.U8(lanesShift), node)
	asm.MOVQ(operand.Mem{Base: step, Disp: stepFirst}, entry)
	asm.SHLQ(operand.U8(entryShift), entry)
	asm.ADDQ(entries, entry)
	sums := [2]block{newBlock(), newBlock()} // two, so that a product need not wait for the one before
	for i := range vectors {
		asm.VMOVUPD(vector(weights, node, i), sums[0][i])
		asm.VXORPD(sums[1][i], sums[1][i], sums[1][i])
	}

	asm.Label("entries")
	for k, sum := range sums {
		reader := asm.GP64()
		asm.MOVQ(operand.Mem{Base: entry, Disp: k * entryBytes}, reader)
		asm.CMPQ(reader, limit)
		asm.JGE(operand.LabelRef("pass"))
		asm.SHLQ(operand.U8(lanesShift), reader)
		asm.ADDQ(passed, reader)
		weight := broadcast(entry, k*entryBytes+entryWeight)
		for i := range vectors {
			asm.VFMADD231PD(operand.Mem{Base: reader, Disp: i * vectorBytes}, weight, sum[i])
		}
	}
	asm.ADDQ(operand.U8(len(sums)*entryBytes), entry)
	asm.JMP(operand.LabelRef("entries"))

	asm.Label("pass")
	for i := range vectors {
		asm.VADDPD(sums[1][i], sums[0][i], sums[0][i])
		asm.VMOVUPD(sums[0][i], vector(weights, node, i))
	}
	above, below := broadcast(step, stepAbove), broadcast(step, stepBelow)
	high, low := broadcast(step, stepHigh), broadcast(step, stepLow)
	for i, sum := range sums[0] {
		slope, offset := asm.YMM(), asm.YMM()
		asm.VBLENDVPD(sum, below, above, slope) // by the sign bit; for 0 either side gives 0
		asm.VBLENDVPD(sum, low, high, offset)
		asm.VMULPD(sum, slope, slope)
		asm.VMOVUPD(slope, vector(passed, node, i))
		bound := operand.Mem{Base: total, Disp: i * vectorBytes}
		asm.VFMADD213PD(bound, sum, offset)
		asm.VMOVUPD(offset, bound)
	}
	asm.CMPQ(step, first)
	asm.JNE(operand.LabelRef("step"))
	asm.VZEROUPPER()
	asm.RET()
	asm.Generate()
}
