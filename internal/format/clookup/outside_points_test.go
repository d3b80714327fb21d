//go:build outside

package clookup

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/hinge-relu/hinge/internal/analysis/pieces"
	"github.com/hinge-relu/hinge/internal/check/cell"
	"github.com/hinge-relu/hinge/internal/compile/lookup"
	"github.com/hinge-relu/hinge/internal/compile/lookup/program"
	"github.com/hinge-relu/hinge/internal/exact/linearops"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/exact/ratops"
	"github.com/hinge-relu/hinge/internal/function"
	"github.com/hinge-relu/hinge/internal/function/partition"
	"github.com/hinge-relu/hinge/internal/search/cells"
)

// trialPoints returns floats at random, and at and beside the vertices, edges and facets of some pieces.
func trialPoints(t *testing.T, f *function.Func, p *program.Program) (points [][]float64) {
	const randomPoints, mostPieces, perPiece = 500, 300, 6
	random := rand.New(rand.NewPCG(1, 2))
	ulp := map[program.Type]float64{program.Float32: 1e-7, program.Float64: 2e-16}[p.Type]
	add := func(x []float64, nudge bool) {
		x = slices.Clone(x)
		for k := range x {
			if nudge {
				x[k] *= 1 + random.NormFloat64()*ulp
			}
			if p.Type == program.Float32 {
				x[k] = float64(float32(x[k]))
			}
		}
		points = append(points, x)
	}
	for range randomPoints {
		var x []float64
		for _, side := range p.Box.Outward() {
			x = append(x, side.Lo+(side.Hi-side.Lo)*random.Float64())
		}
		add(x, false)
	}
	all, err := pieces.New(t.Context(), f)
	if err != nil {
		t.Fatal(err)
	}
	count, enough := 0, errors.New("enough")
	err = all.Each(t.Context(), cells.Options{}, func(piece partition.Region) error {
		vertices := lookup.Vertices(cell.New(len(p.Box), piece.Shape.Rows))
		for i := range perPiece {
			x := slices.Clone(vertices[random.IntN(len(vertices))])
			other, share := vertices[random.IntN(len(vertices))], random.Float64()*float64(i%3)/2
			for k := range x {
				x[k] += share * (other[k] - x[k])
			}
			add(x, false)
			add(x, true)
		}
		count++
		if count == mostPieces {
			return enough
		}
		return nil
	})
	if err != nil && !errors.Is(err, enough) {
		t.Fatal(err)
	}
	return points
}

// wildPoints returns points on which the code must merely not fault.
func wildPoints(dim int) (points [][]float64) {
	wild := []float64{math.NaN(), math.Inf(1), math.Inf(-1), math.MaxFloat32, -math.MaxFloat32, 1e-44, 0, 0.5}
	for i := range len(wild) * len(wild) {
		x := slices.Repeat([]float64{wild[i/len(wild)]}, dim)
		x[i%dim] = wild[i%len(wild)]
		points = append(points, x)
	}
	return points
}

// reference evaluates a function exactly. For regions, floats first rule out those that are far from the point.
type reference struct {
	*function.Func
	rows [][][]float64 // by region and row: the coefficients and the constant, which add up to 1 in magnitude
}

func newReference(f *function.Func) reference {
	if f.Plain().Mesh != nil {
		var simplices function.Regions
		for tile := range f.Tiles() {
			simplices.List = append(simplices.List, partition.Region{Shape: tile.Shape, Laws: tile.Circuit.Outputs})
		}
		f = f.With(simplices)
	}
	r := reference{Func: f}
	for _, region := range f.Regions() {
		var rows [][]float64
		for _, row := range region.Shape.Rows {
			if reach := partition.Reach(row, rat.One); !reach.IsZero() {
				row = row.Scale(reach.Inv())
				rows = append(rows, ratops.Approxes(append(row.Dense(len(f.Inputs)), row.Const)))
			}
		}
		r.rows = append(r.rows, rows)
	}
	return r
}

// near returns the regions whose rows a point misses by little. It returns none for a NaN.
func (r reference) near(point []float64) (near []partition.Region) {
	const little = 1e-4
	misses := func(row []float64) bool {
		value := row[len(point)]
		for k, coordinate := range point {
			value += row[k] * coordinate
		}
		return !(value >= -little)
	}
	for i, rows := range r.rows {
		if !slices.ContainsFunc(rows, misses) {
			near = append(near, r.Regions()[i])
		}
	}
	return near
}

// at returns the outputs at a point, or nil outside the domain.
func (r reference) at(t *testing.T, point []float64) []rat.Rat {
	x := make([]rat.Rat, len(point))
	for k, value := range point {
		x[k] = rat.FromFloat(value)
	}
	if !r.Domain.Contains(x) {
		return nil
	}
	if r.HasRegions() {
		near := r.near(point)
		if i := partition.Find(near, x); i >= 0 {
			return linearops.EvalAll(near[i].Laws, x)
		}
		return nil
	}
	y, err := r.Eval(x)
	if err != nil {
		t.Fatal(err)
	}
	return y
}
