package lookup

import (
	"slices"

	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/polytope"
	"github.com/hinge-relu/hinge/internal/proof"
)

// ProvedBox returns the box around a domain, with the rows that the steps of a proof narrow it by.
func ProvedBox(dim int, domain []linear.Form, steps []proof.Step) interval.Box {
	rows := slices.Clone(domain)
	for _, step := range steps {
		switch rule := step.Rule.(type) {
		case proof.Narrow:
			rows = append(rows, rule.Rows...)
		case proof.Cases:
			rows = append(rows, rule.Rows...)
		}
	}
	return polytope.Polyhedron{Dim: dim, Rows: rows}.Bounds()
}
