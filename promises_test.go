package hinge_test

import (
	"flag"
	"fmt"
	"go/importer"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/hinge-relu/hinge"
	"github.com/hinge-relu/hinge/internal/cli"
)

var rewriteAPI = flag.Bool("update", false, "rewrite api.txt")

const apiHeading = `# What hinge promises to keep: the library's exported names, and the command's flags.
# After adding to them, run: go test . -run TestAPI -update
`

// TestAPI fails when something in api.txt is gone or has changed, or something exported is not in it.
func TestAPI(t *testing.T) {
	now := slices.Concat(libraryAPI(t), commandAPI(t))
	if *rewriteAPI {
		stopOn(t, os.WriteFile("api.txt", []byte(apiHeading+strings.Join(now, "\n")+"\n"), 0o644))
	}
	data, err := os.ReadFile("api.txt")
	stopOn(t, err)
	promised := regexp.MustCompile(`(?m)^[^#\r\n][^\r\n]*`).FindAllString(string(data), -1)
	for _, line := range promised {
		if !slices.Contains(now, line) {
			t.Errorf("a promise is broken: %s", line)
		}
	}
	for _, line := range now {
		if !slices.Contains(promised, line) {
			t.Errorf("not in api.txt; unexport it, or promise it with -update: %s", line)
		}
	}
}

// TestVersion1Files fails when a file of version 1 no longer means what it meant. Never write these files again.
func TestVersion1Files(t *testing.T) {
	// Most samples hold p = max(a, b) + relu(a - 1)/10 and q = min(|a|, 2b), some with the weight 1.1 rounded.
	const (
		points  = "2,1 -1,1/2 1/4,-2"
		exact   = "21/10,2 1/2,1 1/4,-4"
		single  = "17616077/8388608,2 1/2,1 1/4,-4"
		double  = "4728779608739021/2251799813685248,2 1/2,1 1/4,-4"
		refused = "refused"
	)
	samples := map[string]struct{ names, points, values string }{
		"compiled.json":       {"a,b p,q", points, exact},
		"network.pwl":         {"a,b p,q", points, exact},
		"network.onnx":        {"a,b p,q", points, single},
		"network64.onnx":      {"a,b p,q", points, double},
		"network.safetensors": {"a,b p,q", points, single},
		"network.nnet":        {"x1,x2 y1,y2", points, single},
		"skip.onnx":           {"a,b y", points, "3 0 3/8"},
		"pieces.json":         {"a,b p,q", points + " 3,0", exact + " " + refused},
		"pieces.csv":          {"t y", "1/6 3 5", "3/2 -1/4 1/4"},
		"network.json":        {"a,b p,q", points + " 2,2", "5/3,0 1/3,4 11/6,15/4 " + refused},
		"regions.json":        {"x,v u", points + " 1/3,0 9,9", "-1/10 0 1/10 -1/30 " + refused},
		"formula.pwl":         {"x,y f,power [kW],g", points, "13/4,1,11/6 1,1,11/3 7/2,1,17/6"},
	}
	files, err := filepath.Glob("testdata/v1/*")
	if stopOn(t, err); len(files) != len(samples) {
		t.Errorf("%d files for %d samples", len(files), len(samples))
	}
	for name, want := range samples {
		t.Run(name, func(t *testing.T) {
			f := openFile(t, filepath.Join("testdata", "v1", name))
			if names := strings.Join(f.Inputs(), ",") + " " + strings.Join(f.Outputs(), ","); names != want.names {
				t.Errorf("the names are %s, want %s", names, want.names)
			}
			var values []string
			for point := range strings.FieldsSeq(want.points) {
				x, err := hinge.ParseNumbers(point)
				stopOn(t, err)
				var outputs []string
				y, err := f.Eval(x...)
				if err != nil && hinge.KindOf(err) == hinge.BadInput {
					outputs = []string{refused}
				}
				for _, value := range y {
					outputs = append(outputs, value.RatString())
				}
				values = append(values, strings.Join(outputs, ","))
			}
			if got := strings.Join(values, " "); got != want.values {
				t.Errorf("at %s: got %s, want %s", want.points, got, want.values)
			}
		})
	}
}

// compiledLibrary returns the root package as the compiler exports it.
func compiledLibrary(t *testing.T) *types.Package {
	path, err := exec.CommandContext(t.Context(), "go", "list", "-export", "-f", "{{.Export}}", ".").Output()
	stopOn(t, err)
	lookup := func(string) (io.ReadCloser, error) { return os.Open(strings.TrimSpace(string(path))) }
	library, err := importer.ForCompiler(token.NewFileSet(), "gc", lookup).Import(modulePath)
	stopOn(t, err)
	return library
}

