package cell

import (
	"math"
	"math/big"
	"math/bits"
	"slices"

	"github.com/hinge-relu/hinge/internal/check/double"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/rat"
)

// Beyond these sizes, lemmas are cheaper than vertices. Certificates rely on them, so they may only grow.
const (
	maxDim  = 8
	maxRays = 4096
)

// maxRadius is the error up to which a ray still tells apart numbers of 17 digits that differ in the last.
const maxRadius = 0x1p-66

// cone is a cell in homogeneous coordinates (x, w), as the sum of its lines and extreme rays.
// A ray with w > 0 is the vertex x/w. This is the double description of Motzkin and others.
type cone struct {
	dim   int
	lines []linear.Ints
	rays  []ray
	walls []*Law   // by slot. Slot 0 is w >= 0
	pivot *big.Int // the rate of the latest line that was cut
	loose bool     // a cut was left out for lack of room, so the cone is larger than its cell
}

// ray is an extreme ray, and the set of slots whose walls it lies on.
type ray struct {
	*generator
	on uint64
}

func wholeSpace(dim int) *cone {
	c := &cone{dim: dim, pivot: big.NewInt(1), walls: []*Law{NewLaw(linear.Constant(rat.One))}}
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
	line, p := c.crossedLine(row), row.plane(c.dim)
	below := func(r ray) bool { return c.sign(r, p, row) < 0 }
	if line < 0 && (slices.Contains(c.walls, row) || !slices.ContainsFunc(c.rays, below)) {
		return c
	}
	slot := c.freeSlot()
	if slot == 64 || len(c.rays) > maxRays {
		return &cone{dim: c.dim, lines: c.lines, rays: c.rays, walls: c.walls, pivot: c.pivot, loose: true}
	}
	part := &cone{dim: c.dim, lines: c.lines, walls: slices.Clone(c.walls), pivot: c.pivot, loose: c.loose}
	part.walls = slices.Replace(part.walls, slot, min(slot+1, len(c.walls)), row)
	if line >= 0 {
		part.cutLine(c, line, slot)
		return part
	}
	ups, downs := make([]ray, 0, len(c.rays)), make([]ray, 0, len(c.rays))
	part.rays = make([]ray, 0, 2*len(c.rays))
	for _, r := range c.rays {
		switch c.sign(r, p, row) {
		case 1:
			ups, part.rays = append(ups, r), append(part.rays, r)
		case 0:
			part.rays = append(part.rays, ray{r.generator, r.on | 1<<slot})
		default:
			downs = append(downs, r)
		}
	}
	for _, a := range ups {
		for _, b := range downs {
			if bits.OnesCount64(a.on&b.on) >= c.dim-len(c.lines)-1 && c.adjacent(a, b) {
				part.rays = append(part.rays, part.cross(c.sharp(a), c.sharp(b), slot))
			}
		}
	}
	return part
}

// crossedLine returns a line along which a row changes, or -1.
func (c *cone) crossedLine(row *Law) int {
	return slices.IndexFunc(c.lines, func(line linear.Ints) bool { return row.integers(c.dim).Dot(line).Sign() != 0 })
}

// crossesSteeply reports whether a row changes along a line by more than rounding in its data would explain.
func (c *cone) crossesSteeply(row *Law) bool {
	return slices.ContainsFunc(c.lines, func(line linear.Ints) bool {
		var floats [maxDim + 1]float64
		line.Floats(floats[:])
		p, rate := row.plane(c.dim), 0.0
		for k, x := range floats {
			rate += float64(p.coefs[k].Hi * x)
		}
		return math.Abs(rate) > p.norm*0x1p-20
	})
}

// sharp returns a ray, which it finds exactly if its error is large, since that passes to every ray that comes from it.
func (c *cone) sharp(r ray) ray {
	if !(r.radius < maxRadius) {
		c.solve(r)
	}
	return r
}

