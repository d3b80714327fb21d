//go:build outside

package hinge_test

import (
	"encoding/binary"
	"math/big"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/hinge-relu/hinge"
	"github.com/hinge-relu/hinge/internal/format/weights/weightstest"
)

// runModels checks each model, and runs it on the points beside it: as a batch, and for
// the first points one at a time, which takes other kernels. It writes both results.
const runModels = `
import sys, numpy, onnx, onnxruntime
for path in sys.argv[1:]:
    onnx.checker.check_model(path, full_check=True)
    session = onnxruntime.InferenceSession(path)
    (entry,) = session.get_inputs()
    points = numpy.fromfile(path + ".in", "<f8").reshape(-1, entry.shape[1])
    points = points.astype({"tensor(float)": "f4", "tensor(double)": "f8"}[entry.type])
    batches = [points] + [point[None] for point in points[:20]]
    numpy.concatenate([session.run(None, {entry.name: b})[0] for b in batches]).astype("<f8").tofile(path + ".out")
`

// runtimeCase is an ONNX file that waits to be run.
type runtimeCase struct {
	name, path string
	samples    cellSamples
	bound      float64
	mostUnits  float64 // if not 0, the largest error accepted, in units of 2^-24 max|y|
}

func newRuntimeCase(t *testing.T, name string, n *hinge.Network, samples cellSamples, o hinge.WriteOptions) runtimeCase {
	t.Helper()
	in, err := binary.Append(nil, binary.LittleEndian, samples.in)
	stopOn(t, err)
	path := filepath.Join(filepath.Dir(scratchFile(t, "net.onnx.in", in)), "net.onnx")
	written := saveAs(t, n, path, o)
	return runtimeCase{name: name, path: path, samples: samples, bound: written.FloatError}
}

func (c runtimeCase) judge(t *testing.T) {
	data, err := os.ReadFile(c.path + ".out")
	stopOn(t, err)
	got := make([]float64, len(data)/8)
	_, err = binary.Decode(data, binary.LittleEndian, got)
	stopOn(t, err)
	want := c.samples.out
	if len(got) <= len(want) {
		t.Fatalf("%d values came back for %d", len(got), len(want))
	}
	worst, gap := new(big.Rat), new(big.Rat)
	for i, y := range got {
		if gap.SetFloat64(y) == nil {
			t.Fatalf("value %d is %v", i, y)
		}
		if gap.Abs(gap.Sub(gap, want[i%len(want)])).Cmp(worst) > 0 {
			worst.Set(gap)
		}
	}
	units := nearestFloat(worst) / (0x1p-24 * c.samples.largest)
	t.Logf("%d values: error %.3g (%.3g units), bound %.3g", len(got), nearestFloat(worst), units, c.bound)
	if bound := new(big.Rat).SetFloat64(c.bound); bound == nil || worst.Cmp(bound) > 0 {
		t.Error("the bound must be finite, and hold")
	}
	if c.mostUnits > 0 && units > c.mostUnits {
		t.Errorf("want at most %v units of 2^-24 max|y|", c.mostUnits)
	}
}

func TestOnnxruntimeStaysWithinTheBound(t *testing.T) {
	smooth := []publicFile{
		public("corpus/tables/thermistor_murata_ncp18.csv", "x=Resistance", "y=Temperature"),
		public("corpus/tables/thermistor_adc_lut.csv", "x=3", "y=2", "duplicates=first"),
		public("corpus/tables/battery_graphite_ocp.csv"),
		public("corpus/tables/battery_ecm_ocv.csv"),
		public("corpus/tables/battery_lfp_ocv.csv"),
		public("corpus/tables/turbine_iea_15mw.csv", "y=Power [kW]"),
		public("corpus/tables/pump_p2.csv", "x=1", "y=2"),
		public("corpus/tables/rocket_drag_descending.csv", "duplicates=first"),
		public("corpus/tables/rocket_thrust_bom.eng"),
	}
	grids := []publicFile{
		public("corpus/grids/autoware_accel_map.csv", "grid=true"),
		public("corpus/grids/airbrake_cd_incomplete.csv", "scattered=true"),
		public("corpus/grids/modelica_semicolon_2d.csv", "grid=true"),
		public("corpus/grids/motor_efficiency_map.csv", "x=1", "x=2", "y=3"),
		public("corpus/grids/battery_r0_3d_long.csv", "x=1", "x=2", "x=3", "y=4"),
	}
	const accurate = 32
	var cases []runtimeCase
	for i, p := range slices.Concat(smooth, []publicFile{solarSpectrum}, grids, publicControllers) {
		f := p.open(t)
		n, narrow := networkOf(t, f, hinge.CompileOptions{}), sampleCells(t, f, false)
		wide := sampleCells(t, f, true)
		single := newRuntimeCase(t, p.name()+"/float32", n, narrow, hinge.WriteOptions{})
		if i < len(smooth) {
			single.mostUnits = accurate
		}
		cases = append(cases, single, newRuntimeCase(t, p.name()+"/float64", n, wide, hinge.WriteOptions{Float64: true}))
		if len(f.Inputs()) > 1 {
			cases = append(cases,
				newRuntimeCase(t, p.name()+"/sparse", n, narrow, hinge.WriteOptions{Sparse: true}),
				newRuntimeCase(t, p.name()+"/sparse_float64", n, wide, hinge.WriteOptions{Sparse: true, Float64: true}))
		}
		if len(f.Inputs()) == 1 {
			careful := newRuntimeCase(t, p.name()+"/accuracy", networkOf(t, f, hinge.CompileOptions{PreferAccuracy: true}), narrow, hinge.WriteOptions{})
			careful.mostUnits = accurate
			cases = append(cases, careful)
		}
		if p.path == solarSpectrum.path || p.path == doubleIntegrator.path {
			cases = append(cases, newRuntimeCase(t, p.name()+"/two_layers", networkOf(t, f, hinge.CompileOptions{Depth: 2}), narrow, hinge.WriteOptions{}))
		}
	}
	var paths []string
	for _, c := range cases {
		paths = append(paths, c.path)
	}
	weightstest.Python(t, "", runModels, paths...)
	for _, c := range cases {
		t.Run(c.name, c.judge)
	}
}
