package bounds

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/hinge-relu/hinge/internal/check"
	"github.com/hinge-relu/hinge/internal/check/relax"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/function/circuit"
	"github.com/hinge-relu/hinge/internal/proof"
	"github.com/hinge-relu/hinge/internal/search/cells"
)

// Stability is what is known of the relus of a circuit on a domain.
type Stability struct {
	On, Off   map[int][]proof.Branch // the gates that never switch, each with its tree; nil if the first bounds show it
	Undecided int                    // gates that were neither seen to switch nor proved not to, within the effort allowed

	ctx       context.Context
	net       *relax.Net
	domain    []linear.Form
	workspace Workspace
	options   cells.Options
}

// FindStable finds the relus that never switch. Its effort is limited by counts, so the result does not depend on
// the machine.
func FindStable(ctx context.Context, c *circuit.Circuit, domain []linear.Form, o cells.Options) (*Stability, error) {
	const (
		effort   = 2e11 // neurons times weights times boxes: some seconds
		mostEach = 3000 // boxes for one neuron
	)
	s := &Stability{On: map[int][]proof.Branch{}, Off: map[int][]proof.Branch{}}
	s.ctx, s.net, s.domain, s.options = ctx, relax.NewNet(c, nil), domain, o
	ranges := relax.NewTerms(s.net, nil, domain).Root(s.net).Ranges
	pass := relax.NewPass(s.net, kernel)
	pass.Propagate(ranges)
	boxes := int64(effort / float64(len(pass.Steps)*len(pass.Entries)+1))
	for i, r := range ranges[c.Inputs:] {
		switch {
		case r.Hi < 0:
			s.Off[i] = nil
		case r.Lo > 0:
			s.On[i] = nil
		case boxes <= 0:
			s.Undecided++
		default:
			spent, err := s.decide(i, min(boxes, mostEach))
			if err != nil {
				return nil, err
			}
			boxes -= spent
		}
	}
	return s, nil
}

// decide tries to prove a gate off, and then on.
func (s *Stability) decide(gate int, boxes int64) (spent int64, err error) {
	switches := true
	for _, on := range []bool{false, true} {
		rule, known := proof.Prune{Off: []int{gate}}, s.Off
		if on {
			rule, known = proof.Prune{On: []int{gate}}, s.On
		}
		search := s.newSearch(check.Switches(s.net.Circuit, rule))
		witness, err := search.Run(s.ctx, boxes)
		spent += search.Boxes + 1
		if err != nil && !errors.Is(err, errManyCases) {
			return spent, err
		}
		if search.Done() {
			known[gate] = search.Tree()
			return spent, nil
		}
		switches = switches && witness != nil
	}
	if !switches {
		s.Undecided++
	}
	return spent, nil
}

func (s *Stability) newSearch(tested *circuit.Circuit, terms [][]proof.Atom) *Search {
	net := *s.net
	net.Circuit = tested
	believe := func([]float64) []rat.Rat { return []rat.Rat{} } // a false witness only keeps a neuron
	domain := slices.Concat(s.domain, check.SharedRows(tested, terms, tested.Inputs))
	problem := Problem{Net: &net, Terms: terms, Domain: domain, Record: true, Confirm: believe, Exact: byFewCases}
	problem.Workspace = &s.workspace
	problem.Threads = s.options.Threads
	return New(problem)
}

var errManyCases = errors.New("too many cases")

// byFewCases is ByCases, unless so many neurons are open that it might never end.
func byFewCases(ctx context.Context, n *relax.Net, terms *relax.Terms, b relax.Box) ([]rat.Rat, []proof.Case, error) {
	const mostCells = 10_000 // in general position
	c, _ := n.Remainder(terms, b)
	if MostCells(len(c.Gates), n.Inputs) > mostCells {
		return nil, nil, errManyCases
	}
	return ByCases(ctx, n, terms, b)
}

// Rule returns the rule that prunes those of the stable gates that are not to be kept.
func (s *Stability) Rule(keep func(gate int) bool) (rule proof.Prune) {
	plain := proof.Group{Tree: []proof.Branch{{Kind: proof.Refuted}}}
	place := 0
	list := func(trees map[int][]proof.Branch) []int {
		gates := slices.DeleteFunc(slices.Sorted(maps.Keys(trees)), keep)
		for _, gate := range gates {
			if trees[gate] == nil {
				plain.Terms = append(plain.Terms, place)
			} else {
				rule.Groups = append(rule.Groups, proof.Group{Terms: []int{place}, Tree: trees[gate]})
			}
			place++
		}
		return gates
	}
	rule.On = list(s.On)
	rule.Off = list(s.Off)
	if plain.Terms != nil {
		rule.Groups = append(rule.Groups, plain)
	}
	return rule
}
