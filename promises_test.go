package hinge_test

import (
	"encoding/json"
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

// commandAPI returns a line for each command and each of its flags, as "hinge help" shows them.
func commandAPI(t *testing.T) (lines []string) {
	flags := regexp.MustCompile(`(?m)^ +(-\w, )?(--[\w-]+)( \S)?`)
	describe := func(command ...string) (help string) {
		var out, problems strings.Builder
		if code := cli.Main(append([]string{"help"}, command...), strings.NewReader(""), &out, &problems); code != 0 {
			t.Fatalf("help %q exits with %d: %s", command, code, &problems)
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

// promisedReports lists commands with the exit code and the JSON keys that were released for them.
// A key is followed by the type of its value, or by = and the value itself. Keys may be added, never removed.
var promisedReports = []struct {
	command string
	code    int
	keys    string
}{
	{"compile examples/thermistor.csv -o OUT.onnx --explain", 0, described + ` deviation="0" explanation:string neurons:number widths:[number]
		files.exact_weights:bool files.float_error:number files.observed_error:number files.path:string`},
	{"compile -e max(x,y) -o OUT.onnx", 0, `files.float_error:null files.observed_error:null files.exact_weights=true`},
	{"pieces examples/thermistor.csv", 0, described + ` cells:number knots:number laws:number`},
	{"pieces -e max(x,y) --count", 0, described + ` cells=2`},
	{"verify -e max(x,y) -e max(y,x)", 0, `verdict="equal" bound=0 domain:string inputs:[string] matched:string`},
	{"verify -e relu(x) -e x/2 --domain 0:3 --tol 2", 0, `verdict="within" bound:number`},
	{"verify -e relu(x) -e x/2 --domain 0:3 --worst", 1, `verdict="different" bound:number gap="3/2" left:[string] right:[string] witness:[string]`},
	{"verify -e relu(x) -e x/2 --worst", 1, `verdict="different" bound:null gap="inf" ray:[string] witness:[string]`},
	{"verify -e x -e x --timeout 1ns", 3, `verdict="unknown" error.kind="timeout" error.message:string`},
	{"inspect -e abs(abs(x)-1) --domain -2:2", 0, `domain:string inputs:[string] outputs.name:string outputs.min="0" outputs.max="1"
		outputs.min_at:[string] outputs.max_at:[string] outputs.lipschitz="1" outputs.monotone:[string] outputs.min_depth=1
		outputs.rises:[[[string]]] outputs.falls:[[[string]]] outputs.convex=false outputs.concave=false
		outputs.not_convex:[[string]] outputs.not_concave:[[string]]`},
	{"inspect -e x", 0, `outputs.min="-inf" outputs.max="inf" outputs.min_ray:[string] outputs.max_ray:[string] outputs.not_convex:null`},
	{"eval -e x --at 1", 0, described + ` values:[[string]] points=1`},
	{"eval -e x --at 1 --float", 0, `values:[[number]]`},
	{"eval -e x --at 1 -o OUT.csv", 0, `files.path:string`},
	{"plot -e abs(x) -o OUT.svg", 0, described + ` files.path:string notes:[string]`},
	{"compile -e x+", 2, `error.kind="input" error.message:string`},
	{"compile --no-such-flag", 2, `error.kind="input"`},
	{"compile -e max(x,y,z) --depth 1", 3, `error.kind="impossible"`},
	{"compile -e max(x,y,z) --max-neurons 1", 3, `error.kind="too-large"`},
}

// described is the keys that say which function a report is about.
const described = "domain:string inputs:[string] outputs:[string]"

// TestReports fails when a JSON key or an exit code no longer is what it was.
func TestReports(t *testing.T) {
	for _, promise := range promisedReports {
		t.Run(promise.command, func(t *testing.T) {
			args := strings.Fields(promise.command + " --json")
			for i, arg := range args {
				args[i] = strings.Replace(arg, "OUT", filepath.Join(t.TempDir(), "out"), 1)
			}
			var out, problems strings.Builder
			if code := cli.Main(args, strings.NewReader(""), &out, &problems); code != promise.code {
				t.Errorf("the exit code is %d, want %d: %s", code, promise.code, &problems)
			}
			var report map[string]any
			stopOn(t, json.Unmarshal([]byte(out.String()), &report))
			found := reportKeys("", report)
			for key := range strings.FieldsSeq(promise.keys) {
				if !slices.Contains(found, key) {
					t.Errorf("a promise is broken: %s is not in %s", key, &out)
				}
			}
		})
	}
}

// reportKeys lists each key of an object twice: with its type, and with its value.
// The first object of a list stands for all of them.
func reportKeys(prefix string, object map[string]any) (keys []string) {
	for key, value := range object {
		inner := value
		if list, ok := value.([]any); ok && len(list) > 0 {
			inner = list[0]
		}
		if nested, ok := inner.(map[string]any); ok {
			keys = append(keys, reportKeys(prefix+key+".", nested)...)
			continue
		}
		text, _ := json.Marshal(value)
		keys = append(keys, prefix+key+":"+jsonType(value), prefix+key+"="+string(text))
	}
	return keys
}

func jsonType(value any) string {
	switch value := value.(type) {
	case []any:
		if len(value) == 0 {
			return "[]"
		}
		return "[" + jsonType(value[0]) + "]"
	case string:
		return "string"
	case float64:
		return "number"
	case bool:
		return "bool"
	}
	return "null"
}
