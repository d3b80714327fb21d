// Package explain writes the derivation of a compiled network as a teacher
// would, in fractions.
//
// The derivation is composed once, as a document that knows no output format
// (spline.go for one input, form.go for several), and rendered as plain text or
// as LaTeX. Its length is bounded whatever the network's size: long lists lose
// their middle and long numbers are rounded, each with a mark.
package explain

import (
	"fmt"
	"io"
	"slices"
	"strconv"

	"github.com/hinge-relu/hinge/internal/check/minima"
	"github.com/hinge-relu/hinge/internal/exact/decimal"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/function"
	"github.com/hinge-relu/hinge/internal/function/circuit"
	"github.com/hinge-relu/hinge/internal/function/network"
	"github.com/hinge-relu/hinge/internal/function/spline"
	"github.com/hinge-relu/hinge/internal/phrase"
)

// Subject is what is explained.
type Subject struct {
	Network   *network.Network
	Splines   []*spline.Spline // one input: what the network computes
	Form      *circuit.Circuit // otherwise: the expression that was layered, if there is one
	Deviation rat.Rat

	Method, Why, Proof string
	Approximation      string // how the source became the function that is shown, unless it is that function
	Notes              []string
	// Minima is Wang and Sun's form, per output. It is nil, as a whole or for
	// one output, if it was too large to compute. A spline does not need it.
	Minima [][]minima.Term
}

// Text writes the derivation as plain text, without control characters other than line feeds.
func Text(w io.Writer, s Subject) error {
	_, err := io.WriteString(w, derive(s).text())
	return err
}

// TeX writes the derivation as a complete LaTeX document in ASCII, which needs only article and amsmath.
func TeX(w io.Writer, s Subject) error {
	_, err := io.WriteString(w, derive(s).tex())
	return err
}

// derivation is a document in the making.
type derivation struct {
	Subject
	document
	net             *network.Network
	inputs, outputs []token
}

func derive(s Subject) document {
	d := &derivation{Subject: s, net: s.Network}
	d.opening()
	if s.Approximation != "" {
		d.heading("The approximation")
		d.say(s.Approximation)
	}
	if s.Splines != nil {
		d.splines()
	} else {
		d.chosenForm()
	}
	if s.Splines == nil && s.Approximation == "" {
		d.wangAndSun()
	}
	d.layers()
	d.closing()
	return d.document
}

func (d *derivation) opening() {
	var renamedIn, renamedOut bool
	d.inputs, renamedIn = symbolsFor(d.net.Inputs, "x", aliases("f", len(d.net.Outputs)))
	d.outputs, renamedOut = symbolsFor(d.net.Outputs, "f", d.inputs)
	spelled := &function.Func{}
	for _, x := range d.inputs {
		spelled.Inputs = append(spelled.Inputs, x.text+x.index)
	}
	d.heading("The function")
	d.say("It has %s and %s, and the network stands for it on this domain: %s. Throughout, $relu(u) = max(0, u)$.",
		phrase.Plural(len(d.inputs), "input"), phrase.Plural(len(d.outputs), "output"), spelled.PolyhedronText(d.net.Domain))
	if renamedIn {
		d.legend(d.inputs, d.net.Inputs, "input")
	}
	if renamedOut {
		d.legend(d.outputs, d.net.Outputs, "output")
	}
}

func (d *derivation) legend(symbols []token, names []string, noun string) {
	d.each(len(names), maxLines, noun, func(i int) {
		d.add(equation, line{symbols[i], {kind: words, text: fmt.Sprintf(` is the %s "%s"`, noun, clip(names[i], maxName))}})
	})
}

// unit returns the symbol of a value that layer l reads.
func (d *derivation) unit(l, i int) token {
	switch {
	case l == 0:
		return d.inputs[i]
	case len(d.net.Hidden()) == 1:
		return token{kind: symbol, text: "h", index: strconv.Itoa(i + 1)}
	}
	return token{kind: symbol, text: "h", index: fmt.Sprintf("%d_%d", l, i+1)}
}

// head returns the left side of an output's equation, such as "f(x, y) = ".
func (d *derivation) head(o int) line {
	return call(d.outputs[o], len(d.inputs), func(v int) line { return line{d.inputs[v]} }).then(equals)
}

func (d *derivation) layers() {
	hidden := d.net.Hidden()
	d.heading("The network")
	d.say("Construction: %s.", d.Method)
	d.each(len(hidden), maxLayers, "hidden layer", func(l int) {
		d.say("Hidden layer %d has %s:", l+1, phrase.Plural(len(hidden[l]), "neuron"))
		d.each(len(hidden[l]), room(maxLines, hidden[l][:min(len(hidden[l]), 1)]...), "neuron", func(i int) {
			d.add(equation, line{d.unit(l+1, i), equals}.then(relu(affine(hidden[l][i], func(v int) token { return d.unit(l, v) }))...))
		})
	})
	if d.skips() {
		d.say("The output layer is affine, and also reads the inputs, through a skip connection:")
	} else {
		d.say("The output layer is affine:")
	}
	d.each(len(d.outputs), maxLines, "output", func(o int) {
		last, width := d.net.Last()[o], d.net.FanIn(len(hidden))
		if d.skips() {
			direct := make([]linear.Term, 0, len(d.net.Skip[o].Terms))
			for _, t := range d.net.Skip[o].Terms {
				direct = append(direct, linear.Term{Var: width + t.Var, Coef: t.Coef})
			}
			last.Terms = slices.Concat(last.Terms, direct)
		}
		d.add(equation, d.head(o).then(affine(last, func(v int) token {
			if v >= width {
				return d.inputs[v-width]
			}
			return d.unit(len(hidden), v)
		})...))
	})
}

func (d *derivation) skips() bool {
	return slices.ContainsFunc(d.net.Skip, func(f linear.Form) bool { return !f.IsZero() })
}

func (d *derivation) closing() {
	r := d.Subject
	d.heading("Why this depth")
	d.say("The network has %s and %s: %s.",
		phrase.Plural(len(d.net.Hidden()), "hidden layer"), phrase.Plural(d.net.Neurons(), "neuron"), r.Why)
	d.each(len(r.Notes), maxLines, "note", func(i int) { d.say("Note: %s.", r.Notes[i]) })
	d.heading("What was proved")
	if r.Deviation.IsZero() {
		d.say("The network equals the source on the domain: %s.", r.Proof)
	} else {
		bound := r.Deviation
		if bound.Bits() > maxBits { // numeral would round it to the nearest
			bound = decimal.Round(bound, digits, decimal.Up)
		}
		d.add(paragraph, line{{kind: words, text: "The network differs from the source by at most "}, numeral(bound), {kind: words, text: "."}})
		d.say("It equals the function derived above: %s.", r.Proof)
	}
	if d.holds(omission) {
		d.say("Square brackets with dots mark what was left out.")
	}
	if d.holds(rounded) {
		d.add(paragraph, line{{kind: words, text: "Numbers after the sign "}, {kind: rounded}, {kind: words, text: " are too long to print, and were rounded here only."}})
	}
	if d.holds(omission) || d.holds(rounded) {
		d.say("A .json or .pwl file holds the whole network exactly.")
	}
}
