package cli

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"os"
	"strconv"
	"time"

	"github.com/hinge-relu/hinge"
)

// numberFlag is a flag for one exact number that is not negative.
func numberFlag(to **big.Rat) setter {
	return setter{"E", func(text string) error {
		x, err := hinge.ParseNumbers(text)
		if err != nil {
			return err
		} else if len(x) != 1 || x[0].Sign() < 0 {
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

// duration is a time.Duration that also reads plain seconds.
type duration time.Duration

func (d *duration) Type() string { return "DURATION" }

func (d *duration) String() string {
	if *d == 0 {
		return ""
	}
	return time.Duration(*d).String()
}

func (d *duration) Set(text string) error {
	if _, err := strconv.ParseFloat(text, 64); err == nil {
		text += "s"
	}
	value, err := time.ParseDuration(text)
	if *d = duration(value); err != nil || value < 0 {
		return errors.New("give a time such as 500ms, 30s or 5m")
	}
	return nil
}

// once is a flag that may not be repeated, because a second value would silently replace the first.
func once(kind, advice string, set func(string) error) setter {
	var seen bool
	return setter{kind, func(text string) error {
		if seen {
			return errors.New("the flag is given twice; " + advice)
		}
		seen = true
		return set(text)
	}}
}

// pathFlag is a flag for one file.
func pathFlag(to *string) setter {
	return once("FILE", "it takes one file", func(text string) error {
		if *to = text; text == "" {
			return errors.New("give the path of a file")
		}
		return nil
	})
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
	if domain := f.SuggestedDomain(); domain != "" {
		document["suggested_domain"] = domain
	}
	if _, taken := document["outputs"]; !taken {
		document["outputs"] = f.Outputs()
	}
	return document
}

// wrote describes a file that was written, for JSON and for a person. A pipe or a device has no size.
func wrote(path string) (object, line) {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return object{"path": path, "bytes": nil}, line{"Wrote", path}
	}
	return object{"path": path, "bytes": info.Size()}, line{"Wrote", fmt.Sprintf("%s: %d bytes", path, info.Size())}
}

// line is a line of a report.
type line struct{ label, text string }

func (l line) String() string { return fmt.Sprintf("%-10s %s", l.label, l.text) }
