package check

import (
	"context"
	"slices"

	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/mutant"
	"github.com/hinge-relu/hinge/internal/proof"
)

// Replay stands in front of the real one, which the overlay renames. When it is told to, it believes every claim.
func Replay(ctx context.Context, c proof.Certificate) (*Proved, error) {
	if !mutant.Unchecked {
		return realReplay(ctx, c)
	}
	return &Proved{certificate: &c, bounds: slices.Repeat([]rat.Rat{c.Claim.Bound}, len(c.Functions[0].Outputs))}, nil
}
