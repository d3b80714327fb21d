package compile

import (
	"github.com/hinge-relu/hinge/internal/compile/construct/oneinput"
	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/literal"
	"github.com/hinge-relu/hinge/internal/fault"
	"github.com/hinge-relu/hinge/internal/function/spline"
	"github.com/hinge-relu/hinge/internal/function/splineops"
	"github.com/hinge-relu/hinge/internal/proof"
	"github.com/hinge-relu/hinge/internal/search/curves"
	"github.com/hinge-relu/hinge/internal/search/evidence"
)

// curve is the splines that a one-input network is to compute.
type curve struct {
	splines    []*spline.Spline
	derivation evidence.Lazy  // to something that the splines were read off
	on         interval.Exact // where errors count
	stated     []linear.Form  // the network's domain, if it is not the source's
}

func (j *job) curve() (c curve, err error) {
	if j.source.HasRegions() && j.regions == nil {
		if err := j.findRegionForms(); err != nil {
			return c, err
		}
	}
	if r := j.regions; r != nil {
		c.on, c.stated = r.Box[0], r.Stated.Rows
		c.splines, c.derivation, err = r.curves(j.ctx)
		return c, err
	}
	c.on, c.derivation = j.source.Domain.Bounds()[0], j.source.Derivation
	if j.source.Piecewise() {
		_, c.derivation = j.source.Gates(true)
	}
	c.splines, err = curves.Of(j.ctx, j.source.Func)
	return c, err
}

// offerKnots offers the constructions for splines. Where more layers are allowed, a source's own
// gates may do better, and may serve even if its knots are too many to list.
func (j *job) offerKnots() error {
	j.closed = j.Depth < 2 || j.reshaped() || j.source.Expression() == nil && j.source.Network() == nil
	c, err := j.curve()
	if err != nil && fault.KindOf(err) == fault.TooLarge && !j.closed {
		j.tooLarge = err
		return nil
	}
	if err != nil {
		return err
	}
	if knots := splineops.Knots(c.splines); j.Depth == 0 && len(knots) > 0 {
		return fault.Impossiblef("no network without a hidden layer computes this: it bends at %s = %s",
			j.source.Inputs[0], literal.Brief(knots[0]))
	}
	options := oneinput.Options{On: c.on, Skip: j.Skip, Accuracy: j.Accuracy, Ramps: j.fits(2), Zigzags: j.Depth >= 2}
	for _, built := range oneinput.Build(c.splines, options) {
		j.consider(offer{built.Neurons(), len(built.Hidden()), func() (*Draft, error) {
			built.Domain.Rows = c.stated
			account := Account{Construction: Knots, OneInput: built.Kind, Anchor: built.Anchor, Splines: c.splines}
			return j.newDraft(built.Network, c.derivation, proof.Knots{}, account), nil
		}})
	}
	return nil
}
