package vnnlib

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hinge-relu/hinge/internal/exact/decimal"
	"github.com/hinge-relu/hinge/internal/exact/literal"
	"github.com/hinge-relu/hinge/internal/exact/rat"
)

// Scalars returns the declarations X_0, X_1, ... and Y_0, Y_1, ... of VNN-LIB 1.
func Scalars(inputs, outputs int) Declarations {
	return Declarations{
		Inputs:  []Tensor{{Name: "X", Shape: []int{inputs}}},
		Outputs: []Tensor{{Name: "Y", Shape: []int{outputs}}},
	}
}

// Assignment returns the lines that follow "sat" in a result file, in the style of the file's version.
func (d Declarations) Assignment(x, y []rat.Rat) string {
	var lines []string
	values := slices.Concat(x, y)
	typed := d.Inputs[0].Type != ""
	for i, t := range slices.Concat(d.Inputs, d.Outputs) {
		if typed {
			lines = append(lines, fmt.Sprintf("%s %s %s", t.Name, t.Type, t.shapeText()))
		}
		for position := range Size(t) {
			line := number(values[0], i < len(d.Inputs))
			if !typed {
				line = fmt.Sprintf("(%s %s)", t.scalarName(position), line)
			}
			lines, values = append(lines, line), values[1:]
		}
	}
	if typed {
		return strings.Join(lines, "\n") + "\n"
	}
	return "(" + strings.Join(lines, "\n ") + ")\n"
}

// number writes a decimal without an exponent. An input is written whole if its decimal ends.
func number(x rat.Rat, input bool) string {
	const digits = 17 // tell any two float64 apart
	text, ends := literal.Decimal(x)
	if !input || !ends {
		text, _ = literal.Decimal(decimal.Round(x, digits, decimal.Nearest))
	}
	if !strings.Contains(text, ".") {
		text += ".0"
	}
	return text
}
