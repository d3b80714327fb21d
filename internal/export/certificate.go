package export

import (
	"io"

	"github.com/hinge-relu/hinge/internal/check"
	"github.com/hinge-relu/hinge/internal/format/certificate"
)

// Certificate writes a proof. That of a compiled network claims what its steps add up to, which is its deviation.
func Certificate(w io.Writer, p *check.Proved) error {
	c := p.Certificate()
	if c.Claim.Compiled {
		c.Claim.Bound = p.Bound()
	}
	return certificate.Write(w, c)
}
