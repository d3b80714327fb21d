package mpt3

import (
	"fmt"
	"strings"
	"testing"

	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/linearops"
	"github.com/hinge-relu/hinge/internal/exact/literal"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/fault"
	"github.com/hinge-relu/hinge/internal/testfiles"
)

// One law with two inputs, two outputs and two regions, in each language.
const (
	matlab = `function [z,i] = law(x) %#codegen
% H=[9 9 9] in a comment isn't data
%{
nx=7;
%}
x=x(:);xh=[x;-1];
if numel(x)~=2,error('Needs nx=2 numbers, 100% of the time.');end
nx=2;nz=2;
H=[1 0 0;0 1 5 ...
  ;-1 0 1e-01];
ni=[1;3;4];
fF=[1 2
    3 4;5, -6;7 8];
fg=[0.5;0;0;-1];
tH=[1 0;0 1;1 0;0 1];tF=[0 0;0 0];tg=[0;0];
for i=1:2,
if all(H(ni(i):ni(i+1)-1,:)*xh<=1e-08);
cost=x'*tH((i-1)*nx+1:i*nx,:)*x;
z=fF((i-1)*nz+1:i*nz,:)*x+fg((i-1)*nz+1:i*nz);
end
end
`
	python = `from numpy import *
def law(x):
    """Evaluates it;
    nx = 9"""
    nx = 2; nz = 2 # isn't 3
    H = matrix([[1, 0, 0], [0,
        1, 5], [-1, 0, 1e-01]]);
    ni = matrix([[1], [3], [4]])
    fF = np.matrix([[1, 2], [3, 4], [5, -6], [7, 8]])
    fg = matrix([[0.5], [0], [0], [-1]])
    for i in range(0, 2):
        if nz == 2 and (H[ni[i, 0]-1:ni[i+1, 0]-1, :]*xh <= 1e-8).all():
            return fF[i*nz:(i+1)*nz, :]*x + fg[i*nz:(i+1)*nz]
`
	c = `/* It isn't quadratic, so there is no MPT_H. */
#include "MPT_A.h"
#define MPT_NR 2
#define MPT_DOMAIN (2) // inputs
#define MPT_RANGE 2
#define MPT_ABSTOL 1.000000e-08
const float MPT_A[] PROGMEM = {
1.0e+00f,	0, 0,
1, -1, 0, };
static double MPT_B[3] __attribute__((aligned(8))) = { 0, 5, /* last */ 1e-01 };
static int MPT_NC[MPT_NR] = {2, 1u};
static double MPT_F[][2] = {{1, 2}, {3, 4}, {5, -6}, {7, 8}};
static double MPT_G[]
  = { 0.5, 0, 0, -1 };
static double MPT_HTB[] = { 1, 0, 0, 1, 1, 0, 0, 1 }, MPT_FTB[] = { 0, 0, 0, 0 }, MPT_GTB[] = { 0, 0 };
static unsigned long law(double *X, double *U) {
    for (i = 0; i < MPT_NR; i++) {
        if ((hx - MPT_B[at + i]) > MPT_ABSTOL || MPT_NC[i] == 0) { break; }
        U[i] = U[i] + MPT_F[r*MPT_DOMAIN*MPT_RANGE + i]*X[i] + MPT_G[i];
    }
}
`
	law = `2: [a + 2 b + 1/2, 3 a + 4 b] if [-a, -b + 5]; [5 a - 6 b, 7 a + 8 b - 1] if [a + 1/10]`
)

type readFunc func(string) (*Export, error)

func describe(e *Export, err error) string {
	if err != nil {
		return err.Error()
	}
	list := func(forms []linear.Form) string {
		var parts []string
		for _, f := range forms {
			parts = append(parts, linearops.Text(f, func(v int) string {
				return string(rune('a' + v))
			}, rat.Rat.String))
		}
		return "[" + strings.Join(parts, ", ") + "]"
	}
	var parts []string
	for _, r := range e.Regions {
		parts = append(parts, list(r.Laws)+" if "+list(r.Shape.Rows))
	}
	return fmt.Sprintf("%d: %s", e.Inputs, strings.Join(parts, "; "))
}

func TestLanguages(t *testing.T) {
	for text, read := range map[string]readFunc{matlab: ReadScript, python: ReadScript, c: ReadC} {
		for _, saved := range [][]string{nil, {"\n", "\r\n"}, {"\n", "\r"}, {" ", "\u00a0", "-", "−"}, {"\n", " \t\n"}} {
			if got := describe(read(strings.NewReplacer(saved...).Replace(text))); got != law {
				t.Errorf("%.20q with %q: got %s", text, saved, got)
			}
		}
	}
}

