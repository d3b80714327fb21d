package relax

import (
	"math"
	"slices"

	"github.com/hinge-relu/hinge/internal/check/require"
	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/function/circuit"
	"github.com/hinge-relu/hinge/internal/proof"
)

// Box is a node of a tree. Wherever one of its live terms holds, its
// ranges hold the inputs and the arguments of the gates, and its shared rows hold.
type Box struct {
	Ranges []interval.Float
	Live   []int
	Shared []*Row        // the domain's rows of several variables, and the splits of neurons
	Splits []linear.Form // those splits, over the circuit's variables
}

// Terms is conjunctions of atoms, to be refuted on a domain.
type Terms struct {
	Atoms  []*Row
	Terms  [][]int
	Domain []linear.Form
	Lines  []Line // after Tighten: for the atoms of the live terms, and then the shared rows

	Forms []linear.Form // of the atoms, over the circuit's variables
}

// Line bounds a row from above: by High at the best corner of the box, and by Slopes from there.
type Line struct {
	High   float64
	Slopes []float64
	Lane   int // in which the pass bounded it
}

// NewTerms prepares terms whose atoms test the outputs of a net. It leaves out the atoms that are rows of the domain.
func NewTerms(n *Net, terms [][]proof.Atom, domain []linear.Form) *Terms {
	t, numbers := &Terms{Domain: domain}, map[proof.Atom]int{}
	var rows linear.Set
	for _, row := range domain {
		rows.Add(row)
	}
	for _, term := range terms {
		var atoms []int
		for _, atom := range term {
			if _, given := rows.Find(n.Outputs[atom.Output]); given && !atom.Strict {
				continue
			}
			if _, ok := numbers[atom]; !ok {
				numbers[atom] = len(t.Atoms)
				t.Forms = append(t.Forms, n.Outputs[atom.Output])
				t.Atoms = append(t.Atoms, NewRow(n.Form(n.Outputs[atom.Output]), atom.Strict))
			}
			atoms = append(atoms, numbers[atom])
		}
		t.Terms = append(t.Terms, atoms)
	}
	return t
}

// Root returns the box of the whole domain.
func (t *Terms) Root(n *Net) Box {
	box, others := interval.SplitBounds(n.Inputs, t.Domain)
	root := Box{Ranges: append(box, make(interval.Box, len(n.Gates))...).Outward()}
	for i := range t.Terms {
		root.Live = append(root.Live, i)
	}
	for _, i := range others {
		root.Shared = append(root.Shared, NewRow(t.Domain[i], false))
	}
	return root
}

// Part returns the upper or the lower part of a box that is split at a node: an input at a value, or a gate at 0.
func (p *Pass) Part(b Box, v int, at rat.Rat, upper bool) Box {
	b.Ranges, b.Live = slices.Clone(b.Ranges), slices.Clone(b.Live)
	if upper {
		b.Ranges[v].Lo = max(b.Ranges[v].Lo, at.FloatBelow())
	} else {
		b.Ranges[v].Hi = min(b.Ranges[v].Hi, at.FloatAbove())
	}
	if v < p.Inputs {
		return b
	}
	isTwin := p.IsTwin(v)
	require.That(!isTwin && at.IsZero(), "a gate cannot be split there")
	side := p.Gate(v).Args[1]
	if !upper {
		side = side.Neg()
	}
	b.Shared = append(slices.Clip(b.Shared), NewRow(p.Form(side), false))
	b.Splits = append(slices.Clip(b.Splits), side)
	return b
}

// Tighten bounds the nodes and the atoms on a box. It drops the terms
// that those bounds refute, and shrinks the inputs' ranges to where the others may hold.
func (p *Pass) Tighten(t *Terms, b *Box) {
	p.Propagate(b.Ranges)
	if slices.ContainsFunc(b.Ranges, func(r interval.Float) bool { return r.Lo > r.Hi }) {
		b.Live = nil
		return
	}
	p.findLines(t, b)
	inputs, own := b.Ranges[:p.Inputs], make([]interval.Float, p.Inputs)
	hull := slices.Repeat([]interval.Float{{Lo: math.Inf(1), Hi: math.Inf(-1)}}, p.Inputs)
	b.Live = slices.DeleteFunc(b.Live, func(term int) bool {
		copy(own, inputs)
		for range 3 { // one line's cut lets the others cut deeper
			shrinks := func(i int) bool { return t.Lines[i].shrink(inputs, own) }
			shared := func(l Line) bool { return l.shrink(inputs, own) }
			if slices.ContainsFunc(t.Terms[term], shrinks) || slices.ContainsFunc(t.Lines[len(t.Atoms):], shared) {
				return true
			}
		}
		for k, side := range own {
			hull[k] = interval.Float{Lo: min(hull[k].Lo, side.Lo), Hi: max(hull[k].Hi, side.Hi)}
		}
		return false
	})
	copy(inputs, hull)
}

func (p *Pass) findLines(t *Terms, b *Box) {
	rows := slices.Concat(t.Atoms, b.Shared)
	t.Lines = make([]Line, len(rows))
	var wanted []int
	for _, term := range b.Live {
		wanted = append(wanted, t.Terms[term]...)
	}
	for i := range b.Shared {
		wanted = append(wanted, len(t.Atoms)+i)
	}
	slices.Sort(wanted)
	for batch := range slices.Chunk(slices.Compact(wanted), len(Lanes{})) {
		var own []*Row
		for _, i := range batch {
			own = append(own, rows[i])
		}
		highs := p.Bound(own, len(p.Steps), false)
		for lane, i := range batch {
			t.Lines[i] = Line{highs[lane], make([]float64, p.Inputs), lane}
			for k := range p.Inputs {
				t.Lines[i].Slopes[k] = p.Passed[k][lane]
			}
		}
	}
}

