//go:build linux && outside

package hinge_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"testing"
)

// BenchmarkPython reports, for each network, the time of a call from Python on a million points as a multiple of the
// command's time on a .npy file.
func BenchmarkPython(b *testing.B) {
	path := filepath.Dir(currentCommand(b)) + string(os.PathListSeparator) + os.Getenv("PATH")
	for b.Loop() {
		script := exec.CommandContext(b.Context(), "python", "-B", "python/benchmark.py")
		script.Env = append(os.Environ(), "PATH="+path, "PYTHONPATH=python")
		printed, err := script.CombinedOutput()
		if err != nil {
			b.Fatalf("%v\n%s", err, printed)
		}
		for _, line := range regexp.MustCompile(`(?m)^(\S+) .* ratio (\S+)$`).FindAllStringSubmatch(string(printed), -1) {
			b.ReportMetric(must(strconv.ParseFloat(line[2], 64)), line[1]+"-ratio")
		}
	}
}
