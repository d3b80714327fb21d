package plot

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/format/table"
	"github.com/hinge-relu/hinge/internal/function"
)

func TestTermsAddUp(t *testing.T) {
	for _, text := range []string{"abs(x - 1) - 3 relu(x - 4)", "1e9 + abs(x - 2)",
		"interp(x, (0, 900), (0.1, 30), (1, 2), (8, 1), (10, 2))"} {
		all, err := curvesOf(t.Context(), on(parse(t, text), "0", "10"))
		must(t, err)
		s := all[0][0]
		constant, line, hinges := s.terms()
		for _, x := range append(slices.Clone(s.Knots), s.lo, s.hi) {
			sum := constant.Add(line.Eval(x))
			for _, h := range hinges {
				sum = sum.Add(h.Eval(x))
			}
			if !sum.Equal(s.Eval(x)) {
				t.Errorf("%s: the terms give %v at %v", text, sum, x)
			}
		}
	}
}

func TestFirstIntervalWins(t *testing.T) {
	all, err := curvesOf(t.Context(), on(regions(t, "x", "x-1,2-x:7", "x,3-x:x", "x-3,4-x:3", "x-5:0"), "0", "6"))
	must(t, err)
	var got []string
	for _, s := range all[0] {
		got = append(got, fmt.Sprint(s.lo, s.Knots, s.hi, s.ends()))
	}
	if want := []string{"0 [] 1 [0 1]", "1 [] 2 [7 7]", "2 [3] 4 [2 3]", "5 [] 6 [0 0]"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

// fitsValues checks that the facets have the given area, and the right value in the middle of each.
func fitsValues(t *testing.T, s *surface, area float64, value func([]rat.Rat) rat.Rat) []law {
	t.Helper()
	lo, hi := extent(s.extremes(0))
	z := newAxis("", lo, hi, 0)
	laws := s.along(0, z)
	for i, f := range s.facets {
		var middle point
		for k := range f.polygon {
			u, v := f.edge(k)
			middle, area = between(middle, u, 1/float64(k+1)), area-(u.x*v.y-u.y*v.x)/2
		}
		if got, want := laws[i].at(middle), z.at(value(middle.exact())); !(math.Abs(got-want) < 1e-6 &&
			got > -1e-6 && got < 1+1e-6) {
			t.Fatalf("at %v: %g of the colour range, want %g", middle, got, want)
		}
	}
	if math.Abs(area) > 1e-9 {
		t.Errorf("the area is off by %g", area)
	}
	return laws
}

func valueOf(t *testing.T, f *function.Func) func([]rat.Rat) rat.Rat {
	return func(x []rat.Rat) rat.Rat {
		y, err := f.Eval(x)
		must(t, err)
		return y[0]
	}
}

func TestSurfaces(t *testing.T) {
	unit := func(text string) *function.Func { return on(parse(t, text), "0", "1") }
	triangle := unit("abs(x - y)")
	triangle = triangle.On(triangle.Domain.With(parse(t, "1 - x - y").Expression().Outputs[0]))
	tangents := []string{"0"} // a cell with more walls than a hull can hold
	for k := range 70 {
		sin, cos := math.Sincos(2 * math.Pi * float64(k) / 70)
		tangents = append(tangents, fmt.Sprintf("%.3f(x - 1/2) + %.3f(y - 1/2) - 1/4", cos, sin))
	}
	const unknown = -1
	for name, c := range map[string]struct {
		f             *function.Func
		area, creases float64
	}{
		"affine":        {unit("x + 2y"), 1, 0},
		"one input":     {unit("f(x, y) = abs(x - 1/3)"), 1, 1},
		"hidden border": {unit("max(abs(x - 1/2), y + 1)"), 1, 0},
		"T junctions":   {unit("max(x, y, 1/2)"), 1, 1 + math.Sqrt2/2},
		"offset":        {unit("1e30 + abs(x - y)"), 1, math.Sqrt2},
		"tiny":          {unit("1e-400 abs(x - y)"), 1, math.Sqrt2},
		"huge":          {unit("1e400 abs(x - y)"), 1, math.Sqrt2},
		"faint":         {unit("x + 1e-9 abs(y - 1/2)"), 1, 1},
		"triangle":      {triangle, 0.5, math.Sqrt2 / 2},
		"many walls":    {unit("max(" + strings.Join(tangents, ",") + ")"), 1, unknown},
		"one law twice": {on(regions(t, "x,y", "1/2-x:y", "x-1/2,1/3-y:y", "x-1/2,y-1/3:1/3"), "0", "1"), 1,
			1.0/2 + 2.0/3},
		"overlap": {on(regions(t, "x,y", "1/2-x,1/2-y:1", "3/4-x:0"), "0", "1"), 0.75, 1},
	} {
		t.Run(name, func(t *testing.T) {
			s, err := surfaceOf(t.Context(), c.f, 2)
			must(t, err)
			length := 0.0
			for _, b := range borders(s.lines(), fitsValues(t, s, c.area, valueOf(t, c.f))) {
				if b.kink != rim {
					length += distance(b.ends[0], b.ends[1])
				}
			}
			if c.creases != unknown && math.Abs(length-c.creases) > 1e-9 {
				t.Errorf("the creases have length %g, want %g", length, c.creases)
			}
		})
	}
}

func TestDifferences(t *testing.T) {
	net := on(readONNX(t, "cases/networks/random_2-8-8-1.onnx"), "0", "1")
	fs := []*function.Func{
		net, on(parse(t, "max(x, y)"), "0", "1"), on(regions(t, "x,y", "1/2-x,1/2-y:1", "1:x"), "0", "1"),
		on(readTable(t, "grids/autoware_accel_map.csv", table.Options{Grid: true}).Precompose(net.Inputs,
			linear.Variables(2)), "0", "1"),
	}
	for _, f := range fs {
		for _, g := range fs {
			s, err := differenceOf(t.Context(), f, g, 2)
			must(t, err)
			fitsValues(t, s, 1, func(x []rat.Rat) rat.Rat { return valueOf(t, f)(x).Sub(valueOf(t, g)(x)) })
		}
	}
}

// The 153 rounded regions hold 23 laws. Borders within one law must vanish, and no gap may count as rim.
func TestRoundedRegions(t *testing.T) {
	f := controller(t)
	domain, _, err := Window(t.Context(), f)
	must(t, err)
	fig := &figure{fs: []*function.Func{f.On(domain)}}
	side := newAxis("", rat.Int(-10), rat.Int(10), 0)
	all, err := fig.surfaces(t.Context(), side, side)
	must(t, err)
	for _, b := range borders(all[0].lines(), all[0].along(0, newAxis("", rat.Int(-1), rat.One, 0))) {
		middle := between(b.ends[0], b.ends[1], 0.5)
		normal := point{(b.ends[0].y - b.ends[1].y) * 1e-3, (b.ends[1].x - b.ends[0].x) * 1e-3}
		var values []float64
		for _, k := range []float64{-1, 1, 0} {
			if y, err := f.Eval(point{20*(middle.x+k*normal.x) - 10,
				20*(middle.y+k*normal.y) - 10}.exact()); err == nil {
				values = append(values, y[0].Approx())
			}
		}
		if inner := len(values) == 3; inner == (b.kink == rim) || inner &&
			math.Abs(values[0]+values[1]-2*values[2]) < 1e-10 {
			t.Errorf("border %v has the values %v across it", b, values)
		}
	}
}
