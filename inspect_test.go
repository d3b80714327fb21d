package hinge_test

import (
	"fmt"
	"math/big"
	"regexp"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/hinge-relu/hinge"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/rat"
)

// inspectTop returns the faces with the most dimensions.
func inspectTop(faces []oracleFace) []oracleFace {
	most := 0
	for _, face := range faces {
		most = max(most, min(len(face.corners), 3))
	}
	return slices.DeleteFunc(slices.Clone(faces), func(face oracleFace) bool { return len(face.corners) < most })
}

// inspectSlopes returns the Lipschitz constant and the trends within faces.
func inspectSlopes(faces []oracleFace, dim int) (lipschitz rat.Rat, trends []hinge.Trend) {
	signs := make([]int, dim)
	for _, face := range faces {
		steps := [][]rat.Rat{{rat.One, {}}, {{}, rat.One}, {rat.One, rat.One}, {rat.One, rat.Int(-1)}}
		if c := face.corners; len(c) == 1 {
			continue
		} else if len(c) == 2 {
			steps = [][]rat.Rat{{c[1][0].Sub(c[0][0]), c[1][1].Sub(c[0][1])}}
		}
		for _, d := range steps {
			gain := face.law.Linear().Eval(d)
			lipschitz = rat.Max(lipschitz, gain.Abs().Div(rat.Max(d[0].Abs(), d[1].Abs())))
			for k := range signs {
				if d[1-k].IsZero() {
					signs[k] |= [...]int{2, 0, 1}[gain.Sign()*d[k].Sign()+1]
				}
			}
		}
	}
	for _, s := range signs {
		trends = append(trends, [...]hinge.Trend{hinge.Constant, hinge.Increasing, hinge.Decreasing, hinge.Neither}[s])
	}
	return lipschitz, trends
}

// inspectBent reports whether some law is above the function somewhere, or for sign -1 below.
func inspectBent(top []oracleFace, sign int) bool {
	return slices.ContainsFunc(top, func(a oracleFace) bool {
		return slices.ContainsFunc(top, func(b oracleFace) bool {
			return slices.ContainsFunc(b.corners, func(x []rat.Rat) bool { return a.law.Eval(x).Cmp(b.law.Eval(x)) == sign })
		})
	})
}

// inspectDepth returns the least depth on a convex domain, from the jump in gradient along each edge.
func inspectDepth(m oracleModel, top []oracleFace) int {
	if !inspectBent(top, 1) && !inspectBent(top, -1) {
		return 0
	}
	var lines linear.Set
	var jumps []linear.Form
	for _, face := range top {
		for i := 0; i < len(face.corners) && len(face.corners) > 2; i++ {
			a, b := face.corners[i], face.corners[(i+1)%len(face.corners)]
			line := linear.FromDense([]rat.Rat{a[1].Sub(b[1]), b[0].Sub(a[0])}, rat.Zero)
			line, _ = line.Shift(line.Eval(a).Neg()).Monic()
			for _, t := range []rat.Rat{rat.Pow2(-50), rat.One.Sub(rat.Pow2(-50))} {
				x := oracleMix(a, b, t)
				beside := func(side int64) (linear.Form, bool) {
					return m.near(oracleMix(x, []rat.Rat{x[0].Add(line.Coef(0)), x[1].Add(line.Coef(1))}, rat.Pow2(-100).Mul(rat.Int(side))))
				}
				above, ok := beside(1)
				below, alsoOK := beside(-1)
				if !ok || !alsoOK {
					continue
				}
				j, added := lines.Add(line)
				if added {
					jumps = append(jumps, above.Sub(below))
				}
				if !jumps[j].Equal(above.Sub(below)) || !jumps[j].IsZero() && slices.ContainsFunc(top, func(f oracleFace) bool { return oracleCrosses(line, f.corners) }) {
					return 2
				}
			}
		}
	}
	return 1
}

