// Package points streams lists of points from and to CSV and NumPy's .npy.
//
// A Reader or Writer handles either one exact point or a batch of floats at a
// time, and its memory does not grow with the file. A batch holds whole points,
// one after the other.
package points

import (
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/fault"
)

// Reader reads points in the order of the file.
type Reader interface {
	// Exact reads the next point into x. It returns io.EOF at the end.
	Exact(x []rat.Rat) error
	// Float reads as many points as fit in batch, which has room for at least
	// one, each number rounded to nearest. It returns 0 and io.EOF at the end.
	Float(batch []float64) (points int, err error)
	// Notes says what was assumed or skipped so far.
	Notes() []string
}

// Writer writes points in order.
type Writer interface {
	// Exact writes one point.
	Exact(y []rat.Rat) error
	// Float writes the points of a batch. A number that is not finite is an error.
	Float(batch []float64) error
	// Close completes the file, and leaves the underlying writer open.
	Close() error
}

func overflow(point int, remedy string) error {
	return fault.Inputf("the value at point %d is too large for float64; %s", point, remedy)
}

func noInputs() error {
	return fault.Inputf("the function has no inputs, so there are no points to read; leave out --points")
}

const bufferBytes = 64 << 10
