package compile

import (
	"github.com/hinge-relu/hinge/internal/compile/layer"
	"github.com/hinge-relu/hinge/internal/function"
	"github.com/hinge-relu/hinge/internal/function/circuit"
	"github.com/hinge-relu/hinge/internal/function/mesh"
	"github.com/hinge-relu/hinge/internal/proof"
	"github.com/hinge-relu/hinge/internal/search/evidence"
)

// isMesh reports whether f is given at scattered points.
func (f Derived) isMesh() bool {
	_, ok := f.Body.(function.Mesh)
	return ok
}

// stars returns the circuit of a mesh, with the step to it.
func (f Derived) stars(body function.Mesh) (*circuit.Circuit, evidence.Lazy) {
	// Which hats are left out depends on the box, and the checker's is that of the derivation.
	d := f.Derivation().NarrowTo(f.Reach().Bounds())
	reach := f.Reach()
	reach.Rows = d.Domain()
	c := f.On(reach).AsCircuit()
	return c, d.Circuit(proof.Stars{Levels: mesh.Levels(body.Values)}, c).Lazy()
}

// offerStars offers the hats of a mesh as they are. Each relu goes in the layer below the one that reads it,
// so only the inputs are carried, and a steep share is never shifted or cancelled.
func (j *job) offerStars(e expression) {
	box := j.source.Reach().Bounds()
	e.Form = e.circuit
	j.offerLayout(e, e.derivation, layer.Faithful(e.circuit, box, j.Skip))
}