// inspectReplay checks every witness of a profile on a model.
func inspectReplay(t *testing.T, m oracleModel, p hinge.Profile) {
	value := func(x []*big.Rat) rat.Rat {
		y, ok := m.at(oraclePoint(x))
		if !ok {
			t.Fatalf("%v is outside the domain", x)
		}
		return y
	}
	for sign, pairs := range map[int][][][]*big.Rat{1: p.Rises, -1: p.Falls} {
		for k, pair := range pairs {
			if pair != nil && (pair[0][k].Cmp(pair[1][k]) >= 0 || len(pair[0]) > 1 && pair[0][1-k].Cmp(pair[1][1-k]) != 0 || value(pair[1]).Cmp(value(pair[0])) != sign) {
				t.Errorf("%v does not show a slope of sign %d in input %d", pair, sign, k)
			}
		}
	}
	for sign, points := range map[int][][]*big.Rat{1: p.NotConvex, -1: p.NotConcave} {
		if points == nil {
			continue
		}
		k := len(points[0]) - 1
		if points[0][k].Cmp(points[2][k]) == 0 {
			k = 0
		}
		a, b, c := rat.FromBig(points[0][k]), rat.FromBig(points[1][k]), rat.FromBig(points[2][k])
		share := b.Sub(a).Div(c.Sub(a))
		if share.Sign() <= 0 || !share.Less(rat.One) || value(points[1]).Sub(value(points[0])).Cmp(value(points[2]).Sub(value(points[0])).Mul(share)) != sign {
			t.Errorf("%v is no witness for sign %d", points, sign)
		}
	}
}

// inspectAcross checks a profile against every two corners, however the domain lies between them.
func inspectAcross(t *testing.T, faces []oracleFace, p hinge.Profile) {
	var chords []oracleFace
	var seen linear.Set
	for _, face := range faces {
		for _, x := range face.corners {
			seen.Add(linear.FromDense(x, face.law.Eval(x)))
		}
	}
	for i, a := range seen.Forms {
		for _, b := range seen.Forms[:i] {
			step := a.Sub(b)
			if step.IsConstant() {
				t.Fatalf("it jumps at %v, but has a profile", a.Dense(2))
			}
			law := linear.Variable(step.Terms[0].Var).Scale(step.Const.Div(step.Terms[0].Coef))
			chords = append(chords, oracleFace{[][]rat.Rat{a.Dense(2), b.Dense(2)}, law})
		}
	}
	lipschitz, trends := inspectSlopes(chords, len(p.Monotone))
	if p.Lipschitz == nil && rat.Int(100_000).Less(lipschitz) {
		return
	} else if p.Lipschitz == nil || p.Lipschitz.Cmp(lipschitz.Big()) < 0 {
		t.Errorf("two corners show a slope of %v", lipschitz)
	}
	for k, trend := range trends {
		if trend != hinge.Constant && p.Monotone[k] != trend && p.Monotone[k] != hinge.Neither {
			t.Errorf("corners show that input %d is %s", k, trend)
		}
	}
}

func inspectRange(t *testing.T, m oracleModel, faces []oracleFace, p hinge.Profile) {
	for sign, e := range map[int64]*hinge.Extreme{1: p.Max, -1: p.Min} {
		y, defined := m.at(oraclePoint(e.Point))
		far, escapes := oracleEscapes(m, e.Point, e.Ray)
		if want := oracleSup(faces, sign); !defined || want == nil && (!escapes || far.Sign() != int(sign)) ||
			want != nil && (e.Value == nil || e.Value.Cmp(y.Big()) != 0 || y.Mul(rat.Int(sign)).Big().Cmp(want) != 0) {
			t.Errorf("the bound for sign %d is %v", sign, want)
		}
	}
}

