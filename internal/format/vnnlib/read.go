// Package vnnlib reads properties in VNN-LIB 1 and 2, and writes the result file of VNN-COMP.
//
// A file declares the inputs and outputs of a network, and asserts the bad case. Its assumptions are what is left
// when every comparison that mentions an output is taken to hold. All arithmetic is that of real numbers.
package vnnlib

import (
	"errors"
	"slices"
	"strings"

	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/fault"
	"github.com/hinge-relu/hinge/internal/function/condition"
)

// Query is what a file says. The variables of its conditions are the inputs, and then the outputs.
type Query struct {
	Declarations
	Bad, Assumed condition.Condition
}

// Declarations is the tensors that a file names.
type Declarations struct{ Inputs, Outputs []Tensor }

type reader struct {
	Query
	inputsOnly bool // comparisons that mention outputs are not even read
	inputs     int

	indices map[string][]int // VNN-LIB 1: by declared name, the numbers in it
	scalars map[string]int   // VNN-LIB 1: by name, the variable
	tensors map[string]Tensor
}

// Read returns the query in the text of a .vnnlib file.
func Read(text string) (*Query, error) {
	r, err := read(text, false)
	if err != nil {
		return nil, located(text, err)
	}
	return &r.Query, nil
}

// located puts the line and column before an error that has a place.
func located(text string, err error) error {
	if p, ok := errors.AsType[placed](err); ok {
		return fault.Inputf("%s: %s", fault.Place(text, p.at), p.message)
	}
	return err
}

func read(text string, inputsOnly bool) (*reader, error) {
	commands, err := parse(text)
	if err != nil {
		return nil, err
	}
	r := &reader{
		inputsOnly: inputsOnly,
		indices:    map[string][]int{}, scalars: map[string]int{}, tensors: map[string]Tensor{},
	}
	var assertions []expr
	for _, command := range commands {
		if head, _ := command.call(); head == "assert" && command.word == "" {
			assertions = append(assertions, command)
		} else if err := r.command(command); err != nil {
			return nil, err
		}
	}
	if err := r.endDeclarations(); err != nil {
		return nil, err
	}
	return r, r.assert(assertions)
}

// ignored lists the commands of SMT-LIB that change nothing.
var ignored = []string{"set-logic", "set-info", "set-option", "check-sat", "get-model", "get-value", "exit"}

func (r *reader) command(command expr) error {
	head, args := command.call()
	switch {
	case command.word != "":
		return command.errorf("%.40q stands outside any command; a comment starts with ;", head)
	case head == "declare-const" || head == "declare-fun":
		return r.declareScalar(command, args)
	case head == "declare-network":
		return r.declareNetwork(command, args)
	case head == "vnnlib-version":
		major, _, _ := strings.Cut(strings.TrimPrefix(slices.Concat(args, []expr{{}})[0].word, "<"), ".")
		if len(args) != 1 || major != "1" && major != "2" {
			return command.errorf("this version is not supported; write (vnnlib-version <2.0>), or none for version 1")
		}
		return nil
	case slices.Contains(ignored, head):
		return nil
	}
	return command.errorf("the command %.40q is not supported; hinge reads declare-const, declare-network and assert",
		head)
}

func (r *reader) endDeclarations() error {
	if len(r.tensors) > 0 && len(r.indices) > 0 {
		return fault.Inputf("the file mixes declare-const of VNN-LIB 1 with declare-network of VNN-LIB 2; keep one")
	}
	if len(r.tensors) == 0 {
		x, err := r.gatherScalars("X", "input")
		if err != nil {
			return err
		}
		r.Inputs = []Tensor{x}
	}
	r.inputs = Size(r.Inputs...)
	if len(r.tensors) > 0 || r.inputsOnly {
		return nil
	}
	y, err := r.gatherScalars("Y", "output")
	r.Outputs = []Tensor{y}
	return err
}

// assert reads the assertions. Where plain bounds contradict each other, it names the one that came last.
func (r *reader) assert(assertions []expr) error {
	box := map[int]interval.Exact{}
	for _, assertion := range assertions {
		_, args := assertion.call()
		if len(args) == 0 {
			return assertion.errorf("assert needs a condition")
		}
		c, err := r.junction(condition.And, args, false)
		if err != nil {
			return err
		}
		c.assumed.At = assertion.at
		r.Bad.Parts = append(r.Bad.Parts, c.whole)
		r.Assumed.Parts = append(r.Assumed.Parts, c.assumed)
		for _, bound := range c.assumed.Operands(condition.And) {
			if len(bound.Value.Terms) != 1 {
				continue
			}
			v := bound.Value.Terms[0].Var
			box[v] = box[v].Intersect(interval.Where(bound.Value))
			if box[v].Empty() {
				return assertion.errorf("no input satisfies this assertion together with those before it; " +
					"check that each lower bound is below its upper bound")
			}
		}
	}
	return nil
}
