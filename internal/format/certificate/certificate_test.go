package certificate_test

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"reflect"
	"strings"
	"testing"

	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/exact/literal"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/exact/ratops"
	"github.com/hinge-relu/hinge/internal/fault"
	"github.com/hinge-relu/hinge/internal/format/certificate"
	"github.com/hinge-relu/hinge/internal/format/exactjson"
	"github.com/hinge-relu/hinge/internal/function/spline"
	"github.com/hinge-relu/hinge/internal/function/splineops"
	"github.com/hinge-relu/hinge/internal/proof"
)

func TestRoundTrip(t *testing.T) {
	for i, c := range samples() {
		text := written(t, c)
		file := read(t, text)
		if !file.Intact || !reflect.DeepEqual(file.Certificate, c) {
			t.Errorf("sample %d came back as\n%+v\nfrom\n%s", i, file, text)
		}
		if written(t, file.Certificate) != text {
			t.Errorf("sample %d was written in two ways", i)
		}
	}
}

func TestLongNumbers(t *testing.T) {
	c := sample(sampleGrid, sampleNetwork)
	aroundOneWord := numbers("999999999999999999 -9999999999999999999 -1/18446744073709551617 9223372036854775808/3")
	for _, c.Claim.Bound = range append(aroundOneWord,
		ratops.Pow(rat.Int(10), 20_000).Div(ratops.Pow(rat.Int(3), 9000))) {
		if got := read(t, written(t, c)).Claim.Bound; !got.Equal(c.Claim.Bound) {
			t.Errorf("%s came back as %s", literal.Brief(c.Claim.Bound), literal.Brief(got))
		}
	}
	c.Claim.Bound = rat.Pow2(3_400_000)
	if err := certificate.Write(io.Discard, c); err == nil || fault.KindOf(err) != fault.TooLarge {
		t.Errorf("a number that could not be read back gave %v", err)
	}
}

// object returns the JSON of a certificate as plain values.
func object(t testing.TB, text string) (top map[string]any) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &top); err != nil {
		t.Fatal(err)
	}
	return top
}

// compact returns JSON with sorted keys and no white space.
func compact(t testing.TB, value any) string {
	t.Helper()
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		t.Fatal(err)
	}
	return strings.TrimSpace(text.String())
}

// sealed returns a certificate with the digest that the manual defines, computed by the standard library.
func sealed(t testing.TB, top map[string]any) string {
	t.Helper()
	stated := top["digest"]
	delete(top, "digest")
	top["digest"] = fmt.Sprintf("%x", sha256.Sum256([]byte(compact(t, top))))
	text := compact(t, top)
	top["digest"] = stated
	return text
}

func TestDigestIgnoresLayout(t *testing.T) {
	for _, c := range samples() {
		text := written(t, c)
		var indented bytes.Buffer
		if err := json.Indent(&indented, []byte(text), " ", "\t"); err != nil {
			t.Fatal(err)
		}
		for name, variant := range map[string]string{
			"sorted":   compact(t, object(t, text)),
			"resealed": sealed(t, object(t, text)),
			"indented": strings.ReplaceAll(indented.String(), "\n", "\r\n"),
			"escaped":  strings.NewReplacer(`"rule"`, `"\u0072ule"`, `/`, `\/`, "µ", `\u00b5`).Replace(text),
		} {
			if file := read(t, variant); !file.Intact || !reflect.DeepEqual(file.Certificate, c) {
				t.Errorf("%s: intact is %v, or the certificate changed", name, file.Intact)
			}
		}
	}
}

func TestDigestNoticesHarmlessChanges(t *testing.T) {
	text := written(t, samples()[0])
	for _, change := range [][2]string{
		{`"bound": "1/1000"`, `"bound": "1/999"`},
		{`"bound": "1/1000"`, `"bound": "2/2000"`},
		{`"x"`, `"z"`},
		{`name"`, `name "`},
		{`"rule":"hats"`, `"rule":"hats","side":0`},
		{`"layers"`, `"compiled_with": "", "layers"`},
	} {
		if read(t, strings.Replace(text, change[0], change[1], 1)).Intact {
			t.Errorf("%s in place of %s went unnoticed", change[1], change[0])
		}
	}
}

