package safetensors

import (
	"io"
	"strconv"

	st "github.com/nlpodyssey/safetensors"

	"github.com/hinge-relu/hinge/internal/exact/polytope"
	"github.com/hinge-relu/hinge/internal/fault"
	"github.com/hinge-relu/hinge/internal/format/weights"
	"github.com/hinge-relu/hinge/internal/function/network"
)

// Write writes n as the state of a torch.nn.Sequential of Linear and ReLU
// modules: 0.weight, 0.bias, 2.weight, and so on. The names and the domain become metadata.
func Write(w io.Writer, n *network.Stored, domain polytope.Polyhedron) error {
	size := weights.FormatOf(n.Dtype).Size()
	if err := weights.CheckDenseChain(n, ".safetensors", size, size); err != nil {
		return err
	}
	dtype := st.F32
	if n.Dtype == network.Float64 {
		dtype = st.F64
	}
	tensors := map[string]st.TensorView{}
	for l, m := range n.Layers {
		name, shape := strconv.Itoa(2*l), []uint64{uint64(len(m.Bias)), uint64(m.Columns)}
		weight, err := st.NewTensorView(dtype, shape, weights.DenseBytes(m, n.Dtype))
		if err == nil {
			tensors[name+".weight"] = weight
			tensors[name+".bias"], err = st.NewTensorView(dtype, shape[:1], weights.Bytes(m.Bias, n.Dtype))
		}
		if err != nil {
			return fault.Internalf("layer %d: %w", l+1, err)
		}
	}
	return st.SerializeToWriter(tensors, weights.Metadata(n.Exact, domain), w)
}
