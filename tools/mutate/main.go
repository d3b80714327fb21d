// Command mutate shows that no slip in a construction gives a wrong network that hinge calls proved:
//
//	go run -C tools ./mutate               every mutant
//	go run -C tools ./mutate -sample 200   so many, evenly spread
//
// A mutant is hinge with one operator or constant changed. All are compiled into one program by an overlay, and
// switched on one at a time. Each compiles those examples of testdata/corpus.txtar that reach it. Every file that
// differs from the real hinge's is compared exactly with its source, by verify with no mutant on.
//
// To show that the run can fail, what the checker refused is run again with its verdict ignored.
// It needs Linux or macOS.
package main

import (
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"
)

var (
	sample  = flag.Int("sample", 0, "run only so many mutants; 0 for all")
	only    = flag.String("only", "", "run only the mutants whose place contains this, as in layer/ or plan.go:70:")
	verbose = flag.Bool("v", false, "print the outcome of each mutant")
	threads = flag.Int("threads", runtime.NumCPU(), "how many mutants to run at a time")
)

func main() {
	log.SetFlags(0)
	flag.Parse()
	scratch, err := os.MkdirTemp("", "hinge-mutate")
	if err == nil {
		err = errors.Join(run(scratch), os.RemoveAll(scratch))
	}
	if err != nil {
		log.Fatal("mutate: ", err)
	}
}

func inParallel[T any](items []T, do func(T) error) error {
	var group errgroup.Group
	group.SetLimit(max(*threads, 1))
	for _, item := range items {
		group.Go(func() error { return do(item) })
	}
	return group.Wait()
}

func run(scratch string) error {
	root, err := filepath.Abs("..") // as this program runs in tools
	if err != nil {
		return err
	}
	program, mutants, err := build(root, scratch)
	if err != nil {
		return err
	}
	l := &lab{worker: worker{program, filepath.Join(scratch, "sources")}, scratch: scratch}
	if l.examples, err = readCorpus(l.folder); err != nil {
		return err
	}
	if err := inParallel(l.examples, l.baseline); err != nil {
		return err
	}
	var t tally
	ids := choose(mutants)
	err = inParallel(ids, func(id int) error {
		checked, unchecked, err := l.trial(id)
		place, _ := filepath.Rel(root, mutants[id-1].at.String()) // both are absolute
		t.add(place+": "+mutants[id-1].change, checked, unchecked)
		return err
	})
	if err != nil {
		return err
	}
	fmt.Printf("%d of %d mutants, on %d examples\n", len(ids), len(mutants), len(l.examples))
	return t.report()
}

// choose returns the numbers of the mutants to run.
func choose(mutants []mutant) (ids []int) {
	for i, m := range mutants {
		if strings.Contains(m.at.String(), *only) {
			ids = append(ids, i+1)
		}
	}
	if *sample <= 0 || *sample >= len(ids) {
		return ids
	}
	spread := make([]int, *sample)
	for i := range spread {
		spread[i] = ids[i*len(ids) / *sample]
	}
	return spread
}

// trial returns the worst that a mutant does, and the worst that it would do without the checker where that refuses.
func (l *lab) trial(id int) (checked, unchecked finding, err error) {
	reaching := slices.DeleteFunc(slices.Clone(l.examples), func(e *example) bool { return !e.reaches[id] })
	findings, err := l.try(variant{mutant: id}, reaching)
	if err != nil {
		return checked, unchecked, err
	}
	var refusals []*example
	for _, f := range findings {
		if f.outcome == refused {
			refusals = append(refusals, f.example)
		}
	}
	const enough = 3 // examples, as this only has to show that the judge finds wrong networks
	believed, err := l.try(variant{id, true}, refusals[:min(len(refusals), enough)])
	return worst(findings), worst(believed), err
}

func worst(findings []finding) (f finding) {
	for _, other := range findings {
		if other.outcome > f.outcome {
			f = other
		}
	}
	return f
}

// tally counts mutants by outcome.
type tally struct {
	sync.Mutex
	checked        [wrong + 1]int
	wrongUnchecked int
}

func (t *tally) add(name string, checked, unchecked finding) {
	t.Lock()
	defer t.Unlock()
	t.checked[checked.outcome]++
	if unchecked.outcome == wrong {
		t.wrongUnchecked++
	}
	if *verbose || checked.outcome > refused {
		fmt.Printf("%s: %v\n", name, checked.outcome)
		if checked.outcome > same {
			fmt.Printf("\t%s\n\t%s\n", checked.line, strings.TrimSpace(checked.message))
		}
	}
}

func (t *tally) report() error {
	for o, count := range t.checked {
		fmt.Printf("%7d  %v\n", count, outcome(o))
	}
	fmt.Printf("%7d  %v, if the checker's verdict is ignored\n", t.wrongUnchecked, wrong)
	switch {
	case slices.Max(t.checked[refused+1:]) > 0:
		return errors.New("the mutants above were not all caught")
	case t.wrongUnchecked == 0 && *only == "":
		return errors.New("no mutant is wrong even without the checker, so this run shows nothing")
	}
	return nil
}
