// Package prove decides whether the bad case that a property describes occurs for a function.
package prove

import (
	"context"
	"slices"
	"sync"

	"github.com/hinge-relu/hinge/internal/check"
	"github.com/hinge-relu/hinge/internal/check/relax"
	"github.com/hinge-relu/hinge/internal/compile"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/polytope"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/fault"
	"github.com/hinge-relu/hinge/internal/function"
	"github.com/hinge-relu/hinge/internal/function/circuit"
	"github.com/hinge-relu/hinge/internal/function/circuitops"
	"github.com/hinge-relu/hinge/internal/proof"
	"github.com/hinge-relu/hinge/internal/search/bounds"
	"github.com/hinge-relu/hinge/internal/search/cells"
	"github.com/hinge-relu/hinge/internal/search/evidence"
	"github.com/hinge-relu/hinge/internal/search/shard"
)

// Verdict is the answer of Prove.
type Verdict int

// The verdicts.
const (
	Unknown Verdict = iota
	Holds
	Violated
)

// Question is how Prove is to work.
type Question struct {
	Certify bool        // back Holds with a certificate, and replay it
	Shard   shard.Shard // a partial one excludes Certify
	cells.Options
}

// Outcome is what Prove found.
type Outcome struct {
	Verdict         Verdict
	Witness, Values []rat.Rat     // Violated: the point, and the function's exact outputs there
	Float32         bool          // the witness is exact in float32, and a network's float32 arithmetic violates there too
	Settled         float64       // Unknown: the share of the domain on which the property is proved
	Boxes           int64         // that were bounded
	Proved          *check.Proved // with Certify, for Holds
}

type prover struct {
	Outcome
	Question
	ctx        context.Context
	f          *function.Func
	property   *proof.Property
	asRead     proof.Function
	derivation evidence.Derivation
	tested     *circuit.Circuit   // gives the values of the atoms; it reads the outputs too unless it was composed
	net        *relax.Net         // of tested, if boxes are bounded
	workspaces []bounds.Workspace // one for each group that runs at a time
	groups     []*group
	replayed   sync.Map // the outputs at the witnesses so far, by their text
}

// group is terms that have the same constraints on the inputs alone.
type group struct {
	proof.Group
	terms   [][]proof.Atom
	domain  polytope.Polyhedron
	share   shard.Share    // of the domain
	signs   *shard.Signs   // if not nil, the search keeps to these, but takes a witness from anywhere
	search  *bounds.Search // nil before its first turn, and once it is done
	settled float64
}

// Prove decides a property. With an error the verdict is Unknown, or the outcome nil.
func Prove(ctx context.Context, f *function.Func, property *proof.Property, q Question) (*Outcome, error) {
	p := &prover{Question: q, ctx: ctx, f: f, property: property, asRead: f.Plain()}
	err := p.run()
	if fault.KindOf(err) == fault.Input && err != nil {
		return nil, err
	}
	for _, g := range p.groups {
		p.Settled += g.settled / float64(len(p.groups))
	}
	return &p.Outcome, err
}

// Satisfiable reports whether a property's case occurs at some point of the function's domain.
func Satisfiable(ctx context.Context, f *function.Func, property *proof.Property, o cells.Options) (bool, error) {
	dim := len(f.Inputs)
	if !f.HasRegions() && !readsOutputs(property, dim) {
		f = f.WithCircuit(circuit.Zero(dim, len(f.Outputs)))
		if inPolytope(f, property) {
			return true, nil
		}
	}
	outcome, err := Prove(ctx, f, property, Question{Options: o})
	return err == nil && outcome.Verdict == Violated, err
}

func readsOutputs(property *proof.Property, dim int) bool {
	c := property.Circuit.WithOutputs()
	for _, atom := range slices.Concat(property.Terms...) {
		c.Outputs = append(c.Outputs, property.Circuit.Outputs[atom.Output])
	}
	return slices.ContainsFunc(c.Uses()[dim:c.Inputs], func(uses int) bool { return uses > 0 })
}

