package source

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/literal"
	"github.com/hinge-relu/hinge/internal/exact/polytope"
	"github.com/hinge-relu/hinge/internal/fault"
	"github.com/hinge-relu/hinge/internal/format"
	"github.com/hinge-relu/hinge/internal/format/points"
	"github.com/hinge-relu/hinge/internal/format/table"
	"github.com/hinge-relu/hinge/internal/function"
	"github.com/hinge-relu/hinge/internal/function/splineops"
	"github.com/hinge-relu/hinge/internal/phrase"
)

// maxExtendedNodes bounds a grid that is extended. Each node becomes a formula of about ten expression nodes.
const maxExtendedNodes = fault.MaxNodes / 10

// isTable reports whether a source is a file whose extension names no other format.
func isTable(spec Spec) bool {
	_, other := format.Lookup(FormatExtension(spec.Path))
	return spec.Path != "" && !other
}

func isWorkbook(extension string) bool  { return extension == ".xlsx" || extension == ".xlsm" }
func isTextTable(extension string) bool { return !isWorkbook(extension) && extension != ".npy" }

// tableOptions uses those flags that fit a table with the given extension.
func (r *request) tableOptions(extension string) (o table.Options, err error) {
	o = table.Options{X: r.all("x"), Y: r.all("y"), Duplicates: r.one("duplicates")}
	if o.Grid, err = r.switchedOn("grid"); err != nil {
		return o, err
	}
	if o.Scattered, err = r.switchedOn("scattered"); err != nil {
		return o, err
	}
	if o.Slopes, err = r.switchedOn("slopes"); err != nil {
		return o, err
	}
	switch {
	case isWorkbook(extension):
		o.Sheet = r.one("sheet")
	case isTextTable(extension):
		o.Delimiter = r.one("delimiter")
	default:
		return o, nil
	}
	o.Decimal = r.one("decimal")
	if text := r.one("header-row"); text != "" {
		o.HeaderRow, err = HeaderRow(text)
	}
	return o, err
}

func parseTable(spec Spec, r *request) (*table.Table, error) {
	extension := FormatExtension(spec.Path)
	options, err := r.tableOptions(extension)
	if err != nil {
		return nil, err
	}
	if isTextTable(extension) && spec.contents.size > smallBytes {
		return table.ReadLarge(func() (io.Reader, error) {
			stored, err := spec.contents.open()
			return Text(stored), err
		}, options)
	}
	data, err := spec.contents.bytes()
	switch {
	case err != nil:
		return nil, err
	case isWorkbook(extension):
		return table.ReadXLSX(data, options)
	case !isTextTable(extension):
		array, err := points.NewArray(data)
		if err != nil {
			return nil, err
		}
		return table.ReadArray(array, options)
	}
	text := decode(data)
	t, err := table.Read(text, options)
	if err == nil || slices.Contains([]string{".csv", ".tsv", ".txt"}, extension) {
		return t, err
	}
	head := strings.TrimSpace(text[:min(len(text), 4096)])
	if strings.Contains(head, "\x00") || strings.HasPrefix(head, "{") {
		return nil, fault.Inputf("this is not a table in text, and other formats are known by their extension: " +
			"save a table as .csv, .xlsx or .npy, regions as .json, and a network as .onnx, .nnet, .safetensors or .json, " +
			"with .gz after that if it is gzipped")
	}
	return nil, err
}

func (s *Source) readTable(ctx context.Context, spec Spec, r *request) error {
	outside, err := r.choice("outside", "extend", "hold", "repeat")
	if err != nil {
		return err
	}
	t, err := parseTable(spec, r)
	if err != nil {
		return err
	}
	s.Notes = t.Notes
	if t.Scattered != nil {
		return s.setScattered(ctx, t, r)
	}
	s.Summary = tableSummary(t)
	between, err := r.choice("between", "triangles", "multilinear")
	if err != nil {
		return err
	}
	multilinear := between == "multilinear" && t.Grid != nil // along one axis the two are the same
	if multilinear {
		s.Summary += ", multilinear between them"
	}
	isGrid := len(t.Inputs) > 1
	switch {
	case isGrid && outside == "repeat":
		r.misfits["outside"] = fault.Inputf("--outside repeat is for a table of one input, not a grid")
		outside = "hold"
	case isGrid && r.Flags["outside"] == nil:
		outside = "hold"
	case outside == "repeat":
		return s.setPeriodic(t)
	}
	if s.Func, err = tableFunc(t, outside == "hold", multilinear); err != nil {
		return err
	}
	if multilinear {
		s.SmoothPart = "a grid with --between multilinear"
	}
	s.Domain = polytope.FromBox(t.Domain)
	s.Extends = true
	s.Holds = outside == "hold"
	s.own = true
	return nil
}

