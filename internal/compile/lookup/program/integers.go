package program

import (
	"slices"

	"github.com/hinge-relu/hinge/internal/exact/decimal"
	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/intervalops"
	"github.com/hinge-relu/hinge/internal/exact/linearops"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/exact/ratops"
	"github.com/hinge-relu/hinge/internal/fault"
	"github.com/hinge-relu/hinge/internal/function"
	"github.com/hinge-relu/hinge/internal/function/grid"
	"github.com/hinge-relu/hinge/internal/function/splineops"
)

// IntTable is a function of one integer, with a line for each output.
type IntTable struct{ Counts }

// IntGrid is a Grid in integers. Each fraction runs from 0 to 1 << FractionBits. Once they are sorted, their
// differences are weights for the nodes of the simplex, which add up to that, so the weighted sum cannot overflow.
type IntGrid struct {
	Axes         []IntAxis
	FractionBits int
	Outputs      []IntValues
	Wide         bool // the sums take 64 bits rather than 32
}

// IntAxis has one line, which is the fraction.
type IntAxis struct {
	Counts
	Stride int
	Nodes  []uint32 // by segment: its cell times Stride
}

// IntValues is one output of a grid: at each node, Offset plus a value with some Bits after the point.
type IntValues struct {
	Offset int64
	Bits   int
	Values []uint32
}

var errNoIntegers = fault.Inputf("--dtype int32 is for continuous functions of one input, and for grids; " +
	"use float32 for this one")

// VetIntegers refuses, before any work is done, a function that cannot have a program in integers.
func VetIntegers(f *function.Func) error {
	if _, isGrid := f.Body.(function.Grid); !isGrid && len(f.Inputs) != 1 {
		return errNoIntegers
	}
	return nil
}

// fitOutput refuses an output whose counts do not fit.
func (b *builder) fitOutput(o int, counts interval.Exact) error {
	for _, count := range []rat.Rat{counts.Lo, counts.Hi} {
		if intervalops.Contains(Int32s, count) {
			continue
		}
		remedy := "raise --out-step"
		if !intervalops.Bounded(b.box) {
			remedy += ", or bound every input with --domain"
		}
		return fault.Inputf("%s reaches %s, which in steps of %s is too large for an int32; %s",
			b.source.Outputs[o], decimal.Value(count.Mul(b.OutSteps[o])), decimal.Value(b.OutSteps[o]), remedy)
	}
	return nil
}

func (b *builder) intTable() (*IntTable, error) {
	splines := b.form.Splines
	all, err := b.stretches(0, splineops.Knots(splines), func(x rat.Rat) []rat.Rat {
		counts := make([]rat.Rat, len(splines))
		for o, s := range splines {
			counts[o] = s.Eval(x).Div(b.OutSteps[o])
		}
		return counts
	})
	if err != nil {
		return nil, err
	}
	for o := range splines {
		if err := b.fitOutput(o, rangeOf(all, o)); err != nil {
			return nil, err
		}
	}
	counts, _, errs := newCounts(0, all)
	for o, err := range errs {
		b.raise(o, err.FloatAbove())
	}
	return &IntTable{counts}, nil
}

// intGrid returns a grid with sums of 32 bits if that is right to one count, and otherwise with sums of 64.
func (b *builder) intGrid() (*IntGrid, error) {
	const mostFractionBits = 31 // so that a whole cell fits an unsigned number
	exact := b.croppedGrid()
	counts := &grid.Grid{Axes: exact.Axes}
	widest := 0
	for o, values := range exact.Values {
		scaled := make([]rat.Rat, len(values))
		for node, value := range values {
			scaled[node] = value.Div(b.OutSteps[o])
		}
		if err := b.fitOutput(o, hull(scaled)); err != nil {
			return nil, err
		}
		_, width := span(hull(scaled))
		widest = max(widest, width)
		counts.Values = append(counts.Values, scaled)
	}
	changes := changesAcross(counts)
	// With these bits, rounding the fractions costs between a sixteenth and a quarter of a count.
	enough := 1
	for _, byAxis := range changes {
		sum := rat.One
		for _, change := range byAxis {
			sum = sum.Add(change)
		}
		enough = max(enough, sum.Log2()+2)
	}
	for bits := min(enough+1, 32-widest); bits >= max(enough-2, 1); bits-- {
		g, errs, err := b.intGridWith(counts, changes, bits, false)
		if err != nil || slices.Max(errs) <= 1 {
			copy(b.errors, errs)
			return g, err
		}
	}
	g, errs, err := b.intGridWith(counts, changes, min(enough+1, mostFractionBits), true)
	copy(b.errors, errs)
	return g, err
}

