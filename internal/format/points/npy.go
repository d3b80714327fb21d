package points

import (
	"bufio"
	"encoding/binary"
	"errors"
	"io"
	"math"

	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/fault"
)

type npyReader struct {
	npyHeader
	file         io.ReaderAt
	inputs       int
	points, done int64
	raw          []byte
	words        []uint64 // a block of points, the bits of one item in each
	unread       []uint64 // the end of words
}

// NewNPYReader reads an array of floats or integers, in either byte order and
// either layout, whose shape is (n, inputs), or (n,) for one input.
func NewNPYReader(r io.ReaderAt, size int64, inputs int) (Reader, error) {
	if inputs < 1 {
		return nil, noInputs()
	}
	h, err := readNPYHeader(r, size)
	if err != nil {
		return nil, err
	}
	if (len(h.shape) != 1 || inputs != 1) && (len(h.shape) != 2 || h.shape[1] != int64(inputs)) {
		return nil, fault.Inputf("the array has shape %s, but the function needs (n, %d), one point in each row; "+
			"reshape or transpose it", h.shapeText(), inputs)
	}
	if err := h.checkSize(size, int64(inputs)); err != nil {
		return nil, err
	}
	// In Fortran order a block costs one read per input, so it should not be too few points.
	items := int(min(h.shape[0], int64(max(bufferBytes/8/inputs, 64)))) * inputs
	return &npyReader{
		npyHeader: h, file: r, inputs: inputs, points: h.shape[0],
		raw: make([]byte, items*h.itemBytes), words: make([]uint64, items),
	}, nil
}

// fill reads the next block of points if none is left.
func (r *npyReader) fill() error {
	if len(r.unread) > 0 {
		return nil
	}
	points := int(min(int64(len(r.words)/r.inputs), r.points-r.done))
	if points == 0 {
		return io.EOF
	}
	runs, items, first := 1, points*r.inputs, r.done*int64(r.inputs)
	if r.fortran {
		runs, items, first = r.inputs, points, r.done
	}
	raw := r.raw[:items*r.itemBytes]
	for run := range runs {
		if n, err := r.file.ReadAt(raw, r.start+(first+int64(run)*r.points)*int64(r.itemBytes)); n < len(raw) {
			if errors.Is(err, io.EOF) {
				return notNPY("it is cut short")
			}
			return err
		}
		for i := range items {
			r.words[i*runs+run] = r.word(raw[i*r.itemBytes:][:r.itemBytes])
		}
	}
	r.unread = r.words[:points*r.inputs]
	return nil
}

// notFinite reports the i-th unread item.
func (r *npyReader) notFinite(i int) error {
	return notFinite(r.done+int64(i/r.inputs), i%r.inputs, r.float(r.unread[i]))
}

func (r *npyReader) Exact(x []rat.Rat) error {
	if err := r.fill(); err != nil {
		return err
	}
	for i, w := range r.unread[:r.inputs] {
		var finite bool
		if x[i], finite = r.exact(w); !finite {
			return r.notFinite(i)
		}
	}
	r.unread, r.done = r.unread[r.inputs:], r.done+1
	return nil
}

func (r *npyReader) Float(batch []float64) (points int, err error) {
	if len(batch) < r.inputs {
		return 0, io.ErrShortBuffer
	}
	for len(batch) >= r.inputs {
		if err := r.fill(); errors.Is(err, io.EOF) && points > 0 {
			break
		} else if err != nil {
			return points, err
		}
		n := min(len(batch), len(r.unread)) / r.inputs
		for i, w := range r.unread[:n*r.inputs] {
			if batch[i] = r.float(w); !rat.Finite(batch[i]) {
				return points, r.notFinite(i)
			}
		}
		batch, r.unread = batch[n*r.inputs:], r.unread[n*r.inputs:]
		points, r.done = points+n, r.done+int64(n)
	}
	return points, nil
}

func (r *npyReader) Notes() []string { return nil }

type npyWriter struct {
	file           io.WriteSeeker
	out            *bufio.Writer
	outputs, items int
}

// NewNPYWriter writes an array of float64 with shape (n, outputs), rounding
// exact numbers to nearest. Close goes back to write n into the header.
func NewNPYWriter(w io.WriteSeeker, outputs int) Writer {
	n := &npyWriter{file: w, out: bufio.NewWriterSize(w, bufferBytes), outputs: outputs}
	_, _ = n.out.Write(float64Header(0, outputs)) // bufio repeats an error on every later call
	return n
}

func (w *npyWriter) Exact(y []rat.Rat) error {
	for _, v := range y {
		if err := w.Float([]float64{v.Float64()}); err != nil {
			return err
		}
	}
	return nil
}

func (w *npyWriter) Float(batch []float64) error {
	for len(batch) > 0 {
		raw := w.out.AvailableBuffer()
		n := min(len(batch), max(cap(raw)/8, 1))
		for i, f := range batch[:n] {
			if !rat.Finite(f) {
				return overflow((w.items+i)/w.outputs+1, "write .csv, without --float")
			}
			raw = binary.LittleEndian.AppendUint64(raw, math.Float64bits(f))
		}
		if _, err := w.out.Write(raw); err != nil {
			return err
		}
		batch, w.items = batch[n:], w.items+n
	}
	return nil
}

func (w *npyWriter) Close() error {
	if err := w.out.Flush(); err != nil {
		return err
	}
	header, dataBytes := float64Header(w.items/w.outputs, w.outputs), 8*int64(w.items)
	if _, err := w.file.Seek(-dataBytes-int64(len(header)), io.SeekCurrent); err != nil {
		return err
	}
	if _, err := w.file.Write(header); err != nil {
		return err
	}
	_, err := w.file.Seek(dataBytes, io.SeekCurrent)
	return err
}
