package condition

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/function/circuit"
	"github.com/hinge-relu/hinge/internal/function/circuitops"
	"github.com/hinge-relu/hinge/internal/proof"
)

func satisfied(value rat.Rat, strict bool) bool { return value.Sign() > 0 || value.IsZero() && !strict }

func holds(c Condition, values []rat.Rat) bool {
	switch c.Kind {
	case And:
		return !slices.ContainsFunc(c.Parts, func(part Condition) bool { return !holds(part, values) })
	case Or:
		return slices.ContainsFunc(c.Parts, func(part Condition) bool { return holds(part, values) })
	default:
		return satisfied(c.Value.Eval(values), c.Kind == AboveZero)
	}
}

func occurs(p *proof.Property, x []rat.Rat) bool {
	values := circuitops.Eval(p.Circuit, x)
	fails := func(atom proof.Atom) bool { return !satisfied(values[atom.Output], atom.Strict) }
	return slices.ContainsFunc(p.Terms, func(t term) bool { return !slices.ContainsFunc(t, fails) })
}

type maker struct {
	*rand.Rand
	values *circuit.Circuit
}

func (m maker) small() rat.Rat { return rat.Int(m.Int64N(5) - 2) }

func (m maker) value(depth int) linear.Form {
	switch {
	case depth > 0 && m.IntN(3) == 0:
		gate := m.values.Apply(circuit.Op(m.IntN(3)), m.value(depth-1), m.value(depth-1), m.value(0))
		return m.value(depth-1).AddScaled(m.small(), gate)
	case m.IntN(3) == 0:
		return m.value(0).Add(m.value(0).Linear())
	}
	return linear.Variable(m.IntN(m.values.Inputs)).Scale(m.small()).Shift(m.small())
}

func (m maker) condition(depth int) Condition {
	if depth == 0 {
		return Positive(m.value(2), m.IntN(2) == 0)
	}
	parts := make([]Condition, 1+m.IntN(3))
	for i := range parts {
		parts[i] = m.condition(m.IntN(depth))
	}
	if m.IntN(2) == 0 {
		return All(parts...).Not()
	}
	return All(parts...)
}

// Small integers make ties common, which is where strict and non-strict atoms differ.
func TestEveryFormHoldsAtTheSamePoints(t *testing.T) {
	seen := map[bool]int{}
	for seed := range uint64(300) {
		m := maker{rand.New(rand.NewPCG(seed, 1)), circuit.New(3)}
		c := m.condition(3)
		plain, err := c.Property(m.values, 2)
		if err != nil {
			t.Fatal(err)
		}
		forms := []*proof.Property{plain}
		for _, firstFolded := range []int{0, 2} {
			f := folder{values: m.values.WithOutputs(), firstFolded: firstFolded}
			forms = append(forms, multipliedOut(f.fold(c), f.values, spareAtoms))
		}
		for range 30 {
			x := []rat.Rat{m.small(), m.small(), m.small()}
			want := holds(c, circuitops.Values(m.values, x))
			seen[want]++
			for i, p := range forms {
				if occurs(p, x) != want {
					t.Fatalf("seed %d, form %d: want %v at %v", seed, i, want, x)
				}
			}
		}
	}
	if min(seen[true], seen[false]) < 2000 {
		t.Errorf("the points are lopsided: %v", seen)
	}
}

// choices returns a conjunction of so many alternatives, each between two variables of its own.
func choices(first, count int, mixed bool) Condition {
	var c Condition
	for i := range count {
		a, b := linear.Variable(first+2*i), linear.Variable(first+2*i+1)
		c.Parts = append(c.Parts, Any(Positive(a, false), Positive(b, mixed)))
	}
	return c
}

func TestAlternativesAreFoldedOnlyWhereNeeded(t *testing.T) {
	const inputs = 80
	for name, want := range map[string]struct {
		c            Condition
		terms, gates int
	}{
		"few":          {All(choices(0, 2, false), choices(inputs, 2, false)), 16, 0},
		"many outputs": {All(choices(0, 2, false), choices(inputs, 40, false)), 4, 40},
		"many inputs":  {choices(0, 40, false), 1, 40},
	} {
		p, err := want.c.Property(circuit.New(2*inputs), inputs)
		if err != nil {
			t.Fatal(err)
		}
		if len(p.Terms) != want.terms || len(p.Circuit.Gates) != want.gates {
			t.Errorf("%s: %d terms and %d gates", name, len(p.Terms), len(p.Circuit.Gates))
		}
	}
	_, err := choices(0, 40, true).Property(circuit.New(inputs), inputs)
	if err == nil || !strings.Contains(err.Error(), "limit") {
		t.Errorf("2^40 terms give %v", err)
	}
}

func TestSameIgnoresOnlyOrderAndScale(t *testing.T) {
	x, y := linear.Variable(0), linear.Variable(1)
	property := func(c Condition) *proof.Property { return multipliedOut(c, circuit.New(2), spareTerms) }
	own := property(Any(Positive(x.Add(y), true), Positive(y, false)))
	if !Same(own, property(Any(Positive(y, false), Positive(x.Add(y).Scale(rat.Int(3)), true)))) {
		t.Error("the same property is refused")
	}
	for i, other := range []Condition{
		Any(Positive(x.Add(y), false), Positive(y, false)),
		Any(Positive(x.Add(y).Neg(), true), Positive(y, false)),
		Any(Positive(x.Add(y), true), Positive(y.Neg(), false)),
		Any(Positive(x.Add(y).Shift(rat.One), true), Positive(y, false)),
		All(Positive(x.Add(y), true), Positive(y, false)),
		Positive(y, false),
	} {
		if Same(own, property(other)) {
			t.Errorf("property %d passes for another", i)
		}
	}
}
