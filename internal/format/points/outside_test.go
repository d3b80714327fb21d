//go:build outside

package points

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

func python(t *testing.T, script, argument string) {
	t.Helper()
	if out, err := exec.CommandContext(t.Context(), "python", "-c", "import sys, numpy as np\n"+script, argument).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
}

func TestNumpyLoadsOurs(t *testing.T) {
	python(t, `
y, i = np.load(sys.argv[1]), np.arange(10000)
assert y.dtype == np.float64 and np.array_equal(y, np.stack([i, -i], axis=1)), y`, writeNPY(t, 10000))
}

func TestWeLoadNumpys(t *testing.T) {
	dir := t.TempDir()
	python(t, `
x = np.array([[1, 2], [3, 100], [0, 7]])
np.savetxt(sys.argv[1] + "/spaces.csv", x, header="a b")
np.savetxt(sys.argv[1] + "/commas.csv", x[:, ::-1], delimiter=",", header="b,a")
for dtype in "f2 f4 f8 i1 i2 i4 i8 u1 u2 u4 u8".split():
    for end, name in ("<", "little"), (">", "big"):
        for order in "CF":
            for version in 1, 2, 3:
                with open(f"{sys.argv[1]}/{dtype}{name}{order}{version}.npy", "wb") as f:
                    np.lib.format.write_array(f, x.astype(end + dtype, order=order), (version, 0))`, dir)
	files, err := os.ReadDir(dir)
	if err != nil || len(files) != 134 {
		t.Fatalf("%d files, %v", len(files), err)
	}
	for _, file := range files {
		data, err := os.ReadFile(filepath.Join(dir, file.Name()))
		if err != nil {
			t.Fatal(err)
		}
		var got string
		if filepath.Ext(file.Name()) == ".csv" {
			got, err = readCSV(t, string(data), "a b")
		} else {
			got, err = readNPY(t, data, 2)
		}
		check(t, file.Name(), got, err, "(1, 2)(3, 100)(0, 7)")
	}
}
