package hinge

import (
	"io"

	"github.com/hinge-relu/hinge/internal/analysis/formulation"
	"github.com/hinge-relu/hinge/internal/compile"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/format/milp"
	"github.com/hinge-relu/hinge/internal/report"
)

func (e *piecesExport) vetModel() error {
	if err := milp.CheckPrefix(e.Prefix); err != nil {
		return err
	}
	return formulation.Bounded(e.from.src.Func)
}

func (e *piecesExport) writeModel(w io.Writer, file *PiecesFile) error {
	graph, err := formulation.Of(e.ctx, e.pieces, e.options())
	if err != nil {
		return err
	}
	// Regions are written as they were read, so only those that a formula calls make the model deviate.
	deviation, err := compile.Deviation(e.from.src.Func)
	if err != nil {
		return err
	}
	summary, err := milp.WriteGraph(w, graph, e.Prefix)
	file.Warnings = summary.Warnings
	file.notes = report.Model(summary, e.Prefix, rat.FromBig(largest(deviation)).Add(rat.FromBig(largest(e.from.strayed()))), e.pieces.IsUnion())
	return err
}
