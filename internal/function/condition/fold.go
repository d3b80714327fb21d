package condition

import (
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/function/circuit"
)

// folder replaces alternatives by one comparison: a >= 0 or b >= 0 is max(a, b) >= 0. Within them, a >= 0 and b >= 0
// is min(a, b) >= 0. Both hold for strict comparisons too, but not for a mixture.
type folder struct {
	values      *circuit.Circuit
	firstFolded int // a comparison that reads only variables before this one stays as it is
}

func (f folder) fold(c Condition) Condition {
	if c.IsComparison() {
		return c
	}
	var parts []Condition
	for _, part := range c.Operands(c.Kind) {
		part = f.fold(part)
		if c.Kind == Or && part.Kind == And {
			if joined := f.join(And, part.Parts); joined.IsComparison() {
				part = joined
			}
		}
		parts = append(parts, part)
	}
	if c.Kind == And {
		return All(parts...)
	}
	return f.join(Or, parts)
}

// join makes one comparison of the strict ones among some operands, and one of those that are not.
func (f folder) join(kind Kind, operands []Condition) Condition {
	var parts []Condition
	values := map[Kind][]linear.Form{}
	for _, c := range operands {
		if _, folded := c.Value.Split(f.firstFolded); folded.IsConstant() {
			parts = append(parts, c)
		} else {
			values[c.Kind] = append(values[c.Kind], c.Value)
		}
	}
	op := circuit.Max
	if kind == And {
		op = circuit.Min
	}
	for _, comparison := range []Kind{AtLeastZero, AboveZero} {
		if args := values[comparison]; args != nil {
			parts = append(parts, Condition{Kind: comparison, Value: f.values.Apply(op, args...)})
		}
	}
	return join(kind, parts)
}
