package clookup

import (
	"fmt"
	"slices"

	"github.com/hinge-relu/hinge/internal/compile/lookup/program"
)

// contains writes NAME_contains, which tries each region until one of its rows fails.
func (s *writer) contains(m *program.Membership) {
	s.open("int %s_contains(const %s *in)\n", s.name, s.number)
	defer s.close()
	s.readAllInputs()
	for k, side := range m.Box {
		s.when(fmt.Sprintf("!(x%d >= %s && x%[1]d <= %[3]s)", k, s.literal(side.Lo), s.literal(side.Hi)), "return 0;")
		s.cost.Comparisons++
	}
	if slices.ContainsFunc(m.Regions, func(rows []program.Row) bool { return len(rows) == 0 }) {
		s.line("return 1;")
		return
	}
	var rows []int
	ends := make([]int, len(m.Regions))
	for i, region := range m.Regions {
		for _, row := range region {
			number := 2 * row.Plane
			if row.Negated {
				number++
			}
			rows = append(rows, number)
		}
		ends[i] = len(rows)
	}
	const wallsComment = "each wall: a coefficient for each input, and then the constant"
	walls := s.floats("walls", block[float64]{wallsComment, slices.Concat(m.Planes...)})
	rowTable := s.indices("rows", "the rows of all regions: twice a wall's number, plus 1 if it is negated", rows)
	endTable := s.indices("ends", "where each region's rows end", ends)
	s.line("%s slack = %s; // more than rounding can take from a row", s.number, s.literal(m.Slack))
	for k, weight := range m.Weights {
		s.line("slack += %s * (x%d < 0 ? -x%[2]d : x%[2]d);", s.literal(m.Slack*weight), k)
	}
	s.line("unsigned long k = 0;")
	s.open("for (long region = 0; region < %d; region++)", len(m.Regions))
	s.line("const unsigned long end = %s[region];", endTable)
	s.open("for (; k < end; k++)")
	s.line("const unsigned long row = %s[k];", rowTable)
	s.line("const %s *a = %s + %d * (row >> 1);", s.number, walls, len(s.Inputs)+1)
	s.line("const %s value = %s;", s.number, s.dot("a"))
	s.line("if (!((row & 1 ? -value : value) >= -slack)) { break; }")
	s.close()
	s.line("if (k == end) { return 1; }")
	s.line("k = end;")
	s.close()
	s.line("return 0;")
	s.cost.Comparisons += len(s.Inputs) + len(rows)
	s.cost.Multiplications += len(s.Inputs) * (1 + len(rows))
}
