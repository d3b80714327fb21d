//go:build outside

package certificate_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/hinge-relu/hinge/internal/format/certificate"
)

// secondOpinions returns the verdict of the checker in Python, which follows the manual, on each certificate.
func secondOpinions(t *testing.T, texts ...string) []string {
	t.Helper()
	dir := t.TempDir()
	arguments := []string{"-B", filepath.Join("testdata", "checker", "check.py")}
	for i, text := range texts {
		path := filepath.Join(dir, fmt.Sprint(i))
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		arguments = append(arguments, path)
	}
	out, err := exec.CommandContext(t.Context(), "python", arguments...).CombinedOutput()
	verdicts := strings.Split(strings.TrimSpace(string(out)), "\n")
	if err != nil || len(verdicts) != len(texts) {
		t.Fatalf("%v\n%s", err, out)
	}
	return verdicts
}

// spread returns at most n texts, from all over the list.
func spread(texts []string, n int) (some []string) {
	for i := range min(n, len(texts)) {
		some = append(some, texts[i*len(texts)/min(n, len(texts))])
	}
	return some
}

// falsified returns the alterations of a certificate's second function, or else of its
// property, that make its claim false. Their digests are mended.
func falsified(t *testing.T, text string) (texts []string) {
	top := object(t, text)
	functions := top["functions"].([]any)
	claim := top["claim"].(map[string]any)
	part, put := claim["property"], func(other any) { claim["property"] = other }
	if part == nil {
		part, put = functions[1], func(other any) { functions[1] = other }
	}
	for other := range alterations(part) {
		put(other)
		altered := sealed(t, top)
		if file, err := certificate.Read(altered); err == nil && isFalse(file) {
			texts = append(texts, altered)
		}
	}
	return texts
}

func isFalse(file certificate.File) bool {
	defer func() { _ = recover() }() // a function that is not well formed has no value, so nothing is known
	return counterexample(file.Certificate) != nil
}

// TestSecondChecker requires the other checker to accept what hinge writes and accepts, and to refuse false claims.
func TestSecondChecker(t *testing.T) {
	const (
		each    = 3    // alterations of either kind for Python, which is slow
		maxSize = 3300 // bytes; the time for all alterations grows with the square
	)
	for name, text := range proofs(t) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			valid := []string{text}
			var invalid []string
			if len(text) <= maxSize {
				valid = append(valid, spread(tryAlterations(t, text), each)...)
				invalid = spread(falsified(t, text), each)
			}
			all := slices.Concat(valid, invalid)
			for i, verdict := range secondOpinions(t, all...) {
				if (verdict == "valid") != (i < len(valid)) {
					t.Errorf("the verdict is %q for\n%s", verdict, all[i])
				}
			}
		})
	}
}

// Few points show that these claims are false, so the test above would not find them.
func TestSecondCheckerRefusesSpikesPolesAndSides(t *testing.T) {
	const square = `["2"]]], "outputs": [[1, "1"]]`
	valid := manualExample(t, 3)
	for _, change := range [][2]string{
		{square, `["2"]], ["power", [0, "1000000", "-700000"], ["2"]], ["exp", [2, "-1"]]], "outputs": [[1, "1", 3, "1"]]`},
		{square, `["2"]], ["power", [0, "1", "-7/10"], ["-1"]]], "outputs": [[1, "1", 2, "1/1000000000000"]]`},
		{square, `["2"]], ["log", [0, "1"]], ["max", [1, "1"], [2, "1"]]], "outputs": [[3, "1"]]`},
		{`"above"`, `"below"`},
	} {
		text := sealed(t, object(t, strings.Replace(valid, change[0], change[1], 1)))
		if verdict := secondOpinions(t, text)[0]; !strings.Contains(verdict, "may be") || isValid(t, text) {
			t.Errorf("the verdict is %q for\n%s", verdict, text)
		}
	}
}
