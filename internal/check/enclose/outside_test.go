//go:build outside

package enclose_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hinge-relu/hinge/internal/check/enclose"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/function/circuit"
)

// everyGate returns the gates of one argument, by their names and exponents.
func everyGate() map[string]*enclose.Circuit {
	gates := map[string]*enclose.Circuit{}
	for op := circuit.Exp; op <= circuit.Erf; op++ {
		gates[op.String()+" 0"] = gate(op)
	}
	for _, p := range [][2]int64{
		{0, 1}, {1, 1}, {2, 1}, {3, 1}, {6, 1}, {101, 1}, {-1, 1}, {-2, 1}, {-7, 1},
		{1, 2}, {1, 3}, {3, 2}, {11, 5}, {-1, 2}, {-7, 3}, {1, 1000},
	} {
		gates[fmt.Sprintf("power %d/%d", p[0], p[1])] = gate(circuit.Power, rat.New(p[0], p[1]))
	}
	return gates
}

// hardArguments adds numbers of every size, the ends of the range of exp, and floats next to multiples of pi/2.
func hardArguments(random *rand.Rand) []float64 {
	list := append(arguments(40), math.MaxFloat64, -math.MaxFloat64, math.SmallestNonzeroFloat64, 0x1p-1022,
		-745.2, -700, -350, 354.5, 709, 709.78, 709.79, 355, 1e15, 1e22, 6381956970095103*0x1p797)
	for range 100 {
		list = append(list, math.Ldexp(2*random.Float64()-1, random.IntN(2098)-1074),
			math.Ldexp(2*random.Float64()-1, random.IntN(60)), float64(random.Int64N(1<<random.IntN(50)))*math.Pi/2)
	}
	return list
}

func TestJetsAgainstMpmath(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	var lines []string
	for name, f := range everyGate() {
		for _, x := range hardArguments(random) {
			reach := func() float64 {
				return math.Ldexp(max(1, math.Abs(x)), 2-random.IntN(30)) * float64(random.IntN(2))
			}
			for _, on := range []enclose.Interval{enclose.Point(x), {Lo: x - reach(), Hi: x + reach()}} {
				j := f.At(enclose.Variable(on))
				lines = append(lines, fmt.Sprint(name, " ", x, j.Value.Lo, j.Value.Hi, j.Slope.Lo, j.Slope.Hi,
					j.Curvature.Lo, j.Curvature.Hi))
			}
		}
	}
	python := exec.CommandContext(t.Context(), "python", "-B", filepath.Join("testdata", "truth.py"))
	python.Stdin = strings.NewReader(strings.Join(lines, "\n"))
	out, err := python.CombinedOutput()
	verdicts := strings.Split(strings.TrimSpace(string(out)), "\n")
	if err != nil || len(verdicts) != len(lines) {
		t.Fatalf("%v\n%s", err, out[max(0, len(out)-1000):])
	}
	for i, verdict := range verdicts {
		if verdict != "ok" {
			t.Errorf("mpmath has %s for %s", verdict, lines[i])
		}
	}
}

// An enclosure at a point of moderate size is narrow, so it cannot pass the test above by saying nothing.
func TestJetsAreTight(t *testing.T) {
	for name, f := range everyGate() {
		widest := 0.0
		for _, x := range arguments(6.5) {
			if x < 1e-3 {
				continue
			}
			jet := f.At(enclose.Variable(enclose.Point(x)))
			for _, a := range []enclose.Interval{jet.Value, jet.Slope, jet.Curvature} {
				widest = max(widest, (a.Hi-a.Lo)/max(1, a.Magnitude()))
			}
		}
		if !(widest < 1e-12) {
			t.Errorf("an enclosure of %s has the relative width %v", name, widest)
		}
	}
}
