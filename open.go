package hinge

import (
	"context"
	"fmt"
	"io"
	"math/big"
	"slices"
	"strconv"
	"sync"

	"github.com/hinge-relu/hinge/internal/compile"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/fault"
	"github.com/hinge-relu/hinge/internal/report"
	"github.com/hinge-relu/hinge/internal/source"
)

// Func is a continuous function, with named inputs and outputs and a domain. It is piecewise linear unless it is Smooth.
type Func struct {
	src        *source.Source
	continuous func() error          // proves it, for a conditional formula
	near       *compile.Approximated // if Approximate made it
	handle
}

// handle lets hinge's own programs reach the source of a Func, and adds nothing to its API.
type handle = source.Handle

func newFunc(s *source.Source) *Func {
	f := &Func{src: s, handle: source.NewHandle(s)}
	f.continuous = sync.OnceValue(func() error {
		return f.blame(compile.RefuseJumps(context.Background(), s.Func))
	})
	return f
}

// linked is newFunc for a source that may call regions, each of which first needs a continuous stand-in.
func linked(ctx context.Context, s *source.Source) (*Func, error) {
	f := newFunc(s)
	if err := compile.Link(ctx, s.Func); err != nil {
		return nil, f.blame(err)
	}
	return f, nil
}

// blame names the file in an error for bad input that showed only after reading, such as a jump.
func (f *Func) blame(err error) error {
	if err == nil || f.src.Path == "" || fault.KindOf(err) != fault.Input {
		return err
	}
	return fmt.Errorf("%s: %w", source.Title(f.src.Path), err)
}

// finite refuses a function that can only be evaluated, since it has infinitely many pieces.
func finite(fs ...*Func) error {
	for _, f := range fs {
		if err := f.src.Finite(); err != nil {
			return f.blame(err)
		}
	}
	return nil
}

// Source says where a function is written.
type Source struct {
	Path    string    // a file, whose extension gives the format; an unknown one means a table
	Reader  io.Reader // if not nil, read in place of the file
	Formula string    // if Path is empty
	Options ReadOptions
}

// ReadOptions are the command's flags for reading a source, in their syntax. They
// apply in this order. Wherever a name goes, so does a position counting from 1.
type ReadOptions struct {
	Delimiter, Decimal string // resolve an ambiguous table
	HeaderRow          int
	Sheet              string
	X, Y               []string // input and output columns
	Grid               bool     // a matrix, with input 1 down its first column and input 2 along its first row
	Scattered          bool     // points anywhere, in 2 or 3 inputs; with Grid, a matrix that has empty cells
	Slopes             bool     // y is the slope right of x
	Between            string   // the nodes of a grid: "triangles" (default) or "multilinear", which is not piecewise linear
	Outside            string   // beyond the data: "extend" (default for a table), "hold" (for a grid) or "repeat"
	Duplicates         string   // one x with different y: "refuse" (default), "first", "last" or "mean"
	DataTol            string   // the deviation accepted for rounded regions
	Scaling            string   // a .nnet header: "apply" (default) or "ignore"
	InputNames         []string // new names for all the inputs, in order
	OutputNames        []string // likewise for the outputs
	Select             []string // outputs to keep
	Fix                []string // inputs to set and drop, each as "x=1/2"
	Along              string   // a segment, as "0,0:1,2"
	Domain             string   // a box, as "-1:1", "0:1,2:" or "x=0:1", or a .vnnlib file
	Assume             []string // non-strict affine inequalities that narrow the domain, as "x + y <= 1 and x >= 0"
}

func (o *ReadOptions) texts() map[string]*string {
	return map[string]*string{
		"delimiter": &o.Delimiter, "decimal": &o.Decimal, "sheet": &o.Sheet, "outside": &o.Outside, "duplicates": &o.Duplicates,
		"data-tol": &o.DataTol, "scaling": &o.Scaling, "along": &o.Along, "between": &o.Between, "domain": &o.Domain,
	}
}

func (o *ReadOptions) lists() map[string]*[]string {
	return map[string]*[]string{
		"x": &o.X, "y": &o.Y, "input-name": &o.InputNames, "output-name": &o.OutputNames,
		"select": &o.Select, "fix": &o.Fix, "assume": &o.Assume,
	}
}

