package prove_test

import (
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/hinge-relu/hinge/internal/analysis/prove"
	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/polytope"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/function"
	"github.com/hinge-relu/hinge/internal/function/circuit"
	"github.com/hinge-relu/hinge/internal/function/network"
	"github.com/hinge-relu/hinge/internal/proof"
	"github.com/hinge-relu/hinge/internal/search/cells"
)

// randomNetwork has short weights, so that ties are common, and lives on [-1, 1] in each input.
func randomNetwork(random *rand.Rand, widths ...int) *function.Func {
	n := &network.Network{Inputs: make([]string, widths[0]), Outputs: make([]string, widths[len(widths)-1])}
	for l, width := range widths[1:] {
		layer := make(network.Layer, width)
		for i := range layer {
			weights := make([]rat.Rat, widths[l])
			for k := range weights {
				weights[k] = rat.New(random.Int64N(9)-4, 4)
			}
			layer[i] = linear.FromDense(weights, rat.New(random.Int64N(5)-2, 3))
		}
		n.Layers = append(n.Layers, layer)
	}
	n.Domain = polytope.FromBox(slices.Repeat(interval.Box{interval.Between(rat.One.Neg(), rat.One)}, widths[0]))
	return function.FromNetwork(n)
}

// reaches is the case that every output is at least a level, or above it, where the rows hold.
func reaches(f *function.Func, level rat.Rat, strict bool, rows ...linear.Form) *proof.Property {
	p := &proof.Property{Circuit: circuit.Affine(len(f.Inputs)+len(f.Outputs), slices.Clone(rows)), Terms: [][]proof.Atom{nil}}
	for o := range f.Outputs {
		p.Circuit.Outputs = append(p.Circuit.Outputs, linear.Variable(len(f.Inputs)+o).Shift(level.Neg()))
	}
	for i := range p.Circuit.Outputs {
		p.Terms[0] = append(p.Terms[0], proof.Atom{Output: i, Strict: strict && i >= len(rows)})
	}
	return p
}

// summit finds the largest value of the least output by listing cells, which shares nothing with the bounds.
func summit(t *testing.T, f *function.Func, rows ...linear.Form) rat.Rat {
	t.Helper()
	c := f.AsCircuit()
	least := c.WithOutputs()
	least.Outputs = []linear.Form{least.Min(c.Outputs...)}
	x, err := cells.New(least, f.Domain.With(rows...))
	if err != nil {
		t.Fatal(err)
	}
	peak, _, err := x.Maximize(t.Context(), cells.Options{Threads: 1}, cells.Goal{Floor: rat.Int(-1e9)})
	if err != nil {
		t.Fatal(err)
	}
	return peak.Value
}

func decide(t *testing.T, f *function.Func, p *proof.Property, certify bool, threads int) *prove.Outcome {
	t.Helper()
	outcome, err := prove.Prove(t.Context(), f, p, prove.Question{Certify: certify, Options: cells.Options{Threads: threads}})
	if err != nil {
		t.Fatal(err)
	}
	return outcome
}

func TestTheVerdictTurnsExactlyAtTheLargestValue(t *testing.T) {
	random := rand.New(rand.NewPCG(14, 1))
	shapes := [][]int{{1, 8, 8, 1}, {2, 10, 10, 2}, {2, 4, 4, 4, 4, 1}, {3, 8, 8, 3}, {5, 12, 1}, {10, 7, 2}}
	slanted := linear.Variable(0).Sub(linear.Variable(1)).Shift(rat.New(1, 3))
	for round := range 36 {
		f := randomNetwork(random, shapes[round%len(shapes)]...)
		rows := [][]linear.Form{nil, {slanted}, {slanted, slanted.Neg()}}[round/len(shapes)%3]
		if len(f.Inputs) == 1 {
			rows = nil
		}
		top := summit(t, f, rows...)
		for _, c := range []struct {
			level  rat.Rat
			strict bool
			want   prove.Verdict
		}{
			{top, true, prove.Holds},
			{top, false, prove.Violated},
			{top.Add(rat.Pow2(-70)), false, prove.Holds},
			{top.Sub(rat.Pow2(-70)), true, prove.Violated},
			{top.Add(rat.New(1, 100)), false, prove.Holds},
		} {
			for _, certify := range []bool{false, true} {
				got := decide(t, f, reaches(f, c.level, c.strict, rows...), certify, 1)
				if got.Verdict != c.want || (got.Proved != nil) != (certify && c.want == prove.Holds) {
					t.Fatalf("round %d, level %v, strict %t: %+v", round, c.level, c.strict, got)
				}
				if c.want == prove.Violated && slices.MinFunc(got.Values, rat.Rat.Cmp).Less(c.level) {
					t.Fatalf("round %d: the witness has the values %v, below %v", round, got.Values, c.level)
				}
			}
		}
	}
}

func TestThreadsChangeNothing(t *testing.T) {
	f := randomNetwork(rand.New(rand.NewPCG(14, 2)), 4, 20, 20, 2)
	top := summit(t, f)
	for _, off := range []rat.Rat{rat.New(1, 1000), rat.New(-1, 100_000)} {
		p := reaches(f, top.Add(off), false)
		one, many := decide(t, f, p, true, 1), decide(t, f, p, true, 5)
		if one.Verdict != many.Verdict || one.Boxes != many.Boxes || !slices.EqualFunc(one.Witness, many.Witness, rat.Rat.Equal) {
			t.Errorf("one thread gives %+v, and five give %+v", one, many)
		}
		if off.Sign() > 0 && (one.Boxes < 32 || !reflect.DeepEqual(one.Proved.Certificate().Steps, many.Proved.Certificate().Steps)) {
			t.Errorf("the certificates differ, or %d boxes are too few to tell", one.Boxes)
		}
	}
}

func TestAnUnboundedDomainIsSearchedFarOut(t *testing.T) {
	c := circuit.New(2)
	c.Outputs = []linear.Form{c.Min(linear.Variable(0), linear.Variable(1).Scale(rat.Pow2(-90)))}
	f := function.New(make([]string, 2), make([]string, 1), function.Circuit{Circuit: c})
	for _, certify := range []bool{false, true} {
		if got := decide(t, f, reaches(f, rat.One, true), certify, 1); got.Verdict != prove.Violated || !rat.One.Less(got.Values[0]) {
			t.Errorf("%+v", got)
		}
		if got := decide(t, f, reaches(f, rat.Zero, true, linear.Variable(0).Neg()), certify, 1); got.Verdict != prove.Holds {
			t.Errorf("%+v", got)
		}
	}
}
