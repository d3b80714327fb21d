package witness

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/hinge-relu/hinge/internal/analysis/evaluate"
	"github.com/hinge-relu/hinge/internal/exact/floatops"
	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/exact/ratops"
	"github.com/hinge-relu/hinge/internal/function"
	"github.com/hinge-relu/hinge/internal/function/circuit"
	"github.com/hinge-relu/hinge/internal/search/cells"
)

// Sampler proposes points by evaluating some functions in floats. Its random numbers are the same on every run.
// A list of points is one slice, with the coordinates of each point after those of the last.
type Sampler struct {
	Box    interval.Box // around the domain
	Batch  int          // how many points to evaluate at once
	Rounds int          // how many batches are worth trying before a complete search

	functions  []*function.Func // on one domain
	evaluators []*evaluate.Evaluator
	rows       *evaluate.Evaluator // of the domain, unless that is a box
	sides      []interval.Float    // of Box
	seeds      []float64           // points worth a try: nodes, and the middles and corners of regions
	rng        *rand.Rand
}

const (
	stepsPerBatch = 4_000_000 // a few milliseconds of evaluation
	minBatch      = 16        // fewer points find next to nothing
	maxBatch      = 512       // more points at once are no quicker
	stepsPerRound = 8         // a small function gets few rounds, since its complete search is soon over
	maxRounds     = 40        // a fraction of a second in all
	maxSeeds      = 50_000    // all seeds are evaluated by every search
	maxSeeded     = 2000      // regions; the corners of each take a while to find
)

// NewSampler prepares to sample functions on the domain of the first.
func NewSampler(ctx context.Context, functions ...*function.Func) *Sampler {
	domain := functions[0].Domain
	s := &Sampler{Box: domain.Bounds(), functions: functions, rng: rand.New(rand.NewPCG(7, 7))}
	s.sides = s.Box.Outward()
	if _, isBox := domain.AsBox(); !isBox {
		s.rows = evaluate.Circuit(circuit.Affine(domain.Dim, domain.Rows))
	}
	steps := domain.Dim + 1
	for _, f := range functions {
		s.evaluators = append(s.evaluators, Evaluator(f))
		s.seedNodes(f)
		s.seedRegions(ctx, f)
		steps += f.Cost()
	}
	s.Batch = min(max(stepsPerBatch/steps, minBatch), maxBatch)
	s.Rounds = min((steps+len(s.seeds))/stepsPerRound, maxRounds)
	return s
}

func (s *Sampler) seedNodes(f *function.Func) {
	count := 0
	for node := range f.Nodes() {
		if count == maxSeeds {
			return
		}
		s.seeds = append(s.seeds, ratops.Approxes(node)...)
		count++
	}
}

func (s *Sampler) seedRegions(ctx context.Context, f *function.Func) {
	const inset = 1.0 / 64 // of the way from a corner to the middle, so that rounding leaves the point in its region
	regions := f.Regions()
	for _, r := range regions[:min(len(regions), maxSeeded)] {
		if ctx.Err() != nil {
			return
		}
		body := cells.NewBody(r.Shape.With(f.Domain.Rows...))
		if body == nil {
			continue
		}
		corners, _ := body.Points()
		middle := make([]float64, len(f.Inputs))
		for _, corner := range corners {
			for k := range middle {
				middle[k] += corner[k] / float64(len(corners))
			}
		}
		s.seeds = append(s.seeds, middle...)
		for i := 0; i < len(corners) && len(s.seeds) < maxSeeds*len(middle); i++ {
			for k, x := range corners[i] {
				s.seeds = append(s.seeds, x+float64((middle[k]-x)*inset))
			}
		}
	}
}

// scales are the sizes of coordinates that the box does not bound, taken in turn: mostly those of everyday numbers.
var scales = [...]float64{1, 1, 10, 10, 100, 1000, 0.1, 1e6}

// Random returns n points: anywhere in the box, at its corners, and between seeds.
func (s *Sampler) Random(n int) []float64 {
	dim := len(s.sides)
	points := make([]float64, n*dim)
	for i := range n {
		point := points[i*dim:][:dim]
		turn := i % len(scales)
		for k, side := range s.sides {
			point[k] = s.randomCoordinate(side, scales[turn], turn == len(scales)-1)
		}
		if len(s.seeds) > 0 && i%2 == 1 {
			s.betweenSeeds(point, i%4 == 1)
		}
	}
	return points
}

