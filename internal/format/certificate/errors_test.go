package certificate_test

import (
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/hinge-relu/hinge/internal/fault"
	"github.com/hinge-relu/hinge/internal/format/certificate"
)

// minimal is well formed, but its digest is wrong.
const minimal = `{"hinge":"certificate","version":1,"functions":[
{"inputs":["x"],"outputs":["y"],"splines":[{"x":["0"],"y":["0"],"slopes":["0","1"]}]},
{"hinge":"network","version":1,"inputs":["x"],"outputs":["y"],"domain":{"A":[["1"]],"b":["5"]},"layers":[
{"weights":[[0,0,"1"]],"bias":["0"]},{"weights":[[0,0,"1"]],"bias":["0"]}]}],
"claim":{"bound":"0"},
"steps":[{"rule":"knots"}],
"digest":"0000000000000000000000000000000000000000000000000000000000000000"}`

const (
	step       = `{"rule":"knots"}`
	splineBody = `"splines":[{"x":["0"],"y":["0"],"slopes":["0","1"]}]`
)

func withCase(node string) string { return `{"rule":"narrow","tree":[` + node + `]}` }
func withRow(form string) string  { return `{"rule":"narrow","rows":[` + form + `]}` }
func withBranch(branch string) string {
	return `{"rule":"refute","groups":[{"terms":[0],"boxes":[` + branch + `]}]}`
}

func withAtom(atom string) string {
	return `"property":{"circuit":{"inputs":2,"outputs":[]},"terms":[[` + atom + `]]}`
}

func withGate(gate string) string {
	return `"circuit":{"inputs":1,"gates":[` + gate + `],"outputs":[[]]}`
}

