package function

import (
	"iter"
	"slices"
	"sync"

	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/linearops"
	"github.com/hinge-relu/hinge/internal/exact/polytope"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/function/circuit"
	"github.com/hinge-relu/hinge/internal/function/partition"
)

// Regions is a function with an affine law on each of some polyhedra. Where they overlap, the first wins.
type Regions struct {
	List      []partition.Region
	Tiled     bool     // the regions are known to be continuous and to fill the domain
	Tolerance *rat.Rat // the deviation allowed for rounded regions; nil for the default

	frames func() []partition.Frame // a box around each region; nil for an empty one
}

// maxFramedInputs is the most inputs for which a tight box, at two linear programs per input, pays for itself.
const maxFramedInputs = 8

func framesOf(regions []partition.Region) []partition.Frame {
	frames := make([]partition.Frame, len(regions))
	for i, r := range regions {
		if r.Shape.Empty() {
			continue
		}
		box, _ := r.Shape.AsBox()
		if r.Shape.Dim <= maxFramedInputs {
			box = r.Shape.Bounds()
		}
		frames[i] = partition.FrameOf(box)
	}
	return frames
}

func (b Regions) withNewCache() Body {
	b.frames = sync.OnceValue(func() []partition.Frame { return framesOf(b.List) })
	return b
}

func (b Regions) regions() Regions { return b }

func (b Regions) lawsAt(region int, x []rat.Rat) []rat.Rat {
	if region < 0 {
		return nil
	}
	return linearops.EvalAll(b.List[region].Laws, x)
}

func (b Regions) eval(x []rat.Rat) []rat.Rat { return b.lawsAt(partition.Nearest(b.List, x), x) }

func (b Regions) prepare() evaluation {
	index := partition.NewIndex(b.List)
	return func(x []rat.Rat) []rat.Rat { return b.lawsAt(index.Nearest(x), x) }
}

func (b Regions) selectOutputs(outputs []int) Body {
	b.List = slices.Clone(b.List)
	for i, r := range b.List {
		b.List[i].Laws = pick(r.Laws, outputs)
	}
	return b
}

func (b Regions) precompose(inputs []string, affine []linear.Form, _ polytope.Polyhedron) Body {
	b.List = slices.Clone(b.List)
	for i, r := range b.List {
		b.List[i].Shape = r.Shape.Preimage(len(inputs), affine)
		b.List[i].Laws = linear.SubstituteAll(r.Laws, affine)
	}
	return b
}

func (b Regions) circuit(polytope.Polyhedron) *circuit.Circuit { return nil }

// cost counts every row, since a point outside all regions is tried against each.
func (b Regions) cost() (steps int) {
	const inputsPerStep = 4 // the floats in one vector
	for _, r := range b.List {
		steps += len(r.Shape.Rows) * (1 + r.Shape.Dim/inputsPerStep)
	}
	return steps
}

func (b Regions) pieces(within polytope.Polyhedron, oneOfMany bool) iter.Seq2[int, partition.Region] {
	if oneOfMany && within.Dim <= maxFramedInputs {
		return b.meeting(within.Bounds())
	}
	return slices.All(b.List)
}

// meeting yields the regions that may meet a box, with their numbers.
func (b Regions) meeting(box interval.Box) iter.Seq2[int, partition.Region] {
	return func(yield func(int, partition.Region) bool) {
		target := partition.FrameOf(box)
		for i, frame := range b.frames() {
			if frame != nil && frame.Meets(target, 0) && !yield(i, b.List[i]) {
				return
			}
		}
	}
}
