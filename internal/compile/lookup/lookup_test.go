package lookup

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/hinge-relu/hinge/internal/check"
	"github.com/hinge-relu/hinge/internal/compile"
	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/linearops"
	"github.com/hinge-relu/hinge/internal/exact/polytope"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/function"
	"github.com/hinge-relu/hinge/internal/function/circuit"
	"github.com/hinge-relu/hinge/internal/function/circuitops"
	"github.com/hinge-relu/hinge/internal/function/partition"
	"github.com/hinge-relu/hinge/internal/proof"
	"github.com/hinge-relu/hinge/internal/search/cells"
	"github.com/hinge-relu/hinge/internal/search/evidence"
)

// randomFunction returns two outputs of maxima and minima on [-2, 2]^dim. Small integers make many planes coincide.
func randomFunction(seed uint64, dim int) *function.Func {
	random := rand.New(rand.NewPCG(seed, 0))
	law := func() linear.Form {
		numbers := make([]rat.Rat, dim+1)
		for k := range numbers {
			numbers[k] = rat.Int(random.Int64N(5) - 2)
		}
		return linear.FromDense(numbers[:dim], numbers[dim])
	}
	c := circuit.New(dim)
	shared := c.Max(law(), law(), linear.Variable(0), linear.Variable(0).Neg())
	c.Outputs = []linear.Form{c.Min(shared, law(), law()).Sub(circuitops.Abs(c, law())), shared}
	box := slices.Repeat(interval.Box{interval.Between(rat.Int(-2), rat.Int(2))}, dim)
	names := []string{"x", "y", "z"}[:dim]
	return function.New(names, []string{"f", "g"}, function.Circuit{Circuit: c}).On(polytope.FromBox(box))
}

// asRegions returns the cells of f as regions.
func asRegions(t *testing.T, f *function.Func) *function.Func {
	pieces, err := cellsOf(t.Context(), compile.AsRead(t.Context(), f), f.Domain.Bounds(), cells.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return function.New(f.Inputs, f.Outputs, function.Regions{List: pieces})
}

func treeFor(t *testing.T, f *function.Func) (*Tree, proof.Certificate) {
	t.Helper()
	found, err := Find(t.Context(), f, Options{})
	if err != nil {
		t.Fatal(err)
	}
	c := found.Certificate()
	tree, err := TreeOf(c.Functions[1].Circuit)
	if err != nil || tree.IsLeaf() || !found.Bound().IsZero() {
		t.Fatalf("got %v, within %s, with the error %v", tree, found.Bound(), err)
	}
	return tree, c
}

func (t *Tree) leafAt(x []rat.Rat) *Tree {
	switch {
	case t.IsLeaf():
		return t
	case t.Plane.Eval(x).Sign() >= 0:
		return t.Above.leafAt(x)
	}
	return t.Below.leafAt(x)
}

func TestTreesEqualTheirSources(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for seed := range uint64(12) {
		f := randomFunction(seed, 2+int(seed%2))
		for _, source := range []*function.Func{f, asRegions(t, f)} {
			tree, _ := treeFor(t, source)
			for range 50 {
				x := make([]rat.Rat, len(f.Inputs))
				for k := range x {
					x[k] = rat.New(random.Int64N(25)-12, 6) // often on a crease
				}
				got, want := linearops.EvalAll(tree.leafAt(x).Laws, x), circuitops.Eval(f.Expression(), x)
				if !slices.EqualFunc(got, want, rat.Rat.Equal) {
					t.Fatalf("seed %d at %v: got %v, want %v", seed, x, got, want)
				}
			}
		}
	}
}

func TestWrongTreesAreRefused(t *testing.T) {
	nudge := rat.New(1, 1000)
	corner := []rat.Rat{rat.Int(2), rat.Int(2)}
	f := randomFunction(4, 2)
	for _, source := range []*function.Func{f, asRegions(t, f)} {
		for name, spoil := range map[string]func(*Tree){
			"swapped sides": func(t *Tree) { t.Above, t.Below = t.Below, t.Above },
			"a lost side":   func(t *Tree) { t.Above = t.Below },
			"a raised law": func(t *Tree) {
				leaf := t.leafAt(corner)
				leaf.Laws = []linear.Form{leaf.Laws[0], leaf.Laws[1].Shift(nudge)}
			},
			"a moved plane": func(t *Tree) {
				for !t.Above.IsLeaf() || !t.Below.IsLeaf() {
					t = map[bool]*Tree{false: t.Above, true: t.Below}[t.Above.IsLeaf()]
				}
				t.Plane = t.Plane.Shift(nudge)
			},
		} {
			tree, c := treeFor(t, source)
			spoil(tree)
			wrong := &proof.Body{Circuit: tree.circuit(2)}
			c.Functions[1].Body = *wrong
			_, err := check.Replay(t.Context(), c)
			if _, refused := errors.AsType[*check.Refusal](err); !refused {
				t.Errorf("%s, with the steps of the right tree: got %v", name, err)
			}
			d := compile.AsRead(t.Context(), source).Derivation().Cases(wrong, evidence.Goal{})
			if _, err := replay(t.Context(), source, d); err == nil {
				t.Errorf("%s, with steps of its own: it is proved", name)
			}
		}
	}
}

// TestAJumpAwayFromAllVertices has two bars that cross, and disagree there.
func TestAJumpAwayFromAllVertices(t *testing.T) {
	long, short := interval.Between(rat.Int(-3), rat.Int(3)), interval.Between(rat.Int(-1), rat.One)
	bars := []partition.Region{
		{Shape: polytope.FromBox(interval.Box{long, short}), Laws: []linear.Form{{}}},
		{Shape: polytope.FromBox(interval.Box{short, long}), Laws: []linear.Form{linear.Constant(rat.One)}},
	}
	f := function.New([]string{"x", "y"}, []string{"f"}, function.Regions{List: bars})
	found, err := Find(t.Context(), f, Options{})
	if err != nil {
		t.Fatal(err)
	}
	tree := found.Certificate().Functions[1].Circuit
	for y, want := range map[int]int64{-2: 1, 0: 0, 2: 1} {
		if got := circuitops.Eval(tree, []rat.Rat{rat.Zero, rat.Int(int64(y))})[0]; !got.Equal(rat.Int(want)) {
			t.Errorf("at y = %d: got %s, want %d", y, got, want)
		}
	}
}

func TestFindStopsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Find(ctx, randomFunction(1, 2), Options{}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
