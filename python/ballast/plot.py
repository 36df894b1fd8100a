"""Plots of diagrams and of a model's regions. They require matplotlib.

Each function draws on `ax`, or on a new figure if that is None, and returns the axes. A `diagram`
is one item, such as ``diagrams[0]``, in any format that the estimators accept.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._input import read_items
from ._items import DIAGRAM_KINDS
from ._layout import ReadOptions
from ._plot_axes import (
    MARKERS,
    check_count,
    compute_limits,
    draw_infinity_line,
    draw_note,
    escape_text,
    extend_limits,
    format_axis_label,
    get_axes,
)
from ._plot_regions import plot_regions

if TYPE_CHECKING:
    from matplotlib.axes import Axes

__all__ = ["plot_barcode", "plot_diagram", "plot_landscape", "plot_regions"]

_LANDSCAPE_NODE_COUNT = 1000


class _Diagram(NamedTuple):
    channel: _core.Channel
    label: str
    colour: str
    points: NDArray[np.float64]  # rows (birth, death)
    weights: NDArray[np.float64]


def _read_diagrams(diagram: Any, labels: Sequence[str] | None) -> list[_Diagram]:
    """Return the diagram channels of one item. A homology dimension always has the same colour."""
    try:
        columns = read_items([diagram], ReadOptions("diagram", None, ("diagram",))).columns
        # A sample for each channel, as diagrams that are overlaid may have the same name.
        samples = [
            _core.Sample([channel], [values], is_transformed=columns.is_transformed)
            for channel, values in zip(columns.layout.channels, columns.values, strict=True)
            if channel.kind in DIAGRAM_KINDS
        ]
    except ValueError as error:
        cause = str(error).removeprefix("item 0").lstrip(":, ")
        raise ValueError(
            f"expected the diagram of one item, such as diagrams[0]: {cause}"
        ) from None
    channels = [sample.channels[0] for sample in samples]
    if labels is None:
        labels = [channel.name for channel in channels]
    if isinstance(labels, str) or len(labels) != len(channels):
        raise ValueError(f"labels must be a list of {len(channels)} strings, got {labels!r}")
    dimensions = [channel.homology_dimension for channel in channels]
    has_distinct_dimensions = len(set(dimensions) - {None}) == len(dimensions)
    diagrams = []
    for index, (channel, label) in enumerate(zip(channels, labels, strict=True)):
        ragged = samples[index].get_ragged(0)
        points = ragged["points"]
        if channel.kind == "rotated_diagram":
            points = points.cumsum(axis=1)
        colour = f"C{channel.homology_dimension if has_distinct_dimensions else index}"
        diagrams.append(_Diagram(channel, escape_text(label), colour, points, ragged["weights"]))
    return diagrams


def _get_unit(diagrams: Sequence[_Diagram]) -> str:
    units = {diagram.channel.unit for diagram in diagrams}
    return units.pop() if len(units) == 1 else ""


def _has_multiplicities(weights: NDArray[np.float64]) -> bool:
    return bool((weights == np.round(weights)).all())


def _draw_bands(
    ax: Axes, diagrams: Sequence[_Diagram], widths: ArrayLike, limits: Sequence[float]
) -> None:
    values = np.atleast_1d(np.asarray(widths, dtype=float))
    if values.shape != (len(diagrams),) or not (values >= 0).all():
        raise ValueError(f"widths must be {len(diagrams)} numbers >= 0, got {widths!r}")
    ends = np.array(limits)
    for part, width in zip(diagrams, values, strict=True):
        upper = ends + min(width, limits[1] - limits[0])
        ax.fill_between(ends, ends, upper, color=part.colour, alpha=0.15, linewidth=0)


def plot_diagram(
    diagram: Any,
    *,
    labels: Sequence[str] | None = None,
    widths: ArrayLike | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Plot the points (birth, death) of one item's persistence diagrams.

    Infinite deaths lie on a dotted line. A marker's area grows with its point's multiplicity.

    Parameters
    ----------
    diagram : array of shape (n, 2), or a list of them by dimension
    labels : list of str or None
        The legend entry of each channel; by default its name.
    widths : array-like of shape (channel_count,) or None
        The item's row of `confidence_band(...).widths`. The band of each channel is shaded.
    ax : matplotlib Axes or None
    """
    diagrams = _read_diagrams(diagram, labels)
    ax = get_axes(ax)
    points = np.concatenate([part.points for part in diagrams])
    limits = compute_limits(points)
    infinity = limits[1]
    if np.isinf(points).any():
        draw_infinity_line(ax, infinity)
        limits = extend_limits(limits)
    ax.axline((limits[0], limits[0]), slope=1, color="0.5", linewidth=1, zorder=1)
    if widths is not None:
        _draw_bands(ax, diagrams, widths, limits)
    handles = [
        ax.scatter(
            part.points[:, 0],
            np.minimum(part.points[:, 1], infinity),
            s=18 * (1 + np.log(np.maximum(part.weights, 1))),
            color=part.colour,
            marker=MARKERS[int(part.colour[1:]) % len(MARKERS)],
            alpha=0.7,
            linewidths=0,
            label=part.label,
        )
        for part in diagrams
    ]
    legend = ax.legend(handles, [part.label for part in diagrams], loc="lower right")
    for handle in legend.legend_handles:
        handle.set(sizes=[30])  # type: ignore[union-attr]
    if not len(points):
        draw_note(ax, "empty diagram")
    unit = _get_unit(diagrams)
    ax.set(xlim=limits, ylim=limits, aspect="equal")
    ax.set(xlabel=format_axis_label("birth", unit), ylabel=format_axis_label("death", unit))
    return ax


