package certificate

import "github.com/hinge-relu/hinge/internal/proof"

// branchKeys gives the keys that each kind of branch needs, beside "branch". Any kind may have "refutations".
var branchKeys = map[proof.BranchKind][]string{
	proof.Refuted:  nil,
	proof.OnInput:  {"input", "at"},
	proof.OnNeuron: {"gate"},
	proof.ByCases:  {"tree"},
}

func (d *decoder) group() (g proof.Group) {
	o := d.object("a group")
	for key := range o.keys() {
		switch key {
		case "terms":
			g.Terms = nonEmpty(d, "terms", d.index)
		case "boxes":
			g.Tree = list(d, d.branch)
		default:
			o.unknown()
		}
	}
	o.need("terms", "boxes")
	return g
}

// branch reads a node of a tree of boxes. The two most common have short spellings.
func (d *decoder) branch() (b proof.Branch) {
	const want = `"refuted", a split [input, value] or a branch in braces`
	at, first := d.peek()
	switch first {
	case '{':
		return d.longBranch()
	case '[':
		d.open('[', want)
		b = proof.Branch{Kind: proof.OnInput, Index: d.index(), At: d.number()}
		if d.more() {
			d.expected(at, want)
		}
		return b
	}
	if name, _ := d.string(want); name != string(proof.Refuted) {
		d.expected(at, want)
	}
	return proof.Branch{Kind: proof.Refuted}
}

func (d *decoder) longBranch() (b proof.Branch) {
	o := d.object("a branch")
	for key := range o.keys() {
		switch key {
		case "branch":
			b.Kind = d.branchKind()
		case "refutations":
			b.Refutations = list(d, d.refutation)
		case "input", "gate":
			b.Index = d.index()
		case "at":
			b.At = d.number()
		case "tree":
			b.Cases = list(d, d.node)
		default:
			o.unknown()
		}
	}
	o.need("branch")
	o.only(string(b.Kind), []string{"branch", "refutations"}, branchKeys[b.Kind])
	o.need(branchKeys[b.Kind]...)
	return b
}

func (d *decoder) branchKind() proof.BranchKind {
	name, at := d.string("a kind of branch")
	for kind := range branchKeys {
		if string(kind) == name {
			return kind
		}
	}
	d.fail(at, "there is no kind of branch %.40q", name)
	return ""
}

func (d *decoder) refutation() (r proof.Refutation) {
	o := d.object("a refutation")
	for key := range o.keys() {
		switch key {
		case "term":
			r.Term = d.index()
		case "multipliers":
			r.Multipliers = d.weights()
		case "slopes":
			r.Slopes = d.weights()
		case "exact":
			r.Exact = d.bool()
		default:
			o.unknown()
		}
	}
	o.need("term")
	return r
}

func (e *encoder) group(g proof.Group) {
	e.open("terms")
	e.indices(g.Terms)
	e.key("boxes")
	each(e, g.Tree, e.branch)
	e.Text("}")
}

// branch writes a node of a tree of boxes. Each but a plain leaf starts a line.
func (e *encoder) branch(b proof.Branch) {
	_, known := branchKeys[b.Kind]
	plain := len(b.Refutations) == 0
	switch {
	case !known:
		e.unwritable("a branch of no known kind")
	case plain && b.Kind == proof.Refuted:
		e.word(string(b.Kind))
	case plain && b.Kind == proof.OnInput:
		e.Text("\n[")
		e.Int(b.Index)
		e.Text(",")
		e.Number(b.At)
		e.Text("]")
	default:
		e.Text("\n")
		e.longBranch(b)
	}
}

func (e *encoder) longBranch(b proof.Branch) {
	e.open("branch")
	e.word(string(b.Kind))
	optional(e, "refutations", b.Refutations, e.refutation)
	for _, key := range branchKeys[b.Kind] {
		e.key(key)
		switch key {
		case "input", "gate":
			e.Int(b.Index)
		case "at":
			e.Number(b.At)
		case "tree":
			each(e, b.Cases, onLines(e, e.node))
		}
	}
	e.Text("}")
}

func (e *encoder) refutation(r proof.Refutation) {
	e.open("term")
	e.Int(r.Term)
	e.multipliers(r.Multipliers)
	if !r.Slopes.IsZero() {
		e.key("slopes")
		e.form(r.Slopes)
	}
	e.flag("exact", r.Exact)
	e.Text("}")
}
