package certificate

import (
	"slices"

	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/literal"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/function/circuit"
	"github.com/hinge-relu/hinge/internal/function/spline"
	"github.com/hinge-relu/hinge/internal/function/splineops"
	"github.com/hinge-relu/hinge/internal/proof"
)

// bodyKinds lists the key that makes a function of each kind, with the keys that go only with that one.
var bodyKinds = []struct {
	key    string
	extras []string
	mark   string // the value of "hinge", for a kind that is also a file of its own
}{
	{key: "splines"},
	{key: "grid"},
	{key: "mesh"},
	{key: "regions", extras: []string{"hinge", "version"}, mark: "regions"},
	{key: "layers", extras: []string{"hinge", "version", "skip", "compiled_with"}, mark: "network"},
	{key: "circuit", extras: []string{"callees"}},
}

// body is a function's body while it is read. Sizes are checked at the end, as keys may come in any order.
type body struct {
	proof.Body
	regions []region
	layers  [][]linear.Form
	skip    []weight
}

func (d *decoder) function() (f proof.Function) {
	var b body
	var domain matrix
	var mark string
	o := d.object("a function")
	for key := range o.keys() {
		switch key {
		case "hinge":
			mark = d.name()
		case "version":
			d.version()
		case "compiled_with":
			d.name() // a network's own file may have this hint, which means nothing
		case "inputs":
			f.Inputs = list(d, d.name)
		case "outputs":
			f.Outputs = nonEmpty(d, "outputs", d.name)
		case "domain":
			domain = d.domain()
		case "regions":
			b.regions = nonEmpty(d, "regions", d.region)
		case "mesh":
			b.Mesh = d.mesh()
		default:
			d.bodyKey(o, key, &b)
		}
	}
	o.need("inputs", "outputs")
	if want := d.finishBody(o, &b); want != "" {
		o.need("hinge", "version")
		if mark != want {
			d.fail(o.at, `the key "hinge" of this function must be %q, not %.40q`, want, mark)
		}
	}
	f.Body = b.Body
	inputs := len(f.Inputs)
	f.Domain = d.rows(domain, inputs)
	for _, r := range b.regions {
		f.Regions = append(f.Regions, proof.Region{Rows: d.rows(r.rows, inputs), Laws: d.rows(r.laws, inputs)})
	}
	return f
}

// result reads what a step leads to, which has neither names nor a domain.
func (d *decoder) result() *proof.Body {
	var b body
	o := d.object("a result")
	for key := range o.keys() {
		d.bodyKey(o, key, &b)
	}
	d.finishBody(o, &b)
	return &b.Body
}

// bodyKey reads a key that a result may have as well as a function.
func (d *decoder) bodyKey(o *object, key string, b *body) {
	switch key {
	case "splines":
		b.Splines = nonEmpty(d, "splines", d.spline)
	case "grid":
		b.Grid = d.grid()
	case "layers":
		b.layers = nonEmpty(d, "layers", d.layer)
	case "skip":
		b.skip = list(d, d.weight)
	case "circuit":
		b.Circuit = d.circuit()
	case "callees":
		b.Callees = nonEmpty(d, "callees", d.function)
	default:
		o.unknown()
	}
}

// finishBody requires the keys of exactly one kind, and returns that kind's mark.
func (d *decoder) finishBody(o *object, b *body) (mark string) {
	if b.layers != nil {
		b.Network = &proof.Network{Layers: b.layers}
		if b.skip != nil {
			b.Network.Skip = make([]linear.Form, len(b.layers[len(b.layers)-1]))
			d.connect(b.Network.Skip, b.skip)
		}
	}
	for _, kind := range bodyKinds {
		if o.has(kind.key) {
			o.only(kind.key, []string{kind.key, "inputs", "outputs", "domain"}, kind.extras)
			return kind.mark
		}
	}
	d.fail(o.at, `%s needs a key that gives its kind, such as "splines", "layers" or "circuit"`, o.what)
	return ""
}

