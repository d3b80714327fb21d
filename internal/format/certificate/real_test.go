package certificate_test

import (
	"math/big"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hinge-relu/hinge"
	"github.com/hinge-relu/hinge/internal/check"
	"github.com/hinge-relu/hinge/internal/testfiles"
)

// recipe says how hinge comes to write a certificate. A source is a file in testdata/sources, or else a formula.
type recipe struct {
	name    string
	source  string
	other   string // what it is verified against; without one it is compiled
	claim   string // what is proved of it instead
	flags   string // for reading, as key=value ...
	options hinge.CompileOptions
	tol     *big.Rat
}

func within(e int64) hinge.CompileOptions { return hinge.CompileOptions{MaxError: big.NewRat(e, 1)} }

func depth(layers int) hinge.CompileOptions { return hinge.CompileOptions{Depth: layers} }

// fitted asks for an error of so many hundredths.
func fitted(hundredths int64, side hinge.Side) hinge.CompileOptions {
	return hinge.CompileOptions{MaxError: big.NewRat(hundredths, 100), Fit: hinge.Fit{Side: side}}
}

const (
	gridColumns = "x=a x=b y=y "
	manyInputs  = "a + b + c + d + e + g + h + i + j + k + l + m + n + o + p + q + r + s + t + u + v + w + x + y"
	deepLattice = "max(min(x, y), min(1 - x, max(x - y, min(y + 1, 2x))))"
)

// withSum replaces S by a sum of so many inputs that the checker needs lemmas.
func withSum(formula string) string {
	return strings.ReplaceAll(formula, "S", "a + b + c + d + e + f + g + h + i")
}

