// Command cellsgen writes the AVX2 kernels of internal/search/cells. Run it with go
// generate in that package, whose kernels.go says what each computes.
package main

import (
	"fmt"

	asm "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const (
	lanes = 4 // floats in a vector
	strip = 4 // vectors in a block of rows
)

func main() {
	asm.ConstraintExpr("!purego")
	for coords := 1; coords <= 3; coords++ {
		combine(fmt.Sprint("combine", coords), coords, false)
	}
	combine("combineErrors", 1, true)
	finish()
	sweep()
	dots()
	asm.Generate()
}

func begin(name, signature, doc string) {
	asm.TEXT(name, asm.NOSPLIT, signature)
	asm.Pragma("noescape")
	asm.Doc(name + " " + doc)
}

func param(name string) reg.Register { return asm.Load(asm.Param(name), asm.GP64()) }

// bytes loads a count of floats as a count of bytes.
func bytes(name string) reg.Register {
	r := param(name)
	asm.SHLQ(operand.U8(3), r)
	return r
}

func clone(r reg.Register) reg.Register {
	c := asm.GP64()
	asm.MOVQ(r, c)
	return c
}

// vector addresses vector i from base.
func vector(base reg.Register, i int) operand.Mem {
	return operand.Mem{Base: base, Disp: 8 * lanes * i}
}

// loop runs body, and again until count, lowered by step each time, is 0.
func loop(label string, count reg.Register, step int, body func()) {
	asm.Label(label)
	body()
	asm.SUBQ(operand.U8(step), count)
	asm.JNZ(operand.LabelRef(label))
}

func advance(floats int, pointers ...reg.Register) {
	for _, p := range pointers {
		asm.ADDQ(operand.U32(8*floats), p)
	}
}

func zeros(n int) []reg.VecVirtual {
	vectors := make([]reg.VecVirtual, n)
	for i := range vectors {
		vectors[i] = asm.YMM()
		asm.VXORPD(vectors[i], vectors[i], vectors[i])
	}
	return vectors
}

func spread(from operand.Op) reg.VecVirtual {
	v := asm.YMM()
	asm.VBROADCASTSD(from, v)
	return v
}

// constant returns a vector with the given bits in every lane.
func constant(bits uint64) reg.VecVirtual {
	word, low := asm.GP64(), asm.XMM()
	asm.MOVQ(operand.U64(bits), word)
	asm.VMOVQ(word, low)
	return spread(low)
}

const (
	magnitude     = 1<<63 - 1
	infinity      = 0x7ff << 52
	minusInfinity = 0xfff << 52
)

func combine(name string, coords int, abs bool) {
	begin(name,
		"func(out, laws *float64, stride int, weights *float64, reads *int32, n, width int)",
		"sums weights times laws, a block of rows at a time.")
	out, laws, stride, weights, width := param("out"), param("laws"), bytes("stride"), param("weights"), param("width")
	var mask reg.VecVirtual
	if abs {
		mask = constant(magnitude)
	}
	loop("block", width, lanes*strip, func() {
		sums, reads := zeros(coords*strip), param("reads")
		loop("read", param("n"), 1, func() {
			from, law := asm.GP64(), asm.GP64()
			asm.MOVLQSX(operand.Mem{Base: reads}, from)
			asm.MOVLQSX(operand.Mem{Base: reads, Disp: 4}, law)
			asm.LEAQ(operand.Mem{Base: weights, Index: from, Scale: 8}, from)
			asm.LEAQ(operand.Mem{Base: laws, Index: law, Scale: 8}, law)
			factors := []reg.VecVirtual{spread(operand.Mem{Base: law})}
			for k := 1; k < coords; k++ {
				factors = append(factors, spread(operand.Mem{Base: law, Index: stride, Scale: uint8(k)}))
			}
			for i := range strip {
				w := asm.YMM()
				if abs {
					asm.VANDPD(vector(from, i), mask, w)
				} else {
					asm.VMOVUPD(vector(from, i), w)
				}
				for k, factor := range factors {
					asm.VFMADD231PD(w, factor, sums[k*strip+i])
				}
			}
			advance(1, reads)
		})
		to := clone(out)
		for k := range coords {
			for i := range strip {
				asm.VMOVUPD(sums[k*strip+i], vector(to, i))
			}
			asm.ADDQ(stride, to)
		}
		advance(lanes*strip, out, weights)
	})
	asm.VZEROUPPER()
	asm.RET()
}

