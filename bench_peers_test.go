//go:build outside

package hinge_test

import (
	"fmt"
	"math/big"
	"regexp"
	"testing"
	"time"

	"github.com/hinge-relu/hinge"
	"github.com/hinge-relu/hinge/internal/format/weights/weightstest"
)

// plainHinges computes a table's hinge coefficients, and nothing else. It prints its seconds and their number.
const plainHinges = `
import csv, sys, time
from fractions import Fraction
start = time.perf_counter()
with open(sys.argv[1]) as file:
    rows = csv.reader(file)
    next(rows)
    points = [(Fraction(x), Fraction(y)) for x, y in rows]
slopes = [(y1 - y0) / (x1 - x0) for (x0, y0), (x1, y1) in zip(points, points[1:])]
changes = [b - a for a, b in zip(slopes, slopes[1:])]
print(time.perf_counter() - start, sum(c != 0 for c in changes))
`

// BenchmarkPeerFractions compiles a million rows to ONNX, proof included, beside that script.
func BenchmarkPeerFractions(b *testing.B) {
	for _, digits := range []int{7, 17} {
		b.Run(fmt.Sprint("digits=", digits), func(b *testing.B) {
			path := noisyTable(b, 1_000_000, digits == 17)
			var peer float64
			var knots int
			_, err := fmt.Sscan(string(weightstest.Python(b, "", plainHinges, path)), &peer, &knots)
			stopOn(b, err)
			b.ReportMetric(peer/timeCompile(b, hinge.CompileOptions{}, path), "x-python")
			b.ReportMetric(peer, "python-s")
			census, err := hinge.CountPieces(b.Context(), openFile(b, path), hinge.Work{})
			if stopOn(b, err); len(census.Knots) != knots {
				b.Errorf("%d knots, and the script finds %d", len(census.Knots), knots)
			}
		})
	}
}

// roundedNetwork returns the network f on [-1, 1]^n with its weights rounded to three decimals.
func roundedNetwork(t testing.TB, f *hinge.Func) *hinge.Func {
	text := exported(t, networkOf(t, f, hinge.CompileOptions{}), hinge.JSON, "")
	text = regexp.MustCompile(`-?\d+(/\d+|\.\d+(e-?\d+)?)`).ReplaceAllStringFunc(text, func(number string) string {
		weight, _ := new(big.Rat).SetString(number)
		return weight.FloatString(3)
	})
	return openFile(t, scratchFile(t, "rounded.json", []byte(text)), "domain=-1:1")
}

// BenchmarkPeerZ3 compares networks with their roundings, at a tolerance a tenth above the worst
// gap and a tenth below. Where z3 gives no answer in its time, the ratio is a lower bound.
func BenchmarkPeerZ3(b *testing.B) {
	const patience = 30 // seconds
	timed := func(b *testing.B, script string) (string, float64) {
		start := time.Now()
		return askZ3(b, script, patience), time.Since(start).Seconds()
	}
	for _, c := range []struct{ shape, rounded string }{{"2-8-8-1", ""}, {"2-32-32-1", "half_2-32-32-1"}, {"4-16-16-1", "half_4-16-16-1"}} {
		b.Run(c.shape, func(b *testing.B) {
			f := publicNetwork("random_" + c.shape).open(b)
			g := roundedNetwork(b, f)
			if c.rounded != "" {
				g = publicNetwork(c.rounded).open(b)
			}
			gap := nearestFloat(compared(b, f, g, hinge.VerifyOptions{Worst: true}).Gap)
			script, arguments := smtInputs(len(f.Inputs()), true)
			script += exported(b, networkOf(b, f, hinge.CompileOptions{}), hinge.SMT, "f") + exported(b, networkOf(b, g, hinge.CompileOptions{}), hinge.SMT, "g")
			for _, q := range []struct {
				factor  float64
				verdict hinge.Verdict
				answer  string
			}{{1.1, hinge.Within, "unsat"}, {0.9, hinge.Different, "sat"}} {
				b.Run(string(q.verdict), func(b *testing.B) {
					tolerance, _ := new(big.Rat).SetString(fmt.Sprintf("%.3g", q.factor*gap))
					ours := timeVerify(b, f, g, hinge.VerifyOptions{Tolerance: tolerance}, q.verdict)
					_, startUp := timed(b, "")
					answer, peer := timed(b, script+"(assert "+smtApart("(f_1"+arguments+")", "(g_1"+arguments+")", tolerance)+")")
					unit := "x-z3"
					if answer == "timeout" {
						unit += "-at-least"
					} else if answer != q.answer {
						b.Errorf("z3 says %s", answer)
					}
					b.ReportMetric((peer-startUp)/ours, unit)
					b.ReportMetric(peer-startUp, "z3-s")
				})
			}
		})
	}
}
