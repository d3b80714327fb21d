package nnet

import (
	"strings"
	"testing"

	"github.com/hinge-relu/hinge/internal/exact/literal"
	"github.com/hinge-relu/hinge/internal/fault"
	"github.com/hinge-relu/hinge/internal/format/weights/weightstest"
	"github.com/hinge-relu/hinge/internal/function/circuitops"
	"github.com/hinge-relu/hinge/internal/testfiles"
)

func TestHeadersOfOtherLengths(t *testing.T) {
	const threeOutputs = "1,2,3,3\n2,3\n0\n"
	const layer = "1,0\n0,1\n1,1\n0\n0\n0\n" // (a, b, a + b)
	for _, c := range []struct{ header, want, warning string }{
		{"-4\n4\n0\n1\n", "(4, -4, 0)", ""},
		{"0\n0\n1,1,1,2,3\n2,2,1,1,10\n", "(3, -2, -17)", ""},
		{"0\n0\n1,1\n2,2\n", "(2, -4, -2)", "no mean and range for the outputs"},
		{"0\n0\n1,0\n2,1\n", "(2, -7, -5)", ""},
		{"-9,-9,0\n3,9,0\n1,1,7,5\n2,2,7,3\n", "(8, -7, -4)", "C++ reader takes number 3"},
		// Five entries could be one for each output, but the four limits show that two are surplus.
		{"-9,-9,0,0\n3,9,0,0\n1,1,7,7,5\n2,2,7,7,3\n", "(8, -7, -4)", "lists 4 limits for 2 inputs"},
	} {
		f := mustRead(t, threeOutputs+c.header+layer)
		if f.ScalingErr != nil {
			t.Fatalf("%q: %v", c.header, f.ScalingErr)
		}
		got := literal.Point(circuitops.Eval(f.Scaled, weightstest.Point(5, -7)))
		warnings := strings.Join(f.ScalingWarnings, "\n")
		if got != c.want || !strings.Contains(warnings, c.warning) || (warnings == "") != (c.warning == "") {
			t.Errorf("%q gives %s and the warnings %q", c.header, got, warnings)
		}
	}
}

func TestLayersAreReadUnderAHeaderWithoutMeaning(t *testing.T) {
	for header, part := range map[string]string{
		"1,1\n0,2\n0\n0\n":     "line 6: the maximum of input 1 is below",
		"0\n0\n0\n1,0,1\n":     "line 8: range 2 is 0",
		"0\n0\n5\n0\n":         "line 7: expected 3 for the means",
		"0\n0\n0\n1,nan,1\n":   `line 8: field 2, "nan"`,
		"0\n0\n0,0,0\n0,0,0\n": "--scaling ignore",
	} {
		f := mustRead(t, sizes+header+layers)
		weightstest.Refused(t, f.ScalingErr, fault.Input, part)
		weightstest.Same(t, f.Network, mustRead(t, sample).Network)
	}
}

func TestLayersOverruleTheFirstLine(t *testing.T) {
	f := mustRead(t, strings.Replace(sample, "2,2,1,2,", "2,2,10,2,", 1))
	weightstest.Same(t, f.Network, mustRead(t, sample).Network)
	if len(f.Warnings) != 1 || !strings.Contains(f.Warnings[0], "2 inputs and 10 outputs") {
		t.Errorf("got the warnings %q", f.Warnings)
	}
}

func TestOddHeadersOfTheCorpus(t *testing.T) {
	read := func(name string) *File {
		return mustRead(t, string(testfiles.Read(t, "corpus/networks/"+name+".nnet")))
	}
	if f := read("spiky_text_for_flag"); f.Scaled == nil || f.Scales || f.ScalingWarnings != nil {
		t.Errorf("words for the flag give %v and %q", f.ScalingErr, f.ScalingWarnings)
	}
	if f := read("acasxu_seven_limits"); !f.Scales || len(f.ScalingWarnings) != 2 {
		t.Errorf("seven limits give %v and %q", f.ScalingErr, f.ScalingWarnings)
	}
	weightstest.Refused(t, read("mnist_no_output_mean").ScalingErr, fault.Input, "range 1 is 0")
}
