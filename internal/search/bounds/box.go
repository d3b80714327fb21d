package bounds

import (
	"math"

	"github.com/hinge-relu/hinge/internal/check/relax"
	"github.com/hinge-relu/hinge/internal/proof"
)

// box is a part of the domain that waits to be bounded.
type box struct {
	relax.Box
	high    float64 // no live term has all its atoms above this
	share   float64 // of the domain, roughly
	depth   int
	fewest  int    // open neurons, on the way here
	stalled int    // splits since that number last fell
	signs   []int8 // by node, in place of the ranges of the neurons while it waits
	neurons []int  // that were split, as in Splits
	node    *node
}

// node is a branch of the tree for a certificate.
type node struct {
	proof.Branch
	upper, lower *node
}

func (n *node) flatten(tree []proof.Branch) []proof.Branch {
	tree = append(tree, n.Branch)
	if n.upper != nil {
		tree = n.lower.flatten(n.upper.flatten(tree))
	}
	return tree
}

// worker is what one thread needs.
type worker struct {
	*Search
	pass    *relax.Pass
	terms   *relax.Terms
	machine *machine
	simplex simplex

	slopes []float64   // by node and input: of the lines around the node's argument, in magnitude
	losses []float64   // by node: what its relaxation adds to the bounds of the live terms
	points [][]float64 // that those bounds favour
	dense  []float64   // by node, all 0 between uses
}

// worker returns that of a thread, with the workspace's tools set up for this search.
func (s *Search) worker(thread int) *worker {
	for len(s.workers) <= thread {
		nodes, terms := len(s.Net.Args), *s.shared
		w := &worker{Search: s, terms: &terms, losses: make([]float64, nodes), dense: make([]float64, nodes)}
		if len(s.free) <= maxSplitInputs {
			w.slopes = make([]float64, nodes*len(s.free))
		}
		s.workers = append(s.workers, w)
	}
	w := s.workers[thread]
	w.pass, w.machine = s.Workspace.tools(s.Net, thread)
	w.pass.Bounded = w.noteSlopes
	w.machine.load(s.program)
	return w
}

func (w *worker) noteSlopes(nodes []int) {
	for i := 0; i < len(nodes) && w.slopes != nil; i++ {
		for j, k := range w.free {
			w.slopes[nodes[i]*len(w.free)+j] = math.Abs(w.pass.Passed[k][2*i]) + math.Abs(w.pass.Passed[k][2*i+1])
		}
	}
}
