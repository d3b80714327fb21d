//go:build outside

package smt

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/format/exactjson"
	"github.com/hinge-relu/hinge/internal/format/exactjson/samples"
)

func z3(t *testing.T, script string) string {
	t.Helper()
	cmd := exec.Command("z3", "-in", "-T:60")
	cmd.Stdin = strings.NewReader("(set-logic QF_LRA)\n" + script + "(check-sat)\n")
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return strings.TrimSpace(string(out))
}

func TestZ3ProvesAFormula(t *testing.T) {
	const maximum = `{"inputs": ["a", "b"], "skip": [[0, 1, 1]],
		"layers": [{"weights": [[0, 0, "1/3"], [0, 1, "-1/3"]], "bias": [0]}, {"weights": [[0, 0, "%s"]], "bias": [0]}]}`
	for weight, want := range map[string]string{"3": "unsat", "3.000000000000000000001": "sat"} {
		doc, err := exactjson.Read(fmt.Sprintf(maximum, weight))
		if err != nil {
			t.Fatal(err)
		}
		claim := "(declare-const a Real)(declare-const b Real)(assert (distinct (f_1 a b) (ite (> a b) a b)))"
		if got := z3(t, written(t, doc.Network)+claim); got != want {
			t.Errorf("weight %s: got %s, want %s", weight, got, want)
		}
	}
}

func TestZ3AgreesExactly(t *testing.T) {
	literal := func(x rat.Rat) string {
		n, d := x.Fraction()
		return fmt.Sprintf(" (/ (- %v 1000000000000) %v)", rat.FromInt(n).Add(rat.Int(1e12)), d)
	}
	for k, n := range samples.Networks() {
		script := written(t, n)
		for _, x := range samples.Points(len(n.Inputs)) {
			args := ""
			for _, v := range x {
				args += literal(v)
			}
			for i, y := range n.Eval(x) {
				script += fmt.Sprintf("(assert (= (f_%d%s)%s))\n", i+1, args, literal(y))
			}
		}
		if got, refuted := z3(t, script), z3(t, script+"(assert (> (f_1"+strings.Repeat(" 0", len(n.Inputs))+") 1000000))"); got != "sat" || refuted != "unsat" {
			t.Errorf("network %d: %s, %s", k, got, refuted)
		}
	}
}
