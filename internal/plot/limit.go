package plot

import (
	"context"
	"errors"

	"github.com/hinge-relu/hinge/internal/fault"
	"github.com/hinge-relu/hinge/internal/function"
	"github.com/hinge-relu/hinge/internal/search/cells"
)

// maxCells is more than two for each pixel of the largest panel, and takes most of a gigabyte.
const maxCells = 2_000_000

var errTooManyCells = fault.TooLargef(
	"a picture has a limit of %d cells, and this one has more; choose a smaller --domain", maxCells)

// CheckCells refuses a function that has too many cells to draw. Counting them takes
// a small part of the time that drawing them does, and no memory.
func CheckCells(ctx context.Context, f *function.Func, threads int) error {
	if len(f.Inputs) != 2 {
		return nil
	}
	if f.Piecewise() {
		return checkListed(f)
	}
	x, err := cells.New(f.AsCircuit(), f.Domain)
	if err != nil {
		return err
	}
	return checkCount(ctx, x, threads, maxCells)
}

// checkListed refuses a grid by its size. Other lists of pieces are counted as they are drawn.
func checkListed(f *function.Func) error {
	if f.LeastPieces() > maxCells {
		return errTooManyCells
	}
	return nil
}

// checkCount refuses x if it has more cells than there is room for. It counts them,
// and no further than that, unless an estimate is too far from the limit to be wrong about it.
func checkCount(ctx context.Context, x *cells.Complex, threads int, room int64) error {
	margin := maxCells / int64(4) // several times the spread of an estimate
	estimate, reliable, err := x.Estimate(ctx, room+margin)
	switch {
	case err != nil:
		return err
	case estimate > room+margin:
		return errTooManyCells
	case reliable && estimate < room-margin:
		return nil
	}
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	stats, err := x.Count(ctx, cells.Options{Threads: threads, Progress: func(seen int64) {
		if seen > room {
			stop(errTooManyCells)
		}
	}})
	if stats.Cells > room || errors.Is(context.Cause(ctx), errTooManyCells) {
		return errTooManyCells
	}
	return err
}
