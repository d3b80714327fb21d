package report

import (
	"github.com/hinge-relu/hinge/internal/phrase"
	"github.com/hinge-relu/hinge/internal/source"
)

// Source says what was read.
func Source(s *source.Source) string {
	var r page
	if s.Path == "" {
		r.line("Read", "%s", s.Summary)
	} else {
		r.line("Read", "%s: %s", source.Title(s.Path), s.Summary)
	}
	r.more(s.Notes...)
	r.line("Function", "%s, %s", phrase.Count(s.Inputs, "input"), phrase.Count(s.Outputs, "output"))
	r.line("Domain", "%s", s.DomainText())
	return r.text()
}
