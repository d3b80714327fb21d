package proof

import (
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/function/circuit"
)

// Property describes the bad case for a function: some term has only atoms that hold.
type Property struct {
	Circuit *circuit.Circuit // from the function's inputs, and then its outputs, to the values that atoms test
	Terms   [][]Atom
	Text    string // where the property came from, for people
}

// Atom holds where an output of a circuit is at least 0 or, if it is Strict, above 0.
type Atom struct {
	Output int
	Strict bool
}

// Compose replaces a function by the values that a property tests.
type Compose struct{}

// Refute shows that no term holds anywhere. Without a property, it follows a Difference, and the terms are,
// for each output in turn, that it is above Bound and that it is below -Bound.
type Refute struct {
	Bound  rat.Rat
	Twins  map[int]int // a gate, and an earlier one that is nearly the same
	Groups []Group
}

// Prune replaces the relus that are always On by their arguments, and those that are always Off by 0.
// Its terms are, for each of those gates in turn, that the argument has the other sign.
type Prune struct {
	On, Off []int
	Groups  []Group
}

// Group refutes some terms together, on the part of the domain where the affine atoms that they share hold.
type Group struct {
	Terms []int
	Tree  []Branch // depth first
}

// Branch is a node of a tree of boxes. On each, linear bounds refute what they can, and then the Refutations do.
type Branch struct {
	Kind        BranchKind
	Refutations []Refutation
	Index       int     // of the input or gate that is split
	At          rat.Rat // OnInput: where
	Cases       []Case  // ByCases
}

// BranchKind says what becomes of the terms that are left on a box.
type BranchKind string

// The kinds of branch. A split is followed by its upper part, and then its lower.
const (
	Refuted  BranchKind = "refuted" // none is left
	OnInput  BranchKind = "input"
	OnNeuron BranchKind = "neuron" // by the sign of the gate's argument
	ByCases  BranchKind = "cases"  // a tree of cases shows exactly that none holds
)

// Refutation bounds a sum of multiples of what is at least 0 wherever a term holds.
type Refutation struct {
	Term        int         // by its place in the group
	Multipliers linear.Form // by the term's atoms that are no rows of the domain, then the domain's rows of several variables, then the neurons split on the way
	Slopes      linear.Form // by open gate: the slope in [0, 1] of the line below it
	Exact       bool        // the bound is taken in rationals, so it may be exactly 0
}

func (Compose) isRule() {}
func (Prune) isRule()   {}
func (Refute) isRule()  {}
