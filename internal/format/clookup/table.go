package clookup

import (
	"fmt"

	"github.com/hinge-relu/hinge/internal/compile/lookup/program"
	"github.com/hinge-relu/hinge/internal/phrase"
)

func (s *writer) table(t *program.Table) (method string) {
	n := len(t.Starts)
	blocks := []block[float64]{{"where each segment starts", t.Starts}}
	for o := range t.Values {
		blocks = append(blocks,
			block[float64]{fmt.Sprintf("out[%d] there", o), t.Values[o]},
			block[float64]{"and its slope", t.Slopes[o]})
	}
	s.line("const %s *p = %s;", s.number, s.floats("table", blocks...))
	s.line("%s x = in[0];", s.number)
	if t.HoldsLow {
		start := s.literal(t.Starts[0])
		s.when("x < "+start, "x = %s;", start)
	}
	if t.HoldsHigh {
		start := s.literal(t.Starts[n-1])
		s.when("x > "+start, "x = %s;", start)
	}
	if t.First != nil {
		first, last := s.buckets("first", t.Search), len(t.First)-1
		s.line("const %s bucket = %s * %s;", s.number, s.minus("x", t.Origin), s.literal(t.Scale))
		s.when("bucket >= 0", "p += %s[bucket < %s ? (long)bucket : %d];", first, s.literal(float64(last)), last)
		s.cost.Comparisons++
		s.cost.Multiplications++
	}
	s.strides(t.Search, "x", "p")
	s.line("x -= p[0];")
	for o := range t.Values {
		s.line("out[%d] = p[%d] + p[%d] * x;", o, (2*o+1)*n, (2*o+2)*n)
		s.cost.Multiplications++
	}
	return tableText(n, t.Search)
}

func tableText(segments int, search program.Search) string {
	return fmt.Sprintf("a table of %s, by %s", phrase.Plural(segments, "segment"), searchText(search))
}
