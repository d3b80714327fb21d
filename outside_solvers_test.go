//go:build outside

package hinge_test

import (
	"fmt"
	"math/big"
	"os/exec"
	"strings"
	"testing"

	"github.com/hinge-relu/hinge"
)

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