// badInputs lists a part of minimal, what replaces it, and part of the message.
var badInputs = [][3]string{
	{minimal, ``, `line 1, column 1: the file is empty`},
	{minimal, `[1]`, `expected a certificate in braces, found [1]`},
	{minimal, `{"layers":[]}`, `this is not a certificate: it lacks "hinge"`},
	{minimal, `{"layers":[],"hinge":"network"}`, `this is not a certificate: its key "hinge" says "network"`},
	{minimal, `{"novel":[{}],"version":2,"hinge":"certificate"}`, `version 2, and this hinge reads up to version 1`},
	{minimal, minimal + `{}`, `not valid JSON`},
	{`"version":1,`, `"version":1 `, `line 1, column 36: not valid JSON`},
	{`"version":1,`, `"version":01,`, `not valid JSON`},
	{`"version":1,`, `"version":+1,`, `not valid JSON`},
	{`"version":1,`, `"version",1,`, `not valid JSON`},
	{`["x"]`, `["x"}`, `not valid JSON`},
	{`["x"]`, `["x",]`, `remove the comma`},
	{minimal, minimal[:200], `was it cut short?`},
	{`"version":1,`, ``, `line 1, column 1: a certificate needs the key "version"`},
	{`"version":1`, `"version":"1"`, `expected a whole number from 1`},
	{`,
"digest":"` + strings.Repeat("0", 64) + `"`, ``, `a certificate needs the key "digest"`},
	{`"00000`, `"0000X`, `line 7, column 10: expected a digest of 64 hexadecimal digits`},
	{`"claim"`, `"note":1,"claim"`, `line 5, column 1: a certificate has no key "note"`},
	{`"claim"`, `"steps":[],"claim"`, `line 6, column 1: the key "steps" appears twice`},
	{`"bound":"0"`, `"bound":"0","\u0062ound":"1"`, `the key "bound" appears twice`},
	{`"bound":"0"`, `"bound":0`, `line 5, column 18: expected an integer or a fraction in quotes`},
	{`"bound":"0"`, `"bound":"1e999999999"`, `expected an integer or a fraction`},
	{`"bound":"0"`, `"bound":"1/-2"`, `expected an integer or a fraction`},
	{`"bound":"0"`, `"bound":"1/0"`, `denominator 0`},
	{`"bound":"0"`, `"bound":"` + strings.Repeat("7", 1_000_001) + `"`, `limit of 1000000 digits`},
	{`"bound":"0"`, `"bound":"0","compiled":null`, `expected true or false, found null`},
	{`"functions":[`, `"functions":[{"inputs":[],"outputs":["y"],` + splineBody + `},`, `needs two functions, not 3`},
	{`["x"]`, "[\"\xff\"]", `line 2, column 13: not valid JSON: invalid UTF-8`},
	{`["x"]`, `"x"`, `expected a list, found "x"`},
	{`,` + splineBody, ``, `a function needs a key that gives its kind`},
	{splineBody, splineBody + `,` + withGate(""), `a function of the kind "splines" has no key "circuit"`},
	{splineBody, splineBody + `,"skip":[]`, `a function of the kind "splines" has no key "skip"`},
	{splineBody, `"hinge":"regions","version":1,"regions":[]`, `the list of regions is empty`},
	{splineBody, `"hinge":"regions","version":1,"regions":[{"A":[],"b":[],"F":[[]],"g":["0"]}]`, `must be 1 x 1`},
	{splineBody, `"grid":{"axes":[["1","1"]],"through":[],"values":[[]]}`, `must ascend, but 1 follows 1`},
	{splineBody, withGate(`["abs",[]]`), `expected an operation`},
	{splineBody, withGate(`["max"]`), `a max cannot have 0 arguments`},
	{splineBody, withGate(`["choice",[],[]]`), `a choice cannot have 2 arguments`},
	{splineBody, withGate(`["call",0]`), `expected a whole number`},
	{`"x":["0"]`, `"x":[]`, `the list of coordinates is empty`},
	{`"x":["0"]`, `"x":["0","1"]`, `has 2 x, 1 y and 2 slopes`},
	{`"network"`, `"regions"`, `must be "network", not "regions"`},
	{`"A":[["1"]]`, `"A":[["1"],[]]`, `this row has length 0, but the first has length 1`},
	{`"b":["5"]`, `"b":[]`, `is 1 x 1 but must be 0 x 1`},
	{`[0,0,"1"]`, `[2000000000,0,"1"]`, `line 4, column 13: there is no unit 2000000000`},
	{`[0,0,"1"]`, `[0,0,"1"],[0,0,"0"]`, `unit 0 already has a weight on input 0`},
	{`[0,0,"1"]`, `[0,0,"1","2"]`, `expected a weight [unit, input, value]`},
	{step, `{}`, `a step needs the key "rule"`},
	{step, `{"rule":"trust"}`, `line 6, column 18: there is no rule "trust"`},
	{step, `{"tree":[],"rule":"knots"}`, `line 6, column 11: a step of the kind "knots" has no key "tree"`},
	{step, `{"rule":"narrow","bounds":[]}`, `a step of the kind "narrow" has no key "bounds"`},
	{step, `{"rule":"knots","side":2}`, `expected a whole number from 0 to 1`},
	{step, `{"rule":"knots","side":1.0}`, `expected a whole number from 0 to 1`},
	{step, `{"rule":"knots","result":{"regions":[]}}`, `a result has no key "regions"`},
	{step, `{"rule":"cases","twins":[[1,2],[1,3]]}`, `gate 1 is listed twice`},
	{step, `{"rule":"hats","lines":[[1,2,3]]}`, `expected a list of two whole numbers`},
	{step, `{"rule":"rewrite","edits":[{"gate":0,"extremum":true,"merges":[1]}]}`, `has no key "merges"`},
	{step, `{"rule":"minima","relations":[{"laws":[1],"weights":[]}]}`, `one weight for each law`},
	{step, `{"rule":"normal","identities":[{"n":99,"linear":[]}]}`, `from 2 to 8`},
	{step, `{"rule":"normal","identities":[{"terms":[["1",128]]}]}`, `from -127 to 127`},
	{step, `{"rule":"normal","identities":[{"terms":[["1"` + strings.Repeat(",1", 29) + `]]}]}`, `limit of 28 pairs`},
	{step, withRow(`[1,"1",0,"1"]`), `must ascend, but 0 follows 1`},
	{step, withRow(`[0,"1",0,"1"]`), `must ascend, but 0 follows 0`},
	{step, withRow(`[0,"0"]`), `variable 0 has the coefficient 0`},
	{step, withRow(`["1",0,"1"]`), `the constant of a form must come last`},
	{step, withRow(`[-1,"1"]`), `expected a whole number from 0`},
	{step, withRow(`[99999999999999999999,"1"]`), `expected a whole number from 0`},
	{step, withCase(`"guess"`), `there is no kind of case "guess"`},
	{step, withCase(`"plane"`), `needs braces and the key "plane"`},
	{step, withCase(`{"case":"gate"}`), `a case needs the key "gate"`},
	{step, withCase(`{"case":"laws","parts":[0]}`), `a case of the kind "laws" has no key "parts"`},
	{step, withCase(`{"case":"empty","lemmas":[[[],["1"]]]}`), `multipliers and weights have no constant`},
	{`"bound":"0"`, withAtom(``), `line 1, column 48: a certificate of a property needs one function, not 2`},
	{`"bound":"0"`, withAtom(`[0,"<"]`), `expected an atom [output, ">="]`},
	{`"bound":"0"`, withAtom(``) + `,"bound":"1"`, `a claim of the kind "property" has no key "bound"`},
	{step, `{"rule":"refute","groups":[{"terms":[],"boxes":[]}]}`, `the list of terms is empty`},
	{step, withBranch(`"input"`), `expected "refuted", a split [input, value] or a branch in braces`},
	{step, withBranch(`[0,"1","2"]`), `expected "refuted", a split`},
	{step, withBranch(`{"branch":"guess"}`), `there is no kind of branch "guess"`},
	{step, withBranch(`{"branch":"input","input":0}`), `a branch needs the key "at"`},
	{step, withBranch(`{"branch":"neuron","gate":0,"at":"1"}`), `a branch of the kind "neuron" has no key "at"`},
	{step, strings.Repeat(`{"rule":"calls","callees":[[`, 400) + strings.Repeat(`]]}`, 400), `limit of 1000 levels`},
}

