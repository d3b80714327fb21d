package nnet

import (
	"bytes"
	"io"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/literal"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/fault"
	"github.com/hinge-relu/hinge/internal/format/weights/weightstest"
	"github.com/hinge-relu/hinge/internal/function/circuitops"
	"github.com/hinge-relu/hinge/internal/function/network"
	"github.com/hinge-relu/hinge/internal/testfiles"
)

const (
	sizes  = "// sample\n2,2,1,2,\n2,2,1,\n0,\n"
	bounds = "-1,0,\n1,8,\n0,4,10,\n1,2,3,\n"
	layers = "1,0.1,\n-1,1,\n0,\n0.5,\n2,1,\n-1,\n" // 2 relu(a + b/10) + relu(b - a + 1/2) - 1
	sample = sizes + bounds + layers
)

func mustRead(t *testing.T, text string) *File {
	t.Helper()
	f, err := Read(text)
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func TestAsPeopleSaveIt(t *testing.T) {
	for _, change := range [][]string{
		{}, {"\n", "\r\n"}, {"\n", "\r"}, {",\n", "\n\n"}, {",", "\t"}, {",", ",\u00a0"}, {"-", "\u2212"},
		{"\n", " // note\n"},
		{"2,2,1,2,", "2"}, {"\n2,2,1,\n", "\n2,2,1,1,\n"}, {"1,\n-1,\n", "1,\n-1"},
		{"1,\n0,\n-1,0", "1,\nThis line extraneous\n-1,0"}, {"1,\n0,\n-1,0", "1,\n\n-1,0"},
	} {
		f := mustRead(t, strings.NewReplacer(change...).Replace(sample))
		// The header turns (5, 20) into (1, 2).
		bare := f.Network.Eval(weightstest.Point(1, 2))[0]
		scaled := circuitops.Eval(f.Scaled, weightstest.Point(5, 20))[0]
		if literal.Exact(bare) != "2.9" || literal.Exact(scaled) != "18.7" || !f.Scales {
			t.Errorf("with %q: got %v and %v", change, bare, scaled)
		}
	}
}

func TestHeaders(t *testing.T) {
	const oneInput, double = "1\n1,1\n0\n", "2\n0\n"
	for _, c := range []struct {
		header, want string // want is the value at -3, or empty if the header does nothing
		scales       bool
	}{
		{"0\n0\n0\n0\n", "", false},
		{"-3.40282e+38\nInf\n0,0\n1,1\n", "", false},
		{"0\n5\n0\n0\n", "0", false},
		{"-inf\n-4\n0,0\n1,1\n", "-8", false},
		{"0\n0\n1,0\n0\n", "-8", true},
	} {
		f, got := mustRead(t, oneInput+c.header+double), ""
		if f.Scaled != nil {
			got = circuitops.Eval(f.Scaled, weightstest.Point(-3))[0].String()
		}
		if got != c.want || f.Scales != c.scales {
			t.Errorf("%q gives %q and %v", c.header, got, f.Scales)
		}
	}
}

var refusals = map[string]string{
	"":                                "before the number of layers",
	"title\n" + sample:                `line 1: field 1, "title"`,
	sample + "1\n":                    "line 15: more text follows",
	sample[:len(sample)-4]:            "before a bias of layer 2",
	"1\n999999999,1\n0\n0\n0\n0\n0\n": "too short for a layer of size 999999999",
	"3\n2,1\n":                        "3 layers need 4 sizes",
	"1\n2,0\n":                        "0 is not a whole number from 1",
	sizes + bounds + "1,0,1,\n":       "line 9: expected 2 for a row of weights of layer 1, but found 3",
	sizes + bounds + "1,nan,\n":       `line 9: field 2, "nan", is not a finite number`,
	sizes + bounds + "1,1e9999,\n":    "limit",
}

func TestRefusals(t *testing.T) {
	for text, part := range refusals {
		_, err := Read(text)
		weightstest.Refused(t, err, fault.Input, part)
	}
}

func TestCorpus(t *testing.T) {
	for name, widths := range map[string][]int{
		"acasxu_1_1": {50, 50, 50, 50, 50, 50}, "hcas_pra0_tau00": {25, 25, 25, 25, 25},
		"acc_3x20": {3, 20, 20, 20, 1}, "single_pendulum": {25, 25},
	} {
		f := mustRead(t, string(testfiles.Read(t, "corpus/networks/"+name+".nnet")))
		scales := strings.Contains(name, "cas")
		if !slices.Equal(f.Network.Widths(), widths) || f.Scales != scales || (f.Scaled != nil) != scales {
			t.Errorf("%s has widths %v, and scales: %v", name, f.Network.Widths(), f.Scales)
		}
	}
}

func writeAndRead(t *testing.T, n *network.Network, d network.Dtype) *File {
	t.Helper()
	var text bytes.Buffer
	if notes, err := Write(&text, weightstest.Store(t, n, d)); err != nil || notes != nil {
		t.Fatal(err, notes)
	}
	return mustRead(t, text.String())
}

func TestWrittenDecimalsAreTheStoredFloats(t *testing.T) {
	for d, extremes := range map[network.Dtype][]float64{
		network.Float32: {math.SmallestNonzeroFloat32, -math.MaxFloat32, 0x1.fffffep-126},
		network.Float64: {math.SmallestNonzeroFloat64, -math.MaxFloat64, 0x1.fffffffffffffp-1022},
	} {
		for _, sizes := range [][]int{{3, 5, 4, 2}, {3, 1}} {
			n := weightstest.Random(d, sizes...)
			n.Layers[0][0] = linear.FromDense(weightstest.Point(extremes...), rat.Zero)
			f := writeAndRead(t, n, d)
			if weightstest.Same(t, f.Network, n); f.Scaled != nil {
				t.Error("the written header clamps or scales")
			}
		}
	}
}

func TestWriteEmptyLayer(t *testing.T) {
	n := network.New(1, []network.Layer{{}, {linear.Constant(rat.Int(7))}})
	weightstest.Close(t, writeAndRead(t, n, network.Float32).Network.Eval(weightstest.Point(2)), []float64{7}, 0)
}

func TestLongLinesAreWarnedOf(t *testing.T) {
	// The last row is one "0," for each hidden unit, and the end of the line.
	for width, want := range map[int]int{5119: 0, 5120: 1} {
		n := network.New(1, []network.Layer{make(network.Layer, width), {{}}})
		notes, err := Write(io.Discard, weightstest.Store(t, n, network.Float32))
		if err != nil || len(notes) != want || want > 0 && !strings.Contains(notes[0], "10241 bytes") {
			t.Errorf("%d units give %q and %v", width, notes, err)
		}
	}
}

func TestWriteRefusals(t *testing.T) {
	n := weightstest.Diagonal(30_000)
	_, err := Write(io.Discard, weightstest.Store(t, n, network.Float32))
	weightstest.Refused(t, err, fault.TooLarge, "layer 2 has 30000 x 30000")
	n.Skip = linear.Variables(1)
	_, err = Write(io.Discard, weightstest.Store(t, n, network.Float32))
	weightstest.Refused(t, err, fault.Input, "skip connection")
}

func FuzzRead(f *testing.F) {
	f.Add(sample)
	for text := range refusals {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		file, err := Read(text)
		if err != nil {
			return
		}
		x := make([]rat.Rat, len(file.Network.Inputs))
		if y := file.Network.Eval(x); file.Scaled != nil && len(circuitops.Eval(file.Scaled, x)) != len(y) {
			t.Error("scaling changes the number of outputs")
		}
	})
}
