//go:build outside

package csource

import (
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/hinge-relu/hinge/internal/exact/literal"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/format/exactjson/samples"
	"github.com/hinge-relu/hinge/internal/function/network"
)

// caller evaluates in place the points on standard input.
const caller = `
#include <stdio.h>
int main(void) {
    for (;;) {
        %[1]s buffer[64];
        double x;
        for (int j = 0; j < %[3]d; j++) { if (scanf("%%lf", &x) != 1) return 0; buffer[j] = (%[1]s)x; }
        %[2]s(buffer, buffer);
        for (int j = 0; j < %[4]d; j++) printf("%%.17g\n", (double)buffer[j]);
    }
}
`

func run(t *testing.T, source, input string) []string {
	t.Helper()
	program := filepath.Join(t.TempDir(), "net")
	if err := os.WriteFile(program+".c", []byte(source), 0o600); err != nil {
		t.Fatal(err)
	}
	flags := "-std=c99 -O2 -Wall -Wextra -Werror -pedantic -Wconversion -Wdouble-promotion -Wmissing-prototypes -o"
	if out, err := exec.Command("cc", append(strings.Fields(flags), program, program+".c")...).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	cmd := exec.Command(program)
	cmd.Stdin = strings.NewReader(input)
	out, err := cmd.Output()
	if err != nil {
		t.Fatal(err)
	}
	return strings.Fields(string(out))
}

func TestCompiledCodeAgrees(t *testing.T) {
	for k, n := range append(samples.Networks(), samples.Random(1, 1, 1100, 2, 1), samples.Random(2, 1, 1100, 2, 3, 1)) {
		var input string
		var want []rat.Rat
		for _, x := range samples.Points(len(n.Inputs)) {
			for _, v := range x {
				input += fmt.Sprintln(v.Float64())
			}
			want = append(want, n.Eval(x)...)
		}
		for d, element := range []string{"float", "double"} {
			name := []string{"law", "in", "out", "y", "i", "h1", "sum"}[k%7] // most are also names within the code
			_, text := written(t, n, network.Dtype(d), name)
			got := run(t, text+fmt.Sprintf(caller, element, name, len(n.Inputs), len(n.Outputs)), input)
			if len(got) != len(want) {
				t.Fatalf("network %d: %d values, want %d", k, len(got), len(want))
			}
			for i, exact := range want {
				y, err := strconv.ParseFloat(got[i], 64)
				if gap := math.Abs(y - exact.Float64()); err != nil || !(gap <= []float64{1e-4, 1e-12}[d]*(1+math.Abs(y))) {
					t.Fatalf("network %d in %s: got %s, want %s", k, element, got[i], literal.Brief(exact))
				}
			}
		}
	}
}
