package plot

import (
	"bytes"
	"context"
	"encoding/xml"
	"errors"
	"image/png"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/fault"
	"github.com/hinge-relu/hinge/internal/function"
)

func picture(t testing.TB, o Options, fs ...*function.Func) (file []byte, notes string) {
	t.Helper()
	var out bytes.Buffer
	all, err := Draw(t.Context(), &out, fs, o)
	must(t, err)
	return out.Bytes(), strings.Join(all, "\n")
}

// texts returns the texts of an SVG, which must be well formed and hold nothing but shapes and finite numbers.
func texts(t *testing.T, svg []byte) (all []string) {
	t.Helper()
	for d := xml.NewDecoder(bytes.NewReader(svg)); ; {
		token, err := d.Token()
		if errors.Is(err, io.EOF) {
			return all
		}
		must(t, err)
		switch token := token.(type) {
		case xml.CharData:
			all = append(all, string(token))
		case xml.StartElement:
			if !slices.Contains([]string{"svg", "g", "path", "text", "image"}, token.Name.Local) {
				t.Fatalf("element %s", token.Name.Local)
			}
			for _, a := range token.Attr {
				if a.Name.Local != "href" && (strings.Contains(a.Value, "NaN") || strings.Contains(a.Value, "Inf")) {
					t.Fatalf("%s = %s", a.Name.Local, a.Value)
				}
			}
		}
	}
}

func TestEveryKind(t *testing.T) {
	type sources = []*function.Func
	unit := func(text string) *function.Func { return on(parse(t, text), "-1", "1") }
	segment := unit("abs(x) + y")
	segment = segment.On(segment.Domain.With(regions(t, "x,y", "y-x/2,x/2-y:0").Regions()[0].Shape.Rows...))
	for _, c := range []struct {
		fs         sources
		worst      []rat.Rat
		text, note string
	}{
		{fs: sources{unit("abs(x)")}, text: "= a line (dashed) + 1 hinge"},
		{fs: sources{unit("f(x) = 0")}, text: "0 knots"},
		{fs: sources{unit("1 + 1e-400 x")}, text: "(y − 1) / 1e−402"},
		{fs: sources{unit("f(x) = x; g(x) = relu(x)")}, text: "g"},
		{fs: sources{on(parse(t, "abs(x)"), "2", "2")}, text: "2.0"},
		{fs: sources{on(parse(t, "abs(t - 1700000007)"), "1700000000", "1700000060")}, text: "t − 1700000000"},
		{fs: sources{on(parse(t, "1e900 + 1e400 abs(x)"), "-1e-700", "3e-700")}, text: "(y − 1e900) / 1e−300"},
		{fs: sources{noisy(500)}, text: "slope change", note: "stems"},
		{fs: sources{on(regions(t, "x", "x,1-x:x", "x-2:1"), "0", "3")}, text: "2 pieces", note: "piece by piece"},
		{fs: sources{on(regions(t, "x", "x,-x:1", "x-2,2-x:5"), "0", "3")}, text: "2 pieces", note: "piece by piece"},
		{fs: sources{unit("x"), unit("relu(x)")}, worst: []rat.Rat{rat.Int(-1)}, text: "largest gap 1 at −1"},
		{fs: sources{unit("x"), unit("relu(x)")}, worst: []rat.Rat{rat.Int(-7)}, text: "difference",
			note: "outside the picture"},
		{fs: sources{unit("f(x, y) = 3"), unit("f(x, y) = 3")}, text: "equal"},
		{fs: sources{unit("x + y"), unit("relu(x) + y")}, worst: []rat.Rat{rat.Int(-1), rat.Zero},
			text: "largest gap 1 at (−1, 0)"},
		{fs: sources{on(parse(t, "f(x, y) = 1e30 + 1e-400 abs(x)"), "-1e-70", "1e-70")}, text: "2 cells"},
		{fs: sources{unit("y + relu(1 - 1e20 abs(x))")}, text: "4 cells", note: "leaves out 2 cells"},
		{fs: sources{segment}, text: "1 knot", note: "follows y = 0.5 x"},
		{fs: sources{on(parse(t, "max(x, y)"), "1", "1")}, text: "0 knots", note: "follows y = 1"},
	} {
		svg, notes := picture(t, Options{SVG: true, Worst: c.worst, Gap: rat.One}, c.fs...)
		if all := texts(t, svg); !slices.Contains(all, c.text) || !strings.Contains(notes, c.note) ||
			c.note == "" && notes != "" {
			t.Errorf("want text %q and note %q, got %q and %q", c.text, c.note,
				strings.Fields(strings.Join(all, " ")), notes)
		}
	}
}

