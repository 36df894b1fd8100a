"""Infers what plain arrays represent. Input with two plausible readings is rejected."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._formats import ItemError, are_homology_dimensions

_Arrays = Sequence[NDArray[Any]]

KINDS = ("cloud", "diagram", "series", "image", "distances", "graph")

_MAX_EXAMINED_ITEM_COUNT = 64
_MAX_SPATIAL_DIMENSION = 3
# Arrays of one shape are not taken for images if one side is at least this multiple of the other.
_MIN_ASPECT_RATIO = 4
_COUNTER_NAME = re.compile(r"time|event|index|unnamed", re.IGNORECASE)

# The kinds that a stage reads from plain arrays. Any other stage reads clouds.
_STAGE_INPUT_KINDS = {
    "rips": ("cloud", "distances"),
    **dict.fromkeys(("crop", "steps", "fourier"), ("series",)),
    **dict.fromkeys(("cubical", "pixels", "downsample", "threshold", "local_features"), ("image",)),
    **dict.fromkeys(("height_filtration", "radial_filtration", "density_filtration"), ("image",)),
    "distance_transform": ("image",),
    **dict.fromkeys(("graph_persistence", "vertices", "spectrum"), ("graph",)),
    **dict.fromkeys(("edges", "weisfeiler_lehman"), ("graph",)),
    **dict.fromkeys(("distinct", "normalise_mass"), ("cloud", "diagram")),
    **dict.fromkeys(
        ("birth_persistence", "persistence_weight", "infinite_bars", "most_persistent", "merge"),
        ("diagram",),
    ),
}


def get_input_kinds(stage_type: str | None, representation_type: str | None) -> tuple[str, ...]:
    """Return the kinds that a computation reads, given its first stage and its representation."""
    if stage_type is not None:
        return _STAGE_INPUT_KINDS.get(stage_type, ("cloud",))
    return ("cloud", "diagram") if representation_type in (None, "atol") else ("diagram",)


def _has_ordered_pairs(rows: NDArray[Any], birth_column: int = 0) -> bool:
    return not (rows[:, birth_column + 1] < rows[:, birth_column]).any()


def _is_bar_table(rows: NDArray[Any], dimension_column: int) -> bool:
    return _has_ordered_pairs(rows, 1 if dimension_column == 0 else 0) and are_homology_dimensions(
        rows[:, dimension_column]
    )


def _has_giotto_padding(arrays: _Arrays) -> bool:
    """Return whether all items have the same last column, sorted, as giotto-tda's diagrams do."""
    dimensions = arrays[0][:, 2]
    return bool((dimensions[1:] >= dimensions[:-1]).all()) and all(
        np.array_equal(array[:, 2], dimensions) for array in arrays
    )


def is_distance_matrix(array: NDArray[Any]) -> bool:
    return (
        array.ndim == 2
        and array.shape[0] == array.shape[1]
        and np.allclose(array.diagonal(), 0, atol=1e-6)
        and np.allclose(array, array.T, rtol=1e-3)
    )


def _infer_diagram_or_cloud(arrays: _Arrays) -> str:
    first = arrays[0]
    if first.shape[1:] == (3,):
        may_be_diagram = _is_bar_table(first, 0) or _is_bar_table(first, 2)
    else:
        may_be_diagram = first.shape[1:] == (2,) and _has_ordered_pairs(first)
    if not may_be_diagram or any(array.shape[1:] != first.shape[1:] for array in arrays):
        return "cloud"
    rows = np.concatenate(arrays)
    if rows.shape[1] == 2:
        if not _has_ordered_pairs(rows):
            return "cloud"
    elif _is_bar_table(rows, 2):
        if _has_giotto_padding(arrays) and (rows[:, 0] == rows[:, 1]).any():
            return "diagram"
    elif not _is_bar_table(rows, 0):
        return "cloud"
    if np.isposinf(rows).any():
        return "diagram"
    raise ValueError(
        f"the items are arrays of shape (n, {rows.shape[1]}) that are valid both as point clouds "
        "and as persistence diagrams; pass kind='cloud' or kind='diagram'"
    )


def _infer_square_kind(arrays: _Arrays) -> str | None:
    if all(map(is_distance_matrix, arrays)):
        return "graph" if all(np.isin(array, (0, 1)).all() for array in arrays) else "distances"
    is_symmetric = all(np.allclose(array, array.T) for array in arrays)
    return None if is_symmetric else "image"  # such as correlations, or weighted edges


def _infer_any_kind(arrays: _Arrays) -> str:
    """Return the kind of non-empty arrays, when no stage restricts it."""
    first = arrays[0]
    if first.ndim != 2:
        return "series" if first.ndim == 1 else "image"
    shapes = {array.shape for array in arrays if array.ndim == 2}
    row_counts, column_counts = (set(counts) for counts in zip(*shapes, strict=True))
    max_row_count, max_column_count = max(row_counts), max(column_counts)
    kind = None
    if all(rows == columns for rows, columns in shapes) and max_row_count > _MAX_SPATIAL_DIMENSION:
        kind = _infer_square_kind(arrays)
    elif len(column_counts) > 1:
        # Clouds of different dimensions are an error, which the reader of clouds reports.
        is_narrow = min(column_counts) <= _MAX_SPATIAL_DIMENSION and len(row_counts) > 1
        kind = "cloud" if is_narrow else "series" if len(row_counts) == 1 else "image"
    elif max_column_count <= _MAX_SPATIAL_DIMENSION:
        kind = _infer_diagram_or_cloud(arrays)
    elif max_row_count * _MIN_ASPECT_RATIO <= max_column_count and len(row_counts) == 1:
        kind = "series"
    elif max_row_count >= _MIN_ASPECT_RATIO * max_column_count or len(row_counts) > 1:
        kind = "cloud"
    if kind is None:
        raise ValueError(
            f"the items have shapes such as {first.shape}, which several kinds can have; pass "
            "kind='image', 'series', 'cloud', 'distances' or 'graph'"
        )
    return kind


