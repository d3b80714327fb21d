//go:build linux

package hinge_test

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
)

// This file times whole processes of the command, in processor time and on one thread.

// program is a hinge command, and the caps under which it runs.
type program struct {
	path               string
	gigabytes, seconds int // of address space, and of processor time
}

// buildCommand builds the command from the tree in a folder.
func buildCommand(b *testing.B, tree, path string) {
	if text, err := exec.Command("go", "build", "-C", tree, "-buildvcs=false", "-o", path,
		"./cmd/hinge").CombinedOutput(); err != nil {
		b.Fatalf("%v\n%s", err, text)
	}
}

func currentCommand(b *testing.B) string {
	path := filepath.Join(b.TempDir(), "hinge")
	buildCommand(b, ".", path)
	return path
}

// finished is a process that has ended.
type finished struct {
	seconds   float64
	megabytes float64 // at its peak; Linux reports no less than the benchmark itself held at the start
	code      int     // -1 if it was ended by a signal
	stdout    []byte
	complaint string // the first line of its standard error
}

func (p program) run(b *testing.B, stdin io.Reader, args ...string) finished {
	const capped = `ulimit -v %d && ulimit -t %d && exec "$0" "$@" --json --threads 1`
	script := fmt.Sprintf(capped, p.gigabytes<<20, p.seconds)
	cmd := exec.CommandContext(b.Context(), "sh", slices.Concat([]string{"-c", script, p.path}, args)...)
	var stdout, stderr bytes.Buffer
	cmd.Stdin, cmd.Stdout, cmd.Stderr = stdin, &stdout, &stderr
	cmd.Env = append(os.Environ(), "GOMAXPROCS=1")
	if err := cmd.Run(); cmd.ProcessState == nil {
		b.Fatal(err)
	}
	state := cmd.ProcessState
	complaint, _, _ := strings.Cut(stderr.String(), "\n")
	if !state.Exited() {
		complaint = state.String()
	}
	return finished{
		seconds:   (state.UserTime() + state.SystemTime()).Seconds(),
		megabytes: float64(state.SysUsage().(*syscall.Rusage).Maxrss) * 1024 / 1e6,
		code:      state.ExitCode(),
		stdout:    stdout.Bytes(),
		complaint: complaint,
	}
}

// mustRun is run for a command that must end with the given exit code.
func (p program) mustRun(b *testing.B, code int, args ...string) finished {
	b.Helper()
	f := p.run(b, nil, args...)
	if f.code != code {
		b.Fatalf("%s %s: exit code %d after %.1f s and %.0f MB: %s", filepath.Base(p.path), args[0], f.code, f.seconds,
			f.megabytes, f.complaint)
	}
	return f
}

// dashed returns flags such as "x=u" as they are typed.
func dashed(flags []string) (args []string) {
	for _, flag := range flags {
		args = append(args, "--"+flag)
	}
	return args
}

func median(x []float64) float64 {
	slices.Sort(x)
	return (x[len(x)/2] + x[(len(x)-1)/2]) / 2
}

// byTurns runs two commands alternately, so that both meet the same state of the machine. It reports the median
// time of the second, and in the given unit the median ratio of that to the first. It returns their last runs.
func byTurns(b *testing.B, unit string, first, second func() finished) (last [2]finished) {
	var ratios, times []float64
	resetPeakMemory()
	for b.Loop() {
		last = [2]finished{first(), second()}
		ratios = append(ratios, last[1].seconds/last[0].seconds)
		times = append(times, last[1].seconds)
	}
	b.ReportMetric(0, "ns/op") // leaves out the time of the pair
	b.ReportMetric(1000*median(times), "cpu-ms")
	b.ReportMetric(median(ratios), unit)
	return last
}
