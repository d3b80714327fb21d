package report

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/hinge-relu/hinge/internal/exact/decimal"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/export"
	"github.com/hinge-relu/hinge/internal/format"
	"github.com/hinge-relu/hinge/internal/function/network"
	"github.com/hinge-relu/hinge/internal/phrase"
)

// errorDigits is how many digits of a float error are shown.
const errorDigits = 2

// File describes a written file.
func File(f export.File) string {
	var r page
	r.line("Wrote", "%s", strings.TrimPrefix(f.Path+": ", ": ")+phrase.Plural(int(f.Bytes), "byte")+", "+contents(f))
	if f.Extension == format.C {
		r.more(fmt.Sprintf("function %s takes %s per call", f.Name, phrase.Plural(f.Multiplications, "multiplication")))
	}
	if f.Floats != nil {
		r.more(floatError(f)...)
	}
	if f.SparseSaves {
		r.more("most weights are 0: --layout sparse makes the file much smaller, and quicker to run")
	}
	return r.text()
}

func contents(f export.File) string {
	switch {
	case f.Extension == format.SMT:
		return "exact definitions, from " + f.Name + "_1"
	case f.Extension == format.LP:
		return "a mixed-integer model that maximises " + f.Prefix + "y1"
	case f.Extension == format.Header:
		return "the declaration of " + f.Name
	case f.Extension == format.TeX:
		return "the derivation"
	case f.Floats == nil:
		return "exact weights"
	case f.ExactWeights:
		return f.Floats.Dtype.String() + ", weights stored exactly"
	}
	return f.Floats.Dtype.String() + ", weights rounded"
}

func floatError(f export.File) []string {
	e := f.Floats
	switch {
	case !e.Bounded:
		return []string{"no bound on the float error, since the domain is unbounded (bound every input with --domain)"}
	case !rat.Finite(f.Bound):
		return []string{"no bound on the float error, since " + overflow(f)}
	}
	digits := errorDigits
	if e.RunBound < f.Bound/2 { // mostly the deviation, which the reader compares with what was asked for
		digits++
	}
	bound := floatText(f.Bound, digits, decimal.Up)
	lines := []string{fmt.Sprintf("run in %s, it is at most %s from the source (proved); the most seen is %s",
		e.Dtype, bound, floatText(f.Observed, digits, decimal.Down))}
	if digits > errorDigits {
		lines = append(lines, "of that, float rounding is at most "+floatText(e.RunBound, errorDigits, decimal.Up))
	}
	return lines
}

// overflow says why a run on a bounded domain has no bound.
func overflow(f export.File) string {
	e := f.Floats
	switch {
	case e.Overflowing != nil:
		return fmt.Sprintf("%s reaches %s, which is too large for %s",
			e.Overflowing.Input, decimal.Value(e.Overflowing.Value), e.Dtype)
	case math.IsInf(f.Observed, 1):
		return fmt.Sprintf("a value in the network overflows %s", e.Dtype)
	}
	return fmt.Sprintf("a value in the network may overflow %s", e.Dtype)
}

// FileWarnings returns what the user of a written file should beware of.
func FileWarnings(f export.File) []string {
	const largeFile = 10_000_000 // bytes, past which a file is a burden to ship and to load
	warnings := slices.Clip(floatWarnings(f))
	if f.Exceeds && rat.Finite(f.Bound) {
		warnings = append(warnings, fmt.Sprintf("no room was left in --max-error for the float error, which needs over "+
			"half of it: as it is run, this file is proved only within %s. %s", floatText(f.Bound, 3, decimal.Up), remedy(f.Floats)))
	}
	if f.SparseSaves && f.Bytes > largeFile {
		warnings = append(warnings, fmt.Sprintf("the file takes %d MB, nearly all for zeros; use --layout sparse", f.Bytes/1e6))
	}
	return warnings
}

// floatWarnings returns the warnings of the format's writer, after any about the float error.
func floatWarnings(f export.File) []string {
	// As shares of the largest output:
	const (
		largeError = 1.0 / 5000 // fewer than four digits are right
		largeBound = 1.0 / 4    // the bound says next to nothing
	)
	e := f.Floats
	if e == nil || !e.Bounded {
		return f.Warnings
	}
	var warning string
	switch {
	case !rat.Finite(f.Bound):
		warning = "a run may give infinity or NaN, since " + overflow(f)
	case e.Scale > 0 && e.RunObserved > e.Scale*largeError:
		warning = fmt.Sprintf("the float error is large: a run in %s is off by %.2g, where outputs reach %.3g",
			e.Dtype, e.RunObserved, e.Scale)
	case e.Scale > 0 && e.RunBound > e.Scale*largeBound:
		warning = fmt.Sprintf("the proved bound on the float error is large, where outputs reach %.3g, "+
			"though no run was seen near it", e.Scale)
	default:
		return f.Warnings
	}
	return append([]string{warning + ". " + remedy(e)}, f.Warnings...)
}

func remedy(e *export.Rounding) string {
	var remedies []string
	for _, offset := range e.Offsets {
		remedies = append(remedies,
			fmt.Sprintf("subtract an offset such as %s from %s", decimal.Value(offset.Value), offset.Input))
	}
	if e.Dtype != network.Float64 {
		remedies = append(remedies, "use --dtype float64")
	}
	if e.CouldPreferAccuracy && rat.Finite(e.RunBound) {
		remedies = append(remedies, "use --prefer accuracy")
	}
	return "To mend it, " + strings.Join(append(remedies, "narrow --domain"), ", or ")
}
