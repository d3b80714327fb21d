// Package milp writes a function as a mixed-integer linear program, in the LP format of CPLEX, which HiGHS, Gurobi,
// SCIP, CBC and GLPK read too. The program maximises the first output over the domain.
//
// There are three formulations: one binary for each neuron of a network (network.go), convex combinations of the
// vertices of a table or grid (mesh.go), and one copy of the inputs for each cell (cells.go). They state their rows
// exactly. The model (model.go, units.go, head.go) brings those into the range of numbers that solvers can handle.
package milp

import (
	"io"
	"regexp"

	"github.com/hinge-relu/hinge/internal/analysis/formulation"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/fault"
	"github.com/hinge-relu/hinge/internal/format/identifier"
)

// Summary describes a written model.
type Summary struct {
	Variables, Binaries, Rows int // the variables include the binaries
	Warnings                  []string
}

// magnificationLog2 is the factor, as a power of two, that turns a solver's tolerance of 1e-6 into more than 1%.
const magnificationLog2 = 14

// longestPrefix keeps names within the 100 characters that CBC reads.
const longestPrefix = 64

var (
	plainName = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_.]*$`)
	number    = regexp.MustCompile(`^(?i:inf|nan)`)
)

// CheckPrefix returns an error unless every solver reads the names that start with a prefix. It may be empty.
func CheckPrefix(prefix string) error {
	quoted := identifier.Quote(prefix)
	switch {
	case prefix == "":
	case !plainName.MatchString(prefix):
		return fault.Inputf("--prefix %s cannot start a name in a mixed-integer model: "+
			"use the letters A to Z and a to z, digits, _ and . and begin with a letter or _", quoted)
	case number.MatchString(prefix):
		return fault.Inputf("--prefix %s begins with %s, which HiGHS reads as a number; put _ in front",
			quoted, prefix[:3])
	case len(prefix) > longestPrefix:
		return fault.Inputf("--prefix has %d characters, and may have at most %d", len(prefix), longestPrefix)
	}
	return nil
}

// WriteGraph writes a model whose relaxation is the convex hull of a graph. Every name starts with the prefix.
func WriteGraph(w io.Writer, g *formulation.Graph, prefix string) (Summary, error) {
	m, err := newModel(w, prefix)
	if err != nil {
		return Summary{}, err
	}
	m.comment("The graph of a piecewise-linear function, written by hinge.")
	x, y := m.begin(g.Inputs, g.Outputs, g.X, g.Y)
	for o, change := range g.Steepest {
		if span := spanOf(g.Y[o]); !span.IsZero() && span.Mul(rat.Pow2(magnificationLog2)).Less(change) {
			m.warn("%s is so steep in places that a millionth of an input's range changes it by over 1%% of its own. "+
				"A solver does not place the inputs more precisely unless you tighten its tolerances",
				prefix+name("y", o))
			break
		}
	}
	if g.Mesh != nil {
		m.combineVertices(g.Mesh, x, y)
	} else {
		m.chooseCell(g.Cells, x, y)
	}
	return m.end()
}
