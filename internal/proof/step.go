package proof

import (
	"reflect"
	"strings"

	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/rat"
)

// Step replaces one of the two functions by another that its rule shows to be equal, or close.
// The last step of a certificate has no Result, and leads to the function on the other side.
type Step struct {
	Rule   Rule
	Side   int   // 0 or 1
	Result *Body // splines, a grid, a network or a circuit
}

// Rule is the reason for a step, with its evidence.
type Rule interface{ isRule() }

// Name returns a rule's name in a certificate, which is that of its type in lower case.
func Name(r Rule) string { return strings.ToLower(reflect.TypeOf(r).Name()) }

// Same says that the two functions are written the same.
type Same struct{}

// Knots compares two functions of one input at every knot. The largest gap is the step's bound.
type Knots struct{}

// Normal says that two circuits have the same normal form, once the plans are applied to the first.
type Normal struct {
	Plans      map[int]Plan // by gate
	Identities []*Identity  // those that the plans use
}

// Plan takes the maximum or minimum of a gate's arguments by joins, of which the last is the result.
// A join's operands are numbered: first the arguments, then the earlier joins.
type Plan []Join

// Join is the extremum of two operands or, with Blocks, the identity for len(Blocks) values with a block
// of arguments in place of each. Then Operands has, by Pair, the extremum of two blocks, or -1 if it is not read.
type Join struct {
	Operands []int
	Blocks   [][]int
}

// Neurons says that a network has the normal form of a circuit, given that some neurons are never cut off.
type Neurons struct{ Active []Active }

// Active is a neuron whose argument is a value of the circuit that intervals show not to be negative.
type Active struct {
	Layer, Unit int
	Value       linear.Form
}

// Difference says that the result has the normal form of the first function minus the second, which becomes 0.
type Difference struct{}

// Hats says that a circuit has the normal form of the sum, over a grid's nodes, of value times hat.
type Hats struct {
	Lines  [][2]int // by axis: the first and last grid line that the domain needs
	Relays bool     // each axis's index passes through a relu of its own
}

// Regrid says that a grid of triangles is within Bounds, by output, of another grid.
type Regrid struct {
	Cuts   [][]rat.Rat // by axis of the other grid: they cut the domain into boxes that lie within cells of both
	Bounds []rat.Rat
}

// Stars says that a circuit has the normal form of the sum, over a mesh's points, of value times hat.
type Stars struct{ Levels []rat.Rat } // by output: a constant that is taken out of the values

// Rewrite says that the result is the circuit with some gates edited, and with equal gates merged.
type Rewrite struct {
	Edits  map[int]Edit  // by gate
	Inputs []linear.Form // nil, or forms that replace the inputs afterwards. Two rows of the domain must equate each with its input
}

// Edit changes one gate and keeps its value. Arguments are named by their position before the edit.
type Edit struct {
	Extremum bool   // a Choice whose branches differ by a multiple of its condition becomes a maximum or minimum
	Drops    []Drop // in order
	Merges   []int  // arguments that are themselves a maximum, or a minimum, and give way to their own arguments
}

// Drop removes an argument that never beats an average of the arguments that are left.
type Drop struct {
	Argument    int
	Average     linear.Form // weights, by argument
	Multipliers linear.Form // by row of the domain
}

// Sum writes a circuit's outputs in terms of parts, and replaces each part by a circuit that equals it.
type Sum struct {
	Parts   []Part
	Outputs []linear.Form // over the circuit's variables, then the parts
}

// Part is a value of a circuit, and the steps from it to its replacement.
type Part struct {
	Value linear.Form
	Steps []Step
}

// Calls replaces each callee by the circuit that its steps lead to. Their bounds are carried to the outputs.
type Calls struct{ Callees [][]Step }

// Minima multiplies a lattice of laws out into Wang and Sun's signed sum of minima.
type Minima struct{ Relations []Relation }

// Relation shows that a sum of laws, whose weights add up to 0, is not negative on the domain.
// That shortens the minimum of Laws, which are numbered in the order in which the lattice first reads them.
type Relation struct {
	Laws        []int
	Weights     []rat.Rat
	Multipliers linear.Form // by row of the domain
}

// Narrow adds rows to the domain that hold in every case.
type Narrow struct {
	Rows []linear.Form
	Tree []Case
}

// Cases bounds the difference of two functions in every case, and narrows the domain on the way.
type Cases struct {
	Narrow
	Bounds []rat.Rat // by output
	Dual   []bool    // for ByLattice, by output: it is read as a minimum of maxima
}

func (Same) isRule()       {}
func (Knots) isRule()      {}
func (Normal) isRule()     {}
func (Neurons) isRule()    {}
func (Difference) isRule() {}
func (Hats) isRule()       {}
func (Regrid) isRule()     {}
func (Stars) isRule()      {}
func (Rewrite) isRule()    {}
func (Sum) isRule()        {}
func (Calls) isRule()      {}
func (Minima) isRule()     {}
func (Narrow) isRule()     {}
func (Cases) isRule()      {}
