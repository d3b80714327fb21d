package cli

import (
	"errors"
	"fmt"
	"math"
	"math/big"

	"github.com/hinge-relu/hinge"
)

// numberFlag is a flag for one exact number that is not negative.
func numberFlag(to **big.Rat) setter {
	return setter{"E", func(text string) error {
		x, err := hinge.ParseNumbers(text)
		if err != nil || len(x) != 1 || x[0].Sign() < 0 {
			return errors.New("give a number that is at least 0, such as 0.01, 1e-6 or 1/3")
		}
		*to = x[0]
		return nil
	}}
}

// choiceFlag is a flag with two values, the second of which sets a switch.
func choiceFlag(to *bool, off, on string) setter {
	return setter{off + "|" + on, func(text string) error {
		if *to = text == on; !*to && text != off {
			return errors.New("give " + off + " or " + on)
		}
		return nil
	}}
}

// exact returns a number for JSON: a string such as "-5/2", or null.
func exact(x *big.Rat) *string {
	if x == nil {
		return nil
	}
	return new(x.RatString())
}

func exacts(x []*big.Rat) []string {
	if x == nil {
		return nil
	}
	texts := make([]string, len(x))
	for i, v := range x {
		texts[i] = v.RatString()
	}
	return texts
}

func exactPoints(points [][]*big.Rat) (texts [][]string) {
	for _, x := range points {
		texts = append(texts, exacts(x))
	}
	return texts
}

// finite returns a float for JSON, or null for an infinity.
func finite(x float64) *float64 {
	if math.IsInf(x, 0) || math.IsNaN(x) {
		return nil
	}
	return &x
}

// describe adds to a JSON report what every one says about its source.
func describe(f *hinge.Func, document object) object {
	document["inputs"], document["domain"] = append([]string{}, f.Inputs()...), f.Domain()
	if _, taken := document["outputs"]; !taken {
		document["outputs"] = f.Outputs()
	}
	return document
}

// line is a line of a report.
type line struct{ label, text string }

func (l line) String() string { return fmt.Sprintf("%-10s %s", l.label, l.text) }