// Set sets an option by the name of its flag, such as "header-row". It adds to a list.
func (o *ReadOptions) Set(flag, value string) (err error) {
	defer rescue(&err)
	flag, err = source.Flag(flag)
	switch {
	case err != nil:
		return err
	case value == "":
		return fault.Inputf("--%s needs a value", flag)
	case o.texts()[flag] != nil:
		*o.texts()[flag] = value
	case o.lists()[flag] != nil:
		*o.lists()[flag] = append(*o.lists()[flag], value)
	case flag == "header-row":
		o.HeaderRow, err = source.HeaderRow(value)
		return err
	case flag == "grid":
		o.Grid, err = strconv.ParseBool(value)
	case flag == "scattered":
		o.Scattered, err = strconv.ParseBool(value)
	default:
		o.Slopes, err = strconv.ParseBool(value)
	}
	if err != nil {
		return fault.Inputf("--%s is %q, but must be true or false", flag, value)
	}
	return nil
}

func (o ReadOptions) flags() source.Flags {
	flags := source.Flags{}
	for name, text := range o.texts() {
		if *text != "" {
			flags[name] = []string{*text}
		}
	}
	for name, list := range o.lists() {
		if len(*list) > 0 {
			flags[name] = *list
		}
	}
	for name, set := range map[string]bool{"grid": o.Grid, "scattered": o.Scattered, "slopes": o.Slopes} {
		if set {
			flags[name] = []string{"true"}
		}
	}
	if o.HeaderRow != 0 {
		flags["header-row"] = []string{strconv.Itoa(o.HeaderRow)}
	}
	return flags
}

func (s Source) spec() source.Spec {
	if s.Reader != nil && s.Path == "" {
		s.Path = "-"
	}
	return source.Spec{
		Path: s.Path, Formula: s.Formula, Reader: s.Reader, Flags: s.Options.flags(),
		Link: compile.LinkCallee,
	}
}

// Open reads a table, grid, formula, regions or network. An option that does not fit the source is an error.
func Open(ctx context.Context, s Source) (f *Func, err error) {
	defer rescue(&err)
	src, err := source.Open(ctx, s.spec())
	if err != nil {
		return nil, err
	}
	return linked(ctx, src)
}

// OpenBoth reads two sources that are to be compared. A common option applies to
// each that it fits, and must fit one. A source's own options come first.
func OpenBoth(ctx context.Context, a, b Source, common ReadOptions) (f, g *Func, err error) {
	defer rescue(&err)
	both, err := source.OpenBoth(ctx, [2]source.Spec{a.spec(), b.spec()}, common.flags())
	if err != nil {
		return nil, nil, err
	}
	if f, err = linked(ctx, both[0]); err != nil {
		return nil, nil, err
	}
	if g, err = linked(ctx, both[1]); err != nil {
		return nil, nil, err
	}
	return f, g, nil
}

// Parse reads a formula, such as "max(x, 2y - 1)".
func Parse(formula string) (*Func, error) {
	return Open(context.Background(), Source{Formula: formula})
}

// Inputs returns the names of the inputs.
func (f *Func) Inputs() []string { return slices.Clone(f.src.Inputs) }

// Outputs returns the names of the outputs.
func (f *Func) Outputs() []string { return slices.Clone(f.src.Outputs) }

// Files returns the path of every file that was read for f, such as those that a formula uses.
func (f *Func) Files() []string { return slices.Compact(slices.Sorted(slices.Values(f.src.Files))) }

// Domain describes the domain, for a person.
func (f *Func) Domain() string { return f.src.DomainText() }

// Warnings returns what reading the function had to round or assume, beyond the obvious.
func (f *Func) Warnings() []string {
	return slices.Concat(f.src.Warnings, report.CalleeWarnings(f.src.Func))
}

// Deviation is the proved distance from its source for a result of Approximate. Otherwise it is 0 unless f is
// built on regions that are continuous only to rounding. Compile, Pieces, Inspect,
// Plot and an Evaluator then work on a continuous function, which is proved to be within this distance of f
// wherever the regions have values. It is nil if no bound is known. Eval and Verify take f itself.
func (f *Func) Deviation() *big.Rat {
	if f.near != nil {
		return f.near.Proved.Bound().Big()
	}
	deviation, err := compile.Deviation(f.src.Func)
	if err != nil {
		return nil
	}
	return largest(deviation)
}

func largest(x []rat.Rat) *big.Rat { return slices.MaxFunc(x, rat.Rat.Cmp).Big() }

// String says what was read, in a few lines for a person.
func (f *Func) String() string { return report.Source(f.src) }
