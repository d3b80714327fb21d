package hinge

import (
	"context"
	"math/big"

	"github.com/hinge-relu/hinge/internal/analysis/inspect"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/report"
)

// Trend is how an output follows one input. It is empty if that was not decided.
type Trend string

// The trends. Increasing and Decreasing allow flat stretches.
const (
	Increasing Trend = "increasing"
	Decreasing Trend = "decreasing"
	Constant   Trend = "constant"
	Neither    Trend = "neither"
)

// Extreme is a minimum or a maximum.
type Extreme struct {
	Value *big.Rat   // nil if there is no bound
	Point []*big.Rat // where it is attained, or where Ray starts
	Ray   []*big.Rat // if there is no bound: a direction in which that shows
}

// Profile is what was proved about one output. What was not decided is nil, empty or -1.
type Profile struct {
	Name      string
	Min, Max  *Extreme
	Lipschitz *big.Rat // for the max norm on the inputs
	Monotone  []Trend  // by input
	// Rises and Falls hold, by input, nil or two points that differ in it alone,
	// the smaller first, between which the output does so.
	Rises, Falls    [][][]*big.Rat
	Convex, Concave *bool
	// NotConvex and NotConcave are three points on a line, the middle one on the wrong side of the chord.
	NotConvex, NotConcave [][]*big.Rat
	MinDepth              int // the fewest hidden layers that compute it: 0, 1 or 2
	// Deviation is 0 unless the function is, or is built on, regions that are continuous only to rounding.
	// Each fact is then that of a continuous function within this distance.
	Deviation *big.Rat

	text string
}

// String reports the profile for a person.
func (p Profile) String() string { return p.text }

// Inspect profiles each output of f on its domain. If the context ends first,
// it returns the error together with what is known.
func Inspect(ctx context.Context, f *Func, w Work) (profiles []Profile, err error) {
	defer rescue(&err)
	if err := piecewiseLinear(f); err != nil {
		return nil, err
	}
	own, err := inspect.Inspect(ctx, f.src.Func, w.options())
	for o := range own {
		p := exportProfile(&own[o])
		p.Name = f.src.Outputs[o]
		p.text = report.Profile(f.src.Func, o, &own[o])
		profiles = append(profiles, p)
	}
	return profiles, f.blame(err)
}

func exportPoints(points [][]rat.Rat) (out [][]*big.Rat) {
	for _, x := range points {
		if x != nil {
			out = append(out, bigs(x))
		}
	}
	return out
}

func exportProfile(own *inspect.Profile) Profile {
	extreme := func(e inspect.Extreme) *Extreme {
		switch {
		case !e.Known:
			return nil
		case e.Ray != nil:
			return &Extreme{Point: bigs(e.Point), Ray: bigs(e.Ray)}
		}
		return &Extreme{Value: e.Value.Big(), Point: bigs(e.Point)}
	}
	holds := func(s inspect.Curvature) *bool {
		if !s.Known {
			return nil
		}
		return new(s.Witness == nil)
	}
	p := Profile{
		Min: extreme(own.Min), Max: extreme(own.Max), MinDepth: own.Depth, Monotone: make([]Trend, len(own.Rises)),
		Convex: holds(own.Convex), Concave: holds(own.Concave), NotConvex: exportPoints(own.Convex.Witness), NotConcave: exportPoints(own.Concave.Witness),
	}
	p.Deviation = own.Deviation.Big()
	if own.Complete {
		p.Lipschitz = own.Lipschitz.Big()
	}
	for k := range p.Monotone {
		p.Monotone[k] = Trend(report.Trend(own, k))
		p.Rises = append(p.Rises, exportPoints(own.Rises[k][:]))
		p.Falls = append(p.Falls, exportPoints(own.Falls[k][:]))
	}
	return p
}
