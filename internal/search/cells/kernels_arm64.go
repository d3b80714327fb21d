//go:build !purego

package cells

// combine1, combine2 and combine3 sum weights times so many coordinates of the laws, a block of rows at a time.
// combineErrors sums the magnitudes of the weights times the errors.

//go:noescape
func combine1(out, laws *float64, stride int, weights *float64, reads *int32, n, width int)

//go:noescape
func combine2(out, laws *float64, stride int, weights *float64, reads *int32, n, width int)

//go:noescape
func combine3(out, laws *float64, stride int, weights *float64, reads *int32, n, width int)

//go:noescape
func combineErrors(out, laws *float64, stride int, weights *float64, reads *int32, n, width int)

// finishRows sets sizes and completes errors.
//
//go:noescape
func finishRows(laws *float64, stride, dim, n int, factors *[4]float64)

// sweepRows bounds rows at generators.
//
//go:noescape
func sweepRows(laws *float64, stride, dim, width int, coords *float64, pitch, n int, worst, lo, hi *float64)

// dotRows evaluates a plane at generators.
//
//go:noescape
func dotRows(coefs *float64, dim int, coords *float64, pitch int, values *float64) (least, most float64)
