"""The base classes of the classifiers and regressors."""

from __future__ import annotations

import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from os import PathLike
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import ClassifierMixin, RegressorMixin
from sklearn.utils.metaestimators import available_if

from . import _core, _labels
from ._base import Estimator
from ._covariates import format_covariates
from ._execution import Execution
from ._gates import format_gates
from ._input import Items
from ._items import DataOrigin, StageHistory
from ._labels import ClassEncoding
from ._layout import Layout
from ._options import (
    check_integer,
    format_value,
    is_auto_pipeline,
    omit_defaults,
    translate_key_paths,
)
from ._tables import make_member_table, make_point_table, make_rule_table, make_table

# The group of a model file that stores the Python type of the labels.
METADATA_GROUP = "python"
# Only a fitted model can tell whether its scores are probabilities. Meta-estimators ask before.
_UNCALIBRATED_MODEL_TYPES = ("bba", "smooth", "svm", "nearest_mean")


class OutlierWarning(UserWarning):
    """Some predicted items differ from the training items; `detect_outliers` has the details."""


@dataclass(frozen=True)
class Attributions:
    """An additive explanation: an item's score is its base value plus its contributions.

    Attributes
    ----------
    contributions, masses : ndarray of shape (item_count, region_count)
        The columns are the rows of the model's `regions_`.
    base_values : ndarray of shape (item_count,)
    labels : ndarray of shape (item_count,) or None
        The class whose score is explained; None in regression.
    score_names : list of str
        Describes each item's score, such as its scale.
    """

    contributions: NDArray[np.float64]
    masses: NDArray[np.float64]
    base_values: NDArray[np.float64]
    labels: NDArray[Any] | None
    score_names: list[str]


