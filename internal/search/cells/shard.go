package cells

// A count is shared by its tree. Every decision of the walk is exact, so the tree is the same on every machine.
// Each shard walks the top of it, and below that only the subtrees that it owns.

// subtreesPerShard trades an even load against the top of the tree, which every shard walks.
const subtreesPerShard = 64

// inTop reports whether the current cell is walked by every shard.
func (w *walker) inTop() bool {
	return w.shard.Partial() && w.fanOut < subtreesPerShard*float64(w.shard.Count)
}

// ownsCell reports whether the current cell, with all that it is cut into, falls to this shard.
func (w *walker) ownsCell() bool { return w.shard.OwnsPath(w.pathTo(len(w.path))) }

// narrow notes that the current cell is one of about so many parts of its parent. It reports whether the cell is to
// be walked.
func (w *walker) narrow(parentFanOut float64, parts int32) bool {
	w.fanOut = parentFanOut
	if !w.inTop() {
		return true
	}
	w.fanOut *= float64(parts)
	return w.inTop() || w.ownsCell()
}
