//go:build !purego

// The NEON kernels that bound laws. They do the operations of the AVX2 kernels in the same order, so the two round
// alike.

#include "textflag.h"
#include "neon_arm64.h"

#define INFINITY       0x7ff0000000000000
#define MINUS_INFINITY 0xfff0000000000000

#define LAWS      R0
#define STRIDE    R1
#define DIM       R2
#define ROWS      R3
#define COORDS    R4
#define PITCH     R5
#define N         R6
#define LO        R7
#define HI        R8
#define AT        R9
#define COORD     R10
#define GENERATOR R11
#define DIM_LEFT  R12
#define N_LEFT    R13
#define VALUES    R14

// func finishRows(laws *float64, stride, dim, n int, factors *[4]float64)
//
// It takes four rows at a time. Their sizes are in V0 and V1, and their new errors in V4 and V5.
TEXT ·finishRows(SB), NOSPLIT, $0-40
	MOVD  laws+0(FP), LAWS
	MOVD  stride+8(FP), STRIDE
	MOVD  dim+16(FP), DIM
	MOVD  n+24(FP), ROWS
	MOVD  factors+32(FP), AT
	LSL   $3, STRIDE
	VLD4R (AT), [V28.D2, V29.D2, V30.D2, V31.D2] // inflation, rounding, overflowGuard and Tiny

rows:
	VZERO(0); VZERO(1)
	MOVD LAWS, AT
	MOVD DIM, DIM_LEFT

coords:
	VLD1.P (AT)(STRIDE), [V2.D2, V3.D2]
	VFABS(2, 2); VFABS(3, 3)
	VFADD(2, 0, 0); VFADD(3, 1, 1)
	SUBS   $1, DIM_LEFT
	BNE    coords

	VLD1   (AT), [V6.D2, V7.D2]
	VFMUL(0, 0, 2); VFMUL(1, 1, 3)
	VCOPY(31, 4); VCOPY(31, 5)
	VMULADD(30, 2, 4); VMULADD(30, 3, 5)
	VMULADD(29, 0, 4); VMULADD(29, 1, 5)
	VMULADD(28, 6, 4); VMULADD(28, 7, 5)
	VST1.P [V4.D2, V5.D2], (AT)(STRIDE)
	VST1   [V0.D2, V1.D2], (AT)
	ADD    $32, LAWS
	SUBS   $4, ROWS
	BNE    rows
	RET

// func sweepRows(laws *float64, stride, dim, width int, coords *float64, pitch, n int, worst, lo, hi *float64)
//
// It takes eight rows at a time. Their values at a generator are in V0 to V3, the least so far in V4 to V7, and the
// most in V8 to V11.
TEXT ·sweepRows(SB), NOSPLIT, $0-80
	MOVD  laws+0(FP), LAWS
	MOVD  stride+8(FP), STRIDE
	MOVD  dim+16(FP), DIM
	MOVD  width+24(FP), ROWS
	MOVD  coords+32(FP), COORDS
	MOVD  pitch+40(FP), PITCH
	MOVD  n+48(FP), N
	MOVD  worst+56(FP), AT
	MOVD  lo+64(FP), LO
	MOVD  hi+72(FP), HI
	LSL   $3, STRIDE
	LSL   $3, PITCH
	VLD1R (AT), [V29.D2]
	VMOVQ $INFINITY, $INFINITY, V30
	VMOVQ $MINUS_INFINITY, $MINUS_INFINITY, V31

rows:
	FILL4(30, 4)
	FILL4(31, 8)
	MOVD COORDS, GENERATOR
	MOVD N, N_LEFT

generators:
	ZERO4(0)
	MOVD LAWS, AT
	MOVD GENERATOR, COORD
	MOVD DIM, DIM_LEFT

coords:
	VLD1R.P (COORD)(PITCH), [V16.D2]
	VLD1.P  (AT)(STRIDE), [V12.D2, V13.D2, V14.D2, V15.D2]
	MULADD4(16, 12, 0)
	SUBS    $1, DIM_LEFT
	BNE     coords

	EACH4(VFMIN, 0, 4, 4)
	EACH4(VFMAX, 0, 8, 8)
	ADD  $8, GENERATOR
	SUBS $1, N_LEFT
	BNE  generators

	VLD1.P (AT)(STRIDE), [V0.D2, V1.D2, V2.D2, V3.D2] // the errors
	VLD1   (AT), [V12.D2, V13.D2, V14.D2, V15.D2]     // the sizes
	MULADD4(29, 12, 0)
	EACH4(VFSUB, 0, 4, 4)
	EACH4(VFADD, 0, 8, 8)
	VST1.P [V4.D2, V5.D2, V6.D2, V7.D2], 64(LO)
	VST1.P [V8.D2, V9.D2, V10.D2, V11.D2], 64(HI)
	ADD    $64, LAWS
	SUBS   $8, ROWS
	BNE    rows
	RET

// func dotRows(coefs *float64, dim int, coords *float64, pitch int, values *float64) (least, most float64)
//
// It takes four generators at a time. Their values are in V0 and V1, the least so far in V30, and the most in V31.
TEXT ·dotRows(SB), NOSPLIT, $0-56
	MOVD  coefs+0(FP), LAWS
	MOVD  dim+8(FP), DIM
	MOVD  coords+16(FP), GENERATOR
	MOVD  pitch+24(FP), N_LEFT
	MOVD  values+32(FP), VALUES
	LSL   $3, N_LEFT, PITCH
	VMOVQ $INFINITY, $INFINITY, V30
	VMOVQ $MINUS_INFINITY, $MINUS_INFINITY, V31

generators:
	VZERO(0); VZERO(1)
	MOVD LAWS, AT
	MOVD GENERATOR, COORD
	MOVD DIM, DIM_LEFT

coords:
	VLD1R.P 8(AT), [V4.D2]
	VLD1.P  (COORD)(PITCH), [V2.D2, V3.D2]
	VMULADD(4, 2, 0); VMULADD(4, 3, 1)
	SUBS    $1, DIM_LEFT
	BNE     coords

	VST1.P [V0.D2, V1.D2], 32(VALUES)
	VFMIN(0, 30, 30); VFMIN(1, 30, 30)
	VFMAX(0, 31, 31); VFMAX(1, 31, 31)
	ADD    $32, GENERATOR
	SUBS   $4, N_LEFT
	BNE    generators

	FMINP(30, 0)
	FMAXP(31, 1)
	FMOVD F0, least+40(FP)
	FMOVD F1, most+48(FP)
	RET
