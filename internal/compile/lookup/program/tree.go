package program

import (
	"cmp"
	"math"
	"slices"

	"github.com/hinge-relu/hinge/internal/compile/lookup"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/function/circuit"
)

// Tree follows tests from the first to a leaf, and computes that leaf's laws.
type Tree struct {
	Planes []Affine
	Tests  []Test     // each before those that it leads to
	Leaves [][]Affine // by leaf and output
	Depth  int        // the most tests on the way to a leaf
}

// Test compares the terms of a plane with minus its constant. It leads to a test or, counting on from the number
// of tests, to a leaf.
type Test struct {
	Plane        int
	Above, Below int // where the plane is at least 0, and elsewhere
}

func (b *builder) tree(c *circuit.Circuit) (*Tree, error) {
	exact, err := lookup.TreeOf(c)
	if err != nil {
		return nil, err
	}
	t := &Tree{}
	tests := len(c.Gates) / len(c.Outputs)
	sizes := b.sizes()
	var planes linear.Set
	leaves := map[uint64][]int{} // by the hash of their laws
	var laws [][]linear.Form
	var add func(node *lookup.Tree, depth int) int
	add = func(node *lookup.Tree, depth int) int {
		if node.IsLeaf() {
			t.Depth = max(t.Depth, depth)
			hash := node.Laws[0].Hash()
			for _, leaf := range leaves[hash] {
				if linear.EqualAll(laws[leaf], node.Laws) {
					return tests + leaf
				}
			}
			leaves[hash] = append(leaves[hash], len(laws))
			laws = append(laws, node.Laws)
			return tests + len(laws) - 1
		}
		plane, flipped := normalized(node.Plane, sizes)
		stored := b.affine(plane)
		if len(plane.Terms) == 1 { // a test of one input can then be exact
			stored.Const = 0 - min(b.ceil(plane.Const.Neg()), b.largest)
		}
		number, added := planes.Add(stored.exact())
		if added {
			t.Planes = append(t.Planes, stored)
		}
		at := len(t.Tests)
		t.Tests = append(t.Tests, Test{})
		above, below := node.Above, node.Below
		if flipped {
			above, below = below, above
		}
		test := Test{Plane: number, Above: add(above, depth+1), Below: add(below, depth+1)}
		t.Tests[at] = test
		return at
	}
	add(exact, 0)
	for _, leaf := range laws {
		stored := make([]Affine, len(leaf))
		for o, law := range leaf {
			stored[o] = b.affine(law)
		}
		t.Leaves = append(t.Leaves, stored)
	}
	return t, b.boundTree(t, exact)
}

// normalized scales a plane so that its largest term has the coefficient 1, which saves a product and its rounding.
// If that takes a negative factor, the two sides change places, and so does the plane itself.
func normalized(plane linear.Form, sizes []float64) (scaled linear.Form, flipped bool) {
	if plane.IsConstant() {
		return plane, false
	}
	weight := func(t linear.Term) float64 { return math.Abs(t.Coef.Approx()) * sizes[t.Var] }
	lead := slices.MaxFunc(plane.Terms, func(a, b linear.Term) int { return cmp.Compare(weight(a), weight(b)) })
	return plane.Scale(lead.Coef.Inv()), lead.Coef.Sign() < 0
}
