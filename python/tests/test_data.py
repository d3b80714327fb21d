"""Numbers and names arrive exactly as they are."""

from decimal import Decimal
from fractions import Fraction
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pytest
import torch
from conftest import EXAMPLES

import hinge

TENTH = np.longdouble(1) / 10


@pytest.mark.parametrize(
    ("y", "last"),
    [
        ([0, 0.1], Fraction(0.1)),
        ((0, 5e-324), Fraction(5e-324)),
        (np.array([0, 0.1], np.float32), Fraction(13421773, 2**27)),
        (np.array([0, 0.1], np.float16), Fraction(819, 8192)),
        (np.array([0, 0.1], ">f8"), Fraction(0.1)),
        (np.array([0, 7], ">i2"), 7),
        (np.array([0, 9, 0.1, 9])[::2], Fraction(0.1)),
        (np.array([0, TENTH]), Fraction(*TENTH.as_integer_ratio())),
        (np.array([False, True]), 1),
        (np.array([0, 2**64 - 1], np.uint64), 2**64 - 1),
        (np.array([0, -(2**53) - 1]), -(2**53) - 1),
        ([0.5, 2**53 + 1], 2**53 + 1),
        ([0, 10**400], 10**400),
        ([0.25, Fraction(1, 3)], Fraction(1, 3)),
        ([Decimal("1E+2"), Decimal("0.1")], Fraction(1, 10)),
        (["0", "2/3"], Fraction(2, 3)),
        (range(2), 1),
        (pd.Series([0, 2**53 + 1], dtype="Int64"), 2**53 + 1),
        (torch.tensor([0, 0.1], dtype=torch.bfloat16, requires_grad=True), Fraction(205, 2048)),
    ],
)
def test_numbers_are_exact(y: Any, last: Fraction) -> None:
    assert hinge.table([0.0, 1.0], y)(1, exact=True) == last


@pytest.mark.parametrize(
    ("y", "message"),
    [
        ([0, np.nan], r"y\[1\] is nan"),
        (np.array([np.inf, 0], np.float32), r"y\[0\] is inf"),
        ([Fraction(0), Decimal("NaN")], r"y\[1\] is NaN"),
        ([0, None], r"y\[1\] is None"),
        ([0, "1,5"], r"y\[1\] is '1,5'"),
        (pd.Series([0, None], dtype="Int64"), r"y\[1\]"),
        (np.ma.array([0, 1], mask=[0, 1]), r"y\[1\] is nan"),
        (np.array([0, 1j]), "complex"),
        (np.array([0, 1], "datetime64[s]"), "datetime"),
        ([0, 1, 2], "differ in length"),
        ([[0], [1, 2]], "finite real number"),
    ],
)
def test_bad_numbers_are_refused_with_their_place(y: Any, message: str) -> None:
    with pytest.raises(hinge.InputError, match=message):
        hinge.table([0, 1], y)


def test_floats_in_keywords_are_binary() -> None:
    zero, tenth = hinge.formula("0 x"), hinge.formula("0 x + 0.3")
    assert not hinge.verify(zero, tenth, tol=0.3)  # the float is a little less than 3/10
    assert hinge.verify(zero, tenth, tol=Fraction(3, 10))
    assert hinge.verify(zero, tenth, tol="0.3")
    assert hinge.inspect(hinge.formula("x"), domain=(-np.inf, np.float32(0.1))).max == Fraction(13421773, 2**27)


def test_numbers_may_be_longer_than_python_prints() -> None:
    assert hinge.formula("7^6000 x")(Fraction(1, 3)) == Fraction(7**6000, 3)


