package certificate

import (
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/proof"
)

// evidence has room for that of every rule, since a step may name its rule last.
type evidence struct {
	normal  proof.Normal
	neurons proof.Neurons
	hats    proof.Hats
	regrid  proof.Regrid
	stars   proof.Stars
	rewrite proof.Rewrite
	sum     proof.Sum
	calls   proof.Calls
	minima  proof.Minima
	cases   proof.Cases
	refute  proof.Refute
	prune   proof.Prune
	smooth  proof.Smooth
	shift   proof.Shift
}

// rule returns the rule of a name and the keys of its evidence, or nil.
func (e *evidence) rule(name string) (rule proof.Rule, keys []string) {
	switch name {
	case "same":
		return proof.Same{}, nil
	case "knots":
		return proof.Knots{}, nil
	case "difference":
		return proof.Difference{}, nil
	case "normal":
		return e.normal, []string{"plans", "identities"}
	case "neurons":
		return e.neurons, []string{"active"}
	case "hats":
		return e.hats, []string{"lines", "relays"}
	case "regrid":
		e.regrid.Bounds = e.cases.Bounds
		return e.regrid, []string{"cuts", "bounds"}
	case "stars":
		return e.stars, []string{"levels"}
	case "rewrite":
		return e.rewrite, []string{"edits", "inputs"}
	case "sum":
		return e.sum, []string{"parts", "outputs"}
	case "calls":
		return e.calls, []string{"callees"}
	case "minima":
		return e.minima, []string{"relations"}
	case "narrow":
		return e.cases.Narrow, []string{"rows", "tree"}
	case "cases":
		return e.cases, []string{"rows", "tree", "bounds", "dual"}
	case "compose":
		return proof.Compose{}, nil
	case "smooth":
		return e.smooth, []string{"outer", "curves", "products", "divisions"}
	case "shift":
		return e.shift, []string{"by"}
	case "prune":
		e.prune.Groups = e.refute.Groups
		return e.prune, []string{"on", "off", "groups"}
	case "refute":
		return e.refute, []string{"bound", "twins", "groups"}
	}
	return nil, nil
}

func (d *decoder) steps() []proof.Step { return list(d, d.step) }

func (d *decoder) step() (s proof.Step) {
	var e evidence
	var name string
	var nameAt int
	o := d.object("a step")
	for key := range o.keys() {
		switch key {
		case "rule":
			name, nameAt = d.string("the name of a rule")
		case "side":
			s.Side = d.side()
		case "result":
			s.Result = d.result()
		default:
			d.evidenceKey(o, key, &e)
		}
	}
	o.need("rule")
	rule, keys := e.rule(name)
	if rule == nil {
		d.fail(nameAt, "there is no rule %.40q", name)
	}
	o.only(name, []string{"rule", "side", "result"}, keys)
	s.Rule = rule
	return s
}

func (d *decoder) side() int { return d.between(0, 1) }

func (d *decoder) evidenceKey(o *object, key string, e *evidence) {
	switch key {
	case "plans":
		e.normal.Plans = byGate(d, d.plan)
	case "identities":
		e.normal.Identities = list(d, d.identity)
	case "active":
		e.neurons.Active = list(d, d.active)
	case "lines":
		e.hats.Lines = list(d, d.pair)
	case "relays":
		e.hats.Relays = d.bool()
	case "cuts":
		e.regrid.Cuts = list(d, d.ascending)
	case "levels":
		e.stars.Levels = d.numbers()
	case "edits":
		e.rewrite.Edits = byGate(d, d.edit)
	case "inputs":
		e.rewrite.Inputs = append([]linear.Form(nil), d.forms()...) // an empty list replaces nothing, and that is nil
	case "parts":
		e.sum.Parts = list(d, d.part)
	case "outputs":
		e.sum.Outputs = d.forms()
	case "callees":
		e.calls.Callees = list(d, d.steps)
	case "relations":
		e.minima.Relations = list(d, d.relation)
	case "rows":
		e.cases.Rows = d.forms()
	case "tree":
		e.cases.Tree = list(d, d.node)
	case "bounds":
		e.cases.Bounds = d.numbers()
	case "dual":
		e.cases.Dual = list(d, d.bool)
	case "twins":
		e.refute.Twins = byGate(d, d.twin)
	case "bound":
		e.refute.Bound = d.number()
	case "on":
		e.prune.On = list(d, d.index)
	case "off":
		e.prune.Off = list(d, d.index)
	case "by":
		e.shift.By = d.numbers()
	case "groups":
		e.refute.Groups = list(d, d.group)
	default:
		d.smoothKey(o, key, &e.smooth)
	}
}

// byGate reads a list whose items each belong to another gate.
func byGate[T any](d *decoder, item func() (gate int, value T)) map[int]T {
	d.open('[', "a list")
	values := map[int]T{}
	for d.more() {
		at, _ := d.peek()
		gate, value := item()
		if _, repeated := values[gate]; repeated {
			d.fail(at, "gate %d is listed twice; keep one", gate)
		}
		values[gate] = value
	}
	return values
}

func (d *decoder) pair() [2]int {
	const want = "a list of two whole numbers"
	at := d.open('[', want)
	pair := [2]int{d.index(), d.index()}
	if d.more() {
		d.expected(at, want)
	}
	return pair
}

func (d *decoder) twin() (gate, twin int) {
	pair := d.pair()
	return pair[0], pair[1]
}

func (d *decoder) part() (p proof.Part) {
	o := d.object("a part")
	for key := range o.keys() {
		switch key {
		case "value":
			p.Value = d.form()
		case "steps":
			p.Steps = d.steps()
		default:
			o.unknown()
		}
	}
	o.need("value")
	return p
}

// weights reads a form that says how much of each of some things a sum takes.
func (d *decoder) weights() linear.Form {
	at, _ := d.peek()
	f := d.form()
	if !f.Const.IsZero() {
		d.fail(at, "multipliers and weights have no constant")
	}
	return f
}
