"""The state between steps, and a method for each rule."""

from __future__ import annotations

from fractions import Fraction
from itertools import product

from cases import Tree
from circuits import SENSE, Builder, Circuit, Gate, Normal
from forms import (
    Form,
    Json,
    average,
    box_of,
    constant,
    follows,
    move,
    ratio,
    read_form,
    read_forms,
    require,
    total,
    variables,
)
from functions import Body, Function, ascending, read_body
from knots import largest_gaps
from minima import Expansion
from plans import follow_plan, read_identity
from properties import Property, beyond, refute
from regrid import gaps
from smooth import shifted, to_circuit, to_splines


class State:
    def __init__(self, first: Function, second: Body) -> None:
        self.inputs = first.inputs
        self.sides = [first.body, second]
        self.regions = [body.regions for body in self.sides]
        self.totals = [Fraction(0)] * first.outputs
        self.shifts = [Fraction(0)] * first.outputs
        self.table = Normal(self.inputs)
        self.ended = False
        self.property: Property | None = None
        self.composed = False
        self.domain: list[Form] = []
        self.append_rows(first.domain)

    def append_rows(self, rows: list[Form]) -> None:
        self.domain = self.domain + rows
        self.box = box_of(self.inputs, self.domain)
        require(all(lo <= hi for lo, hi in self.box), "the box is empty")

    def add(self, bounds: list[Fraction]) -> None:
        require(all(bound >= 0 for bound in bounds), "a bound is negative")
        self.totals = [a + b for a, b in zip(self.totals, bounds, strict=True)]

    def take(self, step: Json) -> None:
        require(not self.ended, "the proof has ended")
        side = step.get("side", 0)
        if self.property:
            alone = step["rule"] in ("narrow", "refute") or ("result" in step and step["rule"] != "difference")
            require(side == 0 and alone, "a property has no second function")
        if step["rule"] == "narrow":
            self.follow_tree(step, [])
            return
        self.ended = "result" not in step
        a = self.sides[side]
        outputs = len(self.property.circuit.outputs if self.property and step["rule"] == "compose" else self.totals)
        b = self.sides[1 - side] if self.ended else read_body(step["result"], self.inputs, outputs)
        require(self.ended or not b.mesh, "a step cannot lead to a mesh")
        require(not b.callees or b.callees == a.callees, "the functions call different functions")
        require(self.ended or not b.smooth(), "a result is smooth")
        require(step["rule"] in ("same", "smooth", "regrid") or not (a.smooth() or b.smooth()), "a function is smooth")
        if step["rule"] == "difference":
            require(not self.ended, "a difference needs a result")
            self.difference(b)
        else:
            getattr(self, "by_" + step["rule"])(step, a, b)
            self.sides[side] = b

    def difference(self, result: Body) -> None:
        first, second, forms = [self.table.read(body.continuous()) for body in [*self.sides, result]]
        require(forms == [f - g for f, g in zip(first, second, strict=True)], "the result is not the difference")
        self.sides = [result, Body(circuit=Circuit(self.inputs, [], [Form()] * len(forms)))]

    def by_same(self, _: Json, a: Body, b: Body) -> None:
        require(a == b, "the functions are not the same")

    def by_knots(self, _: Json, a: Body, b: Body) -> None:
        require(self.inputs == 1, "the functions do not have one input")
        self.add(largest_gaps(a, b, self.box[0]))

    def by_normal(self, step: Json, a: Body, b: Body) -> None:
        plans = {plan["gate"]: plan["joins"] for plan in step.get("plans", [])}
        identities = [read_identity(data) for data in step.get("identities", []) if plans]

        def take(i: int, gate: Gate) -> Form:
            if i in plans:
                return follow_plan(self.table, gate, plans[i], identities)
            return self.table.extremum(gate.op, gate.args)

        circuit = a.continuous()
        forms = circuit.results(circuit.fold(variables(self.inputs), take, every=bool(plans)))
        require(all(map(self.table.same, forms, self.table.read(b.continuous()))), "the normal forms differ")

    def by_neurons(self, step: Json, a: Body, b: Body) -> None:
        circuit = a.continuous()
        values = self.table.values(circuit)
        ranges = circuit.ranges(self.box)
        readable = circuit.used() | set(range(self.inputs))
        active = {}
        for layer, unit, data in step.get("active", []):
            value = read_form(data, circuit.size)
            require(value.range(ranges)[0] >= 0 and all(v in readable for v, _ in value.terms), "a unit may be cut off")
            active[layer, unit] = value.at(values)
        units = variables(self.inputs)
        for depth, layer in enumerate(b.layers[:-1]):
            units = [unit.at(units) for unit in layer]
            for i, argument in enumerate(units):
                if (depth, i) in active:
                    require(active[depth, i] == argument, "a unit does not carry its value")
                else:
                    units[i] = self.table.relu(argument)
        outputs = [unit.at(units) + direct for unit, direct in zip(b.layers[-1], b.skip, strict=True)]
        require(outputs == circuit.results(values), "the network differs from the circuit")

    def by_hats(self, step: Json, a: Body, b: Body) -> None:
        require(a.grid and not a.grid.multilinear, "the rule needs a grid of triangles")
        assert a.grid is not None
        grid = a.grid
        relu = self.table.relu
        outputs = self.table.read(b.continuous())
        lines = [range(first, last + 1) for first, last in step.get("lines", [])]
        positions = []
        for axis, x, kept in zip(grid.axes, grid.through, lines, strict=True):
            lo, hi = x.range(self.box)
            within = (kept[0] == 0 or axis[kept[0]] <= lo) and (kept[-1] == len(axis) - 1 or hi <= axis[kept[-1]])
            require(within, "the domain reaches beyond the lines")
            w = total(
                (1 / (axis[i + 1] - axis[i]), relu(x - constant(axis[i])) - relu(x - constant(axis[i + 1])))
                for i in kept[:-1]
            )
            positions.append(relu(w) if step.get("relays") else w)
        hats = {}
        for node in product(*lines):
            u = [Form()] + [w - constant(i - kept[0]) for w, i, kept in zip(positions, node, lines, strict=True)]
            if len(u) == 3:
                spread = total((1, relu(d) - Fraction(1, 2) * d) for d in [u[0] - u[1], u[1] - u[2], u[2] - u[0]])
            else:
                spread = self.table.extremum("max", u) - self.table.extremum("min", u)
            hats[sum(i * grid.stride(k) for k, i in enumerate(node))] = relu(constant(1) - spread)
        sums = [total((values[node], hat) for node, hat in hats.items()) for values in grid.values]
        require(outputs == sums, "the circuit is not the sum of hats")

    def by_regrid(self, step: Json, a: Body, b: Body) -> None:
        require(a.grid and b.grid, "the rule needs two grids")
        assert a.grid is not None and b.grid is not None
        cuts = [ascending(lines) for lines in step.get("cuts", [])]
        bounds = list(map(Fraction, step.get("bounds", [])))
        self.add(bounds)
        for o, bound in enumerate(bounds):
            within = all(-bound <= lo and hi <= bound for lo, hi in gaps(a.grid, b.grid, o, cuts, self.box))
            require(within, "the grids may differ by more")

    def by_stars(self, step: Json, a: Body, b: Body) -> None:
        require(a.mesh, "the rule needs a mesh")
        assert a.mesh is not None
        a.mesh.require_triangulation()
        outputs = self.table.read(b.continuous())
        levels = list(map(Fraction, step["levels"]))
        require(outputs == a.mesh.sums(levels, self.box, self.table.relu), "the circuit is not the sum of hats")

    def by_smooth(self, step: Json, a: Body, b: Body) -> None:
        if "outer" in step:
            self.add(to_circuit(step, a.gates(), b.gates(), self.box, self.domain))
        else:
            self.add(to_splines(step, a.gates(), b, self.box))

    def by_shift(self, step: Json, a: Body, b: Body) -> None:
        by = list(map(Fraction, step.get("by", [])))
        require(not self.composed, "a composition cannot be shifted")
        require(b == shifted(a, by), "the result is not the function plus those constants")
        self.add([abs(c) for c in by])
        sense = -1 if step.get("side") else 1
        self.shifts = [shift + sense * c for shift, c in zip(self.shifts, by, strict=True)]

    def edited(self, built: Builder, gate: Gate, edit: Json) -> Gate:
        if edit.get("extremum"):
            require(gate.op == "choice", "the gate is no choice")
            r = ratio(gate.args[1] - gate.args[2], gate.args[0]) or 0
            require(r, "the choice is no extremum")
            return Gate("max" if r > 0 else "min", gate.args[1:])
        sense = SENSE[gate.op]
        gone = set()
        for drop in edit.get("drops", []):
            gone.add(drop["argument"])
            require(gone.isdisjoint(drop["average"][::2]), "an average reads an argument that is gone")
            lead = sense * (average(drop["average"], gate.args) - gate.args[drop["argument"]])
            shown = follows(lead, drop.get("multipliers", []), self.domain, built.ranges(self.box))
            require(shown, "a dropped argument may win")
        args = []
        for j in edit.get("merges", []):
            gone.add(j)
            kind, inner = built.open(gate.args[j])
            require(kind == gate.op, "an argument cannot be merged")
            args += inner
        return Gate(gate.op, (*args, *(arg for j, arg in enumerate(gate.args) if j not in gone)))

    def by_rewrite(self, step: Json, a: Body, b: Body) -> None:
        edits = {edit["gate"]: edit for edit in step.get("edits", [])}
        built = Builder(self.inputs)

        def take(i: int, gate: Gate) -> Form:
            return built.add(self.edited(built, gate, edits[i]) if i in edits else gate)

        built.outputs = a.gates().results(a.gates().fold(variables(self.inputs), take, every=False))
        if not step.get("inputs"):
            built.require_built(b.gates(), built.outputs)
            return
        inputs = read_forms(step["inputs"], self.inputs)
        for form, x in zip(inputs, variables(self.inputs), strict=True):
            require(form == x or {form - x, x - form} <= set(self.domain), "an input is not equal to its replacement")
        again = Builder(self.inputs)
        again.require_built(b.gates(), built.results(again.copy(built, inputs)))

    def by_sum(self, step: Json, a: Body, b: Body) -> None:
        circuit = a.gates("call")
        built = Builder(self.inputs)
        before = variables(circuit.size)
        after = built.copy(circuit)
        for part in step.get("parts", []):
            value = read_form(part["value"], circuit.size)
            start = Function(self.inputs, 1, self.domain, Body(circuit=Circuit(self.inputs, circuit.gates, [value])))
            result, totals = follow_inner(start, part.get("steps", []))
            require(totals == [0], "a part is not replaced exactly")
            before.append(value)
            after += result.results(built.copy(result))
        outputs = read_forms(step.get("outputs", []), len(before))
        require([form.at(before) for form in outputs] == circuit.outputs, "the parts do not add up")
        built.require_built(b.gates(), [form.at(after) for form in outputs])

    def by_calls(self, step: Json, a: Body, b: Body) -> None:
        stand_ins = [follow_inner(callee, step["callees"][i]) for i, callee in enumerate(a.callees)]
        circuit = a.gates()
        built = Builder(self.inputs)
        moves = [Fraction(0)] * circuit.size

        def take(i: int, gate: Gate) -> Form:
            moved = [move(arg, moves) for arg in circuit.gates[i].args]
            if gate.op == "call":
                stand_in, totals = stand_ins[gate.call[0]]
                output = stand_in.outputs[gate.call[1]]
                for inner in stand_in.gates:
                    moved.append(max(move(arg, moved) for arg in inner.args))
                moves[self.inputs + i] = totals[gate.call[1]] + move(output, moved)
                return output.at(built.copy(stand_in, gate.args))
            moves[self.inputs + i] = max(moved)
            if gate.op == "choice" and moved[0]:
                lo, hi = (gate.args[1] - gate.args[2]).range(built.ranges(self.box))
                gap = max(-lo, hi)
                require(isinstance(gap, Fraction), "the branches of a choice may be any distance apart")
                moves[self.inputs + i] += Fraction(gap)
            return built.add(gate)

        built.require_built(b.gates(), circuit.results(circuit.fold(variables(self.inputs), take, every=False)))
        self.add([move(form, moves) for form in circuit.outputs])

    def by_minima(self, step: Json, a: Body, b: Body) -> None:
        expansion = Expansion(a.continuous())
        for relation in step.get("relations", []):
            weighted = expansion.apply(tuple(relation["laws"]), list(map(Fraction, relation["weights"])))
            require(follows(weighted, relation.get("multipliers", []), self.domain, self.box), "a relation may fail")
        built = Builder(self.inputs)
        minima = [(c, built.add(Gate("min", tuple(expansion.laws[j] for j in m)))) for m, c in expansion.sum.items()]
        built.require_built(b.gates(), [total(minima)])

    def by_cases(self, step: Json, a: Body, b: Body) -> None:
        require(not any(body.circuit and body.circuit.has("call") for body in (a, b)), "a function has calls")
        self.add(list(map(Fraction, step.get("bounds", []))))
        self.follow_tree(step, [b, a] if step.get("side") else [a, b])

    def by_compose(self, _: Json, a: Body, b: Body) -> None:
        require(self.property and not self.composed, "there is no property to apply")
        assert self.property is not None
        tested = self.property.circuit
        require(not any(self.totals) or not tested.has("choice"), "a property that may jump needs the very function")
        built = Builder(self.inputs)
        values = tested.results(built.copy(tested, variables(self.inputs) + a.gates().results(built.copy(a.gates()))))
        moves = [Fraction(0)] * self.inputs + self.totals
        for gate in tested.gates:
            moves.append(max(move(arg, moves) for arg in gate.args))
        raised = [value + constant(move(form, moves)) for value, form in zip(values, tested.outputs, strict=True)]
        built.require_built(b.gates(), raised)
        self.composed = True
        self.totals = [Fraction(0)] * len(raised)

    def by_refute(self, step: Json, a: Body, b: Body) -> None:
        require(self.ended and not step.get("side"), "a refutation is not the last step")
        bad = self.property
        if bad is None:
            zero = Body(circuit=Circuit(self.inputs, [], [Form()] * len(self.totals)))
            require(b == zero, "the second function is not 0")
            bound = Fraction(step.get("bound", 0))
            bad = beyond(a.gates(), bound)
            self.add([bound] * len(self.totals))
        elif self.composed:
            bad = Property(a.gates(), bad.terms)
        refute(step, bad, a, self.inputs, self.domain, self.regions)

    def by_prune(self, step: Json, a: Body, b: Body) -> None:
        circuit, on, off = a.gates(), step.get("on", []), step.get("off", [])
        is_relu = [gate.op == "max" and len(gate.args) == 2 and gate.args[0] == Form() for gate in circuit.gates]
        require(all(is_relu), "only relus can be pruned")
        wrong = [-circuit.gates[i].args[1] for i in on] + [circuit.gates[i].args[1] for i in off]
        bad = Property(Circuit(self.inputs, circuit.gates, wrong), [[(i, True)] for i in range(len(wrong))])
        refute(step, bad, a, self.inputs, self.domain, self.regions)
        built = Builder(self.inputs)

        def take(i: int, gate: Gate) -> Form:
            if i in off:
                return Form()
            return gate.args[1] if i in on else built.add(gate)

        built.require_built(b.gates(), circuit.results(circuit.fold(variables(self.inputs), take, every=False)))

    def follow_tree(self, step: Json, bodies: list[Body]) -> None:
        Tree(step, self.inputs, self.regions, bodies).check(self.domain)
        self.append_rows(read_forms(step.get("rows", []), self.inputs))


def follow_inner(start: Function, steps: Json) -> tuple[Circuit, list[Fraction]]:
    """Returns the circuit that inner steps lead to, and their totals."""
    state = State(start, Body())
    for step in steps:
        require(not step.get("side") and ("result" in step or step["rule"] == "narrow"), "an inner step needs a result")
        state.take(step)
    return state.sides[0].continuous(), state.totals
