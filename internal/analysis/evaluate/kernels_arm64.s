//go:build !purego

// The NEON kernels. They do the operations of the AVX kernels in the same order, so all of them round alike.

#include "textflag.h"

// Instructions that Go's assembler lacks. The operands are numbers of V registers, the result last. A comparison
// sets all bits of the lanes where it holds.
#define VFSUB64(m, n, d)   WORD $(0x4ee0d400 | m<<16 | n<<5 | d) // n - m
#define VFCMEQ64(m, n, d)  WORD $(0x4e60e400 | m<<16 | n<<5 | d) // n == m
#define VFCMGE64(m, n, d)  WORD $(0x6e60e400 | m<<16 | n<<5 | d) // n >= m
#define VFCMGT64(m, n, d)  WORD $(0x6ee0e400 | m<<16 | n<<5 | d) // n > m
#define VFCMGT32(m, n, d)  WORD $(0x6ea0e400 | m<<16 | n<<5 | d)

#define SLOT_SHIFT 8
#define SLOT_BYTES 256

#define FROM    R0
#define TO      R1
#define WEIGHTS R2
#define COUNT   R3
#define COLUMNS R4
#define LAYOUT  R5
#define AT      R6
#define LEFT    R7
#define STRIDE  R8
#define BITS    R9

// The affine kernels are written once for both types. T is the arrangement of a vector, size the bytes of a number,
// and greater the comparison. A strip is four vectors, which are loaded into V20 to V23. V31 holds the floor.

// START sets the sums of a unit to its bias.
#define START(T, size, a, b, c, d) \
	VLD1R.P size(WEIGHTS), [a.T] \
	VMOV    a.B16, b.B16         \
	VMOV    a.B16, c.B16         \
	VMOV    a.B16, d.B16

// ADD_TERM adds a weight times the strip to the sums of a unit.
#define ADD_TERM(T, weight, a, b, c, d) \
	VFMLA V20.T, weight.T, a.T \
	VFMLA V21.T, weight.T, b.T \
	VFMLA V22.T, weight.T, c.T \
	VFMLA V23.T, weight.T, d.T

// RAISE raises a sum, given by number and by name, to the floor. FMAX would differ from AVX in the sign of 0.
#define RAISE(greater, n, sum) \
	greater(n, 31, 30) \
	VBIT V30.B16, V31.B16, sum.B16

// STORE writes the sums of a unit, of which a has the number n, and moves to the next slot.
#define STORE(greater, n, a, b, c, d) \
	RAISE(greater, n, a)     \
	RAISE(greater, (n+1), b) \
	RAISE(greater, (n+2), c) \
	RAISE(greater, (n+3), d) \
	VST1.P [a.B16, b.B16, c.B16, d.B16], (TO)(STRIDE)

// TILES keeps the sums of five units in V0 to V19, so that each strip that it loads serves them all.
#define TILES(T, size, four, greater) \
	MOVD    from+0(FP), FROM                                  \
	MOVD    to+8(FP), TO                                      \
	MOVD    weights+16(FP), WEIGHTS                           \
	MOVD    floor+24(FP), AT                                  \
	MOVD    count+32(FP), COUNT                               \
	MOVD    columns+40(FP), COLUMNS                           \
	MOVD    $SLOT_BYTES, STRIDE                               \
	VLD1R   (AT), [V31.T]                                     \
tile:                                                         \
	START(T, size, V0, V1, V2, V3)                            \
	START(T, size, V4, V5, V6, V7)                            \
	START(T, size, V8, V9, V10, V11)                          \
	START(T, size, V12, V13, V14, V15)                        \
	START(T, size, V16, V17, V18, V19)                        \
	MOVD    FROM, AT                                          \
	MOVD    COLUMNS, LEFT                                     \
column:                                                       \
	VLD1.P  (AT)(STRIDE), [V20.T, V21.T, V22.T, V23.T]        \
	VLD4R.P four(WEIGHTS), [V24.T, V25.T, V26.T, V27.T]       \
	VLD1R.P size(WEIGHTS), [V28.T]                            \
	ADD_TERM(T, V24, V0, V1, V2, V3)                          \
	ADD_TERM(T, V25, V4, V5, V6, V7)                          \
	ADD_TERM(T, V26, V8, V9, V10, V11)                        \
	ADD_TERM(T, V27, V12, V13, V14, V15)                      \
	ADD_TERM(T, V28, V16, V17, V18, V19)                      \
	SUBS    $1, LEFT                                          \
	BNE     column                                            \
	STORE(greater, 0, V0, V1, V2, V3)                         \
	STORE(greater, 4, V4, V5, V6, V7)                         \
	STORE(greater, 8, V8, V9, V10, V11)                       \
	STORE(greater, 12, V12, V13, V14, V15)                    \
	STORE(greater, 16, V16, V17, V18, V19)                    \
	SUBS    $1, COUNT                                         \
	BNE     tile

