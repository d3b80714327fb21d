package report

import (
	"fmt"

	"github.com/hinge-relu/hinge/internal/compile/lookup/program"
	"github.com/hinge-relu/hinge/internal/exact/decimal"
	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/intervalops"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/format/clookup"
	"github.com/hinge-relu/hinge/internal/phrase"
)

// Lookup returns the lines that describe lookup code.
func Lookup(p *program.Program, code *clookup.Code) []string {
	lines := []string{
		fmt.Sprintf("function %s is %s, with %s of data",
			code.Name, code.Method, phrase.Plural(code.DataBytes, "byte")),
		"a call takes at most " + code.Cost.String(),
	}
	if code.Contains != nil {
		lines = append(lines, fmt.Sprintf("%s_contains tests the domain, in at most %s", code.Name, code.Contains))
	}
	return append(lines, lookupError(p))
}

func lookupError(p *program.Program) string {
	bound := p.MaxError()
	switch {
	case !rat.Finite(bound) && !intervalops.Bounded(p.Box):
		return "no bound on the float error, since the domain is unbounded (bound every input with --domain)"
	case !rat.Finite(bound):
		return fmt.Sprintf("no bound on the float error, since a value may overflow %s", p.Type)
	}
	text := fmt.Sprintf("run in %s, it is at most %s from the source (proved)",
		p.Type, floatText(bound, errorDigits, decimal.Up))
	if p.Type == program.Int32 {
		text += ", or " + decimal.Text(worstCounts(p), errorDigits, decimal.Up) + " counts"
	}
	return text
}

// worstCounts returns the largest error of integer code, in counts of the output that has it.
func worstCounts(p *program.Program) (counts rat.Rat) {
	for o, bound := range p.Errors {
		if rat.Finite(bound) {
			counts = rat.Max(counts, rat.FromFloat(bound).Div(p.OutSteps[o]))
		}
	}
	return counts
}

// LookupWarnings returns what the user of lookup code should beware of.
func LookupWarnings(p *program.Program) (warnings []string) {
	if p.Jumps {
		warnings = append(warnings, "the regions disagree where they meet, and near such a border the code may take "+
			"the wrong law, which the proved error includes. If the data are merely rounded, raise --data-tol")
	}
	if p.Type != program.Int32 {
		if intervalops.Bounded(p.Box) && !rat.Finite(p.MaxError()) {
			warnings = append(warnings, "a run may give infinity or NaN, since a value may overflow "+string(p.Type))
		}
		return warnings
	}
	for k, side := range p.Box {
		if warning := stepWarning(p.Inputs[k], side, p.InSteps[k]); warning != "" {
			warnings = append(warnings, warning)
		}
	}
	return warnings
}

// stepWarning says if the counts of an input are too few to be of use, or too many for an int32.
func stepWarning(name string, domain interval.Exact, step rat.Rat) string {
	const fewCounts = 4 // as when a share from 0 to 1 is left at the default step
	if !domain.Bounded() {
		return ""
	}
	counts := domain.Scale(step.Inv())
	if !intervalops.Contains(program.Int32s, counts.Lo) || !intervalops.Contains(program.Int32s, counts.Hi) {
		return fmt.Sprintf("in steps of %s, an int32 reaches only part of the domain of %s; raise --in-step",
			decimal.Value(step), name)
	}
	if width := counts.Hi.Sub(counts.Lo); width.Sign() > 0 && width.Less(rat.Int(fewCounts)) {
		return fmt.Sprintf("in steps of %s, the domain of %s is less than %d counts wide; lower --in-step",
			decimal.Value(step), name, fewCounts)
	}
	return ""
}

// NoRoomForCode warns that lookup code is further from its source than --max-error allows.
func NoRoomForCode(p *program.Program) string {
	remedy := "allow a larger error"
	switch p.Type {
	case program.Int32:
		remedy = "use a smaller --out-step, or " + remedy
	case program.Float32:
		remedy = "use --dtype float64, or " + remedy
	case program.Float64:
	}
	return fmt.Sprintf("no room was left in --max-error for the rounding of the code, which needs over half of it: "+
		"the code is proved only within %s. To mend it, %s", floatText(p.MaxError(), 3, decimal.Up), remedy)
}
