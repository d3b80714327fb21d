// Package plot draws functions of one or two inputs, as SVG or PNG.
//
// A function of one input becomes a curve (curve.go), and one of two inputs a
// surface of polygons (surface.go) with its creases (creases.go). Each is turned
// into panels (graph.go and hinges.go; map.go, shade.go and contours.go), which
// page.go lays out and writes.
//
// A smooth function is first made piecewise linear, too finely for that to show: by chords
// (trace.go) or by triangles (sample.go, spikes.go and smoothmap.go). These are run in floats.
//
// Numbers stay exact until they are fractions of an axis, so no size or offset
// of the data troubles the floats that draw it. For the same reason the axes are
// our own: of gonum/plot only the canvases are used.
package plot

import (
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/intervalops"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/linearops"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/fault"
	"github.com/hinge-relu/hinge/internal/function"
	"github.com/hinge-relu/hinge/internal/phrase"
)

// maxOutputs keeps the panels of a page large enough to read.
const maxOutputs = 8

// captionDigits is all that number shows.
const captionDigits = 4

// Options controls a picture.
type Options struct {
	SVG     bool // else PNG
	Threads int
	Titles  []string  // one per source
	Worst   []rat.Rat // for two piecewise-linear sources: the point of the largest gap, or nil if they are equal
	Gap     rat.Rat   // that gap

	Band   []interval.Exact // nil, or by output what the second source may be above the first
	Proved []rat.Rat        // if the second source approximates the first: by output, the bound on its error

	// Log makes axes logarithmic: the horizontal one, the vertical one, and the colours.
	// The values of a difference stay on a linear axis.
	Log      [3]bool
	Contours bool      // for two inputs: lines at the ticks of the colour bar
	Levels   []rat.Rat // the same at these values
}

// Check refuses options that do not go with a picture of so many inputs.
func (o Options) Check(inputs int) error {
	switch {
	case inputs == 1 && (o.Contours || len(o.Levels) > 0):
		return fault.Inputf("contour lines need two inputs, but the picture has one")
	case inputs == 1 && o.Log[2]:
		return fault.Inputf("a picture of one input has no z axis; its values are on the y axis, so use --log y")
	case len(o.Levels) > maxLevels:
		return fault.Inputf("a picture has at most %d contour levels, not %d", maxLevels, len(o.Levels))
	}
	return nil
}

// figure is a picture in the making.
type figure struct {
	Options
	fs    []*function.Func
	worst worst
	page
}

// worst is the largest gap between two sources.
type worst struct {
	point   []rat.Rat // in the inputs that are drawn; nil if there is none to mark
	gaps    []rat.Rat // by output: the difference there where it is the largest, else 0
	caption string
}

// Draw draws one or two functions, which have the same inputs, output count and
// bounded Domain, and no conditionals. The notes say what the picture leaves out.
func Draw(ctx context.Context, w io.Writer, fs []*function.Func, o Options) (notes []string, err error) {
	if err := Drawable(fs...); err != nil {
		return nil, err
	}
	f := fs[0]
	if f.Domain.Empty() || !intervalops.Bounded(f.Domain.Bounds()) {
		return nil, fault.Inputf("a picture needs a bounded domain, not %s; bound every input with --domain",
			f.DomainText())
	}
	fig := &figure{Options: o}
	for _, g := range fs {
		fig.fs = append(fig.fs, g.On(f.Domain))
	}
	fig.locateWorst()
	fig.flatten()
	if err := o.Check(len(fig.fs[0].Inputs)); err != nil {
		return nil, err
	}
	if len(fig.fs[0].Inputs) == 1 {
		err = fig.graphs(ctx)
	} else {
		err = fig.maps(ctx)
	}
	if err != nil {
		return fig.notes, err
	}
	if o.Proved != nil {
		fig.note("the result is proved to be within %s of the source", boundText(slices.MaxFunc(o.Proved, rat.Rat.Cmp)))
	}
	if fig.outsideBand() {
		fig.note("the second source leaves the band: %s", fig.worst.caption)
	}
	err = fig.write(ctx, w, o.SVG)
	return fig.notes, err
}

