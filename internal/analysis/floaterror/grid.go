package floaterror

import (
	"math"
	"slices"

	"github.com/hinge-relu/hinge/internal/exact/interval"
)

// gridBounder bounds the network of a grid, whose second layer holds the indices w along the axes.
// With U the layers above it and ŵ the indices as the twin has them, the error has two parts:
//
//	U(ŵ) - U(w), which is at most the slopes of U times the errors of the indices;
//	the rounding within U, run at ŵ.
//
// Bounded neuron by neuron, the first part would follow the grid's values and not their differences,
// and the second would count every hat that touches a box. Both become sharp once every neuron of U
// is known to be affine on each simplex of Kuhn's triangulation of the integer points, the nodes.
// By induction over the layers that holds if no argument has opposite signs at the ends of an edge,
// which is checked on the weights. Nothing is assumed about where the network came from.
type gridBounder struct {
	*pass              // over U, with inputs that carry no error
	indexErr []float64 // by axis
	// A point gives one vertex of its simplex a weight of at least 1/(d+1). A neuron whose
	// argument is below -offMargin at that vertex is off at the point, in both networks.
	offMargin float64

	rounding, shift []float64 // by output: the largest second and first part so far

	slot    []int32   // by unit: where its values are in args
	slotted []int32   // the units that have a slot
	args    []float64 // by slot, then by node of the current block
	needed  []bool    // by unit; scratch for rowsOnAt
}

const (
	// blockCells is the longest side of a block, whose nodes are examined together. Longer
	// ones have more live neurons for each node, and shorter ones share more of their nodes.
	blockCells = 3
	// A block of more axes has too many nodes.
	maxAxes = 6
	// The work for a node grows about as 4^d, and this limit on the product keeps it to some seconds.
	maxGridWork = 1 << 22
	// Arguments at nodes are exact in float64: each is a multiple of quantum, the weights are
	// multiples of 1/2, and all partial sums are below maxNodeMass, which takes 47 bits.
	quantum     = 0x1p-16
	maxNodeMass = 0x1p30
)

// gridBound reports false if the model does not have that shape.
func (p *pass) gridBound(box []interval.Float) ([]float64, bool) {
	if !p.mayBeGrid() {
		return nil, false
	}
	defer p.reset(p.layers[:2])
	p.run(p.layers[:2], box, quick)
	if p.finished < 2 {
		return nil, false
	}
	g := &gridBounder{rounding: make([]float64, len(p.outputs())), shift: make([]float64, len(p.outputs()))}
	indices, copies := make([]interval.Float, p.inputs), make([]*row, p.inputs)
	for k, r := range p.layers[1] {
		u := &p.units[r.unit]
		indices[k] = interval.Float{Lo: math.Floor(u.value.Lo), Hi: math.Floor(u.value.Hi) + 1}
		copies[k] = &row{terms: []term{{weight: weight{value: 1}, unit: int32(k)}}, given: &interval.Float{}}
		g.indexErr = append(g.indexErr, u.err.Magnitude())
	}
	upper := p.above(p.inputs, copies)
	upper.inputErr = make([]float64, p.inputs)
	g.pass = newPass(p.ctx, upper)
	g.slot, g.needed = make([]int32, len(g.units)), make([]bool, len(g.units))
	if !g.findMargin(indices) || !g.cover(&part{layers: g.layers, bound: unknown(len(g.shift))}, indices) {
		return nil, false
	}
	for i, shift := range g.shift {
		g.rounding[i] = interval.Up(g.rounding[i] + shift)
	}
	return g.rounding, true
}

// mayBeGrid reports whether the second layer is as narrow as the inputs, and the hidden layers above it are exact.
func (p *pass) mayBeGrid() bool {
	last := len(p.layers) - 1
	if last < 3 || p.inputs == 0 || p.inputs > maxAxes || len(p.layers[1]) != p.inputs || p.hasSkip() ||
		len(p.layers[last-1]) > maxGridWork>>(2*p.inputs) {
		return false
	}
	exact := func(w weight, step float64) bool { return w.distance() == 0 && isMultiple(w.value, step) }
	inexact := func(t term) bool { return !exact(t.weight, 0.5) }
	for _, rows := range p.layers[2:last] {
		for _, r := range rows {
			if !exact(r.bias, quantum) || slices.ContainsFunc(r.terms, inexact) {
				return false
			}
		}
	}
	return true
}

// isMultiple takes a step that is a power of two, at most 1.
func isMultiple(x, step float64) bool { return x/step == math.Trunc(x/step) }

// findMargin sets offMargin from a pass over all of U. It reports false if the sums are too large to be exact.
func (g *gridBounder) findMargin(box []interval.Float) bool {
	defer g.reset(g.layers)
	g.run(g.layers, box, quick)
	if g.finished < len(g.layers) {
		return false
	}
	for _, rows := range g.layers[:len(g.layers)-1] {
		for _, r := range rows {
			u := &g.units[r.unit]
			if u.mass > maxNodeMass {
				return false
			}
			g.offMargin = max(g.offMargin, interval.Up(float64(g.inputs+1)*u.argErr.Magnitude()))
		}
	}
	return true
}

// cover bounds both parts on a box of whole cells within parent. It reports false if U bends within a simplex.
func (g *gridBounder) cover(parent *part, box []interval.Float) bool {
	q := g.examine(parent, box, quick)
	if len(q.layers[0]) == 0 { // no output depends on the indices here
		raise(g.rounding, q.bound)
		return true
	}
	longest := 0
	for k, side := range box {
		if side.Hi-side.Lo > box[longest].Hi-box[longest].Lo {
			longest = k
		}
	}
	blocks := math.Ceil((box[longest].Hi - box[longest].Lo) / blockCells)
	if blocks == 1 {
		return g.boundBlock(q)
	}
	cut := box[longest].Lo + float64(math.Floor(blocks/2)*blockCells)
	low, high := slices.Clone(box), slices.Clone(box)
	low[longest].Hi, high[longest].Lo = cut, cut
	// Another network of this shape may be live on far more nodes than it has neurons.
	withinBudget := g.work/g.size < gridStepsPerWeight<<g.inputs
	return withinBudget && g.cover(q, low) && g.cover(q, high)
}

// gridStepsPerWeight, times 2^d, is several times what grids take.
const gridStepsPerWeight = 10_000

// raise lifts each of bound to other.
func raise(bound, other []float64) {
	for i, b := range other {
		bound[i] = max(bound[i], b)
	}
}
