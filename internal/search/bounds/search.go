package bounds

import (
	"context"
	"math"
	"slices"

	"github.com/hinge-relu/hinge/internal/check/relax"
	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/polytope"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/proof"
	"github.com/hinge-relu/hinge/internal/search/cells"
)

// Problem asks whether one of the terms holds somewhere on the domain.
type Problem struct {
	Net        *relax.Net
	Terms      [][]proof.Atom // of the net's outputs
	Domain     []linear.Form
	Record     bool // keep the tree for a certificate
	InputsOnly bool // with few inputs, split no neurons
	Level      bool // bring the highest bound down first, so that Ceiling is of use at any time; not with Record

	// Confirm returns an exact point near x at which a term holds, or nil.
	Confirm func(x []float64) []rat.Rat
	// Exact decides a box: it returns a point at which a term holds, or else the cases for a certificate.
	// It is called from several threads.
	Exact func(ctx context.Context, n *relax.Net, terms *relax.Terms, b relax.Box) ([]rat.Rat, []proof.Case, error)

	Workspace *Workspace // may be nil
	cells.Options
}

// Search is a problem, and the boxes on which it is still open.
type Search struct {
	Problem
	Boxes int64 // that were bounded so far

	shared   *relax.Terms
	program  *program
	region   []interval.Float   // around the domain; nil if that is empty
	parts    [][]interval.Float // of the region, to sample in: all of it, or a share
	free     []int              // the inputs that it does not fix
	workers  []*worker
	frontier frontier
	root     *node
	byExact  float64 // the share that the exact search has settled
	rounds   int
	best     candidate // of the points so far
	climbed  float64   // the margin of the best point that was climbed from
}

// New starts a search.
func New(p Problem) *Search {
	s := &Search{Problem: p, best: noCandidate, climbed: math.Inf(-1)}
	if s.Workspace == nil {
		s.Workspace = &Workspace{}
	}
	domain := polytope.Polyhedron{Dim: p.Net.Inputs, Rows: p.Domain}
	if !domain.Empty() {
		s.region = domain.Bounds().Outward()
		s.parts = [][]interval.Float{s.region}
	}
	for k, side := range s.region {
		if !(side.Hi-side.Lo <= side.Magnitude()*0x1p-50) || math.IsInf(side.Magnitude(), 0) {
			s.free = append(s.free, k)
		}
	}
	s.setTerms()
	root := &box{Box: s.shared.Root(p.Net), high: math.Inf(1), share: 1, fewest: math.MaxInt}
	if s.region == nil {
		root.depth = maxDepth
	}
	if p.Record {
		s.root = &node{Branch: proof.Branch{Kind: proof.Refuted}}
		root.node = s.root
	}
	root = s.enclose(root)
	s.frontier.inputs = p.Net.Inputs
	if p.Level && !p.Net.Paired {
		s.frontier.widest = slices.Clone(root.Ranges)
		s.worker(0).pass.Propagate(s.frontier.widest)
	}
	s.frontier.add(root)
	return s
}

func (s *Search) setTerms() {
	s.shared = relax.NewTerms(s.Net, s.Terms, s.Domain)
	tested := slices.Clone(s.shared.Forms)
	for _, row := range s.Domain {
		if len(row.Terms) > 1 {
			tested = append(tested, row)
		}
	}
	s.program, s.workers = outputProgram(s.Net.Vars(), tested), nil
}

// enclose cuts the root down to the box around a polytope. The parts that it cuts off are empty, as the exact
// search shows.
func (s *Search) enclose(b *box) *box {
	w := s.worker(0)
	for k, side := range s.region {
		room := float64((side.Hi-side.Lo)*0x1p-12) + float64(side.Magnitude()*0x1p-20) + 0x1p-60
		for _, upper := range []bool{true, false} {
			at, loose := side.Hi+room, b.Ranges[k].Hi > side.Hi+float64(64*room)
			if !upper {
				at, loose = side.Lo-room, b.Ranges[k].Lo < side.Lo-float64(64*room)
			}
			if !loose {
				continue
			}
			outside, inside := w.split(b, k, rat.FromFloat(at))
			if !upper {
				outside, inside = inside, outside
			}
			inside.share, outside.share, outside.depth = 1, 0, maxDepth
			if s.Record {
				s.frontier.add(outside)
			}
			b = inside
		}
	}
	return b
}

// Run goes on until it has a witness, or no box is left, or it has bounded so many boxes in all.
func (s *Search) Run(ctx context.Context, boxes int64) (witness []rat.Rat, err error) {
	for witness == nil && err == nil && !s.Done() && s.Boxes < boxes {
		witness, err = s.round(ctx)
		if s.Progress != nil {
			s.Progress(s.Boxes)
		}
	}
	if witness != nil {
		return witness, nil
	}
	return nil, err
}

// Done reports whether every term is refuted.
func (s *Search) Done() bool { return len(s.frontier.boxes) == 0 }

// Settled returns the share of the domain on which every term is refuted. Each split counts as a halving.
func (s *Search) Settled() float64 {
	open := 0.0
	for _, b := range s.frontier.boxes {
		open += b.share
	}
	return max(1-open, 0)
}

// Promising reports whether bounds have so far settled enough for their effort to be worth going on with.
func (s *Search) Promising() bool {
	const (
		trial = 256 // boxes
		most  = 1e5 // boxes for the whole domain, at the rate so far
	)
	return s.Boxes < trial || float64(s.Boxes) < most*(s.Settled()-s.byExact)
}

// Ceiling returns a proved bound on the least atom of every term, which is at least 0.
func (s *Search) Ceiling() (ceiling float64) {
	for _, b := range s.frontier.boxes {
		ceiling = max(ceiling, b.high)
	}
	return ceiling
}

// Lower subtracts a positive number from every output of the net. What was refuted stays so.
func (s *Search) Lower(by rat.Rat) {
	net := *s.Net
	net.Circuit = net.WithOutputs(slices.Clone(net.Outputs)...)
	for o, output := range net.Outputs {
		net.Outputs[o] = output.Shift(by.Neg())
	}
	s.Net, s.best, s.climbed = &net, noCandidate, math.Inf(-1)
	s.setTerms()
	least := by.FloatBelow()
	for _, b := range s.frontier.boxes {
		b.high = interval.Up(b.high - least)
	}
}

// Tree returns the branches for a certificate, if they were recorded, once the search is done.
func (s *Search) Tree() []proof.Branch {
	if !s.Record {
		return nil
	}
	return s.root.flatten(nil)
}
