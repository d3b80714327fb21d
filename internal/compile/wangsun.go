package compile

import (
	"cmp"
	"context"
	"slices"

	"github.com/hinge-relu/hinge/internal/check/minima"
	"github.com/hinge-relu/hinge/internal/compile/construct/wangsun"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/function"
	"github.com/hinge-relu/hinge/internal/function/circuit"
	"github.com/hinge-relu/hinge/internal/proof"
	"github.com/hinge-relu/hinge/internal/search/cells"
	"github.com/hinge-relu/hinge/internal/search/evidence"
	"github.com/hinge-relu/hinge/internal/search/simplify"
)

// WangSun returns Wang and Sun's form of each output, proved against f on its domain.
// It gives up beyond most terms, or at 0 beyond what is practical.
func WangSun(ctx context.Context, f *function.Func, most int, o cells.Options) ([][]minima.Term, error) {
	f = f.On(f.Domain)
	source, _, err := Prepare(ctx, AsRead(ctx, f))
	if err != nil {
		return nil, err
	}
	form, err := rewriteAll(ctx, source, wangsun.Rewriter{MaxArity: minima.MaxArity, MaxTerms: cmp.Or(most, minima.MaxTerms), Options: o})
	if err != nil {
		return nil, err
	}
	sums, total := make([][]minima.Term, len(f.Outputs)), circuit.New(len(f.Inputs))
	for o, terms := range form.Minima {
		sums[o] = slices.DeleteFunc(terms, func(t minima.Term) bool { return len(t.Laws) == 1 })
		direct, _ := form.Circuit.Outputs[o].Split(total.Inputs)
		if folded, _ := sumOf(total, sums[o]).Split(total.Inputs); !direct.Equal(folded) || len(sums[o]) == 0 {
			sums[o] = append(sums[o], minima.Term{Coef: 1, Laws: []linear.Form{direct.Sub(folded)}})
		}
		total.Outputs = append(total.Outputs, sumOf(total, sums[o])) // so the proof is about the very terms returned
	}
	d := form.Derivation().Step(proof.Rewrite{}, &proof.Body{Circuit: total})
	c := proof.Certificate{Functions: [2]proof.Function{f.Plain(), f.WithCircuit(total).Plain()}, Claim: proof.Claim{Bound: d.Bound()}}
	if c.Steps, err = d.Close(); err != nil {
		return nil, err
	}
	if _, err := evidence.Replay(ctx, c); err != nil {
		return nil, err
	}
	return sums, nil
}

func sumOf(c *circuit.Circuit, terms []minima.Term) linear.Form {
	var sum linear.Sum
	for _, t := range terms {
		sum.Add(rat.Int(t.Coef), c.Min(t.Laws...))
	}
	return sum.Form()
}

func rewriteAll(ctx context.Context, f Derived, r wangsun.Rewriter) (*wangsun.Form, error) {
	if f.Piecewise() && !f.HasRegions() {
		r.Domain = f.Domain
		return r.Grid(ctx, f.Func, f.Derivation)
	}
	near, err := Continuous(ctx, f)
	if err != nil {
		return nil, err
	}
	r.Domain = near.Hull()
	e := expression{}
	e.circuit, e.derivation = simplify.Derive(near.Circuit, near.Derivation, r.Domain.Bounds())
	e = e.flattened(true)
	return r.All(ctx, e.circuit, e.derivation)
}
