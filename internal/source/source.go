package source

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hinge-relu/hinge/internal/circuit"
	"github.com/hinge-relu/hinge/internal/compile"
	"github.com/hinge-relu/hinge/internal/fault"
	"github.com/hinge-relu/hinge/internal/format/formula"
	"github.com/hinge-relu/hinge/internal/function"
)

// Spec says where a function is: in a formula if Path is empty, else in Reader if that is set, else in the file.
type Spec struct {
	Path    string
	Formula string
	Reader  io.Reader
	Flags   Flags
}

// Source is a function and the story of its reading.
type Source struct {
	*function.Func
	Path     string   // empty unless it was a file
	Formula  string   // if it was given as text
	Summary  string   // what was read
	Notes    []string // what was assumed
	Warnings []string
	Files    []string // every file that was read

	own     bool // the domain is a table's, which --domain replaces
	scaling bool // a .nnet header scales, and nobody said whether to apply it
}

// opener reads one source and whatever it uses.
type opener struct {
	ctx    context.Context
	stack  []string // the formulas being read
	loaded map[string]*circuit.Circuit
}

// Open reads a source. A flag that does not fit it is an error.
func Open(ctx context.Context, spec Spec) (*Source, error) {
	return (&opener{ctx: ctx, loaded: map[string]*circuit.Circuit{}}).open(spec)
}

func (o *opener) open(spec Spec) (*Source, error) {
	r := newRequest(spec.Flags)
	s, err := o.read(spec, r)
	if err != nil {
		return nil, err
	}
	if s, err = s.shaped(r); err == nil {
		err = r.unused(spec.Flags)
	}
	return s, named(spec, err)
}

func named(spec Spec, err error) error {
	switch {
	case err == nil || fault.KindOf(err) == fault.Timeout:
		return err
	case spec.Path == "":
		return fmt.Errorf("the formula: %w", err)
	case spec.Path == "-":
		return fmt.Errorf("standard input: %w", err)
	}
	return fmt.Errorf("%s: %w", spec.Path, err)
}

// OpenBoth reads two sources. A common flag applies to each that it fits, and must fit one.
func OpenBoth(ctx context.Context, specs [2]Spec, common Flags) (both [2]*Source, err error) {
	o := &opener{ctx: ctx, loaded: map[string]*circuit.Circuit{}}
	var requests [2]*request
	var errs [2]error
	for i, spec := range specs {
		requests[i] = newRequest(common, spec.Flags)
		both[i], errs[i] = o.read(spec, requests[i])
	}
	for i, spec := range specs {
		if errs[i] != nil && errs[1-i] == nil && spec.Reader == nil && both[1-i].own {
			both[i], requests[i] = o.readPlainly(spec, common, requests[i])
		}
		if both[i] == nil {
			return both, errs[i]
		}
	}
	// Where names match the inputs, positions in flags mean the same on both sides.
	aligned := [2]Source{*both[0], *both[1]}
	var byName bool
	if !reshapes(specs[0].Flags) && !reshapes(specs[1].Flags) {
		aligned[0].Func, aligned[1].Func, byName = function.AlignInputs(both[0].Func, both[1].Func)
		aligned[1].Func, _ = function.AlignOutputs(both[0].Func, aligned[1].Func)
	}
	shaped, err := shapeBoth([2]*Source{&aligned[0], &aligned[1]}, specs, requests, common)
	if err != nil && byName {
		if plain, plainErr := shapeBoth(both, specs, requests, common); plainErr == nil {
			return plain, nil
		}
	}
	return shaped, err
}

func reshapes(f Flags) bool { return f["fix"] != nil || f["along"] != nil || f["select"] != nil }

// readPlainly reads a second table without the common flags that describe the layout of the first.
func (o *opener) readPlainly(spec Spec, common Flags, tried *request) (*Source, *request) {
	fewer := maps.Clone(common)
	for _, layout := range [][]string{{"x", "y", "grid"}, {"delimiter", "decimal", "header-row"}} {
		maps.DeleteFunc(fewer, func(name string, _ []string) bool { return slices.Contains(layout, name) })
		r := newRequest(fewer, spec.Flags)
		if s, err := o.read(spec, r); err == nil {
			return s, r
		}
	}
	return nil, tried
}

