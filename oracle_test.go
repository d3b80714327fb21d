package hinge_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"math/big"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/hinge-relu/hinge"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/linearops"
	"github.com/hinge-relu/hinge/internal/exact/rat"
)

// This file is a slow, obvious oracle for functions of up to two inputs, and a maker of random sources.

// oracleModel is a function written out plainly. It asks sign for every decision, and returns its law, if it is defined.
type oracleModel func(sign func(linear.Form) int, x []linear.Form) (law linear.Form, ok bool)

// oracleFace is a polygon, segment or point, on whose relative interior a model has one law.
type oracleFace struct {
	corners [][]rat.Rat
	law     linear.Form
}

func (m oracleModel) near(x []rat.Rat) (linear.Form, bool) {
	return m(func(f linear.Form) int { return f.Eval(x).Sign() }, linear.Variables(2))
}

func (m oracleModel) at(x []rat.Rat) (rat.Rat, bool) {
	x = append(slices.Clone(x), rat.Zero, rat.Zero)
	law, ok := m.near(x)
	return law.Eval(x), ok
}

func oracleMix(a, b []rat.Rat, t rat.Rat) []rat.Rat {
	return []rat.Rat{a[0].Add(b[0].Sub(a[0]).Mul(t)), a[1].Add(b[1].Sub(a[1]).Mul(t))}
}

func oracleCrosses(f linear.Form, corners [][]rat.Rat) bool {
	has := func(sign int) bool {
		return slices.ContainsFunc(corners, func(x []rat.Rat) bool { return f.Eval(x).Sign() == sign })
	}
	return has(1) && has(-1)
}

// oracleClip returns the corners of the part of a polygon where f >= 0.
func oracleClip(corners [][]rat.Rat, f linear.Form) (kept [][]rat.Rat) {
	for i, a := range corners {
		b := corners[(i+1)%len(corners)]
		u, v := f.Eval(a), f.Eval(b)
		if u.Sign() >= 0 {
			kept = append(kept, a)
		}
		if u.Sign()*v.Sign() < 0 && (len(corners) > 2 || i == 0) {
			kept = append(kept, oracleMix(a, b, u.Div(u.Sub(v))))
		}
	}
	return kept
}

// cut cuts a polygon until no decision changes within a part, and then does the same to each part's border.
func (m oracleModel) cut(corners [][]rat.Rat) (faces []oracleFace) {
	centre := corners[0]
	for _, x := range corners[1:] {
		centre = oracleMix(centre, x, rat.New(1, 2))
	}
	var knife *linear.Form
	law, ok := m(func(f linear.Form) int {
		if knife == nil && oracleCrosses(f, corners) {
			knife = &f
		}
		return f.Eval(centre).Sign()
	}, linear.Variables(2))
	if knife != nil {
		return append(m.cut(oracleClip(corners, *knife)), m.cut(oracleClip(corners, knife.Neg()))...)
	}
	if ok {
		faces = append(faces, oracleFace{corners, law})
	}
	for i := 0; i < len(corners) && len(corners) > 1; i++ {
		faces = append(faces, m.cut([][]rat.Rat{corners[i], corners[(i+1)%len(corners)]}[:min(len(corners)-1, 2)])...)
	}
	return faces
}

// oracleFar is beyond every vertex of the random sources: a value that is still large there has no bound.
var oracleFar = rat.Int(1_000_000_000)

func (m oracleModel) faces(dim int) []oracleFace {
	lo, hi := oracleFar.Neg(), oracleFar
	return m.cut([][][]rat.Rat{{{{}, {}}}, {{lo, {}}, {hi, {}}}, {{lo, lo}, {hi, lo}, {hi, hi}, {lo, hi}}}[dim])
}

