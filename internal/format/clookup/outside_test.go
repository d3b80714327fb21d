//go:build outside

package clookup

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/hinge-relu/hinge/internal/compile/lookup/program"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/function"
)

// driver reads points as doubles, calls f in place, and writes its outputs and then what f_contains says.
const driver = `#include <stdio.h>
#include "f.h"
#include "f.h"
int main(void) {
    double x[%[2]d], y[%[3]d + 1];
    %[1]s buffer[%[2]d + %[3]d];
    while (fread(x, sizeof x, 1, stdin) == 1) {
        for (int k = 0; k < %[2]d; k++) { buffer[k] = (%[1]s)x[k]; }
        y[%[3]d] = %[4]s;
        f(buffer, buffer);
        for (int o = 0; o < %[3]d; o++) { y[o] = (double)buffer[o]; }
        fwrite(y, sizeof y, 1, stdout);
    }
    return 0;
}
`

const warnings = "-Wall -Wextra -Wconversion -Wdouble-promotion -Wshadow -Wcast-qual -pedantic -Werror"

// compilers are C that rounds every operation, under the sanitizers, and C++ that fuses all that it can.
var compilers = []string{
	"cc -std=c99 -O0 -ffp-contract=off -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all",
	"c++ -x c++ -std=c++11 -O2 -march=native -ffp-contract=fast",
}

func write(t testing.TB, dir, name, text string) {
	t.Helper()
	if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

func command(t testing.TB, dir, line string, input []byte) []byte {
	t.Helper()
	words := strings.Fields(line)
	cmd := exec.CommandContext(t.Context(), words[0], words[1:]...)
	var complaints bytes.Buffer
	cmd.Dir, cmd.Stdin, cmd.Stderr = dir, bytes.NewReader(input), &complaints
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s", line, err, &complaints)
	}
	return out
}

// run returns, for each point, the outputs of the compiled code and then the answer of f_contains.
func run(t *testing.T, code *Code, compiler string, points [][]float64) [][]float64 {
	t.Helper()
	p, dir := code.program, t.TempDir()
	var header strings.Builder
	if err := code.WriteHeader(&header); err != nil {
		t.Fatal(err)
	}
	contains := "1"
	if code.Contains != nil {
		contains = "f_contains(buffer)"
	}
	write(t, dir, "f.h", header.String())
	write(t, dir, "f.c", code.source(t))
	write(t, dir, "main.c", fmt.Sprintf(driver, numberType(p.Type), len(p.Inputs), len(p.Outputs), contains))
	command(t, dir, compiler+" "+warnings+" -o f f.c main.c", nil)
	input, _ := binary.Append(nil, binary.NativeEndian, slices.Concat(points...)) // floats have a fixed size
	results := make([]float64, len(points)*(len(p.Outputs)+1))
	if _, err := binary.Decode(command(t, dir, "./f", input), binary.NativeEndian, results); err != nil {
		t.Fatal(err)
	}
	return slices.Collect(slices.Chunk(results, len(p.Outputs)+1))
}

var floatSamples = []sample{
	thermistor, thermistorADC, motorMap, batteryMap, doubleIntegrator, threeMasses, lShape, overlap, step, cliff,
	slivers, randomGrid(2, 40), randomGrid(4, 3),
	{"examples/thermistor.csv", "outside=hold domain=0:200000", "a table"},
	{"corpus/tables/solar_astm_g173.csv", "y=global y=direct", "by index"},
	{"x,y\n1000.1,0\n1000.10001,1\n1000.10002,-1\n1000.3,2\n1000.7,0\n", "", "a table"},
	{"examples/torque.csv", "grid=true domain=-1:0.7,1000:9000", "a grid"},
	{"examples/torque.csv", "grid=true along=0,0:1,5000", "a table"},
	{batteryMap.source, batteryMap.flags + " fix=1=23", "a grid"},
	{"examples/bench.csv", "scattered=true", "a tree"},
	{"examples/bench.csv", "scattered=true fix=load=30", "a table"},
	{"corpus/grids/airbrake_cd_incomplete.csv", "scattered=true", "a tree"},
	{"examples/tariff.pwl", "domain=0:1000", "a table"},
	{"7 + 0 x + 0 y", "domain=0:1", "one law"},
	{"max(x, y/3, z, 1/7) - abs(x - z)", "domain=-1:2", "a tree"},
	{"max(a, b, c, d, e/3) + abs(a - f)", "domain=-1:2", "gates"},
	{"if x + y > 1 then 3 (x + y - 1) + abs(x) else abs(x)", "domain=-1:2", "a tree"},
	{"examples/controller.json", "", "a tree"},
	{"cases/controllers/triple_integrator.json", "", "a tree"},
	{"cases/networks/random_2-32-32-1.onnx", "domain=-1:1", "a tree"},
}

