"""Arrays, DataFrames and lists of regions as files for the command."""

import io
import json
import numbers
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from ._errors import InputError
from ._flags import is_list, listed
from ._job import File
from ._numbers import Array, array, refuse_gaps, stack, texts
from ._source import Source


class Column(NamedTuple):
    name: str  # empty if it has none
    values: Array


def labelled(data: Any) -> list[tuple[Any, Any]] | None:
    """Return the labels and the columns of a DataFrame, a dict or a structured array, and None for anything else."""
    if isinstance(data, Mapping) or hasattr(data, "columns") and hasattr(data, "items"):
        return list(data.items())
    labels = data.columns if hasattr(data, "columns") else getattr(getattr(data, "dtype", None), "names", None)
    return None if labels is None else [(label, data[label]) for label in labels]


def _name(label: Any) -> str:
    """Return the name for a label. An integer is the position that pandas gives a column without a name."""
    return "" if label is None or isinstance(label, numbers.Integral) else str(label)


def _column(label: Any, data: Any, what: str) -> Column:
    what = what if label is None else f"column {label!r}"
    values = array(data, what)
    if values.ndim != 1:
        raise InputError(f"{what} has the shape {values.shape}, but must be a list of numbers")
    refuse_gaps(values, what)
    return Column(_name(label), values)


def columns(data: Any, what: str) -> list[Column]:
    """Return the columns of anything that has one row for each point."""
    if (pairs := labelled(data)) is not None:
        return [_column(label, column, what) for label, column in pairs]
    values = array(data, what)
    if values.ndim not in (1, 2):
        raise InputError(f"{what} has the shape {values.shape}, but must have one number or one row for each point")
    refuse_gaps(values, what)
    if values.ndim == 1:
        return [Column(_name(getattr(data, "name", None)), values)]
    return [Column("", column) for column in values.T]


def from_columns(inputs: list[Column], outputs: list[Column]) -> Source:
    every = inputs + outputs
    if not inputs or not outputs:
        raise InputError("a table needs a column for an input and one for an output")
    if len({len(column.values) for column in every}) > 1:
        lengths = ", ".join(str(len(column.values)) for column in every)
        raise InputError(f"the columns differ in length ({lengths}); inputs and outputs need one row for each point")
    if len(every[0].values) == 0:
        raise InputError("the table has no rows")
    names: list[str] = []
    for letter, group in (("x", inputs), ("y", outputs)):
        for position, column in enumerate(group, 1):
            names.append(_unused(column.name or letter + (str(position) if len(group) > 1 else ""), names))
    flags: dict[str, Any] = {
        "x": list(range(1, len(inputs) + 1)),
        "y": list(range(len(inputs) + 1, len(every) + 1)),
        "input_name": names[: len(inputs)],
        "output_name": names[len(inputs) :],
    }
    rows = stack([column.values for column in every])
    if rows.dtype.kind == "O":
        lines = "".join(",".join(row) + "\n" for row in texts(rows, "the table"))
        file = File.holding("table.csv", lines.encode(), "the data")
        flags |= {"delimiter": "comma", "decimal": "."}
    else:
        stored = io.BytesIO()
        np.save(stored, rows)
        file = File.holding("table.npy", stored.getvalue(), "the data")
    return Source(file, flags, tuple(names))


def _unused(name: str, taken: list[str]) -> str:
    """Tell equal names apart as the command does in a header."""
    candidates = (name if count == 1 else f"{name}_{count}" for count in range(1, len(taken) + 2))
    return next(candidate for candidate in candidates if candidate not in taken)


def from_frame(data: Any, x: Any, y: Any) -> Source:
    """Take the chosen columns of a DataFrame or an array, by the rules for a file. Others may hold anything."""
    pairs = labelled(data)
    if pairs is None and hasattr(data, "iloc"):
        pairs = [(data.name, data)]
    if pairs is None:
        values = array(data, "the table")
        if values.ndim != 2:
            raise InputError(f"the table has the shape {values.shape}, but must have one row for each point")
        pairs = [(None, column) for column in values.T]
    if hasattr(data, "iloc"):
        # The index serves as input where nothing else can, or where it is asked for by name.
        levels = [(name, data.index.get_level_values(k)) for k, name in enumerate(data.index.names)]
        if len(pairs) == 1 and x is None:
            return from_columns([_column(*level, "the index") for level in levels], [_column(*pairs[0], "the values")])
        pairs += [(name, level) for name, level in levels if name is not None and name in listed(x)]
    labels = [label for label, _ in pairs]
    inputs = [_position(key, labels) for key in listed(x)]
    outputs = [_position(key, labels) for key in listed(y)]
    free = [k for k in range(len(pairs)) if k not in inputs + outputs]
    if not inputs and free and (free[0] == 0 or len(free) == 1):
        inputs = [free.pop(0)]
    if not outputs and len(free) == 1 and (len(pairs) == 2 or x is not None):
        outputs = free
    if not inputs or not outputs or len(set(inputs + outputs)) < len(inputs + outputs):
        raise InputError(f"choose different columns for the inputs with x= and the outputs with y=; {_choices(labels)}")
    return from_columns(*([_column(*pairs[k], f"column {k + 1}") for k in group] for group in (inputs, outputs)))


