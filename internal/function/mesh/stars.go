package mesh

import (
	"maps"
	"slices"

	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/function/circuit"
)

// Levels returns, by output, the median of the values. The hats add up to 1, so they need only carry what differs
// from that, which keeps the terms small in floats.
func Levels(values [][]rat.Rat) []rat.Rat {
	levels := make([]rat.Rat, len(values))
	for o, y := range values {
		levels[o] = slices.SortedFunc(slices.Values(y), rat.Rat.Cmp)[len(y)/2]
	}
	return levels
}

// Circuit returns the sum of value times hat over the points. The coordinates are the given forms of the inputs,
// and the hats that are plainly 0 on a box of inputs are left out.
//
// The hat of a point v is relu(1 - the sum of the shares of its neighbours). The share of w is its barycentric
// coordinate in whichever cone around v holds the input, or 0 if that cone lacks w. It is built in the same way from
// the shares around the edge from v to w, and so on up to whole simplices. That holds for a star of any shape.
// In 2 inputs it takes 3 layers and at most 10 relus for each point, and in 3 inputs 4 layers.
func (m *Mesh) Circuit(values [][]rat.Rat, through []linear.Form, box interval.Box) *circuit.Circuit {
	b := &starBuilder{Mesh: m, circuit: circuit.New(len(box)), through: through, shares: map[[4]int]linear.Form{}}
	var image interval.Box
	for _, x := range through {
		image = append(image, box.Range(x))
	}
	for o, level := range Levels(values) {
		var sum linear.Sum
		for v, y := range values[o] {
			if !y.Equal(level) && m.reaches(v, image) {
				sum.Add(y.Sub(level), b.share(nil, v, m.Star(v)))
			}
		}
		b.circuit.Outputs = append(b.circuit.Outputs, sum.Form().Shift(level))
	}
	return b.circuit
}

// reaches reports whether, along every axis, a point lies within a box or some neighbour lies past the nearer end.
func (m *Mesh) reaches(v int, box interval.Box) bool {
	for k, side := range box {
		end := side.Clamp(m.Points[v][k])
		towards := end.Cmp(m.Points[v][k])
		past := func(u int) bool { return m.Points[u][k].Cmp(end) == towards }
		reaching := func(s int) bool { return slices.ContainsFunc(m.Simplices[s], past) }
		if towards != 0 && !slices.ContainsFunc(m.Star(v), reaching) {
			return false
		}
	}
	return true
}

type starBuilder struct {
	*Mesh
	circuit *circuit.Circuit
	through []linear.Form
	shares  map[[4]int]linear.Form // by w, and then the corners of the face plus 1
}

// share returns the share of w around a face, whose corners ascend. The star is the simplices that have both.
func (b *starBuilder) share(face []int, w int, star []int) linear.Form {
	key := [4]int{w}
	for i, corner := range face {
		key[i+1] = corner + 1
	}
	if known, ok := b.shares[key]; ok {
		return known
	}
	law := linear.Constant(rat.One)
	if face != nil { // the first simplex is the largest, so its law is a gentle one
		law = b.Barycentric(star[0])[slices.Index(b.Simplices[star[0]], w)]
	}
	at, _ := slices.BinarySearch(face, w)
	larger := slices.Insert(slices.Clone(face), at, w)
	link := map[int][]int{}
	for _, s := range star {
		for _, u := range b.Simplices[s] {
			if !slices.Contains(larger, u) && (face == nil || !slices.Contains(b.Simplices[star[0]], u)) {
				link[u] = append(link[u], s)
			}
		}
	}
	var sum linear.Sum
	for _, u := range slices.Sorted(maps.Keys(link)) {
		if weight := law.Eval(b.Points[u]); !weight.IsZero() {
			sum.Add(weight, b.share(larger, u, link[u]))
		}
	}
	argument := law.Substitute(b.through).Sub(sum.Form())
	if argument.IsConstant() {
		b.shares[key] = linear.Constant(rat.Max(argument.Const, rat.Zero))
	} else {
		b.shares[key] = b.circuit.Neuron(argument) // never shared with another layer, so nothing need be carried
	}
	return b.shares[key]
}
