//go:build outside

package nnet

import (
	"encoding/json"
	"testing"

	"github.com/hinge-relu/hinge/internal/format/weights/weightstest"
	"github.com/hinge-relu/hinge/internal/function/circuitops"
	"github.com/hinge-relu/hinge/internal/testfiles"
)

// definition runs a file in numpy at a point outside its limits and one inside.
const definition = `
import json, sys, numpy as np
lines = [line for line in open(sys.argv[1]) if not line.startswith("//")]
rows = (np.array(line.replace(",", " ").split(), float) for line in lines[:2] + lines[3:])
count, sizes, low, high, mean, scale = (next(rows) for _ in range(6))
sizes = sizes.astype(int)[:int(count[0]) + 1]
if len(low) < sizes[0]:
    low, high, mean, scale = -np.inf, np.inf, np.zeros(sizes[0] + 1), np.ones(sizes[0] + 1)
inputs = [*range(sizes[0])]
if np.ndim(low):
    low, high = low[inputs], high[inputs]
mean, scale = mean[inputs + [-1]], scale[inputs + [-1]]
points = mean[:-1] + scale[:-1] * np.random.default_rng(1).uniform(-1, 1, (2, sizes[0])) * [[5], [0.3]]
y = (np.clip(points, low, high) - mean[:-1]) / scale[:-1]
for i, size in enumerate(sizes[1:]):
    w, b = (np.array([next(rows) for _ in range(size)]) for _ in range(2))
    y = (np.maximum(y, 0) if i else y) @ w.T + b.T
print(json.dumps({"X": points.tolist(), "Y": (y * scale[-1] + mean[-1]).tolist()}))
`

func TestCorpusAgreesWithTheDefinition(t *testing.T) {
	for _, name := range []string{
		"acasxu_1_1", "hcas_pra0_tau00", "acc_3x20", "single_pendulum", "spiky_text_for_flag", "acasxu_seven_limits",
	} {
		name = "corpus/networks/" + name + ".nnet"
		var want struct{ X, Y [][]float64 }
		if err := json.Unmarshal(weightstest.Python(t, "", definition, testfiles.Path(t, name)), &want); err != nil {
			t.Fatal(err)
		}
		f := mustRead(t, string(testfiles.Read(t, name)))
		if f.Scaled == nil {
			f.Scaled = f.Network.Circuit()
		}
		for i, x := range want.X {
			weightstest.Close(t, circuitops.Eval(f.Scaled, weightstest.Point(x...)), want.Y[i], 1e-10)
		}
	}
}
