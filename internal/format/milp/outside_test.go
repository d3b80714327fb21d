//go:build outside

package milp

import (
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/literal"
	"github.com/hinge-relu/hinge/internal/exact/polytope"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/format/exactjson/samples"
	"github.com/hinge-relu/hinge/internal/function/network"
)

const solve = `
import sys, highspy
for path in sys.argv[1:]:
    h = highspy.Highs()
    h.setOptionValue("output_flag", False)
    h.setOptionValue("mip_rel_gap", 0.0)
    assert h.readModel(path) == highspy.HighsStatus.kOk, path
    h.run()
    assert h.getModelStatus() == highspy.HighsModelStatus.kOptimal, (path, h.getModelStatus())
    print(repr(h.getObjectiveValue()))
`

// maximum returns the exact maximum of the first output, by one linear program for each activation cell.
func maximum(n *network.Network) rat.Rat {
	c := n.Circuit()
	var found []rat.Rat
	var visit func(cell polytope.Polyhedron, values []linear.Form)
	visit = func(cell polytope.Polyhedron, values []linear.Form) {
		if _, full := cell.Interior(); !full {
			return
		}
		if len(values) == c.Vars() {
			found = append(found, cell.Range(c.Outputs[0].Substitute(values)).Hi)
			return
		}
		a := c.Gate(len(values)).Args[1].Substitute(values)
		visit(cell.With(a), append(slices.Clip(values), a))
		if !a.IsZero() {
			visit(cell.With(a.Neg()), append(slices.Clip(values), linear.Form{}))
		}
	}
	visit(n.Domain, linear.Variables(c.Inputs))
	return slices.MaxFunc(found, rat.Rat.Cmp)
}

// stretched returns a function of unit * x with the same maximum, whose neurons are unit times as large.
func stretched(n *network.Network, unit rat.Rat) *network.Network {
	for _, forms := range append(slices.Clone(n.Hidden()), n.Domain.Rows) {
		for i := range forms {
			forms[i].Const = forms[i].Const.Mul(unit)
		}
	}
	n.Last()[0].Terms = n.Last()[0].Scale(unit.Inv()).Terms
	return n
}

func TestHighsFindsTheMaximum(t *testing.T) {
	networks := samples.Networks()
	for seed := range uint64(8) {
		cut := samples.Random(seed, 2, 5, 4, 1)
		cut.Domain.Rows[3] = polytope.AtMost([]rat.Rat{rat.One, rat.Int(3)}, rat.New(1, 3))
		late := samples.Random(seed, 2, 5, 4, 1) // its first input is a timestamp
		shift := []linear.Form{linear.Variable(0).Shift(rat.Int(-1.7e12)), linear.Variable(1)}
		late.Layers[0], late.Domain = linear.SubstituteAll(late.Layers[0], shift), late.Domain.Preimage(2, shift)
		networks = append(networks, cut, late)
		for _, unit := range []string{"1e-12", "1e-6", "1e6", "1e10"} {
			networks = append(networks, stretched(samples.Random(seed, 2, 5, 4, 1), literal.MustParse(unit)))
		}
	}
	args, dir := []string{"-c", solve}, t.TempDir()
	for k, n := range networks {
		args = append(args, filepath.Join(dir, strconv.Itoa(k)+".lp"))
		if err := os.WriteFile(args[len(args)-1], []byte(networkText(t, n, "")), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	out, err := exec.Command("python", args...).CombinedOutput()
	results := strings.Fields(string(out))
	if err != nil || len(results) != len(networks) {
		t.Fatalf("%v\n%s", err, out)
	}
	for k, n := range networks {
		got, err := strconv.ParseFloat(results[k], 64)
		if want := maximum(n).Float64(); err != nil || !(math.Abs(got-want) <= 1e-5*(1+math.Abs(want))) {
			t.Errorf("network %d: got %s, want %v", k, results[k], want)
		}
	}
}
