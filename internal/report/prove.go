package report

import (
	"math"

	"github.com/hinge-relu/hinge/internal/analysis/prove"
	"github.com/hinge-relu/hinge/internal/exact/decimal"
	"github.com/hinge-relu/hinge/internal/function"
	"github.com/hinge-relu/hinge/internal/phrase"
	"github.com/hinge-relu/hinge/internal/proof"
	"github.com/hinge-relu/hinge/internal/search/shard"
)

// Outcome reports what Prove found.
func Outcome(f *function.Func, property *proof.Property, o *prove.Outcome, s shard.Shard) string {
	var r page
	switch o.Verdict {
	case prove.Holds:
		r.line("Verdict", "holds%s that meets the assumptions", proved(s))
	case prove.Violated:
		r.line("Verdict", "violated, as this point shows")
		r.violation(f, o)
	default:
		r.line("Verdict", "unknown: the search was not finished")
		r.line("Settled", "it holds on %g%% of %s, and no point was found that violates it",
			math.Floor(o.Settled*1000)/10, searched(s))
	}
	r.shard(s, "the property holds only if it holds in all %d shards")
	r.line("Property", "%.200s", property.Text)
	return r.text()
}

func (r *page) violation(f *function.Func, o *prove.Outcome) {
	const mostInputs = 32 // an image would fill the screen
	if len(f.Inputs) <= mostInputs {
		r.line("At", "%s", namedPoint(f.Inputs, o.Witness))
	} else {
		r.line("At", "%s; --json gives all %d inputs", coordinates(o.Witness), len(f.Inputs))
	}
	values := make([]string, len(o.Values))
	for i, y := range o.Values {
		values[i] = f.Outputs[i] + " = " + decimal.Value(y)
	}
	r.line("Values", "%s", phrase.List(values))
	if f.Neural && !o.Float32 {
		r.more("this is in exact arithmetic; a runtime that rounds to float32 may not show the violation at this point")
	}
}
