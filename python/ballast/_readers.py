"""Reads the items of `X` into the channels and values of a native Sample."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from os import PathLike
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.utils import check_array

from . import _core, _formats, _graphs, _kinds
from ._annotated import read_annotated
from ._formats import ItemError, is_sequence, map_items, to_real_array
from ._items import MEASURE_KINDS, ChannelArray, Graph
from ._layout import Columns, Layout, ReadOptions


def _check_table(options: ReadOptions, shape: tuple[int, ...]) -> None:
    """Reject a table of numbers unless its rows are known to be items."""
    if options.layout is None:
        has_row_items = options.kind != "auto" or "series" in options.input_kinds
    elif options.layout.item_ndim is None:
        channel = options.layout.channels[0]
        has_row_items = channel.kind == "series" and len(channel.axes) == 1
    else:
        has_row_items = options.layout.item_ndim == 1
    if not has_row_items:
        raise ValueError(
            f"X is a table of shape {shape}, but a list of items is expected. Reshape your data: "
            "pass a single item as [item], and a table of points as a list with a data frame for "
            "each item. If each row is an item, set `kind`, such as 'series' or 'distances'. To fit "
            "a model to a representation, use its parameter `representation`"
        )


def list_items(X: Any, options: ReadOptions) -> Sequence[Any]:
    """Return `X` as a sequence of items."""
    if _formats.is_sparse(X) or _formats.is_networkx_graph(X):
        raise ValueError("X is a single sparse matrix or graph; pass a list of them")
    if isinstance(X, str | bytes | PathLike | Mapping | set) or not (
        hasattr(X, "__iter__") or hasattr(X, "__array__")
    ):
        raise ValueError(f"X must be a list or an array of items, got {type(X).__name__}")
    if hasattr(X, "__array__"):
        array = np.asanyarray(X)
        is_table = array.dtype.kind != "O" or array.size == 0 or np.isscalar(array.flat[0])
        if array.ndim > 2 or not is_table or (len(array.shape) == 1 and array.size == 0):
            return list(array)
    else:
        items = list(X)
        if not items or not _is_row(items[0], options):
            return items
        if any(not hasattr(item, "__len__") or len(item) != len(items[0]) for item in items):
            return items
        array = np.array(map_items(to_real_array, items))
    _check_table(options, array.shape)
    allows_infinity = options.get_known_kind() == "distances"
    return list(check_array(array, ensure_all_finite=not allows_infinity, input_name="X"))


def _is_row(item: object, options: ReadOptions) -> bool:
    """Return whether `item` may be a point of a single item that was passed as `X`."""
    if isinstance(item, list | tuple):
        return len(item) > 0 and np.isscalar(item[0])
    is_vector = type(item) is np.ndarray and item.ndim == 1 and item.dtype.kind != "O"
    is_cloud = options.get_default_kind() == "cloud"
    is_cloud = is_cloud and (options.layout is not None or "series" not in options.input_kinds)
    return is_vector and is_cloud and np.size(item) > 0  # type: ignore[arg-type]


def _to_plain_array(value: Any) -> NDArray[Any]:
    if type(value) is np.ndarray:
        return to_real_array(value)
    channel = value.channel if isinstance(value, ChannelArray) else None
    if channel and (value.weights is not None or channel.kind == "rotated_diagram"):
        raise ValueError(
            f"channel {channel.name!r} has weights or rotated coordinates, so it cannot be mixed "
            "with plain arrays"
        )
    if _formats.is_frame(value) and _formats.get_column_names(value) not in (
        [],
        ["birth", "death"],
    ):
        raise ValueError("a data frame with column names cannot be mixed with plain arrays")
    return to_real_array(value)


def _make_channels(
    options: ReadOptions, inferred: Sequence[_core.Channel]
) -> Sequence[_core.Channel]:
    """Return the channels of values without names, which match the fitted ones by position."""
    if options.layout is None:
        return inferred
    expected = options.layout.channels
    if len(inferred) != len(expected):
        raise ValueError(
            f"expected items with the channels {[channel.name for channel in expected]}, got "
            f"{len(inferred)} array(s) per item. A single item is passed as [item]"
        )
    return expected


def _read_bars(tables: Sequence[NDArray[Any]], options: ReadOptions) -> Columns:
    """Read rows (birth, death, dimension[, weight]), in which an unknown dimension is -1."""
    has_dimensions = [table[0, 2] >= 0 for table in tables if len(table)]
    if any(has_dimensions) and not all(has_dimensions):
        raise ValueError("only some of the diagrams have a column of homology dimensions")
    if has_dimensions and not has_dimensions[0]:
        channels = _make_channels(options, [_core.Channel("diagram")])
        return Columns(Layout(channels), _formats.split_bars(tables, [-1])[1])
    if options.layout is None:
        dimensions, values = _formats.split_bars(tables, None)
        channels = list(map(_formats.make_homology_channel, dimensions))
        return Columns(Layout(channels, is_split_by_dimension=True), values)
    channels = options.layout.channels
    dimensions = [channel.homology_dimension for channel in channels]  # type: ignore[misc]
    is_rotated = any(channel.kind != "diagram" for channel in channels)
    if None in dimensions or len(set(dimensions)) < len(dimensions) or is_rotated:
        raise ValueError(
            f"expected items with the channels {[channel.name for channel in channels]}, got "
            "diagrams with a column of homology dimensions"
        )
    return Columns(options.layout, _formats.split_bars(tables, dimensions)[1])


def _read_diagram_lists(items: Sequence[Any], count: int, options: ReadOptions) -> Columns:
    """Read items that are lists of `count` arrays, by homology dimension."""
    for index, item in enumerate(items):
        if not hasattr(item, "__len__") or len(item) != count:
            raise ItemError(index, f"expected a list of {count} diagrams, as in the other items")
    channels = _make_channels(options, list(map(_formats.make_homology_channel, range(count))))
    columns = [map_items(_to_plain_array, column) for column in zip(*items, strict=True)]
    for channel, column in zip(channels, columns, strict=True):
        if options.kind == "auto" and channel.kind == "diagram":
            _kinds.check_ordered_pairs(column)
    return Columns(Layout(channels), columns)


def _read_graphs(items: Sequence[Any], options: ReadOptions) -> Columns:
    if options.get_known_kind() not in (None, "graph"):
        raise ValueError(f"expected items of kind {options.get_known_kind()!r}, got graphs")
    axes = () if options.layout else _graphs.list_axes(items)
    channels = _make_channels(options, [_core.Channel("graph", axes=axes)])
    axes = channels[0].axes
    graphs = map_items(lambda graph: _graphs.convert_graph(graph, axes), items)
    return Columns(Layout(channels), [graphs])


def _read_frames(items: Sequence[Any], first: Any, options: ReadOptions) -> Columns:
    if options.allows_diagrams() and _formats.has_bar_columns(first):
        return _read_bars(map_items(_formats.convert_bar_frame, items), options)
    names = _formats.get_column_names(first)
    kind = options.get_default_kind()
    if options.get_known_kind() is None and first.shape[0] == first.shape[1] and kind == "cloud":
        arrays = map_items(lambda frame: _formats.convert_frame(frame, ()), items)
        if "distances" in options.input_kinds and all(map(_kinds.is_distance_matrix, arrays)):
            kind = "distances"
    if kind not in ("cloud", "series") or not names:
        arrays = map_items(lambda frame: _formats.convert_frame(frame, ()), items)
        return _read_arrays(arrays, replace(options, time_axis=0))
    channels = _make_channels(options, [_core.Channel(kind, axes=names)])
    axes = channels[0].axes
    arrays = map_items(lambda frame: _formats.convert_frame(frame, axes), items)
    if options.get_known_kind() is None and kind == "cloud":
        _kinds.check_bookkeeping_columns(arrays, axes)
    return Columns(Layout(channels), [arrays])


def _read_arrays(items: Sequence[Any], options: ReadOptions) -> Columns:
    arrays = map_items(_to_plain_array, items)
    kind = options.get_known_kind() or _kinds.infer_kind(arrays, options.input_kinds)
    if kind == "graph":
        return _read_graphs(arrays, options)
    first = next((array for array in arrays if array.size), arrays[0])
    if kind == "diagram" and first.shape[1:] == (3,):
        return _read_bars(_kinds.move_dimension_last(arrays), options)
    if kind == "diagram" and options.kind == "auto":
        _kinds.check_ordered_pairs(arrays)
    channels = _make_channels(options, [_core.Channel(kind)])
    time_axis = None
    if kind == "series":
        time_axis = options.time_axis
        if time_axis is None and options.layout is not None:
            time_axis = options.layout.time_axis
        if time_axis is None:
            variable_count = len(channels[0].axes) if options.layout else None
            time_axis = _kinds.infer_time_axis(arrays, variable_count)
        if time_axis == 1:
            arrays = [array.T for array in arrays]
    return Columns(Layout(channels, time_axis, first.ndim), [arrays])


def _get_entries(items: Sequence[Any], keys: Sequence[Any]) -> list[list[Any]]:
    for index, item in enumerate(items):
        if not isinstance(item, Mapping) or item.keys() != set(keys):
            raise ItemError(index, f"expected a dict with the keys {list(keys)}")
    return [[item[key] for item in items] for key in keys]


def _read_weighted(items: Sequence[Any], options: ReadOptions) -> Columns:
    points, weights = _get_entries(items, ("points", "weights"))
    columns = read_columns(points, options)
    channels, values = columns.layout.channels, columns.values[0]
    if len(channels) > 1 or channels[0].kind not in MEASURE_KINDS or isinstance(values, dict):
        raise ValueError("'points' must be a cloud, a series or an (n, 2) diagram")
    weighted_values = [
        {"points": value["points"] if isinstance(value, dict) else value, "weights": item_weights}
        for value, item_weights in zip(values, weights, strict=True)
    ]
    return replace(columns, values=[weighted_values], history=None, content_hashes=None)


def _read_named_channels(items: Sequence[Any], keys: list[Any], options: ReadOptions) -> Columns:
    """Read items that are dicts from channel names to values."""
    expected = (
        {channel.name: channel for channel in options.layout.channels} if options.layout else {}
    )
    if expected and set(map(str, keys)) != set(expected):
        raise ValueError(f"expected items with the channels {list(expected)}, got {keys}")
    channels, values, time_axis = [], [], None
    for key, column in zip(keys, _get_entries(items, keys), strict=True):
        layout = options.layout and replace(options.layout, channels=[expected[str(key)]])
        part = read_columns(column, replace(options, layout=layout))
        if len(part.values) > 1 or part.layout.requires_weights:
            raise ValueError(f"channel {key!r} must be a single array, data frame or graph")
        channel = part.layout.channels[0]
        dimension = channel.homology_dimension
        if channel.kind == "diagram" and str(key)[:1] == "H" and str(key)[1:].isdecimal():
            dimension = int(str(key)[1:])
        channels.append(
            _core.Channel(channel.kind, str(key), channel.axes, channel.unit, dimension)
        )
        values.append(part.values[0])
        time_axis = part.layout.time_axis if time_axis is None else time_axis
    return Columns(Layout(channels, time_axis), values)


def read_columns(items: Sequence[Any], options: ReadOptions) -> Columns:
    """Read a non-empty sequence of items, in the format of the first one that is not empty."""
    if columns := read_annotated(items, options):
        return columns
    first = next((item for item in items if not is_sequence(item) or len(item)), items[0])
    if isinstance(first, Mapping):
        if first.keys() == {"points", "weights"}:
            return _read_weighted(items, options)
        if not first:
            raise ItemError(0, "the dict has no channels")
        return _read_named_channels(items, list(first), options)
    if options.layout is not None and options.layout.requires_weights:
        raise ValueError(
            "the training items had the weights that a transformer gave their points, but these "
            "items are plain arrays; pass the transformer's output unchanged"
        )
    if isinstance(first, Graph) or _formats.is_sparse(first) or _formats.is_networkx_graph(first):
        return _read_graphs(items, options)
    if _formats.is_frame(first):
        return _read_frames(items, first, options)
    if is_sequence(first):
        is_pair_list = _formats.is_gudhi_pair(first[0]) if len(first) else options.allows_diagrams()
        is_array_list = len(first) > 0 and not is_pair_list and _is_point_list(first[0])
    else:
        shape: Sequence[int] = getattr(first, "shape", ())
        may_be_image = options.get_known_kind() is None and "image" in options.input_kinds
        is_pair_list = False
        is_array_list = len(shape) == 3 and (shape[2] == 2 or not may_be_image)
    if options.allows_diagrams() and is_pair_list:
        return _read_bars(map_items(_formats.convert_gudhi_pairs, items), options)
    if options.allows_diagrams() and is_array_list:
        return _read_diagram_lists(items, len(first), options)
    kind = options.get_default_kind()
    if is_pair_list or (is_array_list and is_sequence(first) and kind != "image"):
        raise ValueError(
            f"expected items of kind {kind!r}, got lists of diagrams. An item with several "
            "channels is passed as a dict from channel names to values"
        )
    return _read_arrays(items, options)


def _is_point_list(value: Any) -> bool:
    """Return whether `value` is a list of points, as opposed to a point or a number."""
    if is_sequence(value) or (isinstance(value, np.ndarray) and value.ndim == 1):
        return len(value) == 0 or not np.isscalar(value[0])
    return getattr(value, "ndim", 0) == 2
