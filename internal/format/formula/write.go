package formula

import (
	"bufio"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/literal"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/exact/ratops"
	"github.com/hinge-relu/hinge/internal/fault"
	"github.com/hinge-relu/hinge/internal/function/network"
	"github.com/hinge-relu/hinge/internal/phrase"
)

const (
	lineWidth = 100
	// A number of more than plainBits is written in chunks, each within the limit on digits.
	plainBits   = 3 * fault.MaxDigits
	chunkDigits = fault.MaxDigits
)

// Write writes n as a formula that Parse reads back as the same function with
// the same names. It refuses a network that would pass the limits on formulas.
func Write(w io.Writer, n *network.Network) error {
	if err := checkReadable(n); err != nil {
		return err
	}
	p := printer{Writer: bufio.NewWriterSize(w, 1<<16)}
	p.text("# A ReLU network with " + phrase.Plural(len(n.Hidden()), "hidden layer") + " and " + phrase.Plural(n.Neurons(), "neuron") + ".\n")
	if len(n.Domain.Rows) > 0 {
		p.text("# It was compiled on a restricted domain, which a formula does not record.\n")
	}
	inputs, prefix := spell(n.Inputs), "h"
	for names := slices.Concat(n.Inputs, n.Outputs); slices.ContainsFunc(names, func(s string) bool { return isUnit(s, prefix) }); {
		prefix += "h"
	}
	input := func(v int) { p.text(inputs[v]) }
	previous := input
	for l, layer := range n.Hidden() {
		before := previous
		neuron := func(i int) {
			p.text("relu(")
			p.form(layer[i], before, true)
			p.text(")")
		}
		if len(n.Layers) == 2 && len(n.Outputs) == 1 { // a sum of hinges needs no names
			previous = neuron
			break
		}
		stem := prefix + strconv.Itoa(l+1) + "_"
		previous = func(i int) { p.text(stem + strconv.Itoa(i+1)) }
		for i := range layer {
			p.text("let ")
			previous(i)
			p.text(" = ")
			neuron(i)
			p.text("\n")
		}
	}
	parameters := "(" + strings.Join(inputs, ", ") + ") = "
	for i, name := range spell(n.Outputs) {
		p.text(name + parameters)
		skip := n.Skip != nil && !n.Skip[i].IsZero()
		if skip {
			p.form(n.Skip[i], input, true)
		}
		p.form(n.Last()[i], previous, !skip)
		p.text("\n")
	}
	return p.Flush()
}

// isUnit reports whether name could be that of a neuron, such as h1_2 for the prefix h.
func isUnit(name, prefix string) bool {
	rest, ok := strings.CutPrefix(name, prefix)
	return ok && rest != "" && isDigit(rune(rest[0])) && strings.Contains(rest, "_")
}

// checkReadable bounds from above what Parse counts in the text for n.
func checkReadable(n *network.Network) error {
	nodes, longest := 0, 0
	number := func(x rat.Rat) {
		bits := x.Bits()
		nodes, longest = nodes+1+3*(bits/bitsPerNode), max(longest, bits)
		if bits > plainBits {
			nodes += 6 * (bits/plainBits + 1) * (bits/bitsPerNode + 2)
		}
	}
	for _, layer := range append(slices.Clip(n.Layers), n.Skip) {
		for _, unit := range layer {
			nodes++
			number(unit.Const)
			for _, t := range unit.Terms {
				number(t.Coef)
			}
		}
	}
	switch {
	case longest > fault.MaxConstantBits:
		return fault.TooLargef("a weight of %d bits passes a formula's limit of %d bits; write .json instead", longest, fault.MaxConstantBits)
	case nodes > fault.MaxNodes:
		return fault.TooLargef("the network passes a formula's limit of %d million expression nodes; write .json instead", fault.MaxNodes/1_000_000)
	}
	return nil
}

// printer leaves its errors to Flush.
type printer struct {
	*bufio.Writer
	column int
	depth  int // forms being written
}

func (p *printer) text(s string) {
	_, _ = p.WriteString(s)
	if p.column += len(s); strings.HasSuffix(s, "\n") {
		p.column = 0
	}
}

// form writes the summands of f, which are the first of their sum or follow others.
func (p *printer) form(f linear.Form, variable func(int), first bool) {
	p.depth++
	for _, t := range f.Terms {
		p.sign(t.Coef, first)
		if size := t.Coef.Abs(); !size.IsOne() {
			p.text(magnitude(size))
			p.text(" ")
		}
		variable(t.Var)
		first = false
	}
	if first || !f.Const.IsZero() {
		p.sign(f.Const, first)
		p.text(magnitude(f.Const.Abs()))
	}
	p.depth--
}

// sign writes what precedes a summand. A line that ends in an operator goes
// on, and is broken between hinges rather than within one.
func (p *printer) sign(x rat.Rat, first bool) {
	switch {
	case first && x.Sign() < 0:
		p.text("-")
		return
	case first:
		return
	case x.Sign() < 0:
		p.text(" -")
	default:
		p.text(" +")
	}
	if p.column > lineWidth*p.depth-20 {
		p.text("\n")
		p.text("   ")
	}
	p.text(" ")
}

// magnitude returns x >= 0 as a factor of a product.
func magnitude(x rat.Rat) string {
	switch bits := x.Bits(); {
	case bits < 64 && !ratops.IsInt(x) && ratops.IsInt(x.Mul(rat.Int(1e18))): // a short decimal
		return literal.Exact(x)
	case bits <= plainBits:
		return x.String()
	}
	parts := strings.Split(x.String(), "/")
	for i, digits := range parts {
		var chunks []string
		for len(digits) > chunkDigits {
			chunks = append(chunks, digits[:chunkDigits]+"*10^"+strconv.Itoa(len(digits)-chunkDigits))
			digits = digits[chunkDigits:]
		}
		parts[i] = "(" + strings.Join(append(chunks, digits), " +\n    ") + ")"
	}
	return strings.Join(parts, "/")
}
