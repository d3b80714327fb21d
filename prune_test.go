package hinge_test

import (
	"testing"

	"github.com/hinge-relu/hinge"
	"github.com/hinge-relu/hinge/internal/testfiles"
)

func TestPruningKeepsTheFunctionOnItsDomain(t *testing.T) {
	for _, c := range []struct {
		source, domain string
		most           int
	}{
		{"corpus/acasxu/1_1.onnx", testfiles.Path(t, "corpus/acasxu/prop_3.vnnlib"), 150},
		{"cases/networks/random_2-32-32-1.onnx", "0.3:0.4", 16},
		{"cases/networks/random_2-32-32-1.onnx", "0.3:0.3", 0},
		{"cases/networks/random_2-8-8-1.onnx", "1:", 15},
		{"cases/networks/random_4-16-16-1.onnx", "", 32},
		{"cases/networks/zero_bias_2-32-32-1.onnx", "0:1", 50},
		{"relu(x + y) + relu(x) - relu(y - x)", "0:1", 3},
		{"max(x, y, z) + abs(x - 5)", "0:1", 4},
	} {
		f := verifyOpen(t, c.source, hinge.ReadOptions{Domain: c.domain})
		n, err := hinge.Compile(t.Context(), f, hinge.CompileOptions{Prune: true})
		stopOn(t, err)
		if n.Neurons() > c.most {
			t.Errorf("%s on %s keeps %d neurons", c.source, c.domain, n.Neurons())
		}
		comparison, err := hinge.Verify(t.Context(), f, n.Func(), hinge.VerifyOptions{})
		if err != nil || comparison.Verdict != hinge.Equal {
			t.Errorf("%s on %s: %v, %v", c.source, c.domain, comparison, err)
		}
	}
}
