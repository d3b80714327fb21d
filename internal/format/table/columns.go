package table

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/hinge-relu/hinge/internal/fault"
	"github.com/hinge-relu/hinge/internal/format/table/records"
)

// NoColumnError says that --x or --y names a column that the table lacks.
type NoColumnError struct{ error }

func (e NoColumnError) Unwrap() error { return e.error }

// chooseColumns resolves --x and --y, and fills in what they leave no doubt about.
func chooseColumns(r *records.Reader, o Options) (x, y []int, err error) {
	var taken []int
	for i, want := range slices.Concat(o.X, o.Y) {
		flag := "--x"
		if i >= len(o.X) {
			flag = "--y"
		}
		c, err := findColumn(r, o, flag, want)
		if err != nil {
			return nil, nil, err
		}
		if slices.Contains(taken, c) {
			return nil, nil, fault.Inputf("%s %s: column %d is chosen twice; the columns are %s", flag, records.Quote(want), c+1, r.List())
		}
		taken = append(taken, c)
	}
	x, y = taken[:len(o.X)], taken[len(o.X):]
	free := slices.DeleteFunc(slices.Clone(r.Columns), func(c int) bool { return slices.Contains(taken, c) })
	if o.Scattered && len(x) == 0 {
		if len(r.Columns) != 3 || len(y) > 1 || r.Header != nil && r.Name(r.Columns[0]) == "" {
			return nil, nil, fault.Inputf("--scattered needs 2 or 3 inputs and an output; "+
				"choose each input with --x and the output with --y; the columns are %s", r.List())
		}
		x, free = free[:2], free[2:]
	}
	if len(x) == 0 {
		// An unnamed first column under a header is usually the row number.
		first := r.Columns[0]
		if len(free) == 0 || len(y) > 0 && len(free) > 1 && (free[0] != first || r.Header != nil && r.Name(first) == "") {
			return nil, nil, fault.Inputf("choose the input with --x; the columns are %s", r.List())
		}
		x, free = free[:1], free[1:]
	}
	if len(y) == 0 {
		if len(r.Columns) != 2 && !o.Scattered || len(free) != 1 {
			remedy := "choose the output with --y"
			if len(o.X) == 0 {
				remedy += " and the inputs with --x, or give --grid for a matrix"
			}
			return nil, nil, fault.Inputf("the table has %d columns: %s; %s", len(r.Columns), r.List(), remedy)
		}
		y = free
	}
	return x, y, nil
}

func isPosition(want string) bool {
	_, err := strconv.Atoi(strings.TrimSpace(want))
	return err == nil
}

// findColumn takes a position, an exact name, or a name in another case.
func findColumn(r *records.Reader, o Options, flag, want string) (int, error) {
	name := records.CleanName(want)
	var found []int
	position, err := strconv.Atoi(name)
	if err == nil && slices.Contains(r.Columns, position-1) {
		return position - 1, nil
	}
	for _, same := range []func(a, b string) bool{func(a, b string) bool { return a == b }, strings.EqualFold} {
		for _, c := range r.Columns {
			if name != "" && same(r.Name(c), name) {
				found = append(found, c)
			}
		}
		if len(found) > 0 {
			break
		}
	}
	switch {
	case len(found) == 1:
		return found[0], nil
	case len(found) > 1:
		return 0, fault.Inputf("%s %s: several columns have that name, so give a position; the columns are %s", flag, records.Quote(want), r.List())
	case r.Header == nil && len(r.Columns) == 2 && (name == "x" || name == "y"):
		return r.Columns[name[0]-'x'], nil
	}
	cause, shown := "", records.Quote(want)
	switch {
	case isPosition(want):
		cause = "no column has that position"
		shown = name
	case r.Header != nil:
		cause = "no column has that name"
	case o.HeaderRow > 0 || o.numbered:
		cause = "the columns have no names, so give a position"
	default:
		cause = "no header was found, so give a position or --header-row"
	}
	return 0, NoColumnError{fault.Inputf("%s %s: %s; the columns are %s", flag, shown, cause, r.List())}
}

// positionNotes points out each number in --x or --y that was taken as a position, but also names another column.
func positionNotes(r *records.Reader, o Options) (notes []string) {
	for _, want := range slices.Concat(o.X, o.Y) {
		position, err := strconv.Atoi(strings.TrimSpace(want))
		named := slices.Index(r.Header, strings.TrimSpace(want))
		if err == nil && named >= 0 && named != position-1 && slices.Contains(r.Columns, position-1) {
			notes = append(notes, fmt.Sprintf("took %d as a position; the column named %q is at position %d",
				position, r.Name(named), named+1))
		}
	}
	return notes
}

// columnNames returns distinct names: the header's, or else x and y, numbered if there are several.
func columnNames(r *records.Reader, x, y []int) (inputs, outputs []string) {
	taken := map[string]bool{}
	name := func(columns []int, letter string) (names []string) {
		for i, c := range columns {
			base := r.Name(c)
			if base == "" {
				if base = letter; len(columns) > 1 {
					base += strconv.Itoa(i + 1)
				}
			}
			name := base
			for k := 2; taken[name]; k++ {
				name = fmt.Sprintf("%s_%d", base, k)
			}
			names, taken[name] = append(names, name), true
		}
		return names
	}
	return name(x, "x"), name(y, "y")
}