func TestFunctionsAreFilesOfTheirOwn(t *testing.T) {
	c := sample(sampleRegions, sampleNetwork)
	var top struct{ Functions [2]json.RawMessage }
	if err := json.Unmarshal([]byte(written(t, c)), &top); err != nil {
		t.Fatal(err)
	}
	var documents [2]*exactjson.Document
	for i, text := range top.Functions {
		var err error
		if documents[i], err = exactjson.Read(string(text)); err != nil {
			t.Fatal(err)
		}
	}
	for i, want := range c.Functions[0].Regions {
		got := documents[0].Regions.Regions[i]
		if !linear.EqualAll(got.Shape.Rows, want.Rows) || !linear.EqualAll(got.Laws, want.Laws) {
			t.Errorf("region %d is %v", i, got)
		}
	}
	n, want := documents[1].Network, c.Functions[1]
	got := proof.Body{Network: &proof.Network{Layers: [][]linear.Form{n.Layers[0], n.Layers[1]}, Skip: n.Skip}}
	sameDomain := linear.EqualAll(n.Domain.Rows, want.Domain)
	if !got.Equal(&want.Body) || !sameDomain || !reflect.DeepEqual(n.Inputs, want.Inputs) {
		t.Errorf("the network is %+v", n)
	}
}

func TestSplinesKeepOnlyRealKnots(t *testing.T) {
	text := strings.Replace(minimal, `"x":["0"],"y":["0"]`, `"x":["-1","0","2"],"y":["0","0","2"]`, 1)
	relu := splineops.FromPoints(numbers("-1 0 1"), numbers("0 0 1"))
	if got := read(t, text).Functions[0].Splines[0]; !got.Equal(relu) {
		t.Errorf("the spline is %+v", got)
	}
}

func TestEmptyInputsReplaceNothing(t *testing.T) {
	text := strings.Replace(minimal, step, `{"rule":"rewrite","inputs":[]}`, 1)
	if rule := read(t, text).Steps[0].Rule; !reflect.DeepEqual(rule, proof.Rewrite{}) {
		t.Errorf("the rule is %#v", rule)
	}
}

type fullDisk struct{}

func (fullDisk) Write([]byte) (int, error) { return 0, io.ErrShortWrite }

func TestWriteReportsFailures(t *testing.T) {
	if err := certificate.Write(fullDisk{}, samples()[0]); !errors.Is(err, io.ErrShortWrite) {
		t.Errorf("a failed write gave %v", err)
	}
	biased := &proof.Network{Layers: [][]linear.Form{forms("0")}, Skip: forms("1 1")}
	for name, step := range map[string]proof.Step{
		"regions as a result": {Rule: proof.Same{}, Result: &sampleRegions},
		"a bias in a skip":    {Rule: proof.Same{}, Result: &proof.Body{Network: biased}},
		"an unknown branch":   {Rule: proof.Refute{Groups: []proof.Group{{Tree: []proof.Branch{{Kind: "guess"}}}}}},
		"an unknown case":     {Rule: proof.Narrow{Tree: []proof.Case{{Kind: "guess"}}}},
	} {
		c := samples()[0]
		c.Steps = []proof.Step{step}
		var text strings.Builder
		if err := certificate.Write(&text, c); fault.KindOf(err) != fault.Internal || text.Len() > 0 {
			t.Errorf("%s gave %v, and %d bytes", name, err, text.Len())
		}
	}
}

// largeSamples has the three things that make a certificate long.
func largeSamples() map[string]proof.Certificate {
	const size, neurons = 1_000_000, 170_000
	x, y := make([]rat.Rat, size), make([]rat.Rat, size)
	tree := make([]proof.Case, size)
	for i := range size {
		x[i], y[i] = rat.New(int64(i), 100), rat.New(int64(i*i%9973), 1000)
		tree[i] = proof.Case{Kind: proof.ByLaws}
		if i%2 == 0 {
			tree[i] = proof.Case{Kind: proof.OnGate, Side: 1, Index: i % 300, Parts: []int{0, 1}}
		}
	}
	hidden := make([]linear.Form, neurons)
	for i := range hidden {
		hidden[i] = linear.FromDense(y[i:i+2], x[i])
	}
	wide := &proof.Network{Layers: [][]linear.Form{hidden, {linear.FromDense(y[:neurons], rat.One)}}}
	cases := sample(sampleNetwork, sampleNetwork)
	cases.Steps = []proof.Step{{Rule: proof.Narrow{Tree: tree}}}
	return map[string]proof.Certificate{
		"knots":   sample(proof.Body{Splines: []*spline.Spline{splineops.FromPoints(x, y)}}, sampleNetwork),
		"neurons": sample(sampleGrid, proof.Body{Network: wide}),
		"cases":   cases,
	}
}

func BenchmarkCodec(b *testing.B) {
	for name, c := range largeSamples() {
		text := written(b, c)
		b.Run("write "+name, func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				written(b, c)
			}
		})
		b.Run("read "+name, func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				read(b, text)
			}
		})
	}
}
