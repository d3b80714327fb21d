//go:build linux

package hinge_test

import (
	"bytes"
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/hinge-relu/hinge"
)

// cappedCommand returns the command under the caps of a small machine and an impatient user.
func cappedCommand(b *testing.B) program {
	return program{path: currentCommand(b), gigabytes: 3, seconds: 60}
}

// lines writes a file of a first line, one line for each i from 1 to n, and a last line.
func lines(t testing.TB, name, first string, n int, line func(i int) string, last string) string {
	text := []byte(first + "\n")
	for i := 1; i <= n; i++ {
		text = append(append(text, line(i)...), '\n')
	}
	return scratchFile(t, name, append(text, last...))
}

// branches is a parabola's chords, as a chain of n conditionals.
func branches(t testing.TB, n int) string {
	chord := func(i int) string { return fmt.Sprintf("%d x - %d", 2*i-1, i*(i-1)) }
	branch := func(i int) string { return fmt.Sprintf("x < %d then %s else if", i, chord(i)) }
	return lines(t, "branches.pwl", "f(x) = (if", n-1, branch, fmt.Sprintf("x < %d then %s else %d)", n, chord(n), n*n))
}

// running writes a formula that defines a1 to an, each by the step from the one before.
func running(t testing.TB, n int, step string) string {
	let := func(i int) string { return fmt.Sprintf("let a%d = "+step, i, i-1) }
	return lines(t, "running.pwl", "let a0 = x", n, let, fmt.Sprint("f(x) = a", n))
}

func sumOfAbs(t testing.TB, inputs int) string {
	return lines(t, "sum.pwl", "0 +", inputs, func(i int) string { return fmt.Sprintf("abs(x%d - %[1]d) +", i) }, "0")
}

// triangles writes regions that halve each of side by side squares, with random values at the corners.
func triangles(t testing.TB, side int) string {
	random := rand.New(rand.NewPCG(9, 10))
	values := make([]int, (side+1)*(side+1))
	for i := range values {
		values[i] = random.IntN(100)
	}
	var regions []string
	add := func(rows string, i, j, base, slopeX, slopeY int) {
		regions = append(regions, fmt.Sprintf(`{%s, "F": [[%d, %d]], "g": [%d]}`, rows, slopeX, slopeY,
			base-slopeX*i-slopeY*j))
	}
	for i := range side {
		for j := range side {
			at := func(right, up int) int { return values[(i+right)*(side+1)+j+up] }
			below := fmt.Sprintf(`"A": [[1, 0], [0, -1], [-1, 1]], "b": [%d, %d, %d]`, i+1, -j, j-i)
			above := fmt.Sprintf(`"A": [[-1, 0], [0, 1], [1, -1]], "b": [%d, %d, %d]`, -i, j+1, i-j)
			add(below, i, j, at(0, 0), at(1, 0)-at(0, 0), at(1, 1)-at(1, 0))
			add(above, i, j, at(0, 0), at(1, 1)-at(0, 1), at(0, 1)-at(0, 0))
		}
	}
	return scratchFile(t, "triangles.json", []byte(`{"regions": [`+strings.Join(regions, ",\n")+"]}"))
}

// denseNetwork writes a network of one output, with random float32 weights that keep its values near 1.
func denseNetwork(t testing.TB, format hinge.Format, inputs, width, depth int) string {
	random := rand.New(rand.NewPCG(11, 12))
	number := func(size float64) *big.Rat {
		return new(big.Rat).SetFloat64(float64(float32(size * random.NormFloat64())))
	}
	sizes := slices.Concat([]int{inputs}, slices.Repeat([]int{width}, depth), []int{1})
	layers := make([]hinge.Layer, depth+1)
	for l := range layers {
		for range sizes[l+1] {
			row := make([]*big.Rat, sizes[l])
			for k := range row {
				row[k] = number(math.Sqrt(2 / float64(sizes[l])))
			}
			layers[l].Weights = append(layers[l].Weights, row)
			layers[l].Biases = append(layers[l].Biases, number(0.3))
		}
	}
	f, err := hinge.FromLayers(layers)
	stopOn(t, err)
	ranges := slices.Repeat([]hinge.Range{{Lo: big.NewRat(-1, 1), Hi: big.NewRat(1, 1)}}, inputs)
	if format == hinge.NNet { // the format needs a box
		f, err = f.Restrict(ranges...)
		stopOn(t, err)
	}
	path := filepath.Join(t.TempDir(), "network"+string(format))
	saveAs(t, networkOf(t, f, hinge.CompileOptions{}), path, hinge.WriteOptions{})
	return path
}

