package floaterror_test

import (
	"testing"

	"github.com/hinge-relu/hinge/internal/analysis/floaterror"
	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/function/network"
)

func BenchmarkFamilies(b *testing.B) {
	for _, c := range []struct {
		name    string
		build   func() *network.Network
		box     interval.Box
		between bool
	}{
		{"hinges", func() *network.Network { return hinges(1_000_000, 0) }, cube(1, 0, 1), false},
		{"ramps", func() *network.Network { return ramps(seeded(1), 500_000) }, cube(1, 0, 1), false},
		{"circuit", func() *network.Network { return lattice(seeded(1), 4, 15, 256, 1, carried) }, cube(4, -1, 1),
			true},
		{"pairs", func() *network.Network { return lattice(seeded(1), 8, 15, 160, 1, opposite) }, cube(8, -1, 1), true},
		{"grid", func() *network.Network { return hats(seeded(1), 200, 1) }, cube(2, 0, 1), true},
		{"unevengrid", func() *network.Network { return hats(seeded(1), 100, 30) }, cube(2, 0, 1), true},
		{"dense", func() *network.Network { return dense(seeded(1), 784, 128, 128, 10) }, cube(784, 0, 1), true},
	} {
		b.Run(c.name, func(b *testing.B) {
			n := c.build()
			s := store(b, n, network.Float32)
			measure := func(name string, f func() float64) {
				b.Run(name, func(b *testing.B) {
					var result float64
					for b.Loop() {
						result = f()
					}
					b.ReportMetric(result*1e6, "error/1e-6")
				})
			}
			measure("Run", func() float64 { return floaterror.Run(s, c.box)[0] })
			measure("Observe", func() float64 { return observed(s, c.box, nil) })
			b.Run("Rescale", func(b *testing.B) {
				for b.Loop() {
					floaterror.Rescale(n, network.Float32, c.box)
				}
			})
			if c.between {
				near := rounded(n)
				measure("Between", func() float64 { bound, _ := floaterror.Between(n, near, c.box); return bound[0] })
			}
		})
	}
}