@pytest.mark.parametrize("name", ["a,b", '"q"', "-x", "--json", "2", " pad ", "a=b:c", "`", "é\n<b>", "#", "1e3"])
@pytest.mark.parametrize("one", [1, Fraction(1)])
def test_names_stay_names(name: str, one: Any) -> None:
    frame = pd.DataFrame({"note": list("abcd"), name: [0, 0, one, 1], "v": [0, 1, 0, 1], name + "!": [0, 1, 2, 3]})
    f = hinge.read(frame, x=[name, "v"], y=name + "!")
    net = hinge.compile(f)
    assert (net.inputs, net.outputs) == ([name, "v"], [name + "!"])
    assert hinge.inspect(f, fix={name: 1}, select=name + "!").min == 2
    assert hinge.inspect(net, domain={name: (0, 0.5), "v": (0, 1)}).max == 2
    assert net(frame[["v", "note", name]]).ravel().tolist() == [0, 1, 2, 3]
    assert "<b>" not in f._repr_html_()


def test_frames_and_series() -> None:
    series = pd.Series([1.0, 3.0], index=pd.Index([10, 20], name="t"), name="u")
    for f in (hinge.table(series), hinge.read(series.to_frame()), hinge.read(series.reset_index())):
        assert (f.inputs, f.outputs, f(15)) == (["t"], ["u"], 2)
    unnamed = pd.DataFrame([[0, 5, 0], [1, 7, 4]])
    assert hinge.compile(unnamed, x=2, y=1)(2) == 6  # labels win over positions
    assert hinge.compile(unnamed.to_numpy(), x=2, y=1)(6) == 0.5
    assert hinge.table([0, 1], pd.DataFrame({"p": [0, 2], "q": [0, 4]}))([0.5]).tolist() == [[1, 2]]
    with pytest.raises(hinge.InputError, match="the columns are 0, 1, 2"):
        hinge.compile(unnamed)
    thermistor = pd.read_csv(EXAMPLES / "thermistor.csv", comment="#")
    assert hinge.verify(thermistor, EXAMPLES / "thermistor.csv", x="Temperature [C]", y="Resistance [Ohm]")


def test_grids() -> None:
    matrix = pd.read_csv(EXAMPLES / "torque.csv", comment="#", index_col=0, dtype=str)
    file = hinge.read(EXAMPLES / "torque.csv", grid=True)
    assert hinge.verify(hinge.read(matrix, grid=True), file)
    assert hinge.verify(hinge.grid([matrix.index, matrix.columns], matrix.to_numpy()), file)
    values = np.arange(48).reshape(2, 3, 4, 2) ** 2
    f = hinge.grid({"a": [1, 0], "b": range(3), "c": np.arange(4)}, values)
    assert f.inputs == ["a", "b", "c"]
    assert f([0, 2, 1]).tolist() == values[1, 2, 1].tolist()
    with pytest.raises(hinge.InputError, match=r"shape \(3, 2\), but the axes need \(2, 3\)"):
        hinge.grid([[0, 1], [0, 1, 2]], np.zeros((3, 2)))


def test_a_multilinear_grid() -> None:
    f = hinge.grid([[0, 1], [0, 1]], [[0, 0], [0, 1]], between="multilinear")
    assert f([0.5, 0.5]) == 0.25
    assert abs(hinge.compile(f, max_error=0.05)([0.5, 0.5]) - 0.25) <= 0.05


def test_scattered_points() -> None:
    points = np.random.default_rng(1).random((12, 2))
    values = np.sin(points).sum(axis=1)
    net = hinge.compile(hinge.scattered(points, values))
    assert net(points, exact=True).ravel().tolist() == values.tolist()
    holed = [[0, 1], [2, np.nan]]
    assert hinge.grid([[0, 1], [0, 1]], holed, scattered=True)([0.5, 0.5]) == 1.5
    with pytest.raises(hinge.InputError, match=r"values\[1, 1\] is nan"):
        hinge.grid([[0, 1], [0, 1]], holed)


