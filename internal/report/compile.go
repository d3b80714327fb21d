package report

import (
	"github.com/hinge-relu/hinge/internal/compile"
	"github.com/hinge-relu/hinge/internal/function"
	"github.com/hinge-relu/hinge/internal/function/splineops"
	"github.com/hinge-relu/hinge/internal/source"
)

// Network describes a compiled network, and what was proved about it and its source s.
func Network(result *compile.Result, s *function.Func) string {
	var r page
	if result.Splines != nil {
		r.line("Knots", "%d", len(splineops.Knots(result.Splines)))
	}
	skip := ""
	if result.Network.Skip != nil {
		skip = ", and a skip connection"
	}
	r.line("Network", "%s%s", source.Size(result.Network.Widths()), skip)
	r.more(result.Method)
	r.more(result.Notes...)
	where := "on " + s.DomainText()
	switch {
	case s.Extends && s.Holds:
		r.line("Outside", "beyond the data the network holds the nearest value")
	case s.Extends:
		r.line("Outside", "beyond the table the network extends the end slopes (--outside hold keeps it flat)")
	case !s.HasRegions() && len(s.Domain.Rows) > 0 && s.Network() == nil:
		r.line("Outside", "beyond the domain the network returns numbers that may differ from the source")
	}
	if s.Extends && result.Deviation.IsZero() {
		where = "everywhere"
	} else if len(s.Domain.Rows) > 0 && !s.HasRegions() {
		where = "on the domain"
	}
	if result.Deviation.IsZero() {
		r.line("Proved", "exactly equal to the source %s", where)
	} else {
		r.line("Proved", "within %s of the source %s", result.Deviation.Brief(), where)
	}
	r.more(result.Proof)
	return r.text()
}
