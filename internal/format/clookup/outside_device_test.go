//go:build outside

package clookup

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/hinge-relu/hinge/internal/compile/lookup/program"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/function"
	"github.com/hinge-relu/hinge/internal/function/splineops"
)

const (
	cortexM0  = "-mcpu=cortex-m0"
	cortexM4F = "-mcpu=cortex-m4 -mfpu=fpv4-sp-d16 -mfloat-abi=hard"
)

// pythonWithUnicorn returns an interpreter that has the emulator. Debian installs it for the system's own.
func pythonWithUnicorn(t *testing.T) string {
	for _, python := range []string{"python3", "/usr/bin/python3"} {
		if exec.CommandContext(t.Context(), python, "-c", "import unicorn").Run() == nil {
			return python
		}
	}
	t.Fatal("no Python has unicorn; install python3-unicorn")
	return ""
}

// measurement is the instructions that calls took, and the first output of each.
type measurement struct {
	mean    float64
	worst   uint32
	flash   int64 // bytes, with what f_contains needs left out
	outputs []uint32
}

// emulate links the function f without any library, and calls it on each point.
func emulate(t *testing.T, flags, text string, p *program.Program, points [][]uint32) (m measurement) {
	dir := t.TempDir()
	write(t, dir, "f.c", text)
	command(t, dir, "arm-none-eabi-gcc -O2 -mthumb -ffreestanding -nostdlib -ffunction-sections -fdata-sections "+
		"-Wl,--gc-sections,-Ttext=0x100000,-ef -o f.elf f.c "+flags, nil)
	command(t, dir, "arm-none-eabi-objcopy -O binary f.elf f.bin", nil)
	address := regexp.MustCompile(`(?m)^(\w+) T f$`).FindSubmatch(command(t, dir, "arm-none-eabi-nm f.elf", nil))[1]
	write(t, dir, "count.py", testdata(t, "count.py"))
	input, _ := binary.Append(nil, binary.LittleEndian, slices.Concat(points...)) // words have a fixed size
	line := fmt.Sprint(pythonWithUnicorn(t), " count.py f.bin ", string(address), " ", len(p.Inputs), len(p.Outputs))
	words := make([]uint32, len(points)*(len(p.Outputs)+1))
	if _, err := binary.Decode(command(t, dir, line, input), binary.LittleEndian, words); err != nil {
		t.Fatal(err)
	}
	for call := range slices.Chunk(words, len(p.Outputs)+1) {
		count := call[len(p.Outputs)]
		m.mean += float64(count) / float64(len(points))
		m.worst = max(m.worst, count)
		m.outputs = append(m.outputs, call[0])
	}
	image, err := os.Stat(filepath.Join(dir, "f.bin"))
	if err != nil {
		t.Fatal(err)
	}
	m.flash = image.Size()
	return m
}

