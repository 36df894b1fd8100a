"""Draws a model's regions over the points that it sees."""

from __future__ import annotations

import textwrap
from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._items import DIAGRAM_KINDS
from ._models import Model
from ._persistence import _split_steps
from ._plot_axes import (
    check_count,
    compute_limits,
    draw_infinity_line,
    escape_text,
    extend_limits,
    format_axis_label,
    get_axes,
)

if TYPE_CHECKING:
    from matplotlib.artist import Artist
    from matplotlib.axes import Axes

_Doubles = NDArray[np.float64]

_SCALE_NODE_COUNT = 2001
_MAX_LEGEND_CLASS_COUNT = 10


class _Axis:
    """One plotted axis. It is labelled in the data's units, and spaced as the model sees it."""

    def __init__(
        self, model: _core.FittedModel, channel_index: int, index: int, values: _Doubles
    ) -> None:
        self.index = index
        self.name = model.output_channels[channel_index].axes[index]
        self._convert = partial(model.convert_to_data_units, channel_index, index)
        self.has_infinity = bool(np.isposinf(values).any())
        limits = compute_limits(values)
        self.infinity = float(self.to_data_units(limits[1:])[0])
        self._limits = extend_limits(limits) if self.has_infinity else limits
        self.low, self.high = self.to_data_units(self._limits).tolist()

    def to_data_units(self, values: ArrayLike) -> _Doubles:
        return self._convert(np.asarray(values, dtype=np.float64))[0]

    def clip_bounds(self, low: float, high: float) -> tuple[float, float]:
        """Return the interval that shows the side [low, high] of a box, up to the plot's edges."""
        if self.has_infinity:
            # Only an interval that is open above includes the line of the infinite values.
            finite_end = 2 * self.infinity - (self.high + self.infinity) / 2
            low, high = min(low, finite_end), high if np.isinf(high) else min(high, finite_end)
        return min(max(low, self.low), self.high), max(min(high, self.high), self.low)

    def configure(self, ax: Axes, name: str) -> None:
        """Set the scale, limits and label of the axis `name`, "x" or "y"."""
        model_nodes = np.linspace(*self._limits, _SCALE_NODE_COUNT)
        data_nodes, unit = self._convert(model_nodes)
        even_nodes = np.linspace(self.low, self.high, _SCALE_NODE_COUNT)
        if np.abs(data_nodes - even_nodes).max() > 0.01 * (self.high - self.low):
            functions = (
                partial(_interpolate, data_nodes, model_nodes),
                partial(_interpolate, model_nodes, data_nodes),
            )
            getattr(ax, f"set_{name}scale")("function", functions=functions)
            ticks = _make_ticks(data_nodes)
            getattr(ax, f"set_{name}ticks")(ticks, [f"{tick:g}" for tick in ticks])
        label = format_axis_label(self.name, unit)
        ax.set(**{f"{name}lim": (self.low, self.high), f"{name}label": label})
        if self.has_infinity:
            draw_infinity_line(ax, self.infinity, is_vertical=name == "x")


def _interpolate(nodes: _Doubles, node_values: _Doubles, x: _Doubles) -> _Doubles:
    """Interpolate linearly, and extrapolate with the mean slope, so that it stays invertible."""
    slope = (node_values[-1] - node_values[0]) / (nodes[-1] - nodes[0])
    excess = x - np.clip(x, nodes[0], nodes[-1])
    return np.asarray(np.interp(x, nodes, node_values) + slope * excess)


