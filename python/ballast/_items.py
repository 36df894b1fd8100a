"""The containers in which transformers and dataset readers return items.

The metadata is stored on each array, not on the enclosing list, so that it survives any slicing,
reordering or concatenation of lists, such as that of cross-validation.
"""

from __future__ import annotations

import pickle
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from . import _core

_Fitted = TypeVar("_Fitted", _core.FittedModel, _core.FittedTransformer)

DIAGRAM_KINDS = ("diagram", "rotated_diagram")
MEASURE_KINDS = ("cloud", "series", *DIAGRAM_KINDS)


@dataclass(frozen=True, eq=False)
class StageHistory:
    """The fitted stages that produced an item, in order."""

    transformers: tuple[_core.FittedTransformer, ...]

    @cached_property
    def _key(self) -> list[bytes]:
        return [pickle.dumps(transformer) for transformer in self.transformers]

    def __eq__(self, other: object) -> bool:
        return self is other or (isinstance(other, StageHistory) and self._key == other._key)

    def __hash__(self) -> int:
        return len(self.transformers)


@dataclass(frozen=True, eq=False)
class DataOrigin:
    """How `load_dataset` read an item. A saved model tells `ballast predict` to do the same."""

    config: dict[str, Any]
    input_schema: _core._Tree
    channels: list[_core.Channel]
    is_mass_cytometry: bool

    def apply(self, model: _Fitted) -> _Fitted:
        """Return `model` with this origin's reader options, if it reads this origin's channels."""
        if model.input_channels != self.channels:
            return model
        tree = model.to_tree()
        config = _core.parse_yaml(str(tree["attributes"]["config"]))
        model_keys = [key for key in ("mass", "covariates") if key in self.config]
        config["dataset"] = self.config | {key: config["dataset"][key] for key in model_keys}
        tree["attributes"]["config"] = _core.format_yaml(config)
        tree["groups"]["reading"] = self.input_schema
        return type(model).from_tree(tree)


class ChannelArray(np.ndarray):
    """A NumPy array that holds one channel of an item, together with its schema.

    Copying and pickling preserve the attributes. Any other derived array, such as a slice, has none
    of them, and is read as a plain array.

    Attributes
    ----------
    channel : Channel or None
        The name, kind, axis names, unit and homology dimension.
    weights : ndarray of shape (point_count,) or None
        The weight of each point; None if all are 1. A diagram repeats a point according to its
        multiplicity, so it has weights only after a stage such as `PersistenceWeight`.
    """

    # The native module sets these faster than the entries of a dict.
    __slots__ = ("_content_hash", "_history", "_origin", "channel", "weights")

    channel: _core.Channel | None
    weights: NDArray[np.float64] | None
    _history: StageHistory | None
    _content_hash: int | None
    _origin: DataOrigin | None

    def __getattr__(self, name: str) -> None:
        """Return None for a slot that is not set."""
        if name not in ChannelArray.__slots__:
            raise AttributeError(f"{type(self).__name__!r} object has no attribute {name!r}")

    def _get_attributes(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in ChannelArray.__slots__}

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        result = np.asarray(array)
        return result[()] if return_scalar else result

    def __repr__(self) -> str:
        return repr(np.asarray(self))

    def __reduce_ex__(self, protocol: object) -> tuple[Any, ...]:
        return _restore_array, (np.asarray(self), self._get_attributes())

    def copy(self, order: Any = "C") -> ChannelArray:
        result = _restore_array(np.array(self, order=order), self._get_attributes())
        if self.weights is not None:
            result.weights = self.weights.copy()
        return result

    def __copy__(self) -> ChannelArray:
        return self.copy()

    def __deepcopy__(self, memo: object) -> ChannelArray:
        return self.copy()


def _restore_array(array: NDArray[Any], attributes: dict[str, Any]) -> ChannelArray:
    result = array.view(ChannelArray)
    for name, value in attributes.items():
        setattr(result, name, value)
    return result


@dataclass(eq=False)
class Graph:
    """A simple undirected graph.

    Attributes
    ----------
    vertex_count : int
    edges : ndarray of shape (edge_count, 2)
        Pairs of vertex indices.
    attributes : ndarray of shape (vertex_count, attribute_count) or None
    edge_attributes : ndarray of shape (edge_count, edge_attribute_count) or None
    channel : Channel or None
        Its `axes` are the names of the attributes, and then those of the edge attributes, which
        start with "edge.".
    """

    vertex_count: int
    edges: NDArray[Any]
    attributes: NDArray[Any] | None = None
    edge_attributes: NDArray[Any] | None = None
    channel: _core.Channel | None = None


def make_items(
    sample: _core.Sample,
    history: StageHistory | None = None,
    content_hashes: Sequence[int] | None = None,
    origin: DataOrigin | None = None,
) -> list[Any]:
    """Convert a native sample into a list of items.

    An item is a list with a value for each channel or, if the only channel is not a diagram, that
    value. A value is a ChannelArray or a Graph. `history` is set for the output of a transformer.
    """
    return sample.to_items(ChannelArray, Graph, history, content_hashes, origin)
