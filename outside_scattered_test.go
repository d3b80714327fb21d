//go:build outside

package hinge_test

import (
	"math"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hinge-relu/hinge/internal/format/weights/weightstest"
)

// byScipy prints random points around a table's, each with scipy's value there.
const byScipy = `
import numpy
from scipy.interpolate import LinearNDInterpolator
table = numpy.loadtxt("points.csv", delimiter=",")
x = table[:, :-1]
at = numpy.random.default_rng(1).uniform(x.min(0), x.max(0), (1000, x.shape[1]))
for point, value in zip(at, LinearNDInterpolator(x, table[:, -1], rescale=True)(at)):
    print(",".join(repr(float(v)) for v in point), value)
`

func TestScatteredPointsAgreeWithScipy(t *testing.T) {
	for _, inputs := range []int{2, 3} {
		rows := randomRows(300, inputs)
		for i, row := range rows { // unlike ranges, so that the scaling matters
			rows[i] = strings.Replace(row, ",", "e3,", 1)
		}
		f := openRows(t, rows)
		evaluator := succeeded(f.Evaluator())
		dir := filepath.Dir(scratchFile(t, "points.csv", []byte(strings.Join(rows, "\n"))))
		inside := 0
		for line := range strings.Lines(string(weightstest.Python(t, dir, byScipy))) {
			point, value, _ := strings.Cut(strings.TrimSpace(line), " ")
			x := ratios(point)
			y, err := f.Eval(x...)
			if (err != nil) != (value == "nan") {
				t.Fatalf("at %s scipy gives %s, and hinge %v, %v", point, value, y, err)
			}
			if err != nil {
				continue
			}
			inside++
			in, out := make([]float64, inputs), make([]float64, 1)
			for k := range in {
				in[k], _ = x[k].Float64()
			}
			stopOn(t, evaluator.Eval(in, out))
			exact, _ := y[0].Float64()
			want, _ := ratios(value)[0].Float64()
			if !(math.Abs(exact-want) < 1e-9 && math.Abs(out[0]-want) < 1e-9) {
				t.Errorf("at %s scipy gives %v, and hinge %v exactly and %v in floats", point, want, exact, out[0])
			}
		}
		if inside < 500 {
			t.Errorf("only %d points were inside the hull", inside)
		}
	}
}