def test_regions() -> None:
    third = Fraction(1, 3)
    f = hinge.regions([{"A": np.ones((1, 1)), "b": [0], "F": [[-0.1]], "g": 0}, ([[-1]], [0], [[third]], [0])])
    assert f([-1, 1], exact=True).tolist() == [Fraction(0.1), third]
    assert hinge.verify(f, hinge.regions(hinge.pieces(f).regions))


def test_pieces_are_a_source() -> None:
    wave = hinge.formula("sin(t)", domain=(0, 3))
    near = hinge.pieces(wave, max_error=0.01)
    assert hinge.compile(near).inputs == ["t"]
    assert hinge.verify(wave, near, tol=0.01).report.startswith("Verdict    within 0.0100000001,")
    assert not hinge.verify(wave, near, tol=0.001)


def test_corners_in_place_of_ranges_are_reported() -> None:
    with pytest.warns(hinge.HingeWarning, match="lower and the upper ends"):
        hinge.formula("x + y", domain=(np.zeros(2), np.ones(2)))
    for ranges in (((0, 1), (2, 3)), ([-1, 1], [-2, 2]), ([0, None], [1, None])):
        hinge.formula("x + y", domain=ranges)


def test_shapes_of_points() -> None:
    one, two = hinge.formula("2 x"), hinge.formula("u = x - y; v = x")
    assert one(1.5) == 3
    assert one([1, 2]).tolist() == [2, 4]
    assert one([[1], [2]]).tolist() == [[2], [4]]
    assert one([10**20, 0.5]).dtype == np.float64
    assert one([]).shape == (0,)
    assert one([Decimal("0.1")]).tolist() == [Fraction(1, 5)]
    assert one([Fraction(1, 2)], exact=False).dtype == np.float64
    assert two([3, 1]).tolist() == [2, 3]
    assert two({"y": [1], "x": [3]}).tolist() == [[2, 3]]
    assert hinge.formula("3")([]).tolist() == [3]
    points = np.arange(48).reshape(2, 6, 4).astype(">f2")[:, ::2, ::2]
    assert np.array_equal(two(points), np.stack([points[..., 0] - points[..., 1], points[..., 0]], axis=-1))
    assert np.array_equal(two(np.asfortranarray(points[0])), two(points)[0])
    with pytest.raises(hinge.InputError, match="one number for each input: x, y"):
        two([1, 2, 3])
    with pytest.raises(hinge.InputError, match=r"^the points: row 2"):
        one([0, np.nan])


def test_labels_of_points_are_never_ignored() -> None:
    f = hinge.formula("x - 2y")
    frame = pd.DataFrame({"y": [1], "x": [5]})
    assert f(frame.iloc[0]).tolist() == [3]
    assert f(pd.Series([5, 1])).tolist() == [3]
    with pytest.raises(hinge.InputError, match="but the inputs are"):
        f(frame.rename(columns={"x": "X"}))


def test_what_is_no_path_is_refused() -> None:
    with pytest.raises(hinge.InputError, match="a dict is not the path of a file to read"):
        hinge.check({"hinge": "certificate"})
    with pytest.raises(hinge.InputError, match="not the path of a file to write"):
        hinge.compile(hinge.read(path=EXAMPLES / "network.json")).save(["f.onnx"])


def test_files_are_read_once_and_never_overwritten() -> None:
    Path("parts").mkdir()
    table = Path("-t.csv")
    table.write_text("0,0\n1,2\n")
    Path("parts/f.pwl").write_text(f'use g = "../-t.csv"; use h = "{table.absolute()}"; g(x) + h(x)')
    with pytest.raises(hinge.InputError, match="never writes over"):
        hinge.pieces("parts/f.pwl", output=table)
    functions = [hinge.read("-t.csv"), hinge.read("parts/f.pwl"), hinge.formula('use g = "-t.csv"; 3 g(x)')]
    table.unlink()
    assert [f(1) for f in functions] == [2, 4, 6]
    with pytest.raises(hinge.InputError, match=r"^-t.csv: No such file"):
        hinge.compile(table)
