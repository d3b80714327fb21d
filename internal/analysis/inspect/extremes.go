package inspect

import (
	"context"
	"math"
	"slices"

	"github.com/hinge-relu/hinge/internal/analysis/witness"
	"github.com/hinge-relu/hinge/internal/exact/intervalops"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/lp"
	"github.com/hinge-relu/hinge/internal/exact/polytope"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/function"
	"github.com/hinge-relu/hinge/internal/function/circuit"
	"github.com/hinge-relu/hinge/internal/function/circuitops"
	"github.com/hinge-relu/hinge/internal/search/cells"
	"github.com/hinge-relu/hinge/internal/search/extremum"
)

// newSearch returns one for values of sense times output o above a floor.
func (in *inspector) newSearch(o, sense int, floor rat.Rat) *extremum.Search {
	f := in.Func
	if in.gates != nil {
		f = f.With(function.Circuit{Circuit: in.gates})
	}
	return &extremum.Search{
		F:       f.Select([]int{o}),
		Signs:   []int{sense},
		Goal:    cells.Goal{Floor: floor},
		Options: in.options,
	}
}

// maximize runs such a search, and keeps the bound that it proves.
func (in *inspector) maximize(ctx context.Context, o, sense int, s *extremum.Search) (extremum.Peak, error) {
	err := s.Run(ctx)
	e := in.profiles[o].extreme(sense)
	e.Bound = float64(sense) * min(s.Ceiling, float64(sense)*e.Bound)
	return s.Best, err
}

// boundRange tightens the bounds on output o, in case there is no time to find its extremes. It searches for
// a value that is far out of reach, and such a search ends as soon as it has bounded the whole domain.
func (in *inspector) boundRange(o int) error {
	const (
		inReach    = 0x1p200 // more than any function in practice takes
		outOfReach = 400     // as a power of 2: far beyond that, yet well within a float64
	)
	if !intervalops.Bounded(in.sampler.Box) {
		return nil
	}
	for _, sense := range senses {
		e := in.profiles[o].extreme(sense)
		if !e.Known && math.Abs(e.Bound) < inReach {
			s := in.newSearch(o, sense, rat.Pow2(outOfReach))
			s.CellsOnly = true
			if _, err := in.maximize(in.ctx, o, sense, s); err != nil {
				return err
			}
		}
	}
	return nil
}

// extremeSearch returns the search for an extreme of output o.
func (in *inspector) extremeSearch(o, sense int) search {
	sampled := signed(sense, in.profiles[o].extreme(sense).Value) // a second attempt starts where the first did
	s := in.newSearch(o, sense, sampled)
	run := func(ctx context.Context) (err error) {
		var best extremum.Peak
		if c, ok := in.smallConcave(o, sense); ok {
			best, err = maximizeConcave(ctx, c, in.Domain)
		} else {
			best, err = in.maximize(ctx, o, sense, s)
		}
		e := in.profiles[o].extreme(sense)
		e.Known = err == nil
		if best.Point != nil && (e.Known || best.Ray != nil || signed(sense, e.Value).Less(best.Value)) {
			e.Value, e.Point = signed(sense, best.Value), best.Point
			e.Ray = witness.Normalize(best.Ray)
		}
		if e.Known && e.Ray == nil {
			e.Point = in.shortPointWith(o, e.Value, e.Point)
		}
		return err
	}
	return search{run: run, resumes: s.Resumes, weight: func() float64 { return in.urgency(o, sense) }}
}

// urgency returns how much time the search for an extreme deserves, up to 1. Of the two for an output, the one
// with the looser bound gets more. The first output, which is mostly the one of interest, gets the most.
func (in *inspector) urgency(o, sense int) float64 {
	const least = 0.1
	doubt := func(sense int) float64 {
		e := in.profiles[o].extreme(sense)
		return min(math.Abs(e.Bound-e.Value.Approx()), math.MaxFloat64)
	}
	share := 1.0
	if own, other := doubt(sense), doubt(-sense); own < other && !in.profiles[o].extreme(-sense).Known {
		share = max(own/other, least)
	}
	return share / math.Pow(float64(o+1), 3)
}

// smallConcave returns a circuit for sense times output o, if the rules show that this is concave,
// and a linear program is likely to find its maximum sooner than a search.
func (in *inspector) smallConcave(o, sense int) (c *circuit.Circuit, ok bool) {
	const (
		fewestInputs = 5      // with fewer, the cells are few enough for the search
		mostEntries  = 40_000 // of the program's table; with weights of 7 digits, this size takes some seconds
	)
	if in.gates == nil || len(in.Inputs) < fewestInputs || !curvatureByRules(in.gates, o).in(-sense) {
		return nil, false
	}
	c = in.gates.WithOutputs(in.gates.Outputs[o].Scale(rat.Int(int64(sense)))).Prune()
	rows := 0
	for _, g := range c.Gates {
		rows += len(g.Args)
	}
	return c, rows*c.Vars() <= mostEntries
}

// maximizeConcave maximizes a circuit that is concave by the rules, as one linear program. Each gate is a variable
// that is at least the arguments of its maximum, or at most those of its minimum. The objective gains nothing if
// a gate moves further from its arguments, so the optimum is that of the circuit.
func maximizeConcave(ctx context.Context, c *circuit.Circuit, domain polytope.Polyhedron) (extremum.Peak, error) {
	rows := slices.Clone(domain.Rows)
	for i, g := range c.Gates {
		for _, arg := range g.Args {
			rows = append(rows, linear.Variable(c.Inputs+i).Sub(arg).Scale(g.Op.Sense()))
		}
	}
	r, err := lp.MaximizeContext(ctx, c.Vars(), rows, c.Outputs[0])
	if err != nil {
		return extremum.Peak{}, err
	}
	x := slices.Clip(r.Point[:c.Inputs])
	peak := extremum.Peak{Value: circuitops.Eval(c, x)[0], Point: x}
	if r.Status == lp.Unbounded {
		peak.Ray = r.Ray[:c.Inputs]
	}
	return peak, nil
}

// shortPointWith returns a short point at which output o has the same value as at x.
func (in *inspector) shortPointWith(o int, value rat.Rat, x []rat.Rat) []rat.Rat {
	plainly := value.Abs().Add(rat.One).Mul(rat.Pow2(-30)) // an estimate is hardly ever off by this much
	return witness.Shorten(in.ctx, x, in.sampler.Box, func(x []rat.Rat) bool {
		estimate := in.sampler.Estimate(in.Func, x)
		if estimate != nil && plainly.Less(estimate[o].Sub(value).Abs()) {
			return false
		}
		y := witness.ValueAt(in.Func, x)
		return y != nil && y[o].Equal(value)
	})
}
