package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"time"
)

// job asks the worker to write a file from a source or, as the command "judge", to compare the two.
type job struct {
	Command         string
	Source, Options []string
	File            string
	Bound           string        // for the judge: what was claimed
	Limit           time.Duration // of processor time
}

// answer is how a job ended.
type answer struct {
	Code    int    // hinge's exit code, or died
	Message string // its error
	Bound   string // the distance from the source that it calls proved, or the judge's verdict
	Time    time.Duration
	Reached []int // the mutants whose places were run, if none was on
}

// died is the code of a job that crashed, or ran out of time or memory.
const died = -1

// worker is the program with the mutants, and the folder that has the sources.
type worker struct{ program, folder string }

// variant says which hinge the worker is to be. The zero value is the real one.
type variant struct {
	mutant    int
	unchecked bool // the checker's verdict is ignored
}

// run does the jobs in one process, and returns the answers up to the first job that dies.
func (w worker) run(v variant, jobs ...job) ([]answer, error) {
	input, _ := json.Marshal(jobs) // strings and numbers cannot fail
	cmd := exec.Command(w.program)
	cmd.Dir, cmd.Stdin = w.folder, bytes.NewReader(input)
	cmd.Env = append(os.Environ(), "GOMAXPROCS=1", "HINGE_MUTANT="+strconv.Itoa(v.mutant), "HINGE_UNCHECKED=")
	if v.unchecked {
		cmd.Env = append(cmd.Env, "HINGE_UNCHECKED=yes")
	}
	output, err := cmd.Output()
	exit, failed := errors.AsType[*exec.ExitError](err)
	if err != nil && !failed {
		return nil, err
	}
	var answers []answer
	for line := range bytes.Lines(output) {
		var a answer
		if err := json.Unmarshal(line, &a); err != nil {
			return nil, fmt.Errorf("the worker printed %q: %w", line, err)
		}
		answers = append(answers, a)
	}
	if failed && len(answers) < len(jobs) {
		cause, _, _ := strings.Cut(string(exit.Stderr), "\n")
		answers = append(answers, answer{Code: died, Message: cause})
	}
	return answers, nil
}
