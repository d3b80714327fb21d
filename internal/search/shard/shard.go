// Package shard divides a search among processes that never talk to each other.
//
// Each process works out its own share, so all must arrive at the same division. Nothing here may therefore depend
// on threads, on time, or on floats that one processor rounds differently from another.
package shard

import "fmt"

// Shard is the Index-th of Count shares, counted from 1. The zero value is the whole.
type Shard struct{ Index, Count int }

// Partial reports whether there are other shards.
func (s Shard) Partial() bool { return s.Count > 1 }

// String returns the shard as K/N.
func (s Shard) String() string { return fmt.Sprintf("%d/%d", s.Index, s.Count) }

// Owns reports whether an item of a list, counted from 0, falls to this shard. Of each Count items in a row, every
// shard gets one.
func (s Shard) Owns(item int) bool {
	return !s.Partial() || s.itemIn(uint64(item/s.Count)) == uint64(item)
}

// Portion returns how many of so many items fall to this shard.
func (s Shard) Portion(items int64) int64 {
	if !s.Partial() {
		return items
	}
	fullRuns := items / int64(s.Count)
	if s.itemIn(uint64(fullRuns)) < uint64(items) {
		return fullRuns + 1
	}
	return fullRuns
}

// itemIn returns the shard's item among the run-th Count items. Its place differs from run to run, so that no
// pattern in the list favours a shard.
func (s Shard) itemIn(run uint64) uint64 {
	count := uint64(s.Count)
	return run*count + (uint64(s.Index-1)+mix(run)%count)%count
}

// mix scatters a number, as the generator SplitMix64 does. It is written out because shares must never change with
// the release of Go.
func mix(x uint64) uint64 {
	x *= 0x9e3779b97f4a7c15
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}
