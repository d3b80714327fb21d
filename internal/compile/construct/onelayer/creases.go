package onelayer

import (
	"slices"

	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/search/cells"
)

// walk notes the creases on the line through two points, and tests the known ones that cross it.
func (c *collector) walk(from, to []rat.Rat) error {
	if slices.EqualFunc(from, to, rat.Rat.Equal) {
		return nil
	}
	t, err := c.trace(from, to)
	if err != nil {
		return err
	}
	known := len(c.creases)
	met := map[int]bool{}
	var before []linear.Form
	for piece := 0; piece <= len(t.breaks) && !c.stopped(); piece++ {
		laws, defined := c.lawsAt(t.line.at(t.inside(piece)))
		if defined && before != nil {
			met[c.noteBend(before, laws, t.line, t.breaks[piece-1])] = true
		}
		if defined {
			before = laws
		}
		if err := c.ctx.Err(); err != nil {
			return err
		}
	}
	for i, old := range c.creases[:known] {
		if !met[i] && c.witness == nil {
			c.noteStraightCrossing(old.plane, t.line)
		}
	}
	return nil
}

// noteStraightCrossing looks at the point, if any, where a line crosses the plane of a crease without a bend.
func (c *collector) noteStraightCrossing(plane linear.Form, l line) {
	along := plane.Substitute(l)
	if along.IsConstant() {
		return
	}
	x := l.at(along.Const.Div(along.Coef(0)).Neg())
	if !c.rounded() {
		c.examine(plane, x)
	} else if _, defined := c.lawsAt(x); defined {
		c.hopeless = true
	}
}

// noteBend notes the change between two laws along a line, at t, and returns the number of its crease, or noCrease.
func (c *collector) noteBend(before, after []linear.Form, l line, t rat.Rat) int {
	// If one layer is impossible, one of the first creases mostly shows that, so these get a closer look.
	const (
		firstCreases = 8
		extraPoints  = 4
	)
	changes := make([]linear.Form, len(before))
	leading := -1 // the first output that bends
	for o := range changes {
		changes[o] = after[o].Sub(before[o])
		if leading < 0 && !changes[o].IsConstant() && (!c.rounded() || !c.negligible(changes[o], o)) {
			leading = o
		}
	}
	if leading < 0 {
		return noCrease
	}
	if c.rounded() {
		return c.noteRoundedBend(changes, leading, l)
	}
	x := l.at(t)
	plane, _ := changes[leading].Monic()
	if !plane.Eval(x).IsZero() {
		return noCrease
	}
	known := len(c.creases)
	number := c.examine(plane, x)
	if len(c.creases) > known && known < firstCreases {
		for try := 0; try < extraPoints && c.witness == nil; try++ {
			c.examine(plane, c.randomPoint(x, plane))
		}
	}
	return number
}

// examine finds the jump across a plane at x, and compares it with what is known of that plane.
// It returns the number of the crease, or noCrease.
func (c *collector) examine(plane linear.Form, x []rat.Rat) int {
	above, definedAbove := c.lawsBeside(x, plane, 1)
	below, definedBelow := c.lawsBeside(x, plane, -1)
	if !definedAbove || !definedBelow {
		return noCrease
	}
	here := crease{plane: plane, point: x, jumps: make([]rat.Rat, len(above))}
	for o := range above {
		change := above[o].Sub(below[o])
		here.jumps[o] = change.Coef(plane.Terms[0].Var)
		if !plane.Scale(here.jumps[o]).Equal(change) { // the function itself jumps
			c.hopeless = true
			return noCrease
		}
	}
	number, added := c.planes.Add(plane)
	if added {
		c.creases = append(c.creases, here)
	}
	first := c.creases[number]
	for o, jump := range here.jumps {
		if jump.Equal(first.jumps[o]) {
			continue
		}
		w := &Witness{
			Plane:  plane,
			Output: o,
			Points: [2][]rat.Rat{first.point, x},
			Jumps:  [2]rat.Rat{first.jumps[o], jump},
		}
		if c.accept == nil || c.accept(w) {
			c.witness = w
		} else {
			c.rejected = true
		}
	}
	return number
}

// negligible reports whether a change of output o stays within its tolerance on the whole box.
func (c *collector) negligible(change linear.Form, o int) bool {
	r := c.box.Range(change)
	return !c.tolerances[o].Less(rat.Max(r.Lo.Abs(), r.Hi.Abs()))
}

// noteRoundedBend is noteBend for rounded data, where a crease is recognised by being near a known one.
func (c *collector) noteRoundedBend(changes []linear.Form, leading int, l line) int {
	plane := changes[leading]
	if plane.Substitute(l).Coef(0).Sign() < 0 {
		plane = plane.Neg()
	}
	for i, old := range c.creases {
		if c.negligible(plane.Sub(old.plane), leading) || c.negligible(plane.Add(old.plane), leading) {
			return i
		}
	}
	pivot := slices.MaxFunc(plane.Terms, func(a, b linear.Term) int { return a.Coef.Abs().Cmp(b.Coef.Abs()) })
	here := crease{plane: plane}
	for _, change := range changes {
		here.jumps = append(here.jumps, change.Coef(pivot.Var).Div(pivot.Coef))
	}
	c.creases = append(c.creases, here)
	// The creases of one layer run right across the domain, so each adds a region and none cuts through one.
	c.hopeless = len(c.creases) >= len(c.atlas.Bodies) || c.cutsRegion(plane, c.tolerances[leading])
	return len(c.creases) - 1
}

// cutsRegion reports whether a region reaches further than a tolerance to both sides of a plane.
func (c *collector) cutsRegion(plane linear.Form, tolerance rat.Rat) bool {
	dim := len(c.box)
	law, zero := cells.NewLaw(plane, dim), cells.NewLaw(linear.Form{}, dim)
	return slices.ContainsFunc(c.atlas.Bodies, func(b *cells.Body) bool {
		return b.Exceeds(law, zero, tolerance) && b.Exceeds(zero, law, tolerance)
	})
}
