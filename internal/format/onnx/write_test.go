package onnx

import (
	"bytes"
	"fmt"
	"io"
	"slices"
	"testing"

	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/polytope"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/format/onnx/onnxpb"
	"github.com/hinge-relu/hinge/internal/format/weights/weightstest"
	"github.com/hinge-relu/hinge/internal/function/network"
	"google.golang.org/protobuf/proto"
)

// written saves n, which must give so many notes, and returns the path.
func written(t testing.TB, n *network.Network, d network.Dtype, wantNotes int) string {
	t.Helper()
	return writtenAs(t, n, d, Options{Hint: "depth=2"}, wantNotes)
}

func writtenAs(t testing.TB, n *network.Network, d network.Dtype, o Options, wantNotes int) string {
	t.Helper()
	if d == network.Float64 {
		wantNotes++ // that some verifiers cannot load it
	}
	var first, second bytes.Buffer
	for _, w := range []*bytes.Buffer{&first, &second} {
		if notes, err := Write(w, weightstest.Store(t, n, d), o); err != nil || len(notes) != wantNotes {
			t.Fatalf("got the notes %q and the error %v", notes, err)
		}
	}
	if !bytes.Equal(first.Bytes(), second.Bytes()) {
		t.Error("two runs write different bytes")
	}
	return weightstest.Save(t, "net.onnx", first.Bytes())
}

// pruned returns a network with a skip connection, whose sparse layers mix units that share their weights,
// units of several lengths, and units that read nothing.
func pruned(d network.Dtype) *network.Network {
	n := weightstest.Random(d, 3, 20, 3*leastSharing, 4, 2)
	for i, unit := range n.Layers[1] {
		n.Layers[1][i].Terms = unit.Terms[:min(i%5, len(unit.Terms))]
		if i%2 == 0 {
			n.Layers[1][i].Terms = linear.Variable(i % 20).Sub(linear.Variable((i + 7) % 20)).Terms
		}
	}
	n.Skip = network.Layer{linear.Variable(2), {}}
	return n
}

func TestSparseLayoutHoldsOnlyWhatIsNotZero(t *testing.T) {
	const width = 1000
	n, file := weightstest.Diagonal(width), new(onnxpb.ModelProto)
	load(t, writtenAs(t, n, network.Float32, Options{Sparse: true}, 0), file)
	// Six numbers for each pair of neurons: two biases, two dense weights, an index, and room for the nodes.
	if size := proto.Size(file); size > 6*4*width {
		t.Errorf("the file has %d bytes", size)
	}
	if !SparseSaves(weightstest.Store(t, n, network.Float32)) {
		t.Error("the layout is not suggested where it helps")
	}
	for _, other := range []*network.Network{weightstest.Diagonal(100),
		weightstest.Random(network.Float32, 2, 200, 200, 1)} {
		if SparseSaves(weightstest.Store(t, other, network.Float32)) {
			t.Errorf("the layout is suggested for the widths %v", other.Widths())
		}
	}
}

// forEachWritten saves a network of every shape that Write tells apart, in both types.
func forEachWritten(t *testing.T, check func(t *testing.T, n *network.Network, d network.Dtype, path string)) {
	for _, d := range []network.Dtype{network.Float32, network.Float64} {
		plain, skip, zeros := weightstest.Random(d, 2, 5, 4, 1), weightstest.Random(d, 2, 3, 2),
			weightstest.Diagonal(8200)
		plain.Inputs, plain.Outputs = []string{"input", "\"Ω\"\n"}, []string{"power [kW]"}
		plain.Layers[0][1], plain.Layers[0][2] = plain.Layers[0][0], linear.Form{} // a duplicate and a dead neuron
		skip.Skip = linear.Variables(2)
		clear(zeros.Layers[1])
		for _, c := range []struct {
			name  string
			n     *network.Network
			notes int
		}{
			{"plain", plain, 0}, {"affine", weightstest.Random(d, 3, 2), 0},
			{"empty layer", weightstest.Random(d, 2, 0, 3, 0, 4), 0},
			{"skip", skip, 1}, {"sparse", weightstest.Diagonal(8200), 1}, {"sparse zeros", zeros, 1},
			{"pruned", pruned(d), 1},
		} {
			t.Run(fmt.Sprint(c.name, " ", d), func(t *testing.T) { check(t, c.n, d, written(t, c.n, d, c.notes)) })
			t.Run(fmt.Sprint(c.name, " ", d, " in the sparse layout"), func(t *testing.T) {
				// A network without a layer of mostly zeros stays the plain chain.
				notes := 0
				if !slices.ContainsFunc(matricesOf(weightstest.Store(t, c.n, d)), mostlyZero) {
					notes = c.notes
				}
				check(t, c.n, d, writtenAs(t, c.n, d, Options{Hint: "depth=2", Sparse: true}, notes))
			})
		}
	}
}

