package vnnlib

import (
	"fmt"
	"strings"
	"testing"

	"github.com/hinge-relu/hinge/internal/exact/linearops"
	"github.com/hinge-relu/hinge/internal/exact/literal"
	"github.com/hinge-relu/hinge/internal/fault"
	"github.com/hinge-relu/hinge/internal/format/weights/weightstest"
	"github.com/hinge-relu/hinge/internal/function/circuit"
	"github.com/hinge-relu/hinge/internal/function/condition"
)

const network = `(vnnlib-version <2.0>) (declare-network f (declare-input A Real [2, 3]) (declare-input B float32 [])
(declare-output Y float64 [1,2] "scores (raw); unscaled"))` + "\n"

// conditionText calls the variables v0, v1, ...
func conditionText(c condition.Condition) string {
	if c.IsComparison() {
		value := linearops.Text(c.Value, func(v int) string { return fmt.Sprint("v", v) }, literal.Exact)
		return value + map[condition.Kind]string{condition.AtLeastZero: " >= 0", condition.AboveZero: " > 0"}[c.Kind]
	}
	var parts []string
	for _, part := range c.Operands(c.Kind) {
		parts = append(parts, conditionText(part))
	}
	if len(parts) == 1 {
		return parts[0]
	}
	name := map[condition.Kind]string{condition.And: "all", condition.Or: "any"}[c.Kind]
	return name + "(" + strings.Join(parts, ", ") + ")"
}

// queries gives, by text, the bad case and the assumptions.
var queries = map[string][2]string{
	declarations + "(assert (< X_0 Y_0))":                      {"-v0 + v2 > 0", "all()"},
	declarations + "(assert (not (< X_0 (- X_1 1 2))))":        {"v0 - v1 + 3 >= 0", "v0 - v1 + 3 >= 0"},
	declarations + "(assert (distinct Y_0 0))":                 {"any(-v2 > 0, v2 > 0)", "all()"},
	declarations + "(assert (=> (> X_0 0) (> X_1 0) false))":   {"any(-v0 >= 0, -v1 >= 0)", "any(-v0 >= 0, -v1 >= 0)"},
	declarations + "(assert (not (or (> Y_0 0) (> X_0 0))))":   {"all(-v2 >= 0, -v0 >= 0)", "-v0 >= 0"},
	declarations + "(assert (< Y_0 Y_0))":                      {"0 > 0", "all()"},
	network + "(assert (== Y[0, 1] (+ A[1,0] B)))":             {"all(-v3 - v6 + v8 >= 0, v3 + v6 - v8 >= 0)", "all()"},
	network + "(assert (and (> A [0,2] -1.5) (<= Y[0,0] 0)) )": {"all(v2 + 1.5 > 0, -v7 >= 0)", "v2 + 1.5 > 0"},
	"(declare-const X_1_0 Real)(declare-const X_0_1 Real)(declare-const X_0_0 Real)(declare-const X_1_1 Real)" +
		"(declare-const Y_0 Real)(assert (> X_1_0 Y_0))": {"v2 - v4 > 0", "all()"},
}

var refusedQueries = map[string]string{
	declarations + "(assert (<= (* X_0 Y_0) 1))":                     "line 2, column 13: this term is not linear",
	declarations + "(assert (<= Y_1 1))":                             `"Y_1" is neither`,
	declarations + "(assert (let ((a X_0)) (<= a 1)))":               `line 2, column 9: expected a comparison`,
	declarations + "(assert (<= (ite (> X_0 0) X_0 0) 1))":           `found "ite"`,
	declarations + "(assert or)":                                     "in brackets",
	declarations + "(declare-const Y_2 Real)":                        "Y_1 is not declared",
	declarations + "(declare-const X_0_1 Real)":                      "different numbers of indices",
	"(declare-const X_0 Real)":                                       "Y_0 is not declared",
	network + "(assert (<= A[2,0] 1))":                               `3, column 13: "A[2,0]" is not an element`,
	network + "(assert (<= A[1] 1))":                                 "has the shape [2,3]",
	network + "(assert (<= 1 A[1,1))":                                "is not an element",
	network + "(declare-network g)":                                  "line 3, column 1: this is a second network",
	network + declarations:                                           "mixes",
	"(vnnlib-version <3.0>)":                                         "version is not supported",
	"(declare-network f (declare-hidden H Real [2] \"h\"))":          `"declare-hidden" is not supported`,
	"(declare-network f (declare-input X int8 [2]))":                 `the type "int8" is not supported`,
	"(declare-network f (declare-input X Real [-1]))":                "not a shape",
	"(declare-network f (declare-input X Real [99999,99999,99999]))": "limit",
	strings.Replace(network, "[])", `[] "b")`, 1):                    "by their ONNX names",
}

func TestQueries(t *testing.T) {
	for text, want := range queries {
		q, err := Read(text)
		if err != nil {
			t.Fatalf("%s: %v", text, err)
		}
		if got := [2]string{conditionText(q.Bad), conditionText(q.Assumed)}; got != want {
			t.Errorf("%s gives %q, want %q", text, got, want)
		}
	}
	for text, part := range refusedQueries {
		_, err := Read(text)
		weightstest.Refused(t, err, fault.Input, part)
	}
}

func FuzzQuery(f *testing.F) {
	for text := range queries {
		f.Add(text)
	}
	for text := range refusedQueries {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		q, err := Read(text)
		if err != nil || Size(q.Inputs...)+Size(q.Outputs...) > 1000 {
			return
		}
		inputs := Size(q.Inputs...)
		// Multiplying out fails on a variable past the circuit's, so the assumptions must read no output.
		if _, err := q.Assumed.Property(circuit.New(inputs), inputs); err != nil {
			return
		}
		p, err := q.Bad.Property(circuit.New(inputs+Size(q.Outputs...)), inputs)
		if err == nil && !condition.Same(p, p) {
			t.Error("a property differs from itself")
		}
	})
}
