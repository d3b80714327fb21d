package cells

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/hinge-relu/hinge/internal/exact/interval"
)

// kernelSet is one implementation of the hot loops.
type kernelSet struct {
	combine func(*table, *level, []read)
	finish  func(t *table, first, n int, rounding float64)
	sweep   func(t *table, lv *level, h *hull, lo, hi []float64)
	dots    func(coefs []float64, h *hull, values []float64) (least, most float64)
}

var (
	bestKernels  = kernelSet{combine, finish, sweep, dots}
	plainKernels = kernelSet{combineGo, finishGo, sweepGo, dotsGo}
)

// layer is a dense level that reads the rows before it, and a hull to bound it on.
type layer struct {
	table                 table
	level                 level
	hull                  hull
	reads                 []read
	lo, hi, plane, values []float64
}

func newLayer(dim, width, generators int, draw func() float64) *layer {
	numbers := func(n int) []float64 {
		x := make([]float64, n)
		for i := range x {
			x[i] = draw()
		}
		return x
	}
	stride := 2*width + 3 // odd, so that no kernel can count on alignment
	l := &layer{
		table: table{numbers((dim + 2) * stride), stride, dim},
		level: level{first: width, end: 2 * width, width: width, dense: numbers(width * width)},
		hull:  hull{n: generators, stride: (generators + 3) &^ 3, worst: 0.25},
		lo:    make([]float64, stride),
		hi:    make([]float64, stride),
		plane: numbers(dim),
	}
	l.values = make([]float64, l.hull.stride)
	for range dim {
		coords := numbers(generators)
		padding := slices.Repeat(coords[:1], l.hull.stride-generators)
		l.hull.coords = slices.Concat(l.hull.coords, coords, padding)
	}
	for source := 0; source < width; source += 2 { // half of the neurons are off
		l.reads = append(l.reads, read{int32(source * width), int32(width - 1 - source)})
	}
	return l
}

// run applies each kernel in turn, and returns all that they write.
func (l *layer) run(k kernelSet) []float64 {
	k.combine(&l.table, &l.level, l.reads)
	k.finish(&l.table, l.level.first, l.level.width, 0x1p-10)
	k.sweep(&l.table, &l.level, &l.hull, l.lo, l.hi)
	least, most := k.dots(l.plane, &l.hull, l.values)
	return slices.Concat(l.table.cells, l.lo, l.hi, l.values[:l.hull.n], []float64{least, most})
}

// runLayers runs layers of many shapes, with the same random numbers each time.
func runLayers(k kernelSet, draw func(*rand.Rand) float64) (results []float64) {
	random := rand.New(rand.NewPCG(1, 2))
	for dim := 1; dim <= 9; dim++ {
		for _, width := range []int{block, 3 * block} {
			for generators := 1; generators <= 9; generators++ {
				l := newLayer(dim, width, generators, func() float64 { return draw(random) })
				results = append(results, l.run(k)...)
			}
		}
	}
	return results
}

// Small halves make every product exact, so fusing changes nothing, and the kernels must agree to the bit.
// Only Tiny is added in another order, which shows where a sum is 0.
func TestKernelsAgreeWithPlainGo(t *testing.T) {
	half := func(random *rand.Rand) float64 { return float64(2*random.IntN(6)-5) / 2 }
	got, want := runLayers(bestKernels, half), runLayers(plainKernels, half)
	for i := range want {
		if difference := got[i] - want[i]; !(max(difference, -difference) <= 2*interval.Tiny) {
			t.Fatalf("result %d is %v, want %v", i, got[i], want[i])
		}
	}
}

func BenchmarkKernels(b *testing.B) {
	l := newLayer(6, 4*block, 32, rand.New(rand.NewPCG(1, 2)).Float64) // as in ACAS Xu, on a box
	for _, kernel := range []struct {
		name string
		run  func()
	}{
		{"combine", func() { combine(&l.table, &l.level, l.reads) }},
		{"finish", func() { finish(&l.table, l.level.first, l.level.width, 0x1p-50) }},
		{"sweep", func() { sweep(&l.table, &l.level, &l.hull, l.lo, l.hi) }},
		{"dots", func() { dots(l.plane, &l.hull, l.values) }},
	} {
		b.Run(kernel.name, func(b *testing.B) {
			for b.Loop() {
				kernel.run()
			}
		})
	}
}