def _position(key: Any, labels: list[Any]) -> int:
    """Find a column by its label, or else by its position counting from 1."""
    found = [k for k, label in enumerate(labels) if label == key]
    if not found and isinstance(key, numbers.Integral) and 1 <= int(key) <= len(labels):
        return int(key) - 1
    if len(found) != 1:
        raise InputError(f"{'several columns are' if found else 'no column is'} named {key!r}; {_choices(labels)}")
    return found[0]


def _choices(labels: list[Any]) -> str:
    shown = [str(k) if label is None else repr(label) for k, label in enumerate(labels, 1)]
    return f"the columns are {', '.join(shown)}"


def from_grid(axes: Any, values: Any, *, gaps: bool) -> Source:
    """List the nodes of a grid as rows. With `gaps`, those whose value is NaN are left out."""
    pairs = labelled(axes)
    if pairs is None:
        several = any(map(is_list, listed(axes)))
        pairs = [(getattr(axis, "name", None), axis) for axis in (listed(axes) if several else [axes])]
    sides = [_column(label, axis, f"axes[{k}]") for k, (label, axis) in enumerate(pairs)]
    shape = tuple(len(side.values) for side in sides)
    named = values.items() if isinstance(values, Mapping) else [(None, values)]
    outputs = []
    for label, data in named:
        nodes = array(data, "values")
        if nodes.shape[: len(shape)] != shape or nodes.ndim > len(shape) + 1 or nodes.size == 0:
            raise InputError(
                f"values has the shape {nodes.shape}, but the axes need {shape}, with one more axis for several outputs"
            )
        refuse_gaps(np.where(_is_nan(nodes), 0, nodes) if gaps else nodes, "values")
        outputs += [Column(_name(label), column) for column in nodes.reshape(np.prod(shape), -1).T]
    meshes = np.meshgrid(*(side.values for side in sides), indexing="ij")
    inputs = [Column(side.name, mesh.ravel()) for side, mesh in zip(sides, meshes, strict=True)]
    kept = ~np.all([_is_nan(column.values) for column in outputs], axis=0)
    return from_columns(*([Column(name, column[kept]) for name, column in group] for group in (inputs, outputs)))


def _is_nan(values: Array) -> Array:
    return np.asarray(values != values)  # noqa: PLR0124, since isnan does not take objects


def from_matrix(data: Any, *, gaps: bool) -> Source:
    """Take a matrix whose axes are the index and the columns of a DataFrame, or else its first column and row."""
    if hasattr(data, "iloc") and hasattr(data, "columns"):
        return from_grid([data.index, data.columns], data, gaps=gaps)
    cells = array(data, "the matrix")
    if cells.ndim != 2 or min(cells.shape) < 2:
        raise InputError(f"the matrix has the shape {cells.shape}, but needs axes in its first column and first row")
    return from_grid([cells[1:, 0], cells[0, 1:]], cells[1:, 1:], gaps=gaps)


def from_regions(regions: Any) -> Source:
    document = dict(regions) if isinstance(regions, Mapping) and "regions" in regions else {"regions": regions}
    written = []
    for index, region in enumerate(listed(document["regions"])):
        if not isinstance(region, Mapping):
            if len(listed(region)) != 4:
                raise InputError(f"regions[{index}] must be a dict with the keys A, b, F and g, or those four in order")
            region = dict(zip("AbFg", region, strict=True))
        places = {key: f"regions[{index}][{key!r}]" for key in ("A", "b", "F", "g", "Ae", "be") if key in region}
        written.append({key: texts(array(region[key], place), place) for key, place in places.items()})
    names = {key: [str(name) for name in document[key]] for key in ("inputs", "outputs") if key in document}
    text = json.dumps({"hinge": "regions", "version": 1, **names, "regions": written})
    return Source(File.holding("regions.json", text.encode(), "the regions"))
