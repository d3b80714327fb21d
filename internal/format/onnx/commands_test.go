package onnx_test

import (
	"bytes"
	"path/filepath"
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
