package function

import (
	"slices"

	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/polytope"
	"github.com/hinge-relu/hinge/internal/function/circuit"
	"github.com/hinge-relu/hinge/internal/proof"
)

// Difference is how a function differs from the one in a certificate.
type Difference int

// The differences.
const (
	None Difference = iota
	OtherNames
	OtherValues
	OtherDomain
)

// Mismatch returns the first of some functions that is not the one in its place in a certificate, and how it differs.
func Mismatch(c proof.Certificate, given []*Func) (which int, how Difference) {
	for i, f := range given {
		own := &c.Functions[i]
		if how := f.differenceFrom(own, c.Claim.Compiled, i == 1); how != None {
			return i, how
		}
	}
	return 0, None
}

func (f *Func) differenceFrom(own *proof.Function, compiled, second bool) Difference {
	dim := len(own.Inputs)
	_, f = Align(New(own.Inputs, own.Outputs, Circuit{Circuit: circuit.Zero(dim, len(own.Outputs))}), f)
	named := slices.Equal(f.Inputs, own.Inputs) && slices.Equal(f.Outputs, own.Outputs)
	if len(f.Inputs) != dim || !named && f.Network() == nil { // some network formats keep no names
		return OtherNames
	}
	if own.Grid != nil && f.Body.plain().Grid == nil {
		f = f.Held()
	}
	if body := f.Body.plain(); !body.Equal(&own.Body) {
		return OtherValues
	}
	stated := polytope.Polyhedron{Dim: dim, Rows: own.Domain}
	same := func(p polytope.Polyhedron) bool { return contains(p, stated) && contains(stated, p) }
	switch {
	case same(f.Domain):
	case compiled && !second && same(f.Reach()): // the network for a table goes on beyond it
	case compiled && second && contains(f.Domain, stated): // most network formats state no domain
	default:
		return OtherDomain
	}
	return None
}

func contains(outer, inner polytope.Polyhedron) bool {
	return !slices.ContainsFunc(outer.Rows, func(row linear.Form) bool {
		return !slices.ContainsFunc(inner.Rows, row.Equal) && !inner.Implies(row)
	})
}
