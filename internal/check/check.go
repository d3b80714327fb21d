// Package check proves that what a construction made equals its source. It
// never imports the constructions, and trusts none of the evidence they hand over.
//
// A source becomes a circuit, checked by Grid, Lattice or Search, or rewritten by
// Minima; that becomes a circuit of two-way gates through Lower; and that a
// network, checked by Network. Networks of one input are checked by Splines.
package check

import (
	"context"
	"slices"

	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/fault"
	"github.com/hinge-relu/hinge/internal/function"
	"github.com/hinge-relu/hinge/internal/function/circuit"
	"github.com/hinge-relu/hinge/internal/function/grid"
	"github.com/hinge-relu/hinge/internal/function/network"
	"github.com/hinge-relu/hinge/internal/function/spline"
)

// Unit is a neuron, by hidden layer and position.
type Unit struct{ Layer, At int }

// Network proves that n equals c on a box, by reading both into one normal form.
// active names, for neurons that are said never to be cut off, the value of c
// that they carry; intervals on c must then show that it is not negative.
func Network(n *network.Network, c *circuit.Circuit, box interval.Box, active map[Unit]linear.Form) error {
	table := circuit.NewNormal(c.Inputs)
	values := table.Values(c)
	var ranges interval.Box
	if len(active) > 0 {
		ranges = c.Ranges(box)
	}
	uses, units := c.Uses(), values[:c.Inputs]
	for l, layer := range n.Hidden() {
		units = linear.SubstituteAll(layer, units)
		for i, u := range units {
			carried, ok := active[Unit{l, i}]
			if !ok {
				units[i] = table.Relu(u)
				continue
			}
			unread := slices.ContainsFunc(carried.Terms, func(t linear.Term) bool { return uses[t.Var] == 0 })
			if r := ranges.Range(carried); unread || !r.HasLo || r.Lo.Sign() < 0 || !carried.Substitute(values).Equal(u) {
				return fault.Internalf("the network failed its check: neuron %d of layer %d may be cut off", i+1, l+1)
			}
		}
	}
	for o, want := range linear.SubstituteAll(c.Outputs, values) {
		got := n.Last()[o].Substitute(units)
		if n.Skip != nil {
			got = got.Add(n.Skip[o])
		}
		if !got.Equal(want) {
			return fault.Internalf("the network failed its check: output %d differs from the source", o+1)
		}
	}
	return nil
}

// Splines proves that a one-input network equals the splines on the whole line, by taking it apart again.
func Splines(ctx context.Context, n *network.Network, want []*spline.Spline) error {
	got, err := function.New(n.Inputs, n.Outputs, function.Network{Network: n}).AsSplines(ctx)
	if err == nil && !slices.EqualFunc(got, want, (*spline.Spline).Equal) {
		return fault.Internalf("the network failed its check: its spline differs from the source")
	}
	return err
}

// Band returns the largest distance between two lists of splines on an interval, and where it is.
func Band(a, b []*spline.Spline, on interval.Exact) (gap Peak) {
	for o := range a {
		difference := a[o].Within(on).Sub(b[o].Within(on))
		for _, sense := range []int{1, -1} {
			x, y, ray := difference.Peak(sense, on)
			if ray != 0 {
				return Peak{Value: y.Abs(), Point: []rat.Rat{x}, Ray: []rat.Rat{rat.Int(int64(ray))}}
			}
			if gap.Point == nil || gap.Value.Less(y.Abs()) {
				gap = Peak{Value: y.Abs(), Point: []rat.Rat{x}}
			}
		}
	}
	return gap
}

// Grid proves that c is the sum over the nodes of g of value times hat.
//
// It writes that sum down again, with each warp as one ramp per cell, and
// requires the same normal form. That a hat is 1 at its node, 0 at all others and
// linear on every simplex is a fact of the triangulation, which the tests prove cell by cell.
func Grid(c *circuit.Circuit, g *grid.Grid, neck bool) error {
	table := circuit.NewNormal(c.Inputs)
	outputs := table.Read(c)
	warps := make([]linear.Form, len(g.Axes))
	for k, axis := range g.Axes {
		var ramps linear.Sum
		for i, end := range axis[1:] {
			x := linear.Variable(k)
			ramps.Add(end.Sub(axis[i]).Inv(), table.Relu(x.Shift(axis[i].Neg())).Sub(table.Relu(x.Shift(end.Neg()))))
		}
		if warps[k] = ramps.Form(); neck {
			warps[k] = table.Relu(warps[k])
		}
	}
	sums := make([]linear.Sum, len(g.Values))
	for node := range g.Values[0] {
		u := []linear.Form{{}}
		for k, i := range g.Index(node) {
			u = append(u, warps[k].Shift(rat.Int(-int64(i))))
		}
		var spread linear.Form
		if len(warps) == 2 { // the range of three numbers is half the sum of their distances
			for i := range u {
				d := u[i].Sub(u[(i+1)%3])
				spread = spread.Add(table.Relu(d)).AddScaled(rat.New(-1, 2), d)
			}
		} else {
			spread = table.Apply(circuit.Max, u).Sub(table.Apply(circuit.Min, u))
		}
		hat := table.Relu(linear.Constant(rat.One).Sub(spread))
		for o := range sums {
			sums[o].Add(g.Values[o][node], hat)
		}
	}
	for o, out := range outputs {
		if !out.Equal(sums[o].Form()) {
			return fault.Internalf("the grid's circuit failed its check")
		}
	}
	return nil
}
