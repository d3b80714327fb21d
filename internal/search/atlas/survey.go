package atlas

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/hinge-relu/hinge/internal/exact/decimal"
	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/intervalops"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/literal"
	"github.com/hinge-relu/hinge/internal/exact/polytope"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/fault"
	"github.com/hinge-relu/hinge/internal/function"
	"github.com/hinge-relu/hinge/internal/function/partition"
	"github.com/hinge-relu/hinge/internal/function/spline"
	"github.com/hinge-relu/hinge/internal/phrase"
	"github.com/hinge-relu/hinge/internal/search/cells"
)

// Survey is a function's regions within its domain, with what every construction needs to know of them.
type Survey struct {
	*Atlas
	Outputs    []string
	Box        interval.Box
	Stated     polytope.Polyhedron // the domain that a network for the regions states
	Tolerances []rat.Rat           // by output
	Splines    []*spline.Spline    // for one input, if they are exactly the regions
	Gap        rat.Rat             // regions this near count as meeting
	Rounded    bool                // two regions are known to disagree where they meet
	Carved     bool                // the bodies are only the parts of the regions that earlier ones do not hide
	tiled      bool
}

// NewSurvey surveys a function that has regions. It refuses the jumps that are quickly seen.
func NewSurvey(ctx context.Context, f *function.Func) (*Survey, error) {
	atlas, err := New(ctx, f.Regions(), f.Domain)
	if err != nil {
		return nil, err
	}
	s := &Survey{Atlas: atlas, Outputs: f.Outputs, Box: atlas.Bounds(), tiled: !f.IsUnion()}
	s.Stated = polytope.FromBox(shortBox(s.Box)).With(f.Domain.Rows...).Tidy()
	largest := rat.Zero
	for _, laws := range atlas.Laws {
		magnitude := s.magnitude(laws)
		tolerance := magnitude.Div(rat.Int(1_000_000_000))
		if f.Tolerance() != nil {
			tolerance = *f.Tolerance()
		}
		s.Tolerances = append(s.Tolerances, tolerance)
		largest = rat.Max(largest, magnitude)
	}
	if f.IsUnion() {
		s.Gap = gapWidth(s.Box, f.Tolerance(), largest)
	}
	if err := s.look(); err != nil {
		return s, s.Carve(ctx, err)
	}
	return s, nil
}

// look fills in Splines and Rounded, or returns the error for a jump.
func (s *Survey) look() error {
	const sample = 16 // regions: if the data are rounded, the first few show it
	const few = 64    // regions, all of which are looked at. Among more, a jump shows once no form is found
	if len(s.Box) == 1 {
		if s.Splines, _ = s.AsSplines(s.Gap); s.Splines != nil {
			return nil
		}
	}
	looked := len(s.Bodies)
	if looked > few {
		looked = sample
	}
	if jump := s.VertexJump(s.Tolerances, looked); jump != nil {
		return s.jumpError(jump)
	}
	s.Rounded = s.VertexJump(make([]rat.Rat, len(s.Laws)), sample) != nil
	return nil
}

// Carve answers an error for bad input, such as a jump, by cutting away what earlier regions hide.
// It returns nil if the survey is then worth another try, and otherwise the error that stands.
func (s *Survey) Carve(ctx context.Context, cause error) error {
	if s.Carved || s.tiled || fault.KindOf(cause) != fault.Input {
		return cause
	}
	visible, err := s.Visible(ctx, s.Tolerances)
	if visible == nil {
		return cmp.Or(err, cause)
	}
	s.Atlas, s.Carved = visible, true
	return s.look()
}

// shortBox moves those sides of a box that are long numbers out to short ones.
func shortBox(box interval.Box) interval.Box {
	outer := slices.Clone(box)
	for k, side := range outer {
		if side.Bounded() && max(side.Lo.Bits(), side.Hi.Bits()) > 32 {
			margin := side.Hi.Sub(side.Lo).Div(rat.Int(1000))
			outer[k].Lo = literal.Shortest(side.Lo.Sub(margin), side.Lo)
			outer[k].Hi = literal.Shortest(side.Hi, side.Hi.Add(margin))
		}
	}
	return outer
}

