// Package partition provides functions given region by region.
package partition

import (
	"github.com/hinge-relu/hinge/internal/linear"
	"github.com/hinge-relu/hinge/internal/polytope"
)

// Region is a polyhedron with one affine law per output.
type Region struct {
	Shape polytope.Polyhedron
	Laws  []linear.Form
}
