package compile

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"

	"github.com/hinge-relu/hinge/internal/check"
	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/literal"
	"github.com/hinge-relu/hinge/internal/exact/polytope"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/fault"
	"github.com/hinge-relu/hinge/internal/function/circuit"
	"github.com/hinge-relu/hinge/internal/function/partition"
	"github.com/hinge-relu/hinge/internal/function/spline"
	"github.com/hinge-relu/hinge/internal/phrase"
	"github.com/hinge-relu/hinge/internal/search/cells"
)

// regions is a source's regions within its domain.
type regions struct {
	*check.Atlas
	box        interval.Box
	stated     polytope.Polyhedron // the network's domain
	tolerances []rat.Rat           // by output
	splines    []*spline.Spline    // for one input, if they are exactly the regions
	gap        rat.Rat             // regions this near count as meeting
	rounded    bool                // two regions are known to disagree where they meet
}

func (j *job) regions() (*regions, error) {
	atlas, err := check.NewAtlas(j.ctx, j.f.Regions(), j.f.Domain)
	if err != nil {
		return nil, err
	}
	r := &regions{Atlas: atlas, box: atlas.Bounds()}
	outer := slices.Clone(r.box)
	for k, side := range outer {
		if margin := side.Hi.Sub(side.Lo).Div(rat.Int(1000)); side.Bounded() && max(side.Lo.Bits(), side.Hi.Bits()) > 32 {
			outer[k] = interval.Between(literal.Shortest(side.Lo.Sub(margin), side.Lo), literal.Shortest(side.Hi, side.Hi.Add(margin)))
		}
	}
	r.stated = polytope.FromBox(outer).With(j.f.Domain.Rows...).Tidy()
	largest := rat.Zero
	for _, laws := range atlas.Laws {
		magnitude := r.magnitude(laws)
		tolerance := magnitude.Div(rat.Int(1_000_000_000))
		if j.f.Tolerance() != nil {
			tolerance = *j.f.Tolerance()
		}
		r.tolerances, largest = append(r.tolerances, tolerance), rat.Max(largest, magnitude)
	}
	if j.f.IsUnion() {
		r.gap = gapWidth(r.box, j.f.Tolerance(), largest)
		j.notes = append(j.notes, "the network also returns numbers outside the domain, where no region has a law: test the domain separately")
	}
	if len(r.box) == 1 {
		if r.splines, _ = intervalSplines(atlas, r.gap); r.splines != nil {
			return r, nil
		}
	}
	if jump := atlas.VertexJump(r.tolerances, len(atlas.Bodies)); jump != nil {
		return nil, j.jumpError(jump, r)
	}
	r.rounded = atlas.VertexJump(make([]rat.Rat, len(atlas.Laws)), 16) != nil
	return r, nil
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
func (r *regions) magnitude(laws []linear.Form) rat.Rat {
	largest, zero := 0.0, cells.NewLaw(linear.Form{}, len(r.box))
	for i, body := range r.Bodies {
		law := cells.NewLaw(laws[i], len(r.box))
		points, _ := body.Points()
		if len(points) <= len(r.box) && r.box.Bounded() { // its vertices are not known, and these programs find two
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

func (j *job) jumpError(jump *check.Jump, r *regions) error {
	remedy := "raise --data-tol"
	if !r.box.Bounded() {
		remedy = "give --domain, since the regions are unbounded, and perhaps --data-tol"
	}
	return fault.Inputf("regions %d and %d disagree: at %s their laws for %s differ by %s, more than the tolerance %s. "+
		"A ReLU network is continuous; if this is rounding, %s",
		min(jump.A, jump.B)+1, max(jump.A, jump.B)+1, briefPoint(jump.Point), j.f.Outputs[jump.Output], jump.Size.Brief(), r.tolerances[jump.Output].Brief(), remedy)
}

// fromRegions returns the lattices for the source, or nil if one layer has settled the job.
func (j *job) fromRegions(decide bool) ([]expression, error) {
	r, err := j.regions()
	if err != nil {
		return nil, err
	}
	peeled, err := j.peelRegions(r)
	if err != nil {
		return nil, err
	}
	var lattices []expression
	if peeled.Circuit == nil {
		if lattices, err = j.lattices(r); err != nil {
			return nil, err
		}
	}
	if decide && peeled.Circuit == nil && peeled.Witness == nil {
		if peeled, err = j.peelLattice(r, lattices[0]); err != nil {
			return nil, err
		}
	}
	if done, err := j.usePeeled(peeled, expression{stated: r.stated}, decide); done || err != nil {
		return nil, err
	}
	return lattices, nil
}

// lattices returns the regions as maxima of minima: with common laws taken out, and plain.
func (j *job) lattices(r *regions) ([]expression, error) {
	found, within := make([]*terms, len(r.Laws)), make([]rat.Rat, len(r.Laws))
	written, merged, kept, count := 0, 0, 0, 0
	for o, laws := range r.Laws {
		var err error
		if found[o], within[o], err = j.termsFor(r, o); err != nil {
			return nil, err
		}
		var distinct linear.Set
		for _, law := range laws {
			distinct.Add(law)
		}
		written, kept, count = written+len(distinct.Forms), kept+len(found[o].laws), count+len(found[o].sets)
		merged += max(len(distinct.Forms)-len(found[o].laws), 0) // tents add laws
	}
	var notes []string
	if slices.ContainsFunc(within, func(t rat.Rat) bool { return !t.IsZero() }) {
		notes = append(notes, fmt.Sprintf("the regions are continuous only to rounding: %s as written, %d merged, %d left", phrase.Plural(written, "law"), merged, written-merged))
	}
	var lattices []expression
	hull := sync.OnceValue(r.hull)
	for _, factor := range []bool{true, false} {
		c := circuit.New(len(r.box))
		for _, t := range found {
			c.Outputs = append(c.Outputs, t.form(c, factor))
		}
		lattices = append(lattices, expression{
			circuit: c, stated: r.stated, hull: hull, notes: notes, fixed: true,
			method: fmt.Sprintf("a lattice of %s over %s", phrase.Plural(count, "term"), phrase.Plural(kept, "law")),
			proof:  "every term was bounded on every region",
			check: sync.OnceValues(func() (deviation rat.Rat, err error) {
				for o := 0; o < len(found) && err == nil; o++ {
					var own rat.Rat
					own, err = check.Lattice(j.ctx, c, r.Bodies, found[o].claim(c.Outputs[o], r.Laws[o], within[o]))
					deviation = rat.Max(deviation, own)
				}
				return deviation, err
			}),
		})
	}
	return lattices, nil
}

func (t *terms) claim(value linear.Form, laws []linear.Form, within rat.Rat) check.Claim {
	if t.dual {
		value, laws = value.Neg(), slices.Clone(laws)
		for i := range laws {
			laws[i] = laws[i].Neg()
		}
	}
	return check.Claim{Value: value, Laws: laws, Covers: t.covers, Within: within}
}

// termsFor tries one output exactly, then under rising tolerances, each in both forms.
func (j *job) termsFor(r *regions, o int) (*terms, rat.Rat, error) {
	var attempts [][2]rat.Rat // tolerances to compare and to merge
	t := r.tolerances[o]
	if !r.rounded || t.IsZero() {
		attempts = append(attempts, [2]rat.Rat{})
	}
	if r.box.Bounded() && t.Sign() > 0 {
		for _, share := range []int64{30, 1} {
			attempts = append(attempts, [2]rat.Rat{t.Div(rat.Int(share)), t.Div(rat.Int(2 * share))})
		}
		attempts = append(attempts, [2]rat.Rat{t})
	}
	for _, a := range attempts {
		var best *terms
		for _, dual := range []bool{false, true} {
			t, err := findTerms(j.ctx, r.Bodies, r.Laws[o], a[0], a[1], dual)
			if err != nil && !errors.Is(err, errNoLattice) {
				return nil, rat.Zero, err
			}
			if t != nil && (best == nil || t.size() < best.size()) {
				best = t
			}
		}
		if best != nil {
			return best, a[0], nil
		}
	}
	if err := j.refuseJumps(r); err != nil {
		return nil, rat.Zero, err
	}
	for _, a := range attempts {
		if found, err := tents(j.ctx, r.Bodies, r.Laws[o], a[0]); !errors.Is(err, errNoLattice) {
			return found, a[0], err
		}
	}
	if !r.box.Bounded() {
		return nil, rat.Zero, fault.Inputf("the regions are unbounded, and their laws for %s part without bound across a gap or differ by rounding; give --domain", j.f.Outputs[o])
	}
	return nil, rat.Zero, fault.Inputf("no network was found within the tolerance %s of %s, though the regions agree that closely where they meet; raise --data-tol", t.Brief(), j.f.Outputs[o])
}

// refuseJumps returns an error if the regions disagree where they meet, or across a rounding gap.
func (j *job) refuseJumps(r *regions) error {
	if r.rounded && !r.box.Bounded() {
		return fault.Inputf("the regions are unbounded and continuous only to rounding, so their deviation has no bound; give --domain")
	}
	for _, gap := range []rat.Rat{rat.Zero, r.gap} {
		jump, err := r.Jump(j.ctx, r.tolerances, gap)
		if err != nil {
			return err
		}
		if jump != nil {
			return j.jumpError(jump, r)
		}
	}
	return nil
}

// hull returns a polyhedron close around the regions: those of their rows that all of them nearly satisfy, moved out as needed.
func (r *regions) hull() polytope.Polyhedron {
	var points [][]float64
	for _, body := range r.Bodies {
		own, _ := body.Points()
		points = append(points, own...)
	}
	dim, p := len(r.box), r.stated
	zero := cells.NewLaw(linear.Form{}, dim)
	var taken []*cells.Law
	for _, body := range r.Bodies {
		for _, row := range body.Shape.Rows {
			if row.IsConstant() {
				continue
			}
			unit := cells.NewLaw(row.Scale(partition.Reach(row, rat.One).Inv()), dim)
			if slices.ContainsFunc(taken, unit.Resembles) || slices.ContainsFunc(points, func(x []float64) bool { return unit.Guess(x) < -1e-7 }) {
				continue
			}
			wall, shift, bounded := cells.NewLaw(row, dim), rat.Zero, true
			for _, other := range r.Bodies {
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
