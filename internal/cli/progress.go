//go:build !js

package cli

import (
	"os"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"
)

// progress is a count of cells on a terminal. It appears only once the work has taken a while.
type progress struct{ bar *progressbar.ProgressBar }

func (p *progress) clear() {
	if p.bar != nil {
		_ = p.bar.Clear() // it is only decoration
	}
}

func (a *app) progress() func(cells int64) {
	if a.events {
		return a.cells.Store
	}
	if file, ok := a.stderr.(*os.File); a.quiet || !ok || !term.IsTerminal(int(file.Fd())) {
		return nil
	}
	start := time.Now()
	return func(cells int64) {
		a.mu.Lock()
		defer a.mu.Unlock()
		if a.closed || time.Since(start) < 300*time.Millisecond {
			return
		}
		if a.bar.bar == nil {
			a.bar.bar = progressbar.NewOptions64(-1, progressbar.OptionSetWriter(a.stderr), progressbar.OptionSetDescription("cells"),
				progressbar.OptionShowCount(), progressbar.OptionThrottle(100*time.Millisecond), progressbar.OptionSetSpinnerChangeInterval(0))
		}
		_ = a.bar.bar.Set64(cells) // it is only decoration
	}
}