// ROWS sums one unit after another in V0 to V3. COUNT is what is left of the layout.
#define ROWS(T, size, greater) \
	MOVD    tape+0(FP), FROM                   \
	MOVD    to+8(FP), TO                       \
	MOVD    weights+16(FP), WEIGHTS            \
	MOVD    floor+24(FP), AT                   \
	MOVD    layout+32(FP), LAYOUT              \
	MOVD    length+40(FP), COUNT               \
	MOVD    $SLOT_BYTES, STRIDE                \
	VLD1R   (AT), [V31.T]                      \
unit:                                          \
	START(T, size, V0, V1, V2, V3)             \
	MOVWU.P 4(LAYOUT), LEFT                    \
	SUB     LEFT, COUNT                        \
	CBZ     LEFT, store                        \
term:                                          \
	MOVWU.P 4(LAYOUT), AT                      \
	ADD     AT<<SLOT_SHIFT, FROM, AT           \
	VLD1    (AT), [V20.T, V21.T, V22.T, V23.T] \
	VLD1R.P size(WEIGHTS), [V24.T]             \
	ADD_TERM(T, V24, V0, V1, V2, V3)           \
	SUBS    $1, LEFT                           \
	BNE     term                               \
store:                                         \
	STORE(greater, 0, V0, V1, V2, V3)          \
	SUBS    $1, COUNT                          \
	BNE     unit

TEXT ·tiles32NEON(SB), NOSPLIT, $0-48
	TILES(S4, 4, 16, VFCMGT32)
	RET

TEXT ·tiles64NEON(SB), NOSPLIT, $0-48
	TILES(D2, 8, 32, VFCMGT64)
	RET

TEXT ·rows32NEON(SB), NOSPLIT, $0-48
	ROWS(S4, 4, VFCMGT32)
	RET

TEXT ·rows64NEON(SB), NOSPLIT, $0-48
	ROWS(D2, 8, VFCMGT64)
	RET

// ON_PIECE clears the lanes of V20 in which the points in register x are not on the piece.
#define ON_PIECE(x) \
	VFCMGE64(28, x, 21)             \
	VFCMGT64(x, 31, 22)             \
	VAND V21.B16, V20.B16, V20.B16  \
	VAND V22.B16, V20.B16, V20.B16

// LAW sets y to value + slope (x - start), for registers by number and by name. If that is NaN, a flat piece has met
// an overflow, and y is the value.
#define LAW(nx, x, ny, y) \
	VFSUB64(28, nx, nx)           \
	VMOV  V29.B16, y.B16          \
	VFMLA x.D2, V30.D2, y.D2      \
	VFCMEQ64(ny, ny, 21)          \
	VBIF  V21.B16, V29.B16, y.B16

// func runNEON(in, out *float64, n int, piece *float64) (done int)
TEXT ·runNEON(SB), NOSPLIT, $0-40
	MOVD  in+0(FP), FROM
	MOVD  out+8(FP), TO
	MOVD  n+16(FP), LEFT
	MOVD  piece+24(FP), AT
	MOVD  ZR, COUNT
	VLD4R (AT), [V28.D2, V29.D2, V30.D2, V31.D2] // start, value, slope, and the next piece's start

group:
	VLD1.P 64(FROM), [V0.D2, V1.D2, V2.D2, V3.D2]
	VMOVI  $0xff, V20.B16
	ON_PIECE(0)
	ON_PIECE(1)
	ON_PIECE(2)
	ON_PIECE(3)
	VMOV   V20.D[0], AT
	VMOV   V20.D[1], BITS
	TST    AT, BITS
	BEQ    done
	LAW(0, V0, 4, V4)
	LAW(1, V1, 5, V5)
	LAW(2, V2, 6, V6)
	LAW(3, V3, 7, V7)
	VST1.P [V4.D2, V5.D2, V6.D2, V7.D2], 64(TO)
	ADD    $8, COUNT
	CMP    LEFT, COUNT
	BLT    group

done:
	MOVD COUNT, done+32(FP)
	RET
