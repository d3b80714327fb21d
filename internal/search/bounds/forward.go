package bounds

import (
	"math"
	"slices"

	"github.com/hinge-relu/hinge/internal/check/relax"
	"github.com/hinge-relu/hinge/internal/exact/linear"
)

const lanes = len(relax.Lanes{})

// program evaluates forms at a batch of points. The kernel that bounds does that too: each step sums what it reads,
// and a gate passes on only what is positive. The kernel goes backwards, so the steps are listed last first.
type program struct {
	steps   []relax.Step
	entries []relax.Entry
	biases  []float64 // by step
}

// add appends a step that puts the value of a row in a place, times below if it is negative.
func (p *program) add(place int, row *relax.Row, below float64) {
	p.steps = append(p.steps, relax.Step{Node: place, First: len(p.entries), Above: 1, Below: below})
	p.biases = append(p.biases, row.Bias)
	for i, t := range row.Terms {
		p.entries = append(p.entries, relax.Entry{Reader: t.Var, Weight: row.Weights[i]})
	}
	p.entries = append(p.entries, relax.Entry{Reader: math.MaxInt})
}

func gateProgram(n *relax.Net) *program {
	rows, size := slices.Clone(n.Args), 0
	for v := n.Inputs; v < len(rows); v++ {
		if n.Paired {
			rows[v] = relax.NewRow(n.Gate(v).Args[1], false)
		}
		size += len(rows[v].Terms) + 1
	}
	p := &program{entries: make([]relax.Entry, 0, size)}
	for v := len(rows) - 1; v >= n.Inputs; v-- {
		p.add(v, rows[v], 0)
	}
	return p
}

// outputProgram puts the outputs after the variables.
func outputProgram(vars int, outputs []linear.Form) *program {
	p := &program{}
	for o, output := range outputs {
		p.add(vars+o, relax.NewRow(output, false), 1)
	}
	return p
}

// machine holds the values of a circuit at one batch.
type machine struct {
	inputs, vars   int
	gates, outputs *program
	sums, values   []relax.Lanes
}

// load makes the machine compute other outputs.
func (m *machine) load(outputs *program) {
	m.outputs = outputs
	if size := m.vars + len(outputs.steps); len(m.values) < size {
		m.sums, m.values = make([]relax.Lanes, size), make([]relax.Lanes, size)
	}
}

// output returns the value of an output at one point of the last batch.
func (m *machine) output(o, lane int) float64 { return m.values[m.vars+o][lane] }

// run evaluates at most one point per lane.
func (m *machine) run(points [][]float64) {
	for lane, x := range points {
		for k, value := range x {
			m.values[k][lane] = value
		}
	}
	for _, p := range []*program{m.gates, m.outputs} {
		for i, bias := range p.biases {
			sum := &m.sums[p.steps[i].Node]
			for lane := range sum {
				sum[lane] = bias
			}
		}
		var unused relax.Lanes
		kernel(p.steps, p.entries, m.vars, m.sums, m.values, &unused)
	}
}

// gradient returns that of an output at the first point of the last batch.
func (m *machine) gradient(output int) []float64 {
	slopes := make([]float64, m.vars)
	passOn := func(p *program, s relax.Step, slope float64) {
		for e := s.First; p.entries[e].Reader < m.vars; e++ {
			slopes[p.entries[e].Reader] += float64(slope * p.entries[e].Weight)
		}
	}
	passOn(m.outputs, m.outputs.steps[output], 1)
	for _, s := range m.gates.steps {
		if slopes[s.Node] != 0 && m.values[s.Node][0] > 0 {
			passOn(m.gates, s, slopes[s.Node])
		}
	}
	return slopes[:m.inputs]
}
