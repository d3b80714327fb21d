package compile

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/hinge-relu/hinge/internal/compile/approximate"
	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/literal"
	"github.com/hinge-relu/hinge/internal/exact/polytope"
	"github.com/hinge-relu/hinge/internal/exact/rat"
)

// Recipe is how a network was compiled. Files carry it as a hint for verify,
// which compiles the source again; a wrong hint only costs time.
type Recipe struct {
	Options
	Domain  polytope.Polyhedron
	Regions bool      // the source was regions
	Radii   []rat.Rat // as in Approximation
	Added   []rat.Rat // its Shifts
}

// String writes the recipe as "depth=2 skip=false accuracy=false domain=0:1,:".
func (r Recipe) String() string {
	text := fmt.Sprintf("depth=%d skip=%t accuracy=%t", r.Depth, r.Skip, r.Accuracy)
	if r.Prune {
		text += " prune=true"
	}
	if r.Regions {
		text += " from=regions"
	}
	for i, radius := range r.Radii {
		text += []string{" within=", ","}[min(i, 1)] + radius.String()
	}
	for i, shift := range r.Added {
		text += []string{" shift=", ","}[min(i, 1)] + shift.String()
	}
	box, _ := r.Domain.AsBox()
	if len(r.Domain.Rows) == 0 {
		return text
	}
	sides := make([]string, len(box))
	for k, side := range box {
		if side.HasLo {
			sides[k] = side.Lo.String()
		}
		if sides[k] += ":"; side.HasHi {
			sides[k] += side.Hi.String()
		}
	}
	return text + " domain=" + strings.Join(sides, ",")
}

// StandIn returns the goal that gives the very function that the network was built from, if the recipe has one for
// a source of so many outputs.
func (r Recipe) StandIn(outputs int) (goal approximate.Goal, ok bool) {
	if len(r.Radii) != outputs || slices.MinFunc(r.Radii, rat.Rat.Cmp).Sign() < 0 {
		return goal, false
	}
	goal = approximate.Goal{MaxError: new(slices.MaxFunc(r.Radii, rat.Rat.Cmp)), ByOutput: r.Radii}
	if len(r.Added) == outputs {
		goal.Shifts = r.Added
	}
	return goal, true
}

// ParseRecipe reads what String wrote for a function of dim inputs.
func ParseRecipe(text string, dim int) (r Recipe, ok bool) {
	box := make(interval.Box, dim)
	for field := range strings.FieldsSeq(text) {
		switch key, value, _ := strings.Cut(field, "="); key {
		case "depth":
			depth, err := strconv.Atoi(value)
			r.Depth, ok = depth, err == nil && depth >= LeastDepth
		case "skip":
			r.Skip = value == "true"
		case "accuracy":
			r.Accuracy = value == "true"
		case "prune":
			r.Prune = value == "true"
		case "from":
			r.Regions = value == "regions"
		case "within":
			for item := range strings.SplitSeq(value, ",") {
				radius, _ := literal.Parse(item) // 0 is no hint
				r.Radii = append(r.Radii, radius)
			}
		case "shift":
			for item := range strings.SplitSeq(value, ",") {
				shift, _ := literal.Parse(item)
				r.Added = append(r.Added, shift)
			}
		case "domain":
			sides := strings.Split(value, ",")
			for k := 0; k < dim && len(sides) == dim; k++ {
				lo, hi, _ := strings.Cut(sides[k], ":")
				low, lowErr := literal.Parse(lo)
				high, highErr := literal.Parse(hi)
				box[k] = interval.Exact{Lo: low, Hi: high, HasLo: lowErr == nil, HasHi: highErr == nil}
			}
		}
	}
	r.Domain = polytope.FromBox(box)
	return r, ok
}
