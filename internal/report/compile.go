package report

import (
	"github.com/hinge-relu/hinge/internal/compile"
	"github.com/hinge-relu/hinge/internal/exact/decimal"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/explain"
	"github.com/hinge-relu/hinge/internal/function"
	"github.com/hinge-relu/hinge/internal/function/splineops"
	"github.com/hinge-relu/hinge/internal/source"
)

// Network describes a compiled network, and what was proved about it and its source s.
func Network(result *compile.Result, s *function.Func) string {
	var r page
	size := source.Size(result.Network().Widths())
	if result.Network().Skip != nil {
		size += ", and a skip connection"
	}
	r.line("Network", "%s", size)
	r.line("Proved", "%s", claim(s, result.Deviation()))
	if result.Side != 0 {
		r.more(sideText(result.Side))
	}
	if result.Splines != nil {
		r.line("Knots", knotsText, len(splineops.Knots(result.Splines)))
	}
	switch {
	case s.Extends && s.Holds:
		r.line("Outside", "beyond the data the network holds the nearest value")
	case s.Extends && len(s.Inputs) > 1:
		r.line("Outside", "beyond the data the network goes on with the slopes at the border")
	case s.Extends:
		r.line("Outside", "beyond the table the network extends the end slopes (--outside hold keeps it flat)")
	case !s.HasRegions() && len(s.Domain.Rows) > 0 && s.Network() == nil:
		r.line("Outside", "beyond the domain the network returns numbers that may differ from the source")
	}
	for _, note := range explain.Notes(result.Account, s) {
		r.line("Note", "%s", note)
	}
	return r.text()
}

func sideText(side int) string {
	if side > 0 {
		return "and never below it"
	}
	return "and never above it"
}

// Approximation says what was proved of a function that stands in for its source.
func Approximation(near *compile.Approximated) string {
	var r page
	r.line("Proved", "%s", claim(near.Func, near.Proved.Bound()))
	if near.Side != 0 {
		r.more(sideText(near.Side))
	}
	if near.Regridded != nil {
		r.more(explain.RegriddedNote(near.Regridded))
	}
	return r.text()
}

// claim says how near a network is to its source, and where.
func claim(s *function.Func, deviation rat.Rat) string {
	where := "on " + s.DomainText()
	switch {
	case s.Extends && deviation.IsZero(), len(s.Domain.Rows) == 0 && !s.IsUnion():
		where = "everywhere"
	case len(s.Domain.Rows) > 0 && !s.HasRegions():
		where = "on the domain"
	}
	if deviation.IsZero() {
		return "exactly equal to the source " + where
	}
	return "within " + decimal.AtMost(deviation) + " of the source " + where
}
