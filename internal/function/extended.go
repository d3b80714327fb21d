package function

import (
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/polytope"
)

// Extended is a grid that goes on beyond its axes with the laws of its border simplices. For most purposes it is
// just that circuit.
type Extended struct {
	Circuit
	Nodes Grid
}

// Extend returns a grid of a function of so many inputs, extended.
func Extend(b Grid, inputs int) Extended {
	c := b.Grid.Extended()
	if b.Through != nil {
		c = c.Precompose(inputs, b.Through)
	}
	return Extended{Circuit{Circuit: c}, b}
}

func (b Extended) selectOutputs(outputs []int) Body {
	return Extended{b.Circuit.selectOutputs(outputs).(Circuit), b.Nodes.selectOutputs(outputs).(Grid)}
}

func (b Extended) precompose(inputs []string, affine []linear.Form, reach polytope.Polyhedron) Body {
	b.Circuit = b.Circuit.precompose(inputs, affine, reach).(Circuit)
	b.Nodes = b.Nodes.precompose(inputs, affine, reach).(Grid)
	return b
}

// heldOn returns the grid itself if a domain lies within its axes, and otherwise b.
func (b Extended) heldOn(domain polytope.Polyhedron) Body {
	for k, reach := range b.Nodes.image(domain) {
		axis := b.Nodes.Grid.Axes[k]
		if !reach.Bounded() || reach.Lo.Less(axis[0]) || axis[len(axis)-1].Less(reach.Hi) {
			return b
		}
	}
	return b.Nodes
}

// extrapolating is a grid that may go on beyond its axes.
type extrapolating interface {
	// heldOn returns a grid that holds its border values and equals the body on a domain, or else the body.
	heldOn(domain polytope.Polyhedron) Body
}

// Held returns f on just its domain. If it is a grid that goes on beyond its axes, and a grid that holds its border
// values is the same there, it returns that.
func (f *Func) Held() *Func {
	f = f.On(f.Domain)
	if body, ok := f.Body.(extrapolating); ok {
		return f.With(body.heldOn(f.Domain))
	}
	return f
}
