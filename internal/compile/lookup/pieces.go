package lookup

import (
	"context"
	"math"
	"slices"

	"github.com/hinge-relu/hinge/internal/compile"
	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/intervalops"
	"github.com/hinge-relu/hinge/internal/exact/polytope"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/fault"
	"github.com/hinge-relu/hinge/internal/function/partition"
	"github.com/hinge-relu/hinge/internal/proof"
	"github.com/hinge-relu/hinge/internal/search/atlas"
	"github.com/hinge-relu/hinge/internal/search/cells"
	"github.com/hinge-relu/hinge/internal/search/evidence"
	"github.com/hinge-relu/hinge/internal/search/simplify"
)

// maxCells is the most cells of a formula or network that get a tree. Each has a law of its own, so beyond this
// the tree is hundreds of kilobytes, where the gates are a few.
const maxCells = 2048

// asTree returns errNoTree for an unbounded domain, and where the tree would be too large.
func asTree(ctx context.Context, f compile.Derived, o Options) (evidence.Derivation, error) {
	if o.NoTree {
		return evidence.Derivation{}, errNoTree
	}
	if f.HasRegions() {
		return treeOfRegions(ctx, f, o.Resolution)
	}
	box := f.Reach().Bounds()
	if !intervalops.Bounded(box) {
		return evidence.Derivation{}, errNoTree
	}
	pieces, err := cellsOf(ctx, f, box, o.Options)
	if err != nil {
		return evidence.Derivation{}, err
	}
	tests := testsPerPiece
	if f.Piecewise() {
		tests = testsPerSimplex
	}
	tree, err := grow(ctx, pieces, box, tolerance{}, tests)
	if err != nil {
		return evidence.Derivation{}, err
	}
	to := &proof.Body{Circuit: tree.circuit(len(box))}
	return f.Derivation().Cases(to, evidence.Goal{}), nil
}

// cellsOf returns the cells of a mesh, a formula or a network, with their laws.
func cellsOf(ctx context.Context, f compile.Derived, box interval.Box, o cells.Options) ([]partition.Region, error) {
	var pieces []partition.Region
	if f.Piecewise() {
		for tile := range f.Tiles() {
			pieces = append(pieces, partition.Region{Shape: tile.Shape, Laws: tile.Circuit.Outputs})
		}
		return pieces, nil
	}
	gates := simplify.Flatten(simplify.ByIntervals(f.AsCircuit().Prune(), box).Circuit, false).Circuit
	all, err := cells.New(gates, f.Domain)
	if err != nil {
		return nil, err
	}
	describe := func(c *cells.Cell) partition.Region { return partition.Region{Shape: c.Shape(), Laws: c.Laws()} }
	err = cells.Ordered(ctx, all, o, describe, func(piece partition.Region) error {
		if len(pieces) == maxCells {
			return errNoTree
		}
		pieces = append(pieces, piece)
		return nil
	})
	return pieces, err
}

func treeOfRegions(ctx context.Context, f compile.Derived, resolution rat.Rat) (evidence.Derivation, error) {
	survey, err := atlas.NewSurvey(ctx, f.Func)
	jumps := err != nil
	if jumps && fault.KindOf(err) != fault.Input {
		return evidence.Derivation{}, err
	}
	if !intervalops.Bounded(survey.Box) {
		return evidence.Derivation{}, errNoTree
	}
	pieces := make([]partition.Region, len(survey.Bodies))
	for i := range pieces {
		pieces[i] = survey.Region(i)
	}
	var rounding tolerance
	if f.IsUnion() {
		rounding = toleranceFor(survey, resolution)
	}
	tree, err := grow(ctx, pieces, survey.Box, rounding, testsPerPiece)
	if err != nil {
		return evidence.Derivation{}, err
	}
	to := &proof.Body{Circuit: tree.circuit(len(f.Inputs))}
	goal := evidence.Goal{Tight: true, Rows: survey.Stated.Rows}
	if !f.IsUnion() {
		return f.Derivation().Cases(to, goal), nil
	}
	if !jumps {
		goal.Allowed = rounding.deviation(survey.Atlas)
		d := f.Derivation().Cases(to, goal)
		// The survey has looked for jumps only at vertices. Any other shows here, and costs much more to confirm.
		if d.Err() == nil || ctx.Err() != nil || survey.RefuseJumps(ctx) == nil {
			return d, nil
		}
	}
	goal.Allowed = spread(survey.Atlas, survey.Stated)
	return f.Derivation().Cases(to, goal), nil
}

// tolerance says what a tree may take for rounding in the regions. The zero value allows none.
type tolerance struct {
	gap  rat.Rat   // a piece may reach this far across a plane without being cut
	laws []rat.Rat // by output: a law may stand for another that is this near
}

// toleranceFor returns the survey's tolerances, or what is lost at a resolution if that is more.
func toleranceFor(survey *atlas.Survey, resolution rat.Rat) tolerance {
	narrowest := survey.Box[0].Hi.Sub(survey.Box[0].Lo)
	for _, side := range survey.Box {
		narrowest = rat.Min(narrowest, side.Hi.Sub(side.Lo))
	}
	t := tolerance{gap: rat.Max(survey.Gap, narrowest.Mul(resolution))}
	for o, laws := range survey.Laws {
		largest := 0.0
		for i, body := range survey.Bodies {
			points, _ := body.Points()
			law := cells.NewLaw(laws[i], len(survey.Box))
			for _, x := range points {
				largest = max(largest, math.Abs(law.Guess(x)))
			}
		}
		t.laws = append(t.laws, survey.Tolerances[o])
		if rat.Finite(largest) {
			t.laws[o] = rat.Max(t.laws[o], rat.FromFloat(largest).Mul(resolution))
		}
	}
	return t
}

// deviation returns, by output, how far a tree may be from regions that do not jump.
func (t tolerance) deviation(regions *atlas.Atlas) []rat.Rat {
	// What reaches a gap across two planes at a sharp angle reaches many gaps beyond their meet.
	sharpest := rat.Int(10_000)
	allowed := slices.Clone(t.laws)
	for o, laws := range regions.Laws {
		var steepest rat.Rat
		for _, law := range laws {
			steepest = rat.Max(steepest, partition.Reach(law.Linear(), t.gap))
		}
		allowed[o] = allowed[o].Add(allowed[o]).Add(steepest.Mul(sharpest))
	}
	return allowed
}

// spread returns, by output, a bound on the distance between any two laws on a bounded domain.
func spread(regions *atlas.Atlas, domain polytope.Polyhedron) []rat.Rat {
	box := domain.Bounds()
	spreads := make([]rat.Rat, len(regions.Laws))
	for o, laws := range regions.Laws {
		values := box.Range(laws[0])
		for _, law := range laws[1:] {
			values = values.Hull(box.Range(law))
		}
		spreads[o] = values.Hi.Sub(values.Lo)
	}
	return spreads
}
