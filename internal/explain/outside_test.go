//go:build outside

package explain

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hinge-relu/hinge/internal/compile"
)

func TestLaTeXSetsIt(t *testing.T) {
	if _, err := exec.LookPath("pdflatex"); err != nil {
		t.Skip("no pdflatex")
	}
	subjects := huge(1000)
	subjects["spline"] = compiled(t, fourPoints, anyDepth)
	subjects["zigzags"] = compiled(t, parabola(100), compile.Options{Depth: 2})
	subjects["planes"] = compiled(t, "f(speed, x2) = max(speed, x2/3, 0, 1 - speed - x2)", anyDepth)
	for i, name := range oddNames {
		subjects[fmt.Sprint("name", i)] = named(t, name)
	}
	for name, s := range subjects {
		t.Run(name, func(t *testing.T) {
			latex := exec.CommandContext(t.Context(), "pdflatex", "-no-shell-escape", "-halt-on-error", "-interaction=nonstopmode", "derivation.tex")
			latex.Dir = t.TempDir()
			if err := os.WriteFile(filepath.Join(latex.Dir, "derivation.tex"), []byte(render(t, TeX, s)), 0o600); err != nil {
				t.Fatal(err)
			}
			log, err := latex.CombinedOutput()
			if err != nil || !strings.HasPrefix(name, "name") && strings.Contains(string(log), "Overfull") {
				t.Errorf("%v\n%.3000s", err, log)
			}
		})
	}
}
