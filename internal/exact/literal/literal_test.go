package literal

import (
	"errors"
	"strings"
	"testing"
)

func TestParse(t *testing.T) {
	for text, want := range map[string]string{
		"0.1": "1/10", "010/3": "10/3", "-.5": "-1/2", "+7.": "7", "1.5E3": "1500", "25e-2": "1/4", "-0": "0", "1.5/2": "3/4",
		"9223372036854775808": "9223372036854775808", "18446744073709551616": "18446744073709551616",
		"0.00012345678901234567": "12345678901234567/100000000000000000000", "1e19": "10000000000000000000",
		"1." + strings.Repeat("0", 2000): "1",
	} {
		if got, err := Parse(text); err != nil || got.String() != want {
			t.Errorf("Parse(%q) = %v, %v; want %s", text, got, err, want)
		}
	}
	for _, text := range []string{"", ".", "-", "1e", "1 ", "0x10", "1_000", "1/", "1/-2", "1/2/3", "nan", "inf", "1e9999x"} {
		if _, err := Parse(text); !errors.Is(err, ErrSyntax) {
			t.Errorf("Parse(%q): %v, want a syntax error", text, err)
		}
	}
	for _, text := range []string{"1/0", "1e5001", "1e-99999999999999999999", strings.Repeat("7", 1001), "1" + strings.Repeat("0", 7000)} {
		if _, err := Parse(text); err == nil || errors.Is(err, ErrSyntax) {
			t.Errorf("Parse(%.20q): %v, want a refusal with its cause", text, err)
		}
	}
}

func TestShortest(t *testing.T) {
	for _, c := range [][3]string{{"-1", "3", "0"}, {"0.123", "0.131", "0.13"}, {"95", "130", "100"}, {"1/3", "1/3", "1/3"}, {"-0.26", "-0.249", "-0.25"}} {
		if got := Shortest(MustParse(c[0]), MustParse(c[1])); Exact(got) != c[2] {
			t.Errorf("Shortest(%s, %s) = %s, want %s", c[0], c[1], Exact(got), c[2])
		}
	}
}
