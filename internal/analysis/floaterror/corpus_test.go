package floaterror_test

import (
	"testing"

	"github.com/hinge-relu/hinge/internal/analysis/floaterror"
	"github.com/hinge-relu/hinge/internal/format/nnet"
	"github.com/hinge-relu/hinge/internal/format/vnnlib"
	"github.com/hinge-relu/hinge/internal/function/network"
	"github.com/hinge-relu/hinge/internal/source"
	"github.com/hinge-relu/hinge/internal/testfiles"
)

func TestACASIsNearItsRoundingWithoutExtraSplits(t *testing.T) {
	file, err := nnet.Read(string(testfiles.Read(t, "corpus/networks/acasxu_1_1.nnet")))
	if err != nil {
		t.Fatal(err)
	}
	domain, err := vnnlib.ReadDomain(string(testfiles.Read(t, "corpus/networks/acasxu_prop_3.vnnlib")))
	if err != nil {
		t.Fatal(err)
	}
	near := rounded(file.Network)
	if !floaterror.Within(t.Context(), file.Network, near, domain.Bounds(), 1e-3, 0) {
		t.Error("1e-3 is not proved")
	}
	if bound := checkBetween(t, seeded(1), file.Network, near, domain.Bounds(), 2); bound > 1e-4 {
		t.Errorf("the bound is %g", bound)
	}
}

func TestCorpusGridsAreWithin100TimesTheObservedError(t *testing.T) {
	for name, flags := range map[string]source.Flags{
		"autoware_accel_map":    {"grid": {"true"}},
		"modelica_semicolon_2d": {"grid": {"true"}},
		"motor_efficiency_map":  {"x": {"1", "2"}, "y": {"3"}},
		"battery_r0_3d_long":    {"x": {"1", "2", "3"}, "y": {"4"}},
	} {
		path := testfiles.Path(t, "corpus/grids/"+name+".csv")
		table, err := source.Open(t.Context(), source.Spec{Path: path, Flags: flags})
		if err != nil {
			t.Fatal(err)
		}
		s, box := store(t, compiled(t, table.Func), network.Float32), table.Domain.Bounds()
		bound, seen := floaterror.Run(s, box)[0], observed(s, box, nil)
		if bound > 100*seen || bound < seen {
			t.Errorf("%s: the bound is %g, and %g was observed", name, bound, seen)
		}
	}
}
