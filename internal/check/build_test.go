package check_test

import (
	"context"
	"errors"
	"math/big"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/hinge-relu/hinge/internal/check"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/function/circuit"
	"github.com/hinge-relu/hinge/internal/function/spline"
	"github.com/hinge-relu/hinge/internal/proof"
)

// This file has the means to write small certificates by hand, and to corrupt them.

// speck is a change that no float would notice.
var speck = rat.Pow2(-200)

func number(text string) rat.Rat {
	r, ok := new(big.Rat).SetString(text)
	if !ok {
		panic("not a number: " + text)
	}
	return rat.FromBig(r)
}

func numbers(text string) (list []rat.Rat) {
	for field := range strings.FieldsSeq(text) {
		list = append(list, number(field))
	}
	return list
}

var termPattern = regexp.MustCompile(`^(-?)((?:[0-9/.]|e-?)*)(x|y|z|v[0-9]+)?$`)

// form reads "2x - y + 1/2v3 + 1". The letters x, y and z are the variables v0, v1 and v2.
func form(text string) linear.Form {
	var sum linear.Sum
	for field := range strings.FieldsSeq(strings.NewReplacer("+ ", "", "- ", "-").Replace(text)) {
		match := termPattern.FindStringSubmatch(field)
		sign, size, name := match[1], match[2], match[3]
		if size == "" {
			size = "1"
		}
		term := linear.Constant(rat.One)
		if name != "" {
			v, _ := strconv.Atoi(strings.NewReplacer("x", "0", "y", "1", "z", "2", "v", "").Replace(name))
			term = linear.Variable(v)
		}
		sum.Add(number(sign+size), term)
	}
	return sum.Form()
}

// forms reads forms with commas between them.
func forms(text string) (list []linear.Form) {
	for part := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == ',' }) {
		list = append(list, form(part))
	}
	return list
}

// gates reads a circuit such as "max x, y; min v2, 1; v3": its gates, and last its outputs.
func gates(inputs int, text string) *proof.Body {
	ops := map[string]circuit.Op{}
	for op := range circuit.Erf + 1 {
		ops[op.String()] = op
	}
	lines := strings.Split(text, "; ")
	c := circuit.Affine(inputs, forms(lines[len(lines)-1]))
	for _, line := range lines[:len(lines)-1] {
		op, args, _ := strings.Cut(line, " ")
		c.Gates = append(c.Gates, circuit.Gate{Op: ops[op], Args: forms(args)})
	}
	return &proof.Body{Circuit: c}
}

// layers reads a network such as "x, -x; v0 + v1".
func layers(text string) *proof.Body {
	n := &proof.Network{}
	for layer := range strings.SplitSeq(text, "; ") {
		n.Layers = append(n.Layers, forms(layer))
	}
	return &proof.Body{Network: n}
}

// regions reads each region as its rows and its laws, such as "x, 1 - x: 2x".
func regions(list ...string) *proof.Body {
	body := &proof.Body{}
	for _, text := range list {
		rows, laws, _ := strings.Cut(text, ":")
		body.Regions = append(body.Regions, proof.Region{Rows: forms(rows), Laws: forms(laws)})
	}
	return body
}

// hinges returns the spline that is a law of x plus, for each further pair of numbers t and c, c relu(x - t).
func hinges(law, pairs string) *proof.Body {
	var list []spline.Hinge
	for rest := numbers(pairs); len(rest) > 0; rest = rest[2:] {
		list = append(list, spline.Hinge{Knot: rest[0], Change: rest[1]})
	}
	return &proof.Body{Splines: []*spline.Spline{spline.FromHinges(form(law).Const, form(law).Coef(0), list)}}
}

// fn returns a function of one output, on the domain with the given rows.
func fn(inputs int, domain string, body *proof.Body) proof.Function {
	return proof.Function{Inputs: make([]string, inputs), Outputs: make([]string, 1), Domain: forms(domain),
		Body: *body}
}

