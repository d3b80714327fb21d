//go:build !purego

package evaluate

const neon = portable + 1

var kernelNames = [...]string{portable: "portable", neon: "neon"}

// bestKernel need not ask, since every arm64 processor has NEON.
func bestKernel() kernel { return neon }

var kernelsFor = [...][2]affineKernels{
	neon: {{64, tiles32NEON, rows32NEON}, {64, tiles64NEON, rows64NEON}},
}

// runGroup is the number of points that runNEON takes at a time. It divides splineGroup.
const runGroup = 8

// evalGroups has vectors evaluate runs of points on one piece, as sorted points mostly are. NEON cannot load each
// lane from an address of its own, so other points are looked up one by one.
func (t *table) evalGroups(_ kernel, in, out []float64) {
	oneByOne := runGroup // doubles while no run is found, so that shuffled points pay little for the attempts
	for len(in) > 0 {
		done := runNEON(&in[0], &out[0], len(in), &t.pieces[t.find(in[0])].start)
		if done == 0 {
			done = min(len(in), oneByOne)
			t.evalFused(in[:done], out)
			oneByOne *= 2
		} else {
			oneByOne = runGroup
		}
		in, out = in[done:], out[done:]
	}
}