def infer_kind(arrays: _Arrays, input_kinds: tuple[str, ...]) -> str:
    """Return which of `input_kinds` the items `arrays` have."""
    arrays = [array for array in arrays if array.size]
    if "cloud" not in input_kinds or not arrays:
        return input_kinds[0]
    if input_kinds == KINDS:
        return _infer_any_kind(arrays)
    if "distances" in input_kinds and all(map(is_distance_matrix, arrays)):
        if all(len(array) < 3 or np.isin(array, (0, 1)).all() for array in arrays):
            raise ValueError(
                "the items are symmetric matrices that are valid as distance matrices, but also as "
                "clouds or adjacency matrices; pass kind='distances' or kind='cloud'"
            )
        return "distances"
    shape = arrays[0].shape
    is_wide = len(shape) == 2 and shape[1] >= max(shape[0], 4)
    if is_wide and all(len(a) == shape[0] or a.shape == a.shape[::-1] for a in arrays):
        raise ValueError(
            f"the items have shapes such as {shape}, which as clouds have no more points than "
            "dimensions; pass kind='cloud', or kind='series', 'image', 'distances' or 'graph'"
        )
    return _infer_diagram_or_cloud(arrays) if "diagram" in input_kinds else "cloud"


def check_ordered_pairs(arrays: _Arrays) -> None:
    """Reject arrays of shape (n, 2) that are more likely to be clouds than diagrams."""
    tables = {i: array for i, array in enumerate(arrays) if array.shape[1:] == (2,)}
    if not tables or _has_ordered_pairs(np.concatenate(list(tables.values()))):
        return
    index = next(i for i, array in tables.items() if not _has_ordered_pairs(array))
    raise ItemError(
        index,
        "expected a persistence diagram, but a death is less than its birth. Compute the diagrams "
        "of clouds with a stage such as Cech; for extended persistence, pass kind='diagram'",
    )


def check_bookkeeping_columns(arrays: _Arrays, axes: Sequence[str]) -> None:
    """Reject a column from which a model would learn how the items were acquired."""
    examined = [array for array in arrays[:_MAX_EXAMINED_ITEM_COUNT] if len(array) > 2]
    if len(examined) < 4:
        return
    is_constant = np.all([(array == array[0]).all(axis=0) for array in examined], axis=0)
    for index, axis in enumerate(axes):
        columns = [array[:, index] for array in examined]
        if is_constant[index] and len({column[0] for column in columns}) > 1:
            cause = "is constant within each item but differs between items, like an id or a label"
        elif _COUNTER_NAME.match(axis) and all((c[1:] >= c[:-1]).all() for c in columns):
            cause = "ascends with the rows, like a clock or a counter"
        else:
            continue
        raise ValueError(f"column {axis!r} {cause}; drop it, or pass kind='cloud' to keep it")


def move_dimension_last(arrays: _Arrays) -> list[NDArray[Any]]:
    """Reorder three-column diagrams into (birth, death, dimension)."""
    tables = [array if array.size else np.empty((0, 3)) for array in arrays]
    for index, table in enumerate(tables):
        if table.shape[1:] != (3,):
            raise ItemError(
                index, f"expected the shape (n, 3) of the other items, got {table.shape}"
            )
    rows = np.concatenate(tables)
    is_first, is_last = _is_bar_table(rows, 0), _is_bar_table(rows, 2)
    if is_last and (not is_first or _has_giotto_padding(tables)):
        return tables
    if is_first and not is_last:
        return [table[:, [1, 2, 0]] for table in tables]
    if is_first:
        raise ValueError(
            "the first and the last column of the diagrams are both valid as homology dimensions; "
            "pass each item as a list of (n, 2) arrays by dimension"
        )
    raise ValueError(
        "expected persistence diagrams, but the rows are neither (birth, death, dimension) nor "
        "(dimension, birth, death). Compute the diagrams of clouds with a stage such as Cech, "
        "or use the representation 'atol'"
    )


def infer_time_axis(arrays: _Arrays, variable_count: int | None) -> int | None:
    """Return the axis of time in two-dimensional series; None if there are no such series."""
    shapes = {array.shape for array in arrays if array.ndim == 2}
    if not shapes:
        return None
    row_counts, column_counts = (set(counts) for counts in zip(*shapes, strict=True))
    if variable_count is not None:
        return 0 if column_counts == {variable_count} != row_counts else 1
    if len(row_counts) > 1 or (column_counts == {1} and row_counts != {1}):
        return 0
    if len(column_counts) > 1 or max(row_counts) < max(column_counts):
        return 1
    raise ValueError(
        f"the series have the shape {shapes.pop()}; pass time_axis=0 if each row is a time step, "
        "or time_axis=1 if each column is, as in aeon"
    )
