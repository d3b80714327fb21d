package witness

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/hinge-relu/hinge/internal/analysis/evaluate"
	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/polytope"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/function"
	"github.com/hinge-relu/hinge/internal/function/circuit"
	"github.com/hinge-relu/hinge/internal/search/cells"
)

// Evaluator returns the quickest way to run f in floats.
func Evaluator(f *function.Func) *evaluate.Evaluator {
	if body, ok := f.Body.(function.Periodic); ok {
		return evaluate.Periodic(body.Splines, body.Period)
	}
	if f.IsCurve() && !f.Conditional() {
		if splines := f.CheapSplines(); splines != nil {
			return evaluate.Splines(splines)
		}
	}
	switch body := f.Body.(type) {
	case function.Regions:
		return evaluate.Regions(len(f.Inputs), body.List)
	case function.Grid:
		if body.Through == nil {
			return evaluate.Grid(body.Grid)
		}
	case function.Network:
		return evaluate.Network(body.Network)
	}
	return evaluate.Circuit(f.AsCircuit())
}

// Sampler proposes points by floats. Nothing it finds counts until it is replayed exactly.
type Sampler struct {
	fs         []*function.Func // on one domain
	evaluators []*evaluate.Evaluator
	walls      *evaluate.Evaluator // the rows of the domain
	Box        interval.Box
	Lo, Hi     []float64
	seeds      []float64 // points worth a try: nodes, and the middles and corners of regions
	rng        *rand.Rand
	Batch      int
	Patience   int // the batches worth trying before a search, which is soon over for small functions
}

// NewSampler prepares to sample functions on the domain of the first.
func NewSampler(ctx context.Context, fs ...*function.Func) *Sampler {
	domain := fs[0].Domain
	s := &Sampler{fs: fs, Box: domain.Bounds(), rng: rand.New(rand.NewPCG(7, 7))}
	for _, side := range s.Box.Outward() {
		s.Lo, s.Hi = append(s.Lo, side.Lo), append(s.Hi, side.Hi)
	}
	if _, whole := domain.AsBox(); !whole {
		s.walls = evaluate.Circuit(circuit.Affine(domain.Dim, domain.Rows))
	}
	size := domain.Dim + 1
	for _, f := range fs {
		s.evaluators = append(s.evaluators, Evaluator(f))
		s.seed(ctx, f)
		size += f.Cost()
	}
	s.Batch, s.Patience = min(max(4_000_000/size, 16), 512), min((size+len(s.seeds))/8, 40)
	return s
}

func (s *Sampler) seed(ctx context.Context, f *function.Func) {
	const most = 50_000
	nodes := 0
	for node := range f.Nodes() {
		if nodes++; nodes > most {
			break
		}
		for _, x := range node {
			s.seeds = append(s.seeds, x.Approx())
		}
	}
	for _, r := range f.Regions()[:min(len(f.Regions()), 2000)] {
		if ctx.Err() != nil {
			return
		}
		body := cells.NewBody(r.Shape.With(f.Domain.Rows...))
		if body == nil {
			continue
		}
		points, _ := body.Points()
		middle := make([]float64, len(f.Inputs))
		for _, x := range points {
			for k := range middle {
				middle[k] += x[k] / float64(len(points))
			}
		}
		s.seeds = append(s.seeds, middle...)
		for i := 0; i < len(points) && len(s.seeds) < most*len(middle); i++ {
			for k, x := range points[i] {
				s.seeds = append(s.seeds, x+(middle[k]-x)/64)
			}
		}
	}
}

// Random returns n points: anywhere in the box, at its corners, and near the seeds.
func (s *Sampler) Random(n int) []float64 {
	dim := len(s.Lo)
	points := make([]float64, 0, n*dim)
	for i := range n {
		scale := [...]float64{1, 1, 10, 10, 100, 1000, 0.1, 1e6}[i%8]
		for k, lo := range s.Lo {
			hi, u := s.Hi[k], s.rng.Float64()
			x := s.rng.NormFloat64() * scale
			switch {
			case !math.IsInf(hi-lo, 0) && i%8 == 7:
				x = lo + math.Round(u)*(hi-lo)
			case !math.IsInf(hi-lo, 0):
				x = lo + u*(hi-lo)
			case x < lo:
				x = lo + math.Abs(x)
			case x > hi:
				x = hi - math.Abs(x)
			}
			points = append(points, x)
		}
		if len(s.seeds) > 0 && i%2 == 1 {
			a, b, t := s.rng.IntN(len(s.seeds)/dim)*dim, s.rng.IntN(len(s.seeds)/dim)*dim, s.rng.Float64()
			if i%4 == 1 { // neighbours in the list mostly share a region
				b = (a + (1+s.rng.IntN(16))*dim) % len(s.seeds)
			}
			for k := range dim {
				points[len(points)-dim+k] = s.seeds[a+k] + t*(s.seeds[b+k]-s.seeds[a+k])
			}
		}
	}
	return points
}

// Values returns the outputs of function i at n points, NaN outside the domain.
func (s *Sampler) Values(i int, points []float64, n int) []float64 {
	width := len(s.fs[i].Outputs)
	values := make([]float64, n*width)
	s.evaluators[i].Eval(points, values)
	if rows := len(s.fs[0].Domain.Rows); s.walls != nil {
		slack := make([]float64, n*rows)
		s.walls.Eval(points, slack)
		for p := range n {
			for o := 0; o < width && slices.Min(slack[p*rows:][:rows]) < 0; o++ {
				values[p*width+o] = math.NaN()
			}
		}
	}
	return values
}

// Climb returns the best points that it meets for a score, best last: random ones, then steps from the best.
func (s *Sampler) Climb(ctx context.Context, rounds int, score func(points []float64, n int) []float64) (found [][]float64) {
	dim, top := len(s.Lo), math.Inf(-1)
	if dim == 0 {
		return [][]float64{{}}
	}
	try := func(points []float64) {
		best := -1
		for p, value := range score(points, len(points)/dim) {
			if value > top {
				best, top = p, value
			}
		}
		if best >= 0 {
			found = append(found, points[best*dim:][:dim])
		}
	}
	if len(s.seeds) > 0 {
		try(s.seeds)
	}
	for i := 0; i < rounds && ctx.Err() == nil; i++ {
		try(s.Random(s.Batch))
	}
	for step := 0.25; step > 1e-3 && len(found) > 0 && ctx.Err() == nil; step /= 2 {
		points, best := s.Random(s.Batch/4), found[len(found)-1]
		for i, x := range points {
			points[i] = best[i%dim] + step*(x-best[i%dim])
		}
		try(points)
	}
	return found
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

// SomePoint returns a point at which functions on one domain are all defined, or nil.
func SomePoint(f *function.Func, others ...*function.Func) []rat.Rat {
	within := func(shape polytope.Polyhedron) []rat.Rat {
		if len(others) == 0 {
			return append([]rat.Rat{}, shape.Inside()...)
		}
		return SomePoint(others[0].On(shape), others[1:]...)
	}
	if !f.HasRegions() {
		return within(f.Domain)
	}
	for part := range f.Parts(f.Domain) {
		if x := within(part.Shape); x != nil {
			return x
		}
	}
	return nil
}
