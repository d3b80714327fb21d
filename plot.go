package hinge

import (
	"cmp"
	"context"
	"io"
	"math/big"
	"path/filepath"
	"slices"

	"github.com/hinge-relu/hinge/internal/analysis/verify"
	"github.com/hinge-relu/hinge/internal/compile"
	"github.com/hinge-relu/hinge/internal/compile/approximate"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/fault"
	"github.com/hinge-relu/hinge/internal/function"
	"github.com/hinge-relu/hinge/internal/output"
	"github.com/hinge-relu/hinge/internal/plot"
	"github.com/hinge-relu/hinge/internal/source"
)

// PictureFormat is a way to write a picture, named by its extension.
type PictureFormat string

// The formats of pictures.
const (
	SVG PictureFormat = ".svg"
	PNG PictureFormat = ".png"
)

// PlotOptions says how a picture is drawn. The zero value gives linear axes and no contour lines.
type PlotOptions struct {
	// LogX and LogY make the horizontal and the vertical axis logarithmic, and LogZ the colours of a function
	// of two inputs. An input on such an axis must be above 0. The values of differences stay on linear axes.
	LogX, LogY, LogZ bool
	Contours         bool       // for two inputs: draw contour lines at the ticks of the colour bar
	Levels           []*big.Rat // for two inputs: draw contour lines at these values instead

	// MaxError and Fit, with one function, draw it with what Approximate makes of it, the band that
	// this must stay in, and its error. With two functions, MaxError draws that band around the first.
	MaxError *big.Rat
	Fit
	Work
}

// Plot draws a function of one or two inputs to a .svg or .png file, or two
// functions with their difference and its worst point. They may be smooth. It returns notes for a person.
func Plot(ctx context.Context, path string, w Work, fs ...*Func) (notes []string, err error) {
	return SavePlot(ctx, path, PlotOptions{Work: w}, fs...)
}

// SavePlot is Plot with options.
func SavePlot(ctx context.Context, path string, o PlotOptions, fs ...*Func) (notes []string, err error) {
	defer rescue(&err)
	format := PictureFormat(source.Extension(path))
	if format != SVG && format != PNG {
		return nil, fault.Inputf("%s: a picture is written as .svg or .png", path)
	}
	var files []string
	for _, f := range fs {
		files = append(files, f.src.Files...)
	}
	if err := output.Vet([]string{path}, files); err != nil {
		return nil, err
	}
	p, err := newPicture(ctx, format, o, fs)
	if err != nil {
		return nil, err
	}
	err = output.Write(ctx, []string{path}, files, func(_ int, file io.WriteSeeker) error { return p.draw(ctx, file) })
	return p.notes, err
}

// WritePlot is SavePlot for a stream.
func WritePlot(
	ctx context.Context, to io.Writer, format PictureFormat, o PlotOptions, fs ...*Func,
) (notes []string, err error) {
	defer rescue(&err)
	if format != SVG && format != PNG {
		return nil, fault.Inputf("a picture is written as %q or %q, not as %q", SVG, PNG, format)
	}
	p, err := newPicture(ctx, format, o, fs)
	if err != nil {
		return nil, err
	}
	err = p.draw(ctx, to)
	return p.notes, err
}

// picture is functions that are ready to be drawn.
type picture struct {
	fs      []*function.Func
	options plot.Options
	notes   []string
}

func newPicture(ctx context.Context, format PictureFormat, o PlotOptions, fs []*Func) (p *picture, err error) {
	if len(fs) != 1 && len(fs) != 2 {
		return nil, fault.Inputf("a picture shows one function or two, not %d", len(fs))
	}
	if err := finite(fs...); err != nil {
		return nil, err
	}
	if slices.Contains(o.Levels, nil) {
		return nil, fault.Inputf("a contour level is nil")
	}
	p = &picture{options: plot.Options{
		SVG:      format == SVG,
		Threads:  o.options().Threads,
		Log:      [3]bool{o.LogX, o.LogY, o.LogZ},
		Contours: o.Contours,
	}}
	for _, level := range o.Levels {
		p.options.Levels = append(p.options.Levels, rat.FromBig(level))
	}
	for _, f := range fs {
		p.fs = append(p.fs, f.src.Func)
		p.options.Titles = append(p.options.Titles, f.title())
	}
	goal, err := o.goal(o.MaxError)
	switch {
	case err != nil:
		return nil, err
	case !goal.Wanted() && (o.KeepEnds || o.KeepRange || o.Side != ""):
		return nil, fault.Inputf("--keep and --side shape an approximation; add --max-error or --max-knots")
	case len(fs) == 2:
		return p, p.compare(ctx, fs[0], fs[1], goal, o.Work)
	case goal.Wanted():
		return p, p.approximate(ctx, fs[0], goal, o.Work)
	}
	p.notes, err = frame(ctx, p.fs)
	return p, fs[0].blame(err)
}

