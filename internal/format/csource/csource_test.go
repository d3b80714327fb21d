package csource

import (
	"strings"
	"testing"

	"github.com/hinge-relu/hinge/internal/format/exactjson/samples"
	"github.com/hinge-relu/hinge/internal/function/network"
)

func written(t *testing.T, n *network.Network, d network.Dtype, name string) (*network.Stored, string) {
	t.Helper()
	stored, err := n.Store(d)
	var text strings.Builder
	if err == nil {
		err = Write(&text, stored, name)
	}
	if err != nil {
		t.Fatal(err)
	}
	return stored, text.String()
}

func TestNamesStayInComments(t *testing.T) {
	for _, n := range samples.Networks() {
		_, text := written(t, n, network.Float64, "law")
		if !strings.Contains(text, "void law(const double *in, double *out)\n") {
			t.Errorf("no function in:\n%s", text)
		}
		for line := range strings.Lines(text) {
			if !strings.HasPrefix(line, "//") && strings.ContainsAny(line, `#"`) || strings.HasSuffix(line, "\\\n") {
				t.Errorf("a name escaped: %s", line)
			}
		}
	}
}

func TestStack(t *testing.T) {
	for want, sizes := range map[string][]int{"4": {1, 5000, 1}, "8": {1, 5000, 2, 2}, "8004": {1, 2000, 10, 1}, "32": {2, 3, 4, 5, 1}} {
		if _, text := written(t, samples.Random(1, sizes...), network.Float32, "f"); !strings.Contains(text, "keeps "+want+" bytes") {
			t.Errorf("%v: want %s bytes in %.200s", sizes, want, text)
		}
	}
}

func TestFailures(t *testing.T) {
	stored, _ := written(t, samples.Random(1, 1, 1), network.Float32, "f")
	if Write(samples.Full{}, stored, "f") == nil || Write(new(strings.Builder), stored, "f(){}") == nil {
		t.Error("a failed write or a bad name went unnoticed")
	}
}
