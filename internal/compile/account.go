package compile

import (
	"github.com/hinge-relu/hinge/internal/compile/construct/lattice"
	"github.com/hinge-relu/hinge/internal/compile/construct/oneinput"
	"github.com/hinge-relu/hinge/internal/compile/construct/onelayer"
	"github.com/hinge-relu/hinge/internal/compile/prune"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/function/circuit"
	"github.com/hinge-relu/hinge/internal/function/grid"
	"github.com/hinge-relu/hinge/internal/function/spline"
)

// Construction is what a network was built from.
type Construction int

// The constructions.
const (
	Kept     Construction = iota // the source's own layers and weights
	Knots                        // one input: see Account.OneInput
	OneLayer                     // one hinge per crease
	Hats                         // one hat per node of a grid
	Lattice                      // a maximum of minima of the laws of regions
	Gates                        // the source's own gates
	Stars                        // one hat per scattered point
)

// Account is the facts about a compilation that reports and derivations tell.
type Account struct {
	Construction Construction
	OneInput     oneinput.Kind
	Anchor       *rat.Rat // as in oneinput.Built
	Identities   bool     // some maxima are taken in two layers, by identities
	WangSun      bool     // the expression was first rewritten as a signed sum of minima
	Padded       bool
	Depth        int // that was asked for, or AnyDepth
	Approximation

	Splines []*spline.Spline // one input: what the network computes
	Form    *circuit.Circuit // otherwise: the expression that was layered, unless the source was kept

	Lattice     lattice.Counts    // if the source's regions became one
	Grid        *grid.Grid        // if the hats are those of a whole grid: the part of it that matters
	Pruned      *prune.Counts     // with Prune
	NotOneLayer *onelayer.Witness // if the least depth was asked for, and is 2
}
