package points

import (
	"bufio"
	"errors"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/hinge-relu/hinge/internal/exact/literal"
	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/fault"
	"github.com/hinge-relu/hinge/internal/format/table/records"
)

type csvReader struct {
	rows    *records.Reader
	columns []int // per input
	notes   []string
}

// NewCSVReader reads UTF-8 text with one point in each row, in any dialect that
// a table may have. Columns match the inputs by name if a header has all their
// names, and otherwise by position. An empty delimiter or decimal is detected.
func NewCSVReader(r io.Reader, inputs []string, delimiter, decimal string) (Reader, error) {
	if len(inputs) == 0 {
		return nil, noInputs()
	}
	rows, err := records.Stream(r, records.Options{Delimiter: delimiter, Decimal: decimal, Names: inputs, Points: true})
	if err != nil {
		return nil, err
	}
	c := &csvReader{rows: rows}
	if c.columns, err = matchNames(rows, inputs); err != nil {
		return nil, err
	}
	byName := c.columns != nil
	if !byName {
		if c.columns = rows.Columns; len(c.columns) != len(inputs) {
			remedy := "give one column for each, or a header with their names"
			if len(inputs) == 1 && len(c.columns) == 2 && decimal == "" {
				remedy += ", or --decimal , for decimal commas"
			}
			return nil, fault.Inputf("the columns are %s, but the function's inputs are %.20q; %s", rows.List(), inputs[:min(len(inputs), 30)], remedy)
		}
		if rows.Header != nil {
			c.notes = []string{"matched the columns to the inputs by position: " + rows.List()}
		}
	}
	rows.Use(c.columns, byName)
	return c, nil
}

// matchNames returns the column of each input, or nil unless all have one.
// Case matters only if the names match with it.
func matchNames(rows *records.Reader, inputs []string) ([]int, error) {
	for _, fold := range []func(string) string{strings.Clone, strings.ToLower} {
		byName := map[string][]int{}
		for c, name := range rows.Header {
			byName[fold(name)] = append(byName[fold(name)], c)
		}
		var columns []int
		var twice string
		for _, name := range inputs {
			if found := byName[fold(records.CleanName(name))]; len(found) > 0 && !slices.Contains(columns, found[0]) {
				if columns = append(columns, found[0]); len(found) > 1 {
					twice = name
				}
			}
		}
		switch {
		case len(columns) < len(inputs):
		case twice != "":
			return nil, fault.Inputf("several columns are named %s; rename one: the columns are %s", records.Quote(twice), rows.List())
		default:
			return columns, nil
		}
	}
	return nil, nil
}

func (c *csvReader) Exact(x []rat.Rat) error {
	err := c.rows.Next()
	for i := 0; i < len(c.columns) && err == nil; i++ {
		x[i], err = c.rows.Number(c.columns[i])
	}
	return err
}

func (c *csvReader) Float(batch []float64) (points int, err error) {
	if len(batch) < len(c.columns) {
		return 0, io.ErrShortBuffer
	}
	for ; len(batch) >= len(c.columns); points, batch = points+1, batch[len(c.columns):] {
		err = c.rows.Next()
		for i := 0; i < len(c.columns) && err == nil; i++ {
			batch[i], err = c.rows.Float(c.columns[i])
		}
		if errors.Is(err, io.EOF) && points > 0 {
			return points, nil
		} else if err != nil {
			return points, err
		}
	}
	return points, nil
}

func (c *csvReader) Notes() []string { return append(c.rows.Notes(), c.notes...) }

type csvWriter struct {
	out             *bufio.Writer
	outputs, points int
}

// NewCSVWriter writes a header, which stays inert text in a spreadsheet, then a
// row for each point: exact numbers exactly, floats in the fewest digits that read back.
func NewCSVWriter(w io.Writer, outputs []string) Writer {
	c := &csvWriter{out: bufio.NewWriterSize(w, bufferBytes), outputs: len(outputs)}
	_, _ = c.out.WriteString(records.HeaderLine(outputs)) // bufio repeats an error on every later call
	return c
}

func (c *csvWriter) Exact(y []rat.Rat) error {
	line := c.out.AvailableBuffer()
	for _, v := range y {
		line = append(append(line, literal.Exact(v)...), ',')
	}
	return c.endLine(line)
}

func (c *csvWriter) Float(batch []float64) error {
	for point := range slices.Chunk(batch, c.outputs) {
		line := c.out.AvailableBuffer()
		for _, f := range point {
			if !rat.Finite(f) {
				return overflow(c.points+1, "leave out --float")
			}
			format := byte('f')
			if size := math.Abs(f); size == 0 {
				f = 0 // not -0
			} else if size < 1e-5 || size >= 1e16 {
				format = 'e'
			}
			line = append(strconv.AppendFloat(line, f, format, -1, 64), ',')
		}
		if err := c.endLine(line); err != nil {
			return err
		}
	}
	return nil
}

// endLine writes cells that each end in a comma.
func (c *csvWriter) endLine(line []byte) error {
	c.points++
	line[len(line)-1] = '\n'
	_, err := c.out.Write(line)
	return err
}

func (c *csvWriter) Close() error { return c.out.Flush() }
