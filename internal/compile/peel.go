package compile

import (
	"context"
	"fmt"
	"slices"

	"github.com/hinge-relu/hinge/internal/check"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/polytope"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/function"
	"github.com/hinge-relu/hinge/internal/function/circuit"
	"github.com/hinge-relu/hinge/internal/function/partition"
	"github.com/hinge-relu/hinge/internal/search/cells"
)

// Peeled says whether one layer computes a function. With neither a Circuit nor a Witness, that is unknown.
type Peeled struct {
	Circuit   *circuit.Circuit // an affine map plus hinges, each of which crosses the domain
	Deviation rat.Rat          // proved; 0 but for rounded regions
	Witness   *Witness
}

// Witness is two points of one hyperplane at which the gradient jumps differently.
// An affine map plus hinges has the same jump all along each, so one layer is impossible.
type Witness struct {
	Plane  linear.Form
	Output int
	Points [2][]rat.Rat
	Jumps  [2]rat.Rat // as multiples of the plane's normal

	Rounded bool // it speaks of the lattice for rounded regions
}

// Text states the witness.
func (w *Witness) Text(f *function.Func) string {
	text := fmt.Sprintf("across the hyperplane %s = 0, the slope of %s changes by %s at %s but by %s at %s, and one layer bends the same way all along a hyperplane",
		f.Text(w.Plane), f.Outputs[w.Output], w.Jumps[0].Brief(), briefPoint(w.Points[0]), w.Jumps[1].Brief(), briefPoint(w.Points[1]))
	if w.Rounded {
		text += " (this speaks of the lattice fitted to the rounded regions; a larger --data-tol may allow another)"
	}
	return text
}

// crease is a hyperplane and the jump across it, per output, at a point.
type crease struct {
	plane linear.Form
	point []rat.Rat
	jumps []rat.Rat
}

// peeler collects creases along lines, until their hinges are proved to give the function or two disagree.
type peeler struct {
	*tracer
	options    cells.Options
	atlas      *check.Atlas // for regions
	tolerances []rat.Rat    // by output; nil for exact data
	planes     linear.Set
	creases    []crease
	witness    *Witness
	failed     bool
	accept     func(*Witness) bool // nil to accept all
	rejected   bool
}

// Peel decides whether one hidden layer computes f on its domain.
func Peel(ctx context.Context, f *function.Func, o cells.Options) (Peeled, error) {
	if f.HasRegions() {
		j := &job{ctx: ctx, f: f, Options: Options{Options: o}}
		r, err := j.regions()
		if err != nil {
			return Peeled{}, err
		}
		p, err := j.peelRegions(r)
		if err != nil || p.Circuit != nil || p.Witness != nil {
			return p, err
		}
		lattices, err := j.lattices(r)
		if err != nil {
			return p, err
		}
		return j.peelLattice(r, lattices[0])
	}
	return peelCircuit(ctx, f, o, nil)
}

// peelCircuit searches on past the witnesses that accept rejects, if the domain has an interior.
func peelCircuit(ctx context.Context, f *function.Func, o cells.Options, accept func(*Witness) bool) (Peeled, error) {
	chart, _ := f.Domain.Hull()
	if len(chart.Coords) == len(f.Inputs) {
		return peelSolid(ctx, f, o, accept)
	}
	p, err := peelSolid(ctx, f.Precompose(make([]string, len(chart.Coords)), chart.Point), o, nil)
	if p.Circuit != nil {
		p.Circuit = p.Circuit.Precompose(len(f.Inputs), chart.Coords)
	}
	if w := p.Witness; w != nil {
		w.Plane, w.Points = w.Plane.Substitute(chart.Coords), [2][]rat.Rat{linear.EvalAll(chart.Point, w.Points[0]), linear.EvalAll(chart.Point, w.Points[1])}
	}
	return p, err
}

