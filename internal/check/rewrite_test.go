package check_test

import (
	"testing"

	"github.com/hinge-relu/hinge/internal/exact/linear"
	"github.com/hinge-relu/hinge/internal/proof"
)

const (
	notBuilt   = "not the circuit that the rule gives"
	notImplied = "does not follow"
)

// editing returns the claim that a rewrite of one gate leads from one circuit to another.
func editing(inputs int, domain, from, result string, gate int, edit proof.Edit) proof.Certificate {
	rule := proof.Rewrite{Edits: map[int]proof.Edit{gate: edit}}
	return claim(inputs, domain, gates(inputs, from), gates(inputs, result), "0", last(rule))
}

func edit(name, reason string, gate int, other proof.Edit) corruption {
	return evidence(name, 1, reason, func(r *proof.Rewrite) { r.Edits = map[int]proof.Edit{gate: other} })
}

func TestAChoiceIsAnExtremumOnlyIfItsBranchesMeet(t *testing.T) {
	extremum := proof.Edit{Extremum: true}
	const neither = "neither a maximum nor a minimum"
	refusesEach(t, func() proof.Certificate {
		return editing(2, "", "choice 2x - 2y, y, x; v2", "min x, y; v2", 0, extremum)
	},
		result("the maximum", 1, notBuilt, gates(2, "max x, y; v2")),
		source("the other condition", notBuilt, gates(2, "choice y - x, y, x; v2")),
		source("a jump", neither, gates(2, "choice x - y + 1/1000, y, x; v2")),
		source("a turned condition", neither, gates(2, "choice x - 2y, y, x; v2")),
		source("a constant condition", neither, gates(2, "choice 0, y, x; v2")),
		source("no choice", neither, gates(2, "min x - y, y, x; v2")),
		edit("another gate", notBuilt, 1, extremum),
		edit("a drop from a choice", "only a maximum or minimum", 0,
			proof.Edit{Drops: []proof.Drop{{Average: form("v1")}}}),
	)
}

// Where x + y >= 0, the average of 2x and 2y is at least 0.
func TestADroppedArgumentMustNeverWin(t *testing.T) {
	valid := func() proof.Certificate {
		drop := proof.Drop{Argument: 2, Average: form("1/2v0 + 1/2v1"), Multipliers: form("v1")}
		return editing(2, "5 - x + y, x + y", "max 2x, 2y, 0; v2", "max 2x, 2y; v2", 0,
			proof.Edit{Drops: []proof.Drop{drop}})
	}
	drop := func(name, reason string, argument int, average, multipliers string) corruption {
		return edit(name, reason, 0, proof.Edit{Drops: []proof.Drop{{Argument: argument, Average: form(average),
			Multipliers: form(multipliers)}}})
	}
	const half = "1/2v0 + 1/2v1"
	refusesEach(t, valid,
		domain("a larger domain", 1, notImplied, "5 - x + y, x + y + 1/1000"),
		source("a minimum", notImplied, gates(2, "min 2x, 2y, 0; v2")),
		result("another argument is gone", 1, notBuilt, gates(2, "max 2x, 0; v2")),
		drop("another argument", notImplied, 0, "1/2v1 + 1/2v2", "v1"),
		drop("an argument that there is not", missing, 3, half, "v1"),
		drop("in favour of itself", "one that is gone", 2, "v2", ""),
		drop("another average", notImplied, 2, "1/3v0 + 2/3v1", "v1"),
		drop("a sum for an average", "add up to 1", 2, "v0 + v1", "2v1"),
		drop("no average", "add up to 1", 2, "", ""),
		drop("a negative weight", "is negative", 2, "2v0 - v1", "v1"),
		drop("an average with a constant", "have a constant", 2, half+" + 1", "v1"),
		drop("no multipliers", notImplied, 2, half, ""),
		drop("another row", notImplied, 2, half, "v0"),
		drop("a row that there is not", "variable that it cannot", 2, half, "v2"),
		drop("a negative multiplier", "is negative", 2, half, "-v1"),
		drop("multipliers with a constant", "have a constant", 2, half, "v1 - 1"),
	)
}

