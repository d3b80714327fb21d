package plot

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/function"
)

func TestChordsStayWithinAPixel(t *testing.T) {
	const centre = 0.3141592
	spike := func(x float64) float64 { return math.Exp(-(x - centre) * (x - centre) / 1e-12) }
	for _, c := range []struct {
		text   string
		f      func(float64) float64
		height float64
		log    bool
	}{
		{"sqrt(x)", math.Sqrt, 1, false},
		{"sin(40x)", func(x float64) float64 { return math.Sin(40 * x) }, 2, false},
		{"exp(-(x - 0.3141592)^2/1e-12)", spike, 1, false},
		{"x^2 - exp(-(x - 0.3141592)^2/1e-12)/20", func(x float64) float64 { return x*x - spike(x)/20 }, 1, false},
		{"exp(-100x)", func(x float64) float64 { return math.Exp(-100 * x) }, 0, true},
	} {
		fig := &figure{fs: []*function.Func{on(parse(t, c.text), "0", "1")}}
		fig.Log[1] = c.log
		sources, err := fig.curves(t.Context())
		must(t, err)
		for i := range 1000 {
			for _, x := range []float64{float64(i) / 999, centre + float64(i-500)*1e-8} {
				got, want := sources[0][0][0].Eval(rat.FromFloat(x)).Approx(), c.f(x)
				height := c.height
				if c.log {
					height = 3 * want
				}
				if math.Abs(got-want) > invisibleSag*height {
					t.Fatalf("%s at %v: drawn at %v, not %v", c.text, x, got, want)
				}
			}
		}
		if fig.notes != nil {
			t.Errorf("%s: %q", c.text, fig.notes)
		}
	}
}

// sampled returns the surfaces of functions on the unit square, with a coarse lattice.
func sampled(t *testing.T, fs ...*function.Func) (*figure, []*surface) {
	fig := &figure{fs: fs}
	fig.size.X = 40
	fig.locateWorst()
	side := newAxis("", rat.Zero, rat.One, 0)
	all, err := fig.surfaces(t.Context(), side, side)
	must(t, err)
	return fig, all
}

func TestSamplesCoverTheDomain(t *testing.T) {
	f := on(parse(t, "x*y + 0*sqrt(0.9 - x - y)"), "0", "1")
	f = f.On(f.Domain.With(linear.Variable(0).Add(linear.Variable(1)).Neg().Shift(rat.New(9, 10))))
	_, all := sampled(t, f)
	area := 0.0
	for _, facet := range all[0].facets {
		p := facet.middle()
		if got := facet.laws[0].at(p); math.Abs(got-p.x*p.y) > 1e-3 {
			t.Fatalf("at %v: %v", p, got)
		}
		for i := range facet.polygon {
			u, v := facet.edge(i)
			area += (u.x*v.y - u.y*v.x) / 2
		}
	}
	if math.Abs(area-0.9*0.9/2) > 1e-9 || len(all[0].spikes[0]) > 0 || all[0].lines() != nil {
		t.Errorf("area %v, spikes %v", area, all[0].spikes[0])
	}
}

func TestSpikesBetweenSamples(t *testing.T) {
	// The spike stays within the range of the rest, so no search for the extremes would find it.
	const text = "x*y + exp(-((x - 0.3141)^2 + (y - 0.2718)^2)/1e-12)/2"
	fig, all := sampled(t, on(parse(t, text), "0", "1"), on(parse(t, "x*y"), "0", "1"))
	for i, want := range map[int]float64{0: 0.5 + 0.3141*0.2718, difference: 0.5} {
		found := all[i].spikes[0]
		if len(found) != 1 || distance(found[0].point, point{0.3141, 0.2718}) > 1e-6 ||
			math.Abs(found[0].value-want) > 0.005 {
			t.Errorf("surface %d: %v", i, found)
		}
	}
	if !strings.HasSuffix(fig.worst.caption, " at (0.3141, 0.2718)") {
		t.Error(fig.worst.caption)
	}
}

func TestWorstGapAtACornerBetweenSamples(t *testing.T) {
	tent := on(parse(t, "relu(3 - 1e6 abs(x - 0.3141) - 1e6 abs(y - 0.2718))"), "0", "1")
	fig, _ := sampled(t, on(parse(t, "x*y"), "0", "1"), tent)
	if want := "largest gap at least 2.914 at (0.3141, 0.2718)"; fig.worst.caption != want {
		t.Error(fig.worst.caption)
	}
}

func TestBandsAndCaptions(t *testing.T) {
	band := func(lo, hi int64) []interval.Exact {
		return []interval.Exact{interval.Between(rat.New(lo, 10), rat.New(hi, 10))}
	}
	for _, c := range []struct {
		first, second string
		band          []interval.Exact
		text          string
		leaves        bool
	}{
		{"sqrt(x)", "x", nil, "largest gap at least 0.2499 at 0.25", false},
		{"x", "sqrt(x)", band(-3, 3), "band ±0.3", false},
		{"x", "sqrt(x)", band(0, 3), "band 0 to 0.3", false},
		{"sqrt(x)", "x", band(0, 3), "second − first", true},
		{"x", "sqrt(x)", band(-2, 2), "band ±0.2", true},
		{"sin(2x)", "2 sin(x) cos(x)", nil, "no gap found", false},
	} {
		t.Run(fmt.Sprint(c.first, c.second), func(t *testing.T) {
			first, second := on(parse(t, c.first), "0", "1"), on(parse(t, c.second), "0", "1")
			svg, notes := picture(t, Options{SVG: true, Band: c.band}, first, second)
			if all := texts(t, svg); !slices.Contains(all, c.text) || strings.Contains(notes, "leaves") != c.leaves {
				t.Errorf("texts %q, notes %q", all, notes)
			}
		})
	}
}
