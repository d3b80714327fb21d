package lookup

import (
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/linearops"
	"github.com/hinge-relu/hinge/internal/fault"
	"github.com/hinge-relu/hinge/internal/function/circuit"
)

// Tree is a leaf with one law for each output, or a test with two subtrees.
type Tree struct {
	Laws         []linear.Form // nil for a test
	Plane        linear.Form
	Above, Below *Tree // where Plane is at least 0, and elsewhere
}

// IsLeaf reports whether t has laws rather than a test.
func (t *Tree) IsLeaf() bool { return t.Laws != nil }

// circuit returns t with a Choice gate for each test and output. No gate is simplified away, so that all outputs
// keep one shape, and TreeOf can read it back.
func (t *Tree) circuit(dim int) *circuit.Circuit {
	c := circuit.New(dim)
	var add func(t *Tree) []linear.Form
	add = func(t *Tree) []linear.Form {
		if t.IsLeaf() {
			return t.Laws
		}
		above := add(t.Above)
		below := add(t.Below)
		values := make([]linear.Form, len(above))
		for o := range values {
			values[o] = linear.Variable(c.Vars())
			args := []linear.Form{t.Plane, above[o], below[o]}
			c.Gates = append(c.Gates, circuit.Gate{Op: circuit.Choice, Args: args})
		}
		return values
	}
	c.Outputs = add(t)
	return c
}

// TreeOf returns the tree that a circuit of Choice gates stands for.
func TreeOf(c *circuit.Circuit) (*Tree, error) {
	isLaw := func(f linear.Form) bool { return len(f.Terms) == 0 || f.Terms[len(f.Terms)-1].Var < c.Inputs }
	wellFormed := true
	var read func(values []linear.Form) *Tree
	read = func(values []linear.Form) *Tree {
		if isLaw(values[0]) {
			for _, value := range values {
				wellFormed = wellFormed && isLaw(value)
			}
			return &Tree{Laws: values}
		}
		var planes, above, below []linear.Form
		for _, value := range values {
			v, isVariable := linearops.AsVariable(value)
			if !isVariable || v < c.Inputs || c.Gate(v).Op != circuit.Choice {
				wellFormed = false
				return nil
			}
			args := c.Gate(v).Args
			planes = append(planes, args[0])
			above = append(above, args[1])
			below = append(below, args[2])
			wellFormed = wellFormed && isLaw(args[0]) && args[0].Equal(planes[0])
		}
		return &Tree{Plane: planes[0], Above: read(above), Below: read(below)}
	}
	tree := read(c.Outputs)
	if !wellFormed {
		return nil, fault.Internalf("a lookup is not a tree of hyperplanes")
	}
	return tree, nil
}
