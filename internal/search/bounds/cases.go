package bounds

import (
	"context"

	"github.com/hinge-relu/hinge/internal/check"
	"github.com/hinge-relu/hinge/internal/check/relax"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/proof"
	"github.com/hinge-relu/hinge/internal/search/evidence"
)

// ByCases is an exact search for a Problem. It walks the cells of a box as the checker does.
func ByCases(ctx context.Context, n *relax.Net, terms *relax.Terms, b relax.Box) ([]rat.Rat, []proof.Case, error) {
	c, left := n.Remainder(terms, b)
	tree, found, err := evidence.Refute(ctx, check.NoneHolds(c, left, n.Inputs, n.Rows(terms, b)))
	return found, tree, err
}
