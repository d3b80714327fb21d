package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"go/ast"
	"go/token"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/tools/go/packages"
)

const module = "github.com/hinge-relu/hinge"

// target is code that is mutated: packages, or only one file or function of a package.
type target struct{ packages, only string }

func (t target) has(file string, declared ast.Decl) bool {
	function, _ := declared.(*ast.FuncDecl)
	return t.only == "" || t.only == filepath.Base(file) || function != nil && t.only == function.Name.Name
}

// targets is all that has a part in making a network.
var targets = []target{
	{"./internal/compile", ""},
	{"./internal/compile/approximate/...", ""},
	{"./internal/compile/construct/...", ""},
	{"./internal/compile/layer", ""},
	{"./internal/compile/ridge", ""},
	{"./internal/search/simplify", ""},
	{"./internal/search/evidence", ""},
	{"./internal/search/atlas", ""},
	{"./internal/analysis/floaterror", "rescale.go"},
	{"./internal/function/network", "Pad"},
	{"./internal/function/grid", "Circuit"},
}

// additions lists the folders of _overlay, and where in hinge their files appear.
var additions = map[string]string{"mutant": "internal/mutant", "check": "internal/check", "worker": "cmd/worker"}

// overlay is what go build reads in place of hinge's own files, which are never changed.
type overlay struct {
	root, scratch string
	files         map[string]string
}

// build compiles the worker with all mutants in it, and returns its path.
func build(root, scratch string) (worker string, mutants []mutant, err error) {
	o := overlay{root, scratch, map[string]string{}}
	for _, t := range targets {
		if err := o.mutate(t, &mutants); err != nil {
			return "", nil, err
		}
	}
	for folder, place := range additions {
		files, _ := filepath.Glob(filepath.Join(root, "tools/mutate/_overlay", folder, "*.go")) // the pattern is valid
		for _, file := range files {
			o.files[filepath.Join(root, place, filepath.Base(file))] = file
		}
	}
	if err := o.renameReplay(); err != nil {
		return "", nil, err
	}
	list, _ := json.Marshal(map[string]map[string]string{"Replace": o.files}) // strings cannot fail
	listPath, worker := filepath.Join(scratch, "overlay.json"), filepath.Join(scratch, "worker")
	if err := os.WriteFile(listPath, list, 0o600); err != nil {
		return "", nil, err
	}
	cmd := exec.Command("go", "build", "-C", root, "-overlay", listPath, "-o", worker, "./cmd/worker")
	if text, err := cmd.CombinedOutput(); err != nil {
		return "", nil, fmt.Errorf("building the mutants: %w\n%s", err, text)
	}
	return worker, mutants, nil
}

func (o overlay) put(path string, text []byte) error {
	o.files[path] = filepath.Join(o.scratch, strconv.Itoa(len(o.files))+".go")
	return os.WriteFile(o.files[path], text, 0o600)
}

// renameReplay makes way for the Replay of _overlay/check.
func (o overlay) renameReplay() error {
	path := filepath.Join(o.root, "internal/check/replay.go")
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	return o.put(path, bytes.Replace(text, []byte("func Replay("), []byte("func realReplay("), 1))
}

func (o overlay) mutate(t target, mutants *[]mutant) error {
	mode := packages.NeedName | packages.NeedSyntax | packages.NeedTypes | packages.NeedTypesInfo
	loaded, err := packages.Load(&packages.Config{Mode: mode, Dir: o.root}, t.packages)
	if err != nil {
		return err
	}
	if packages.PrintErrors(loaded) > 0 {
		return errors.New("hinge does not compile")
	}
	slices.SortFunc(loaded, func(a, b *packages.Package) int { return strings.Compare(a.PkgPath, b.PkgPath) })
	before := len(*mutants)
	for _, p := range loaded {
		for _, file := range p.Syntax {
			r := rewriter{files: p.Fset, info: p.TypesInfo, mutants: mutants}
			place := p.Fset.File(file.Pos())
			for _, declared := range file.Decls {
				if t.has(place.Name(), declared) {
					ast.Inspect(declared, r.visit)
				}
			}
			if len(r.edits) == 0 {
				continue
			}
			r.replace(file.Name.End(), file.Name.End(), "; import %q", module+"/internal/mutant")
			if err := o.apply(place, r.edits); err != nil {
				return err
			}
		}
	}
	if len(*mutants) == before {
		return fmt.Errorf("there is nothing to mutate in %s %s", t.packages, t.only)
	}
	return nil
}

// apply writes a file with its edits. Of those at one place the insertions come first, from the outside in.
func (o overlay) apply(file *token.File, edits []edit) error {
	source, err := os.ReadFile(file.Name())
	if err != nil {
		return err
	}
	slices.SortStableFunc(edits, func(a, b edit) int {
		return cmp.Or(cmp.Compare(a.from, b.from), cmp.Compare(a.to, b.to))
	})
	var text []byte
	done := 0
	for _, e := range edits {
		text = append(append(text, source[done:file.Offset(e.from)]...), e.text...)
		done = file.Offset(e.to)
	}
	return o.put(file.Name(), append(text, source[done:]...))
}
