package relax_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/hinge-relu/hinge/internal/check/relax"
	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/linearops"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/exact/ratops"
	"github.com/hinge-relu/hinge/internal/function/circuit"
	"github.com/hinge-relu/hinge/internal/function/circuitops"
	"github.com/hinge-relu/hinge/internal/proof"
)

// trial is a random circuit of relus, and a point at which the first term holds, mostly with no margin.
type trial struct {
	*rand.Rand
	exponent int // numbers range from 10^-exponent to 10^exponent
	circuit  *circuit.Circuit
	twins    map[int]int
	domain   []linear.Form
	terms    [][]proof.Atom
	point    []rat.Rat
}

func (r *trial) number() rat.Rat {
	x := rat.New(int64(r.IntN(19)-9), int64(1+r.IntN(7)))
	scale := ratops.Pow(rat.Int(10), r.IntN(r.exponent+1))
	if r.IntN(2) == 0 {
		return x.Div(scale)
	}
	return x.Mul(scale)
}

// slack is 0 half the time, since a bound that is too tight shows only where it is reached.
func (r *trial) slack() rat.Rat { return r.number().Abs().Mul(rat.Int(int64(r.IntN(2)))) }

func (r *trial) form(vars int) (f linear.Form) {
	for range 1 + r.IntN(3) {
		f = f.AddScaled(r.number(), linear.Variable(r.IntN(vars)))
	}
	return f
}

// holding returns a random form of so many variables that is not negative at the point.
func (r *trial) holding(vars int) linear.Form {
	f := r.form(vars)
	return f.Shift(r.slack().Sub(f.Eval(circuitops.Values(r.circuit, r.point))))
}

func newTrial(seed uint64) *trial {
	r := &trial{Rand: rand.New(rand.NewPCG(seed, 1)), twins: map[int]int{}}
	r.exponent = []int{0, 0, 3, 30, 30, 120}[seed%6] // products of the last overflow and underflow
	r.circuit = circuit.New(1 + r.IntN(3))
	for k := range r.circuit.Inputs {
		r.point = append(r.point, r.number())
		offset := linear.Variable(k).Shift(r.point[k].Neg())
		r.domain = append(r.domain, offset.Shift(r.slack()), offset.Neg().Shift(r.slack()))
	}
	if r.IntN(2) == 0 {
		r.domain = append(r.domain, r.holding(r.circuit.Inputs))
	}
	for i := range 1 + r.IntN(8) {
		r.addGate(i)
	}
	for range 2 {
		var term []proof.Atom
		for range 1 + r.IntN(2) {
			term = append(term, proof.Atom{Output: len(r.circuit.Outputs)})
			r.circuit.Outputs = append(r.circuit.Outputs, r.holding(r.circuit.Vars()))
		}
		r.terms = append(r.terms, term)
	}
	last := &r.circuit.Outputs[len(r.circuit.Outputs)-1]
	*last = last.Shift(r.number()) // the second term may fail
	return r
}

func (r *trial) addGate(i int) {
	argument := r.form(r.circuit.Vars()).Shift(r.number())
	if r.IntN(3) == 0 { // it bends at or near the point
		argument = r.holding(r.circuit.Vars()).Scale(r.number())
	}
	twin := r.IntN(i + 1)
	if _, chained := r.twins[twin]; twin < i && !chained && r.IntN(2) == 0 {
		r.twins[i] = twin
		argument = r.circuit.Gates[twin].Args[1].AddScaled(rat.New(1, 64), argument)
	}
	r.circuit.Neuron(argument)
}

func contains(r interval.Float, x rat.Rat) bool {
	aboveLo := math.IsInf(r.Lo, -1) || rat.Finite(r.Lo) && !x.Less(rat.FromFloat(r.Lo))
	belowHi := math.IsInf(r.Hi, 1) || rat.Finite(r.Hi) && !rat.FromFloat(r.Hi).Less(x)
	return aboveLo && belowHi
}

// arguments returns what the ranges of a box must hold at the point.
func (r *trial) arguments() []rat.Rat {
	values, all := circuitops.Values(r.circuit, r.point), slices.Clone(r.point)
	for i, g := range r.circuit.Gates {
		argument := g.Args[1]
		if twin, ok := r.twins[i]; ok {
			argument = argument.Sub(r.circuit.Gates[twin].Args[1])
		}
		all = append(all, argument.Eval(values))
	}
	return all
}

func (r *trial) refutation(rows int) (refutation proof.Refutation) {
	for i := range rows {
		refutation.Multipliers = refutation.Multipliers.AddScaled(r.slack(), linear.Variable(i))
	}
	for i := range r.circuit.Gates {
		refutation.Slopes = refutation.Slopes.AddScaled(rat.New(int64(r.IntN(4)), 3), linear.Variable(i))
	}
	refutation.Exact = r.IntN(2) == 0
	return refutation
}

// descend follows random splits towards the point. It returns whether the second term was refuted on the way.
func (r *trial) descend(t *testing.T, seed uint64) bool {
	const levels = 5
	net := relax.NewNet(r.circuit, r.twins)
	terms, pass := relax.NewTerms(net, r.terms, r.domain), relax.NewPass(net, relax.Plain)
	box, arguments := terms.Root(net), r.arguments()
	for range levels {
		pass.Tighten(terms, &box)
		if !slices.Contains(box.Live, 0) || pass.Refutes(terms, box, r.refutation(len(terms.Terms[0])+len(box.Shared))) {
			t.Fatalf("seed %d: a term that holds at %v is refuted", seed, r.point)
		}
		for v, x := range arguments {
			if !contains(box.Ranges[v], x) {
				t.Fatalf("seed %d: node %d has the range %v, which lacks %v", seed, v, box.Ranges[v], x)
			}
		}
		left, _ := net.Remainder(terms, box)
		want := linearops.EvalAll(slices.Concat(terms.Forms, box.Splits), circuitops.Values(r.circuit, r.point))
		if !slices.EqualFunc(linearops.EvalAll(left.Outputs, circuitops.Values(left, r.point)), want, rat.Rat.Equal) {
			t.Fatalf("seed %d: the remainder has other values", seed)
		}
		v, at := r.IntN(len(arguments)), rat.Zero
		if net.IsTwin(v) {
			continue
		}
		if v < net.Inputs {
			at = arguments[v].Add(r.slack().Mul(r.number()))
		}
		box = pass.Part(box, v, at, arguments[v].Cmp(at) >= r.IntN(2))
	}
	return !slices.Contains(box.Live, 1)
}

func TestNoPointIsLost(t *testing.T) {
	const trials = 600
	refuted := 0
	for seed := range uint64(trials) {
		if newTrial(seed).descend(t, seed) {
			refuted++
		}
	}
	if refuted < trials/20 {
		t.Errorf("only %d terms were refuted, so the bounds say next to nothing", refuted)
	}
}
