package extremum

import (
	"context"
	"slices"

	"github.com/hinge-relu/hinge/internal/exact/polytope"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/exact/ratops"
	"github.com/hinge-relu/hinge/internal/function/circuit"
	"github.com/hinge-relu/hinge/internal/function/circuitops"
	"github.com/hinge-relu/hinge/internal/function/partition"
)

// part is a convex set on which the difference is one circuit, except where earlier regions take over.
type part struct {
	circuit *circuit.Circuit
	shape   polytope.Polyhedron
	earlier []partition.Region
}

// searchPart searches a part as if it were whole. Only if its peak lies in an earlier region is that cut away.
func (s *Search) searchPart(ctx context.Context, p part) error {
	peak, err := s.maximize(ctx, p.circuit, p.shape)
	if peak.Point == nil {
		return err
	}
	onBorder := false // the peak is in an earlier region that takes only some of the shape's border
	for _, r := range p.earlier {
		if !p.mayHide(r, peak) {
			continue
		}
		if peak.Ray == nil && s.attains(peak) {
			break
		}
		if err != nil {
			return err
		}
		if partition.Intrudes(p.shape, r.Shape) {
			return s.searchWithout(ctx, p, r.Shape)
		}
		onBorder = true
	}
	s.Limit = false
	if onBorder {
		peak, s.Limit = s.stepInside(p, peak)
	}
	s.Best = peak
	return err
}

// mayHide reports whether a region has the point of a peak, or for a ray any point of the part.
func (p part) mayHide(r partition.Region, peak Peak) bool {
	if peak.Ray != nil {
		return !p.shape.With(r.Shape.Rows...).Empty()
	}
	return r.Shape.Contains(peak.Point)
}

// searchWithout searches what a hole leaves of a part.
func (s *Search) searchWithout(ctx context.Context, p part, hole polytope.Polyhedron) error {
	for rest := range partition.Without(p.shape, hole) {
		err := s.searchPart(ctx, part{p.circuit, rest, p.earlier})
		if err != nil || s.done() {
			return err
		}
	}
	return nil
}

// stepInside moves a peak off a border that belongs to earlier regions. If the largest value itself is wanted,
// and no other point has it, the peak stays where it is, as a limit that the function only approaches.
func (s *Search) stepInside(p part, peak Peak) (moved Peak, limit bool) {
	value := func(x []rat.Rat) rat.Rat { return slices.MaxFunc(circuitops.Eval(p.circuit, x), rat.Rat.Cmp) }
	x := p.shape.Inside()
	switch {
	case peak.Ray != nil: // slopes are bounded, so a parallel ray has no bound either
		return Peak{Value: value(x), Point: x, Ray: peak.Ray}, false
	case s.AnyPoint:
		for !s.Floor.Less(value(x)) || partition.Find(p.earlier, x) >= 0 {
			for k := range x {
				x[k] = ratops.Mid(x[k], peak.Point[k])
			}
		}
		return Peak{Value: value(x), Point: x}, false
	case len(p.circuit.Gates) > 0:
		return peak, true
	}
	for _, law := range p.circuit.Outputs {
		face := p.shape.With(law.Shift(peak.Value.Neg()))
		if face.Empty() {
			continue
		}
		other := Peak{Value: peak.Value, Point: face.Inside()}
		if s.attains(other) {
			return other, false
		}
	}
	return peak, true
}

// attains reports whether the functions themselves are as far apart at the peak as its part says.
func (s *Search) attains(peak Peak) bool {
	y, _ := s.F.On(polytope.Polyhedron{}).Eval(peak.Point)
	other := make([]rat.Rat, len(y))
	if s.G != nil {
		other, _ = s.G.On(polytope.Polyhedron{}).Eval(peak.Point)
	}
	for o := range y {
		for _, sign := range s.Signs {
			if y[o].Sub(other[o]).Mul(rat.Int(int64(sign))).Equal(peak.Value) {
				return true
			}
		}
	}
	return false
}
