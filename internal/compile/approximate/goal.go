package approximate

import (
	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/rat"
)

// Goal says how near to its source a result must be, and how small. The zero value asks for the source itself.
type Goal struct {
	MaxError *rat.Rat
	Relative bool      // MaxError is a share of each output's range
	ByOutput []rat.Rat // if not nil, the error of each output, of which MaxError is the largest
	Shifts   []rat.Rat // with ByOutput and several inputs: nil, or constants that are then added to the outputs
	MaxKnots *int      // one input: the least error that so many knots allow

	Keep
	Side  int       // 1 for never below the source, -1 for never above
	Room  []rat.Rat // nil, or by output the part of the error that is left for running the result
	Spare rat.Rat   // without Room, the share of the error that is left for that
}

// Keep says what a result of one input has in common with its source.
type Keep struct {
	Ends  bool // the values at the ends of the domain
	Range bool // no value is beyond the source's range
}

// Wanted reports whether the result may differ from the source.
func (g Goal) Wanted() bool { return g.MaxError != nil || g.MaxKnots != nil }

// Leeway is, by output, what a result minus its source may be.
type Leeway []interval.Exact

// Leeway returns what is left of some errors, by output, after the room and what earlier steps have spent.
// An interval is empty if nothing is.
func (g Goal) Leeway(errors, spent []rat.Rat) Leeway {
	leeway := make(Leeway, len(errors))
	for o, e := range errors {
		near, far := spent[o], e.Sub(spent[o])
		if g.Room != nil {
			far = far.Sub(g.Room[o])
		} else {
			far = far.Sub(e.Mul(g.Spare))
		}
		if g.Room != nil && g.roomOnBothSides() {
			near = near.Add(g.Room[o])
		}
		switch {
		case g.Side > 0:
			leeway[o] = interval.Between(near, far)
		case g.Side < 0:
			leeway[o] = interval.Between(far.Neg(), near.Neg())
		default:
			leeway[o] = interval.Between(far.Neg(), far)
		}
	}
	return leeway
}

// Middles returns the middle of each interval.
func (l Leeway) Middles() (middles []rat.Rat) {
	for _, a := range l {
		middles = append(middles, a.Hi.Add(a.Lo).Div(rat.Int(2)))
	}
	return middles
}

// Radii returns half the width of each interval.
func (l Leeway) Radii() (radii []rat.Rat) {
	for _, a := range l {
		radii = append(radii, a.Hi.Sub(a.Lo).Div(rat.Int(2)))
	}
	return radii
}