func TestNamesAreInert(t *testing.T) {
	names := []string{`<script>&amp;$\frac{a}$`, "温度\x00\n\u202e\uffff]]>", `style="font-family:Liberation Sans`}
	f := on(parse(t, "max(x, y)"), "0", "1").Named(names[:2], names[2:])
	svg, _ := picture(t, Options{SVG: true, Titles: []string{strings.Repeat("long\xff", 10000)}}, f)
	for _, want := range []string{names[0], "温度    ]]>", names[2]} {
		if !slices.Contains(texts(t, svg), want) {
			t.Errorf("no text %q", want)
		}
	}
	if _, notes := picture(t, Options{}, f); !strings.Contains(notes, "温") {
		t.Errorf("notes %q do not tell of the missing glyph", notes)
	}
}

func TestRefusals(t *testing.T) {
	for want, f := range map[string]*function.Func{
		"--fix":           parse(t, "x + y + z"),
		"--along":         parse(t, "3"),
		"--select":        parse(t, "x").Select(make([]int, maxOutputs+1)),
		"--domain":        parse(t, "x"),
		"no visible area": on(regions(t, "x,y", "x-y,y-x:x"), "0", "1"),
	} {
		_, err := Draw(t.Context(), io.Discard, []*function.Func{f}, Options{})
		if err == nil || fault.KindOf(err) != fault.Input || !strings.Contains(err.Error(), want) {
			t.Errorf("want %s, got %v", want, err)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Draw(ctx, io.Discard, []*function.Func{noisy(9)}, Options{}); !errors.Is(err, context.Canceled) {
		t.Errorf("after a cancellation: %v", err)
	}
}

func TestSameBytes(t *testing.T) {
	f := on(readONNX(t, "cases/networks/zero_bias_2-32-32-1.onnx"), "-1", "1")
	g := readONNX(t, "cases/networks/random_2-8-8-1.onnx")
	for _, svg := range []bool{false, true} {
		o := Options{SVG: svg, Threads: 1, Worst: []rat.Rat{rat.One, rat.One}, Gap: rat.One}
		one, _ := picture(t, o, f, g)
		o.Threads = 5
		if five, _ := picture(t, o, f, g); !bytes.Equal(one, five) {
			t.Errorf("SVG %v: the bytes depend on the threads", svg)
		}
	}
}

// A spike far narrower than a pixel colours the pixel at its tip.
func TestSpikesShow(t *testing.T) {
	for _, c := range []struct {
		f    *function.Func
		x, y float64 // from the top left of the panel
	}{
		{noisy(100_000), 520 * (0.02 + 1.0/3) / 1.04, 190 * 0.07},
		{on(parse(t, "relu(1 - 1e7(abs(x) + abs(y)))"), "-1", "1"), 230, 230},
	} {
		file, _ := picture(t, Options{}, c.f)
		img, err := png.Decode(bytes.NewReader(file))
		must(t, err)
		x, y := int((leftMargin+c.x)*pixels), int((topMargin+c.y)*pixels)
		if img.At(x, y) == img.At(x+20, y) {
			t.Errorf("%d inputs: no spike at pixel (%d, %d)", len(c.f.Inputs), x, y)
		}
	}
}

func TestWindow(t *testing.T) {
	for _, c := range []struct {
		f      *function.Func
		want   string
		chosen bool
	}{
		{on(parse(t, "abs(x)"), "2", "3"), "x in [2, 3]", false},
		{regions(t, "x,y", "x,y,1-x-y:x", "-x,x+2,y,3-y:0"), "x in [-2, 1], y in [0, 3]", false},
		{parse(t, "2x"), "x in [-1, 1]", true},
		{parse(t, "relu(x - 100) - relu(x - 180)"), "x in [80, 200]", true},
		{regions(t, "x", "x,8-x:x", "x-8:8"), "x in [0, 10]", true},
		{parse(t, "relu(abs(x) + abs(y) - 80)"), "x in [-120, 120], y in [-120, 120]", true},
		{parse(t, "abs(x + y - 100)"), "x in [0, 100], y in [0, 100]", true},
	} {
		domain, note, err := Window(t.Context(), c.f)
		must(t, err)
		if got := c.f.PolyhedronText(domain); got != c.want || strings.Contains(note, got) != c.chosen {
			t.Errorf("want %s, got %s with note %q", c.want, got, note)
		}
	}
}

func BenchmarkACASSlice(b *testing.B) {
	f := acasSlice(b).Select([]int{0})
	for b.Loop() {
		picture(b, Options{Threads: 2}, f)
	}
}

func BenchmarkMillionKnots(b *testing.B) {
	f := noisy(1_000_000)
	for b.Loop() {
		picture(b, Options{}, f)
	}
}
