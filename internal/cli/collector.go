package cli

import (
	"os"
	"runtime"
	"runtime/debug"
	"sync"
)

// delayFirstCollection lets the heap grow to 16 MB, in place of Go's 4 MB, before garbage is first collected.
// Most commands end before that, and would otherwise spend a fifth of their time on it.
var delayFirstCollection = sync.OnceFunc(func() {
	const percent = 400
	if os.Getenv("GOGC") != "" {
		return
	}
	usual := debug.SetGCPercent(percent)
	runtime.AddCleanup(new(*byte), func(usual int) { debug.SetGCPercent(usual) }, usual)
})
