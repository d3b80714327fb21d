// Package proof holds certificates as plain data: two functions, a claim about
// them, and the steps that lead from one to the other. Constructions write steps,
// and package check replays them. docs/certificates.md gives each rule in full.
package proof

import (
	"slices"

	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/function/circuit"
	"github.com/hinge-relu/hinge/internal/function/spline"
)

// Certificate claims that two functions are close wherever both are defined.
type Certificate struct {
	Functions [2]Function
	Claim     Claim
	Steps     []Step
}

// Claim is what a certificate states.
type Claim struct {
	Bound    rat.Rat   // on the difference of every output
	Compiled bool      // the second function is a network, defined wherever the first function is
	Side     int       // 1 if the second function is never below the first, -1 if never above, and otherwise 0
	Property *Property // if not nil, there is no second function, and the claim is that this bad case never occurs
}

// Function is a function as it was read.
type Function struct {
	Inputs, Outputs []string
	Domain          []linear.Form // it is defined where every row is at least 0
	Body
}

// Body holds exactly one kind of function.
type Body struct {
	Splines []*spline.Spline // by output
	Grid    *Grid
	Mesh    *Mesh
	Regions []Region // defined on their union; where they overlap, the first wins
	Network *Network
	Circuit *circuit.Circuit
	Callees []Function // the regions that the Call gates of Circuit name
}

// Grid is linear on each simplex of its Freudenthal triangulation, and holds its border values beyond its axes.
type Grid struct {
	Axes        [][]rat.Rat   // ascending
	Values      [][]rat.Rat   // by output and node, the last axis varying fastest
	Through     []linear.Form // by axis: its coordinate, as a form of the inputs
	Multilinear bool          // it is instead linear along each axis of a cell, which only Regrid can read
}

// Region has one law per output where every row is at least 0.
type Region struct{ Rows, Laws []linear.Form }

// Network is a chain of layers with a ReLU after each but the last.
type Network struct {
	Layers [][]linear.Form // each unit is a form of the units of the layer before
	Skip   []linear.Form   // nil, or by output a form of the inputs that is added to it
}

// Equal reports whether a and b are written the same, number for number.
func (a *Body) Equal(b *Body) bool {
	return slices.EqualFunc(a.Splines, b.Splines, (*spline.Spline).Equal) &&
		slices.EqualFunc(a.Regions, b.Regions, equalRegions) &&
		slices.EqualFunc(a.Callees, b.Callees, equalCallees) &&
		equalIfSet(a.Grid, b.Grid, equalGrids) &&
		equalIfSet(a.Mesh, b.Mesh, equalMeshes) &&
		equalIfSet(a.Network, b.Network, equalNetworks) &&
		equalIfSet(a.Circuit, b.Circuit, (*circuit.Circuit).Equal)
}

func equalIfSet[T Grid | Mesh | Network | circuit.Circuit](a, b *T, equal func(a, b *T) bool) bool {
	return a == b || a != nil && b != nil && equal(a, b)
}

func equalRegions(a, b Region) bool {
	return linear.EqualAll(a.Rows, b.Rows) && linear.EqualAll(a.Laws, b.Laws)
}

func equalCallees(a, b Function) bool { return linear.EqualAll(a.Domain, b.Domain) && a.Equal(&b.Body) }

func equalNumbers(a, b []rat.Rat) bool { return slices.EqualFunc(a, b, rat.Rat.Equal) }

func equalGrids(a, b *Grid) bool {
	return slices.EqualFunc(a.Axes, b.Axes, equalNumbers) && slices.EqualFunc(a.Values, b.Values, equalNumbers) &&
		linear.EqualAll(a.Through, b.Through) && a.Multilinear == b.Multilinear
}

func equalNetworks(a, b *Network) bool {
	return slices.EqualFunc(a.Layers, b.Layers, linear.EqualAll) && linear.EqualAll(a.Skip, b.Skip)
}
