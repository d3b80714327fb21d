package clookup

import (
	"math"
	"strings"
	"testing"

	"github.com/hinge-relu/hinge/internal/compile/lookup/program"
)

var float32s = program.Options{Type: program.Float32}

func TestEachSourceGetsItsMethod(t *testing.T) {
	for _, c := range []struct {
		sample
		atLeast, atMost float64 // the bound
		contains        bool
	}{
		{thermistorADC, 1e-6, 2e-5, false},
		{motorMap, 1e-8, 1e-6, false},
		{randomGrid(4, 3), 1e-6, 1e-4, false},
		{doubleIntegrator, 1e-7, 1e-5, true},
		{lShape, 1e-7, 1e-6, true},
		{overlap, 0, 1e-6, true},
		{step, 0, 1e-6, true}, // no float lies on the border, and the test of one input is exact
		{cliff, 5, 5.1, true},
		{sample{"max(x, y, 0)", "", "1 gate"}, math.Inf(1), math.Inf(1), false},
		{sample{"1e30 max(x, y, 0)", "domain=0:1e30", "a tree"}, math.Inf(1), math.Inf(1), false},
	} {
		t.Run(c.String(), func(t *testing.T) {
			code := codeOf(t, c.open(t), float32s)
			bound := code.program.MaxError()
			if !strings.Contains(code.Method, c.method) || !(c.atLeast <= bound && bound <= c.atMost) {
				t.Errorf("got %s within %g, want %s within %g to %g", code.Method, bound, c.method, c.atLeast, c.atMost)
			}
			if code.program.Jumps != (c.sample == cliff) {
				t.Errorf("a jump is reported: %v", code.program.Jumps)
			}
			if got := strings.Contains(code.source(t), "int f_contains(const float *in)"); got != c.contains {
				t.Errorf("f_contains is written: %v", got)
			}
		})
	}
}

func TestAGridTakesLittleMoreRoomThanItsValues(t *testing.T) {
	const values = 8 * 23 * 21 * 4 // bytes
	f := batteryMap.open(t)
	for _, o := range []program.Options{float32s, integers(t, "0.1,0.1,0.001", "1e-7")} {
		if got := codeOf(t, f, o).DataBytes; got < values || got > values*5/4 {
			t.Errorf("%s: %d bytes, for %d of values", o.Type, got, values)
		}
	}
}

func TestConvexRegionsAreTestedByTheirEnvelope(t *testing.T) {
	for s, want := range map[sample]int{doubleIntegrator: 1, lShape: 2} {
		if got := len(codeOf(t, s.open(t), float32s).program.Contains.Regions); got != want {
			t.Errorf("%s: %d regions are tried, want %d", s, got, want)
		}
	}
}

func BenchmarkLookupCode(b *testing.B) {
	manyMasses := sample{source: "cases/controllers/three_masses_4759.json"}
	for _, s := range []sample{batteryMap, doubleIntegrator, threeMasses, manyMasses} {
		b.Run(s.String(), func(b *testing.B) {
			for b.Loop() {
				codeOf(b, s.open(b), float32s).source(b)
			}
		})
	}
}

func TestNamesStayInComments(t *testing.T) {
	f := sample{source: "x"}.open(t).Named([]string{"a\n#error */ \\"}, []string{"b??/"})
	for line := range strings.Lines(codeOf(t, f, float32s).source(t)) {
		escapes := strings.Contains(line, "#error") && !strings.HasPrefix(line, "//")
		if escapes || strings.Contains(line, "??") || strings.HasSuffix(line, "\\\n") {
			t.Errorf("a name leaves its comment in %q", line)
		}
	}
}
