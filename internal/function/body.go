package function

import (
	"context"
	"iter"

	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/polytope"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/function/circuit"
	"github.com/hinge-relu/hinge/internal/function/network"
	"github.com/hinge-relu/hinge/internal/function/partition"
	"github.com/hinge-relu/hinge/internal/function/spline"
	"github.com/hinge-relu/hinge/internal/function/splineops"
	"github.com/hinge-relu/hinge/internal/proof"
)

// Body is what a function computes, without its names and domain. Each kind of function is one implementation, in a
// file of its own: [Splines], [Grid], [Multilinear], [Extended], [Mesh], [Regions], [Network], [Circuit] and [Periodic]. A body is immutable.
//
// Other packages ask a [Func] for what they need. Only a table that chooses a method by kind, such as the choice of
// a construction or of a float evaluator, switches on the type of a body.
type Body interface {
	// eval returns the outputs at a point, or nil if the body has no value there.
	eval(x []rat.Rat) []rat.Rat
	// prepare returns an evaluation that costs more to set up than eval, and less for each point.
	prepare() evaluation
	// selectOutputs returns the body with the given outputs, in that order.
	selectOutputs(outputs []int) Body
	// precompose returns the body after an affine map of new inputs. It must be right on the reach of the old ones.
	precompose(inputs []string, affine []linear.Form, reach polytope.Polyhedron) Body
	// circuit returns a circuit that equals the body on the reach, or nil if it takes a compiler to find one.
	circuit(reach polytope.Polyhedron) *circuit.Circuit
	// cost estimates the steps of one evaluation in floats, beyond those that find a piece by an index.
	cost() int
	// plain returns the body as a certificate holds it.
	plain() proof.Body
}

// The interfaces below are what only some kinds can do.

// piecewise is a body that is a list of affine pieces rather than one expression.
type piecewise interface {
	// pieces yields at least the pieces that meet a polyhedron, each with its number if earlier ones may hide it.
	// With oneOfMany, the caller asks about many small polyhedra, so an index is worth building.
	pieces(within polytope.Polyhedron, oneOfMany bool) iter.Seq2[int, partition.Region]
}

// tiling is a piecewise body whose pieces may lie wholly within a domain.
type tiling interface {
	// fills reports whether a domain cuts no piece.
	fills(domain polytope.Polyhedron) bool
}

// walled is a piecewise body that ends at the rows of a convex hull.
type walled interface {
	// cuts returns the rows of a polyhedron that are not those of the hull.
	cuts(p polytope.Polyhedron) []linear.Form
}

// regional is a body that has values only on the regions that it lists.
type regional interface {
	regions() Regions
}

// splined is a body that can give its splines without going through a circuit.
type splined interface {
	// splines returns one spline per output, or nil if there is no such short cut.
	splines() []*spline.Spline
}

// layered is a body that is a plain ReLU network.
type layered interface {
	network() *network.Network
}

// expression is a body that was written as one expression.
type expression interface {
	expression() *circuit.Circuit
}

// tabulated is a body that is given by its values at nodes.
type tabulated interface {
	// nodes yields those nodes that are known as points of the input space.
	nodes() iter.Seq[[]rat.Rat]
	// leastPieces returns a number of pieces that the body has at least on a box, from its nodes alone.
	leastPieces(box interval.Box) float64
}

// cached is a body that remembers what it has worked out about itself.
type cached interface {
	// withNewCache returns the body with nothing remembered.
	withNewCache() Body
}

// Piecewise reports whether f is a list of regions or simplices rather than one expression.
func (f *Func) Piecewise() bool {
	_, ok := f.Body.(piecewise)
	return ok
}

// HasRegions reports whether f is given by regions. Their laws need not meet, so only a compiler gets a circuit or
// splines from them.
func (f *Func) HasRegions() bool {
	_, ok := f.Body.(regional)
	return ok
}

func (f *Func) regions() Regions {
	if body, ok := f.Body.(regional); ok {
		return body.regions()
	}
	return Regions{}
}