func peelSolid(ctx context.Context, f *function.Func, o cells.Options, accept func(*Witness) bool) (Peeled, error) {
	c, box := f.AsCircuit(), f.Domain.Bounds()
	if !f.Piecewise() {
		c = c.Prune().Settle(box)
		if plain := oneLayerAlready(c, f.Domain); plain != nil {
			return Peeled{Circuit: plain}, nil
		}
	}
	p := &peeler{tracer: newTracer(ctx, f, c, box, f.Domain.Inside()), options: o, accept: accept}
	return p.run()
}

// oneLayerAlready returns the normal form of c, without the hinges that miss the domain, if it has one layer.
func oneLayerAlready(c *circuit.Circuit, domain polytope.Polyhedron) *circuit.Circuit {
	if _, terms := arguments(c); circuit.Level(c.Levels(), c.Outputs...) > 1 && terms > largeCircuit/4 {
		return nil
	}
	c = c.Normalize()
	if circuit.Level(treeDepths(c), c.Outputs...) > 1 {
		return nil
	}
	box, whole := domain.AsBox()
	return c.Rewrite(func(out *circuit.Circuit, _ int, g circuit.Gate) linear.Form {
		r := box.Range(g.Args[1])
		if !whole {
			r = domain.Range(g.Args[1])
		}
		switch {
		case r.HasLo && r.Lo.Sign() >= 0:
			return g.Args[1]
		case r.HasHi && r.Hi.Sign() <= 0:
			return linear.Form{}
		}
		return out.Relu(g.Args[1])
	})
}

func (j *job) peelRegions(r *regions) (Peeled, error) {
	i := slices.IndexFunc(r.Bodies, func(b *cells.Body) bool { return b.Solid })
	if i < 0 {
		if c := affineThrough(r.Atlas); c != nil {
			if _, failed, err := r.Hinges(j.ctx, c, make([]rat.Rat, len(r.Laws))); failed < 0 {
				return Peeled{Circuit: c}, err
			}
		}
	}
	if i < 0 || r.rounded && !r.box.Bounded() {
		return Peeled{}, nil
	}
	p := &peeler{tracer: newTracer(j.ctx, j.f, nil, r.box, r.Bodies[i].Shape.Inside()), options: j.Options.Options, atlas: r.Atlas}
	if r.rounded {
		p.tolerances = r.tolerances
	}
	return p.run()
}

// peelLattice serves rounded regions, which have no exact creases, though their lattice has.
func (j *job) peelLattice(r *regions, e expression) (Peeled, error) {
	deviation, err := e.prove()
	if err != nil {
		return Peeled{}, err
	}
	accept := func(w *Witness) bool {
		w.Rounded = !deviation.IsZero()
		return r.bears(w)
	}
	p, err := peelCircuit(j.ctx, j.f.With(function.Circuit{Circuit: e.circuit}).On(e.hull()), j.Options.Options, accept)
	if p.Deviation = deviation; p.Witness != nil && !accept(p.Witness) {
		p.Witness = nil
	}
	return p, err
}

// bears reports whether the regions themselves bear out a witness for their lattice. They do not care what it
// does in a hole, nor that rounding has split one of their hyperplanes into several.
func (r *regions) bears(w *Witness) bool {
	var bends []linear.Form
	for _, x := range w.Points {
		if _, ok := r.bendAt(x, w, r.gap); !ok {
			return false
		}
		if bend, ok := r.bendAt(x, w, r.gap.Mul(rat.Int(16))); ok {
			bends = append(bends, bend)
		}
	}
	if !w.Rounded || len(bends) < 2 {
		return true
	}
	claimed := w.Plane.Linear().Scale(w.Jumps[0].Sub(w.Jumps[1]))
	return !partition.Reach(bends[0].Sub(bends[1]), rat.Int(8)).Less(partition.Reach(claimed, rat.One))
}

