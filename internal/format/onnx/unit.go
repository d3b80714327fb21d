package onnx

import (
	"slices"
	"strings"

	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/function/circuit"
	"github.com/hinge-relu/hinge/internal/function/circuitops"
	"github.com/hinge-relu/hinge/internal/function/spline"
	"github.com/hinge-relu/hinge/internal/function/splineops"
)

// Exporters spell activations such as softshrink with conditions. Whether a whole network of those is
// continuous takes time exponential in its size, but each unit is a function of one value u, and is
// decided alone. What is not such a function, or jumps, keeps its Choice gates for the compiler to judge.
const (
	// A condition may lie this many gates above u, as in (|u| > 1) and (u != 0).
	maxUnitDepth = 4
	// The spellings of one activation have fewer gates than this.
	maxUnitGates = 32
)

// asActivation returns f, without its last Choice if that is part of a continuous function of one value.
func (g *graph) asActivation(f linear.Form) linear.Form {
	for _, t := range slices.Backward(f.Terms) {
		if t.Var >= g.circuit.Inputs && t.Var < g.circuit.Vars() && g.circuit.Gate(t.Var).Op == circuit.Choice {
			return g.withoutChoice(f, t.Var)
		}
	}
	return f
}

// withoutChoice tries as u the condition of the given gate, and then the values that the condition switches on.
func (g *graph) withoutChoice(f linear.Form, choice int) linear.Form {
	for v, depth := choice, 0; v >= g.circuit.Inputs && depth < maxUnitDepth; depth++ {
		gate := g.circuit.Gate(v)
		if gate.Op >= circuit.Product {
			break
		}
		u := gate.Args[0]
		if gate.Op != circuit.Choice {
			u = u.Sub(gate.Args[1])
		}
		if u.IsConstant() {
			break
		}
		p := &projection{whole: g.circuit, u: u, unit: circuit.New(1), gates: map[int]split{}}
		p.gate(choice) // before other gates use up the limit
		parts := p.split(f)
		if parts.rest.Coef(choice).IsZero() {
			if s := g.continuous(p.unit.WithOutputs(parts.ofU).Prune()); s != nil {
				return parts.rest.Add(g.splineOf(s, u))
			}
		}
		v = u.Terms[len(u.Terms)-1].Var
	}
	return f
}

// projection separates from values of a circuit the part that is a function of u.
type projection struct {
	whole *circuit.Circuit
	u     linear.Form
	unit  *circuit.Circuit // its one input is u
	gates map[int]split
}

// split is a value as the sum of two forms.
type split struct {
	ofU  linear.Form // of the unit's variables
	rest linear.Form // of the whole circuit's, with no constant
}

func (p *projection) split(f linear.Form) split {
	last := p.u.Terms[len(p.u.Terms)-1]
	earlier, later := f.Split(last.Var + 1) // only later gates can read u
	var ofU, rest linear.Sum
	rest.Add(rat.One, earlier)
	for _, t := range slices.Backward(later.Terms) {
		parts := p.gate(t.Var)
		ofU.Add(t.Coef, parts.ofU)
		rest.Add(t.Coef, parts.rest)
	}
	share := earlier.Coef(last.Var).Div(last.Coef)
	ofU.Add(share, linear.Variable(0))
	rest.Add(share.Neg(), p.u)
	left := rest.Form()
	return split{ofU: ofU.Form().Shift(left.Const), rest: left.Linear()}
}

// gate splits the variable v, by max(r + a, r + b) = r + max(a, b) and the same for a Choice on u alone.
// Where the arguments share no rest r, all of v is the rest.
func (p *projection) gate(v int) split {
	if parts, known := p.gates[v]; known {
		return parts
	}
	opaque := split{rest: linear.Variable(v)}
	if v < p.whole.Inputs || len(p.gates) >= maxUnitGates || p.whole.Gate(v).Op >= circuit.Product {
		return opaque
	}
	p.gates[v] = opaque
	gate := p.whole.Gate(v)
	var args, rests []linear.Form
	for _, arg := range gate.Args {
		parts := p.split(arg)
		args, rests = append(args, parts.ofU), append(rests, parts.rest)
	}
	if gate.Op == circuit.Choice {
		if !rests[0].IsZero() {
			return opaque
		}
		rests = rests[1:]
	}
	if len(slices.CompactFunc(rests, linear.Form.Equal)) == 1 {
		p.gates[v] = split{ofU: p.unit.Apply(gate.Op, args...), rest: rests[0]}
	}
	return p.gates[v]
}

