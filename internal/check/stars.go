package check

import (
	"slices"

	"github.com/hinge-relu/hinge/internal/check/require"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/proof"
)

// faceWithout returns all corners but one in ascending order, and then -1 for each that is missing.
func faceWithout(corners []int, i int) [3]int {
	rest := slices.Delete(slices.Clone(corners), i, i+1)
	slices.Sort(rest)
	return [3]int(append(rest, -1, -1, -1))
}

// stars requires a circuit to be the sum, over the points of a mesh, of value times hat.
//
// For a face F with a corner w, and a form L that is 1 at w and 0 on the rest of F, share(F, w) is
// relu(L - the sum of L(u) share(F and u, u)). The hat of v is share(v, v), as docs/constructions.md proves.
func (r *replay) stars(from, to *proof.Body, rule proof.Stars) {
	require.That(from.Mesh != nil && len(rule.Levels) == r.outputs, "the rule needs a mesh, and a level for each output")
	m, outputs := from.Mesh, r.read(to)
	forms, stars := make([][]linear.Form, len(m.Simplices)), make([][]int, len(m.Points))
	for s, corners := range m.Simplices {
		require.Time(r.ctx)
		forms[s] = m.Barycentric(corners)
		for _, v := range corners {
			stars[v] = append(stars[v], s)
		}
	}
	requireTriangulation(m, forms)
	shares := map[[2][3]int]linear.Form{}
	var share func(corners, star []int) linear.Form // w is the last corner, and the star the simplices that have all
	share = func(corners, star []int) linear.Form {
		w := corners[len(corners)-1]
		key := [2][3]int{faceWithout(corners, len(corners)-1), {w}}
		if known, ok := shares[key]; ok {
			return known
		}
		law, link := linear.Constant(rat.One), map[int][]int{}
		if len(corners) > 1 {
			law = forms[star[0]][slices.Index(m.Simplices[star[0]], w)]
		}
		for _, s := range star {
			for _, u := range m.Simplices[s] {
				link[u] = append(link[u], s)
			}
		}
		var sum linear.Sum
		for u, smaller := range link {
			if weight := law.Eval(m.Points[u]); !weight.IsZero() && !slices.Contains(corners, u) {
				sum.Add(weight, share(append(slices.Clip(corners), u), smaller))
			}
		}
		shares[key] = r.normal.Relu(law.Substitute(m.Through).Sub(sum.Form()))
		return shares[key]
	}
	for o, out := range outputs {
		var sum linear.Sum
		for v, star := range stars {
			require.Time(r.ctx)
			if weight := m.Values[o][v].Sub(rule.Levels[o]); !weight.IsZero() && star != nil && !r.misses(m, v, star) {
				sum.Add(weight, share([]int{v}, star))
			}
		}
		require.That(out.Equal(sum.Form().Shift(rule.Levels[o])), "the circuit is not the sum of the mesh's hats")
	}
}

// misses reports whether the hat of v is 0 on the box: along some axis v lies beyond it, and its star does not enter.
func (r *replay) misses(m *proof.Mesh, v int, star []int) bool {
	for k, x := range m.Through {
		end := r.box.Range(x).Clamp(m.Points[v][k])
		side := end.Cmp(m.Points[v][k])
		crosses := func(u int) bool { return end.Cmp(m.Points[u][k]) == -side }
		enters := func(s int) bool { return slices.ContainsFunc(m.Simplices[s], crosses) }
		if side != 0 && !slices.ContainsFunc(star, enters) {
			return true
		}
	}
	return false
}

// requireTriangulation requires the simplices to fill a convex set without overlap, and to meet face to face.
//
// Crossing a facet that two simplices share, from opposite sides, keeps the number of simplices that hold a point.
// Seen from the centre of the first, which no other holds, every other facet is only ever left. So each ray from there
// is covered once, up to where it leaves for good. Such a set is convex if it is so at every ridge of its border.
func requireTriangulation(m *proof.Mesh, forms [][]linear.Form) {
	const reason = "the simplices overlap, or do not fill a convex set"
	type side struct {
		form   linear.Form // 0 on the facet or ridge
		corner int         // the one that is not on it
	}
	centre := make([]rat.Rat, len(m.Through))
	for _, v := range m.Simplices[0] {
		for k, x := range m.Points[v] {
			centre[k] = centre[k].Add(x.Div(rat.Int(int64(len(centre) + 1))))
		}
	}
	facets, ridges := map[[3]int][]side{}, map[[3]int][]side{}
	for s, corners := range m.Simplices {
		apart := slices.ContainsFunc(forms[s], func(f linear.Form) bool { return f.Eval(centre).Sign() < 0 })
		require.That(s == 0 || apart, reason)
		for i, corner := range corners {
			facet := faceWithout(corners, i)
			facets[facet] = append(facets[facet], side{forms[s][i], corner})
		}
	}
	sign := func(two []side) int { return two[0].form.Eval(m.Points[two[1].corner]).Sign() }
	for facet, sides := range facets {
		if len(sides) > 1 {
			require.That(len(sides) == 2 && sign(sides) < 0, reason)
			continue
		}
		require.That(sides[0].form.Eval(centre).Sign() > 0, reason)
		for i, corner := range facet[:len(centre)] {
			ridge := faceWithout(facet[:len(centre)], i)
			ridges[ridge] = append(ridges[ridge], side{sides[0].form, corner})
		}
	}
	for _, sides := range ridges {
		require.That(len(sides) == 2 && sign(sides) >= 0, reason)
	}
}
