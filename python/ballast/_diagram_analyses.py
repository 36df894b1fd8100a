"""Frechet means and confidence bands. `_generated` gives the functions their public signatures."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._analyses import run_analysis, sort_classes
from ._execution import Execution
from ._items import make_items


@dataclass(frozen=True)
class FrechetMeans:
    """The result of `frechet_mean`. Without `y`, it has the single class "all".

    Attributes
    ----------
    classes : ndarray of shape (class_count,)
        The sorted labels, or descriptions of the terciles of numeric values.
    means : list of items
        For each class, a list with an (n, 2) diagram for each channel, longest bar first.
    energies : ndarray of shape (class_count,)
        The mean of the class's squared `distances`.
    distances : ndarray of shape (item_count,)
        The cost of each item's matching to its class's mean, over all channels: an upper bound on
        the 2-Wasserstein distance, and equal to it on convergence.
    """

    classes: NDArray[Any]
    means: list[Any] = field(repr=False)
    energies: NDArray[np.float64]
    distances: NDArray[np.float64] = field(repr=False)


@dataclass(frozen=True)
class DiagramBands:
    """The result of `confidence_band`. With `comm`, it has this rank's items.

    Attributes
    ----------
    widths : ndarray of shape (item_count, channel_count)
        A bar is signal if it is longer than this.
    diagrams, signal : list of items
        All bars, and those outside the band. An item is a list with an (n, 2) diagram for each
        channel, longest bar first.
    """

    widths: NDArray[np.float64]
    diagrams: list[Any] = field(repr=False)
    signal: list[Any] = field(repr=False)


def compute_frechet_means(
    execution: Execution, values: Mapping[str, Any], options: Mapping[str, Any]
) -> FrechetMeans:
    # The representation only tells the reader that plain arrays are diagrams.
    values = {**values, "groups": None, "representation": "wasserstein"}
    result, encoding = run_analysis(_core.compute_frechet_means, execution, values, options)
    classes, order = sort_classes(result["classes"], encoding)
    means = make_items(result["means"])
    return FrechetMeans(
        classes, [means[index] for index in order], result["energies"][order], result["distances"]
    )


def compute_diagram_bands(
    execution: Execution, values: Mapping[str, Any], options: Mapping[str, Any]
) -> DiagramBands:
    values = {**values, "groups": None, "y": None}
    result, _ = run_analysis(_core.compute_diagram_bands, execution, values, options)
    return DiagramBands(
        result["widths"], make_items(result["diagrams"]), make_items(result["signal"])
    )
