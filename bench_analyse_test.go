package hinge_test

import (
	"math/big"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/hinge-relu/hinge"
)

const acasProperty3 = "domain=corpus/networks/acasxu_prop_3.vnnlib"

// countCells counts the cells of f, which must be want.
func countCells(b *testing.B, f *hinge.Func, threads int, want int64) {
	census, err := hinge.CountPieces(b.Context(), f, hinge.Work{Threads: threads})
	if stopOn(b, err); census.Cells != want {
		b.Fatalf("%d cells, want %d", census.Cells, want)
	}
}

// timeCount counts on one thread, and returns the seconds per run.
func timeCount(b *testing.B, f *hinge.Func, want int64) float64 {
	seconds := onThreads(b, 1, func() { countCells(b, f, 1, want) })
	b.ReportMetric(float64(want), "cells")
	return seconds
}

// timeSpeedup counts on one thread and on two by turns, so that both meet the same
// state of the machine, and reports the median ratio of their times.
func timeSpeedup(b *testing.B, f *hinge.Func, want int64) {
	seconds := func(threads int) float64 {
		start := time.Now()
		countCells(b, f, threads, want)
		return time.Since(start).Seconds()
	}
	var ratios []float64
	onThreads(b, 2, func() { ratios = append(ratios, seconds(1)/seconds(2)) })
	slices.Sort(ratios)
	b.ReportMetric(ratios[len(ratios)/2], "speedup")
	b.ReportMetric(0, "ns/op") // leaves out the time of the pair
}

// timeVerify compares f and g on one thread, which must give want, and returns the seconds per run.
func timeVerify(b *testing.B, f, g *hinge.Func, o hinge.VerifyOptions, want hinge.Verdict) float64 {
	return onThreads(b, 1, func() {
		if c := compared(b, f, g, o); c.Verdict != want {
			b.Fatalf("want %s, got:\n%v", want, c)
		}
	})
}

var countedNetworks = []struct {
	publicFile
	cells int64
}{
	{publicNetwork("random_2-32-32-1"), 1026},
	{publicNetwork("random_2-64-64-64-1"), 8161},
	{publicNetwork("random_2-128-128-128-128-1"), 54602},
	{publicNetwork("random_3-32-32-1"), 18654},
	{publicNetwork("random_4-16-16-1"), 5231},
	{publicNetwork("random_6-12-12-1"), 13083},
	{publicNetwork("random_8-8-8-1"), 3412},
	{public("corpus/networks/acasxu_1_1_pytorch.onnx", acasProperty3), 71930},
	{publicNetwork("zero_bias_2-32-32-1"), 134},
	{publicNetwork("rescaled_2-32-32-1"), 1026},
	{public("cases/networks/thin_spike.json", "domain=-1:1"), 8},
}

// BenchmarkCountPieces reports as speedup how many times as fast two threads are as one.
func BenchmarkCountPieces(b *testing.B) {
	for _, c := range countedNetworks {
		b.Run(c.name()+"/threads=1", func(b *testing.B) { timeCount(b, c.open(b), c.cells) })
		b.Run(c.name()+"/threads=2", func(b *testing.B) { timeSpeedup(b, c.open(b), c.cells) })
	}
}

// BenchmarkWorstGap finds the largest gap between a network and its float16
// rounding, beside counting the cells of the two together.
func BenchmarkWorstGap(b *testing.B) {
	f, g := publicNetwork("random_4-16-16-1").open(b), publicNetwork("half_4-16-16-1").open(b)
	var counting float64
	b.Run("count", func(b *testing.B) {
		pair, err := hinge.Combine([]*big.Rat{big.NewRat(1, 1), big.NewRat(-1, 1)}, f, g)
		stopOn(b, err)
		counting = timeCount(b, pair, 78005)
	})
	b.Run("worst", func(b *testing.B) {
		if seconds := timeVerify(b, f, g, hinge.VerifyOptions{Worst: true}, hinge.Different); counting > 0 {
			b.ReportMetric(seconds/counting, "of-count")
		}
	})
}

func BenchmarkVerifyAcasXu(b *testing.B) {
	const stem = "corpus/networks/acasxu_1_1"
	b.Run("two_exports_everywhere", func(b *testing.B) {
		timeVerify(b, public(stem+"_matlab.onnx").open(b), public(stem+"_pytorch.onnx").open(b), hinge.VerifyOptions{}, hinge.Equal)
	})
	b.Run("nnet_against_onnx_on_property_3", func(b *testing.B) {
		f, g := public(stem+".nnet", "scaling=ignore", acasProperty3).open(b), public(stem+"_pytorch.onnx", acasProperty3).open(b)
		timeVerify(b, f, g, hinge.VerifyOptions{Tolerance: big.NewRat(1, 1000)}, hinge.Within)
	})
}

// BenchmarkVerifyController reads each controller and its float32 ONNX file, and
// compares them at a thousandth of the largest output at the regions' sample points.
func BenchmarkVerifyController(b *testing.B) {
	for _, p := range publicControllers {
		b.Run(p.name(), func(b *testing.B) {
			f, path := p.open(b), filepath.Join(b.TempDir(), "controller.onnx")
			saveAs(b, networkOf(b, f, hinge.CompileOptions{}), path, hinge.WriteOptions{})
			o := hinge.VerifyOptions{Tolerance: new(big.Rat).SetFloat64(sampleCells(b, f, true).largest / 1000)}
			onThreads(b, 1, func() {
				if c := compared(b, p.open(b), openFile(b, path), o); c.Verdict == hinge.Different {
					b.Fatal(c)
				}
			})
		})
	}
}
