//go:build outside

package hinge_test

import (
	"fmt"
	"math/big"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/hinge-relu/hinge"
)

// toyNetwork holds, by layer and unit, the weights and then the bias. It is
// put to hinge and to z3 by the code here, so that no writer stands between them.
type toyNetwork [][][]*big.Rat

// newToyNetwork draws small integers, which make ties common.
func newToyNetwork(random *rand.Rand, sizes []int) toyNetwork {
	n := make(toyNetwork, len(sizes)-1)
	for l := range n {
		n[l] = make([][]*big.Rat, sizes[l+1])
		for u := range n[l] {
			for range sizes[l] + 1 {
				n[l][u] = append(n[l][u], big.NewRat(random.Int64N(7)-3, 1))
			}
		}
	}
	return n
}

// mapped returns a copy with change applied to every weight and bias.
func (n toyNetwork) mapped(change func(layer, unit, input int, w *big.Rat) *big.Rat) toyNetwork {
	out := make(toyNetwork, len(n))
	for l, layer := range n {
		out[l] = make([][]*big.Rat, len(layer))
		for u, unit := range layer {
			for k, w := range unit {
				out[l][u] = append(out[l][u], change(l, u, k, w))
			}
		}
	}
	return out
}

// disguised returns the same function, with the first layer's units reversed and rescaled.
func (n toyNetwork) disguised() toyNetwork {
	width := len(n[0])
	return n.mapped(func(l, u, k int, w *big.Rat) *big.Rat {
		switch {
		case l == 0:
			return new(big.Rat).Mul(n[0][width-1-u][k], big.NewRat(int64(u+1), 3))
		case l == 1 && k < width:
			return new(big.Rat).Quo(n[1][u][width-1-k], big.NewRat(int64(k+1), 3))
		}
		return w
	})
}

func (n toyNetwork) open(t *testing.T, flags ...string) *hinge.Func {
	var layers []string
	for _, layer := range n {
		var weights, bias []string
		for u, unit := range layer {
			for k, w := range unit[:len(unit)-1] {
				weights = append(weights, fmt.Sprintf(`[%d, %d, "%s"]`, u, k, w.RatString()))
			}
			bias = append(bias, `"`+unit[len(unit)-1].RatString()+`"`)
		}
		layers = append(layers, fmt.Sprintf(`{"weights": [%s], "bias": [%s]}`, strings.Join(weights, ", "), strings.Join(bias, ", ")))
	}
	inputs := []string{`"x1"`, `"x2"`, `"x3"`}[:len(n[0][0])-1]
	text := fmt.Sprintf(`{"hinge": "network", "version": 1, "inputs": [%s], "layers": [%s]}`, strings.Join(inputs, ", "), strings.Join(layers, ", "))
	return openFile(t, scratchFile(t, "toy.json", []byte(text)), flags...)
}

// smt defines the units in terms of x1, x2, ..., and returns the names of the outputs.
func (n toyNetwork) smt(prefix string) (script string, outputs []string) {
	values := []string{"x1", "x2", "x3"}
	for l, layer := range n {
		var names []string
		for u, unit := range layer {
			sum := smtNumber(unit[len(unit)-1])
			for k, w := range unit[:len(unit)-1] {
				sum += fmt.Sprintf(" (* %s %s)", smtNumber(w), values[k])
			}
			if sum = "(+ " + sum + ")"; l < len(n)-1 {
				sum = fmt.Sprintf("(ite (> %s 0) %[1]s 0)", sum)
			}
			names = append(names, fmt.Sprintf("%s%d_%d", prefix, l, u))
			script += fmt.Sprintf("(define-fun %s () Real %s)\n", names[u], sum)
		}
		values = names
	}
	return script, values
}

// toyPair is two networks on a domain, for hinge and for z3.
type toyPair struct {
	f, g        *hinge.Func
	script      string
	left, right []string
}

func newToyPair(t *testing.T, a, b toyNetwork, bounded bool) (p toyPair) {
	var flags []string
	if bounded {
		flags = []string{"domain=-1:1"}
	}
	p.f, p.g = a.open(t, flags...), b.open(t, flags...)
	inputs, _ := smtInputs(len(p.f.Inputs()), bounded)
	first, left := a.smt("a")
	second, right := b.smt("b")
	p.script, p.left, p.right = inputs+first+second, left, right
	return p
}

