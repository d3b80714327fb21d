package hinge_test

import (
	"fmt"
	"iter"
	"math/big"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/hinge-relu/hinge"
)

// allShards yields the shards of a search, each with a number of threads of its own.
func allShards(count int) iter.Seq2[hinge.Shard, hinge.Work] {
	return func(yield func(hinge.Shard, hinge.Work) bool) {
		for index := 1; index <= count; index++ {
			if !yield(hinge.Shard{Index: index, Count: count}, hinge.Work{Threads: 1 + index%3}) {
				return
			}
		}
	}
}

func (r oracleMaker) shardCount() int { return []int{1, 2, 2, 3, 3, 4, 7}[r.IntN(7)] }

// shardedCounts returns the cells of each shard, which with their knots must add up to the whole.
func shardedCounts(t *testing.T, f *hinge.Func, count int) (cells []int64) {
	t.Helper()
	whole, err := hinge.CountPieces(t.Context(), f, hinge.Work{})
	stopOn(t, err)
	var sum int64
	var knots []*big.Rat
	for shard, work := range allShards(count) {
		own, err := hinge.CountShard(t.Context(), f, shard, work)
		stopOn(t, err)
		cells = append(cells, own.Cells)
		sum += own.Cells
		knots = append(knots, own.Knots...)
	}
	slices.SortFunc(knots, (*big.Rat).Cmp)
	if sum != whole.Cells || fmt.Sprint(knots) != fmt.Sprint(whole.Knots) {
		t.Fatalf("the shards have %v cells and the knots %v, but the whole has %d and %v",
			cells, knots, whole.Cells, whole.Knots)
	}
	return cells
}

func TestShardedCountsAddUp(t *testing.T) {
	oracleRun(t, 150, func(t *testing.T, r oracleMaker, dim int) {
		s := r.source(dim)
		r.confine(dim, &s)
		if s.model.faces(dim) == nil {
			return
		}
		t.Log(s)
		f, err := s.open(t)
		stopOn(t, err)
		shardedCounts(t, f, r.shardCount()*(1+r.IntN(5)))
	})
}

// The counts are pinned, so that a run on another processor shows whether its shares are the same.
func TestShardedCountsAreTheSameEverywhere(t *testing.T) {
	t.Parallel()
	const maxima = "max(x, y, z, 1) + max(x - y, 2 y, -z, x + z - 1) - min(3 x, y + 1, z - x, 2 - y, 2 z) + " +
		"max(-x, -y, z - 2, 0) + abs(x + y + z) + max(x + 2 y, y + 2 z, z + 2 x)"
	for _, c := range []struct {
		source, domain string
		want           []int64
	}{
		{maxima, "", []int64{53, 47, 38}},
		{"cases/networks/random_3-32-32-1.onnx", "-1:1", []int64{3169, 3761, 2825, 3511, 5388}},
		{"cases/networks/zero_bias_2-32-32-1.onnx", "", []int64{67, 67}},
	} {
		t.Run(fmt.Sprint(len(c.want), "_shards"), func(t *testing.T) {
			f := verifyOpen(t, c.source, hinge.ReadOptions{Domain: c.domain})
			if got := shardedCounts(t, f, len(c.want)); !slices.Equal(got, c.want) {
				t.Errorf("the shards have %v cells, want %v", got, c.want)
			}
		})
	}
}

// violatedShards returns the shards in which a claim is violated. It must hold in the others.
func violatedShards(t *testing.T, f *hinge.Func, property hinge.Property, count int) (violated []int) {
	t.Helper()
	for shard, work := range allShards(count) {
		o, err := hinge.Prove(t.Context(), f, property, hinge.ProveOptions{Shard: shard, Work: work})
		stopOn(t, err)
		if o.Verdict != hinge.Holds {
			violated = append(violated, shard.Index)
		}
	}
	return violated
}

// A claim that is tight at the largest value is violated on a set that sampling does not find.
func TestShardsFindEveryViolation(t *testing.T) {
	oracleRun(t, 150, func(t *testing.T, r oracleMaker, dim int) {
		s := r.source(dim)
		r.confine(dim, &s)
		faces := s.model.faces(dim)
		if faces == nil {
			return
		}
		t.Log(s)
		f, err := s.open(t)
		stopOn(t, err)
		name, count := "`"+f.Outputs()[0]+"`", r.shardCount()
		claims := map[string]bool{name + " <= 1e6": false}
		if top := oracleSup(faces, 1); top != nil {
			claims = map[string]bool{
				fmt.Sprintf("%s <= %s", name, top):        true,
				fmt.Sprintf("%s <= %s - 1e-9", name, top): false,
			}
		}
		for claim, holds := range claims {
			violated := violatedShards(t, f, hinge.Property{Claim: claim}, count)
			if holds != (violated == nil) {
				t.Errorf("%s is violated in the shards %v of %d", claim, violated, count)
			}
		}
	})
}