// inPolytope tries, for the first term, a point inside its affine constraints. That settles the usual case at once.
func inPolytope(f *function.Func, property *proof.Property) bool {
	if len(property.Terms) == 0 {
		return false
	}
	domain := f.Domain.With(check.SharedRows(property.Circuit, property.Terms[:1], len(f.Inputs))...)
	return !domain.Empty() && holds(property, domain.Inside(), make([]rat.Rat, len(f.Outputs)))
}

func (p *prover) run() (err error) {
	defer evidence.Recover(&err)
	if err := p.compose(); err != nil {
		return err
	}
	p.findGroups()
	for _, g := range p.groups {
		p.divide(g)
	}
	if p.boundsBoxes() {
		err = p.byBoxes()
	} else {
		err = p.byCases()
	}
	if p.Verdict == Violated {
		return nil
	}
	if err == nil && p.Certify {
		err = p.certify()
	}
	if err == nil {
		p.Verdict = Holds
	}
	return err
}

// boundsBoxes reports whether the search bounds boxes, rather than walking the cases.
func (p *prover) boundsBoxes() bool {
	return p.tested.Inputs == len(p.f.Inputs) && !p.tested.Conditional()
}

// compose joins a network or a formula with the property. Tables, grids and regions stay as they are: their pieces
// are the cases.
func (p *prover) compose() error {
	p.derivation, p.tested = evidence.From(p.ctx, p.asRead), p.property.Circuit
	if p.asRead.Network == nil && p.asRead.Circuit == nil {
		return nil
	}
	if p.f.Callees() != nil {
		linked, _, err := compile.WithoutCalls(compile.Derived{Func: p.f, Derivation: p.derivation.Lazy()})
		if err != nil {
			return err
		}
		p.derivation = linked.Derivation()
		if p.property.Circuit.Conditional() && !p.derivation.Bound().IsZero() {
			return fault.Inputf("a claim with a condition cannot be proved of a formula that calls " +
				"rounded regions; use max and min")
		}
	}
	c := check.Walkable(p.derivation.Current(0), len(p.f.Inputs)).Circuit
	if bounds.RepeatsItself(c) {
		c = circuitops.Normalize(c)
		p.derivation = p.derivation.Circuit(proof.Normal{}, c)
	}
	p.tested = c.WithOutputs()
	p.tested.Outputs = check.Compose(p.tested, c.Outputs, p.property, p.derivation.Bounds())
	p.tested = bounds.ByLevel(p.tested)
	p.derivation = p.derivation.Step(proof.Compose{}, &proof.Body{Circuit: p.tested})
	return p.derivation.Err()
}

func (p *prover) findGroups() {
	dim := len(p.f.Inputs)
	var keys linear.Set
	for i, term := range p.property.Terms {
		var key []linear.Term
		for _, atom := range term {
			if _, others := p.tested.Outputs[atom.Output].Split(dim); others.IsConstant() {
				key = append(key, linear.Term{Var: atom.Output, Coef: rat.One})
			}
		}
		number, added := keys.Add(linear.FromTerms(key, rat.Zero))
		if added {
			rows := slices.Concat(p.derivation.Domain(), check.SharedRows(p.tested, [][]proof.Atom{term}, dim))
			p.groups = append(p.groups, &group{domain: polytope.Polyhedron{Dim: dim, Rows: rows}})
		}
		g := p.groups[number]
		g.Terms, g.terms = append(g.Terms, i), append(g.terms, term)
	}
}

func (p *prover) certify() (err error) {
	var rule proof.Refute
	for _, g := range p.groups {
		rule.Groups = append(rule.Groups, g.Group)
	}
	c := proof.Certificate{Functions: [2]proof.Function{p.asRead}, Claim: proof.Claim{Property: p.property}}
	if c.Steps, err = p.derivation.Refute(rule); err != nil {
		return err
	}
	p.Proved, err = evidence.Replay(p.ctx, c)
	return err
}
