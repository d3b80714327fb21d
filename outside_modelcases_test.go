//go:build outside

package hinge_test

import (
	"fmt"
	"math/big"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/hinge-relu/hinge"
)

// over returns a case whose box is given as "LO:HI,...".
func over(name string, f *hinge.Func, box string) modelCase {
	c := modelCase{name: name, f: f}
	for side := range strings.SplitSeq(box, ",") {
		ends := must(hinge.ParseNumbers(strings.Replace(side, ":", ",", 1)))
		c.lo = append(c.lo, nearestFloat(ends[0]))
		c.hi = append(c.hi, nearestFloat(ends[1]))
	}
	return c
}

func (c modelCase) withoutNetwork() modelCase {
	c.piecesOnly = true
	return c
}

func (c modelCase) jumping(least, most float64) modelCase {
	c.jumps, c.least, c.most = true, least, most
	return c
}

// randomGrid returns a file with two outputs on the uneven axes 0, 1, 3, 6, ..., and the flags that read it.
func randomGrid(t *testing.T, sizes ...int) (path string, flags []string) {
	random := rand.New(rand.NewPCG(5, uint64(len(sizes))))
	rows := []string{""}
	for k, size := range sizes {
		var longer []string
		for _, row := range rows {
			for i := range size {
				longer = append(longer, fmt.Sprint(row, i*(i+1)/2, ","))
			}
		}
		rows = longer
		flags = append(flags, fmt.Sprint("x=", k+1))
	}
	for i := range rows {
		rows[i] += fmt.Sprint(random.IntN(19)-9, ",", random.IntN(19))
	}
	flags = append(flags, fmt.Sprint("y=", len(sizes)+1), fmt.Sprint("y=", len(sizes)+2))
	return scratchFile(t, "grid.csv", []byte(strings.Join(rows, "\n"))), flags
}

// square is a region on a box, with the law F x + g.
func square(left, right, bottom, top int, law string) string {
	return fmt.Sprintf(`{"A": [[-1,0],[1,0],[0,-1],[0,1]], "b": [%d,%d,%d,%d], %s}`, -left, right, -bottom, top, law)
}

