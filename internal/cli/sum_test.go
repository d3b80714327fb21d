package cli

import (
	"fmt"
	"strings"
	"testing"
)

func TestInspectSumOfTwenty(t *testing.T) {
	d := newDesk(t)
	var terms []string
	for k := range 20 {
		terms = append(terms, fmt.Sprintf("abs(x%d)", k+1))
	}
	d.write("sum.pwl", strings.Join(terms, " + "))
	facts := []string{`"min":"0"`, `"lipschitz":"20"`, `"convex":true`, `"concave":false`, `"min_depth":1`}
	d.wantAll(d.run(0, "inspect @sum.pwl --json"), append(facts, `"max":"inf"`)...)
	d.wantAll(d.run(0, "inspect @sum.pwl --domain -1:2 --json"), append(facts, `"max":"40"`)...)
	d.find(d.run(0, "inspect @sum.pwl"), `not monotone in x12: rises from x12 = (\S+) to \S+ at`)
}