// gapWidth returns the widest gap that is taken for rounding: that of full precision, or
// as large a share of the box as a stated tolerance is of the values, up to 1/10,000.
func gapWidth(box interval.Box, tolerance *rat.Rat, magnitude rat.Rat) (gap rat.Rat) {
	for _, side := range box {
		size := rat.Max(side.Lo.Abs(), side.Hi.Abs())
		if !side.Bounded() {
			size = rat.Max(size, rat.One)
		} else if tolerance != nil && !magnitude.IsZero() {
			gap = rat.Max(gap, side.Hi.Sub(side.Lo).Mul(rat.Min(tolerance.Div(magnitude), rat.New(1, 10_000))))
		}
		gap = rat.Max(gap, size.Mul(partition.GapWidth))
	}
	return literal.Shortest(gap, gap.Mul(rat.New(9, 8)))
}

// magnitude returns a short number just below the largest magnitude of the laws at the vertices of their regions.
func (s *Survey) magnitude(laws []linear.Form) rat.Rat {
	largest, zero := 0.0, cells.NewLaw(linear.Form{}, len(s.Box))
	for i, body := range s.Bodies {
		law := cells.NewLaw(laws[i], len(s.Box))
		points, _ := body.Points()
		if len(points) <= len(s.Box) && intervalops.Bounded(s.Box) {
			// its vertices are not known, and these programs find two
			body.Max(law, zero)
			body.Max(zero, law)
			points, _ = body.Points()
		}
		for _, x := range points {
			if size := math.Abs(law.Guess(x)); size > largest {
				largest = min(size, math.MaxFloat64)
			}
		}
	}
	size := rat.FromFloat(largest)
	return literal.Shortest(size.Mul(rat.New(999, 1000)), size)
}

func (s *Survey) jumpError(jump *Jump) error {
	remedy := "raise --data-tol"
	if !intervalops.Bounded(s.Box) {
		remedy = "bound every input with --domain, since the regions are unbounded, and perhaps raise --data-tol"
	}
	return fault.Inputf("regions %d and %d disagree: at %s their laws for %s differ by %s, more than the tolerance %s. "+
		"A ReLU network cannot jump: make the laws meet, or, to accept an error of that size, %s",
		min(jump.A, jump.B)+1, max(jump.A, jump.B)+1, phrase.Tuple(decimal.Values(jump.Point)), s.Outputs[jump.Output],
		decimal.Value(jump.Size), decimal.Value(s.Tolerances[jump.Output]), remedy)
}

// RefuseJumps returns an error if the regions disagree where they meet, or across a rounding gap.
func (s *Survey) RefuseJumps(ctx context.Context) error {
	if jump := s.VertexJump(s.Tolerances, len(s.Bodies)); jump != nil {
		return s.jumpError(jump)
	}
	if s.Rounded && !intervalops.Bounded(s.Box) {
		return fault.Inputf("the regions are unbounded and continuous only to rounding, " +
			"so their deviation has no bound; bound every input with --domain")
	}
	for _, gap := range []rat.Rat{rat.Zero, s.Gap} {
		jump, err := s.Jump(ctx, s.Tolerances, gap)
		if err != nil {
			return err
		}
		if jump != nil {
			return s.jumpError(jump)
		}
	}
	return nil
}

// Hull returns a polyhedron close around the regions: those of their rows that all of them nearly satisfy, moved out as needed.
func (s *Survey) Hull() polytope.Polyhedron {
	var points [][]float64
	for _, body := range s.Bodies {
		own, _ := body.Points()
		points = append(points, own...)
	}
	dim, p := len(s.Box), s.Stated
	zero := cells.NewLaw(linear.Form{}, dim)
	var taken []*cells.Law
	for _, body := range s.Bodies {
		for _, row := range body.Shape.Rows {
			if row.IsConstant() {
				continue
			}
			unit := cells.NewLaw(row.Scale(partition.Reach(row, rat.One).Inv()), dim)
			if slices.ContainsFunc(taken, unit.Resembles) || slices.ContainsFunc(points, func(x []float64) bool { return unit.Guess(x) < -1e-7 }) {
				continue
			}
			wall, shift, bounded := cells.NewLaw(row, dim), rat.Zero, true
			for _, other := range s.Bodies {
				if bounded && other.Exceeds(zero, wall, shift) {
					shift, bounded = other.Max(zero, wall)
				}
			}
			if taken = append(taken, unit); bounded {
				p = p.With(row.Shift(literal.Shortest(shift, shift.Add(shift))))
			}
		}
	}
	return p.Tidy()
}
