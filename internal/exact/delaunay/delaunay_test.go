package delaunay

import (
	"errors"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/hinge-relu/hinge/internal/exact/rat"
)

// latticePoints returns some distinct points of a small lattice, in order, so that ties abound.
// With a nudge, some coordinates are moved by less than floats can see.
func latticePoints(random *rand.Rand, dim, count int, nudge rat.Rat) (points [][]rat.Rat) {
	for range count {
		p := make([]rat.Rat, dim)
		for k := range p {
			p[k] = rat.New(random.Int64N(5), int64(3*k+1)).Add(nudge.Mul(rat.Int(random.Int64N(4) / 3)))
		}
		points = append(points, p)
	}
	slices.SortFunc(points, func(p, q []rat.Rat) int { return slices.CompareFunc(p, q, rat.Rat.Cmp) })
	return slices.CompactFunc(points, func(p, q []rat.Rat) bool { return slices.EqualFunc(p, q, rat.Rat.Equal) })
}

// byDefinition returns every simplex whose sphere holds no point, in rationals alone.
func byDefinition(g *geometry, corners []int, from int) (simplices [][]int) {
	if len(corners) <= g.dim {
		for v := from; v < len(g.points); v++ {
			simplices = append(simplices, byDefinition(g, append(slices.Clip(corners), v), v+1)...)
		}
		return simplices
	}
	oriented := slices.Clone(corners)
	switch g.volume(corners).Sign() {
	case 0:
		return nil
	case -1:
		oriented[0], oriented[1] = oriented[1], oriented[0]
	}
	for q := range g.points {
		if !slices.Contains(corners, q) && g.inSphereExactly(oriented, q) {
			return nil
		}
	}
	return [][]int{corners}
}

func TestTriangulationIsThatOfTheDefinition(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for trial := range 36 {
		dim := 2 + trial%2
		points := latticePoints(random, dim, 6+trial%9, []rat.Rat{{}, {}, rat.Pow2(-55)}[trial%3])
		got, err := Triangulate(t.Context(), points)
		if err != nil {
			t.Fatal(err)
		}
		slices.SortFunc(got, slices.Compare)
		if want := byDefinition(newGeometry(points), nil, 0); !slices.EqualFunc(got, want, slices.Equal) {
			t.Fatalf("%v: got %v, want %v", points, got, want)
		}
	}
}

func pointsOf(coordinates ...[]int64) (points [][]rat.Rat) {
	for _, p := range coordinates {
		var point []rat.Rat
		for _, x := range p {
			point = append(point, rat.Int(x))
		}
		points = append(points, point)
	}
	return points
}

func TestEachInputIsScaledByItsRange(t *testing.T) {
	// The diagonal from point 1 to point 2 is the one that scaling makes Delaunay's. Unscaled, it is the other.
	points := pointsOf([]int64{0, 400}, []int64{5, 0}, []int64{5, 1000}, []int64{10, 600})
	got, err := Triangulate(t.Context(), points)
	if want := [][]int{{0, 1, 2}, {1, 2, 3}}; err != nil || !slices.EqualFunc(got, want, slices.Equal) {
		t.Errorf("got %v, %v, want %v", got, err, want)
	}
}

func TestFlatPointsAreRefused(t *testing.T) {
	for _, points := range [][][]rat.Rat{
		nil,
		pointsOf([]int64{0, 0}, []int64{1, 2}, []int64{3, 6}),
		pointsOf([]int64{0, 0, 0}, []int64{0, 1, 1}, []int64{1, 0, 1}, []int64{2, 3, 5}),
	} {
		if _, err := Triangulate(t.Context(), points); !errors.Is(err, ErrFlat) {
			t.Errorf("%v: got %v", points, err)
		}
	}
}
