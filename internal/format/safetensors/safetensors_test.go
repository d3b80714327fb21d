package safetensors

import (
	"bytes"
	"io"
	"math"
	"slices"
	"testing"

	st "github.com/nlpodyssey/safetensors"

	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/polytope"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/fault"
	"github.com/hinge-relu/hinge/internal/format/nnet"
	"github.com/hinge-relu/hinge/internal/format/weights"
	"github.com/hinge-relu/hinge/internal/format/weights/weightstest"
	"github.com/hinge-relu/hinge/internal/function/network"
	"github.com/hinge-relu/hinge/internal/natural"
	"github.com/hinge-relu/hinge/internal/testfiles"
)

// view is a tensor to save.
type view struct {
	dtype st.DType
	shape []uint64
	data  []byte
}

func (v view) DType() st.DType { return v.dtype }
func (v view) Shape() []uint64 { return v.shape }
func (v view) Data() []byte    { return v.data }
func (v view) DataLen() uint64 { return uint64(len(v.data)) }

func floats(values []float64, shape ...uint64) view {
	return view{st.F32, shape, weights.Bytes(values, network.Float32)}
}

func save(t testing.TB, tensors map[string]view) []byte {
	data, err := st.Serialize(tensors, nil)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func written(t testing.TB, n *network.Network, d network.Dtype) []byte {
	var data bytes.Buffer
	if err := Write(&data, weightstest.Store(t, n, d), polytope.Polyhedron{}); err != nil {
		t.Fatal(err)
	}
	return data.Bytes()
}

func mustRead(t *testing.T, data []byte) *network.Network {
	t.Helper()
	f, err := Read(data)
	if err != nil {
		t.Fatal(err)
	}
	return f.Network
}

func TestRoundTrip(t *testing.T) {
	for _, d := range []network.Dtype{network.Float32, network.Float64} {
		for _, sizes := range [][]int{{2, 3, 3, 3, 3, 3, 3, 1}, {2, 1}, {2, 0, 1}} {
			n := weightstest.Random(d, sizes...)
			n.Inputs, n.Outputs = []string{`"a"}`, "Ω"}, []string{"power [kW]"}
			data := written(t, n, d)
			if weightstest.Same(t, mustRead(t, data), n); !bytes.Equal(data, written(t, n, d)) {
				t.Error("two runs write different bytes")
			}
		}
	}
}

func TestPrefixesTypesAndMissingBiases(t *testing.T) {
	n := mustRead(t, save(t, map[string]view{
		"net.fc8.weight":  {st.F16, []uint64{2, 1}, []byte{0x00, 0x3c, 0x00, 0xc1}},  // 1, -2.5
		"net.fc10.weight": {st.BF16, []uint64{1, 2}, []byte{0x80, 0x3f, 0x00, 0x40}}, // 1, 2
		"net.fc10.bias":   floats([]float64{0.5}, 1),
	}))
	weightstest.Close(t, n.Eval(weightstest.Point(-2)), []float64{10.5}, 0)
}

func TestNaturalOrder(t *testing.T) {
	want := []string{"", "02.", "2.", "10.", "a", "a.2.", "a.10.", "a1", "a1.b", "b"}
	got := slices.Clone(want)
	slices.Reverse(got)
	if slices.SortFunc(got, natural.Compare); !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func refusals(t testing.TB) map[string][]byte {
	one, pair := floats([]float64{1}, 1, 1), floats([]float64{1, 2}, 1, 2)
	return map[string][]byte{
		"not a complete":                 save(t, map[string]view{"0.weight": one})[:20],
		"no tensors":                     save(t, map[string]view{}),
		`"1.running_mean" is neither`:    save(t, map[string]view{"0.weight": one, "1.running_mean": one}),
		`"1.bias" has no weight`:         save(t, map[string]view{"0.weight": one, "1.bias": one}),
		`"1.weight" has shape [1], so`:   save(t, map[string]view{"0.weight": one, "1.weight": floats([]float64{1}, 1)}),
		`"0.bias" has shape [2]`:         save(t, map[string]view{"0.weight": pair, "0.bias": floats([]float64{1, 2}, 2)}),
		`"2.weight" reads 2 values`:      save(t, map[string]view{"0.weight": one, "2.weight": pair}),
		"element 2 is NaN":               save(t, map[string]view{"weight": floats([]float64{1, math.NaN()}, 1, 2)}),
		"has type I8":                    save(t, map[string]view{"weight": {st.I8, []uint64{1, 1}, []byte{1}}}),
		"needs an input":                 save(t, map[string]view{"weight": floats(nil, 1, 0)}),
		"claims the shape [0 1000000000": save(t, map[string]view{"0.weight": floats(nil, 0, 1e12), "2.weight": floats(nil, 1, 0)}),
	}
}

func TestRefusals(t *testing.T) {
	for part, data := range refusals(t) {
		_, err := Read(data)
		weightstest.Refused(t, err, fault.Input, part)
	}
	n := weightstest.Diagonal(20_000)
	weightstest.Refused(t, Write(io.Discard, weightstest.Store(t, n, network.Float32), polytope.Polyhedron{}), fault.TooLarge, "layer 2 has 20000 x 20000")
	n.Skip = linear.Variables(1)
	weightstest.Refused(t, Write(io.Discard, weightstest.Store(t, n, network.Float32), polytope.Polyhedron{}), fault.Input, "skip connection")
}

func TestCaseHoldsTheRoundedWeightsOfItsSource(t *testing.T) {
	source, err := nnet.Read(string(testfiles.Read(t, "corpus/networks/hcas_pra0_tau00.nnet")))
	if err != nil {
		t.Fatal(err)
	}
	got := mustRead(t, testfiles.Read(t, "cases/networks/hcas_sequential.safetensors"))
	weightstest.Same(t, got, mustRead(t, written(t, source.Network, network.Float32)))
}

func TestDomainIsRecordedButDoesNotNarrow(t *testing.T) {
	domain := polytope.FromBox(interval.Box{interval.Between(rat.New(1, 3), rat.One)})
	stored := weightstest.Store(t, weightstest.Random(network.Float32, 1, 2, 1), network.Float32)
	var data bytes.Buffer
	if err := Write(&data, stored, domain); err != nil {
		t.Fatal(err)
	}
	f, err := Read(data.Bytes())
	if err != nil {
		t.Fatal(err)
	}
	if !slices.EqualFunc(f.RecordedDomain.Rows, domain.Rows, linear.Form.Equal) || len(f.Network.Domain.Rows) > 0 {
		t.Errorf("recorded %v, and the network has %v", f.RecordedDomain, f.Network.Domain)
	}
}

func FuzzRead(f *testing.F) {
	f.Add(written(f, weightstest.Random(network.Float32, 2, 2, 1), network.Float32))
	for _, data := range refusals(f) {
		f.Add(data)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if file, err := Read(data); err == nil {
			weightstest.Same(t, mustRead(t, written(t, file.Network, network.Float64)), file.Network)
		}
	})
}
