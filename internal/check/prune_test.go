package check_test

import (
	"testing"

	"github.com/hinge-relu/hinge/internal/proof"
)

func TestOnlyNeuronsThatNeverSwitchArePruned(t *testing.T) {
	// On [0, 1] the first neuron is always on, the second always off, and the third switches.
	valid := func() proof.Certificate {
		rule := proof.Prune{On: []int{0}, Off: []int{1}, Groups: []proof.Group{{Terms: []int{0, 1}, Tree: []proof.Branch{refuted}}}}
		from := layers("x + 1, x - 2, x - 1/2; v0 + v1 + v2")
		return claim(1, "x, 1 - x", from, gates(1, "max 0, x - 1/2; x + 1 + v1"), "0", last(rule))
	}
	prune := func(name, reason string, change func(*proof.Prune)) corruption {
		return evidence(name, 1, reason, change)
	}
	refusesEach(t, valid,
		prune("a neuron that switches, as on", "not refuted", func(r *proof.Prune) { r.On = []int{2} }),
		prune("a neuron that switches, as off", "not refuted", func(r *proof.Prune) { r.Off = []int{2} }),
		prune("on and off exchanged", "not refuted", func(r *proof.Prune) { r.On, r.Off = r.Off, r.On }),
		prune("a neuron without its proof", "not refuted", func(r *proof.Prune) { r.Groups[0].Terms = []int{0} }),
		prune("a neuron that there is not", missing, func(r *proof.Prune) { r.On = []int{3} }),
		result("another function", 1, "not the circuit", gates(1, "max 0, x - 1/2; x + v1")),
		domain("a wider domain", 1, "not refuted", "x, 3 - x"),
	)
}
