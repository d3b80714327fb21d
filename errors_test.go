package hinge_test

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"math/big"
	"path/filepath"
	"testing"
	"time"

	"github.com/hinge-relu/hinge"
)

var sentinels = map[hinge.ErrorKind]error{
	hinge.BadInput: hinge.ErrBadInput, hinge.Impossible: hinge.ErrImpossible, hinge.TooLarge: hinge.ErrTooLarge,
	hinge.Timeout: hinge.ErrTimeout, hinge.Internal: hinge.ErrInternal,
}

func errorOf[T any](_ T, err error) error { return err }

func lastError[T, U any](_ T, _ U, err error) error { return err }

// wantKind checks that err matches one sentinel and no other, and its cause if there is one.
func wantKind(t *testing.T, name string, err error, want hinge.ErrorKind, cause error) {
	t.Helper()
	for kind, sentinel := range sentinels {
		if errors.Is(err, sentinel) != (kind == want) || hinge.KindOf(sentinel) != kind {
			t.Errorf("%s: %v should be of the kind %s, and is misjudged for %s", name, err, want, kind)
		}
	}
	if cause != nil && !errors.Is(err, cause) {
		t.Errorf("%s: %v has lost its cause, %v", name, err, cause)
	}
}

func TestBadInputMatchesItsSentinel(t *testing.T) {
	ctx := t.Context()
	f := must(hinge.Parse("max(x, y, z)"))
	jump := must(hinge.Parse("if x < 0 then 0 else 1"))
	net := must(hinge.Compile(ctx, f, hinge.CompileOptions{}))
	one := []*big.Rat{big.NewRat(1, 1)}
	errs := map[string]error{
		"Affine":       errorOf(hinge.Affine(nil, nil)),
		"Combine":      errorOf(hinge.Combine(nil, f)),
		"Compile":      errorOf(hinge.Compile(ctx, jump, hinge.CompileOptions{})),
		"Compose":      errorOf(hinge.Compose(f, f)),
		"CountPieces":  errorOf(hinge.CountPieces(ctx, jump, hinge.Work{})),
		"Eval":         errorOf(f.Eval()),
		"EvalBatch":    lastError(hinge.EvalBatch(ctx, f, hinge.Batch{Points: [][]*big.Rat{one}})),
		"Evaluator":    errorOf(jump.Evaluator()),
		"Eval floats":  must(f.Evaluator()).Eval(nil, []float64{0}),
		"Eval32":       must(f.Evaluator()).Eval32(nil, []float32{0}),
		"FormatOf":     errorOf(hinge.FormatOf("a.doc")),
		"FromHinges":   errorOf(hinge.FromHinges(nil, nil, one, nil)),
		"FromLayers":   errorOf(hinge.FromLayers(nil)),
		"FromRegions":  errorOf(hinge.FromRegions(nil)),
		"FromSlopes":   errorOf(hinge.FromSlopes(one, nil)),
		"Identity":     errorOf(hinge.Identity(0)),
		"Inspect":      errorOf(hinge.Inspect(ctx, jump, hinge.Work{})),
		"Interpolate":  errorOf(hinge.Interpolate(one, nil)),
		"Max":          errorOf(hinge.Max()),
		"Min":          errorOf(hinge.Min()),
		"Parse":        errorOf(hinge.Parse("x +")),
		"ParseNumbers": errorOf(hinge.ParseNumbers("one")),
		"Plot":         errorOf(hinge.Plot(ctx, "a.doc", hinge.Work{}, f)),
		"Restrict":     errorOf(f.Restrict()),
		"Save":         errorOf(net.Save(ctx, hinge.WriteOptions{}, filepath.Join(t.TempDir(), "a.doc"))),
		"SavePieces":   errorOf(hinge.SavePieces(ctx, f, hinge.Work{}, "a.doc")),
		"Set":          new(hinge.ReadOptions).Set("colour", "red"),
		"Verify":       errorOf(hinge.Verify(ctx, jump, jump, hinge.VerifyOptions{})),
		"WangSun":      errorOf(hinge.WangSun(ctx, jump, hinge.Work{})),
		"Write":        errorOf(net.Write(ctx, io.Discard, hinge.LP, hinge.WriteOptions{})),
		"WritePlot":    errorOf(hinge.WritePlot(ctx, io.Discard, hinge.SVG, hinge.PlotOptions{}, f)),
		"Pieces":       nil,
	}
	for _, err := range hinge.Pieces(ctx, jump, hinge.Work{}) {
		errs["Pieces"] = err
	}
	for name, err := range errs {
		wantKind(t, name, err, hinge.BadInput, nil)
	}
}

