package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"

	"github.com/hinge-relu/hinge"
)

// object is a JSON object.
type object map[string]any

// inert keeps names that come from files from steering the terminal.
func inert(text string) string {
	return strings.Map(func(c rune) rune {
		if unicode.IsControl(c) && c != '\n' && c != '\t' {
			return ' '
		}
		return c
	}, text)
}

// write writes to standard output, unless the command was abandoned.
func (a *app) write(text []byte) error {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.closed {
		return context.Canceled
	}
	if a.json && !a.opened { // only eval writes JSON early, as its values come
		text, a.opened = append([]byte(`{"values":[`), text...), true
	}
	a.bar.clear()
	if _, err := a.stdout.Write(text); err != nil {
		return fmt.Errorf("cannot write to standard output: %w", err)
	}
	return nil
}

// report prints paragraphs for a person, and keeps the document for --json.
func (a *app) report(document object, paragraphs ...fmt.Stringer) error {
	a.setDocument(document)
	if a.quiet || a.json && !a.events {
		return nil
	}
	var text strings.Builder
	for _, p := range paragraphs {
		text.WriteString(p.String() + "\n")
	}
	if a.events {
		return a.emitReport(text.String())
	}
	return a.write([]byte(text.String()))
}

func (a *app) setDocument(document object) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.document = document
}

// noteSuggestedDomain remembers the domain that a source records, for an error that asks for one.
func (a *app) noteSuggestedDomain(fs []*hinge.Func) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.suggestedDomain = cmp.Or(fs[0].SuggestedDomain(), fs[len(fs)-1].SuggestedDomain())
}

func (a *app) warn(warnings ...string) {
	a.mu.Lock()
	defer a.mu.Unlock()
	for i, warning := range warnings {
		if a.quiet || a.closed || slices.Contains(warnings[:i], warning) {
			continue
		}
		// If this fails, there is nowhere left to complain.
		if a.events {
			_ = a.emit(object{"warning": inert(warning)})
		} else {
			a.bar.clear()
			_, _ = fmt.Fprintln(a.stderr, "warning:", inert(warning))
		}
	}
}

// finish prints the error and the JSON report, and returns the exit code.
func (a *app) finish(err error) (code int) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.closed = true
	a.bar.clear()
	if errors.Is(err, errNo) {
		code, err = 1, nil
	}
	if err != nil {
		kind, message := hinge.KindOf(err), err.Error()
		switch {
		case errors.Is(err, context.DeadlineExceeded):
			message = fmt.Sprintf("no full result within %s; raise --timeout, or narrow --domain", a.timeout.String())
		case kind == hinge.Timeout:
			message = "interrupted"
		case errors.Is(err, errPanic):
			kind = hinge.Internal
		}
		if a.suggestedDomain != "" && strings.Contains(message, "--domain") {
			message += "; the file was compiled for --domain " + a.suggestedDomain
		}
		code = map[hinge.ErrorKind]int{hinge.BadInput: 2, hinge.Impossible: 3, hinge.TooLarge: 3, hinge.Timeout: 3, hinge.Internal: 4}[kind]
		a.complain(kind, message)
		if a.document == nil || kind == hinge.BadInput { // bad input has no partial result
			a.document = object{}
		}
		a.document["error"] = object{"kind": kind, "message": message}
	}
	if !a.json || a.document == nil {
		return code
	}
	if a.shard != (hinge.Shard{}) {
		a.document["shard"] = a.shard.String()
	}
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if err = encoder.Encode(a.document); err == nil && a.opened {
		_, err = io.WriteString(a.stdout, "],"+text.String()[1:])
	} else if err == nil {
		_, err = io.WriteString(a.stdout, text.String())
	}
	if err != nil && code < 2 {
		a.complain(hinge.BadInput, "cannot write to standard output: "+err.Error())
		return 2
	}
	return code
}
