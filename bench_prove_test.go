package hinge_test

import (
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hinge-relu/hinge"
)

// acasLimit is VNN-COMP's time for an instance, in seconds.
const acasLimit = "116"

// timeInstance runs a verifier, and returns its CPU seconds and the first word of its result file.
func timeInstance(b *testing.B, result, program string, args ...string) (seconds float64, answer string) {
	stopOn(b, os.RemoveAll(result))
	cmd := exec.CommandContext(b.Context(), program, args...)
	cmd.Env = append(os.Environ(), "OMP_NUM_THREADS=1", "OPENBLAS_NUM_THREADS=1")
	out, failure := cmd.CombinedOutput() // the exit code is not 0 for a violation
	text, err := os.ReadFile(result)
	if err != nil {
		b.Fatalf("%s gives no result (%v):\n%s", cmd, failure, out)
	}
	answer, _, _ = strings.Cut(string(text), "\n")
	return (cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()).Seconds(), answer
}

// BenchmarkPeerNnenum decides all instances of ACAS Xu, each in a process of its own with one thread. It runs nnenum by
// turns with hinge if HINGE_NNENUM names a Python that can import it.
func BenchmarkPeerNnenum(b *testing.B) {
	instances, python := acasInstances(b), os.Getenv("HINGE_NNENUM")
	command, result := filepath.Join(b.TempDir(), "hinge.exe"), filepath.Join(b.TempDir(), "result.txt")
	out, err := exec.CommandContext(b.Context(), "go", "build", "-o", command, "./cmd/hinge").CombinedOutput()
	if err != nil {
		b.Fatalf("%v: %s", err, out)
	}
	var ours, theirs, slowest, unsolved float64
	leastRatio := math.Inf(1)
	for b.Loop() {
		for _, a := range instances {
			own, answer := timeInstance(b, result, command, "prove", a.network, a.property,
				"--timeout", acasLimit, "--result", result, "--threads", "1")
			if answer != map[hinge.Verdict]string{hinge.Holds: "unsat", hinge.Violated: "sat"}[a.verdict] {
				b.Errorf("%s: hinge says %s, but it %s", a.name, answer, a.verdict)
			}
			ours += own
			slowest = max(slowest, own)
			if own > 1 {
				b.Logf("%s takes %.1f s", a.name, own)
			}
			if python == "" {
				continue
			}
			peer, answer := timeInstance(b, result, python, "-m", "nnenum.nnenum",
				a.network, a.property, acasLimit, result, "1")
			if answer != string(a.verdict) {
				b.Logf("%s: nnenum says %s", a.name, answer)
				unsolved++
			}
			theirs += peer
			leastRatio = min(leastRatio, peer/own)
		}
	}
	b.ReportMetric(ours/float64(b.N), "cpu-s")
	b.ReportMetric(slowest, "slowest-s")
	if python != "" {
		b.ReportMetric(theirs/float64(b.N), "nnenum-s")
		b.ReportMetric(unsolved/float64(b.N), "nnenum-unsolved")
		b.ReportMetric(theirs/ours, "x-nnenum")
		b.ReportMetric(leastRatio, "x-nnenum-least")
	}
}
