package explain

import (
	"fmt"
	"strings"

	"github.com/hinge-relu/hinge/internal/check"
	"github.com/hinge-relu/hinge/internal/compile"
	"github.com/hinge-relu/hinge/internal/compile/construct/oneinput"
	"github.com/hinge-relu/hinge/internal/compile/prune"
	"github.com/hinge-relu/hinge/internal/exact/literal"
	"github.com/hinge-relu/hinge/internal/function"
	"github.com/hinge-relu/hinge/internal/function/grid"
	"github.com/hinge-relu/hinge/internal/function/network"
	"github.com/hinge-relu/hinge/internal/function/splineops"
	"github.com/hinge-relu/hinge/internal/phrase"
	"github.com/hinge-relu/hinge/internal/proof"
)

// Method says how a network was built.
func Method(a compile.Account, n *network.Network) string {
	method := map[compile.Construction]string{
		compile.Kept:     "the source's own layers and weights",
		compile.Knots:    knotsMethod(a, n),
		compile.OneLayer: "one hinge per crease",
		compile.Hats:     "one hat per node",
		compile.Stars:    "one hat per point, over the simplices of the Delaunay triangulation",
		compile.Lattice: fmt.Sprintf("a lattice of %s over %s", phrase.Plural(a.Lattice.Terms, "term"),
			phrase.Plural(a.Lattice.Laws, "formula")),
		compile.Gates: "the source's own gates",
	}[a.Construction]
	if a.Curves > 0 && a.Construction == compile.Gates {
		method = "one hinge per knot of each spline"
	}
	switch {
	case a.Identities:
		return method + ", with two-layer identities for the maximum"
	case a.WangSun:
		return "Wang and Sun's signed sum of minima, from " + method
	}
	return method
}

func knotsMethod(a compile.Account, n *network.Network) string {
	switch {
	case a.OneInput == oneinput.Affine:
		return "an affine map"
	case a.OneInput == oneinput.Ramps:
		return "one saturating ramp per segment, for accuracy in floats"
	case a.OneInput == oneinput.Zigzags:
		return "zigzags that each cross zero at many knots"
	case a.Anchor == nil:
		return "one hinge per knot, turned so that the linear term cancels"
	}
	method := "one hinge per knot, facing away from " + literal.Brief(*a.Anchor)
	if len(n.Layers[0]) > len(splineops.Knots(a.Splines)) {
		method += ", which has one each way"
	}
	return method
}

// Notes lists further facts about the compilation of f.
func Notes(a compile.Account, f *function.Func) (notes []string) {
	if f.IsUnion() {
		notes = append(notes, "the network also returns numbers outside the domain, where no region has a formula: "+
			"test the domain separately")
	}
	if l := a.Lattice; l.Rounded {
		notes = append(notes, fmt.Sprintf("the regions are continuous only to rounding: %s as written, %d merged, %d left",
			phrase.Plural(l.Written, "formula"), l.Merged, l.Written-l.Merged))
	}
	if a.NotOneLayer != nil {
		notes = append(notes, "one layer is impossible: "+a.NotOneLayer.Text(f))
	}
	if a.Regridded != nil {
		notes = append(notes, RegriddedNote(a.Regridded))
	}
	if a.Grid != nil && (a.Regridded == nil || a.Regridded.After == nil) {
		notes = append(notes, multilinearNote(a.Grid))
	}
	if a.Pruned != nil {
		notes = append(notes, pruningNote(*a.Pruned))
	}
	if a.ThinnedFrom != nil {
		notes = append(notes, fmt.Sprintf("thinned from %s to %d", phrase.Plural(*a.ThinnedFrom, "knot"), len(splineops.Knots(a.Splines))))
	}
	if a.Curves > 1 {
		notes = append(notes, "the error is shared among "+phrase.Plural(a.Curves, "spline")+", each for a function of one value")
	}
	return notes
}

func pruningNote(c prune.Counts) string {
	note := fmt.Sprintf("pruned from %s: on the domain, %d are always off and %d always on", phrase.Plural(c.Before, "neuron"), c.Off, c.On)
	if c.Undecided > 0 {
		note += fmt.Sprintf("; %d more may never switch, but that was too hard to prove", c.Undecided)
	}
	return note
}

