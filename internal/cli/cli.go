// Package cli is the hinge command: flags, reports and exit codes. It uses only the public library.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/spf13/cobra"

	"github.com/hinge-relu/hinge"
)

// version is set when a release is built; otherwise the module's version serves.
var version string

// grace is how long a command may take to stop, once it is told to, before it is abandoned.
const grace = 700 * time.Millisecond

// errNo makes verify, prove and check exit with 1, and is not printed.
var errNo = errors.New("the answer is no")

// errPanic marks a fault in this package. The library reports its own.
var errPanic = errors.New("a fault in hinge")

// app is one run of the command.
type app struct {
	stdin          io.Reader
	stdout, stderr io.Writer

	json, quiet bool
	events      bool
	threads     int
	timeout     duration
	shard       hinge.Shard
	sources

	mu       sync.Mutex // guards the writers against a command that was abandoned
	closed   bool
	document object // the JSON report, if there is one yet
	opened   bool   // part of the JSON report is already written
	bar      progress
	cells    atomic.Int64 // seen so far, for --events

	suggestedDomain string // what a source was compiled for, if the command has no domain

	// The playground draws these after a run.
	functions []*hinge.Func
	network   *hinge.Network
}

// Main runs the command and returns its exit code.
func Main(args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	delayFirstCollection()
	a := &app{stdin: stdin, stdout: stdout, stderr: stderr}
	args, err := expandArguments(args)
	if err != nil {
		return a.finish(err)
	}
	return a.main(args)
}

func (a *app) main(args []string) int {
	root := &cobra.Command{
		Use:   "hinge",
		Short: "An exact compiler between piecewise-linear functions and ReLU networks",
		Long: `hinge turns tables, formulas and controllers into ReLU networks or C code, with a proved error.
It also compares functions, proves their properties, and takes networks apart into linear pieces.
A command's SOURCE is a file or -e FORMULA; see "hinge help sources".

Exit codes: 0 done, 1 different, violated or invalid, 2 bad input, 3 no result, 4 a fault in hinge.`,
		Example: `  hinge compile examples/thermistor.csv -o thermistor.onnx
  hinge verify examples/thermistor.csv thermistor.onnx --tol 1e-4`,
		Version: versionText(), SilenceErrors: true, SilenceUsage: true,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if a.json {
				return errors.New("name a command: compile, pieces, verify, prove, check, inspect, eval or plot")
			}
			return cmd.Help()
		},
	}
	flags := root.PersistentFlags()
	flags.BoolVar(&a.json, "json", false, "print one JSON object on standard output, and nothing else there")
	flags.BoolVarP(&a.quiet, "quiet", "q", false, "print no report, progress or warnings")
	flags.BoolVar(&a.events, "events", false, "for a program: write standard error as lines of JSON, with progress")
	flags.IntVar(&a.threads, "threads", 0, "use `N` threads (default: all cores)")
	flags.Var(&a.timeout, "timeout", "give up after this long, as in 30s or 5m")
	root.AddCommand(a.compile(), a.pieces(), a.verify(), a.prove(), a.check(), a.inspect(), a.eval())
	if runtime.GOOS != "js" { // the playground draws its own pictures, and loads faster without the fonts
		root.AddCommand(a.plot())
	}
	root.AddCommand(a.describeSource())
	for _, cmd := range root.Commands() {
		cmd.DisableFlagsInUseLine = true
	}
	addHelp(root)
	root.SetArgs(append([]string{}, args...)) // nil would mean os.Args
	root.SetIn(a.stdin)
	root.SetOut(a.stdout)
	root.SetErr(a.stderr)
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		a.json = a.json || asksForJSON(args)
		if strings.HasPrefix(err.Error(), "unknown shorthand") { // as in: hinge compile -x+1
			err = fmt.Errorf("%w; if this is a formula, put -e before it", err)
		}
		return fmt.Errorf("%w; see %s --help", err, cmd.CommandPath())
	})
	ignoreClosedPipes()
	cmd, err := root.ExecuteC()
	a.json = a.json || cmd == root && err != nil && asksForJSON(args)
	return a.finish(err)
}

// asksForJSON looks for --json where an error stopped the parser before it got there.
func asksForJSON(args []string) bool {
	return slices.Contains(args, "--json") || slices.Contains(args, "--json=true")
}

func versionText() string {
	if info, ok := debug.ReadBuildInfo(); ok && version == "" {
		return info.Main.Version
	}
	return version
}

// run adapts a command's work to cobra. It ends the work on Ctrl-C or at the timeout.
func (a *app) run(work func(ctx context.Context) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, paths []string) error {
		if cmd.Flags().Changed("threads") && a.threads < 1 {
			return errors.New("--threads must be at least 1")
		}
		if a.threads > 0 {
			defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(min(a.threads, runtime.NumCPU())))
		}
		if err := a.collect(paths, a.stdin); err != nil {
			return err
		}
		ctx, stop := untilInterrupted(cmd.Context())
		defer stop()
		if a.timeout > 0 {
			ctx, stop = context.WithTimeout(ctx, time.Duration(a.timeout))
			defer stop()
		}
		if a.events {
			ctx, stop = context.WithCancel(ctx)
			defer stop()
			go a.beat(ctx, stop)
		}
		done := make(chan error, 1)
		go func() {
			defer func() {
				if cause := recover(); cause != nil {
					done <- fmt.Errorf("%w: %v", errPanic, cause)
				}
			}()
			done <- work(ctx)
		}()
		select {
		case err := <-done:
			return err
		case <-ctx.Done():
		}
		select {
		case err := <-done:
			return err
		case <-time.After(grace):
			return ctx.Err()
		}
	}
}

func (a *app) work() hinge.Work { return hinge.Work{Threads: a.threads, Progress: a.progress()} }
