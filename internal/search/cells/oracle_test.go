package cells

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/linearops"
	"github.com/hinge-relu/hinge/internal/exact/lp"
	"github.com/hinge-relu/hinge/internal/exact/polytope"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/function/circuit"
	"github.com/hinge-relu/hinge/internal/function/circuitops"
)

type piece struct {
	shape polytope.Polyhedron
	laws  []linear.Form
}

// slowCells is the obvious enumerator: one gate at a time, one exact program per candidate.
func slowCells(c *circuit.Circuit, p polytope.Polyhedron, values []linear.Form) (pieces []piece) {
	if len(values) == c.Vars() {
		return []piece{{p, linear.SubstituteAll(c.Outputs, values)}}
	}
	g := c.Gate(len(values))
	args := linear.SubstituteAll(g.Args, values)
	for i, a := range args {
		if slices.ContainsFunc(args[:i], a.Equal) {
			continue
		}
		part := p
		for _, rival := range args {
			part = part.With(a.Sub(rival).Scale(g.Op.Sense()))
		}
		if _, solid := part.Interior(); solid {
			pieces = append(pieces, slowCells(c, part.Tidy(), append(slices.Clip(values), a))...)
		}
	}
	return pieces
}

// key describes a piece in a way that does not depend on how it was found.
func (p piece) key() string {
	var rows []string
	name := func(v int) string { return fmt.Sprint("x", v) }
	for _, row := range p.shape.Rows {
		rows = append(rows, linearops.Text(linearops.Primitive(row), name, rat.Rat.String))
	}
	slices.Sort(rows)
	for _, law := range p.laws {
		rows = append(rows, "= "+linearops.Text(law, name, rat.Rat.String))
	}
	return strings.Join(rows, "; ")
}

// randomCircuit has small integer weights, zero biases and repeated units, so that ties are everywhere.
// In some, weights are nudged by less than floats can see, or scaled beyond their range.
func randomCircuit(rng *rand.Rand, inputs int) *circuit.Circuit {
	c, previous := circuit.New(inputs), linear.Variables(inputs)
	biased, style := rng.IntN(3) > 0, rng.IntN(8)
	mix := func() (f linear.Form) {
		for _, v := range previous {
			weight := rat.Int(rng.Int64N(5) - 2)
			if style == 0 && rng.IntN(4) == 0 {
				weight = weight.Add(rat.Pow2(-70))
			}
			f = f.AddScaled(weight, v)
		}
		if biased {
			f = f.Shift(rat.New(rng.Int64N(5)-2, 1+rng.Int64N(3)))
		}
		if style == 1 {
			f = f.Scale(rat.Pow2(600 * (rng.IntN(3) - 1)))
		}
		return f
	}
	for range 1 + rng.IntN(3) {
		var layer []linear.Form
		u := mix()
		for range 1 + rng.IntN(3) {
			if rng.IntN(5) > 0 {
				u = mix()
			}
			switch rng.IntN(8) {
			case 0:
				layer = append(layer, c.Min(u, mix()))
			case 1:
				layer = append(layer, c.Apply(circuit.Op(rng.IntN(2)), u, mix(), mix(), mix()))
			default:
				layer = append(layer, c.Neuron(u))
			}
		}
		previous = layer
	}
	c.Outputs = []linear.Form{mix(), mix()}
	return c
}

func cubeOf(dim int) polytope.Polyhedron {
	return polytope.FromBox(slices.Repeat(interval.Box{interval.Between(rat.Int(-1), rat.One)}, dim))
}

func randomDomain(rng *rand.Rand, dim int) polytope.Polyhedron {
	slanted := linear.Variable(0).AddScaled(rat.Int(2), linear.Variable(dim-1)).Shift(rat.New(1, 3))
	switch rng.IntN(4) {
	case 0:
		return polytope.Polyhedron{Dim: dim}
	case 1:
		return polytope.Polyhedron{Dim: dim}.With(slanted)
	case 2:
		return cubeOf(dim).With(slanted)
	}
	return cubeOf(dim)
}

