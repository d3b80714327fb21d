//go:build outside

package hinge_test

import (
	"cmp"
	"math"
	"math/big"
	"math/rand/v2"
	"os"
	"regexp"
	"testing"

	"github.com/hinge-relu/hinge"
)

// modelCase is a function whose mixed-integer models are put to HiGHS.
type modelCase struct {
	name       string
	f          *hinge.Func
	lo, hi     []float64 // a box around the domain
	piecesOnly bool      // its network is too large for a solver, or does not exist
	jumps      bool      // so Inspect refuses it
	least      float64   // the extremes of the first output
	most       float64
}

// near reports whether a solver's value is right, to a share of the first output's range and to rounding.
func (c modelCase) near(got, want float64) bool {
	return math.Abs(got-want) <= 1e-5*(c.most-c.least)+1e-14*math.Abs(want)
}

func extremes(t *testing.T, f *hinge.Func) (least, most float64) {
	t.Helper()
	profiles, err := hinge.Inspect(t.Context(), f, hinge.Work{})
	stopOn(t, err)
	return nearestFloat(profiles[0].Min.Value), nearestFloat(profiles[0].Max.Value)
}

// askExtremes asks for both extremes of the file's own objective.
func (c modelCase) askExtremes(t *testing.T, e *exam, q highsQuery, least, most float64) {
	for i, want := range []float64{most, least} {
		q.Minimise = i == 1
		e.ask(q, func(a answer) {
			if a.Status != "Optimal" || !c.near(a.Values["y1"], want) {
				t.Errorf("%s: %+v: HiGHS says %+v, want %v", c.name, q, a, want)
			}
			if size := max(-c.least, c.most); 1e-3 < size && size < 1e14 && !c.near(a.Objective, want) {
				t.Errorf("%s: %+v: the objective is %v, want %v", c.name, q, a.Objective, want)
			}
		})
	}
}

// askUnderSideConstraint keeps the first input below a point of its range.
func (c modelCase) askUnderSideConstraint(t *testing.T, e *exam, paths []string) {
	width := c.hi[0] - c.lo[0]
	if width == 0 || c.jumps {
		return
	}
	limit := c.lo[0] + 0.43*width
	box := make([]hinge.Range, len(c.lo))
	for k := range box {
		box[k] = hinge.Range{Lo: exactly(c.lo[k]), Hi: exactly(c.hi[k])}
	}
	box[0].Hi = exactly(limit)
	narrowed, err := c.f.Restrict(box...)
	stopOn(t, err)
	least, most := extremes(t, narrowed)
	for _, path := range paths {
		q := highsQuery{Path: path, Side: map[string]float64{"x1": 1}, AtMost: limit}
		if width < 1e-4 || width > 1e8 { // as the warning advises
			text := string(must(os.ReadFile(path)))
			twin := regexp.MustCompile(`x1 = (?:(\S+) \+ )?(\S+) u1`).FindStringSubmatch(text)
			numbers := must(hinge.ParseNumbers(cmp.Or(twin[1], "0") + "," + twin[2]))
			q.Side = map[string]float64{"u1": 1}
			q.AtMost = nearestFloat(new(big.Rat).Sub(exactly(limit), numbers[0])) / nearestFloat(numbers[1])
		}
		c.askExtremes(t, e, q, least, most)
	}
}

// askAtPoints fixes the inputs in and around the box, and pushes each output both ways.
func (c modelCase) askAtPoints(t *testing.T, e *exam, paths []string, points int) {
	random := rand.New(rand.NewPCG(1, 2))
	for range points {
		fixed, inBox := map[string]float64{}, true
		x := make([]*big.Rat, len(c.lo))
		for k := range x {
			share := 0.5 + (random.Float64()-0.5)*(1+0.2/float64(len(x)))
			inBox = inBox && 0 <= share && share <= 1
			fixed[nameOfInput(k)] = c.lo[k] + share*(c.hi[k]-c.lo[k])
			x[k] = exactly(fixed[nameOfInput(k)])
		}
		y, err := c.f.Eval(x...)
		inside := err == nil && (inBox || c.lo[0] == c.hi[0]) // a table can be evaluated beyond its domain
		goal := map[string]float64{nameOfOutput(random.IntN(len(c.f.Outputs()))): 1}
		for i := range 2 * len(paths) {
			q := highsQuery{Path: paths[i/2], Fix: fixed, Goal: goal, Minimise: i%2 == 1}
			e.ask(q, func(a answer) {
				right := a.Status == map[bool]string{true: "Optimal", false: "Infeasible"}[inside]
				for o := 0; inside && o < len(y); o++ {
					right = right && c.near(a.Values[nameOfOutput(o)], nearestFloat(y[o]))
				}
				if !right {
					t.Errorf("%s: %+v: HiGHS says %+v, want %v (inside: %v)", c.name, q, a, y, inside)
				}
			})
		}
	}
}

// askForHull compares the model with its relaxation in random directions. They agree in all directions exactly if the
// relaxation is the convex hull.
func (c modelCase) askForHull(t *testing.T, e *exam, path string) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 8 {
		goal := map[string]float64{}
		for k := range c.lo {
			goal[nameOfInput(k)] = random.NormFloat64()
		}
		for o := range c.f.Outputs() {
			goal[nameOfOutput(o)] = random.NormFloat64()
		}
		var whole answer
		e.ask(highsQuery{Path: path, Goal: goal}, func(a answer) { whole = a })
		e.ask(highsQuery{Path: path, Goal: goal, Relax: true}, func(a answer) {
			if a.Status != "Optimal" || whole.Status != "Optimal" || math.Abs(a.Objective-whole.Objective) > 1e-5 {
				t.Errorf("%s: towards %v the relaxation gives %+v, and the model %+v", c.name, goal, a, whole)
			}
		})
	}
}

// examine asks all but the hull of both models, and returns that of the pieces.
func (c modelCase) examine(t *testing.T, e *exam, points int) string {
	if !c.jumps {
		c.least, c.most = extremes(t, c.f)
	}
	paths := []string{piecesModel(t, c.f)}
	if !c.piecesOnly && !c.jumps {
		paths = append(paths, networkModel(t, c.f))
	}
	for _, path := range paths {
		c.askExtremes(t, e, highsQuery{Path: path}, c.least, c.most)
	}
	c.askUnderSideConstraint(t, e, paths)
	c.askAtPoints(t, e, paths, points)
	return paths[0]
}

func TestHighsOnEveryKindOfSource(t *testing.T) {
	var e exam
	for _, c := range smallModelCases(t) {
		c.askForHull(t, &e, c.examine(t, &e, 10))
	}
	e.run(t)
}

func TestHighsOnExtremeNumbers(t *testing.T) {
	var e exam
	for _, c := range extremeModelCases(t) {
		c.examine(t, &e, 3)
	}
	e.run(t)
}

func TestHighsOnPublicFiles(t *testing.T) {
	var e exam
	for _, c := range publicModelCases(t) {
		c.examine(t, &e, 2)
	}
	e.run(t)
}
