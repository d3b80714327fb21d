package mpt3

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/polytope"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/function/partition"
)

// overlapping has the law x on [0, 2], and 5 on [1, 3].
const overlapping = "nx=1;nz=1;H=[-1 0;1 2;-1 -1;1 3];ni=[1;3;5];fF=[1;0];fg=[0;5];"

const overlappingC = `#define MPT_NR 2
#define MPT_DOMAIN 1
#define MPT_RANGE 1
double MPT_A[] = {-1, 1, -1, 1}, MPT_B[] = {0, 2, -1, 3}, MPT_F[] = {1, 0}, MPT_G[] = {0, 5};
int MPT_NC[] = {2, 2};
`

// halves returns the values at 0, 1/2, ... 3 and the warnings, or else the error.
func halves(t *testing.T, text string, tolerance *rat.Rat) string {
	read := ReadScript
	if strings.HasPrefix(text, "#") {
		read = ReadC
	}
	e, err := read(text)
	if err != nil {
		return err.Error()
	}
	regions, warnings, err := e.FirstWins(t.Context(), tolerance)
	if err != nil {
		return err.Error()
	}
	var values []rat.Rat
	for k := range int64(7) {
		x := []rat.Rat{rat.New(k, 2)}
		values = append(values, regions[partition.Find(regions, x)].Laws[0].Eval(x))
	}
	return fmt.Sprint(values, warnings)
}

func TestTieBreak(t *testing.T) {
	const first, second, crossing = "[0 1/2 1 3/2 2 5 5] []", "[0 1/2 5 5 5 5 5] []", "[0 1/2 5 3/2 2 5 5] []"
	touching := strings.NewReplacer("-1 -1", "-1 -2", "0;5]", "0;2]").Replace(overlapping)
	for text, want := range map[string]string{
		overlapping:                                                                first,
		overlapping + "tF=[0;0];tg=[1;1];":                                         first,
		overlapping + "tF=[0;0];tg=[1;0];":                                         second,
		overlapping + "tF=[0;2];tg=[3;0];":                                         crossing,
		overlapping + "tH=[7;7];tF=[0;2];tg=[3;0];":                                crossing,
		overlappingC + "double MPT_FTB[]={0,2}, MPT_GTB[]={3,0};":                  crossing,
		overlapping + "tH=[1;0];tF=[0;0];tg=[0;2];":                                "regions 1 and 2 both contain (1), where a quadratic",
		touching + "tH=[1;0];tF=[0;0];tg=[0;2];":                                   "[0 1/2 1 3/2 2 2 2] []",
		overlapping + "tF=[0;0];":                                                  "found no tg",
		overlapping + "tF=[0;0];tg=1;":                                             "tg has 1 numbers",
		overlappingC + "double MPT_HTB[]={1,0}, MPT_FTB[]={0,0}, MPT_GTB[]={0,2};": "quadratic tie-break",
	} {
		if got := halves(t, text, nil); !strings.Contains(got, want) {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
	got := halves(t, overlapping+"tH=[1;0];tF=[0;0];tg=[0;2];", new(rat.Int(4)))
	if !strings.Contains(got, "2 5 5] [the quadratic tie-break is not applied") || !strings.Contains(got, "up to 4") {
		t.Errorf("within the tolerance: got %s", got)
	}
}

func TestNoLoserShowsThroughACrack(t *testing.T) {
	e, err := ReadScript("nx=1;nz=1;H=[-1 0;1 2;-1 0;1 0.999999999999999;-1 -1;1 2];ni=[1;3;5;7];" +
		"fF=[0;1;1];fg=[9;0;0];tF=[0;0;0];tg=[1;0;0];")
	if err != nil {
		t.Fatal(err)
	}
	regions, _, err := e.FirstWins(t.Context(), nil)
	x := []rat.Rat{rat.One.Sub(rat.Pow2(-60))}
	if err != nil || !regions[partition.Nearest(regions, x)].Laws[0].Eval(x).Equal(x[0]) {
		t.Errorf("got %v, %v", regions, err)
	}
}

// The lattice is full of points on borders and of ties.
func TestFirstWinsIsTheExport(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	small := func(n int64) rat.Rat { return rat.Int(rng.Int64N(2*n+1) - n) }
	form := func(constant rat.Rat) linear.Form { return linear.FromDense([]rat.Rat{small(1), small(1)}, constant) }
	for range 40 {
		e := &Export{Inputs: 2}
		for range 5 {
			shape := polytope.Polyhedron{Dim: 2}
			for range 2 + rng.IntN(5) {
				shape.Rows = append(shape.Rows, form(rat.Int(rng.Int64N(4))))
			}
			e.Regions = append(e.Regions, partition.Region{Shape: shape, Laws: []linear.Form{form(small(1))}})
			e.costs = append(e.costs, cost{affine: form(small(2))})
		}
		regions, _, err := e.FirstWins(t.Context(), nil)
		if err != nil {
			t.Fatal(err)
		}
		for k := range int64(17 * 17) {
			x := []rat.Rat{rat.New(k/17-8, 2), rat.New(k%17-8, 2)}
			want, got := e.winnerAt(x), partition.Find(regions, x)
			if (want < 0) != (got < 0) || want >= 0 && !regions[got].Laws[0].Eval(x).Equal(e.Regions[want].Laws[0].Eval(x)) {
				t.Fatalf("%v with costs %v: at %v, piece %d is not region %d", e.Regions, e.costs, x, got, want)
			}
		}
	}
}

// winnerAt chooses a region as the code of an export does.
func (e *Export) winnerAt(x []rat.Rat) int {
	winner := -1
	for i, region := range e.Regions {
		if region.Shape.Contains(x) && (winner < 0 || e.costs[i].affine.Eval(x).Less(e.costs[winner].affine.Eval(x))) {
			winner = i
		}
	}
	return winner
}
