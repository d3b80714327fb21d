package hinge_test

import (
	"fmt"
	"math/big"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"strings"
	"testing"

	"github.com/hinge-relu/hinge"
	"github.com/hinge-relu/hinge/internal/testfiles"
)

// publicFile is a public test file, with the flags that it needs, each as "flag=value".
type publicFile struct {
	path  string
	flags []string
}

func public(path string, flags ...string) publicFile { return publicFile{path, flags} }

// publicNetwork is a generated network on [-1, 1]^n.
func publicNetwork(name string) publicFile {
	return public("cases/networks/"+name+".onnx", "domain=-1:1")
}

var (
	solarSpectrum     = public("corpus/tables/solar_astm_g173.csv", "y=global")
	doubleIntegrator  = public("corpus/controllers/mpt3_double_integrator.m")
	twoMasses         = public("cases/controllers/two_masses.json")
	publicControllers = []publicFile{
		doubleIntegrator,
		public("corpus/controllers/mpt3_building_8d.m"),
		public("cases/controllers/pit.json"),
		public("cases/controllers/ppopt_double_integrator.json"),
		public("cases/controllers/triple_integrator.json"),
		twoMasses,
		public("cases/controllers/two_masses_two_inputs.c"),
	}
)

func (p publicFile) name() string {
	return strings.TrimSuffix(filepath.Base(p.path), filepath.Ext(p.path))
}

func (p publicFile) open(t testing.TB) *hinge.Func {
	t.Helper()
	return openFile(t, testfiles.Path(t, p.path), p.flags...)
}

func openFile(t testing.TB, path string, flags ...string) *hinge.Func {
	t.Helper()
	s := hinge.Source{Path: path}
	for _, flag := range flags {
		name, value, _ := strings.Cut(flag, "=")
		if strings.HasSuffix(value, ".vnnlib") {
			value = testfiles.Path(t, value)
		}
		stopOn(t, s.Options.Set(name, value))
	}
	f, err := hinge.Open(t.Context(), s)
	stopOn(t, err)
	return f
}

func stopOn(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// scratchFile writes a file into a new folder, and returns its path.
func scratchFile(t testing.TB, name string, data []byte) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	stopOn(t, os.WriteFile(path, data, 0o600))
	return path
}

func networkOf(t testing.TB, f *hinge.Func, o hinge.CompileOptions) *hinge.Network {
	t.Helper()
	n, err := hinge.Compile(t.Context(), f, o)
	stopOn(t, err)
	return n
}

func saveAs(t testing.TB, n *hinge.Network, path string, o hinge.WriteOptions) hinge.Written {
	t.Helper()
	written, err := n.Save(t.Context(), o, path)
	stopOn(t, err)
	return written[0]
}

func compared(t testing.TB, f, g *hinge.Func, o hinge.VerifyOptions) *hinge.Comparison {
	t.Helper()
	c, err := hinge.Verify(t.Context(), f, g, o)
	stopOn(t, err)
	return c
}

func nearestFloat(x *big.Rat) float64 {
	f, _ := x.Float64()
	return f
}

// resetPeakMemory has Linux forget the most memory that this process has held, and reports whether it could.
func resetPeakMemory() bool {
	debug.FreeOSMemory()
	const resetPeak = "5"
	return runtime.GOOS == "linux" && os.WriteFile("/proc/self/clear_refs", []byte(resetPeak), 0) == nil
}

// onThreads times run with that many threads, the garbage collector's included, as
// --threads does. It returns the seconds per run. On Linux it reports the peak memory.
func onThreads(b *testing.B, threads int, run func()) float64 {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(threads))
	measured := resetPeakMemory()
	for b.Loop() {
		run()
	}
	if measured {
		status, err := os.ReadFile("/proc/self/status")
		stopOn(b, err)
		_, peak, _ := strings.Cut(string(status), "VmHWM:")
		var kilobytes float64
		_, err = fmt.Sscan(peak, &kilobytes)
		stopOn(b, err)
		b.ReportMetric(kilobytes*1024/1e6, "peak-MB")
	}
	return b.Elapsed().Seconds() / float64(b.N)
}