// spline reads the points of a spline, and its slopes before the first and after the last.
func (d *decoder) spline() *spline.Spline {
	var x, y, slopes []rat.Rat
	o := d.object("a spline")
	for key := range o.keys() {
		switch key {
		case "x":
			x = d.ascending()
		case "y":
			y = d.numbers()
		case "slopes":
			slopes = d.numbers()
		default:
			o.unknown()
		}
	}
	o.need("x", "y", "slopes")
	if len(y) != len(x) || len(slopes) != 2 {
		d.fail(o.at, "a spline needs one y for each x, and two slopes, but has %d x, %d y and %d slopes",
			len(x), len(y), len(slopes))
	}
	// One more point on each side gives the outer slopes.
	last := len(x) - 1
	x = slices.Concat([]rat.Rat{x[0].Sub(rat.One)}, x, []rat.Rat{x[last].Add(rat.One)})
	y = slices.Concat([]rat.Rat{y[0].Sub(slopes[0])}, y, []rat.Rat{y[last].Add(slopes[1])})
	return splineops.AdoptPoints(x, y)
}

// ascending reads one or more numbers, each above the one before.
func (d *decoder) ascending() []rat.Rat {
	var previous rat.Rat
	first := true
	return nonEmpty(d, "coordinates", func() rat.Rat {
		at, _ := d.peek()
		x := d.number()
		if !first && !previous.Less(x) {
			d.fail(at, "the coordinates must ascend, but %s follows %s", literal.Brief(x), literal.Brief(previous))
		}
		previous, first = x, false
		return x
	})
}

func (d *decoder) grid() *proof.Grid {
	g := &proof.Grid{}
	o := d.object("a grid")
	for key := range o.keys() {
		switch key {
		case "axes":
			g.Axes = list(d, d.ascending)
		case "through":
			g.Through = d.forms()
		case "multilinear":
			g.Multilinear = d.bool()
		case "values":
			g.Values = nonEmpty(d, "values", d.numbers)
		default:
			o.unknown()
		}
	}
	o.need("axes", "through", "values")
	return g
}

func (d *decoder) mesh() *proof.Mesh {
	m := &proof.Mesh{}
	o := d.object("a mesh")
	for key := range o.keys() {
		switch key {
		case "points":
			m.Points = nonEmpty(d, "points", d.numbers)
		case "simplices":
			m.Simplices = nonEmpty(d, "simplices", d.indices)
		case "through":
			m.Through = d.forms()
		case "values":
			m.Values = nonEmpty(d, "values", d.numbers)
		default:
			o.unknown()
		}
	}
	o.need("points", "simplices", "through", "values")
	return m
}

func (d *decoder) circuit() *circuit.Circuit {
	c := &circuit.Circuit{}
	o := d.object("a circuit")
	for key := range o.keys() {
		switch key {
		case "inputs":
			c.Inputs = d.index()
		case "gates":
			c.Gates = list(d, d.gate)
		case "outputs":
			c.Outputs = d.forms()
		default:
			o.unknown()
		}
	}
	o.need("inputs", "outputs")
	return c
}

// gate reads an operation and its arguments. A call has the numbers of a callee and of an output between them.
func (d *decoder) gate() (g circuit.Gate) {
	const want = `an operation, such as "max", "min", "choice" or "call"`
	start := d.open('[', `a gate, such as ["max", [], [0, "1"]]`)
	name, at := d.string(want)
	for g.Op.String() != name {
		if g.Op == circuit.Erf { // the last
			d.expected(at, want)
		}
		g.Op++
	}
	g.Args = make([]linear.Form, 0, 2) // most gates are neurons
	for g.Op == circuit.Call && len(g.Args) < 2 {
		g.Args = append(g.Args, linear.Constant(rat.Int(int64(d.index()))))
	}
	for d.more() {
		g.Args = append(g.Args, d.form())
	}
	if len(g.Args) == 0 || g.Op == circuit.Choice && len(g.Args) != 3 {
		d.fail(start, "a %s cannot have %d arguments", g.Op, len(g.Args))
	}
	return g
}
