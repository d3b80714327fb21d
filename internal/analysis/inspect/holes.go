package inspect

import (
	"slices"

	"github.com/hinge-relu/hinge/internal/analysis/witness"
	"github.com/hinge-relu/hinge/internal/compile"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/linearops"
	"github.com/hinge-relu/hinge/internal/exact/lp"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/function"
	"github.com/hinge-relu/hinge/internal/function/circuit"
	"github.com/hinge-relu/hinge/internal/search/cells"
)

// surveyHoles completes the survey of a union of regions. From one side of a hole to the other, the function may
// be steeper than on any region, or fall though it rises on each. That is ruled out if it has a continuous
// extension to a convex set with no new slopes. Otherwise every two regions are compared.
func (in *inspector) surveyHoles(s *surveyor, o int) error {
	extension, err := compile.Continuous(in.ctx, compile.AsRead(in.ctx, in.Select([]int{o})))
	if err == nil {
		err = s.noteDeviation(extension.Derivation())
	}
	switch {
	case err == nil && !extension.Derivation().Bound().IsZero():
		return in.surveyNearby(s, extension)
	case err == nil:
		s.Complete, err = in.hasNoNewSlope(s, extension)
	case in.uncompiled && isBadInput(err):
		err = nil
	}
	if err != nil {
		return err
	}
	parts := slices.Collect(in.Parts(in.Domain))
	if !s.Complete {
		s.Complete, err = in.comparePairs(s, o, parts)
		if err != nil {
			return err
		}
	}
	if err := in.confirmCurvature(s, o, up, parts); err != nil {
		return err
	}
	return in.confirmCurvature(s, o, down, parts)
}

// surveyNearby completes the survey of rounded regions, whose jumps would defeat every fact about slopes
// and curvature. Those are taken from a continuous function near them instead.
func (in *inspector) surveyNearby(s *surveyor, near *compile.Nearby) error {
	proved := curvatureByRules(near.Circuit, 0)
	for _, sense := range senses {
		curvature := s.curvature(sense)
		if proved.in(sense) {
			curvature.Witness = nil // it showed only the jump
		}
		curvature.Known = proved.in(sense) || curvature.Witness != nil
	}
	if _, isLattice := latticeLaws(near.Circuit); isLattice && s.curvatureKnown() {
		complete, err := in.hasNoNewSlope(s, near)
		if complete || err != nil {
			s.Complete = complete
			return err
		}
	}
	f := function.New(in.Inputs, in.Outputs[:1], function.Circuit{Circuit: near.Circuit})
	profiles, err := Inspect(in.ctx, f.On(near.Hull()), in.options)
	if err != nil {
		return err
	}
	nearby := profiles[0]
	s.Complete = nearby.Complete
	s.Lipschitz, s.Steepest = nearby.Lipschitz, nearby.Steepest
	s.Rises, s.Falls = nearby.Rises, nearby.Falls
	s.Convex, s.Concave = nearby.Convex, nearby.Concave
	return nil
}

// hasNoNewSlope reports whether the survey has seen every slope that an extension has on its hull.
func (in *inspector) hasNoNewSlope(s *surveyor, extension *compile.Nearby) (bool, error) {
	hull := extension.Hull()
	free := directionsOf(hull)
	newTrend := func(t linear.Term) bool { return free.hasAxis(t.Var) && !s.pairs(t.Coef.Sign())[t.Var].Found() }
	isNew := func(law linear.Form) bool {
		return s.Lipschitz.Less(free.steepness(law)) || slices.ContainsFunc(law.Terms, newTrend)
	}
	if laws, ok := latticeLaws(extension.Circuit); ok {
		return !slices.ContainsFunc(laws, isNew), nil
	}
	x, err := cells.New(extension.Circuit, hull)
	if err != nil {
		return false, err
	}
	found := false
	_, err = x.Visit(in.ctx, cells.Options{Threads: 1}, func(c *cells.Cell) error {
		found = found || isNew(c.Law(0))
		return nil
	})
	return !found && err == nil, err
}

