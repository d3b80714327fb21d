package source

import (
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/hinge-relu/hinge/internal/exact/literal"
	"github.com/hinge-relu/hinge/internal/exact/polytope"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/fault"
	"github.com/hinge-relu/hinge/internal/format"
	"github.com/hinge-relu/hinge/internal/format/table"
	"github.com/hinge-relu/hinge/internal/function"
	"github.com/hinge-relu/hinge/internal/function/network"
	"github.com/hinge-relu/hinge/internal/function/splineops"
	"github.com/hinge-relu/hinge/internal/phrase"
	"github.com/hinge-relu/hinge/internal/syspath"
)

func decoder() transform.Transformer { return unicode.BOMOverride(unicode.UTF8.NewDecoder()) }

// Text returns a reader of the text in r, which is UTF-8 unless a byte-order mark says otherwise.
func Text(r io.Reader) io.Reader { return transform.NewReader(r, decoder()) }

func decode(data []byte) string {
	text, _, _ := transform.Bytes(decoder(), data) // the decoders replace what they cannot read, and never fail
	return string(text)
}

// Extension returns the extension of a path in lower case.
func Extension(path string) string { return strings.ToLower(filepath.Ext(path)) }

// read picks the reader by extension.
func (o *opener) read(spec Spec, r *request) (s *Source, err error) {
	s = &Source{Path: spec.Path, Formula: spec.Formula}
	if spec.Path == "" {
		err = o.formula(s, strings.TrimPrefix(spec.Formula, "\ufeff"), "")
	} else {
		err = o.readFile(s, spec, r)
	}
	if err != nil {
		return nil, named(spec, err)
	}
	return s, nil
}

func (o *opener) readFile(s *Source, spec Spec, r *request) error {
	data := spec.data
	if spec.Reader == nil {
		s.Files = []string{spec.Path}
	} else {
		s.Files = FilesBehind(spec.Reader)
	}
	if isTable(spec) {
		return s.readTable(data, Extension(spec.Path), r)
	}
	f, _ := format.Lookup(Extension(spec.Path))
	switch {
	case f.Extension == format.Formula:
		return o.formula(s, decode(data), spec.Path)
	case f.Read == nil:
		return fault.Inputf("hinge writes this format but does not read it; use the .json or .onnx of the same network")
	}
	in := format.Input{Context: o.ctx, Data: data, Text: func() string { return decode(data) }}
	in.ApplyScaling = func() (bool, error) {
		scaling, err := r.choice("scaling", "apply", "ignore")
		return scaling == "apply", err
	}
	if root, err := os.OpenRoot(syspath.Dir(spec.Path)); err == nil { // a file that names no others needs no folder
		defer root.Close() //nolint:errcheck // only read
		in.Folder = recorder{root.FS(), spec.Path, s}
	}
	contents, err := f.Read(in)
	if err != nil {
		return err
	}
	return s.setContents(contents, r)
}

// isTable reports whether a source is a file whose extension names no other format.
func isTable(spec Spec) bool {
	_, other := format.Lookup(Extension(spec.Path))
	return spec.Path != "" && !other
}

func (s *Source) setContents(c *format.Contents, r *request) error {
	s.Func = c.Func
	s.Summary = summary(c)
	s.record(c.RecordedDomain)
	s.scaling = c.Scales && r.Flags["scaling"] == nil
	for _, warning := range c.Warnings {
		s.Warnings = append(s.Warnings, s.Path+": "+warning)
	}
	body, regions := s.Body.(function.Regions)
	if !regions {
		return nil
	}
	if text := r.one("data-tol"); text != "" {
		tolerance, err := Number(text)
		if err != nil || tolerance.Sign() < 0 {
			return fault.Inputf("--data-tol is %q, but must be a number that is at least 0", text)
		}
		body.Tolerance = &tolerance
		s.Func = s.With(body)
	}
	return nil
}

func summary(c *format.Contents) string {
	switch {
	case c.Func.HasRegions():
		return phrase.Plural(len(c.Func.Regions()), "region")
	case c.Bare == nil:
		units := phrase.Plural(len(c.Func.Expression().Gates), "two-way unit")
		return fmt.Sprintf("a network of %s that is not a plain ReLU chain", units)
	case c.Func.Network() == nil:
		return NetworkSummary(c.Bare) + ", with the clamping and scaling of its header"
	}
	return NetworkSummary(c.Bare)
}

