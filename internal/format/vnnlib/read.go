// Package vnnlib reads the box of inputs from a VNN-LIB 1.0 property.
//
// The inputs are X_0, X_1, ... and the outputs Y_0, Y_1, ... A comparison that
// mentions an output is taken to hold, and what remains must describe one box.
// A strict bound includes its end.
package vnnlib

import (
	"slices"
	"strconv"
	"strings"

	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/fault"
)

// property is the variables declared so far.
type property struct {
	inputs  map[string]int
	outputs map[string]bool
}

// bounds is a box, by its inputs that have a bound. nil is the empty set.
type bounds map[int]interval.Exact

// Read returns the box that the text of a .vnnlib file puts on X_0, X_1, ...
func Read(text string) (interval.Box, error) {
	commands, err := parse(text)
	if err != nil {
		return nil, err
	}
	p, all := property{map[string]int{}, map[string]bool{}}, bounds{}
	for _, command := range commands {
		switch head, args := command.call(); {
		case command.word != "":
			err = command.errorf("%.40q stands outside any command; a comment starts with ;", head)
		case head == "declare-const" || head == "declare-fun":
			err = p.declare(command, args)
		case head == "assert":
			var b bounds
			if b, err = p.conjunction(args, false); err == nil {
				if all = all.intersect(b); all == nil {
					err = command.errorf("no input satisfies this assertion together with those before it; check that each lower bound is below its upper bound")
				}
			}
		case slices.Contains([]string{"set-logic", "set-info", "set-option", "check-sat", "get-model", "get-value", "exit"}, head):
		default:
			err = command.errorf("the command %.40q is not supported; hinge reads VNN-LIB 1.0, with declare-const and assert", head)
		}
		if err != nil {
			return nil, err
		}
	}
	box := make(interval.Box, max(len(p.inputs), 1))
	for i := range box {
		if _, ok := p.inputs["X_"+strconv.Itoa(i)]; !ok {
			return nil, fault.Inputf("X_%d is not declared; declare every input, from (declare-const X_0 Real) upwards", i)
		}
		box[i] = all[i]
	}
	return box, nil
}

func (p property) declare(command expr, args []expr) error {
	if len(args) == 3 && args[1].word == "" && len(args[1].list) == 0 { // declare-fun's empty parameters
		args = []expr{args[0], args[2]}
	}
	if len(args) != 2 || args[1].word != "Real" {
		return command.errorf("expected a declaration such as (declare-const X_0 Real)")
	}
	name := args[0].word
	i, err := strconv.Atoi(strings.TrimPrefix(name, "X_"))
	switch {
	case strings.HasPrefix(name, "Y_"):
		p.outputs[name] = true
	case err == nil && i >= 0 && name == "X_"+strconv.Itoa(i):
		p.inputs[name] = i
	default:
		return args[0].errorf("%.40q is neither an input X_0, X_1, ... nor an output Y_0, Y_1, ...; rename it", name)
	}
	return nil
}

// condition returns the inputs that e, or its negation, allows.
func (p property) condition(e expr, negated bool) (bounds, error) {
	switch head, args := e.call(); head {
	case "true", "false":
		if (head == "true") == negated {
			return nil, nil
		}
		return bounds{}, nil
	case "and", "or":
		if (head == "and") == negated {
			return p.disjunction(e, args, negated)
		}
		return p.conjunction(args, negated)
	case "not":
		if len(args) != 1 {
			return nil, e.errorf("not takes one condition, but has %d", len(args))
		}
		return p.condition(args[0], !negated)
	case "<=", "<", ">=", ">", "=":
		return p.comparison(e, negated)
	default:
		return nil, e.errorf("expected a comparison, and, or, or not, but found %.40q; write bounds as (<= X_0 1)", head)
	}
}

func (p property) conjunction(conditions []expr, negated bool) (bounds, error) {
	all := bounds{}
	for _, e := range conditions {
		b, err := p.condition(e, negated)
		if err != nil {
			return nil, err
		}
		all = all.intersect(b)
	}
	return all, nil
}

// disjunction accepts alternatives of which one holds all the others, as when
// they repeat one box with different conditions on the outputs.
func (p property) disjunction(e expr, conditions []expr, negated bool) (bounds, error) {
	var boxes []bounds
	var widest bounds
	for _, c := range conditions {
		b, err := p.condition(c, negated)
		if err != nil {
			return nil, err
		}
		if boxes = append(boxes, b); b.holds(widest) {
			widest = b
		}
	}
	if slices.ContainsFunc(boxes, func(b bounds) bool { return !widest.holds(b) }) {
		return nil, e.errorf("the inputs may lie in several boxes (%d alternatives), but a domain is one box; "+
			"keep one alternative per file, or write its ranges as LO:HI,... in place of the file", len(boxes))
	}
	return widest, nil
}

// intersect returns the points in both a and b, and takes over both.
func (a bounds) intersect(b bounds) bounds {
	if a == nil || b == nil {
		return nil
	}
	if len(a) < len(b) {
		a, b = b, a
	}
	for i, side := range b {
		if a[i] = a[i].Intersect(side); a[i].Empty() {
			return nil
		}
	}
	return a
}

// holds reports whether b is a subset of a.
func (a bounds) holds(b bounds) bool {
	if a == nil || b == nil {
		return b == nil
	}
	for i, outer := range a {
		inner := b[i]
		if outer.HasLo && (!inner.HasLo || inner.Lo.Less(outer.Lo)) || outer.HasHi && (!inner.HasHi || outer.Hi.Less(inner.Hi)) {
			return false
		}
	}
	return true
}