// shrink cuts a part of the line's box down to where the line is not negative. It reports whether nothing is left.
func (l Line) shrink(box, part []interval.Float) (empty bool) {
	lost := 0.0
	for k, slope := range l.Slopes {
		lost += max(slope*(box[k].Hi-part[k].Hi), slope*(box[k].Lo-part[k].Lo))
	}
	room := interval.Up(l.High - float64(lost*(1-interval.Rounding(len(box)))))
	if room < 0 {
		return true
	}
	for k, slope := range l.Slopes {
		if reach := interval.Up(room / math.Abs(slope)); slope > 0 {
			Narrow(&part[k], interval.Down(part[k].Hi-reach), part[k].Hi)
		} else {
			Narrow(&part[k], part[k].Lo, interval.Up(part[k].Lo+reach))
		}
	}
	return false
}

// Refutes reports whether a refutation holds on the box that was last tightened.
func (p *Pass) Refutes(t *Terms, b Box, r proof.Refutation) bool {
	var forms []linear.Form
	strict := false
	for _, i := range t.Terms[r.Term] {
		strict = strict || t.Atoms[i].Strict && !r.Multipliers.Coef(len(forms)).IsZero()
		forms = append(forms, t.Atoms[i].Form)
	}
	for _, row := range b.Shared {
		forms = append(forms, row.Form)
	}
	sum, steps := require.Combination(r.Multipliers, forms), slices.Clone(p.Steps)
	require.Forms(len(p.Gates), r.Slopes)
	for i, s := range steps[p.Inputs:] {
		isTwin := p.IsTwin(s.Node)
		if span := b.Ranges[s.Node]; span.Lo < 0 && span.Hi > 0 && !isTwin {
			slope := r.Slopes.Coef(s.Node - p.Inputs).Float64()
			require.That(0 <= slope && slope <= 1, "a slope is not between 0 and 1")
			steps[p.Inputs+i].Below = slope
			steps[p.Inputs+i].Low = float64(slope*p.Args[s.Node].Bias) - p.allowances[s.Node]
		}
	}
	if r.Exact {
		return p.refutesExactly(t, b, steps, sum, strict)
	}
	defer func(own []Step) { p.Steps = own }(p.Steps)
	p.Steps = steps
	return p.Bound([]*Row{NewRow(sum, false)}, len(steps), false)[0] < 0
}

// refutesExactly substitutes backwards in rationals. It takes only lines through 0, so it fails where a chord is needed.
func (p *Pass) refutesExactly(t *Terms, b Box, steps []Step, sum linear.Form, strict bool) bool {
	for !sum.IsConstant() && sum.Terms[len(sum.Terms)-1].Var >= p.Inputs {
		last := sum.Terms[len(sum.Terms)-1]
		sum, _ = sum.Split(last.Var)
		i, live := slices.BinarySearchFunc(steps, last.Var, func(s Step, v int) int { return s.Node - v })
		isTwin := p.IsTwin(last.Var)
		switch span := b.Ranges[last.Var]; {
		case !live || span.Hi <= 0 && !isTwin:
		case isTwin || span.Lo < 0 && last.Coef.Sign() > 0:
			return false
		case span.Lo >= 0:
			sum = sum.AddScaled(last.Coef, p.Args[last.Var].Form)
		default:
			sum = sum.AddScaled(last.Coef.Mul(rat.FromFloat(steps[i].Below)), p.Args[last.Var].Form)
		}
	}
	box, _ := interval.SplitBounds(p.Inputs, p.Rows(t, b))
	span := box.Range(sum)
	return span.HasHi && (span.Hi.Sign() < 0 || span.Hi.IsZero() && strict)
}

// Rows returns the domain within a box.
func (n *Net) Rows(t *Terms, b Box) []linear.Form {
	rows := slices.Clone(t.Domain)
	for k, side := range b.Ranges[:n.Inputs] {
		if rat.Finite(side.Lo) {
			rows = append(rows, linear.Variable(k).Shift(rat.FromFloat(-side.Lo)))
		}
		if rat.Finite(side.Hi) {
			rows = append(rows, linear.Variable(k).Neg().Shift(rat.FromFloat(side.Hi)))
		}
	}
	return rows
}

// Remainder returns what is left to refute on a box: a circuit without the gates that are decided there, and its terms.
// Each of those starts with the box's splits.
func (n *Net) Remainder(t *Terms, b Box) (*circuit.Circuit, [][]proof.Atom) {
	var terms [][]proof.Atom
	for _, term := range b.Live {
		var atoms []proof.Atom
		for i := range b.Splits {
			atoms = append(atoms, proof.Atom{Output: len(t.Atoms) + i})
		}
		for _, i := range t.Terms[term] {
			atoms = append(atoms, proof.Atom{Output: i, Strict: t.Atoms[i].Strict})
		}
		terms = append(terms, atoms)
	}
	return n.Reduce(b.Ranges, slices.Concat(t.Forms, b.Splits)), terms
}
