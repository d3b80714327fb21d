//go:build !purego

// The NEON kernels that combine laws. They do the operations of the AVX2 kernels in the same order, so the two
// round alike.
//
// A block is 16 rows, so the sums of one coordinate take eight registers: from V0, V8 and V16 on. V24 to V26 hold
// those coordinates of the law that is read, and V28 to V31 its weights in half of the block.

#include "textflag.h"
#include "neon_arm64.h"

#define OUT     R0
#define LAWS    R1
#define STRIDE  R2
#define WEIGHTS R3
#define READS   R4
#define N       R5
#define WIDTH   R6
#define READ    R7
#define LEFT    R8
#define FROM    R9
#define LAW     R10
#define TO      R11

#define CLEAR1 ZERO4(0); ZERO4(4)
#define CLEAR2 CLEAR1; ZERO4(8); ZERO4(12)
#define CLEAR3 CLEAR2; ZERO4(16); ZERO4(20)

#define LOAD1 VLD1R.P (LAW)(STRIDE), [V24.D2]
#define LOAD2 LOAD1; VLD1R.P (LAW)(STRIDE), [V25.D2]
#define LOAD3 LOAD2; VLD1R.P (LAW)(STRIDE), [V26.D2]

// These add to the half of the block whose sums start at register half.
#define ADD1(half)       MULADD4(24, 28, half)
#define ADD2(half)       ADD1(half); MULADD4(25, 28, 8+half)
#define ADD3(half)       ADD2(half); MULADD4(26, 28, 16+half)
#define ADD_ERRORS(half) ABS4(28); ADD1(half)

#define STORE(a, b, c, d, e, f, g, h) \
	VST1 [a.D2, b.D2, c.D2, d.D2], (TO)   \
	ADD  $64, TO, FROM                    \
	VST1 [e.D2, f.D2, g.D2, h.D2], (FROM) \
	ADD  STRIDE, TO
#define STORE1 STORE(V0, V1, V2, V3, V4, V5, V6, V7)
#define STORE2 STORE1; STORE(V8, V9, V10, V11, V12, V13, V14, V15)
#define STORE3 STORE2; STORE(V16, V17, V18, V19, V20, V21, V22, V23)

#define COMBINE(clear, load, add, store) \
	MOVD out+0(FP), OUT                                \
	MOVD laws+8(FP), LAWS                              \
	MOVD stride+16(FP), STRIDE                         \
	MOVD weights+24(FP), WEIGHTS                       \
	MOVD reads+32(FP), READS                           \
	MOVD n+40(FP), N                                   \
	MOVD width+48(FP), WIDTH                           \
	LSL  $3, STRIDE                                    \
block:                                                 \
	clear                                              \
	MOVD READS, READ                                   \
	MOVD N, LEFT                                       \
read:                                                  \
	LDPSW.P 8(READ), (FROM, LAW)                       \
	ADD     FROM<<3, WEIGHTS, FROM                     \
	ADD     LAW<<3, LAWS, LAW                          \
	load                                               \
	VLD1.P  64(FROM), [V28.D2, V29.D2, V30.D2, V31.D2] \
	add(0)                                             \
	VLD1    (FROM), [V28.D2, V29.D2, V30.D2, V31.D2]   \
	add(4)                                             \
	SUBS    $1, LEFT                                   \
	BNE     read                                       \
	MOVD    OUT, TO                                    \
	store                                              \
	ADD     $128, OUT                                  \
	ADD     $128, WEIGHTS                              \
	SUBS    $16, WIDTH                                 \
	BNE     block

TEXT ·combine1(SB), NOSPLIT, $0-56
	COMBINE(CLEAR1, LOAD1, ADD1, STORE1)
	RET

TEXT ·combine2(SB), NOSPLIT, $0-56
	COMBINE(CLEAR2, LOAD2, ADD2, STORE2)
	RET

TEXT ·combine3(SB), NOSPLIT, $0-56
	COMBINE(CLEAR3, LOAD3, ADD3, STORE3)
	RET

TEXT ·combineErrors(SB), NOSPLIT, $0-56
	COMBINE(CLEAR1, LOAD1, ADD_ERRORS, STORE1)
	RET
