package vnnlib

import (
	"fmt"
	"strings"
	"testing"

	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/intervalops"
	"github.com/hinge-relu/hinge/internal/fault"
	"github.com/hinge-relu/hinge/internal/format/weights/weightstest"
	"github.com/hinge-relu/hinge/internal/testfiles"
)

const declarations = "(declare-const X_0 Real)(declare-fun X_1 () Real)(declare-const Y_0 Real)\n"

var boxes = map[string]string{
	"(assert (>= X_0 0.1)) ; note\r(assert (<= X_0 2e0))\r\n(check-sat)":             "[[0.1, 2] (-inf, inf)]",
	"(assert\u00a0(<= \u22121 X_1\t1))":                                              "[(-inf, inf) [-1, 1]]",
	"(assert (and (> X_0 (- 1)) (> (/ 1 3) X_0) (= X_1 4)))":                         "[[-1, 1/3] [4, 4]]",
	"(assert (<= (* -2 (+ X_0 1)) 4))(assert (<= X_1 3))(assert (<= X_1 5))":         "[[-3, inf) (-inf, 3]]",
	"(assert (not (or (< X_0 0) (> X_0 1) (<= Y_0 0))))":                             "[[0, 1] (-inf, inf)]",
	"(assert (or (and (<= 0 X_0 1) (>= Y_0 1)) (and (<= 0 X_0 1) (<= Y_0 0))))":      "[[0, 1] (-inf, inf)]",
	"(assert (or (<= 0 X_0 1) false (<= 2 X_0 3) (<= 0 X_0 3)))(assert (< Y_0 X_1))": "[[0, 3] (-inf, inf)]",
}

var refusals = map[string]string{
	"(assert (<= (* X_0 X_0) 1))":             "not linear",
	"(assert (or (<= X_0 0) (>= X_0 1)))":     "several boxes",
	"(assert (not (<= 0 X_0 1)))":             "line 2, column 1: the inputs may lie in several boxes",
	"(assert (<= X_0 0))\n(assert (> X_0 1))": "line 3, column 1: no input satisfies",
	"(assert (<= X_0 0,5))":                   `column 17: "0,5" is neither`,
	"(assert (<= X_2 1))":                     `"X_2" is neither`,
	"(assert (<= X_0 1e9999))":                "limit",
	"(assert (<= X_0 (/ 1 0)))":               "division by 0",
	"(assert (<= X_0 1)":                      "line 2, column 1: this ( is never closed",
	"(assert (<= X_0 1)))":                    "closes nothing",
	"(assert ())":                             "expected a comparison",
	"(declare-const X_99999999999 Real)":      "X_2 is not declared",
	"(declare-const speed Real)":              `"speed" is neither an input`,
	"(declare-network f)":                     "needs a declare-input",
	"title":                                   "outside any command",
	strings.Repeat("(", 1001):                 "limit of 1000",
	"(assert (<= X_0 (*" + strings.Repeat(" 1e5000", 70) + ")))": "limit of 1000000 bits",
}

func readBox(text string) (interval.Box, error) {
	domain, err := ReadDomain(text)
	box, _ := domain.AsBox()
	return box, err
}

func boxText(box interval.Box) string {
	var sides []string
	for _, side := range box {
		sides = append(sides, intervalops.Text(side))
	}
	return fmt.Sprint(sides)
}

func TestBoxes(t *testing.T) {
	for text, want := range boxes {
		if box, err := readBox(declarations + text); err != nil || boxText(box) != want {
			t.Errorf("%s gives %v, %v; want %s", text, boxText(box), err, want)
		}
	}
}

func TestRefusals(t *testing.T) {
	for text, part := range refusals {
		_, err := readBox(declarations + text)
		weightstest.Refused(t, err, fault.Input, part)
	}
	_, err := readBox("")
	weightstest.Refused(t, err, fault.Input, "X_0 is not declared")
}

func TestCorpus(t *testing.T) {
	read := func(name string) string { return string(testfiles.Read(t, "corpus/networks/"+name+".vnnlib")) }
	for name, want := range map[string]string{
		"acasxu_prop_1":      "[[0.6, 0.679857769] [-0.5, 0.5] [-0.5, 0.5] [0.45, 0.5] [-0.5, -0.45]]",
		"acasxu_prop_3":      "[[-0.303531156, -0.298552812] [-0.009549297, 0.009549297] [0.493380324, 0.5] [0.3, 0.5] [0.3, 0.5]]",
		"vnncomp_test_nano":  "[[-1, 1]]",
		"vnncomp_test_small": "[[-1, 1]]",
	} {
		if box, err := readBox(read(name)); err != nil || boxText(box) != want {
			t.Errorf("%s gives %v, %v; want %s", name, boxText(box), err, want)
		}
	}
	_, err := readBox(read("acasxu_prop_6"))
	weightstest.Refused(t, err, fault.Input, "several boxes")
}

func FuzzRead(f *testing.F) {
	for _, cases := range []map[string]string{boxes, refusals} {
		for text := range cases {
			f.Add(declarations + text)
		}
	}
	f.Fuzz(func(t *testing.T, text string) {
		box, err := readBox(text)
		if err == nil && len(box) == 0 {
			t.Error("a box without inputs")
		}
		for _, side := range box {
			if side.Empty() {
				t.Errorf("the box %v is empty", box)
			}
		}
	})
}
