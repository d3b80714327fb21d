// The worker is hinge with all mutants compiled in. It reads jobs as JSON, and prints an answer to each.
package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"math/big"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/hinge-relu/hinge"
	"github.com/hinge-relu/hinge/internal/cli"
	"github.com/hinge-relu/hinge/internal/mutant"
)

// job and answer are those of tools/mutate/worker.go.
type job struct {
	Command         string
	Source, Options []string
	File, Bound     string
	Limit           time.Duration
}

type answer struct {
	Code           int
	Message, Bound string
	Time           time.Duration
	Reached        []int
}

// maxMemory leaves the Go runtime its address space, and ends a mutant that allocates without bound.
const maxMemory = 3 << 30

func cpuTime() time.Duration {
	var usage syscall.Rusage
	must(syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

func must(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func main() {
	must(syscall.Setrlimit(syscall.RLIMIT_AS, &syscall.Rlimit{Cur: maxMemory, Max: maxMemory}))
	var jobs []job
	must(json.NewDecoder(os.Stdin).Decode(&jobs))
	var deadline atomic.Int64 // in processor time, so that a busy machine changes nothing
	go func() {
		for range time.Tick(20 * time.Millisecond) {
			if cpuTime() > time.Duration(deadline.Load()) {
				log.Fatal("out of time")
			}
		}
	}()
	for _, j := range jobs {
		start := cpuTime()
		deadline.Store(int64(start + j.Limit))
		a := j.run()
		a.Time = cpuTime() - start
		for id := 0; mutant.Active == 0 && id < len(mutant.Reached); id++ {
			if mutant.Reached[id] {
				a.Reached = append(a.Reached, id)
			}
		}
		must(json.NewEncoder(os.Stdout).Encode(a))
	}
}

func (j job) run() answer {
	library := map[string]func(job) (string, error){"pad": pad, "wangsun": wangSun, "judge": judge}
	if library[j.Command] == nil {
		return j.compile()
	}
	bound, err := library[j.Command](j)
	switch {
	case err == nil:
		return answer{Bound: bound}
	case hinge.KindOf(err) == hinge.Internal:
		return answer{Code: 4, Message: err.Error()}
	}
	return answer{Code: 2, Message: err.Error()}
}

// compile runs the command itself, so that its exit code and its files are what is judged.
func (j job) compile() answer {
	var stdout, stderr bytes.Buffer
	args := slices.Concat([]string{"compile", "--json", "--threads=1", "-o", j.File}, j.Source, j.Options)
	if code := cli.Main(args, nil, &stdout, &stderr); code != 0 {
		return answer{Code: code, Message: stderr.String()}
	}
	var report struct {
		Deviation string
		Files     []struct {
			Exact bool        `json:"exact_weights"`
			Error json.Number `json:"float_error"`
		}
	}
	must(json.Unmarshal(stdout.Bytes(), &report))
	if file := report.Files[0]; !file.Exact {
		return answer{Bound: file.Error.String()}
	}
	return answer{Bound: report.Deviation}
}

// open reads a source that is given as on the command line, with flags as --name=value.
func open(args []string) (*hinge.Func, error) {
	s := hinge.Source{Path: args[0]}
	if args[0] == "-e" {
		s, args = hinge.Source{Formula: args[1]}, args[1:]
	}
	for _, flag := range args[1:] {
		name, value, _ := strings.Cut(flag, "=")
		must(s.Options.Set(name, value))
	}
	return hinge.Open(context.Background(), s)
}

// pad writes a network with two more layers than it needs.
func pad(j job) (bound string, err error) {
	f, err := open(j.Source)
	if err != nil {
		return "", err
	}
	n, err := hinge.Compile(context.Background(), f, hinge.CompileOptions{SkipConnection: len(j.Options) > 0})
	if err != nil {
		return "", err
	}
	defer func() { // Pad panics with its error
		if cause := recover(); cause != nil {
			err = cause.(error)
		}
	}()
	n = n.Pad(len(n.Widths()) + 2)
	_, err = n.Save(context.Background(), hinge.WriteOptions{}, j.File)
	return n.Deviation().RatString(), err
}

// wangSun writes Wang and Sun's form as a formula.
func wangSun(j job) (bound string, err error) {
	f, err := open(j.Source)
	if err != nil {
		return "", err
	}
	sums, err := hinge.WangSun(context.Background(), f, hinge.Work{})
	if err != nil {
		return "", err
	}
	if sums == nil { // a mutant may return neither a form nor an error
		return "", errors.New("there is no form")
	}
	var text []byte
	for o, sum := range sums {
		text = fmt.Appendf(text, "\n%s(%s) = 0", f.Outputs()[o], strings.Join(f.Inputs(), ", "))
		for _, term := range sum {
			var laws []string
			for i, row := range term.F {
				laws = append(laws, lawText(row, term.G[i], f.Inputs()))
			}
			text = fmt.Appendf(text, " + (%d) * min(%s)", term.Coefficient, strings.Join(laws, ", "))
		}
	}
	return "0", os.WriteFile(j.File, text, 0o600)
}

func lawText(coefs []*big.Rat, constant *big.Rat, inputs []string) string {
	text := constant.RatString()
	for k, coef := range coefs {
		text += fmt.Sprintf(" + (%s) * %s", coef.RatString(), inputs[k])
	}
	return text
}
