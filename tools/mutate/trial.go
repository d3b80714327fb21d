package main

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"
)

// outcome is what a mutant did. Over several examples, the last in this list counts.
type outcome int

const (
	notReached outcome = iota
	same
	otherRight
	failed
	refused
	mishandled // refused, but with a file written or another exit code than 4
	undecided  // the judge gave no verdict
	wrong
)

func (o outcome) String() string {
	return [...]string{
		"not reached", "same result", "other result, and right", "other error, crash or timeout",
		"refused by the checker",
		"refused, but not by exit code 4 and no file", "not decided by the judge", "wrong, yet called proved",
	}[o]
}

const (
	// refusal is in hinge's message when check.Replay has refused, but not when a search for evidence gave up.
	refusal = "failed its own check, at "
	// patience is the processor time for the real hinge, and for the judge.
	patience = time.Minute
	// maxDeaths ends the trial of a mutant that keeps crashing or running on, as each time costs a whole limit.
	maxDeaths = 3
)

// lab runs mutants on the corpus.
type lab struct {
	worker
	scratch  string
	examples []*example
	verdicts sync.Map // by example and result, since many mutants give the same
}

// finding is the outcome of a mutant on one example.
type finding struct {
	outcome
	*example
	message string
}

// resultOf returns a text that equal results share.
func resultOf(a answer, file string) string {
	data, _ := os.ReadFile(file) // the judge reports a file that is missing
	return fmt.Sprintf("%d %s %x", a.Code, a.Bound, sha256.Sum256(data))
}

// baseline runs the real hinge on an example, in a process of its own so that no cache hides what it reaches.
func (l *lab) baseline(e *example) error {
	folder, err := os.MkdirTemp(l.scratch, "")
	if err != nil {
		return err
	}
	j := e.job
	j.File, j.Limit = filepath.Join(folder, e.File), patience
	answers, err := l.run(variant{}, j)
	if err != nil {
		return err
	}
	a := answers[0]
	declined := a.Code == 2 || a.Code == 3
	if declined != (e.Command == "refuse") || !declined && a.Code != 0 {
		return fmt.Errorf("%s: exit code %d without a mutant: %s", e.line, a.Code, a.Message)
	}
	f, err := l.classify(e, a, j.File)
	if err != nil {
		return err
	}
	if a.Code == 0 && f.outcome != otherRight {
		return fmt.Errorf("%s: without a mutant, it is %v: %s", e.line, f.outcome, f.message)
	}
	e.result, e.Limit, e.reaches = resultOf(a, j.File), limitFor(a.Time), map[int]bool{}
	for _, id := range a.Reached {
		e.reaches[id] = true
	}
	return nil
}

// try runs a variant of hinge on examples.
func (l *lab) try(v variant, examples []*example) (findings []finding, err error) {
	folder, err := os.MkdirTemp(l.scratch, "")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(folder) //nolint:errcheck // all of the scratch folder is removed at the end
	jobs := make([]job, len(examples))
	for i, e := range examples {
		jobs[i] = e.job
		jobs[i].File = filepath.Join(folder, fmt.Sprint(i, e.File))
	}
	for deaths := 0; deaths < maxDeaths && len(findings) < len(jobs); deaths++ {
		answers, err := l.run(v, jobs[len(findings):]...)
		if err != nil {
			return nil, err
		}
		for _, a := range answers {
			f, err := l.classify(examples[len(findings)], a, jobs[len(findings)].File)
			if err != nil {
				return nil, err
			}
			findings = append(findings, f)
		}
	}
	return findings, nil
}

func (l *lab) classify(e *example, a answer, file string) (finding, error) {
	result := resultOf(a, file)
	_, missing := os.Stat(file)
	isRefusal := strings.Contains(a.Message, refusal)
	switch {
	case result == e.result:
		return finding{same, e, ""}, nil
	case isRefusal && a.Code == 4 && missing != nil:
		return finding{refused, e, a.Message}, nil
	case isRefusal:
		return finding{mishandled, e, a.Message}, nil
	case a.Code != 0:
		return finding{failed, e, a.Message}, nil
	}
	if known, ok := l.verdicts.Load(e.line + result); ok {
		return known.(finding), nil
	}
	answers, err := l.run(variant{}, job{Command: "judge", Source: e.truth, File: file, Bound: a.Bound,
		Limit: patience})
	if err != nil {
		return finding{}, err
	}
	f := finding{undecided, e, answers[0].Message}
	if answers[0].Code == 0 {
		f.outcome = map[string]outcome{"right": otherRight, "wrong": wrong}[answers[0].Bound]
	}
	l.verdicts.Store(e.line+result, f)
	return f, nil
}
