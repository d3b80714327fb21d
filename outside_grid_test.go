//go:build outside

package hinge_test

import (
	"encoding/json"
	"fmt"
	"math"
	"math/big"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/hinge-relu/hinge"
	"github.com/hinge-relu/hinge/internal/format/weights/weightstest"
	"github.com/hinge-relu/hinge/internal/testfiles"
)

// interpolateGrid reads grid.csv, whose last column is the output. It prints points in the grid's box and beyond it,
// with scipy's values there.
const interpolateGrid = `
import json
import numpy as np
from scipy.interpolate import RegularGridInterpolator

rows = np.genfromtxt("grid.csv", delimiter=",", skip_header=%d)
rows = rows[np.lexsort(rows[:, -2::-1].T)]
axes = [np.unique(column) for column in rows[:, :-1].T]
f = RegularGridInterpolator(axes, rows[:, -1].reshape([len(a) for a in axes]), bounds_error=False, fill_value=None)
lo, hi = rows[:, :-1].min(0), rows[:, :-1].max(0)
random = np.random.default_rng(1)
inside = np.vstack([random.uniform(lo, hi, (50000, len(axes))), rows[:, :-1]])
around = random.uniform(lo - (hi - lo) / 4, hi + (hi - lo) / 4, (2000, len(axes)))
arrays = dict(Inside=inside, Values=f(inside), Around=around, Held=f(np.clip(around, lo, hi)), Extended=f(around))
print(json.dumps({name: a.ravel().tolist() for name, a in arrays.items()}))
`

func largestGapTo(t *testing.T, f *hinge.Func, points, want []float64) (gap float64) {
	t.Helper()
	got := make([]float64, len(want))
	stopOn(t, must(f.Evaluator()).Eval(points, got))
	for i, y := range got {
		gap = max(gap, math.Abs(y-want[i]))
	}
	return gap
}

func TestMultilinearGridsAgreeWithScipy(t *testing.T) {
	for name, c := range map[string]struct {
		headerLines int
		x           []string
	}{
		"motor_efficiency_map.csv": {4, []string{"1", "2"}},
		"battery_r0_3d_long.csv":   {1, []string{"1", "2", "3"}},
	} {
		t.Run(name, func(t *testing.T) {
			dir, path := t.TempDir(), testfiles.Path(t, "corpus/grids/"+name)
			stopOn(t, os.WriteFile(filepath.Join(dir, "grid.csv"), must(os.ReadFile(path)), 0o600))
			var scipy struct{ Inside, Values, Around, Held, Extended []float64 }
			stopOn(t, json.Unmarshal(weightstest.Python(t, dir, fmt.Sprintf(interpolateGrid, c.headerLines)), &scipy))
			span := slices.Max(scipy.Values) - slices.Min(scipy.Values)
			rounding := 1e-12 * span

			for outside, want := range map[string][]float64{"hold": scipy.Held, "extend": scipy.Extended} {
				o := hinge.ReadOptions{X: c.x, Y: []string{fmt.Sprint(len(c.x) + 1)}}
				o.Between, o.Outside = "multilinear", outside
				f := must(hinge.Open(t.Context(), hinge.Source{Path: path, Options: o}))
				if gap := largestGapTo(t, f, scipy.Around, want); gap > rounding {
					t.Errorf("with %s, the grid is %g from scipy's", outside, gap)
				}
				allowed := new(big.Rat).SetFloat64(span / 100)
				n := must(hinge.Compile(t.Context(), f, hinge.CompileOptions{MaxError: allowed}))
				bound, _ := n.Deviation().Float64()
				gap := largestGapTo(t, n.Func(), scipy.Inside, scipy.Values)
				if gap > bound+rounding || bound > span/100 || gap < bound/2 {
					t.Errorf("with %s, the network is %g from scipy's values, and %g is proved", outside, gap, bound)
				}
			}
		})
	}
}
