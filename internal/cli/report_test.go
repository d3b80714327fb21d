package cli

import (
	"encoding/json"
	"fmt"
	"math/big"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// desk is a folder with the examples, in which commands are run. In a command, @ stands for it.
type desk struct {
	*testing.T
	dir string
}

func newDesk(t *testing.T) desk {
	t.Helper()
	t.Parallel()
	d := desk{t, t.TempDir()}
	if err := furnish(d.dir); err != nil {
		t.Fatal(err)
	}
	return d
}

func (d desk) run(code int, format string, args ...any) string {
	d.Helper()
	words := strings.Fields(fmt.Sprintf(format, args...))
	for i, word := range words {
		words[i] = strings.Replace(word, "@", d.dir+string(filepath.Separator), 1)
	}
	var out, problems strings.Builder
	if got := Main(words, nil, &out, &problems); got != code {
		d.Fatalf("%v: exit code %d, want %d\n%s%s", words, got, code, &out, &problems)
	}
	return out.String()
}

// find returns the first group of a pattern in a report.
func (d desk) find(report, pattern string) string {
	d.Helper()
	match := regexp.MustCompile(pattern).FindStringSubmatch(report)
	if match == nil {
		d.Fatalf("no %s in\n%s", pattern, report)
	}
	return match[1]
}

// wantOrder reads numbers exactly as they were printed, and checks that they do not decrease.
func (d desk) wantOrder(texts ...string) {
	d.Helper()
	var previous *big.Rat
	for _, text := range texts {
		x, ok := new(big.Rat).SetString(strings.TrimPrefix(text, "~"))
		if !ok || previous != nil && x.Cmp(previous) < 0 {
			d.Errorf("%q are not numbers in order", texts)
			return
		}
		previous = x
	}
}

func TestPrintedBoundsRoundOutwards(t *testing.T) {
	d := newDesk(t)
	for n := 3; n < 40; n++ {
		// The second gap is a float64, whose shortest decimal is below it about half of the time.
		float := new(big.Rat).SetFloat64(1 / float64(n))
		for _, gap := range []string{big.NewRat(1, int64(n)).String(), float.String()} {
			pair := fmt.Sprintf("verify -e %s*x -e 0 --domain 0:1", gap)
			d.wantOrder(gap, d.find(d.run(1, "%s --worst --json", pair), `"bound":([^,]+)`))
			d.wantOrder(gap, d.find(d.run(0, "%s --tol %s --json", pair, gap), `"bound":([^,]+)`))
			d.wantOrder(gap, d.find(d.run(0, "%s --tol %s", pair, gap), `within (\S+),`))
			d.wantOrder(gap, d.find(d.run(1, "%s --worst", pair), `Gap +(\S+),`))
			facts := d.run(0, "inspect -e %s*x --domain -1:1", gap)
			d.wantOrder(d.find(facts, `minimum +(\S+)`), "-"+gap, gap, d.find(facts, `maximum +(\S+)`))
			d.wantOrder(gap, d.find(facts, `slope +at most (\S+)`))
		}
	}
	d.wantOrder(d.find(d.run(0, "verify -e x/10 -e 0 --domain 0:1 --tol 0.1 --json"), `"bound":([^,]+)`), "0.1")
}

type compiled struct {
	Deviation string
	Files     []struct {
		Path            string
		Bytes           int64
		Multiplications *int
		Bound           json.Number `json:"float_error"`
		Observed        json.Number `json:"observed_error"`
	}
}

func (d desk) compile(arguments string) (c compiled) {
	d.Helper()
	if err := json.Unmarshal([]byte(d.run(0, "compile %s --json", arguments)), &c); err != nil {
		d.Fatal(err)
	}
	return c
}

func TestErrorsAreMeasuredFromTheSource(t *testing.T) {
	d := newDesk(t)
	for _, source := range []string{
		"@examples/thermistor.csv --max-error 0.5", "@examples/thermistor.csv --max-error 1/7 --dtype float64",
		"@examples/thermistor.csv --max-error 3", "@examples/mpt3_export.m", "@examples/mpt3_export.m --dtype float64",
		"@examples/torque.csv --grid", "-e x --domain 1/3:1/3", "-e x --domain 1/3:1/3 --dtype float64",
		"-e 1e9*x-1e9*y --domain 1/3:1/3 --dtype float64", "-e 1/3",
	} {
		arguments := source + " -o @n.onnx -o @n.json"
		c := d.compile(arguments)
		for _, file := range c.Files {
			d.wantOrder("0", file.Observed.String(), file.Bound.String())
			d.wantOrder(c.Deviation, file.Bound.String())
			if strings.Contains(source, "--max-error") { // the deviation shows in a run
				deviation, _ := new(big.Rat).SetString(c.Deviation)
				d.wantOrder(deviation.Mul(deviation, big.NewRat(9, 10)).String(), file.Observed.String())
			}
		}
		text := d.run(0, "compile %s", arguments)
		bound := d.find(text, `it is at most (\S+) from`)
		d.wantOrder(d.find(text, `most seen is (\S+)`), c.Files[0].Observed.String(), bound)
		if c.Deviation != "0" {
			d.wantOrder(c.Deviation, d.find(text, `Proved +within (\S+)`), bound)
		}
	}
}

func TestSizesAndMultiplications(t *testing.T) {
	d := newDesk(t)
	c := d.compile("-e 3*relu(x+2*y)+relu(x-1) --domain -2:2 -o @n.c -o @n.onnx -o @n.json -o @n.lp -o @n.tex")
	if m := c.Files[0].Multiplications; m == nil || *m != 5 || c.Files[1].Multiplications != nil {
		t.Errorf("three weights into the neurons and two out of them, but got %+v", c.Files)
	}
	for _, command := range []string{
		"pieces -e abs(x) -o @p.json", "plot -e abs(x) -o @p.svg", "eval -e x --at 1 -o @v.npy",
	} {
		var other compiled
		if err := json.Unmarshal([]byte(d.run(0, "%s --json", command)), &other); err != nil || len(other.Files) != 1 {
			t.Fatalf("%s: %v, %v", command, other, err)
		}
		c.Files = append(c.Files, other.Files...)
	}
	for _, file := range c.Files {
		if info, err := os.Stat(file.Path); err != nil || info.Size() != file.Bytes {
			t.Errorf("%s does not have %d bytes (%v)", file.Path, file.Bytes, err)
		}
	}
}

func TestSuggestedToleranceWorksWhenPasted(t *testing.T) {
	d := newDesk(t)
	for _, c := range []struct{ source, compile, verify string }{
		{"@examples/thermistor.csv", "", ""},
		{"@examples/thermistor.csv", "--dtype float64", "--worst"},
		{"@examples/mpt3_export.m", "", ""},
		{"@examples/mpt3_export.m", "--dtype float64", "--tol 1e-30"},
		{"@examples/network.json", "--domain -1:1", ""},
		{"-e max(x/3,y,0.1)", "--domain -1/3:1,0:2", ""},
		{"-e max(x/3,y,0.1)", "--domain -1:1", "--tol 0.001"},
		{"-e max(x/3,y,0.1)", "", "--domain -100:100"},
	} {
		d.run(0, "compile %s %s -o @n.onnx", c.source, c.compile)
		command := fmt.Sprintf("verify %s @n.onnx %s", c.source, c.verify)
		d.run(0, "%s %s", command, d.find(d.run(1, "%s", command), `try (--tol .*)`))
	}
}

func TestOnlyRoundingIsCalledRounding(t *testing.T) {
	d := newDesk(t)
	const jump = `[{"A":[[1],[-1]],"b":[1,0],"F":[[100000.1]],"g":[0]},
		{"A":[[1],[-1]],"b":[2,-1],"F":[[100000.1]],"g":[7]}]`
	if err := os.WriteFile(filepath.Join(d.dir, "jump.json"), []byte(jump), 0o600); err != nil {
		t.Fatal(err)
	}
	d.run(0, "compile -e 100000.1*x -o @line.onnx")
	d.run(0, "compile -e max(x/3,y) -o @max.onnx")
	for _, pair := range []string{
		"@jump.json @line.onnx", "@jump.json @line.onnx --worst", "@line.onnx -e 100000.1*x+7 --domain 0:2",
		// The first point found shows only rounding, and a spike of 7 hides elsewhere.
		"@max.onnx -e max(x/3,y)+relu(7-1e6*abs(x-0.123)-1e6*abs(y-0.456)) --domain -1:1",
	} {
		report := d.run(1, "verify %s", pair)
		if strings.Contains(report, "rounding") || strings.Contains(report, "--tol") {
			t.Errorf("%s:\n%s", pair, report)
		}
	}
}
