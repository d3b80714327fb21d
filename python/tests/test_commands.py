"""The commands give what the command line gives, in Python's types."""

import copy
import doctest
import math
import pickle
import shutil
from fractions import Fraction
from pathlib import Path
from typing import Any

import numpy as np
import pytest
from conftest import EXAMPLES, REPOSITORY, command
from IPython.core.formatters import DisplayFormatter

import hinge

THERMISTOR = EXAMPLES / "thermistor.csv"
NETWORK = EXAMPLES / "network.json"


def test_only_a_proof_is_true(slow: hinge.Function) -> None:
    f = hinge.formula("abs(x)")
    proved = [hinge.verify(f, f), hinge.prove(f, claim="y >= 0"), hinge.verify(f, hinge.formula("x"), domain=(0, 1))]
    unproved = [
        hinge.verify(f, hinge.formula("x")),
        hinge.prove(f, claim="y > 0"),
        hinge.prove(f, claim="y >= 0", shard=(1, 2)),
        hinge.verify(slow, slow, timeout=1e-12),
    ]
    assert [result.verdict for result in unproved] == ["different", "violated", "holds", "unknown"]
    for result in proved + unproved:
        for same in (result, pickle.loads(pickle.dumps(result)), copy.deepcopy(result)):
            assert bool(same) == bool(same.verdict) == (result in proved)
            assert str(same.verdict) in repr(same)


def test_witnesses_are_exact() -> None:
    f, g = hinge.formula("relu(x)"), hinge.formula("x/3")
    worst = hinge.verify(f, g, domain=(0, 1), worst=True)
    assert (worst.witness, worst.gap, worst.left, worst.right) == ([1], Fraction(2, 3), [1], [Fraction(1, 3)])
    assert hinge.verify(f, g, worst=True).gap == math.inf
    outcome = hinge.prove(hinge.formula("abs(3x - 1)"), claim="y > 0")
    assert (outcome.witness, outcome.values) == ([Fraction(1, 3)], [0])


def test_properties_and_certificates() -> None:
    never_above = EXAMPLES / "never_above.vnnlib"
    assert hinge.prove(NETWORK, never_above, certificate="-proof.json").certificate == "-proof.json"
    assert hinge.check("-proof.json", NETWORK, never_above)
    other = hinge.check("-proof.json", NETWORK, claim="f <= 0")
    assert (bool(other), other.verdict) == (False, "invalid")
    f = hinge.table([0, 0.1, 1], [0, 1, 0])
    net = hinge.compile(f)
    net.save(certificate="proof.json")
    assert hinge.check("proof.json", f, net).bound == 0


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ({"domain": (-1, 1)}, ["--domain=-1:1"]),
        ({"domain": np.array([[-1, 0.5], [0, 2]])}, ["--domain=-1:1/2,0:2"]),
        ({"domain": {"y": (0, None), 1: [-np.inf, 1]}}, ["--domain=:1,0:"]),
        ({"domain": EXAMPLES / "box.vnnlib"}, ["--domain", EXAMPLES / "box.vnnlib"]),
        ({"along": [(-1, 0), (1, 0.5)], "select": 1, "threads": 1}, ["--along=-1,0:1,1/2"]),
        ({"fix": {"x": Fraction(-1, 3)}, "timeout": "1m30s"}, ["--fix=x=-1/3"]),
        ({"assume": ["-x <= 1", "x <= y"], "grid": False, "domain": None}, ["--assume=-x <= 1 and x <= y"]),
    ],
)
def test_keywords_are_flags(flags: dict[str, Any], words: list[Any]) -> None:
    assert hinge.inspect(NETWORK, **flags).json == command("inspect", NETWORK, *words)


