// Package weightstest has what the tests of the network formats share.
package weightstest

import (
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/fault"
	"github.com/hinge-relu/hinge/internal/function/network"
)

// Random returns a network with the given numbers of inputs and units, whose
// weights d holds exactly. A quarter of them are 0.
func Random(d network.Dtype, sizes ...int) *network.Network {
	random := rand.New(rand.NewPCG(1, uint64(len(sizes))))
	number := func() rat.Rat {
		if random.IntN(4) == 0 {
			return rat.Zero
		}
		return rat.FromFloat(d.Round(rat.FromFloat(random.NormFloat64())))
	}
	layers := make([]network.Layer, len(sizes)-1)
	for l := range layers {
		for range sizes[l+1] {
			row := make([]rat.Rat, sizes[l])
			for j := range row {
				row[j] = number()
			}
			layers[l] = append(layers[l], linear.FromDense(row, number()))
		}
	}
	return network.New(sizes[0], layers)
}

// Diagonal returns a network of one input with two hidden layers of the given
// width, in the second of which each unit reads one other.
func Diagonal(width int) *network.Network {
	first, second, sum := make(network.Layer, width), make(network.Layer, width), make([]rat.Rat, width)
	for i := range width {
		first[i] = linear.Variable(0).Shift(rat.New(int64(-i), 4096))
		second[i] = linear.Variable(width - 1 - i).Neg().Shift(rat.One)
		sum[i] = rat.New(int64(1+i%3), 4096)
	}
	return network.New(1, []network.Layer{first, second, {linear.FromDense(sum, rat.Zero)}})
}

// Store rounds n to d.
func Store(t testing.TB, n *network.Network, d network.Dtype) *network.Stored {
	t.Helper()
	stored, err := n.Store(d)
	if err != nil {
		t.Fatal(err)
	}
	return stored
}

// Same fails unless got has the names, layers and weights of want.
func Same(t testing.TB, got, want *network.Network) {
	t.Helper()
	sameLayer := func(a, b network.Layer) bool { return slices.EqualFunc(a, b, linear.Form.Equal) }
	switch {
	case got == nil:
		t.Fatal("not read as a plain network")
	case !slices.Equal(got.Inputs, want.Inputs) || !slices.Equal(got.Outputs, want.Outputs):
		t.Errorf("names are %q and %q, want %q and %q", got.Inputs, got.Outputs, want.Inputs, want.Outputs)
	case !slices.EqualFunc(got.Layers, want.Layers, sameLayer) || !sameLayer(got.Skip, want.Skip):
		t.Errorf("the weights differ; widths are %v, want %v", got.Widths(), want.Widths())
	}
}

// Refused fails unless err is of the given kind and says part.
func Refused(t testing.TB, err error, kind fault.Kind, part string) {
	t.Helper()
	if err == nil || fault.KindOf(err) != kind || !strings.Contains(err.Error(), part) {
		t.Errorf("got the error %v, want one of kind %d that says %q", err, kind, part)
	}
}

// Point returns the floats x exactly.
func Point(x ...float64) []rat.Rat {
	point := make([]rat.Rat, len(x))
	for i := range x {
		point[i] = rat.FromFloat(x[i])
	}
	return point
}

// Close fails unless got is within tolerance of want, relative to the largest of want and 1.
func Close(t testing.TB, got []rat.Rat, want []float64, tolerance float64) {
	t.Helper()
	if len(got) != len(want) {
		t.Fatalf("got %d values, want %d", len(got), len(want))
	}
	scale := 1.0
	for _, y := range want {
		scale = max(scale, math.Abs(y))
	}
	for i, y := range want {
		if gap := math.Abs(got[i].Float64() - y); gap > tolerance*scale || math.IsNaN(gap) {
			t.Fatalf("value %d is %v, want %v", i+1, got[i].Float64(), y)
		}
	}
}

// Python runs a script in dir and returns what it prints.
func Python(t testing.TB, dir, script string, args ...string) []byte {
	t.Helper()
	var problems strings.Builder
	command := exec.Command("python", append([]string{"-c", script}, args...)...)
	command.Dir, command.Stderr = dir, &problems
	out, err := command.Output()
	if err != nil {
		t.Fatalf("python: %v\n%s", err, problems.String())
	}
	return out
}

// Save writes data to a file of the given name in a new folder, and returns its path.
func Save(t testing.TB, name string, data []byte) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, data, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}