def _make_ticks(data_nodes: _Doubles) -> list[float]:
    """Return round values that are well separated. `data_nodes` are evenly spaced on the axis."""
    samples = data_nodes[:: len(data_nodes) // 20].tolist()
    powers = [sign * 10.0**exponent for exponent in range(12, -13, -1) for sign in (1, -1)]
    digit_counts = (1,) if len({f"{value:.1g}" for value in samples}) > 5 else (1, 2, 3)
    rounded = [float(f"{value:.{digits}g}") for digits in digit_counts for value in samples]
    positions: dict[float, float] = {}
    for tick in (0.0, *powers, *rounded):
        position = float(np.searchsorted(data_nodes, tick)) / len(data_nodes)
        if 0 < position < 1 and all(abs(position - other) > 0.13 for other in positions.values()):
            positions[tick] = position
    return sorted(positions)


def _read_model_input(estimator: Any, X: Any) -> tuple[_core.FittedModel, _core.Sample]:
    """Return the native model that includes as many stages as possible, and its input."""
    stages, model = _split_steps(estimator)
    if not isinstance(model, Model):
        raise TypeError(
            f"expected a classifier or regressor of Ballast, got {type(model).__name__}"
        )
    model._check_is_fitted()
    joined_count = len(model._input_history.transformers) if model._input_history else 0
    if model._joined_model is not None and joined_count == len(stages):
        return model._joined_model, stages[0]._read_sample(X)
    for stage in stages:
        X = stage.transform(X)
    return model._model, model._read_sample(X)


def _select_axes(
    channel: _core.Channel, regions: Sequence[_core._Region], axes: Sequence[str] | None
) -> list[int]:
    """Return the indices of `axes`; by default, the first that the `regions` bound."""
    if axes is None:
        bounded = [] if channel.kind in DIAGRAM_KINDS else [a for r in regions for a in r["bounds"]]
        return sorted(map(channel.axes.index, list(dict.fromkeys(bounded + channel.axes))[:2]))
    names = [axes] if isinstance(axes, str) else list(axes)
    if len(names) not in (1, 2) or not set(names) <= set(channel.axes):
        raise ValueError(f"axes must be one or two of {channel.axes}, got {axes!r}")
    return list(map(channel.axes.index, names))


def _draw_points(
    ax: Axes, points: _Doubles, item_indices: NDArray[np.intp], labels: NDArray[Any] | None
) -> list[Artist]:
    """Draw `points` in the colours of their items' `labels`, and return the legend handles."""
    from matplotlib.lines import Line2D

    scatter = partial(ax.scatter, points[:, 0], points[:, 1], s=8, alpha=0.6, linewidths=0)
    if labels is None:
        scatter(color="0.45")
        return []
    is_numeric = labels.dtype.kind in "iuf"
    classes, codes = np.unique(labels if is_numeric else labels.astype(str), return_inverse=True)
    if is_numeric and (len(classes) > _MAX_LEGEND_CLASS_COUNT or (classes % 1).any()):
        ax.figure.colorbar(scatter(c=labels[item_indices]), ax=ax, label="y")
        return []
    colours = np.array([f"C{index}" for index in range(len(classes))])
    scatter(color=colours[codes[item_indices]].tolist() or None)
    if len(classes) > _MAX_LEGEND_CLASS_COUNT:  # the colours repeat
        return []
    return [
        Line2D([], [], marker="o", linestyle="", color=colour, label=escape_text(label))
        for label, colour in zip(classes, colours, strict=True)
    ]


def _compute_outline(region: _core._Region, axes: Sequence[_Axis], ax: Axes) -> _Doubles:
    """Return the vertices of the projection of `region` on `axes`."""
    radius = region["radius"]
    if radius is None:
        open_side = (-np.inf, np.inf)
        sides = [axis.clip_bounds(*region["bounds"].get(axis.name, open_side)) for axis in axes]
    elif len(axes) == 1:
        centre = region["centre"][axes[0].index]
        sides = [axes[0].clip_bounds(*axes[0].to_data_units([centre - radius, centre + radius]))]
    else:
        angles = np.linspace(0, 2 * np.pi, 361)
        offsets = radius * np.array([np.cos(angles), np.sin(angles)])
        return np.column_stack(
            [
                np.clip(
                    axis.to_data_units(region["centre"][axis.index] + offset), axis.low, axis.high
                )
                for axis, offset in zip(axes, offsets, strict=True)
            ]
        )
    (left, right), (bottom, top) = sides if len(sides) == 2 else (sides[0], ax.get_ylim())
    return np.array([(left, bottom), (right, bottom), (right, top), (left, top)])


def _draw_regions(
    ax: Axes, regions: dict[int, _core._ExplainedRegion], axes: Sequence[_Axis]
) -> list[Artist]:
    """Draw and number the `regions`, and return the legend handles."""
    from matplotlib.patches import Polygon

    handles: list[Artist] = []
    names = {axis.name for axis in axes}
    for position, (row, region) in enumerate(regions.items()):
        outline = _compute_outline(region, axes, ax)
        bounded_axes = region["bounds"] if region["radius"] is None else region["axes"]
        text = textwrap.fill(f"{row}: {region['description']} ({region['effect']})", 75)
        polygon = Polygon(
            outline,
            facecolor=(0, 0, 0, 0.04),
            edgecolor="black",
            linewidth=max(2 - 0.35 * position, 0.8),
            linestyle="-" if names.issuperset(bounded_axes) else "--",
            label=escape_text(text),
            zorder=3,
        )
        handles.append(ax.add_patch(polygon))
        # Each region takes another corner, as regions often share one.
        x_sign, y_sign = ((1, 1), (-1, -1), (1, -1), (-1, 1))[position % 4]
        unit_outline = (ax.transData + ax.transAxes.inverted()).transform(outline)
        corner = outline[np.argmin(unit_outline @ (x_sign, y_sign))]
        ax.annotate(
            str(row),
            (corner[0], corner[1]),
            (8 * x_sign, 8 * y_sign),
            textcoords="offset points",
            ha="center",
            va="center",
            fontsize="small",
            bbox={"boxstyle": "circle,pad=0.15", "facecolor": "white", "linewidth": 0.5},
            annotation_clip=False,
            zorder=4,
        )
    return handles


def plot_regions(
    model: Any,
    X: Any,
    y: ArrayLike | None = None,
    *,
    channel: str | None = None,
    axes: Sequence[str] | None = None,
    max_regions: int = 3,
    max_points: int = 5000,
    ax: Axes | None = None,
) -> Axes:
    """Plot a model's most important regions over the pooled points of the items `X`.

    The numbers are the rows of the model's `regions_`. A dashed outline is the projection of a
    region that also bounds other axes. A soft ball is drawn as its core.

    Parameters
    ----------
    model : estimator
        A fitted model with `regions_`, or a Pipeline of stages that ends with one.
    X : list of items
        As for the model's `predict`.
    y : array-like of shape (item_count,) or None
        The labels, which colour the points.
    channel : str or None
        One of the channels that the stages output; by default that of the most important region.
    axes : list of str or None
        One or two axis names; by default those that the most important regions bound. With one,
        each item gets a row. Regions that bound none of them are omitted.
    max_regions : int
    max_points : int
        The size of the random subset of the points that is drawn.
    ax : matplotlib Axes or None
    """
    check_count("max_regions", max_regions)
    check_count("max_points", max_points)
    native_model, sample = _read_model_input(model, X)
    if not _core.has_regions(native_model):
        raise ValueError("the model has no regions, as its features are those of a representation")
    if len(sample) == 0:
        raise ValueError("X has no items")
    labels = None if y is None else np.asarray(y)
    if labels is not None and labels.shape != (len(sample),):
        raise ValueError(f"expected y of shape ({len(sample)},), got {labels.shape}")
    regions = {i: r for i, r in enumerate(_core.list_regions(native_model)) if r["importance"] > 0}
    channels = native_model.output_channels
    channel_names = [candidate.name for candidate in channels]
    if channel is None:
        channel = next(
            (r["channel"] for r in regions.values() if r["channel"] in channel_names),
            channel_names[0],
        )
    if channel not in channel_names:
        raise ValueError(f"channel must be one of {channel_names}, got {channel!r}")
    channel_index = channel_names.index(channel)
    regions = {row: region for row, region in regions.items() if region["channel"] == channel}
    axis_indices = _select_axes(channels[channel_index], list(regions.values()), axes)

    ragged = native_model.run_pipeline(_core.Context(), sample).get_ragged(channel_index)
    # The order is random too, so that no class covers another.
    point_count = len(ragged["points"])
    rows = np.random.default_rng(0).choice(point_count, min(point_count, max_points), replace=False)
    item_indices = np.searchsorted(ragged["offsets"], rows, side="right") - 1
    plotted_axes, columns = [], []
    for index in axis_indices:
        axis = _Axis(native_model, channel_index, index, ragged["points"][:, index])
        plotted_axes.append(axis)
        columns.append(np.minimum(axis.to_data_units(ragged["points"][rows, index]), axis.infinity))

    ax = get_axes(ax, figsize=(6.4, 6))
    for axis, name in zip(plotted_axes, "xy", strict=False):
        axis.configure(ax, name)
    if len(columns) == 1:
        columns.append(item_indices.astype(np.float64))
        ax.set(ylabel="item", ylim=compute_limits(np.arange(len(sample))))
    handles = _draw_points(ax, np.column_stack(columns), item_indices, labels)
    names = {axis.name for axis in plotted_axes}
    visible = [(i, r) for i, r in regions.items() if not r["bounds"] or names & set(r["bounds"])]
    handles += _draw_regions(ax, dict(visible[:max_regions]), plotted_axes)
    if handles:
        texts = [str(handle.get_label()) for handle in handles]
        style: dict[str, Any] = {"fontsize": "small", "frameon": False, "borderaxespad": 4}
        ax.legend(handles, texts, loc="upper center", bbox_to_anchor=(0.5, 0), **style)
    ax.set_title(escape_text(channel))
    return ax
