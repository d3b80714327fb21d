package hinge

import (
	"errors"

	"github.com/hinge-relu/hinge/internal/fault"
)

// ErrorKind says why there is no result.
type ErrorKind string

// The kinds of error.
const (
	BadInput   ErrorKind = "input"      // the message names the place and the cause
	Impossible ErrorKind = "impossible" // the result is proved not to exist
	TooLarge   ErrorKind = "too-large"  // it exists, but is beyond reach
	Timeout    ErrorKind = "timeout"    // the context ended
	Internal   ErrorKind = "internal"   // a fault in hinge, such as a result that failed its own check
)

// Under [errors.Is], every error of this package matches exactly one of these: that of its kind.
// It also matches its cause, such as [io/fs.ErrNotExist] or [context.DeadlineExceeded].
var (
	ErrBadInput   = sentinel(fault.Input, "bad input")
	ErrImpossible = sentinel(fault.Impossible, "the result does not exist")
	ErrTooLarge   = sentinel(fault.TooLarge, "the result is too large")
	ErrTimeout    = sentinel(fault.Timeout, "cancelled or out of time")
	ErrInternal   = sentinel(fault.Internal, "a fault in hinge")
)

func sentinel(kind fault.Kind, text string) error {
	return &fault.Error{Kind: kind, Err: errors.New(text)}
}

// KindOf classifies an error from this package.
func KindOf(err error) ErrorKind {
	return [...]ErrorKind{BadInput, Impossible, TooLarge, Timeout, Internal}[fault.KindOf(err)]
}

// classified is an error that matches the sentinel of its kind.
type classified struct{ cause error }

func (e classified) Error() string { return e.cause.Error() }
func (e classified) Unwrap() error { return e.cause }

func (e classified) Is(target error) bool {
	return target == [...]error{ErrBadInput, ErrImpossible, ErrTooLarge, ErrTimeout, ErrInternal}[fault.KindOf(e.cause)]
}

func classify(err error) error {
	if err == nil {
		return nil
	}
	return classified{err}
}

// rescue is deferred by every exported function that can fail. It turns a panic into an Internal error, and makes
// any error match its sentinel.
func rescue(err *error) {
	if cause := recover(); cause != nil {
		*err = fault.Internalf("a fault in hinge: %v", cause)
	}
	*err = classify(*err)
}
