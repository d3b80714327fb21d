// Package testfiles locates the public test files, which are kept beside the
// repository because they are not ours to redistribute.
package testfiles

import (
	"os"
	"path/filepath"
	"runtime"
	"testing"
)

// Root returns the root of the repository.
func Root() string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(file), "..", "..")
}

// Path returns the path of a file or folder such as "corpus/tables/pump_p2.csv".
// Without it the test is skipped, or fails if CI=true.
func Path(t testing.TB, name string) string {
	t.Helper()
	path := filepath.Join(Root(), "..", "shared", filepath.FromSlash(name))
	if _, err := os.Stat(path); err != nil {
		if os.Getenv("CI") == "true" {
			t.Fatalf("public test file missing: %v", err)
		}
		t.Skipf("public test file missing: %v", err)
	}
	return path
}

// Read returns the contents of the file that Path locates.
func Read(t testing.TB, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(Path(t, name))
	if err != nil {
		t.Fatal(err)
	}
	return data
}
