"""The options and the result of reading the items of `X`."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from . import _core
from ._items import DIAGRAM_KINDS, DataOrigin, StageHistory


@dataclass(frozen=True)
class Layout:
    """The structure of the training items, according to which later items are read."""

    channels: Sequence[_core.Channel]
    time_axis: int | None = None
    item_ndim: int | None = None  # of items that are plain arrays
    is_split_by_dimension: bool = False  # the channels are the homology dimensions that occur
    requires_weights: bool = False  # plain arrays would lack the weights that a stage computed

    @cached_property
    def is_plain(self) -> bool:
        """Whether a 2-D array is an item that needs no conversion and no check of its kind."""
        kinds = [channel.kind for channel in self.channels]
        return kinds in (["cloud"], ["image"]) and not self.requires_weights


@dataclass(frozen=True)
class ReadOptions:
    kind: str
    time_axis: int | None
    input_kinds: tuple[str, ...]  # the candidates if `kind` is "auto"
    layout: Layout | None = None  # None during fitting

    def get_known_kind(self) -> str | None:
        if self.layout is not None:
            return self.layout.channels[0].kind
        return None if self.kind == "auto" else self.kind

    def get_default_kind(self) -> str:
        return self.get_known_kind() or self.input_kinds[0]

    def allows_diagrams(self) -> bool:
        known_kind = self.get_known_kind()
        return known_kind in DIAGRAM_KINDS if known_kind else "diagram" in self.input_kinds


@dataclass(frozen=True)
class Columns:
    """The values of all items, by channel."""

    layout: Layout
    values: Sequence[Any]
    is_transformed: bool = False
    history: StageHistory | None = None
    content_hashes: Sequence[int] | None = None
    origin: DataOrigin | None = None  # of the first item
