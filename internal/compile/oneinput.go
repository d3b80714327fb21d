package compile

import (
	"fmt"

	"github.com/hinge-relu/hinge/internal/check"
	"github.com/hinge-relu/hinge/internal/compile/approximate"
	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/literal"
	"github.com/hinge-relu/hinge/internal/exact/polytope"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/fault"
	"github.com/hinge-relu/hinge/internal/function/network"
	"github.com/hinge-relu/hinge/internal/function/spline"
	"github.com/hinge-relu/hinge/internal/function/splineops"
	"github.com/hinge-relu/hinge/internal/phrase"
)

// curve is the splines that a one-input network is to compute.
type curve struct {
	splines   []*spline.Spline
	on        interval.Exact // where float accuracy matters
	stated    polytope.Polyhedron
	deviation rat.Rat
}

func (j *job) curve() (c curve, err error) {
	c.on = j.f.Domain.Bounds()[0]
	if !j.f.HasRegions() {
		c.splines, err = j.f.AsSplines(j.ctx)
		return c, err
	}
	r, err := j.regions()
	if err != nil {
		return c, err
	}
	c.on, c.stated = r.box[0], r.stated
	if c.splines = r.splines; c.splines != nil {
		return c, nil
	}
	lattices, err := j.lattices(r)
	if err != nil {
		return c, err
	}
	if c.deviation, err = lattices[0].prove(); err == nil {
		j.notes = append(j.notes, lattices[0].notes...)
		c.splines, err = splineops.FromCircuit(j.ctx, lattices[0].circuit, c.on)
	}
	return c, err
}

func (j *job) thin(c *curve) error {
	budget := j.MaxError.Sub(c.deviation)
	if budget.Sign() < 0 {
		return fault.Inputf("--max-error %s is below the rounding in the regions themselves, %s", j.MaxError.Brief(), c.deviation.Brief())
	}
	thinned, err := approximate.Fit(j.ctx, c.splines, c.on, budget)
	if err != nil {
		return err
	}
	for o := range thinned {
		if thinned[o] = thinned[o].Within(c.on); j.f.Holds && j.f.Extends {
			thinned[o] = splineops.Hold(thinned[o], c.on)
		}
	}
	gap := check.Band(c.splines, thinned, c.on)
	if gap.Ray != nil || budget.Less(gap.Value) {
		return fault.Internalf("the thinned spline failed its check: it leaves the band at %s", literal.Point(gap.Point))
	}
	j.notes = append(j.notes, fmt.Sprintf("thinned from %s to %d", phrase.Plural(len(splineops.Knots(c.splines)), "knot"), len(splineops.Knots(thinned))))
	c.splines, c.deviation = thinned, c.deviation.Add(gap.Value)
	return nil
}

// oneInput offers the constructions for splines.
func (j *job) oneInput() error {
	c, err := j.curve()
	if err == nil && j.MaxError != nil {
		err = j.thin(&c)
	}
	if err != nil {
		return err
	}
	t := align(c.splines)
	if j.Depth == 0 && len(t.knots) > 0 {
		return fault.Impossiblef("no network without a hidden layer computes this: it bends at %s = %s", j.f.Inputs[0], t.knots[0].Brief())
	}
	if j.Depth == LeastDepth {
		j.Depth = 1
	}
	offer := func(n *network.Network, method, why string) {
		j.offer(candidate{n.Neurons(), len(n.Hidden()), func() (*Result, error) {
			n.Domain.Rows = c.stated.Rows
			r := &Result{Network: n, Deviation: c.deviation, Splines: c.splines, Method: method, Why: why}
			r.Proof = "the network was taken apart again, and has the same knots, slopes and values"
			return r, check.Splines(j.ctx, n, c.splines)
		}})
	}
	if len(t.knots) == 0 {
		offer(t.affine(), "an affine map", "")
		return nil
	}
	n, method, mass := t.hinges(c.on, j.Skip, !j.Accuracy)
	if j.Accuracy && j.fits(2) && 2*t.rampMass(c.on) < mass {
		j.best = nil
		offer(t.ramps(), "one saturating ramp per segment, for accuracy in floats", "a ramp takes two layers")
		return nil
	}
	offer(n, method, "one layer computes every function of one input")
	if j.Depth >= 2 && !j.Accuracy {
		if n := zigzags(t, c.splines, c.on, n.Neurons()); n != nil {
			offer(n, "zigzags that each cross zero at many knots", "two layers need only about 4 sqrt(K) neurons for K knots")
		}
	}
	return nil
}
