package table

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"
)

// BenchmarkRead reads two columns into a spline in which nearly every row is a knot.
func BenchmarkRead(b *testing.B) {
	for _, c := range []struct {
		name, format string
		rows         int
	}{
		{"short", "%.3f,%.7g\n", 100_000},
		{"short", "%.3f,%.7g\n", 1_000_000},
		{"shuffled", "%.3f,%.7g\n", 1_000_000},
		{"commas", "%.3f;%.7g\n", 1_000_000},
		{"17digits", "%.17g,%.17g\n", 1_000_000},
	} {
		b.Run(fmt.Sprintf("%s/%d", c.name, c.rows), func(b *testing.B) {
			random := rand.New(rand.NewPCG(1, 2))
			lines := make([]string, c.rows)
			for i := range lines {
				x := (float64(i) + random.Float64()/2) / 100
				lines[i] = fmt.Sprintf(c.format, x, 100*math.Sin(x)+random.Float64())
			}
			if c.name == "shuffled" {
				random.Shuffle(len(lines), func(i, j int) { lines[i], lines[j] = lines[j], lines[i] })
			}
			text := strings.Join(lines, "")
			if c.name == "commas" {
				text = strings.ReplaceAll(text, ".", ",")
			}
			b.SetBytes(int64(len(text)))
			b.ReportAllocs()
			for b.Loop() {
				if table, err := Read(text, Options{}); err != nil || table.Points != c.rows {
					b.Fatal(err)
				}
			}
		})
	}
}
