package exactjson

import (
	"math/big"
	"math/bits"
	"strconv"

	"github.com/hinge-relu/hinge/internal/exact/literal"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/exact/ratops"
)

// digitWriter writes the same text as rat.Rat.Append. A file of regions has millions of numbers
// of a few words each, and on those it is several times as quick as math/big, which allocates for each.
type digitWriter struct {
	num, den big.Int
	powers   [][]byte // by k, the digits of 2^k once they were needed: most denominators are such
}

const (
	maxWords    = 16 // beyond this, the divide and conquer of math/big wins
	groupDigits = 19 // the most that always fit in 64 bits
	groupBase   = 1e19
)

func (d *digitWriter) append(dst []byte, x rat.Rat) []byte {
	if bits.UintSize < 64 || x.Bits() < 64 || x.Bits() > 64*maxWords {
		return literal.Append(dst, x)
	}
	x.Abs().SetFraction(&d.num, &d.den)
	if x.Sign() < 0 {
		dst = append(dst, '-')
	}
	dst = appendWords(dst, d.num.Bits())
	if ratops.IsInt(x) {
		return dst
	}
	dst = append(dst, '/')
	k := int(d.den.TrailingZeroBits())
	if k != d.den.BitLen()-1 {
		return appendWords(dst, d.den.Bits())
	}
	if d.powers == nil {
		d.powers = make([][]byte, 64*maxWords)
	}
	if d.powers[k] == nil {
		d.powers[k] = d.den.Append(nil, 10)
	}
	return append(dst, d.powers[k]...)
}

// appendWords appends the digits of a positive number, whose words it destroys.
func appendWords(dst []byte, words []big.Word) []byte {
	if len(words) == 1 {
		return strconv.AppendUint(dst, uint64(words[0]), 10)
	}
	var group uint64
	for i := len(words) - 1; i >= 0; i-- {
		var quotient uint64
		quotient, group = bits.Div64(group, uint64(words[i]), groupBase)
		words[i] = big.Word(quotient)
	}
	if words[len(words)-1] == 0 {
		words = words[:len(words)-1]
	}
	var text [groupDigits]byte
	for i := groupDigits - 2; i > 0; i -= 2 {
		pair := 2 * (group % 100)
		text[i], text[i+1] = digitPairs[pair], digitPairs[pair+1]
		group /= 100
	}
	text[0] = '0' + byte(group)
	return append(appendWords(dst, words), text[:]...)
}

// digitPairs is "00", "01", ..., "99".
var digitPairs = func() (pairs [200]byte) {
	for i := range byte(100) {
		pairs[2*i], pairs[2*i+1] = '0'+i/10, '0'+i%10
	}
	return pairs
}()
