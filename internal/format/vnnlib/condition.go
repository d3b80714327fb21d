package vnnlib

import (
	"slices"

	"github.com/hinge-relu/hinge/internal/function/condition"
)

// reading is a condition, and what is left of it when the comparisons that mention outputs are taken to hold.
type reading struct {
	whole, assumed condition.Condition
	onOutputs      bool // if not, the two are the same
}

// condition reads e, or its negation.
func (r *reader) condition(e expr, negated bool) (reading, error) {
	head, args := e.call()
	if e.word != "" && head != "true" && head != "false" {
		return reading{}, e.errorf("expected a comparison in brackets, such as (<= X_0 1), but found %.40q", head)
	}
	switch head {
	case "true", "false":
		if len(args) > 0 {
			return reading{}, e.errorf("%s takes no arguments", head)
		}
		return r.junction(condition.And, nil, negated != (head == "false"))
	case "and":
		return r.junction(condition.And, args, negated)
	case "or":
		return r.junction(condition.Or, args, negated)
	case "=>":
		if len(args) < 2 {
			return reading{}, e.errorf("=> needs a premise and a conclusion")
		}
		args = slices.Clone(args)
		for i, premise := range args[:len(args)-1] {
			args[i] = expr{list: []expr{{word: "not"}, premise}}
		}
		return r.junction(condition.Or, args, negated)
	case "not":
		if len(args) != 1 {
			return reading{}, e.errorf("not takes one condition, but has %d", len(args))
		}
		return r.condition(args[0], !negated)
	case "<=", "<", ">=", ">", "=", "==", "!=", "distinct":
		return r.chain(e, negated)
	}
	return reading{}, e.errorf("expected a comparison, and, or, or not, but found %.40q; write bounds as (<= X_0 1)",
		head)
}

func (r *reader) junction(kind condition.Kind, args []expr, negated bool) (reading, error) {
	parts := make([]reading, len(args))
	for i, e := range args {
		var err error
		if parts[i], err = r.condition(e, negated); err != nil {
			return reading{}, err
		}
	}
	return joined(parts, (kind == condition.And) != negated), nil
}

// joined returns the conjunction of the parts, or else their disjunction.
func joined(parts []reading, conjunction bool) reading {
	if len(parts) == 1 {
		return parts[0]
	}
	join := func(part func(reading) condition.Condition) condition.Condition {
		conditions := make([]condition.Condition, len(parts))
		for i := range parts {
			conditions[i] = part(parts[i])
		}
		if conjunction {
			return condition.All(conditions...)
		}
		return condition.Any(conditions...)
	}
	whole := join(func(r reading) condition.Condition { return r.whole })
	if !slices.ContainsFunc(parts, func(r reading) bool { return r.onOutputs }) {
		return reading{whole: whole, assumed: whole}
	}
	assumed := join(func(r reading) condition.Condition { return r.assumed })
	return reading{whole: whole, assumed: assumed, onOutputs: true}
}

// chain reads comparisons such as (<= 0 X_0 1), or their negation.
func (r *reader) chain(e expr, negated bool) (reading, error) {
	relation, args := e.call()
	unequal := relation == "!=" || relation == "distinct"
	if len(args) < 2 || unequal && len(args) > 2 {
		return reading{}, e.errorf("%s needs two sides", relation)
	}
	if unequal {
		relation, negated = "=", !negated
	}
	if len(args) == 2 {
		return r.comparison(e, relation, args, negated)
	}
	parts := make([]reading, len(args)-1)
	for i := range parts {
		var err error
		if parts[i], err = r.comparison(e, relation, args[i:i+2], negated); err != nil {
			return reading{}, err
		}
	}
	return joined(parts, !negated), nil
}

func (r *reader) comparison(e expr, relation string, sides []expr, negated bool) (reading, error) {
	onOutputs := sides[0].mentions(r.isOutput) || sides[1].mentions(r.isOutput)
	if onOutputs && r.inputsOnly {
		return reading{onOutputs: true}, nil
	}
	if relation[0] == '<' {
		sides = []expr{sides[1], sides[0]}
	}
	difference, err := r.arithmetic(e, "-", sides)
	c := condition.Positive(difference, relation == "<" || relation == ">")
	if relation[0] == '=' {
		c = condition.All(c, condition.Positive(difference.Neg(), false))
	}
	if negated {
		c = c.Not()
	}
	if onOutputs {
		return reading{whole: c, onOutputs: true}, err
	}
	return reading{whole: c, assumed: c}, err
}
