package shard

// subtrees is about how many subtrees each shard gets. More make the load even, but every shard walks down to them.
const subtrees = 128

// Node is a shard's view of a node in a tree that is the same on every machine.
//
// All shards walk the top of the tree. Below each node at which the top ends, they stand in a row, in an order that
// depends on the path, and each fork divides that row among its children. A leaf falls to the first in its row.
type Node struct {
	path   uint64 // in the top: a hash of the children taken
	fanOut uint64 // the product of the sizes of the forks in the top
	place  uint64 // of this shard in the row
	row    uint64 // the number of shards that walk the node
}

// Root returns the root of the tree.
func (s Shard) Root() Node {
	if !s.Partial() {
		return Node{row: 1}
	}
	return Node{fanOut: 1, place: uint64(s.Index - 1), row: uint64(s.Count)}
}

// Shared reports whether other shards walk the node too.
func (n Node) Shared() bool { return n.row > 1 }

// OwnsLeaf reports whether the node, if it is a leaf, falls to this shard.
func (n Node) OwnsLeaf() bool { return n.place == 0 }

// Child returns one of so many children, counted from 0, and whether this shard walks it.
func (n Node) Child(child, children int32) (_ Node, walks bool) {
	if !n.Shared() {
		return n, true
	}
	i, size := uint64(child), uint64(children)
	if n.fanOut < subtrees {
		n.fanOut *= size
		n.path = mix(n.path + i + 1)
		n.place = (n.place + n.path%n.row) % n.row
		return n, true
	}
	first := n.row * i / size
	end := max(n.row*(i+1)/size, first+1) // with more children than shards, a shard takes several
	if n.place < first || n.place >= end {
		return n, false
	}
	n.place -= first
	n.row = end - first
	return n, true
}
