package exactjson

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/linearops"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/exact/ratops"
	"github.com/hinge-relu/hinge/internal/fault"
	"github.com/hinge-relu/hinge/internal/format/exactjson/samples"
	"github.com/hinge-relu/hinge/internal/function/network"
	"github.com/hinge-relu/hinge/internal/function/partition"
	"github.com/hinge-relu/hinge/internal/testfiles"
)

const (
	rampText = `{"hinge": "network", "version": 1, "inputs": ["x"], "outputs": ["y"],
 "layers": [{"weights": [[0, 0, "1"], [1, 0, "1"]], "bias": ["1", "-2"]},
            {"weights": [[0, 1, "-2/3"], [0, 0, "2/3"]], "bias": ["0"]}]}`
	absText = `{"hinge": "regions", "version": 1, "inputs": ["x"], "outputs": ["u"],
 "regions": [{"A": [[1]], "b": [0], "F": [[-1]], "g": [0]},
             {"A": [[-1]], "b": [0], "F": [[1]], "g": [0]}]}`
)

func read(t testing.TB, text string) *Document {
	t.Helper()
	doc, err := Read(text)
	if err != nil {
		t.Fatalf("%.300s: %v", text, err)
	}
	return doc
}

func write(t testing.TB, doc *Document) string {
	t.Helper()
	var text strings.Builder
	var err error
	if r := doc.Regions; r == nil {
		err = WriteNetwork(&text, doc.Network, doc.Hint)
	} else {
		w := NewRegionsWriter(&text, r.Inputs, r.Outputs)
		for _, region := range r.Regions {
			if err := w.Add(region); err != nil {
				t.Fatal(err)
			}
		}
		err = w.Close()
	}
	if err != nil {
		t.Fatal(err)
	}
	return text.String()
}

func same(a, b []linear.Form) bool { return slices.EqualFunc(a, b, linear.Form.Equal) }

func TestNetwork(t *testing.T) {
	if y := read(t, rampText).Network.Eval([]rat.Rat{rat.Int(5)}); fmt.Sprint(y) != "[2]" {
		t.Errorf("got %v", y)
	}
	long := samples.Random(1, 1, 2, 1)
	long.Last()[0].Const = ratops.Pow(rat.New(7, 3), 9000)
	for _, n := range append(samples.Networks(), long) {
		text := write(t, &Document{Network: n, Hint: `--depth "2"`})
		var keys map[string]json.RawMessage
		if err := json.Unmarshal([]byte(text), &keys); err != nil {
			t.Fatal(err)
		}
		sorted, _ := json.MarshalIndent(keys, "", "\t") // as a JSON tool would save it again
		for _, doc := range []*Document{read(t, text), read(t, string(sorted))} {
			got := doc.Network
			if !slices.EqualFunc(got.Layers, n.Layers, func(a, b network.Layer) bool { return same(a, b) }) ||
				!same(got.Skip, n.Skip) || !same(got.Domain.Rows, n.Domain.Rows) || got.Domain.Dim != n.Domain.Dim ||
				!slices.Equal(got.Inputs, n.Inputs) || !slices.Equal(got.Outputs, n.Outputs) || doc.Hint != `--depth "2"` {
				t.Errorf("came back changed:\n%.2000s", text)
			}
		}
	}
}

func describe(r *Regions) string {
	text := func(forms []linear.Form) (parts []string) {
		for _, f := range forms {
			parts = append(parts, linearops.Text(f, func(v int) string { return r.Inputs[v] }, rat.Rat.String))
		}
		return parts
	}
	s := fmt.Sprint(r.Outputs)
	for _, region := range r.Regions {
		s += fmt.Sprintf(" %q if %q", text(region.Laws), text(region.Shape.Rows))
	}
	return s
}

func TestRegions(t *testing.T) {
	for text, want := range map[string]string{
		absText: `[u] ["-x"] if ["-x"] ["x"] if ["x"]`,
		`{"regions": {"A": [1, 2], "b": 0.1, "F": [3, 4], "g": "2/3"}}`:                      `[y1] ["3 x1 + 4 x2 + 2/3"] if ["-x1 - 2 x2 + 1/10"]`,
		`{"regions": [{"A": [1, -1], "b": [[1], [2]], "F": [3, 4], "g": [[5], [6]]}]}`:       `[y1 y2] ["3 x1 + 5" "4 x1 + 6"] if ["-x1 + 1" "x1 + 2"]`,
		`{"inputs": "t", "regions": [{"A": 1, "b": " −1 ", "F": 1E-2, "g": -0.0, "id": 7}]}`: `[y1] ["1/100 t"] if ["-t - 1"]`,
		`[{"A": [], "b": [], "F": [[1]], "g": [0]}, {"A": [[]], "b": null, "F": 2, "g": 0}]`: `[y1] ["x1"] if [] ["2 x1"] if []`,
		`[{"A": [], "b": [], "Ae": [1, 1], "be": 1, "F": [1, 0], "g": 0}]`:                   `[y1] ["x1"] if ["-x1 - x2 + 1" "x1 + x2 - 1"]`,
		`{"inputs": [], "regions": [{"A": [], "b": [], "F": [[]], "g": [3]}]}`:               `[y1] ["3"] if []`,
	} {
		doc := read(t, text)
		if got, again := describe(doc.Regions), describe(read(t, write(t, doc)).Regions); got != want || again != want {
			t.Errorf("%s:\ngot  %s\nthen %s\nwant %s", text, got, again, want)
		}
	}
}