func hull(values []rat.Rat) interval.Exact {
	return interval.Between(slices.MinFunc(values, rat.Rat.Cmp), slices.MaxFunc(values, rat.Rat.Cmp))
}

// changesAcross returns, by output and axis, the most that the values change across a cell.
func changesAcross(g *grid.Grid) [][]rat.Rat {
	changes := make([][]rat.Rat, len(g.Values))
	for o, values := range g.Values {
		changes[o] = make([]rat.Rat, len(g.Axes))
		for k, stride := range stridesOf(g) {
			for node, value := range values {
				if (node/stride+1)%len(g.Axes[k]) != 0 {
					changes[o][k] = rat.Max(changes[o][k], values[node+stride].Sub(value).Abs())
				}
			}
		}
	}
	return changes
}

// intGridWith also returns each output's error in counts: that of its values, of the fractions, and of the last shift.
func (b *builder) intGridWith(
	counts *grid.Grid, changes [][]rat.Rat, bits int, wide bool,
) (*IntGrid, []float64, error) {
	g := &IntGrid{FractionBits: bits, Wide: wide}
	var moves []rat.Rat
	for k, stride := range stridesOf(counts) {
		axis, move, err := b.intAxis(k, counts.Axes[k], stride, bits)
		if err != nil {
			return nil, nil, err
		}
		g.Axes = append(g.Axes, axis)
		moves = append(moves, move)
	}
	errs := make([]float64, len(counts.Values))
	for o, values := range counts.Values {
		offset, width := span(hull(values))
		stored := IntValues{Offset: offset, Bits: 32 - width}
		if !wide {
			stored.Bits -= bits
		}
		unit := rat.Pow2(-stored.Bits)
		var err rat.Rat
		for _, value := range values {
			above := value.Sub(rat.Int(offset))
			rounded := ratops.RoundTo(above, unit)
			stored.Values = append(stored.Values, uint32(wrap(rounded.Div(unit))))
			err = rat.Max(err, rounded.Sub(above).Abs())
		}
		for k, move := range moves {
			err = err.Add(move.Mul(changes[o][k]))
		}
		errs[o] = err.Add(rat.New(1, 2)).FloatAbove()
		g.Outputs = append(g.Outputs, stored)
	}
	return g, errs, nil
}

// intAxis returns axis k, and how far its fraction may be off, as a share of a cell.
func (b *builder) intAxis(k int, lines []rat.Rat, stride, bits int) (IntAxis, rat.Rat, error) {
	whole := rat.Pow2(bits)
	cellOf := func(x rat.Rat) int {
		i, onLine := slices.BinarySearchFunc(lines, x, rat.Rat.Cmp)
		if !onLine {
			i--
		}
		return min(max(i, 0), len(lines)-2)
	}
	fraction := func(x rat.Rat) []rat.Rat {
		i := cellOf(x)
		share := x.Sub(lines[i]).Div(lines[i+1].Sub(lines[i]))
		return []rat.Rat{interval.Between(rat.Zero, rat.One).Clamp(share).Mul(whole)}
	}
	coordinate := b.form.Grid.Through[k]
	input, isInput := linearops.AsVariable(coordinate)
	at := func(count int64) rat.Rat { return b.box[input].Clamp(rat.Int(count).Mul(b.InSteps[input])) }
	var all []stretch
	var err error
	switch {
	case isInput:
		all, err = b.stretches(input, lines, fraction)
	case coordinate.IsConstant():
		input = -1
		at = func(int64) rat.Rat { return coordinate.Const }
		all = []stretch{{values: fraction(coordinate.Const), slopes: make([]rat.Rat, 1)}}
	default:
		err = fault.Inputf("--dtype int32 needs a grid whose axes are its inputs; use float32 for this one")
	}
	if err != nil {
		return IntAxis{}, rat.Zero, err
	}
	counts, segments, errs := newCounts(input, all)
	axis := IntAxis{Counts: counts, Stride: stride}
	for _, s := range segments {
		axis.Nodes = append(axis.Nodes, uint32(cellOf(at(s.first))*stride))
	}
	return axis, errs[0].Div(whole), nil
}
