package inspect

import (
	"slices"

	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/search/extremum"
)

// total is the profile of a sum on a box, to which summands are added that each have inputs of their own.
type total struct {
	*Profile
	origin []rat.Rat // the point of the box that gives a witness its other coordinates
}

// newTotal makes p the profile of a constant.
func newTotal(p *Profile, constant rat.Rat, origin []rat.Rat) total {
	for _, sense := range senses {
		peak := extremum.Peak{Value: constant, Point: slices.Clone(origin)}
		*p.extreme(sense) = Extreme{Known: true, Peak: peak}
		p.curvature(sense).Known = true
	}
	p.Complete = true
	p.Steepest = slices.Clone(origin)
	for k := range p.decided {
		p.decided[k] = true
	}
	p.Depth = 0
	return total{p, origin}
}

// add adds a summand, given its profile and which of the inputs are its own.
func (t total) add(summand *Profile, inputs []int) {
	for _, sense := range senses {
		t.addExtreme(sense, summand.extreme(sense), inputs)
		t.addCurvature(sense, summand.curvature(sense), inputs)
	}
	t.addSlopes(summand, inputs)
	t.addDepth(summand, inputs)
}

// place writes the coordinates of a summand's point into a point of the sum.
func place(whole, own []rat.Rat, inputs []int) []rat.Rat {
	for i, v := range own {
		whole[inputs[i]] = v
	}
	return whole
}

func (t total) lift(x []rat.Rat, inputs []int) []rat.Rat {
	return place(slices.Clone(t.origin), x, inputs)
}

// addExtreme uses that each summand can be at its extreme whatever the others do.
func (t total) addExtreme(sense int, own *Extreme, inputs []int) {
	sum := t.extreme(sense)
	switch {
	case sum.Ray != nil:
		return
	case own.Ray != nil:
		ray := place(make([]rat.Rat, len(t.origin)), own.Ray, inputs)
		*sum = Extreme{Known: true, Peak: extremum.Peak{Point: t.lift(own.Point, inputs), Ray: ray}}
		return
	}
	bound := interval.Up(sum.ceiling(sense) + own.ceiling(sense))
	sum.Bound = float64(sense) * bound
	sum.Known = sum.Known && own.Known
	sum.Value = sum.Value.Add(own.Value)
	if sum.Point == nil || own.Point == nil {
		sum.Point = nil
		return
	}
	place(sum.Point, own.Point, inputs)
}

// ceiling returns a float that is at least sense times the extreme.
func (e *Extreme) ceiling(sense int) float64 {
	if e.Known {
		return signed(sense, e.Value).FloatAbove()
	}
	return float64(sense) * e.Bound
}

// addCurvature uses that the sum is convex exactly when each summand is.
func (t total) addCurvature(sense int, own *Curvature, inputs []int) {
	sum := t.curvature(sense)
	if sum.Witness != nil {
		return
	}
	for _, x := range own.Witness {
		sum.Witness = append(sum.Witness, t.lift(x, inputs))
	}
	sum.Known = sum.Witness != nil || sum.Known && own.Known
}

// addSlopes uses that Lipschitz constants for the max norm add up, since all inputs may move at once.
func (t total) addSlopes(summand *Profile, inputs []int) {
	t.Complete = t.Complete && summand.Complete
	t.Lipschitz = t.Lipschitz.Add(summand.Lipschitz)
	place(t.Steepest, summand.Steepest, inputs)
	for own, k := range inputs {
		t.decided[k] = summand.TrendKnown(own)
		for _, sense := range senses {
			pair := summand.pairs(sense)[own]
			if pair.Found() {
				t.pairs(sense)[k] = Pair{t.lift(pair[0], inputs), t.lift(pair[1], inputs)}
			}
		}
	}
}

// addDepth uses that the sum is as deep as its deepest summand: networks add side by side, and fixing
// the other inputs turns a network for the sum into one for the summand.
func (t total) addDepth(summand *Profile, inputs []int) {
	switch {
	case t.Witness != nil: // no function needs more than two layers
	case summand.Witness != nil:
		w := *summand.Witness
		variables := make([]linear.Form, len(inputs))
		for own, k := range inputs {
			variables[own] = linear.Variable(k)
		}
		w.Plane = w.Plane.Substitute(variables)
		for i, x := range w.Points {
			w.Points[i] = t.lift(x, inputs)
		}
		t.Depth, t.Witness = summand.Depth, &w
	case t.Depth == UnknownDepth || summand.Depth == UnknownDepth:
		t.Depth = UnknownDepth
	default:
		t.Depth = max(t.Depth, summand.Depth)
	}
}
