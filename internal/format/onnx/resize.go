package onnx

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/literal"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/exact/ratops"
)

// resampling is how Resize computes a value from those around a coordinate.
type resampling struct {
	mode, rounding, transform string
	cubicSlope                rat.Rat
	antialias, excludeOutside bool
}

// stretch is how Resize changes one axis.
type stretch struct {
	from, to   int
	scale      rat.Rat
	start, end rat.Rat // the part that tf_crop_and_resize keeps, between 0 and 1
}

// resize reads Resize and its forerunner Upsample. Every mode is linear, and works on one axis at a time.
func resize(n *node) (*tensor, error) {
	x, r := n.args[0], n.resampling()
	filling := linear.Constant(n.number("extrapolation_value", 0))
	stretches, err := n.stretches(r.transform == "tf_crop_and_resize")
	if err != nil {
		return nil, err
	}
	if x.element.integer && r.mode != "nearest" {
		return nil, errors.New("interpolation between integers is not supported; cast them to floats first")
	}
	n.resultType = x.element
	for axis, s := range stretches {
		if s.from == s.to && s.scale.IsOne() && s.start.IsZero() && s.end.IsOne() {
			continue
		}
		if err := n.budget.reserve(s.from + s.to); err != nil {
			return nil, err
		}
		rows := make([]linear.Form, s.to)
		for place := range rows {
			rows[place] = r.weights(s, place, filling)
		}
		x, err = n.mapLines(x, axis, s.to, func(line []linear.Form) ([]linear.Form, error) {
			return linear.SubstituteAll(rows, line), nil
		})
		if err != nil {
			return nil, err
		}
	}
	return x, nil
}

func (n *node) resampling() resampling {
	if n.opset < 11 {
		mode := strings.TrimPrefix(n.oneOf("mode", "nearest", "linear", "bilinear"), "bi")
		return resampling{mode: mode, rounding: "outwards", transform: "asymmetric"}
	}
	return resampling{
		mode:     n.oneOf("mode", "nearest", "linear", "cubic"),
		rounding: n.oneOf("nearest_mode", "round_prefer_floor", "round_prefer_ceil", "floor", "ceil"),
		transform: n.oneOf("coordinate_transformation_mode", "half_pixel", "half_pixel_symmetric", "pytorch_half_pixel",
			"align_corners", "asymmetric", "tf_half_pixel_for_nn", "tf_crop_and_resize"),
		cubicSlope: n.number("cubic_coeff_a", -0.75), antialias: n.flag("antialias"),
		excludeOutside: n.flag("exclude_outside"),
	}
}

// scalesOfResize returns the scales from wherever the opset keeps them, or nil.
func (n *node) scalesOfResize() *tensor {
	switch {
	case n.has("height_scale"):
		return n.floats("scales", 1, 1, ratops.Float32(n.number("height_scale", 1)),
			ratops.Float32(n.number("width_scale", 1)))
	case n.has("scales"):
		return n.floats("scales")
	case n.opset < 11:
		return n.args[1]
	}
	return n.args[2]
}

// stretches returns what becomes of each axis.
func (n *node) stretches(crops bool) ([]stretch, error) {
	x, region, scales, sizes := n.args[0], n.args[1], n.scalesOfResize(), n.list("sizes", 3)
	policy := n.oneOf("keep_aspect_ratio_policy", "stretch", "not_larger", "not_smaller")
	axes, err := axesIn(n.integers("axes"), len(x.shape))
	if err != nil {
		return nil, err
	}
	if axes == nil {
		axes = upTo(len(x.shape))
	}
	bySize := len(sizes) > 0
	if anyVaries(n.args[1:]) || x.size == 0 || crops && (region == nil || region.size != 2*len(axes)) ||
		bySize && len(sizes) != len(axes) || !bySize && (scales == nil || scales.size != len(axes)) {
		return nil, fmt.Errorf("each of %d axes, none of them empty, needs a constant scale or size", len(axes))
	}
	factors := make([]rat.Rat, len(axes))
	for i, axis := range axes {
		if bySize {
			factors[i] = rat.New(int64(sizes[i]), int64(x.shape[axis]))
		} else {
			factors[i] = scales.at(i).Const
		}
	}
	if bySize && policy == "not_larger" {
		factors = slices.Repeat([]rat.Rat{slices.MinFunc(factors, rat.Rat.Cmp)}, len(axes))
	} else if bySize && policy == "not_smaller" {
		factors = slices.Repeat([]rat.Rat{slices.MaxFunc(factors, rat.Rat.Cmp)}, len(axes))
	}
	stretches := make([]stretch, len(x.shape))
	for axis, size := range x.shape {
		stretches[axis] = stretch{from: size, to: size, scale: rat.One, end: rat.One}
	}
	for i, axis := range axes {
		s := &stretches[axis]
		if err := s.setScale(factors[i], bySize); err != nil {
			return nil, err
		}
		if crops {
			s.start, s.end = region.at(i).Const, region.at(len(axes)+i).Const
		}
	}
	return stretches, nil
}

