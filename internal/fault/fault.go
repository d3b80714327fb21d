// Package fault classifies errors by what the user can do about them, and
// names the limits on input.
package fault

import (
	"context"
	"errors"
	"fmt"
)

// Kind says why there is no result.
type Kind int

// The kinds of failure.
const (
	Input      Kind = iota // bad input or usage
	Impossible             // proved not to exist
	TooLarge               // exists, but is beyond reach
	Timeout                // cancelled or out of time
	Internal               // a fault in hinge
)

// Error is an error of a known kind.
type Error struct {
	Kind Kind
	Err  error
}

func (e *Error) Error() string { return e.Err.Error() }
func (e *Error) Unwrap() error { return e.Err }

// Inputf reports bad input. The message gives place, cause and remedy.
func Inputf(format string, args ...any) error {
	return &Error{Input, fmt.Errorf(format, args...)}
}

// Impossiblef reports a request that is proved to have no result.
func Impossiblef(format string, args ...any) error {
	return &Error{Impossible, fmt.Errorf(format, args...)}
}

// TooLargef reports a result that is too large to build.
func TooLargef(format string, args ...any) error {
	return &Error{TooLarge, fmt.Errorf(format, args...)}
}

// Internalf reports a broken invariant or a failed check.
func Internalf(format string, args ...any) error {
	return &Error{Internal, fmt.Errorf(format, args...)}
}

// KindOf classifies err. Errors from the operating system and from libraries
// that parse files count as Input.
func KindOf(err error) Kind {
	if errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded) {
		return Timeout
	}
	if e, ok := errors.AsType[*Error](err); ok {
		return e.Kind
	}
	return Input
}
