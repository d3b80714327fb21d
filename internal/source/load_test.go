package source

import (
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/fault"
	"github.com/hinge-relu/hinge/internal/testfiles"
)

func save(t *testing.T, name string, data []byte) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, data, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func gzipped(data []byte) []byte {
	var zipped bytes.Buffer
	w := gzip.NewWriter(&zipped)
	_, _ = w.Write(data) // a buffer takes everything
	_ = w.Close()
	return zipped.Bytes()
}

// valueAt returns the domain of a source and its outputs where every input is 1/2, or else the error.
func valueAt(t *testing.T, spec Spec) string {
	s, err := Open(t.Context(), spec)
	if err != nil {
		return err.Error()
	}
	x := make([]rat.Rat, len(s.Inputs))
	for k := range x {
		x[k] = rat.New(1, 2)
	}
	y, err := s.Eval(x)
	if err != nil {
		t.Fatal(err)
	}
	return fmt.Sprint(s.DomainText(), ": ", y)
}

func TestGzippedIsTheSame(t *testing.T) {
	for _, name := range []string{"brackets.csv", "tariff.pwl", "network.json", "controller.json", "mpt3_export.m"} {
		plain := filepath.Join(testfiles.Root(), "examples", name)
		data, err := os.ReadFile(plain)
		if err != nil {
			t.Fatal(err)
		}
		want := valueAt(t, Spec{Path: plain})
		if got := valueAt(t, Spec{Path: save(t, name+".GZ", gzipped(data))}); got != want {
			t.Errorf("%s: got %s, want %s", name, got, want)
		}
	}
	box := save(t, "box.vnnlib.gz", gzipped([]byte("(declare-const X_0 Real) (assert (<= X_0 3))")))
	if got := valueAt(t, Spec{Formula: "2x", Flags: Flags{"domain": {box}}}); got != "x in (-inf, 3]: [1]" {
		t.Errorf("with a gzipped property: got %s", got)
	}
}

func TestDamagedGzipIsRefused(t *testing.T) {
	table := []byte("0,0\n1,1\n2,5\n")
	whole := gzipped(table)
	for _, data := range [][]byte{nil, table, whole[:len(whole)-4], whole[:len(whole)/2]} {
		if got := valueAt(t, Spec{Path: save(t, "t.csv.gz", data)}); !strings.Contains(got, "not a whole gzip file") {
			t.Errorf("%q: got %s", data, got)
		}
	}
}

func TestLongStreamIsReadWhole(t *testing.T) {
	t.Setenv("TMPDIR", t.TempDir())
	want := bytes.Repeat([]byte("0123456"), smallBytes/7+9)
	c, err := openContents("-", bytes.NewReader(want))
	if err != nil {
		t.Fatal(err)
	}
	if got, err := c.bytes(); err != nil || !bytes.Equal(got, want) {
		t.Errorf("got %d of %d bytes, and %v", len(got), len(want), err)
	}
	c.release()
	if left, _ := os.ReadDir(os.TempDir()); len(left) > 0 {
		t.Errorf("left behind: %v", left)
	}
}

func TestTooLargeIsNotRead(t *testing.T) {
	unreadable := &contents{stored: io.NewSectionReader(nil, 0, fault.MaxFileBytes)}
	err := unreadable.measure()
	if err == nil || !strings.Contains(err.Error(), "2 GiB") {
		t.Errorf("got %v", err)
	}
}

func npy(shape, fortran string, items ...float64) []byte {
	header := fmt.Sprintf("{'descr': '<f8', 'fortran_order': %s, 'shape': (%s), }\n", fortran, shape)
	data := fmt.Appendf(nil, "\x93NUMPY\x01\x00%c\x00%s", len(header), header)
	for _, item := range items {
		data = binary.LittleEndian.AppendUint64(data, math.Float64bits(item))
	}
	return data
}

func TestArrays(t *testing.T) {
	nan := math.NaN()
	threeColumns := npy("2, 3", "False", 0, nan, 1, 2, 4, 9)
	for _, c := range []struct {
		data  []byte
		flags Flags
		want  string
	}{
		{npy("3, 2", "False", 2, 0, 0, 1, 1, 4), nil, "x in [0, 2]: [5/2]"},
		{npy("3, 2", "True", 2, 0, 1, 0, 1, 4), nil, "x in [0, 2]: [5/2]"},
		{npy("2, 2", "False", 0, 0.1, 1, 0.1), nil, "[3602879701896397/36028797018963968]"},
		{npy("3, 3", "False", nan, 0, 1, 0, 1, 2, 1, 3, 8), Flags{"grid": {"true"}}, "x2 in [0, 1]: [9/2]"},
		{threeColumns, Flags{"y": {"3"}}, "x in [0, 2]: [3]"},
		{threeColumns, Flags{"y": {"2"}}, "row 1, column 2 (index [0, 1]): NaN is not a finite number"},
		{threeColumns, Flags{"y": {"v"}}, "have no names"},
		{threeColumns, Flags{"y": {"3"}, "decimal": {","}}, "--decimal does not apply"},
		{threeColumns, nil, "transpose"},
		{threeColumns[:len(threeColumns)-1], nil, "cut short"},
		{npy("2,", "False", 1, 2), nil, "shape (2)"},
		{npy("0, 2", "False"), nil, "0 x 2"},
	} {
		if got := valueAt(t, Spec{Path: save(t, "t.npy", c.data), Flags: c.flags}); !strings.Contains(got, c.want) {
			t.Errorf("got %s, want %s", got, c.want)
		}
	}
}
