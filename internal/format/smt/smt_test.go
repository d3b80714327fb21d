package smt

import (
	"strings"
	"testing"

	"github.com/hinge-relu/hinge/internal/format/exactjson/samples"
	"github.com/hinge-relu/hinge/internal/function/network"
)

func written(t *testing.T, n *network.Network) string {
	t.Helper()
	var text strings.Builder
	if err := Write(&text, n, "f"); err != nil {
		t.Fatal(err)
	}
	return text.String()
}

func TestOnlyDefinitions(t *testing.T) {
	for k, n := range samples.Networks() {
		depth, commands := 0, 0
		for line := range strings.FieldsFuncSeq(written(t, n), func(r rune) bool { return r == '\n' || r == '\r' }) {
			if line[0] == ';' {
				continue
			}
			if depth == 0 {
				if commands++; !strings.HasPrefix(line, "(define-fun f_") {
					t.Errorf("network %d: the command %s", k, line)
				}
			}
			depth += strings.Count(line, "(") - strings.Count(line, ")")
		}
		if depth != 0 || commands != len(n.Outputs) {
			t.Errorf("network %d: %d commands, %d brackets open", k, commands, depth)
		}
	}
}

func TestFailures(t *testing.T) {
	n := samples.Random(1, 1, 1)
	if Write(samples.Full{}, n, "f") == nil || Write(new(strings.Builder), n, "f) (exit") == nil {
		t.Error("a failed write or a bad name went unnoticed")
	}
}
