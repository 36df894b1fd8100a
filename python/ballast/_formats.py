"""Converters from the data structures of other libraries into the values of a native Sample.

Each takes the values of one channel for all items. None of them imports the library: an object of
a library implies that the library is already loaded.
"""

from __future__ import annotations

import sys
from collections.abc import Callable, Sequence
from numbers import Real
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from . import _core

_T = TypeVar("_T")

_MAX_HOMOLOGY_DIMENSION = 99
_BAR_COLUMN_ROLES = {
    "birth": "birth",
    "death": "death",
    "dimension": "dimension",
    "dim": "dimension",
    "weight": "weight",
    "multiplicity": "weight",
    "count": "weight",
    "persistence": None,
    "lifetime": None,
}


class ItemError(ValueError):
    """An error in the item at a local index. `read_items` adds the index to the message."""

    def __init__(self, index: int, cause: object) -> None:
        super().__init__(index, cause)
        self.index = index
        self.cause = cause


def map_items(convert: Callable[[Any], _T], values: Sequence[Any]) -> list[_T]:
    """Apply `convert` to each value, and attribute any error to its item."""
    results: list[_T] = []
    try:
        for value in values:
            results.append(convert(value))
    except (ValueError, TypeError, OverflowError) as error:
        raise ItemError(len(results), error) from None
    return results


def is_sequence(value: object) -> bool:
    return isinstance(value, list | tuple) or (
        isinstance(value, np.ndarray) and value.dtype.kind == "O" and value.ndim == 1
    )


def is_sparse(value: object) -> bool:
    module = sys.modules.get("scipy.sparse")
    return module is not None and bool(module.issparse(value))


def is_networkx_graph(value: object) -> bool:
    module = sys.modules.get("networkx")
    return module is not None and isinstance(value, module.Graph)


def is_frame(value: object) -> bool:
    return hasattr(value, "columns") and hasattr(value, "to_numpy")


def to_real_array(value: object) -> NDArray[Any]:
    """Return `value` as an array of a real dtype, without a copy if it already is one."""
    if type(value) is np.ndarray and value.dtype.kind in "fiub" and value.ndim > 0:
        return value
    if isinstance(value, np.ma.MaskedArray) and np.ma.is_masked(value):
        raise ValueError("the array has masked values; remove or fill them")
    array = np.asarray(value)
    if array.ndim == 0:
        raise ValueError(f"expected an array, got a value of type {type(value).__name__}")
    if array.dtype.kind == "O":
        return array.astype(np.float64)
    if array.dtype.kind not in "fiub":
        raise ValueError(f"expected real numbers, got the dtype {array.dtype}")
    return array


def get_column_names(frame: Any) -> list[str]:
    """Return the column names of a data frame; empty if they are the default 0, 1, ..."""
    columns = list(frame.columns)
    return [] if columns == list(range(len(columns))) else list(map(str, columns))


def convert_frame(frame: Any, axes: Sequence[str]) -> NDArray[Any]:
    """Return the values of `frame`, with its columns in the order of `axes` if there are any."""
    if not is_frame(frame):
        raise ValueError(f"expected a data frame like the other items, got {type(frame).__name__}")
    names = get_column_names(frame)
    if len(set(names)) < len(names):
        raise ValueError(f"the column names {names} are not unique")
    array = frame.to_numpy()
    if array.dtype.kind not in "fiub":
        for name, column in zip(frame.columns, array.T, strict=True):
            if invalid := [x for x in column if not isinstance(x, Real | np.bool_)]:
                raise ValueError(f"column {name!r}: expected real numbers, got {invalid[0]!r}")
    array = to_real_array(array)
    if not axes or names == list(axes):
        return array
    if set(names) != set(axes):
        raise ValueError(f"expected the columns {list(axes)}, got {list(frame.columns)}")
    return array[:, [names.index(axis) for axis in axes]]


def has_bar_columns(frame: Any) -> bool:
    return {"birth", "death"} <= {name.lower() for name in get_column_names(frame)}


def convert_bar_frame(frame: Any) -> NDArray[np.float64]:
    """Return the rows (birth, death, dimension, weight). A missing dimension is -1."""
    array = convert_frame(frame, ())
    if not has_bar_columns(frame):
        raise ValueError(f"expected the columns birth and death, got {list(frame.columns)}")
    bars = np.tile([0.0, 0.0, -1.0, 1.0], (len(array), 1))
    for name, column in zip(get_column_names(frame), array.T, strict=True):
        if name.lower() not in _BAR_COLUMN_ROLES:
            raise ValueError(f"a diagram cannot have the column {name!r}; drop it")
        if role := _BAR_COLUMN_ROLES[name.lower()]:
            if role == "dimension":
                _check_homology_dimensions(column)
            bars[:, ("birth", "death", "dimension", "weight").index(role)] = column
    return bars


def is_gudhi_pair(value: object) -> bool:
    """Return whether `value` has the structure (dimension, (birth, death))."""
    return (
        isinstance(value, tuple | list)
        and len(value) == 2
        and isinstance(value[0], Real)
        and isinstance(value[1], tuple | list | np.ndarray)
    )


def convert_gudhi_pairs(pairs: Any) -> NDArray[np.float64]:
    """Convert a list of (dimension, (birth, death)) into rows (birth, death, dimension)."""
    if len(pairs) == 0:
        return np.empty((0, 3))
    try:
        dimensions, bars = zip(*pairs, strict=True)
        rows = np.column_stack((np.reshape(bars, (len(pairs), 2)), dimensions)).astype(np.float64)
    except (ValueError, TypeError):
        raise ValueError("expected a list of (dimension, (birth, death))") from None
    _check_homology_dimensions(rows[:, 2])
    return rows


def are_homology_dimensions(values: NDArray[Any]) -> bool:
    return bool(np.isin(values, range(_MAX_HOMOLOGY_DIMENSION + 1)).all())


def _check_homology_dimensions(values: NDArray[Any]) -> None:
    if not are_homology_dimensions(values):
        raise ValueError(
            f"a homology dimension must be an integer in [0, {_MAX_HOMOLOGY_DIMENSION}]"
        )


def make_homology_channel(dimension: int) -> _core.Channel:
    return _core.Channel("diagram", f"H{dimension}", ("birth", "death"), "", dimension)


def split_bars(
    tables: Sequence[NDArray[Any]], dimensions: Sequence[int] | None
) -> tuple[list[int], list[dict[str, Any]]]:
    """Split rows (birth, death, dimension[, weight]) into a ragged diagram for each dimension.

    `dimensions` defaults to those that occur.
    """
    bars = np.concatenate(tables)
    item_indices = np.repeat(np.arange(len(tables)), [len(table) for table in tables])
    if dimensions is None:
        dimensions = np.unique(bars[:, 2]).astype(int).tolist() or [0]
    diagrams = []
    for dimension in dimensions:
        is_selected = bars[:, 2] == dimension
        sizes = np.bincount(item_indices[is_selected], minlength=len(tables))
        diagram = {"points": bars[is_selected, :2], "offsets": np.append(0, sizes.cumsum())}
        if bars.shape[1] > 3:
            diagram["weights"] = bars[is_selected, 3]
        diagrams.append(diagram)
    return list(dimensions), diagrams
