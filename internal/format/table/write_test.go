package table

import (
	"strings"
	"testing"

	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/exact/ratops"
	"github.com/hinge-relu/hinge/internal/function/spline"
	"github.com/hinge-relu/hinge/internal/function/splineops"
)

// checkRoundTrip returns the table that was read back, or nil if its numbers are past the limits.
func checkRoundTrip(t *testing.T, input, output string, s *spline.Spline, on interval.Exact) *Table {
	t.Helper()
	var text strings.Builder
	if err := Write(&text, input, []string{output}, []*spline.Spline{s}, on); err != nil {
		checkRefusal(t, "write", err, "limit")
		return nil
	}
	back, err := Read(text.String(), Options{})
	if err != nil || !back.Splines[0].Equal(s.Within(on)) {
		t.Fatalf("%q did not read back: %v", text.String(), err)
	}
	return back
}

func tent() *spline.Spline {
	return spline.FromHinges(rat.One, rat.New(1, 3), []spline.Hinge{{Knot: rat.Zero, Change: rat.Int(-1)}, {Knot: rat.New(1234, 1000), Change: rat.New(2, 7)}})
}

func TestWriteReadsBack(t *testing.T) {
	for _, s := range []*spline.Spline{tent(), splineops.Line(rat.One, rat.Int(2))} {
		for _, on := range []interval.Exact{{}, {HasLo: true}, {HasHi: true}, {Lo: rat.Int(9), HasLo: true}, interval.Between(rat.Int(-5), rat.One)} {
			if checkRoundTrip(t, "x", "y", s, on) == nil {
				t.Errorf("refused on %v", on)
			}
		}
	}
	for _, name := range []string{"=1+1", "@a", "-x", "25", "NaN", "# a", "a,b", `say "a"`, "1;2;3", "a 1 2 3", "sep=;", "x[0]", "T (°C)", "%", "s"} {
		if back := checkRoundTrip(t, name, name+"2", tent(), interval.Exact{}); back.Inputs[0] != name || back.Outputs[0] != name+"2" {
			t.Errorf("%q came back as %q and %q", name, back.Inputs, back.Outputs)
		}
	}
}

func TestWrite(t *testing.T) {
	var text strings.Builder
	splines := []*spline.Spline{tent(), spline.FromHinges(rat.Zero, rat.Zero, []spline.Hinge{{Knot: rat.New(1, 2), Change: rat.One}})}
	err := Write(&text, "=cmd()", []string{"a;=b", "c\n+d"}, splines, interval.Exact{Hi: rat.One, HasHi: true})
	if want := "'=cmd(),\"a;=b\",\"c +d\"\n-1,2/3,0\n0,1,0\n0.5,2/3,0\n1,1/3,0.5\n"; err != nil || text.String() != want {
		t.Errorf("got %q, %v", text.String(), err)
	}
	checkRefusal(t, "point", Write(&text, "x", []string{"y"}, splines[:1], interval.Between(rat.One, rat.One)), "two different")
	long := []*spline.Spline{splineops.Line(ratops.Pow(rat.Int(3), 3000), rat.One)}
	checkRefusal(t, "long", Write(&text, "x", []string{"y"}, long, interval.Exact{}), "limit|.json")
}