// oracleSup returns the least upper bound of sign times the laws, or nil if there is none.
func oracleSup(faces []oracleFace, signs ...int64) *big.Rat {
	top := oracleFar.Neg()
	for _, face := range faces {
		for _, x := range face.corners {
			for _, sign := range signs {
				top = rat.Max(top, face.law.Eval(x).Mul(rat.Int(sign)))
			}
		}
	}
	if rat.Int(100_000).Less(top) {
		return nil
	}
	return top.Big()
}

// within restricts a model to where rows are not negative.
func (m oracleModel) within(rows ...linear.Form) oracleModel {
	return func(sign func(linear.Form) int, x []linear.Form) (linear.Form, bool) {
		if slices.ContainsFunc(rows, func(row linear.Form) bool { return sign(row.Substitute(x)) < 0 }) {
			return linear.Form{}, false
		}
		return m(sign, x)
	}
}

func (m oracleModel) after(affine ...linear.Form) oracleModel {
	return func(sign func(linear.Form) int, x []linear.Form) (linear.Form, bool) {
		return m(sign, linear.SubstituteAll(affine, x))
	}
}

func (m oracleModel) minus(other oracleModel) oracleModel {
	return func(sign func(linear.Form) int, x []linear.Form) (linear.Form, bool) {
		a, ok := m(sign, x)
		if !ok {
			return a, false
		}
		b, ok := other(sign, x)
		return a.Sub(b), ok
	}
}

// oracleSource is a file and what it means.
type oracleSource struct {
	path, text string
	options    hinge.ReadOptions
	model      oracleModel
	own        []linear.Form // the domain of a table or grid, which --domain replaces
	ragged     bool          // it may jump, and its domain need not be convex
}

func (s oracleSource) String() string { return fmt.Sprintf("%s %+v\n%s\n", s.path, s.options, s.text) }

func (s oracleSource) open(t *testing.T) (*hinge.Func, error) {
	return hinge.Open(t.Context(), hinge.Source{Path: s.path, Reader: strings.NewReader(s.text), Options: s.options})
}

type oracleMaker struct{ *rand.Rand }

func (r oracleMaker) number(most int) rat.Rat { return rat.Int(int64(r.IntN(2*most+1) - most)) }

func (r oracleMaker) form(dim int) linear.Form {
	coefs := make([]rat.Rat, dim)
	for k := range coefs {
		coefs[k] = r.number(2)
	}
	return linear.FromDense(coefs, r.number(2))
}

func (r oracleMaker) forms(n, dim int) (forms []linear.Form) {
	for range n {
		forms = append(forms, r.form(dim))
	}
	return forms
}

func oracleAffine(f linear.Form) oracleModel {
	return func(_ func(linear.Form) int, x []linear.Form) (linear.Form, bool) { return f.Substitute(x), true }
}

func (r oracleMaker) expression(dim, depth int, conditional bool) (string, oracleModel) {
	if depth == 0 || r.IntN(6) == 0 {
		f := r.form(dim)
		return "(" + linearops.Text(f, func(v int) string {
			return fmt.Sprint("x", v+1)
		}, rat.Rat.String) + ")", oracleAffine(f)
	}
	a, left := r.expression(dim, depth-1, conditional)
	b, right := r.expression(dim, depth-1, false)
	op := r.IntN(3)
	spellings := [][]string{
		{"max(A, B)", "(if A > B then A else B)", "(if A == B then 2 A - B else if A < B then B else A)"},
		{"min(A, B)", "(if A <= B then A else B)", "(if A <= B and A >= B then 3 B - 2 A else if not A > B then A else B)"},
		{"(A - B)", "(if x1 < 1 or x1 > 1 then A - B else A - B + 7 (x1 - 1))"},
	}[op]
	if !conditional || dim == 0 {
		spellings = spellings[:1]
	}
	return strings.NewReplacer("A", a, "B", b).Replace(spellings[r.IntN(len(spellings))]), func(sign func(linear.Form) int, x []linear.Form) (linear.Form, bool) {
		u, _ := left(sign, x)
		v, _ := right(sign, x)
		if op == 2 {
			return u.Sub(v), true
		} else if sign(u.Sub(v)) == 1-2*op {
			return u, true
		}
		return v, true
	}
}

