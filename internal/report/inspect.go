package report

import (
	"cmp"
	"fmt"
	"math"
	"strings"

	"github.com/hinge-relu/hinge/internal/analysis/prove"
	"github.com/hinge-relu/hinge/internal/function"
	"github.com/hinge-relu/hinge/internal/phrase"
)

// Trend names how an output follows input k, or is empty if that was not decided.
func Trend(p *prove.Profile, k int) string {
	rises, falls := p.Rises[k][0] != nil, p.Falls[k][0] != nil
	switch {
	case rises && falls:
		return "neither"
	case !p.Complete:
		return ""
	case rises:
		return "increasing"
	case falls:
		return "decreasing"
	}
	return "constant"
}

// Profile reports what is known of one output of f.
func Profile(f *function.Func, output int, own *prove.Profile) string {
	var r page
	r.line("Output", "%s", f.Outputs[output])
	r.line("  minimum", "%s", extremeText(own.Min, "-inf", "at most", "at least"))
	r.line("  maximum", "%s", extremeText(own.Max, "inf", "at least", "at most"))
	switch {
	case own.Complete:
		r.line("  slope", "Lipschitz constant %s in the max norm, reached at %s", own.Lipschitz.Brief(), briefs(own.Steepest))
	case own.Steepest != nil:
		r.line("  slope", "Lipschitz constant unknown, at least %s", own.Lipschitz.Brief())
	default:
		r.line("  slope", "Lipschitz constant unknown")
	}
	const listed = 12
	for k := range min(len(f.Inputs), listed) {
		trend := Trend(own, k)
		text := fmt.Sprintf("%s in %s", cmp.Or(trend, "unknown"), f.Inputs[k])
		if up, down := own.Rises[k], own.Falls[k]; trend == "neither" {
			text = fmt.Sprintf("not monotone in %s: rises from %s to %s, falls from %s to %s", f.Inputs[k], briefs(up[0]), briefs(up[1]), briefs(down[0]), briefs(down[1]))
		}
		r.more(text)
	}
	if len(f.Inputs) > listed {
		r.more("... (--json lists every input)")
	}
	r.line("  convex", "%s", shapeText(own.Convex, "above"))
	r.line("  concave", "%s", shapeText(own.Concave, "below"))
	switch {
	case own.Depth < 0:
		r.line("  depth", "the least is unknown, and at most 2 hidden layers")
	case own.Witness != nil:
		r.line("  depth", "2 hidden layers are needed, and suffice: %s", own.Witness.Text(f.Named(f.Inputs, []string{f.Outputs[output]})))
	default:
		r.line("  depth", "the least is %s", phrase.Plural(own.Depth, "hidden layer"))
	}
	return r.text()
}

func extremeText(e prove.Extreme, infinity, found, bounded string) string {
	switch {
	case e.Ray != nil:
		return fmt.Sprintf("%s, from %s in the direction %s", infinity, briefs(e.Point), briefs(e.Ray))
	case e.Known:
		return fmt.Sprintf("%s at %s", e.Value.Brief(), briefs(e.Point))
	}
	facts := []string{"unknown"}
	if e.Point != nil {
		facts = append(facts, found+" "+e.Value.Brief())
	}
	if !math.IsInf(e.Bound, 0) {
		facts = append(facts, fmt.Sprintf("%s about %.6g", bounded, e.Bound))
	}
	return strings.Join(facts, ", ")
}

func shapeText(s prove.Shape, side string) string {
	switch {
	case !s.Known:
		return "unknown"
	case s.Witness == nil:
		return "yes"
	}
	return fmt.Sprintf("no: at %s it is %s the chord from %s to %s", briefs(s.Witness[1]), side, briefs(s.Witness[0]), briefs(s.Witness[2]))
}
