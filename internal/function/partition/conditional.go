package partition

import (
	"context"
	"slices"

	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/polytope"
	"github.com/hinge-relu/hinge/internal/fault"
	"github.com/hinge-relu/hinge/internal/function/circuit"
)

const maxBranches = 100_000

// FromCircuit returns the closures of the sets on which a circuit, which may
// jump, takes each of its branches. The sets themselves tile the domain exactly,
// flat ones included, so the circuit is continuous if and only if the regions
// agree wherever they meet. Gates in a branch that is not taken cut nothing.
func FromCircuit(ctx context.Context, c *circuit.Circuit, domain polytope.Polyhedron) ([]Region, error) {
	b := &brancher{c: c, laws: append(linear.Variables(c.Inputs), make([]linear.Form, len(c.Gates))...), known: make([]bool, c.Vars())}
	err := b.explore(ctx, domain, nil)
	return b.regions, err
}

type brancher struct {
	c       *circuit.Circuit
	laws    []linear.Form
	known   []bool
	regions []Region
	taken   map[int]linear.Form // the branch of each Choice whose condition is decided
}

// next returns a gate that forms depend on and whose own needs are known, or -1.
func (b *brancher) next(forms ...linear.Form) int {
	for _, f := range forms {
		for _, t := range f.Terms {
			if t.Var < b.c.Inputs || b.known[t.Var] {
				continue
			}
			if v := b.next(b.needs(t.Var)...); v >= 0 {
				return v
			}
			return t.Var
		}
	}
	return -1
}

func (b *brancher) needs(v int) []linear.Form {
	if branch, ok := b.taken[v]; ok {
		return []linear.Form{branch}
	}
	if g := b.c.Gate(v); g.Op == circuit.Choice {
		return g.Args[:1]
	}
	return b.c.Gate(v).Args
}

// explore continues on the nonempty set where the rows of weak are >= 0 and the strict ones > 0.
func (b *brancher) explore(ctx context.Context, weak polytope.Polyhedron, strict []linear.Form) error {
	v := b.next(b.c.Outputs...)
	if v < 0 {
		b.regions = append(b.regions, Region{weak.With(strict...).Tidy(), linear.SubstituteAll(b.c.Outputs, b.laws)})
		if len(b.regions) > maxBranches {
			return fault.TooLargef("the conditional formula has more than %d branches; narrow it with --domain", maxBranches)
		}
		return ctx.Err()
	}
	try := func(more, moreStrict []linear.Form) error {
		p, all := weak.With(more...).Tidy(), polytope.Polyhedron{Rows: slices.Concat(strict, moreStrict)}
		if slices.ContainsFunc(all.Rows, linear.Form.IsZero) {
			return nil
		}
		all = all.Tidy()
		if _, ok := p.Strictly(all.Rows); !ok {
			return nil
		}
		return b.explore(ctx, p, all.Rows)
	}
	g, args := b.c.Gate(v), linear.SubstituteAll(b.needs(v), b.laws)
	if _, decided := b.taken[v]; g.Op == circuit.Choice && !decided {
		if b.taken == nil {
			b.taken = map[int]linear.Form{}
		}
		defer delete(b.taken, v)
		b.taken[v] = g.Args[1]
		if err := try(args, nil); err != nil {
			return err
		}
		b.taken[v] = g.Args[2]
		return try(nil, []linear.Form{args[0].Neg()})
	}
	b.known[v] = true
	defer func() { b.known[v] = false }()
	for i, winner := range args {
		leads := make([]linear.Form, len(args))
		for j, rival := range args {
			leads[j] = winner.Sub(rival).Scale(g.Op.Sense())
		}
		b.laws[v] = winner
		if err := try(leads[i+1:], leads[:i]); err != nil {
			return err
		}
	}
	return nil
}
