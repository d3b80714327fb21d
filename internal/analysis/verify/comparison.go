package verify

import (
	"github.com/hinge-relu/hinge/internal/check"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/function"
	"github.com/hinge-relu/hinge/internal/search/cells"
	"github.com/hinge-relu/hinge/internal/search/extremum"
	"github.com/hinge-relu/hinge/internal/search/shard"
)

// Verdict is the answer of Verify.
type Verdict int

// The verdicts.
const (
	Unknown Verdict = iota
	Equal
	Within
	Different
)

// Method is how a verdict was reached.
type Method int

// The methods.
const (
	SameAsRead     Method = iota + 1 // the functions are written the same
	Knots                            // they were compared at every knot
	NormalForms                      // they have the same normal form
	Pruning                          // the same, without the neurons that never switch on the domain
	Sampling                         // a search in floats found a witness, which was replayed exactly
	Rays                             // their slopes differ far out in one direction
	Weights                          // a bound from the differences of their weights
	Recompiling                      // the source was compiled again, which is proved, and the two networks compared
	Cells                            // branch and bound over the cells of their difference
	Enclosures                       // of a smooth function, at a point or over the pieces of the other
	Approximations                   // piecewise-linear functions that are proved to be near the smooth ones were compared
	Grids                            // a multilinear grid was compared with another grid, cell by cell
)

// Question is what Verify is asked.
type Question struct {
	Tolerance rat.Rat
	Worst     bool        // find the exact largest gap
	Certify   bool        // back Equal and Within with a certificate, and replay it
	Shard     shard.Shard // a partial one excludes Certify
	cells.Options
}

// Comparison is the outcome of Verify.
type Comparison struct {
	Verdict     Verdict
	Method      Method
	Proved      *check.Proved  // with Certify, for Equal and Within
	Matching    string         // how inputs and outputs were matched
	Left, Right *function.Func // as matched
	Gap         extremum.Peak  // Different, Worst or Unknown: the largest gap found, replayed exactly
	Smooth      bool           // a side is smooth, so the gap is a lower bound, and its values are rounded
	Limit       bool           // the gap is only approached at its point, on the border of two regions
	Values      [2][]rat.Rat   // at Gap.Point
	Ceiling     float64        // a proved bound on the gap, or +Inf
	Rounding    rat.Rat        // not 0 if the gap looks like float rounding: a tolerance to try
}