// growthCase is a command on a source of two sizes, the second of which makes about ten times the job.
type growthCase struct {
	name         string
	usual, large int
	file         func(t testing.TB, size int) string
	command      string // with its flags
}

func growthCases() []growthCase {
	table := func(t testing.TB, rows int) string { return noisyTable(t, rows, false) }
	steps := func(step string) func(testing.TB, int) string {
		return func(t testing.TB, n int) string { return running(t, n, step) }
	}
	wide := func(format hinge.Format, inputs, depth int) func(testing.TB, int) string {
		return func(t testing.TB, width int) string { return denseNetwork(t, format, inputs, width, depth) }
	}
	deep := func(t testing.TB, depth int) string { return denseNetwork(t, hinge.ONNX, 1, 32, depth) }
	cases := []growthCase{
		{"table", 10_000, 100_000, table, "compile"},
		{"thinned_table", 10_000, 100_000, table, "compile --max-error=0.01"},
		{"grid", 32, 101, unevenGrid, "compile " + strings.Join(dashed(gridColumns), " ")},
		{"else_if", 400, 4000, branches, "compile"},
		{"else_if_eval", 400, 4000, branches, "eval --at=7.5"},
		{"chain_of_abs", 300, 3000, steps("abs(a%[2]d - 1)"), "compile --domain=0:"},
		{"running_total", 1000, 10_000, steps("a%[2]d + relu(x - %[1]d)"), "compile"},
		{"one_point_in_floats", 40, 128, wide(hinge.ONNX, 1, 4), "eval --float --at=0.3"},
		{"cells_of_a_deep_curve", 3, 30, deep, "pieces --count --domain=-1:1"},
		{"200_triangles", 10, 32, triangles, "compile"},
		{"800_triangles", 20, 64, triangles, "compile"},
		{"pieces_of_a_maximum", 5, 50, maximumOfInputs, "pieces"},
		{"inspect_a_sum_of_abs", 2, 20, sumOfAbs, "inspect"},
		{"flattening", 12, 38, wide(hinge.ONNX, 2, 3), "compile --depth=2 --domain=-1:1"},
	}
	for _, format := range []hinge.Format{hinge.ONNX, hinge.JSON, hinge.NNet, hinge.Safetensors} {
		cases = append(cases, growthCase{"network" + string(format), 50, 158, wide(format, 5, 6), "compile"})
	}
	return cases
}

// BenchmarkGrowth reports how many times the time and the memory grow when the job grows tenfold.
// A case fails if it passes the caps, or is refused.
func BenchmarkGrowth(b *testing.B) {
	command := cappedCommand(b)
	for _, c := range growthCases() {
		b.Run(c.name, func(b *testing.B) {
			at := func(size int) func() finished {
				args := append(strings.Fields(c.command), c.file(b, size))
				if args[0] == "compile" {
					args = append(args, "-o", filepath.Join(b.TempDir(), "out.onnx"))
				}
				return func() finished { return command.mustRun(b, 0, args...) }
			}
			last := byTurns(b, "growth", at(c.usual), at(c.large))
			b.ReportMetric(last[1].megabytes, "peak-MB")
			b.ReportMetric(last[1].megabytes/last[0].megabytes, "memory-growth")
		})
	}
}