def test_flags_of_a_call_meet_those_of_a_function() -> None:
    f = hinge.formula("x + 2y + 4z", domain=[(0, 1), (0, 2), (0, 3)])
    assert hinge.inspect(f).max == 17
    assert hinge.inspect(f, domain=(0, 1)).max == 7
    assert hinge.inspect(f, domain={"z": (0, 1)}).max == 9
    assert hinge.inspect(f, fix={"y": 0}).max == 13
    assert hinge.inspect(hinge.read(f, fix={"x": 0}), fix={"z": 0}).max == 4
    assert hinge.inspect(hinge.read(f, assume="x <= 0"), assume=["z <= 0"]).max == 4
    assert hinge.verify(f, hinge.formula("0 (x + y + z)"), domain=(0, 1), worst=True).gap == 7
    assert hinge.verify(f, hinge.formula("x + 2y"), left={"fix": {"z": 0}})
    with pytest.raises(hinge.InputError, match="along= cannot follow the domain="):
        hinge.inspect(f, along=[(0, 0, 0), (1, 1, 1)])


def test_a_command_line_may_be_of_any_length() -> None:
    points = [Fraction(k, 7) for k in range(100_000)]
    assert hinge.formula("x" + " " * 200_000)(points).tolist() == points


def test_errors_have_kinds(slow: hinge.Function, temporary: Path) -> None:
    with pytest.raises(hinge.ImpossibleError):
        hinge.compile(hinge.formula("max(x, y, 0)"), depth=1)
    with pytest.raises(hinge.TooLargeError):
        hinge.compile(THERMISTOR, max_neurons=2)
    with pytest.raises(hinge.TimeLimitError):
        hinge.pieces(slow, count=True, timeout=0.05)
    with pytest.raises(hinge.InputError, match="unknown flag: --no-such"):
        hinge.compile(THERMISTOR, no_such=1)
    with pytest.raises(hinge.InputError, match=r"hinge\.formula"):
        hinge.compile("max(x, y)")
    with pytest.raises(hinge.InputError, match="not a source"):
        hinge.compile(abs)
    with pytest.raises(hinge.InputError) as caught:
        hinge.table([0, 0, 1], [1, 2, 3])
    assert str(temporary) not in str(caught.value)
    assert str(pickle.loads(pickle.dumps(caught.value))) == str(caught.value)


def test_warnings_point_at_the_caller(capfd: pytest.CaptureFixture[str]) -> None:
    text = f'use g = "{THERMISTOR}" with domain=1000:2000; g(x)'
    with pytest.warns(hinge.HingeWarning, match="beyond its domain") as caught:
        f = hinge.formula(text)
    assert caught[0].filename == __file__
    assert "Network" in repr(hinge.compile(f, quiet=True))
    assert capfd.readouterr() == ("", "")


def test_saved_files_are_those_of_the_command() -> None:
    Path("cli").mkdir()
    names = ["f.onnx", "f.c", "f.h", "f.json", "f.lp", "f.tex"]
    report = command("compile", EXAMPLES / "controller.json", "--dtype=float64", *[f"-ocli/{name}" for name in names])
    net = hinge.compile(EXAMPLES / "controller.json")
    files = net.save(*names, dtype=np.float64, quiet=True)
    assert (net.neurons, net.widths, net.files) == (report["neurons"], report["widths"], [])
    assert [file["float_error"] for file in files] == [file["float_error"] for file in report["files"]]
    for name in names:
        assert Path(name).read_bytes() == Path("cli", name).read_bytes()
    assert hinge.pieces(THERMISTOR).save("t.c", dtype="int32", out_step="0.01")[0]["max_error"] < 0.02


def test_an_approximation_is_saved_as_it_is() -> None:
    net = hinge.compile(THERMISTOR, max_error=0.5)
    assert 0 < net.deviation <= 0.5
    assert "Wrote" not in repr(net)
    files = net.save("f.json", "f.onnx", "f.tex", certificate="proof.json")
    assert [file["path"] for file in files] == ["f.json", "f.onnx", "f.tex"]
    assert hinge.verify(THERMISTOR, "f.onnx", worst=True).gap <= files[1]["float_error"] <= 0.5
    assert hinge.verify(net, "f.json")
    assert hinge.check("proof.json", THERMISTOR, net)


