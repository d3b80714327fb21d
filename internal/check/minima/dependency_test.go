package minima

import (
	"math/rand/v2"
	"testing"

	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/rat"
)

// The last law is an affine combination of two others, but for a nudge that is ever smaller, and at last none.
func TestFloatsAgreeWithIntegersOnNearlyDependentLaws(t *testing.T) {
	const finest, decidable = 130, 60 // bits of the nudge
	random := rand.New(rand.NewPCG(1, 2))
	randomLaw := func(dim int) linear.Form {
		x := make([]rat.Rat, dim+1)
		for k := range x {
			x[k] = rat.New(random.Int64N(2e15)-1e15, 1e15)
		}
		return linear.FromDense(x[:dim], x[dim])
	}
	for dim := 1; dim <= 7; dim++ {
		for bits := 30; bits <= finest; bits++ {
			var laws []linear.Form
			var m monomial
			for j := range dim + 2 {
				laws = append(laws, randomLaw(dim))
				m[j] = uint16(j + 1)
			}
			nudge := laws[dim+1].Scale(rat.Pow2(-bits))
			if bits == finest {
				nudge = linear.Form{}
			}
			laws[dim+1] = laws[0].Add(laws[1].Sub(laws[0]).Scale(rat.New(1, 3))).Add(nudge)
			d := newDependencies(laws, dim)
			got, sure := d.filter(m, dim+2, true)
			if want := d.exactly(m, dim+2); sure && got != want {
				t.Fatalf("%d inputs, a nudge of 2^-%d: floats give %v, and integers %v", dim, bits, got, want)
			}
			if !sure && bits <= decidable {
				t.Errorf("%d inputs, a nudge of 2^-%d: floats do not decide", dim, bits)
			}
		}
	}
}