// latticeLaws returns the laws among which c chooses, if all it does is take maxima and minima.
func latticeLaws(c *circuit.Circuit) (laws []linear.Form, ok bool) {
	forms := slices.Clone(c.Outputs)
	for _, g := range c.Gates {
		forms = append(forms, g.Args...)
	}
	for _, f := range forms {
		_, gates := f.Split(c.Inputs)
		if gates.IsConstant() {
			laws = append(laws, f)
		} else if _, isGate := linearops.AsVariable(f); !isGate {
			return nil, false
		}
	}
	return laws, true
}

// comparePairs notes the slopes from each region to each other, and reports whether they have a bound.
func (in *inspector) comparePairs(s *surveyor, o int, parts []function.Part) (bounded bool, err error) {
	bounded = true
	for _, a := range parts {
		for _, b := range parts {
			from := cell{shape: a.Shape, law: a.Circuit.Outputs[o]}
			to := cell{shape: b.Shape, law: b.Circuit.Outputs[o]}
			if !s.noteSteepness(from, to) {
				bounded = false
			}
			s.noteTrends(from, to)
			if err := in.ctx.Err(); err != nil {
				return false, err
			}
		}
	}
	return bounded, nil
}

// noteSteepness notes the steepest rise from a point of one cell to a point of another. It has
// no bound if the two run side by side for ever while their laws move apart.
//
// The Charnes-Cooper transformation makes that ratio linear: the points are x/w and y/w,
// with w chosen so that x and y are at most 1 apart.
func (s *surveyor) noteSteepness(from, to cell) (bounded bool) {
	dim := from.shape.Dim
	variables := linear.Variables(2*dim + 1)
	x, y, w := variables[:dim], variables[dim:2*dim], variables[2*dim]
	homogeneous := func(form linear.Form, point []linear.Form) linear.Form {
		return form.Linear().Substitute(point).AddScaled(form.Const, w)
	}
	rows := []linear.Form{w}
	for _, row := range from.shape.Rows {
		rows = append(rows, homogeneous(row, x))
	}
	for _, row := range to.shape.Rows {
		rows = append(rows, homogeneous(row, y))
	}
	for k := range dim {
		rows = append(rows, x[k].Sub(y[k]).Shift(rat.One), y[k].Sub(x[k]).Shift(rat.One))
	}
	r := lp.Maximize(len(variables), rows, homogeneous(to.law, y).Sub(homogeneous(from.law, x)))
	if r.Status != lp.Optimal {
		return false
	}
	if s.Lipschitz.Less(r.Value) {
		s.Lipschitz = r.Value
		s.Steepest = from.shape.Inside() // for a slope that is only approached far away
		if r.Point[2*dim].Sign() > 0 {
			s.Steepest = witness.Scaled(r.Point[:dim], r.Point[2*dim].Inv())
		}
	}
	return true
}

// noteTrends notes the rises and falls from a point of one cell to a point of another that is further along one input.
func (s *surveyor) noteTrends(from, to cell) {
	dim := from.shape.Dim
	for k := range dim {
		end := linear.Variables(dim) // the start, with one more variable in place of input k
		end[k] = linear.Variable(dim)
		steps := to.shape.Preimage(dim+1, end)
		steps.Rows = slices.Concat(from.shape.Rows, steps.Rows)
		length := end[k].Sub(linear.Variable(k))
		rise := to.law.Substitute(end).Sub(from.law)
		for _, sense := range senses {
			if s.pairs(sense)[k].Found() {
				continue
			}
			if step, ok := steps.Strictly([]linear.Form{length, rise.Scale(rat.Int(int64(sense)))}); ok {
				s.pairs(sense)[k] = Pair{step[:dim], linearops.EvalAll(end, step)}
			}
		}
	}
}