func TestInspectAgreesWithOracle(t *testing.T) {
	oracleRun(t, 400, func(t *testing.T, r oracleMaker, dim int) {
		s := r.source(dim)
		r.confine(dim, &s)
		faces := s.model.faces(dim)
		if faces == nil {
			return
		}
		f, err := s.open(t)
		var profiles []hinge.Profile
		if err == nil {
			profiles, err = hinge.Inspect(t.Context(), f, hinge.Work{Threads: 3})
		}
		defer func() {
			if t.Failed() {
				t.Logf("%v%v", s, profiles)
			}
		}()
		jumps := func(face oracleFace) bool {
			return slices.ContainsFunc(face.corners, func(x []rat.Rat) bool { y, _ := s.model.at(x); return !y.Equal(face.law.Eval(x)) })
		}
		if err != nil && (hinge.KindOf(err) != hinge.BadInput || !slices.ContainsFunc(faces, jumps)) {
			t.Fatal(err)
		} else if err != nil {
			return
		}
		p := profiles[0]
		inspectRange(t, s.model, faces, p)
		inspectReplay(t, s.model, p)
		inspectAcross(t, faces, p)
		if alone, _ := hinge.Inspect(t.Context(), f, hinge.Work{Threads: 1}); alone[0].String() != p.String() {
			t.Errorf("on one thread:\n%v", alone)
		}
		top := inspectTop(faces)
		if p.MinDepth == 0 && s.ragged && len(top[0].corners) > dim && inspectBent(top, 1) {
			t.Error("it is not affine")
		}
		if s.ragged {
			return
		}
		if lipschitz, trends := inspectSlopes(top, dim); p.Lipschitz.Cmp(lipschitz.Big()) != 0 || !slices.Equal(p.Monotone, trends) {
			t.Errorf("want the slope %v and the trends %v", lipschitz, trends)
		}
		if p.Convex == nil || p.Concave == nil || *p.Convex == inspectBent(top, 1) || *p.Concave == inspectBent(top, -1) {
			t.Error("wrong convexity")
		}
		if want := inspectDepth(s.model, top); p.MinDepth != want {
			t.Errorf("want the depth %d", want)
		}
	})
}

func inspectOne(t *testing.T, source, domain string, w hinge.Work) hinge.Profile {
	t.Helper()
	profiles, err := hinge.Inspect(t.Context(), verifyOpen(t, source, hinge.ReadOptions{Domain: domain}), w)
	if err != nil {
		t.Fatalf("%s: %v", source, err)
	}
	return profiles[0]
}

func TestInspectKnownNetworks(t *testing.T) {
	for _, c := range [][4]string{
		{"random_1-64-64-1.onnx", "0.274673848218", "2.397677002585", "2.855072125777"},
		{"random_2-8-8-1.onnx", "-4.246098017439", "-0.198433324820", "4.958175899856"},
		{"random_2-32-32-1.onnx", "-2.096415494074", "0.120342852834", "3.954815593000"},
		{"random_4-16-16-1.onnx", "-1.262017669549", "0.757668854858", "3.839939557976"},
		{"thin_spike.json", "0", "1", "4294967296"},
	} {
		p := inspectOne(t, "cases/networks/"+c[0], "-1:1", hinge.Work{Threads: 4})
		if !verifyNear(p.Min.Value, c[1]) || !verifyNear(p.Max.Value, c[2]) || !verifyNear(p.Lipschitz, c[3]) {
			t.Errorf("%s:\n%v", c[0], p)
		}
		if alone := inspectOne(t, "cases/networks/"+c[0], "-1:1", hinge.Work{Threads: 1}); alone.String() != p.String() {
			t.Errorf("%s on one thread:\n%v\non four:\n%v", c[0], alone, p)
		}
	}
}

