package report

import (
	"fmt"
	"math"
	"strings"

	"github.com/hinge-relu/hinge/internal/export"
	"github.com/hinge-relu/hinge/internal/format"
	"github.com/hinge-relu/hinge/internal/function/network"
)

// File describes a written file.
func File(f export.File) string {
	var r page
	r.line("Wrote", "%s", strings.TrimPrefix(f.Path+": "+contents(f), ": "))
	if f.Floats != nil {
		r.more(floatError(f.Floats)...)
	}
	return r.text()
}

func contents(f export.File) string {
	switch f.Extension {
	case format.SMT:
		return "exact definitions, from " + f.Name + "_1"
	case format.LP:
		return "a mixed-integer model that maximises y1"
	case format.TeX:
		return "the derivation"
	case format.C:
		return "function " + f.Name + ", " + weights(f)
	}
	return weights(f)
}

func weights(f export.File) string {
	switch {
	case f.Floats == nil:
		return "exact weights"
	case f.ExactWeights:
		return f.Floats.Dtype.String() + ", weights stored exactly"
	}
	return f.Floats.Dtype.String() + ", weights rounded"
}

func floatError(e *export.Rounding) []string {
	switch {
	case !e.Bounded:
		return []string{"no bound on the float error, since the domain is unbounded (--domain gives one)"}
	case math.IsInf(e.RunBound, 1):
		return []string{fmt.Sprintf("no bound on the float error was found, as a value may overflow; worst observed %.2g", e.Observed)}
	}
	lines := []string{fmt.Sprintf("float error: at most %s (proved), worst observed %.2g", roundedUp(e.RunBound, 2), e.Observed)}
	if roundedUp(e.Bound, 2) != roundedUp(e.RunBound, 2) {
		lines = append(lines, "with the deviation, at most "+roundedUp(e.Bound, 3)+" from the source")
	}
	return lines
}

// FileWarnings returns what the user of a written file should beware of.
func FileWarnings(f export.File) []string {
	e := f.Floats
	if e == nil || !e.Bounded {
		return f.Warnings
	}
	var warning string
	switch {
	case !(e.Observed <= e.Scale/5000) && e.Scale > 0 || math.IsInf(e.RunBound, 1):
		warning = fmt.Sprintf("the float error is large: a run in %s is off by %.2g, where outputs reach %.3g", e.Dtype, e.Observed, e.Scale)
	case e.RunBound > e.Scale/4 && e.Scale > 0:
		warning = fmt.Sprintf("the proved bound on the float error is large, where outputs reach %.3g, though no run was seen near it", e.Scale)
	default:
		return f.Warnings
	}
	return append([]string{warning + ". " + remedy(e)}, f.Warnings...)
}

func remedy(e *export.Rounding) string {
	var remedies []string
	for _, offset := range e.Offsets {
		remedies = append(remedies, fmt.Sprintf("subtract an offset such as %s from %s", offset.Value.Brief(), offset.Input))
	}
	if e.Dtype != network.Float64 {
		remedies = append(remedies, "use --dtype float64")
	}
	if e.CouldBeCareful {
		remedies = append(remedies, "use --prefer accuracy")
	}
	return "To mend it, " + strings.Join(append(remedies, "narrow --domain"), ", or ")
}