// recipes has every kind of source and every construction.
var recipes = []recipe{
	{name: "table", source: "table.csv"},
	{name: "held table", source: "two.csv", flags: "x=1 y=2 y=3 outside=hold"},
	{name: "skip", source: "table.csv", options: hinge.CompileOptions{SkipConnection: true}},
	{name: "thinned", source: "table.csv", options: hinge.CompileOptions{MaxError: big.NewRat(1, 5)}},
	{name: "zigzags", source: "long.csv", options: depth(2)},
	{name: "ramps", source: "long.csv", options: hinge.CompileOptions{PreferAccuracy: true}},
	{name: "pruned", source: "network.json", flags: "domain=0.6:1,0:0.4", options: hinge.CompileOptions{Prune: true}},
	{name: "affine", source: "2x - y + 1"},
	{name: "constant", source: "x + y", flags: "fix=x=1 fix=y=2"},
	{name: "curve", source: "abs(abs(x) - 1)"},
	{name: "tree", source: "max(x, y, z)"},
	{name: "tree on a box", source: "max(x, y, 1, x + y - 5, max(x - y, 0))", flags: "domain=-1:2"},
	{name: "max of 5", source: "max(a, b, c, d, e)", options: depth(2)},
	{name: "min of 6", source: "min(a, b, c, d, e, f)", options: depth(2)},
	{name: "blocks", source: "max(a, b, c, d, e, f, g, h, i, j)", options: depth(3)},
	{name: "one layer", source: "max(x + y, x - y, y - x, -x - y)", options: depth(1)},
	{name: "one layer on a box", source: "max(x, y, 0)", flags: "domain=0:1,-1:1", options: depth(1)},
	{name: "one layer on a plane", source: "max(x, y, z)", flags: "domain=0:1,0:1,0:0", options: depth(1)},
	{name: "minima", source: deepLattice, options: depth(2)},
	{name: "minima on a box", source: deepLattice, flags: "domain=0:1", options: depth(2)},
	{name: "flattened", source: "abs(abs(abs(x) - y) - x) + abs(z)", options: depth(2)},
	{name: "choice", source: "if x > y then x else y"},
	{name: "branches", source: "if x > 0 then (if y > 0 then min(x, y) else 0) else 0"},
	{name: "terms", source: "(if x > 0 then (if y > 0 then min(x, y) else 0) else 0) + abs(z)"},
	{name: "grid", source: "grid.csv", flags: gridColumns},
	{name: "cropped grid", source: "grid.csv", flags: gridColumns + "domain=1:2,0:1", options: depth(3)},
	{name: "shallow grid", source: "grid.csv", flags: gridColumns + "domain=0:3,0:2", options: depth(2)},
	{name: "cube", source: "cube.csv", flags: gridColumns + "x=c"},
	{name: "sliced cube", source: "cube.csv", flags: gridColumns + "x=c fix=c=0.5"},
	{name: "mesh", source: "points.csv", flags: "scattered=true"},
	{name: "cropped mesh", source: "points.csv", flags: "scattered=true domain=0:1,0:3"},
	{name: "mesh in space", source: "space.csv", flags: gridColumns + "x=c scattered=true"},
	{name: "sliced mesh", source: "space.csv", flags: gridColumns + "x=c scattered=true fix=c=0"},
	{name: "same mesh", source: "points.csv", other: "points.csv", flags: "scattered=true"},
	{name: "property of a mesh", source: "points.csv", flags: "scattered=true", claim: "y <= 9"},
	{name: "thinned grid", source: "grid.csv", flags: gridColumns, options: within(2)},
	{name: "bilinear", source: "grid.csv", flags: gridColumns + "between=multilinear", options: within(1)},
	{name: "thinned slice", source: "cube.csv", flags: gridColumns + "x=c fix=c=0.5", options: within(1)},
	{name: "trilinear", source: "cube.csv", flags: gridColumns + "x=c between=multilinear", options: within(1)},
	{name: "warped grid", source: "warped.pwl"},
	{name: "regions on a line", source: "line.json"},
	{name: "jump", source: "jump.json", flags: "data-tol=0.5"},
	{name: "saturated", source: "saturated.json"},
	{name: "lattice", source: "corner.json"},
	{name: "rounded", source: "rounded.json"},
	{name: "dual", source: "dual.json"},
	{name: "slanted", source: "slanted.json"},
	{name: "tents", source: "islands.json"},
	{name: "overlap", source: "overlap.json"},
	{name: "calls", source: "calls.pwl", flags: "domain=0:2"},
	{name: "call in a condition", source: "condition.pwl", flags: "domain=0:2"},
	{name: "two calls", source: "calls2.pwl", flags: "domain=0:0.5"},
	{name: "converted", source: "network.json"},
	{name: "shallower", source: "network.json", flags: "domain=-1:1", options: depth(hinge.LeastDepth)},
	{name: "root", source: "sqrt(x)", flags: "domain=0:1", options: fitted(10, hinge.Above)},
	{name: "table from below", source: "table.csv", options: fitted(40, hinge.Below)},
	{name: "every curve", source: "exp(x) + log(x) + cos(3x) + atan(x) + tanh(x) + erf(x) + 1/x", flags: "domain=0.5:2",
		options: fitted(10, "")},
	{name: "kinks", source: "max(abs(sin(x)), x^3/9) + (if x > 1 then log(x) else 0)", flags: "domain=-1:2",
		options: fitted(10, "")},
	{name: "product", source: "x*sin(y)", flags: "domain=1:4,0:3", options: fitted(30, "")},
	{name: "nested", source: "tanh(max(x*y, x - y)) + exp(x)", flags: "domain=-1:1", options: fitted(50, hinge.Below)},
	{name: "table and curve", source: "table.csv", other: "sin(x)", tol: big.NewRat(5, 1)},
	{name: "curve and circuit", source: "x*y", other: "max(x + y - 1, 0)", flags: "domain=0:1", tol: big.NewRat(1, 2)},
	{name: "same", source: "network.json", other: "network.json"},
	{name: "normal", source: "max(x, y)", other: "(x + y + abs(x - y))/2"},
	{name: "regrouped", source: "max(x, max(y, z))", other: "max(max(x, y), z)"},
	{name: "knots", source: "table.csv", other: "2", tol: big.NewRat(3, 1)},
	{name: "gates", source: "max(x, min(y, z))", other: "min(max(x, y), max(x, z))"},
	{name: "choices", source: "if x >= 0 then min(x, abs(y)) else 0", other: "min(relu(x), abs(y))"},
	{name: "twins", source: "network.json", other: "nearby.json", flags: "domain=-1:1", tol: big.NewRat(1, 50)},
	{name: "far", source: "network.json", other: "x - y", flags: "domain=-1:1", tol: big.NewRat(6, 1)},
	{name: "two partitions", source: "corner.json", other: "rounded.json", tol: big.NewRat(1, 1000)},
	{name: "hidden", source: "overlap.json", other: "min(x1, 2) + x2"},
	{name: "grid and circuit", source: "grid.csv", other: "max(a, b)", flags: gridColumns, tol: big.NewRat(14, 1)},
	{name: "table and regions", source: "line.json", other: "table.csv", tol: big.NewRat(3, 1)},
	{name: "caller", source: "0", other: "calls.pwl", flags: "domain=0:2", tol: big.NewRat(30, 1)},
	{name: "lemmas", source: withSum("max(S, min(a, b))"), other: withSum("min(max(S, a), max(S, b))")},
	{name: "boxes", source: "network.json", flags: "domain=-1:1", claim: "y1 <= 1.6 and y1 >= -3.1"},
	{name: "groups", source: "abs(x) - abs(x - y)", flags: "domain=-1:1",
		claim: "f <= 1.1 and (x < y or y < 0 or f > -0.1)"},
	{name: "tie", source: "relu(x) + relu(y - x)", flags: "domain=-1:1", claim: "f >= 0 and f >= y"},
	{name: "unbounded", source: "max(x, y, 0) - min(x, y)", claim: "f >= abs(x - y)"},
	{name: "many inputs", source: strings.ReplaceAll("relu(S) - relu(S - 0.1 a)", "S", manyInputs), flags: "domain=-1:1",
		claim: "abs(f) <= 0.11"},
	{name: "property of a table", source: "table.csv", claim: "abs(y) <= 100"},
	{name: "property of regions", source: "overlap.json", claim: "y1 < 5"},
	{name: "property of a grid", source: "grid.csv", flags: gridColumns, claim: "y < 100"},
	{name: "property of a choice", source: "if x > 0 then x else 0", claim: "y >= 0"},
	{name: "property of calls", source: "calls.pwl", flags: "domain=0:2", claim: "abs(f) <= 30"},
}