// claim returns the certificate that two functions of one output are within a bound on a domain.
func claim(inputs int, domain string, first, second *proof.Body, bound string, steps ...proof.Step) proof.Certificate {
	return proof.Certificate{
		Functions: [2]proof.Function{fn(inputs, domain, first), fn(inputs, "", second)},
		Claim:     proof.Claim{Bound: number(bound)},
		Steps:     steps,
	}
}

func last(rule proof.Rule) proof.Step { return proof.Step{Rule: rule} }

func to(result *proof.Body, rule proof.Rule) proof.Step {
	return proof.Step{Rule: rule, Result: result}
}

// corruption spoils a valid certificate. The checker must then refuse the step, with the words in its reason.
type corruption struct {
	name   string
	step   int // counting from 1; 0 for the functions and the claim
	reason string
	change func(*proof.Certificate)
}

// missing is the reason for evidence that names what does not exist.
const missing = "runtime error"

// evidence is a corruption of the rule of a step.
func evidence[R proof.Rule](name string, step int, reason string, change func(*R)) corruption {
	return corruption{name, step, reason, func(c *proof.Certificate) {
		rule := c.Steps[step-1].Rule.(R)
		change(&rule)
		c.Steps[step-1].Rule = rule
	}}
}

// result is a corruption of what a step leads to, which for a step without a result is the second function.
func result(name string, step int, reason string, body *proof.Body) corruption {
	return corruption{name, step, reason, func(c *proof.Certificate) {
		if c.Steps[step-1].Result == nil {
			c.Functions[1].Body = *body
		} else {
			c.Steps[step-1].Result = body
		}
	}}
}

// source is a corruption of the first function, which the first step must notice.
func source(name, reason string, body *proof.Body) corruption {
	return corruption{name, 1, reason, func(c *proof.Certificate) { c.Functions[0].Body = *body }}
}

// domain is a corruption of the first function's domain.
func domain(name string, step int, reason, rows string) corruption {
	return corruption{name, step, reason, func(c *proof.Certificate) { c.Functions[0].Domain = forms(rows) }}
}

func mustProve(t *testing.T, c proof.Certificate) *check.Proved {
	t.Helper()
	proved, err := check.Replay(t.Context(), c)
	if err != nil {
		t.Fatalf("the valid certificate is refused: %v", err)
	}
	return proved
}

// refusalOf returns why a certificate is refused, or nil if it is proved.
func refusalOf(t *testing.T, c proof.Certificate) *check.Refusal {
	t.Helper()
	proved, err := check.Replay(context.Background(), c)
	refusal, refused := errors.AsType[*check.Refusal](err)
	if refused == (proved != nil) {
		t.Fatalf("Replay must give a proof or a refusal, and gave %v, %v", proved, err)
	}
	return refusal
}

func mustRefuse(t *testing.T, c proof.Certificate, step int, reason string) {
	t.Helper()
	refusal := refusalOf(t, c)
	switch {
	case refusal == nil:
		t.Error("it is accepted")
	case refusal.Step != step || !strings.Contains(refusal.Reason, reason):
		t.Errorf("want %q at step %d, got at step %d: %s", reason, step, refusal.Step, refusal.Reason)
	case step > 0 && !strings.HasPrefix(refusal.Rule, proof.Name(c.Steps[step-1].Rule)):
		t.Errorf("the refusal names the wrong rule: %v", refusal)
	}
}

// refusesEach requires the checker to accept a certificate, and none of its corruptions.
func refusesEach(t *testing.T, valid func() proof.Certificate, corruptions ...corruption) {
	t.Helper()
	mustProve(t, valid())
	for _, wrong := range corruptions {
		t.Run(wrong.name, func(t *testing.T) {
			c := valid()
			wrong.change(&c)
			mustRefuse(t, c, wrong.step, wrong.reason)
		})
	}
}
