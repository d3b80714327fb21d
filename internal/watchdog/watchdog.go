// Package watchdog gives up on work that takes too much memory, before the system ends the whole process.
package watchdog

import (
	"context"
	"math"
	"runtime/debug"
	"runtime/metrics"
	"time"

	"github.com/hinge-relu/hinge/internal/fault"
)

const (
	spare  = 2 << 30               // bytes that any work may take; a laptop has them free
	factor = 8                     // times the heap at the start, which holds the input, since large inputs need more
	period = 20 * time.Millisecond // in which the heap grows by far less than what is spare
)

// Run returns what work returns. If the context ends or the heap passes a limit first, it ends the work's
// context and returns an error at once, though the work goes on until it notices. The work must not panic.
//
// The limit is the runtime's own (GOMEMLIMIT), if that is set.
func Run[T any](ctx context.Context, work func(context.Context) (T, error)) (T, error) {
	limit := debug.SetMemoryLimit(-1)
	if limit == math.MaxInt64 {
		limit = spare + factor*heap()
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	var result, none T
	done := make(chan error, 1)
	go func() {
		var err error
		result, err = work(ctx)
		done <- err
	}()
	ticker := time.NewTicker(period)
	defer ticker.Stop()
	for {
		select {
		case err := <-done:
			return result, err
		case <-ctx.Done():
			return none, ctx.Err()
		case <-ticker.C:
			if heap() > limit {
				const message = "this needs more than %d MiB of memory; to allow more, set GOMEMLIMIT, as in GOMEMLIMIT=16GiB"
				return none, fault.TooLargef(message, limit>>20)
			}
		}
	}
}

// heap returns the bytes of all objects that are not yet collected.
func heap() int64 {
	samples := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	metrics.Read(samples)
	return int64(samples[0].Value.Uint64())
}
