// Package smt writes a network as exact SMT-LIB definitions over the reals.
package smt

import (
	"bufio"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/exact/ratops"
	"github.com/hinge-relu/hinge/internal/fault"
	"github.com/hinge-relu/hinge/internal/format/identifier"
	"github.com/hinge-relu/hinge/internal/function/network"
)

// Write writes one define-fun for each output, name_1, name_2, ..., and no
// other command. Each takes all the inputs, and has a let for the neurons that
// it depends on.
func Write(w io.Writer, n *network.Network, name string) error {
	if !identifier.Valid(name) {
		return fault.Inputf("%q cannot name a function in SMT-LIB; try --name %s", name, identifier.From(name))
	}
	out := bufio.NewWriterSize(w, 1<<16)
	text := func(parts ...string) {
		for _, s := range parts {
			_, _ = out.WriteString(s) // Flush reports the error
		}
	}
	text("; A ReLU network in exact arithmetic, written by hinge.\n")
	parameters := make([]string, len(n.Inputs))
	for i, input := range n.Inputs {
		text("; ", unit(0, i), " is ", identifier.Quote(input), "\n")
		parameters[i] = "(" + unit(0, i) + " Real)"
	}
	for _, row := range n.Domain.Rows {
		text("; compiled for (>= ", sum(summands(row, 0)), " 0.0)\n")
	}
	for k, output := range n.Outputs {
		function := name + "_" + strconv.Itoa(k+1)
		text("\n; ", function, " is ", identifier.Quote(output), "\n")
		text("(define-fun ", function, " (", strings.Join(parameters, " "), ") Real")
		lets := 0
		for l, units := range cone(n, k) {
			if len(units) == 0 {
				continue
			}
			text("\n (let (")
			for _, i := range units {
				text("\n  (", unit(l+1, i), " (let ((a ", sum(summands(n.Layers[l][i], l)), ")) (ite (> a 0.0) a 0.0)))")
			}
			text(")")
			lets++
		}
		parts := summands(n.Last()[k], len(n.Hidden()))
		if n.Skip != nil {
			parts = append(parts, summands(n.Skip[k], 0)...)
		}
		text("\n ", sum(parts), strings.Repeat(")", lets+1), "\n")
	}
	return out.Flush()
}

// cone returns, per hidden layer, the units that an output depends on.
func cone(n *network.Network, output int) [][]int {
	units, readers := make([][]int, len(n.Hidden())), []int{output}
	for l := len(units) - 1; l >= 0; l-- {
		read := map[int]bool{}
		for _, i := range readers {
			for _, t := range n.Layers[l+1][i].Terms {
				read[t.Var] = true
			}
		}
		readers = slices.Sorted(maps.Keys(read))
		units[l] = readers
	}
	return units
}

// unit names a neuron of hidden layer l, counted from 1, or an input for l = 0.
func unit(l, i int) string {
	if l == 0 {
		return "x" + strconv.Itoa(i+1)
	}
	return fmt.Sprintf("h%d.%d", l, i+1)
}

// summands returns the terms and the constant of f, a form over layer l.
func summands(f linear.Form, l int) (parts []string) {
	for _, t := range f.Terms {
		if t.Coef.IsOne() {
			parts = append(parts, unit(l, t.Var))
		} else {
			parts = append(parts, "(* "+number(t.Coef)+" "+unit(l, t.Var)+")")
		}
	}
	if !f.Const.IsZero() {
		parts = append(parts, number(f.Const))
	}
	return parts
}

func sum(parts []string) string {
	switch len(parts) {
	case 0:
		return "0.0"
	case 1:
		return parts[0]
	}
	return "(+ " + strings.Join(parts, " ") + ")"
}

// number writes decimals only: in a logic with integers, a bare numeral is not a Real.
func number(x rat.Rat) string {
	s := x.Abs().String() + ".0"
	if !ratops.IsInt(x) {
		s = "(/ " + strings.Replace(s, "/", ".0 ", 1) + ")"
	}
	if x.Sign() < 0 {
		return "(- " + s + ")"
	}
	return s
}
