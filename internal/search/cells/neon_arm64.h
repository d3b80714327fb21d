// Instructions on pairs of float64 that Go's assembler lacks. The operands are numbers of V registers, the result last.
#define VFADD(m, n, d) WORD $(0x4e60d400 | (m)<<16 | (n)<<5 | (d))
#define VFSUB(m, n, d) WORD $(0x4ee0d400 | (m)<<16 | (n)<<5 | (d)) // d = n - m
#define VFMUL(m, n, d) WORD $(0x6e60dc00 | (m)<<16 | (n)<<5 | (d))
#define VFMIN(m, n, d) WORD $(0x4ee0f400 | (m)<<16 | (n)<<5 | (d))
#define VFMAX(m, n, d) WORD $(0x4e60f400 | (m)<<16 | (n)<<5 | (d))
#define VFABS(n, d)    WORD $(0x4ee0f800 | (n)<<5 | (d))
#define FMINP(n, d)    WORD $(0x7ef0f800 | (n)<<5 | (d)) // the lesser of n's two lanes
#define FMAXP(n, d)    WORD $(0x7e70f800 | (n)<<5 | (d))

// These the assembler has, but only for registers by name. By number they can be applied to a run of registers.
#define VMULADD(m, n, d) WORD $(0x4e60cc00 | (m)<<16 | (n)<<5 | (d)) // FMLA: d += n m
#define VCOPY(n, d)      WORD $(0x4ea01c00 | (n)<<16 | (n)<<5 | (d))
#define VZERO(d)         WORD $(0x6f00e400 | (d))

// EACH4 applies an instruction to the four registers from each of m, n and d on. The others are alike.
#define EACH4(op, m, n, d) op(m, n, d); op(m+1, n+1, d+1); op(m+2, n+2, d+2); op(m+3, n+3, d+3)
#define ABS4(d)            VFABS(d, d); VFABS(d+1, d+1); VFABS(d+2, d+2); VFABS(d+3, d+3)
#define ZERO4(d)           VZERO(d); VZERO(d+1); VZERO(d+2); VZERO(d+3)

// FILL4 copies one register to four, and MULADD4 adds one register times each of four to four sums.
#define FILL4(n, d)      VCOPY(n, d); VCOPY(n, d+1); VCOPY(n, d+2); VCOPY(n, d+3)
#define MULADD4(m, n, d) VMULADD(m, n, d); VMULADD(m, n+1, d+1); VMULADD(m, n+2, d+2); VMULADD(m, n+3, d+3)
