package floaterror_test

import (
	"testing"

	"github.com/hinge-relu/hinge/internal/analysis/floaterror"
	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/literal"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/function/network"
)

func TestRescaleBringsNetworksIntoRange(t *testing.T) {
	upTo := func(power int) interval.Box { return interval.Box{interval.Between(rat.Zero, rat.Pow2(power))} }
	for name, c := range map[string]struct {
		n   *network.Network
		box interval.Box
	}{
		"weight overflows":      {chain(times(200), times(-200)), upTo(0)},
		"weight underflows":     {chain(times(-200), times(200)), upTo(0)},
		"activation overflows":  {chain(times(100), times(100), times(-100), times(-100)), upTo(0)},
		"activation underflows": {chain(times(-100), times(-100), times(100), times(100)), upTo(0)},
		"steep on a short axis": {chain(times(0), times(150)), upTo(-100)},
		"flat on a long axis":   {chain(times(0), times(-160)), upTo(100)},
	} {
		for _, box := range []interval.Box{c.box, {{HasLo: true}}} {
			if _, err := floaterror.Rescale(c.n, network.Float32, box).Store(network.Float32); err != nil &&
				(box[0].HasHi || c.box[0].Hi.IsOne()) {
				t.Errorf("%v on %v: %v", name, box, err)
			}
		}
		m, x := floaterror.Rescale(c.n, network.Float32, c.box), []rat.Rat{c.box[0].Hi}
		y := c.n.Eval(x)[0]
		if bound := floaterror.Run(store(t, m, network.Float32), c.box)[0]; !m.Eval(x)[0].Equal(y) ||
			bound > 1e-6*y.Float64() {
			t.Errorf("%s: error %g on %s", name, bound, literal.Brief(y))
		}
		if floaterror.Rescale(c.n, network.Float64, c.box) != c.n {
			t.Errorf("%s: rescaled for float64", name)
		}
	}
}

func TestRescaleLeavesHarmlessUnderflow(t *testing.T) {
	x, y := linear.Variable(0), linear.Variable(1)
	n := network.New(2, []network.Layer{{x.AddScaled(rat.Pow2(-140), y), times(-135)},
		{x.AddScaled(rat.Pow2(-140), y)}})
	if floaterror.Rescale(n, network.Float32, cube(2, -1, 1)) != n {
		t.Error("rescaled for weights that no output shows")
	}
}

func TestRescaleKeepsTheFunction(t *testing.T) {
	changed := 0
	for seed := range 200 {
		r := seeded(seed)
		n, box := odd(r, 2, 200), oddBox(r, 2, 20)
		m := floaterror.Rescale(n, network.Float32, box)
		if m != n {
			changed++
		}
		x := point(r, box)
		if got, want := literal.Point(m.Eval(x)), literal.Point(n.Eval(x)); got != want {
			t.Fatalf("seed %d: got %s, want %s", seed, got, want)
		}
		_, before := n.Store(network.Float32)
		if _, after := m.Store(network.Float32); before == nil && after != nil {
			t.Errorf("seed %d: %v", seed, after)
		}
	}
	if changed < 50 {
		t.Errorf("only %d networks were rescaled", changed)
	}
}
