package prove

import (
	"github.com/hinge-relu/hinge/internal/check/relax"
	"github.com/hinge-relu/hinge/internal/search/bounds"
	"github.com/hinge-relu/hinge/internal/search/shard"
)

// These are how many parts of a group's domain each shard gets. More make the load even, but each starts afresh.
const (
	partsForBounds = 16 // in all groups together
	fewestParts    = 4  // also for the walk through cases, whose start costs more
)

// divide gives a group the shard's share of its domain.
func (p *prover) divide(g *group) {
	each := max(partsForBounds/len(p.groups), fewestParts)
	few := shard.FreeInputs(g.domain) <= bounds.FewInputs
	mayProbe := p.boundsBoxes() && p.f.Callees() == nil // the stand-ins for calls may depend on rounding
	g.share = shard.Whole(g.domain.Dim)
	switch {
	case !p.Shard.Partial():
	case p.dealsRegions():
	case mayProbe && few:
		g.share = p.Shard.Divide(g.domain, each, shard.FindCreases(p.tested, g.domain))
	case mayProbe:
		g.signs = p.Shard.DivideBySigns(relax.Relus(p.tested), g.domain, each)
	case few:
		g.share = p.Shard.Divide(g.domain, fewestParts, nil)
	default: // each box would take about as long as the whole
		g.share = p.Shard.Divide(g.domain, 1, nil)
	}
}

// dealsRegions reports whether each region goes whole to a shard, during the walk. The domain is then not divided.
func (p *prover) dealsRegions() bool { return !p.boundsBoxes() && p.derivation.Regions()[0] != nil }
