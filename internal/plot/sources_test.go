package plot

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/literal"
	"github.com/hinge-relu/hinge/internal/exact/polytope"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/format/formula"
	"github.com/hinge-relu/hinge/internal/format/mpt3"
	"github.com/hinge-relu/hinge/internal/format/onnx"
	"github.com/hinge-relu/hinge/internal/format/table"
	"github.com/hinge-relu/hinge/internal/function"
	"github.com/hinge-relu/hinge/internal/function/partition"
	"github.com/hinge-relu/hinge/internal/function/splineops"
	"github.com/hinge-relu/hinge/internal/testfiles"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func parse(t testing.TB, text string) *function.Func {
	t.Helper()
	f, err := formula.Parse(t.Context(), text, nil, nil)
	must(t, err)
	return function.New(f.Inputs, f.Outputs, function.Circuit{Circuit: f.Circuit})
}

// on returns f with every input in [lo, hi].
func on(f *function.Func, lo, hi string) *function.Func {
	box := make(interval.Box, len(f.Inputs))
	for k := range box {
		box[k] = interval.Between(literal.MustParse(lo), literal.MustParse(hi))
	}
	return f.On(polytope.FromBox(box))
}

// regions reads each region from "ROW,ROW:LAW", where the rows are at least 0.
func regions(t testing.TB, inputs string, texts ...string) *function.Func {
	var all []partition.Region
	names := strings.Split(inputs, ",")
	for _, text := range texts {
		var forms []linear.Form
		for form := range strings.SplitSeq(strings.Replace(text, ":", ",", 1), ",") {
			forms = append(forms, parse(t, "f("+inputs+") = "+form).Expression().Outputs[0])
		}
		last := len(forms) - 1
		all = append(all, partition.Region{Shape: polytope.Polyhedron{Dim: len(names), Rows: forms[:last:last]},
			Laws: forms[last:]})
	}
	return function.New(names, []string{"u"}, function.Regions{List: all})
}

func readTable(t testing.TB, name string, o table.Options) *function.Func {
	read, err := table.Read(string(testfiles.Read(t, "corpus/"+name)), o)
	must(t, err)
	var body function.Body = function.Splines(read.Splines)
	if read.Grid != nil {
		body = function.Grid{Grid: read.Grid}
	}
	return function.New(read.Inputs, read.Outputs, body).On(polytope.FromBox(read.Domain))
}

func readONNX(t testing.TB, name string) *function.Func {
	model, err := onnx.Read(t.Context(), testfiles.Read(t, name), nil)
	must(t, err)
	return function.FromNetwork(model.Network)
}

func controller(t testing.TB) *function.Func {
	export, err := mpt3.ReadScript(string(testfiles.Read(t, "corpus/controllers/mpt3_double_integrator.m")))
	must(t, err)
	return function.New([]string{"x1", "x2"}, []string{"u"}, function.Regions{List: export.Regions})
}

func acasSlice(t testing.TB) *function.Func {
	f := readONNX(t, "corpus/networks/acasxu_1_1_pytorch.onnx")
	return on(f.Precompose(f.Inputs[1:3], []linear.Form{linear.Constant(rat.New(-3, 10)), linear.Variable(0),
		linear.Variable(1), {}, {}}), "-0.5", "0.5")
}

// noisy returns a random walk in steps of at most 1, with one spike of height n at n/3.
func noisy(n int) *function.Func {
	random := rand.New(rand.NewPCG(1, 2))
	xs, ys, y := make([]rat.Rat, n), make([]rat.Rat, n), int64(0)
	for i := range xs {
		y += random.Int64N(2001) - 1000
		xs[i], ys[i] = rat.Int(int64(i)), rat.New(y, 1000)
	}
	ys[n/3] = rat.Int(int64(n))
	f := function.New([]string{"t"}, []string{"y"}, function.Splines{splineops.FromPoints(xs, ys)})
	return f.On(polytope.FromBox(interval.Box{interval.Between(xs[0], xs[n-1])}))
}
