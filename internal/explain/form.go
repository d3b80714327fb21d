package explain

import (
	"fmt"
	"math/bits"
	"slices"
	"strconv"
	"strings"

	"github.com/hinge-relu/hinge/internal/check/minima"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/function/circuit"
	"github.com/hinge-relu/hinge/internal/phrase"
)

// chosenForm lists the expression that was layered.
func (d *derivation) chosenForm() {
	c := d.Form
	d.heading("The form chosen")
	if c == nil {
		d.say("The source is a network already, and its layers and weights were kept.")
		return
	}
	name := func(v int) token {
		if v < c.Inputs {
			return d.inputs[v]
		}
		return token{kind: symbol, text: "g", index: strconv.Itoa(v - c.Inputs + 1)}
	}
	most := maxLines
	if len(c.Gates) == 0 {
		d.say("On the domain the function is affine:")
	} else {
		most = room(most, c.Gates[0].Args...)
		d.say("The function is written in %s. A step takes the maximum or minimum of earlier values:", phrase.Plural(len(c.Gates), "step"))
	}
	d.each(len(c.Gates), most, "step", func(i int) {
		g := c.Gates[i]
		op, args := g.Op.String(), g.Args
		if g.Op == circuit.Max && len(args) == 2 && args[0].IsZero() {
			op, args = "relu", args[1:]
		}
		d.add(equation, line{name(c.Inputs + i), equals}.then(apply(op, args, name)...))
	})
	d.each(len(c.Outputs), maxLines, "output", func(o int) { d.add(equation, d.head(o).then(affine(c.Outputs[o], name)...)) })
	if len(c.Gates) > 0 {
		d.say("These become neurons by $max(a, b) = a + relu(b - a)$ and $min(a, b) = a - relu(a - b)$. " +
			"A longer maximum or minimum is put together from pairs. A value that is needed later crosses a layer " +
			"as $relu(a) - relu(-a)$, or in one neuron if it is bounded on one side.")
	}
}

func apply(op string, args []linear.Form, name func(v int) token) line {
	return call(token{kind: operator, text: op}, len(args), func(i int) line { return affine(args[i], name) })
}

func (d *derivation) wangAndSun() {
	n := len(d.inputs)
	d.heading("Wang and Sun's form")
	d.say("Every continuous piecewise-linear function of $n$ inputs is a signed sum of minima of at most $n + 1$ affine laws "+
		"(or of maxima, since $min(a, b) = -max(-a, -b)$). Here $n + 1 = %d$. Each hidden layer can halve a minimum, which gives the classical bound of %s.",
		n+1, phrase.Plural(bits.Len(uint(n)), "hidden layer"))
	if d.Minima == nil {
		d.say("For this function the form is too large to compute.")
		return
	}
	d.each(len(d.Minima), maxSections, "output", func(o int) {
		if d.Minima[o] == nil {
			d.add(paragraph, slices.Concat(prose("For "), line{d.outputs[o]}, prose(" the form is too large to compute.")))
			return
		}
		d.signedSum(o)
	})
}

// signedSum writes an output's minima, with those of a single law added up.
func (d *derivation) signedSum(o int) {
	var minima []minima.Term
	var singles linear.Sum
	var counts []int // by number of laws
	for _, m := range d.Minima[o] {
		if len(m.Laws) == 1 {
			singles.Add(rat.Int(m.Coef), m.Laws[0])
			continue
		}
		minima, counts = append(minima, m), append(counts, make([]int, max(len(m.Laws)+1-len(counts), 0))...)
		counts[len(m.Laws)]++
	}
	var parts []string
	for size, count := range slices.Backward(counts) {
		if count > 0 {
			parts = append(parts, fmt.Sprintf("%s of %d laws", phrase.Plural(count, "term"), size))
		}
	}
	most := maxMinima
	if minima != nil {
		most = room(most, minima[0].Laws...)
	}
	var sum line
	if law := singles.Form(); !law.IsZero() || minima == nil {
		sum, parts = affine(law, d.input), append(parts, "an affine part")
	}
	if last := len(parts) - 1; last > 0 {
		parts = append(parts[:last-1], parts[last-1]+" and "+parts[last])
	}
	d.add(paragraph, slices.Concat(prose("On the domain, "), line{d.outputs[o]}, prose(" has "+strings.Join(parts, ", ")+":")))
	d.add(equation, d.head(o).then(sum.plusAll(len(minima), most, func(i int) (rat.Rat, line) {
		return rat.Int(minima[i].Coef), apply("min", minima[i].Laws, d.input)
	})...))
}
