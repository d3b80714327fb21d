package check_test

import (
	"context"
	"slices"
	"testing"

	"github.com/hinge-relu/hinge/internal/check"
	"github.com/hinge-relu/hinge/internal/compile"
	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/polytope"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/function"
	"github.com/hinge-relu/hinge/internal/function/circuit"
	"github.com/hinge-relu/hinge/internal/function/grid"
	"github.com/hinge-relu/hinge/internal/function/network"
	"github.com/hinge-relu/hinge/internal/function/partition"
	"github.com/hinge-relu/hinge/internal/source"
	"github.com/hinge-relu/hinge/internal/testfiles"
)

var speck = rat.Pow2(-200)

func formula(t *testing.T, text string) *function.Func {
	t.Helper()
	s, err := source.Open(context.Background(), source.Spec{Formula: text})
	if err != nil {
		t.Fatal(err)
	}
	return s.Func
}

func compiled(t *testing.T, f *function.Func, o compile.Options) *compile.Result {
	t.Helper()
	r, err := compile.Compile(context.Background(), f, o)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

// eachChange requires that n is accepted, and no copy with one weight or bias changed by a speck.
func eachChange(t *testing.T, n *network.Network, accepts func(*network.Network) bool) {
	t.Helper()
	if !accepts(n) {
		t.Fatal("the right network is refused")
	}
	for l, layer := range n.Layers {
		for i, unit := range layer {
			changes := []linear.Form{unit.Shift(speck)}
			for _, term := range unit.Terms {
				changes = append(changes, unit.AddScaled(speck, linear.Variable(term.Var)))
			}
			for k, changed := range changes {
				wrong := *n
				wrong.Layers = slices.Clone(n.Layers)
				wrong.Layers[l] = slices.Clone(layer)
				if wrong.Layers[l][i] = changed; accepts(&wrong) {
					t.Errorf("layer %d, unit %d: change %d passes", l, i, k)
				}
			}
		}
	}
}

func TestSplinesRefusesOneChangedWeight(t *testing.T) {
	r := compiled(t, formula(t, "interp(x, (0, 1), (1, 3), (3, 2), (4, 4), (6, 1/3))"), compile.Options{Depth: 1})
	eachChange(t, r.Network, func(n *network.Network) bool { return check.Splines(context.Background(), n, r.Splines) == nil })
}

func TestNetworkRefusesOneChangedWeight(t *testing.T) {
	f := formula(t, "min(max(x, 2y - 1), abs(x + y/3))")
	eachChange(t, compiled(t, f, compile.Options{Depth: 2}).Network, func(n *network.Network) bool {
		return check.Network(n, f.Expression(), make(interval.Box, 2), nil) == nil
	})
}

func TestNetworkRefusesAShiftThatIsTooSmall(t *testing.T) {
	x, box := linear.Variable(0), interval.Box{interval.Between(rat.Int(-1), rat.One)}
	carry := func(shift rat.Rat, named linear.Form) error {
		n := network.New(1, []network.Layer{{x.Shift(shift)}, {x.Shift(shift.Neg())}})
		return check.Network(n, circuit.Affine(1, []linear.Form{x}), box, map[check.Unit]linear.Form{{}: named})
	}
	short := rat.One.Sub(speck)
	if carry(rat.One, x.Shift(rat.One)) != nil || carry(short, x.Shift(short)) == nil || carry(short, x.Shift(rat.One)) == nil {
		t.Error("only a shift of at least 1, truly named, keeps x in [-1, 1] from being cut off")
	}
}

func TestLowerRefusesWrongPlans(t *testing.T) {
	c := formula(t, "max(a, b, c, d, e)").Expression()
	var join func(args ...int) *check.Plan
	join = func(args ...int) *check.Plan {
		if len(args) == 1 {
			return &check.Plan{Arg: args[0]}
		}
		return &check.Plan{Parts: []*check.Plan{join(args[0]), join(args[1:]...)}}
	}
	identity := func(wrong bool) *check.Plan {
		p := &check.Plan{Blocks: [][]int{{0}, {1}, {2}, {3}, {4}}}
		for j := range 5 {
			for i := range j {
				p.Parts = append(p.Parts, join(i, j))
			}
		}
		if wrong {
			p.Parts[0] = join(0, 2)
		}
		return p
	}
	for i, p := range []struct {
		plan  *check.Plan
		right bool
	}{{join(0, 1, 2, 3, 4), true}, {join(4, 0, 1, 2, 3, 0), true}, {join(0, 1, 2, 4), false}, {join(0, 1, 2, 3, 5), false}, {identity(false), true}, {identity(true), false}} {
		if _, err := check.Lower(c, []*check.Plan{p.plan}, false); (err == nil) != p.right {
			t.Errorf("plan %d: %v", i, err)
		}
	}
}

func TestGridRefusesAChangedNodeOrAxis(t *testing.T) {
	for _, dim := range []int{2, 3} {
		axis := []rat.Rat{rat.Zero, rat.One, rat.Int(3)}
		g := &grid.Grid{Axes: slices.Repeat([][]rat.Rat{axis}, dim), Values: make([][]rat.Rat, 1)}
		for i := range []int{2: 9, 3: 27}[dim] {
			g.Values[0] = append(g.Values[0], rat.Int(int64(i*i%7+1)))
		}
		c := g.Circuit(true)
		if err := check.Grid(c, g, true); err != nil {
			t.Fatal(err)
		}
		g.Values[0][4] = g.Values[0][4].Add(speck)
		if check.Grid(c, g, true) == nil {
			t.Error("a changed value passes")
		}
		c, axis[1] = g.Circuit(true), axis[1].Add(speck)
		if check.Grid(c, g, true) == nil {
			t.Error("a changed axis passes")
		}
	}
}

func atlasOf(t *testing.T, regions []partition.Region) *check.Atlas {
	t.Helper()
	a, err := check.NewAtlas(context.Background(), regions, polytope.Polyhedron{})
	if err != nil {
		t.Fatal(err)
	}
	return a
}

func TestLatticeMeasuresOrRefusesAWrongForm(t *testing.T) {
	s, err := source.Open(context.Background(), source.Spec{Path: testfiles.Path(t, "cases/controllers/pit.json")})
	if err != nil {
		t.Fatal(err)
	}
	a := atlasOf(t, s.Regions())
	deviation := func(text string, within rat.Rat, cut linear.Form) (rat.Rat, error) {
		c := formula(t, text).Expression()
		covers := slices.Repeat([]*check.Cover{{Cut: cut}}, len(a.Bodies))
		return check.Lattice(context.Background(), c, a.Bodies, check.Claim{Value: c.Outputs[0].Neg(), Laws: negated(a.Laws[0]), Covers: covers, Within: within})
	}
	x := linear.Variable(0)
	if d, err := deviation("min(0, max(x + y - 6, y - 2x - 6, x - 2y + 9))", rat.Zero, x); err != nil || !d.IsZero() {
		t.Errorf("the right form: %v, %v", d, err)
	}
	for _, wrong := range []string{"min(0, max(x + y - 6, y - 2x - 6, x - 2y + 9.001))", "min(0, max(x + y - 6.001, y - 2x - 6, x - 2y + 9))"} {
		if _, err := deviation(wrong, rat.New(1, 2000), x); err == nil {
			t.Errorf("%s passes", wrong)
		}
		if d, err := deviation(wrong, rat.One, x); err != nil || d.Less(rat.New(1, 1000)) {
			t.Errorf("%s: deviation %v, %v", wrong, d, err)
		}
	}
}

func negated(laws []linear.Form) []linear.Form {
	out := make([]linear.Form, len(laws))
	for i, law := range laws {
		out[i] = law.Neg()
	}
	return out
}

func TestHingesRefusesAMovedCrease(t *testing.T) {
	x, square := linear.Variable(0), polytope.FromBox(slices.Repeat(interval.Box{interval.Between(rat.Int(-1), rat.One)}, 2))
	a := atlasOf(t, []partition.Region{{Shape: square.With(x), Laws: []linear.Form{x}}, {Shape: square.With(x.Neg()), Laws: []linear.Form{{}}}})
	for text, want := range map[string]bool{"f(x, y) = relu(x)": true, "f(x, y) = relu(x + 1e-30 y)": false, "f(x, y) = relu(x) + 1e-30": false} {
		_, failed, err := a.Hinges(context.Background(), formula(t, text).Expression(), []rat.Rat{rat.Zero})
		if err != nil || (failed < 0) != want {
			t.Errorf("%s: region %d, %v", text, failed, err)
		}
	}
}
