package source

import (
	"fmt"
	"io/fs"
	"os"
	"strconv"
	"strings"

	"github.com/hinge-relu/hinge/internal/exact/literal"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/fault"
	"github.com/hinge-relu/hinge/internal/format"
	"github.com/hinge-relu/hinge/internal/function"
	"github.com/hinge-relu/hinge/internal/function/network"
	"github.com/hinge-relu/hinge/internal/phrase"
	"github.com/hinge-relu/hinge/internal/syspath"
)

// read picks the reader by extension.
func (o *opener) read(spec Spec, r *request) (s *Source, err error) {
	s = &Source{Path: spec.Path, Formula: spec.Formula}
	if spec.Path == "" {
		err = o.formula(s, strings.TrimPrefix(spec.Formula, "\ufeff"), "")
	} else {
		err = o.readFile(s, spec, r)
	}
	if err == nil {
		err = s.rename(r)
	}
	if err != nil {
		return nil, named(spec, err)
	}
	return s, nil
}

func (o *opener) readFile(s *Source, spec Spec, r *request) error {
	if spec.Reader == nil {
		s.Files = []string{spec.Path}
	} else {
		s.Files = FilesBehind(spec.Reader)
	}
	if isTable(spec) {
		return s.readTable(o.ctx, spec, r)
	}
	data, err := spec.contents.bytes()
	if err != nil {
		return err
	}
	f, _ := format.Lookup(FormatExtension(spec.Path))
	switch {
	case f.Extension == format.Formula:
		return o.formula(s, decode(data), spec.Path)
	case f.Read == nil:
		return fault.Inputf("hinge writes this format but does not read it; use the .json or .onnx of the same network")
	}
	in := format.Input{Context: o.ctx, Data: data, Text: func() string { return decode(data) }}
	if in.Tolerance, err = dataTolerance(r.Flags["data-tol"]); err != nil {
		return err
	}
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
	s.setContents(contents, r, in.Tolerance)
	return nil
}

// dataTolerance reads the last value of --data-tol, if there is one.
func dataTolerance(values []string) (*rat.Rat, error) {
	if len(values) == 0 {
		return nil, nil
	}
	text := values[len(values)-1]
	tolerance, err := Number(text)
	if err != nil || tolerance.Sign() < 0 {
		return nil, fault.Inputf("--data-tol is %q, but must be a number that is at least 0", text)
	}
	return &tolerance, nil
}

func (s *Source) setContents(c *format.Contents, r *request, tolerance *rat.Rat) {
	s.Func = c.Func
	s.Summary = summary(c)
	s.record(c.RecordedDomain)
	s.scaling = c.Scales && r.Flags["scaling"] == nil
	for _, warning := range c.Warnings {
		s.Warnings = append(s.Warnings, s.Path+": "+warning)
	}
	body, regions := s.Body.(function.Regions)
	if regions && r.one("data-tol") != "" {
		body.Tolerance = tolerance
		s.Func = s.With(body)
	}
}

func summary(c *format.Contents) string {
	switch {
	case c.Func.HasRegions():
		return phrase.Plural(len(c.Func.Regions()), "region")
	case c.Func.Smooth():
		return "a network that is not piecewise linear"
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

// Number reads a number as people type it in a flag.
func Number(text string) (rat.Rat, error) {
	x, err := literal.Parse(strings.ReplaceAll(strings.TrimSpace(text), "\u2212", "-"))
	if err != nil {
		return x, fault.Inputf("%q: %w", text, err)
	}
	return x, nil
}
