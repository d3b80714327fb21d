package compile

import (
	"context"
	"fmt"
	"slices"

	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/fault"
	"github.com/hinge-relu/hinge/internal/function"
	"github.com/hinge-relu/hinge/internal/function/circuit"
	"github.com/hinge-relu/hinge/internal/proof"
	"github.com/hinge-relu/hinge/internal/search/evidence"
	"github.com/hinge-relu/hinge/internal/search/simplify"
)

// Derived is a function, with the steps that lead to it from the source as read. For the tiled regions
// of a conditional, the steps stop at the conditional: the regions only guide the constructions.
type Derived struct {
	*function.Func
	Derivation evidence.Lazy
}

// AsRead returns f with no steps yet.
func AsRead(ctx context.Context, f *function.Func) Derived {
	return Derived{f, func() evidence.Derivation { return evidence.From(ctx, f.On(f.Reach()).Plain()) }}
}

// The advice for a smooth function, where a command can approximate it and where it cannot.
const (
	AddMaxError  = "add --max-error E for a result that is proved to be within E of it"
	CompileFirst = "compile it with --max-error first, and use that network"
)

// Prepare runs the first passes alone, for the analyses: it returns f without calls and conditionals,
// and by output how far that is from f. The error for a conditional that jumps has the point.
func Prepare(ctx context.Context, f Derived) (prepared Derived, deviation []rat.Rat, err error) {
	if err := f.RefuseSmooth(CompileFirst); err != nil {
		return f, nil, err
	}
	f, deviation, err = WithoutCalls(f)
	if err == nil && f.Conditional() {
		f, err = withoutConditionals(ctx, f)
	}
	return f, deviation, err
}

// Deviation returns, by output, how far f is from the circuit with stand-ins for the regions that it calls.
func Deviation(f *function.Func) ([]rat.Rat, error) {
	_, deviation, err := WithoutCalls(Derived{Func: f})
	return deviation, err
}

// Link finds and proves a stand-in for each of the regions that f calls, unless they have one.
func Link(ctx context.Context, f *function.Func) error {
	for _, callee := range f.Callees() {
		if err := LinkCallee(ctx, callee); err != nil {
			return err
		}
	}
	return nil
}

// LinkCallee is Link for one callee.
func LinkCallee(ctx context.Context, callee *function.Callee) (err error) {
	if callee.StandIn == nil {
		callee.StandIn, err = standInFor(ctx, callee.Func)
	}
	if err != nil && callee.Title != "" {
		return fmt.Errorf("%s: %w", callee.Title, err)
	}
	return err
}

func standInFor(ctx context.Context, f *function.Func) (*function.StandIn, error) {
	near, err := Continuous(ctx, AsRead(ctx, f))
	if err != nil {
		return nil, err
	}
	d := near.Derivation()
	c := proof.Certificate{Claim: proof.Claim{Bound: d.Bound()}}
	c.Functions = [2]proof.Function{f.Plain(), f.WithCircuit(near.Circuit).Plain()}
	if c.Steps, err = d.Close(); err != nil {
		return nil, err
	}
	proved, err := evidence.Replay(ctx, c)
	if err != nil {
		return nil, err
	}
	steps, err := d.Steps()
	return &function.StandIn{StandIn: circuit.StandIn{Circuit: near.Circuit, Bounds: proved.Bounds()}, Steps: steps}, err
}

// WithoutCalls puts in the stand-ins. Plain choices go first, since a maximum carries a deviation better than a conditional.
func WithoutCalls(f Derived) (Derived, []rat.Rat, error) {
	if f.Callees() == nil {
		return f, make([]rat.Rat, len(f.Outputs)), nil
	}
	plain, box := simplify.PlainChoices(f.Expression()), f.Reach().Bounds()
	replaced, deviation, ok := plain.Replace(function.StandIns(f.Callees()), box)
	if !ok {
		return f, nil, fault.Inputf("a condition reads regions that are continuous only to rounding, so it may take the wrong branch, " +
			"and the error of that has no bound; bound every input with --domain")
	}
	var rule proof.Calls
	for _, callee := range f.Callees() {
		rule.Callees = append(rule.Callees, callee.StandIn.Steps)
	}
	from := f.Derivation.Then(func(d evidence.Derivation) evidence.Derivation {
		d = d.NarrowTo(box).Circuit(plain.Rule(), plain.Circuit)
		if !plain.Has(circuit.Call) {
			return d.Step(proof.Rewrite{}, &proof.Body{Circuit: replaced})
		}
		return d.Step(rule, &proof.Body{Circuit: replaced}, deviation...)
	})
	return Derived{f.WithCircuit(replaced), from}, deviation, nil
}

// Gates returns a circuit for a grid, a mesh, a network or a circuit, with the steps that lead to it.
// With relays, a grid's indices pass through a layer of their own.
func (f Derived) Gates(relays bool) (*circuit.Circuit, evidence.Lazy) {
	if body, isMesh := f.Body.(function.Mesh); isMesh {
		return f.stars(body)
	}
	body, isGrid := f.Body.(function.Grid)
	if !isGrid {
		return f.AsCircuit(), f.Derivation
	}
	cropped := body.Cropped(f.Reach())
	c := cropped.Circuit(relays)
	if body.Through != nil {
		c = c.Precompose(len(f.Inputs), body.Through).Prune()
	}
	rule := proof.Hats{Relays: relays}
	for k, axis := range cropped.Axes {
		first := slices.IndexFunc(body.Grid.Axes[k], axis[0].Equal)
		rule.Lines = append(rule.Lines, [2]int{first, first + len(axis) - 1})
	}
	return c, f.Derivation.Then(func(d evidence.Derivation) evidence.Derivation {
		return d.NarrowTo(f.Reach().Bounds()).Circuit(rule, c)
	})
}

// RefuseJumps returns the error for a conditional that jumps on its domain, or nil.
func RefuseJumps(ctx context.Context, f *function.Func) error {
	if !f.Conditional() || f.Smooth() {
		return nil
	}
	_, _, err := Prepare(ctx, AsRead(ctx, f.WithCircuit(f.AsCircuit())))
	return err
}