// setScale rounds the new size to the nearest if it comes from sizes, and otherwise down from its float32.
func (s *stretch) setScale(scale rat.Rat, bySize bool) error {
	length := scale.Mul(rat.Int(int64(s.from)))
	if bySize {
		length = length.Add(rat.New(1, 2))
	} else {
		length = float32Type().round(length)
	}
	to, fits := length.Floor().Int64()
	if !fits || to < 1 || to > maxExtent {
		return fmt.Errorf("the scale %s leaves no size from 1 to %d", literal.Brief(scale), maxExtent)
	}
	s.to, s.scale = int(to), scale
	return nil
}

// origin returns the coordinate that a place of the new axis has on the old one.
func (s stretch) origin(place int, transform string) rat.Rat {
	x, half := rat.Int(int64(place)), rat.New(1, 2)
	from, to := rat.Int(int64(s.from)), rat.Int(int64(s.to))
	centred := x.Add(half).Div(s.scale).Sub(half)
	switch transform {
	case "asymmetric":
		return x.Div(s.scale)
	case "tf_half_pixel_for_nn":
		return centred.Add(half)
	case "half_pixel_symmetric":
		return centred.Add(from.Sub(to.Div(s.scale)).Mul(half))
	case "pytorch_half_pixel":
		if s.to == 1 {
			return rat.Zero
		}
	case "align_corners":
		return rat.New(int64(place), int64(max(s.to-1, 1))).Mul(from.Sub(rat.One))
	case "tf_crop_and_resize":
		share := half
		if s.to > 1 {
			share = rat.New(int64(place), int64(s.to-1))
		}
		return s.start.Add(s.end.Sub(s.start).Mul(share)).Mul(from.Sub(rat.One))
	}
	return centred
}

// weights returns the value at a place of the new axis, as a form of those on the old one.
func (r resampling) weights(s stretch, place int, filling linear.Form) linear.Form {
	x, last := s.origin(place, r.transform), rat.Int(int64(s.from-1))
	if r.transform == "tf_crop_and_resize" && (x.Sign() < 0 || last.Less(x)) {
		return filling
	}
	value := func(at rat.Rat) linear.Form {
		place, _ := interval.Between(rat.Zero, last).Clamp(at).Int64()
		return linear.Variable(int(place))
	}
	if r.mode == "nearest" {
		return value(r.nearest(x, s.scale))
	}
	reach, narrowing := rat.One, rat.One
	if r.mode == "cubic" {
		reach = rat.Int(2)
	}
	if r.antialias {
		narrowing = rat.Min(s.scale, rat.One)
	}
	reach = reach.Div(narrowing)
	var mix linear.Sum
	total := rat.Zero
	for at := x.Sub(reach).Floor().Add(rat.One); at.Less(x.Add(reach)); at = at.Add(rat.One) {
		if !r.excludeOutside || at.Sign() >= 0 && !last.Less(at) {
			weight := r.filter(at.Sub(x).Abs().Mul(narrowing))
			mix.Add(weight, value(at))
			total = total.Add(weight)
		}
	}
	if total.IsZero() {
		return linear.Form{}
	}
	return mix.Form().Scale(total.Inv())
}

// nearest rounds a coordinate. It is a float32 first, as in a runtime, so that 3 / 0.6 is 5.
func (r resampling) nearest(x, scale rat.Rat) rat.Rat {
	x, half := float32Type().round(x), rat.New(1, 2)
	switch {
	case r.rounding == "round_prefer_floor":
		return ratops.Ceil(x.Sub(half))
	case r.rounding == "round_prefer_ceil":
		return x.Add(half).Floor()
	case r.rounding == "ceil" || r.rounding == "outwards" && scale.Less(rat.One):
		return ratops.Ceil(x)
	}
	return x.Floor()
}

// filter returns the weight at a distance d: a hat, or Keys' cubic with the slope a at 1.
func (r resampling) filter(d rat.Rat) rat.Rat {
	a, short := r.cubicSlope, rat.One.Sub(d)
	switch {
	case r.mode == "linear":
		return short
	case short.Sign() > 0: // (1 - d) (1 + d - (a + 2) d^2)
		return short.Mul(rat.One.Add(d).Sub(a.Add(rat.Int(2)).Mul(ratops.Pow(d, 2))))
	}
	return a.Mul(short.Neg()).Mul(ratops.Pow(d.Sub(rat.Int(2)), 2)) // a (d - 1) (d - 2)^2
}
