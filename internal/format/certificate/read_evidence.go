package certificate

import (
	"math"

	"github.com/hinge-relu/hinge/internal/proof"
)

func (d *decoder) plan() (gate int, plan proof.Plan) {
	o := d.object("a plan")
	for key := range o.keys() {
		switch key {
		case "gate":
			gate = d.index()
		case "joins":
			plan = list(d, d.join)
		default:
			o.unknown()
		}
	}
	o.need("gate", "joins")
	return gate, plan
}

// join reads a pair of operands, or an object for an identity.
func (d *decoder) join() (j proof.Join) {
	if _, first := d.peek(); first == '[' {
		pair := d.pair()
		return proof.Join{Operands: pair[:]}
	}
	o := d.object("a join")
	for key := range o.keys() {
		switch key {
		case "blocks":
			j.Blocks = list(d, d.indices)
		case "operands":
			j.Operands = list(d, func() int { return d.between(-1, math.MaxInt32) })
		default:
			o.unknown()
		}
	}
	o.need("blocks", "operands")
	return j
}

func (d *decoder) identity() *proof.Identity {
	s := &proof.Identity{}
	o := d.object("an identity")
	for key := range o.keys() {
		switch key {
		case "n":
			s.N = d.between(2, proof.MaxIdentity)
		case "linear":
			s.Linear = d.numbers()
		case "terms":
			s.Terms = list(d, d.absTerm)
		default:
			o.unknown()
		}
	}
	o.need("n", "linear")
	return s
}

// absTerm reads a coefficient and then a multiple of each pair, without the zeros at the end.
func (d *decoder) absTerm() (t proof.AbsTerm) {
	at := d.open('[', `a term, such as ["1/2", 1, -1]`)
	t.Coef = d.number()
	for pair := 0; d.more(); pair++ {
		if pair == len(t.Of) {
			d.fail(at, "a term has more than the limit of %d pairs", len(t.Of))
		}
		t.Of[pair] = int8(d.between(-math.MaxInt8, math.MaxInt8))
	}
	return t
}

func (d *decoder) active() (a proof.Active) {
	const want = "an active neuron [layer, unit, value]"
	at := d.open('[', want)
	a = proof.Active{Layer: d.index(), Unit: d.index(), Value: d.form()}
	if d.more() {
		d.expected(at, want)
	}
	return a
}

func (d *decoder) edit() (gate int, e proof.Edit) {
	o := d.object("an edit")
	for key := range o.keys() {
		switch key {
		case "gate":
			gate = d.index()
		case "extremum":
			e.Extremum = d.bool()
		case "drops":
			e.Drops = list(d, d.drop)
		case "merges":
			e.Merges = d.indices()
		default:
			o.unknown()
		}
	}
	o.need("gate")
	if e.Extremum {
		o.only("extremum", []string{"gate", "extremum"}, nil)
	}
	return gate, e
}

func (d *decoder) drop() (drop proof.Drop) {
	o := d.object("a drop")
	for key := range o.keys() {
		switch key {
		case "argument":
			drop.Argument = d.index()
		case "average":
			drop.Average = d.weights()
		case "multipliers":
			drop.Multipliers = d.weights()
		default:
			o.unknown()
		}
	}
	o.need("argument", "average")
	return drop
}

func (d *decoder) relation() (r proof.Relation) {
	o := d.object("a relation")
	for key := range o.keys() {
		switch key {
		case "laws":
			r.Laws = d.indices()
		case "weights":
			r.Weights = d.numbers()
		case "multipliers":
			r.Multipliers = d.weights()
		default:
			o.unknown()
		}
	}
	o.need("laws", "weights")
	if len(r.Weights) != len(r.Laws) {
		d.fail(o.at, "a relation needs one weight for each law, but has %d for %d", len(r.Weights), len(r.Laws))
	}
	return r
}