// bendAt returns the change of gradient between a step to either side of the witness's plane at x, if there are regions there.
func (r *regions) bendAt(x []rat.Rat, w *Witness, step rat.Rat) (bend linear.Form, ok bool) {
	for _, side := range []rat.Rat{rat.One, rat.Int(-1)} {
		near := slices.Clone(x)
		for _, t := range w.Plane.Terms {
			near[t.Var] = near[t.Var].Add(step.Mul(side).Mul(rat.Int(int64(t.Coef.Sign()))))
		}
		i := slices.IndexFunc(r.Bodies, func(b *cells.Body) bool { return b.Solid && b.Shape.Contains(near) })
		if i < 0 {
			return bend, false
		}
		bend = bend.AddScaled(side, r.Laws[w.Output][i].Linear())
	}
	return bend, true
}

func (p *peeler) run() (Peeled, error) {
	var target []rat.Rat // a point where the hinges so far are wrong
	for idle, lines := 0, 0; idle < 64 && (!p.rejected || lines < 128); idle, lines = idle+1, lines+1 {
		known, from := len(p.creases), p.randomPoint(p.base, linear.Form{})
		err := p.walk(p.base, from)
		if target != nil && err == nil {
			err = p.walk(from, target)
		}
		if err != nil || p.witness != nil || p.failed {
			return Peeled{Witness: p.witness}, err
		}
		if len(p.creases) > known {
			idle, target = -1, nil
		}
		if idle < 1 || target != nil || p.rejected {
			continue
		}
		result, wrong, err := p.prove()
		if err != nil {
			return Peeled{}, err
		}
		if target = wrong; wrong == nil {
			return result, nil
		}
	}
	return Peeled{}, nil
}

// prove compares the hinges so far with the function, and returns a point where they differ, if any.
func (p *peeler) prove() (Peeled, []rat.Rat, error) {
	c := circuit.New(len(p.f.Inputs))
	sign := signAt(p.base, linear.Form{}, 0)
	laws := p.laws(p.base, linear.Form{}, 0)
	for o, law := range laws {
		var sum linear.Sum
		for _, crease := range p.creases {
			if !crease.jumps[o].IsZero() {
				sum.Add(crease.jumps[o], c.Relu(crease.plane.Scale(rat.Int(-int64(sign(crease.plane))))))
			}
		}
		c.Outputs = append(c.Outputs, sum.Form().Add(law))
	}
	if p.atlas != nil {
		tolerances := make([]rat.Rat, len(laws))
		copy(tolerances, p.tolerances)
		deviation, failed, err := p.atlas.Hinges(p.ctx, c, tolerances)
		if failed >= 0 {
			return Peeled{}, p.atlas.Bodies[failed].Shape.Inside(), err
		}
		return Peeled{Circuit: c, Deviation: deviation}, nil, err
	}
	s := check.Search{F: p.f, G: p.f.With(function.Circuit{Circuit: c}), Signs: []int{1, -1}, Goal: cells.Goal{AnyPoint: true}, Options: p.options}
	if err := s.Run(p.ctx); err != nil || s.Best.Point == nil {
		return Peeled{Circuit: c}, nil, err
	}
	wrong := slices.Clone(s.Best.Point)
	for k, step := range s.Best.Ray {
		if s.Best.Value.Sign() == 0 {
			wrong[k] = wrong[k].Add(step)
		}
	}
	return Peeled{}, wrong, nil
}

// walk notes the creases on the line through two points, and tests the known ones that cross it.
func (p *peeler) walk(from, to []rat.Rat) error {
	line, on, breaks, err := p.trace(from, to)
	if err != nil || line == nil {
		return err
	}
	known, met := len(p.creases), map[int]bool{}
	var before []linear.Form
	for piece := 0; piece <= len(breaks) && p.witness == nil && !p.failed; piece++ {
		laws := p.laws(pointOn(line, middle(breaks, piece, on)), linear.Form{}, 0)
		if laws != nil && before != nil {
			met[p.bend(before, laws, line, breaks[piece-1])] = true
		}
		if laws != nil {
			before = laws
		}
		if err := p.ctx.Err(); err != nil {
			return err
		}
	}
	for i, old := range p.creases[:known] {
		along := old.plane.Substitute(line)
		if met[i] || along.IsConstant() || p.witness != nil {
			continue
		}
		x := pointOn(line, along.Const.Div(along.Coef(0)).Neg())
		if p.tolerances == nil {
			p.examine(old.plane, x)
		} else if p.laws(x, linear.Form{}, 0) != nil {
			p.failed = true
		}
	}
	return nil
}

