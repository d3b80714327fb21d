package cases

import (
	"cmp"
	"slices"
	"sort"

	"github.com/hinge-relu/hinge/internal/check/cell"
	"github.com/hinge-relu/hinge/internal/check/require"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/function/circuit"
	"github.com/hinge-relu/hinge/internal/function/spline"
	"github.com/hinge-relu/hinge/internal/proof"
)

// Open is why a function is not known to be affine on a cell: a split that would help.
type Open struct {
	proof.Case
	Args []linear.Form // for a gate: the laws of its arguments, or of a Choice's condition
	Op   circuit.Op
}

// side is a circuit, and what is known of its gates on the current cell.
type side struct {
	*circuit.Circuit
	gates []gate
	laws  []linear.Form // by variable, where it is known
}

type gate struct {
	taken int  // the argument that it takes, plus 1; 0 while that is open
	known bool // its law is in laws
}

func newSide(c *circuit.Circuit) side {
	require.Shallow(c)
	return side{c, make([]gate, len(c.Gates)), linear.Variables(c.Vars())}
}

// forget takes back all but the first n decisions.
func (w *Walker) forget(n int) {
	for _, undo := range slices.Backward(w.decided[n:]) {
		*undo.gate = undo.before
	}
	w.decided = w.decided[:n]
}

// decision is a change to what is known of a gate.
type decision struct {
	gate   *gate
	before gate
}

func (w *Walker) decide(g *gate, now gate) {
	w.decided = append(w.decided, decision{g, *g})
	*g = now
}

// Laws returns the laws of a function on the current cell, or else what is open.
func (w *Walker) Laws(s int) ([]linear.Form, *Open) {
	if open := w.observe(s); open != nil {
		return nil, open
	}
	switch body := w.Bodies[s]; {
	case body.Splines != nil:
		return w.splineLaws(body.Splines)
	case body.Grid != nil:
		require.That(!body.Grid.Multilinear, "a multilinear grid has no laws")
		return w.gridLaws(body.Grid)
	case body.Circuit != nil:
		return w.substitute(s, w.outputs[s]...)
	case w.Region[s] < 0:
		return nil, &Open{Case: proof.Case{Kind: proof.OnRegions, Side: s}}
	}
	return w.Regions[s][w.Region[s]].Laws, nil
}

// observe gives an observer the laws of the first function, unless those are open.
func (w *Walker) observe(s int) *Open {
	if s == 0 || !w.Observes {
		return nil
	}
	laws, open := w.Laws(0)
	copy(w.sides[1].laws[w.Dim:], laws)
	return open
}

// substitute returns the laws of values of a circuit. It reads only the branches that are taken.
func (w *Walker) substitute(s int, values ...linear.Form) ([]linear.Form, *Open) {
	c := &w.sides[s]
	for _, f := range values {
		_, gates := f.Split(c.Inputs)
		for _, t := range gates.Terms {
			if i := t.Var - c.Inputs; !c.gates[i].known {
				if open := w.resolve(s, i); open != nil {
					return nil, open
				}
			}
		}
	}
	return linear.SubstituteAll(values, c.laws), nil
}

// resolve finds the law of gate i. A Choice is decided only by a split, as its border belongs to one side.
func (w *Walker) resolve(s, i int) *Open {
	c := &w.sides[s]
	g, taken := c.Gates[i], c.gates[i].taken
	needed := tested(g)
	if taken > 0 {
		needed = g.Args[taken-1 : taken]
	}
	args, open := w.substitute(s, needed...)
	if open != nil {
		return open
	}
	best := 0
	if taken == 0 {
		if best = w.winner(g.Op, args); best < 0 {
			return &Open{proof.Case{Kind: proof.OnGate, Side: s, Index: i}, args, g.Op}
		}
		taken = best + 1
	}
	c.laws[c.Inputs+i] = args[best]
	w.decide(&c.gates[i], gate{taken, true})
	return nil
}

// tested returns the arguments that decide a gate.
func tested(g circuit.Gate) []linear.Form {
	if g.Op == circuit.Choice {
		return g.Args[:1]
	}
	return g.Args
}

