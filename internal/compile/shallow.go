package compile

import (
	"fmt"
	"math"

	"github.com/hinge-relu/hinge/internal/compile/identity"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/fault"
	"github.com/hinge-relu/hinge/internal/function"
	"github.com/hinge-relu/hinge/internal/function/circuit"
	"github.com/hinge-relu/hinge/internal/phrase"
)

// cheapToCount is the estimate up to which a network is laid out before it is refused: it may well be smaller.
const cheapToCount = 20_000

// shallow offers constructions for an expression whose trees are too deep.
func (j *job) shallow(e expression) error {
	box := j.domainOf(e).Bounds()
	c := e.circuit.Prune().Settle(box)
	if !e.hats {
		c = c.Flatten(true)
	}
	direct := squeeze(c, j.Depth)
	flat, cause := j.flattenDeep(e, c)
	if cause != nil && fault.KindOf(cause) != fault.TooLarge {
		return cause
	}
	other := squeezed{neurons: math.Inf(1)}
	if cause == nil {
		other = squeeze(flat, j.Depth)
	}
	least := min(direct.neurons, other.neurons)
	if least > max(float64(j.MaxNeurons), cheapToCount) {
		return j.tooLarge(c, flat, least, cause)
	}
	e.hats = false
	if direct.neurons <= 8*least { // the estimates know nothing of sharing
		identities := e
		identities.method += ", with two-layer identities for the maximum"
		if err := j.planned(identities, c, box, direct.plans()); err != nil {
			return err
		}
	}
	if other.neurons <= 8*least {
		e.method = "Wang and Sun's signed sum of minima, from " + e.method
		if err := j.planned(e, flat, box, other.plans()); err != nil {
			return err
		}
	}
	if j.best.neurons > j.MaxNeurons {
		return j.tooLarge(c, flat, float64(j.best.neurons), cause)
	}
	return nil
}

func (j *job) tooLarge(c, flat *circuit.Circuit, neurons float64, cause error) error {
	buildable := func(depth int) bool {
		limit := float64(j.MaxNeurons)
		return squeeze(c, depth).neurons <= limit || flat != nil && squeeze(flat, depth).neurons <= limit
	}
	deepest, depth := circuit.Level(treeDepths(c), c.Outputs...), j.Depth+1
	for depth < deepest && !buildable(depth) {
		depth++
	}
	size := fmt.Sprintf("about %.3g neurons, above the limit of %d", neurons, j.MaxNeurons)
	if math.IsInf(neurons, 1) {
		widest := c
		if flat != nil {
			widest = flat
		}
		values := 0
		for _, g := range widest.Gates {
			values = max(values, len(g.Args))
		}
		size = fmt.Sprintf("more than hinge can build (%v)", cause)
		if values > newBlueprints(identity.Most).reach(j.Depth) {
			// The identities for 7 and 8 values are sums over all orders of them, and so have about n! terms.
			digits, _ := math.Lgamma(float64(values)/math.Pow(4, float64(j.Depth-2)) + 1)
			size = fmt.Sprintf("an estimated 10^%.0f neurons: it holds an extremum of %d values, and the identities at hand reach %d",
				max(digits/math.Ln10, 6), values, newBlueprints(identity.Most).reach(j.Depth))
		}
	}
	if neurons <= DefaultMaxNeurons { // the limit is the caller's own, and may rule out every depth
		return fault.TooLargef("a network with %s exists, but needs %s. Raise --max-neurons, or try --depth %d", phrase.Plural(j.Depth, "hidden layer"), size, depth)
	}
	return fault.TooLargef("a network with %s exists, but needs %s. The least depth that hinge can build is %d: use --depth %d",
		phrase.Plural(j.Depth, "hidden layer"), size, depth, depth)
}

// reach returns the most values that k >= 2 layers can take.
func (b *blueprints) reach(k int) int {
	if k > 16 {
		return math.MaxInt
	}
	return b.most << (2 * (k - 2))
}

// flattenDeep rewrites the terms of the outputs that are too deep, and keeps the others.
func (j *job) flattenDeep(e expression, c *circuit.Circuit) (*circuit.Circuit, error) {
	domain := j.domainOf(e)
	if e.hull != nil {
		domain = e.hull()
	}
	out, depths := circuit.New(c.Inputs), treeDepths(c)
	for o, f := range c.Outputs {
		var sum linear.Sum
		kept, deep := linear.Form{Const: f.Const}, []linear.Term{}
		for _, t := range f.Terms {
			if depths[t.Var] > j.Depth {
				deep = append(deep, t)
			} else {
				kept.Terms = append(kept.Terms, t)
			}
		}
		groups := byInputs(c, deep)
		if e.hats { // its simplices are quicker to find from the grid than from its hats
			kept, groups = linear.Form{}, []linear.Form{f}
		}
		for _, group := range groups {
			part := function.New(j.f.Inputs, j.f.Outputs[o:o+1], function.Circuit{Circuit: c.WithOutputs(group).Prune()})
			if e.hats {
				part = j.f.Select([]int{o})
			}
			minima, err := minimaOf(j.ctx, part.On(domain), effort{newBlueprints(identity.Most).reach(j.Depth), maxMinima}, j.Options.Options)
			if err != nil {
				return nil, err
			}
			for _, m := range minima {
				sum.Add(rat.Int(m.Coef), out.Min(m.Laws...))
			}
		}
		out.Outputs = append(out.Outputs, sum.Form().Add(out.Inline(c.WithOutputs(kept).Prune(), linear.Variables(c.Inputs))[0]))
	}
	return out.Prune(), nil
}

// byInputs adds up the terms that depend on common inputs. Sums of unrelated terms would multiply each other's cells.
func byInputs(c *circuit.Circuit, terms []linear.Term) (groups []linear.Form) {
	root := make([]int, c.Vars())
	for v := range root {
		root[v] = v
	}
	find := func(v int) int {
		for ; root[v] != v; v = root[v] {
			root[v] = root[root[v]]
		}
		return v
	}
	uses := c.WithOutputs(linear.Form{Terms: terms}).Uses()
	for v := c.Inputs; v < c.Vars(); v++ {
		for _, a := range c.Gate(v).Args {
			for i := 0; uses[v] > 0 && i < len(a.Terms); i++ {
				root[find(a.Terms[i].Var)] = find(v)
			}
		}
	}
	index := map[int]int{}
	for _, t := range terms {
		if _, ok := index[find(t.Var)]; !ok {
			index[find(t.Var)], groups = len(groups), append(groups, linear.Form{})
		}
		group := &groups[index[find(t.Var)]]
		group.Terms = append(group.Terms, t)
	}
	return groups
}