func testdata(t *testing.T, name string) string {
	text, err := os.ReadFile(filepath.Join("testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// devicePoints returns points that are spread evenly over the domain, as words.
func devicePoints(f *function.Func, p *program.Program) (points [][]uint32) {
	const count = 500
	random, truth := rand.New(rand.NewPCG(5, 6)), newReference(f)
	for len(points) < count {
		var x []float64
		var words []uint32
		for k, side := range p.Box.Outward() {
			x = append(x, side.Lo+(side.Hi-side.Lo)*random.Float64())
			if p.Type == program.Int32 {
				words = append(words, uint32(int32(x[k]/p.InSteps[k].Float64())))
			} else {
				words = append(words, math.Float32bits(float32(x[k])))
			}
		}
		if !f.HasRegions() || truth.near(x) != nil {
			points = append(points, words)
		}
	}
	return points
}

func floatArray(name string, values []rat.Rat) string {
	var text strings.Builder
	for _, value := range values {
		fmt.Fprintf(&text, "%e, ", value.Float64())
	}
	return fmt.Sprintf("static const float %s[] = {%s};\n", name, &text)
}

func countArray(name string, values []rat.Rat, step rat.Rat) string {
	var text strings.Builder
	for _, value := range values {
		fmt.Fprintf(&text, "%.0f, ", value.Div(step).Float64())
	}
	return fmt.Sprintf("static const int32_t %s[] = {%s};\n", name, &text)
}

// plainCode returns the plain C for a function of one output, with its data.
func plainCode(t *testing.T, f *function.Func, p *program.Program) string {
	switch body := f.Body.(type) {
	case function.Splines:
		xs := slices.Concat([]rat.Rat{p.Box[0].Lo}, splineops.Knots(body), []rat.Rat{p.Box[0].Hi})
		var ys []rat.Rat
		for _, x := range xs {
			ys = append(ys, body[0].Eval(x))
		}
		rows := fmt.Sprintf("#include <stdint.h>\n#define ROWS %d\n", len(xs))
		if p.Type != program.Int32 {
			return rows + floatArray("xs", xs) + floatArray("ys", ys) + testdata(t, "plain_table.c")
		}
		in, out := p.InSteps[0], p.OutSteps[0]
		return rows + countArray("xs", xs, in) + countArray("ys", ys, out) +
			countArray("slopes", body[0].Slopes, out.Div(in).Mul(rat.Pow2(-16))) + testdata(t, "plain_integers.c")
	case function.Grid:
		text := fmt.Sprintf("#define AXES %d\n", len(body.Grid.Axes)) + floatArray("values", body.Grid.Values[0])
		for k, axis := range p.Body.(*program.Grid).Axes {
			text += fmt.Sprintf("#define LINES%d %d\n#define STRIDE%[1]d %[3]d\n", k, axis.Cells+1, axis.Stride)
			text += floatArray(fmt.Sprint("axis", k), body.Grid.Axes[k])
		}
		return text + testdata(t, "plain_grid.c")
	}
	tree := p.Body.(*program.Tree)
	link := func(to int) int {
		if to < len(tree.Tests) {
			return to
		}
		return ^(to - len(tree.Tests))
	}
	text := "static const struct node { float a, b, c; short above, below; } nodes[] = {\n"
	for _, test := range tree.Tests {
		a := tree.Planes[test.Plane].Dense(2)
		text += fmt.Sprintf("{%v, %v, %v, %d, %d},\n", a[0], a[1], -a[2], link(test.Above), link(test.Below))
	}
	text += "};\nstatic const float laws[][3] = {\n"
	for _, leaf := range tree.Leaves {
		a := leaf[0].Dense(2)
		text += fmt.Sprintf("{%v, %v, %v},\n", a[0], a[1], a[2])
	}
	return text + "};\n" + testdata(t, "plain_tree.c")
}

// TestInstructionsOnADevice prints the table of docs/performance.md.
func TestInstructionsOnADevice(t *testing.T) {
	for _, c := range []struct {
		sample
		options   program.Options
		processor string
	}{
		{thermistor, integers(t, "1", "0.01"), cortexM0},
		{thermistorADC, integers(t, "1", "0.01"), cortexM0},
		{thermistor, float32s, cortexM4F},
		{thermistorADC, float32s, cortexM4F},
		{motorMap, float32s, cortexM4F},
		{batteryMap, float32s, cortexM4F},
		{doubleIntegrator, float32s, cortexM4F},
	} {
		t.Run(fmt.Sprint(c.sample, " ", c.options.Type), func(t *testing.T) {
			f := c.open(t)
			code := codeOf(t, f, c.options)
			p := code.program
			points := devicePoints(f, p)
			ours := emulate(t, c.processor+" "+warnings, code.source(t), p, points)
			plain := emulate(t, c.processor, plainCode(t, f, p), p, points)
			t.Logf("mean %.0f, worst %d, %d bytes; plain C: mean %.0f, worst %d, %d bytes",
				ours.mean, ours.worst, ours.flash, plain.mean, plain.worst, plain.flash)
			if ours.mean > plain.mean/2 || ours.worst > plain.worst/2 {
				t.Error("that is more than half of plain C")
			}
			for i, word := range ours.outputs { // so both do compute the function
				a, b := float64(math.Float32frombits(word)), float64(math.Float32frombits(plain.outputs[i]))
				allowed := 100 * p.MaxError()
				if p.Type == program.Int32 {
					a, b, allowed = float64(int32(word)), float64(int32(plain.outputs[i])), 2
				}
				if !(math.Abs(a-b) <= allowed) {
					t.Fatalf("call %d gives %v, and in plain C %v", i, a, b)
				}
			}
		})
	}
}

// TestCodeNeedsNoLibrary links and runs the methods that have no plain C beside them.
func TestCodeNeedsNoLibrary(t *testing.T) {
	for _, c := range []struct {
		sample
		options   program.Options
		processor string
		mean      float64 // instructions, at most
	}{
		{thermistor, integers(t, "1", "1e-7"), cortexM0, 100},
		{motorMap, integers(t, "1,0.1", "1e-4"), cortexM0, 100},
		{motorMap, integers(t, "1,0.1", "1e-8"), cortexM0, 400},
		{batteryMap, integers(t, "0.1,0.1,0.001", "1e-7"), cortexM0, 200},
		{threeMasses, float32s, cortexM4F, 8000},
	} {
		t.Run(fmt.Sprint(c.sample, " ", c.options.OutSteps), func(t *testing.T) {
			f := c.open(t)
			code := codeOf(t, f, c.options)
			points := devicePoints(f, code.program)
			m := emulate(t, c.processor+" "+warnings, code.source(t), code.program, points)
			t.Logf("mean %.0f, worst %d, %d bytes; all data %d bytes", m.mean, m.worst, m.flash, code.DataBytes)
			const regionsAsFloats = 4 * (5574*7 + 437*14) // the rows and laws of the three masses, the largest here
			if m.mean > c.mean || code.DataBytes > regionsAsFloats {
				t.Errorf("want a mean of at most %v, and at most %d bytes of data", c.mean, regionsAsFloats)
			}
		})
	}
}
