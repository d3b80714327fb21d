//go:build outside

package hinge_test

import (
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"testing"

	"github.com/hinge-relu/hinge/internal/format/weights/weightstest"
	"github.com/hinge-relu/hinge/internal/testfiles"
)

// textbookModel writes a table or grid in one of two formulations, with a binary for each segment or simplex.
// Its arguments are the CSV file, the number of inputs, the output's column, the formulation and the file to write.
const textbookModel = `
import csv, itertools, sys
source, n, column, formulation, path = sys.argv[1], int(sys.argv[2]), int(sys.argv[3]), sys.argv[4], sys.argv[5]
value = {}
for cells in csv.reader(open(source)):
    try:
        value[tuple(map(float, cells[:n]))] = float(cells[column])
    except (ValueError, IndexError):
        pass  # a header
axes = [sorted({node[k] for node in value}) for k in range(n)]
rows, binaries = [], []
bounds = [f"{axis[0]} <= x{k + 1} <= {axis[-1]}" for k, axis in enumerate(axes)]
def row(terms, relation):
    rows.append(" ".join(f"{c:+} {name}" for c, name in terms if abs(c) > 1e-9) + " " + relation)
def binary():
    binaries.append(f"z{len(binaries)}")
    return binaries[-1]
if formulation == "incremental":  # the segments fill up in order
    xs = axes[0]
    for name, values in ("x1", xs), ("y1", [value[x,] for x in xs]):
        row([(1, name)] + [(a - b, f"d{i}") for i, (a, b) in enumerate(zip(values, values[1:]))], f"= {values[0]}")
    for i in range(len(xs) - 2):
        z = binary()
        row([(1, f"d{i + 1}"), (-1, z)], "<= 0")
        row([(1, z), (-1, f"d{i}")], "<= 0")
    bounds.append("d0 <= 1")
else:  # only the nodes of the chosen simplex have weight
    weight = {node: f"w{i}" for i, node in enumerate(value)}
    row([(1, w) for w in weight.values()], "= 1")
    row([(-1, "y1")] + [(value[node], w) for node, w in weight.items()], "= 0")
    for k in range(n):
        row([(-1, f"x{k + 1}")] + [(node[k], w) for node, w in weight.items()], "= 0")
    around = {node: [] for node in value}
    for cell in itertools.product(*(zip(axis, axis[1:]) for axis in axes)):
        for order in itertools.permutations(range(n)):
            z = binary()
            for steps in range(n + 1):
                around[tuple(cell[k][k in order[:steps]] for k in range(n))].append(z)
    row([(1, z) for z in binaries], "= 1")
    for node, w in weight.items():
        row([(1, w)] + [(-1, z) for z in around[node]], "<= 0")
with open(path, "w") as file:
    print("Maximize", "obj: y1", "Subject To", *rows, sep="\n", file=file)
    print("Bounds", "y1 free", *bounds, "Binaries", *binaries, "End", sep="\n", file=file)
`

// meanConstraint keeps the mean of the inputs, each as a share of its range, below a limit.
// With the sign -1 it keeps it above.
func meanConstraint(c modelCase, sign, limit float64) highsQuery {
	q := highsQuery{Side: map[string]float64{}, AtMost: sign * limit * float64(len(c.lo))}
	for k, lo := range c.lo {
		q.Side[nameOfInput(k)] = sign / (c.hi[k] - lo)
		q.AtMost += sign * lo / (c.hi[k] - lo)
	}
	return q
}

// BenchmarkPeerTextbook times HiGHS on the model of pieces and on textbook models of the same function.
// Where HiGHS does not finish a textbook model, its time is a lower bound.
func BenchmarkPeerTextbook(b *testing.B) {
	const patience = 20 // seconds
	for _, c := range []struct {
		file         publicFile
		box          string
		column       int
		formulations []string
	}{
		{motorMap, "0:6000,0:1800", 2, []string{"combination"}},
		{batteryMap, "-20:50,-400:700,0:1", 3, []string{"combination"}},
		{solarSpectrum, "280:4000", 2, []string{"combination", "incremental"}},
	} {
		b.Run(c.file.name(), func(b *testing.B) {
			model := over(c.file.name(), c.file.open(b), c.box)
			paths := []string{piecesModel(b, model.f)}
			for _, formulation := range c.formulations {
				path := filepath.Join(b.TempDir(), formulation+".lp")
				weightstest.Python(b, "", textbookModel,
					testfiles.Path(b, c.file.path), fmt.Sprint(len(model.lo)), fmt.Sprint(c.column), formulation, path)
				paths = append(paths, path)
			}
			for _, side := range []struct {
				name string
				highsQuery
			}{
				{"free", highsQuery{}},
				{"below=0.03", meanConstraint(model, 1, 0.03)},
				{"below=0.25", meanConstraint(model, 1, 0.25)},
				{"above=0.75", meanConstraint(model, -1, 0.75)},
			} {
				side.Patience = patience
				b.Run(side.name, func(b *testing.B) { timeHighs(b, side.highsQuery, paths, c.formulations) })
			}
		})
	}
}

// timeHighs asks one question of our model, which is the first, and of the others.
func timeHighs(b *testing.B, q highsQuery, paths, others []string) {
	questions := slices.Repeat([]highsQuery{q}, len(paths))
	for i, path := range paths {
		questions[i].Path = path
	}
	seconds := make([]float64, len(paths))
	var answers []answer
	for b.Loop() {
		answers = askHighs(b, questions)
		for i, a := range answers {
			seconds[i] += a.Seconds
		}
	}
	ours := answers[0]
	if ours.Status != "Optimal" {
		b.Fatalf("HiGHS says %+v", ours)
	}
	b.ReportMetric(seconds[0]/float64(b.N), "hinge-s")
	for i, a := range answers[1:] {
		unit := others[i] + "-s"
		if a.Status != "Optimal" {
			unit += "-unsolved"
			b.Logf("%s: %s", others[i], a.Status)
		} else if math.Abs(a.Objective-ours.Objective) > 1e-5*math.Abs(ours.Objective) {
			b.Errorf("the %s model gives %v, and ours %v", others[i], a.Objective, ours.Objective)
		}
		b.ReportMetric(seconds[i+1]/float64(b.N), unit)
	}
}