func oracleNames(dim int) []string { return []string{"x1", "x2", "x3"}[:dim] }

func (r oracleMaker) formula(dim int, conditional bool) oracleSource {
	text, model := r.expression(dim, 1+r.IntN(2), conditional)
	return oracleSource{path: "f.pwl", text: "f(" + strings.Join(oracleNames(dim), ", ") + ") = " + text, model: model}
}

// grid makes a grid, or for one input a table.
func (r oracleMaker) grid(dim int) oracleSource {
	s := oracleSource{path: "f.csv", text: strings.Join(oracleNames(dim), ",") + ",y\n", options: hinge.ReadOptions{X: oracleNames(dim), Y: []string{"y"}}}
	const side = 3
	axes, values, strides := make([][]rat.Rat, dim), []rat.Rat{}, []int{1, side, side * side, side * side * side}
	for k := range axes {
		axes[k] = []rat.Rat{rat.Int(int64(-1 - r.IntN(2))), rat.New(int64(r.IntN(2)), 2), rat.Int(int64(1 + r.IntN(2)))}
		s.own = append(s.own, linear.Variable(k).Shift(axes[k][0].Neg()), linear.Variable(k).Neg().Shift(axes[k][side-1]))
	}
	for node := range strides[dim] {
		for k := range axes {
			s.text += axes[k][node/strides[k]%side].String() + ","
		}
		values = append(values, r.number(2))
		s.text += values[node].String() + "\n"
	}
	holds := dim > 1 || r.IntN(2) == 0
	if holds {
		s.options.Outside = "hold"
	}
	s.model = func(sign func(linear.Form) int, x []linear.Form) (linear.Form, bool) {
		node, fractions, order := 0, make([]linear.Form, dim), []int{0, 1, 2}[:dim]
		for k, axis := range axes {
			i := (1 + sign(x[k].Shift(axis[1].Neg()))) / 2
			node, fractions[k] = node+i*strides[k], x[k].Shift(axis[i].Neg()).Scale(axis[i+1].Sub(axis[i]).Inv())
			if holds && sign(fractions[k]) < 0 {
				fractions[k] = linear.Form{}
			} else if holds && sign(fractions[k].Shift(rat.Int(-1))) > 0 {
				fractions[k] = linear.Constant(rat.One)
			}
		}
		slices.SortFunc(order, func(j, k int) int { return sign(fractions[k].Sub(fractions[j])) })
		law := linear.Constant(values[node])
		for _, k := range order {
			law, node = law.AddScaled(values[node+strides[k]].Sub(values[node]), fractions[k]), node+strides[k]
		}
		return law, true
	}
	return s
}

// oracleMatrix returns the coefficients of forms times a sign, and their constants.
func oracleMatrix(forms []linear.Form, dim int, sign int64) (a [][]string, b []string) {
	a, b = [][]string{}, []string{}
	for _, f := range forms {
		row := []string{}
		for _, c := range f.Scale(rat.Int(sign)).Dense(dim) {
			row = append(row, c.String())
		}
		a, b = append(a, row), append(b, f.Const.String())
	}
	return a, b
}

func oracleJSON(document map[string]any) string {
	text, _ := json.Marshal(document)
	return string(text)
}