// bend notes the change between two laws along a line, at t, and returns the number of its crease, or -1.
func (p *peeler) bend(before, after, line []linear.Form, t rat.Rat) int {
	changes, leading := make([]linear.Form, len(before)), -1
	for o := range changes {
		changes[o] = after[o].Sub(before[o])
		if !changes[o].IsConstant() && leading < 0 && (p.tolerances == nil || !p.negligible(changes[o], o)) {
			leading = o
		}
	}
	if leading < 0 {
		return -1
	}
	x := pointOn(line, t)
	if p.tolerances != nil {
		return p.roundedBend(changes, leading, line)
	}
	plane, _ := changes[leading].Monic()
	if !plane.Eval(x).IsZero() {
		return -1
	}
	known := len(p.creases)
	i := p.examine(plane, x)
	for try := 0; len(p.creases) > known && known < 8 && try < 4 && p.witness == nil; try++ {
		p.examine(plane, p.randomPoint(x, plane))
	}
	return i
}

// examine finds the jump across a plane at x, compares it with what is known, and returns the crease's number, or -1.
func (p *peeler) examine(plane linear.Form, x []rat.Rat) int {
	above, below := p.laws(x, plane, 1), p.laws(x, plane, -1)
	if above == nil || below == nil {
		return -1
	}
	here := crease{plane, x, make([]rat.Rat, len(above))}
	for o := range above {
		change := above[o].Sub(below[o])
		if here.jumps[o] = change.Coef(plane.Terms[0].Var); !plane.Scale(here.jumps[o]).Equal(change) {
			p.failed = true // the function jumps
			return -1
		}
	}
	i, added := p.planes.Add(plane)
	if added {
		p.creases = append(p.creases, here)
	}
	for o, old := range p.creases[i].jumps {
		if old.Equal(here.jumps[o]) {
			continue
		}
		w := &Witness{Plane: plane, Output: o, Points: [2][]rat.Rat{p.creases[i].point, x}, Jumps: [2]rat.Rat{old, here.jumps[o]}}
		if p.accept == nil || p.accept(w) {
			p.witness = w
		} else {
			p.rejected = true
		}
	}
	return i
}

func (p *peeler) negligible(change linear.Form, o int) bool {
	r := p.box.Range(change)
	return !p.tolerances[o].Less(rat.Max(r.Lo.Abs(), r.Hi.Abs()))
}

// roundedBend is bend for rounded data, where a crease is known again by being near.
func (p *peeler) roundedBend(changes []linear.Form, leading int, line []linear.Form) int {
	plane := changes[leading]
	if plane.Substitute(line).Coef(0).Sign() < 0 {
		plane = plane.Neg()
	}
	pivot := slices.MaxFunc(plane.Terms, func(a, b linear.Term) int { return a.Coef.Abs().Cmp(b.Coef.Abs()) })
	for i, old := range p.creases {
		if p.negligible(plane.Sub(old.plane), leading) || p.negligible(plane.Add(old.plane), leading) {
			return i
		}
	}
	here := crease{plane: plane}
	for _, change := range changes {
		here.jumps = append(here.jumps, change.Coef(pivot.Var).Div(pivot.Coef))
	}
	p.creases = append(p.creases, here)
	wall, zero := cells.NewLaw(plane, len(line)), cells.NewLaw(linear.Form{}, len(line))
	p.failed = len(p.creases) >= len(p.f.Regions()) || slices.ContainsFunc(p.atlas.Bodies, func(b *cells.Body) bool {
		return b.Exceeds(wall, zero, p.tolerances[leading]) && b.Exceeds(zero, wall, p.tolerances[leading]) // the crease ends
	})
	return len(p.creases) - 1
}
