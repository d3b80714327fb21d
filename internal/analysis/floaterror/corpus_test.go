package floaterror_test

import (
	"testing"

	"github.com/hinge-relu/hinge/internal/analysis/floaterror"
	"github.com/hinge-relu/hinge/internal/format/nnet"
	"github.com/hinge-relu/hinge/internal/format/vnnlib"
	"github.com/hinge-relu/hinge/internal/testfiles"
)

func TestACASIsNearItsRoundingWithoutExtraSplits(t *testing.T) {
	file, err := nnet.Read(string(testfiles.Read(t, "corpus/networks/acasxu_1_1.nnet")))
	if err != nil {
		t.Fatal(err)
	}
	box, err := vnnlib.Read(string(testfiles.Read(t, "corpus/networks/acasxu_prop_3.vnnlib")))
	if err != nil {
		t.Fatal(err)
	}
	near := rounded(file.Network)
	if !floaterror.Within(t.Context(), file.Network, near, box, 1e-3, 0) {
		t.Error("1e-3 is not proved")
	}
	if bound := checkBetween(t, seeded(1), file.Network, near, box, 2); bound > 1e-4 {
		t.Errorf("the bound is %g", bound)
	}
}