// endless is a stream that repeats a block of text.
type endless struct{ block, rest []byte }

func (e *endless) Read(to []byte) (int, error) {
	if len(e.rest) == 0 {
		e.rest = e.block
	}
	n := copy(to, e.rest)
	e.rest = e.rest[n:]
	return n, nil
}

// BenchmarkLimits times inputs at hinge's limits. Each must end within the caps, with a result or with a refusal
// that has the given word.
func BenchmarkLimits(b *testing.B) {
	command := cappedCommand(b)
	count := func(first string, n int, format string) func(testing.TB) string {
		return func(t testing.TB) string {
			return lines(t, "table.csv", first, n, func(i int) string { return fmt.Sprintf(format, i) }, "")
		}
	}
	matrix := func(t testing.TB) string {
		const side = 4473 // the least whose square is past 20 million
		var header strings.Builder
		for j := range side {
			fmt.Fprint(&header, ",", j)
		}
		return count(header.String(), side, "%d"+strings.Repeat(",1", side))(t)
	}
	columns := func(t testing.TB) string { return count("", 3, "%d"+strings.Repeat(",1", 1<<20))(t) }
	nodes := func(t testing.TB) string {
		double := func(i int) string { return fmt.Sprintf("let f%d(t) = f%d(t) + f%[2]d(t + %d)", i, i-1, 1<<i) }
		return lines(t, "nodes.pwl", "let f0(t) = abs(t)", 30, double, "y = f30(x)")
	}
	cells := func(t testing.TB) string {
		creases := func(i int) string { return fmt.Sprintf("abs(x - %d) + abs(y - %[1]d) +", i) }
		return lines(t, "cells.pwl", "0 +", 1500, creases, "0")
	}
	for _, c := range []struct {
		name    string
		file    func(testing.TB) string
		command string
		refusal string
	}{
		{"matrix_past_20_million", matrix, "compile --grid", "million"},
		{"table_of_20_million", count("x,y", 20_000_000, "%d,1"), "compile", ""},
		{"too_many_columns", columns, "compile", "columns"},
		{"10_million_nodes", nodes, "compile", "nodes"},
		{"plot_past_2_million_cells", cells, "plot --domain=0:1501 -o " + filepath.Join(b.TempDir(), "out.png"),
			"cells"},
		{"stream_past_2_GiB", func(testing.TB) string { return "-" }, "compile", "GiB"},
	} {
		b.Run(c.name, func(b *testing.B) {
			args := append(strings.Fields(c.command), c.file(b))
			var run finished
			resetPeakMemory()
			for b.Loop() {
				stdin := &endless{block: bytes.Repeat([]byte("# a comment\n"), 1<<12)}
				run = command.run(b, stdin, args...)
			}
			if (run.code == 0) != (c.refusal == "") || run.code < 0 || !strings.Contains(run.complaint, c.refusal) {
				b.Errorf("exit code %d after %.1f s and %.0f MB: %.200s", run.code, run.seconds, run.megabytes,
					run.complaint)
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(1000*run.seconds, "cpu-ms")
			b.ReportMetric(run.megabytes, "peak-MB")
		})
	}
}

// With hundreds of cells, the terms of the lattice that is flattened grow from common stems.
func TestFlatteningHundredsOfCells(t *testing.T) {
	f := openFile(t, denseNetwork(t, hinge.ONNX, 2, 18, 3), "domain=-1:1")
	census, err := hinge.CountPieces(t.Context(), f, hinge.Work{})
	stopOn(t, err)
	cells := int(census.Cells)
	if cells <= 400 {
		t.Fatalf("%d cells are too few for this test", cells)
	}
	const neuronsPerCell = 5 // between 3 and 4 are needed
	n := networkOf(t, f, hinge.CompileOptions{Depth: 2})
	if n.Neurons() > neuronsPerCell*cells {
		t.Errorf("%d neurons for %d cells", n.Neurons(), cells)
	}
}
