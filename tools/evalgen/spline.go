package main

import (
	asm "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// Predicates of VCMPPD.
const (
	unordered  = operand.U8(0x03)
	notLess    = operand.U8(0x15)
	notAtLeast = operand.U8(0x19)
	less       = operand.U8(0x11)
	atLeast    = operand.U8(0x1d)
)

// Byte offsets of the fields of a piece, and of a scale.
const (
	pieceStart, pieceValue, pieceSlope, pieceBytes = 0, 8, 16, 24

	scaleLo, scaleHi, scaleCentre, scaleOffset, scaleLeast, scaleShift, scaleMask = 0, 8, 16, 24, 32, 40, 48
)

func (set isa) masks() bool { return set.bytes == 64 }

// gather returns the 64-bit words at base + offset + scale*index.
func (set isa) gather(base reg.Register, offset int, index reg.Register, scale uint8) reg.VecVirtual {
	from, v := operand.Mem{Base: base, Disp: offset, Index: index, Scale: scale}, set.vector()
	// Clearing v cuts the dependence of the gather on what the register held.
	if set.masks() {
		all := asm.K()
		asm.VXORPD(v, v, v)
		asm.KXNORB(reg.K0, reg.K0, all)
		asm.VGATHERQPD(from, all, v)
	} else {
		all := set.vector()
		asm.VXORPD(v, v, v)
		asm.VPCMPEQQ(v, v, all)
		asm.VGATHERQPD(all, from, v)
	}
	return v
}

// words returns the position of a piece in 64-bit words: three times its number.
func (set isa) words(piece reg.Register) reg.VecVirtual {
	v := set.vector()
	asm.VPADDQ(piece, piece, v)
	asm.VPADDQ(piece, v, v)
	return v
}

// takeIf sets the lanes of to where a compares to b to those of from.
func (set isa) takeIf(a reg.Register, predicate operand.U8, b, from, to reg.Register) {
	if set.masks() {
		k := asm.K()
		asm.VCMPPD(predicate, b, a, k)
		asm.VMOVAPD(from, k, to)
		return
	}
	mask := set.vector()
	asm.VCMPPD(predicate, b, a, mask)
	asm.VBLENDVPD(mask, from, to, to)
}

// finish stores value + slope (x - start). Where that is NaN though x is not, a
// flat piece has met an infinity, and it stores value.
func (set isa) finish(x, start, value, slope reg.Register, to operand.Mem) {
	y := start
	asm.VSUBPD(start, x, y)
	asm.VFMADD213PD(value, slope, y)
	set.takeIf(y, unordered, y, value, y)
	set.takeIf(x, unordered, x, x, y)
	asm.VMOVUPD(y, to)
}

// search is the state of a bisection in each lane: the piece is one of first to first+rest.
type search struct{ x, first, rest reg.VecVirtual }

// spline runs several vectors of searches in step, so that their loads overlap.
func spline(set isa) {
	begin("spline"+set.name, "func(in, out *float64, n int, pieces *float64, zones, before *uint32, scale *float64)",
		"evaluates a table at n points, a positive multiple of 32.")
	in, out, pieces := param("in"), param("out"), param("pieces")
	zones, before, scale := param("zones"), param("before"), param("scale")
	searches, lanes, recent := make([]search, set.strip), asm.AllocLocal(set.bytes), param("pieces")
	repeat("group", param("n"), len(searches)*set.bytes/8, func() {
		set.withinPiece(in, out, recent, "search")
		asm.JMP(operand.LabelRef("next"))
		asm.Label("search")
		for i := range searches {
			searches[i] = set.lookUp(at(in, i*set.bytes), zones, before, scale)
		}
		asm.Label("bisect")
		set.jumpIfDone(searches, "found")
		for _, s := range searches {
			set.bisect(s, pieces)
		}
		asm.JMP(operand.LabelRef("bisect"))
		asm.Label("found")
		for i, s := range searches {
			index := set.words(s.first)
			field := func(offset int) reg.Register { return set.gather(pieces, offset, index, 8) }
			set.finish(s.x, field(pieceStart), field(pieceValue), field(pieceSlope), at(out, i*set.bytes))
			if i == len(searches)-1 {
				asm.VMOVUPD(index, lanes)
			}
		}
		asm.MOVQ(lanes.Offset(set.bytes-8), recent)
		asm.LEAQ(operand.Mem{Base: pieces, Index: recent, Scale: 8}, recent)
		asm.Label("next")
		advance(in, len(searches)*set.bytes)
		advance(out, len(searches)*set.bytes)
	})
	end()
}

// withinPiece evaluates a group of points that all lie on the given piece, as
// sorted ones mostly do. It jumps to the label if one does not.
func (set isa) withinPiece(in, out, piece reg.Register, label string) {
	field := func(offset int) reg.Register { return set.spread(double, at(piece, offset)) }
	start, next, points := field(pieceStart), field(pieceBytes+pieceStart), set.vectors(set.strip)
	for i, x := range points {
		asm.VMOVUPD(at(in, i*set.bytes), x)
		if set.masks() {
			left, right := asm.K(), asm.K()
			asm.VCMPPD(notAtLeast, start, x, left)
			asm.VCMPPD(notLess, next, x, right)
			asm.KORTESTB(left, right)
		} else {
			left, right := set.vector(), set.vector()
			asm.VCMPPD(notAtLeast, start, x, left)
			asm.VCMPPD(notLess, next, x, right)
			asm.VORPD(left, right, right)
			asm.VPTEST(right, right)
		}
		asm.JNZ(operand.LabelRef(label))
	}
	for i, x := range points {
		set.finish(x, field(pieceStart), field(pieceValue), field(pieceSlope), at(out, i*set.bytes))
	}
}

// halves returns the low and the high 32 bits of each lane.
func (set isa) halves(v reg.Register) (low, high reg.VecVirtual) {
	low, high = set.vector(), set.vector()
	asm.VPSLLQ(operand.U8(32), v, low)
	asm.VPSRLQ(operand.U8(32), low, low)
	asm.VPSRLQ(operand.U8(32), v, high)
	return low, high
}

// lookUp starts searches from the buckets of the points. A NaN goes to the first bucket.
func (set isa) lookUp(points operand.Mem, zones, before, scale reg.Register) search {
	s, bucket := search{x: set.vector()}, set.vector()
	field := func(offset int) reg.Register { return set.spread(double, at(scale, offset)) }
	asm.VMOVUPD(points, s.x)
	asm.VMAXPD(field(scaleLo), s.x, bucket)
	asm.VMINPD(field(scaleHi), bucket, bucket)
	asm.VSUBPD(field(scaleCentre), bucket, bucket)
	sign, offset := set.signs(bucket), field(scaleOffset)
	asm.VPSLLQ(operand.U8(1), bucket, bucket) // the absolute value
	asm.VPSRLQ(operand.U8(1), bucket, bucket)
	asm.VADDPD(offset, bucket, bucket)
	asm.VPSUBQ(offset, bucket, bucket)
	asm.VXORPD(sign, bucket, bucket)
	asm.VPSUBQ(sign, bucket, bucket)
	asm.VPSUBQ(field(scaleLeast), bucket, bucket)
	zone := set.vector()
	asm.VPSRLVQ(field(scaleShift), bucket, zone)
	shift, first := set.halves(set.gather(zones, 0, zone, 8))
	asm.VANDPD(field(scaleMask), bucket, bucket)
	asm.VPSRLVQ(shift, bucket, bucket)
	asm.VPADDQ(first, bucket, bucket)
	s.first, s.rest = set.halves(set.gather(before, 0, bucket, 4)) // before[b] and before[b+1]
	asm.VPSUBQ(s.first, s.rest, s.rest)
	return s
}

// signs returns all ones in the lanes whose sign bit is set, and 0 in the others.
func (set isa) signs(v reg.Register) reg.VecVirtual {
	signs := set.vector()
	asm.VPSRAD(operand.U8(31), v, signs)
	asm.VPSHUFD(operand.U8(0xf5), signs, signs) // each high half to its low half
	return signs
}

func (set isa) jumpIfDone(searches []search, label string) {
	open := set.vector()
	asm.VORPD(searches[0].rest, searches[1].rest, open)
	for _, s := range searches[2:] {
		asm.VORPD(s.rest, open, open)
	}
	if set.masks() {
		k := asm.K()
		asm.VPTESTMQ(open, open, k)
		asm.KORTESTB(k, k)
	} else {
		asm.VPTEST(open, open)
	}
	asm.JZ(operand.LabelRef(label))
}

// bisect halves rest. It changes nothing in a lane that is done.
func (set isa) bisect(s search, pieces reg.Register) {
	next := set.vector()
	asm.VPADDQ(s.rest, s.first, next)
	asm.VPSRLQ(operand.U8(1), s.rest, s.rest)
	asm.VPSUBQ(s.rest, next, next)
	set.takeIf(s.x, atLeast, set.gather(pieces, pieceStart, set.words(next), 8), next, s.first)
}

// fewKnots holds 16 pieces in registers, and reads them by permutation.
func fewKnots() {
	set := avx512
	begin("fewKnotsAVX512", "func(in, out *float64, n int, pieces, few *float64)",
		"evaluates a table of few knots at n points, a positive multiple of 8.")
	in, out, pieces, few := param("in"), param("out"), param("pieces"), param("few")
	columns := set.vectors(6) // starts, values and slopes, two vectors each
	for i, v := range columns {
		asm.VMOVUPD(at(few, i*set.bytes), v)
	}
	read := func(column int, index reg.Register) reg.VecVirtual {
		v := set.vector()
		asm.VMOVAPD(index, v)
		asm.VPERMI2PD(columns[2*column+1], columns[2*column], v)
		return v
	}
	firstKnot := set.spread(double, at(few, 0))
	left := []reg.Register{
		set.spread(double, at(pieces, pieceStart)), set.spread(double, at(pieces, pieceValue)),
		set.spread(double, at(pieces, pieceSlope)),
	}
	steps := set.vectors(4)
	for i, step := range steps {
		size := asm.GP64()
		asm.MOVQ(operand.U32(8>>i), size)
		asm.VPBROADCASTQ(size, step)
	}
	repeat("vector", param("n"), 8, func() {
		x, index := set.vector(), set.vector()
		asm.VMOVUPD(at(in, 0), x)
		asm.VXORPD(index, index, index)
		for _, step := range steps {
			next := set.vector()
			asm.VPADDQ(step, index, next)
			set.takeIf(x, atLeast, read(0, next), next, index)
		}
		fields, isLeft := []reg.Register{read(0, index), read(1, index), read(2, index)}, asm.K()
		asm.VCMPPD(less, firstKnot, x, isLeft)
		for i, field := range fields {
			asm.VMOVAPD(left[i], isLeft, field)
		}
		set.finish(x, fields[0], fields[1], fields[2], at(out, 0))
		advance(in, set.bytes)
		advance(out, set.bytes)
	})
	end()
}
