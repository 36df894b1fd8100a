"""Reads the items that transformers and dataset readers returned, which carry their channels."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from . import _core
from ._formats import ItemError, is_sequence
from ._graphs import convert_graph
from ._items import DIAGRAM_KINDS, MEASURE_KINDS, ChannelArray, Graph
from ._layout import Columns, Layout, ReadOptions


def _match_channel(actual: _core.Channel, expected: _core.Channel, is_transformed: bool) -> None:
    dimensions = {actual.homology_dimension, expected.homology_dimension} - {None}
    if actual.kind in DIAGRAM_KINDS:
        is_unit_unknown = not (actual.unit and expected.unit)
    else:  # the unit of a transformed cloud records a scaling that the training items lacked
        is_unit_unknown = not (is_transformed or expected.unit)
    if len(dimensions) > 1 or (actual.unit != expected.unit and not is_unit_unknown):
        raise ValueError(
            f"expected the {expected.kind} {expected.name!r} with the unit {expected.unit!r}, got "
            f"the {actual.kind} {actual.name!r} with the unit {actual.unit!r}"
        )


def _get_annotated_value(value: Any) -> Any:
    if isinstance(value, Graph):
        return convert_graph(value, ())
    array = np.asarray(value)  # the native module reads an exact ndarray fastest
    return array if value.weights is None else {"points": array, "weights": value.weights}


def read_annotated(items: Sequence[Any], options: ReadOptions) -> Columns | None:
    """Read items that `make_items` returned. Return None unless all values have a channel."""
    is_nested = is_sequence(items[0])
    first = items[0] if is_nested else items[:1]
    if len(first) == 0 or not isinstance(first[0], ChannelArray | Graph):
        return None
    if is_nested and not all(is_sequence(item) and len(item) == len(first) for item in items):
        return None
    columns = list(zip(*items, strict=True)) if is_nested else [tuple(items)]
    channels = []
    for column in columns:
        column_channels = [getattr(value, "channel", None) for value in column]
        if not all(column_channels):
            return None
        channel: Any = column_channels[0]
        if column_channels.count(channel) < len(column):
            index = next(i for i, other in enumerate(column_channels) if other != channel)
            cause = f"expected {channel!r}, got {column_channels[index]!r}"
            raise ItemError(index, f"{cause}. A single item is passed as [item]")
        channels.append(channel)
    kinds = ["diagram" if channel.kind in DIAGRAM_KINDS else channel.kind for channel in channels]
    if options.kind not in ("auto", *kinds):
        raise ValueError(f"kind={options.kind!r}, but the items are of kind {kinds[0]!r}")
    expected_channels = options.layout.channels if options.layout else ()
    for expected in expected_channels:
        for channel in channels:
            if channel.name == expected.name or len(channels) == len(expected_channels) == 1:
                _match_channel(channel, expected, getattr(first[0], "_history", None) is not None)

    histories = [getattr(value, "_history", None) for column in columns for value in column]
    history = histories[0]
    is_transformed = any(histories)
    if is_transformed and not all(histories) and set(kinds) != {"diagram"}:
        raise ValueError("X mixes the output of a transformer with untransformed items")
    if history is not None and (
        histories.count(history) < len(histories)
        or history.transformers[-1].output_channels != channels
    ):
        history = None
    hashes: list[Any] = [getattr(value, "_content_hash", None) for value in columns[0]]
    has_weights = any(
        value.weights is not None
        for channel, column in zip(channels, columns, strict=True)
        if channel.kind in MEASURE_KINDS
        for value in column
    )
    return Columns(
        Layout(channels, requires_weights=is_transformed and has_weights),
        [list(map(_get_annotated_value, column)) for column in columns],
        is_transformed,
        history,
        None if None in hashes else hashes,
        getattr(first[0], "_origin", None),
    )