def _select_longest_bars(diagram: _Diagram, max_count: int) -> tuple[NDArray[np.float64], int]:
    """Return the longest bars, repeated by multiplicity and sorted, and the count of all bars."""
    counts = (
        diagram.weights if _has_multiplicities(diagram.weights) else np.ones(len(diagram.points))
    )
    order = np.argsort(diagram.points[:, 0] - diagram.points[:, 1], kind="stable")
    kept_counts = np.diff(np.minimum(counts[order].cumsum(), max_count), prepend=0)
    bars = np.repeat(diagram.points[order], kept_counts.astype(np.intp), axis=0)
    return bars[np.lexsort((-bars[:, 1], bars[:, 0]))], int(counts.sum())


def plot_barcode(
    diagram: Any,
    *,
    max_bars: int = 100,
    labels: Sequence[str] | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Plot one item's bars, by channel and then by birth. Infinite bars end at a dotted line.

    Parameters
    ----------
    diagram : array of shape (n, 2), or a list of them by dimension
    max_bars : int
        The number of longest bars to show in each channel. The legend reports any omission.
    labels : list of str or None
        The legend entry of each channel; by default its name.
    ax : matplotlib Axes or None
    """
    check_count("max_bars", max_bars)
    diagrams = _read_diagrams(diagram, labels)
    ax = get_axes(ax)
    selections = [_select_longest_bars(part, max_bars) for part in diagrams]
    all_bars = np.concatenate([bars for bars, _ in selections])
    limits = compute_limits(all_bars)
    infinity = limits[1]
    if np.isinf(all_bars).any():
        draw_infinity_line(ax, infinity, is_vertical=True)
        limits = extend_limits(limits)
    line_width = np.clip(150 / max(len(all_bars), 1), 0.5, 4)
    handles, row_count = [], 0
    for part, (bars, total_count) in zip(diagrams, selections, strict=True):
        suffix = f" (longest {len(bars)} of {total_count})" if len(bars) < total_count else ""
        rows = row_count + np.arange(len(bars))
        births, deaths = np.minimum(bars, infinity).T
        style = {"color": part.colour, "linewidth": line_width, "label": part.label + suffix}
        handles.append(ax.hlines(rows, births, deaths, **style))
        row_count += len(bars)
    legend = ax.legend(handles, [str(handle.get_label()) for handle in handles], loc="lower left")
    for line in legend.get_lines():
        line.set_linewidth(3)
    if not row_count:
        draw_note(ax, "empty diagram")
    margin = 1 + row_count / 50
    ax.set(xlim=limits, ylim=(row_count - 1 + margin, -margin), yticks=[])
    ax.set_xlabel(format_axis_label("filtration value", _get_unit(diagrams)))
    return ax


def _compute_landscape(diagram: _Diagram, level_count: int) -> tuple[NDArray[Any], NDArray[Any]]:
    """Return the grid nodes and the levels that are not zero. Infinite bars are ignored."""
    is_finite = np.isfinite(diagram.points[:, 1])
    points = diagram.points[is_finite]
    if not len(points) or points.min() == points.max():
        return np.empty(0), np.empty((0, 0))
    bounds = [points.min(), points.max()]
    config = {
        "type": "grid_landscape",
        "levels": level_count,
        "nodes": _LANDSCAPE_NODE_COUNT,
        "range": bounds,
    }
    measure = {"points": points, "weights": diagram.weights[is_finite]}
    _, vectors = _core.FittedTransformer.fit_vectorise(
        _core.Context(1),
        _core.Sample([_core.Channel("diagram", diagram.channel.name)], [[measure]]),
        _core.TransformerOptions(representation=_core.format_yaml(config, flow=True)),
    )
    levels = vectors.reshape(level_count, _LANDSCAPE_NODE_COUNT)
    return np.linspace(bounds[0], bounds[1], _LANDSCAPE_NODE_COUNT), levels[levels.any(axis=1)]


def plot_landscape(
    diagram: Any,
    *,
    levels: int = 5,
    labels: Sequence[str] | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Plot the persistence landscape of each channel of one item. Infinite bars are ignored.

    Parameters
    ----------
    diagram : array of shape (n, 2), or a list of them by dimension
    levels : int
        The number of levels. Later ones are drawn lighter.
    labels : list of str or None
        The legend entry of each channel; by default its name.
    ax : matplotlib Axes or None
    """
    check_count("levels", levels)
    diagrams = _read_diagrams(diagram, labels)
    landscapes = [_compute_landscape(part, levels) for part in diagrams]
    ax = get_axes(ax)
    handles = []
    for part, (nodes, values) in zip(diagrams, landscapes, strict=True):
        for index, level in enumerate(values):
            label, alpha = None if index else part.label, 1 - 0.8 * index / len(values)
            lines = ax.plot(nodes, level, color=part.colour, alpha=alpha, label=label)
            handles += [] if index else lines
    if handles:
        ax.legend(handles, [str(handle.get_label()) for handle in handles], loc="upper right")
    else:
        draw_note(ax, "no finite bars")
    ax.set_ylim(bottom=0)
    ax.set(xlabel=format_axis_label("filtration value", _get_unit(diagrams)), ylabel="landscape")
    return ax
