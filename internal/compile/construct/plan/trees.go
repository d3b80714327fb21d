package plan

import (
	"math"
	"slices"

	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/function/circuit"
)

// maxMatched is the most arguments among which the best pair is searched for.
const maxMatched = 24

// Style is a way to build trees.
type Style struct {
	// Chain is how many affine arguments join one after another. Such a link costs
	// one neuron where a join of two trees costs two, but each takes a layer.
	// At 2 the tree is balanced, and has the least depth.
	Chain int
	// Overlap takes three values as max(max(a, c), max(b, c)), which saves a
	// neuron on an unbounded domain, where c alone would cross a layer in two.
	Overlap bool
}

// planner builds a tree for each gate of a circuit, sharing pairs between them, most frequent first.
type planner struct {
	Style
	c      *circuit.Circuit
	args   linear.Set
	counts map[pair]int // how many gates have both
	built  map[pair]int // numbers for the pairs made so far, below 0
}

type pair struct {
	op   circuit.Op
	a, b int
}

// item is an argument, or a tree of some.
type item struct {
	plan      *Tree
	id, depth int
}

func newPlanner(c *circuit.Circuit, s Style) *planner {
	p := &planner{Style: s, c: c, counts: map[pair]int{}, built: map[pair]int{}}
	for _, g := range c.Gates {
		if len(g.Args) > maxMatched {
			continue
		}
		items := p.items(g, nil)
		for i, a := range items {
			for _, b := range items[:i] {
				if p.counts[pairOf(g.Op, a, b)]++; len(items) == 2 {
					p.join(g.Op, a, b)
				}
			}
		}
	}
	return p
}

func pairOf(op circuit.Op, a, b item) pair { return pair{op, min(a.id, b.id), max(a.id, b.id)} }

func (p *planner) items(g circuit.Gate, depths []int) []item {
	items := make([]item, len(g.Args))
	for i, a := range g.Args {
		items[i].plan = &Tree{Arg: i}
		if items[i].id, _ = p.args.Add(a); depths != nil {
			items[i].depth = circuit.Level(depths, a)
		}
	}
	return items
}

func (p *planner) join(op circuit.Op, a, b item) item {
	key := pairOf(op, a, b)
	if p.built[key] == 0 {
		p.built[key] = -len(p.built) - 1
	}
	return item{&Tree{Parts: []*Tree{a.plan, b.plan}}, p.built[key], max(a.depth, b.depth) + 1}
}

// match removes the best two items from a pair of lists, which may be the same, and joins them.
func (p *planner) match(op circuit.Op, as, bs *[]item) item {
	i, k, best := 0, 0, -1
	if as == bs {
		k = 1
	}
	for x := 0; len(*as) <= maxMatched && len(*bs) <= maxMatched && x < len(*as); x++ {
		for y, b := range *bs {
			key := pairOf(op, (*as)[x], b)
			score := p.counts[key]
			if p.built[key] != 0 {
				score += 1 << 30
			}
			if score > best && (as != bs || x < y) {
				i, k, best = x, y, score
			}
		}
	}
	joined := p.join(op, (*as)[i], (*bs)[k])
	remove := func(items *[]item, at int) {
		copy((*items)[1:], (*items)[:at])
		*items = (*items)[1:]
	}
	remove(bs, k)
	remove(as, i)
	return joined
}

// tree plans a gate whose arguments are ready at the given depths. Layer by layer it joins what is ready.
func (p *planner) tree(g circuit.Gate, depths []int) (*Tree, int) {
	var leaves, waiting []item
	items := p.items(g, depths)
	if len(items) == 2 {
		return firstTwo, max(items[0].depth, items[1].depth) + 1
	}
	if p.Overlap && len(items) == 3 {
		top := p.join(g.Op, p.join(g.Op, items[0], items[2]), p.join(g.Op, items[1], items[2]))
		return top.plan, top.depth
	}
	for _, it := range items {
		if it.depth == 0 {
			leaves = append(leaves, it)
		} else {
			waiting = append(waiting, it)
		}
	}
	chains := (len(leaves) + p.Chain - 1) / p.Chain
	if p.Chain > 2 {
		chains -= len(waiting)
	}
	for ; chains > 0 && len(leaves) > 1; chains-- {
		waiting = append(waiting, p.match(g.Op, &leaves, &leaves))
	}
	for len(waiting)+len(leaves) > 1 {
		slices.SortStableFunc(waiting, func(a, b item) int { return a.depth - b.depth })
		layer := waiting[0].depth
		if len(leaves) == 0 {
			layer = waiting[1].depth
		}
		n, _ := slices.BinarySearchFunc(waiting, layer+1, func(a item, depth int) int { return a.depth - depth })
		ready := waiting[:n:n]
		waiting = waiting[n:]
		for len(ready) > 0 && len(leaves) > 0 {
			waiting = append(waiting, p.match(g.Op, &ready, &leaves))
		}
		for len(ready) > 1 {
			waiting = append(waiting, p.match(g.Op, &ready, &ready))
		}
		waiting = append(waiting, ready...)
	}
	return waiting[0].plan, waiting[0].depth
}

var firstTwo = &Tree{Parts: []*Tree{{Arg: 0}, {Arg: 1}}}

// Trees plans every gate of c.
func Trees(c *circuit.Circuit, s Style) (plans []*Tree, depth int) {
	p, depths := newPlanner(c, s), make([]int, c.Vars())
	plans = make([]*Tree, len(c.Gates))
	for i, g := range c.Gates {
		plans[i], depths[c.Inputs+i] = p.tree(g, depths)
	}
	return plans, circuit.Level(depths, c.Outputs...)
}

// treeDepth returns the least depth of a tree over the arguments of g: by Kraft's inequality, log2 of the sum of 2^depth.
func treeDepth(g circuit.Gate, depths []int) int {
	levels := make([]int, len(g.Args))
	for i, a := range g.Args {
		levels[i] = circuit.Level(depths, a)
	}
	slices.Sort(levels)
	layer, count := levels[0], 0
	for _, level := range append(levels, math.MaxInt) {
		for ; layer < level && count > 1; layer++ {
			count = (count + 1) / 2
		}
		if level != math.MaxInt {
			layer, count = level, count+1
		}
	}
	return layer
}

// Depths returns the least depth of every variable with trees alone.
func Depths(c *circuit.Circuit) []int {
	depths := make([]int, c.Vars())
	for i, g := range c.Gates {
		depths[c.Inputs+i] = treeDepth(g, depths)
	}
	return depths
}