func (r oracleMaker) network(dim int) oracleSource {
	layers, widths := [][]linear.Form{}, []int{dim}
	for l := r.IntN(3); l >= 0; l-- {
		widths = append(widths, min(l, 1)*r.IntN(3)+1)
		layers = append(layers, r.forms(widths[len(widths)-1], widths[len(widths)-2]))
	}
	triples := func(forms ...linear.Form) (all [][]any) {
		all = [][]any{}
		for i, f := range forms {
			for _, t := range f.Terms {
				all = append(all, []any{i, t.Var, t.Coef.String()})
			}
		}
		return all
	}
	var written []map[string]any
	for l, layer := range layers {
		_, bias := oracleMatrix(layer, widths[l], 1)
		written = append(written, map[string]any{"weights": triples(layer...), "bias": bias})
	}
	document := map[string]any{"hinge": "network", "version": 1, "inputs": oracleNames(dim), "outputs": []string{"y"}, "layers": written}
	var skip linear.Form
	var domain []linear.Form
	if r.IntN(3) == 0 {
		skip = r.form(dim).Linear()
		document["skip"] = triples(skip)
	}
	if r.IntN(3) == 0 {
		domain = r.shape(dim)
		a, b := oracleMatrix(domain, dim, -1)
		document["domain"] = map[string]any{"A": a, "b": b}
	}
	return oracleSource{path: "f.json", text: oracleJSON(document), model: oracleModel(func(sign func(linear.Form) int, x []linear.Form) (linear.Form, bool) {
		values := linear.SubstituteAll(layers[0], x)
		for _, layer := range layers[1:] {
			for i, u := range values {
				if sign(u) <= 0 {
					values[i] = linear.Form{}
				}
			}
			values = linear.SubstituteAll(layer, values)
		}
		return values[0].Add(skip.Substitute(x)), true
	}).within(domain...)}
}

// shape makes a polyhedron that may be unbounded, flat or empty.
func (r oracleMaker) shape(dim int) []linear.Form {
	rows := r.forms(1+r.IntN(3), dim)
	if r.IntN(4) == 0 {
		rows = append(rows, rows[0].Neg())
	}
	return rows
}

func oracleRegions(dim int, shapes [][]linear.Form, laws []linear.Form) oracleSource {
	var regions []map[string]any
	for i, rows := range shapes {
		a, b := oracleMatrix(rows, dim, -1)
		f, g := oracleMatrix(laws[i:i+1], dim, 1)
		regions = append(regions, map[string]any{"A": a, "b": b, "F": f, "g": g})
	}
	return oracleSource{path: "f.json", text: oracleJSON(map[string]any{"regions": regions}), ragged: true, model: func(sign func(linear.Form) int, x []linear.Form) (linear.Form, bool) {
		for i, rows := range shapes {
			if law, ok := oracleAffine(laws[i]).within(rows...)(sign, x); ok {
				return law, true
			}
		}
		return linear.Form{}, false
	}}
}

// scattered makes regions that overlap and jump.
func (r oracleMaker) scattered(dim int) oracleSource {
	shapes, laws := make([][]linear.Form, 1+r.IntN(4)), r.forms(4, dim)
	for i := range shapes {
		if shapes[i] = r.shape(dim); r.IntN(2) == 0 {
			laws[i] = linear.Constant(laws[i].Const)
		}
	}
	return oracleRegions(dim, shapes, laws)
}

// tiled writes a continuous model as regions, and with holes leaves some out.
func (r oracleMaker) tiled(dim int, m oracleModel, holes bool) oracleSource {
	var shapes [][]linear.Form
	var laws []linear.Form
	for _, face := range m.faces(dim) {
		if min(len(face.corners)-1, 2) < dim || holes && len(shapes) > 0 && r.IntN(3) == 0 {
			continue
		}
		var rows []linear.Form
		m(func(f linear.Form) int {
			sign := 0
			for _, x := range face.corners {
				sign += f.Eval(x).Sign()
			}
			rows = append(rows, f.Scale(rat.Int(int64(min(max(sign, -1), 1)))))
			return min(max(sign, -1), 1)
		}, linear.Variables(2))
		shapes, laws = append(shapes, rows), append(laws, face.law)
	}
	if shapes == nil {
		return r.scattered(dim)
	}
	s := oracleRegions(dim, shapes, laws)
	s.ragged = holes
	return s
}

