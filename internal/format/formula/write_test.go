package formula

import (
	"slices"
	"strings"
	"testing"

	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/exact/ratops"
	"github.com/hinge-relu/hinge/internal/fault"
	"github.com/hinge-relu/hinge/internal/format/exactjson/samples"
	"github.com/hinge-relu/hinge/internal/function/circuitops"
	"github.com/hinge-relu/hinge/internal/function/network"
)

func written(t testing.TB, n *network.Network) string {
	t.Helper()
	var text strings.Builder
	if err := Write(&text, n); err != nil {
		t.Fatal(err)
	}
	return text.String()
}

func checkReadsBack(t *testing.T, n *network.Network) {
	t.Helper()
	text := written(t, n)
	f := parse(t, text)
	if !slices.Equal(f.Inputs, n.Inputs) || !slices.Equal(f.Outputs, n.Outputs) {
		t.Fatalf("names %q, %q came back as %q, %q", n.Inputs, n.Outputs, f.Inputs, f.Outputs)
	}
	for _, x := range samples.Points(len(n.Inputs)) {
		if !slices.EqualFunc(circuitops.Eval(f.Circuit, x), n.Eval(x), rat.Rat.Equal) {
			t.Fatalf("differs at %v:\n%.2000s", x, text)
		}
	}
}

func TestWriteReadsBack(t *testing.T) {
	for _, n := range samples.Networks() {
		checkReadsBack(t, n)
	}
	n := samples.Random(1, 1, 3, 1)
	for _, x := range []rat.Rat{ratops.Pow(rat.New(-7, 3), 9001), ratops.Pow(rat.Int(10), 6000), rat.Pow2(-2999),
		ratops.Pow(rat.Int(10), 1000).Add(rat.One)} {
		n.Last()[0].Const, n.Last()[0].Terms[0].Coef, n.Layers[0][1].Const = x, x.Inv(), x
		checkReadsBack(t, n)
	}
}

func TestWriteReportsFailure(t *testing.T) {
	n := samples.Random(1, 1, 1)
	if Write(samples.Full{}, n) == nil {
		t.Error("a failed write went unnoticed")
	}
	n.Last()[0].Const = rat.Pow2(fault.MaxConstantBits)
	if err := Write(new(strings.Builder), n); fault.KindOf(err) != fault.TooLarge {
		t.Errorf("a number that cannot be read back: %v", err)
	}
}

func FuzzNames(f *testing.F) {
	for _, name := range samples.Names() {
		f.Add(name, "\xff"+name)
	}
	f.Fuzz(func(t *testing.T, a, b string) {
		n := samples.Random(1, 2, 2, 2)
		n.Inputs, n.Outputs = []string{a, b}, []string{b, a}
		checkReadsBack(t, n)
	})
}

func BenchmarkMillionNeurons(b *testing.B) {
	n := samples.Random(1, 2, 1_000_000, 2)
	for b.Loop() {
		parse(b, written(b, n))
	}
}
