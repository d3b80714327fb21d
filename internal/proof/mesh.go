package proof

import (
	"slices"

	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/rat"
)

// Mesh has values at points in 2 or 3 dimensions, and stands for regions: one for each simplex between them.
type Mesh struct {
	Points    [][]rat.Rat
	Simplices [][]int       // the numbers of their corners
	Values    [][]rat.Rat   // by output and point
	Through   []linear.Form // by axis: its coordinate, as a form of the inputs
}

// Barycentric returns, for each corner of a simplex that is not flat, the form of the axes
// that is 1 there and 0 at the other corners. It inverts the matrix of the edges by cofactors.
func (m *Mesh) Barycentric(corners []int) []linear.Form {
	origin, n := m.Points[corners[0]], len(corners)-1
	edges := [3][3]rat.Rat{2: {2: rat.One}} // a triangle gets a third edge at right angles
	for i, corner := range corners[1:] {
		for k, x := range m.Points[corner] {
			edges[i][k] = x.Sub(origin[k])
		}
	}
	forms := []linear.Form{linear.Constant(rat.One)}
	for i := range n {
		a, b, cofactors := edges[(i+1)%3], edges[(i+2)%3], make([]rat.Rat, n)
		for k := range cofactors {
			cofactors[k] = a[(k+1)%3].Mul(b[(k+2)%3]).Sub(a[(k+2)%3].Mul(b[(k+1)%3]))
		}
		normal := linear.FromDense(cofactors, rat.Zero)
		forms = append(forms, normal.Shift(normal.Eval(origin).Neg()).Scale(normal.Eval(edges[i][:]).Inv()))
		forms[0] = forms[0].Sub(forms[i+1])
	}
	return forms
}

// AsRegions returns the regions of b, which for a mesh are its simplices, or nil.
func (b *Body) AsRegions() (regions []Region) {
	m := b.Mesh
	if m == nil {
		return b.Regions
	}
	for _, corners := range m.Simplices {
		rows, laws := linear.SubstituteAll(m.Barycentric(corners), m.Through), make([]linear.Form, len(m.Values))
		for o, values := range m.Values {
			for i, corner := range corners {
				laws[o] = laws[o].AddScaled(values[corner], rows[i])
			}
		}
		regions = append(regions, Region{rows, laws})
	}
	return regions
}

func equalMeshes(a, b *Mesh) bool {
	return slices.EqualFunc(a.Points, b.Points, equalNumbers) && slices.EqualFunc(a.Values, b.Values, equalNumbers) &&
		slices.EqualFunc(a.Simplices, b.Simplices, slices.Equal) && linear.EqualAll(a.Through, b.Through)
}