func (r recipe) open(t testing.TB, name string) *hinge.Func {
	t.Helper()
	source := hinge.Source{Path: filepath.Join("testdata", "sources", name)}
	if _, err := os.Stat(source.Path); err != nil {
		source = hinge.Source{Formula: name}
	}
	for flag := range strings.FieldsSeq(r.flags) {
		key, value, _ := strings.Cut(flag, "=")
		if source.Formula != "" && (key == "x" || key == "y") {
			continue
		}
		if err := source.Options.Set(key, value); err != nil {
			t.Fatal(err)
		}
	}
	f, err := hinge.Open(t.Context(), source)
	if err != nil {
		t.Fatalf("%s: %v", r.name, err)
	}
	return f
}

// text returns the certificate as hinge writes it.
func (r recipe) text(t testing.TB) string {
	t.Helper()
	var proved *hinge.Certificate
	switch {
	case r.claim != "":
		o, err := hinge.Prove(t.Context(), r.open(t, r.source), hinge.Property{Claim: r.claim},
			hinge.ProveOptions{Certify: true})
		if err != nil || o.Certificate == nil {
			t.Fatalf("%s: %v, %v", r.name, o, err)
		}
		proved = o.Certificate
	case r.other == "":
		n, err := hinge.Compile(t.Context(), r.open(t, r.source), r.options)
		if err != nil {
			t.Fatalf("%s: %v", r.name, err)
		}
		proved = n.Certificate()
	default:
		options := hinge.VerifyOptions{Tolerance: r.tol, Certify: true}
		c, err := hinge.Verify(t.Context(), r.open(t, r.source), r.open(t, r.other), options)
		if err != nil || c.Certificate == nil {
			t.Fatalf("%s: %v, %v", r.name, c, err)
		}
		proved = c.Certificate
	}
	var text strings.Builder
	if err := proved.Write(&text); err != nil {
		t.Fatalf("%s: %v", r.name, err)
	}
	return text.String()
}

// narrowing has what hinge seldom writes: a step that only narrows the domain, and a leaf that is empty.
const narrowing = `{"hinge":"certificate","version":1,"functions":[
{"inputs":["x","y"],"outputs":["f"],"domain":{"A":[["-1","1"],["0","-1"]],"b":["0","0"]},
 "circuit":{"inputs":2,"gates":[["max",[],[0,"1"]]],"outputs":[[2,"1"]]}},
{"inputs":["x","y"],"outputs":["f"],"circuit":{"inputs":2,"outputs":[[0,"1"]]}}],
"claim":{"bound":"0"},
"steps":[{"rule":"narrow","rows":[[0,"1"]],"tree":[{"case":"plane","plane":[0,"1"],"parts":[0,1]},"laws","empty"]},
{"rule":"rewrite","edits":[{"gate":0,"drops":[{"argument":0,"average":[1,"1"]}]}]}]}`

