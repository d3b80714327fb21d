package cli

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// slab is a region on which x1 runs from lo to hi, with the law slope x1 + constant.
type slab struct{ lo, hi, slope, constant float64 }

// overlaps are regions whose laws disagree where they overlap. The first wins, which makes each of them min(x1, 2).
var overlaps = []struct {
	name    string
	slabs   []slab
	minimum string
}{
	{"overlapping", []slab{{0, 2, 1, 0}, {1, 3, 0, 2}}, "0"},
	{"covered", []slab{{0, 2, 1, 0}, {0.5, 1.5, -5, 7}, {2, 3, 0, 2}}, "0"},
	{"covered by two", []slab{{0, 2, 1, 0}, {2, 3, 0, 2}, {1, 3, 4, 4}}, "0"},
	{"unbounded", []slab{{math.Inf(-1), 2, 1, 0}, {1, math.Inf(1), 0, 2}}, "-inf"},
	{"default", []slab{{math.Inf(-1), 2, 1, 0}, {-4, -3, 0, 9}, {math.Inf(-1), math.Inf(1), 0, 2}}, "-inf"},
}

func (d desk) write(name, text string) {
	d.Helper()
	if err := os.WriteFile(filepath.Join(d.dir, name), []byte(text), 0o666); err != nil {
		d.Fatal(err)
	}
}

// writeSlabs writes regions. If the first is bounded, the other inputs run from 0 to 1; otherwise they are free.
func (d desk) writeSlabs(name string, inputs int, slabs []slab) {
	d.Helper()
	along := func(k int, value float64) []float64 {
		row := make([]float64, inputs)
		row[k] = value
		return row
	}
	var regions []map[string]any
	for _, s := range slabs {
		a, b := [][]float64{along(0, 0)}, []float64{0}
		atMost := func(k int, sign, limit float64) {
			if !math.IsInf(limit, 0) {
				a, b = append(a, along(k, sign)), append(b, limit)
			}
		}
		atMost(0, 1, s.hi)
		atMost(0, -1, -s.lo)
		for k := 1; k < inputs && !math.IsInf(slabs[0].lo, 0); k++ {
			atMost(k, 1, 1)
			atMost(k, -1, 0)
		}
		law := [][]float64{along(0, s.slope)}
		regions = append(regions, map[string]any{"A": a, "b": b, "F": law, "g": []float64{s.constant}})
	}
	text, err := json.Marshal(regions)
	if err != nil {
		d.Fatal(err)
	}
	d.write(name, string(text))
}

// wantAll checks that a report has each of some texts.
func (d desk) wantAll(report string, texts ...string) {
	d.Helper()
	for _, text := range texts {
		if !strings.Contains(report, text) {
			d.Errorf("no %s in\n%s", text, report)
		}
	}
}

func TestFirstRegionWinsInEveryCommand(t *testing.T) {
	for _, c := range overlaps {
		for _, inputs := range []int{1, 2, 9} {
			t.Run(fmt.Sprintf("%s in %d", c.name, inputs), func(t *testing.T) {
				d := newDesk(t)
				d.writeSlabs("r.json", inputs, c.slabs)
				d.wantMinOfTwo(inputs, c.minimum)
			})
		}
	}
}

// wantMinOfTwo checks that every command takes r.json for min(x1, 2).
func (d desk) wantMinOfTwo(inputs int, minimum string) {
	var names []string
	for k := range inputs {
		names = append(names, fmt.Sprint("x", k+1))
	}
	head := "f(" + strings.Join(names, ", ") + ") = "
	d.write("min.pwl", head+"min(x1, 2)")
	d.write("lower.pwl", head+"min(x1, 1.75)")
	d.write("use.pwl", `use r = "r.json"; `+head+"r("+strings.Join(names, ", ")+")")

	d.wantAll(d.run(0, "compile @r.json -o @net.json --certificate @compile.cert --json"), `"deviation":"0"`)
	d.run(0, "check @compile.cert @r.json @net.json")
	d.run(0, "verify @net.json @min.pwl")

	d.run(0, "verify @r.json @min.pwl --certificate @verify.cert")
	d.run(0, "check @verify.cert")
	d.run(0, "verify @use.pwl @r.json --certificate @use.cert")
	d.run(0, "check @use.cert")
	d.wantAll(d.run(1, "verify @r.json @lower.pwl --worst --json"), `"gap":"1/4"`)

	trends := slices.Concat([]string{`"increasing"`}, slices.Repeat([]string{`"constant"`}, inputs-1))
	d.wantAll(d.run(0, "inspect @r.json --json"),
		`"min":"`+minimum+`"`, `"max":"2"`, `"lipschitz":"1"`, `"monotone":[`+strings.Join(trends, ",")+`]`,
		`"convex":false`, `"concave":true`, `"min_depth":1`, `"deviation":"0"`)

	d.wantAll(d.run(0, "pieces @r.json -o @pieces.json --json"), `"cells":2`, `"laws":2`, `"deviation":"0"`)
	d.run(0, "verify @pieces.json @r.json")

	rest := strings.Repeat(",0", inputs-1)
	for _, mode := range []string{"", "--float"} {
		got := d.run(0, "eval @r.json --at 1.25%s --at 2.5%s %s", rest, rest, mode)
		if got != "1.25\n2\n" {
			d.Errorf("eval %s gives %q", mode, got)
		}
	}
	if inputs <= 2 && strings.Contains(d.run(0, "plot @r.json -o @r.svg"), "jump") {
		d.Error("the picture speaks of jumps")
	}
}

// In the other order the constant wins from x1 = 1, where the function then jumps from 1 to 2.
func TestOverlapThatJumpsIsRefused(t *testing.T) {
	d := newDesk(t)
	for _, inputs := range []int{1, 2, 9} {
		d.writeSlabs("r.json", inputs, []slab{{1, 3, 0, 2}, {0, 2, 1, 0}})
		for _, command := range []string{"compile", "inspect"} {
			d.wantAll(d.run(2, "%s @r.json --json", command), "regions 1 and 2 disagree", "differ by 1,")
		}
	}
}
