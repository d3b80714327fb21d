package bounds

import (
	"math"
	"slices"

	"github.com/hinge-relu/hinge/internal/check/relax"
	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/proof"
)

// bound drops the terms that it can refute on a box, and notes what the others lose to each neuron.
func (w *worker) bound(b *box) {
	whole := slices.Clone(b.Ranges[:w.Net.Inputs])
	w.pass.Tighten(w.terms, &b.Box)
	clear(w.losses)
	highest := math.Inf(-1)
	fresh := true // the pass still has the weights of the lines
	b.Live = slices.DeleteFunc(b.Live, func(term int) bool {
		refutation, high := w.boundTerm(b, whole, term, &fresh)
		if refutation != nil && b.node != nil {
			b.node.Refutations = append(b.node.Refutations, *refutation)
		} else if refutation == nil {
			highest = max(highest, high)
		}
		return refutation != nil
	})
	if highest < b.high {
		b.high = highest
	}
}

// boundTerm returns a refutation of a term, or else a bound on its least atom. The lines were found on the whole box.
func (w *worker) boundTerm(b *box, whole []interval.Float, term int, fresh *bool) (*proof.Refutation, float64) {
	rows, lines := w.constraints(b, term)
	high, least, atoms := math.Inf(1), 0, len(rows)-len(b.Shared)
	for i, line := range lines[:atoms] {
		if line.High < high {
			high, least = line.High, i
		}
	}
	if !(high < math.MaxFloat64) {
		return nil, math.Inf(1)
	}
	multipliers := make([]float64, len(rows))
	multipliers[least] = 1
	if w.isCapped(rows[least]) {
		*fresh = false
		r := proof.Refutation{Term: term, Multipliers: exactly(multipliers), Exact: true}
		if w.pass.Refutes(w.terms, b.Box, r) {
			return &r, 0
		}
	}
	inputs := b.Ranges[:w.Net.Inputs]
	bound, lane, x := high, lines[least].Lane, corner(lines[least].Slopes, inputs)
	if len(rows) > 1 {
		multipliers, x = w.simplex.solve(lines, atoms, whole, inputs)
		for i, multiplier := range multipliers {
			multipliers[i] = short(multiplier)
		}
	}
	w.points = append(w.points, x)
	if len(rows) > 1 || !*fresh || len(w.terms.Lines) > lanes {
		bound, lane, *fresh = w.boundSum(rows, multipliers), 0, false
	}
	refutation := &proof.Refutation{Term: term}
	if bound < 0 && !w.Record {
		return refutation, bound
	}
	w.noteLosses(b, lane, bound)
	if bound < 0 || w.isTie(bound, rows, multipliers) {
		refutation.Multipliers, refutation.Slopes, refutation.Exact = exactly(multipliers), w.plainSlopes(b), bound >= 0
		if *fresh = false; w.pass.Refutes(w.terms, b.Box, *refutation) {
			return refutation, bound
		}
	}
	if w.tunes(b) {
		*fresh = false
		return w.tune(b, term, rows, multipliers), high
	}
	return nil, high
}

// constraints returns what is at least 0 wherever a term holds on a box, with the lines above that.
func (w *worker) constraints(b *box, term int) (rows []*relax.Row, lines []relax.Line) {
	atoms := w.terms.Terms[term]
	rows = append(pick(w.terms.Atoms, atoms), b.Shared...)
	return rows, append(pick(w.terms.Lines, atoms), w.terms.Lines[len(w.terms.Atoms):]...)
}

func pick[T any](list []T, places []int) []T {
	picked := make([]T, len(places))
	for j, i := range places {
		picked[j] = list[i]
	}
	return picked
}

func corner(slopes []float64, box []interval.Float) []float64 {
	x := make([]float64, len(box))
	for k, side := range box {
		x[k] = side.Lo
		if slopes[k] > 0 {
			x[k] = side.Hi
		}
	}
	return x
}

