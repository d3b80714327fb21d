package program

import (
	"fmt"
	"math"
	"slices"

	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/exact/ratops"
)

// Membership tells whether a point lies in one of some regions. It accepts every point that does, and besides only
// points that miss each row of some region by no more than a few roundings.
//
// A point must lie in Box. A row then holds if its value is at least -Slack * (1 + sum of |x[k]| * Weights[k]).
type Membership struct {
	Box     []interval.Float
	Weights []float64
	Slack   float64
	Planes  [][]float64 // coefficients, and then the constant
	Regions [][]Row
}

// Row is a plane, or its negative.
type Row struct {
	Plane   int
	Negated bool
}

// membership stores the source's regions, or their envelope if they fill it, or the domain of a mesh.
//
// A row is scaled so that no coefficient is above its input's weight, and the constant not above 1. Each is then
// rounded to a multiple of grain times that. So neighbours share their planes, and both storing a row and each
// operation on it lose at most grain times the sum in brackets above.
func (b *builder) membership() (*Membership, error) {
	const coarsestGrain = 0x1p-32 // so that even doubles accept a point in a gap that rounding has left between regions
	grain := max(b.unit, coarsestGrain)
	m := &Membership{Slack: float64(len(b.box)+4) * grain}
	for _, side := range b.box {
		m.Box = append(m.Box, b.floatsAround(side))
		m.Weights = append(m.Weights, weightOf(side))
	}
	var regions [][]linear.Form
	for _, region := range b.source.Regions {
		regions = append(regions, slices.Concat(region.Rows, b.source.Domain))
	}
	if b.source.Mesh != nil { // it has values on all of its domain
		regions = [][]linear.Form{b.source.Domain}
	} else if envelope, filled := b.envelope(regions, m, grain); filled {
		regions = [][]linear.Form{envelope}
	}
	numbers := map[string]int{}
	for _, region := range regions {
		rows := []Row{}
		for _, form := range region {
			if b.box.Range(form).NotNegative() {
				continue
			}
			plane, negated := m.rounded(form, grain)
			key := fmt.Sprintf("%b", plane)
			if _, known := numbers[key]; !known {
				numbers[key] = len(m.Planes)
				m.Planes = append(m.Planes, plane)
			}
			rows = append(rows, Row{numbers[key], negated})
		}
		m.Regions = append(m.Regions, rows)
	}
	return m, b.ctx.Err()
}

// floatsAround returns finite floats that hold the float nearest to any number in an interval.
func (b *builder) floatsAround(side interval.Exact) interval.Float {
	around := interval.Float{Lo: -b.largest, Hi: b.largest}
	if side.HasLo {
		around.Lo = b.nearest(side.Lo)
	}
	if side.HasHi {
		around.Hi = b.nearest(side.Hi)
	}
	return around
}

// weightOf returns a power of two that makes the finite ends of an interval about 1.
func weightOf(side interval.Exact) float64 {
	const farthest = 100 // bits, which leaves the coefficients room in a float32
	var size rat.Rat
	if !side.Bounded() {
		size = rat.One
	}
	if side.HasLo {
		size = rat.Max(size, side.Lo.Abs())
	}
	if side.HasHi {
		size = rat.Max(size, side.Hi.Abs())
	}
	if size.IsZero() {
		return 1
	}
	return math.Ldexp(1, -min(max(size.Log2(), -farthest), farthest))
}

// scaled returns a row whose coefficients, each over its weight, and constant are at most 1 in magnitude.
func (m *Membership) scaled(row linear.Form) linear.Form {
	largest := row.Const.Abs()
	for _, t := range row.Terms {
		largest = rat.Max(largest, t.Coef.Abs().Div(rat.FromFloat(m.Weights[t.Var])))
	}
	if largest.IsZero() {
		return row
	}
	return row.Scale(largest.Inv())
}

// rounded returns a row as it is stored, with a first entry that is positive.
func (m *Membership) rounded(row linear.Form, grain float64) (plane []float64, negated bool) {
	row = m.scaled(row)
	plane = ratops.Approxes(append(row.Dense(len(m.Weights)), row.Const))
	sign := 0.0
	for k, value := range plane {
		step := grain
		if k < len(m.Weights) {
			step *= m.Weights[k]
		}
		steps := math.Round(value / step)
		if steps == 0 {
			plane[k] = 0
			continue
		}
		if sign == 0 {
			sign = math.Copysign(1, steps)
		}
		plane[k] = sign * steps * step
	}
	return plane, sign < 0
}
