package certificate

import (
	"slices"

	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/proof"
)

// caseKind gives the keys of a kind of case, beside "case" and "lemmas".
type caseKind struct {
	kind proof.CaseKind
	keys []string
	need string // the one among them that has no default, if any
}

var caseKinds = []caseKind{
	{kind: proof.OnPlane, keys: []string{"plane", "parts"}, need: "plane"},
	{kind: proof.OnGate, keys: []string{"side", "gate", "parts"}, need: "gate"},
	{kind: proof.OnRegions, keys: []string{"side", "parts"}},
	{kind: proof.Empty},
	{kind: proof.Hidden, keys: []string{"side", "region"}, need: "region"},
	{kind: proof.ByLaws},
	{kind: proof.ByLattice, keys: []string{"blends"}},
}

// kindOf returns the entry for a kind of case, or nil.
func kindOf(kind proof.CaseKind) *caseKind {
	i := slices.IndexFunc(caseKinds, func(k caseKind) bool { return k.kind == kind })
	if i < 0 {
		return nil
	}
	return &caseKinds[i]
}

func (d *decoder) caseKind() *caseKind {
	name, at := d.string("a kind of case")
	k := kindOf(proof.CaseKind(name))
	if k == nil {
		d.fail(at, "there is no kind of case %.40q", name)
	}
	return k
}

// node reads a case. One that has no evidence may be just its kind.
func (d *decoder) node() (c proof.Case) {
	if at, first := d.peek(); first == '"' {
		k := d.caseKind()
		if k.need != "" {
			d.fail(at, "a case of the kind %q needs braces and the key %q", k.kind, k.need)
		}
		return proof.Case{Kind: k.kind}
	}
	var k *caseKind
	o := d.object("a case")
	for key := range o.keys() {
		switch key {
		case "case":
			k = d.caseKind()
		case "lemmas":
			c.Lemmas = list(d, d.lemma)
		case "side":
			c.Side = d.side()
		case "gate", "region":
			c.Index = d.index()
		case "plane":
			c.Plane = d.form()
		case "parts":
			c.Parts = d.indices()
		case "blends":
			c.Blends = list(d, d.blend)
		default:
			o.unknown()
		}
	}
	o.need("case")
	o.only(string(k.kind), []string{"case", "lemmas"}, k.keys)
	if k.need != "" {
		o.need(k.need)
	}
	c.Kind = k.kind
	return c
}

func (d *decoder) lemma() proof.Lemma {
	const want = "a lemma [row, multipliers]"
	at := d.open('[', want)
	lemma := proof.Lemma{Row: d.form(), Multipliers: d.weights()}
	if d.more() {
		d.expected(at, want)
	}
	return lemma
}

func (d *decoder) blend() (b proof.Blend) {
	o := d.object("a blend")
	for key := range o.keys() {
		switch key {
		case "output":
			b.Output = d.index()
		case "laws":
			b.Laws = d.forms()
		case "weights":
			b.Weights = d.weights()
		default:
			o.unknown()
		}
	}
	o.need("output", "laws", "weights")
	return b
}

// node writes a case, without the fields that mean nothing for its kind.
func (e *encoder) node(c proof.Case) {
	k := kindOf(c.Kind)
	if k == nil {
		e.unwritable("a case of no known kind")
		return
	}
	if k.need == "" && len(c.Lemmas)+len(c.Parts)+len(c.Blends) == 0 && c.Side == 0 {
		e.word(string(c.Kind))
		return
	}
	e.open("case")
	e.word(string(c.Kind))
	optional(e, "lemmas", c.Lemmas, func(l proof.Lemma) { e.forms([]linear.Form{l.Row, l.Multipliers}) })
	for _, key := range k.keys {
		switch key {
		case "side":
			e.side(c.Side)
		case "gate", "region":
			e.key(key)
			e.Int(c.Index)
		case "plane":
			e.key(key)
			e.form(c.Plane)
		case "parts":
			optional(e, key, c.Parts, e.Int)
		case "blends":
			optional(e, key, c.Blends, e.blend)
		}
	}
	e.Text("}")
}

func (e *encoder) blend(b proof.Blend) {
	e.open("output")
	e.Int(b.Output)
	e.key("laws")
	e.forms(b.Laws)
	e.key("weights")
	e.form(b.Weights)
	e.Text("}")
}
