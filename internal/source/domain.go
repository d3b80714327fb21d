package source

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/polytope"
	"github.com/hinge-relu/hinge/internal/fault"
	"github.com/hinge-relu/hinge/internal/format/vnnlib"
	"github.com/hinge-relu/hinge/internal/function"
	"github.com/hinge-relu/hinge/internal/phrase"
)

// restrict applies --domain. An input that it does not name gets its range in own, unless that is nil.
func (s *Source) restrict(f, own *function.Func, values []string) (*function.Func, error) {
	var box interval.Box
	var err error
	switch text := strings.Join(values, ","); {
	case FormatExtension(text) == ".vnnlib":
		return s.restrictByFile(f, text)
	case strings.Contains(text, "="):
		box = make(interval.Box, len(f.Inputs))
		if own != nil {
			box, _ = own.Domain.AsBox()
		}
		err = setRangesByName(box, values, f.Inputs)
	default:
		box, err = rangesInOrder(text, len(f.Inputs))
	}
	if err != nil {
		return nil, err
	}
	if len(box) != len(f.Inputs) {
		return nil, misfitf("it has %s, but the source has %s",
			phrase.Plural(len(box), "range"), phrase.Count(f.Inputs, "input"))
	}
	return f.On(f.Domain.With(polytope.FromBox(box).Rows...).Tidy()), nil
}

func (s *Source) restrictByFile(f *function.Func, path string) (*function.Func, error) {
	spec := Spec{Path: path}
	text, err := s.loadVNNLIB(spec)
	if err != nil {
		return nil, err
	}
	s.Files = append(s.Files, path)
	domain, err := vnnlib.ReadDomain(text)
	if err != nil {
		return nil, named(spec, err)
	}
	if domain.Dim != len(f.Inputs) {
		return nil, misfitf("it has %s, but the source has %s",
			phrase.Plural(domain.Dim, "range"), phrase.Count(f.Inputs, "input"))
	}
	return f.On(f.Domain.With(domain.Rows...).Tidy()), nil
}

// loadVNNLIB returns the text of a file about s, unless it is unclear which units it is in.
func (s *Source) loadVNNLIB(spec Spec) (string, error) {
	if s.scaling {
		return "", fault.Inputf("the .nnet header scales the inputs, so the box may be in either units: " +
			"add --scaling ignore if it is in normalised units, as in most benchmarks, " +
			"or --scaling apply if it is in physical ones")
	}
	release, err := spec.load()
	if err != nil {
		return "", err
	}
	defer release()
	data, err := spec.contents.bytes()
	return decode(data), named(spec, err)
}

// rangesInOrder reads a range for each input, or one for all.
func rangesInOrder(text string, inputs int) (box interval.Box, err error) {
	for field := range strings.SplitSeq(text, ",") {
		side, err := parseRange(field)
		if err != nil {
			return nil, err
		}
		box = append(box, side)
	}
	if len(box) == 1 {
		return slices.Repeat(box, inputs), nil
	}
	return box, nil
}

// setRangesByName reads items NAME=LO:HI into the box.
func setRangesByName(box interval.Box, values, inputs []string) error {
	given := make([]bool, len(inputs))
	for _, item := range items(values, inputs) {
		at := strings.LastIndex(item, "=")
		if at < 0 {
			return fault.Inputf("%q has no name; name every range, as in x=0:1,y=2:3, or none", item)
		}
		side, err := parseRange(item[at+1:])
		if err != nil {
			return err
		}
		k, err := position(item[:at], inputs, "input")
		if err != nil {
			return err
		}
		if given[k] {
			return fault.Inputf("input %s has two ranges", inputs[k])
		}
		given[k] = true
		box[k] = side
	}
	return nil
}

func parseRange(text string) (side interval.Exact, err error) {
	lo, hi, ok := strings.Cut(text, ":")
	if !ok {
		return side, fault.Inputf("%q is not a range LO:HI; give one for all inputs, as in -1:1, or one for each in order, "+
			"as in 0:1,2:, or some by name, as in x=0:1, or a .vnnlib file", text)
	}
	side.HasLo = !slices.Contains([]string{"", "-inf"}, strings.ToLower(strings.TrimSpace(lo)))
	side.HasHi = !slices.Contains([]string{"", "inf", "+inf"}, strings.ToLower(strings.TrimSpace(hi)))
	if side.HasLo {
		side.Lo, err = Number(lo)
	}
	if side.HasHi && err == nil {
		side.Hi, err = Number(hi)
	}
	if err != nil && (strings.Contains(text, "pi") || strings.Contains(text, "π")) {
		err = fmt.Errorf("%w; the ends of a range are exact, so write a decimal just beyond it, such as 3.1416", err)
	}
	if err == nil && side.Empty() {
		err = fault.Inputf("the range %s is empty; give its lower end first", text)
	}
	return side, err
}
