"""What the commands return. The attributes are the keys of the JSON reports, with exact numbers as Fractions."""

import dataclasses
import functools
import json
from fractions import Fraction
from typing import Any, Self, Unpack

from ._display import Shown
from ._errors import InputError
from ._flags import given
from ._job import Reply, scratch
from ._numbers import exact
from ._options import Exporting, Path
from ._source import Call

Point = list[Fraction]


class Verdict(str):
    """A verdict's word, which is true only if it says that the whole claim is proved."""

    def __new__(cls, word: str, partial: bool = False) -> Self:
        verdict = super().__new__(cls, word)
        verdict._partial = partial
        return verdict

    _partial: bool

    def __bool__(self) -> bool:
        return self in ("equal", "within", "holds", "valid") and not self._partial


class Result(Shown):
    """The answer of a command.

    Attributes:
        report: The answer for a person, which is what prints.
        json: The command's JSON report.
        inputs: The names of the inputs.
        domain: The domain in words.
        shard: With `shard=`, a string such as "3/16". The answer is then partial.
    """

    def __init__(self, reply: Reply, plot: Call | None = None) -> None:
        self.json = reply.document
        self.report = f"{reply.report}\nStopped    {reply.error}".lstrip() if reply.error else reply.report
        self.inputs: list[str] = self.json.get("inputs", [])
        self.domain: str | None = self.json.get("domain")
        self.shard: str | None = self.json.get("shard")
        self._plot = plot if len(self.inputs) in (1, 2) else None


class _Decision(Result):
    def __init__(self, reply: Reply, plot: Call | None = None) -> None:
        super().__init__(reply, plot)
        self.verdict = Verdict(self.json.get("verdict", "unknown"), self.shard not in (None, "1/1"))
        self.certificate: str | None = self.json.get("certificate")
        if not reply.report:
            self.report = f"Verdict    {self.verdict}\n{self.report}"

    def __bool__(self) -> bool:
        return bool(self.verdict)


class Comparison(_Decision):
    """The answer of `verify`. It is true only if the two functions are proved equal, or within the tolerance.

    Attributes:
        verdict: "equal", "within", "different" or "unknown".
        witness: With "different" or `worst=True`, a point.
        gap: The largest difference of the outputs there, or `math.inf` if it grows without bound along `ray`.
        left: The outputs of the first function there, and `right` those of the second.
        bound: A proved upper bound on the gap everywhere, if one is known.
    """

    def __init__(self, reply: Reply, plot: Call | None = None) -> None:
        super().__init__(reply, plot)
        self.witness: Point | None = exact(self.json.get("witness"))
        self.gap: Fraction | float | None = exact(self.json.get("gap"))
        self.ray: Point | None = exact(self.json.get("ray"))
        self.left: list[Fraction] | None = exact(self.json.get("left"))
        self.right: list[Fraction] | None = exact(self.json.get("right"))
        self.bound: float | None = self.json.get("bound")
        self.method: str | None = self.json.get("method")
        self.matched: str | None = self.json.get("matched")


class Outcome(_Decision):
    """The answer of `prove`. It is true only if the property is proved on the whole domain.

    Attributes:
        verdict: "holds", "violated" or "unknown".
        witness: With "violated", a point, and `values` are the outputs there.
        float32: With "violated", whether the witness also serves when the network runs in float32.
        settled: With "unknown", the share of the domain on which the property is proved, if that is known.
    """

    def __init__(self, reply: Reply, plot: Call | None = None) -> None:
        super().__init__(reply, plot)
        self.outputs: list[str] = self.json.get("outputs", [])
        self.witness: Point | None = exact(self.json.get("witness"))
        self.values: list[Fraction] | None = exact(self.json.get("values"))
        self.float32: bool | None = self.json.get("float32")
        self.settled: float | None = self.json.get("settled")


class Judgement(_Decision):
    """The answer of `check`. It is true only if the certificate proves its claim.

    Attributes:
        verdict: "valid" or "invalid".
        claim: What the certificate states, in words, and `bound` is the exact bound in it.
        step: With "invalid", the step that fails, counting from 1, and `reason` says why.
    """

    def __init__(self, reply: Reply) -> None:
        super().__init__(reply)
        self.outputs: list[str] = self.json.get("outputs", [])
        self.claim: str = self.json["claim"]
        self.bound: Fraction | None = exact(self.json.get("bound"))
        self.step: int | None = self.json.get("step")
        self.reason: str | None = self.json.get("reason")