// looseSamples have steep laws or many gates, whose rounding is bounded over the whole box.
var looseSamples = []sample{
	{"cases/networks/random_4-16-16-1.onnx", "domain=-1:1", "gates"},
	{"cases/networks/thin_spike.json", "domain=-1:1", "a tree"},
	{"corpus/controllers/mpt3_building_8d.m", "", "gates"},
}

func TestFloatCodeKeepsItsBound(t *testing.T) {
	for i, s := range slices.Concat(floatSamples, looseSamples) {
		slack := 50.0 // how many times the worst error seen a bound may be
		if i >= len(floatSamples) {
			slack = 1000
		}
		for _, number := range []program.Type{program.Float32, program.Float64} {
			if number == program.Float64 && i%3 != 1 { // a third of them have each method once
				continue
			}
			t.Run(fmt.Sprint(s, " ", number), func(t *testing.T) {
				f := s.open(t)
				code := codeOf(t, f, program.Options{Type: number})
				if !strings.Contains(code.Method, s.method) {
					t.Errorf("the code is %s, not %s", code.Method, s.method)
				}
				checkFloats(t, f, code, slack)
			})
		}
	}
}

func checkFloats(t *testing.T, f *function.Func, code *Code, slack float64) {
	p, truth := code.program, newReference(f)
	points := trialPoints(t, f, p)
	exact := make([][]rat.Rat, len(points))
	for i, x := range points {
		exact[i] = truth.at(t, x)
	}
	points = append(points, wildPoints(len(p.Box))...)
	worst := 0.0
	for _, compiler := range compilers {
		results := run(t, code, compiler, points)
		for i, want := range exact {
			for o, value := range want {
				gap := rat.FromFloat(results[i][o]).Sub(value).Abs().FloatAbove()
				worst = max(worst, gap)
				if !(gap <= p.Errors[o]) {
					t.Fatalf("at %v, output %d is off by %g, above the bound %g", points[i], o, gap, p.Errors[o])
				}
			}
			if want != nil && results[i][len(want)] != 1 {
				t.Fatalf("%v is in the domain, but f_contains says no", points[i])
			}
		}
		for i, x := range points {
			if code.Contains != nil && results[i][len(p.Outputs)] != 0 && truth.near(x) == nil {
				t.Fatalf("f_contains accepts %v, which is far from every region", x)
			}
		}
	}
	t.Logf("%s: the bound is %.2g, and the most seen %.2g", code.Method, p.MaxError(), worst)
	if worst > 0 && p.MaxError() > slack*worst {
		t.Errorf("the bound %g is of little use, where the most seen is %g", p.MaxError(), worst)
	}
}

func TestTablesGoOnBeyondTheirEnds(t *testing.T) {
	points := [][]float64{{-8}, {16}, {math.Inf(-1)}, {math.Inf(1)}}
	for flags, want := range map[string][]float64{
		"":             {-15, -2, math.Inf(-1), math.Inf(-1)},
		"outside=hold": {1, 3, 1, 3},
	} {
		f := sample{source: "x,y\n0,1\n2,5\n4,4\n6,3\n", flags: flags}.open(t)
		for i, got := range run(t, codeOf(t, f, program.Options{Type: program.Float32}), compilers[0], points) {
			if got[0] != want[i] {
				t.Errorf("%q at %v: got %v, want %v", flags, points[i], got[0], want[i])
			}
		}
	}
}
