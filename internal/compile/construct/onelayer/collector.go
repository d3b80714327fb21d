package onelayer

import (
	"slices"

	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/function"
	"github.com/hinge-relu/hinge/internal/function/circuit"
	"github.com/hinge-relu/hinge/internal/search/atlas"
	"github.com/hinge-relu/hinge/internal/search/cells"
	"github.com/hinge-relu/hinge/internal/search/extremum"
)

// crease is a hyperplane, with the jump of the gradient across it at one point.
type crease struct {
	plane linear.Form
	point []rat.Rat
	jumps []rat.Rat // by output, as multiples of the plane's normal
}

// collector collects the creases that lines cross, until their hinges are found to give the function,
// or one crease shows two different jumps.
type collector struct {
	*tracer
	options    cells.Options
	atlas      *atlas.Atlas        // for regions
	tolerances []rat.Rat           // by output; nil for exact data
	accept     func(*Witness) bool // nil to accept all

	planes   linear.Set // of the creases, for exact data
	creases  []crease
	witness  *Witness
	rejected bool // a witness was not accepted: there is no layer to find, but there may be a better witness
	hopeless bool // neither a layer nor a witness will be found
}

// noCrease stands for the number of a crease where there is none.
const noCrease = -1

func (c *collector) rounded() bool { return c.tolerances != nil }

func (c *collector) stopped() bool { return c.witness != nil || c.hopeless }

// run follows random lines. Once two in a row show no new crease, it compares the hinges with the function,
// and aims further lines at a point where they differ.
func (c *collector) run() (Outcome, error) {
	const (
		mostIdle          = 64  // lines in a row without a new crease; one through the target nearly always has one
		mostAfterRejected = 128 // lines in all, when only a better witness is sought
	)
	var target []rat.Rat
	idle := 0
	for lines := 0; idle < mostIdle && (!c.rejected || lines < mostAfterRejected); lines++ {
		known := len(c.creases)
		from := c.randomPoint(c.base, noPlane)
		err := c.walk(c.base, from)
		if target != nil && err == nil {
			err = c.walk(from, target)
		}
		if err != nil || c.stopped() {
			return Outcome{Witness: c.witness}, err
		}
		idle++
		if len(c.creases) > known {
			idle = 0
			target = nil
		}
		if idle < 2 || target != nil || c.rejected {
			continue
		}
		hinges := c.hinges()
		var differs bool
		target, differs, err = c.compare(hinges)
		if err != nil {
			return Outcome{}, err
		}
		if !differs {
			return Outcome{Circuit: hinges}, nil
		}
	}
	return Outcome{}, nil
}

// hinges returns the law at the base, plus a hinge for each crease that faces away from the base.
func (c *collector) hinges() *circuit.Circuit {
	out := circuit.New(len(c.f.Inputs))
	sign := signsNear(c.base, noPlane, 0)
	laws, _ := c.lawsAt(c.base)
	for o, law := range laws {
		var sum linear.Sum
		for _, crease := range c.creases {
			if !crease.jumps[o].IsZero() {
				away := crease.plane.Scale(rat.Int(-int64(sign(crease.plane))))
				sum.Add(crease.jumps[o], out.Relu(away))
			}
		}
		out.Outputs = append(out.Outputs, sum.Form().Add(law))
	}
	return out
}

// compare looks for a point at or near which the hinges differ from the function.
func (c *collector) compare(hinges *circuit.Circuit) (x []rat.Rat, differs bool, err error) {
	if c.atlas != nil {
		tolerances := make([]rat.Rat, len(hinges.Outputs))
		copy(tolerances, c.tolerances)
		return findMisfit(c.ctx, c.atlas, hinges, tolerances)
	}
	s := extremum.Search{
		F:       c.f,
		G:       c.f.With(function.Circuit{Circuit: hinges}),
		Signs:   []int{1, -1},
		Goal:    cells.Goal{AnyPoint: true},
		Options: c.options,
	}
	if err := s.Run(c.ctx); err != nil || s.Best.Point == nil {
		return nil, false, err
	}
	x = slices.Clone(s.Best.Point)
	if s.Best.Value.IsZero() { // they differ only further along the ray
		for k, step := range s.Best.Ray {
			x[k] = x[k].Add(step)
		}
	}
	return x, true, nil
}