def test_smooth_formulas() -> None:
    f = hinge.formula("exp(x)", domain=(0, 1))
    x = np.linspace(0, 1, 101)
    assert np.allclose(f(x), np.exp(x), rtol=1e-14, atol=0)
    net = hinge.compile(f, max_error="0.5%", keep=["range"], side="above")
    assert 0 < (net(x) - np.exp(x)).max() <= net.deviation <= 0.005 * (math.e - 1)
    assert hinge.verify(net, net.to_onnx(dtype="float64", quiet=True), tol=1e-14, domain=(0, 1))
    assert hinge.pieces(f, max_knots=3).knots == 3
    assert hinge.pieces(f, max_error=0.01, shards=2).cells == hinge.pieces(f, max_error=0.01).cells
    with pytest.raises(hinge.InputError, match="max-error"):
        hinge.compile(f)
    with pytest.raises(hinge.InputError, match="exact=False"):
        f(Fraction(1))


def test_a_file_beyond_the_error_warns_when_it_is_saved() -> None:
    net = hinge.compile(hinge.formula("1000000 + sin(x)"), domain=(0, 1), max_error=0.01)
    with pytest.warns(hinge.HingeWarning) as caught:
        net.save("f.onnx")
    assert any("no room" in str(warning.message) for warning in caught)


def test_layers_compute_the_network() -> None:
    f = hinge.formula("max(x, y/3, 0) + x")
    net = hinge.compile(f)
    points = np.array([[Fraction(1, 7), 2], [-3, -1]])
    values = points
    for index, (weights, bias) in enumerate(net.exact_layers):
        values = (np.maximum(values, 0) if index else values) @ weights.T + bias
        assert np.array_equal(net.layers[index][0], weights.astype(float))
        assert np.array_equal(net.layers[index][1], bias.astype(float))
    assert values.tolist() == f(points).tolist()
    assert [len(bias) for _, bias in net.layers[:-1]] == net.widths
    assert hinge.verify(pickle.loads(pickle.dumps(net)), f)


def test_inspect_gives_what_it_has_in_time(slow: hinge.Function) -> None:
    facts = hinge.inspect(hinge.formula("u = abs(x)/3; v = x")).outputs[0]
    assert (facts.name, facts.min, facts.max, facts.lipschitz, facts.convex) == ("u", 0, math.inf, Fraction(1, 3), True)
    with pytest.warns(hinge.HingeWarning, match="no full result"):
        assert hinge.inspect(slow, timeout=1).lipschitz is None


def test_results_draw_themselves() -> None:
    f = hinge.read(THERMISTOR)
    net = hinge.compile(f, max_error=1)
    results = [f, net, hinge.verify(f, net), hinge.pieces(f), hinge.inspect(f), hinge.plot(f, log="x")]
    for result in [*results, hinge.prove(NETWORK, claim="f >= -9", domain=(-1, 1))]:
        forms, _ = DisplayFormatter().format(result)
        assert "<svg" in forms["image/svg+xml"]
        assert "<img" in forms["text/html"]
        assert forms["text/plain"] == result.report
    assert set(DisplayFormatter().format(hinge.formula("x + y + z"))[0]) == {"text/plain", "text/html"}
    hinge.plot(f, net, output="gap.png")
    assert Path("gap.png").read_bytes().startswith(b"\x89PNG")


def test_the_guide() -> None:
    shutil.copytree(EXAMPLES, ".", dirs_exist_ok=True)
    pages = [(REPOSITORY / "docs" / name).read_text() for name in ("guide-python.md", "python.md")]
    runner = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS)
    for text in (*pages, hinge.__doc__ or ""):
        spaced = text.replace("\n```", "\n\n```")
        outcome = runner.run(doctest.DocTestParser().get_doctest(spaced, {}, "guide", None, 0))
        assert outcome.attempted > 0
        assert outcome.failed == 0