func TestSmallShapes(t *testing.T) {
	for text, want := range map[string]string{
		"nx=1;nz=1;H=[1 2];ni=[1;2];fF=3;fg=-4;":                             "1: [3 a - 4] if [-a + 2]",
		"nx=1;nz=1;fF=matrix([[3]]);fg=matrix(4)":                            "1: [3 a + 4] if []",
		"nx=1;nz=1;H=[1 2];ni=[1;1;2];He=[1 0];ne=[1;2;2];fF=[1;2];fg=[0;0]": "1: [a] if [-a, a]; [2 a] if [-a + 2]",
	} {
		if got := describe(ReadScript(text)); got != want {
			t.Errorf("%s: got %s", text, got)
		}
	}
}

func TestErrors(t *testing.T) {
	for _, test := range []struct{ text, old, now, want string }{
		{matlab, "tH=", "fH=", "line 15, column 1: fH marks a quadratic"},
		{matlab, "ni=", "nj=", "found no ni"},
		{matlab, "[1;3;4]", "[1;5;4]", "must ascend from 1 to 4"},
		{matlab, "[1;3;4]", "[1;4]", "needs 3"},
		{matlab, "nz=2", "nz=4000000000000", "not a count"},
		{matlab, "nx=2;nz", "nx=3;nz", "fF has 2 columns, but nx is 3"},
		{matlab, "0 1 5", "0 1", "row 2 of H"},
		{matlab, "0 1 5", "0 1 NaN", "plain finite numbers"},
		{matlab, "0 1 5", "0 1 - 5", "plain finite numbers"},
		{matlab, "0 1 5", "0 1 1e9999", "exponent"},
		{matlab, "7 8];", "7 8]';", "nothing computed"},
		{matlab, "tH=", "fg=", "set again after line 14"},
		{matlab, "tH=", "fg(2,:) = ", "changes fg"},
		{matlab, ";7 8", "", "fF has 6 numbers but needs 4 x 2"},
		{strings.Split(matlab, "7 8")[0], "", "", "cut short"},
		{python, "    for", "    fg *= 2\n    for", "changes fg"},
		{python, "[[1], ", strings.Repeat("[", 2000), "1000 levels"},
		{"/* ADC */ const int table[] = {1, 2, 3};", "", "", "into a .csv file"},
		{"nx = len(x)\ny = [1, 2, 3]", "", "", "into a .csv file"},
		{c, "MPT_HTB", "MPT_H", "quadratic"},
		{c, "MPT_HTB", "MPT_ST", "search tree"},
		{c, "#define MPT_RANGE 2", "", "found no MPT_RANGE"},
		{c, "MPT_NR 2", "MPT_NR 3", "MPT_NC has 2 numbers"},
		{c, "MPT_NR 2", "MPT_NR 2 + 1", "plain number"},
		{c, "{2, 1u}", "{2, 2}", "MPT_A has 6 numbers but needs 4 x 2"},
		{c, "{2, 1u}", "{4, -1}", "not a count"},
		{c, "0.5", "1/2", "expected a comma"},
		{strings.Split(c, "0.5")[0], "", "", "cut short"},
	} {
		read := ReadScript
		if strings.HasPrefix(test.text, "/*") {
			read = ReadC
		}
		_, err := read(strings.Replace(test.text, test.old, test.now, 1))
		if err == nil || !strings.Contains(err.Error(), test.want) || fault.KindOf(err) != fault.Input {
			t.Errorf("%q for %q: got %v, want %s", test.now, test.old, err, test.want)
		}
	}
}

func TestPublicFiles(t *testing.T) {
	for _, test := range []struct {
		name                     string
		read                     readFunc
		inputs, outputs, regions int
		firstBound               string
	}{
		{"corpus/controllers/mpt3_double_integrator.m", ReadScript, 2, 1, 153, "1.17774657467006"},
		{"corpus/controllers/mpt3_building_8d.m", ReadScript, 8, 1, 21, "36.5252811359061"},
		{"cases/controllers/two_masses_two_inputs.c", ReadC, 4, 2, 417, "0.495246448794121"},
	} {
		e, err := test.read(string(testfiles.Read(t, test.name)))
		if err != nil {
			t.Fatal(err)
		}
		inputs := e.Inputs
		regions, warnings, err := e.FirstWins(t.Context(), nil)
		if err != nil || warnings != nil || inputs != test.inputs || len(regions) != test.regions || len(regions[0].Laws) != test.outputs ||
			!regions[0].Shape.Rows[0].Const.Equal(literal.MustParse(test.firstBound)) {
			t.Errorf("%s: %d inputs, %d regions, %v", test.name, inputs, len(regions), err)
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, text := range []string{matlab, python, c} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, read := range []readFunc{ReadScript, ReadC} {
			e, err := read(text)
			if err != nil {
				continue
			}
			inputs := e.Inputs
			regions, _, err := e.FirstWins(t.Context(), nil)
			if (err == nil) != (len(regions) > 0) {
				t.Fatalf("%d regions and the error %v", len(regions), err)
			}
			for _, r := range regions {
				x := make([]rat.Rat, inputs)
				if r.Shape.Contains(x); r.Shape.Dim != inputs ||
					len(linearops.EvalAll(r.Laws, x)) != len(regions[0].Laws) {
					t.Fatal("the regions differ in shape")
				}
			}
		}
	})
}
