//go:build !purego

package bounds

// substitute is relax.Plain for at least one step.
//
//go:noescape
func substitute(steps *int, count int, entries *int, limit int, weights, passed, total *float64)
