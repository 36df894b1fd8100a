"""Statistical tests, class means and distance matrices.

`_generated` gives the functions that take `values` their public signatures.
"""

# ruff: noqa: TRY004 (any invalid input raises ValueError)

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _core, _labels
from ._base import make_read_options
from ._covariates import format_covariates
from ._execution import Execution
from ._gates import format_gates
from ._input import read_jointly
from ._labels import ClassEncoding
from ._options import (
    check_integer,
    format_value,
    get_component_type,
    list_stage_configs,
    to_config_value,
)
from ._tables import make_region_table

_Values = Mapping[str, Any]


@dataclass(frozen=True)
class PermutationTestResult:
    """The result of `permutation_test`.

    Attributes
    ----------
    statistic, p_value : float
    statistic_name : str
        Such as "distance between means" or "energy".
    null_distribution : ndarray
        The statistic under each labelling, the observed one included.
    item_indices : ndarray
        The items that were tested: without duplicates, and with groups of one size if the size
        depends on the label.
    point_counts : dict
        The size to which each channel was subsampled, if its size depends on the label.
    design : str
        How the labels were permuted, and which variables were adjusted for.
    """

    statistic: float
    p_value: float
    statistic_name: str
    null_distribution: NDArray[np.float64] = field(repr=False)
    item_indices: NDArray[np.int64] = field(repr=False)
    point_counts: dict[str, int]
    design: str


@dataclass(frozen=True)
class RegionTestResult:
    """The result of `region_test`.

    Attributes
    ----------
    p_value : float
        The minimum of `p_values`.
    differing_region_count : int
        The number of `p_values` that are at most `level`.
    statistics, p_values : ndarray of shape (region_count,)
        The p-values are adjusted to control the family-wise error rate.
    is_searched, tested_item_counts : ndarray of shape (region_count,)
        Whether the supervised search found the region, and the number of items behind its p-value.
    classes : ndarray of shape (class_count,)
        The sorted labels or, if they are numeric values, descriptions of their terciles.
    class_means : ndarray of shape (class_count, region_count)
        The mean masses.
    item_indices, point_counts, design
        As in `PermutationTestResult`.
    """

    p_value: float
    differing_region_count: int
    statistics: NDArray[np.float64] = field(repr=False)
    p_values: NDArray[np.float64] = field(repr=False)
    is_searched: NDArray[np.bool_] = field(repr=False)
    tested_item_counts: NDArray[np.int64] = field(repr=False)
    classes: NDArray[Any]
    class_means: NDArray[np.float64] = field(repr=False)
    item_indices: NDArray[np.int64] = field(repr=False)
    point_counts: dict[str, int]
    design: str
    _regions: Sequence[Any] = field(repr=False)
    _gates: Sequence[tuple[str, str, list[str]]] = field(repr=False)

    def to_gating_ml(self, top: int | None = None) -> str:
        """Return the first `top` of `regions`, by default all, as a Gating-ML document."""
        return format_gates(self._gates, top)

    @property
    def regions(self) -> Any:
        """A DataFrame of the regions, most significant first, with their `region_index`."""
        order = np.lexsort((-self.statistics, self.p_values))
        means = zip(self.classes.tolist(), self.class_means, strict=True)
        return make_region_table(
            [self._regions[index] for index in order],
            p_value=self.p_values[order],
            statistic=self.statistics[order],
            **{f"mean_{label}": row[order] for label, row in means},
            region_index=order,
            is_searched=self.is_searched[order],
            tested_item_count=self.tested_item_counts[order],
        )


@dataclass(frozen=True)
class ClassMeans:
    """The result of `class_means`.

    Attributes
    ----------
    classes : ndarray of shape (class_count,)
        The sorted labels, descriptions of the terciles of numeric values, or "all".
    means, lower, upper : ndarray of shape (class_count, feature_count)
        The mean vectors, and the ends of their simultaneous confidence bands.
    band_half_widths : ndarray of shape (class_count,)
    feature_names : list of str
    """

    classes: NDArray[Any]
    means: NDArray[np.float64] = field(repr=False)
    band_half_widths: NDArray[np.float64]
    feature_names: list[str] = field(repr=False)

    @property
    def lower(self) -> NDArray[np.float64]:
        return self.means - self.band_half_widths[:, None]

    @property
    def upper(self) -> NDArray[np.float64]:
        return self.means + self.band_half_widths[:, None]


def check_number(name: str, value: Any) -> float:
    if not isinstance(value, Real):
        raise ValueError(f"{name}: expected a number, got {value!r}")
    return float(value)


_OPTION_CONVERTERS: dict[str, Any] = {
    **dict.fromkeys(("permutations", "resamples", "boxes", "balls", "search"), check_integer),
    **dict.fromkeys(("half_spaces", "filters"), check_integer),
    **dict.fromkeys(("level", "confidence", "excess"), check_number),
}