class Model(Estimator):
    """The parts that classifiers and regressors share."""

    pipeline: Any
    select: Any

    _supports_auto_pipeline = True
    _encoding: ClassEncoding | None = None

    def _encode_targets(self, execution: Execution, targets: NDArray[Any]) -> list[str]:
        raise NotImplementedError

    def _make_model_config(self) -> dict[str, Any]:
        return self._make_component_config()

    def _list_fitted_stages(self) -> list[Any]:
        return self.pipeline_

    def _choose_stages(self, execution: Execution, items: Items, sample: _core.Sample) -> list[Any]:
        if not is_auto_pipeline(self.pipeline):
            return self._list_stages()
        columns = items.columns
        if columns.is_transformed and any(c.kind == "cloud" for c in columns.layout.channels):
            return []
        is_mass_cytometry = any(
            execution.gather(columns.origin and columns.origin.is_mass_cytometry)
        )
        stages = execution.call(
            _core.choose_default_pipeline, sample, self._encoding is None, is_mass_cytometry
        )
        return list(_core.parse_yaml(stages))

    def fit(
        self,
        X: Any,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        groups: Any = None,
        covariates: Any = None,
    ) -> Self:
        """Fit the model that `ballast train` fits to the same items.

        Parameters
        ----------
        X : list of items
            Clouds, diagrams, or whatever the first stage of `pipeline` reads.
        y : array-like of shape (item_count,)
        sample_weight : array-like of shape (item_count,), default=None
            The weight of each item in the loss. A weight of 0 excludes the item. A model that does
            not support weights raises ValueError if the positive ones differ.
        groups : array-like of shape (item_count,), default=None
            The subject of each item. The internal splits, such as that of early stopping, keep a
            group on one side.
        covariates : data frame or dict of columns, default=None
            Numeric or categorical values of each item, which the model takes beside the masses.
            NaN and None are imputed. Every prediction then requires the same columns.
        """
        execution = self._make_execution(is_collective=True)
        items, sample, options = self._prepare_fit(
            execution, X, y, sample_weight, groups, covariates
        )
        model = execution.call(_core.FittedModel.fit, sample, options)
        self._set_model(model, items.make_layout(sample))
        self._origin: DataOrigin | None = items.columns.origin
        if history := items.columns.history:
            self._join_history(history, sample)
        return self

    def _prepare_fit(
        self,
        execution: Execution,
        X: Any,
        y: ArrayLike,
        sample_weight: ArrayLike | None,
        groups: Any,
        covariates: Any,
        batches: Any = None,
        evaluation: str = "",
    ) -> tuple[Items, _core.Sample, _core.FitOptions]:
        items = self._read_training_items(execution, X)
        targets = execution.run_locally(lambda: _labels.read_targets(y, items))
        labels = self._encode_targets(execution, targets)
        weights = execution.run_locally(lambda: _labels.read_weights(sample_weight, items))
        if not any(execution.gather(items.count > 0 and (weights is None or weights.any()))):
            raise ValueError("sample_weight must contain at least one non-zero weight")
        sample = execution.run_locally(
            lambda: items.make_sample(
                labels,
                _labels.format_groups(groups, items),
                weights,
                format_covariates(covariates, items),
                _labels.format_groups(batches, items, "batches"),
            )
        )
        options = _core.FitOptions(
            pipeline=format_value("pipeline", self._choose_stages(execution, items, sample)),
            model=format_value(type(self).__name__, self._make_model_config()),
            is_regression=self._encoding is None,
            seed=execution.get_seed(self.random_state),
            select=format_value("select", translate_key_paths(self.select)),
            evaluation=evaluation,
            mass=items.get_mass_option(self.mass),
        )
        return items, sample, options

    def _set_model(self, model: _core.FittedModel, layout: Layout) -> None:
        self._model = model
        self._origin = None
        self._input_history: StageHistory | None = None
        self._joined_model: _core.FittedModel | None = None
        self._join_error = ""
        self.pipeline_ = [omit_defaults("stage", stage) for stage in model.config["pipeline"]]
        selection = model.selection
        self.selection_ = None
        if selection["arrays"]:
            self.selection_ = {
                "best_params": _core.parse_yaml(str(selection["attributes"]["chosen"])),
                "params": list(map(_core.parse_yaml, selection["arrays"]["settings"])),
                "scores": selection["arrays"]["scores"],
            }
        self._set_layout(layout)

    def _join_history(self, history: StageHistory, sample: _core.Sample) -> None:
        """Build the equivalent model of the raw items, which needs the training `sample`."""
        self._input_history = history
        context = Execution(
            "", self.n_jobs, verbose=False, comm=getattr(self, "comm", None)
        ).context
        try:
            self._joined_model = _core.prepend_stages(
                context, self._model, list(history.transformers), sample
            )
        except ValueError as error:  # only `save_model` requires a single model
            self._join_error = str(error)

    def _read_model_sample(self, X: Any, covariates: Any) -> _core.Sample:
        if covariates is None:
            return self._read_sample(X)
        items = self._read_items(X)
        return items.make_sample(covariates=format_covariates(covariates, items))

    def _predict_values(
        self, X: Any, covariates: Any
    ) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        sample = self._read_model_sample(X, covariates)
        values, scores, outliers = self._apply(self._model.predict, sample)
        if outliers:
            warnings.warn(outliers, OutlierWarning, stacklevel=3)
        return values, scores

    def detect_outliers(self, X: Any, covariates: Any = None) -> Any:
        """Return a DataFrame of how far each item of `X` is from the training items.

        Its columns are `point_count`; `outlier_score`, which exceeds 1 for an outlier and is NaN if
        the model has no reference; `is_outlier`; and `cause`, an outlier's most deviant feature.
        """
        sample = self._read_model_sample(X, covariates)
        return make_table(self._make_execution().call(self._model.detect_outliers, sample))

    def compute_region_table(self, X: Any, covariates: Any = None) -> Any:
        """Return a DataFrame of the mass of each item (row) in each of `regions_` (column).

        The columns are named `region_1`, `region_2`, ..., like the gates of `to_gating_ml`.
        """
        sample = self._read_model_sample(X, covariates)
        masses = self._make_execution().call(self._model.compute_region_table, sample)
        return make_table({f"region_{i + 1}": column for i, column in enumerate(masses.T)})

    def find_region_points(self, X: Any, region: int, covariates: Any = None) -> Any:
        """Return a DataFrame of the points of `X` in row `region` of `regions_`.

        Its columns are the 0-based indices `item` and `point`, the `weight` after the pipeline,
        and the columns of `X`. For a derived channel, such as a diagram, the points are its own.
        """
        sample = self._read_model_sample(X, covariates)
        index = check_integer("region", region)
        return make_point_table(
            self._make_execution().call(self._model.find_region_points, sample, index)
        )

    def _list_regions(self) -> list[Any]:
        """Return the regions, in the units of the raw items if the earlier stages are known."""
        self._check_is_fitted()
        if not _core.has_regions(self._model):
            raise AttributeError(f"the features of this {type(self).__name__} are not regions")
        return _core.list_regions(self._joined_model or self._model)

    @property
    def regions_(self) -> Any:
        return make_rule_table(self._list_regions())

    @property
    def members_(self) -> Any:
        self._check_is_fitted()
        if not (members := self._model.members):
            raise AttributeError(f"this {type(self).__name__} is not an ensemble")
        return make_member_table(members)

    def to_gating_ml(self, top: int | None = None) -> str:
        """Return the first `top` of `regions_`, by default all, as a Gating-ML document."""
        self._check_is_fitted()
        model = self._joined_model or self._model
        if self._origin is not None:  # it has the detector names of FCS files
            model = self._origin.apply(model)
        return format_gates(_core.list_gates(model), top)

    def _compute_attributions(
        self, X: Any, class_index: int | None, covariates: Any
    ) -> Attributions:
        sample = self._read_model_sample(X, covariates)
        execution = self._make_execution()
        result = execution.call(_core.compute_attributions, self._model, sample, class_index)
        labels = None
        if self._encoding is not None:
            indices = self._encoding.find_indices(self._model.classes)
            labels = self._encoding.classes[indices[result["class_indices"]]]
        return Attributions(
            result["contributions"],
            result["masses"],
            result["base_values"],
            labels,
            result["score_names"],
        )

    def _write_model(self, model: _core.FittedModel, file: str | PathLike[str]) -> None:
        groups: dict[str, Any] = {}
        if self._encoding is not None:
            labels = self._encoding.to_json()
            if labels != ClassEncoding.from_names(model.classes).to_json():
                groups[METADATA_GROUP] = {
                    "attributes": {"labels": labels},
                    "arrays": {},
                    "groups": {},
                }
        if self._origin is not None:
            model = self._origin.apply(model)
        model.save(file, {"attributes": {}, "arrays": {}, "groups": groups})

    def save(self, file: str | PathLike[str]) -> None:
        """Write the model for `load_model`, `ballast predict` and `ballast explain`.

        The saved model reads what `predict` reads. `save_model` also includes the earlier steps of
        a scikit-learn Pipeline.
        """
        self._check_is_fitted()
        if self._input_history is not None:
            warnings.warn(
                "the model was fitted to the output of a transformer, which the file does not "
                "include; to save a model of the raw items, call ballast.save_model(pipeline, file)",
                stacklevel=2,
            )
        self._write_model(self._model, file)


