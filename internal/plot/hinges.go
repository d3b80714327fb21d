package plot

import (
	"image/color"

	"gonum.org/v1/plot/vg"

	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/exact/ratops"
	"github.com/hinge-relu/hinge/internal/function/spline"
	"github.com/hinge-relu/hinge/internal/function/splineops"
	"github.com/hinge-relu/hinge/internal/phrase"
)

// maxHinges is the most hinges that can be told apart.
const maxHinges = 64

// terms writes s as a constant, a line and one hinge for each knot. The constant
// is 0 unless it would dwarf the rest.
func (s stretch) terms() (constant rat.Rat, line stretch, hinges curve) {
	anchor := s.anchor()
	for j, t := range s.Knots {
		change := s.Change(j)
		h := &spline.Spline{Knots: []rat.Rat{t}, Values: []rat.Rat{rat.Zero}, Slopes: []rat.Rat{rat.Zero, change}}
		if j < anchor {
			h.Slopes, h.Intercept = []rat.Rat{change.Neg(), rat.Zero}, change.Mul(t)
		}
		hinges = append(hinges, stretch{Spline: h, lo: s.lo, hi: s.hi})
	}
	slope, start := s.Slopes[anchor], s.EvalPiece(anchor, s.lo)
	lo, hi := extent(append(hinges.values(), []rat.Rat{rat.Zero, slope.Mul(s.hi.Sub(s.lo))})...)
	const dwarfs = 5 // times the other terms: these would be left a sixth of the panel
	if len(hinges) > 0 && hi.Sub(lo).Mul(rat.Int(dwarfs)).Less(start.Abs()) {
		step, _ := roundStep(hi.Sub(lo).Div(rat.Int(4)))
		constant = ratops.RoundTo(start, step)
	}
	rest := splineops.Line(start.Sub(constant).Sub(slope.Mul(s.lo)), slope)
	return constant, stretch{Spline: rest, lo: s.lo, hi: s.hi}, hinges
}

// anchor returns the piece from which the hinges face away. That is the first,
// as in a textbook, unless another makes the terms much smaller.
func (s stretch) anchor() (best int) {
	heights := make([]rat.Rat, len(s.Slopes))
	for anchor, slope := range s.Slopes {
		height := slope.Abs().Mul(s.hi.Sub(s.lo))
		for j, t := range s.Knots {
			reach := s.hi.Sub(t)
			if j < anchor {
				reach = t.Sub(s.lo)
			}
			height = rat.Max(height, s.Change(j).Abs().Mul(reach))
		}
		heights[anchor] = height
		if height.Less(heights[best]) {
			best = anchor
		}
	}
	const muchSmaller = 8 // times; a lesser gain is not worth the unfamiliar form
	if heights[0].Less(heights[best].Mul(rat.Int(muchSmaller))) {
		return 0
	}
	return best
}

func signColour(sign int) color.Color {
	if sign < 0 {
		return amber
	}
	return blue
}

// hinges returns the panel of the terms that add up to s.
func (fig *figure) hinges(x axis, name string, s stretch) panel {
	if len(s.Knots) > maxHinges {
		fig.note("more than %d hinges are drawn as stems, whose heights are their slope changes", maxHinges)
		return stems(x, s)
	}
	constant, line, hinges := s.terms()
	y := valueAxis(name, append(hinges.values(), line.ends(), []rat.Rat{rat.Zero})...)
	heading := "a line (dashed) + " + phrase.Plural(len(hinges), "hinge")
	if !constant.IsZero() {
		lo, hi := extent(s.Values, s.ends())
		heading = number(constant, interval.Between(lo, hi)) + " + " + heading
	}
	return panel{x: x, y: y, heading: []label{{"= " + heading, ink}}, paint: func(f frame) {
		f.level(y.at(rat.Zero))
		f.SetLineDash([]vg.Length{4, 3}, 0)
		f.polyline(ink, 1.1, line.points(x, y))
		f.SetLineDash(nil, 0)
		for j, h := range hinges {
			points, colour := h.points(x, y), signColour(s.Change(j).Sign())
			// The flat arm is left to the level of 0, where all of them would lie on each other.
			arm := points[1:]
			if h.Slopes[1].IsZero() {
				arm = points[:2]
			}
			f.polyline(colour, 1.1, arm)
			f.dot(colour, 2, points[1])
		}
	}}
}

// stems returns the panel of the slope changes of s.
func stems(x axis, s stretch) panel {
	changes := make([]rat.Rat, len(s.Knots))
	for j := range changes {
		changes[j] = s.Change(j)
	}
	y := valueAxis("slope change", changes, []rat.Rat{rat.Zero})
	tips := make([]point, len(changes))
	for j, change := range changes {
		tips[j] = point{x.at(s.Knots[j]), y.at(change)}
	}
	zero, bySign := y.at(rat.Zero), map[bool][][2]point{}
	for _, tip := range envelope(tips, x.warp) {
		bySign[tip.y > zero] = append(bySign[tip.y > zero], [2]point{{tip.x, zero}, tip})
	}
	heading := "the weights of its " + phrase.Plural(len(changes), "hinge")
	return panel{x: x, y: y, heading: []label{{heading, ink}}, paint: func(f frame) {
		f.level(zero)
		f.segments(signColour(1), 0.9, bySign[true])
		f.segments(signColour(-1), 0.9, bySign[false])
	}}
}
