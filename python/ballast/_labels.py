"""Converts targets, groups and weights to the engine's strings, and class names back."""

from __future__ import annotations

import json
import re
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.utils import column_or_1d

from . import _core
from ._execution import Execution
from ._input import Items


def _is_missing(value: Any) -> bool:
    try:
        return value is None or bool(value != value)  # noqa: PLR0124 (NaN of any type)
    except TypeError:  # pandas.NA
        return True


def _to_vector(values: Any, name: str, items: Items) -> NDArray[Any]:
    try:
        array = np.asarray(values)
    except ValueError:
        raise ValueError(f"{name} must have one scalar for each item of X") from None
    if name == "y" and array.ndim == 2:
        array = column_or_1d(array, warn=True)
    if array.shape != (items.count,):
        raise ValueError(
            f"X and {name} have inconsistent numbers of samples: expected {name} of shape "
            f"({items.count},), got {array.shape}"
        )
    return array


def read_targets(y: Any, items: Items) -> NDArray[Any]:
    """Return `y` as a vector without missing or infinite values."""
    if y is None:
        raise ValueError("the estimator requires y to be passed, but the target y is None")
    targets = _to_vector(y, "y", items)
    if targets.dtype.kind not in "biufUO":
        raise ValueError(f"y must contain real numbers or strings, got the dtype {targets.dtype}")
    if targets.dtype.kind == "f":
        invalid_indices = np.flatnonzero(~np.isfinite(targets)).tolist()
    else:
        values = targets if targets.dtype.kind == "O" else ()
        invalid_indices = [index for index, value in enumerate(values) if _is_missing(value)]
    if invalid_indices:
        index = invalid_indices[0]
        cause = "NaN" if _is_missing(targets[index]) else "infinity"
        raise ValueError(f"item {items.first_index + index}: Input y contains {cause}")
    return targets


def format_numbers(targets: NDArray[Any]) -> list[str]:
    try:
        return list(map(repr, targets.astype(np.float64).tolist()))
    except (ValueError, TypeError) as error:
        raise ValueError(f"y must contain numbers in regression: {error}") from None


def format_groups(groups: Any, items: Items, name: str = "groups") -> list[str] | None:
    """Return the argument `name` as strings. A missing value becomes the empty string."""
    if groups is None:
        return None
    values = _to_vector(groups, name, items).tolist()
    return ["" if _is_missing(value) else str(value) for value in values]


def read_weights(sample_weight: Any, items: Items) -> NDArray[np.float64] | None:
    if sample_weight is None:
        return None
    return _to_vector(sample_weight, "sample_weight", items).astype(np.float64)


class ClassEncoding:
    """The sorted classes, and the name of each in the engine."""

    def __init__(self, classes: NDArray[Any], names: Sequence[str]) -> None:
        self.classes = classes
        self.names = list(names)

    @classmethod
    def from_targets(cls, execution: Execution, targets: NDArray[Any]) -> ClassEncoding:
        """Collect the classes of all ranks."""
        parts = [part for part in execution.gather(targets) if len(part)]
        try:
            classes = np.unique(np.concatenate(parts))
        except TypeError as error:
            raise ValueError(f"the labels in y must be of one type: {error}") from None
        labels = list(map(str, classes.tolist()))
        names = list(map(_core.normalise_label, labels))
        if "" in names or len(set(names)) < len(names):
            # The engine would read "NA" as a missing label, and "1" and "01" as one class.
            names = list(map(ascii, labels))
        return cls(classes, names)

    @classmethod
    def from_names(cls, names: Sequence[str]) -> ClassEncoding:
        """Infer the type of the labels from the class names of a model."""
        if set(names) <= {"False", "True"}:
            labels = np.array([name == "True" for name in names])
        elif all(re.fullmatch(r"-?[0-9]{1,18}", name) for name in names):
            labels = np.array(list(map(int, names)))
        else:  # including fractions, which scikit-learn's metrics reject as classes
            labels = np.array(names)
        order = np.argsort(labels)
        return cls(labels[order], [names[index] for index in order])

    @classmethod
    def from_json(cls, text: str, model_names: Sequence[str]) -> ClassEncoding:
        """Parse the output of `to_json`, for a model with the classes `model_names`."""
        try:
            fields = json.loads(text)
            encoding = cls(np.array(fields["classes"], dtype=fields["dtype"]), fields["names"])
            encoding.classes[encoding.find_indices(model_names)]
        except (ValueError, TypeError, LookupError) as error:
            raise ValueError(f"corrupt model: invalid Python labels: {error!r}") from None
        return encoding

    def to_json(self) -> str:
        classes = [x.item() if isinstance(x, np.generic) else x for x in self.classes.tolist()]
        return json.dumps(
            {"classes": classes, "dtype": self.classes.dtype.str, "names": self.names}
        )

    def encode(self, targets: NDArray[Any]) -> list[str]:
        return [self.names[index] for index in np.searchsorted(self.classes, targets).tolist()]

    def get_name(self, label: Any) -> str:
        labels = self.classes.tolist()
        if label in labels:
            return str(self.names[labels.index(label)])
        if label in self.names:
            return str(label)
        raise ValueError(f"unknown class {label!r}; the classes are {labels}")

    def find_indices(self, names: Sequence[str]) -> NDArray[np.intp]:
        """Return the index in `classes` of each of the engine's class `names`."""
        indices = {name: index for index, name in enumerate(self.names)}
        return np.array([indices[name] for name in names], dtype=np.intp)
