package source

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/hinge-relu/hinge/internal/compile"
	"github.com/hinge-relu/hinge/internal/exact/decimal"
	"github.com/hinge-relu/hinge/internal/fault"
	"github.com/hinge-relu/hinge/internal/format/formula"
	"github.com/hinge-relu/hinge/internal/function"
	"github.com/hinge-relu/hinge/internal/function/circuit"
	"github.com/hinge-relu/hinge/internal/syspath"
)

// tooDeep is reported alone, without the thousand places that led to it.
type tooDeep struct{ error }

// formula parses the text of a formula, whose paths are relative to the folder of its file.
func (o *opener) formula(s *Source, text, path string) error {
	if len(o.stack) >= fault.MaxNesting {
		return tooDeep{fault.Inputf("files use files past the limit of %d levels; join some of them", fault.MaxNesting)}
	}
	self, _ := os.Stat(path) // nil for a formula that is in no file, which is then the same as no other
	if slices.ContainsFunc(o.stack, func(outer fs.FileInfo) bool { return os.SameFile(outer, self) }) {
		return fault.Inputf("the file uses itself; remove one of these use statements")
	}
	o.stack = append(o.stack, self)
	defer func() { o.stack = o.stack[:len(o.stack)-1] }()
	f, err := formula.Parse(o.ctx, text, func(used string, with []formula.Setting) (*circuit.Circuit, error) {
		if used == "" || used == "-" {
			return nil, fault.Inputf("give the path of a file")
		}
		return o.use(s, syspath.Beside(path, used), with)
	})
	if deep, ok := errors.AsType[tooDeep](err); ok {
		return deep
	} else if err != nil {
		return err
	}
	s.Func, s.Summary = function.New(f.Inputs, f.Outputs, function.Circuit{Circuit: f.Circuit}), "a formula"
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
	if f.HasRegions() {
		warning := strings.TrimPrefix(from.Path+": the regions stand for a continuous function that also has values beyond them", ": ")
		if !deviation.IsZero() {
			warning += ", and is within " + decimal.AtMost(deviation) + " of them"
		}
		s.Warnings = append(s.Warnings, warning)
	}
	return c, err
}
