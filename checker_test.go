package hinge_test

import (
	"bytes"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// checkerLimit is the number of lines that docs/proofs.md says the checker stays under.
const checkerLimit = 7200

// checkerPackages returns package check and all of ours that it imports, directly or not, in order.
func checkerPackages(t *testing.T) []string {
	imports, packages := ownImports(t), []string{"check"}
	for i := 0; i < len(packages); i++ { // the list grows
		for _, imported := range imports[packages[i]] {
			if !slices.Contains(packages, imported) {
				packages = append(packages, imported)
			}
		}
	}
	slices.Sort(packages)
	return packages
}

func TestCheckerStaysSmall(t *testing.T) {
	lines, total := map[string]int{}, 0
	for _, name := range checkerPackages(t) {
		files, err := filepath.Glob(filepath.Join("internal", name, "*.go"))
		stopOn(t, err)
		for _, file := range files {
			if !strings.HasSuffix(file, "_test.go") {
				text, err := os.ReadFile(file)
				stopOn(t, err)
				lines[name] += bytes.Count(text, []byte("\n"))
			}
		}
		if lines[name] == 0 {
			t.Errorf("the checker imports %s, which has no code under internal/", name)
		}
		total += lines[name]
	}
	if total >= checkerLimit {
		t.Errorf("the checker and its imports have %d lines, and must stay under %d; move out what it never runs: %v",
			total, checkerLimit, lines)
	}
}

func TestManualListsTheCheckersPackages(t *testing.T) {
	page, err := os.ReadFile("docs/proofs.md")
	stopOn(t, err)
	_, table, _ := strings.Cut(strings.ReplaceAll(string(page), "\r\n", "\n"), "| Package | What it does |\n")
	table, _, _ = strings.Cut(table, "\n\n")
	var listed []string
	for _, row := range regexp.MustCompile("(?m)^\\| `([^|]+)` \\|").FindAllStringSubmatch(table, -1) {
		listed = append(listed, strings.Split(row[1], "`, `")...)
	}
	slices.Sort(listed)
	if packages := checkerPackages(t); !slices.Equal(listed, packages) {
		t.Errorf("docs/proofs.md lists the checker's packages as %v, but they are %v", listed, packages)
	}
}