// cross returns the ray between two others that lies on a wall. It is found exactly while there are
// lines, and if its error would be large and the two are known exactly.
func (c *cone) cross(a, b ray, slot int) ray {
	const longest = 1024 // bits, from which a common factor is worth finding
	r := ray{cross(c.walls[slot].plane(c.dim), a.generator, b.generator, c.dim), a.on&b.on | 1<<slot}
	if len(c.lines) == 0 && (r.radius < maxRadius || a.exact == nil || b.exact == nil) {
		return r
	}
	wall := c.walls[slot].integers(c.dim)
	up, down := wall.Dot(a.exact), wall.Dot(b.exact)
	r.exact = linear.Mix(up, b.exact, down, a.exact)
	if up.BitLen()+down.BitLen() > longest {
		r.exact.Reduce()
	}
	c.solve(r)
	return r
}

// cutLine makes a ray of a line that crosses the new wall, and slides all else along that line onto the wall.
func (c *cone) cutLine(whole *cone, pivot, slot int) {
	wall, line := c.walls[slot].integers(c.dim), whole.lines[pivot]
	if wall.Dot(line).Sign() < 0 {
		line = line.Neg()
	}
	c.pivot = wall.Dot(line)
	slide := func(v linear.Ints) linear.Ints { return linear.Mix(c.pivot, v, wall.Dot(v), line).Shorten(whole.pivot) }
	c.lines = slices.Delete(slices.Clone(whole.lines), pivot, pivot+1)
	for i, other := range c.lines {
		c.lines[i] = slide(other)
	}
	for _, r := range whole.rays {
		c.rays = append(c.rays, ray{newGenerator(slide(r.exact)), r.on | 1<<slot})
	}
	c.rays = append(c.rays, ray{newGenerator(line), 1<<slot - 1})
}

// adjacent reports whether two rays that share enough walls span a face: no third ray lies on all of those.
// A ray on no more walls than it needs has independent walls, and then their number decides.
func (c *cone) adjacent(a, b ray) bool {
	needed, shared := c.dim-len(c.lines), a.on&b.on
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

// solve finds a ray exactly, as the meet of its walls, and renews its floats.
func (c *cone) solve(r ray) {
	if r.exact == nil {
		var walls linear.Echelon
		for on := r.on; on != 0 && walls.Rank() < c.dim; on &= on - 1 {
			walls.Add(c.walls[bits.TrailingZeros64(on)].integers(c.dim))
		}
		r.exact = walls.Kernel(c.dim + 1)[0]
		sign := 0
		for slot := 0; sign == 0; slot++ {
			sign = c.walls[slot].integers(c.dim).Dot(r.exact).Sign()
		}
		if sign < 0 {
			r.exact = r.exact.Neg()
		}
	}
	if !r.solved {
		double.Round(r.mid[:], r.exact)
		r.radius, r.solved = 0x1p-106, true
	}
}

// sign returns the sign of a row on a ray, given the row in floats too.
func (c *cone) sign(r ray, p *plane, row *Law) int {
	if sign := r.sign(p, c.dim); sign != 0 {
		return sign
	}
	c.solve(r)
	return row.integers(c.dim).Dot(r.exact).Sign()
}

// atMost reports whether f <= g + by on the cone.
func (c *cone) atMost(f, g *Law, by rat.Rat) bool {
	var excess [maxDim + 1]float64
	high, low, limit := f.plane(c.dim), g.plane(c.dim), by.Approx()
	for k := range c.dim + 1 {
		excess[k] = high.coefs[k].Hi - low.coefs[k].Hi
	}
	excess[c.dim] -= limit
	norm := (high.norm + low.norm + math.Abs(limit)) * (1 + rough)
	var unsure []ray
	for _, r := range c.rays {
		value, err := 0.0, norm*(r.radius+rough)
		for k, coef := range excess[:c.dim+1] {
			value += float64(coef * r.mid[k].Hi)
		}
		if value > err {
			return false
		}
		if !(value < -err) {
			unsure = append(unsure, r)
		}
	}
	if unsure == nil && len(c.lines) == 0 {
		return true
	}
	closer := high.minus(low, by, c.dim)
	unsure = slices.DeleteFunc(unsure, func(r ray) bool { return r.sign(closer, c.dim) < 0 })
	if len(unsure)+len(c.lines) == 0 {
		return true
	}
	exact := NewLaw(f.Sub(g.Form).Shift(by.Neg()))
	above := func(r ray) bool { return c.sign(r, closer, exact) > 0 }
	return exact.IsZero() || c.crossedLine(exact) < 0 && !slices.ContainsFunc(unsure, above)
}
