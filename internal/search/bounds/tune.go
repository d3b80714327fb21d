package bounds

import (
	"math"
	"slices"

	"github.com/hinge-relu/hinge/internal/check/relax"
	"github.com/hinge-relu/hinge/internal/proof"
)

// tuner lowers the bound on a combination of rows by gradient steps on the
// multipliers and on the slopes below the open neurons, as alpha-beta-CROWN does.
type tuner struct {
	*worker
	box         *box
	rows        []*relax.Row
	steps       []relax.Step
	multipliers []float64
	weights     []float64 // by node, in the combination
	passed      []float64 // by node: the weight on its argument
	args        []float64 // by node: its argument, where the relaxation attains the bound
	values      []float64 // by node: its value there
}

// moment is what Adam's method remembers of one parameter.
type moment struct{ mean, square float64 }

// step returns a move of about unit size against a gradient.
func (m *moment) step(gradient float64, round int) float64 {
	const forgetMean, forgetSquare = 0.3, 0.01
	m.mean += float64(forgetMean * (gradient - m.mean))
	m.square += float64(max(forgetSquare, 1/float64(round+1)) * (float64(gradient*gradient) - m.square))
	if m.square == 0 {
		return 0
	}
	return -m.mean / math.Sqrt(m.square)
}

// tune returns a refutation of a term, or nil. It starts from the given multipliers.
func (w *worker) tune(b *box, term int, rows []*relax.Row, multipliers []float64) *proof.Refutation {
	const rounds = 40
	trial, hope := 8, 3.0 // the last so many rounds, so many times over, must promise to close the gap
	if len(w.free) <= FewInputs {
		trial, hope = 2, 2
	}
	nodes := len(w.dense)
	t := &tuner{worker: w, box: b, rows: rows, steps: slices.Clone(w.pass.Steps), multipliers: multipliers}
	t.weights, t.passed = make([]float64, nodes), make([]float64, nodes)
	t.args, t.values = make([]float64, nodes), make([]float64, nodes)
	slopes, sizes := make([]moment, nodes), make([]moment, len(rows))
	bests := []float64{t.backward()}
	units := t.units()
	for round := 0; round < rounds && bests[round] >= 0; round++ {
		if round >= trial && bests[round] > hope*(bests[round-trial]-bests[round]) {
			break
		}
		t.forward()
		rate := math.Pow(0.93, float64(round))
		t.moveSlopes(slopes, round, 0.6*rate)
		t.moveMultipliers(sizes, units, round, 0.4*rate)
		bests = append(bests, min(t.backward(), bests[round]))
	}
	t.forward()
	w.points = append(w.points, slices.Clone(t.values[:w.Net.Inputs]))
	if !(bests[len(bests)-1] < 0) {
		t.blame()
		return nil
	}
	return t.refutation(term)
}

// backward returns the bound, without the allowances for rounding.
func (t *tuner) backward() (bound float64) {
	clear(t.weights)
	for i, row := range t.rows {
		if times := t.multipliers[i]; times != 0 {
			bound += float64(times * row.Bias)
			for j, term := range row.Terms {
				t.weights[term.Var] += float64(times * row.Weights[j])
			}
		}
	}
	entries, passed := t.pass.Entries, t.passed
	for _, s := range slices.Backward(t.steps) {
		weight := t.weights[s.Node]
		for _, e := range entries[s.First:] {
			if e.Reader >= len(passed) {
				break
			}
			weight += float64(e.Weight * passed[e.Reader])
		}
		slope, offset := line(&s, weight)
		t.weights[s.Node], passed[s.Node] = weight, weight*slope
		bound += float64(weight * offset)
	}
	return bound
}

func line(s *relax.Step, weight float64) (slope, offset float64) {
	if weight > 0 {
		return s.Above, s.High
	}
	return s.Below, s.Low
}

// forward follows the lines that backward took. The gradients of the bound are read off the values.
func (t *tuner) forward() {
	args := t.args
	clear(args)
	for i := range t.steps {
		s := &t.steps[i]
		slope, offset := line(s, t.weights[s.Node])
		value := float64(slope*args[s.Node]) + offset
		t.values[s.Node] = value
		if math.Abs(value) < 0x1p-40 {
			continue
		}
		for _, e := range t.pass.Entries[s.First:] {
			if e.Reader >= len(args) {
				break
			}
			args[e.Reader] += float64(e.Weight * value)
		}
	}
}

func (t *tuner) moveSlopes(moments []moment, round int, rate float64) {
	for i := t.Net.Inputs; i < len(t.steps); i++ {
		s := &t.steps[i]
		if !t.isOpen(t.box, s.Node) {
			continue
		}
		bias := t.Net.Args[s.Node].Bias
		gradient := float64(min(t.weights[s.Node], 0) * (t.args[s.Node] + bias))
		s.Below = min(max(s.Below+float64(rate*moments[s.Node].step(gradient, round)), 0), 1)
		s.Low = s.Below * bias
	}
}

// units returns, by row, a multiplier with which it would matter: for a split, about the weight on a neuron.
func (t *tuner) units() []float64 {
	size := 0.0
	for i, row := range t.rows {
		size += float64(t.multipliers[i] * row.Norm)
	}
	units := make([]float64, len(t.rows))
	splits := len(t.rows) - len(t.box.Splits)
	for i, row := range t.rows {
		switch {
		case i >= splits:
			units[i] = max(math.Abs(t.weights[t.box.neurons[i-splits]]), t.multipliers[i])
		case row.Norm > 0:
			units[i] = size / row.Norm / float64(2*splits)
		}
	}
	return units
}

// moveMultipliers keeps the largest multiplier of an atom as it is, since only their ratios matter.
func (t *tuner) moveMultipliers(moments []moment, units []float64, round int, rate float64) {
	atoms := t.multipliers[:len(t.rows)-len(t.box.Shared)]
	fixed := slices.Index(atoms, slices.Max(atoms))
	for i, row := range t.rows {
		if i == fixed {
			continue
		}
		value := row.Bias
		for j, term := range row.Terms {
			value += float64(row.Weights[j] * t.values[term.Var])
		}
		t.multipliers[i] = max(t.multipliers[i]+float64(rate*units[i]*moments[i].step(value, round)), 0)
	}
}

// blame favours for a split the neurons whose chords the tuned bound pays for. The lines below cost it little.
func (t *tuner) blame() {
	const belowShare = 0.1
	for _, s := range t.steps[t.Net.Inputs:] {
		if t.weights[s.Node] <= 0 {
			t.losses[s.Node] *= belowShare
		}
	}
}

func (t *tuner) refutation(term int) *proof.Refutation {
	slopes := make([]float64, len(t.Net.Gates))
	for _, s := range t.steps[t.Net.Inputs:] {
		if t.isOpen(t.box, s.Node) {
			slopes[s.Node-t.Net.Inputs] = short(s.Below)
		}
	}
	for i, multiplier := range t.multipliers {
		t.multipliers[i] = short(multiplier)
	}
	r := proof.Refutation{Term: term, Multipliers: exactly(t.multipliers), Slopes: exactly(slopes)}
	if !t.pass.Refutes(t.terms, t.box.Box, r) {
		return nil
	}
	return &r
}
