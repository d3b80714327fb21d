package plot

import (
	"bytes"
	"errors"
	"image/png"
	"io"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/function"
	"github.com/hinge-relu/hinge/internal/function/grid"
	"github.com/hinge-relu/hinge/internal/search/cells"
)

func TestLogarithmicAxesPlaceEachDecadeAlike(t *testing.T) {
	for _, decades := range []int{1, 4, 30, maxDecades} {
		for _, first := range []int{-400, -2, 7} {
			a := newLogAxis("", pow10(first), pow10(first+decades), 0)
			for k := range decades + 1 {
				fraction, want := a.at(pow10(first+k)), float64(k)/float64(decades)
				if math.Abs(a.place(fraction)-want) > 1e-9 || math.Abs(a.place(a.fraction(want))-want) > 1e-9 {
					t.Errorf("10^%d of %d decades from 10^%d is at %g", first+k, decades, first, a.place(fraction))
				}
			}
			ticks, _, _ := a.ticks(7)
			ticks = slices.DeleteFunc(ticks, func(t tick) bool { return t.label == "" })
			if len(ticks) < 2 || len(ticks) > 9 {
				t.Errorf("%d decades get the labels %v", decades, ticks)
			}
		}
	}
}

// With only x logarithmic, y = x on [1, 100] passes the middle of the panel at height 10, and not at 50.
func TestPiecesBendOnLogarithmicAxes(t *testing.T) {
	file, _ := picture(t, Options{Log: [3]bool{true}}, on(parse(t, "x"), "1", "100"))
	img, err := png.Decode(bytes.NewReader(file))
	must(t, err)
	isCurve := func(y float64) bool {
		height := (0.06 + (y-1)/99) / 1.12
		r, _, b, _ := img.At((leftMargin+260)*pixels, int((topMargin+190*(1-height))*pixels)).RGBA()
		return b > 2*r
	}
	if !isCurve(10) || isCurve(50.5) {
		t.Errorf("the curve is at 10: %v, and at 50: %v", isCurve(10), isCurve(50.5))
	}
}

func TestContoursLieAtTheirLevels(t *testing.T) {
	f := on(parse(t, "clamp(abs(x - 1/2) + abs(y - 1/2), 0.1, 0.4)"), "0", "1")
	s, err := surfaceOf(t.Context(), f, 1)
	must(t, err)
	lo, hi := rat.New(1, 10), rat.New(4, 10)
	for _, z := range []axis{newAxis("", lo, hi, 0), newLogAxis("", lo, hi, 0)} {
		// The first and the last level are those of plateaus, whose outlines are wanted.
		fig := &figure{Options: Options{Levels: []rat.Rat{lo, rat.New(1, 4), hi}}}
		for k, line := range contours(s.facets, s.along(0, z), z, fig.levels(z, false)) {
			radius, length := fig.Levels[k].Approx(), 0.0
			for _, ends := range line.segments {
				length += distance(ends[0], ends[1])
				if math.Abs(math.Abs(ends[0].x-0.5)+math.Abs(ends[0].y-0.5)-radius) > 1e-6 {
					t.Errorf("%v is not at level %s", ends[0], line.label)
				}
			}
			if want := 4 * math.Sqrt2 * radius; math.Abs(length-want) > 1e-5 {
				t.Errorf("level %s is %g long, want %g", line.label, length, want)
			}
		}
	}
}

func TestOptionsShowInThePicture(t *testing.T) {
	plane, all := on(parse(t, "x + y"), "1", "1000"), [3]bool{true, true, true}
	for _, c := range []struct {
		f          *function.Func
		o          Options
		text, note string
	}{
		{f: plane, o: Options{Levels: []rat.Rat{rat.Int(777)}}, text: "777"},
		{f: plane, o: Options{Levels: []rat.Rat{rat.Int(-1)}}, text: "1 cell", note: "no contour line is drawn at -1"},
		{f: plane, o: Options{Log: all, Contours: true}, text: "20"},
		{f: on(parse(t, "abs(x - y)"), "1e-9", "1"), o: Options{Log: all}, text: "1e−6", note: "are not drawn"},
		{f: on(parse(t, "f(x, y) = 3"), "1", "2"), o: Options{Log: all, Contours: true}, text: "1.2"},
		{f: on(parse(t, "x"), "-1", "1"), o: Options{Log: [3]bool{1: true}}, text: "0.01", note: "goes down to −1"},
		{f: on(parse(t, "1e900 x"), "2", "2"), o: Options{Log: [3]bool{true, true}}, text: "2.0"},
	} {
		c.o.SVG = true
		svg, notes := picture(t, c.o, c.f)
		if !slices.Contains(texts(t, svg), c.text) || !strings.Contains(notes, c.note) || c.note == "" && notes != "" {
			t.Errorf("want text %q and note %q, got %q and %q", c.text, c.note, texts(t, svg), notes)
		}
	}
}

func TestOptionsThatDoNotApplyAreRefused(t *testing.T) {
	line := on(parse(t, "-x"), "0", "1")
	for want, o := range map[string]Options{
		"needs x above 0":    {Log: [3]bool{0: true}},
		"is nowhere above 0": {Log: [3]bool{1: true}},
		"use --log y":        {Log: [3]bool{2: true}},
		"need two inputs":    {Contours: true},
	} {
		_, err := Draw(t.Context(), io.Discard, []*function.Func{line}, o)
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}

func TestCellsAreCountedBeforeTheyAreDrawn(t *testing.T) {
	// Forty tents in a row along each axis make 2^80 cells, so only a count that stops can end.
	tents := strings.Repeat("abs(2 ", 40) + "x" + strings.Repeat(" - 1)", 40)
	for text, cellsAllowed := range map[string]int64{
		tents + "+" + strings.ReplaceAll(tents, "x", "y"): 1000,
		"abs(x) + abs(y)": 3,
	} {
		f := on(parse(t, text), "-1", "1")
		x, err := cells.New(f.AsCircuit(), f.Domain)
		must(t, err)
		if err := checkCount(t.Context(), x, 2, cellsAllowed); !errors.Is(err, errTooManyCells) {
			t.Errorf("%d cells allowed: got %v", cellsAllowed, err)
		}
	}
	axis := make([]rat.Rat, 1002)
	for i := range axis {
		axis[i] = rat.Int(int64(i))
	}
	g := &grid.Grid{Axes: [][]rat.Rat{axis, axis}}
	f := on(function.New([]string{"x", "y"}, nil, function.Grid{Grid: g}), "0", "1001")
	if err := CheckCells(t.Context(), f, 1); !errors.Is(err, errTooManyCells) {
		t.Errorf("a grid of 1002 x 1002 nodes: got %v", err)
	}
	must(t, CheckCells(t.Context(), on(f, "0", "900"), 1))
}