func TestRoundTrip(t *testing.T) {
	forEachWritten(t, func(t *testing.T, n *network.Network, _ network.Dtype, path string) {
		m := open(t, path)
		if weightstest.Same(t, m.Network, n); m.Hint != "depth=2" || !slices.Equal(m.Inputs, n.Inputs) ||
			m.Warnings != nil {
			t.Errorf("got the hint %q, inputs %q and warnings %q", m.Hint, m.Inputs, m.Warnings)
		}
	})
}

func TestDomainIsRecordedButDoesNotNarrow(t *testing.T) {
	domain := polytope.FromBox(interval.Box{interval.Between(rat.New(1, 3), rat.One)})
	stored := weightstest.Store(t, weightstest.Random(network.Float32, 1, 2, 1), network.Float32)
	var data bytes.Buffer
	if _, err := Write(&data, stored, Options{Domain: domain}); err != nil {
		t.Fatal(err)
	}
	m := open(t, weightstest.Save(t, "net.onnx", data.Bytes()))
	if !slices.EqualFunc(m.RecordedDomain.Rows, domain.Rows, linear.Form.Equal) || len(m.Network.Domain.Rows) > 0 {
		t.Errorf("recorded %v, and the network has %v", m.RecordedDomain, m.Network.Domain)
	}
}

func TestWrittenFormIsAPlainChain(t *testing.T) {
	file := new(onnxpb.ModelProto)
	load(t, written(t, weightstest.Random(network.Float32, 2, 3, 1), network.Float32, 0), file)
	got := fmt.Sprintln("opset", file.OpsetImport[0].GetVersion(), len(file.Graph.Initializer))
	for _, value := range slices.Concat(file.Graph.Input, file.Graph.Output) {
		shape := value.Type.GetTensorType().Shape.Dim
		got += fmt.Sprintln(value.GetName(), shape[0].GetDimParam(), shape[1].GetDimValue())
	}
	for _, n := range file.Graph.Node {
		got += fmt.Sprint(n.GetOpType(), n.Input, n.Output)
		for _, a := range n.Attribute {
			got += fmt.Sprintf(" %s=%v", a.GetName(), a.GetF()+float32(a.GetI()))
		}
		got += "\n"
	}
	const want = `opset 13 4
input batch 2
output batch 1
Gemm[input layer1.weight layer1.bias] [layer1] alpha=1 beta=1 transB=1
Relu[layer1] [relu1]
Gemm[relu1 layer2.weight layer2.bias] [output] alpha=1 beta=1 transB=1
`
	if got != want {
		t.Errorf("got\n%s", got)
	}
}

func BenchmarkMillionNeurons(b *testing.B) {
	wide := weightstest.Diagonal(1_000_000)
	n := network.New(1, []network.Layer{wide.Layers[0], wide.Last()})
	stored, path := weightstest.Store(b, n, network.Float32), written(b, n, network.Float32, 0)
	b.Run("write", func(b *testing.B) {
		for b.Loop() {
			if _, err := Write(io.Discard, stored, Options{}); err != nil {
				b.Fatal(err)
			}
		}
	})
	b.Run("read", func(b *testing.B) {
		for b.Loop() {
			open(b, path)
		}
	})
}
