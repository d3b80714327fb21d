package delaunay

import (
	"math"

	"github.com/hinge-relu/hinge/internal/exact/rat"
)

// A determinant of differences of scaled points is first tried in floats. With M the largest difference and n
// the degree of the determinant, it is off by less than filter * M^(n-1). In the worst case, a sphere in three
// inputs, it has 72 products of 5 differences. Each difference is off by 2^-52, and each product passes through
// at most 16 roundings of 2^-53. As M is at most 1, that is 72 * (10 + 16) * 2^-53 * M^4, which is below 2^-42 * M^4.
const (
	filter = 0x1p-40
	// leastSize is what M is raised to, so that the errors of the differences are small beside it.
	leastSize = 0x1p-40
)

// geometry answers questions about points by their numbers. Floats answer if they can, and otherwise rationals.
type geometry struct {
	dim    int
	points [][]rat.Rat
	scales []rat.Rat    // by input, 1 over its range
	scaled [][3]float64 // by point, the nearest floats to it in the unit box
}

func newGeometry(points [][]rat.Rat) *geometry {
	g := &geometry{dim: len(points[0]), points: points, scaled: make([][3]float64, len(points))}
	for k := range g.dim {
		lo, hi := points[0][k], points[0][k]
		for _, p := range points {
			lo, hi = rat.Min(lo, p[k]), rat.Max(hi, p[k])
		}
		scale := rat.One
		if lo.Less(hi) {
			scale = hi.Sub(lo).Inv()
		}
		g.scales = append(g.scales, scale)
		for i, p := range points {
			g.scaled[i][k] = p[k].Sub(lo).Mul(scale).Float64()
		}
	}
	return g
}

// floatOffsets returns the scaled corners minus a point, and the size of the largest entry.
func (g *geometry) floatOffsets(corners []int, from int) (rows [4][3]float64, size float64) {
	size = leastSize
	for i, corner := range corners {
		for k := range g.dim {
			rows[i][k] = g.scaled[corner][k] - g.scaled[from][k]
			size = max(size, math.Abs(rows[i][k]))
		}
	}
	return rows, size
}

// offsets returns the corners minus a point.
func (g *geometry) offsets(corners []int, from int) (rows [4][3]rat.Rat) {
	for i, corner := range corners {
		for k := range g.dim {
			rows[i][k] = g.points[corner][k].Sub(g.points[from][k])
		}
	}
	return rows
}

// without lists, for each of four rows, the other three.
var without = [4][3]int{{1, 2, 3}, {0, 2, 3}, {0, 1, 3}, {0, 1, 2}}

// floatCofactor returns the determinant of the first dim+1 rows without row i, negated if i is odd.
func (g *geometry) floatCofactor(rows *[4][3]float64, i int) float64 {
	a, b, c := &rows[without[i][0]], &rows[without[i][1]], &rows[without[i][2]]
	minor := func(j, k int) float64 { return float64(a[j]*b[k]) - float64(a[k]*b[j]) }
	det := minor(0, 1)
	if g.dim == 3 {
		det = float64(c[2]*det) + float64(c[0]*minor(1, 2)) + float64(c[1]*minor(2, 0))
	}
	return det * float64(1-i%2*2)
}

// cofactor is floatCofactor in rationals.
func (g *geometry) cofactor(rows *[4][3]rat.Rat, i int) rat.Rat {
	a, b, c := &rows[without[i][0]], &rows[without[i][1]], &rows[without[i][2]]
	minor := func(j, k int) rat.Rat { return a[j].Mul(b[k]).Sub(a[k].Mul(b[j])) }
	det := minor(0, 1)
	if g.dim == 3 {
		det = c[2].Mul(det).Add(c[0].Mul(minor(1, 2))).Add(c[1].Mul(minor(2, 0)))
	}
	if i%2 == 1 {
		return det.Neg()
	}
	return det
}

// certain returns the sign of a determinant of some degree that was taken in floats, or 0 if that is in doubt.
func certain(det, size float64, degree int) int {
	doubt := filter
	for range degree - 1 {
		doubt *= size
	}
	switch {
	case det > doubt:
		return 1
	case det < -doubt:
		return -1
	}
	return 0
}

// volume returns dim! times the signed volume of a simplex, unscaled.
func (g *geometry) volume(corners []int) rat.Rat {
	rows := g.offsets(corners, corners[0])
	return g.cofactor(&rows, 0)
}

// orientation returns the sign of the volume of a simplex.
func (g *geometry) orientation(corners []int) int {
	rows, size := g.floatOffsets(corners, corners[0])
	if sign := certain(g.floatCofactor(&rows, 0), size, g.dim); sign != 0 {
		return sign
	}
	return g.volume(corners).Sign()
}

// inSphere reports whether point q lies inside the sphere through the corners of a simplex of positive volume.
//
// Lift each point to the height of its squared distance from q. The cofactors are the barycentric coordinates of q,
// times the volume. So q is inside if the lifted simplex passes above it.
func (g *geometry) inSphere(corners []int, q int) bool {
	rows, size := g.floatOffsets(corners, q)
	height := 0.0
	for i := range corners {
		d := &rows[i]
		height += float64(g.floatCofactor(&rows, i) * (float64(d[0]*d[0]) + float64(d[1]*d[1]) + float64(d[2]*d[2])))
	}
	if sign := certain(height, size, g.dim+2); sign != 0 {
		return sign > 0
	}
	return g.inSphereExactly(corners, q)
}

// inSphereExactly also breaks ties, as if the heights were changed by two amounts, each vanishingly small beside
// what comes before. The first takes off the products of different coordinates, which cuts a box as a grid's cell
// is cut. The second raises the point with the highest number.
func (g *geometry) inSphereExactly(corners []int, q int) bool {
	rows := g.offsets(corners, q)
	var squares, products rat.Sum
	highest, inside := q, false
	for i, corner := range corners {
		weight := g.cofactor(&rows, i)
		if weight.IsZero() {
			continue
		}
		var earlier rat.Rat // the sum of the coordinates so far
		for k, scale := range g.scales {
			d := rows[i][k].Mul(scale)
			weighted := weight.Mul(d)
			squares.AddProduct(weighted, d)
			products.AddProduct(weighted, earlier)
			earlier = earlier.Add(d)
		}
		if corner > highest {
			highest, inside = corner, weight.Sign() > 0
		}
	}
	if sign := squares.Total().Sign(); sign != 0 {
		return sign > 0
	}
	if sign := products.Total().Sign(); sign != 0 {
		return sign < 0
	}
	return inside
}
