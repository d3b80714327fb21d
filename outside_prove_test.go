//go:build outside

package hinge_test

import (
	"fmt"
	"math/big"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hinge-relu/hinge"
	"github.com/hinge-relu/hinge/internal/format/weights/weightstest"
)

// replayResults runs the inputs of result files in onnxruntime, and has z3 read the property and judge that run.
const replayResults = `
import re, subprocess, sys
from decimal import Decimal
import numpy, onnxruntime
for network, property, result in zip(*[iter(sys.argv[1:])] * 3):
    inputs = [Decimal(x) for x in re.findall(r"\(X_\d+ (\S+?)\)", open(result).read())]
    session = onnxruntime.InferenceSession(network)
    feed = session.get_inputs()[0]
    x = numpy.array([float(v) for v in inputs], numpy.float32)
    y = session.run(None, {feed.name: x.reshape([n if isinstance(n, int) else 1 for n in feed.shape])})[0].ravel()
    script = open(property).read()
    for name, values in ("X", x), ("Y", y):
        for i, v in enumerate(values):
            script += f"(assert (= {name}_{i} {Decimal(float(v)):f}))\n"
    print(subprocess.run(["z3", "-in"], input=script + "(check-sat)", text=True, capture_output=True).stdout.strip())
`

func TestAcasXuAsPublishedAndInOnnxruntime(t *testing.T) {
	var files []string
	for i, a := range acasInstances(t) {
		o := a.prove(t, i%10 == 0)
		if o.Verdict == hinge.Violated {
			result := filepath.Join(t.TempDir(), "result.txt")
			stopOn(t, o.SaveResult(t.Context(), result))
			files = append(files, a.network, a.property, result)
		}
	}
	answers := strings.Fields(string(weightstest.Python(t, "", replayResults, files...)))
	if len(answers) != len(files)/3 {
		t.Fatalf("for %d witnesses, z3 says %q", len(files)/3, answers)
	}
	for i, answer := range answers {
		if answer != "sat" {
			t.Errorf("%s, %s: the witness is no violation in onnxruntime", files[3*i], files[3*i+1])
		}
	}
}

// toyCondition is one condition in two languages.
type toyCondition struct{ formula, smt string }

// toyConditions draws conditions with small integers, which make ties common.
type toyConditions struct {
	*rand.Rand
	gates bool // also max and abs, which VNN-LIB lacks
}

func (r toyConditions) value(names []string, depth int) toyCondition {
	if depth > 0 && r.gates && r.IntN(3) == 0 {
		a, b := r.value(names, depth-1), r.value(names, depth-1)
		return toyCondition{
			fmt.Sprintf("max(%s, -abs(%s))", a.formula, b.formula),
			fmt.Sprintf("(let ((a %s) (b (- (abs %s)))) (ite (> a b) a b))", a.smt, b.smt),
		}
	}
	c := r.Int64N(7) - 3
	v := toyCondition{fmt.Sprint(c), smtNumber(big.NewRat(c, 1))}
	for range r.IntN(2) + depth/2 {
		name, c := names[r.IntN(len(names))], r.Int64N(5)-2
		v.formula += fmt.Sprintf(" + %d %s", c, name)
		v.smt = fmt.Sprintf("(+ %s (* %s %s))", v.smt, smtNumber(big.NewRat(c, 1)), name)
	}
	return v
}

func (r toyConditions) condition(names []string, depth int) toyCondition {
	if depth == 0 {
		a, b := r.value(names, 2), r.value(names, 0)
		i := r.IntN(6)
		return toyCondition{
			fmt.Sprintf("%s %s %s", a.formula, []string{"<", "<=", ">", ">=", "==", "!="}[i], b.formula),
			fmt.Sprintf("(%s %s %s)", []string{"<", "<=", ">", ">=", "=", "distinct"}[i], a.smt, b.smt),
		}
	}
	a, b := r.condition(names, r.IntN(depth)), r.condition(names, r.IntN(depth))
	op := []string{"and", "and", "or"}[r.IntN(3)]
	c := toyCondition{fmt.Sprintf("(%s %s %s)", a.formula, op, b.formula), fmt.Sprintf("(%s %s %s)", op, a.smt, b.smt)}
	if r.IntN(4) == 0 {
		return toyCondition{"not " + c.formula, "(not " + c.smt + ")"}
	}
	return c
}

const toyDeclarations = "(declare-const X_0 Real)(declare-const X_1 Real)" +
	"(declare-const Y_0 Real)(declare-const Y_1 Real)"

func TestZ3AgreesOnRandomProperties(t *testing.T) {
	names := []string{"x1", "x2", "y1", "y2"}
	inVNNLIB := strings.NewReplacer("x1", "X_0", "x2", "X_1", "y1", "Y_0", "y2", "Y_1")
	seen := map[hinge.Verdict]int{}
	for seed := range uint64(400) {
		r := toyConditions{Rand: rand.New(rand.NewPCG(seed, 14)), gates: seed%2 == 0}
		network, bounded := newToyNetwork(r.Rand, []int{2, 3, 3, 2}), seed%3 > 0
		f := network.open(t, map[bool][]string{true: {"domain=-1:1"}}[bounded]...)
		assumed, bad := r.condition(names[:2], r.IntN(3)), r.condition(names, 1+r.IntN(3))
		property := hinge.Property{Claim: "not (" + bad.formula + ")", Assume: []string{assumed.formula}}
		if !r.gates {
			text := toyDeclarations + inVNNLIB.Replace("(assert "+assumed.smt+")(assert "+bad.smt+")")
			property = hinge.Property{Path: scratchFile(t, "toy.vnnlib", []byte(text))}
		}
		script, _ := smtInputs(2, bounded)
		units, outputs := network.smt("n")
		script += fmt.Sprintf("%s(define-fun y1 () Real %s)(define-fun y2 () Real %s)(assert %s)",
			units, outputs[0], outputs[1], assumed.smt)

		o, err := hinge.Prove(t.Context(), f, property, hinge.ProveOptions{Certify: true})
		want := "unsat"
		switch {
		case err != nil && !strings.Contains(err.Error(), "satisfies"):
			t.Errorf("seed %d: %v, for %v on %s, of %s where %s",
				seed, err, network, f.Domain(), bad.formula, assumed.formula)
			continue
		case err != nil && r.gates: // the assumptions alone
		case err != nil || o.Verdict == hinge.Holds:
			script += "(assert " + bad.smt + ")"
		default:
			want = "sat"
			script += fmt.Sprintf("(assert (and %s (= x1 %s) (= x2 %s)))",
				bad.smt, smtNumber(o.Witness[0]), smtNumber(o.Witness[1]))
		}
		if got := askZ3(t, script, 60); got != want {
			t.Errorf("seed %d: z3 says %s, but hinge %v, %v, of %s where %s",
				seed, got, o, err, bad.formula, assumed.formula)
		}
		if err == nil {
			seen[o.Verdict]++
		}
	}
	if min(seen[hinge.Holds], seen[hinge.Violated]) < 20 {
		t.Errorf("the verdicts are lopsided: %v", seen)
	}
}