// RegriddedNote says what became of a grid that was approximated.
func RegriddedNote(r *compile.Regridded) string {
	nodes := func(sizes []int) string {
		if len(sizes) == 0 {
			return "1 node"
		}
		return strings.ReplaceAll(strings.Trim(fmt.Sprint(sizes), "[]"), " ", " x ") + " nodes"
	}
	switch {
	case r.After == nil:
		return "the grid is kept as it is, since no smaller one was found within the error"
	case r.Multilinear:
		return fmt.Sprintf("triangles on %s stand for the multilinear grid of %s", nodes(r.After), nodes(r.Before))
	}
	return fmt.Sprintf("the grid is thinned from %s to %s", nodes(r.Before), nodes(r.After))
}

func multilinearNote(g *grid.Grid) string {
	gap, exact := g.MultilinearGap()
	if exact {
		return "the largest gap to bilinear interpolation is " + literal.Brief(gap)
	}
	return fmt.Sprintf("the largest gap to multilinear interpolation is about %.4g, by sampling each cell", gap.Approx())
}

// whyDepth says why a network has so many hidden layers.
func whyDepth(a compile.Account, depth int) string {
	switch {
	case a.Padded:
		return "it was padded"
	case a.Pruned != nil && a.Pruned.On+a.Pruned.Off > 0:
		return "what pruning left"
	case a.Construction == compile.Kept:
		return "as in the source"
	case depth == 0:
		return "the function is affine"
	case a.OneInput == oneinput.Hinges:
		return "one layer computes every function of one input"
	case a.OneInput == oneinput.Ramps:
		return "a ramp takes two layers"
	case a.OneInput == oneinput.Zigzags:
		return "two layers need only about 4 sqrt(K) neurons for K knots"
	case depth == 1:
		return "every crease runs right across the domain and bends equally all along, so one layer suffices"
	case a.Construction == compile.Stars && !a.WangSun && !a.Identities:
		return "a hat takes one layer for each corner of a simplex"
	case a.Depth == compile.AnyDepth:
		return "no depth was asked for, and this one gave the fewest neurons"
	}
	return "it gave the fewest neurons within " + phrase.Plural(a.Depth, "hidden layer")
}

// Proof says how a network was proved against its source.
func Proof(p *check.Proved) string {
	steps := p.Certificate().Steps
	last := "the network has the normal form of its expression"
	switch steps[len(steps)-1].Rule.(type) {
	case proof.Same:
		last = "the network has the source's weights"
	case proof.Knots:
		last = "the network was taken apart again, and compared at every knot"
	}
	return fmt.Sprintf("the checker replayed %s: %s", phrase.Plural(len(steps), "step"), last)
}

// approximation says how the source f became the function that a derivation shows, if that is another.
func approximation(a compile.Account, f *function.Func) string {
	const corridor = "A function that stays near it is a path through a corridor around its graph, and the path " +
		"with the fewest corners has the fewest knots. "
	switch {
	case a.Regridded != nil && a.Regridded.After != nil:
		return "First a grid of triangles with other lines and values took the place of the source. Their distance " +
			"is bounded on every box that lies within a cell of both. The rest of this text is about that grid."
	case a.Curves > 0:
		return "Each part of the source that depends on one value only was replaced by a spline, and each product by " +
			"two splines, since $a b = ((a + b)^2 - (a - b)^2) / 4$. The error of each spline, times the slopes that " +
			"come after it, adds to the bound. The rest of this text is about the result."
	case f.Smooth() && len(f.Inputs) == 1:
		return "The source is not piecewise linear, so it was enclosed in intervals on many short stretches. " +
			corridor + "The rest of this text is about that path."
	case a.ThinnedFrom != nil:
		return "The source has " + phrase.Plural(*a.ThinnedFrom, "knot") + ". " + corridor +
			"The rest of this text is about that path."
	}
	return ""
}

// SubjectOf returns what a derivation shows of a result that was compiled from f, but for Wang and Sun's form.
func SubjectOf(r *compile.Result, f *function.Func) Subject {
	n := r.Network()
	return Subject{
		Approximation: approximation(r.Account, f),
		Network:       n, Splines: r.Splines, Form: r.Form, Deviation: r.Deviation(),
		Method: Method(r.Account, n), Why: whyDepth(r.Account, len(n.Hidden())), Proof: Proof(r.Proved), Notes: Notes(r.Account, f),
	}
}
