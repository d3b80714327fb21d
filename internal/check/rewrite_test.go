package check_test

import (
	"testing"

	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/proof"
)

// With no forms in place of the inputs, x must not be taken for the first gate.
func TestAnEmptyListOfInputsReplacesNone(t *testing.T) {
	first, second := gates(1, "call 0, 0, 5; choice 1, x, v1; v2"), gates(1, "call 0, 0, 5; v1")
	first.Callees = []proof.Function{fn(1, "", regions(": 7"))}
	second.Callees = first.Callees
	rule := proof.Rewrite{Inputs: []linear.Form{}}
	mustRefuse(t, claim(1, "", first, second, "0", last(rule)), 1, "not the circuit")
	mustProve(t, claim(1, "", first, gates(1, "x"), "0", last(rule)))
}
