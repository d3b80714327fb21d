package report

import (
	"slices"
	"strings"

	"github.com/hinge-relu/hinge/internal/compile"
	"github.com/hinge-relu/hinge/internal/exact/decimal"
	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/literal"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/function"
	"github.com/hinge-relu/hinge/internal/phrase"
	"github.com/hinge-relu/hinge/internal/source"
)

// Source says what was read.
func Source(s *source.Source) string {
	var r page
	if s.Path == "" {
		r.line("Read", "%s", s.Summary)
	} else {
		r.line("Read", "%s: %s", source.Title(s.Path), s.Summary)
	}
	r.more(s.Notes...)
	r.line("Function", "%s, %s", phrase.Count(s.Inputs, "input"), phrase.Count(s.Outputs, "output"))
	r.line("Domain", "%s", s.DomainText())
	if box := s.SuggestedBox(); box != nil {
		r.more("the file was compiled for --domain " + DomainFlag(box))
	}
	if deviations, err := compile.Deviation(s.Func); err == nil {
		if deviation := slices.MaxFunc(deviations, rat.Rat.Cmp); !deviation.IsZero() {
			r.line("Nearby", "it uses regions that jump; networks, pieces and pictures are those of a continuous function within %s of it", decimal.AtMost(deviation))
		}
	}
	return r.text()
}

// DomainFlag writes a box exactly, as the value of --domain.
func DomainFlag(box interval.Box) string {
	sides := make([]string, len(box))
	for k, side := range box {
		if side.HasLo {
			sides[k] = literal.Exact(side.Lo)
		}
		sides[k] += ":"
		if side.HasHi {
			sides[k] += literal.Exact(side.Hi)
		}
	}
	if len(slices.Compact(slices.Clone(sides))) == 1 {
		return sides[0]
	}
	return strings.Join(sides, ",")
}

// CalleeWarnings says what stands in for the regions that f calls, and what that costs.
func CalleeWarnings(f *function.Func) (warnings []string) {
	for _, callee := range f.Callees() {
		warning := strings.TrimPrefix(callee.Title+": the regions stand for a continuous function that also has values beyond them", ": ")
		if bound := slices.MaxFunc(callee.StandIn.Bounds, rat.Rat.Cmp); !bound.IsZero() {
			warning += ", and is within " + decimal.AtMost(bound) + " of them"
		}
		warnings = append(warnings, warning)
	}
	return warnings
}
