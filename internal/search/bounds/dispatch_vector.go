//go:build (amd64 || arm64) && !purego

package bounds

import (
	"runtime"

	"github.com/hinge-relu/hinge/internal/check/relax"
	"golang.org/x/sys/cpu"
)

// vector says whether the kernels can run. Every arm64 processor has NEON.
var vector = runtime.GOARCH == "arm64" || cpu.X86.HasAVX2 && cpu.X86.HasFMA

// kernel is a relax.Kernel.
func kernel(steps []relax.Step, entries []relax.Entry, limit int, weights, passed []relax.Lanes, total *relax.Lanes) {
	if !vector || len(steps) == 0 {
		relax.Plain(steps, entries, limit, weights, passed, total)
		return
	}
	substitute(&steps[0].Node, len(steps), &entries[0].Reader, limit, &weights[0][0], &passed[0][0], &total[0])
}