def _has_probabilities(classifier: Classifier) -> bool:
    if classifier.__sklearn_is_fitted__():
        return classifier._model.is_probabilistic
    return classifier._component_type not in _UNCALIBRATED_MODEL_TYPES


class Classifier(ClassifierMixin, Model):  # type: ignore[misc]
    """Attributes
    ----------
    classes_ : ndarray of shape (class_count,)
        The sorted labels.
    input_channels_ : list of Channel
        The names, kinds, axes and units of the channels that it reads.
    pipeline_ : list of dict
        The configs of the stages that it runs first, such as those that 'auto' selected.
    regions_ : DataFrame
        If the features are region masses: a row for each region, in decreasing importance, with
        its rule. `bounds` maps a box's axes to (low, high), in the units of the raw items unless
        `units` names others. The 30 most important regions have the evidence that `ballast explain`
        prints: `class_means`, `effect_size`, `held_out_score` and `stability`, NaN if not
        available. `duplicate_of` is the row of a more important region with nearly the same points.
    members_ : DataFrame
        For an ensemble: the `weight`, out-of-sample `validation_score` and `p_value` of each
        member, and of the whole in the last row. `regions_` are those of the sparse member.
    selection_ : dict or None
        With `select`: the "best_params", and the "params" and "scores" of all candidates.
    """

    _encoding: ClassEncoding

    def _encode_targets(self, execution: Execution, targets: NDArray[Any]) -> list[str]:
        encoding = ClassEncoding.from_targets(execution, targets)
        if encoding.classes.dtype.kind == "f" and (encoding.classes % 1).any():
            raise ValueError(
                "Unknown label type: y is continuous. Use a regressor, or convert y to strings"
            )
        self._encoding = encoding
        return encoding.encode(targets)

    def _make_model_config(self) -> dict[str, Any]:
        config = self._make_component_config()
        if isinstance(weights := config.get("class_weights"), Mapping):
            get_name = self._encoding.get_name
            config["class_weights"] = {get_name(key): value for key, value in weights.items()}
        return config

    def _set_model(self, model: _core.FittedModel, layout: Layout) -> None:
        self.classes_ = self._encoding.classes
        # A class whose items all have weight 0 is not among the engine's classes.
        self._class_indices = self._encoding.find_indices(model.classes)
        super()._set_model(model, layout)

    def _predict_scores(self, X: Any, covariates: Any, default_score: float) -> NDArray[np.float64]:
        scores = self._predict_values(X, covariates)[1]
        ordered_scores = np.full((len(scores), len(self.classes_)), default_score)
        ordered_scores[:, self._class_indices] = scores
        return ordered_scores

    def predict(self, X: Any, covariates: Any = None) -> NDArray[Any]:
        """Return the predicted label of each item of `X`."""
        values = self._predict_values(X, covariates)[0]
        return self.classes_[self._class_indices[values.astype(np.intp)]]

    @available_if(_has_probabilities)  # type: ignore[untyped-decorator]
    def predict_proba(self, X: Any, covariates: Any = None) -> NDArray[np.float64]:
        """Return the probabilities of `classes_`, of shape (item_count, class_count)."""
        return self._predict_scores(X, covariates, 0.0)

    def decision_function(self, X: Any, covariates: Any = None) -> NDArray[np.float64]:
        """Return the scores of `classes_`; for two classes, the second minus the first."""
        self._check_is_fitted()
        scores = self._predict_scores(
            X, covariates, 0.0 if self._model.is_probabilistic else -np.inf
        )
        return scores[:, 1] - scores[:, 0] if len(self.classes_) == 2 else scores

    def compute_attributions(
        self, X: Any, label: Any = None, covariates: Any = None
    ) -> Attributions:
        """Return what each of `regions_` adds to each item's score of the class `label`.

        By default, the score of each item's predicted class is explained.
        """
        self._check_is_fitted()
        if label is None:
            return self._compute_attributions(X, None, covariates)
        return self._compute_attributions(
            X, self._model.classes.index(self._encoding.get_name(label)), covariates
        )


