package hinge

import (
	"cmp"
	"context"
	"io"
	"path/filepath"

	"github.com/hinge-relu/hinge/internal/analysis/prove"
	"github.com/hinge-relu/hinge/internal/compile"
	"github.com/hinge-relu/hinge/internal/fault"
	"github.com/hinge-relu/hinge/internal/function"
	"github.com/hinge-relu/hinge/internal/output"
	"github.com/hinge-relu/hinge/internal/plot"
	"github.com/hinge-relu/hinge/internal/source"
)

// Plot draws a function of one or two inputs to a .svg or .png file, or two
// functions with their difference and its worst point. It returns notes for a person.
func Plot(ctx context.Context, path string, w Work, fs ...*Func) (notes []string, err error) {
	defer rescue(&err)
	ext := source.Extension(path)
	switch {
	case ext != ".svg" && ext != ".png":
		return nil, fault.Inputf("%s: a picture is written as .svg or .png", path)
	case len(fs) != 1 && len(fs) != 2:
		return nil, fault.Inputf("a picture shows one function or two, not %d", len(fs))
	}
	o := plot.Options{SVG: ext == ".svg", Threads: w.options().Threads}
	own, files := make([]*function.Func, len(fs)), []string{}
	for i, f := range fs {
		own[i], files = f.src.Func, append(files, f.src.Files...)
		if title := filepath.Base(source.Title(f.src.Path)); f.src.Path != "" {
			o.Titles = append(o.Titles, title)
		} else {
			o.Titles = append(o.Titles, cmp.Or(f.src.Formula, f.src.Summary))
		}
	}
	if err := output.Vet([]string{path}, files); err != nil {
		return nil, err
	}
	if notes, err = frame(ctx, own); err != nil && len(fs) == 2 {
		return nil, blameEither(ctx, err, fs[0], fs[1])
	} else if err != nil {
		return nil, fs[0].blame(err)
	}
	if len(own) == 2 {
		c, err := prove.Verify(ctx, own[0], own[1], prove.Question{Worst: true, Options: w.options()})
		if err != nil {
			return nil, err
		}
		if o.Gap = c.Gap.Value; c.Verdict != prove.Equal {
			o.Worst = c.Gap.Point
		}
	}
	err = output.Write(ctx, []string{path}, files, func(_ int, file io.WriteSeeker) error {
		more, err := plot.Draw(ctx, file, own, o)
		notes = append(notes, more...)
		return err
	})
	return notes, err
}

// frame puts the functions on one bounded domain.
func frame(ctx context.Context, fs []*function.Func) (notes []string, err error) {
	if len(fs) == 2 {
		var how string
		if fs[0], fs[1], how, err = function.Match(fs[0], fs[1]); err != nil {
			return nil, err
		}
		fs[1], notes = fs[1].Named(fs[0].Inputs, fs[1].Outputs), []string{"matched " + how}
	}
	for i, f := range fs {
		if fs[i], err = compile.Settle(ctx, f.On(f.Domain)); err != nil {
			return nil, err
		}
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
