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

// bounder refutes terms on one box, which the pass has just tightened.
type bounder struct {
	*worker
	box   *box
	whole []interval.Float // the inputs before the tightening; the lines were found on these
	fresh bool             // the pass still has the weights of the lines
}

// combination is a sum of multiples of a term's rows. The term is refuted where that stays below 0.
type combination struct {
	term        int
	rows        []*relax.Row
	multipliers []float64
}

// bound drops the terms that it can refute on a box, and notes what the others lose to each neuron.
func (w *worker) bound(b *box) {
	d := bounder{worker: w, box: b, whole: slices.Clone(b.Ranges[:w.Net.Inputs]), fresh: true}
	w.pass.Tighten(w.terms, &b.Box)
	clear(w.losses)
	highest := math.Inf(-1)
	b.Live = slices.DeleteFunc(b.Live, func(term int) bool {
		refutation, high := d.boundTerm(term)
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

// boundTerm returns a refutation of a term or nil, and a bound on its least atom.
func (d *bounder) boundTerm(term int) (*proof.Refutation, float64) {
	rows, lines := d.constraints(d.box, term)
	least, high := leastLine(lines[:len(rows)-len(d.box.Shared)])
	if !(high < math.MaxFloat64) {
		return nil, math.Inf(1)
	}
	sum := combination{term, rows, make([]float64, len(rows))}
	sum.multipliers[least] = 1
	if d.isCapped(rows[least]) {
		capped := &proof.Refutation{Term: term, Multipliers: exactly(sum.multipliers), Exact: true}
		if d.refutes(capped) {
			return capped, high
		}
	}
	d.chooseMultipliers(&sum, lines)
	refutation := d.byPlainSlopes(sum, lines[least])
	if refutation == nil && d.tunes(d.box) {
		d.fresh = false
		refutation = d.tune(d.box, term, rows, sum.multipliers)
	}
	return refutation, high
}

// leastLine returns the first line with the lowest bound, and that bound.
func leastLine(lines []relax.Line) (least int, high float64) {
	high = math.Inf(1)
	for i, line := range lines {
		if line.High < high {
			least, high = i, line.High
		}
	}
	return least, high
}

// chooseMultipliers finds those that are best for the lines, and notes the point that their sum favours.
func (d *bounder) chooseMultipliers(sum *combination, lines []relax.Line) {
	inputs := d.box.Ranges[:d.Net.Inputs]
	if len(lines) == 1 {
		d.points = append(d.points, corner(lines[0].Slopes, inputs))
		return
	}
	multipliers, x := d.simplex.solve(lines, len(lines)-len(d.box.Shared), d.whole, inputs)
	for i, multiplier := range multipliers {
		multipliers[i] = short(multiplier)
	}
	sum.multipliers = multipliers
	d.points = append(d.points, x)
}

// byPlainSlopes returns a refutation with the slopes that the pass took, or nil. It notes the losses of its bound.
// A single row needs no new bound while the pass still has the weights of its line.
func (d *bounder) byPlainSlopes(sum combination, line relax.Line) *proof.Refutation {
	bound, lane := line.High, line.Lane
	if len(sum.rows) > 1 || !d.fresh || len(d.terms.Lines) > lanes {
		bound, lane = d.boundSum(sum.rows, sum.multipliers), 0
		d.fresh = false
	}
	refutation := &proof.Refutation{Term: sum.term}
	if bound < 0 && !d.Record {
		return refutation
	}
	d.noteLosses(d.box, lane, bound)
	if !(bound < 0 || d.isTie(bound, sum.rows, sum.multipliers)) {
		return nil
	}
	refutation.Multipliers = exactly(sum.multipliers)
	refutation.Slopes = d.plainSlopes(d.box)
	refutation.Exact = bound >= 0
	if !d.refutes(refutation) {
		return nil
	}
	return refutation
}

// refutes tests a refutation as the checker will.
func (d *bounder) refutes(r *proof.Refutation) bool {
	d.fresh = false
	return d.pass.Refutes(d.terms, d.box.Box, *r)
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