// winner returns an argument that is shown never to lose to another, or -1.
func (w *Walker) winner(op circuit.Op, args []linear.Form) (best int) {
	if op == circuit.Choice {
		return -1
	}
	laws := make([]*cell.Law, len(args))
	for i, a := range args {
		laws[i] = cell.NewLaw(a.Scale(op.Sense()))
		if i > 0 && w.Cell.AtMost(laws[best], laws[i], rat.Zero) {
			best = i
		}
	}
	for _, rival := range laws {
		if !w.Cell.AtMost(rival, laws[best], rat.Zero) {
			return -1
		}
	}
	return best
}

// gateParts is parts for a gate. Where an argument is taken, it beats the earlier ones and is not beaten by the later.
func (w *Walker) gateParts(s, i int) (count int, enter func(part int) ([]linear.Form, int)) {
	c := &w.sides[s]
	g := c.Gates[i]
	require.That(w.observe(s) == nil, "a gate is split before the function that it reads")
	args, open := w.substitute(s, tested(g)...)
	require.That(open == nil, "a gate is split before the gates that it reads")
	if g.Op == circuit.Choice {
		return 2, func(part int) ([]linear.Form, int) {
			w.decide(&c.gates[i], gate{part + 2, c.gates[i].known})
			change := g.Args[part+1].Sub(linear.Variable(c.Inputs + i))
			w.outputs[s] = slices.Clone(w.outputs[s])
			for o, out := range w.outputs[s] { // so a chain of branches is not read from its start in every cell
				w.outputs[s][o] = out.AddScaled(out.Coef(c.Inputs+i), change)
			}
			return halfSpace(args[0], part)
		}
	}
	return len(args), func(part int) (leads []linear.Form, strict int) {
		w.decide(&c.gates[i], gate{part + 1, c.gates[i].known})
		for j, rival := range args {
			if j != part {
				leads = append(leads, args[part].Sub(rival).Scale(g.Op.Sense()))
			}
		}
		return leads, part
	}
}

// above reports whether u is at least 0 on the cell. If not, u is at most 0 there, or else the plane is open.
func (w *Walker) above(u linear.Form) (bool, *Open) {
	if w.Cell.Shows(u) {
		return true, nil
	}
	if w.Cell.Shows(u.Neg()) {
		return false, nil
	}
	return false, &Open{Case: proof.Case{Kind: proof.OnPlane, Plane: u}}
}

// locate returns n such that u lies between marks n-1 and n on the cell. The marks ascend.
func (w *Walker) locate(u linear.Form, marks []rat.Rat) (n int, open *Open) {
	n = sort.Search(len(marks), func(i int) bool {
		above, undecided := w.above(u.Shift(marks[i].Neg()))
		open = cmp.Or(open, undecided)
		return !above
	})
	return n, open
}

func (w *Walker) splineLaws(splines []*spline.Spline) (laws []linear.Form, open *Open) {
	for _, s := range splines {
		piece, open := w.locate(linear.Variable(0), s.Knots)
		if open != nil {
			return nil, open
		}
		laws = append(laws, s.Law(piece))
	}
	return laws, nil
}

// gridLaws finds the simplex of the cell. From the lowest corner of its box,
// the function steps along the axes in the order of their falling fractions.
func (w *Walker) gridLaws(g *proof.Grid) (laws []linear.Form, open *Open) {
	type step struct {
		fraction linear.Form
		stride   int
	}
	var steps []step
	corner, stride := 0, 1
	for k, axis := range slices.Backward(g.Axes) {
		n, open := w.locate(g.Through[k], axis)
		if 0 < n && n < len(axis) {
			fraction := g.Through[k].Shift(axis[n-1].Neg()).Scale(axis[n].Sub(axis[n-1]).Inv())
			steps = append(steps, step{fraction, stride})
		}
		if open != nil {
			return nil, open
		}
		corner += max(n-1, 0) * stride
		stride *= len(axis)
	}
	for i := range steps {
		for j := i; j > 0; j-- {
			ordered, open := w.above(steps[j-1].fraction.Sub(steps[j].fraction))
			if open != nil {
				return nil, open
			}
			if ordered {
				break
			}
			steps[j-1], steps[j] = steps[j], steps[j-1]
		}
	}
	for _, values := range g.Values {
		law, node := linear.Constant(values[corner]), corner
		for _, s := range steps {
			law = law.AddScaled(values[node+s.stride].Sub(values[node]), s.fraction)
			node += s.stride
		}
		laws = append(laws, law)
	}
	return laws, nil
}
