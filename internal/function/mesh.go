package function

import (
	"iter"
	"slices"

	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/linearops"
	"github.com/hinge-relu/hinge/internal/exact/polytope"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/function/circuit"
	"github.com/hinge-relu/hinge/internal/function/mesh"
	"github.com/hinge-relu/hinge/internal/function/partition"
	"github.com/hinge-relu/hinge/internal/proof"
)

// Mesh is a function that is given at scattered points, and is affine on the simplices between them.
// Its domain lies within their convex hull.
type Mesh struct {
	Mesh    *mesh.Mesh
	Values  [][]rat.Rat   // by output and point
	Through []linear.Form // nil, or the coordinates of the mesh as forms of the function's inputs

	walls *linear.Set // the rows of the hull, over the function's inputs
}

// FromMesh returns the function that has the given values at the points of a mesh, on their convex hull.
func FromMesh(inputs, outputs []string, m *mesh.Mesh, values [][]rat.Rat) *Func {
	return New(inputs, outputs, Mesh{Mesh: m, Values: values}).On(m.Hull())
}

func (b Mesh) withNewCache() Body {
	b.walls = &linear.Set{}
	for _, row := range b.Mesh.Hull().Rows {
		b.walls.Add(row.Substitute(b.Coordinates()))
	}
	return b
}

// isWall reports whether a row is one of the hull's, which no simplex crosses.
func (b Mesh) isWall(row linear.Form) bool {
	_, found := b.walls.Find(row)
	return found
}

// cuts returns those rows of a polyhedron that may cut a simplex.
func (b Mesh) cuts(p polytope.Polyhedron) []linear.Form {
	return slices.DeleteFunc(slices.Clone(p.Rows), b.isWall)
}

// fills reports whether a domain cuts no simplex.
func (b Mesh) fills(domain polytope.Polyhedron) bool {
	return b.Through == nil && len(b.cuts(domain)) == 0
}

// Coordinates returns those of the mesh, as forms of the inputs.
func (b Mesh) Coordinates() []linear.Form {
	if b.Through == nil {
		return linear.Variables(b.Mesh.Dim())
	}
	return b.Through
}

func (b Mesh) eval(x []rat.Rat) []rat.Rat {
	return b.Mesh.Eval(b.Values, linearops.EvalAll(b.Coordinates(), x))
}

func (b Mesh) prepare() evaluation { return b.eval }

func (b Mesh) selectOutputs(outputs []int) Body {
	b.Values = pick(b.Values, outputs)
	return b
}

func (b Mesh) precompose(_ []string, affine []linear.Form, _ polytope.Polyhedron) Body {
	b.Through = linear.SubstituteAll(b.Coordinates(), affine)
	return b
}

func (b Mesh) circuit(reach polytope.Polyhedron) *circuit.Circuit {
	box, _ := reach.AsBox()
	return b.Mesh.Circuit(b.Values, b.Coordinates(), box)
}

func (b Mesh) cost() int { return 0 }

func (b Mesh) plain() proof.Body {
	m := &proof.Mesh{Points: b.Mesh.Points, Simplices: b.Mesh.Simplices, Values: b.Values, Through: b.Coordinates()}
	return proof.Body{Mesh: m}
}

func (b Mesh) pieces(within polytope.Polyhedron, _ bool) iter.Seq2[int, partition.Region] {
	return func(yield func(int, partition.Region) bool) {
		box := within.Bounds()
		var image interval.Box
		for _, x := range b.Coordinates() {
			image = append(image, box.Range(x))
		}
		through := b.Coordinates()
		for s := range b.Mesh.Index().Meeting(image.Outward()) {
			piece := partition.Region{Shape: polytope.Polyhedron{Dim: within.Dim}}
			for _, form := range b.Mesh.Barycentric(s) {
				piece.Shape.Rows = append(piece.Shape.Rows, linearops.Primitive(form.Substitute(through)))
			}
			for _, values := range b.Values {
				piece.Laws = append(piece.Laws, b.Mesh.Law(s, values).Substitute(through))
			}
			if !yield(0, piece) {
				return
			}
		}
	}
}

func (b Mesh) nodes() iter.Seq[[]rat.Rat] {
	if b.Through != nil {
		return slices.Values([][]rat.Rat{})
	}
	return slices.Values(b.Mesh.Points)
}

// Slivers returns the corners of the smallest simplices of a mesh. Its hats are steepest there, and random points
// hardly ever come near. Other kinds have none.
func (f *Func) Slivers() (corners [][]rat.Rat) {
	const most = 24 // simplices; each corner costs its caller a run of a network
	b, ok := f.Body.(Mesh)
	if !ok || b.Through != nil {
		return nil
	}
	numbers := slices.Concat(b.Mesh.Simplices[max(len(b.Mesh.Simplices)-most, 0):]...)
	slices.Sort(numbers)
	return pick(b.Mesh.Points, slices.Compact(numbers))
}

func (b Mesh) leastPieces(interval.Box) float64 { return 0 }
