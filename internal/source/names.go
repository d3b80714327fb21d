package source

import (
	"slices"
	"strings"

	"github.com/hinge-relu/hinge/internal/fault"
	"github.com/hinge-relu/hinge/internal/phrase"
)

// rename applies --input-name and --output-name.
func (s *Source) rename(r *request) error {
	if r.Flags["input-name"] == nil && r.Flags["output-name"] == nil {
		return nil
	}
	inputs, err := newNames(r, s.Inputs, "input")
	if err != nil {
		return err
	}
	outputs, err := newNames(r, s.Outputs, "output")
	if err != nil {
		return err
	}
	s.Func = s.Named(inputs, outputs)
	s.Bare = s.Bare && r.Flags["input-name"] == nil
	return nil
}

// newNames returns the names that the flag for a noun gives, or the old ones without that flag.
func newNames(r *request, old []string, noun string) ([]string, error) {
	names := r.all(noun + "-name")
	if names == nil {
		return old, nil
	}
	if len(names) != len(old) {
		return nil, fault.Inputf("--%s-name gives %s, but the source has %s; give one for each",
			noun, phrase.Plural(len(names), "name"), phrase.Count(old, noun))
	}
	seen := map[string]bool{}
	for _, name := range names {
		if seen[name] {
			return nil, fault.Inputf("--%s-name: two %ss are named %q; give each a name of its own", noun, noun, name)
		}
		seen[name] = true
	}
	return slices.Clone(names), nil
}

// backticked returns names as a formula quotes them. In that form a name is never taken for a position or a list.
func backticked(names []string) []string {
	quoted := make([]string, len(names))
	for i, name := range names {
		quoted[i] = "`" + strings.ReplaceAll(name, "`", "``") + "`"
	}
	return quoted
}
