"""Helpers that all plots share. matplotlib is imported on the first call."""

from __future__ import annotations

from numbers import Integral
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MARKERS = "o^sDvP"
_MARGIN = 0.06  # as a fraction of an axis's range


def get_axes(ax: Axes | None, **figure_options: Any) -> Axes:
    """Return `ax` or, if it is None, the axes of a new figure."""
    try:
        from matplotlib.axes import Axes
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError(
            "ballast.plot requires matplotlib; install it with `pip install matplotlib`",
            name="matplotlib",
        ) from error
    if ax is None:
        from matplotlib import pyplot

        return pyplot.figure(layout="constrained", **figure_options).add_subplot()
    if not isinstance(ax, Axes):
        raise TypeError(f"ax must be a matplotlib Axes or None, got {type(ax).__name__}")
    return ax


def check_count(name: str, value: Any) -> None:
    if not isinstance(value, Integral) or value < 1:
        raise ValueError(f"{name} must be an integer >= 1, got {value!r}")


def escape_text(text: object) -> str:
    """Return `text` in a form that matplotlib does not parse as a formula."""
    return str(text).replace("$", r"\$")


def format_axis_label(name: str, unit: str) -> str:
    return escape_text(f"{name} ({unit})" if unit else name)


def compute_limits(values: NDArray[Any]) -> tuple[float, float]:
    """Return an interval of positive length around the finite `values`."""
    finite = values[np.isfinite(values)]
    low, high = (float(finite.min()), float(finite.max())) if finite.size else (0.0, 1.0)
    margin = _MARGIN * (high - low or abs(high) or 1)
    return low - margin, high + margin


def extend_limits(limits: tuple[float, float]) -> tuple[float, float]:
    """Return `limits` with a margin above the upper one, at which infinite values are drawn."""
    return limits[0], limits[1] + _MARGIN * (limits[1] - limits[0])


def draw_infinity_line(ax: Axes, position: float, is_vertical: bool = False) -> None:
    draw_line = ax.axvline if is_vertical else ax.axhline
    draw_line(position, color="0.5", linestyle=":", linewidth=1, zorder=1)
    if is_vertical:
        ax.text(
            position,
            1,
            "\N{INFINITY}",
            transform=ax.get_xaxis_transform(),
            ha="center",
            va="bottom",
        )
    else:
        ax.text(1.01, position, "\N{INFINITY}", transform=ax.get_yaxis_transform(), va="center")


def draw_note(ax: Axes, text: str) -> None:
    """Write `text` in the centre of a plot that has nothing to show."""
    ax.text(0.5, 0.55, text, transform=ax.transAxes, ha="center", color="0.4")