// Regions returns the regions that f is given by, or nil.
func (f *Func) Regions() []partition.Region { return f.regions().List }

// IsUnion reports whether f is regions that may overlap, and need not fill a convex set.
func (f *Func) IsUnion() bool { return f.HasRegions() && !f.regions().Tiled }

// Tolerance returns the deviation that the user allows for rounded regions, or nil for the default.
func (f *Func) Tolerance() *rat.Rat { return f.regions().Tolerance }

// IsCurve reports whether f has one input and a circuit, so that AsSplines applies once it has no conditionals.
func (f *Func) IsCurve() bool { return len(f.Inputs) == 1 && !f.HasRegions() }

// Network returns the layers of f if it is a plain ReLU network, or nil.
func (f *Func) Network() *network.Network {
	if body, ok := f.Body.(layered); ok {
		return body.network()
	}
	return nil
}

// Expression returns the circuit that f was written as, or nil. AsCircuit also converts other kinds.
func (f *Func) Expression() *circuit.Circuit {
	if body, ok := f.Body.(expression); ok {
		return body.expression()
	}
	return nil
}

// Conditional reports whether f has conditionals, which may jump.
func (f *Func) Conditional() bool {
	c := f.Expression()
	return c != nil && c.Conditional()
}

// Nodes yields the points at which a grid or a mesh gives the values of f. Other kinds have none.
func (f *Func) Nodes() iter.Seq[[]rat.Rat] {
	if body, ok := f.Body.(tabulated); ok {
		return body.nodes()
	}
	return func(func([]rat.Rat) bool) {}
}

// LeastPieces returns a number of pieces that f is known to have on its domain without listing them. It may be 0.
func (f *Func) LeastPieces() float64 {
	body, ok := f.Body.(tabulated)
	box, isBox := f.Domain.AsBox()
	if !ok || !isBox {
		return 0
	}
	return body.leastPieces(box)
}

// Cost estimates the steps of one evaluation in floats. It is 0 for kinds that find their piece by an index.
func (f *Func) Cost() int { return f.Body.cost() }

// AsCircuit returns a circuit that equals f on its reach, or nil for regions.
func (f *Func) AsCircuit() *circuit.Circuit { return f.Body.circuit(f.Reach()) }

// AsSplines returns the splines of a function that IsCurve, with knots only inside its reach.
func (f *Func) AsSplines(ctx context.Context) ([]*spline.Spline, error) {
	on := f.Reach().Bounds()[0]
	if splines := directSplines(f.Body, on); splines != nil {
		return splines, nil
	}
	return splineops.FromCircuit(ctx, f.AsCircuit(), on)
}

// CheapSplines is AsSplines, except that it returns nil if finding the splines costs much more than reading f did.
func (f *Func) CheapSplines() []*spline.Spline { return cheapSplines(f.Body, f.Reach()) }

func cheapSplines(body Body, reach polytope.Polyhedron) []*spline.Spline {
	on := reach.Bounds()[0]
	if splines := directSplines(body, on); splines != nil {
		return splines
	}
	return splineops.IfCheap(body.circuit(reach), on)
}

// directSplines returns the splines of a body on an interval, or nil if they must come from its circuit.
func directSplines(body Body, on interval.Exact) (splines []*spline.Spline) {
	if body, ok := body.(splined); ok {
		for _, s := range body.splines() {
			splines = append(splines, s.Within(on))
		}
	}
	return splines
}

// splineEvaluation evaluates a body of one input by its splines. It is nil if those are costly to find.
func splineEvaluation(body Body) evaluation {
	splines := cheapSplines(body, polytope.Polyhedron{Dim: 1})
	if splines == nil {
		return nil
	}
	return Splines(splines).eval
}

func pick[T any](all []T, which []int) []T {
	picked := make([]T, len(which))
	for i, k := range which {
		picked[i] = all[k]
	}
	return picked
}
