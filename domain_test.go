package hinge_test

import (
	"bytes"
	"math/big"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hinge-relu/hinge"
)

// boxOf reads a box such as "0:1,2:".
func boxOf(text string) (box []hinge.Range) {
	end := func(text string) *big.Rat {
		x, _ := new(big.Rat).SetString(text) // nil for an open end
		return x
	}
	for side := range strings.SplitSeq(text, ",") {
		lo, hi, _ := strings.Cut(side, ":")
		box = append(box, hinge.Range{Lo: end(lo), Hi: end(hi)})
	}
	return box
}

func TestRestrictAgreesWithTheDomainOption(t *testing.T) {
	for _, c := range []struct{ path, box string }{
		{"thermistor.csv", "0:200000"}, {"thermistor.csv", "1000:"}, {"tariff.pwl", ":300"},
		{"network.json", "-1:1/3"}, {"network.json", "0:0,:"}, {"controller.json", "0:100,-1:1"},
	} {
		path := filepath.Join("examples", c.path)
		whole := openFile(t, path)
		before := whole.Domain()
		got := must(whole.Restrict(boxOf(c.box)...))
		want := must(hinge.Open(t.Context(), hinge.Source{Path: path, Options: hinge.ReadOptions{Domain: c.box}}))
		if got.String() != want.String() || whole.Domain() != before {
			t.Errorf("%v: got\n%v\nwant\n%v", c, got, want)
		}
		wantEqual(t, got, want)
	}
}

func TestRestrictNarrows(t *testing.T) {
	table := must(openFile(t, "examples/thermistor.csv").Restrict(boxOf("0:2000")...))
	if got := must(table.Restrict(boxOf("1000:5000")...)).Domain(); got != "Resistance [Ohm] in [1000, 2000]" {
		t.Errorf("restricted twice, the domain is %s", got)
	}
	wantKind(t, "outside", errorOf(table.Eval(big.NewRat(2001, 1))), hinge.BadInput, nil)

	step := must(must(hinge.Parse("if x < 0 then 0 else 1")).Restrict(boxOf("1:")...))
	if y := must(step.Eval(big.NewRat(2, 1))); y[0].RatString() != "1" {
		t.Errorf("beside its jump the step is %v", y)
	}
	for box, want := range map[string]string{
		"1:0": "give its lower end first", "0:1,0:1,0:1": "the box has 3 ranges", "100:": "has no point of the domain",
	} {
		_, err := openFile(t, "examples/controller.json").Restrict(boxOf(box)...)
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", box, err, want)
		}
	}
}

func TestWritePlotWritesWhatPlotDoes(t *testing.T) {
	f := must(must(hinge.Parse("abs(x)")).Restrict(boxOf("-1:2")...))
	g := must(hinge.Parse("relu(x)"))
	for _, format := range []hinge.PictureFormat{hinge.SVG, hinge.PNG} {
		path := filepath.Join(t.TempDir(), "picture"+string(format))
		must(hinge.Plot(t.Context(), path, hinge.Work{}, f, g))
		var stream bytes.Buffer
		must(hinge.WritePlot(t.Context(), &stream, format, hinge.PlotOptions{}, f, g))
		if !bytes.Equal(stream.Bytes(), must(os.ReadFile(path))) {
			t.Errorf("the %s stream is not the file", format)
		}
	}
}
