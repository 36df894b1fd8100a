"""The base class of all estimators."""

from __future__ import annotations

import copy
from collections.abc import Callable, Sequence
from time import perf_counter
from typing import Any, ClassVar, Self, TypeVar
from weakref import WeakKeyDictionary

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.exceptions import NotFittedError
from sklearn.utils import Tags

from . import _core
from ._execution import Execution
from ._input import Items, read_items, read_jointly
from ._kinds import KINDS, get_input_kinds
from ._layout import Layout, ReadOptions
from ._options import (
    Parameter,
    get_component_type,
    is_auto_pipeline,
    list_stage_configs,
    make_option_values,
    to_config_value,
)

_T = TypeVar("_T")

# A worker thread makes a call interruptible, but takes longer to wake than a small item takes to
# compute. An estimator skips it for an item no larger than one that it computed within this time.
_MAX_SHORT_CALL_SECONDS = 0.005
_max_short_element_counts: WeakKeyDictionary[Estimator, int] = WeakKeyDictionary()


def make_read_options(
    kind: str, time_axis: int | None, stages: Sequence[Any], representation: Any
) -> ReadOptions:
    """Return the options for reading the input of the configs `stages` and `representation`."""
    enabled = [s for s in stages if not isinstance(s, dict) or s.get("enabled", True)]
    stage_type = get_component_type(enabled[0]) if enabled else None
    representation_type = get_component_type(to_config_value(representation))
    return ReadOptions(kind, time_axis, get_input_kinds(stage_type, representation_type))


def _count_table_columns(X: Any) -> int:
    """Return the column count if `X` is a 2-D array, a data frame or lists of numbers; else 0."""
    if isinstance(X, list) and X and isinstance(X[0], list) and X[0] and np.isscalar(X[0][0]):
        is_table = all(isinstance(row, list) and len(row) == len(X[0]) for row in X)
        return len(X[0]) if is_table else 0
    shape: Sequence[int] = getattr(X, "shape", ())
    return int(shape[1]) if len(shape) == 2 else 0


class Estimator(BaseEstimator):  # type: ignore[misc]
    """An estimator whose parameters are the options of one of the engine's components."""

    _component_type: ClassVar[str]
    _parameters: ClassVar[Sequence[Parameter]]
    _supports_auto_pipeline: ClassVar[bool] = False

    kind: str
    mass: str
    time_axis: int | None
    random_state: Any
    n_jobs: int | None
    verbose: bool | int

    _layout: Layout

    def _make_component_config(self) -> dict[str, Any]:
        return {"type": self._component_type, **make_option_values(self._parameters, vars(self))}

    def _list_stages(self) -> list[Any]:
        return list_stage_configs(getattr(self, "pipeline", None))

    def _get_representation(self) -> Any:
        return getattr(self, "representation", None)

    def _make_execution(self, is_collective: bool = False, is_short: bool = False) -> Execution:
        comm = getattr(self, "comm", None) if is_collective else None
        title = type(self).__name__
        return Execution(
            title, self.n_jobs, self.verbose, comm, self._parameters, vars(self), is_short
        )

    def _list_fitted_stages(self) -> list[Any]:
        return self._list_stages()

    def _apply(
        self, method: Callable[[_core.Context, _core.Sample], _T], sample: _core.Sample
    ) -> _T:
        """Return the result of a native `method` of the fitted object, without communication."""
        if len(sample) != 1:
            return self._make_execution().call(method, sample)
        element_count = sample.element_count
        is_short = element_count <= _max_short_element_counts.get(self, -1)
        start = perf_counter()
        result = self._make_execution(is_short=is_short).call(method, sample)
        if perf_counter() - start > _MAX_SHORT_CALL_SECONDS:
            if is_short:
                _max_short_element_counts.pop(self, None)
        # The size of an item does not bound the time of its Rips filtration.
        elif not is_short and "rips" not in map(get_component_type, self._list_fitted_stages()):
            _max_short_element_counts[self] = element_count
        return result

    def _make_read_options(self) -> ReadOptions:
        if is_auto_pipeline(getattr(self, "pipeline", None)) and self._supports_auto_pipeline:
            return ReadOptions(self.kind, self.time_axis, KINDS)
        return make_read_options(
            self.kind, self.time_axis, self._list_stages(), self._get_representation()
        )

    def _read_training_items(self, execution: Execution, X: Any) -> Items:
        """Read `X`, and mark the estimator as unfitted until `_set_layout` is called."""
        self.__dict__.pop("_layout", None)
        self.__dict__.pop("n_features_in_", None)
        if column_count := _count_table_columns(X):
            self.n_features_in_ = column_count
        return read_jointly(execution, [X], self._make_read_options())[0]

    def _set_layout(self, layout: Layout) -> None:
        _max_short_element_counts.pop(self, None)
        self._layout = layout
        self.input_channels_ = list(layout.channels)

    def _check_is_fitted(self) -> None:
        if not self.__sklearn_is_fitted__():
            raise NotFittedError(
                f"This {type(self).__name__} instance is not fitted yet. Call 'fit' first."
            )

    def _read_items(self, X: Any) -> Items:
        """Read `X` like the training items."""
        self._check_is_fitted()
        if (expected := getattr(self, "n_features_in_", 0)) and (
            _count_table_columns(X) not in (0, expected)
        ):
            raise ValueError(
                f"X has {_count_table_columns(X)} features, but {type(self).__name__} is expecting "
                f"{expected} features as input. Items of other lengths are passed as a list of arrays"
            )
        kinds = (self._layout.channels[0].kind,)
        return read_items(X, ReadOptions(self.kind, self.time_axis, kinds, self._layout))

    def _is_plain_input(self, X: Any) -> bool:
        """Return whether the native module can read `X` as it is, which saves time on one item."""
        layout = vars(self).get("_layout")
        return (
            layout is not None
            and layout.is_plain
            and type(X) is list
            and set(map(type, X)) == {np.ndarray}
            and X[0].ndim == 2
            and self.kind in ("auto", layout.channels[0].kind)
        )

    def _read_sample(self, X: Any) -> _core.Sample:
        if self._is_plain_input(X):
            return _core.Sample(self._layout.channels, [X])
        return self._read_items(X).make_sample()

    def __sklearn_is_fitted__(self) -> bool:
        return "_layout" in vars(self)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array = self.kind != "auto"
        tags.input_tags.three_d_array = True
        return tags

    def __sklearn_clone__(self) -> Self:
        comm = getattr(self, "comm", None)
        if comm is None:
            return super().__sklearn_clone__()  # type: ignore[no-any-return]
        # A communicator cannot be deep-copied. `copy` resets it through `__getstate__`.
        clone: Self = copy.copy(self).__sklearn_clone__()
        clone.set_params(comm=comm)
        return clone

    def __getstate__(self) -> dict[str, Any]:
        state = dict(super().__getstate__())
        if "comm" in state:
            state["comm"] = None
        return state
