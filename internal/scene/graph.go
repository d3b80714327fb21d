package scene

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/hinge-relu/hinge/internal/analysis/pieces"
	"github.com/hinge-relu/hinge/internal/exact/floatops"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/literal"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/function"
	"github.com/hinge-relu/hinge/internal/function/partition"
	"github.com/hinge-relu/hinge/internal/search/cells"
)

const (
	maxPieces = 5000 // about ten pixels across each, and a second of work in a browser
	maxPoints = 120  // as many handles as fit side by side
)

var errTooManyPieces = errors.New("too many pieces to draw")

// Graph is a function with one output, as pieces.
type Graph struct {
	Pieces  []Piece `json:"pieces"`  // in one input, from left to right
	Sampled bool    `json:"sampled"` // the pieces only join samples
	// Points holds, exactly, the rows of a table that is the same function. It is nil unless there is one input,
	// and the pieces are few and follow each other without a gap or a jump.
	Points [][2]string `json:"points"`
}

// Piece is a segment or a convex polygon, on which the function is affine.
type Piece struct {
	Corners [][]float64 `json:"corners"` // in order; each is its coordinates and then the value
	Law     string      `json:"law"`     // empty between samples
}

// graphOf returns the graph of f, whose domain is bounded by the window.
func graphOf(ctx context.Context, f *function.Func, window [][2]float64) (Graph, error) {
	if f.Smooth() || f.LeastPieces() > maxPieces {
		return sample(f, window)
	}
	regions, err := regionsOf(ctx, f)
	if errors.Is(err, errTooManyPieces) {
		return sample(f, window)
	}
	if err != nil {
		return Graph{}, err
	}
	var g Graph
	var segments [][2]point
	for _, region := range regions {
		corners := cornersOf(region)
		if len(corners) <= len(window) { // it has no length or area
			continue
		}
		piece := Piece{Law: formText(region.Laws[0], func(v int) string { return f.Inputs[v] })}
		for _, corner := range corners {
			piece.Corners = append(piece.Corners, floats(corner))
		}
		if len(window) == 1 {
			segments = append(segments, [2]point{corners[0], corners[1]})
		} else {
			sortByAngle(piece.Corners)
		}
		g.Pieces = append(g.Pieces, piece)
	}
	slices.SortFunc(g.Pieces, func(a, b Piece) int { return cmp.Compare(a.Corners[0][0], b.Corners[0][0]) })
	g.Points = tableOf(segments)
	return g, nil
}

func regionsOf(ctx context.Context, f *function.Func) (regions []partition.Region, err error) {
	p, err := pieces.New(ctx, f)
	if err != nil {
		return nil, err
	}
	err = p.Each(ctx, cells.Options{Threads: 1}, func(region partition.Region) error {
		if len(regions) == maxPieces {
			return errTooManyPieces
		}
		regions = append(regions, region)
		return nil
	})
	return regions, err
}

// point is the coordinates of a corner, and then the value there.
type point []rat.Rat

// cornersOf returns the corners of a bounded region. Those of a segment come from left to right.
func cornersOf(region partition.Region) (corners []point) {
	add := func(x []rat.Rat) { corners = append(corners, append(slices.Clip(x), region.Laws[0].Eval(x))) }
	if region.Shape.Dim == 1 {
		side := region.Shape.Range(linear.Variable(0))
		add([]rat.Rat{side.Lo})
		if side.Lo.Less(side.Hi) {
			add([]rat.Rat{side.Hi})
		}
		return corners
	}
	rounded, exact := cells.NewBody(region.Shape).Points()
	for i := range rounded {
		add(exact(i))
	}
	return corners
}

// sortByAngle puts the corners of a convex polygon in counterclockwise order.
func sortByAngle(corners [][]float64) {
	var x, y float64
	for _, corner := range corners {
		x += corner[0] / float64(len(corners))
		y += corner[1] / float64(len(corners))
	}
	angle := func(corner []float64) float64 { return floatops.Bearing(corner[1]-y, corner[0]-x) }
	slices.SortFunc(corners, func(a, b []float64) int { return cmp.Compare(angle(a), angle(b)) })
}

// tableOf returns the ends of segments that form one unbroken line, or else nil.
func tableOf(segments [][2]point) [][2]string {
	if len(segments) == 0 || len(segments) >= maxPoints {
		return nil
	}
	slices.SortFunc(segments, func(a, b [2]point) int { return a[0][0].Cmp(b[0][0]) })
	row := func(p point) [2]string { return [2]string{literal.Exact(p[0]), literal.Exact(p[1])} }
	rows := [][2]string{row(segments[0][0])}
	for _, segment := range segments {
		if row(segment[0]) != rows[len(rows)-1] {
			return nil
		}
		rows = append(rows, row(segment[1]))
	}
	return rows
}