func TestPublicFiles(t *testing.T) {
	for name, want := range map[string]int{"pit": 2, "ppopt_double_integrator": 2, "triple_integrator": 3, "two_masses": 4} {
		text := string(testfiles.Read(t, "cases/controllers/"+name+".json"))
		if r := read(t, text).Regions; len(r.Inputs) != want || len(r.Regions) != strings.Count(text, `"F"`) {
			t.Errorf("%s: %d inputs, %d regions", name, len(r.Inputs), len(r.Regions))
		}
	}
	spike := read(t, string(testfiles.Read(t, "cases/networks/thin_spike.json"))).Network
	if y := spike.Eval([]rat.Rat{rat.New(1, 2), rat.Zero}); !y[0].IsOne() {
		t.Errorf("the spike has height %v", y)
	}
}

// mistakes maps bad files to a part of their message.
func mistakes() map[string]string {
	ramp := func(old, now string) string { return strings.Replace(rampText, old, now, 1) }
	abs := func(old, now string) string { return strings.Replace(absText, old, now, 1) }
	return map[string]string{
		" \n":                        "empty",
		"3":                          "expected an object",
		"[1]":                        "expected a region",
		`{"nodes": []}`:              "neither",
		`{"regions": []}`:            "list of regions is empty",
		rampText[:90]:                "cut short",
		rampText + "{}":              "after top-level value",
		strings.Repeat("[", 100_000): "1000 levels",
		`[{"A": [], "b": [], "F": 1, "g": ` + strings.Repeat("1", 1001) + "}]": "1000 significant digits",
		`[{"A": [1, 2, 3, 4], "b": [1, 2], "F": [1, 2], "g": 0}]`:              "by rows or by columns",
		`[{"A": [[1, 2], [3]], "b": [1, 2], "F": [1, 2], "g": 0}]`:             "row 2 differs",
		ramp(`: 1`, `: 2`):                   "newer hinge",
		ramp(`"network"`, `"spline"`):        `must be "network" or "regions"`,
		ramp(`[1, 0,`, `[2, 0,`):             "line 2, column 40: there is no unit 2",
		ramp(`[1, 0,`, `[1, 99999999999,`):   "no input 99999999999",
		ramp(`[1, 0,`, `[0, 0,`):             "already has a weight",
		ramp(`[1, 0,`, `[1,`):                "[unit, input, value]",
		ramp(`"-2"`, `"1/0"`):                "denominator 0",
		ramp(`"-2"`, `1e999999999`):          "exponent",
		ramp(`"-2"`, `"-2",`):                "remove the comma",
		ramp(`["0"]`, `[], "act": "tanh"`):   `unknown key "act"`,
		ramp(`["y"]`, `["y", "z"]`):          "2 names",
		ramp(`["y"]`, `["y"], "Skip": []`):   `did you mean "skip"`,
		ramp(`["y"]`, `["y"], "inputs": []`): "twice",
		abs(`"b": [0]`, `"b": [Infinity]`):   "infinite",
		abs(`"b": [0]`, `"b": [null]`):       "null",
		abs(`"b": [0]`, `"b": [true]`):       "finite number",
		abs(`"b": [0]`, `"b": [0, 1]`):       "region 1: A is 1 x 1 but must be 2 x 1",
		abs(`"b"`, `"B"`):                    `must be spelled "b"`,
		abs(`"F": [[1]]`, `"F": [[1, 2]]`):   "line 3, column 43: region 2: F is 1 x 2",
		abs(`"g": [0]}]`, `"g": [0, 0]}]`):   "same outputs",
		abs(`[[-1]]`, `[[−1]]`):              "U+2212",
	}
}

func TestErrors(t *testing.T) {
	for text, want := range mistakes() {
		if _, err := Read(text); err == nil || !strings.Contains(err.Error(), want) || fault.KindOf(err) != fault.Input {
			t.Errorf("%.300s: got %v, want %s", text, err, want)
		}
	}
}

func TestFullDisk(t *testing.T) {
	n := samples.Random(1, 1, 1)
	w := NewRegionsWriter(samples.Full{}, n.Inputs, n.Outputs)
	var err error
	for range 10_000 {
		err = w.Add(partition.Region{Shape: n.Domain, Laws: n.Last()})
	}
	if err == nil || w.Close() == nil || WriteNetwork(samples.Full{}, n, "") == nil {
		t.Error("a failed write went unnoticed")
	}
}

func FuzzRead(f *testing.F) {
	f.Add(rampText)
	f.Add(absText)
	for text := range mistakes() {
		f.Add(text[:min(len(text), 500)])
	}
	f.Fuzz(func(t *testing.T, text string) {
		doc, err := Read(strings.ToValidUTF8(text, "?"))
		if err != nil {
			return
		}
		if once := write(t, doc); write(t, read(t, once)) != once {
			t.Fatalf("does not read back:\n%s", once)
		}
	})
}

func BenchmarkMillionNeurons(b *testing.B) {
	doc := &Document{Network: samples.Random(1, 1, 1_000_000, 1)}
	text := write(b, doc)
	b.Run("write", func(b *testing.B) {
		for b.Loop() {
			write(b, doc)
		}
	})
	b.Run("read", func(b *testing.B) {
		for b.Loop() {
			read(b, text)
		}
	})
}