func tableSummary(t *table.Table) string {
	if len(t.Inputs) == 1 {
		return fmt.Sprintf("a table of %s, with %d distinct x and %s",
			phrase.Plural(t.Rows, "row"), t.Points, phrase.Plural(len(splineops.Knots(t.Splines)), "knot"))
	}
	sizes := make([]string, len(t.Sizes))
	for k, size := range t.Sizes {
		sizes[k] = strconv.Itoa(size)
	}
	return "a grid of " + strings.Join(sizes, " x ") + " nodes"
}

// tableFunc returns the function of a table on all of its input space.
func tableFunc(t *table.Table, hold, multilinear bool) (*function.Func, error) {
	var body function.Body
	switch {
	case t.Grid == nil:
		splines := slices.Clone(t.Splines)
		for o := 0; hold && o < len(splines); o++ {
			splines[o] = splineops.Hold(splines[o], t.Domain[t.Varying[0]])
		}
		body = function.Splines(splines)
	case multilinear:
		body = function.Multilinear{Nodes: function.Grid{Grid: t.Grid}, Extrapolates: !hold}
	case hold:
		body = function.Grid{Grid: t.Grid}
	case t.Points > maxExtendedNodes:
		return nil, fault.Inputf("the grid has %d nodes, more than the limit of %d for --outside extend; thin it out",
			t.Points, maxExtendedNodes)
	default:
		body = function.Extend(function.Grid{Grid: t.Grid}, len(t.Varying))
	}
	if len(t.Varying) == len(t.Inputs) {
		return function.New(t.Inputs, t.Outputs, body), nil
	}
	var names []string
	var varying []linear.Form
	for _, k := range t.Varying {
		names = append(names, t.Inputs[k])
		varying = append(varying, linear.Variable(k))
	}
	return function.New(names, t.Outputs, body).Precompose(t.Inputs, varying), nil
}

// setScattered makes s the function through scattered points. It has no values beyond their hull, so --domain can
// only narrow that.
func (s *Source) setScattered(ctx context.Context, t *table.Table, r *request) error {
	if r.Flags["outside"] != nil {
		r.misfits["outside"] = fault.Inputf("--outside does not apply to --scattered points, which give no values " +
			"beyond their convex hull; add points at the corners of the range that you need")
	}
	if !strings.EqualFold(r.one("between"), "triangles") && r.Flags["between"] != nil {
		r.misfits["between"] = fault.Inputf("--scattered points are joined by triangles; " +
			"any other --between needs a full grid")
	}
	m, err := t.Triangulate(ctx)
	if err != nil {
		return err
	}
	s.Func = function.FromMesh(t.Inputs, t.Outputs, m, t.Scattered.Values)
	simplices := phrase.Plural(len(m.Simplices), "triangle")
	if m.Dim() == 3 {
		simplices = strings.Replace(phrase.Plural(len(m.Simplices), "tetrahedron"), "hedrons", "hedra", 1)
	}
	s.Summary = fmt.Sprintf("%d scattered points, joined by %s", t.Points, simplices)
	return nil
}

// setPeriodic makes s a table that repeats. It is defined everywhere, and has no domain of its own.
func (s *Source) setPeriodic(t *table.Table) error {
	period := t.Domain[0]
	if !period.Bounded() {
		return fault.Inputf("--outside repeat needs a table with two ends, and one of slopes has no upper end; " +
			"list the values instead")
	}
	for o, spline := range t.Splines {
		first, last := spline.Eval(period.Lo), spline.Eval(period.Hi)
		if !first.Equal(last) {
			return fault.Inputf("to repeat without a jump, the table must end as it starts, but %q is %s at %s and %s at %s; "+
				"correct one of them, or add a row with the first value where the next period starts",
				t.Outputs[o], literal.Exact(first), literal.Brief(period.Lo),
				literal.Exact(last), literal.Brief(period.Hi))
		}
	}
	body := function.Periodic{Splines: t.Splines, Period: period, Through: linear.Variable(0)}
	s.Func = function.New(t.Inputs, t.Outputs, body)
	s.Summary += ", repeated with period " + literal.Brief(period.Hi.Sub(period.Lo))
	return nil
}
