package source

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"

	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/fault"
	"github.com/hinge-relu/hinge/internal/format/formula"
	"github.com/hinge-relu/hinge/internal/function"
	"github.com/hinge-relu/hinge/internal/function/circuit"
	"github.com/hinge-relu/hinge/internal/function/circuitops"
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
	var caller function.Caller
	load := func(used string, with []formula.Setting) (*circuit.Circuit, error) {
		if used == "" || used == "-" {
			return nil, fault.Inputf("give the path of a file")
		}
		other, err := o.use(s, syspath.Beside(path, used), with)
		if err != nil {
			return nil, err
		}
		if other.Smooth() && other.Expression() == nil {
			return nil, other.RefuseSmooth("a formula cannot use it, so leave out between=multilinear")
		}
		return caller.Circuit(other.Func, other.Path), nil
	}
	value := func(callee, output int, x []rat.Rat) (rat.Rat, error) {
		return o.valueOf(caller.Callees[callee], output, x)
	}
	f, err := formula.Parse(o.ctx, text, load, value)
	if deep, ok := errors.AsType[tooDeep](err); ok {
		return deep
	} else if err != nil {
		return err
	}
	s.Func, s.Summary = function.New(f.Inputs, f.Outputs, function.Circuit{Circuit: f.Circuit, Callees: caller.Callees}), "a formula"
	s.Bare, s.SmoothPart = f.Bare, f.SmoothPart
	return nil
}

// valueOf returns an output of used regions at a point: by their own law, and beyond them by their stand-in.
func (o *opener) valueOf(callee *function.Callee, output int, x []rat.Rat) (rat.Rat, error) {
	if y, inside := callee.Value(x, output); inside {
		return y, nil
	}
	if err := o.link(o.ctx, callee); err != nil {
		return rat.Zero, err
	}
	return circuitops.Eval(callee.StandIn.Circuit, x)[output], nil
}

// use loads a source for a formula, in which it is defined everywhere.
func (o *opener) use(user *Source, path string, with []formula.Setting) (*Source, error) {
	key := fmt.Sprintf("%q %q", path, with)
	if s := o.loaded[key]; s != nil {
		return s, nil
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
	if err := s.Finite(); err != nil {
		return nil, named(spec, err)
	}
	if len(s.Reach().Rows) > 0 {
		s.Warnings = append(s.Warnings, path+" is also used beyond its domain, "+s.DomainText())
	}
	user.Absorb(s)
	o.loaded[key] = s
	return s, nil
}

// Absorb takes over the files and warnings of another source, which s is made from.
func (s *Source) Absorb(from *Source) {
	s.Files = append(s.Files, from.Files...)
	s.Warnings = append(s.Warnings, from.Warnings...)
}
