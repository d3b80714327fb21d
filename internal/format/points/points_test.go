package points

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/hinge-relu/hinge/internal/exact/literal"
	"github.com/hinge-relu/hinge/internal/exact/rat"
)

// readAll reads a file exactly and again in floats, which must be the exact numbers rounded.
func readAll(t *testing.T, inputs int, open func() (Reader, error)) (string, error) {
	t.Helper()
	r, err := open()
	if err != nil {
		return "", err
	}
	var text strings.Builder
	var rounded, floats []float64
	x := make([]rat.Rat, inputs)
	for err = r.Exact(x); err == nil; err = r.Exact(x) {
		text.WriteString(literal.Point(x))
		for _, v := range x {
			rounded = append(rounded, v.Float64())
		}
	}
	r, floatErr := open()
	for batch := make([]float64, 3*inputs+1); floatErr == nil; {
		var n int
		n, floatErr = r.Float(batch)
		floats = append(floats, batch[:n*inputs]...)
	}
	switch {
	case strings.Contains(floatErr.Error(), "too large for float64"):
		return "", floatErr
	case floatErr.Error() != err.Error():
		t.Errorf("exactly: %v; in floats: %v", err, floatErr)
	case !errors.Is(err, io.EOF):
	case !slices.Equal(floats, rounded):
		t.Errorf("floats %v, want %v", floats, rounded)
	default:
		err = nil
	}
	return text.String(), err
}

func readCSV(t *testing.T, text, inputs string) (string, error) {
	t.Helper()
	names := strings.Fields(inputs)
	return readAll(t, len(names), func() (Reader, error) { return NewCSVReader(strings.NewReader(text), names, "", "") })
}

func readNPY(t *testing.T, data []byte, inputs int) (string, error) {
	t.Helper()
	return readAll(t, inputs, func() (Reader, error) { return NewNPYReader(bytes.NewReader(data), int64(len(data)), inputs) })
}

// check takes a want that starts with ! for a part of an error.
func check(t *testing.T, name, got string, err error, want string) {
	t.Helper()
	if part, refused := strings.CutPrefix(want, "!"); refused && (err == nil || !strings.Contains(err.Error(), part)) || !refused && (err != nil || got != want) {
		t.Errorf("%.60q: got %.80s, %v; want %.80s", name, got, err, want)
	}
}

var csvCases = []struct{ inputs, text, want string }{
	{"x", "1\n-2.5\n\n1/3", "(1)(-2.5)(1/3)"},
	{"x", "time\r1\r2\r", "(1)(2)"},
	{"x", "x\n1,5\n2\n", "(1.5)(2)"},
	{"x", "id,X,y\na,1,2\nb,3,4\n", "(1)(3)"},
	{"x", ",x\n0,5\n1,6\n", "(5)(6)"},
	{"a b", "1,2\n3,4\n", "(1, 2)(3, 4)"},
	{"a b", "Title\nb;c;a\n1,5;;2\n3;NaN;4\n", "(2, 1.5)(4, 3)"},
	{"a b", "# b a\n1e0 2e0\n", "(2, 1)"},
	{"a b", "u\tv\n1\t2\n", "(1, 2)"},
	{"x", "", "!no rows"},
	{"x", "1,5\n2,5\n", "!--decimal ,"},
	{"x", "x\nNaN\n1\n", "!line 2"},
	{"x", "x\nabc\n1\n", "!line 2"},
	{"x", "inf\n1\n", "!line 1"},
	{"x", "1\nabc\n", "!line 2"},
	{"x", "0.5\n0x1p2\n", "!line 2"},
	{"x", "0.5\n1e-5001\n", "!limit"},
	{"x", "0.5\n1e400\n", "!too large"},
	{"a b", "1,2\n3\n", "!line 2"},
	{"a b", "1,2\n3,4,5\n", "!line 2"},
	{"a b", "1,2,3\n", `!inputs are ["a" "b"]`},
	{"a b", "a,b,a\n1,2,3\n", "!several columns"},
}

func TestCSV(t *testing.T) {
	for _, c := range csvCases {
		got, err := readCSV(t, c.text, c.inputs)
		check(t, c.text, got, err, c.want)
	}
}

func TestCSVAcrossChunks(t *testing.T) {
	// The padding moves the end of the first chunk through every place in a row.
	const row, rows = "1;2,5;\"some words of no account at all, for a long row\r\nb\"\r\n", 18_000
	for _, padding := range []int{0, 1, 2, 3, 4, 5, 6, 7} {
		const header = "a;b;c\r\n"
		shift := (1<<20 - len(header) + padding) % len(row)
		text := strings.Repeat(" ", shift) + header + strings.Repeat(row, rows) + "1;oops\r\n"
		r, err := NewCSVReader(iotest.HalfReader(strings.NewReader(text)), []string{"a", "b"}, "", "")
		if err != nil {
			t.Fatal(err)
		}
		n, err := r.Float(make([]float64, 4*rows))
		check(t, "line", "", err, fmt.Sprintf("!line %d,", 2*rows+2))
		check(t, "points", fmt.Sprint(n), nil, fmt.Sprint(rows))
	}
	broken := io.MultiReader(strings.NewReader("1\n2"), iotest.ErrReader(io.ErrClosedPipe))
	if _, err := NewCSVReader(broken, []string{"x"}, "", ""); !errors.Is(err, io.ErrClosedPipe) {
		t.Errorf("a failed read gave %v", err)
	}
}