// apart asks z3 whether some output differs by more than the tolerance: at the point, or if that is nil anywhere.
func (p toyPair) apart(t *testing.T, tolerance *big.Rat, point []*big.Rat) bool {
	claim := "(assert (or"
	for i := range p.left {
		claim += " " + smtApart(p.left[i], p.right[i], tolerance)
	}
	claim += "))\n"
	for k, x := range point {
		claim += fmt.Sprintf("(assert (= x%d %s))\n", k+1, smtNumber(x))
	}
	answer := askZ3(t, p.script+claim, 60)
	if answer == "timeout" {
		t.Fatal("z3 gave no answer")
	}
	return answer == "sat"
}

// judge holds the verdicts against z3, also at the worst gap itself and just below it, and counts them.
func (p toyPair) judge(t *testing.T, seen map[hinge.Verdict]int) {
	tolerances := []*big.Rat{new(big.Rat), big.NewRat(1, 100)}
	switch worst := compared(t, p.f, p.g, hinge.VerifyOptions{Worst: true}); {
	case worst.Ray != nil:
		tolerances = append(tolerances, big.NewRat(1e15, 1))
		if !p.apart(t, tolerances[2], nil) {
			t.Errorf("z3 finds the gap bounded:\n%v", worst)
		}
	case worst.Verdict == hinge.Different:
		tolerances = append(tolerances, worst.Gap, new(big.Rat).Mul(worst.Gap, big.NewRat(1e18-1, 1e18)))
		if p.apart(t, worst.Gap, nil) || !p.apart(t, tolerances[3], worst.Witness) {
			t.Errorf("z3 finds another worst gap:\n%v", worst)
		}
	}
	for _, tolerance := range tolerances {
		c := compared(t, p.f, p.g, hinge.VerifyOptions{Tolerance: tolerance})
		seen[c.Verdict]++
		var right bool
		switch c.Verdict {
		case hinge.Equal:
			right = !p.apart(t, new(big.Rat), nil)
		case hinge.Within:
			right = tolerance.Sign() > 0 && !p.apart(t, tolerance, nil)
		case hinge.Different:
			right = p.apart(t, tolerance, c.Witness)
		}
		if !right {
			t.Errorf("z3 disagrees at the tolerance %v:\n%v", tolerance, c)
		}
	}
}

func TestVerdictsAgreeWithZ3(t *testing.T) {
	shapes := [][]int{{1, 4, 3, 1}, {2, 5, 1}, {2, 3, 3, 1}, {2, 3, 2, 2}, {3, 4, 1}, {3, 3, 2, 2, 1}}
	seen := map[hinge.Verdict]int{}
	for seed, sizes := range slices.Repeat(shapes, 2) {
		random := rand.New(rand.NewPCG(uint64(seed), 9))
		a := newToyNetwork(random, sizes)
		nudged := func(chosen func(l, u, k int) bool, scale int64) toyNetwork {
			return a.mapped(func(l, u, k int, w *big.Rat) *big.Rat {
				if !chosen(l, u, k) {
					return w
				}
				return new(big.Rat).Add(w, big.NewRat(2*random.Int64N(4)-3, scale))
			})
		}
		for _, other := range []struct {
			name string
			toyNetwork
		}{
			{"disguised", a.disguised()},
			{"all_weights", nudged(func(_, _, _ int) bool { return true }, 4096)},
			{"biases", nudged(func(l, _, k int) bool { return k == sizes[l] }, 4096).disguised()},
			{"one_weight", nudged(func(l, u, k int) bool { return l+u+k == 0 }, 1e18)},
			{"unrelated", newToyNetwork(random, sizes)},
		} {
			for _, bounded := range []bool{true, false} {
				t.Run(fmt.Sprintf("%d/%s/bounded=%t", seed, other.name, bounded), func(t *testing.T) {
					newToyPair(t, a, other.toyNetwork, bounded).judge(t, seen)
				})
			}
		}
	}
	if t.Log(seen); min(seen[hinge.Equal], seen[hinge.Within], seen[hinge.Different]) < 20 {
		t.Error("some verdict is hardly tested")
	}
}