var hasPlace = regexp.MustCompile(`^line \d+, column \d+: `)

func TestBadInput(t *testing.T) {
	if read(t, minimal).Intact {
		t.Error("a digest of zeros passed")
	}
	for _, c := range badInputs {
		_, err := certificate.Read(strings.Replace(minimal, c[0], c[1], 1))
		if err == nil || fault.KindOf(err) != fault.Input || !hasPlace.MatchString(err.Error()) ||
			!strings.Contains(err.Error(), c[2]) {
			t.Errorf("%.80s gave %v, want a place and %s", c[1], err, c[2])
		}
	}
}

func TestCutsAreBadInput(t *testing.T) {
	text := strings.TrimSpace(written(t, samples()[0]))
	for end := len(text) - 1; end >= 0; end -= 3 { // a stride that falls into every kind of token
		if _, err := certificate.Read(text[:end]); err == nil || !hasPlace.MatchString(err.Error()) {
			t.Fatalf("the first %d bytes gave %v", end, err)
		}
	}
}

func TestHugeCountsCostNothing(t *testing.T) {
	const huge = "2000000000"
	text := strings.NewReplacer(
		splineBody, `"circuit":{"inputs":`+huge+`,"gates":[["call",`+huge+`,`+huge+`]],"outputs":[[`+huge+`,"1"]]}`,
		`[0,0,"1"]`, `[0,`+huge+`,"1"]`,
		step, `{"rule":"normal","plans":[{"gate":`+huge+`,"joins":[[`+huge+`,0]]}]}`,
	).Replace(minimal)
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	read(t, text)
	runtime.ReadMemStats(&after)
	if used := after.TotalAlloc - before.TotalAlloc; used > 1<<20 {
		t.Errorf("%d bytes of text took %d bytes of memory", len(text), used)
	}
}

// FuzzRead requires a place in each error, and that what is read can be written and read again.
func FuzzRead(f *testing.F) {
	f.Add(minimal)
	for _, c := range samples() {
		f.Add(written(f, c))
	}
	f.Fuzz(func(t *testing.T, text string) {
		file, err := certificate.Read(text)
		if err != nil {
			if fault.KindOf(err) != fault.Input || !hasPlace.MatchString(err.Error()) {
				t.Fatalf("the error is %v", err)
			}
			return
		}
		tidy := written(t, file.Certificate)
		again := read(t, tidy)
		if !again.Intact || written(t, again.Certificate) != tidy || !again.Claim.Bound.Equal(file.Claim.Bound) {
			t.Fatalf("it does not read back from\n%s", tidy)
		}
	})
}
