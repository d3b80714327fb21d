package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/hinge-relu/hinge"
)

// heartbeat is the time between two progress events. It is about what a person notices as a delay.
const heartbeat = 200 * time.Millisecond

// emit writes one line of --events. The caller holds the lock.
func (a *app) emit(event object) error { return json.NewEncoder(a.stderr).Encode(event) }

// emitReport writes the report for a person as an event.
func (a *app) emitReport(text string) error {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.closed {
		return context.Canceled
	}
	return a.emit(object{"report": inert(text)})
}

// complain writes an error to standard error. The caller holds the lock.
func (a *app) complain(kind hinge.ErrorKind, message string) {
	// If this fails, there is nowhere left to complain.
	if a.events {
		_ = a.emit(object{"error": object{"kind": kind, "message": message}})
	} else {
		_, _ = fmt.Fprintln(a.stderr, "hinge:", inert(message))
	}
}

// beat writes progress events until the work ends. It ends the work if nobody reads them any more, so that the
// command does not outlive a program that was killed.
func (a *app) beat(ctx context.Context, stop context.CancelFunc) {
	defer stop()
	ticks := time.Tick(heartbeat)
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticks:
			if !a.emitProgress() {
				return
			}
		}
	}
}

func (a *app) emitProgress() (sent bool) {
	a.mu.Lock()
	defer a.mu.Unlock()
	return !a.closed && a.emit(object{"progress": a.cells.Load()}) == nil
}

// expandArguments replaces the lone argument @FILE by the JSON list in that file, whose length no system limits.
func expandArguments(args []string) ([]string, error) {
	if len(args) != 1 || !strings.HasPrefix(args[0], "@") {
		return args, nil
	}
	path := args[0][1:]
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var list []string
	if json.Unmarshal(text, &list) != nil {
		return nil, errors.New(path + `: a file of arguments holds a JSON list of strings, as in ["inspect", "-e", "x"]`)
	}
	return list, nil
}