func smallModelCases(t *testing.T) []modelCase {
	text := func(name, contents string, flags ...string) *hinge.Func {
		return openFile(t, scratchFile(t, name, []byte(contents)), flags...)
	}
	regions := func(list ...string) *hinge.Func { return text("r.json", "["+strings.Join(list, ",")+"]") }
	grid := func(sizes []int, more ...string) *hinge.Func {
		path, flags := randomGrid(t, sizes...)
		return openFile(t, path, append(flags, more...)...)
	}
	const sum, nine = `"F": [[1,1]], "g": [0]`, `"F": [[0,0]], "g": [9]`
	const falling, pit = `"F": [[-4,1]], "g": [10]`, `"F": [[0,0]], "g": [-1]`
	const intervals = `{"A": [-1,1], "b": [0,1], "F": 1, "g": 0}, {"A": [-1,1], "b": [-2,3], "F": -1, "g": 7}`
	const twoOutputs = "f(x, y) = abs(x - y) - max(x, 2y, 1); g(x, y) = x"
	const onTriangle = `{"hinge": "network", "version": 1, "inputs": ["a", "b"],
		"domain": {"A": [[-1,0],[0,-1],[2e-12,3e-12]], "b": [0,0,6e-12]}, "layers": [
		{"weights": [[0,0,1],[0,1,1],[1,0,1],[1,1,-1]], "bias": [-1,0]}, {"weights": [[0,0,2],[0,1,-1]], "bias": [0]}]}`
	return []modelCase{
		over("a line", text("f.pwl", "2 x + 1", "domain=0:3"), "0:3"),
		over("a point", text("f.pwl", "abs(x) + 1e-10", "domain=0:0"), "0:0"),
		over("a table", grid([]int{7}), "0:21"),
		over("a long table", grid([]int{75}), "0:2775").withoutNetwork(),
		over("part of a long grid", grid([]int{40, 2}, "domain=0.5:779,0:0.5"), "0.5:779,0:0.5").withoutNetwork(),
		over("part of a table", grid([]int{7}, "domain=2:25"), "2:25"),
		over("a table that repeats", text("t.csv", "0,0\n1,2\n3,0", "outside=repeat", "domain=-4:7"), "-4:7"),
		over("one cell", grid([]int{2, 2}), "0:1,0:1"),
		over("a grid", grid([]int{6, 7}), "0:15,0:21").withoutNetwork(),
		over("a grid of three", grid([]int{4, 3, 5}), "0:6,0:3,0:10").withoutNetwork(),
		over("a grid of four", grid([]int{3, 2, 3, 2}), "0:3,0:1,0:3,0:1").withoutNetwork(),
		over("part of a grid", grid([]int{5, 4}, "domain=0.5:7,-2:5"), "0.5:7,-2:5").withoutNetwork(),
		over("around a grid", grid([]int{3, 2, 3}, "domain=-1:4,0.25:2,1:2"), "-1:4,0.25:2,1:2").withoutNetwork(),
		over("a grid on a polygon", grid([]int{4, 3}, "assume=x1 + 2 x2 <= 8 and x1 >= 0.5"), "0.5:6,0:3"),
		over("a grid on a polytope", grid([]int{3, 3, 3}, "assume=x1 + x2 - x3 <= 3"), "0:3,0:3,0:3").withoutNetwork(),
		over("a flat part of a grid", grid([]int{3, 4}, "domain=0:3,2:2"), "0:3,2:2").withoutNetwork(),
		over("a slice of a grid", grid([]int{4, 3, 4}, "fix=2=1.5"), "0:6,0:6").withoutNetwork(),
		over("a line through a grid", grid([]int{4, 4}, "along=0,5:6,1"), "0:1"),
		over("an extended grid", grid([]int{3, 2}, "outside=extend", "domain=-1:4"), "-1:4,-1:4"),
		over("a formula", text("f.pwl", twoOutputs, "domain=-2:2"), "-2:2,-2:2"),
		over("a conditional", text("f.pwl", "if x <= y then 2x - y else y", "domain=-2:2"), "-2:2,-2:2"),
		over("a network on a triangle", text("n.json", onTriangle), "0:3,0:2"),
		over("a corner", regions(square(0, 2, 0, 1, sum), square(0, 1, 1, 2, sum)), "0:2,0:2"),
		over("islands", regions(square(0, 1, 0, 1, sum), square(2, 3, 1, 3, `"F": [[-1,1]], "g": [0]`)), "0:3,0:3"),
		over("regions on a polygon", text("r.json", "["+square(0, 2, 0, 1, sum)+","+square(0, 1, 1, 2, sum)+"]",
			"assume=2 x1 + x2 <= 3"), "0:2,0:2"),
		over("a hidden region", regions(square(0, 3, 0, 3, sum), square(1, 2, 1, 2, nine)), "0:3,0:3"),
		over("a hidden segment", regions(square(0, 3, 0, 3, sum), square(1, 1, 1, 2, nine)), "0:3,0:3"),
		over("a lone segment", regions(square(0, 1, 0, 1, sum), square(3, 3, 0, 1, nine)), "0:3,0:1"),
		over("half hidden", regions(square(0, 2, 0, 2, sum), square(0, 3, 0, 2, falling)), "0:3,0:2"),
		over("a pit", regions(square(1, 2, 1, 2, pit), square(0, 3, 0, 3, sum)), "0:3,0:3").jumping(-1, 6),
		over("intervals", regions(intervals), "0:3"),
	}
}

