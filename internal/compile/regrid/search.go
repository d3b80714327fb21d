package regrid

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/hinge-relu/hinge/internal/check/require"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/exact/ratops"
	"github.com/hinge-relu/hinge/internal/function/grid"
)

const (
	// limit is the error that a result may have in floats, where 1 is allowed. The rest is for rounding its values.
	limit = 0.998
	// safeLevel is a level whose layouts need no moves: the error is 0 at the nodes, so at most its spread elsewhere.
	safeLevel = limit / 2
	// topLevel is the highest level that is tried. Moves also change the twists, so a little above 1 may succeed.
	topLevel = 1.2
	// resolution is the least error that floats can tell from 0, as a power of 2 times the range of the values.
	resolution = -40
	// effort is the work after which no further attempt starts, in points times corners. It takes about half a second.
	effort = 60_000_000
	// attempts is the most attempts. On small grids, more seldom find a smaller result.
	attempts = 40
)

// search holds the source in floats. Each output is scaled so that its error may lie between -1 and 1.
type search struct {
	ctx         context.Context
	source      *grid.Grid
	multilinear bool
	axes        []axis
	values      [][]float64 // by output
	units       []rat.Rat   // by output: what 1 stands for
	quanta      []rat.Rat   // by output: a power of 10 to which values are rounded, or 0 to leave them exact
	tight       bool        // some error is below the resolution, so only lines that change nothing can go
	first       layout
	cell        *cell
	work        int
}

// trial is a layout with the moves of its values, by output and node. Without moves it interpolates the source.
type trial struct {
	layout
	moves [][]float64
}

func newSearch(ctx context.Context, p *part, allowed []rat.Rat) (s *search, err error) {
	s = &search{ctx: ctx, source: p.Grid, multilinear: p.from.Multilinear, axes: make([]axis, len(p.Axes))}
	stride := 1
	for k, own := range slices.Backward(p.Axes) {
		s.axes[k].stride = stride
		stride *= len(own)
	}
	for o, values := range p.Values {
		s.addOutput(values, allowed[o])
	}
	s.cell = newCell(s)
	s.first, err = s.placeCandidates()
	return s, err
}

func (s *search) addOutput(values []rat.Rat, unit rat.Rat) {
	least := slices.MinFunc(values, rat.Rat.Cmp)
	smallest := slices.MaxFunc(values, rat.Rat.Cmp).Sub(least).Mul(rat.Pow2(resolution))
	var quantum rat.Rat
	switch {
	case smallest.IsZero():
		unit = rat.One
	case unit.Less(smallest):
		unit = smallest
		s.tight = true
	default:
		// Moving every value by q/2 changes the bound by less than 3^n q/6, which is then within 1 - limit.
		quantum = powerOfTenBelow(unit.Div(ratops.Pow(rat.Int(3), len(s.axes)).Mul(rat.Int(100))))
	}
	scaled := make([]float64, len(values))
	for node, value := range values {
		scaled[node] = value.Sub(least).Div(unit).Approx()
	}
	s.values = append(s.values, scaled)
	s.units = append(s.units, unit)
	s.quanta = append(s.quanta, quantum)
}

// powerOfTenBelow returns the largest power of 10 that is at most a positive number.
func powerOfTenBelow(x rat.Rat) rat.Rat {
	ten := rat.Int(10)
	power := ratops.Pow(ten, int(float64(x.Log2())*math.Log10E*math.Ln2)+2)
	for x.Less(power) {
		power = power.Div(ten)
	}
	return power
}

// spend counts work, and now and then ends the search if its time is up.
func (s *search) spend(work int) {
	const between = 20 // bits
	if (s.work+work)>>between != s.work>>between {
		require.Time(s.ctx)
	}
	s.work += work
}

// run returns the smallest trial that it finds, and then the first layout in case floats have misjudged that.
// In the first attempt the axes take turns. In the others chance gives them their shares, with a fixed seed.
func (s *search) run() []trial {
	best := trial{layout: s.first}
	random := rand.New(rand.NewPCG(1, 1))
	for attempt := 0; attempt < attempts && s.work < effort && best.nodes() > 1<<len(s.axes); attempt++ {
		best = s.improve(best, s.descend(s.schedule(attempt, random)))
	}
	return []trial{best, {layout: s.first}}
}

// turn is a sweep along an axis at a level.
type turn struct {
	axis  int
	level float64
}

// schedule returns turns whose levels rise.
func (s *search) schedule(attempt int, random *rand.Rand) (turns []turn) {
	rounds := 10
	switch {
	case s.tight:
		const noise = 1.0 / 64 // of the resolution, which is still 100 times the rounding of a float
		for k := range s.axes {
			turns = append(turns, turn{k, noise})
		}
		return turns
	case attempt > 0:
		rounds = 2 + random.IntN(6)
	case max(s.first.nodes(), len(s.values[0])) > fewNodes:
		rounds = 5
	}
	count := rounds * len(s.axes)
	for i := range count {
		next := turn{i % len(s.axes), topLevel * float64(i+1) / float64(count)}
		if attempt > 0 {
			next.axis = random.IntN(len(s.axes))
		}
		turns = append(turns, next)
	}
	return turns
}

// stage is a layout, and a level that no cell's error is above.
type stage struct {
	layout
	level float64
}

// descend follows a schedule from the first layout, and returns the ever smaller layouts on the way.
func (s *search) descend(turns []turn) (stages []stage) {
	now := s.first
	for _, t := range turns {
		lines := s.sweep(now, t.axis, t.level)
		if len(lines) < len(now[t.axis]) {
			now = slices.Clone(now)
			now[t.axis] = lines
			stages = append(stages, stage{now, t.level})
		}
	}
	return stages
}

// improve returns the smallest of some stages whose values can be moved to fit, if that beats the best so far.
func (s *search) improve(best trial, stages []stage) trial {
	for len(stages) > 0 && stages[0].nodes() >= best.nodes() {
		stages = stages[1:]
	}
	for len(stages) > 0 {
		middle := len(stages) / 2
		found, fits := trial{layout: stages[middle].layout}, stages[middle].level <= safeLevel
		if !fits {
			found.moves, fits = s.moveValues(found.layout)
		}
		if fits {
			best, stages = found, stages[middle+1:]
		} else {
			stages = stages[:middle]
		}
	}
	return best
}

// exact returns the grid of a trial. An output that the layout gives without error keeps its exact values.
func (s *search) exact(t trial) *grid.Grid {
	axes := make([][]rat.Rat, len(t.layout))
	for k, lines := range t.layout {
		for _, candidate := range lines {
			axes[k] = append(axes[k], s.coordinate(k, candidate))
		}
	}
	g := &grid.Grid{Axes: axes}
	for o, values := range s.source.Resample(axes, s.multilinear).Values {
		values = slices.Clone(values)
		if !s.quanta[o].IsZero() && !s.reproduces(t.layout, o) {
			for node, value := range values {
				if t.moves != nil {
					value = value.Add(rat.FromFloat(t.moves[o][node]).Mul(s.units[o]))
				}
				values[node] = ratops.RoundTo(value, s.quanta[o])
			}
		}
		g.Values = append(g.Values, values)
	}
	return g
}
