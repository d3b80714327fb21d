package main

import (
	"fmt"

	asm "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// These match the constants of internal/analysis/evaluate.
const (
	tileRows  = 5
	slotShift = 8
	slotBytes = 1 << slotShift
)

// precision is a float type with its instructions.
type precision struct {
	bytes               int
	broadcast, fma, max func(...operand.Op)
}

var (
	single = precision{4, asm.VBROADCASTSS, asm.VFMADD231PS, asm.VMAXPS}
	double = precision{8, asm.VBROADCASTSD, asm.VFMADD231PD, asm.VMAXPD}
)

// startSums returns the sums of one unit, each set to its bias.
func startSums(set isa, p precision, bias operand.Mem) []reg.VecVirtual {
	sums := make([]reg.VecVirtual, set.strip)
	for i := range sums {
		sums[i] = set.spread(p, bias)
	}
	return sums
}

// storeSums raises the sums of one unit to the floor, stores them, and moves to
// the next slot. The order of the operands lets a NaN through.
func storeSums(set isa, p precision, sums []reg.VecVirtual, floor, to reg.Register) {
	for i, sum := range sums {
		p.max(sum, floor, sum)
		asm.VMOVUPS(sum, at(to, i*set.bytes))
	}
	advance(to, slotBytes)
}

// tiles keeps the sums of tileRows units in registers, so that each value that
// it loads serves them all.
func tiles(set isa, p precision) {
	begin(fmt.Sprintf("tiles%d%s", 8*p.bytes, set.name), "func(from, to, weights, floor *byte, count, columns int)",
		"evaluates one or more tiles of one or more columns on a strip.")
	to, weights, count := param("to"), param("weights"), param("count")
	floor := set.spread(p, at(param("floor"), 0))
	repeat("tile", count, 1, func() {
		var sums [tileRows][]reg.VecVirtual
		for unit := range sums {
			sums[unit] = startSums(set, p, at(weights, unit*p.bytes))
		}
		advance(weights, tileRows*p.bytes)
		from := param("from")
		repeat("column", param("columns"), 1, func() {
			values := set.vectors(set.strip)
			for i, v := range values {
				asm.VMOVUPS(at(from, i*set.bytes), v)
			}
			for unit := range sums {
				weight := set.spread(p, at(weights, unit*p.bytes))
				for i, v := range values {
					p.fma(v, weight, sums[unit][i])
				}
			}
			advance(from, slotBytes)
			advance(weights, tileRows*p.bytes)
		})
		for unit := range sums {
			storeSums(set, p, sums[unit], floor, to)
		}
	})
	end()
}

func rows(set isa, p precision) {
	begin(fmt.Sprintf("rows%d%s", 8*p.bytes, set.name),
		"func(tape, to, weights, floor *byte, layout *uint32, length int)",
		"evaluates one or more sparse units on a strip.")
	tape, to, weights, layout, length := param("tape"), param("to"), param("weights"), param("layout"), param("length")
	floor := set.spread(p, at(param("floor"), 0))
	next := func(into reg.GPVirtual) {
		asm.MOVL(at(layout, 0), into.As32())
		advance(layout, 4)
		advance(weights, p.bytes)
	}
	repeat("unit", length, 1, func() {
		sums, terms := startSums(set, p, at(weights, 0)), asm.GP64()
		next(terms)
		asm.SUBQ(terms, length)
		asm.TESTQ(terms, terms)
		asm.JZ(operand.LabelRef("store"))
		repeat("term", terms, 1, func() {
			weight, slot := set.spread(p, at(weights, 0)), asm.GP64()
			next(slot)
			asm.SHLQ(operand.U8(slotShift), slot)
			asm.ADDQ(tape, slot)
			for i, sum := range sums {
				p.fma(at(slot, i*set.bytes), weight, sum)
			}
		})
		asm.Label("store")
		storeSums(set, p, sums, floor, to)
	})
	end()
}
