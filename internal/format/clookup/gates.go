package clookup

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/hinge-relu/hinge/internal/compile/lookup/program"
	"github.com/hinge-relu/hinge/internal/phrase"
)

func (s *writer) gates(g *program.Gates) (method string) {
	forms := slices.Clone(g.Outputs)
	for _, gate := range g.Gates {
		forms = append(forms, gate.Args...)
	}
	s.readInputs(forms)
	if len(g.Gates) > 0 {
		s.line("%s next;", s.number)
	}
	for i, gate := range g.Gates {
		x := fmt.Sprintf("x%d", len(s.Inputs)+i)
		beats := " < "
		if gate.IsMax {
			beats = " > "
		}
		// A constant goes last, so that a NaN passes through a ReLU.
		args := slices.Clone(gate.Args)
		slices.SortStableFunc(args, func(a, b program.Affine) int { return cmp.Compare(len(b.Terms), len(a.Terms)) })
		s.line("%s %s = %s;", s.number, x, s.sum(args[0]))
		for _, arg := range args[1:] {
			s.line("next = %s;", s.sum(arg))
			s.when("next"+beats+x, "%s = next;", x)
		}
	}
	for o, output := range g.Outputs {
		s.line("out[%d] = %s;", o, s.sum(output))
	}
	if len(g.Gates) == 0 {
		return "one law"
	}
	return phrase.Plural(len(g.Gates), "gate") + ", each a maximum or a minimum"
}

// latticeLoop is the alpha-beta search of one output. Signs alternate with the depth, so that every level is a
// maximum. best[depth] is its value so far, which starts as that of the level two above: no less can matter.
// Once it reaches -best[depth - 1], the level above has no use for more.
const latticeLoop = `int depth = 2;
best[0] = best[1] = best[2] = -LARGEST;
for (unsigned long k = STARTS[o]; k < STARTS[o + 1];) {
    const unsigned long step = STEPS[2 * k];
    NUMBER value;
    if (step == 0) { // open a level
        depth++;
        best[depth] = best[depth - 2];
        k++;
        continue;
    }
    if (step == 1) { // close it
        value = -best[depth];
        depth--;
    } else {
        const NUMBER *a = LAWS + WIDTH * (step - 2);
        value = DOT;
        if (depth & 1) { value = -value; }
    }
    if (value > best[depth]) { best[depth] = value; }
    k = best[depth] >= -best[depth - 1] ? STEPS[2 * k + 1] : k + 1;
}
out[o] = best[2] + invalid;`

func (s *writer) lattice(l *program.Lattice) (method string) {
	var steps []int
	for _, step := range l.Steps {
		switch step.Law {
		case program.Open:
			steps = append(steps, 0, 0)
			continue
		case program.Close:
			steps = append(steps, 1, step.Exit)
		default:
			steps = append(steps, 2+step.Law, step.Exit)
			s.cost.Multiplications += len(s.Inputs)
		}
		s.cost.Comparisons += 2
	}
	const stepsComment = "each step (0 opens, 1 closes, 2 + j computes law j), and where to go on once its level is decided"
	fill := strings.NewReplacer(
		"LAWS", s.forms("laws", "each law", l.Laws),
		"STEPS", s.indices("steps", stepsComment, steps),
		"STARTS", s.indices("starts", "the first step of each output, and the end", l.Starts),
		"NUMBER", s.number,
		"LARGEST", s.literal(s.largest()),
		"WIDTH", strconv.Itoa(len(s.Inputs)+1),
		"DOT", s.dot("a"))
	s.readAllInputs()
	differences := make([]string, len(s.Inputs))
	for k := range differences {
		differences[k] = fmt.Sprintf("(x%d - x%[1]d)", k)
	}
	s.line("const %s invalid = %s; // 0, or NaN if an input is not finite", s.number, strings.Join(differences, " + "))
	s.line("%s best[%d];", s.number, l.Depth+2)
	s.open("for (long o = 0; o < %d; o++)", len(s.Outputs))
	for line := range strings.SplitSeq(fill.Replace(latticeLoop), "\n") {
		s.line("%s", line)
	}
	s.close()
	return "maxima and minima of " + phrase.Plural(len(l.Laws), "law") + ", with early exits"
}

func (s *writer) largest() float64 {
	if s.Type == program.Float32 {
		return math.MaxFloat32
	}
	return math.MaxFloat64
}
