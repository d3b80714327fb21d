//go:build outside

package evaluate

import (
	"encoding/binary"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/hinge-relu/hinge/internal/function/spline"
	"github.com/hinge-relu/hinge/internal/testfiles"
)

// rounds is how often each side runs. The quickest counts, as other load only ever adds time.
const rounds = 7

// runPeer runs testdata/peer.py, and returns its results and its time in seconds.
func runPeer(t testing.TB, arrays map[string][]float64, model ...string) (out []float64, seconds float64) {
	t.Helper()
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	folder := t.TempDir()
	for name, values := range arrays {
		data, err := binary.Append(nil, binary.LittleEndian, values)
		must(err)
		must(os.WriteFile(filepath.Join(folder, name), data, 0o600))
	}
	command := exec.CommandContext(t.Context(), "python",
		append([]string{"testdata/peer.py", folder, strconv.Itoa(rounds)}, model...)...)
	command.Stderr = os.Stderr
	printed, err := command.Output()
	must(err)
	seconds, err = strconv.ParseFloat(strings.TrimSpace(string(printed)), 64)
	must(err)
	data, err := os.ReadFile(filepath.Join(folder, "out"))
	must(err)
	out = make([]float64, len(data)/8)
	_, err = binary.Decode(data, binary.LittleEndian, out)
	must(err)
	return out, seconds
}

func matchPeer[T float](t testing.TB, got []T, want []float64, tolerance float64) {
	t.Helper()
	for i, y := range got {
		if !(math.Abs(float64(y)-want[i]) <= tolerance) {
			t.Fatalf("result %d is %v, and the peer's %v", i, y, want[i])
		}
	}
}

// race reports, per kernel, how many times as fast as the peer run is.
func race(b *testing.B, e *Evaluator, points int, peer float64, run, check func()) {
	for b.Loop() {
		run()
	}
	b.ReportMetric(peer*1e9/float64(points), "peer-ns/point")
	for e.kernel = portable; e.kernel <= bestKernel(); e.kernel++ {
		best := math.Inf(1)
		for range rounds {
			start := time.Now()
			run()
			best = min(best, time.Since(start).Seconds())
		}
		check()
		b.ReportMetric(peer/best, "x-"+e.kernel.String())
	}
}

func TestNumpyAgrees(t *testing.T) {
	random := seeded()
	xs, ys := randomTable(random, 1000, spacings[1].at)
	in := queries(random, xs, 10_000)
	want, _ := runPeer(t, map[string][]float64{"x": xs, "y": ys, "in": in})
	out := make([]float64, len(in))
	Splines([]*spline.Spline{interpolate(xs, ys)}).Eval(in, out)
	matchPeer(t, out, want, 1e-14)
}

func BenchmarkPeerInterp(b *testing.B) {
	for _, knots := range []int{16, 1000, 1_000_000} {
		for _, spacing := range spacings {
			for _, order := range []string{"shuffled", "sorted"} {
				if order == "sorted" && spacing.name != "even" {
					continue
				}
				b.Run(fmt.Sprintf("%d/%s/%s", knots, spacing.name, order), func(b *testing.B) {
					random := seeded()
					xs, ys := randomTable(random, knots, spacing.at)
					e, in := Splines([]*spline.Spline{interpolate(xs, ys)}), queries(random, xs, 1_000_000)
					if order == "sorted" {
						slices.Sort(in)
					}
					want, peer := runPeer(b, map[string][]float64{"x": xs, "y": ys, "in": in})
					out := make([]float64, len(in))
					race(b, e, len(in), peer, func() { e.Eval(in, out) }, func() { matchPeer(b, out, want, 1e-14) })
				})
			}
		}
	}
}

// acasXu returns the network, points for it, and onnxruntime's results and time.
func acasXu(t testing.TB, points int) (e *Evaluator, in []float32, want []float64, seconds float64) {
	t.Helper()
	e, wide, in := acasXuAt(t, points)
	want, seconds = runPeer(t, map[string][]float64{"in": wide}, testfiles.Path(t, acasXuFile))
	return e, in, want, seconds
}

func TestOnnxruntimeAgrees(t *testing.T) {
	e, in, want, _ := acasXu(t, 1000)
	out := make([]float32, len(want))
	e.Eval32(in, out)
	matchPeer(t, out, want, 1e-4)
}

func BenchmarkPeerAcasXu(b *testing.B) {
	const points = 1 << 16
	e, in, want, peer := acasXu(b, points)
	out := make([]float32, len(want))
	race(b, e, points, peer, func() { e.Eval32(in, out) }, func() { matchPeer(b, out, want, 1e-4) })
}
