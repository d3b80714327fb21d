// Package format is the table of the file formats for functions: for each extension, its reader and its writer.
// The formats themselves are the packages below this one.
package format

import (
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hinge-relu/hinge/internal/fault"
	"github.com/hinge-relu/hinge/internal/format/csource"
	"github.com/hinge-relu/hinge/internal/format/onnx"
	"github.com/hinge-relu/hinge/internal/function/network"
)

// Extensions that other packages treat specially.
const (
	Formula = ".pwl" // its reader needs the files that it uses, so package source drives it
	C       = ".c"
	Header  = ".h"
	LP      = ".lp"
	SMT     = ".smt2"
	TeX     = ".tex"
)

// Weights says how a written file holds the weights of a network.
type Weights int

// The ways to hold weights.
const (
	Exact   Weights = iota // as fractions
	Floats                 // rounded to the dtype, in a file that is run in floats
	Decimal                // rounded, in a file that is not run
	Shown                  // exact, in a document for a person
	Absent                 // not at all
)

// Format is one kind of file.
type Format struct {
	Extension string
	Read      func(Input) (*Contents, error)                         // nil if hinge does not read it
	Write     func(io.Writer, Output) (warnings []string, err error) // nil if hinge writes no network in it
	Weights   Weights

	// Multiplications counts those of one call. It is nil unless the format is source code.
	Multiplications func(*network.Stored) int
	// SparseSaves reports whether the sparse layout is much smaller and quicker. It is nil unless the format has one.
	SparseSaves func(*network.Stored) bool
}

// formats lists every format but tables, which may have any other extension.
var formats = []Format{
	{Extension: ".onnx", Read: readONNX, Write: writeONNX, Weights: Floats, SparseSaves: onnx.SparseSaves},
	{Extension: ".json", Read: readJSON, Write: writeJSON},
	{Extension: ".nnet", Read: readNNet, Write: writeNNet, Weights: Floats},
	{Extension: ".safetensors", Read: readSafetensors, Write: writeSafetensors, Weights: Floats},
	{Extension: Formula, Write: writeFormula},
	{Extension: C, Read: readMPT3C, Write: writeC, Weights: Floats, Multiplications: csource.Multiplications},
	{Extension: LP, Write: writeLP, Weights: Decimal},
	{Extension: SMT, Write: writeSMT},
	{Extension: TeX, Write: writeTeX, Weights: Shown},
	{Extension: Header, Read: readMPT3C, Write: writeHeader, Weights: Absent},
	{Extension: ".m", Read: readMPT3Script},
	{Extension: ".py", Read: readMPT3Script},
	{Extension: ".vnnlib", Read: refuseVNNLIB},
}

// Lookup returns the format of an extension in lower case, or false if it stands for a table.
func Lookup(extension string) (Format, bool) {
	i := slices.IndexFunc(formats, func(f Format) bool { return f.Extension == extension })
	if i < 0 {
		return Format{}, false
	}
	return formats[i], true
}

// ForWriting returns the format in which a network is written to a path.
func ForWriting(path string) (Format, error) {
	f, _ := Lookup(strings.ToLower(filepath.Ext(path)))
	if f.Write != nil {
		return f, nil
	}
	var known []string
	for _, f := range formats {
		if f.Write != nil {
			known = append(known, f.Extension)
		}
	}
	last := len(known) - 1
	return f, fault.Inputf("%s: the extension says how to write a network, and must be %s or %s",
		path, strings.Join(known[:last], ", "), known[last])
}
