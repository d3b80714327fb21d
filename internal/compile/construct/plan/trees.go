package plan

import (
	"slices"

	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/function/circuit"
)

// maxMatched is the most arguments among which the best pair is searched for. That takes cubic time.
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
	args   linear.Set
	counts map[pair]int // how many gates have both
	built  map[pair]int // numbers for the pairs made so far, below 0
}

// pair is the extremum of two items, by their ids.
type pair struct {
	op   circuit.Op
	a, b int
}

// item is an argument, or a tree of some.
type item struct {
	tree  *Tree
	id    int // the number of an argument, or that of a pair
	depth int
}

func newPlanner(c *circuit.Circuit, s Style) *planner {
	p := &planner{Style: s, counts: map[pair]int{}, built: map[pair]int{}}
	for _, g := range c.Gates {
		if len(g.Args) > maxMatched {
			continue
		}
		items := p.items(g, nil)
		for i, a := range items {
			for _, b := range items[:i] {
				p.counts[pairOf(g.Op, a, b)]++
				if len(items) == 2 { // this pair will be built in any case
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
		items[i].tree = &Tree{Arg: i}
		items[i].id, _ = p.args.Add(a)
		if depths != nil {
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
	return item{&Tree{Parts: []*Tree{a.tree, b.tree}}, p.built[key], max(a.depth, b.depth) + 1}
}

// joinBest removes the best two items from a pair of lists, which may be the same, and joins them.
func (p *planner) joinBest(op circuit.Op, as, bs *[]item) item {
	i, k := p.bestPair(op, *as, *bs, as == bs)
	joined := p.join(op, (*as)[i], (*bs)[k])
	remove := func(items *[]item, at int) {
		copy((*items)[1:], (*items)[:at])
		*items = (*items)[1:]
	}
	remove(bs, k)
	remove(as, i)
	return joined
}

// bestPair returns the positions of a pair that is built already, or else of the one that most gates have.
// Of long lists it takes the first.
func (p *planner) bestPair(op circuit.Op, as, bs []item, sameList bool) (i, k int) {
	const alreadyBuilt = 1 << 30 // outweighs any count
	if sameList {
		k = 1
	}
	if len(as) > maxMatched || len(bs) > maxMatched {
		return i, k
	}
	best := -1
	for x, a := range as {
		for y, b := range bs {
			key := pairOf(op, a, b)
			score := p.counts[key]
			if p.built[key] != 0 {
				score += alreadyBuilt
			}
			if score > best && (!sameList || x < y) {
				i, k = x, y
				best = score
			}
		}
	}
	return i, k
}

// tree plans a gate whose arguments are ready at the given depths. Layer by layer it joins what is ready.
func (p *planner) tree(g circuit.Gate, depths []int) (*Tree, int) {
	items := p.items(g, depths)
	if len(items) == 2 {
		return firstTwo, max(items[0].depth, items[1].depth) + 1
	}
	if p.Overlap && len(items) == 3 {
		top := p.join(g.Op, p.join(g.Op, items[0], items[2]), p.join(g.Op, items[1], items[2]))
		return top.tree, top.depth
	}
	var leaves, waiting []item // the affine arguments, and everything else
	for _, it := range items {
		if it.depth == 0 {
			leaves = append(leaves, it)
		} else {
			waiting = append(waiting, it)
		}
	}
	chains := (len(leaves) + p.Chain - 1) / p.Chain
	if p.Chain > 2 { // each deeper argument starts a chain by itself
		chains -= len(waiting)
	}
	for ; chains > 0 && len(leaves) > 1; chains-- {
		waiting = append(waiting, p.joinBest(g.Op, &leaves, &leaves))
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
			waiting = append(waiting, p.joinBest(g.Op, &ready, &leaves))
		}
		for len(ready) > 1 {
			waiting = append(waiting, p.joinBest(g.Op, &ready, &ready))
		}
		waiting = append(waiting, ready...)
	}
	return waiting[0].tree, waiting[0].depth
}

// firstTwo is the tree of every gate that has two arguments.
var firstTwo = &Tree{Parts: []*Tree{{Arg: 0}, {Arg: 1}}}

// Trees plans every gate of c.
func Trees(c *circuit.Circuit, s Style) (trees []*Tree, depth int) {
	p := newPlanner(c, s)
	depths := make([]int, c.Vars())
	trees = make([]*Tree, len(c.Gates))
	for i, g := range c.Gates {
		trees[i], depths[c.Inputs+i] = p.tree(g, depths)
	}
	return trees, circuit.Level(depths, c.Outputs...)
}
