package hinge_test

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/hinge-relu/hinge"
	"github.com/hinge-relu/hinge/internal/testfiles"
)

// acasInstance is a network and a property of ACAS Xu, with the verdict that VNN-COMP published.
type acasInstance struct {
	name, network, property string
	verdict                 hinge.Verdict
}

func acasInstances(t testing.TB) (all []acasInstance) {
	folder := testfiles.Path(t, "corpus/acasxu")
	for row := range slices.Chunk(strings.Fields(string(testfiles.Read(t, "corpus/acasxu/verdicts.tsv")))[3:], 3) {
		all = append(all, acasInstance{
			name:    strings.TrimSuffix(row[0], ".onnx") + "/" + strings.TrimSuffix(row[1], ".vnnlib"),
			network: filepath.Join(folder, row[0]), property: filepath.Join(folder, row[1]),
			verdict: hinge.Verdict(row[2]),
		})
	}
	if len(all) != 186 {
		t.Fatalf("%d instances, want 186", len(all))
	}
	return all
}

// prove requires the published verdict, a witness that replays, and a certificate that is valid if one is asked for.
func (a acasInstance) prove(t *testing.T, certify bool) *hinge.Outcome {
	f, property := openFile(t, a.network), hinge.Property{Path: a.property}
	o, err := hinge.Prove(t.Context(), f, property, hinge.ProveOptions{Certify: certify})
	stopOn(t, err)
	if o.Verdict != a.verdict {
		t.Fatalf("%s: %s, want %s", a.name, o.Verdict, a.verdict)
	}
	switch {
	case o.Verdict == hinge.Violated:
		for i, y := range succeeded(f.Eval(o.Witness...)) {
			if y.Cmp(o.Values[i]) != 0 {
				t.Errorf("%s: output %d is %s at the witness, not %s", a.name, i+1, y, o.Values[i])
			}
		}
	case certify:
		path := filepath.Join(t.TempDir(), "proof.json")
		stopOn(t, o.Certificate.Save(t.Context(), path))
		j, err := hinge.CheckProperty(t.Context(), hinge.Source{Path: path}, property, f)
		stopOn(t, err)
		if j.Verdict != hinge.Valid {
			t.Errorf("%s: %s", a.name, j)
		}
	}
	return o
}

func TestProveGivesPublishedVerdicts(t *testing.T) {
	t.Parallel()
	quick := []string{"1_1/prop_1", "2_1/prop_2", "1_7/prop_3", "2_9/prop_3", "1_9/prop_4", "3_3/prop_4", "4_5/prop_10"}
	for _, a := range acasInstances(t) {
		if slices.Contains(quick, a.name) {
			a.prove(t, a.name == "3_3/prop_4")
		}
	}
}

func TestProveIsUnknownOnceCancelled(t *testing.T) {
	a := acasInstances(t)[0]
	f := openFile(t, a.network)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	o, err := hinge.Prove(ctx, f, hinge.Property{Path: a.property}, hinge.ProveOptions{})
	if hinge.KindOf(err) != hinge.Timeout || o == nil || o.Verdict != hinge.Unknown || o.Settled != 0 {
		t.Errorf("%v, with %v", o, err)
	}
}

// Each strip is a group of its own, and the claim fails on several, so the threads race for a witness.
func TestProveGivesTheSameWitnessOnAnyThreads(t *testing.T) {
	t.Parallel()
	var strips []string
	for k := range 12 {
		strips = append(strips, fmt.Sprintf("(u >= %d and u <= %[1]d.5)", k))
	}
	f := verifyOpen(t, "relu(u - 4.75) - abs(v - 1/3)", hinge.ReadOptions{Domain: "0:12"})
	property := hinge.Property{Claim: "y <= 0", Assume: []string{strings.Join(strips, " or ")}}
	var first string
	for threads := 1; threads < 8; threads++ {
		o, err := hinge.Prove(t.Context(), f, property, hinge.ProveOptions{Work: hinge.Work{Threads: threads}})
		stopOn(t, err)
		first = cmp.Or(first, o.String())
		if o.Verdict != hinge.Violated || o.String() != first {
			t.Fatalf("one thread:\n%s\n%d threads:\n%v", first, threads, o)
		}
	}
}
