// Package source opens a function of any kind: it picks the reader, applies the
// options, and lends formulas a loader for their use statements.
package source

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/hinge-relu/hinge/internal/fault"
)

// Flags holds the options for reading, by the name of their flag, as typed.
type Flags map[string][]string

// Names lists the flags in the order in which they apply.
var Names = []string{
	"delimiter", "decimal", "header-row", "sheet", "x", "y", "grid", "scattered", "slopes", "between", "outside",
	"duplicates", "data-tol", "scaling", "input-name", "output-name", "select", "fix", "along", "domain", "assume",
}

// Flag returns the name of a flag, which may be spelled with dashes in front or underscores within.
func Flag(name string) (string, error) {
	name = strings.ReplaceAll(strings.TrimLeft(name, "-"), "_", "-")
	if !slices.Contains(Names, name) {
		return "", fault.Inputf("%q is not an option for reading a source; those are %s", name, strings.Join(Names, ", "))
	}
	return name, nil
}

// HeaderRow reads the value of --header-row.
func HeaderRow(text string) (int, error) {
	line, err := strconv.Atoi(strings.TrimSpace(text))
	if err != nil || line < 1 {
		return 0, fault.Inputf("--header-row is %q, but must be a line number, counting from 1", text)
	}
	return line, nil
}

// request is the flags for one source, and which of them it has used.
type request struct {
	Flags
	misfits map[string]error // why a flag was not used; nil once it was
}

// otherKind is the error for a flag that is for another kind of source.
type otherKind struct{ error }

func newRequest(flags ...Flags) *request {
	r := &request{Flags{}, map[string]error{}}
	for _, f := range flags {
		maps.Copy(r.Flags, f)
	}
	for name := range r.Flags {
		r.misfits[name] = otherKind{fault.Inputf("--%s does not apply to this kind of source: it is for %s", name, audience(name))}
	}
	return r
}

func audience(flag string) string {
	switch flag {
	case "sheet":
		return "workbooks"
	case "delimiter":
		return "tables in text"
	case "decimal", "header-row":
		return "tables in text and workbooks"
	case "between":
		return "grids"
	case "data-tol":
		return "regions"
	case "scaling":
		return ".nnet files"
	}
	return "tables"
}

// all uses a flag, and returns its values.
func (r *request) all(name string) []string {
	delete(r.misfits, name)
	return r.Flags[name]
}

// one uses a flag, and returns its last value, or "".
func (r *request) one(name string) string {
	if values := r.all(name); len(values) > 0 {
		return values[len(values)-1]
	}
	return ""
}

// choice is one for a flag with fixed values, the first of which is the default.
func (r *request) choice(name string, allowed ...string) (string, error) {
	value := strings.ToLower(strings.TrimSpace(r.one(name)))
	if value == "" {
		return allowed[0], nil
	}
	if !slices.Contains(allowed, value) {
		return "", fault.Inputf("--%s is %q, but must be %s", name, value, strings.Join(allowed, " or "))
	}
	return value, nil
}

// switchedOn is one for a flag that is true or false.
func (r *request) switchedOn(name string) (bool, error) {
	value, err := r.choice(name, "false", "true")
	return value == "true", err
}

// unused returns the error of the first flag among some that did not fit.
func (r *request) unused(among Flags) error {
	for _, name := range Names {
		if among[name] != nil && r.misfits[name] != nil {
			return r.misfits[name]
		}
	}
	return nil
}