func collect(t *testing.T, x *Complex, threads int) (keys []string) {
	t.Helper()
	describe := func(c *Cell) string { return piece{c.Shape(), c.Laws()}.key() }
	err := Ordered(context.Background(), x, Options{Threads: threads}, describe, func(key string) error {
		keys = append(keys, key)
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return keys
}

func TestAgainstSlowEnumerator(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for trial := range 160 {
		dim := []int{1, 2, 2, 3, 3, 4, 2, 3, 2, 9}[trial%10]
		c, domain := randomCircuit(rng, dim), randomDomain(rng, dim)
		pieces := slowCells(c, domain, linear.Variables(dim))
		var want []string
		for _, p := range pieces {
			want = append(want, piece{p.shape.Irredundant(), p.laws}.key())
		}
		x, err := New(c, domain)
		if err != nil {
			t.Fatal(err)
		}
		got := collect(t, x, 1)
		if trial%5 == 0 && !slices.Equal(got, collect(t, x, 3)) {
			t.Fatalf("trial %d: the order depends on the threads", trial)
		}
		slices.Sort(got)
		if slices.Sort(want); !slices.Equal(got, want) {
			t.Fatalf("trial %d: got\n%s\nwant\n%s", trial, strings.Join(got, "\n"), strings.Join(want, "\n"))
		}
		stats, err := x.Count(t.Context(), Options{Threads: 1 + trial%3})
		if err != nil || int(stats.Cells) != len(want) {
			t.Fatalf("trial %d: counted %d, %v; want %d", trial, stats.Cells, err, len(want))
		}
		checkPeak(t, trial, x, c, domain, pieces)
	}
}

func checkPeak(t *testing.T, trial int, x *Complex, c *circuit.Circuit, domain polytope.Polyhedron, pieces []piece) {
	t.Helper()
	floor := slices.MaxFunc(circuitops.Eval(c, domain.Inside()), rat.Rat.Cmp).Sub(rat.One)
	want, unbounded := floor, false
	for _, p := range pieces {
		for _, law := range p.laws {
			if r := p.shape.Maximize(law); r.Status == lp.Unbounded {
				unbounded = true
			} else {
				want = rat.Max(want, r.Value)
			}
		}
	}
	peak, ceiling, err := x.Maximize(context.Background(), Options{Threads: 1 + trial%2}, Goal{Floor: floor})
	if err != nil || (peak.Ray != nil) != unbounded || !domain.Contains(peak.Point) {
		t.Fatalf("trial %d: peak %+v, %v; unbounded: %v", trial, peak, err, unbounded)
	}
	if unbounded {
		return
	}
	attained := slices.MaxFunc(circuitops.Eval(c, peak.Point), rat.Rat.Cmp)
	if !peak.Value.Equal(want) || !attained.Equal(want) || ceiling < want.FloatBelow() {
		t.Fatalf("trial %d: peak %v at %v, ceiling %v; want %v", trial, peak.Value, peak.Point, ceiling, want)
	}
	if peak, _, _ = x.Maximize(context.Background(), Options{}, Goal{Floor: want, AnyPoint: true}); peak.Point != nil {
		t.Fatalf("trial %d: found %v above the maximum %v", trial, peak.Value, want)
	}
	just := want.Sub(rat.Pow2(-3000))
	if peak, _, _ = x.Maximize(context.Background(), Options{}, Goal{Floor: just, AnyPoint: true}); peak.Point == nil {
		t.Fatalf("trial %d: missed the maximum %v", trial, want)
	}
}

func TestBodiesWithoutVerticesCompareExactly(t *testing.T) {
	const dim = 10
	rng := rand.New(rand.NewPCG(8, 8))
	form := func(constant int64) linear.Form {
		coefs := make([]rat.Rat, dim)
		for k := range coefs {
			coefs[k] = rat.New(rng.Int64N(7)-3, 3)
		}
		return linear.FromDense(coefs, rat.Int(constant))
	}
	for trial := range 10 {
		p := cubeOf(dim).With(form(1), form(1), form(0), form(2))
		body := NewBody(p)
		for range 60 {
			f, g := NewLaw(form(0), dim), NewLaw(form(1), dim)
			most := p.Maximize(f.Sub(g.Form)).Value
			for _, step := range []rat.Rat{rat.One, rat.Pow2(-30), rat.Pow2(-80)} {
				below := most.Sub(step)
				if !body.Exceeds(f, g, below) || body.Exceeds(f, g, most.Add(step)) || body.Exceeds(f, g, most) {
					t.Fatalf("trial %d: wrong within %v of the maximum %v", trial, step, most)
				}
			}
		}
		if body.floatPrograms == nil {
			t.Fatal("floats were never asked")
		}
	}
}
