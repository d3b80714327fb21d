package certificate

import (
	"math/big"
	"math/rand/v2"
	"testing"
)

func TestNumbersOfEveryLengthAreReadExactly(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	digits := func(n int) string {
		text := []byte{byte('1' + random.IntN(9))}
		for len(text) < n {
			text = append(text, byte('0'+random.IntN(10)))
		}
		return string(text)
	}
	d := &decoder{}
	for n := 1; n <= shortFraction+2; n++ {
		for _, s := range []string{digits(n), "-" + digits(n) + "/" + digits(1+n/2), "0/" + digits(n)} {
			d.text, d.next = `"`+s+`"`, 0
			want, _ := new(big.Rat).SetString(s)
			if got := d.number(); got.Big().Cmp(want) != 0 {
				t.Fatalf("%s is read as %s", s, got)
			}
		}
	}
}