// source makes a source of any kind with dim inputs, perhaps by cutting down one with more.
func (r oracleMaker) source(dim int) (s oracleSource) {
	whole := max(dim, 1)
	if r.IntN(4) == 0 {
		whole = dim + 1
	}
	switch kind := r.IntN(7); {
	case kind < 2:
		s = r.formula(whole, kind == 1)
	case kind == 2:
		s = r.grid(whole)
	case kind == 3:
		s = r.scattered(whole)
	case kind == 4 && whole < 3:
		s = r.tiled(whole, r.formula(whole, false).model, r.IntN(2) == 0)
	default:
		s = r.network(whole)
	}
	affine := linear.Variables(dim)
	switch p, q := []rat.Rat{r.number(1), r.number(1)}, []rat.Rat{r.number(3), r.number(3)}; {
	case whole == dim:
	case dim == 1 && r.IntN(2) == 0:
		s.options.Along = fmt.Sprintf("%s,%s:%s,%s", p[0], p[1], q[0], q[1])
		affine = []linear.Form{linear.Variable(0).Scale(q[0].Sub(p[0])).Shift(p[0]), linear.Variable(0).Scale(q[1].Sub(p[1])).Shift(p[1])}
	default:
		k := r.IntN(whole)
		s.options.Fix, affine = []string{fmt.Sprintf("%d=%s", k+1, p[0])}, slices.Insert(affine, k, linear.Constant(p[0]))
	}
	if s.model, s.own = s.model.after(affine...), linear.SubstituteAll(s.own, affine); s.options.Along != "" {
		s.model = s.model.within(linear.Variable(0), linear.Variable(0).Neg().Shift(rat.One))
	}
	return s
}

// confine gives sources a common --domain, or none: bounded, half-bounded or flat.
func (r oracleMaker) confine(dim int, sources ...*oracleSource) {
	var sides []string
	var rows []linear.Form
	for k, none := 0, r.IntN(3) == 0; k < dim && !none; k++ {
		lo := rat.Int(int64(-r.IntN(4)))
		hi, ends := lo.Add(rat.Int(int64(r.IntN(7)))), [2]string{}
		if r.IntN(6) > 0 {
			ends[0], rows = lo.String(), append(rows, linear.Variable(k).Shift(lo.Neg()))
		}
		if r.IntN(6) > 0 {
			ends[1], rows = hi.String(), append(rows, linear.Variable(k).Neg().Shift(hi))
		}
		sides = append(sides, ends[0]+":"+ends[1])
	}
	for _, s := range sources {
		if s.options.Domain, s.model = strings.Join(sides, ","), s.model.within(rows...); sides == nil {
			s.model = s.model.within(s.own...)
		}
	}
}

// oracleRun calls a test with a maker and a number of inputs for each seed.
func oracleRun(t *testing.T, seeds int, test func(t *testing.T, r oracleMaker, dim int)) {
	for seed := range seeds * *oracleEffort {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			test(t, oracleMaker{rand.New(rand.NewPCG(uint64(seed), 1))}, [...]int{2, 1, 2, 2, 1, 2, 2, 1, 2, 0}[seed%10])
		})
	}
}

var oracleEffort = flag.Int("oracle.effort", 1, "multiply the seeds of the tests against the oracle")

func oraclePoint(x []*big.Rat) (own []rat.Rat) {
	for _, v := range x {
		own = append(own, rat.FromBig(v))
	}
	return own
}

// oracleEscapes reports whether a model is defined far along a ray, and returns its value there.
func oracleEscapes(m oracleModel, point, ray []*big.Rat) (rat.Rat, bool) {
	x := oraclePoint(point)
	for k, step := range oraclePoint(ray) {
		x[k] = x[k].Add(step.Mul(oracleFar).Mul(oracleFar))
	}
	y, ok := m.at(x)
	return y, ok && oracleFar.Less(y.Abs())
}