func finish() {
	begin("finishRows",
		"func(laws *float64, stride, dim, n int, factors *[4]float64)",
		"sets sizes and completes errors.")
	laws, stride, factors, mask := param("laws"), bytes("stride"), param("factors"), constant(magnitude)
	factor := func(i int) reg.VecVirtual { return spread(operand.Mem{Base: factors, Disp: 8 * i}) }
	inflation, rounding, guard, tiny := factor(0), factor(1), factor(2), factor(3)
	loop("rows", param("n"), lanes, func() {
		size, at, t, err := zeros(1)[0], clone(laws), asm.YMM(), asm.YMM()
		loop("coords", param("dim"), 1, func() {
			asm.VANDPD(vector(at, 0), mask, t)
			asm.VADDPD(t, size, size)
			asm.ADDQ(stride, at)
		})
		asm.VMULPD(size, size, err)
		asm.VFMADD213PD(tiny, guard, err)
		asm.VFMADD231PD(size, rounding, err)
		asm.VFMADD231PD(vector(at, 0), inflation, err)
		asm.VMOVUPD(err, vector(at, 0))
		asm.VMOVUPD(size, operand.Mem{Base: at, Index: stride, Scale: 1})
		advance(lanes, laws)
	})
	asm.VZEROUPPER()
	asm.RET()
}

func sweep() {
	begin("sweepRows",
		"func(laws *float64, stride, dim, width int, coords *float64, pitch, n int, worst, lo, hi *float64)",
		"bounds rows at generators.")
	laws, stride, pitch, lo, hi := param("laws"), bytes("stride"), bytes("pitch"), param("lo"), param("hi")
	loop("block", param("width"), lanes*strip, func() {
		var least, most [strip]reg.VecVirtual
		for i := range strip {
			least[i], most[i] = constant(infinity), constant(minusInfinity)
		}
		generator, at := param("coords"), asm.GP64()
		loop("generators", param("n"), 1, func() {
			sums, coord := zeros(strip), clone(generator)
			asm.MOVQ(laws, at)
			loop("coords", param("dim"), 1, func() {
				x := spread(operand.Mem{Base: coord})
				for i, sum := range sums {
					asm.VFMADD231PD(vector(at, i), x, sum)
				}
				asm.ADDQ(stride, at)
				asm.ADDQ(pitch, coord)
			})
			for i, sum := range sums {
				asm.VMINPD(sum, least[i], least[i])
				asm.VMAXPD(sum, most[i], most[i])
			}
			advance(1, generator)
		})
		worst := spread(operand.Mem{Base: param("worst")})
		for i := range strip {
			bound := asm.YMM()
			asm.VMOVUPD(vector(at, i), bound)
			asm.VFMADD231PD(vector(at, i).Idx(stride, 1), worst, bound)
			asm.VSUBPD(bound, least[i], least[i])
			asm.VADDPD(bound, most[i], most[i])
			asm.VMOVUPD(least[i], vector(lo, i))
			asm.VMOVUPD(most[i], vector(hi, i))
		}
		advance(lanes*strip, laws, lo, hi)
	})
	asm.VZEROUPPER()
	asm.RET()
}

func dots() {
	begin("dotRows",
		"func(coefs *float64, dim int, coords *float64, pitch int, values *float64) (least, most float64)",
		"evaluates a plane at generators.")
	coords, pitch, values := param("coords"), bytes("pitch"), param("values")
	least, most := constant(infinity), constant(minusInfinity)
	loop("generators", param("pitch"), lanes, func() {
		sum, coef, at := zeros(1)[0], param("coefs"), clone(coords)
		loop("coords", param("dim"), 1, func() {
			asm.VFMADD231PD(vector(at, 0), spread(operand.Mem{Base: coef}), sum)
			asm.ADDQ(pitch, at)
			advance(1, coef)
		})
		asm.VMOVUPD(sum, vector(values, 0))
		asm.VMINPD(sum, least, least)
		asm.VMAXPD(sum, most, most)
		advance(lanes, coords, values)
	})
	fold := func(v reg.VecVirtual, op func(...operand.Op)) reg.VecVirtual {
		low, high := asm.XMM(), asm.XMM()
		asm.VEXTRACTF128(operand.U8(1), v, high)
		op(v.AsX(), high, low)
		asm.VPERMILPD(operand.U8(1), low, high)
		op(low, high, low)
		return low
	}
	low, high := fold(least, asm.VMINPD), fold(most, asm.VMAXPD)
	asm.VZEROUPPER()
	asm.Store(low, asm.Return("least"))
	asm.Store(high, asm.Return("most"))
	asm.RET()
}
