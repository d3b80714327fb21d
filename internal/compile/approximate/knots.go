package approximate

import (
	"errors"
	"math"

	"github.com/hinge-relu/hinge/internal/exact/decimal"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/fault"
)

// ErrTooFewKnots says that no error is large enough.
var ErrTooFewKnots = errors.New("too few knots")

// LeastError looks for the least error at which a fit has at most so many knots, to within half a percent, from
// a guess above 0. Each fit that has few enough knots has a smaller error than those before it.
func LeastError(knots int, guess float64, knotsAt func(e rat.Rat) (int, error)) error {
	const (
		digits    = 4     // of each error that is tried
		closeness = 1.004 // more than rounding to those digits can make of 1
		leap      = 16
	)
	enough, tooSmall := math.Inf(1), 0.0
	for e := guess; enough > tooSmall*closeness; {
		switch {
		case !(e < 0x1p500):
			return ErrTooFewKnots
		case e < 0x1p-500:
			return nil
		}
		tried := decimal.Round(rat.FromFloat(e), digits, decimal.Up)
		found, err := knotsAt(tried)
		_, jumps := errors.AsType[*Break](err)
		switch {
		case jumps, errors.Is(err, ErrTooFine), fault.KindOf(err) == fault.TooLarge && !math.IsInf(enough, 1):
			found = math.MaxInt32
		case err != nil:
			return err
		}
		if found <= knots {
			enough = e
		} else {
			tooSmall = e
		}
		switch {
		case math.IsInf(enough, 1):
			e *= leap
		case tooSmall == 0: // for a smooth function, the error falls with the square of the pieces
			ratio := float64(found+1) / float64(knots+1)
			e *= max(ratio*ratio/closeness/closeness, 1.0/(leap*leap)) / 2
		default:
			e = math.Sqrt(enough) * math.Sqrt(tooSmall)
		}
	}
	return nil
}
