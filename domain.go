package hinge

import (
	"math/big"
	"slices"

	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/intervalops"
	"github.com/hinge-relu/hinge/internal/exact/polytope"
	"github.com/hinge-relu/hinge/internal/fault"
	"github.com/hinge-relu/hinge/internal/phrase"
	"github.com/hinge-relu/hinge/internal/report"
)

// Range is the values of one input from Lo to Hi, both included. A nil end is open: there is no limit that way.
type Range struct{ Lo, Hi *big.Rat }

// Bounds returns a range for each input that holds the domain. If the domain is a box, they are its sides.
func (f *Func) Bounds() []Range {
	box := make([]Range, len(f.src.Inputs))
	for k, side := range f.src.Domain.Bounds() {
		if side.HasLo {
			box[k].Lo = side.Lo.Big()
		}
		if side.HasHi {
			box[k].Hi = side.Hi.Big()
		}
	}
	return box
}

// Restrict returns f on a box, as the option Domain does. The box is one range per input, or one range for all.
//
// The new domain is the part of the old one that lies in the box. A table or grid on its own domain goes on beyond
// its data, so there the box takes the place of the domain, and may be wider. Either way, the result refuses to be
// evaluated outside the box.
func (f *Func) Restrict(box ...Range) (g *Func, err error) {
	defer rescue(&err)
	inputs := f.src.Inputs
	if len(box) == 1 {
		box = slices.Repeat(box, len(inputs))
	}
	if len(box) != len(inputs) {
		return nil, fault.Inputf("the box has %s, but the function has %s; give one for each, or one for all",
			phrase.Plural(len(box), "range"), phrase.Count(inputs, "input"))
	}
	sides := make(interval.Box, len(box))
	for k, r := range box {
		sides[k] = interval.Exact{Lo: number(r.Lo), Hi: number(r.Hi), HasLo: r.Lo != nil, HasHi: r.Hi != nil}
		if sides[k].Empty() {
			return nil, fault.Inputf("the range %s of %s is empty; give its lower end first",
				intervalops.Text(sides[k]), inputs[k])
		}
	}
	within := polytope.FromBox(sides)
	restricted := *f.src
	restricted.Func = f.src.On(f.src.Reach().With(within.Rows...).Tidy())
	if !restricted.Defined() {
		return nil, fault.Inputf("the box, %s, has no point of the domain, %s",
			f.src.PolyhedronText(within), f.Domain())
	}
	return newFunc(&restricted), nil
}

// SuggestedDomain returns the box that an ONNX or safetensors file from hinge was compiled for, as a value for the
// option Domain. The file is defined beyond it too. It is empty if there is no such record, or if f has a domain.
func (f *Func) SuggestedDomain() string { return report.DomainFlag(f.src.SuggestedBox()) }
