package cli

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// TestInterrupt stops a command that is blocked halfway through a file.
func TestInterrupt(t *testing.T) {
	t.Parallel()
	type run struct {
		cmd    *exec.Cmd
		stdout bytes.Buffer
	}
	runs := map[syscall.Signal]*run{syscall.SIGINT: {}, syscall.SIGTERM: {}, syscall.SIGHUP: {}}
	for sig, r := range runs {
		if sig == syscall.SIGHUP && signal.Ignored(sig) {
			delete(runs, sig)
			continue
		}
		r.cmd = exec.CommandContext(t.Context(), "hinge", "eval", "-e", "x", "--points", "-", "-o", "out.csv", "--json")
		r.cmd.Dir, r.cmd.Stdout = t.TempDir(), &r.stdout
		must(t, os.WriteFile(filepath.Join(r.cmd.Dir, "out.csv"), []byte("old"), 0o666))
		stdin, err := r.cmd.StdinPipe()
		must(t, err)
		must(t, r.cmd.Start())
		_, err = io.WriteString(stdin, strings.Repeat("1"+strings.Repeat(" ", 100)+"\n", 30_000)) // more than is read ahead
		must(t, err)
		for deadline := time.Now().Add(30 * time.Second); drafts(r.cmd.Dir) == nil; time.Sleep(time.Millisecond) {
			if time.Now().After(deadline) {
				t.Fatal("no draft appeared")
			}
		}
		must(t, r.cmd.Process.Signal(sig))
	}
	for sig, r := range runs {
		code := exitCode(r.cmd.Wait())
		kept, _ := os.ReadFile(filepath.Join(r.cmd.Dir, "out.csv"))
		if code != 3 || string(kept) != "old" || drafts(r.cmd.Dir) != nil || !json.Valid(r.stdout.Bytes()) {
			t.Errorf("%v: exit code %d, file %.20q, drafts %v, valid JSON %v", sig, code, kept, drafts(r.cmd.Dir), json.Valid(r.stdout.Bytes()))
		}
	}
}

func TestEventsStopWithTheirReader(t *testing.T) {
	t.Parallel()
	cmd := exec.CommandContext(t.Context(), "hinge",
		"pieces", "slow.pwl", "--count", "--threads", "1", "--timeout", "1m", "--events", "--json")
	var report bytes.Buffer
	cmd.Dir = t.TempDir()
	cmd.Stdout = &report
	must(t, furnish(cmd.Dir))
	events, err := cmd.StderrPipe()
	must(t, err)
	must(t, cmd.Start())
	decoder := json.NewDecoder(events)
	for event := (struct{ Progress int64 }{}); event.Progress == 0; {
		must(t, decoder.Decode(&event))
	}
	must(t, events.Close())
	if code := exitCode(cmd.Wait()); code != 3 || !strings.Contains(report.String(), "interrupted") {
		t.Errorf("exit code %d, and the report %s", code, &report)
	}
}

func TestProgressOnATerminal(t *testing.T) {
	t.Parallel()
	screen, err := os.OpenFile("/dev/ptmx", os.O_RDWR|unix.O_NOCTTY, 0)
	if err != nil {
		t.Skip(err)
	}
	defer screen.Close() //nolint:errcheck // only read
	must(t, unix.IoctlSetPointerInt(int(screen.Fd()), unix.TIOCSPTLCK, 0))
	number, err := unix.IoctlGetUint32(int(screen.Fd()), unix.TIOCGPTN)
	must(t, err)
	terminal, err := os.OpenFile(fmt.Sprint("/dev/pts/", number), os.O_WRONLY|unix.O_NOCTTY, 0)
	must(t, err)
	cmd := exec.CommandContext(t.Context(), "hinge", "pieces", "slow.pwl", "--count", "--threads", "1", "--timeout", "1m")
	cmd.Dir, cmd.Stderr = t.TempDir(), terminal
	must(t, furnish(cmd.Dir))
	must(t, cmd.Start())
	must(t, terminal.Close())
	reader := bufio.NewReader(screen)
	shown, _ := reader.ReadString(')') // what was read is judged below
	must(t, cmd.Process.Signal(os.Interrupt))
	rest, _ := io.ReadAll(reader) // a terminal ends with an error
	if code := exitCode(cmd.Wait()); code != 3 || !strings.Contains(shown, "cells") || !bytes.HasSuffix(rest, []byte("\rhinge: interrupted\r\n")) {
		t.Errorf("exit code %d, and the terminal shows %q", code, shown+string(rest))
	}
}

// TestLimits passes each limit on input, with 1.5 GB of memory and 30 seconds of processor time.
func TestLimits(t *testing.T) {
	t.Parallel()
	if info, _ := debug.ReadBuildInfo(); slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		t.Skip("the race detector needs more memory than the cap")
	}
	dir := t.TempDir()
	doubling := "let f0(x) = abs(x - 2^900000)\n"
	for i := range 30 {
		doubling += fmt.Sprintf("let f%d(x) = f%d(x + 1) + f%[2]d(x - %d)\n", i+1, i, 1<<i)
	}
	files := map[string]string{
		"digits.csv":   "0,0\n1," + strings.Repeat("1", 1001),
		"exponent.csv": "0,0\n1,1e5001",
		"deep.pwl":     strings.Repeat("(", 100_000),
		"deep.json":    strings.Repeat("[", 100_000),
		"deep.m":       "H=" + strings.Repeat("[", 100_000),
		"deep.vnnlib":  strings.Repeat("(", 100_000),
		"nodes.pwl":    doubling + "f30(x)",
		"huge.onnx":    "",
	}
	for i := range 1001 {
		files[fmt.Sprintf("use%d.pwl", i)] = fmt.Sprintf(`use g = "use%d.pwl"; g(x)`, i+1)
	}
	for name, text := range files {
		must(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666))
	}
	must(t, os.Truncate(filepath.Join(dir, "huge.onnx"), 3<<30))
	for command, limit := range map[string]string{
		"hinge compile huge.onnx":                      "2 GiB",
		"yes 1,2 | head -n 20000001 | hinge compile -": "20000000 rows",
		"hinge compile digits.csv":                     "1000 significant digits",
		"hinge compile exponent.csv":                   "±5000",
		"hinge eval -e x --at 1e-5001":                 "±5000",
		"hinge compile deep.pwl":                       "1000 levels",
		"hinge compile deep.json":                      "1000 levels",
		"hinge compile deep.m":                         "1000 levels",
		"hinge compile -e x --domain deep.vnnlib":      "1000",
		"hinge compile use0.pwl":                       "1000 levels",
		"hinge compile nodes.pwl":                      "10 million expression nodes",
		"hinge compile -e 10^10^10":                    "1000000 bits",
	} {
		cmd := exec.CommandContext(t.Context(), "sh", "-c", "ulimit -d 1500000; ulimit -t 30; "+command)
		cmd.Dir = dir
		out, err := cmd.CombinedOutput()
		if message := string(out); exitCode(err) != 2 || len(message) > 300 || !strings.Contains(message, "limit") || !strings.Contains(message, limit) {
			t.Errorf("%s: exit code %d, and %.400q does not name the limit of %s briefly", command, exitCode(err), message, limit)
		}
	}
}
