package mesh

import (
	"cmp"
	"iter"
	"slices"

	"github.com/hinge-relu/hinge/internal/exact/interval"
)

// Index is a tree of boxes around the simplices of a mesh. Its size is linear, however long and thin they are.
type Index struct {
	nodes []node // depth first
}

type node struct {
	box     frame
	simplex int32 // of a leaf; else -1
	after   int32 // the first node that is not below this one
}

// frame is a box that is rounded outwards. In two dimensions its last side is not used.
type frame [3]interval.Float

func (f frame) hull(g frame) frame {
	for k := range f {
		f[k] = interval.Float{Lo: min(f[k].Lo, g[k].Lo), Hi: max(f[k].Hi, g[k].Hi)}
	}
	return f
}

func (m *Mesh) newIndex() *Index {
	points := make([]frame, len(m.Points))
	for v, p := range m.Points {
		for k, x := range p {
			points[v][k] = interval.Between(x, x).Outward()
		}
	}
	leaves := make([]node, len(m.Simplices))
	for s, corners := range m.Simplices {
		leaves[s] = node{box: points[corners[0]], simplex: int32(s)}
		for _, v := range corners[1:] {
			leaves[s].box = leaves[s].box.hull(points[v])
		}
	}
	index := &Index{nodes: make([]node, 0, 2*len(leaves))}
	index.add(leaves, 0, m.Dim())
	return index
}

// add appends the tree of some leaves, which it halves along each axis in turn.
func (index *Index) add(leaves []node, axis, dim int) {
	at := len(index.nodes)
	index.nodes = append(index.nodes, leaves[0])
	if len(leaves) > 1 {
		slices.SortFunc(leaves, func(a, b node) int {
			return cmp.Compare(a.box[axis].Lo+a.box[axis].Hi, b.box[axis].Lo+b.box[axis].Hi)
		})
		index.add(leaves[:len(leaves)/2], (axis+1)%dim, dim)
		second := len(index.nodes)
		index.add(leaves[len(leaves)/2:], (axis+1)%dim, dim)
		index.nodes[at] = node{box: index.nodes[at+1].box.hull(index.nodes[second].box), simplex: -1}
	}
	index.nodes[at].after = int32(len(index.nodes))
}

// Meeting yields the simplices whose boxes meet a box.
func (index *Index) Meeting(box []interval.Float) iter.Seq[int] {
	return func(yield func(int) bool) {
		for at := 0; at < len(index.nodes); {
			n := &index.nodes[at]
			if !n.box.meets(box) {
				at = int(n.after)
				continue
			}
			if n.simplex >= 0 && !yield(int(n.simplex)) {
				return
			}
			at++
		}
	}
}

func (f *frame) meets(box []interval.Float) bool {
	for k, side := range box {
		if side.Lo > f[k].Hi || side.Hi < f[k].Lo {
			return false
		}
	}
	return true
}
