package table

import (
	"slices"
	"sort"

	"github.com/hinge-relu/hinge/internal/exact/rat"
	"github.com/hinge-relu/hinge/internal/fault"
)

// samples are the points of a table, stored by column.
type samples struct {
	inputs  int
	columns [][]rat.Rat // the inputs, then the outputs
	lines   []uint32
}

func newSamples(inputs, outputs, rows int) *samples {
	s := &samples{inputs: inputs, columns: make([][]rat.Rat, inputs+outputs)}
	// The rows are only counted so far, and may not have all these columns.
	room := min(rows, 3*fault.MaxRows/len(s.columns))
	// One block takes less address space than several, each of which the runtime would round up.
	block := make([]rat.Rat, room*len(s.columns))
	for i := range s.columns {
		s.columns[i] = block[i*room : i*room : (i+1)*room]
	}
	s.lines = make([]uint32, 0, rows)
	return s
}

// compare orders points by their inputs, the first input first.
func (s *samples) compare(i, j int) int {
	for _, x := range s.columns[:s.inputs] {
		if c := x[i].Cmp(x[j]); c != 0 {
			return c
		}
	}
	return 0
}

// sort orders the points, and keeps those with equal inputs in the order of the file.
func (s *samples) sort() {
	n, ascending, descending := len(s.lines), true, true
	for i := 1; i < n && (ascending || descending); i++ {
		c := s.compare(i-1, i)
		ascending, descending = ascending && c <= 0, descending && c > 0
	}
	if ascending {
		return
	}
	if descending {
		for _, column := range s.columns {
			slices.Reverse(column)
		}
		slices.Reverse(s.lines)
		return
	}
	sort.Sort(s) // in place, since the columns may take most of the memory
}

func (s *samples) Len() int { return len(s.lines) }

func (s *samples) Less(i, j int) bool {
	if c := s.compare(i, j); c != 0 {
		return c < 0
	}
	return s.lines[i] < s.lines[j]
}

func (s *samples) Swap(i, j int) {
	for _, column := range s.columns {
		column[i], column[j] = column[j], column[i]
	}
	s.lines[i], s.lines[j] = s.lines[j], s.lines[i]
}

func (s *samples) build(t *Table, d *duplicates, slopes bool) error {
	s.sort()
	s.merge(d, t)
	if err := d.refusal(); err != nil {
		return err
	}
	t.Points = len(s.lines)
	if s.inputs > 1 {
		return t.buildGrid(s)
	}
	return t.buildSplines(s, slopes)
}

// merge leaves one of each run of sorted points with equal inputs.
func (s *samples) merge(d *duplicates, t *Table) {
	kept := 0
	x, outputs := make([]rat.Rat, s.inputs), make([][]rat.Rat, len(t.Outputs))
	for from, to := 0, 0; from < len(s.lines); from, kept = to, kept+1 {
		for to = from + 1; to < len(s.lines) && s.sameInputs(from, to); {
			to++
		}
		if to-from > 1 {
			for i := range x {
				x[i] = s.columns[i][from]
			}
			for o := range outputs {
				outputs[o] = s.columns[s.inputs+o][from:to]
			}
			d.merge(t, x, outputs, func(i int) int { return int(s.lines[from+i]) })
		}
		if kept < from {
			for _, column := range s.columns {
				column[kept] = column[from]
			}
		}
	}
	for c := range s.columns {
		s.columns[c] = s.columns[c][:kept]
	}
	s.lines = s.lines[:kept]
}

func (s *samples) sameInputs(i, j int) bool {
	for _, x := range s.columns[:s.inputs] {
		if !x[i].Equal(x[j]) {
			return false
		}
	}
	return true
}