func TestErrorsKeepTheirKindAndCause(t *testing.T) {
	ctx := t.Context()
	f := must(hinge.Parse("max(x, y, z)"))
	wantKind(t, "depth 1", errorOf(hinge.Compile(ctx, f, hinge.CompileOptions{Depth: 1})), hinge.Impossible, nil)
	wantKind(t, "1 neuron", errorOf(hinge.Compile(ctx, f, hinge.CompileOptions{MaxNeurons: 1})), hinge.TooLarge, nil)
	wantKind(t, "a panic", errorOf(hinge.Compile(ctx, nil, hinge.CompileOptions{})), hinge.Internal, nil)

	cancelled, cancel := context.WithCancel(ctx)
	cancel()
	late, cancel := context.WithDeadline(ctx, time.Unix(0, 0))
	defer cancel()
	for _, ctx := range []context.Context{cancelled, late} {
		wantKind(t, "Verify", errorOf(hinge.Verify(ctx, f, f, hinge.VerifyOptions{})), hinge.Timeout, ctx.Err())
		wantKind(t, "Compile", errorOf(hinge.Compile(ctx, f, hinge.CompileOptions{})), hinge.Timeout, ctx.Err())
	}

	missing := hinge.Source{Path: "missing.csv"}
	boxless := hinge.Source{Formula: "x", Options: hinge.ReadOptions{Domain: "missing.vnnlib"}}
	net := must(hinge.Compile(ctx, f, hinge.CompileOptions{}))
	for name, err := range map[string]error{
		"a source": errorOf(hinge.Open(ctx, missing)),
		"a pair":   lastError(hinge.OpenBoth(ctx, missing, missing, hinge.ReadOptions{})),
		"a use":    errorOf(hinge.Parse(`use g = "missing.csv"; f(x) = g(x)`)),
		"a box":    errorOf(hinge.Open(ctx, boxless)),
		"points":   lastError(hinge.EvalBatch(ctx, f, hinge.Batch{Path: "missing.csv"})),
		"a folder": errorOf(net.Save(ctx, hinge.WriteOptions{}, "missing/a.json")),
	} {
		wantKind(t, name, err, hinge.BadInput, fs.ErrNotExist)
	}

	reader, closed := io.Pipe()
	stopOn(t, reader.Close())
	wantKind(t, "Explain", net.Explain(ctx, closed), hinge.BadInput, io.ErrClosedPipe)
	err := errorOf(hinge.WritePlot(ctx, closed, hinge.SVG, hinge.PlotOptions{}, must(hinge.Parse("abs(x)"))))
	wantKind(t, "WritePlot", err, hinge.BadInput, io.ErrClosedPipe)
}

func TestBatchReturnsTheCallersOwnError(t *testing.T) {
	enough := errors.New("enough")
	batch := hinge.Batch{Points: [][]*big.Rat{{nil}}, Each: func([]*big.Rat, []float64) error { return enough }}
	_, _, err := hinge.EvalBatch(t.Context(), must(hinge.Parse("x")), batch)
	if err != enough { //nolint:errorlint // it must be the very same
		t.Errorf("got %#v", err)
	}
}
