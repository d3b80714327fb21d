package check_test

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"math/big"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/hinge-relu/hinge"
	"github.com/hinge-relu/hinge/internal/analysis/floaterror"
	"github.com/hinge-relu/hinge/internal/check"
	"github.com/hinge-relu/hinge/internal/compile"
	"github.com/hinge-relu/hinge/internal/exact/interval"
	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/fault"
	"github.com/hinge-relu/hinge/internal/format/certificate"
	"github.com/hinge-relu/hinge/internal/function"
	"github.com/hinge-relu/hinge/internal/function/network"
	"github.com/hinge-relu/hinge/internal/function/splineops"
	"github.com/hinge-relu/hinge/internal/proof"
)

// This file corrupts the certificates that compile and verify write.

func stopOn(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// open reads a file in testdata, or else a formula, with flags such as "domain=0:1".
func open(t *testing.T, text string, flags ...string) *hinge.Func {
	t.Helper()
	s := hinge.Source{Path: filepath.Join("testdata", text)}
	if _, err := os.Stat(s.Path); err != nil {
		s = hinge.Source{Formula: text}
	}
	for _, flag := range flags {
		name, value, _ := strings.Cut(flag, "=")
		stopOn(t, s.Options.Set(name, value))
	}
	f, err := hinge.Open(t.Context(), s)
	stopOn(t, err)
	return f
}

func reread(t *testing.T, c *hinge.Certificate) proof.Certificate {
	t.Helper()
	var text bytes.Buffer
	stopOn(t, c.Write(&text))
	file, err := certificate.Read(text.String())
	stopOn(t, err)
	return file.Certificate
}

// realCertificates has every rule, and every field of their evidence.
func realCertificates(t *testing.T) map[string]proof.Certificate {
	all := map[string]proof.Certificate{}
	compiled := func(o hinge.CompileOptions, text string, flags ...string) {
		n, err := hinge.Compile(t.Context(), open(t, text, flags...), o)
		stopOn(t, err)
		all["compile "+text] = reread(t, n.Certificate())
	}
	verified := func(tolerance *big.Rat, left, right string, flags ...string) {
		o := hinge.VerifyOptions{Tolerance: tolerance, Certify: true}
		c, err := hinge.Verify(t.Context(), open(t, left, flags...), open(t, right, flags...), o)
		stopOn(t, err)
		all["verify "+left] = reread(t, c.Certificate)
	}
	anyDepth, twoLayers := hinge.CompileOptions{}, hinge.CompileOptions{Depth: 2}
	compiled(anyDepth, "network.json")
	compiled(anyDepth, "grid.csv", "grid=true", "domain=1:3,0:1")
	compiled(hinge.CompileOptions{MaxError: big.NewRat(1, 2)}, "./grid.csv", "grid=true", "between=multilinear")
	compiled(anyDepth, "corner.json")
	compiled(hinge.CompileOptions{Depth: hinge.LeastDepth}, "triangle.json")
	compiled(anyDepth, "overlap.json")
	compiled(anyDepth, "call.pwl")
	compiled(anyDepth, "max(min(x, y), min(x + 5, 2y), max(x - y, 3y))", "domain=-1:1")
	compiled(anyDepth, "abs(y) + (if x < 0 then y else if x < 1 then x + y else 1 + y) + (if x < y then x else y)")
	compiled(hinge.CompileOptions{MaxError: big.NewRat(1, 2)}, "interp(x, (0, 0), (1, 1.1), (2, 2), (3, 0))",
		"domain=0:3")
	compiled(hinge.CompileOptions{Depth: 1}, "max(x, y, 0) - min(x, y, 0)")
	compiled(twoLayers, "max(a, b, c, d, e)")
	compiled(twoLayers, "max(min(x, y, 1 - x), min(-x, 2y - 1, max(x + y, -y)), x - 2y - 1)", "domain=-1:1")
	compiled(hinge.CompileOptions{Depth: 1}, "max(x, y, 1 - x)", "domain=0:1,0.25:0.25")
	above := hinge.CompileOptions{MaxError: big.NewRat(1, 10), Fit: hinge.Fit{Side: hinge.Above}}
	compiled(above, "sqrt(x)", "domain=0:1")
	compiled(hinge.CompileOptions{MaxError: big.NewRat(1, 3)}, "x*sin(y)", "domain=1:4,0:3")
	verified(nil, "max(x, y, 0) + min(x, y, 0) + median(x, y, 0)", "x + y")
	verified(big.NewRat(1, 10), "network.json", "near.json", "domain=-1:1")
	const more = " + d + e + f + g + h + i" // beyond eight inputs it takes lemmas
	verified(nil, "max(a, b, c) + min(a, b, c) + median(a, b, c)"+more, "a + b + c"+more)
	return all
}

// strikeOff removes the names of a step's rule, and of the rules of its parts.
func strikeOff(names map[string]bool, step proof.Step) {
	delete(names, proof.Name(step.Rule))
	sum, _ := step.Rule.(proof.Sum)
	for _, part := range sum.Parts {
		for _, inner := range part.Steps {
			strikeOff(names, inner)
		}
	}
}

// A change may leave a true proof, as when a multiplier has room to spare. But every field must matter somewhere,
// and a refusal must name the changed step or, where that step promises too little, what relies on it.
func TestEveryPartOfRealEvidenceIsChecked(t *testing.T) {
	const sampled = 20 // changes of a field in one step, once one has been refused
	untested := map[string]bool{}
	unseen := map[string]bool{}
	for _, rule := range []proof.Rule{
		proof.Same{}, proof.Knots{}, proof.Normal{}, proof.Neurons{}, proof.Difference{}, proof.Hats{},
		proof.Rewrite{}, proof.Sum{}, proof.Calls{}, proof.Minima{}, proof.Narrow{}, proof.Cases{}, proof.Regrid{},
		proof.Smooth{}, proof.Shift{},
	} {
		evidenceFields(reflect.TypeOf(rule), untested)
		unseen[proof.Name(rule)] = true
	}
	delete(untested, "Curve.Floor") // only large networks have one; see TestSmoothWithAFloor
	promises := []string{"Narrow.Rows", "Cases.Bounds", "Regrid.Bounds", "Refute.Bound", "Curve.Bound"}
	for name, valid := range realCertificates(t) {
		mustProve(t, valid)
		for i, step := range valid.Steps {
			strikeOff(unseen, step)
			tries := map[string]int{}
			for _, wrong := range changes(reflect.ValueOf(step.Rule), "") {
				if tries[wrong.field]++; tries[wrong.field] > sampled && !untested[wrong.field] {
					continue
				}
				c := valid
				c.Steps = slices.Clone(valid.Steps)
				c.Steps[i].Rule = wrong.value().Interface().(proof.Rule)
				switch refusal := refusalOf(t, c); {
				case refusal == nil:
				case refusal.Step == i+1:
					delete(untested, wrong.field)
				case refusal.Step > 0 && refusal.Step <= i || !slices.Contains(promises, wrong.field):
					t.Errorf("%s: a change of %s in step %d is refused elsewhere: %v", name, wrong.field, i+1, refusal)
				}
			}
		}
	}
	if len(untested)+len(unseen) > 0 {
		t.Errorf("no change of %v was refused, and no step has the rules %v", slices.Sorted(maps.Keys(untested)),
			slices.Sorted(maps.Keys(unseen)))
	}
}

// shifted returns a result with a speck added to its first output, which makes it another function at every point.
func shifted(body proof.Body) *proof.Body {
	raise := func(outputs []linear.Form) []linear.Form {
		return slices.Concat([]linear.Form{outputs[0].Shift(speck)}, outputs[1:])
	}
	switch {
	case body.Circuit != nil:
		body.Circuit = body.Circuit.WithOutputs(raise(body.Circuit.Outputs)...)
	case body.Network != nil:
		n := proof.Network{Layers: slices.Clone(body.Network.Layers), Skip: body.Network.Skip}
		n.Layers[len(n.Layers)-1] = raise(n.Layers[len(n.Layers)-1])
		body.Network = &n
	default:
		body.Splines = slices.Clone(body.Splines)
		body.Splines[0] = splineops.Sub(body.Splines[0], hinges("-1", "").Splines[0])
	}
	return &body
}

func TestEveryRealResultIsChecked(t *testing.T) {
	for name, valid := range realCertificates(t) {
		if !valid.Claim.Bound.IsZero() {
			continue // the bound may have room for a speck
		}
		for i, step := range valid.Steps {
			t.Run(fmt.Sprintf("%s, step %d", name, i+1), func(t *testing.T) {
				c := valid
				c.Steps = slices.Clone(valid.Steps)
				switch {
				case step.Result != nil:
					c.Steps[i].Result = shifted(*step.Result)
				case c.Claim.Compiled && i == len(c.Steps)-1:
					c.Functions[1].Body = *shifted(c.Functions[1].Body)
				default:
					c.Steps = c.Steps[:i] // nothing to change, so the proof is cut short
					mustRefuse(t, c, 0, "do not lead")
					return
				}
				if proof.Name(step.Rule) == "knots" { // it measures the gap, and leaves the verdict to the claim
					mustRefuse(t, c, 0, "more than is claimed")
				} else {
					mustRefuse(t, c, i+1, "")
				}
			})
		}
	}
}

// eachWeightChanged yields copies of a network with a speck added to one weight or bias.
func eachWeightChanged(n *network.Network, yield func(place string, wrong *network.Network)) {
	for l, layer := range n.Layers {
		for i, unit := range layer {
			changed := []linear.Form{unit.Shift(speck)}
			for _, term := range unit.Terms {
				changed = append(changed, unit.AddScaled(speck, linear.Variable(term.Var)))
			}
			for k, other := range changed {
				wrong := *n
				wrong.Layers = slices.Clone(n.Layers)
				wrong.Layers[l] = slices.Clone(layer)
				wrong.Layers[l][i] = other
				yield(fmt.Sprintf("layer %d, unit %d, number %d", l, i, k), &wrong)
			}
		}
	}
}

func compileGates(t *testing.T, inputs int, text string) *compile.Result {
	t.Helper()
	f := function.New(network.Names("x", inputs), []string{"y"}, function.Circuit{Circuit: gates(inputs, text).Circuit})
	r, err := compile.Compile(t.Context(), f, compile.Options{Depth: 2})
	stopOn(t, err)
	return r
}

func TestEveryWeightOfACompiledNetworkIsChecked(t *testing.T) {
	for inputs, text := range map[int]string{1: "max x, 1; min x, -2; 3v1 - v2",
		2: "max x, 2y - 1; max x + y, -x - y; min v2, v3; v4"} {
		r := compileGates(t, inputs, text)
		eachWeightChanged(r.Network(), func(place string, wrong *network.Network) {
			c := r.Proved.Certificate()
			c.Functions[1] = function.FromNetwork(wrong).Plain()
			if refusal := refusalOf(t, c); refusal == nil || refusal.Step != len(c.Steps) && refusal.Step != 0 {
				t.Errorf("%s, %s: %v", text, place, refusal)
			}
		})
	}
}

// A refusal of hinge's own result is a fault, which is exit code 4, and leaves nothing that a writer would take.
func TestPaddedAndRescaledNetworksAreChecked(t *testing.T) {
	r := compileGates(t, 2, "max 1e60x, y; max v2, -y; v3")
	scaled := floaterror.Rescale(r.Network(), network.Float32, make(interval.Box, 2))
	if scaled.Layers[0][0].Equal(r.Network().Layers[0][0]) {
		t.Fatal("the network needs no rescaling")
	}
	for name, n := range map[string]*network.Network{"padded": r.Network().Pad(4), "rescaled": scaled} {
		_, err := r.Become(t.Context(), n)
		stopOn(t, err)
		refuse := func(place string, wrong *network.Network) {
			other, err := r.Become(t.Context(), wrong)
			_, refused := errors.AsType[*check.Refusal](err)
			if other != nil || !refused || fault.KindOf(err) != fault.Internal {
				t.Errorf("%s, %s: %v", name, place, err)
			}
		}
		eachWeightChanged(n, refuse)
		narrower := *n
		narrower.Domain = n.Domain.With(form("x"))
		refuse("a smaller domain", &narrower)
	}
}