// Where x = y, either argument may go, but not both.
func TestArgumentsCannotGiveWayToEachOther(t *testing.T) {
	drops := []proof.Drop{
		{Argument: 0, Average: form("v1"), Multipliers: form("v1")},
		{Argument: 1, Average: form("v0"), Multipliers: form("v0")},
	}
	mustProve(t, editing(2, "x - y, y - x", "max x, y, 0; v2", "max y, 0; v2", 0, proof.Edit{Drops: drops[:1]}))
	mustRefuse(t, editing(2, "x - y, y - x", "max x, y, 0; v2", "0", 0, proof.Edit{Drops: drops}), 1,
		"one that is gone")
}

func TestADropMayUseTheRangesOfGates(t *testing.T) {
	drop := proof.Edit{Drops: []proof.Drop{{Argument: 1, Average: form("v0")}}}
	refusesEach(t, func() proof.Certificate {
		return editing(1, "", "max x, 1; max v1, 1; v2", "max x, 1; v1", 1, drop)
	},
		source("a lower range", notImplied, gates(1, "max x, 0.999; max v1, 1; v2")),
		source("a minimum's range", notImplied, gates(1, "min x, 1; max v1, 1; v2")),
		source("a choice's range", notImplied, gates(1, "choice x, 1, 0; max v1, 1; v2")),
	)
}

func TestOnlyGatesOfOneKindMerge(t *testing.T) {
	valid := func() proof.Certificate {
		return editing(2, "", "min x, y; max 1 - 2v2, x; v3", "max 1 - 2x, 1 - 2y, x; v2", 1,
			proof.Edit{Merges: []int{0}})
	}
	const unlike = "cannot be merged"
	refusesEach(t, valid,
		source("a negated maximum", unlike, gates(2, "max x, y; max 1 - 2v2, x; v3")),
		source("into a minimum", unlike, gates(2, "min x, y; min 1 - 2v2, x; v3")),
		source("a choice", unlike, gates(2, "choice x, x, y; max 1 - 2v2, x; v3")),
		result("without the factor", 1, notBuilt, gates(2, "max 1 - x, 1 - y, x; v2")),
		edit("an affine argument", missing, 1, proof.Edit{Merges: []int{1}}),
		edit("no merge", notBuilt, 1, proof.Edit{}),
	)
}

func TestAnInputIsReplacedOnlyByWhatEqualsIt(t *testing.T) {
	valid := func() proof.Certificate {
		return claim(2, "y - 2x, 2x - y", gates(2, "max x, y; v2"), gates(2, "max x, 2x; v2"), "0",
			last(proof.Rewrite{Inputs: forms("x, 2x")}))
	}
	const unequal = "does not equate"
	inputs := func(name, text string) corruption {
		return evidence(name, 1, unequal, func(r *proof.Rewrite) { r.Inputs = forms(text) })
	}
	refusesEach(t, valid,
		domain("only above", 1, unequal, "y - 2x"),
		domain("only below", 1, unequal, "2x - y"),
		inputs("another form", "x, 3x"),
		inputs("an input too few", "x"),
		inputs("an input too many", "x, 2x, z"),
		result("another result", 1, notBuilt, gates(2, "max x, 3x; v2")),
	)
}

// With no forms in place of the inputs, x must not be taken for the first gate.
func TestAnEmptyListOfInputsReplacesNone(t *testing.T) {
	first, second := gates(1, "call 0, 0, 5; choice 1, x, v1; v2"), gates(1, "call 0, 0, 5; v1")
	first.Callees = []proof.Function{fn(1, "", regions(": 7"))}
	second.Callees = first.Callees
	rule := proof.Rewrite{Inputs: []linear.Form{}}
	mustRefuse(t, claim(1, "", first, second, "0", last(rule)), 1, "not the circuit")
	mustProve(t, claim(1, "", first, gates(1, "x"), "0", last(rule)))
}
