package weights

import (
	"math"
	"slices"
	"testing"

	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/polytope"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/function/network"
)

func TestShortFloats(t *testing.T) {
	for _, c := range []struct {
		format Format
		bits   uint16
		want   float64
	}{
		{Float16, 0x3c00, 1}, {Float16, 0xc100, -2.5}, {Float16, 0x0001, 0x1p-24}, {Float16, 0x83ff, -1023 * 0x1p-24},
		{Float16, 0x7bff, 65504}, {Float16, 0xfc00, math.Inf(-1)}, {BFloat16, 0x3f80, 1}, {BFloat16, 0xc049, -3.140625},
	} {
		if got := c.format.At([]byte{9, 9, byte(c.bits), byte(c.bits >> 8)}, 1); got != c.want {
			t.Errorf("%#x in format %d is %v, want %v", c.bits, c.format, got, c.want)
		}
	}
	if rat.Finite(Half(0x7e00)) {
		t.Error("NaN counts as finite")
	}
	if !math.Signbit(Half(0x8000)) {
		t.Error("minus zero loses its sign")
	}
}

func TestNamesThatDoNotFitGiveWayToDefaults(t *testing.T) {
	metadata := Metadata(&network.Network{Inputs: []string{`a "b"`, "Ω\n"}, Outputs: []string{"u"}},
		polytope.Polyhedron{})
	if inputs, outputs := Names(metadata, 2, 2); !slices.Equal(inputs, []string{`a "b"`, "Ω\n"}) || !slices.Equal(outputs, []string{"y1", "y2"}) {
		t.Errorf("got %q and %q", inputs, outputs)
	}
	for _, list := range []string{"", "[", `["a","a"]`, `["a",""]`, `["a",1]`} {
		if got := namesOr(list, "x", 2); !slices.Equal(got, []string{"x1", "x2"}) {
			t.Errorf("%s gives %q", list, got)
		}
	}
}

func TestDomainIsRecordedExactly(t *testing.T) {
	box := interval.Box{interval.Between(rat.New(-1, 3), rat.New(1, 10)), {Lo: rat.One, HasLo: true}}
	domain := polytope.FromBox(box).With(polytope.AtMost([]rat.Rat{rat.One, rat.New(2, 7)}, rat.Int(5)))
	metadata := Metadata(&network.Network{}, domain)
	if want := `{"box":[["-1/3","0.1"],["1",null]],"A":[["1","2/7"]],"b":["5"]}`; metadata[domainKey] != want {
		t.Errorf("got %s, want %s", metadata[domainKey], want)
	}
	if got := RecordedDomain(metadata, 2); got.Dim != 2 || !slices.EqualFunc(got.Rows, domain.Rows, linear.Form.Equal) {
		t.Errorf("got %v, want %v", got, domain)
	}
}

func TestDomainThatDoesNotFitIsLeftOut(t *testing.T) {
	for _, text := range []string{
		"", "{", `{"box":[]}`, `{"box":[["a","1"]]}`, `{"box":[["2","1"]]}`, `{"box":[["0","1"]],"A":[["1"]]}`,
		`{"box":[["0","1"]],"A":[["1","1"]],"b":["1"]}`, `{"box":[["0","1"]],"A":[["1"]],"b":["-1"]}`,
	} {
		if got := RecordedDomain(map[string]string{domainKey: text}, 1); got.Dim != 1 || len(got.Rows) > 0 {
			t.Errorf("%s gives %v", text, got)
		}
	}
}
