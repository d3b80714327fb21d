package exactjson

import (
	"bufio"
	"encoding/json"
	"io"
	"strconv"

	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/function/network"
	"github.com/hinge-relu/hinge/internal/function/partition"
)

// WriteNetwork writes n, with a line for each unit's weights. A hint that is
// not empty goes under the key "compiled_with".
func WriteNetwork(w io.Writer, n *network.Network, hint string) error {
	e := NewEncoder(w)
	e.Open("network", n.Inputs, n.Outputs)
	if hint != "" {
		e.Text(",\n \"compiled_with\": ")
		e.string(hint)
	}
	e.Domain(n.Domain.Rows, len(n.Inputs))
	e.Text(",\n ")
	e.Layers(n)
	e.Text("}\n")
	return e.Flush()
}

// Layers writes the keys "layers" and "skip" of a network.
func (e *Encoder) Layers(n *network.Network) {
	e.Text(`"layers": `)
	e.List(len(n.Layers), func(l int) {
		layer := n.Layers[l]
		e.Text("\n  {\"weights\": ")
		e.weights(layer)
		e.Text(",\n   \"bias\": ")
		e.List(len(layer), func(i int) {
			if i%8 == 0 && len(layer) > 8 {
				e.Text("\n    ")
			}
			e.Number(layer[i].Const)
		})
		e.Text("}")
	})
	if n.Skip != nil {
		e.Text(",\n \"skip\": ")
		e.weights(n.Skip)
	}
}

// RegionsWriter writes regions as they are found, one to a line.
type RegionsWriter struct {
	e      *Encoder
	inputs int
	lead   string // what precedes the next region
}

// NewRegionsWriter starts a file of regions. It is complete after Close.
func NewRegionsWriter(w io.Writer, inputs, outputs []string) *RegionsWriter {
	e := NewEncoder(w)
	e.Open("regions", inputs, outputs)
	e.Text(",\n \"regions\": [")
	return &RegionsWriter{e, len(inputs), "\n  "}
}

// Add writes one region.
func (rw *RegionsWriter) Add(r partition.Region) error {
	e := rw.e
	e.Text(rw.lead)
	rw.lead = ",\n  "
	e.Region(r.Shape.Rows, r.Laws, rw.inputs)
	return e.err
}

// Region writes the object of a region that has the laws where every row is at least 0.
func (e *Encoder) Region(rows, laws []linear.Form, inputs int) {
	e.Text("{")
	e.shape(rows, inputs)
	e.Text(`, "F": `)
	e.List(len(laws), func(i int) { e.row(laws[i], inputs) })
	e.Text(`, "g": `)
	e.constants(laws)
	e.Text("}")
}

// Close ends the list and flushes it. It leaves the underlying writer open.
func (rw *RegionsWriter) Close() error {
	rw.e.Text("\n ]}\n")
	return rw.e.Flush()
}

// Encoder writes the parts of the formats, also for files that hold a network or regions among other things.
type Encoder struct {
	w      *bufio.Writer
	err    error // of the last write; bufio repeats the first error from then on
	digits digitWriter
}

// NewEncoder returns an encoder whose output is complete after Flush.
func NewEncoder(w io.Writer) *Encoder { return &Encoder{w: bufio.NewWriterSize(w, 1<<16)} }

// Flush writes what is buffered, and returns the first error of any write.
func (e *Encoder) Flush() error { return e.w.Flush() }

// Open starts the object of a network or of regions, up to and including its names.
func (e *Encoder) Open(kind string, inputs, outputs []string) {
	e.Text(`{"hinge": "` + kind + `", "version": ` + strconv.Itoa(version) + ",\n ")
	e.Names(inputs, outputs)
}

// Names writes the keys "inputs" and "outputs".
func (e *Encoder) Names(inputs, outputs []string) {
	e.Text(`"inputs": `)
	e.List(len(inputs), func(i int) { e.string(inputs[i]) })
	e.Text(",\n \"outputs\": ")
	e.List(len(outputs), func(i int) { e.string(outputs[i]) })
}

// Domain writes a comma and the key "domain", unless there are no rows.
func (e *Encoder) Domain(rows []linear.Form, inputs int) {
	if len(rows) > 0 {
		e.Text(",\n \"domain\": {")
		e.shape(rows, inputs)
		e.Text("}")
	}
}

// Text writes s as it is.
func (e *Encoder) Text(s string) { _, e.err = e.w.WriteString(s) }

func (e *Encoder) bytes(b []byte) { _, e.err = e.w.Write(b) }

// Int writes n as a JSON number.
func (e *Encoder) Int(n int) { e.bytes(strconv.AppendInt(e.w.AvailableBuffer(), int64(n), 10)) }

func (e *Encoder) string(s string) {
	quoted, _ := json.Marshal(s) // every string has an encoding
	e.bytes(quoted)
}

// Number writes x as a string.
func (e *Encoder) Number(x rat.Rat) {
	e.bytes(append(e.digits.append(append(e.w.AvailableBuffer(), '"'), x), '"'))
}

// List writes a list of n items.
func (e *Encoder) List(n int, item func(int)) {
	e.Text("[")
	for i := 0; i < n && e.err == nil; i++ {
		if i > 0 {
			e.Text(", ")
		}
		item(i)
	}
	e.Text("]")
}

func (e *Encoder) weights(layer network.Layer) {
	e.Text("[")
	comma := ""
	for unit, f := range layer {
		for k, t := range f.Terms {
			if e.Text(comma); k%8 == 0 {
				e.Text("\n   ")
			}
			b := strconv.AppendInt(append(e.w.AvailableBuffer(), " ["...), int64(unit), 10)
			e.bytes(append(strconv.AppendInt(append(b, ", "...), int64(t.Var), 10), ", "...))
			e.Number(t.Coef)
			e.Text("]")
			comma = ","
		}
	}
	e.Text("]")
}

func (e *Encoder) row(f linear.Form, dim int) {
	e.List(dim, func(v int) { e.Number(f.Coef(v)) })
}

func (e *Encoder) constants(forms []linear.Form) {
	e.List(len(forms), func(i int) { e.Number(forms[i].Const) })
}

func (e *Encoder) shape(rows []linear.Form, dim int) {
	e.Text(`"A": `)
	e.List(len(rows), func(i int) {
		e.List(dim, func(v int) { e.Number(rows[i].Coef(v).Neg()) })
	})
	e.Text(`, "b": `)
	e.constants(rows)
}
