package source

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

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

	data []byte // what the file or the stream holds, once that is loaded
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
	if err := spec.load(); err != nil {
		return nil, err
	}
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

// load reads the bytes of a file or a stream.
func (spec *Spec) load() (err error) {
	switch {
	case spec.Reader != nil:
		spec.data, err = contents(spec.Reader, 0)
	case spec.Path != "":
		spec.data, err = fileContents(spec.Path)
	}
	if errors.Is(err, fs.ErrNotExist) && strings.ContainsAny(spec.Path, "(+*") && filepath.Ext(spec.Path) == "" {
		err = fmt.Errorf("%w; if this is a formula, put -e before it", err)
	}
	return named(*spec, err)
}

func fileContents(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, Cause(err)
	}
	defer file.Close() //nolint:errcheck // only read
	info, err := file.Stat()
	if err != nil {
		return nil, Cause(err)
	}
	return contents(file, info.Size())
}

// contents reads r, which is expected to hold size bytes. It gathers chunks, since
// a buffer that doubles would take three times the limit to find a stream too long.
func contents(r io.Reader, size int64) ([]byte, error) {
	var chunks [][]byte
	for total, next := int64(0), size+bytes.MinRead; max(size, total) < fault.MaxFileBytes; next = min(total, 16<<20) {
		chunk := bytes.NewBuffer(make([]byte, 0, next+bytes.MinRead))
		n, err := io.CopyN(chunk, r, next)
		chunks, total = append(chunks, chunk.Bytes()), total+n
		switch {
		case err == nil || total >= fault.MaxFileBytes:
		case !errors.Is(err, io.EOF):
			return nil, Cause(err)
		case len(chunks) == 1:
			return chunks[0], nil
		default:
			return slices.Concat(chunks...), nil
		}
	}
	return nil, fault.Inputf("its size reaches 2 GiB, which is the limit; split it or thin it out")
}

// FilesBehind returns the path of the file that r reads, as standard input does after <, or else nothing.
func FilesBehind(r io.Reader) []string {
	if file, ok := r.(*os.File); ok {
		return []string{file.Name()}
	}
	return nil
}

// Cause strips the operation and the path from an error of the file system.
func Cause(err error) error {
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		return e.Err
	}
	return err
}
