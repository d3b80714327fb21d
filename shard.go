package hinge

import (
	"math"

	"github.com/hinge-relu/hinge/internal/fault"
	"github.com/hinge-relu/hinge/internal/search/shard"
)

// Shard is the Index-th of Count shares of a search, counted from 1. The zero value is the whole search.
//
// The shares depend only on the question and on the release of hinge, so they can run on different machines.
// A claim holds if it holds in all of them, and counts add up.
type Shard struct{ Index, Count int }

// String returns the shard as K/N.
func (s Shard) String() string { return shard.Shard(s).String() }

// vet refuses a shard that does not exist, and a certificate from one that sees only a part of the domain.
func (s Shard) vet(certify bool) error {
	switch {
	case s == Shard{}:
		return nil
	case s.Count < 1 || s.Count > math.MaxInt32:
		return fault.Inputf("there is no shard %s: the number of shards must be from 1 to %d", s, math.MaxInt32)
	case s.Index < 1 || s.Index > s.Count:
		return fault.Inputf("there is no shard %s: K counts from 1, so the shards are 1/%d to %[2]d/%[2]d", s, s.Count)
	case certify && s.Count > 1:
		return fault.Inputf("a certificate is for the whole domain, and shard %s sees only a part of it; "+
			"leave out --certificate or --shard", s)
	}
	return nil
}
