package hinge_test

import (
	"fmt"
	"math/big"
	"strings"
	"testing"

	"github.com/hinge-relu/hinge"
)

// rowsOf reads a matrix such as "1, 2; 3, 4".
func rowsOf(text string) (rows [][]*big.Rat) {
	for row := range strings.SplitSeq(text, ";") {
		rows = append(rows, must(hinge.ParseNumbers(row)))
	}
	return rows
}

func layerOf(weights, biases, skip string) hinge.Layer {
	layer := hinge.Layer{Weights: rowsOf(weights), Biases: rowsOf(biases)[0]}
	if skip != "" {
		layer.Skip = rowsOf(skip)
	}
	return layer
}

func wantEqual(t *testing.T, f, g *hinge.Func) {
	t.Helper()
	if c := must(hinge.Verify(t.Context(), f, g, hinge.VerifyOptions{})); c.Verdict != hinge.Equal {
		t.Error(c)
	}
}

func TestFromLayersKeepsTheWeights(t *testing.T) {
	hidden := layerOf("1, 0; 1/3, -1; 0, 0", "0, 1, 0", "")
	for formula, layers := range map[string][]hinge.Layer{
		"2 relu(x1) - relu(x1/3 - x2 + 1) + 5":        {hidden, layerOf("2, -1, 7", "5", "")},
		"2 relu(x1) - relu(x1/3 - x2 + 1) + 5 + x2/7": {hidden, layerOf("2, -1, 7", "5", "0, 1/7")},
		"x1 + 2 x2 + 3": {layerOf("1, 2", "3", "")},
	} {
		f := must(hinge.FromLayers(layers))
		wantEqual(t, f, must(hinge.Parse(formula)))
		options := hinge.CompileOptions{SkipConnection: layers[len(layers)-1].Skip != nil}
		net := must(hinge.Compile(t.Context(), f, options))
		got := must(net.Layers())
		if fmt.Sprint(got) != fmt.Sprint(layers) {
			t.Errorf("%s: got %v, want %v", formula, got, layers)
		}
		got[0].Weights[0][0].SetInt64(9) // they are copies
		wantEqual(t, f, net.Func())
	}
	wantEqual(t, must(hinge.FromLayers([]hinge.Layer{layerOf("1", "3", "2")})), must(hinge.Parse("3 x1 + 3")))
}

func TestLayersGiveTheFunctionBack(t *testing.T) {
	for _, formula := range []string{"7", "0 x", "abs(x) + x/3", "max(x, y, z)", "f(x, y) = min(x, y); g(x, y) = x"} {
		for _, skip := range []bool{false, true} {
			f := must(hinge.Parse(formula))
			net := must(hinge.Compile(t.Context(), f, hinge.CompileOptions{SkipConnection: skip}))
			wantEqual(t, net.Func(), must(hinge.FromLayers(must(net.Layers()))))
			wantEqual(t, net.Func(), must(hinge.FromLayers(must(net.Pad(3).Layers()))))
		}
	}
}

func TestFromLayersNamesWhatIsWrong(t *testing.T) {
	hidden := layerOf("1, 0; 0, 1; 1, 1", "0, 0, 0", "")
	for want, layers := range map[string][]hinge.Layer{
		"at least one layer":  {},
		"layer 2 has no rows": {hidden, {}},
		"layer 1: row 2 has 1 weight, but needs 2: one for each input":              {layerOf("1, 0; 1", "0, 0", "")},
		"layer 2: row 1 has 2 weights, but needs 3: one for each neuron of layer 1": {hidden, layerOf("1, 1", "0", "")},
		"layer 1: it has 1 row of weights, so it needs as many biases, not 2":       {layerOf("1", "0, 0", "")},

		"layer 1 has a skip connection":                         {layerOf("1", "0", "1"), layerOf("1", "0", "")},
		"the skip connection: it has 2 rows, but needs 1":       {hidden, layerOf("1, 1, 1", "0", "1, 1; 1, 1")},
		"the skip connection: row 1 has 3 weights, but needs 2": {hidden, layerOf("1, 1, 1", "0", "1, 1, 1")},
	} {
		if _, err := hinge.FromLayers(layers); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestLayersRefusesHugeMatrices(t *testing.T) {
	identity := must(hinge.Compile(t.Context(), must(hinge.Identity(5000)), hinge.CompileOptions{}))
	wantKind(t, "5000 x 5000", errorOf(identity.Layers()), hinge.TooLarge, nil)
}
