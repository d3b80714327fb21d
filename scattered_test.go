package hinge_test

import (
	"bytes"
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/hinge-relu/hinge"
)

// scatteredRows returns rows of a table with a value at each of some points.
func scatteredRows(count int, point func(i int) []float64) (rows []string) {
	for i := range count {
		x := point(i)
		value := math.Sin(3*x[0])*math.Cos(2*x[1]) + x[len(x)-1]
		rows = append(rows, strings.Join(strings.Fields(strings.Trim(fmt.Sprint(append(x, value)), "[]")), ","))
	}
	return rows
}

func randomRows(count, inputs int) []string {
	random := rand.New(rand.NewPCG(5, uint64(count)))
	return scatteredRows(count, func(int) []float64 {
		return []float64{random.Float64(), random.Float64(), random.Float64()}[:inputs]
	})
}

func readScattered(t testing.TB, text string, flags ...string) (*hinge.Func, error) {
	t.Helper()
	s := hinge.Source{Reader: strings.NewReader(text), Options: hinge.ReadOptions{Scattered: true}}
	for _, flag := range flags {
		name, value, _ := strings.Cut(flag, "=")
		if err := s.Options.Set(name, value); err != nil {
			t.Fatal(err)
		}
	}
	return hinge.Open(t.Context(), s)
}

func openRows(t testing.TB, rows []string) *hinge.Func {
	t.Helper()
	columns := []string{"x=1", "x=2", "x=3"}[:strings.Count(rows[0], ",")]
	return succeeded(readScattered(t, strings.Join(rows, "\n"), columns...))
}

// awkwardPoints are the kinds of table that users have, which are seldom in general position.
func awkwardPoints() map[string][]string {
	return map[string][]string{
		"one triangle": {"0,0,1", "1,0,2", "0,1,5"},
		"random":       randomRows(40, 2),
		"in space":     randomRows(10, 3),
		"a wheel": scatteredRows(41, func(i int) []float64 {
			radius := float64(min(i, 1))
			return []float64{radius * math.Cos(float64(i)*math.Pi/20), radius * math.Sin(float64(i)*math.Pi/20)}
		}),
		"a line and a point": scatteredRows(30, func(i int) []float64 { return []float64{float64(i), float64(i / 29)} }),
		"a grid with a corner cut off by rounded steps": scatteredRows(36, func(i int) []float64 {
			row := int(math.Sqrt(float64(2*i)+0.25) - 0.5)
			return []float64{0.1 * float64(row), 0.7 - float64(0.1*float64(i-row*(row+1)/2))}
		}),
		"a lattice with holes": scatteredRows(24, func(i int) []float64 {
			node := i * 7 % 36
			return []float64{float64(node % 3), float64(node / 3 % 3), float64(node / 9)}
		}),
	}
}

func TestScatteredPointsAreInterpolatedWhateverTheirOrder(t *testing.T) {
	for name, rows := range awkwardPoints() {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := openRows(t, rows)
			n := succeeded(hinge.Compile(t.Context(), f, hinge.CompileOptions{}))
			inputs := len(f.Inputs())
			if len(n.Widths()) > inputs+1 || inputs == 2 && n.Neurons() > 10*len(rows) {
				t.Errorf("the widths for %d points are %v", len(rows), n.Widths())
			}
			evaluator := succeeded(f.Evaluator())
			for _, row := range rows {
				numbers := ratios(row)
				x, want := numbers[:inputs], numbers[inputs]
				if got := succeeded(f.Eval(x...))[0]; got.Cmp(want) != 0 {
					t.Errorf("at %s: got %v", row, got)
				}
				if got := succeeded(n.Func().Eval(x...))[0]; got.Cmp(want) != 0 {
					t.Errorf("at %s: the network gives %v", row, got)
				}
				floats := make([]float64, len(numbers))
				for k, number := range numbers {
					floats[k], _ = number.Float64()
				}
				got := make([]float64, 1)
				stopOn(t, evaluator.Eval(floats[:inputs], got))
				if !(math.Abs(got[0]-floats[inputs]) < 1e-9) {
					t.Errorf("at %s: floats give %v", row, got)
				}
			}
			var shuffled []string
			for _, i := range rand.New(rand.NewPCG(1, 1)).Perm(len(rows)) {
				shuffled = append(shuffled, rows[i])
			}
			again := succeeded(hinge.Compile(t.Context(), openRows(t, shuffled), hinge.CompileOptions{}))
			var first, second bytes.Buffer
			stopOn(t, n.Certificate().Write(&first))
			stopOn(t, again.Certificate().Write(&second))
			if first.String() != second.String() {
				t.Error("the order of the rows changes the certificate")
			}
		})
	}
}