class Pieces(Result):
    """The answer of `pieces`. As a source, it is the function that the pieces make up.

    Attributes:
        cells: The number of convex cells on which the function is affine.
        laws: The number of distinct affine maps, unless the cells were only counted.
        knots: For one input, the number of points where the slope changes.
        deviation: The proved bound on the distance between the pieces and the source.
        files: What is known of each file that `output=` named.
    """

    def __init__(self, reply: Reply, plot: Call | None, call: Call) -> None:
        super().__init__(reply, plot)
        self.outputs: list[str] = self.json["outputs"]
        self.cells: int = self.json["cells"]
        self.laws: int | None = self.json.get("laws")
        self.knots: int | None = self.json.get("knots")
        self.deviation: Fraction | None = exact(self.json.get("deviation"))
        self.files: list[dict[str, Any]] = self.json.get("files", [])
        self._call = call.but(output=None, count=None, progress=None, timeout=None)

    def save(self, *paths: Path, **flags: Unpack[Exporting]) -> list[dict[str, Any]]:
        """Write the pieces in the formats of the extensions, and return what is known of each file."""
        if not paths:
            raise InputError("name a file to write, as in save('lookup.c')")
        return list(self._call.but(output=paths, **given(flags)).run().accept().document["files"])

    @functools.cached_property
    def regions(self) -> list[dict[str, Any]]:
        """For each cell, the lists of Fractions A, b, F and g: the function is F x + g where A x <= b."""
        return [{key: exact(value) for key, value in cell.items()} for cell in json.loads(self._exact)["regions"]]

    @functools.cached_property
    def _exact(self) -> bytes:
        with scratch() as folder:
            path = folder / "regions.json"
            self._call.but(output=path, dtype=None, in_step=None, out_step=None).run(folder).accept()
            return path.read_bytes()


@dataclasses.dataclass(frozen=True, kw_only=True)
class Profile:
    """The facts about one output. What was not decided in time is None, and an unbounded extreme is infinite."""

    name: str
    min: Fraction | float | None
    max: Fraction | float | None
    min_at: Point | None
    max_at: Point | None
    min_ray: Point | None
    max_ray: Point | None
    lipschitz: Fraction | float | None
    monotone: list[str | None]
    rises: list[list[Point] | None] | None
    falls: list[list[Point] | None] | None
    convex: bool | None
    concave: bool | None
    not_convex: list[Point] | None
    not_concave: list[Point] | None
    min_depth: int | None
    deviation: Fraction | None


_NOT_NUMBERS = {"name", "monotone", "convex", "concave", "min_depth"}


def _profile(facts: dict[str, Any]) -> Profile:
    values: dict[str, Any] = {field.name: facts.get(field.name) for field in dataclasses.fields(Profile)}
    return Profile(**{key: value if key in _NOT_NUMBERS else exact(value) for key, value in values.items()})


class Inspection(Result):
    """The answer of `inspect`. With one output, the facts of its `Profile` are attributes of this too.

    Attributes:
        outputs: A `Profile` for each output.
    """

    def __init__(self, reply: Reply, plot: Call | None) -> None:
        super().__init__(reply, plot)
        self.outputs = [_profile(facts) for facts in self.json["outputs"]]

    def __getattr__(self, name: str) -> Any:
        if name not in Profile.__dataclass_fields__:
            raise AttributeError(f"'Inspection' object has no attribute {name!r}")
        if len(self.outputs) != 1:
            raise AttributeError(f"there are {len(self.outputs)} outputs, so choose one, as in .outputs[0].{name}")
        return getattr(self.outputs[0], name)


class Picture(Result):
    """The answer of `plot`.

    Attributes:
        svg: The picture, unless it was written to a file.
    """

    def __init__(self, reply: Reply, plot: Call, svg: str | None) -> None:
        super().__init__(reply, plot)
        self.svg = svg
        if svg is not None:
            self._svg = svg
