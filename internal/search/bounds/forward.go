package bounds

import (
	"math"
	"slices"

	"github.com/hinge-relu/hinge/internal/check/relax"
	"github.com/hinge-relu/hinge/internal/exact/linear"
)

const lanes = len(relax.Lanes{})

// program evaluates a circuit of relus at a batch of points. The kernel that bounds does that too:
// with the variables in reverse order, each sums what it reads, and passes on only what is positive.
type program struct {
	inputs  int
	steps   []relax.Step // for the outputs and then the gates, last first
	entries []relax.Entry
	biases  []float64 // by step
	outputs int
}

func newProgram(n *relax.Net, outputs []linear.Form) *program {
	p := &program{inputs: n.Inputs, outputs: len(outputs)}
	add := func(row *relax.Row, below float64) {
		p.steps = append(p.steps, relax.Step{Node: len(p.steps), First: len(p.entries), Above: 1, Below: below})
		p.biases = append(p.biases, row.Bias)
		for i, t := range row.Terms {
			p.entries = append(p.entries, relax.Entry{Reader: len(outputs) + n.Vars() - 1 - t.Var, Weight: row.Weights[i]})
		}
		p.entries = append(p.entries, relax.Entry{Reader: math.MaxInt})
	}
	for _, output := range outputs {
		add(relax.NewRow(output, false), 1)
	}
	for i, g := range slices.Backward(n.Gates) {
		row := n.Args[n.Inputs+i]
		if n.Paired {
			row = relax.NewRow(g.Args[1], false)
		}
		add(row, 0)
	}
	return p
}

// machine holds the values of a program at one batch.
type machine struct {
	*program
	sums, values []relax.Lanes
}

func (p *program) machine() *machine {
	size := len(p.steps) + p.inputs
	return &machine{p, make([]relax.Lanes, size), make([]relax.Lanes, size)}
}

// input returns where input k is kept.
func (m *machine) input(k int) *relax.Lanes { return &m.values[len(m.values)-1-k] }

// run evaluates at most one point per lane. Output o is then in values[o].
func (m *machine) run(points [][]float64) {
	for lane, x := range points {
		for k, value := range x {
			m.input(k)[lane] = value
		}
	}
	for i, bias := range m.biases {
		for lane := range m.sums[i] {
			m.sums[i][lane] = bias
		}
	}
	var unused relax.Lanes
	kernel(m.steps, m.entries, len(m.values), m.sums, m.values, &unused)
}

// gradient returns that of an output at one point of the last batch.
func (m *machine) gradient(output, lane int) []float64 {
	slopes := make([]float64, len(m.values))
	slopes[output] = 1
	for i, s := range m.steps {
		if slope := slopes[i]; slope != 0 && (i < m.outputs || m.values[i][lane] > 0) {
			for e := s.First; m.entries[e].Reader < len(slopes); e++ {
				slopes[m.entries[e].Reader] += slope * m.entries[e].Weight
			}
		}
	}
	slices.Reverse(slopes)
	return slopes[:m.inputs]
}
