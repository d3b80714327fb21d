package inspect

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hinge-relu/hinge/internal/analysis/pieces"
	"github.com/hinge-relu/hinge/internal/analysis/witness"
	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/literal"
	"github.com/hinge-relu/hinge/internal/exact/polytope"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/fault"
	"github.com/hinge-relu/hinge/internal/format/formula"
	"github.com/hinge-relu/hinge/internal/function"
	"github.com/hinge-relu/hinge/internal/search/cells"
)

var (
	unitSide = interval.Between(rat.Int(-1), rat.One)
	freeSide = interval.Exact{}
)

// parse returns a formula on a box whose sides are the given ones, over and over.
func parse(t *testing.T, text string, sides ...interval.Exact) *function.Func {
	t.Helper()
	parsed, err := formula.Parse(t.Context(), text, nil, nil)
	if err != nil {
		t.Fatal(err)
	}
	f := function.New(parsed.Inputs, parsed.Outputs, function.Circuit{Circuit: parsed.Circuit})
	return f.On(polytope.FromBox(slices.Repeat(sides, len(f.Inputs))[:len(f.Inputs)]))
}

// series joins a term for each k from 1 to 20, in which # stands for k and @ for k + 1.
func series(term, separator string) string {
	var terms []string
	for k := 1; k <= 20; k++ {
		terms = append(terms, strings.NewReplacer("#", fmt.Sprint(k), "@", fmt.Sprint(k+1)).Replace(term))
	}
	return strings.Join(terms, separator)
}

// summary states the facts of a profile, with ? for those that are unknown. A trend is +, -, = or ~ for neither.
func summary(p *Profile) string {
	known := func(known bool, fact string) string { return map[bool]string{true: fact, false: "?"}[known] }
	extreme := func(e Extreme) string {
		if e.Ray != nil {
			return "unbounded"
		}
		return known(e.Known, literal.Exact(e.Value))
	}
	var trends []string
	for k := range p.Rises {
		rises, falls := p.Rises[k].Found(), p.Falls[k].Found()
		trend := map[[2]bool]string{{false, false}: "=", {true, false}: "+", {false, true}: "-", {true, true}: "~"}
		trends = append(trends, known(p.TrendKnown(k) || rises && falls, trend[[2]bool{rises, falls}]))
	}
	holds := func(c Curvature) string { return known(c.Known, fmt.Sprint(c.Witness == nil)) }
	return fmt.Sprintf("from %s to %s, slope %s, trends %s, convex %s, concave %s, depth %d",
		extreme(p.Min), extreme(p.Max), known(p.Complete, literal.Exact(p.Lipschitz)),
		strings.Join(slices.Compact(trends), ""), holds(p.Convex), holds(p.Concave), p.Depth)
}

// checkWitnesses evaluates output o of f at every point that its profile gives.
func checkWitnesses(t *testing.T, f *function.Func, o int, p *Profile) {
	t.Helper()
	value := func(x []rat.Rat) rat.Rat {
		y := witness.ValueAt(f, x)
		if y == nil {
			t.Fatalf("%v is outside the domain", x)
		}
		return y[o]
	}
	for _, sense := range senses {
		e := p.extreme(sense)
		if e.Ray != nil && witness.AsymptoticSlopes(f.AsCircuit(), e.Ray)[o].Sign() != sense {
			t.Errorf("the function is bounded along %v", e.Ray)
		}
		y := value(e.Point)
		if e.Ray == nil && !y.Equal(e.Value) {
			t.Errorf("the value at %v is %v, not %v", e.Point, y, e.Value)
		}
		for k, pair := range p.pairs(sense) {
			if !pair.Found() {
				continue
			}
			moved := slices.Clone(pair[0])
			moved[k] = pair[1][k]
			along := pair[0][k].Less(moved[k]) && slices.EqualFunc(moved, pair[1], rat.Rat.Equal)
			if !along || value(pair[1]).Cmp(value(pair[0])) != sense {
				t.Errorf("%v shows no slope of sign %d in input %d", pair, sense, k)
			}
		}
		whole := inspector{Pieces: &pieces.Pieces{Func: f}}
		points := p.curvature(sense).Witness
		if points != nil && whole.sideOfChord(witness.ValueAt, o, points) != sense {
			t.Errorf("%v shows no bend of sign %d", points, sense)
		}
	}
	w := p.Witness
	if w != nil && (!w.Plane.Eval(w.Points[0]).IsZero() || !w.Plane.Eval(w.Points[1]).IsZero()) {
		t.Errorf("%v are not on their hyperplane", w.Points)
	}
}

