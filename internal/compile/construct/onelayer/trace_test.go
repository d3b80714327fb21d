package onelayer

import (
	"math/rand/v2"
	"testing"

	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/polytope"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/exact/ratops"
	"github.com/hinge-relu/hinge/internal/search/cells"
)

// Small thirds make lines that only touch a region common, and are no floats.
func TestFloatsPassOverOnlyRegionsThatALineMisses(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	third := func() rat.Rat { return rat.New(random.Int64N(7)-3, 3) }
	missed, skipped := 0, 0
	for range 5000 {
		shape := polytope.Polyhedron{Dim: 2}
		var rows []*cells.Law
		for range 4 {
			row := linear.FromDense([]rat.Rat{third(), third()}, third())
			shape = shape.With(row)
			rows = append(rows, cells.NewLaw(row, 2))
		}
		l := lineThrough([]rat.Rat{third(), third()}, []rat.Rat{third(), rat.New(1, 3)})
		box, met := shape.Preimage(1, l).AsBox()
		misses := !met || box[0].Empty()
		if misses {
			missed++
		}
		if surelyMisses(rows, ratops.Approxes(l.at(rat.Zero)), ratops.Approxes(l.at(rat.One))) {
			skipped++
			if !misses {
				t.Fatalf("the line %v meets %v", l, shape)
			}
		}
	}
	if 2*skipped < missed {
		t.Errorf("floats pass over only %d of %d regions that are missed", skipped, missed)
	}
}