// Drawable refuses functions that have too many or too few inputs or outputs.
func Drawable(fs ...*function.Func) error {
	if len(fs) != 1 && len(fs) != 2 {
		return fault.Inputf("a picture shows one source or two, not %d", len(fs))
	}
	f := fs[0]
	switch {
	case len(f.Inputs) == 0:
		return fault.Inputf("a picture needs one or two inputs, but the function has none; " +
			"leave one free in --fix, or use --along")
	case len(f.Inputs) > 2:
		return fault.Inputf("a picture shows one or two inputs, but the function has %s; "+
			"set the others with --fix, or follow a segment with --along", phrase.Count(f.Inputs, "input"))
	case len(f.Outputs) == 0 || len(f.Outputs) > maxOutputs:
		return fault.Inputf("a picture shows 1 to %d outputs, but the function has %s; choose with --select",
			maxOutputs, phrase.Count(f.Outputs, "output"))
	}
	return nil
}

// title returns the name of source i.
func (fig *figure) title(i int) string {
	switch {
	case i < len(fig.Titles) && fig.Titles[i] != "":
		return fig.Titles[i]
	case len(fig.fs) == 1:
		return ""
	}
	return [2]string{"first", "second"}[i]
}

func (fig *figure) locateWorst() {
	f, w := fig.fs[0], &fig.worst
	w.gaps = make([]rat.Rat, len(f.Outputs))
	if len(fig.fs) == 1 || fig.Worst == nil {
		w.caption = "equal"
		return
	}
	w.caption = fmt.Sprintf("largest gap %s at %s", boundText(fig.Gap), fig.place(fig.Worst))
	from, less := fig.operands()
	a, errA := fig.fs[from].Eval(fig.Worst)
	b, errB := fig.fs[less].Eval(fig.Worst)
	if errA != nil || errB != nil {
		fig.note("the %s lies outside the picture", w.caption)
		return
	}
	largest := 0
	for o := range a {
		a[o] = a[o].Sub(b[o])
		if a[largest].Abs().Less(a[o].Abs()) {
			largest = o
		}
	}
	// At the border of a region the gap may be a limit, which the values there fall short of.
	w.point = fig.Worst
	w.gaps[largest] = fig.Gap
	if a[largest].Sign() < 0 {
		w.gaps[largest] = fig.Gap.Neg()
	}
}

// place writes a point of the domain.
func (fig *figure) place(point []rat.Rat) string {
	at := make([]string, len(point))
	for k, x := range point {
		at[k] = number(x, fig.fs[0].Domain.Range(linear.Variable(k)))
	}
	if len(at) > 1 {
		return phrase.Tuple(at)
	}
	return phrase.List(at)
}

// verdict returns the remark on the difference of output o, and whether to mark the worst point in it.
func (fig *figure) verdict(o int) (remark label, mark bool) {
	w := fig.worst
	switch {
	case fig.Proved != nil:
		return label{"proved within " + boundText(fig.Proved[o]), grey}, false
	case w.point == nil && fig.Worst == nil:
		return label{w.caption, grey}, false
	case w.point == nil || !w.gaps[o].IsZero():
		return label{w.caption, red}, w.point != nil
	}
	return label{}, false
}

// flatten turns two inputs on a segment or a point into one input.
func (fig *figure) flatten() {
	f := fig.fs[0]
	chart, _ := f.Domain.Hull()
	if len(f.Inputs) == 1 || len(chart.Coords) == 2 {
		return
	}
	free := 0
	if len(chart.Coords) == 1 {
		free, _ = linearops.AsVariable(chart.Coords[0])
	}
	other := chart.Point[1-free]
	line := slices.Insert([]linear.Form{other}, free, linear.Variable(0))
	for i, g := range fig.fs {
		fig.fs[i] = g.Precompose(f.Inputs[free:free+1], line)
	}
	if fig.worst.point != nil {
		fig.worst.point = fig.worst.point[free : free+1]
	}
	fig.note("the domain has no area, so the picture follows %s = %s", f.Inputs[1-free], fig.fs[0].Text(other))
}
