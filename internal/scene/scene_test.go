package scene_test

import (
	"math"
	"reflect"
	"strings"
	"testing"

	"github.com/hinge-relu/hinge"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/function"
	"github.com/hinge-relu/hinge/internal/scene"
	"github.com/hinge-relu/hinge/internal/source"
)

func open(t *testing.T, formula, domain string, assume ...string) *hinge.Func {
	t.Helper()
	options := hinge.ReadOptions{Domain: domain, Assume: assume}
	f, err := hinge.Open(t.Context(), hinge.Source{Formula: formula, Options: options})
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func draw(t *testing.T, output int, witness []rat.Rat, fs ...*hinge.Func) *scene.Scene {
	t.Helper()
	var own []*function.Func
	for _, f := range fs {
		own = append(own, source.Behind(f).Func)
	}
	s, err := scene.Of(t.Context(), own, output, witness)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func expect[T any](t *testing.T, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

// area adds up signed areas, so it is too small if any corners are not in counterclockwise order.
func area(g scene.Graph) (sum float64) {
	for _, piece := range g.Pieces {
		for i, a := range piece.Corners {
			b := piece.Corners[(i+1)%len(piece.Corners)]
			sum += (a[0]*b[1] - a[1]*b[0]) / 2
		}
	}
	return sum
}

func TestCurveHasExactPointsAndLaws(t *testing.T) {
	g := draw(t, 1, nil, open(t, "u = x; v = abs(3x - 1)", "0:1")).Graphs[0]
	expect(t, g.Points, [][2]string{{"0", "1"}, {"1/3", "0"}, {"1", "2"}})
	expect(t, g.Pieces[1], scene.Piece{Corners: [][]float64{{1.0 / 3, 0}, {1, 2}}, Law: "3 x - 1"})
}

func TestLongNumbersAreMarkedAsRounded(t *testing.T) {
	g := draw(t, 0, nil, open(t, "0.0000125 - 1283/710000 x", "0:1")).Graphs[0]
	expect(t, g.Pieces[0].Law, "~-0.001807 x + 1.25e-05")
}

func TestPiecesFillTheDomain(t *testing.T) {
	g := draw(t, 0, nil, open(t, "max(x, y, 1)", "0:", "x + y <= 4")).Graphs[0]
	expect(t, area(g), 8)
	for _, piece := range g.Pieces {
		for _, c := range piece.Corners {
			expect(t, c[2], max(c[0], c[1], 1))
		}
	}
}

func TestSmoothFunctionIsSampledInsideItsDomain(t *testing.T) {
	g := draw(t, 0, nil, open(t, "x*y", "0:", "x + y <= 3")).Graphs[0]
	if !g.Sampled || area(g) > 4.5 || area(g) < 4.3 {
		t.Errorf("sampled is %v, and the area is %v of 4.5", g.Sampled, area(g))
	}
	for _, piece := range g.Pieces {
		if c := piece.Corners[0]; math.Abs(c[2]-c[0]*c[1]) > 1e-12 {
			t.Fatalf("the corner %v is not on x*y", c)
		}
	}
}

func TestWindowTakesInAFarWitness(t *testing.T) {
	s := draw(t, 0, []rat.Rat{rat.Int(1000)}, open(t, "relu(x)", ""))
	if side := s.Window[0]; side[0] >= 0 || side[1] <= 1000 {
		t.Errorf("the window %v lacks the knot or the witness", side)
	}
}

func TestSliceGoesThroughTheWitness(t *testing.T) {
	s := draw(t, 0, []rat.Rat{rat.Int(1), rat.Int(2), rat.Int(3)}, open(t, "x + y + abs(z)", "-5:5"))
	expect(t, s.Held, "z = 3")
	expect(t, s.Witness, []float64{1, 2})
	expect(t, s.Graphs[0].Pieces[0].Law, "x + y + 3")
}

func TestTwoFunctionsShareTheirAxes(t *testing.T) {
	s := draw(t, 0, nil, open(t, "f(a, b) = a", "0:2"), open(t, "g(b, a) = 2a", "1:3"))
	expect(t, s.Window, [][2]float64{{1, 2}, {1, 2}})
	expect(t, s.Graphs[1].Pieces[0].Law, "2 a")
}

func TestNeuronsHaveTheNamesOfTheDerivation(t *testing.T) {
	for _, formula := range []string{"abs(x)", "max(x, y, 0)"} {
		n, err := hinge.Compile(t.Context(), open(t, formula, ""), hinge.CompileOptions{})
		if err != nil {
			t.Fatal(err)
		}
		var derivation strings.Builder
		if err := n.Explain(t.Context(), &derivation); err != nil {
			t.Fatal(err)
		}
		layers := scene.Layers(source.Behind(n.Func()).Network())
		expect(t, len(layers), len(n.Widths())+2)
		for _, unit := range layers[1] {
			if line := unit.Name + " = relu(" + unit.Sum + ")"; !strings.Contains(derivation.String(), line) {
				t.Errorf("the derivation of %s lacks %s", formula, line)
			}
		}
	}
}