def convert_options(options: _Values) -> dict[str, Any]:
    """Convert the values of declared `options` to the types of the native keyword arguments."""
    return {key: _OPTION_CONVERTERS.get(key, format_value)(key, x) for key, x in options.items()}


def run_analysis(
    function: Callable[..., Any], execution: Execution, values: _Values, options: _Values
) -> tuple[Any, ClassEncoding | None]:
    """Call the native `function` with the arguments `values`, of which `options` are declared."""
    stages = list_stage_configs(values["pipeline"])
    read_options = make_read_options(
        values["kind"], values["time_axis"], stages, values.get("representation")
    )
    items = read_jointly(execution, [values["X"]], read_options)[0]
    encoding, labels = None, None
    if values["y"] is not None:
        targets = execution.run_locally(lambda: _labels.read_targets(values["y"], items))
        encoding = ClassEncoding.from_targets(execution, targets)
        labels = encoding.encode(targets)
    sample = execution.run_locally(
        lambda: items.make_sample(
            labels,
            _labels.format_groups(values["groups"], items),
            covariates=format_covariates(values.get("covariates"), items),
            batches=_labels.format_groups(values.get("batches"), items, "batches"),
        )
    )
    result = execution.call(
        function,
        sample,
        pipeline=format_value("pipeline", stages),
        seed=execution.get_seed(values["random_state"]),
        mass=items.get_mass_option(values["mass"]),
        **convert_options(options),
    )
    return result, encoding


def sort_classes(
    names: Sequence[str], encoding: ClassEncoding | None
) -> tuple[NDArray[Any], NDArray[np.intp]]:
    """Return the sorted labels for the engine's class `names`, and the order that sorts `names`."""
    if encoding is None or not set(names) <= set(encoding.names):
        return np.array(names), np.arange(len(names))
    indices = encoding.find_indices(names)
    return encoding.classes[np.sort(indices)], np.argsort(indices)


def run_permutation_test(
    execution: Execution, values: _Values, options: _Values
) -> PermutationTestResult:
    result, _ = run_analysis(_core.permutation_test, execution, values, options)
    return PermutationTestResult(
        result["statistic"],
        result["p_value"],
        result["statistic_name"],
        result["null_distribution"],
        result["test_sample"]["item_indices"],
        result["test_sample"]["point_counts"],
        result["design"],
    )


def run_region_test(execution: Execution, values: _Values, options: _Values) -> RegionTestResult:
    result, encoding = run_analysis(_core.region_test, execution, values, options)
    classes, order = sort_classes(result["classes"], encoding)
    return RegionTestResult(
        result["p_value"],
        result["differing_region_count"],
        result["statistics"],
        result["p_values"],
        result["is_searched"].astype(bool),
        result["tested_item_counts"],
        classes,
        result["class_means"][order],
        result["test_sample"]["item_indices"],
        result["test_sample"]["point_counts"],
        result["design"],
        result["regions"],
        result["gates"],
    )


def compute_class_means(execution: Execution, values: _Values, options: _Values) -> ClassMeans:
    result, encoding = run_analysis(_core.compute_class_means, execution, values, options)
    classes, order = sort_classes(result["classes"], encoding)
    return ClassMeans(
        classes, result["means"][order], result["band_half_widths"][order], result["feature_names"]
    )


def compute_distance_matrix(
    execution: Execution, sample: _core.Sample, against: _core.Sample | None, options: _Values
) -> NDArray[np.float64]:
    return execution.call(_core.compute_distances, sample, against=against, **options)["distances"]


def compute_pairwise_distances(
    execution: Execution, values: _Values, metric_options: _Values
) -> NDArray[np.float64]:
    metric = to_config_value(values["metric"])
    if get_component_type(metric) is None:
        raise ValueError(f"metric must be a representation or its name, got {values['metric']!r}")
    metric = {**(metric if isinstance(metric, dict) else {"type": metric}), **metric_options}
    stages = list_stage_configs(values["pipeline"])
    read_options = make_read_options(values["kind"], values["time_axis"], stages, metric)
    inputs = [values["X"]] if values["Y"] is None else [values["X"], values["Y"]]
    item_sets = read_jointly(execution, inputs, read_options)
    samples = [execution.run_locally(items.make_sample) for items in item_sets]
    options = {
        "pipeline": format_value("pipeline", stages),
        "distance": format_value("metric", metric),
        "seed": execution.get_seed(values["random_state"]),
        "mass": item_sets[0].get_mass_option(values["mass"]),
    }
    against = samples[1] if len(samples) > 1 else None
    return compute_distance_matrix(execution, samples[0], against, options)
