"""Properties, and the rule that refutes their terms."""

from __future__ import annotations

from dataclasses import dataclass
from fractions import Fraction

from boxes import Boxes, Net, spelled_out
from cases import Tree
from circuits import Builder, Circuit, Gate
from forms import Form, Json, constant, require, variable
from functions import Body, Region, read_circuit

Term = list[tuple[int, bool]]  # for each atom an output, and whether it is strict


@dataclass
class Property:
    circuit: Circuit
    terms: list[Term]


def read_property(data: Json, inputs: int) -> Property:
    circuit = read_circuit(data["circuit"], Body())
    require(circuit.inputs == inputs, "the property does not fit its function")
    require(not Body(circuit=circuit).smooth(), "the property is smooth")
    return Property(circuit, [[(output, {">": True, ">=": False}[op]) for output, op in t] for t in data["terms"]])


def beyond(circuit: Circuit, bound: Fraction) -> Property:
    values = [sign * form - constant(bound) for form in circuit.outputs for sign in (1, -1)]
    return Property(Circuit(circuit.inputs, circuit.gates, values), [[(i, True)] for i in range(len(values))])


def indicator(circuit: Circuit, terms: list[Term]) -> Circuit:
    built = Builder(circuit.inputs)
    values = circuit.results(built.copy(circuit))
    later = Form()
    for term in reversed(terms):
        holds = constant(1)
        for output, strict in reversed(term):
            args = (-values[output], later, holds) if strict else (values[output], holds, later)
            holds = built.add(Gate("choice", args))
        later = holds
    built.outputs = [later]
    return built


class IndicatorTree(Tree):
    """A tree whose side 1 reads the inputs and then the outputs of side 0, and is to be 0."""

    def input_law(self, v: int) -> Form:
        return variable(v) if v < self.inputs else self.laws(0)[v - self.inputs]

    def closes(self, leaf: Json) -> bool:
        if leaf["case"] == "laws":
            return self.laws(1) == [Form()]
        return leaf["case"] in ("empty", "hidden") and super().closes(leaf)


def refute(
    step: Json, bad: Property, first: Body, inputs: int, domain: list[Form], regions: list[list[Region]]
) -> None:
    """Requires that no term holds. If the property's circuit has more than the inputs, it reads the first function."""
    tested = bad.circuit
    require(not tested.has("call") and not (first.circuit and first.circuit.has("call")), "a function has calls")
    has_boxes = tested.inputs == inputs and not tested.has("choice")
    net = Net(tested, dict(step.get("twins", []))) if has_boxes else None
    groups = step.get("groups", [])
    require({i for group in groups for i in group["terms"]} == set(range(len(bad.terms))), "a term is not refuted")
    for group in groups:
        terms = [bad.terms[i] for i in group["terms"]]
        shared = [tested.outputs[o] for o, _ in terms[0] if all(o in dict(term) for term in terms)]
        rows = domain + [row for row in shared if row.below(inputs)]
        if net:
            atoms = [[(net.circuit.outputs[o], strict) for o, strict in term] for term in terms]
            Boxes(net, atoms, rows).check(group["boxes"])
            continue
        (branch,) = map(spelled_out, group["boxes"])
        require(branch["branch"] == "cases", "boxes need a continuous function that was composed")
        IndicatorTree(branch, inputs, regions, [first, Body(circuit=indicator(tested, terms))]).check(rows)
