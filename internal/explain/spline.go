package explain

import (
	"slices"

	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/function/spline"
	"github.com/hinge-relu/hinge/internal/function/splineops"
	"github.com/hinge-relu/hinge/internal/phrase"
)

// Limits within which every way of turning the hinges is tried.
const (
	maxTurnedKnots = 14
	maxTurnedBits  = 256
)

// splines derives a function of one input.
func (d *derivation) splines() {
	splines := d.Splines
	d.heading("Slopes and the hinge formula")
	d.say("A knot is a point where the slope changes. The hinge $relu(x - t)$ is 0 left of $t$ and has slope 1 right of it, " +
		"so adding $c$ times that hinge changes the slope at $t$ by $c$, and nothing before $t$. " +
		"Start with the leftmost line, and add one hinge per knot, weighted by the change of slope there.")
	d.each(len(splines), maxSections, "output", d.slopes)

	knots := splineops.Knots(splines)
	if len(knots) == 0 {
		d.say("There is no knot, so the function is affine and needs no neuron.")
		return
	}
	d.say("Each hinge is the maximum of two affine laws, so this is also Wang and Sun's form.")
	d.heading("The textbook network")
	d.say("Each hinge is a neuron. The linear term takes two more, since $x = relu(x) - relu(-x)$. "+
		"The number of knots is $K = %d$, which makes $K + 2 = %d$ neurons in one hidden layer:", len(knots), len(knots)+2)
	d.each(len(splines), maxSections, "output", func(o int) {
		s, x := splines[o], d.inputs[0]
		start := line(nil).plus(s.Intercept, nil).plus(s.Slopes[0], relu(line{x})).plus(s.Slopes[0].Neg(), relu(line{negate, x}))
		d.add(equation, d.head(o).then(d.withHinges(start, s)...))
	})
	if cancels(splines, nil) {
		d.say("Here the leftmost slope is 0, so those two neurons have weight 0.")
	}
	d.heading("How this network compares")
	d.savings(knots)
}

// slopes tabulates an output, and gives its hinge formula.
func (d *derivation) slopes(o int) {
	s := d.Splines[o]
	start := line(nil).plus(s.Intercept, nil).plus(s.Slopes[0], line{d.inputs[0]})
	if k := len(s.Knots); k > 0 {
		d.add(paragraph, slices.Concat(line{d.outputs[o]}, prose(" has "+phrase.Plural(k, "knot")+", and its leftmost line is "), start.orZero(), prose(".")))
		rows := [][]line{{prose("knot"), prose("value"), prose("slope before"), prose("slope after"), prose("change")}}
		elide(k, maxLines, "knot", func(j int) {
			rows = append(rows, []line{number(s.Knots[j]), number(s.Values[j]), number(s.Slopes[j]), number(s.Slopes[j+1]), number(s.Change(j))})
		}, func(gap token) { rows = append(rows, []line{{gap}}) })
		d.blocks = append(d.blocks, block{kind: table, rows: rows})
	}
	d.add(equation, d.head(o).then(d.withHinges(start, s)...))
}

func (d *derivation) withHinges(start line, s *spline.Spline) line {
	return start.plusAll(len(s.Knots), maxLines, func(j int) (rat.Rat, line) {
		return s.Change(j), relu(affine(linear.Variable(0).Shift(s.Knots[j].Neg()), d.input))
	}).orZero()
}

func (d *derivation) input(v int) token { return d.inputs[v] }

// savings compares the network with the textbook's.
func (d *derivation) savings(knots []rat.Rat) {
	const (
		turning = "A hinge may face either way, since $relu(x - t) = (x - t) + relu(t - x)$. Turning one to the left moves its weight into the linear term. "
		fewest  = " No network of one hidden layer computes this formula with fewer, since a neuron bends at one point only."
	)
	k, neurons, depth := len(knots), d.net.Neurons(), len(d.net.Hidden())
	switch {
	case depth > 1 && neurons < k:
		d.say("In one hidden layer a neuron bends at one point only, so $K = %d$ are needed. "+
			"A neuron of a later layer bends wherever its argument crosses zero, so it can serve many knots. "+
			"This network has %d neurons in %d hidden layers, %d fewer than the textbook's.", k, neurons, depth, k+2-neurons)
	case depth > 1:
		d.say("This network has %s in %d hidden layers, against the textbook's %d in one. It was not built to be smallest: %s.",
			phrase.Plural(neurons, "neuron"), depth, k+2, d.Method)
	case neurons == k && d.skips():
		d.say("A skip connection carries the linear term, which leaves one neuron per knot, $K = %d$."+fewest, k)
	case neurons == k && !slices.ContainsFunc(d.net.Layers[0], func(u linear.Form) bool { return u.Coef(0).Sign() < 0 }):
		d.say("There is no linear term to carry, which leaves one neuron per knot, $K = %d$."+fewest, k)
	case neurons == k:
		d.say(turning+"Here the hinges that face left cancel that term, which leaves one neuron per knot, $K = %d$."+fewest, k)
	case neurons == k+1:
		d.say(turning+"One knot has a hinge each way, and that pair also carries what is left of the linear term. That makes $K + 1 = %d$ neurons.", k+1)
		d.say("Without a skip connection, one layer of $K$ neurons suffices exactly if some choice of knots makes the leftmost slope plus their changes 0, in every output. " +
			turnings(d.Splines, knots))
	default:
		d.say("This network has %s, against the textbook's %d.", phrase.Plural(neurons, "neuron"), k+2)
	}
}

// turnings says what is known about saving the last neuron.
func turnings(splines []*spline.Spline, knots []rat.Rat) string {
	long := func(s *spline.Spline) bool {
		return slices.ContainsFunc(s.Slopes, func(x rat.Rat) bool { return x.Bits() > maxTurnedBits })
	}
	if len(knots) > maxTurnedKnots || slices.ContainsFunc(splines, long) {
		return "That is a subset-sum problem, which is not decided here, so the fewest in one hidden layer is $K$ or $K + 1$."
	}
	var turned []rat.Rat
	for set := range 1 << len(knots) {
		turned = turned[:0]
		for j, t := range knots {
			if set>>j&1 == 1 {
				turned = append(turned, t)
			}
		}
		if cancels(splines, turned) {
			return "There is such a choice here; this network does without it, which can be more accurate in floats."
		}
	}
	return "Every choice was tried and none gives 0, so $K + 1$ is the fewest for this formula in one hidden layer."
}

// cancels reports whether no spline has a linear term once the hinges at the given knots face left.
func cancels(splines []*spline.Spline, turned []rat.Rat) bool {
	return !slices.ContainsFunc(splines, func(s *spline.Spline) bool {
		slope := s.Slopes[0]
		for _, t := range turned {
			if j, found := slices.BinarySearchFunc(s.Knots, t, rat.Rat.Cmp); found {
				slope = slope.Add(s.Change(j))
			}
		}
		return !slope.IsZero()
	})
}
