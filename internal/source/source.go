package source

import (
	"context"
	"fmt"
	"io"
	"io/fs"

	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/fault"
	"github.com/hinge-relu/hinge/internal/function"
)

// Spec says where a function is: in a formula if Path is empty, else in Reader if that is set, else in the file.
type Spec struct {
	Path    string
	Formula string
	Reader  io.Reader
	Flags   Flags
	Link    Linker

	contents *contents // of the file or the stream, once that is loaded
}

// Linker gives regions their stand-in, which takes a compiler. Reading needs one only for a formula
// that uses regions at a constant point beyond them.
type Linker func(context.Context, *function.Callee) error

// Source is a function and the story of its reading.
type Source struct {
	*function.Func
	Path     string   // empty unless it was a file
	Formula  string   // if it was given as text
	Summary  string   // what was read
	Notes    []string // what was assumed
	Warnings []string
	Files    []string // every file that was read

	recorded map[string]interval.Exact // by input, the box that hinge compiled the file for

	own     bool // the domain is a table's, which --domain replaces
	scaling bool // a .nnet header scales, and nobody said whether to apply it
}

// opener reads one source and whatever it uses.
type opener struct {
	ctx    context.Context
	link   Linker
	stack  []fs.FileInfo // the formulas being read
	loaded map[string]*Source
}

// Open reads a source. A flag that does not fit it is an error.
func Open(ctx context.Context, spec Spec) (*Source, error) {
	return (&opener{ctx: ctx, link: spec.Link, loaded: map[string]*Source{}}).open(spec)
}

func (o *opener) open(spec Spec) (*Source, error) {
	release, err := spec.load()
	if err != nil {
		return nil, err
	}
	defer release()
	r := newRequest(spec.Flags)
	s, err := o.read(spec, r)
	if err != nil {
		return nil, err
	}
	if s, err = s.shaped(o.ctx, r); err == nil {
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
	}
	return fmt.Errorf("%s: %w", Title(spec.Path), err)
}

// Title returns a path as a message calls it.
func Title(path string) string {
	if path == "-" {
		return "standard input"
	}
	return path
}
