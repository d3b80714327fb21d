//go:build !purego

package evaluate

// tiles32NEON and tiles64NEON evaluate one or more tiles of one or more columns on a strip.

//go:noescape
func tiles32NEON(from, to, weights, floor *byte, count, columns int)

//go:noescape
func tiles64NEON(from, to, weights, floor *byte, count, columns int)

// rows32NEON and rows64NEON evaluate one or more sparse units on a strip.

//go:noescape
func rows32NEON(tape, to, weights, floor *byte, layout *uint32, length int)

//go:noescape
func rows64NEON(tape, to, weights, floor *byte, layout *uint32, length int)

// runNEON evaluates groups of runGroup points for as long as they lie on one piece, and returns how many points
// those were. It is given n points, a positive multiple of runGroup.
//
//go:noescape
func runNEON(in, out *float64, n int, piece *float64) (done int)
