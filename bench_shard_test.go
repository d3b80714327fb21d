//go:build linux

package hinge_test

import (
	"fmt"
	"slices"
	"syscall"
	"testing"

	"github.com/hinge-relu/hinge"
	"github.com/hinge-relu/hinge/internal/testfiles"
)

// benchmarkShards reports the processor time of one run, and over that the total and the largest time of 16 shards.
func benchmarkShards(b *testing.B, seconds func(hinge.Shard) float64) {
	const count = 16
	var wholes, totals, largests []float64
	for b.Loop() {
		whole := seconds(hinge.Shard{})
		var total, largest float64
		for shard := range allShards(count) {
			own := seconds(shard)
			total += own
			largest = max(largest, own)
		}
		wholes = append(wholes, whole)
		totals = append(totals, total/whole)
		largests = append(largests, largest/whole)
	}
	b.ReportMetric(0, "ns/op") // leaves out the time of all runs together
	b.ReportMetric(1000*median(wholes), "cpu-ms")
	b.ReportMetric(median(totals), "total")
	b.ReportMetric(median(largests), "largest")
}

// asProcesses times a command, which must succeed, with each shard as a process of its own.
func (p program) asProcesses(b *testing.B, args ...string) {
	benchmarkShards(b, func(s hinge.Shard) float64 {
		if s == (hinge.Shard{}) {
			return p.mustRun(b, 0, args...).seconds
		}
		return p.mustRun(b, 0, append(slices.Clip(args), "--shard", s.String())...).seconds
	})
}

func ownSeconds(b *testing.B) float64 {
	var usage syscall.Rusage
	stopOn(b, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return float64(usage.Utime.Nano()+usage.Stime.Nano()) / 1e9
}

// BenchmarkShards divides the slowest instances of ACAS Xu, and the count of 1_1 on the box of property 3.
// The targets are a total of at most 1.5, and a largest shard of at most 0.2.
func BenchmarkShards(b *testing.B) {
	command := program{path: currentCommand(b), gigabytes: 3, seconds: 60}
	path := func(name string) string { return testfiles.Path(b, "corpus/acasxu/"+name) }
	for _, c := range [][2]string{{"3_3", "prop_2"}, {"4_2", "prop_2"}, {"1_1", "prop_6"}, {"3_3", "prop_9"}} {
		b.Run(fmt.Sprintf("prove/%s/%s", c[0], c[1]), func(b *testing.B) {
			command.asProcesses(b, "prove", path(c[0]+".onnx"), path(c[1]+".vnnlib"))
		})
	}
	b.Run("count", func(b *testing.B) {
		command.asProcesses(b, "pieces", path("1_1.onnx"), "--domain", path("prop_3.vnnlib"), "--count")
	})
	b.Run("count_without_start-up", func(b *testing.B) {
		benchmarkShards(b, func(s hinge.Shard) float64 {
			start := ownSeconds(b)
			f := public("corpus/acasxu/1_1.onnx", acasProperty3).open(b)
			_, err := hinge.CountShard(b.Context(), f, s, hinge.Work{Threads: 1})
			stopOn(b, err)
			return ownSeconds(b) - start
		})
	})
}