// NetworkSummary says what kind of network n is.
func NetworkSummary(n *network.Network) string {
	text := "a network with " + Size(n.Widths())
	if n.Skip != nil {
		text += " and a skip connection"
	}
	return text
}

// Size describes hidden layers of the given widths.
func Size(widths []int) string {
	if len(widths) == 0 {
		return "no hidden layer and no neurons"
	}
	texts, total := make([]string, len(widths)), 0
	for i, w := range widths {
		texts[i], total = strconv.Itoa(w), total+w
	}
	text := fmt.Sprintf("%s in %s", phrase.Plural(total, "neuron"), phrase.Plural(len(widths), "hidden layer"))
	if len(widths) > 1 {
		text += " (" + phrase.List(texts) + ")"
	}
	return text
}

// recorder notes the files that a model reads beside itself.
type recorder struct {
	fs.FS
	model string
	s     *Source
}

func (r recorder) Open(name string) (fs.File, error) {
	r.s.Files = append(r.s.Files, syspath.Beside(r.model, name))
	return r.FS.Open(name)
}

func (r *request) tableOptions(workbook bool) (o table.Options, err error) {
	o = table.Options{X: r.all("x"), Y: r.all("y"), Decimal: r.one("decimal"), Duplicates: r.one("duplicates")}
	if workbook {
		o.Sheet = r.one("sheet")
	} else {
		o.Delimiter = r.one("delimiter")
	}
	if text := r.one("header-row"); text != "" {
		if o.HeaderRow, err = HeaderRow(text); err != nil {
			return o, err
		}
	}
	for _, flag := range []struct {
		name  string
		value *bool
	}{{"grid", &o.Grid}, {"slopes", &o.Slopes}} {
		text, err := r.choice(flag.name, "false", "true")
		if *flag.value = text == "true"; err != nil {
			return o, err
		}
	}
	return o, nil
}

func (s *Source) readTable(data []byte, ext string, r *request) error {
	workbook := ext == ".xlsx" || ext == ".xlsm"
	options, err := r.tableOptions(workbook)
	if err != nil {
		return err
	}
	outside, err := r.choice("outside", "extend", "hold")
	if err != nil {
		return err
	}
	var t *table.Table
	if workbook {
		t, err = table.ReadXLSX(data, options)
	} else {
		text := decode(data)
		if t, err = table.Read(text, options); err != nil && !slices.Contains([]string{".csv", ".tsv", ".txt"}, ext) {
			if head := strings.TrimSpace(text[:min(len(text), 4096)]); strings.Contains(head, "\x00") || strings.HasPrefix(head, "{") {
				return fault.Inputf("this is not a table in text, and other formats are known by their extension: " +
					"save a table as .csv or .xlsx, regions as .json, and a network as .onnx, .nnet, .safetensors or .json")
			}
		}
	}
	if err != nil {
		return err
	}
	s.Func = function.New(t.Inputs, t.Outputs, tableBody(t, outside == "hold"))
	s.Domain, s.Extends, s.Holds, s.own, s.Notes = polytope.FromBox(t.Domain), true, outside == "hold", true, t.Notes
	if t.Grid != nil {
		if r.Flags["outside"] != nil && !s.Holds {
			r.misfits["outside"] = fault.Inputf("--outside extend does not apply to a grid, which always holds")
		}
		sizes := make([]string, len(t.Grid.Axes))
		for k, axis := range t.Grid.Axes {
			sizes[k] = strconv.Itoa(len(axis))
		}
		s.Summary, s.Holds = "a grid of "+strings.Join(sizes, " x ")+" nodes", true
		return nil
	}
	s.Summary = fmt.Sprintf("a table of %s, with %d distinct x and %s", phrase.Plural(t.Rows, "row"), t.Points, phrase.Plural(len(splineops.Knots(t.Splines)), "knot"))
	return nil
}

func tableBody(t *table.Table, hold bool) function.Body {
	if t.Grid != nil {
		return function.Grid{Grid: t.Grid}
	}
	splines := slices.Clone(t.Splines)
	for o := 0; hold && o < len(splines); o++ {
		splines[o] = splineops.Hold(splines[o], t.Domain[0])
	}
	return function.Splines(splines)
}

// Number reads a number as people type it in a flag.
func Number(text string) (rat.Rat, error) {
	x, err := literal.Parse(strings.ReplaceAll(strings.TrimSpace(text), "\u2212", "-"))
	if err != nil {
		return x, fault.Inputf("%q: %w", text, err)
	}
	return x, nil
}