// interrupted returns a context and options that end it at the first report of progress, after a few hundred cells.
func interrupted(t *testing.T) (context.Context, cells.Options) {
	ctx, cancel := context.WithCancel(t.Context())
	t.Cleanup(cancel)
	return ctx, cells.Options{Threads: 1, Progress: func(int64) { cancel() }}
}

// Each of these has a million cells or more, and must be done before a few hundred have been visited.
func TestSumsAreInspectedPartByPart(t *testing.T) {
	for _, c := range []struct {
		text string
		side interval.Exact
		want string
	}{
		{series("abs(x#)", " + "), unitSide,
			"from 0 to 20, slope 20, trends ~, convex true, concave false, depth 1"},
		{series("abs(x#)", " + "), freeSide,
			"from 0 to unbounded, slope 20, trends ~, convex true, concave false, depth 1"},
		{"7 - " + series("abs(x# - #)", " - "), freeSide,
			"from unbounded to 7, slope 20, trends ~, convex false, concave true, depth 1"},
		{series("abs(x#) - 2 x#", " + ") + " + 3 y", unitSide,
			"from -23 to 63, slope 63, trends -+, convex true, concave false, depth 1"},
		{series("max(x#, y#, 0)", " + ") + " - relu(z)", unitSide,
			"from -1 to 20, slope 21, trends +-, convex false, concave false, depth 2"},
		{series("y# = abs(x#)", "; "), unitSide, // the last output is tested
			"from 0 to 1, slope 1, trends =~, convex true, concave false, depth 1"},
	} {
		f := parse(t, c.text, c.side)
		ctx, options := interrupted(t)
		profiles, err := Inspect(ctx, f, options)
		last := len(profiles) - 1
		got := summary(&profiles[last])
		if err != nil || got != c.want {
			t.Errorf("%s: %v\n got %s\nwant %s", c.text, err, got, c.want)
		}
		checkWitnesses(t, f, last, &profiles[last])
	}
}

func TestPartsGiveTheFactsOfTheWhole(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	shapes := []string{"abs(U)", "max(U, V, 1)", "min(U, abs(V))", "relu(U) - relu(V)", "U"}
	sides := []interval.Exact{unitSide, unitSide, freeSide, {Lo: rat.One, HasLo: true},
		interval.Between(rat.One, rat.One)}
	sum := func() string {
		text := fmt.Sprint(rng.IntN(5))
		for _, inputs := range [][2]string{{"a", "b"}, {"c", "c"}, {"u", "v"}} {
			affine := func() string {
				return fmt.Sprintf("(%d %s + %d %s - 1)", rng.IntN(5)-2, inputs[0], rng.IntN(3), inputs[1])
			}
			shape := strings.NewReplacer("U", affine(), "V", affine()).Replace(shapes[rng.IntN(len(shapes))])
			text += fmt.Sprintf(" + %d (%s)", rng.IntN(4)-1, shape)
		}
		return text
	}
	separated := 0
	for range 60 {
		rng.Shuffle(len(sides), func(i, j int) { sides[i], sides[j] = sides[j], sides[i] })
		text := fmt.Sprintf("f(a, u, c, b, v) = %s; g(a, u, c, b, v) = %s", sum(), sum())
		f := parse(t, text, sides...)
		whole := &inspector{ctx: t.Context()}
		if err := cmp.Or(whole.prepare(f), findFacts(whole)); err != nil {
			t.Fatal(err)
		}
		if whole.separate() != nil {
			separated++
		}
		profiles, err := Inspect(t.Context(), f, cells.Options{})
		for o := range profiles {
			got, want := summary(&profiles[o]), summary(&whole.profiles[o])
			if err != nil || got != want {
				t.Errorf("output %d of %s on %v: %v\n got %s\nwant %s", o, text, sides, err, got, want)
			}
			checkWitnesses(t, f, o, &profiles[o])
		}
	}
	if separated < 20 {
		t.Errorf("only %d sums came apart", separated)
	}
}