class Regressor(RegressorMixin, Model):  # type: ignore[misc]
    """Attributes
    ----------
    input_channels_ : list of Channel
        The names, kinds, axes and units of the channels that it reads.
    pipeline_ : list of dict
        The configs of the stages that it runs first, such as those that 'auto' selected.
    regions_ : DataFrame
        If the features are region masses: a row for each region, in decreasing importance, with
        its rule. `bounds` maps a box's axes to (low, high), in the units of the raw items unless
        `units` names others.
    members_ : DataFrame
        For an ensemble: the `weight`, out-of-sample `validation_score` and `p_value` of each
        member, and of the whole in the last row. `regions_` are those of the sparse member.
    selection_ : dict or None
        With `select`: the "best_params", and the "params" and "scores" of all candidates.
    """

    def _encode_targets(self, execution: Execution, targets: NDArray[Any]) -> list[str]:
        return execution.run_locally(lambda: _labels.format_numbers(targets))

    def predict(self, X: Any, covariates: Any = None) -> NDArray[np.float64]:
        """Return the predicted value of each item of `X`."""
        return self._predict_values(X, covariates)[0]

    def compute_attributions(self, X: Any, covariates: Any = None) -> Attributions:
        """Return what each of `regions_` adds to each item's prediction."""
        return self._compute_attributions(X, None, covariates)