// short rounds a multiplier to few bits, which keeps a certificate small. What is not a number becomes 0.
func short(x float64) float64 {
	if !(x > interval.Tiny && x < 1/interval.Tiny) {
		return 0
	}
	return math.Float64frombits(math.Float64bits(x) &^ (1<<28 - 1))
}

func exactly(values []float64) (f linear.Form) {
	for i, x := range values {
		if x != 0 {
			f.Terms = append(f.Terms, linear.Term{Var: i, Coef: rat.FromFloat(x)})
		}
	}
	return f
}

// boundSum bounds a combination of rows, in the first lane. The norm and the
// last term also cover the rounding of the combination itself, which is taken in floats.
func (w *worker) boundSum(rows []*relax.Row, multipliers []float64) float64 {
	sum, biases := &relax.Row{}, 0.0
	for i, row := range rows {
		if multipliers[i] == 0 {
			continue
		}
		for j, t := range row.Terms {
			w.dense[t.Var] += float64(multipliers[i] * row.Weights[j])
		}
		sum.Norm += float64(multipliers[i] * row.Norm * (2 + float64(len(rows))/float64(len(w.dense))))
		sum.Bias += float64(multipliers[i] * row.Bias)
		biases += float64(multipliers[i] * math.Abs(row.Bias))
	}
	for v, weight := range w.dense {
		if weight != 0 {
			sum.Terms, sum.Weights = append(sum.Terms, linear.Term{Var: v}), append(sum.Weights, weight)
		}
	}
	clear(w.dense)
	return w.pass.Bound([]*relax.Row{sum}, len(w.pass.Steps), false)[0] + float64(biases*interval.Rounding(len(rows)+2))
}

// isCapped reports whether a strict row is at most 0 just because relus are not negative.
func (w *worker) isCapped(row *relax.Row) bool {
	rises := func(t linear.Term) bool { return t.Var < w.Net.Inputs || t.Coef.Sign() > 0 }
	return row.Strict && row.Const.IsZero() && !slices.ContainsFunc(row.Terms, rises)
}

// isTie reports whether a bound is so small that it may be 0 but for the allowances.
func (w *worker) isTie(bound float64, rows []*relax.Row, multipliers []float64) bool {
	const tie = 0x1p-30
	size := 0.0
	for i, row := range rows {
		size += float64(multipliers[i] * (row.Norm + math.Abs(row.Bias)))
	}
	return bound <= tie*size
}

// plainSlopes returns the slopes that the pass took below the open neurons.
func (w *worker) plainSlopes(b *box) (slopes linear.Form) {
	for _, s := range w.pass.Steps[w.Net.Inputs:] {
		if w.isOpen(b, s.Node) && s.Below == 1 {
			slopes.Terms = append(slopes.Terms, linear.Term{Var: s.Node - w.Net.Inputs, Coef: rat.One})
		}
	}
	return slopes
}

// isOpen reports whether a node is a neuron that could be split.
func (w *worker) isOpen(b *box, v int) bool {
	if r := b.Ranges[v]; !(r.Lo < 0 && r.Hi > 0) {
		return false
	}
	return !w.Net.IsTwin(v)
}

// noteLosses adds what each neuron's relaxation costs a bound, as shares of their sum, so that the largest bound
// counts most.
func (w *worker) noteLosses(b *box, lane int, bound float64) {
	total := interval.Tiny
	for _, s := range w.pass.Steps[w.Net.Inputs:] {
		r, weight := b.Ranges[s.Node], math.Abs(w.pass.Weights[s.Node][lane])
		switch {
		case s.Above == s.Below && (s.Above == 0 || s.Above == 1):
		case r.Lo < 0 && r.Hi > 0:
			w.dense[s.Node] = weight * r.Hi * -r.Lo / (r.Hi - r.Lo)
		default: // a twin whose pair may switch
			w.dense[s.Node] = weight * r.Magnitude() / 2
		}
		total += w.dense[s.Node]
	}
	for v, loss := range w.dense {
		if loss > 0 && bound > 0 {
			w.losses[v] += float64(loss / total * bound)
		}
	}
	clear(w.dense)
}
