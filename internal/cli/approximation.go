package cli

import (
	"errors"
	"math/big"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/hinge-relu/hinge"
)

// approximationFlags adds the flags that ask for a result near the source.
func approximationFlags(cmd *cobra.Command, maxError **big.Rat, fit *hinge.Fit) {
	setError := func(text string) error {
		text, fit.Percent = strings.CutSuffix(strings.TrimSpace(text), "%")
		return numberFlag(maxError).Set(text)
	}
	setKnots := func(text string) error {
		knots, err := strconv.Atoi(text)
		if err != nil || knots < 0 {
			return errors.New("give a whole number that is at least 0")
		}
		fit.MaxKnots = &knots
		return nil
	}
	setKeep := func(text string) error {
		for word := range strings.SplitSeq(text, ",") {
			kept := map[string]*bool{"ends": &fit.KeepEnds, "range": &fit.KeepRange}[strings.TrimSpace(word)]
			if kept == nil {
				return errors.New("give ends, range or ends,range")
			}
			*kept = true
		}
		return nil
	}
	setSide := func(text string) error {
		fit.Side = hinge.Side(text)
		if fit.Side != hinge.Above && fit.Side != hinge.Below {
			return errors.New("give above or below")
		}
		return nil
	}
	flags := cmd.Flags()
	flags.Var(setter{"E|P%", setError}, "max-error", "approximate to within E, or P% of each output's range")
	flags.Var(setter{"K", setKnots}, "max-knots", "one input: approximate with at most K changes of slope")
	flags.Var(setter{"ends,range", setKeep}, "keep", "one input: keep the source's end values, or stay in its range")
	flags.Var(setter{"above|below", setSide}, "side", "stay on that side of the source")
	complete(cmd, "keep", "ends", "range", "ends,range")
	complete(cmd, "side", "above", "below")
}

// approximates reports whether any of those flags was given.
func approximates(maxError *big.Rat, fit hinge.Fit) bool {
	return maxError != nil || fit != hinge.Fit{}
}
