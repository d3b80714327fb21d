package cli

import (
	"strings"

	"github.com/hinge-relu/hinge"
)

// Result is all that one run of the command gave.
type Result struct {
	Stdout, Stderr string
	Document       map[string]any // what --json would have printed
	Sources        []*hinge.Func  // nil unless they could be read
	Network        *hinge.Network // nil unless one was compiled
}

// Run is Main for the playground, which shows the report and also draws what the report is about.
// Standard input is empty, and progress is called now and then with the number of cells seen so far.
func Run(args []string, progress func(cells int64)) Result {
	var stdout, stderr strings.Builder
	a := &app{stdin: strings.NewReader(""), stdout: &stdout, stderr: &stderr, bar: progress}
	a.main(args) // the document tells all that the exit code does
	return Result{stdout.String(), stderr.String(), a.document, a.functions, a.network}
}
