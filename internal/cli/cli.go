// Package cli is the hinge command: flags, reports and exit codes. It uses only the public library.
package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/hinge-relu/hinge"
)

// version is set when a release is built; otherwise the module's version serves.
var version string

// grace is how long a command may take to stop, once it is told to, before it is abandoned.
const grace = 700 * time.Millisecond

// errDifferent makes verify exit with 1, and is not printed.
var errDifferent = errors.New("different")

// app is one run of the command.
type app struct {
	stdin          io.Reader
	stdout, stderr io.Writer
	args           []string

	json, quiet bool
	threads     int
	timeout     duration
	sources

	mu       sync.Mutex // guards the writers against a command that was abandoned
	closed   bool
	document object // the JSON report, if there is one yet
	opened   bool   // part of the JSON report is already written
	bar      progress
}

// object is a JSON object.
type object map[string]any

// Main runs the command and returns its exit code.
func Main(args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	a := &app{stdin: stdin, stdout: stdout, stderr: stderr, args: args}
	root := &cobra.Command{
		Use:   "hinge",
		Short: "An exact compiler between piecewise-linear functions and ReLU networks",
		Long: `hinge compiles tables, formulas and controllers to ReLU networks that are proved equal,
and takes networks apart into their exact pieces.

A SOURCE is a file, - for a table on standard input, or -e FORMULA:
  tables and grids  .csv .tsv .txt .xlsx        formulas  .pwl
  regions           .json .m .py .c .h          networks  .json .onnx .nnet .safetensors

Exit codes: 0 done, 1 different, 2 bad input, 3 no result, 4 a fault in hinge.`,
		Example: `  hinge compile examples/thermistor.csv -o thermistor.onnx
  hinge verify examples/thermistor.csv thermistor.onnx --tol 1e-4`,
		Version: versionText(), SilenceErrors: true, SilenceUsage: true,
	}
	flags := root.PersistentFlags()
	flags.BoolVar(&a.json, "json", false, "print one JSON object on standard output, and nothing else there")
	flags.BoolVarP(&a.quiet, "quiet", "q", false, "print no report, progress or warnings")
	flags.IntVar(&a.threads, "threads", 0, "use `N` threads (default: all cores)")
	flags.Var(&a.timeout, "timeout", "give up after this long, as in 30s or 5m")
	root.AddCommand(a.compile(), a.pieces(), a.verify(), a.inspect(), a.eval(), a.plot())
	root.SetArgs(args)
	root.SetIn(stdin)
	root.SetOut(stdout)
	root.SetErr(stderr)
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see hinge %s --help, and give a formula with -e", err, cmd.Name())
	})
	signal.Ignore(syscall.SIGPIPE) // a closed pipe is then an error like any other, and nothing is left behind
	return a.finish(root.Execute())
}

func versionText() string {
	if info, ok := debug.ReadBuildInfo(); ok && version == "" {
		return info.Main.Version
	}
	return version
}

// duration is a time.Duration that also reads plain seconds.
type duration time.Duration

func (d *duration) Type() string { return "DURATION" }

func (d *duration) String() string {
	if *d == 0 {
		return ""
	}
	return time.Duration(*d).String()
}

func (d *duration) Set(text string) error {
	if _, err := strconv.ParseFloat(text, 64); err == nil {
		text += "s"
	}
	value, err := time.ParseDuration(text)
	if *d = duration(value); err != nil || value < 0 {
		return errors.New("give a time such as 500ms, 30s or 5m")
	}
	return nil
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
		a.collect(paths, a.stdin)
		ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM)
		defer stop()
		if a.timeout > 0 {
			ctx, stop = context.WithTimeout(ctx, time.Duration(a.timeout))
			defer stop()
		}
		done := make(chan error, 1)
		go func() { done <- work(ctx) }()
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

// write writes to standard output, unless the command was abandoned.
func (a *app) write(text []byte) error {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.closed {
		return context.Canceled
	}
	a.bar.clear()
	if _, err := a.stdout.Write(text); err != nil {
		return fmt.Errorf("cannot write to standard output: %w", err)
	}
	return nil
}

// report prints paragraphs for a person, and keeps the document for --json.
func (a *app) report(document object, paragraphs ...fmt.Stringer) error {
	a.setDocument(document)
	if a.json || a.quiet {
		return nil
	}
	var text strings.Builder
	for _, p := range paragraphs {
		text.WriteString(p.String() + "\n")
	}
	return a.write([]byte(text.String()))
}

func (a *app) setDocument(document object) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.document = document
}

func (a *app) warn(warnings ...string) {
	a.mu.Lock()
	defer a.mu.Unlock()
	for i, warning := range warnings {
		if !a.quiet && !a.closed && !slices.Contains(warnings[:i], warning) {
			a.bar.clear()
			_, _ = fmt.Fprintln(a.stderr, "warning:", warning) // there is nowhere left to complain
		}
	}
}

// finish prints the error and the JSON report, and returns the exit code.
func (a *app) finish(err error) (code int) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.closed = true
	a.bar.clear()
	if errors.Is(err, errDifferent) {
		code, err = 1, nil
	}
	if err != nil {
		kind, message := hinge.KindOf(err), err.Error()
		if errors.Is(err, context.DeadlineExceeded) {
			message = fmt.Sprintf("no full result within %s; raise --timeout, or narrow --domain", a.timeout.String())
		} else if kind == hinge.Timeout {
			message = "interrupted"
		}
		code = map[hinge.ErrorKind]int{hinge.BadInput: 2, hinge.Impossible: 3, hinge.TooLarge: 3, hinge.Timeout: 3, hinge.Internal: 4}[kind]
		_, _ = fmt.Fprintln(a.stderr, "hinge:", message) // there is nowhere left to complain
		if a.json = a.json || slices.Contains(a.args, "--json"); a.document == nil {
			a.document = object{}
		}
		a.document["error"] = object{"kind": kind, "message": message}
	}
	if !a.json || a.document == nil {
		return code
	}
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if err = encoder.Encode(a.document); err == nil && a.opened {
		_, err = io.WriteString(a.stdout, "],"+text.String()[1:])
	} else if err == nil {
		_, err = io.WriteString(a.stdout, text.String())
	}
	if err != nil && code < 2 {
		_, _ = fmt.Fprintln(a.stderr, "hinge: cannot write to standard output:", err)
		return 2
	}
	return code
}
