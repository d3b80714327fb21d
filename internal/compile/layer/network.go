package layer

import (
	"slices"

	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/fault"
	"github.com/hinge-relu/hinge/internal/function/circuit"
	"github.com/hinge-relu/hinge/internal/function/network"
	"github.com/hinge-relu/hinge/internal/proof"
)

// maxLateGates is the most gates for which a second layout is worth its time.
const maxLateGates = 50_000

// Layouts returns the layouts of c on a box that are worth comparing: with its gates as early as possible
// and, if alsoLate is set and it makes a difference, as late. With skip, the outputs may read the inputs directly.
func Layouts(c *circuit.Circuit, box interval.Box, skip, alsoLate bool) []*Layout {
	ranges, levels := c.Ranges(box), c.Levels()
	layouts := []*Layout{arrange(c, ranges, false, skip, false)}
	if alsoLate && len(c.Gates) <= maxLateGates && !slices.Equal(levels, lateLevels(c, circuit.Level(levels, c.Outputs...))) {
		layouts = append(layouts, arrange(c, ranges, true, skip, false))
	}
	return layouts
}

// Depth returns the number of hidden layers.
func (l *Layout) Depth() int { return len(l.stages) }

// Network builds the layers, with the rule for the step to them from the circuit.
func (l *Layout) Network() (*network.Network, proof.Neurons, error) {
	layers := []network.Layer{l.first}
	var rule proof.Neurons
	for _, s := range slices.Backward(l.stages) {
		for _, c := range s.carriers {
			if c.way == shifted {
				rule.Active = append(rule.Active, proof.Active{Layer: len(layers) - 1, Unit: c.unit, Value: s.units[c.unit]})
			}
		}
		layer, spanned := s.supply()
		switch {
		case !spanned && l.plain:
			return nil, rule, fault.Internalf("a value is not among those that cross its layer")
		case !spanned: // bases are chosen modulo a prime, which the source's numbers can defeat
			return arrange(l.c, l.ranges, l.late, l.skip != nil, true).Network()
		}
		layers = append(layers, layer)
	}
	n := network.New(l.c.Inputs, layers)
	if slices.ContainsFunc(l.skip, func(f linear.Form) bool { return !f.IsZero() }) {
		n.Skip = l.skip
	}
	return n, rule, nil
}
