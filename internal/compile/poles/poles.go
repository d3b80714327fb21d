// Package poles finds the points at which a smooth formula has no value, so that an error can name them.
// Nothing is proved by it: the checker refuses any bound on a stretch that may hold a pole.
package poles

import (
	"context"
	"math"
	"slices"

	"github.com/hinge-relu/hinge/internal/check/enclose"
	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/literal"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/exact/ratops"
	"github.com/hinge-relu/hinge/internal/fault"
	"github.com/hinge-relu/hinge/internal/function"
	"github.com/hinge-relu/hinge/internal/function/circuit"
	"github.com/hinge-relu/hinge/internal/phrase"
)

// work is the number of gates that each of the two searches encloses before it gives up: about a second.
const work = 400_000

type box []enclose.Interval

type finder struct {
	ctx    context.Context
	f      *function.Func
	c      *enclose.Circuit
	domain []enclose.Form
	whole  box
}

// Refuse returns an error with the place if a smooth formula has a pole on its bounded domain, or takes the
// logarithm of a number that is not above 0, or a root of one that is below 0.
func Refuse(ctx context.Context, f *function.Func) error {
	p := &finder{ctx: ctx, f: f, c: enclose.NewCircuit(f.Expression().Prune()), domain: enclose.NewForms(f.Domain.Rows)}
	for _, side := range f.Domain.Bounds() {
		p.whole = append(p.whole, enclose.Between(side.Lo, side.Hi))
	}
	if err := p.findPole(); err != nil {
		return err
	}
	return p.findNegativeRoot()
}

func (p *finder) steps() int { return max(work/(len(p.c.Gates)+1), 64*len(p.whole)) }

// findPole follows boxes on which a value may not exist, and first the half on which the cause is nearer to 0.
func (p *finder) findPole() error {
	stack := []box{p.whole}
	for step := 0; len(stack) > 0 && p.ctx.Err() == nil; step++ {
		b := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		gate, found := p.first(b, p.isPole)
		if !found {
			continue
		}
		lower, upper, ok := p.halves(b, 0x1p-100)
		switch {
		case !ok:
			return p.poleError(gate, b, "at")
		case step > p.steps():
			return p.poleError(gate, b, "at or very near")
		case p.distance(gate, lower) < p.distance(gate, upper):
			stack = append(stack, upper, lower)
		default:
			stack = append(stack, lower, upper)
		}
	}
	return p.ctx.Err()
}

// findNegativeRoot goes through the boxes on which a root's argument may be negative, largest first.
func (p *finder) findNegativeRoot() error {
	queue := []box{p.whole}
	for step := 0; step < len(queue) && step < p.steps() && p.ctx.Err() == nil; step++ {
		b := queue[step]
		if _, found := p.first(b, p.mayBeNegativeRoot); !found {
			continue
		}
		x := p.pointOf(b, 0)
		gate, found := p.first(boxOf(x), p.isNegativeRoot)
		if found && p.f.Domain.Contains(x) {
			return fault.Inputf("there is no value at %s, where %s is negative; narrow the domain",
				p.place(x), p.describe(gate, "the argument", "of a root or a fractional power"))
		}
		if lower, upper, ok := p.halves(b, 0x1p-50); ok {
			queue = append(queue, lower, upper)
		}
	}
	return p.ctx.Err()
}

func (p *finder) variables(b box) []enclose.Jet {
	inputs := make([]enclose.Jet, len(b))
	for k, side := range b {
		inputs[k].Value = side
	}
	return p.c.Variables(inputs...)
}

// first returns the earliest gate that passes a test, of those that the outputs may depend on in a box.
func (p *finder) first(b box, test func(gate int, variables []enclose.Jet) bool) (gate int, found bool) {
	variables := p.variables(b)
	if slices.ContainsFunc(p.domain, func(row enclose.Form) bool { return row.At(variables).Value.Hi < 0 }) {
		return 0, false
	}
	live := make([]bool, len(variables))
	read := func(forms ...linear.Form) {
		for _, f := range forms {
			for _, t := range f.Terms {
				live[t.Var] = true
			}
		}
	}
	read(p.c.Outputs...)
	for i, g := range slices.Backward(p.c.Gates) {
		if !live[p.c.Inputs+i] {
			continue
		}
		if test(i, variables) {
			gate, found = i, true
		}
		switch condition := p.argument(i, variables); {
		case g.Op == circuit.Choice && condition.Lo >= 0:
			read(g.Args[0], g.Args[1])
		case g.Op == circuit.Choice && condition.Hi < 0:
			read(g.Args[0], g.Args[2])
		default:
			read(g.Args...)
		}
	}
	return gate, found
}

