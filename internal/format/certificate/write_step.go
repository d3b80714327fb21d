package certificate

import (
	"maps"
	"slices"
	"strconv"

	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/proof"
)

// certificate writes all but the digest.
func (e *encoder) certificate(c proof.Certificate) {
	functions := c.Functions[:]
	if c.Claim.Property != nil {
		functions = functions[:1]
	}
	e.Text(`{"hinge": "certificate", "version": ` + strconv.Itoa(version) + ",\n\"functions\": ")
	each(e, functions, onLines(e, e.function))
	e.Text(",\n\"claim\": {")
	e.claim(c.Claim)
	e.Text("},\n\"steps\": ")
	e.steps(c.Steps)
	e.Text("}")
}

// claim writes the keys of a claim.
func (e *encoder) claim(c proof.Claim) {
	if c.Property != nil {
		if c.Compiled || !c.Bound.IsZero() {
			e.unwritable("both a property and a claim about two functions")
		}
		e.Text(`"property": `)
		e.property(c.Property)
		return
	}
	e.Text(`"bound": `)
	e.Number(c.Bound)
	if c.Compiled {
		e.Text(`, "compiled": true`)
	}
	if c.Side != 0 {
		e.Text(`, "side": `)
		e.word(claimSides[max(c.Side, 0)])
	}
}

func (e *encoder) steps(steps []proof.Step) { each(e, steps, onLines(e, e.step)) }

func (e *encoder) step(s proof.Step) {
	e.open("rule")
	e.word(proof.Name(s.Rule))
	e.side(s.Side)
	e.evidence(s.Rule)
	if s.Result != nil {
		e.key("result")
		e.Text("{")
		e.body(s.Result)
		e.Text("}")
	}
	e.Text("}")
}

func (e *encoder) evidence(rule proof.Rule) {
	switch r := rule.(type) {
	case proof.Same, proof.Knots, proof.Difference, proof.Compose:
	case proof.Normal:
		planned := slices.DeleteFunc(sortedGates(r.Plans), func(gate int) bool { return r.Plans[gate] == nil })
		optional(e, "plans", planned, onLines(e, func(gate int) { e.plan(gate, r.Plans[gate]) }))
		optional(e, "identities", r.Identities, onLines(e, e.identity))
	case proof.Neurons:
		optional(e, "active", r.Active, onLines(e, e.active))
	case proof.Hats:
		optional(e, "lines", r.Lines, func(lines [2]int) { e.indices(lines[:]) })
		e.flag("relays", r.Relays)
	case proof.Regrid:
		optional(e, "cuts", r.Cuts, e.numbers)
		optional(e, "bounds", r.Bounds, e.Number)
	case proof.Stars:
		e.key("levels")
		e.numbers(r.Levels)
	case proof.Rewrite:
		optional(e, "edits", sortedGates(r.Edits), onLines(e, func(gate int) { e.edit(gate, r.Edits[gate]) }))
		optional(e, "inputs", r.Inputs, e.form)
	case proof.Sum:
		optional(e, "parts", r.Parts, onLines(e, e.part))
		optional(e, "outputs", r.Outputs, e.form)
	case proof.Calls:
		optional(e, "callees", r.Callees, e.steps)
	case proof.Minima:
		optional(e, "relations", r.Relations, onLines(e, e.relation))
	case proof.Narrow:
		optional(e, "rows", r.Rows, e.form)
		optional(e, "tree", r.Tree, onLines(e, e.node))
	case proof.Cases:
		optional(e, "bounds", r.Bounds, e.Number)
		optional(e, "dual", r.Dual, func(dual bool) { e.Text(strconv.FormatBool(dual)) })
		e.evidence(r.Narrow)
	case proof.Smooth:
		e.smooth(r)
	case proof.Shift:
		optional(e, "by", r.By, e.Number)
	case proof.Prune:
		optional(e, "on", r.On, e.Int)
		optional(e, "off", r.Off, e.Int)
		e.evidence(proof.Refute{Groups: r.Groups})
	case proof.Refute:
		if !r.Bound.IsZero() {
			e.key("bound")
			e.Number(r.Bound)
		}
		optional(e, "twins", sortedGates(r.Twins), func(gate int) { e.indices([]int{gate, r.Twins[gate]}) })
		optional(e, "groups", r.Groups, onLines(e, e.group))
	default:
		e.unwritable("the rule " + proof.Name(rule))
	}
}

func sortedGates[T any](byGate map[int]T) []int { return slices.Sorted(maps.Keys(byGate)) }

func (e *encoder) plan(gate int, plan proof.Plan) {
	e.open("gate")
	e.Int(gate)
	e.key("joins")
	each(e, plan, e.join)
	e.Text("}")
}

func (e *encoder) join(j proof.Join) {
	if j.Blocks == nil {
		e.indices(j.Operands)
		return
	}
	e.open("blocks")
	each(e, j.Blocks, e.indices)
	e.key("operands")
	e.indices(j.Operands)
	e.Text("}")
}

func (e *encoder) identity(s *proof.Identity) {
	e.open("n")
	e.Int(s.N)
	e.key("linear")
	e.numbers(s.Linear)
	optional(e, "terms", s.Terms, onLines(e, e.absTerm))
	e.Text("}")
}

func (e *encoder) absTerm(t proof.AbsTerm) {
	pairs := t.Of[:]
	for len(pairs) > 0 && pairs[len(pairs)-1] == 0 {
		pairs = pairs[:len(pairs)-1]
	}
	e.Text("[")
	e.Number(t.Coef)
	for _, times := range pairs {
		e.Text(",")
		e.Int(int(times))
	}
	e.Text("]")
}

func (e *encoder) active(a proof.Active) {
	e.Text("[")
	e.Int(a.Layer)
	e.Text(",")
	e.Int(a.Unit)
	e.Text(",")
	e.form(a.Value)
	e.Text("]")
}

func (e *encoder) edit(gate int, edit proof.Edit) {
	e.open("gate")
	e.Int(gate)
	e.flag("extremum", edit.Extremum)
	if !edit.Extremum {
		optional(e, "drops", edit.Drops, e.drop)
		optional(e, "merges", edit.Merges, e.Int)
	}
	e.Text("}")
}

func (e *encoder) drop(drop proof.Drop) {
	e.open("argument")
	e.Int(drop.Argument)
	e.key("average")
	e.form(drop.Average)
	e.multipliers(drop.Multipliers)
	e.Text("}")
}

func (e *encoder) multipliers(f linear.Form) {
	if !f.IsZero() {
		e.key("multipliers")
		e.form(f)
	}
}

func (e *encoder) part(p proof.Part) {
	e.open("value")
	e.form(p.Value)
	optional(e, "steps", p.Steps, onLines(e, e.step))
	e.Text("}")
}

func (e *encoder) relation(r proof.Relation) {
	e.open("laws")
	e.indices(r.Laws)
	e.key("weights")
	e.numbers(r.Weights)
	e.multipliers(r.Multipliers)
	e.Text("}")
}
