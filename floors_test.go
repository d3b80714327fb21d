package hinge_test

import (
	"go/parser"
	"go/token"
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
)

const modulePath = "github.com/hinge-relu/hinge"

// floors lists the packages from the bottom up, without "internal/". A package imports
// only from lower floors.
var floors = [][]string{
	{"fault", "natural", "phrase", "syspath", "testfiles"},
	{"exact/rat", "exact/floatops", "watchdog"},
	{"exact/ratops", "exact/linear"},
	{"exact/linearops", "exact/literal", "exact/interval", "exact/linear/lineartest"},
	{"exact/delaunay", "exact/intervalops", "exact/decimal", "exact/subspace"},
	{"exact/lp"},
	{"exact/polytope"},
	{"function/circuit"},
	{"function/circuitops"},
	{"function/spline", "function/partition", "function/network"},
	{"function/splineops", "proof"},
	{"function/grid", "function/mesh", "function/condition"},
	{"check/require", "check/double", "check/enclose"},
	{"check/cell", "check/minima", "check/relax", "check/smooth"},
	{"check/cases"},
	{"check"},
	{"function"},
	{"search/shard"},
	{"search/cells", "search/evidence"},
	{"search/curves", "search/bounds"},
	{"search/extremum", "search/simplify"},
	{"search/atlas"},
	{"compile/construct/identity", "compile/construct/lattice"},
	{"compile/construct/*", "compile/approximate", "compile/regrid", "compile/layer", "compile/prune"},
	{"compile/ridge", "compile/poles"},
	{"compile"},
	{"compile/lookup"},
	{"compile/lookup/program"},
	{"analysis/floaterror", "analysis/evaluate"},
	{"analysis/witness", "analysis/pieces"},
	{"analysis/verify", "analysis/inspect", "analysis/prove", "analysis/formulation"},
	{"format/identifier", "format/weights", "format/table/records", "format/onnx/onnxpb"},
	{"format/cheader"},
	{"format/*", "plot", "explain", "output"},
	{"format/table/workbook"},
	{"format/table"},
	{"format", "format/certificate"},
	{"source", "export"},
	{"report", "scene"},
	{"."},
	{"cli"},
	{"cmd/hinge", "playground/wasm"},
}

// onlyImports lists, for some packages, all of ours that they may import.
var onlyImports = map[string][]string{
	"cli":       {"."}, // so the library can do all that the command can
	"cmd/hinge": {"cli"},
}

// floorOf returns the floor of a package, or -1. A name such as format/* stands for all below it that are not listed.
func floorOf(name string) int {
	for _, key := range []string{name, path.Dir(name) + "/*", strings.Split(name, "/")[0] + "/*"} {
		if floor := slices.IndexFunc(floors, func(names []string) bool { return slices.Contains(names, key) }); floor >= 0 {
			return floor
		}
	}
	return -1
}

// ownImports returns, by package, the packages of ours that it imports under any build tags, tests aside.
func ownImports(t *testing.T) map[string][]string {
	imports := map[string][]string{}
	short := func(dir string) string { return strings.TrimPrefix(path.Clean(dir), "internal/") }
	stopOn(t, filepath.WalkDir(".", func(file string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.Name() == "node_modules":
			return fs.SkipDir
		case entry.IsDir() && file != "." && (file == "tools" || entry.Name() == "testdata" || strings.ContainsAny(entry.Name()[:1], "._")):
			return fs.SkipDir
		case !strings.HasSuffix(file, ".go") || strings.HasSuffix(file, "_test.go"):
			return nil
		}
		parsed, err := parser.ParseFile(token.NewFileSet(), file, nil, parser.ImportsOnly)
		if err != nil {
			return err
		}
		name := short(filepath.ToSlash(filepath.Dir(file)))
		found := imports[name]
		for _, spec := range parsed.Imports {
			imported, _ := strconv.Unquote(spec.Path.Value)
			if rest, ours := strings.CutPrefix(imported, modulePath); ours && !slices.Contains(found, short("."+rest)) {
				found = append(found, short("."+rest))
			}
		}
		imports[name] = found
		return nil
	}))
	return imports
}

func TestImportsPointDown(t *testing.T) {
	imports := ownImports(t)
	for _, name := range slices.Sorted(maps.Keys(imports)) {
		if floorOf(name) < 0 {
			t.Errorf("%s has no floor; give it one in floors_test.go", name)
			continue
		}
		for _, imported := range imports[name] {
			if floorOf(imported) >= floorOf(name) {
				t.Errorf("%s imports %s, which is not below it", name, imported)
			}
			if allowed, limited := onlyImports[name]; limited && !slices.Contains(allowed, imported) {
				t.Errorf("%s imports %s, and may import only %q", name, imported, allowed)
			}
		}
	}
	for _, name := range slices.Concat(floors...) {
		if _, exists := imports[name]; !exists && !strings.HasSuffix(name, "/*") {
			t.Errorf("%s has a floor, but does not exist", name)
		}
	}
	if floorOf("check") >= floorOf("compile") {
		t.Error("check must stay below compile, so that no result is checked by the code that built it")
	}
}