func (p *finder) argument(gate int, variables []enclose.Jet) enclose.Interval {
	return p.c.Args[gate][0].At(variables).Value
}

func (p *finder) isPole(gate int, variables []enclose.Jet) bool {
	return !variables[p.c.Inputs+gate].Value.Defined()
}

func (p *finder) isRoot(gate int) bool {
	g := p.c.Gates[gate]
	return g.Op == circuit.Power && !ratops.IsInt(g.Args[1].Const)
}

func (p *finder) isNegativeRoot(gate int, variables []enclose.Jet) bool {
	return p.isRoot(gate) && p.argument(gate, variables).Hi < 0
}

// mayBeNegativeRoot passes over an argument that is below 0 only by rounding, as 1 - x^2 is at x = 1.
func (p *finder) mayBeNegativeRoot(gate int, variables []enclose.Jet) bool {
	if !p.isRoot(gate) {
		return false
	}
	form := p.c.Gates[gate].Args[0]
	size := math.Abs(form.Const.Approx())
	for _, t := range form.Terms {
		size = max(size, math.Abs(t.Coef.Approx())*variables[t.Var].Value.Magnitude())
	}
	return p.argument(gate, variables).Lo < -max(size*0x1p-42, interval.Tiny)
}

// distance returns how far from 0 the argument of a gate is in the middle of a box.
func (p *finder) distance(gate int, b box) float64 {
	middle := make(box, len(b))
	for k, side := range b {
		middle[k] = enclose.Point(side.Middle())
	}
	return p.argument(gate, p.variables(middle)).Magnitude()
}

// halves cuts the side that is the largest share of the domain's, unless all are below the least share.
func (p *finder) halves(b box, least float64) (lower, upper box, ok bool) {
	widest := -1
	for k, side := range b {
		share := (float64(side.Hi/2) - float64(side.Lo/2)) / (float64(p.whole[k].Hi/2) - float64(p.whole[k].Lo/2))
		if middle := side.Middle(); share > least && side.Lo < middle && middle < side.Hi {
			widest, least = k, share
		}
	}
	if widest < 0 {
		return nil, nil, false
	}
	lower, upper = slices.Clone(b), slices.Clone(b)
	lower[widest].Hi, upper[widest].Lo = b[widest].Middle(), b[widest].Middle()
	return lower, upper, true
}

// pointOf returns a short point of a box that is widened by a share of the domain.
func (p *finder) pointOf(b box, share float64) (x []rat.Rat) {
	for k, side := range b {
		play := rat.FromFloat(share * (float64(p.whole[k].Hi/2) - float64(p.whole[k].Lo/2)))
		x = append(x, literal.Shortest(rat.FromFloat(side.Lo).Sub(play), rat.FromFloat(side.Hi).Add(play)))
	}
	return x
}

func boxOf(x []rat.Rat) (b box) {
	for _, v := range x {
		b = append(b, enclose.Of(v))
	}
	return b
}

func (p *finder) poleError(gate int, b box, at string) error {
	place := p.place(p.pointOf(b, 1e-7))
	if p.c.Gates[gate].Op == circuit.Log {
		return fault.Inputf("there is no value %s %s, where %s is not above 0; narrow the domain",
			at, place, p.describe(gate, "the argument", "of log, or of a power with a variable exponent,"))
	}
	return fault.Inputf("there is a pole %s %s, where %s is 0; narrow the domain", at, place, p.describe(gate, "the divisor", ""))
}

func (p *finder) place(x []rat.Rat) string {
	if len(x) == 0 {
		return "any point"
	}
	var items []string
	for k, v := range x {
		items = append(items, p.f.Inputs[k]+" = "+literal.Brief(v))
	}
	return phrase.List(items)
}

// describe names the argument of a gate, with its text if it is affine in the inputs.
func (p *finder) describe(gate int, before, after string) string {
	form := p.c.Gates[gate].Args[0]
	if _, gates := form.Split(p.c.Inputs); gates.IsConstant() {
		before += " " + p.f.Text(form)
	}
	if after == "" {
		return before
	}
	return before + " " + after
}
