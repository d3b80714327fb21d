//go:build outside

package hinge_test

import (
	"fmt"
	"math"
	"math/big"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hinge-relu/hinge"
	"github.com/hinge-relu/hinge/internal/format/weights/weightstest"
)

const maximiseModels = `
import sys, highspy
for path in sys.argv[1:]:
    solver = highspy.Highs()
    solver.setOptionValue("output_flag", False)
    solver.setOptionValue("mip_rel_gap", 0.0)
    assert solver.readModel(path) != highspy.HighsStatus.kError, path
    solver.run()
    print(solver.modelStatusToString(solver.getModelStatus()).replace(" ", "_"), solver.getObjectiveValue())
`

func TestHighsFindsTheMaximumOfInspect(t *testing.T) {
	files := []publicFile{
		public("corpus/tables/thermistor_murata_ncp18.csv", "x=Resistance", "y=Temperature"),
		public("corpus/tables/turbine_iea_15mw.csv", "y=Power [kW]"),
		public("corpus/tables/rocket_thrust_bom.eng"),
		public("corpus/grids/autoware_accel_map.csv", "grid=true"),
		public("cases/controllers/pit.json"),
		public("cases/controllers/ppopt_double_integrator.json"),
		doubleIntegrator,
		publicNetwork("random_2-8-8-1"),
		publicNetwork("random_4-16-16-1"),
		publicNetwork("triple_points"),
	}
	var paths []string
	var maxima []float64
	for _, p := range files {
		f, path := p.open(t), filepath.Join(t.TempDir(), p.name()+".lp")
		saveAs(t, networkOf(t, f, hinge.CompileOptions{}), path, hinge.WriteOptions{})
		profiles, err := hinge.Inspect(t.Context(), f, hinge.Work{})
		stopOn(t, err)
		paths, maxima = append(paths, path), append(maxima, nearestFloat(profiles[0].Max.Value))
	}
	answers := strings.NewReader(string(weightstest.Python(t, "", maximiseModels, paths...)))
	for i, want := range maxima {
		var status string
		var got float64
		_, err := fmt.Fscan(answers, &status, &got)
		if stopOn(t, err); status != "Optimal" || !(math.Abs(got-want) <= 1e-5*(1+math.Abs(want))) {
			t.Errorf("%s: HiGHS says %s, %v, and Inspect %v", files[i].name(), status, got, want)
		}
	}
}

// askZ3 returns sat, unsat or, after that many seconds, timeout.
func askZ3(t testing.TB, script string, seconds int) string {
	t.Helper()
	command := exec.CommandContext(t.Context(), "z3", "-in", fmt.Sprint("-T:", seconds))
	command.Stdin = strings.NewReader("(set-logic QF_LRA)\n" + script + "(check-sat)\n")
	out, err := command.CombinedOutput()
	answer := strings.TrimSpace(string(out))
	if answer != "sat" && answer != "unsat" && answer != "timeout" {
		t.Fatalf("z3: %v\n%s", err, out)
	}
	return answer
}

func smtNumber(x *big.Rat) string {
	if x.Sign() < 0 {
		return "(- " + smtNumber(new(big.Rat).Neg(x)) + ")"
	}
	return fmt.Sprintf("(/ %v %v)", x.Num(), x.Denom())
}

// smtInputs declares x1 to xn, in [-1, 1] if bounded, and returns them as a list of arguments.
func smtInputs(n int, bounded bool) (script, arguments string) {
	for k := 1; k <= n; k++ {
		script += fmt.Sprintf("(declare-const x%d Real)\n", k)
		if bounded {
			script += fmt.Sprintf("(assert (<= (- 1) x%d 1))\n", k)
		}
		arguments += fmt.Sprintf(" x%d", k)
	}
	return script, arguments
}

// smtApart is the claim that a and b differ by more than the tolerance.
func smtApart(a, b string, tolerance *big.Rat) string {
	return fmt.Sprintf("(or (> (- %s %s) %s) (> (- %[2]s %[1]s) %[3]s))", a, b, smtNumber(tolerance))
}

func exported(t testing.TB, n *hinge.Network, format hinge.Format, name string) string {
	t.Helper()
	var text strings.Builder
	_, err := n.Write(t.Context(), &text, format, hinge.WriteOptions{Name: name})
	stopOn(t, err)
	return text.String()
}

func TestZ3ProvesNetworksEqualToTheirFormulas(t *testing.T) {
	const builtins = `
(define-fun hi ((a Real) (b Real)) Real (ite (> a b) a b))
(define-fun lo ((a Real) (b Real)) Real (ite (< a b) a b))
`
	for _, c := range []struct {
		formula, smt string
		options      hinge.CompileOptions
	}{
		{"3 + 2x - 4 relu(x - 1) + 2/3 abs(x + 0.1)", "(+ 3 (* 2 x1) (* (- 4) (hi 0 (- x1 1))) (* (/ 2 3) (hi (+ x1 0.1) (- (+ x1 0.1)))))", hinge.CompileOptions{}},
		{"clamp(3x, -1, 2) - x", "(- (lo (hi (* 3 x1) (- 1)) 2) x1)", hinge.CompileOptions{PreferAccuracy: true}},
		{"max(x, y) + x/3", "(+ (hi x1 x2) (/ x1 3))", hinge.CompileOptions{SkipConnection: true}},
		{"if x <= y then 2x - y else y", "(ite (<= x1 x2) (- (* 2 x1) x2) x2)", hinge.CompileOptions{}},
		{"median(x, y, z)", "(hi (lo x1 x2) (lo (hi x1 x2) x3))", hinge.CompileOptions{}},
		{"max(x, y, z) - min(x, y, z)", "(- (hi x1 (hi x2 x3)) (lo x1 (lo x2 x3)))", hinge.CompileOptions{Depth: 1}},
		{"max(a, b, c, d, e)", "(hi x1 (hi x2 (hi x3 (hi x4 x5))))", hinge.CompileOptions{Depth: 2}},
		{"min(0, max(x + y - 6, y - 2x - 6, x - 2y + 9))", "(lo 0 (hi (- (+ x1 x2) 6) (hi (- x2 (* 2 x1) 6) (+ (- x1 (* 2 x2)) 9))))", hinge.CompileOptions{Depth: 2}},
	} {
		f, err := hinge.Parse(c.formula)
		stopOn(t, err)
		script, arguments := smtInputs(len(f.Inputs()), false)
		script += builtins + exported(t, networkOf(t, f, c.options), hinge.SMT, "net")
		// The second claim shows that the definitions can be satisfied at all.
		for relation, want := range map[string]string{"distinct": "unsat", "=": "sat"} {
			if got := askZ3(t, script+fmt.Sprintf("(assert (%s (net_1%s) %s))", relation, arguments, c.smt), 60); got != want {
				t.Errorf("%s: %s is %s, want %s", c.formula, relation, got, want)
			}
		}
	}
}
