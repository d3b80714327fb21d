package watchdog_test

import (
	"context"
	"errors"
	"io"
	"runtime/debug"
	"testing"
	"time"

	"github.com/hinge-relu/hinge/internal/fault"
	"github.com/hinge-relu/hinge/internal/watchdog"
)

func TestResultsPassThrough(t *testing.T) {
	got, err := watchdog.Run(t.Context(), func(context.Context) (int, error) { return 7, io.EOF })
	if got != 7 || !errors.Is(err, io.EOF) {
		t.Errorf("got %d, %v", got, err)
	}
}

func TestGrowingWorkIsEnded(t *testing.T) {
	const limit, chunk = 32 << 20, 1 << 20
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(limit))
	ended := make(chan struct{})
	_, err := watchdog.Run(t.Context(), func(ctx context.Context) (kept [][]byte, _ error) {
		defer close(ended)
		for ctx.Err() == nil && len(kept) < 30*limit/chunk {
			kept = append(kept, make([]byte, chunk))
			time.Sleep(time.Millisecond)
		}
		return kept, nil
	})
	<-ended
	if fault.KindOf(err) != fault.TooLarge {
		t.Errorf("the error is %v", err)
	}
}

func TestDeafWorkIsLeftBehind(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	release := make(chan struct{})
	defer close(release)
	_, err := watchdog.Run(ctx, func(context.Context) (int, error) {
		cancel()
		<-release
		return 0, nil
	})
	if !errors.Is(err, context.Canceled) {
		t.Errorf("the error is %v", err)
	}
}
