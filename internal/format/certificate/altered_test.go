package certificate_test

import (
	"context"
	"iter"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hinge-relu/hinge"
	"github.com/hinge-relu/hinge/internal/check"
	"github.com/hinge-relu/hinge/internal/exact/literal"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/format/certificate"
)

// siblings lists words that the format allows in each other's place. It leaves out the rule
// minima, which takes exponential time on a sum of many gates.
var siblings = [][]string{
	{"max", "min", "choice"},
	{"laws", "empty", "lattice"},
	{"same", "knots", "normal", "neurons", "difference", "rewrite"},
	{"cases", "narrow"},
	{">", ">="},
	{"above", "below"},
	{"exp", "log", "sin", "cos", "atan", "tanh", "erf"},
}

// alterations yields each value that differs from a JSON value in one scalar, or lacks one element or key.
// What it yields is good until the next one.
func alterations(value any) iter.Seq[any] {
	var all []any
	switch v := value.(type) {
	case bool:
		all = []any{!v}
	case float64:
		all = []any{v + 1, v - 1}
	case string:
		all = alteredStrings(v)
	case []any:
		return alteredLists(v)
	case map[string]any:
		return alteredObjects(v)
	}
	return slices.Values(all)
}

func alteredStrings(s string) (all []any) {
	if x, err := literal.Parse(s); err == nil {
		all = []any{x.Add(rat.One).String(), x.Sub(rat.New(1, 1000)).String()}
		if !x.IsZero() {
			all = append(all, x.Neg().String())
		}
		return all
	}
	for _, words := range siblings {
		for _, word := range words {
			if word != s && slices.Contains(words, s) {
				all = append(all, word)
			}
		}
	}
	return append(all, "a"+s)
}

func alteredLists(list []any) iter.Seq[any] {
	return func(yield func(any) bool) {
		for i, item := range list {
			if !yield(slices.Delete(slices.Clone(list), i, i+1)) {
				return
			}
			other := slices.Clone(list)
			for other[i] = range alterations(item) {
				if !yield(other) {
					return
				}
			}
		}
	}
}

func alteredObjects(members map[string]any) iter.Seq[any] {
	return func(yield func(any) bool) {
		for _, key := range slices.Sorted(maps.Keys(members)) {
			other := maps.Clone(members)
			delete(other, key)
			if !yield(other) {
				return
			}
			for other[key] = range alterations(members[key]) {
				if !yield(other) {
					return
				}
			}
		}
	}
}

func isValid(t *testing.T, text string) bool {
	judgement, err := hinge.Check(t.Context(), hinge.Source{Reader: strings.NewReader(text)})
	if err != nil && hinge.KindOf(err) != hinge.BadInput {
		t.Fatalf("%v for\n%s", err, text)
	}
	return err == nil && judgement.Verdict == hinge.Valid
}

// tryAlterations requires that no alteration of a certificate is valid. With its digest mended one may be,
// if its claim is true. It returns those.
func tryAlterations(t *testing.T, text string) (accepted []string) {
	t.Helper()
	if !isValid(t, text) {
		t.Fatalf("this is not valid to begin with:\n%s", text)
	}
	for altered := range alterations(object(t, text)) {
		if stale := compact(t, altered); isValid(t, stale) {
			t.Fatalf("this altered certificate is valid:\n%s", stale)
		}
		mended := sealed(t, altered.(map[string]any))
		if !isValid(t, mended) {
			continue
		}
		if x := counterexample(read(t, mended).Certificate); x != nil {
			t.Fatalf("this certificate is valid, but its claim is false at %v:\n%s", x, mended)
		}
		accepted = append(accepted, mended)
	}
	return accepted
}

// TestAlterations takes short certificates that have most rules between them. The outside checks take all.
func TestAlterations(t *testing.T) {
	texts := proofs(t)
	names := []string{
		"narrowing", "thinned", "tree", "gates", "hidden", "calls", "grid and circuit", "tie", "property of regions",
		"root",
	}
	for _, name := range names {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			if len(tryAlterations(t, texts[name])) == 0 {
				t.Error("not even a renamed input was accepted")
			}
		})
	}
}

// TestCounterexamples shows that the test of claims can fail, for each kind of function.
func TestCounterexamples(t *testing.T) {
	for name, text := range proofs(t) {
		c := read(t, text).Certificate
		if x := counterexample(c); x != nil {
			t.Errorf("%s: the claim is false at %v", name, x)
		}
		if p := c.Claim.Property; p != nil {
			for o, value := range p.Circuit.Outputs {
				p.Circuit.Outputs[o] = value.Shift(rat.Int(1000))
			}
			if counterexample(c) == nil {
				t.Errorf("%s: a shifted property went unnoticed", name)
			}
		}
		if n := c.Functions[1].Network; n != nil {
			output := &n.Layers[len(n.Layers)-1][0]
			*output = output.Shift(c.Claim.Bound.Add(c.Claim.Bound).Add(rat.New(1, 1000)))
			if counterexample(c) == nil {
				t.Errorf("%s: a shifted network went unnoticed", name)
			}
		}
	}
}

// FuzzReplay ignores the digest, and requires a true claim of whatever the checker accepts.
func FuzzReplay(f *testing.F) {
	for _, text := range proofs(f) {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		file, err := certificate.Read(text)
		if err != nil {
			return
		}
		ctx, cancel := context.WithTimeout(t.Context(), 2*time.Second) // a short proof can take exponential time
		defer cancel()
		if _, err := check.Replay(ctx, file.Certificate); err != nil {
			return
		}
		if x := counterexample(file.Certificate); x != nil {
			t.Fatalf("the claim is false at %v", x)
		}
	})
}
