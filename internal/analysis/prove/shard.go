package prove

import "github.com/hinge-relu/hinge/internal/search/shard"

// divide gives each group the shard's share of its domain.
func (p *prover) divide() {
	for _, g := range p.groups {
		switch {
		case p.boundsBoxes():
			g.share = p.Shard.Divide(g.domain, 8, nil)
		case p.asRead.Regions != nil: // they are dealt out whole
			g.share = shard.Whole(g.domain.Dim)
		default:
			g.share = p.Shard.Divide(g.domain, 4, nil)
		}
	}
}
