package function

import (
	"slices"

	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/linearops"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/function/circuit"
	"github.com/hinge-relu/hinge/internal/function/circuitops"
	"github.com/hinge-relu/hinge/internal/function/partition"
	"github.com/hinge-relu/hinge/internal/proof"
)

// Callee is regions that a circuit calls. They may jump by rounding and need not cover
// the points at which they are called, so a continuous circuit stands in for them.
type Callee struct {
	*Func
	Title   string   // for messages; may be empty
	StandIn *StandIn // set once by compile.Link, before the function that calls it is used
}

// StandIn is a circuit that is proved to be near a callee, with the steps of that proof.
type StandIn struct {
	circuit.StandIn
	Steps []proof.Step
}

// Callees returns the regions that f calls.
func (f *Func) Callees() []*Callee {
	body, _ := f.Body.(Circuit)
	return body.Callees
}

// WithCircuit returns f with a circuit for its body, which may call what f calls.
func (f *Func) WithCircuit(c *circuit.Circuit) *Func {
	if !c.Has(circuit.Call) {
		return f.With(Circuit{Circuit: c})
	}
	return f.With(Circuit{c, f.Callees()})
}

// StandIns returns the stand-in of each callee.
func StandIns(callees []*Callee) (standIns []circuit.StandIn) {
	for _, callee := range callees {
		standIns = append(standIns, callee.StandIn.StandIn)
	}
	return standIns
}

// Caller numbers the callees of a circuit that is being put together from functions.
type Caller struct{ Callees []*Callee }

func (c *Caller) number(callee *Callee) linear.Form {
	i := slices.IndexFunc(c.Callees, func(known *Callee) bool { return known.Func == callee.Func })
	if i < 0 {
		i = len(c.Callees)
		c.Callees = append(c.Callees, callee)
	}
	return linear.Constant(rat.Int(int64(i)))
}

// Circuit returns a circuit that computes f as it was read, on its reach. Regions are called, not converted.
func (c *Caller) Circuit(f *Func, title string) *circuit.Circuit {
	switch {
	case f.HasRegions():
		out, number := circuit.New(len(f.Inputs)), c.number(&Callee{Func: f, Title: title})
		for o := range f.Outputs {
			args := append([]linear.Form{number, linear.Constant(rat.Int(int64(o)))}, linear.Variables(out.Inputs)...)
			out.Outputs = append(out.Outputs, out.Apply(circuit.Call, args...))
		}
		return out
	case f.Callees() == nil:
		return f.AsCircuit()
	}
	return f.Expression().Rewrite(func(out *circuit.Circuit, _ int, g circuit.Gate) linear.Form {
		if g.Op == circuit.Call {
			old, _ := g.Callee()
			g.Args[0] = c.number(f.Callees()[old])
		}
		return out.Apply(g.Op, g.Args...)
	})
}

// Value returns the output of a callee at a point, if one of its regions holds that point.
func (c *Callee) Value(x []rat.Rat, output int) (rat.Rat, bool) {
	i := partition.Find(c.Regions(), x)
	if i < 0 || !c.Domain.Contains(x) {
		return rat.Zero, false
	}
	return c.Regions()[i].Laws[output].Eval(x), true
}

// evalCalls evaluates a circuit that has calls: by a callee's own law, or else by its stand-in.
func (b Circuit) evalCalls(x []rat.Rat) []rat.Rat {
	point := make([]linear.Form, len(x))
	for k, v := range x {
		point[k] = linear.Constant(v)
	}
	folded := b.Circuit.Precompose(0, point).Rewrite(func(out *circuit.Circuit, _ int, g circuit.Gate) linear.Form {
		if g.Op != circuit.Call {
			return out.Apply(g.Op, g.Args...)
		}
		number, output := g.Callee()
		callee, at := b.Callees[number], linearops.EvalAll(g.Args[2:], nil)
		value, inside := callee.Value(at, output)
		if !inside {
			value = circuitops.Eval(callee.StandIn.Circuit, at)[output]
		}
		return linear.Constant(value)
	})
	return linearops.EvalAll(folded.Outputs, nil)
}

// Branching returns the circuit of f with each call written out as conditionals: the first region
// that holds the point gives the value, and beyond them all the stand-in does.
func (f *Func) Branching() *circuit.Circuit {
	return f.Expression().Rewrite(func(out *circuit.Circuit, _ int, g circuit.Gate) linear.Form {
		if g.Op != circuit.Call {
			return out.Apply(g.Op, g.Args...)
		}
		number, output := g.Callee()
		callee, at := f.Callees()[number], g.Args[2:]
		value := out.Inline(callee.StandIn.Circuit, at)[output]
		for _, r := range slices.Backward(callee.Regions()) {
			inside := r.Laws[output].Substitute(at)
			for _, row := range slices.Concat(r.Shape.Rows, callee.Domain.Rows) {
				inside = out.Choose(row.Substitute(at), inside, value)
			}
			value = inside
		}
		return value
	})
}
