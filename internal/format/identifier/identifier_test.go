package identifier

import (
	"strings"
	"testing"

	"github.com/hinge-relu/hinge/internal/format/exactjson/samples"
)

func TestFrom(t *testing.T) {
	for stem, want := range map[string]string{
		"ntc": "ntc", "Law_2": "Law_2", "my-curve v1.2": "my_curve_v1_2", "2024": "net_2024", "int": "net_int", "main": "net_main",
		"tanh": "net_tanh", "expf": "net_expf", "f": "f", "__x": "x", "température": "temperature", "温度": "net", "": "net",
	} {
		if got := From(stem); got != want || Valid(stem) != (stem == want) {
			t.Errorf("%q: got %q, want %q; valid: %v", stem, got, want, Valid(stem))
		}
	}
}

func FuzzNames(f *testing.F) {
	for _, name := range append(samples.Names(), strings.Repeat("\x00", 999)) {
		f.Add(name)
	}
	f.Fuzz(func(t *testing.T, name string) {
		if !Valid(From(name)) {
			t.Errorf("%q is not valid", From(name))
		}
		if q := Quote(name); len(q) > 200 || strings.Contains(q, "??") || strings.ContainsFunc(q, func(r rune) bool { return r < ' ' || r > '~' }) {
			t.Errorf("%s is not inert", q)
		}
	})
}
