package report

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/hinge-relu/hinge/internal/analysis/inspect"
	"github.com/hinge-relu/hinge/internal/exact/decimal"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/function"
	"github.com/hinge-relu/hinge/internal/phrase"
)

// Trend names how an output follows input k, or is empty if that was not decided.
func Trend(p *inspect.Profile, k int) string {
	rises, falls := p.Rises[k].Found(), p.Falls[k].Found()
	switch {
	case rises && falls:
		return "neither"
	case !p.TrendKnown(k):
		return ""
	case rises:
		return "increasing"
	case falls:
		return "decreasing"
	}
	return "constant"
}

// Profile reports what is known of one output of f.
func Profile(f *function.Func, output int, p *inspect.Profile) string {
	var r page
	r.line("Output", "%s", f.Outputs[output])
	if !p.Deviation.IsZero() {
		r.line("  nearby", "the regions jump, so each fact below is that of a continuous function within %s of the source",
			decimal.AtMost(p.Deviation))
	}
	r.line("  minimum", "%s", extreme(f, p.Min, decimal.Down))
	r.line("  maximum", "%s", extreme(f, p.Max, decimal.Up))
	r.line("  slope", "%s", steepness(f, p))
	const listed = 12 // inputs
	for k := range min(len(f.Inputs), listed) {
		r.more(trendText(f, p, k))
	}
	if len(f.Inputs) > listed {
		r.more("... (--json lists every input)")
	}
	r.line("  convex", "%s", shape(p.Convex, "above"))
	r.line("  concave", "%s", shape(p.Concave, "below"))
	switch {
	case p.Depth < 0:
		r.line("  depth", "the least is unknown, and at most 2 hidden layers")
	case p.Witness != nil:
		alone := f.Named(f.Inputs, f.Outputs[output:output+1])
		r.line("  depth", "2 hidden layers are needed, and suffice: %s", p.Witness.Text(alone))
	default:
		r.line("  depth", "the least is %s", phrase.Plural(p.Depth, "hidden layer"))
	}
	return r.text()
}

// extreme describes a maximum, which lies Up, or a minimum.
func extreme(f *function.Func, e inspect.Extreme, side decimal.Direction) string {
	infinity, found, bounded := "inf", "at least", "at most"
	if side == decimal.Down {
		infinity, found, bounded = "-inf", "at most", "at least"
	}
	switch {
	case e.Ray != nil:
		return fmt.Sprintf("%s, from %s in the direction %s",
			infinity, shortPoint(f.Inputs, e.Point), coordinates(e.Ray))
	case e.Known:
		return fmt.Sprintf("%s at %s", outward(e.Value, side), shortPoint(f.Inputs, e.Point))
	}
	facts := []string{"unknown"}
	if e.Point != nil {
		facts = append(facts, found+" "+decimal.Text(e.Value, decimal.Digits, -side))
	}
	if rat.Finite(e.Bound) {
		facts = append(facts, bounded+" "+floatText(e.Bound, decimal.Digits, side))
	}
	return strings.Join(facts, ", ")
}

func steepness(f *function.Func, p *inspect.Profile) string {
	switch {
	case p.Complete && len(f.Inputs) == 0:
		return "0, since there are no inputs"
	case p.Complete:
		moves := "1 in every input"
		if len(f.Inputs) == 1 {
			moves = "1 in " + f.Inputs[0]
		}
		return fmt.Sprintf("at most %s for a change of %s (the Lipschitz constant), steepest at %s",
			outward(p.Lipschitz, decimal.Up), moves, shortPoint(f.Inputs, p.Steepest))
	case p.Steepest != nil:
		return "Lipschitz constant unknown, at least " + decimal.Text(p.Lipschitz, decimal.Digits, decimal.Down)
	}
	return "Lipschitz constant unknown"
}

func trendText(f *function.Func, p *inspect.Profile, k int) string {
	trend := Trend(p, k)
	if trend != "neither" {
		return cmp.Or(trend, "unknown") + " in " + f.Inputs[k]
	}
	step := func(pair inspect.Pair) string {
		from, to := coordinates(pair[0]), coordinates(pair[1])
		if from == to { // input k is among those that a long point leaves out
			start, end := decimal.Value(pair[0][k]), decimal.Value(pair[1][k])
			return fmt.Sprintf("from %s = %s to %s at %s", f.Inputs[k], start, end, from)
		}
		return "from " + from + " to " + to
	}
	return fmt.Sprintf("not monotone in %s: rises %s, falls %s", f.Inputs[k], step(p.Rises[k]), step(p.Falls[k]))
}

func shape(s inspect.Curvature, side string) string {
	switch {
	case !s.Known:
		return "unknown"
	case s.Witness == nil:
		return "yes"
	}
	return fmt.Sprintf("no: at %s it is %s the straight line between its values at %s and %s",
		coordinates(s.Witness[1]), side, coordinates(s.Witness[0]), coordinates(s.Witness[2]))
}
