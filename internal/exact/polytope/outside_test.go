//go:build outside

package polytope_test

import (
	"fmt"
	"math/rand/v2"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/intervalops"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/literal"
	"github.com/hinge-relu/hinge/internal/exact/lp"
	"github.com/hinge-relu/hinge/internal/exact/polytope"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/exact/subspace"
	"github.com/hinge-relu/hinge/internal/search/cells"
)

// cdd runs cddlib's exact program on p. It returns the matrix of the answer, and which of its rows hold both ways.
func cdd(t *testing.T, option string, p polytope.Polyhedron) (matrix [][]rat.Rat, twoWay map[int]bool) {
	t.Helper()
	input := fmt.Sprintf("H-representation\nbegin\n%d %d rational\n", len(p.Rows), p.Dim+1)
	for _, row := range p.Rows {
		input += row.Const.String() + " " + strings.Trim(fmt.Sprint(row.Dense(p.Dim)), "[]") + "\n"
	}
	command := exec.CommandContext(t.Context(), "cddexec_gmp", option)
	command.Stdin = strings.NewReader(input + "end\n")
	out, err := command.Output()
	head, body, ok := strings.Cut(string(out), "begin\n")
	if err != nil || !ok {
		t.Fatalf("cddexec_gmp: %v\n%s", err, out)
	}
	twoWay = map[int]bool{}
	if _, listed, ok := strings.Cut(head, "\nlinearity "); ok {
		for _, field := range strings.Fields(listed)[1:] {
			row, _ := literal.MustParse(field).Int64()
			twoWay[int(row)-1] = true
		}
	}
	body, _, _ = strings.Cut(body, "end")
	for fields := range slices.Chunk(strings.Fields(body)[3:], p.Dim+1) {
		row := make([]rat.Rat, len(fields))
		for k, field := range fields {
			row[k] = literal.MustParse(field)
		}
		matrix = append(matrix, row)
	}
	return matrix, twoWay
}

// generators is a polyhedron as cddlib sees it. A line counts as two rays.
type generators struct {
	points, rays [][]rat.Rat
	lines        int
}

func generatorsOf(t *testing.T, p polytope.Polyhedron) (g generators) {
	t.Helper()
	// without a constant, it leaves out the apex of a cone
	matrix, lines := cdd(t, "--rep", p.With(linear.Constant(rat.One)))
	for i, row := range matrix {
		x := row[1:]
		if row[0].IsZero() {
			g.rays = append(g.rays, x)
			if lines[i] {
				g.rays, g.lines = append(g.rays, linear.FromDense(x, rat.Zero).Neg().Dense(p.Dim)), g.lines+1
			}
		} else {
			g.points = append(g.points, x)
		}
	}
	return g
}

func (g generators) maximize(f linear.Form) (status lp.Status, most rat.Rat) {
	if g.points == nil {
		return lp.Infeasible, most
	}
	if slices.ContainsFunc(g.rays, func(ray []rat.Rat) bool { return f.Linear().Eval(ray).Sign() > 0 }) {
		return lp.Unbounded, most
	}
	return lp.Optimal, f.Eval(slices.MaxFunc(g.points, func(a, b []rat.Rat) int { return f.Eval(a).Cmp(f.Eval(b)) }))
}

func (g generators) dimension() int {
	var directions subspace.Span
	for _, x := range g.points {
		directions.Add(linear.FromDense(x, rat.Zero).Sub(linear.FromDense(g.points[0], rat.Zero)))
	}
	for _, ray := range g.rays {
		directions.Add(linear.FromDense(ray, rat.Zero))
	}
	return len(directions.Basis)
}

