package pieces

import (
	"crypto/sha256"
	"encoding/binary"
	"math/big"

	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/rat"
)

// LawCounter counts distinct affine maps by the SHA-256 of their exact numbers,
// so that its memory does not follow their length.
type LawCounter struct {
	seen     map[[sha256.Size]byte]struct{}
	encoding []byte
	num, den big.Int
}

// Add notes a map.
func (c *LawCounter) Add(laws []linear.Form) {
	c.encoding = c.encoding[:0]
	for _, law := range laws {
		c.encodeInt(len(law.Terms))
		for _, t := range law.Terms {
			c.encodeInt(t.Var)
			c.encodeRat(t.Coef)
		}
		c.encodeRat(law.Const)
	}
	if c.seen == nil {
		c.seen = map[[sha256.Size]byte]struct{}{}
	}
	c.seen[sha256.Sum256(c.encoding)] = struct{}{}
}

func (c *LawCounter) encodeInt(n int) { c.encoding = binary.AppendVarint(c.encoding, int64(n)) }

// encodeRat puts lengths first, so that different numbers never run together into one encoding.
func (c *LawCounter) encodeRat(x rat.Rat) {
	x.SetFraction(&c.num, &c.den)
	for _, part := range [...]*big.Int{&c.num, &c.den} {
		c.encodeInt(part.Sign() * len(part.Bits()))
		for _, word := range part.Bits() {
			c.encoding = binary.LittleEndian.AppendUint64(c.encoding, uint64(word))
		}
	}
}

// Count returns the number of distinct maps.
func (c *LawCounter) Count() int64 { return int64(len(c.seen)) }
