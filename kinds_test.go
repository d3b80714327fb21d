package hinge_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// dispatchFiles are the only files outside package function that ask which kind of function they hold.
// Anything else that differs by kind is a method of the kinds.
var dispatchFiles = map[string]string{
	"internal/analysis/formulation/mesh.go":       "chooses the mixed-integer formulation of a grid",
	"internal/analysis/witness/evaluator.go":      "chooses the evaluator in floats",
	"internal/compile/expression.go":              "chooses hats for a grid",
	"internal/compile/lookup/lookup.go":           "chooses the lookup of a grid",
	"internal/compile/lookup/program/integers.go": "allows integers for a grid",
	"internal/compile/prepare.go":                 "chooses the step from a grid to its circuit",
	"internal/compile/regions.go":                 "chooses the step from splines to their circuit",
	"internal/compile/stars.go":                   "chooses hats for scattered points",
	"internal/source/read.go":                     "gives --data-tol to regions",
}

// asksForKind reports whether a file has a type assertion, or a type switch, for a type of package function.
func asksForKind(file *ast.File) (asks bool) {
	isKind := func(e ast.Expr) bool {
		selector, ok := e.(*ast.SelectorExpr)
		if !ok {
			return false
		}
		name, ok := selector.X.(*ast.Ident)
		return ok && name.Name == "function"
	}
	for node := range ast.Preorder(file) {
		switch node := node.(type) {
		case *ast.TypeAssertExpr:
			asks = asks || isKind(node.Type)
		case *ast.TypeSwitchStmt:
			for _, clause := range node.Body.List {
				asks = asks || slices.ContainsFunc(clause.(*ast.CaseClause).List, isKind)
			}
		}
	}
	return asks
}

func TestOnlyDispatchFilesAskForAKind(t *testing.T) {
	paths, err := filepath.Glob("*.go")
	stopOn(t, err)
	stopOn(t, filepath.WalkDir("internal", func(path string, _ fs.DirEntry, err error) error {
		if strings.HasSuffix(path, ".go") {
			paths = append(paths, filepath.ToSlash(path))
		}
		return err
	}))
	unused := maps.Clone(dispatchFiles)
	for _, path := range paths {
		if strings.HasSuffix(path, "_test.go") {
			continue
		}
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.SkipObjectResolution)
		stopOn(t, err)
		if !asksForKind(file) {
			continue
		}
		if dispatchFiles[path] == "" {
			t.Errorf("%s asks for the kind of a function; give the kinds a method instead", path)
		}
		delete(unused, path)
	}
	for path := range unused {
		t.Errorf("%s no longer asks for a kind; take it off the list", path)
	}
}

// submatches returns the first group of each match of a pattern in a file.
func submatches(t *testing.T, path, pattern string) (found []string) {
	t.Helper()
	text, err := os.ReadFile(path)
	stopOn(t, err)
	for _, match := range regexp.MustCompile(pattern).FindAllSubmatch(text, -1) {
		found = append(found, string(match[1]))
	}
	return found
}

func TestArchitectureListsThePassesAndSteps(t *testing.T) {
	passes := submatches(t, "internal/compile/passes.go", `(?m)^\t\{\(\*job\)\.\w+, \(\*job\)\.(\w+)\},`)
	steps := submatches(t, "internal/analysis/verify/verify.go", `(?m)^\t\(\*verifier\)\.(\w+),`)
	documented := submatches(t, "docs/architecture.md", "(?m)^\\| \\d+ \\| `(\\w+)` \\|")
	if passes == nil || steps == nil || !slices.Equal(documented, slices.Concat(passes, steps)) {
		t.Errorf("docs/architecture.md lists\n%v\nbut the code has the passes\n%v\nand the steps\n%v",
			documented, passes, steps)
	}
}
