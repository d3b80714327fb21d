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
const latticeLoop = `int depth = 1;
best[0] = best[1] = -LARGEST;
for (unsigned long k = STARTS[o]; k < STARTS[o + 1];) {
    const unsigned long first = STEPS[3 * k], end = STEPS[3 * k + 1];
    NUMBER value = best[depth - 1];
    if (first <= end) { // open a level, and compute its laws
        const NUMBER enough = -best[depth], sign = depth & 1 ? 1 : -1;
        for (unsigned long j = first; j < end; j++) {
            const NUMBER *a = LAWS + WIDTH * (unsigned long)MEMBERS[j];
            const NUMBER law = sign * (DOT);
            if (law > value) {
                value = law;
                if (value >= enough) { break; }
            }
        }
        depth++;
    } else { // close it
        if (-best[depth] > value) { value = -best[depth]; }
        depth--;
    }
    best[depth] = value;
    k = value >= -best[depth - 1] ? STEPS[3 * k + 2] : k + 1;
}
out[o] = best[2] + invalid;`

func (s *writer) lattice(l *program.Lattice) (method string) {
	var steps, members []int
	for _, step := range l.Steps {
		if step.Closes {
			steps = append(steps, 1, 0, step.Exit)
		} else {
			steps = append(steps, len(members), len(members)+len(step.Laws), step.Exit)
			members = append(members, step.Laws...)
		}
	}
	s.cost.Comparisons = 2*len(members) + len(l.Steps)*3/2 // each step compares once, and one that closes twice
	s.cost.Multiplications = (len(s.Inputs) + 1) * len(members)
	const stepsComment = "each step's range of members (1, 0 to close a level), and where to go if its level is decided"
	fill := strings.NewReplacer(
		"LAWS", s.forms("laws", "each law", l.Laws),
		"MEMBERS", s.indices("members", "the laws of each level", members),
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