// floored has what hinge writes only for large networks: a curve with a floor.
const floored = `{"hinge":"certificate","version":1,"functions":[
{"inputs":["x"],"outputs":["y"],"domain":{"A":[["-1"],["1"]],"b":["0","1"]},
 "circuit":{"inputs":1,"gates":[["sin",[0,"1"]]],"outputs":[[1,"1"]]}},
{"inputs":["x"],"outputs":["y"],"circuit":{"inputs":1,"gates":[["max",[],[0,"1","1"]]],"outputs":[[1,"1","-1"]]}}],
"claim":{"bound":"1/4"},
"steps":[{"rule":"smooth","outer":{"inputs":1,"gates":[["call",0,0,[0,"1"]]],"outputs":[[1,"1"]]},"divisions":[1],
"curves":[{"bound":"1/5","floor":"-1","function":{"inputs":1,"gates":[["sin",[0,"1"]]],"outputs":[[1,"1"]]},
 "spline":{"x":["0"],"y":["0"],"slopes":["1","1"]},"points":["1/2"]}]}]}`

// manualExample returns a block of JSON in the manual, counting from 1.
func manualExample(t testing.TB, n int) string {
	t.Helper()
	page, err := os.ReadFile(filepath.Join(testfiles.Root(), "docs", "certificates.md"))
	if err != nil {
		t.Fatal(err)
	}
	example, _, _ := strings.Cut(strings.Split(string(page), "```json")[n], "```")
	return example
}

// proofs returns valid certificates by name.
func proofs(t testing.TB) map[string]string {
	t.Helper()
	texts := map[string]string{
		"manual":            manualExample(t, 1),
		"manual's property": manualExample(t, 2),
		"manual's curve":    manualExample(t, 3),
		"floor":             sealed(t, object(t, floored)),
		"narrowing":         sealed(t, object(t, narrowing)),
	}
	for _, r := range recipes {
		texts[r.name] = r.text(t)
	}
	return texts
}

func TestRealCertificates(t *testing.T) {
	var all strings.Builder
	for name, text := range proofs(t) {
		file := read(t, text)
		if _, err := check.Replay(t.Context(), file.Certificate); err != nil || !file.Intact {
			t.Errorf("%s: intact is %v, and the checker says %v", name, file.Intact, err)
		}
		all.WriteString(compact(t, object(t, written(t, file.Certificate))))
	}
	// The other tests count on these certificates to have everything that the format has.
	for word := range strings.FieldsSeq(`
		"property" "compose" "prune" "on" "off" "refute" "refuted" "branch":"neuron" "branch":"cases" "refutations" "exact" ">"
		"splines" "grid" "regions": "layers" "skip" "choice" "call"
		"same" "knots" "normal" "neurons" "difference" "hats" "rewrite" "sum" "calls" "minima" "narrow" "cases"
		"plans" "blocks" "active" "relays" "extremum" "drops" "merges" "inputs":[[ "relations" "multipliers"
		"plane" "case":"gate" "case":"regions" "empty" "hidden" "laws", "lattice"
		"rows" "dual":[true "twins" "blends" "lemmas" "side"
		"smooth" "outer" "divisions" "products" "points" "floor" "shift" "above" "below"
		"product" "power" "exp" "log" "sin" "cos" "atan" "tanh" "erf"`) {
		if !strings.Contains(all.String(), word) {
			t.Errorf("no certificate has %s; add a recipe that does", word)
		}
	}
}

func TestCheckStatesTheSideAndMatchesASmoothSource(t *testing.T) {
	for side, words := range map[hinge.Side]string{
		hinge.Above: "of a formula and never below it, on x in [1, 4]",
		hinge.Below: "of a formula and never above it, on x in [1, 4]",
		"":          "of a formula, on x in [1, 4]",
	} {
		r := recipe{source: "x*sin(y)", flags: "domain=1:4,0:3", options: fitted(50, side)}
		text := r.text(t)
		for formula, want := range map[string]hinge.Verdict{r.source: hinge.Valid, "x*cos(y)": hinge.Invalid} {
			j, err := hinge.Check(t.Context(), hinge.Source{Reader: strings.NewReader(text)}, r.open(t, formula))
			if err != nil || j.Verdict != want || !strings.Contains(j.Claim, words) {
				t.Errorf("for %s and the side %q, Check says %v, %v", formula, side, j, err)
			}
		}
	}
}