// withoutNames drops the names of a signature's parameters and results, which are free to change.
func withoutNames(t types.Type) types.Type {
	s, ok := t.(*types.Signature)
	if !ok {
		return t
	}
	strip := func(tuple *types.Tuple) *types.Tuple {
		var vars []*types.Var
		for v := range tuple.Variables() {
			vars = append(vars, types.NewParam(token.NoPos, nil, "", withoutNames(v.Type())))
		}
		return types.NewTuple(vars...)
	}
	return types.NewSignatureType(nil, nil, nil, strip(s.Params()), strip(s.Results()), s.Variadic())
}

// libraryAPI returns a line for each exported constant, variable, function, type, field and method.
func libraryAPI(t *testing.T) (lines []string) {
	library := compiledLibrary(t)
	text := func(of types.Type) string {
		return types.TypeString(withoutNames(of), func(p *types.Package) string {
			if strings.Contains(p.Path(), "/internal/") {
				t.Errorf("%v shows a type of %s", of, p.Path())
			}
			if p == library {
				return ""
			}
			return p.Name()
		})
	}
	for _, name := range library.Scope().Names() {
		if !token.IsExported(name) {
			continue
		}
		switch o := library.Scope().Lookup(name).(type) {
		case *types.Const:
			lines = append(lines, fmt.Sprintf("const %s %s = %s", name, text(o.Type()), o.Val().ExactString()))
		case *types.Var:
			lines = append(lines, fmt.Sprintf("var %s %s", name, text(o.Type())))
		case *types.Func:
			lines = append(lines, "func "+name+strings.TrimPrefix(text(o.Type()), "func"))
		case *types.TypeName:
			lines = append(lines, typeAPI(o, text)...)
		}
	}
	slices.Sort(lines)
	return lines
}

func typeAPI(o *types.TypeName, text func(types.Type) string) (lines []string) {
	if o.IsAlias() {
		return []string{fmt.Sprintf("type %s = %s", o.Name(), text(types.Unalias(o.Type())))}
	}
	heading := "type " + o.Name()
	if fields, ok := o.Type().Underlying().(*types.Struct); ok {
		lines = append(lines, heading+" struct")
		for field := range fields.Fields() {
			if field.Exported() && field.Embedded() {
				lines = append(lines, fmt.Sprintf("%s, embedded %s", heading, text(field.Type())))
			} else if field.Exported() {
				lines = append(lines, fmt.Sprintf("%s, field %s %s", heading, field.Name(), text(field.Type())))
			}
		}
	} else {
		lines = append(lines, heading+" "+text(o.Type().Underlying()))
	}
	for method := range types.NewMethodSet(types.NewPointer(o.Type())).Methods() {
		if m := method.Obj().(*types.Func); m.Exported() {
			signature := strings.TrimPrefix(text(m.Type()), "func")
			lines = append(lines, fmt.Sprintf("%s, method (%s) %s%s", heading, text(m.Signature().Recv().Type()), m.Name(), signature))
		}
	}
	return lines
}

// commandAPI returns a line for each command and each of its flags, as --help shows them.
func commandAPI(t *testing.T) (lines []string) {
	flags := regexp.MustCompile(`(?m)^ +(-\w, )?(--[\w-]+)( \S)?`)
	describe := func(command ...string) (help string) {
		var out, problems strings.Builder
		if code := cli.Main(append(command, "--help"), strings.NewReader(""), &out, &problems); code != 0 {
			t.Fatalf("%q --help exits with %d: %s", command, code, &problems)
		}
		name := strings.Join(append([]string{"hinge"}, command...), " ")
		lines = append(lines, name)
		_, listed, _ := strings.Cut(out.String(), "\nFlags:\n")
		listed, _, _ = strings.Cut(listed, "\nGlobal Flags:\n")
		for _, match := range flags.FindAllStringSubmatch(listed, -1) {
			line := name + " " + match[2]
			if match[3] != "" {
				line += " VALUE"
			}
			if match[1] != "" {
				line += ", or " + match[1][:2]
			}
			lines = append(lines, line)
		}
		return out.String()
	}
	_, commands, _ := strings.Cut(describe(), "Available Commands:\n")
	commands, _, _ = strings.Cut(commands, "\n\n")
	for line := range strings.Lines(commands) {
		if name := strings.Fields(line)[0]; name != "help" {
			describe(name)
		}
	}
	slices.Sort(lines)
	return lines
}
