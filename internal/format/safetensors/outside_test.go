//go:build outside

package safetensors

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hinge-relu/hinge/internal/format/weights/weightstest"
	"github.com/hinge-relu/hinge/internal/function/network"
	"github.com/hinge-relu/hinge/internal/testfiles"
)

func TestTheManualsSnippetLoadsIntoTorch(t *testing.T) {
	manual, err := os.ReadFile(filepath.Join(testfiles.Root(), "docs", "networks.md"))
	if err != nil {
		t.Fatal(err)
	}
	_, snippet, _ := strings.Cut(string(manual), "```python\n")
	snippet, _, _ = strings.Cut(snippet, "```")
	const run = `print(model(torch.tensor([0.5, -2], dtype=model[0].weight.dtype)).tolist())`
	for d, tolerance := range map[network.Dtype]float64{network.Float32: 1e-5, network.Float64: 1e-13} {
		for _, sizes := range [][]int{{2, 9, 8, 7, 6, 9, 8, 3}, {2, 0, 1}} {
			n := weightstest.Random(d, sizes...)
			path := weightstest.Save(t, "net.safetensors", written(t, n, d))
			var want []float64
			if err := json.Unmarshal(weightstest.Python(t, filepath.Dir(path), snippet+run), &want); err != nil {
				t.Fatal(err)
			}
			weightstest.Close(t, n.Eval(weightstest.Point(0.5, -2)), want, tolerance)
		}
	}
}
