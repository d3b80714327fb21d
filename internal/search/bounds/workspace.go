package bounds

import "github.com/hinge-relu/hinge/internal/check/relax"

// Workspace is what searches on the same gates can share, provided that they take turns. Its zero value is ready.
type Workspace struct {
	gates    *program
	passes   []*relax.Pass // by thread
	machines []*machine
}

// tools returns those of a thread.
func (w *Workspace) tools(n *relax.Net, thread int) (*relax.Pass, *machine) {
	if w.gates == nil {
		w.gates = gateProgram(n)
	}
	for len(w.passes) <= thread {
		w.passes = append(w.passes, relax.NewPass(n, kernel))
		w.machines = append(w.machines, &machine{inputs: n.Inputs, vars: n.Vars(), gates: w.gates})
	}
	return w.passes[thread], w.machines[thread]
}