func (s *Sampler) randomCoordinate(side interval.Float, scale float64, atEnd bool) float64 {
	share := s.rng.Float64()
	free := floatops.Normal(s.rng) * scale
	width := side.Hi - side.Lo
	switch {
	case !math.IsInf(width, 0) && atEnd:
		return side.Lo + float64(math.Round(share)*width)
	case !math.IsInf(width, 0):
		return side.Lo + float64(share*width)
	case free < side.Lo:
		return side.Lo + math.Abs(free)
	case free > side.Hi:
		return side.Hi - math.Abs(free)
	}
	return free
}

// betweenSeeds puts a point between two random seeds, which may have to be neighbours in the list.
func (s *Sampler) betweenSeeds(point []float64, neighbours bool) {
	const window = 16 // seeds this close in the list mostly share a region
	dim := len(point)
	from := s.rng.IntN(len(s.seeds)/dim) * dim
	to := s.rng.IntN(len(s.seeds)/dim) * dim
	share := s.rng.Float64()
	if neighbours {
		to = (from + (1+s.rng.IntN(window))*dim) % len(s.seeds)
	}
	for k := range point {
		point[k] = s.seeds[from+k] + float64(share*(s.seeds[to+k]-s.seeds[from+k]))
	}
}

// Values returns the outputs of function i at n points, with NaN outside the domain.
func (s *Sampler) Values(i int, points []float64, n int) []float64 {
	width := len(s.functions[i].Outputs)
	values := make([]float64, n*width)
	s.evaluators[i].Eval(points, values)
	if s.rows == nil {
		return values
	}
	rows := len(s.functions[0].Domain.Rows)
	slack := make([]float64, n*rows)
	s.rows.Eval(points, slack)
	for p := range n {
		if slices.Min(slack[p*rows:][:rows]) < 0 {
			for o := range width {
				values[p*width+o] = math.NaN()
			}
		}
	}
	return values
}

// Estimate is ValueAt in floats, for one of the sampler's functions.
func (s *Sampler) Estimate(f *function.Func, x []rat.Rat) []rat.Rat {
	var y []rat.Rat
	for _, v := range s.Values(slices.Index(s.functions, f), ratops.Approxes(x), 1) {
		if !rat.Finite(v) {
			return nil
		}
		y = append(y, rat.FromFloat(v))
	}
	return y
}

// Radius is the function of that name for a point in floats.
func (s *Sampler) Radius(x []float64) float64 {
	radius := 1.0
	for k, side := range s.sides {
		if math.IsInf(side.Hi-side.Lo, 0) {
			radius = max(radius, math.Abs(x[k]))
		}
	}
	return radius
}

// Score returns a number for each of n points.
type Score func(points []float64, n int) []float64

// Maximize returns the points at which it met a new best score, the best last. It tries the seeds, some
// rounds of random points, and then ever smaller random steps from the best.
func (s *Sampler) Maximize(ctx context.Context, rounds int, score Score) (records [][]float64) {
	const (
		firstStep = 0.25 // of the way to a random point
		lastStep  = 1e-3 // the exact search takes over from here
	)
	dim := len(s.sides)
	if dim == 0 {
		return [][]float64{{}}
	}
	top := math.Inf(-1)
	try := func(points []float64) {
		best := -1
		for p, value := range score(points, len(points)/dim) {
			if value > top {
				best, top = p, value
			}
		}
		if best >= 0 {
			records = append(records, points[best*dim:][:dim])
		}
	}
	if len(s.seeds) > 0 {
		try(s.seeds)
	}
	for i := 0; i < rounds && ctx.Err() == nil; i++ {
		try(s.Random(s.Batch))
	}
	for step := firstStep; step > lastStep && len(records) > 0 && ctx.Err() == nil; step /= 2 {
		best := records[len(records)-1]
		points := s.Random(s.Batch / 4) // so that the eight steps cost two rounds
		for i, x := range points {
			points[i] = best[i%dim] + float64(step*(x-best[i%dim]))
		}
		try(points)
	}
	return records
}

// Exact returns x as a point of the box, or nil if it is not finite.
func (s *Sampler) Exact(x []float64) []rat.Rat {
	point := make([]rat.Rat, len(x))
	for k, v := range x {
		if !rat.Finite(v) {
			return nil
		}
		point[k] = s.Box[k].Clamp(rat.FromFloat(v))
	}
	return point
}
