package evaluate

import (
	"slices"

	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/function/circuit"
	"github.com/hinge-relu/hinge/internal/function/network"
)

// Network returns an Evaluator that runs n layer by layer, inside its domain or not.
// For one input, Splines is far quicker.
func Network(n *network.Network) *Evaluator {
	double, err := networkProgram[float64](n)
	if err != nil {
		return failed(double.inputs, double.outputs, err)
	}
	e := newEvaluator(double.inputs, double.outputs, double.run)
	single, err := networkProgram[float32](n)
	if err == nil {
		e.single = single.run
	}
	return e
}

// networkProgram lays out the tape as the inputs and two areas, which the layers
// write to in turn.
func networkProgram[T float](n *network.Network) (*program[T], error) {
	var widths [2]int
	for l, layer := range n.Layers {
		widths[l%2] = max(widths[l%2], len(layer))
	}
	inputs := len(n.Inputs)
	areas := [2]int{inputs, inputs + widths[0]}
	var r converter[T]
	steps := make([]step[T], len(n.Layers))
	from := 0
	for l, layer := range n.Layers {
		hidden, to := l < len(n.Hidden()), areas[l%2]
		skips := !hidden && n.Skip != nil
		s, tiled := &steps[l], 0
		s.tiles = tiles[T]{columns: n.FanIn(l), from: from, to: to, floor: floorOf[T](hidden)}
		if !skips && isDense(layer, n.FanIn(l)) {
			for ; tiled+tileRows <= len(layer); tiled += tileRows {
				s.tiles.add(layer[tiled:tiled+tileRows], &r)
			}
		}
		s.rows = rows[T]{to: to + tiled, floor: s.tiles.floor}
		for i := tiled; i < len(layer); i++ {
			var skip linear.Form
			if skips {
				skip = n.Skip[i]
			}
			s.rows.add(layer[i].Shift(skip.Const), from, skip.Terms, &r)
		}
		from = to
	}
	return newProgram(inputs, len(n.Last()), from, areas[1]+widths[1], steps), r.err
}

// isDense reports whether tiles, which take two fifths as long per weight, beat rows.
func isDense(layer network.Layer, columns int) bool {
	terms := 0
	for _, unit := range layer {
		terms += len(unit.Terms)
	}
	return columns > 0 && 5*int64(terms) >= 2*int64(columns)*int64(len(layer))
}

// Circuit returns an Evaluator that runs c gate by gate. A Choice follows the
// rounded value of its condition.
func Circuit(c *circuit.Circuit) *Evaluator {
	var r converter[float64]
	var steps []step[float64]
	// Variable v is in slot v. The slots after those hold a gate's arguments, and at last the outputs.
	spare, spares := c.Vars(), len(c.Outputs)
	addRows := func(to int, relu bool, units []linear.Form, g *gate) {
		n := len(steps)
		if !relu || n == 0 || steps[n-1].gate != nil { // neurons in a row share a step
			steps = append(steps, step[float64]{rows: rows[float64]{to: to, floor: floorOf[float64](relu)}, gate: g})
		}
		for _, unit := range units {
			steps[len(steps)-1].rows.add(unit, 0, nil, &r)
		}
	}
	for i, g := range c.Gates {
		zero := slices.IndexFunc(g.Args, linear.Form.IsZero)
		if g.Op == circuit.Max && len(g.Args) == 2 && zero >= 0 {
			addRows(c.Inputs+i, true, g.Args[1-zero:2-zero], nil)
			continue
		}
		addRows(spare, false, g.Args, &gate{g.Op, spare, len(g.Args), c.Inputs + i})
		spares = max(spares, len(g.Args))
	}
	addRows(spare, false, c.Outputs, nil)
	if r.err != nil {
		return failed(c.Inputs, len(c.Outputs), r.err)
	}
	p := newProgram(c.Inputs, len(c.Outputs), spare, spare+spares, steps)
	return newEvaluator(c.Inputs, len(c.Outputs), p.run)
}
