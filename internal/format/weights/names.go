package weights

import (
	"encoding/json"
	"slices"

	"github.com/hinge-relu/hinge/internal/exact/polytope"
	"github.com/hinge-relu/hinge/internal/function/network"
)

const (
	inputsKey  = "hinge.inputs"
	outputsKey = "hinge.outputs"
)

// Metadata returns the names of the inputs and outputs of n as JSON lists, and the domain unless it has no rows.
func Metadata(n *network.Network, domain polytope.Polyhedron) map[string]string {
	// Marshal cannot fail on strings.
	inputs, _ := json.Marshal(n.Inputs)
	outputs, _ := json.Marshal(n.Outputs)
	metadata := map[string]string{inputsKey: string(inputs), outputsKey: string(outputs)}
	if len(domain.Rows) > 0 {
		metadata[domainKey] = encodeDomain(domain)
	}
	return metadata
}

// Names undoes Metadata for a function with the given counts. A list that does
// not fit, as after another tool has edited the file, gives way to default names.
func Names(metadata map[string]string, inputCount, outputCount int) (inputs, outputs []string) {
	return namesOr(metadata[inputsKey], "x", inputCount), namesOr(metadata[outputsKey], "y", outputCount)
}

func namesOr(list, prefix string, count int) []string {
	var names []string
	if json.Unmarshal([]byte(list), &names) != nil || len(names) != count || slices.Contains(names, "") ||
		len(slices.Compact(slices.Sorted(slices.Values(names)))) != count {
		return network.Names(prefix, count)
	}
	return names
}
