//go:build !js

package cli

import (
	"context"
	"os"
	"os/signal"
	"syscall"
)

// ignoreClosedPipes makes a closed pipe an error like any other, so that nothing is left behind.
func ignoreClosedPipes() { signal.Ignore(syscall.SIGPIPE) }

// untilInterrupted returns a context that ends on Ctrl-C, or when the system asks the process to stop.
func untilInterrupted(ctx context.Context) (context.Context, context.CancelFunc) {
	signals := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) { // nohup ignores it
		signals = append(signals, syscall.SIGHUP)
	}
	return signal.NotifyContext(ctx, signals...)
}
