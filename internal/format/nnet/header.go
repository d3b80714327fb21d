package nnet

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/literal"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/function/circuit"
	"github.com/hinge-relu/hinge/internal/function/network"
)

// header is the four lines that clamp and scale. The layers do not depend on
// them, so they are given a meaning only after the layers have been read.
type header struct {
	minima, maxima, means, ranges line
	inputs, outputs               int
	warnings                      []string
}

// scaling is what a header does around the layers.
type scaling struct {
	limits        interval.Box
	means, ranges []rat.Rat // per input, then per output
}

func (h *header) scaling() (s scaling, err error) {
	if s.limits, err = h.limits(); err != nil {
		return s, err
	}
	if s.means, err = h.perValue(h.means, rat.Zero); err != nil {
		return s, err
	}
	if s.ranges, err = h.perValue(h.ranges, rat.One); err != nil {
		return s, err
	}
	if i := slices.IndexFunc(s.ranges, rat.Rat.IsZero); i >= 0 {
		return s, h.ranges.errorf("range %d is 0; write 1 for a value that is not scaled", i+1)
	}
	return s, nil
}

func (h *header) limits() (interval.Box, error) {
	minima, err := h.perInput(h.minima)
	if err != nil {
		return nil, err
	}
	maxima, err := h.perInput(h.maxima)
	if err != nil {
		return nil, err
	}
	box := make(interval.Box, h.inputs)
	// With one input a lone 0 is a true limit, unless both lines are one.
	if h.inputs == 1 && minima[0].zero() && maxima[0].zero() {
		return box, nil
	}
	for i := range box {
		lo, hi := minima[i], maxima[i]
		box[i] = interval.Exact{Lo: lo.value, Hi: hi.value, HasLo: lo.beyond == 0, HasHi: hi.beyond == 0}
		if box[i].Empty() || lo.beyond == above || hi.beyond == below {
			return nil, h.maxima.errorf("the maximum of input %d is below its minimum; "+
				"the line of minima comes first", i+1)
		}
	}
	return box, nil
}

// limit is a minimum or maximum: a value, or a way of saying that there is none.
type limit struct {
	value  rat.Rat
	beyond int // 0 for a value
}

const (
	below  = -1
	above  = 1
	absent = 2
)

func (x limit) zero() bool { return x.beyond == 0 && x.value.IsZero() }

// perInput returns one limit for each input.
func (h *header) perInput(l line) ([]limit, error) {
	limits, err := l.limits()
	switch {
	case err != nil:
		return nil, err
	case len(limits) == h.inputs:
		return limits, nil
	case len(limits) == 1 && limits[0].zero():
		return slices.Repeat([]limit{{beyond: absent}}, h.inputs), nil
	case len(limits) == 1:
		return slices.Repeat(limits, h.inputs), nil
	case len(limits) > h.inputs:
		h.warn(fmt.Sprintf("the header lists %d limits for %d inputs, and the surplus is skipped",
			len(limits), h.inputs))
		return limits[:h.inputs], nil
	}
	return nil, l.countError(h.inputs)
}

func (l line) limits() (limits []limit, err error) {
	// The largest float32 stands for infinity, to however many digits it was printed.
	huge := literal.MustParse("3.4e38")
	limits = make([]limit, len(l.fields))
	for i, field := range l.fields {
		switch strings.ToLower(strings.TrimPrefix(field, "+")) {
		case "inf", "infinity":
			limits[i].beyond = above
		case "-inf", "-infinity":
			limits[i].beyond = below
		default:
			if limits[i].value, err = l.parse(i); err != nil {
				return nil, err
			}
			if !limits[i].value.Abs().Less(huge) {
				limits[i].beyond = limits[i].value.Sign()
			}
		}
	}
	return limits, nil
}

// perValue returns one mean or range for each input and each output. The neutral one changes nothing.
func (h *header) perValue(l line, neutral rat.Rat) ([]rat.Rat, error) {
	row, err := l.numbers()
	if err != nil {
		return nil, err
	}
	shared := func(x rat.Rat) []rat.Rat {
		return append(row[:h.inputs:h.inputs], slices.Repeat([]rat.Rat{x}, h.outputs)...)
	}
	last := row[len(row)-1]
	switch {
	case len(row) == 1 && (last.IsZero() || last.Equal(neutral)):
		return slices.Repeat([]rat.Rat{neutral}, h.inputs+h.outputs), nil
	case len(row) < h.inputs:
		return nil, l.countError(h.inputs + 1)
	case len(row) == h.inputs:
		if !last.Equal(neutral) {
			h.warn("the header has no mean and range for the outputs, so they are not scaled; " +
				"the format's Python reader would scale them like the last input")
		}
		return shared(neutral), nil
	case len(row) == h.inputs+h.outputs && len(row) != len(h.minima.fields)+1:
		return row, nil
	case !last.Equal(row[h.inputs]):
		h.warn(fmt.Sprintf("the header lists %d means and ranges instead of %d; the outputs take the last, "+
			"as in the format's Python reader, but its C++ reader takes number %[2]d", len(row), h.inputs+1))
	}
	return shared(last), nil
}

func (h *header) warn(message string) {
	if !slices.Contains(h.warnings, message) {
		h.warnings = append(h.warnings, message)
	}
}

// scales reports whether some mean is not 0 or some range is not 1.
func (s scaling) scales() bool {
	return slices.ContainsFunc(s.means, func(x rat.Rat) bool { return !x.IsZero() }) ||
		slices.ContainsFunc(s.ranges, func(x rat.Rat) bool { return !x.IsOne() })
}

func (s scaling) clamps() bool {
	return slices.ContainsFunc(s.limits, func(a interval.Exact) bool { return a.HasLo || a.HasHi })
}

// apply returns n between the clamping and scaling of s, with one gate per neuron.
func (s scaling) apply(n *network.Network) *circuit.Circuit {
	c := circuit.New(len(n.Inputs))
	values := linear.Variables(c.Inputs)
	for i, x := range values {
		if s.limits[i].HasLo {
			x = c.Max(x, linear.Constant(s.limits[i].Lo))
		}
		if s.limits[i].HasHi {
			x = c.Min(x, linear.Constant(s.limits[i].Hi))
		}
		values[i] = x.Shift(s.means[i].Neg()).Scale(s.ranges[i].Inv())
	}
	for _, layer := range n.Hidden() {
		values = linear.SubstituteAll(layer, values)
		for i, u := range values {
			values[i] = c.Neuron(u)
		}
	}
	for i, y := range linear.SubstituteAll(n.Last(), values) {
		c.Outputs = append(c.Outputs, y.Scale(s.ranges[c.Inputs+i]).Shift(s.means[c.Inputs+i]))
	}
	return c
}
