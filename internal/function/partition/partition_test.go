package partition

import (
	"testing"

	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/literal"
	"github.com/hinge-relu/hinge/internal/exact/polytope"
	"github.com/hinge-relu/hinge/internal/exact/rat"
)

func segment(lo, hi string) interval.Box {
	return interval.Box{interval.Between(literal.MustParse(lo), literal.MustParse(hi))}
}

func TestFirstRegionWinsAndRoundingGapsAreFilled(t *testing.T) {
	var regions []Region
	for _, box := range []interval.Box{segment("0", "2"), segment("1", "3"), segment("3.000000000004", "4"),
		segment("5", "6")} {
		regions = append(regions, Region{Shape: polytope.FromBox(box)})
	}
	for at, want := range map[string][2]int{
		"1.5": {0, 0}, "2": {0, 0}, "2.5": {1, 1}, "3.000000000001": {-1, 1}, "3.000000000003": {-1, 2}, "4.5": {-1,
			-1}, "-1e-15": {-1, 0}, "-1e-6": {-1, -1},
	} {
		x := []rat.Rat{literal.MustParse(at)}
		if [2]int{Find(regions, x), Nearest(regions, x)} != want {
			t.Errorf("at %s: %d and %d, want %v", at, Find(regions, x), Nearest(regions, x), want)
		}
	}
}

func TestFrames(t *testing.T) {
	low, high := FrameOf(segment("0", "1/3")), FrameOf(segment("1/2", "1"))
	if !low.Meets(FrameOf(segment("1/3", "1")), 0) || low.Meets(high, 0.1) || high.Meets(low, 0.1) ||
		!high.Meets(low, 0.2) || !low.Meets(FrameOf(interval.Box{{}}), 0) {
		t.Errorf("%v and %v meet the wrong frames", low, high)
	}
	if !rat.New(1, 3).Less(rat.FromFloat(low[0].Hi)) {
		t.Error("1/3 was rounded inwards")
	}
}
