package function

import (
	"slices"

	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/fault"
	"github.com/hinge-relu/hinge/internal/natural"
	"github.com/hinge-relu/hinge/internal/phrase"
)

// positions returns where each of names is in all, if every one is there exactly once.
func positions(names, all []string) ([]int, bool) {
	index := make(map[string]int, len(all))
	for i, name := range all {
		index[name] = i
	}
	found := make([]int, len(names))
	seen := map[string]bool{}
	for k, name := range names {
		i, ok := index[name]
		if !ok || seen[name] || len(index) < len(all) {
			return nil, false
		}
		found[k] = i
		seen[name] = true
	}
	return found, true
}

// over returns f as a function of the given inputs, which include its own.
func (f *Func) over(inputs []string) *Func {
	if slices.Equal(f.Inputs, inputs) {
		return f
	}
	at, _ := positions(f.Inputs, inputs)
	return f.Precompose(inputs, pick(linear.Variables(len(inputs)), at))
}

// AlignInputs returns a and b over the same inputs, if their names say how.
func AlignInputs(a, b *Func) (left, right *Func, ok bool) {
	_, aInB := positions(a.Inputs, b.Inputs)
	_, bInA := positions(b.Inputs, a.Inputs)
	switch {
	case aInB && a.Bare && !b.Bare:
		return a.over(b.Inputs), b, true
	case bInA && (aInB || b.Bare):
		return a, b.over(a.Inputs), true
	case a.Bare && b.Bare:
		union := slices.Concat(a.Inputs, b.Inputs)
		slices.SortFunc(union, natural.Compare)
		union = slices.Compact(union)
		return a.over(union), b.over(union), true
	}
	return a, b, false
}

// AlignOutputs returns b with its outputs in the order of a's, if they have the same names.
func AlignOutputs(a, b *Func) (right *Func, ok bool) {
	order, ok := positions(a.Outputs, b.Outputs)
	if !ok || len(a.Outputs) != len(b.Outputs) {
		return b, false
	}
	if slices.IsSorted(order) {
		return b, true
	}
	return b.Select(order), true
}

// Match returns a and b with the same inputs, outputs and domain, and says how they were matched.
func Match(a, b *Func) (left, right *Func, how string, err error) {
	a, b, inputsByName := AlignInputs(a, b)
	if len(a.Inputs) != len(b.Inputs) {
		const remedy = "drop some with --fix, or name a formula's inputs, as in f(x, y) = ..."
		return nil, nil, "", otherCount(a.Inputs, b.Inputs, "input", remedy)
	}
	b, outputsByName := AlignOutputs(a, b)
	if len(a.Outputs) != len(b.Outputs) {
		const remedy = "choose with --left select=K or --right select=K"
		return nil, nil, "", otherCount(a.Outputs, b.Outputs, "output", remedy)
	}
	way := map[bool]string{true: "by name", false: "by position"}
	how = "inputs " + way[inputsByName] + ", outputs " + way[outputsByName]
	domain := a.Domain.With(b.Domain.Rows...).Tidy()
	left, right = a.On(domain), b.On(domain)
	if !left.Defined() || !right.Defined() {
		return nil, nil, "", Disjoint(a, b)
	}
	return left, right, how, nil
}

func otherCount(first, second []string, noun, remedy string) error {
	return fault.Inputf("the first source has %s and the second %s; %s",
		phrase.Count(first, noun), phrase.Count(second, noun), remedy)
}

// Disjoint is the error for functions without a common point.
func Disjoint(a, b *Func) error {
	return fault.Inputf("the domains have no point in common: the first is %s, and the second %s",
		a.DomainText(), b.DomainText())
}

// OnCommonInputs returns one or more functions with the same inputs, matched as for two.
func OnCommonInputs(fs []*Func) ([]*Func, error) {
	common := fs[0]
	for _, f := range fs[1:] {
		common, _, _ = AlignInputs(common, f)
		if !f.Bare && common.Bare {
			named := *common
			named.Bare = false
			common = &named
		}
	}
	out := make([]*Func, len(fs))
	for i, f := range fs {
		_, out[i], _ = AlignInputs(common, f)
		if len(out[i].Inputs) != len(common.Inputs) {
			return nil, fault.Inputf("function %d has %s, which do not match %s",
				i+1, phrase.Count(f.Inputs, "input"), phrase.Count(common.Inputs, "input"))
		}
	}
	return out, nil
}

// Align returns a and b with their inputs and outputs in the order that Match gives them, each on its own domain.
func Align(a, b *Func) (left, right *Func) {
	left, right, _ = AlignInputs(a, b)
	right, _ = AlignOutputs(left, right)
	return left, right
}
