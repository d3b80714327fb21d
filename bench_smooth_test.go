package hinge_test

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hinge-relu/hinge"
)

// tanhNetwork writes a network of 4, 32, 32 and 1 units as a formula, with weights as PyTorch first draws them.
func tanhNetwork() string {
	random := rand.New(rand.NewPCG(8, 8))
	unit := func(inputs []string) string {
		bound := map[int]float64{4: 0.5, 32: 0.177}[len(inputs)]
		text := fmt.Sprintf("%.6f", bound*(2*random.Float64()-1))
		for _, name := range inputs {
			text += fmt.Sprintf(" + %.6f %s", bound*(2*random.Float64()-1), name)
		}
		return text
	}
	var text strings.Builder
	before := []string{"x1", "x2", "x3", "x4"}
	for layer := range 2 {
		var names []string
		for i := range 32 {
			names = append(names, fmt.Sprintf("h%d_%d", layer, i))
			fmt.Fprintf(&text, "let %s = tanh(%s)\n", names[i], unit(before))
		}
		before = names
	}
	return text.String() + unit(before)
}

// BenchmarkSmooth times what hinge compile -e FORMULA --max-error E -o FILE.json does.
func BenchmarkSmooth(b *testing.B) {
	type smoothCase struct{ name, formula, domain, maxError string }
	cases := []smoothCase{
		{"x*y", "x*y", "0:1", "0.001"},
		{"x*sin(y)", "x*sin(y)", "1:4,0.05:3.1", "0.01"},
		{"tanh_4-32-32-1", tanhNetwork(), "-1:1", "1%"},
	}
	for _, c := range knotTable {
		cases = append(cases, smoothCase{c.formula, c.formula, c.domain, "0.001"})
	}
	for _, c := range cases {
		b.Run(c.name, func(b *testing.B) {
			number, percent := strings.CutSuffix(c.maxError, "%")
			o := hinge.CompileOptions{MaxError: decimalOf(number), Fit: hinge.Fit{Percent: percent}}
			out, neurons := filepath.Join(b.TempDir(), "out.json"), 0
			onThreads(b, 1, func() {
				n := networkOf(b, smoothFormula(b, c.formula, c.domain), o)
				saveAs(b, n, out, hinge.WriteOptions{})
				neurons = n.Neurons()
			})
			b.ReportMetric(float64(neurons), "neurons")
		})
	}
}
