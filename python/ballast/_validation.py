"""The cross-validation of `ballast run`, for items in memory."""

# ruff: noqa: TRY004 (any invalid input raises ValueError)

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import clone

from . import _core
from ._models import Model
from ._options import format_value
from ._tables import make_table


@dataclass(frozen=True, eq=False)
class CrossValidationResult:
    """The result of `cross_validate`.

    Attributes
    ----------
    metrics : dict
        The mean over the repeats of each metric of summary.csv, such as "accuracy",
        "accuracy_of_covariates" and "permutation_p_value".
    batch_metrics : DataFrame or None
        With `batches`: the metrics of each `batch`.
    predictions : DataFrame
        The out-of-fold predictions: `repeat`, `fold`, `item_index` and `prediction`.
    """

    metrics: dict[str, float]
    batch_metrics: Any
    predictions: Any


def cross_validate(
    estimator: Any,
    X: Any,
    y: ArrayLike,
    *,
    groups: Any = None,
    covariates: Any = None,
    batches: Any = None,
    evaluation: Any = None,
) -> CrossValidationResult:
    """Evaluate a classifier or regressor on the splits that `ballast run` uses.

    Parameters
    ----------
    estimator : classifier or regressor
        An estimator of Ballast, with any stages in its parameter `pipeline`. It is not modified.
    X, y, groups, covariates
        As for its `fit`.
    batches : array-like of shape (item_count,), default=None
        The site, plate or run of each item.
    evaluation : str or dict, default=None
        The config's `evaluation`, such as ``{"folds": 10, "permutations": 99}``. With `batches`,
        the default type is "leave_one_batch_out".
    """
    if not isinstance(estimator, Model):
        raise ValueError(
            "estimator must be a classifier or regressor of Ballast, with its stages in "
            f"`pipeline`; got {type(estimator).__name__}"
        )
    model = clone(estimator)
    execution = model._make_execution(is_collective=True)
    _, sample, options = model._prepare_fit(
        execution, X, y, None, groups, covariates, batches, format_value("evaluation", evaluation)
    )
    result = execution.call(_core.cross_validate, sample, options)

    metrics = {}
    for name in result["repeat_metrics"][0]:
        values = np.array([repeat[name] for repeat in result["repeat_metrics"]])
        metrics[name] = np.nan if np.isnan(values).all() else float(np.nanmean(values))
    batch_table = None
    if by_batch := result["batch_metrics"]:
        rows = list(by_batch.values())
        columns = {name: np.array([row[name] for row in rows]) for name in rows[0]}
        batch_table = make_table({"batch": list(by_batch), **columns})

    folds = result["folds"]
    sizes = [len(fold["test_indices"]) for fold in folds]
    predicted = np.concatenate([fold["y_pred"] for fold in folds])
    if (encoding := model._encoding) is not None:
        class_indices = encoding.find_indices(result["classes"])
        predicted = encoding.classes[class_indices[predicted.astype(np.intp)]]
    predictions = {
        "repeat": np.repeat([fold["repeat"] for fold in folds], sizes),
        "fold": np.repeat([fold["fold"] for fold in folds], sizes),
        "item_index": np.concatenate([fold["test_indices"] for fold in folds]),
        "prediction": predicted,
    }
    return CrossValidationResult(metrics, batch_table, make_table(predictions))
