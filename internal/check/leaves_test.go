package check_test

import (
	"slices"
	"testing"

	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/function/circuit"
	"github.com/hinge-relu/hinge/internal/proof"
)

// This file tests the leaves that do not need both functions to be affine.

func asLattice(rule proof.Cases, dual bool) proof.Step {
	rule.Dual = []bool{dual}
	return last(rule)
}

func TestALatticeMustReachTheFunctionAndNotRiseAboveIt(t *testing.T) {
	for _, dual := range []bool{false, true} {
		valid := func() proof.Certificate {
			clamp := regions("-x: 0", "x, 1 - x: x", "x - 1: 1")
			rule := within("1/10", onRegions(0, 0, 1, 2), byLattice, byLattice, byLattice)
			return claim(1, "", clamp, gates(1, "min x, 1.1; max v1, -0.1; v2"), "1/10", asLattice(rule, dual))
		}
		refusesEach(t, valid,
			result("too high", 1, notShown, gates(1, "min x, 1.101; max v1, -0.1; v2")),
			result("too low", 1, notShown, gates(1, "min x, 1.1; max v1, -0.101; v2")),
			result("a term too few", 1, notShown, gates(1, "min x, 1; v1")),
			result("a law too few", 1, notShown, gates(1, "max x, 0; v1")),
			result("a choice", 1, "lead to a lattice", gates(1, "min x, 1; choice x, v1, 0; v2")),
			result("splines", 1, "lead to a lattice", hinges("0", "0 1 1 -1")),
			bound("a smaller bound", notShown, "0.099"),
			tree("no laws to compare with", notShown, byLattice),
			evidence("neither primal nor dual", 1, missing, func(r *proof.Cases) { r.Dual = nil }),
		)
	}
}

// Neither x nor -x stays below 0, but their average does.
func TestABlendMustBeAnAverageOfLawsOfTheTerm(t *testing.T) {
	blend := func(output int, laws, weights string) proof.Case {
		return proof.Case{Kind: proof.ByLattice, Blends: []proof.Blend{{Output: output, Laws: forms(laws),
			Weights: form(weights)}}}
	}
	const half = "1/2v0 + 1/2v1"
	valid := func() proof.Certificate {
		return claim(1, "", gates(1, "0"), gates(1, "min x, -x; max v1, 0; v2"), "0",
			asLattice(within("0", blend(0, "x, -x", half)), false))
	}
	refusesEach(t, valid,
		tree("no blend", notShown, byLattice),
		tree("for another output", notShown, blend(1, "x, -x", half)),
		tree("of a law of another term", notShown, blend(0, "0", "v0")),
		tree("of a foreign law", "that the lattice does not", blend(0, "x, -x - 1", half)),
		tree("other weights", "rises above", blend(0, "x, -x", "1/3v0 + 2/3v1")),
		tree("weights that add up to 2", "add up to 1", blend(0, "x, -x", "v0 + v1")),
		tree("no laws", "add up to 1", blend(0, "", "")),
		tree("a negative weight", "is negative", blend(0, "x, -x, 0", "-v0 - v1 + 3v2")),
		result("a term with only one of the laws", 1, notShown, gates(1, "min x, -x; min x, 1; max v1, v2, 0; v3")),
		evidence("read as its dual", 1, "rises above", func(r *proof.Cases) {
			r.Dual[0], r.Tree[0] = true, blend(0, "x, -x", "v0")
		}),
	)
}

// Each argument of the one gate opens to the same long law, so this takes much work and little memory.
func TestALatticeThatIsTooLargeIsRefused(t *testing.T) {
	const size = 9000 // inputs and arguments, whose product is past the limit
	c := circuit.Affine(size, []linear.Form{linear.FromDense(slices.Repeat(numbers("1"), size+1), rat.Zero)})
	c.Gates = []circuit.Gate{{Op: circuit.Max, Args: make([]linear.Form, size)}}
	cert := claim(size, "", gates(size, "0"), &proof.Body{Circuit: c}, "0", asLattice(within("0", byLattice), false))
	mustRefuse(t, cert, 1, "too large to multiply out")
}
