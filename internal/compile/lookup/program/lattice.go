package program

import (
	"cmp"
	"math/rand/v2"
	"slices"

	"github.com/hinge-relu/hinge/internal/exact/intervalops"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/function/circuit"
)

// Lattice is, for each output, a maximum of laws and minima, whose arguments are laws and maxima, and so on.
// Each of these is a level. The code leaves a level as soon as the rest of it cannot matter, as in an alpha-beta
// search. That gives the very number that computing all of it would, so the error is that of the worst law.
type Lattice struct {
	Laws   []Affine
	Steps  []Step
	Starts []int // by output, its first step; and then the number of steps
	Depth  int   // the most levels that are open at once
}

// Step opens a level and computes its own laws, or closes it. The steps of its inner levels lie between.
type Step struct {
	Closes bool
	Laws   []int
	Exit   int // where to go on if the level that is open after this step is decided: the step that closes it
}

const (
	// fewArguments is the size of a circuit up to which computing all its gates is quicker than following steps.
	fewArguments = 128
	// orderingPoints is how many points at random suggest which arguments to try first.
	orderingPoints = 256
)

// level is a maximum or a minimum.
type level struct {
	laws  []int
	inner []*level // of the other kind
	size  int      // the laws in it, at any depth
}

// expansion multiplies a circuit out.
type expansion struct {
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
	e := &expansion{circuit: c, room: growth * arguments}
	var outputs []*level
	for _, output := range c.Outputs {
		outputs = append(outputs, e.level([]linear.Form{output}, true))
	}
	if e.room < 0 {
		return nil
	}
	l := &Lattice{Starts: []int{0}}
	sizes := b.sizes()
	errs := make([]float64, len(e.laws.Forms))
	for j, law := range e.laws.Forms {
		l.Laws = append(l.Laws, b.affine(law))
		errs[j] = b.formError(law, l.Laws[j], sizes)
	}
	samples := b.sample(l.Laws)
	for o, output := range outputs {
		output.order(samples, 1)
		l.add(output, 1)
		l.Steps[len(l.Steps)-1].Exit = len(l.Steps)
		l.Starts = append(l.Starts, len(l.Steps))
		for _, step := range l.Steps[l.Starts[o]:] {
			for _, j := range step.Laws {
				b.raise(o, errs[j])
			}
		}
	}
	return l
}

// level returns the maximum or the minimum of some values. It stops short if it runs out of room.
func (e *expansion) level(values []linear.Form, isMax bool) *level {
	l := &level{}
	for queue := slices.Clone(values); len(queue) > 0 && e.room >= 0; queue = queue[1:] {
		e.room -= max(len(queue[0].Terms)-e.circuit.Inputs, 1)
		switch args, opensAsMax := e.circuit.Open(queue[0]); {
		case args == nil:
			law, _ := e.laws.Add(queue[0])
			l.laws = append(l.laws, law)
			l.size++
		case opensAsMax == isMax:
			queue = append(queue, args...)
		default:
			inner := e.level(args, !isMax)
			l.inner = append(l.inner, inner)
			l.size += inner.size
		}
	}
	return l
}

// sample returns the values of some laws at points in the box, the same on every run.
func (b *builder) sample(laws []Affine) [][]float64 {
	random := rand.New(rand.NewPCG(1, 1))
	box := b.box.Outward()
	values := make([][]float64, len(laws))
	x := make([]float64, len(box))
	for range orderingPoints {
		for k, side := range box {
			x[k] = 2*float64(random.Float64()) - 1
			if b.box[k].Bounded() {
				middle, radius := intervalops.Ball(side)
				x[k] = middle + float64(radius*x[k])
			}
		}
		for j, law := range laws {
			value := law.Const
			for _, t := range law.Terms {
				value += float64(t.Coef * x[t.Var]) // unfused, so that every processor writes the same code
			}
			values[j] = append(values[j], value)
		}
	}
	return values
}

// order puts first the arguments that win most often for their size, since an early winner lets the search skip
// the most. The sense is 1 for a maximum and -1 for a minimum. It returns the level's values at the sample.
func (l *level) order(samples [][]float64, sense float64) []float64 {
	var arguments [][]float64
	for _, j := range l.laws {
		arguments = append(arguments, samples[j])
	}
	for _, inner := range l.inner {
		arguments = append(arguments, inner.order(samples, -sense))
	}
	values := make([]float64, orderingPoints)
	wins := make([]int, len(arguments))
	for p := range values {
		best := 0
		for i, argument := range arguments {
			if sense*argument[p] > sense*arguments[best][p] {
				best = i
			}
		}
		values[p] = arguments[best][p]
		wins[best]++
	}
	lawWins, innerWins := map[int]int{}, map[*level]int{}
	for i, j := range l.laws {
		lawWins[j] += wins[i]
	}
	for i, inner := range l.inner {
		innerWins[inner] = wins[len(l.laws)+i]
	}
	slices.SortStableFunc(l.laws, func(a, b int) int { return lawWins[b] - lawWins[a] })
	slices.SortStableFunc(l.inner, func(a, b *level) int {
		return cmp.Or(innerWins[b]*a.size-innerWins[a]*b.size, a.size-b.size)
	})
	return values
}

// add adds the steps of a level. The Exit of the last is for the level around it to set.
func (l *Lattice) add(own *level, depth int) {
	l.Depth = max(l.Depth, depth)
	deciding := []int{len(l.Steps)}
	l.Steps = append(l.Steps, Step{Laws: own.laws})
	for _, inner := range own.inner {
		l.add(inner, depth+1)
		deciding = append(deciding, len(l.Steps)-1)
	}
	for _, step := range deciding {
		l.Steps[step].Exit = len(l.Steps)
	}
	l.Steps = append(l.Steps, Step{Closes: true})
}
