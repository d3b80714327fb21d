package cli

import "context"

// A browser has no signals. The playground stops a command by ending its worker.

func ignoreClosedPipes() {}

func untilInterrupted(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithCancel(ctx)
}
