package proof

import "github.com/hinge-relu/hinge/internal/exact/linear"

// Case is a node of a tree, which is listed depth first. Each node has a cell: the root has the
// domain, and a split shares its cell out among its parts, so the leaves cover the domain.
type Case struct {
	Kind   CaseKind
	Lemmas []Lemma // they hold on the cell, and so in all its parts
	Side   int     // of the function that a gate or region belongs to
	Index  int     // OnGate: the gate. Hidden: the earlier region
	Plane  linear.Form
	Parts  []int // of a split, ascending: those that follow in the list. The others must be empty
	Blends []Blend
}

// CaseKind says how a cell is split, or why the claim holds on it.
type CaseKind string

// The splits, and then the leaves.
const (
	OnPlane   CaseKind = "plane"   // part 0 has Plane >= 0, and part 1 has Plane < 0
	OnGate    CaseKind = "gate"    // a part for each argument that the gate may take; of equals, it takes the first
	OnRegions CaseKind = "regions" // a part for each region of a function as it was read

	Empty     CaseKind = "empty"   // the cell has no point
	Hidden    CaseKind = "hidden"  // the cell lies in an earlier region
	ByLaws    CaseKind = "laws"    // both functions are affine on the cell
	ByLattice CaseKind = "lattice" // the step leads from a function that is affine on the cell to a lattice
)

// Splits reports whether a node of this kind has parts.
func (k CaseKind) Splits() bool { return k == OnPlane || k == OnGate || k == OnRegions }

// Lemma shows that Row is at least 0 on a cell: it is a sum of multiples of the cell's rows,
// plus a form that is not negative on the box of those rows that have one variable.
type Lemma struct {
	Row         linear.Form
	Multipliers linear.Form // by row: the domain's, then each that a split or a lemma added on the way
}

// Blend bounds every term of a lattice that has all of Laws, by an average of them.
type Blend struct {
	Output  int
	Laws    []linear.Form
	Weights linear.Form // by position in Laws
}
