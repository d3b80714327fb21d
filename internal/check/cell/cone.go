package cell

import (
	"cmp"
	"math"
	"math/bits"
	"slices"
	"sync"

	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/rat"
)

// Beyond these sizes, lemmas are cheaper than vertices. Certificates rely on them, so they may only grow.
const (
	maxDim  = 8
	maxRays = 4096
)

// cone is a cell in homogeneous coordinates (x, w), as the sum of its lines and extreme rays.
// A ray with w > 0 is the vertex x/w. This is the double description of Motzkin and others.
type cone struct {
	dim   int
	lines []linear.Ints
	rays  []ray
	walls []*Law // by slot. Slot 0 is w >= 0
	loose bool   // a cut was left out for lack of room, so the cone is larger than its cell
}

// ray is an extreme ray, and the set of slots whose walls it lies on.
type ray struct {
	*generator
	on uint64
}

func wholeSpace(dim int) *cone {
	c := &cone{dim: dim, walls: []*Law{NewLaw(linear.Constant(rat.One))}}
	for k := range dim + 1 {
		unit := make(linear.Ints, dim+1)
		unit[k].SetInt64(1)
		c.lines = append(c.lines, unit)
	}
	c.rays = []ray{{generator: newGenerator(c.lines[dim])}}
	c.lines = c.lines[:dim]
	return c
}

func (c *cone) hasVertex() bool {
	return slices.ContainsFunc(c.rays, func(r ray) bool { return r.on&1 == 0 })
}

// freeSlot returns a slot that is new or that no ray lies on, or 64 if there is none.
func (c *cone) freeSlot() int {
	if len(c.walls) < 64 || len(c.lines) > 0 {
		return len(c.walls)
	}
	used := uint64(1)
	for _, r := range c.rays {
		used |= r.on
	}
	return bits.TrailingZeros64(^used)
}

// cut returns the part of c where row >= 0.
func (c *cone) cut(row *Law) *cone {
	pivot := slices.IndexFunc(c.lines, func(line linear.Ints) bool { return row.integers(c.dim).Dot(line).Sign() != 0 })
	var sides [3][]ray // below the row, on it, and above it
	for i := 0; pivot < 0 && i < len(c.rays); i++ {
		side := c.sign(row, c.rays[i]) + 1
		sides[side] = append(sides[side], c.rays[i])
	}
	if pivot < 0 && sides[0] == nil {
		return c
	}
	slot := c.freeSlot()
	if slot == 64 || len(c.rays) > maxRays {
		return &cone{c.dim, c.lines, c.rays, c.walls, true}
	}
	part := &cone{dim: c.dim, lines: c.lines, walls: slices.Clone(c.walls), loose: c.loose}
	part.walls = slices.Replace(part.walls, slot, min(slot+1, len(c.walls)), row)
	if pivot >= 0 {
		part.cutLine(c, pivot, slot)
		return part
	}
	part.rays = sides[2]
	for _, r := range sides[1] {
		part.rays = append(part.rays, ray{r.generator, r.on | 1<<slot})
	}
	for _, above := range sides[2] {
		for _, below := range sides[0] {
			if c.adjacent(above, below) {
				crossing := cross(row, above.generator, below.generator, len(c.lines) > 0)
				part.rays = append(part.rays, ray{crossing, above.on&below.on | 1<<slot})
			}
		}
	}
	return part
}

// cutLine makes a ray of a line that crosses the new wall, and slides all else along that line onto the wall.
func (c *cone) cutLine(whole *cone, pivot, slot int) {
	wall, line := c.walls[slot].integers(c.dim), whole.lines[pivot]
	if wall.Dot(line).Sign() < 0 {
		line = line.Neg()
	}
	rate := wall.Dot(line)
	slide := func(v linear.Ints) linear.Ints { return linear.Mix(rate, v, wall.Dot(v), line).Reduce() }
	c.lines = slices.Delete(slices.Clone(whole.lines), pivot, pivot+1)
	for i, other := range c.lines {
		c.lines[i] = slide(other)
	}
	for _, r := range whole.rays {
		c.rays = append(c.rays, ray{newGenerator(slide(r.exact)), r.on | 1<<slot})
	}
	c.rays = append(c.rays, ray{newGenerator(line), 1<<slot - 1})
}

// adjacent reports whether two rays span a face: no third ray lies on all the walls that they share.
// A ray on no more walls than it needs has independent walls, and then their number decides.
func (c *cone) adjacent(a, b ray) bool {
	needed, shared := c.dim-len(c.lines), a.on&b.on
	if bits.OnesCount64(shared) < needed-1 {
		return false
	}
	if bits.OnesCount64(a.on) == needed || bits.OnesCount64(b.on) == needed {
		return true
	}
	count := 0
	for _, r := range c.rays {
		if r.on&shared == shared {
			count++
		}
	}
	return count == 2
}

// solve finds a ray exactly, as the meet of its walls, unless it is known. While there are lines, all rays are known.
func (c *cone) solve(r ray) {
	if r.exact != nil {
		return
	}
	var walls linear.Echelon
	for on := r.on; on != 0 && walls.Rank() < c.dim; on &= on - 1 {
		walls.Add(c.walls[bits.TrailingZeros64(on)].integers(c.dim))
	}
	v, sign := walls.Kernel(c.dim + 1)[0], 0
	for slot := 0; sign == 0; slot++ {
		sign = c.walls[slot].integers(c.dim).Dot(v).Sign()
	}
	if sign < 0 {
		v = v.Neg()
	}
	*r.generator = *newGenerator(v)
}

// sign returns the sign of a row on a ray.
func (c *cone) sign(row *Law, r ray) int {
	if value, err := r.value(row); math.Abs(value) > err {
		return cmp.Compare(value, 0)
	}
	c.solve(r)
	return row.integers(c.dim).Dot(r.exact).Sign()
}

// atMost reports whether f <= g + by on the cone. Floats try first, and again on rays that were just found exactly.
func (c *cone) atMost(f, g *Law, by rat.Rat) bool {
	var unsure []ray
	limit := by.Approx()
	for _, r := range c.rays {
		value, err := r.excess(f, g, limit)
		if value > err {
			return false
		}
		if !(value < -err) {
			unsure = append(unsure, r)
		}
	}
	excess := sync.OnceValue(func() linear.Ints { return NewLaw(f.Sub(g.Form).Shift(by.Neg())).integers(c.dim) })
	for _, r := range unsure {
		c.solve(r)
		if value, err := r.excess(f, g, limit); !(value < -err) && excess().Dot(r.exact).Sign() > 0 {
			return false
		}
	}
	return !slices.ContainsFunc(c.lines, func(line linear.Ints) bool { return excess().Dot(line).Sign() != 0 })
}

// corners returns a box around each vertex, or nil if the cell has a line or a direction.
func (c *cone) corners() (boxes [][]interval.Float) {
	for _, r := range c.rays {
		if !(r.radius[c.dim] < r.mid[c.dim]*0x1p-30) { // such a box would be needlessly wide
			c.solve(r)
		}
		w := interval.Around(r.mid[c.dim], r.radius[c.dim])
		if len(c.lines) > 0 || !(w.Lo > 0) {
			return nil
		}
		box := make([]interval.Float, c.dim)
		for k := range box {
			x := interval.Around(r.mid[k], r.radius[k])
			box[k].Lo = interval.Down(min(x.Lo/w.Lo, x.Lo/w.Hi))
			box[k].Hi = interval.Up(max(x.Hi/w.Lo, x.Hi/w.Hi))
		}
		boxes = append(boxes, box)
	}
	return boxes
}
