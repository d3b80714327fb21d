package certificate

import (
	"strings"

	"github.com/hinge-relu/hinge/internal/proof"
)

// The comparisons of an atom's value with 0.
const (
	atLeast = ">="
	above   = ">"
)

func (d *decoder) property() *proof.Property {
	p := &proof.Property{}
	o := d.object("a property")
	for key := range o.keys() {
		switch key {
		case "text":
			text, _ := d.string("a text in quotes")
			p.Text = strings.Clone(text)
		case "circuit":
			p.Circuit = d.circuit()
		case "terms":
			p.Terms = list(d, func() []proof.Atom { return list(d, d.atom) })
		default:
			o.unknown()
		}
	}
	o.need("circuit", "terms")
	return p
}

func (d *decoder) atom() proof.Atom {
	const want = `an atom [output, ">="] or [output, ">"]`
	at := d.open('[', want)
	output := d.index()
	comparison, _ := d.string(`">=" or ">"`)
	if d.more() || comparison != atLeast && comparison != above {
		d.expected(at, want)
	}
	return proof.Atom{Output: output, Strict: comparison == above}
}

func (e *encoder) property(p *proof.Property) {
	e.open("circuit")
	e.circuit(p.Circuit)
	e.key("terms")
	each(e, p.Terms, onLines(e, func(term []proof.Atom) { each(e, term, e.atom) }))
	if p.Text != "" {
		e.key("text")
		e.string(p.Text)
	}
	e.Text("}")
}

func (e *encoder) atom(a proof.Atom) {
	comparison := atLeast
	if a.Strict {
		comparison = above
	}
	e.Text("[")
	e.Int(a.Output)
	e.Text(",")
	e.word(comparison)
	e.Text("]")
}
