// Package layer turns a circuit of two-way gates into the layers of a network.
//
// It works from the outputs backwards. A gate is a base plus a hinge: max(a, b) = a + relu(b - a). Each value that
// the next layer needs is then a sum of this layer's hinges (hinges.go) and a remainder, which has to be carried
// across the layer (carry.go). The hinges' arguments and the carried values are what the layer before must supply.
// Only the layout that is chosen gets its weights worked out (network.go).
package layer

import (
	"slices"

	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/function/circuit"
	"github.com/hinge-relu/hinge/internal/function/network"
)

// Layout is a circuit of two-way gates, arranged in layers.
type Layout struct {
	Neurons int

	options
	circuit *circuit.Circuit
	ranges  interval.Box  // of the circuit's variables
	levels  []int         // by variable, the hidden layer that computes it; 0 for an input
	stages  []*stage      // from the last hidden layer to the first
	pending []linear.Form // what is still to be computed; in the end, the first layer
	direct  network.Layer // with skip: by output, what it reads of the inputs
}

// options are the choices in a layout.
type options struct {
	late     bool // compute each gate as late as its readers allow, and not as early as possible
	skip     bool // the outputs may read the inputs directly
	faithful bool // never write relu(-u) as relu(u) - u, which cancels in floats if u is steep
	carryAll bool // carry every variable that is read, and not just a basis
}

// stage is one hidden layer.
type stage struct {
	needs    []need        // of the layer after
	units    []linear.Form // the neurons' arguments, over the circuit's variables
	hinges   int           // how many of the units, the first, are hinges
	bases    []linear.Form // of the gates, over the circuit's variables
	carriers []carrier
}

// need is a value that the next layer reads. It equals hinges + remainder, and the remainder equals bases + earlier.
type need struct {
	hinges    linear.Form // over the stage's units
	bases     linear.Form // over the stage's bases
	earlier   linear.Form // over the variables of earlier layers
	remainder linear.Form // likewise
}

// maxLateGates is the most gates for which a second layout is worth its time.
const maxLateGates = 50_000

// Layouts returns the layouts of c on a box that are worth comparing: with its gates as early as possible
// and, if alsoLate is set and it makes a difference, as late. With skip, the outputs may read the inputs directly.
func Layouts(c *circuit.Circuit, box interval.Box, skip, alsoLate bool) []*Layout {
	ranges := c.Ranges(box)
	layouts := []*Layout{arrange(c, ranges, options{skip: skip})}
	if !alsoLate || len(c.Gates) > maxLateGates {
		return layouts
	}
	early := c.Levels()
	if !slices.Equal(early, lateLevels(c, circuit.Level(early, c.Outputs...))) {
		layouts = append(layouts, arrange(c, ranges, options{skip: skip, late: true}))
	}
	return layouts
}

// Faithful returns the layout of a circuit of relus on a box that turns no relu round, and has each as late as its
// readers allow. It is for circuits in which only the inputs cross layers, and so does not bound the relus above.
func Faithful(c *circuit.Circuit, box interval.Box, skip bool) *Layout {
	ranges := slices.Concat(box, slices.Repeat(interval.Box{{HasLo: true}}, len(c.Gates)))
	return arrange(c, ranges, options{skip: skip, late: true, faithful: true})
}

// Depth returns the number of hidden layers.
func (l *Layout) Depth() int { return len(l.stages) }

func arrange(c *circuit.Circuit, ranges interval.Box, o options) *Layout {
	l := &Layout{options: o, circuit: c, ranges: ranges, levels: c.Levels(), pending: c.Outputs}
	depth := circuit.Level(l.levels, c.Outputs...)
	if o.late {
		l.levels = lateLevels(c, depth)
	}
	if o.skip && depth > 0 {
		l.pending = nil
		for _, out := range c.Outputs {
			direct, gates := out.Split(c.Inputs)
			l.direct = append(l.direct, direct.Linear())
			l.pending = append(l.pending, gates.Shift(out.Const))
		}
	}
	for level := depth; level > 0; level-- {
		s := l.takeHinges(level)
		if s.hinges == 0 { // they cancel, so the layer is not needed
			l.pending = make([]linear.Form, len(s.needs))
			for i, n := range s.needs {
				l.pending[i] = n.remainder
			}
			continue
		}
		l.carry(s)
		l.stages = append(l.stages, s)
		l.pending = s.units
		l.Neurons += len(s.units)
	}
	return l
}

// lateLevels returns, by variable, the last layer in which it can be computed.
func lateLevels(c *circuit.Circuit, depth int) []int {
	levels := slices.Repeat([]int{depth}, c.Vars())
	for i, g := range slices.Backward(c.Gates) {
		for _, a := range g.Args {
			for _, t := range a.Terms {
				levels[t.Var] = min(levels[t.Var], levels[c.Inputs+i]-1)
			}
		}
	}
	clear(levels[:c.Inputs])
	return levels
}
