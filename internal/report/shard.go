package report

import "github.com/hinge-relu/hinge/internal/search/shard"

// proved says where a proof holds.
func proved(s shard.Shard) string {
	if s.Partial() {
		return " in shard " + s.String() + " only, proved for every point of its share"
	}
	return ", proved for every point of the domain"
}

// searched names the points that a search is about.
func searched(s shard.Shard) string {
	if s.Partial() {
		return "this shard's share"
	}
	return "the domain"
}

// shard says that an answer is partial, and by a format that takes the number of shards, what makes it whole.
func (r *page) shard(s shard.Shard, whole string) {
	switch {
	case s.Partial():
		r.line("Shard", "%s, so this answer is partial: "+whole, s, s.Count)
	case s.Count == 1:
		r.line("Shard", "%s, which is the whole search", s)
	}
}