// The shards are pinned, so that a run on another processor shows whether its shares are the same.
func TestOneViolatingPointFallsToOneShard(t *testing.T) {
	t.Parallel()
	const count = 7
	manyInputs := "abs(x1 - 1/3)"
	for k := 2; k <= 10; k++ {
		manyInputs += fmt.Sprintf(" + 40 relu(x%d - 3 x1 - 1/2)", k) // off wherever x1 is 1/3
	}
	for _, c := range []struct {
		source, domain, claim string
		want                  int
	}{
		{"abs(x - 1/3)", "", "y > 0", 2},
		{"abs(u - 1/3) + 5 abs(v + 2/7)", "-1:1", "y > 0", 3},
		{"abs(u - 1000/3) + 5 abs(v + 2/7)", "0:,:", "y > 0", 5},
		{"abs(u - 1/3) + 5 abs(v + 2/7)", "1/3:1/3,-1:1", "y > 0", 3},
		{"abs(u - 1/3) + 5 abs(v + 2/7)", "1/3:1/3,-2/7:-2/7", "y > 0", 1},
		{"u + v", "-1:1", "(if u == 1/3 then y else 0) != 1/7", 1},
		{manyInputs, "-1:1", "y > 0", 1},
	} {
		f := verifyOpen(t, c.source, hinge.ReadOptions{Domain: c.domain})
		if got := violatedShards(t, f, hinge.Property{Claim: c.claim}, count); !slices.Equal(got, []int{c.want}) {
			t.Errorf("%s on %q is violated in the shards %v, want only %d", c.source, c.domain, got, c.want)
		}
	}
}

// Each claim fails at just one point, which lies inside a simplex of the scattered points.
func TestShardsCoverScatteredPoints(t *testing.T) {
	t.Parallel()
	const table = "u,v,y\n0,0,1\n9,0,2\n0,9,3\n9,9,1\n2,3,5\n7,4,0\n4,8,2\n5,1,4\n"
	source := hinge.Source{Path: "f.csv", Reader: strings.NewReader(table), Options: hinge.ReadOptions{Scattered: true}}
	f, err := hinge.Open(t.Context(), source)
	stopOn(t, err)
	for k := range 8 {
		claim := fmt.Sprintf("y > 9 or u != %d + 1/7 or v != %d + 1/11", k, k*3%8)
		if violated := violatedShards(t, f, hinge.Property{Claim: claim}, 3); len(violated) != 1 {
			t.Errorf("%s is violated in the shards %v", claim, violated)
		}
	}
}

func TestShardsOfVerifyAgreeWithOracle(t *testing.T) {
	oracleRun(t, 100, func(t *testing.T, r oracleMaker, dim int) {
		a, b := verifyPair(t, r, dim)
		t.Log(a, b)
		faces := a.model.minus(b.model).faces(dim)
		f, err := a.open(t)
		g, otherErr := b.open(t)
		if err != nil || otherErr != nil {
			return
		}
		count := r.shardCount()
		if faces == nil {
			_, err := hinge.Verify(t.Context(), f, g, hinge.VerifyOptions{Shard: hinge.Shard{Index: 1, Count: count}})
			wantKind(t, "no common point", err, hinge.BadInput, nil)
			return
		}
		want := oracleSup(faces, 1, -1)
		tolerance := big.NewRat(1000, 1)
		if want != nil {
			tolerance.Mul(want, big.NewRat(999_999_999, 1_000_000_000))
		}
		got := largestShardedGap(t, f, g, tolerance, count)
		if fmt.Sprint(got) != fmt.Sprint(want) {
			t.Errorf("the largest gap of %d shards is %v, want %v", count, got, want)
		}
	})
}

// largestShardedGap returns nil for a gap without a bound. Each shard's verdict must go with its own largest gap.
func largestShardedGap(t *testing.T, f, g *hinge.Func, tolerance *big.Rat, count int) *big.Rat {
	largest, unbounded := new(big.Rat), false
	for shard, work := range allShards(count) {
		worst, err := hinge.Verify(t.Context(), f, g, hinge.VerifyOptions{Worst: true, Shard: shard, Work: work})
		stopOn(t, err)
		c, err := hinge.Verify(t.Context(), f, g, hinge.VerifyOptions{Tolerance: tolerance, Shard: shard, Work: work})
		stopOn(t, err)
		exceeds := worst.Ray != nil || worst.Gap.Cmp(tolerance) > 0
		if exceeds != (c.Verdict == hinge.Different) || new(big.Rat).SetFloat64(min(c.Bound, 1e300)).Cmp(worst.Gap) < 0 {
			t.Fatalf("within %v:\n%v\nbut at worst:\n%v", tolerance, c, worst)
		}
		unbounded = unbounded || worst.Ray != nil
		if worst.Gap.Cmp(largest) > 0 {
			largest = worst.Gap
		}
	}
	if unbounded {
		return nil
	}
	return largest
}

func TestAShardWritesNoWholeResult(t *testing.T) {
	f := verifyOpen(t, "abs(x)", hinge.ReadOptions{})
	options := hinge.ProveOptions{Shard: hinge.Shard{Index: 1, Count: 2}}
	o, err := hinge.Prove(t.Context(), f, hinge.Property{Claim: "y >= 0"}, options)
	stopOn(t, err)
	wantKind(t, "unsat", o.SaveResult(t.Context(), filepath.Join(t.TempDir(), "result.txt")), hinge.BadInput, nil)
}

// A network this large is bounded in one search for all boxes of a share.
func TestShardsOfVerifyOnATrainedNetwork(t *testing.T) {
	t.Parallel()
	small := hinge.ReadOptions{Domain: "-0.3:-0.299,0.005:0.006,0.495:0.496,0.4:0.401,0.4:0.4"}
	f := verifyOpen(t, "corpus/networks/acasxu_1_1_pytorch.onnx", small)
	g, err := hinge.Combine([]*big.Rat{new(big.Rat)}, f)
	stopOn(t, err)
	whole, err := hinge.Verify(t.Context(), f, g, hinge.VerifyOptions{Worst: true})
	stopOn(t, err)
	tolerance := new(big.Rat).Mul(whole.Gap, big.NewRat(999_999, 1_000_000))
	if got := largestShardedGap(t, f, g, tolerance, 2); got.Cmp(whole.Gap) != 0 {
		t.Errorf("the largest gap of the shards is %v, want %v", got, whole.Gap)
	}
}
