// Package condition holds conditions on the inputs and outputs of a function, as people write them, and turns
// them into the disjunctive normal form of a proof.Property.
package condition

import (
	"slices"

	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/function/circuit"
)

// Kind says when a condition holds.
type Kind uint8

// The kinds of condition. There is no negation, since it can be pushed down to the comparisons.
const (
	And         Kind = iota // all parts hold
	Or                      // some part holds
	AtLeastZero             // the value is at least 0
	AboveZero               // the value is above 0
)

// Condition is a tree of comparisons. The zero value always holds.
type Condition struct {
	Kind  Kind
	Parts []Condition
	Value linear.Form // of a circuit that reads the function's inputs, and then its outputs
	At    int         // where a comparison stands in its text
}

// All holds where every part does.
func All(parts ...Condition) Condition { return join(And, parts) }

// Any holds where some part does.
func Any(parts ...Condition) Condition { return join(Or, parts) }

func join(kind Kind, parts []Condition) Condition {
	if len(parts) == 1 {
		return parts[0]
	}
	return Condition{Kind: kind, Parts: parts}
}

// Positive compares a value with 0.
func Positive(value linear.Form, strict bool) Condition {
	if strict {
		return Condition{Kind: AboveZero, Value: value}
	}
	return Condition{Kind: AtLeastZero, Value: value}
}

// IsComparison reports whether c is a leaf of its tree.
func (c Condition) IsComparison() bool { return c.Kind >= AtLeastZero }

// Not returns the condition that holds wherever c does not.
func (c Condition) Not() Condition {
	opposite := [...]Kind{And: Or, Or: And, AtLeastZero: AboveZero, AboveZero: AtLeastZero}
	not := Condition{Kind: opposite[c.Kind], Value: c.Value.Neg(), At: c.At}
	for _, part := range c.Parts {
		not.Parts = append(not.Parts, part.Not())
	}
	return not
}

// Map returns c with each comparison replaced, from left to right.
func (c Condition) Map(replace func(comparison Condition) Condition) Condition {
	if c.IsComparison() {
		return replace(c)
	}
	c.Parts = slices.Clone(c.Parts)
	for i, part := range c.Parts {
		c.Parts[i] = part.Map(replace)
	}
	return c
}

// Operands returns the conditions that c joins by And, or by Or, whatever the brackets among them.
func (c Condition) Operands(kind Kind) []Condition { return c.appendOperands(nil, kind) }

func (c Condition) appendOperands(operands []Condition, kind Kind) []Condition {
	if c.Kind != kind {
		return append(operands, c)
	}
	operands = slices.Grow(operands, len(c.Parts))
	for _, part := range c.Parts {
		operands = part.appendOperands(operands, kind)
	}
	return operands
}

func (c Condition) comparisons() (count int) {
	if c.IsComparison() {
		return 1
	}
	for _, part := range c.Parts {
		count += part.comparisons()
	}
	return count
}

// OpenGates returns c with comparisons of affine values in place of those that read gates: abs(u) <= 1 becomes
// u <= 1 and -u <= 1. A comparison that would become too many is left as it is.
func (c Condition) OpenGates(values *circuit.Circuit) Condition {
	const spare = 256 // nodes beyond one for each argument: enough for a sum of six absolute values
	if len(values.Gates) == 0 {
		return c
	}
	arguments := 0
	for _, g := range values.Gates {
		arguments += len(g.Args)
	}
	return c.Map(func(comparison Condition) Condition {
		o := opener{values: values, budget: spare + min(arguments, maxOpened), at: comparison.At}
		opened := o.open(comparison.Value, comparison.Kind)
		if o.budget < 0 {
			return comparison
		}
		return opened
	})
}

// maxOpened limits the work on one comparison. It leaves room for a maximum over the scores of 1000 classes.
const maxOpened = 4096

type opener struct {
	values *circuit.Circuit
	budget int
	at     int
}

func (o *opener) open(value linear.Form, kind Kind) Condition {
	o.budget--
	_, gates := value.Split(o.values.Inputs)
	if gates.IsConstant() || o.budget < 0 {
		return Condition{Kind: kind, Value: value, At: o.at}
	}
	last := value.Terms[len(value.Terms)-1]
	if g := o.values.Gate(last.Var); g.Op == circuit.Choice {
		rest, _ := value.Split(last.Var)
		test := o.open(g.Args[0], AtLeastZero)
		then := o.open(rest.AddScaled(last.Coef, g.Args[1]), kind)
		otherwise := o.open(rest.AddScaled(last.Coef, g.Args[2]), kind)
		return Any(All(test, then), All(o.open(g.Args[0].Neg(), AboveZero), otherwise))
	}
	args, isMax := o.values.Open(value)
	parts := make([]Condition, len(args))
	for i, arg := range args {
		parts[i] = o.open(arg, kind)
	}
	if isMax {
		return Any(parts...)
	}
	return All(parts...)
}