func TestCSVWriter(t *testing.T) {
	var text strings.Builder
	w := NewCSVWriter(&text, []string{"=a", "b,c"})
	err := errors.Join(w.Exact([]rat.Rat{rat.New(1, 3), rat.New(-1, 4)}), w.Float([]float64{0.1, 1e6, 1e-7, math.Copysign(0, -1)}), w.Close())
	check(t, "text", text.String(), err, "'=a,\"b,c\"\n1/3,-0.25\n0.1,1000000\n1e-07,0\n")
	check(t, "overflow", "", w.Float([]float64{0, math.Inf(1)}), "!point 4")
}

func npy(descr, fortran, shape string, data any) []byte {
	dict := fmt.Sprintf("{'shape': %s, 'descr': '%s', 'fortran_order': %s}\n", shape, descr, fortran)
	var order binary.ByteOrder = binary.LittleEndian
	if descr[0] == '>' {
		order = binary.BigEndian
	}
	file, _ := binary.Append(fmt.Appendf([]byte(npyMagic), "\x01\x00%c\x00%s", len(dict), dict), order, data)
	return file
}

var npyCases = []struct {
	inputs int
	data   []byte
	want   string
}{
	{1, npy("<f8", "False", "(2,)", []float64{0.5, -3}), "(0.5)(-3)"},
	{1, npy(">f4", "False", "(1, 1)", []float32{0.1}), "(13421773/134217728)"},
	{1, npy("<f2", "False", "(2,)", []uint16{0xbe00, 1}), "(-1.5)(1/16777216)"},
	{2, npy("|i1", "True", "(3, 2)", []int8{1, 2, 3, -4, -5, -6}), "(1, -4)(2, -5)(3, -6)"},
	{2, npy(">i8", "False", "(1, 2)", []int64{math.MinInt64, 1<<53 + 1}), "(-9223372036854775808, 9007199254740993)"},
	{1, npy("<u8", "False", "(1,)", []uint64{math.MaxUint64}), "(18446744073709551615)"},
	{2, npy("<f8", "False", "(0, 2)", []float64{}), ""},
	{2, npy("<f8", "False", "(2, 2)", []float64{0, 0, 0, math.NaN()}), "!row 2, column 2"},
	{1, npy("<f2", "False", "(1,)", []uint16{0xfc00}), "!-Inf"},
	{2, npy("<f8", "False", "(2,)", []float64{0, 0}), "!(n, 2)"},
	{1, npy("<f8", "False", "(9223372036854775807,)", []float64{0}), "!cut short"},
	{1, npy("<f8", "False", "(1,)", []float64{0, 1}), "!8 bytes follow"},
	{1, npy("<c8", "False", "(1,)", []float64{0}), "!dtype"},
	{1, []byte(npyMagic + "\x02\x00\xff\xff\xff\xff{}"), "!header"},
	{1, []byte("1,2\n"), "!not a readable"},
}

func TestNPY(t *testing.T) {
	for _, c := range npyCases {
		got, err := readNPY(t, c.data, c.inputs)
		check(t, string(c.data), got, err, c.want)
	}
}

// writeNPY writes n points (i, -i), the first of them exactly, and returns the path.
func writeNPY(t *testing.T, n int) string {
	path := filepath.Join(t.TempDir(), "y.npy")
	file, err := os.Create(path)
	if err != nil {
		t.Fatal(err)
	}
	var batch []float64
	for i := 1; i < n; i++ {
		batch = append(batch, float64(i), float64(-i))
	}
	w := NewNPYWriter(file, 2)
	if err := errors.Join(w.Exact(make([]rat.Rat, 2)), w.Float(batch), w.Close(), file.Close()); err != nil {
		t.Fatal(err)
	}
	check(t, "overflow", "", w.Exact([]rat.Rat{rat.Pow2(1024)}), fmt.Sprintf("!point %d ", n+1))
	return path
}

func TestNPYAcrossBlocks(t *testing.T) {
	const n = 10_000
	var want strings.Builder
	columns := make([]int32, 2*n)
	for i := range int32(n) {
		fmt.Fprintf(&want, "(%d, %d)", i, -i)
		columns[i], columns[n+i] = i, -i
	}
	written, err := os.ReadFile(writeNPY(t, n))
	if err != nil {
		t.Fatal(err)
	}
	for _, data := range [][]byte{written, npy("<i4", "True", "(10000, 2)", columns)} {
		got, err := readNPY(t, data, 2)
		check(t, string(data), got, err, want.String())
	}
}

func FuzzCSV(f *testing.F) {
	for _, c := range csvCases {
		f.Add(c.text, c.inputs)
	}
	f.Fuzz(func(t *testing.T, text, inputs string) { _, _ = readCSV(t, text, inputs) })
}

func FuzzNPY(f *testing.F) {
	for _, c := range npyCases {
		f.Add(c.data, uint8(c.inputs))
	}
	f.Fuzz(func(t *testing.T, data []byte, inputs uint8) { _, _ = readNPY(t, data, int(inputs)) })
}

// BenchmarkFloat reads a million points of two inputs.
func BenchmarkFloat(b *testing.B) {
	text := strings.Repeat("1234.567,-0.7654321\n", 1e6)
	data := npy("<f8", "False", "(1000000, 2)", make([]float64, 2e6))
	for i, open := range []func() (Reader, error){
		func() (Reader, error) { return NewCSVReader(strings.NewReader(text), []string{"a", "b"}, "", "") },
		func() (Reader, error) { return NewNPYReader(bytes.NewReader(data), int64(len(data)), 2) },
	} {
		b.Run([]string{"csv", "npy"}[i], func(b *testing.B) {
			for batch := make([]float64, 4096); b.Loop(); {
				r, err := open()
				for err == nil {
					_, err = r.Float(batch)
				}
				if !errors.Is(err, io.EOF) {
					b.Fatal(err)
				}
			}
		})
	}
}