func shapeBoth(both [2]*Source, specs [2]Spec, requests [2]*request, common Flags) (shaped [2]*Source, err error) {
	for i, s := range both {
		if shaped[i], err = s.shaped(requests[i]); err == nil {
			err = requests[i].unused(specs[i].Flags)
		}
		if err != nil {
			return shaped, named(specs[i], err)
		}
	}
	for _, name := range Names {
		if left, right := requests[0].misfits[name], requests[1].misfits[name]; common[name] != nil && left != nil && right != nil {
			return shaped, fmt.Errorf("a flag fits neither source: %w", left)
		}
	}
	return shaped, nil
}

// formula parses the text of a formula, whose paths are relative to the folder of its file.
func (o *opener) formula(s *Source, text, path string) error {
	if len(o.stack) >= fault.MaxNesting {
		return fault.Inputf("files use files more than %d deep, which is the limit", fault.MaxNesting)
	}
	self, _ := filepath.EvalSymlinks(path)
	if self, _ = filepath.Abs(self); path != "" && slices.Contains(o.stack, self) {
		return fault.Inputf("the file uses itself")
	}
	o.stack = append(o.stack, self)
	defer func() { o.stack = o.stack[:len(o.stack)-1] }()
	f, err := formula.Parse(o.ctx, text, func(used string, with []formula.Setting) (*circuit.Circuit, error) {
		if !filepath.IsAbs(used) {
			used = filepath.Join(filepath.Dir(path), filepath.FromSlash(used))
		}
		return o.use(s, used, with)
	})
	if err != nil {
		return err
	}
	s.Func, s.Summary = function.New(f.Inputs, f.Outputs, function.Body{Circuit: f.Circuit}), "a formula"
	s.Bare = f.Bare
	return nil
}

// use loads a source for a formula, in which it is defined everywhere.
func (o *opener) use(user *Source, path string, with []formula.Setting) (*circuit.Circuit, error) {
	key := fmt.Sprintf("%q %q", path, with)
	if c := o.loaded[key]; c != nil {
		return c, nil
	}
	spec := Spec{Path: path, Flags: Flags{}}
	for _, setting := range with {
		name, err := Flag(setting.Name)
		if err != nil {
			return nil, err
		}
		spec.Flags[name] = append(spec.Flags[name], setting.Value)
	}
	s, err := o.open(spec)
	if err != nil {
		return nil, err
	}
	if len(s.Reach().Rows) > 0 {
		s.Warnings = append(s.Warnings, path+" is also used beyond its domain, "+s.DomainText())
	}
	o.loaded[key], err = user.Absorb(o.ctx, s, s.Func)
	return o.loaded[key], named(spec, err)
}

// Absorb returns a circuit for f, which came from another source, and takes over that source's files and warnings.
func (s *Source) Absorb(ctx context.Context, from *Source, f *function.Func) (*circuit.Circuit, error) {
	c, deviation, _, err := compile.Continuous(ctx, f)
	s.Files, s.Warnings = append(s.Files, from.Files...), append(s.Warnings, from.Warnings...)
	if f.Regions != nil {
		s.Warnings = append(s.Warnings, fmt.Sprintf("%s stand for a continuous function that is within %s of them and goes on beyond them",
			strings.TrimPrefix(from.Path+": the regions", ": "), deviation.Brief()))
	}
	return c, err
}

// contents returns the bytes of a file or a stream.
func contents(spec Spec) ([]byte, error) {
	tooLong := fault.Inputf("it is larger than 2 GiB, which is the limit")
	r, size := spec.Reader, int64(0)
	if r == nil {
		file, err := os.Open(spec.Path)
		if err != nil {
			return nil, Cause(err)
		}
		defer file.Close() //nolint:errcheck // only read
		if info, err := file.Stat(); err == nil {
			size = info.Size()
		}
		r = file
	}
	if size >= fault.MaxFileBytes {
		return nil, tooLong
	}
	data := bytes.NewBuffer(make([]byte, 0, size+bytes.MinRead))
	if _, err := data.ReadFrom(io.LimitReader(r, fault.MaxFileBytes)); err != nil {
		return nil, Cause(err)
	}
	if int64(data.Len()) >= fault.MaxFileBytes {
		return nil, tooLong
	}
	return data.Bytes(), nil
}

// Cause strips the operation and the path from an error of the file system.
func Cause(err error) error {
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		return e.Err
	}
	return err
}