func TestACompleteGridIsTheSameFunctionWhenScattered(t *testing.T) {
	rows := scatteredRows(27, func(i int) []float64 {
		return []float64{float64(i % 3 * (i % 3)), float64(i / 3 % 3), math.Pow(10, float64(i/9))}
	})
	grid := succeeded(readScattered(t, strings.Join(rows, "\n"), "x=1", "x=2", "x=3", "y=4", "scattered=false"))
	c := succeeded(hinge.Verify(t.Context(), openRows(t, rows), grid, hinge.VerifyOptions{Certify: true}))
	if c.Verdict != hinge.Equal {
		t.Errorf("the verdict is %v", c.Verdict)
	}
}

func TestAMatrixMayHaveEmptyCells(t *testing.T) {
	for _, text := range []string{
		",0,1,2\n0,0,,4\n1,3,5\n2,6,,\n",
		"a\\b;0;1;2\r\n2;6;-;#N/A\r\n1;3;5,0;NaN\r\n0;0;;4\r\n3;;;\r\n",
		"x;0;1;2\n7\n0;0;;4\n1;3;5\n2;6\n",
		"0 1 2\n0 0 nan 4\n1 3 5 nan\n2 6 nan nan\n",
	} {
		f, err := readScattered(t, text, "grid=true")
		stopOn(t, err)
		if got := succeeded(f.Eval(ratios("0,1")...))[0]; got.Cmp(big.NewRat(2, 1)) != 0 {
			t.Errorf("%q: got %v, want 2", text, got)
		}
		if _, err := f.Eval(ratios("2,1")...); err == nil || !strings.Contains(err.Error(), "convex hull") {
			t.Errorf("%q: beyond the hull, got %v", text, err)
		}
	}
}

func TestScatteredPointsWithTwoValuesFollowTheirRule(t *testing.T) {
	for rule, want := range map[string]int64{"first": 2, "last": 6, "mean": 4} {
		f := succeeded(readScattered(t, "0,0,2\n1,0,0\n0,1,0\n0,0,6\n", "duplicates="+rule))
		if got := succeeded(f.Eval(ratios("0,0")...))[0]; got.Cmp(big.NewRat(want, 1)) != 0 {
			t.Errorf("%s: got %v, want %d", rule, got, want)
		}
	}
}

func TestBadScatteredPointsAreRefusedWithTheCause(t *testing.T) {
	const triangle = "a,b,y\n0,0,1\n1,0,2\n0,1,5\n"
	for _, c := range []struct{ text, flags, says string }{
		{triangle + "1,0,3\n", "", `"y" = 2 in line 3 and 3 in line 5`},
		{triangle + "1,1,\n", "", "line 5"},
		{triangle + "1,1,NaN\n", "", "line 5"},
		{triangle, "x=a y=y", "this table has 1"},
		{triangle, "slopes=true", "--slopes"},
		{triangle, "outside=hold", "convex hull"},
		{triangle, "domain=2:3", "the domain is empty"},
		{triangle, "scattered=false x=a x=b y=y", "give --scattered"},
		{",0,1\n0,1,2\n1,3,\n", "scattered=false grid=true", "give --scattered"},
		{",0,1\n0,1,2\n1,3,x4\n", "grid=true", "x4"},
		{",0,1\n0,,\n1,,\n", "grid=true", "at least 3 different points"},
		{"0,0,1\n1,1,2\n", "", "at least 3 different points"},
		{"0,0,1\n1,2,2\n3,6,0\n", "", "all 3 points lie in one line"},
		{"0,0,0,1\n1,0,1,2\n0,1,1,0\n2,2,4,4\n", "x=1 x=2 x=3", "all 4 points lie in one plane"},
		{"a,b,c,y\n0,0,7,1\n1,0,7,2\n0,1,7,0\n2,2,7,4\n", "x=1 x=2 x=3", `"c" is 7 in every row`},
		{"0,0,0,1\n1,0,1,2\n", "", "choose each input with --x"},
		{"0,0,0,0,1\n1,0,1,2,2\n", "x=1 x=2 x=3 x=4", "--x names 4"},
	} {
		_, err := readScattered(t, c.text, strings.Fields(c.flags)...)
		if err == nil || hinge.KindOf(err) != hinge.BadInput || !strings.Contains(err.Error(), c.says) {
			t.Errorf("%q with %q: got %v, want %q", c.text, c.flags, err, c.says)
		}
	}
}

// The hats are steep on a border that is straight only to rounding. They must still stay between 0 and 1 in floats,
// and the report must show the error, which random points miss.
func TestTheFloatErrorOfSliversIsSeenAndLimited(t *testing.T) {
	f := openRows(t, awkwardPoints()["a grid with a corner cut off by rounded steps"])
	n := succeeded(hinge.Compile(t.Context(), f, hinge.CompileOptions{}))
	written := saveAs(t, n, scratchFile(t, "net.onnx", nil), hinge.WriteOptions{})
	if seen := written.Observed; seen < 1e-3 || seen > 2 || seen > written.FloatError {
		t.Errorf("the error seen is %g, and the bound %g", seen, written.FloatError)
	}
}
