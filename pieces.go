package hinge

import (
	"context"
	"errors"
	"iter"
	"math/big"

	"github.com/hinge-relu/hinge/internal/analysis/pieces"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/function/partition"
	"github.com/hinge-relu/hinge/internal/function/splineops"
	"github.com/hinge-relu/hinge/internal/report"
	"github.com/hinge-relu/hinge/internal/search/shard"
)

// Census counts the pieces of a function.
type Census struct {
	// Cells is, for a network, its activation cells of full dimension. For another
	// function it is the convex cells found, a number that may change between releases.
	Cells int64
	Laws  int64      // the distinct affine maps; 0 from CountPieces, which does not compute them
	Knots []*big.Rat // not nil for one input: where, inside the domain, a slope changes
	// Deviation is 0 unless the function is an approximation, or is built on regions that are continuous only to rounding, or is such
	// regions of one input. The pieces, or else just the knots, are then those of a function within this distance.
	Deviation *big.Rat

	shard       shard.Shard
	proved      string // what is proved of an approximation
	listing     []string
	knotsWithin rat.Rat // not 0 if the pieces are as read, but the knots are those of a nearby function
}

// String reports the counts, and a few pieces themselves, for a person.
func (c Census) String() string {
	knots := len(c.Knots)
	if c.Knots == nil {
		knots = report.NoKnots
	}
	text := report.Census(c.Cells, c.Laws, knots, c.knotsWithin, c.listing, c.shard)
	if c.proved != "" {
		text += "\n" + c.proved
	}
	return text
}

// of returns c as the census of f, which may stand in for a source.
func (c Census) of(f *Func) Census {
	if f.near != nil && c.Deviation != nil {
		c.Deviation = new(big.Rat).Add(c.Deviation, f.Deviation())
		c.proved = report.Approximation(f.near)
	}
	return c
}

func newCensus(p *pieces.Pieces) (c Census) {
	c.Deviation = largest(p.Deviation)
	if p.Curves != nil {
		c.Knots = append([]*big.Rat{}, bigs(splineops.Knots(p.Curves))...)
	}
	if p.HasRegions() {
		c.knotsWithin = rat.FromBig(c.Deviation)
	}
	return c
}

// CountPieces counts the cells of f on its domain, exactly.
func CountPieces(ctx context.Context, f *Func, w Work) (c Census, err error) {
	return CountShard(ctx, f, Shard{}, w)
}

// CountShard is CountPieces for one shard. Each cell and each knot belongs to exactly one of the shards.
func CountShard(ctx context.Context, f *Func, s Shard, w Work) (c Census, err error) {
	defer rescue(&err)
	if err := s.vet(false); err != nil {
		return c, err
	}
	p, err := pieces.New(ctx, f.src.Func)
	if err != nil {
		return c, f.blame(err)
	}
	c = newCensus(p).of(f)
	c.shard = shard.Shard(s)
	own := c.Knots[:0]
	for i, knot := range c.Knots {
		if c.shard.Owns(i) {
			own = append(own, knot)
		}
	}
	c.Knots = own
	c.Cells, err = p.Count(ctx, w.options(), c.shard)
	return c, err
}

var errStopped = errors.New("the loop ended")

// Pieces yields the cells of f on its domain, each with irredundant inequalities
// and its law, in an order that is the same on every run. An error comes last.
func Pieces(ctx context.Context, f *Func, w Work) iter.Seq2[Region, error] {
	return func(yield func(Region, error) bool) {
		dim := len(f.src.Inputs)
		p, err := pieces.New(ctx, f.src.Func)
		if err == nil {
			err = p.Each(ctx, w.options(), func(own partition.Region) error {
				var r Region
				r.F, r.G = matrix(own.Laws, dim)
				for _, row := range own.Shape.Rows {
					r.A, r.B = append(r.A, bigs(row.Neg().Dense(dim))), append(r.B, row.Const.Big())
				}
				if !yield(r, nil) {
					return errStopped
				}
				return nil
			})
		}
		if err != nil && !errors.Is(err, errStopped) {
			yield(Region{}, classify(f.blame(err)))
		}
	}
}

func takeCensus(
	ctx context.Context, p *pieces.Pieces, w Work, list bool, emit func(partition.Region) error,
) (Census, error) {
	c := newCensus(p)
	var laws pieces.LawCounter
	err := p.Each(ctx, w.options(), func(r partition.Region) error {
		laws.Add(r.Laws)
		if list && c.Cells < report.ListedPieces {
			c.listing = append(c.listing, report.Piece(p.Func, r))
		}
		c.Cells++
		return emit(r)
	})
	c.Laws = laws.Count()
	return c, err
}

// countLaws is takeCensus with no listing, and no use for the shapes.
func countLaws(ctx context.Context, p *pieces.Pieces, w Work) (Census, error) {
	c := newCensus(p)
	var counter pieces.LawCounter
	err := p.EachLaw(ctx, w.options(), func(laws []linear.Form) error {
		counter.Add(laws)
		c.Cells++
		return nil
	})
	c.Laws = counter.Count()
	return c, err
}
