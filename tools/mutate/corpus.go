package main

import (
	_ "embed"
	"encoding/csv"
	"fmt"
	"os"
	"strings"
	"time"

	"golang.org/x/tools/txtar"
)

//go:embed testdata/corpus.txtar
var corpusText []byte

// example is one line of the corpus, and what the real hinge does with it.
type example struct {
	line  string
	job            // whose File is only a name
	truth []string // the source that the judge compares with

	result  string // as resultOf gives it
	reaches map[int]bool
}

// readCorpus writes the corpus's files into a folder, and returns its examples.
func readCorpus(folder string) (examples []*example, err error) {
	archive := txtar.Parse(corpusText)
	files, err := txtar.FS(archive)
	if err != nil {
		return nil, err
	}
	for line := range strings.Lines(string(archive.Comment)) {
		line = strings.TrimSpace(line)
		if line == "" || line[0] == '#' {
			continue
		}
		fields := csv.NewReader(strings.NewReader(line))
		fields.Comma = ' '
		words, err := fields.Read()
		if err != nil {
			return nil, fmt.Errorf("%s: %w", line, err)
		}
		var parts [3][]string
		part := 0
		for _, word := range words[2:] {
			if word == "|" {
				part++
			} else {
				parts[part] = append(parts[part], word)
			}
		}
		e := &example{line: line, job: job{Command: words[0], File: words[1], Source: parts[0], Options: parts[1]},
			truth: parts[2]}
		if e.truth == nil {
			e.truth = e.Source
		}
		examples = append(examples, e)
	}
	return examples, os.CopyFS(folder, files)
}

// limitFor returns the time that a mutant gets for what took the real hinge so long.
// It may take a costlier construction and still end, but most that take longer never do.
func limitFor(usual time.Duration) time.Duration { return 100*time.Millisecond + 4*usual }
