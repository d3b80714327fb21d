package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/hinge-relu/hinge/internal/testfiles"
)

// TestMain puts the command on the PATH of every test in this package.
func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"hinge": func() { os.Exit(Main(os.Args[1:], os.Stdin, os.Stdout, os.Stderr)) }})
}

// furnish copies the examples into a folder, and adds slow.pwl, which has far too many cells to finish.
func furnish(dir string) error {
	var terms []string
	for i, state := 0, 1; i < 60; i++ {
		term := "abs("
		for _, name := range []string{"a", "b", "c", "d", "u", "v", ""} {
			state = state * 75 % 65537
			term += fmt.Sprintf("%+d %s", state%199-99, name)
		}
		terms = append(terms, term+")"+[]string{"", " * -1"}[i%2])
	}
	return errors.Join(
		os.WriteFile(filepath.Join(dir, "slow.pwl"), []byte(strings.Join(terms, " +\n")), 0o666),
		os.CopyFS(filepath.Join(dir, "examples"), os.DirFS(filepath.Join(testfiles.Root(), "examples"))))
}

// TestScripts runs testdata/*.txtar, which have two more commands:
//
//	exit CODE ARGS...     run hinge, and expect that exit code
//	json PATH=VALUE...    expect these values in the last JSON report, as in files.0.path="a.onnx"
//
// Every run must leave no draft behind, and with --json must print exactly one object.
func TestScripts(t *testing.T) {
	t.Parallel()
	testscript.Run(t, testscript.Params{
		Dir:   "testdata",
		Setup: func(env *testscript.Env) error { return furnish(env.WorkDir) },
		Cmds:  map[string]func(*testscript.TestScript, bool, []string){"exit": expectExit, "json": expectJSON},
	})
}

func exitCode(err error) int {
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return exit.ExitCode()
	} else if err != nil {
		return -1
	}
	return 0
}

func drafts(dir string) []string {
	names, _ := filepath.Glob(filepath.Join(dir, ".hinge-*")) // the pattern is well formed
	return names
}

func expectExit(ts *testscript.TestScript, _ bool, args []string) {
	code := exitCode(ts.Exec("hinge", args[1:]...))
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("exit code %d, want %s", code, args[0])
	}
	if left := drafts(ts.MkAbs(".")); left != nil {
		ts.Fatalf("left behind: %v", left)
	}
	if code >= 2 && !strings.Contains(ts.ReadFile("stderr"), "hinge: ") {
		ts.Fatalf("no message on standard error")
	}
	if slices.Contains(args, "--json") {
		kinds := map[int][]string{2: {`"input"`}, 3: {`"impossible"`, `"too-large"`, `"timeout"`}, 4: {`"internal"`}}
		if kind := lookUp(ts, "error.kind"); code >= 2 && !slices.Contains(kinds[code], kind) || code < 2 && kind != "missing" {
			ts.Fatalf("exit code %d with error kind %s", code, kind)
		}
	}
}

func expectJSON(ts *testscript.TestScript, _ bool, args []string) {
	for _, arg := range args {
		path, want, _ := strings.Cut(arg, "=")
		if got := lookUp(ts, path); got != want {
			ts.Fatalf("%s is %s, want %s", path, got, want)
		}
	}
}

// lookUp returns a value of the JSON report as it was written, or "missing".
func lookUp(ts *testscript.TestScript, path string) string {
	value := json.RawMessage(ts.ReadFile("stdout"))
	if !json.Valid(value) || value[0] != '{' {
		ts.Fatalf("standard output is not one JSON object")
	}
	for key := range strings.SplitSeq(path, ".") {
		var fields map[string]json.RawMessage
		var items []json.RawMessage
		if i, err := strconv.Atoi(key); err == nil && json.Unmarshal(value, &items) == nil && i < len(items) {
			value = items[i]
		} else if json.Unmarshal(value, &fields) == nil && fields[key] != nil {
			value = fields[key]
		} else {
			return "missing"
		}
	}
	return string(value)
}