func sameOptimum(t *testing.T, p polytope.Polyhedron, body *cells.Body, g generators, f linear.Form) {
	t.Helper()
	status, want := g.maximize(f)
	r := p.Maximize(f)
	if r.Status != status || status == lp.Optimal && !r.Value.Equal(want) {
		t.Fatalf("%v over %v: got %+v, want status %d and %v", f, p, r, status, want)
	}
	if body == nil {
		return
	}
	law, zero := cells.NewLaw(f, p.Dim), cells.NewLaw(linear.Form{}, p.Dim)
	got, bounded := body.Max(law, zero)
	if bounded != (status == lp.Optimal) || bounded && !got.Equal(want) ||
		body.Exceeds(law, zero, want) == bounded || !body.Exceeds(law, zero, want.Sub(rat.Pow2(-200))) {
		t.Fatalf("%v over the body %v: got %v, %v, want status %d and %v", f, p, got, bounded, status, want)
	}
}

// sameFaces compares the facets and vertices of a polyhedron with an interior.
func sameFaces(t *testing.T, p polytope.Polyhedron, body *cells.Body, g generators) {
	t.Helper()
	facets, _ := cdd(t, "--redcheck", p)
	lean := p.Irredundant()
	if len(lean.Rows) != len(facets) || !includes(p, lean) || !includes(p, body.Shape) {
		t.Fatalf("%v has %d facets, not those of %v or %v", p, len(facets), lean, body.Shape)
	}
	remote := func(x rat.Rat) bool { return rat.Pow2(40).Less(x.Abs()) }
	if g.lines > 0 || p.Dim > 5 || slices.ContainsFunc(slices.Concat(g.points...), remote) {
		return // there is no vertex, or a body need not find them all
	}
	floats, exact := body.Points()
	vertices := make([][]rat.Rat, len(floats))
	for i := range vertices {
		vertices[i] = exact(i)
	}
	if !slices.Equal(sorted(vertices), sorted(g.points)) ||
		p.Dim == 2 && g.rays == nil && !slices.Equal(sorted(p.Corners()), sorted(g.points)) {
		t.Fatalf("%v has the vertices %v, not %v", p, sorted(g.points), sorted(vertices))
	}
}

func TestAgainstCddlib(t *testing.T) {
	rng, seen := rand.New(rand.NewPCG(3, 4)), map[string]int{}
	for trial := range 800 {
		p := randomPolyhedron(rng, 1+trial%5)
		if trial%100 == 0 {
			p = polytope.Polyhedron{Dim: 12}.With(randomRow(rng, 12), randomRow(rng, 12), randomRow(rng, 12))
		}
		for i := 0; trial%3 == 0 && i < len(p.Rows); i++ { // break the ties by less than floats can see
			p.Rows[i] = p.Rows[i].AddScaled(rat.Pow2(-80), randomRow(rng, p.Dim))
		}
		g, body := generatorsOf(t, p), cells.NewBody(p)
		empty := g.points == nil
		if p.Empty() != empty || (body == nil) != empty {
			t.Fatalf("%v: cddlib finds the points %v", p, g.points)
		}
		for _, f := range []linear.Form{randomRow(rng, p.Dim), randomRow(rng, p.Dim), p.Rows[0].Neg()} {
			sameOptimum(t, p, body, g, f)
		}
		if body == nil {
			seen["empty"]++
			continue
		}
		if chart, _ := p.Hull(); len(chart.Coords) != g.dimension() || body.Solid != (g.dimension() == p.Dim) ||
			!slices.EqualFunc(body.Bounds(), p.Bounds(), sameSide) {
			t.Fatalf("%v has %d dimensions: got %v, solid %v, bounds %v", p, g.dimension(), chart, body.Solid,
				body.Bounds())
		}
		if !body.Solid {
			seen["flat"]++
			continue
		}
		sameFaces(t, p, body, g)
		seen[fmt.Sprintf("rays %v, lines %v", g.rays != nil, g.lines > 0)]++
	}
	for kind, count := range seen {
		if count < 25 || len(seen) != 5 {
			t.Errorf("too few of the kind %q in %v", kind, seen)
		}
	}
}

func sameSide(a, b interval.Exact) bool { return intervalops.Text(a) == intervalops.Text(b) }
