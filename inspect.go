package hinge

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/big"
	"strings"

	"github.com/hinge-relu/hinge/internal/analysis/prove"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/function"
	"github.com/hinge-relu/hinge/internal/phrase"
)

// Trend is how an output follows one input. It is empty if that was not decided.
type Trend string

// The trends. Increasing and Decreasing allow flat stretches.
const (
	Increasing Trend = "increasing"
	Decreasing Trend = "decreasing"
	Constant   Trend = "constant"
	Neither    Trend = "neither"
)

// Extreme is a minimum or a maximum.
type Extreme struct {
	Value *big.Rat   // nil if there is no bound
	Point []*big.Rat // where it is attained, or where Ray starts
	Ray   []*big.Rat // if there is no bound: a direction in which that shows
}

// Profile is what was proved about one output. What was not decided is nil, empty or -1.
type Profile struct {
	Name      string
	Min, Max  *Extreme
	Lipschitz *big.Rat // for the max norm on the inputs
	Monotone  []Trend  // by input
	// Rises and Falls hold, by input, nil or two points that differ in it alone,
	// the smaller first, between which the output does so.
	Rises, Falls    [][][]*big.Rat
	Convex, Concave *bool
	// NotConvex and NotConcave are three points on a line, the middle one on the wrong side of the chord.
	NotConvex, NotConcave [][]*big.Rat
	MinDepth              int // the fewest hidden layers that compute it: 0, 1 or 2

	text string
}

// String reports the profile for a person.
func (p Profile) String() string { return p.text }

// Inspect profiles each output of f on its domain. If the context ends first,
// it returns the error together with what is known.
func Inspect(ctx context.Context, f *Func, w Work) (profiles []Profile, err error) {
	defer rescue(&err)
	own, err := prove.Inspect(ctx, f.src.Func, w.options())
	for o := range own {
		p := exportProfile(&own[o])
		p.Name = f.src.Outputs[o]
		p.text = profileText(f.src.Func, &own[o], p)
		profiles = append(profiles, p)
	}
	return profiles, f.blame(err)
}

func exportPoints(points [][]rat.Rat) (out [][]*big.Rat) {
	for _, x := range points {
		if x != nil {
			out = append(out, export(x))
		}
	}
	return out
}

func exportProfile(own *prove.Profile) Profile {
	extreme := func(e prove.Extreme) *Extreme {
		switch {
		case !e.Known:
			return nil
		case e.Ray != nil:
			return &Extreme{Point: export(e.Point), Ray: export(e.Ray)}
		}
		return &Extreme{Value: e.Value.Big(), Point: export(e.Point)}
	}
	holds := func(s prove.Shape) *bool {
		if !s.Known {
			return nil
		}
		return new(s.Witness == nil)
	}
	p := Profile{
		Min: extreme(own.Min), Max: extreme(own.Max), MinDepth: own.Depth, Monotone: make([]Trend, len(own.Rises)),
		Convex: holds(own.Convex), Concave: holds(own.Concave), NotConvex: exportPoints(own.Convex.Witness), NotConcave: exportPoints(own.Concave.Witness),
	}
	if own.Complete {
		p.Lipschitz = own.Lipschitz.Big()
	}
	for k := range p.Monotone {
		rises, falls := exportPoints(own.Rises[k][:]), exportPoints(own.Falls[k][:])
		if p.Rises, p.Falls = append(p.Rises, rises), append(p.Falls, falls); own.Complete || rises != nil && falls != nil {
			p.Monotone[k] = [...]Trend{Constant, Increasing, Decreasing, Neither}[len(rises)/2+len(falls)]
		}
	}
	return p
}

func profileText(f *function.Func, own *prove.Profile, p Profile) string {
	var r report
	r.line("Output", "%s", p.Name)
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
	for k, trend := range p.Monotone[:min(len(p.Monotone), listed)] {
		text := fmt.Sprintf("%s in %s", cmp.Or(trend, "unknown"), f.Inputs[k])
		if up, down := own.Rises[k], own.Falls[k]; trend == Neither {
			text = fmt.Sprintf("not monotone in %s: rises from %s to %s, falls from %s to %s", f.Inputs[k], briefs(up[0]), briefs(up[1]), briefs(down[0]), briefs(down[1]))
		}
		r.more(text)
	}
	if len(p.Monotone) > listed {
		r.more("... (--json lists every input)")
	}
	r.line("  convex", "%s", shapeText(own.Convex, "above"))
	r.line("  concave", "%s", shapeText(own.Concave, "below"))
	switch {
	case own.Depth < 0:
		r.line("  depth", "the least is unknown, and at most 2 hidden layers")
	case own.Witness != nil:
		r.line("  depth", "2 hidden layers are needed, and suffice: %s", own.Witness.Text(f.Named(f.Inputs, []string{p.Name})))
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