// extremeModelCases returns functions of every kind, with their inputs or outputs shifted and scaled.
func extremeModelCases(t *testing.T) (all []modelCase) {
	for _, s := range []struct{ xOrigin, xUnit, yOrigin, yUnit string }{
		{"0", "1", "0", "1e-10"}, {"0", "1", "0", "1e-5"}, {"0", "1", "0", "1e-30"},
		{"0", "1", "0", "1e10"}, {"0", "1", "0", "1e14"}, {"0", "1", "0", "1e25"},
		{"0", "1", "1e9", "1"}, {"0", "1", "1", "1e-3"},
		{"0", "1e-10", "0", "1"}, {"0", "1e-25", "0", "1"}, {"0", "1e-6", "0", "1e6"},
		{"0", "1e10", "0", "1"}, {"0", "1e6", "0", "1e-6"}, {"0", "1e18", "0", "1"},
		{"1.7e12", "1000", "0", "1"}, {"1", "1e-7", "0", "1"}, {"1.7e18", "1e9", "0", "1e-10"},
	} {
		scaled := func(origin, unit string) func(int) string {
			numbers := must(hinge.ParseNumbers(origin + "," + unit))
			return func(i int) string {
				value := big.NewRat(int64(i), 1)
				return value.Add(numbers[0], value.Mul(value, numbers[1])).FloatString(30)
			}
		}
		x, y := scaled(s.xOrigin, s.xUnit), scaled(s.yOrigin, s.yUnit)
		var table, grid string
		for i, value := range []int{2, 5, 1, 7, 3, 4} {
			table += x(i) + "," + y(value) + "\n"
			grid += fmt.Sprint(x(i/2), ",", i%2, ",", y(value), "\n")
		}
		formula := fmt.Sprintf("f(a, b) = %s + %s * (max((a - %s)/%s, 2b) - 3 abs((a - %[3]s)/%[4]s + b - 2))",
			s.yOrigin, s.yUnit, s.xOrigin, s.xUnit)
		add := func(kind, contents, box string, flags ...string) {
			f := openFile(t, scratchFile(t, kind, []byte(contents)), flags...)
			all = append(all, over(fmt.Sprint(kind, s), f, box))
		}
		box := x(0) + ":" + x(2) + ",0:1"
		add("table.csv", table, x(0)+":"+x(5))
		add("grid.csv", grid, box, "x=1", "x=2", "y=3")
		all[len(all)-1].piecesOnly = s.yOrigin != "0" // the hats of its network carry the offset, with a warning
		add("formula.pwl", formula, box, "domain="+box)
	}
	formula := func(text, box string) modelCase {
		return over(text, openFile(t, scratchFile(t, "f.pwl", []byte(text)), "domain="+box), box)
	}
	const carried = `{"hinge": "network", "version": 1, "inputs": ["x"], "layers": [
		{"weights": [[0,0,1],[1,0,1e-12],[2,0,1e12]], "bias": [1e9,-1e-12,-2e12]},
		{"weights": [[0,0,1],[0,1,-3e12],[0,2,5e-12]], "bias": [-1e9]}]}`
	return append(all,
		over("extreme weights", openFile(t, scratchFile(t, "n.json", []byte(carried)), "domain=0:3"), "0:3"),
		formula("abs(x - 1) + 1e-12 relu(y - x)", "0:3,0:3"),
		formula("abs(x - 1) + 1e-7 relu(y - x)", "0:3,0:3"),
		formula("max(0, min(1 - 1e10 abs(x - y), x + y))", "0:1,0:1").withoutNetwork(), // a thin ridge, across the axes
	)
}

func publicModelCases(t *testing.T) []modelCase {
	on := func(p publicFile, box string) modelCase { return over(p.name(), p.open(t), box) }
	cube := func(dim int) string { return strings.Join(slices.Repeat([]string{"-1:1"}, dim), ",") }
	return []modelCase{
		on(motorMap, "0:6000,0:1800").withoutNetwork(),
		on(batteryMap, "-20:50,-400:700,0:1").withoutNetwork(),
		on(solarSpectrum, "280:4000").withoutNetwork(),
		on(public("corpus/tables/thermistor_murata_ncp18.csv", "x=Resistance", "y=Temperature"), "531:195652"),
		on(public("corpus/tables/turbine_iea_15mw.csv", "y=Power [kW]", "domain=3:25"), "3:25"),
		on(public("corpus/grids/airbrake_cd_incomplete.csv", "scattered=true"), "0:1.1,0:1.1").withoutNetwork(),
		on(public("corpus/grids/autoware_accel_map.csv", "grid=true"), "0:0.5,0:13.89").withoutNetwork(),
		on(public("cases/controllers/pit.json"), "-10:10,-10:10"),
		on(public("cases/controllers/ppopt_double_integrator.json"), "-10:10,-10:10"),
		on(doubleIntegrator, "-10:10,-10:10"),
		on(publicNetwork("random_2-8-8-1"), cube(2)),
		on(publicNetwork("triple_points"), cube(2)),
		on(public("cases/networks/thin_spike.json", "domain=-1:1"), cube(2)).withoutNetwork(),
	}
}

var (
	motorMap   = public("corpus/grids/motor_efficiency_map.csv", "x=1", "x=2", "y=3")
	batteryMap = public("corpus/grids/battery_r0_3d_long.csv", "x=1", "x=2", "x=3", "y=4")
)
