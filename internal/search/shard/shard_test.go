package shard

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/polytope"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/function/circuit"
)

func allOf(count int) (shards []Shard) {
	for k := range count {
		shards = append(shards, Shard{k + 1, count})
	}
	return shards
}

func TestEachItemHasOneOwner(t *testing.T) {
	for count := 1; count < 12; count++ {
		owned := make([]int64, count)
		for item := range 50 {
			owners := 0
			for k, s := range allOf(count) {
				if s.Portion(int64(item)) != owned[k] {
					t.Fatalf("%v owns %d of %d items, but its portion is %d", s, owned[k], item, s.Portion(int64(item)))
				}
				if s.Owns(item) {
					owned[k]++
					owners++
				}
			}
			if owners != 1 {
				t.Fatalf("item %d has %d owners among %d shards", item, owners, count)
			}
		}
	}
}

// visitLeaves adds 1 for each leaf that a shard owns, in a tree that grows from a seed.
func visitLeaves(n Node, seed uint64, depth int, owners map[uint64]int) {
	if depth == 0 || seed%7 == 0 {
		if n.OwnsLeaf() {
			owners[seed]++
		}
		return
	}
	children := int32(2 + seed>>8%4)
	for i := range children {
		child, walks := n.Child(i, children)
		if walks {
			visitLeaves(child, mix(seed+uint64(i)), depth-1, owners)
		}
	}
}

func TestEachLeafHasOneOwner(t *testing.T) {
	const seed, depth = 1, 8
	leaves := map[uint64]int{}
	visitLeaves(Shard{}.Root(), seed, depth, leaves)
	if len(leaves) < 10*subtrees {
		t.Fatalf("with %d leaves, the tree hardly reaches below its top", len(leaves))
	}
	for _, count := range []int{2, 3, 16, 37} {
		owners := map[uint64]int{}
		for _, s := range allOf(count) {
			visitLeaves(s.Root(), seed, depth, owners)
		}
		for leaf := range leaves {
			if owners[leaf] != 1 {
				t.Fatalf("a leaf has %d owners among %d shards", owners[leaf], count)
			}
		}
	}
}

func randomRelus(random *rand.Rand, inputs, gates int) *circuit.Circuit {
	c := circuit.New(inputs)
	form := func() linear.Form {
		coefs := make([]rat.Rat, c.Vars())
		for v := range coefs {
			coefs[v] = rat.New(random.Int64N(19)-9, 10)
		}
		return linear.FromDense(coefs, rat.New(random.Int64N(19)-9, 10))
	}
	for range gates {
		c.Neuron(form())
	}
	return c.WithOutputs(form())
}

// awkwardSide returns a range that may be unbounded, a point, narrower than floats can tell, or beyond their reach.
func awkwardSide(random *rand.Rand) interval.Exact {
	lo := []rat.Rat{rat.Zero, rat.New(-7, 3), rat.Pow2(70), rat.Pow2(2000).Neg()}[random.IntN(4)]
	width := []rat.Rat{rat.Zero, rat.Pow2(-1100), rat.Pow2(-50), rat.Int(5), rat.Pow2(2001)}[random.IntN(5)]
	side := interval.Between(lo, lo.Add(width))
	side.HasLo = random.IntN(4) > 0
	side.HasHi = random.IntN(4) > 0
	return side
}

// The boxes cover all of space, so any point will do. One whose denominators have the factor 3 lies on no border.
func TestEachPointLiesInOneBox(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for trial := range 150 {
		box := make(interval.Box, random.IntN(4))
		for k := range box {
			box[k] = awkwardSide(random)
		}
		domain := polytope.FromBox(box)
		var creases Creases
		if trial%2 == 0 {
			creases = FindCreases(randomRelus(random, len(box), 12), domain)
		}
		var boxes Share
		for _, s := range allOf(1 + trial%9) {
			boxes = append(boxes, s.Divide(domain, 1+trial%4, creases)...)
		}
		for range 20 {
			x := make([]rat.Rat, len(box))
			for k, side := range box {
				x[k] = side.Clamp(rat.Zero).Add(rat.New(random.Int64N(5000)*9-22499, 9<<random.IntN(14)))
			}
			missing := func(box interval.Box) bool { return !Share{box}.Contains(x) }
			if holding := slices.DeleteFunc(slices.Clone(boxes), missing); len(holding) != 1 {
				t.Fatalf("%v lies in %d boxes of %v", x, len(holding), box)
			}
		}
	}
}

func TestTheLastOfVeryManyShardsHasItsBoxes(t *testing.T) {
	domain := polytope.FromBox(interval.Box{interval.Between(rat.Zero, rat.One), {}})
	if share := (Shard{math.MaxInt32, math.MaxInt32}).Divide(domain, 16, nil); len(share) != 16 {
		t.Errorf("it has %d boxes", len(share))
	}
}

func TestEachPatternHasOneOwner(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	domain := polytope.FromBox(slices.Repeat(interval.Box{interval.Between(rat.Int(-1), rat.One)}, 10))
	for gates := range 12 {
		c := randomRelus(random, domain.Dim, gates)
		shards := allOf(2 + gates)
		chosen := shards[0].DivideBySigns(c, domain, 4).Gates
		owners := make([]int, 1<<len(chosen))
		for _, s := range shards {
			signs := s.DivideBySigns(c, domain, 4)
			if !slices.Equal(signs.Gates, chosen) {
				t.Fatalf("%v splits the gates %v, and the first shard %v", s, signs.Gates, chosen)
			}
			for _, pattern := range signs.Patterns {
				owners[pattern]++
			}
		}
		if slices.Min(owners) != 1 || slices.Max(owners) != 1 || gates > 3 && len(chosen) == 0 {
			t.Errorf("%d gates: the patterns have %v owners", gates, owners)
		}
	}
}
