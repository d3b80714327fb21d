package exactjson

import (
	"bufio"
	"encoding/json"
	"io"
	"strconv"

	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/polytope"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/function/network"
	"github.com/hinge-relu/hinge/internal/function/partition"
)

// WriteNetwork writes n, with a line for each unit's weights. A hint that is
// not empty goes under the key "compiled_with".
func WriteNetwork(w io.Writer, n *network.Network, hint string) error {
	e := newEncoder(w, "network", n.Inputs, n.Outputs)
	if hint != "" {
		e.text(",\n \"compiled_with\": ")
		e.string(hint)
	}
	if len(n.Domain.Rows) > 0 {
		e.text(",\n \"domain\": {")
		e.shape(n.Domain, len(n.Inputs))
		e.text("}")
	}
	e.text(",\n \"layers\": ")
	e.list(len(n.Layers), func(l int) {
		layer := n.Layers[l]
		e.text("\n  {\"weights\": ")
		e.weights(layer)
		e.text(",\n   \"bias\": ")
		e.list(len(layer), func(i int) {
			if i%8 == 0 && len(layer) > 8 {
				e.text("\n    ")
			}
			e.number(layer[i].Const)
		})
		e.text("}")
	})
	if n.Skip != nil {
		e.text(",\n \"skip\": ")
		e.weights(n.Skip)
	}
	e.text("}\n")
	return e.w.Flush()
}

// RegionsWriter writes regions as they are found, one to a line.
type RegionsWriter struct {
	e      *encoder
	inputs int
	lead   string // what precedes the next region
}

// NewRegionsWriter starts a file of regions. It is complete after Close.
func NewRegionsWriter(w io.Writer, inputs, outputs []string) *RegionsWriter {
	e := newEncoder(w, "regions", inputs, outputs)
	e.text(",\n \"regions\": [")
	return &RegionsWriter{e, len(inputs), "\n  {"}
}

// Add writes one region.
func (rw *RegionsWriter) Add(r partition.Region) error {
	e := rw.e
	e.text(rw.lead)
	rw.lead = ",\n  {"
	e.shape(r.Shape, rw.inputs)
	e.text(`, "F": `)
	e.list(len(r.Laws), func(i int) { e.row(r.Laws[i], rw.inputs) })
	e.text(`, "g": `)
	e.constants(r.Laws)
	e.text("}")
	return e.err
}

// Close ends the list and flushes it. It leaves the underlying writer open.
func (rw *RegionsWriter) Close() error {
	rw.e.text("\n ]}\n")
	return rw.e.w.Flush()
}

// encoder keeps the error of its last write, which bufio repeats from the first on.
type encoder struct {
	w   *bufio.Writer
	err error
}

func newEncoder(w io.Writer, kind string, inputs, outputs []string) *encoder {
	e := &encoder{w: bufio.NewWriterSize(w, 1<<16)}
	e.text(`{"hinge": "` + kind + `", "version": ` + strconv.Itoa(version) + ",\n \"inputs\": ")
	e.list(len(inputs), func(i int) { e.string(inputs[i]) })
	e.text(",\n \"outputs\": ")
	e.list(len(outputs), func(i int) { e.string(outputs[i]) })
	return e
}

func (e *encoder) text(s string)  { _, e.err = e.w.WriteString(s) }
func (e *encoder) bytes(b []byte) { _, e.err = e.w.Write(b) }

func (e *encoder) string(s string) {
	quoted, _ := json.Marshal(s) // every string has an encoding
	e.bytes(quoted)
}

func (e *encoder) number(x rat.Rat) {
	e.bytes(append(x.Append(append(e.w.AvailableBuffer(), '"')), '"'))
}

func (e *encoder) list(n int, item func(int)) {
	e.text("[")
	for i := 0; i < n && e.err == nil; i++ {
		if i > 0 {
			e.text(", ")
		}
		item(i)
	}
	e.text("]")
}

func (e *encoder) weights(layer network.Layer) {
	e.text("[")
	comma := ""
	for unit, f := range layer {
		for k, t := range f.Terms {
			if e.text(comma); k%8 == 0 {
				e.text("\n   ")
			}
			b := strconv.AppendInt(append(e.w.AvailableBuffer(), " ["...), int64(unit), 10)
			e.bytes(append(strconv.AppendInt(append(b, ", "...), int64(t.Var), 10), ", "...))
			e.number(t.Coef)
			e.text("]")
			comma = ","
		}
	}
	e.text("]")
}

func (e *encoder) row(f linear.Form, dim int) {
	e.list(dim, func(v int) { e.number(f.Coef(v)) })
}

func (e *encoder) constants(forms []linear.Form) {
	e.list(len(forms), func(i int) { e.number(forms[i].Const) })
}

func (e *encoder) shape(p polytope.Polyhedron, dim int) {
	e.text(`"A": `)
	e.list(len(p.Rows), func(i int) { e.row(p.Rows[i].Neg(), dim) })
	e.text(`, "b": `)
	e.constants(p.Rows)
}
