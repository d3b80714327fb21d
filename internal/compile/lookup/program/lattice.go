package program

import (
	"slices"

	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/function/circuit"
)

// Lattice is, for each output, a maximum of laws and minima, whose arguments are laws and maxima, and so on.
// The code leaves a maximum or minimum as soon as the rest of it cannot matter, as in an alpha-beta search.
// That gives the very number that computing all of it would, so the error is that of the worst law.
type Lattice struct {
	Laws   []Affine
	Steps  []Step
	Starts []int // by output, its first step; and then the number of steps
	Depth  int   // the most maxima and minima that are open at once
}

// Step computes a law, or opens or closes a maximum or minimum. An output's outermost maximum is open already.
type Step struct {
	Law  int // or Open, or Close
	Exit int // where to go on if the maximum or minimum that this step adds to is decided: the step that closes it
}

// The steps that compute no law.
const (
	Open  = -1
	Close = -2
)

// fewArguments is the size of a circuit up to which computing all its gates is quicker than following steps.
const fewArguments = 128

// latticeBuilder multiplies a circuit out.
type latticeBuilder struct {
	*Lattice
	circuit *circuit.Circuit
	laws    linear.Set
	room    int // the values that may still be opened
}

// lattice returns a continuous circuit as a lattice, or nil if it is small, or has sums of gates that multiply out.
func (b *builder) lattice(c *circuit.Circuit) *Lattice {
	const growth = 4 // a gate that several others read is written out for each
	arguments := 0
	for _, gate := range c.Gates {
		arguments += len(gate.Args)
	}
	if arguments <= fewArguments {
		return nil
	}
	l := &latticeBuilder{Lattice: &Lattice{Starts: []int{0}}, circuit: c, room: growth * arguments}
	for _, output := range c.Outputs {
		if !l.add([]linear.Form{output}, 1) {
			return nil
		}
		l.Starts = append(l.Starts, len(l.Steps))
	}
	sizes := b.sizes()
	errs := make([]float64, len(l.laws.Forms))
	for j, law := range l.laws.Forms {
		l.Laws = append(l.Laws, b.affine(law))
		errs[j] = b.formError(law, l.Laws[j], sizes)
	}
	for o := range c.Outputs {
		for _, step := range l.Steps[l.Starts[o]:l.Starts[o+1]] {
			if step.Law >= 0 {
				b.raise(o, errs[step.Law])
			}
		}
	}
	return l.Lattice
}

// add adds the steps within a maximum of values at an odd depth, or a minimum at an even one, if there is room.
// Laws go first, as one of them may decide it cheaply.
func (l *latticeBuilder) add(values []linear.Form, depth int) bool {
	l.Depth = max(l.Depth, depth)
	var members []int // the steps that add to it
	var inner [][]linear.Form
	for queue := slices.Clone(values); len(queue) > 0; queue = queue[1:] {
		l.room -= max(len(queue[0].Terms)-l.circuit.Inputs, 1)
		if l.room < 0 {
			return false
		}
		switch args, isMax := l.circuit.Open(queue[0]); {
		case args == nil:
			law, _ := l.laws.Add(queue[0])
			members = append(members, len(l.Steps))
			l.Steps = append(l.Steps, Step{Law: law})
		case isMax == (depth%2 == 1):
			queue = append(queue, args...)
		default:
			inner = append(inner, args)
		}
	}
	for _, args := range inner {
		l.Steps = append(l.Steps, Step{Law: Open})
		if !l.add(args, depth+1) {
			return false
		}
		members = append(members, len(l.Steps))
		l.Steps = append(l.Steps, Step{Law: Close})
	}
	for _, member := range members {
		l.Steps[member].Exit = len(l.Steps)
	}
	return true
}