// These do not come apart, and only their Lipschitz constant takes a visit to their many cells.
func TestCheapFactsDoNotWaitForTheCells(t *testing.T) {
	for _, c := range []struct {
		text string
		side interval.Exact
		want string
	}{
		{series("abs(x# - x@ - #)", " + ") + " + 1", freeSide,
			"from 1 to unbounded, slope ?, trends ~, convex true, concave false, depth 1"},
		{series("relu(x# + x@)", " + "), unitSide,
			"from 0 to 40, slope ?, trends +, convex true, concave false, depth 1"},
	} {
		f := parse(t, c.text, c.side)
		ctx, options := interrupted(t)
		profiles, err := Inspect(ctx, f, options)
		got := summary(&profiles[0])
		if fault.KindOf(err) != fault.Timeout || got != c.want {
			t.Errorf("%s: %v\n got %s\nwant %s", c.text, err, got, c.want)
		}
		checkWitnesses(t, f, 0, &profiles[0])
	}
}

func TestLinearProgramAgreesWithTheSearch(t *testing.T) {
	for _, text := range []string{
		"max(a + b - 1, abs(c - 2 u) + v, 2 abs(a - c) - b) + abs(u + v - 3) + a/2",
		"min(a, b - c, 1 - abs(u - v)) - relu(a + b + c + u + v - 1)",
	} {
		in := &inspector{ctx: t.Context()}
		if err := cmp.Or(in.prepare(parse(t, text, unitSide)), in.findCheapFacts()); err != nil {
			t.Fatal(err)
		}
		sense := map[bool]int{true: down, false: up}[curvatureByRules(in.gates, 0).convex]
		c, ok := in.smallConcave(0, sense)
		if !ok {
			t.Fatalf("%s is no linear program", text)
		}
		got, programErr := maximizeConcave(t.Context(), c, in.Domain)
		want, err := in.maximize(t.Context(), 0, sense, in.newSearch(0, sense, rat.Int(-100)))
		if err := cmp.Or(programErr, err); err != nil || !got.Value.Equal(want.Value) {
			t.Errorf("%s: got %v, want %v (%v)", text, got.Value, want.Value, err)
		}
		if _, ok := in.smallConcave(0, -sense); ok {
			t.Errorf("%s: the other extreme is no linear program", text)
		}
		ended, cancel := context.WithCancel(t.Context())
		cancel()
		if _, err := maximizeConcave(ended, c, in.Domain); fault.KindOf(err) != fault.Timeout {
			t.Errorf("%s: an interrupted program returns %v", text, err)
		}
	}
}

func TestSlowSearchLetsTheOthersGoFirst(t *testing.T) {
	in := &inspector{ctx: t.Context()}
	if err := cmp.Or(in.prepare(parse(t, "max(x, y)", unitSide)), in.findCheapFacts()); err != nil {
		t.Fatal(err)
	}
	var finished []string
	slow := func(ctx context.Context) error {
		if _, limited := ctx.Deadline(); limited {
			<-ctx.Done()
			return ctx.Err()
		}
		finished = append(finished, "slow")
		return nil
	}
	quick := func(context.Context) error {
		finished = append(finished, "quick")
		return nil
	}
	in.searches = []search{{run: slow}, {run: quick}}
	err := cmp.Or(in.advance(time.Nanosecond, true), in.advance(unlimited, true))
	if err != nil || !slices.Equal(finished, []string{"quick", "slow"}) || !in.profiles[0].Complete {
		t.Errorf("finished %v, then %s: %v", finished, summary(&in.profiles[0]), err)
	}
}