// compare prepares the picture of two functions, with a band if the goal has an error.
func (p *picture) compare(ctx context.Context, a, b *Func, goal approximate.Goal, w Work) (err error) {
	if goal.MaxKnots != nil || goal.Keep != (approximate.Keep{}) {
		return fault.Inputf("--max-knots and --keep approximate one source, and here are two; " +
			"with two, --max-error and --side draw a band around the first")
	}
	var how string
	if p.fs[0], p.fs[1], how, err = function.Match(p.fs[0], p.fs[1]); err != nil {
		return blameEither(ctx, err, a, b)
	}
	p.fs[1] = p.fs[1].Named(p.fs[0].Inputs, p.fs[1].Outputs)
	notes, err := frame(ctx, p.fs)
	if err != nil {
		return blameEither(ctx, err, a, b)
	}
	p.notes = append([]string{"matched " + how}, notes...)
	// Finding the worst gap may take long, so first refuse what could not be drawn anyway.
	if err := p.options.Check(len(p.fs[0].Inputs)); err != nil {
		return err
	}
	if goal.Wanted() {
		allowed, err := compile.AllowedErrors(ctx, p.fs[0], compile.Options{Goal: goal, Options: w.options()})
		if err != nil {
			return err
		}
		p.options.Band = goal.Leeway(allowed, make([]rat.Rat, len(allowed)))
	}
	if a.Smooth() || b.Smooth() {
		return nil
	}
	for _, f := range p.fs {
		if err := plot.CheckCells(ctx, f, p.options.Threads); err != nil {
			return err
		}
	}
	c, err := verify.Verify(ctx, p.fs[0], p.fs[1], verify.Question{Worst: true, Options: w.options()})
	if err != nil {
		return err
	}
	p.options.Gap = c.Gap.Value
	if c.Verdict != verify.Equal {
		p.options.Worst = c.Gap.Point
	}
	return nil
}

// approximate prepares the picture of f with its approximation.
func (p *picture) approximate(ctx context.Context, f *Func, goal approximate.Goal, w Work) error {
	if err := cmp.Or(plot.Drawable(p.fs...), p.options.Check(len(p.fs[0].Inputs))); err != nil {
		return f.blame(err)
	}
	near, err := f.approximated(ctx, goal, w)
	if err != nil {
		return err
	}
	p.fs = append(p.fs, near.src.Func)
	p.options.Titles = append(p.options.Titles, "result")
	p.options.Proved = near.strayed()
	allowed := near.near.Errors
	if allowed == nil {
		allowed = p.options.Proved
	}
	p.options.Band = goal.Leeway(allowed, make([]rat.Rat, len(allowed)))
	p.notes, err = frame(ctx, p.fs)
	return f.blame(err)
}

func (p *picture) draw(ctx context.Context, to io.Writer) error {
	notes, err := plot.Draw(ctx, to, p.fs, p.options)
	p.notes = append(p.notes, notes...)
	return err
}

// title names f in a picture.
func (f *Func) title() string {
	if f.src.Path == "" {
		return cmp.Or(f.src.Formula, f.src.Summary)
	}
	return filepath.Base(source.Title(f.src.Path))
}

// frame puts functions with the same inputs on one bounded domain.
func frame(ctx context.Context, fs []*function.Func) (notes []string, err error) {
	for i, f := range fs {
		if f.Smooth() {
			continue
		}
		prepared, _, err := compile.Prepare(ctx, compile.AsRead(ctx, f.On(f.Domain)))
		if err != nil {
			return nil, err
		}
		fs[i] = prepared.Func
	}
	window, note, err := plot.Window(ctx, fs...)
	for i, f := range fs {
		fs[i] = f.On(window)
	}
	if note != "" {
		notes = append(notes, note)
	}
	return notes, err
}
