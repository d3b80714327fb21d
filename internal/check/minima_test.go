package check_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/hinge-relu/hinge/internal/proof"
)

func TestMinimaRefusesAnotherSum(t *testing.T) {
	// Of x, -x and 1 the first two have the average 0, so 1 is never the smallest.
	valid := func() proof.Certificate {
		return claim(1, "", gates(1, "min x, -x, 1; v1"), gates(1, "min x, -x; v1"), "0", last(proof.Minima{}))
	}
	refusesEach(t, valid,
		source("a constant that can be the smallest", notBuilt, gates(1, "min x, -x, -1/1000; v1")),
		source("a maximum", notBuilt, gates(1, "max x, -x, 1; v1")),
		source("a choice", mayJump, gates(1, "choice x, -x, x; v1")),
		result("another law is gone", 1, notBuilt, gates(1, "min x, 1; v1")),
		result("another multiple", 1, notBuilt, gates(1, "min x, -x; 2v1")),
	)
	two := claim(1, "", gates(1, "x, x"), gates(1, "x, 2x"), "0", last(proof.Minima{}))
	two.Functions[0].Outputs, two.Functions[1].Outputs = make([]string, 2), make([]string, 2)
	mustRefuse(t, two, 1, "one output")
}

// Where x + y <= 0, the smaller of x and y is at most 0.
func TestARelationMustHoldOnTheDomain(t *testing.T) {
	valid := func() proof.Certificate {
		relation := proof.Relation{Laws: []int{0, 1, 2}, Weights: numbers("-1 -1 2"), Multipliers: form("v0")}
		return claim(2, "-x - y", gates(2, "min x, y, 0; v2"), gates(2, "min x, y; v2"), "0",
			last(proof.Minima{Relations: []proof.Relation{relation}}))
	}
	relation := func(name, reason, weights, multipliers string, laws ...int) corruption {
		return evidence(name, 1, reason, func(r *proof.Minima) {
			r.Relations[0] = proof.Relation{Laws: laws, Weights: numbers(weights), Multipliers: form(multipliers)}
		})
	}
	const unfit = "does not fit"
	refusesEach(t, valid,
		domain("a larger domain", 1, notImplied, "1/1000 - x - y"),
		relation("weights that do not add up to 0", unfit, "-1 -1 3", "v0", 0, 1, 2),
		relation("weights of 0", unfit, "0 0 0", "", 0, 1, 2),
		relation("the opposite weights", notImplied, "1 1 -2", "v0", 0, 1, 2),
		relation("a weight too few", missing, "-1 1", "v0", 0, 1, 2),
		relation("no multipliers", notImplied, "-1 -1 2", "", 0, 1, 2),
		relation("a negative multiplier", "is negative", "1 1 -2", "-v0", 0, 1, 2),
		relation("laws out of order", unfit, "-1 -1 2", "v0", 1, 0, 2),
		relation("a minimum that there is not", unfit, "-1 1", "v0", 0, 1),
		relation("a law that there is not", missing, "-1 -1 2", "v0", 0, 1, 3),
		evidence("twice", 1, unfit, func(r *proof.Minima) { r.Relations = append(r.Relations, r.Relations[0]) }),
		evidence("no relation", 1, notBuilt, func(r *proof.Minima) { r.Relations = nil }),
	)
}

func TestMinimaRefusesMoreLawsThanItCanHold(t *testing.T) {
	minimumOf := func(n int) proof.Certificate {
		var inputs []string
		for k := range n {
			inputs = append(inputs, fmt.Sprint("v", k))
		}
		body := gates(n, fmt.Sprintf("min %s; v%d", strings.Join(inputs, ", "), n))
		return claim(n, "", body, body, "0", last(proof.Minima{}))
	}
	mustProve(t, minimumOf(15))
	mustRefuse(t, minimumOf(16), 1, "too many")
}
