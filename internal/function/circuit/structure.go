package circuit

import (
	"slices"

	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/rat"
)

// Uses counts, per variable, the arguments and outputs that read it, among the
// gates that some output depends on.
func (c *Circuit) Uses() []int {
	uses := make([]int, c.Vars())
	count := func(forms []linear.Form) {
		for _, f := range forms {
			for _, t := range f.Terms {
				uses[t.Var]++
			}
		}
	}
	count(c.Outputs)
	for v := c.Vars() - 1; v >= c.Inputs; v-- {
		if uses[v] > 0 {
			count(c.Gate(v).Args)
		}
	}
	return uses
}

// Rewrite rebuilds the gates that the outputs depend on, in order. replace gets
// the new circuit, a gate's old variable, and the gate over new variables.
func (c *Circuit) Rewrite(replace func(out *Circuit, v int, g Gate) linear.Form) *Circuit {
	out, uses := New(c.Inputs), c.Uses()
	values := append(linear.Variables(c.Inputs), make([]linear.Form, len(c.Gates))...)
	for v := c.Inputs; v < c.Vars(); v++ {
		if g := c.Gate(v); uses[v] > 0 {
			values[v] = replace(out, v, Gate{g.Op, linear.SubstituteAll(g.Args, values)})
		}
	}
	out.Outputs = linear.SubstituteAll(c.Outputs, values)
	return out
}

// Prune returns c without unused and repeated gates.
func (c *Circuit) Prune() *Circuit {
	return c.Rewrite(func(out *Circuit, _ int, g Gate) linear.Form { return out.Apply(g.Op, g.Args...) })
}

// Levels returns, per variable, the longest chain of gates that ends in it.
func (c *Circuit) Levels() []int {
	levels := make([]int, c.Vars())
	for i, g := range c.Gates {
		levels[c.Inputs+i] = Level(levels, g.Args...) + 1
	}
	return levels
}

// Level returns the highest level among the variables of forms.
func Level(levels []int, forms ...linear.Form) (level int) {
	for _, f := range forms {
		for _, t := range f.Terms {
			level = max(level, levels[t.Var])
		}
	}
	return level
}

// Ranges returns an interval for every variable, given one for each input.
// Ends are rounded outwards once they grow long.
func (c *Circuit) Ranges(inputs interval.Box) interval.Box {
	ranges := slices.Grow(slices.Clone(inputs), len(c.Gates))
	for _, g := range c.Gates {
		ranges = append(ranges, g.Range(ranges))
	}
	return ranges
}

// Range returns an interval for the result of g, given one for each variable before it.
func (g Gate) Range(ranges interval.Box) interval.Exact {
	switch {
	case g.Op >= Call:
		return interval.Exact{}
	case g.Op == Choice:
		return ranges.Range(g.Args[1]).Hull(ranges.Range(g.Args[2]))
	}
	sense := g.Op.Sense()
	r := ranges.Range(g.Args[0]).Scale(sense)
	for _, a := range g.Args[1:] {
		r = r.Max(ranges.Range(a).Scale(sense))
	}
	r = r.Scale(sense)
	r.Lo, r.Hi = ShortenUp(r.Lo.Neg()).Neg(), ShortenUp(r.Hi)
	return r
}

// ShortenUp returns x if that is short, and otherwise a number of about 24 bits just above it.
func ShortenUp(x rat.Rat) rat.Rat {
	if x.Bits() <= 32 {
		return x
	}
	step := rat.Pow2(x.Log2() - 24)
	return x.Neg().Div(step).Floor().Mul(step).Neg()
}
