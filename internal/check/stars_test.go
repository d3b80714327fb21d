package check_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/function/mesh"
	"github.com/hinge-relu/hinge/internal/proof"
)

// pointsOf reads points that commas separate.
func pointsOf(text string) (points [][]rat.Rat) {
	for point := range strings.SplitSeq(text, ",") {
		points = append(points, numbers(point))
	}
	return points
}

// byStars claims that a mesh is the sum of its hats, whether or not its simplices are a triangulation.
func byStars(points [][]rat.Rat, simplices [][]int, rows string) proof.Certificate {
	dim := len(points[0])
	m := &proof.Mesh{Points: points, Simplices: simplices, Values: make([][]rat.Rat, 1), Through: linear.Variables(dim)}
	for v := range points {
		m.Values[0] = append(m.Values[0], rat.Int(int64(v*v*v%17)))
	}
	c := claim(dim, rows, &proof.Body{Mesh: m}, gates(dim, "0"), "0", last(proof.Stars{Levels: mesh.Levels(m.Values)}))
	box, _ := interval.SplitBounds(dim, c.Functions[0].Domain)
	c.Functions[1].Circuit = mesh.New(points, simplices).Circuit(m.Values, m.Through, box)
	return c
}

func TestStarsRefusesAnotherMesh(t *testing.T) {
	valid := func() proof.Certificate {
		points := pointsOf("0 0, 0 4, 1 2, 4 0, 4 4, 9 2")
		return byStars(points, [][]int{{2, 3, 4}, {0, 1, 2}, {0, 2, 3}, {1, 2, 4}, {3, 4, 5}}, "4 - x")
	}
	const differs, misfit = "not the sum", "do not fit"
	inMesh := func(name string, step int, reason string, change func(*proof.Mesh)) corruption {
		return corruption{name, step, reason, func(c *proof.Certificate) { change(c.Functions[0].Mesh) }}
	}
	refusesEach(t, valid,
		inMesh("a value", 1, differs, func(m *proof.Mesh) { m.Values[0][2] = m.Values[0][2].Add(speck) }),
		inMesh("a point", 1, differs, func(m *proof.Mesh) { m.Points[2][0] = m.Points[2][0].Add(speck) }),
		inMesh("a coordinate", 1, differs, func(m *proof.Mesh) { m.Through[1] = form("-y") }),
		inMesh("a flat simplex", 1, "zero", func(m *proof.Mesh) { m.Points[2][0] = rat.Zero }),
		inMesh("a corner twice", 1, "zero", func(m *proof.Mesh) { m.Simplices[1][0] = 1 }),
		inMesh("a corner too few", 0, misfit, func(m *proof.Mesh) { m.Simplices[1] = []int{0, 1} }),
		inMesh("a corner that is no point", 1, missing, func(m *proof.Mesh) { m.Simplices[1][2] = 6 }),
		inMesh("a value too few", 0, misfit, func(m *proof.Mesh) { m.Values[0] = m.Values[0][1:] }),
		inMesh("a coordinate too many", 0, misfit, func(m *proof.Mesh) { m.Points[0] = numbers("0 0 0") }),
		domain("a domain that reaches a hat that is left out", 1, differs, "4.001 - x"),
		evidence("another level", 1, differs, func(r *proof.Stars) { r.Levels[0] = r.Levels[0].Add(speck) }),
		evidence("no level", 1, "for each output", func(r *proof.Stars) { r.Levels = nil }),
		source("no mesh", "needs a mesh", gates(2, "x")),
	)
}

// Each circuit here is built as the rule asks, so only the test of the simplices can refuse it.
func TestStarsRefusesWhatIsNoTriangulation(t *testing.T) {
	const (
		square    = "0 0, 0 4, 4 0, 4 4, 1 2, 2 2"
		pentagram = "0 0, 10 0, -8 6, 3 -10, 3 10, -8 -6"
	)
	for _, c := range []struct {
		name, points string
		simplices    [][]int
	}{
		{"a simplex twice", square, [][]int{{0, 1, 2}, {1, 2, 3}, {1, 2, 3}}},
		{"a fold", "0 0, 0 4, 4 0, 1 2.9", [][]int{{0, 1, 2}, {1, 2, 3}}},
		{"both diagonals", square, [][]int{{0, 1, 2}, {1, 2, 3}, {0, 1, 3}, {0, 2, 3}}},
		{"a fan that winds twice", pentagram, [][]int{{0, 1, 2}, {0, 2, 3}, {0, 3, 4}, {0, 4, 5}, {0, 1, 5}}},
		{"a dent", square, [][]int{{2, 3, 4}, {0, 2, 4}, {1, 3, 4}}},
		{"a corner on an edge", square, [][]int{{0, 1, 2}, {1, 3, 5}, {2, 3, 5}}},
		{"two islands", "0 0, 0 1, 1 0, 5 5, 5 6, 6 5", [][]int{{0, 1, 2}, {3, 4, 5}}},
		{"a dent in space", "0 0 0, 4 0 0, 0 4 0, 1 1 4, -2 1 -1", [][]int{{0, 1, 2, 3}, {0, 1, 2, 4}}},
	} {
		refusal := refusalOf(t, byStars(pointsOf(c.points), c.simplices, ""))
		if refusal == nil || !strings.Contains(refusal.Reason, "the simplices overlap, or") {
			t.Errorf("%s: got %v", c.name, refusal)
		}
	}
}

// The rule takes it for a fact that hats add up to the interpolant. Here a tree of cases proves that.
func TestStarsAreTheInterpolantCellByCell(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for trial := range 8 {
		dim := 2 + trial%2
		var points [][]rat.Rat
		for _, node := range random.Perm(1 << (2 * dim))[:13-2*dim] {
			points = append(points, numbers(fmt.Sprint(node%4, node/4%4, node/16))[:dim])
		}
		m, err := mesh.Delaunay(t.Context(), points)
		stopOn(t, err)
		simplices := slices.Clone(m.Simplices)
		random.Shuffle(len(simplices), func(i, j int) { simplices[i], simplices[j] = simplices[j], simplices[i] })
		c := byStars(points, simplices, "")
		mustProve(t, c)
		c.Steps = nil
		mustProve(t, byCases(t, c))
	}
}
