package cases_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/hinge-relu/hinge/internal/check/cases"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/lp"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/function/circuit"
	"github.com/hinge-relu/hinge/internal/proof"
)

// randomForm has numbers that no float holds, or small integers, which make ties.
func randomForm(rng *rand.Rand, vars int, round bool) linear.Form {
	numbers := make([]rat.Rat, vars+1)
	for k := range numbers {
		numbers[k] = rat.New(rng.Int64N(2001)-1000, 777)
		if round {
			numbers[k] = rat.Int(rng.Int64N(3) - 1)
		}
	}
	return linear.FromDense(numbers[:vars], numbers[vars])
}

// randomPair returns a circuit, and one whose numbers differ from its own by about the noise.
func randomPair(rng *rand.Rand, dim int, noise rat.Rat) (pair [2]*circuit.Circuit) {
	pair = [2]*circuit.Circuit{circuit.New(dim), circuit.New(dim)}
	round := rng.IntN(3) == 0
	values := func(n int) (both [2][]linear.Form) {
		for range n {
			f := randomForm(rng, pair[0].Vars(), round)
			both[0] = append(both[0], f)
			both[1] = append(both[1], f.AddScaled(noise, randomForm(rng, pair[0].Vars(), round)))
		}
		return both
	}
	for range rng.IntN(4) {
		op, args, isNeuron := circuit.Op(rng.IntN(2)), values(2+rng.IntN(4)/3), rng.IntN(2) == 0
		for s, c := range pair {
			if isNeuron {
				args[s][0] = linear.Form{}
			}
			c.Gates = append(c.Gates, circuit.Gate{Op: op, Args: args[s]})
		}
	}
	outputs := values(1)
	pair[0].Outputs, pair[1].Outputs = outputs[0], outputs[1]
	return pair
}

// eachPiece visits every way for the gates of c to take an argument within the rows, with the output's law there.
func eachPiece(c *circuit.Circuit, rows, laws []linear.Form, visit func(rows []linear.Form, law linear.Form)) {
	if lp.Maximize(c.Inputs, rows, linear.Form{}).Status == lp.Infeasible {
		return
	}
	if len(laws) == c.Vars() {
		visit(rows, c.Outputs[0].Substitute(laws))
		return
	}
	g := c.Gate(len(laws))
	args := linear.SubstituteAll(g.Args, laws)
	for _, taken := range args {
		part := slices.Clone(rows)
		for _, rival := range args {
			part = append(part, taken.Sub(rival).Scale(g.Op.Sense()))
		}
		eachPiece(c, part, append(slices.Clip(laws), taken), visit)
	}
}

// exactGap returns the largest difference of two circuits on a bounded cell, by a linear program on each piece.
func exactGap(pair [2]*circuit.Circuit, cell []linear.Form) (gap rat.Rat) {
	dim := pair[0].Inputs
	eachPiece(pair[0], cell, linear.Variables(dim), func(rows []linear.Form, f linear.Form) {
		eachPiece(pair[1], rows, linear.Variables(dim), func(rows []linear.Form, g linear.Form) {
			gap = rat.Max(gap, rat.Max(lp.Maximize(dim, rows, f.Sub(g)).Value, lp.Maximize(dim, rows, g.Sub(f)).Value))
		})
	})
	return gap
}

// randomCell returns a box with sides of twice the radius, perhaps far from 0, and perhaps cut through its centre.
func randomCell(rng *rand.Rand, dim int, radius, far rat.Rat) (rows []linear.Form) {
	offsets := make([]linear.Form, dim)
	for k := range offsets {
		offsets[k] = linear.Variable(k).Shift(far.Mul(rat.New(rng.Int64N(7)-3, 3)))
		rows = append(rows, offsets[k].Shift(radius), offsets[k].Neg().Shift(radius))
	}
	for range rng.IntN(3) {
		rows = append(rows, randomForm(rng, dim, true).Linear().Substitute(offsets))
	}
	return rows
}

// scaled returns c with its first gate multiplied by a factor, which those that read the gate divide out again.
func scaled(c *circuit.Circuit, factor rat.Rat) *circuit.Circuit {
	if len(c.Gates) == 0 {
		return c
	}
	values := linear.Variables(c.Vars())
	values[c.Inputs] = values[c.Inputs].Scale(factor.Inv())
	out := circuit.Affine(c.Inputs, linear.SubstituteAll(c.Outputs, values))
	for _, g := range c.Gates {
		out.Gates = append(out.Gates, circuit.Gate{Op: g.Op, Args: linear.SubstituteAll(g.Args, values)})
	}
	for j, a := range out.Gates[0].Args {
		out.Gates[0].Args[j] = a.Scale(factor)
	}
	return out
}

func pick(rng *rand.Rand, exponents ...int) rat.Rat {
	return rat.Pow2(exponents[rng.IntN(len(exponents))])
}

func TestLinearBoundsHoldTheExactGap(t *testing.T) {
	const trials = 240
	tight := 0
	for trial := range trials {
		rng := rand.New(rand.NewPCG(uint64(trial), 2))
		dim := []int{1, 2, 2, 3, 9}[rng.IntN(17)/4]
		pair := randomPair(rng, dim, pick(rng, 0, -8, -50, -70))
		if trial%3 == 1 { // then no relaxation cancels, and a chord is often all the gap that there is
			pair[1] = circuit.Affine(dim, []linear.Form{randomForm(rng, dim, false)})
		}
		rows := randomCell(rng, dim, pick(rng, 0, 0, -4, -60, 60), pick(rng, 0, 0, 0, 40))
		want := exactGap(pair, rows)

		factor := pick(rng, 0, 0, 0, 400, -400, 600, -600, 1060, -1060)
		task := cases.Task{Dim: dim, Domain: rows, Cases: proof.Cases{Bounds: []rat.Rat{want}, Twins: map[int]int{}}}
		task.Bodies = [2]*proof.Body{{Circuit: scaled(pair[0], factor)}, {Circuit: scaled(pair[1], factor)}}
		for i := range pair[1].Gates {
			task.Twins[i] = []int{i, i, rng.IntN(len(pair[0].Gates))}[rng.IntN(3)] // any twins must be sound
		}
		if trial%4 == 0 {
			task.Twins = nil
		}
		w := cases.NewWalker(task)
		holds := func(want rat.Rat) bool {
			gaps, _ := w.Gap()
			if gaps[0] < want.FloatAbove() {
				t.Fatalf("trial %d: the bound %v is below the gap %v", trial, gaps[0], want.Float64())
			}
			return gaps[0] <= want.Float64()*(1+1e-9)
		}
		if holds(want) {
			tight++
		}
		if len(pair[trial%2].Gates) > 0 && trial%5 == 0 { // a split also fixes the argument that the gate takes
			for range w.Split(proof.Case{Kind: proof.OnGate, Side: trial % 2}) {
				if !w.Cell.Empty() {
					holds(exactGap(pair, w.Cell.Rows))
				}
			}
		}
	}
	// Only a bound that is nearly the gap can show a rounding in the wrong direction.
	if tight < trials/10 {
		t.Errorf("only %d of %d bounds are tight", tight, trials)
	}
}