// continuous returns the function of a circuit with one input and one output, or nil if it jumps.
func (g *graph) continuous(unit *circuit.Circuit) *spline.Spline {
	key := strings.Join(circuitops.Text(unit, []string{"u"}, []string{"y"}), "\n") // the units of a layer are alike
	s, known := g.activations[key]
	if !known {
		s = splineIfContinuous(unit)
		g.activations[key] = s
	}
	return s
}

// splineIfContinuous compares the value at each break with the limits from both sides.
func splineIfContinuous(unit *circuit.Circuit) *spline.Spline {
	breaks := breaksOf(unit)
	if breaks == nil {
		return nil
	}
	x := padded(breaks)
	y := make([]rat.Rat, len(x))
	for i := range x {
		y[i] = circuitops.Eval(unit, x[i:i+1])[0]
	}
	s := splineops.FromPoints(x, y)
	for i := range len(x) - 1 {
		for _, inner := range thirds(x[i], x[i+1]) {
			if !circuitops.Eval(unit, []rat.Rat{inner})[0].Equal(s.Eval(inner)) {
				return nil
			}
		}
	}
	return s
}

// breaksOf returns one or more ascending points between and beyond which every gate of a
// circuit of one input is affine, or nil if they are too many for an activation.
func breaksOf(unit *circuit.Circuit) []rat.Rat {
	breaks := []rat.Rat{rat.Zero}
	for _, gate := range unit.Gates {
		if len(breaks) > maxUnitGates || len(gate.Args) > maxUnitGates {
			return nil
		}
		x := padded(breaks)
		for i := range len(x) - 1 {
			// Two points inside a piece give the line of each switch there. A root outside the piece does no harm.
			inner := thirds(x[i], x[i+1])
			first, second := circuitops.Values(unit, inner[:1]), circuitops.Values(unit, inner[1:])
			for _, f := range switches(gate) {
				start, rise := f.Eval(first), f.Eval(second).Sub(f.Eval(first))
				if !rise.IsZero() {
					breaks = append(breaks, inner[0].Sub(inner[1].Sub(inner[0]).Mul(start).Div(rise)))
				}
			}
		}
		slices.SortFunc(breaks, rat.Rat.Cmp)
		breaks = slices.CompactFunc(breaks, rat.Rat.Equal)
	}
	return breaks
}

// switches returns the forms whose signs decide a gate.
func switches(gate circuit.Gate) (forms []linear.Form) {
	if gate.Op == circuit.Choice {
		return gate.Args[:1]
	}
	for i, a := range gate.Args {
		for _, b := range gate.Args[:i] {
			forms = append(forms, a.Sub(b))
		}
	}
	return forms
}

// padded returns ascending points with one more at each end.
func padded(x []rat.Rat) []rat.Rat {
	return slices.Concat([]rat.Rat{x[0].Sub(rat.One)}, x, []rat.Rat{x[len(x)-1].Add(rat.One)})
}

func thirds(lo, hi rat.Rat) []rat.Rat {
	step := hi.Sub(lo).Div(rat.Int(3))
	return []rat.Rat{lo.Add(step), hi.Sub(step)}
}

// splineOf returns s(u). Where it can, it leaves u inside gates, so that the next layer reads only this one.
func (g *graph) splineOf(s *spline.Spline, u linear.Form) linear.Form {
	line := func(piece int) linear.Form { return u.Scale(s.Slopes[piece]).Shift(s.EvalPiece(piece, rat.Zero)) }
	flat := slices.IndexFunc(s.Slopes, rat.Rat.IsZero)
	switch {
	case flat < 0 && len(s.Knots) == 1 && s.Change(0).Sign() > 0:
		return g.circuit.Max(line(0), line(1))
	case flat < 0 && len(s.Knots) == 1:
		return g.circuit.Min(line(0), line(1))
	case flat < 0:
		return s.Form(g.circuit, u)
	}
	value := line(flat)
	for j, knot := range s.Knots {
		beyond := u.Shift(knot.Neg())
		if j < flat {
			beyond = beyond.Neg()
		}
		value = value.AddScaled(s.Change(j), g.circuit.Relu(beyond))
	}
	return value
}
