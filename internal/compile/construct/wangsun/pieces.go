package wangsun

import (
	"context"
	"math/bits"

	"github.com/hinge-relu/hinge/internal/fault"
	"github.com/hinge-relu/hinge/internal/function"
	"github.com/hinge-relu/hinge/internal/function/partition"
	"github.com/hinge-relu/hinge/internal/search/cells"
)

// maxCells is the most cells that are flattened in up to 3 inputs, which keeps that within minutes.
const maxCells = 10_000

// piecesOf lists the cells of f, unless they are too many.
func piecesOf(ctx context.Context, f *function.Func, limit int, o cells.Options) (regions []partition.Region, err error) {
	limit = min(limit, maxCells>>min(max(0, bits.Len(uint(len(f.Inputs)))-2), 3))
	full := fault.TooLargef("it has more than %d pieces to flatten", limit)
	add := func(r partition.Region) error {
		if regions = append(regions, r); len(regions) > limit {
			return full
		}
		return ctx.Err()
	}
	if f.Piecewise() {
		for part := range f.Tiles() {
			if err := add(partition.Region{Shape: part.Shape, Laws: part.Circuit.Outputs}); err != nil {
				return nil, err
			}
		}
		return regions, nil
	}
	x, err := cells.New(f.AsCircuit(), f.Domain)
	if err != nil {
		return nil, err
	}
	count := 0
	if _, err = x.Visit(ctx, cells.Options{}, func(*cells.Cell) error {
		if count++; count > limit {
			return full
		}
		return nil
	}); err != nil {
		return nil, err
	}
	describe := func(c *cells.Cell) partition.Region { return partition.Region{Shape: c.Shape(), Laws: c.Laws()} }
	err = cells.Ordered(ctx, x, o, describe, add)
	return regions, err
}