func TestInspectOddDomains(t *testing.T) {
	for _, c := range []struct{ source, want string }{
		// Two flat steps: the slope is across the gap.
		{`{"regions": [{"A": [[1, 0]], "b": [0], "F": [[0, 0]], "g": [0]}, {"A": [[-1, 0]], "b": [-2], "F": [[0, 0]], "g": [10]}]}`, "5/1 [increasing constant]"},
		// Two rising ramps, the second lower than the first.
		{`{"regions": [{"A": [[1]], "b": [0], "F": [[1]], "g": [0]}, {"A": [[-1]], "b": [-1], "F": [[1]], "g": [-4]}]}`, "3/1 [neither]"},
		// A default for everything else, whose law is wrong under the first region.
		{`{"regions": [{"A": [[-1, 0]], "b": [0], "F": [[2, 0]], "g": [0]}, {"A": [[0, 0]], "b": [0], "F": [[0, 0]], "g": [0]}]}`, "2/1 [increasing constant]"},
		// x on the line y = 2x.
		{`{"regions": [{"A": [[2, -1], [-2, 1]], "b": [0, 0], "F": [[1, 0]], "g": [0]}]}`, "1/2 [constant constant]"},
		// Two parallel lines whose laws part for ever: no constant will do.
		{`{"regions": [{"A": [[1, 0]], "b": [0], "F": [[0, 0]], "g": [0]}, {"A": [[-1, 0]], "b": [-1], "F": [[0, 1]], "g": [0]}]}`, "<nil> [neither ]"},
	} {
		if p := inspectOne(t, c.source, "", hinge.Work{}); fmt.Sprint(p.Lipschitz, p.Monotone) != c.want {
			t.Errorf("%s: want %s, got\n%v", c.source, c.want, p)
		}
	}
}

func TestInspectRoundedController(t *testing.T) {
	p := inspectOne(t, "corpus/controllers/mpt3_double_integrator.m", "", hinge.Work{})
	if p.Lipschitz == nil || p.Convex == nil || *p.Convex || p.Concave == nil || *p.Concave || p.MinDepth != 2 || slices.Contains(p.Monotone, "") {
		t.Error(p)
	}
}

func TestInspectWitnessesAreShort(t *testing.T) {
	for _, source := range []string{"max(x, y, z)", "abs(x - y) - abs(x + y - 1)", "cases/networks/random_2-8-8-1.onnx"} {
		p := inspectOne(t, source, "", hinge.Work{})
		points := slices.Concat(p.NotConvex, p.NotConcave, [][]*big.Rat{p.Min.Point, p.Min.Ray})
		for k, trend := range p.Monotone {
			if trend == hinge.Neither {
				points = slices.Concat(points, p.Rises[k], p.Falls[k])
			}
		}
		if slices.ContainsFunc(oraclePoint(slices.Concat(points...)), func(v rat.Rat) bool { return v.Bits() > 6 }) {
			t.Errorf("%s:\n%v", source, p)
		}
	}
}

func TestInspectInterruptedTellsWhatIsKnown(t *testing.T) {
	f := verifyOpen(t, "corpus/networks/acasxu_1_1_matlab.onnx", hinge.ReadOptions{Select: []string{"1"}, Domain: "-0.5:0.5"})
	ctx, work := verifyInterrupted(t)
	profiles, err := hinge.Inspect(ctx, f, work)
	p := profiles[0]
	if hinge.KindOf(err) != hinge.Timeout || p.Lipschitz != nil || p.Max != nil || p.NotConvex == nil || p.Monotone[0] != hinge.Neither ||
		!regexp.MustCompile(`maximum +unknown, at least \S+, at most \d`).MatchString(p.String()) {
		t.Errorf("%v\n%v", err, p)
	}
}

// The Lipschitz constant needs every cell once. Had the two extremes needed them too, there would be three times as many.
func TestInspectRangeSkipsCells(t *testing.T) {
	var batches atomic.Int64
	progress := hinge.Work{Threads: 1, Progress: func(int64) { batches.Add(1) }}
	if _, err := hinge.CountPieces(t.Context(), verifyOpen(t, "cases/networks/random_3-32-32-1.onnx", hinge.ReadOptions{Domain: "-1:1"}), progress); err != nil {
		t.Fatal(err)
	}
	once := batches.Swap(0)
	if inspectOne(t, "cases/networks/random_3-32-32-1.onnx", "-1:1", progress); once == 0 || 2*batches.Load() > 3*once {
		t.Errorf("counting reported progress %d times, and inspecting %d", once, batches.Load())
	}
}
