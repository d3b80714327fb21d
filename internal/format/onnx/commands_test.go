package onnx_test

import (
	"bytes"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/hinge-relu/hinge"
	"github.com/hinge-relu/hinge/internal/format/onnx"
	"github.com/hinge-relu/hinge/internal/testfiles"
)

func open(t *testing.T, source hinge.Source, domain string) *hinge.Func {
	t.Helper()
	source.Options.Domain = domain
	f, err := hinge.Open(t.Context(), source)
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func compile(t *testing.T, f *hinge.Func) *hinge.Network {
	t.Helper()
	n, err := hinge.Compile(t.Context(), f, hinge.CompileOptions{})
	if err != nil {
		t.Fatal(err)
	}
	return n
}

func checkEqual(t *testing.T, f, g *hinge.Func) {
	t.Helper()
	c, err := hinge.Verify(t.Context(), f, g, hinge.VerifyOptions{})
	if err != nil || c.Verdict != hinge.Equal {
		t.Errorf("got %v and the error %v", c, err)
	}
}

func TestExportsCompileAndHavePieces(t *testing.T) {
	paths, err := filepath.Glob(filepath.Join(testfiles.Path(t, "cases/exports"), "*.onnx"))
	if err != nil || len(paths) == 0 {
		t.Fatalf("no models: %v", err)
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			f := open(t, hinge.Source{Path: path}, "")
			checkEqual(t, f, compile(t, f).Func())
			census, err := hinge.CountPieces(t.Context(), f, hinge.Work{})
			if err != nil || (census.Cells > 1) == strings.HasSuffix(path, "linear.onnx") {
				t.Errorf("got %d cells and the error %v", census.Cells, err)
			}
		})
	}
}

func TestConditionalsAreProvedContinuousOrRefusedWithThePoint(t *testing.T) {
	jumping, continuous := onnx.ConditionalModels(t)
	model := func(data []byte, domain string) *hinge.Func {
		return open(t, hinge.Source{Path: "model.onnx", Reader: bytes.NewReader(data)}, domain)
	}
	checkEqual(t, compile(t, model(continuous, "")).Func(), open(t, hinge.Source{Formula: "relu(min(x1, x2))"}, ""))
	checkEqual(t, compile(t, model(jumping, "1:2")).Func(), open(t, hinge.Source{Formula: "x1"}, "1:2"))

	_, err := hinge.Compile(t.Context(), model(jumping, ""), hinge.CompileOptions{})
	if hinge.KindOf(err) != hinge.BadInput || !strings.Contains(err.Error(), "(0.5), y1 jumps by 0.5") {
		t.Errorf("got the error %v", err)
	}
}

func TestBatteryMapInTheSparseLayout(t *testing.T) {
	if testing.Short() {
		t.Skip("it compiles a grid of 3,864 nodes")
	}
	source := hinge.Source{Path: testfiles.Path(t, "corpus/grids/battery_r0_3d_long.csv")}
	source.Options.X, source.Options.Y = []string{"1", "2", "3"}, []string{"4"}
	n := compile(t, open(t, source, ""))
	var file bytes.Buffer
	written, err := n.Write(t.Context(), &file, hinge.ONNX, hinge.WriteOptions{Sparse: true})
	if err != nil || file.Len() > 1e6 || strings.Contains(written.String(), "--layout") {
		t.Fatalf("got %d bytes, the report %q and the error %v", file.Len(), written, err)
	}
	dense, err := n.Write(t.Context(), io.Discard, hinge.ONNX, hinge.WriteOptions{})
	if err != nil || !strings.Contains(dense.String(), "--layout sparse") || dense.FloatError != written.FloatError {
		t.Errorf("the dense file has the report %q and the error %v", dense, err)
	}
	again := compile(t, open(t, hinge.Source{Path: "battery.onnx", Reader: &file}, ""))
	if !slices.Equal(again.Widths(), n.Widths()) {
		t.Errorf("read back with the widths %v, want %v", again.Widths(), n.Widths())
	}
}
