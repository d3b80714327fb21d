//go:build !purego

// The NEON kernel. It does the operations of the AVX2 kernel in the same order, so the two round alike.

#include "textflag.h"

// Instructions on pairs of float64 that Go's assembler lacks. The operands are numbers of V registers, the result last.
#define VFADD(m, n, d)  WORD $(0x4e60d400 | m<<16 | n<<5 | d)
#define VFMUL(m, n, d)  WORD $(0x6e60dc00 | m<<16 | n<<5 | d)
#define VSIGNS(n, d)    WORD $(0x4ee0a800 | n<<5 | d) // CMLT #0: all ones where the sign bit is set

// The layout of relax.Lanes, relax.Entry and relax.Step, in bytes.
#define LANES_SHIFT 7
#define ENTRY_SHIFT 4
#define STEP_BYTES  48
#define STEP_ABOVE  16

#define FIRST   R0
#define STEP    R1
#define ENTRIES R2
#define LIMIT   R3
#define WEIGHTS R4
#define PASSED  R5
#define TOTAL   R6
#define NODE    R7
#define ENTRY   R8
#define OWN     R9
#define AT      R10
#define WEIGHT  R11

// ADD_ENTRY adds the next entry's weight times what its reader passed on to eight sums, or else goes to pass.
#define ADD_ENTRY(s0, s1, s2, s3, s4, s5, s6, s7) \
	LDP.P  16(ENTRY), (AT, WEIGHT)                   \
	CMP    LIMIT, AT                                 \
	BGE    pass                                      \
	ADD    AT<<LANES_SHIFT, PASSED, AT               \
	VDUP   WEIGHT, V20.D2                            \
	VLD1.P 64(AT), [V16.D2, V17.D2, V18.D2, V19.D2]  \
	VFMLA  V16.D2, V20.D2, s0.D2                     \
	VFMLA  V17.D2, V20.D2, s1.D2                     \
	VFMLA  V18.D2, V20.D2, s2.D2                     \
	VFMLA  V19.D2, V20.D2, s3.D2                     \
	VLD1   (AT), [V16.D2, V17.D2, V18.D2, V19.D2]    \
	VFMLA  V16.D2, V20.D2, s4.D2                     \
	VFMLA  V17.D2, V20.D2, s5.D2                     \
	VFMLA  V18.D2, V20.D2, s6.D2                     \
	VFMLA  V19.D2, V20.D2, s7.D2

// PASS adds the odd sum to the even one, which gives a weight. It leaves the weight times its slope in place of the
// odd sum, and adds the weight times its offset to a total. V16 to V19 hold Above, Below, High and Low.
#define PASS(even, odd, sum, bound) \
	VFADD(odd, even, even)           \
	VSIGNS(even, 20)                 \
	VSIGNS(even, 21)                 \
	VBSL  V16.B16, V17.B16, V20.B16  \
	VBSL  V18.B16, V19.B16, V21.B16  \
	VFMUL(20, even, odd)             \
	VFMLA V21.D2, sum.D2, bound.D2

// func substitute(steps *int, count int, entries *int, limit int, weights, passed, total *float64)
//
// Even entries are summed in V0 to V7, and odd ones in V8 to V15. The totals stay in V24 to V31.
TEXT ·substitute(SB), NOSPLIT, $0-56
	MOVD   steps+0(FP), FIRST
	MOVD   count+8(FP), STEP
	MOVD   entries+16(FP), ENTRIES
	MOVD   limit+24(FP), LIMIT
	MOVD   weights+32(FP), WEIGHTS
	MOVD   passed+40(FP), PASSED
	MOVD   total+48(FP), TOTAL
	MOVD   $STEP_BYTES, AT
	MADD   AT, FIRST, STEP, STEP
	MOVD   TOTAL, AT
	VLD1.P 64(AT), [V24.D2, V25.D2, V26.D2, V27.D2]
	VLD1   (AT), [V28.D2, V29.D2, V30.D2, V31.D2]

next:
	LDP.W  -STEP_BYTES(STEP), (NODE, ENTRY)
	ADD    ENTRY<<ENTRY_SHIFT, ENTRIES, ENTRY
	ADD    NODE<<LANES_SHIFT, WEIGHTS, OWN
	MOVD   OWN, AT
	VLD1.P 64(AT), [V0.D2, V1.D2, V2.D2, V3.D2]
	VLD1   (AT), [V4.D2, V5.D2, V6.D2, V7.D2]
	VMOVI  $0, V8.B16
	VMOVI  $0, V9.B16
	VMOVI  $0, V10.B16
	VMOVI  $0, V11.B16
	VMOVI  $0, V12.B16
	VMOVI  $0, V13.B16
	VMOVI  $0, V14.B16
	VMOVI  $0, V15.B16

sum:
	ADD_ENTRY(V0, V1, V2, V3, V4, V5, V6, V7)
	ADD_ENTRY(V8, V9, V10, V11, V12, V13, V14, V15)
	B sum

pass:
	ADD   $STEP_ABOVE, STEP, AT
	VLD4R (AT), [V16.D2, V17.D2, V18.D2, V19.D2]
	PASS(0, 8, V0, V24)
	PASS(1, 9, V1, V25)
	PASS(2, 10, V2, V26)
	PASS(3, 11, V3, V27)
	PASS(4, 12, V4, V28)
	PASS(5, 13, V5, V29)
	PASS(6, 14, V6, V30)
	PASS(7, 15, V7, V31)
	VST1.P [V0.D2, V1.D2, V2.D2, V3.D2], 64(OWN)
	VST1   [V4.D2, V5.D2, V6.D2, V7.D2], (OWN)
	ADD    NODE<<LANES_SHIFT, PASSED, AT
	VST1.P [V8.D2, V9.D2, V10.D2, V11.D2], 64(AT)
	VST1   [V12.D2, V13.D2, V14.D2, V15.D2], (AT)
	CMP    FIRST, STEP
	BNE    next

	VST1.P [V24.D2, V25.D2, V26.D2, V27.D2], 64(TOTAL)
	VST1   [V28.D2, V29.D2, V30.D2, V31.D2], (TOTAL)
	RET
