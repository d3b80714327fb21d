package onelayer

import (
	"slices"

	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/function"
	"github.com/hinge-relu/hinge/internal/function/circuit"
	"github.com/hinge-relu/hinge/internal/search/atlas"
	"github.com/hinge-relu/hinge/internal/search/cells"
	"github.com/hinge-relu/hinge/internal/search/extremum"
)

// crease is a hyperplane and the jump across it, per output, at a point.
type crease struct {
	plane linear.Form
	point []rat.Rat
	jumps []rat.Rat
}

// collector collects creases along lines, until their hinges are found to give the function or two disagree.
type collector struct {
	*tracer
	options    cells.Options
	atlas      *atlas.Atlas // for regions
	tolerances []rat.Rat    // by output; nil for exact data
	planes     linear.Set
	creases    []crease
	witness    *Witness
	failed     bool
	accept     func(*Witness) bool // nil to accept all
	rejected   bool
}

func (p *collector) run() (Outcome, error) {
	var target []rat.Rat // a point where the hinges so far are wrong
	for idle, lines := 0, 0; idle < 64 && (!p.rejected || lines < 128); idle, lines = idle+1, lines+1 {
		known, from := len(p.creases), p.randomPoint(p.base, linear.Form{})
		err := p.walk(p.base, from)
		if target != nil && err == nil {
			err = p.walk(from, target)
		}
		if err != nil || p.witness != nil || p.failed {
			return Outcome{Witness: p.witness}, err
		}
		if len(p.creases) > known {
			idle, target = -1, nil
		}
		if idle < 1 || target != nil || p.rejected {
			continue
		}
		result, wrong, err := p.compare()
		if err != nil {
			return Outcome{}, err
		}
		if target = wrong; wrong == nil {
			return result, nil
		}
	}
	return Outcome{}, nil
}

// compare compares the hinges so far with the function, and returns a point where they differ, if any.
func (p *collector) compare() (Outcome, []rat.Rat, error) {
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
		failed, err := firstMisfit(p.ctx, p.atlas, c, tolerances)
		if failed >= 0 {
			return Outcome{}, p.atlas.Bodies[failed].Shape.Inside(), err
		}
		return Outcome{Circuit: c}, nil, err
	}
	s := extremum.Search{F: p.f, G: p.f.With(function.Circuit{Circuit: c}), Signs: []int{1, -1}, Goal: cells.Goal{AnyPoint: true}, Options: p.options}
	if err := s.Run(p.ctx); err != nil || s.Best.Point == nil {
		return Outcome{Circuit: c}, nil, err
	}
	wrong := slices.Clone(s.Best.Point)
	for k, step := range s.Best.Ray {
		if s.Best.Value.Sign() == 0 {
			wrong[k] = wrong[k].Add(step)
		}
	}
	return Outcome{}, wrong, nil
}

// walk notes the creases on the line through two points, and tests the known ones that cross it.
func (p *collector) walk(from, to []rat.Rat) error {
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
func (p *collector) bend(before, after, line []linear.Form, t rat.Rat) int {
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
func (p *collector) examine(plane linear.Form, x []rat.Rat) int {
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

func (p *collector) negligible(change linear.Form, o int) bool {
	r := p.box.Range(change)
	return !p.tolerances[o].Less(rat.Max(r.Lo.Abs(), r.Hi.Abs()))
}

// roundedBend is bend for rounded data, where a crease is known again by being near.
func (p *collector) roundedBend(changes []linear.Form, leading int, line []linear.Form) int {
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
	p.failed = len(p.creases) >= len(p.atlas.Bodies) || slices.ContainsFunc(p.atlas.Bodies, func(b *cells.Body) bool {
		return b.Exceeds(wall, zero, p.tolerances[leading]) && b.Exceeds(zero, wall, p.tolerances[leading]) // the crease ends
	})
	return len(p.creases) - 1
}
