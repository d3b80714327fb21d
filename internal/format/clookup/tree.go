package clookup

import (
	"fmt"
	"slices"

	"github.com/hinge-relu/hinge/internal/compile/lookup/program"
	"github.com/hinge-relu/hinge/internal/phrase"
)

// maxBranches is the most tests that are written as branches. Those take half the instructions of a loop over
// a table, and several times its room.
const maxBranches = 256

func (s *writer) tree(t *program.Tree) (method string) {
	if len(t.Tests) <= maxBranches {
		s.readInputs(slices.Concat(t.Planes, slices.Concat(t.Leaves...)))
		s.cost = s.branch(t, 0)
	} else {
		s.treeLoop(t)
	}
	return fmt.Sprintf("a tree of %s over %s", phrase.Plural(len(t.Tests), "test"), phrase.Plural(len(t.Leaves), "law"))
}

// branch writes a subtree, and returns the most that any way through it costs.
func (s *writer) branch(t *program.Tree, at int) Cost {
	s.cost = Cost{}
	if at >= len(t.Tests) {
		for o, law := range t.Leaves[at-len(t.Tests)] {
			s.line("out[%d] = %s;", o, s.sum(law))
		}
		return s.cost
	}
	test := t.Tests[at]
	plane := t.Planes[test.Plane]
	terms := slices.Clone(plane.Terms) // with the one that needs no product first, so that the others add to it
	if i := slices.IndexFunc(terms, func(term program.Term) bool { return term.Coef == 1 }); i > 0 {
		terms[0], terms[i] = terms[i], terms[0]
	}
	s.open("if (%s >= %s)", s.sum(program.Affine{Terms: terms}), s.literal(0-plane.Const))
	own := s.cost
	above := s.branch(t, test.Above)
	s.otherwise("")
	below := s.branch(t, test.Below)
	s.close()
	return Cost{
		Comparisons:     1 + max(above.Comparisons, below.Comparisons),
		Multiplications: own.Multiplications + max(above.Multiplications, below.Multiplications),
	}
}

func (s *writer) treeLoop(t *program.Tree) {
	dim := len(s.Inputs)
	var links []int
	for _, test := range t.Tests {
		links = append(links, test.Plane, test.Above, test.Below)
	}
	planes := s.forms("planes", "each plane", t.Planes)
	tests := s.indices("tests", "each test's plane, and the test or leaf that follows above and below it", links)
	laws := s.forms("laws", "the law of each leaf and output", slices.Concat(t.Leaves...))
	s.readAllInputs()
	s.line("unsigned long at = 0;")
	s.open("do")
	s.line("const %s *a = %s + %dul * %s[3 * at];", s.number, planes, dim+1, tests)
	s.line("at = %s[3 * at + (%s >= -a[%d] ? 1 : 2)];", tests, s.products("a"), dim)
	s.indent--
	s.line("} while (at < %d); // at most %d times", len(t.Tests), t.Depth)
	s.line("const %s *law = %s + %d * (at - %d);", s.number, laws, (dim+1)*len(s.Outputs), len(t.Tests))
	for o := range s.Outputs {
		if o > 0 {
			s.line("law += %d;", dim+1)
		}
		s.line("out[%d] = %s;", o, s.dot("law"))
	}
	s.cost = Cost{t.Depth, (t.Depth + len(s.Outputs)) * dim}
}
