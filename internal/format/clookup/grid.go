package clookup

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/hinge-relu/hinge/internal/compile/lookup/program"
)

func (s *writer) grid(g *program.Grid) (method string) {
	var coordinates []program.Affine
	for _, axis := range g.Axes {
		coordinates = append(coordinates, axis.Coordinate)
	}
	s.readInputs(coordinates)
	var blocks []block[float64]
	for o, values := range g.Values {
		blocks = append(blocks, block[float64]{valuesComment(o), values})
	}
	s.line("const %s *v = %s;", s.number, s.floats("values", blocks...))
	var strides []int
	var sizes []string
	for k, axis := range g.Axes {
		s.axis(k, axis)
		strides = append(strides, axis.Stride)
		sizes = append(sizes, strconv.Itoa(axis.Cells+1))
	}
	s.simplex(strides, s.number, func(fractions, nodes []string) {
		for o := range g.Values {
			at := func(i int) string { return node(o*len(g.Values[0]), nodes[i]) }
			sum := at(0)
			for i, fraction := range fractions {
				sum += fmt.Sprintf(" + %s * (%s - %s)", fraction, at(i+1), at(i))
			}
			s.line("out[%d] = %s;", o, sum)
		}
	})
	s.cost.Multiplications += len(g.Axes) * len(g.Values)
	return "a grid of " + strings.Join(sizes, " x ") + " nodes"
}

func valuesComment(o int) string {
	return fmt.Sprintf("out[%d] at each node, the last axis varying fastest", o)
}

// node returns the expression for a value at an offset from the lowest node of the cell.
func node(first int, offset string) string {
	switch {
	case first == 0:
		return "v[" + offset + "]"
	case offset == "0":
		return fmt.Sprintf("v[%d]", first)
	}
	return fmt.Sprintf("v[%dL + %s]", first, offset)
}

func times(count string, stride int) string {
	if stride == 1 {
		return count
	}
	return count + " * " + strconv.Itoa(stride)
}

// axis moves v to the cell along axis k, and sets the fraction fk. A NaN fails every test, and stays at the start.
func (s *writer) axis(k int, a program.Axis) {
	x := s.sum(a.Coordinate)
	if strings.Contains(x, " ") {
		s.line("const %s u%d = %s;", s.number, k, x)
		x = fmt.Sprintf("u%d", k)
	}
	s.cost.Comparisons += 2
	s.cost.Multiplications++
	if a.Even {
		s.line("%s f%d = %s * %s;", s.number, k, s.minus(x, a.Origin), s.literal(a.Scale))
		s.open("if (!(f%d > 0))", k)
		s.line("f%d = 0;", k)
		s.otherwise(" if (f%d < %s)", k, s.literal(float64(a.Cells)))
		s.line("const long cell = (long)f%d;", k)
		s.line("v += %s;", times("cell", a.Stride))
		s.line("f%d -= (%s)cell;", k, s.number)
	} else {
		s.line("%s f%d;", s.number, k)
		s.open("if (!(%s >= %s))", x, s.literal(a.Starts[0]))
		s.line("f%d = 0;", k)
		s.otherwise(" if (%s < %s)", x, s.literal(a.End))
		s.searchAxis(k, a, x)
	}
	s.otherwise("")
	s.line("v += %d;", (a.Cells-1)*a.Stride)
	s.line("f%d = 1;", k)
	s.close()
}

func (s *writer) searchAxis(k int, a program.Axis, x string) {
	table := s.floats(fmt.Sprintf("axis%d", k),
		block[float64]{"where each cell starts", a.Starts}, block[float64]{"one over its width", a.Scales})
	s.line("const %s *p = %s;", s.number, table)
	if a.First != nil {
		first := s.buckets(fmt.Sprintf("first%d", k), a.Search)
		s.line("p += %s[(long)(%s * %s)];", first, s.minus(x, a.Origin), s.literal(a.Scale))
		s.cost.Multiplications++
	}
	s.strides(a.Search, x, "p")
	s.line("v += %s;", times("(p - "+table+")", a.Stride))
	s.line("f%d = (%s - p[0]) * p[%d];", k, x, a.Cells)
}

// simplex sorts the fractions f0, f1 and so on. It calls write with them, falling, and with the offsets of the
// nodes on the way from the cell's lowest to its highest.
func (s *writer) simplex(strides []int, fractionType string, write func(fractions, nodes []string)) {
	const mostBranched = 3 // axes; a branch for each order saves moves, but there are n! of them
	n := len(strides)
	s.cost.Comparisons += n * (n - 1) / 2
	if n <= mostBranched {
		s.branchOnOrder(strides, []int{0}, 1, 1, write)
		return
	}
	for k, stride := range strides {
		s.line("long s%d = %d;", k, stride)
	}
	for k := range n {
		for j := k; j > 0; j-- {
			s.open("if (f%d < f%d)", j-1, j)
			s.line("const %s f = f%d; f%[2]d = f%d; f%[3]d = f;", fractionType, j-1, j)
			s.line("const long s = s%d; s%[1]d = s%d; s%[2]d = s;", j-1, j)
			s.close()
		}
	}
	var fractions []string
	nodes := []string{"0"}
	for k := range n {
		if k > 0 {
			s.line("s%d += s%d;", k, k-1)
		}
		fractions = append(fractions, fmt.Sprintf("f%d", k))
		nodes = append(nodes, fmt.Sprintf("s%d", k))
	}
	write(fractions, nodes)
}

// branchOnOrder writes an insertion sort as branches. The next axis belongs at a place in the order, or before it.
func (s *writer) branchOnOrder(strides, order []int, next, place int, write func(fractions, nodes []string)) {
	insert := func() {
		s.branchOnOrder(strides, slices.Insert(slices.Clone(order), place, next), next+1, next+1, write)
	}
	switch {
	case next == len(strides):
		var fractions []string
		nodes, offset := []string{"0"}, 0
		for _, k := range order {
			offset += strides[k]
			fractions = append(fractions, fmt.Sprintf("f%d", k))
			nodes = append(nodes, strconv.Itoa(offset))
		}
		write(fractions, nodes)
	case place == 0:
		insert()
	default:
		s.open("if (f%d >= f%d)", order[place-1], next)
		insert()
		s.otherwise("")
		s.branchOnOrder(strides, order, next, place-1, write)
		s.close()
	}
}
