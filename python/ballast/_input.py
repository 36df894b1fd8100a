"""Turns the arguments of a call into a native Sample, consistently on all ranks."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import _core
from ._execution import Execution
from ._formats import ItemError
from ._kinds import KINDS
from ._layout import Columns, Layout, ReadOptions
from ._readers import list_items, read_columns


@dataclass(frozen=True)
class Items:
    """The items of this rank, after reading."""

    columns: Columns
    count: int
    first_index: int = 0  # among the items of all ranks

    def make_sample(
        self,
        labels: Sequence[str] | None = None,
        groups: Sequence[str] | None = None,
        weights: ArrayLike | None = None,
        covariates: Sequence[dict[str, str]] | None = None,
        batches: Sequence[str] | None = None,
    ) -> _core.Sample:
        return _core.Sample(
            self.columns.layout.channels,
            self.columns.values,
            labels,
            groups,
            weights,
            first_index=self.first_index,
            is_transformed=self.columns.is_transformed,
            content_hashes=self.columns.content_hashes,
            covariates=covariates,
            batches=batches,
        )

    def make_layout(self, sample: _core.Sample) -> Layout:
        """Return the layout, with the default channel and axis names that `sample` filled in."""
        return replace(self.columns.layout, channels=sample.channels)

    def get_mass_option(self, mass: Any) -> str:
        """Return the option `mass`. By default, the weights that a stage computed are kept."""
        if mass not in ("auto", "count", "fraction"):
            raise ValueError(f"mass must be 'auto', 'count' or 'fraction', got {mass!r}")
        return "count" if mass == "auto" and self.columns.is_transformed else str(mass)


def _read_list(items: Sequence[Any], options: ReadOptions, first_index: int = 0) -> Items:
    if not items and options.layout is not None:
        return Items(Columns(options.layout, [[] for _ in options.layout.channels]), 0, first_index)
    if not items:
        raise ValueError("X has no items")
    try:
        return Items(read_columns(items, options), len(items), first_index)
    except ItemError as error:
        raise ValueError(f"item {first_index + error.index}: {error.cause}") from None


def _list_items(X: Any, options: ReadOptions) -> Sequence[Any]:
    if options.kind not in ("auto", *KINDS):
        raise ValueError(f"kind must be 'auto' or one of {KINDS}, got {options.kind!r}")
    if options.time_axis not in (None, 0, 1):
        raise ValueError(f"time_axis must be None, 0 or 1, got {options.time_axis!r}")
    try:
        return list_items(X, options)
    except ItemError as error:
        raise ValueError(f"item {error.index}: {error.cause}") from None


def read_items(X: Any, options: ReadOptions) -> Items:
    """Read `X` without communication."""
    return _read_list(_list_items(X, options), options)


def _merge_layouts(layouts: Sequence[Layout]) -> Layout:
    """Return a layout for several sets of items, in which different dimensions may occur."""
    if not all(layout.is_split_by_dimension for layout in layouts):
        return next(layout for layout in layouts if not layout.is_split_by_dimension)
    channels = {c.homology_dimension or 0: c for layout in layouts for c in layout.channels}
    return replace(layouts[0], channels=[channels[key] for key in sorted(channels)])


def _share_history(execution: Execution, items: Items) -> Items:
    """Give all ranks, including those without items, the same record of the earlier stages."""
    local = (items.columns.is_transformed, items.columns.history) if items.count else None
    records = [record for record in execution.gather(local) if record is not None]
    if records.count(records[0]) < len(records):
        raise ValueError(
            "the items of different ranks were produced by different transformers; pass `comm` to "
            "every step of the pipeline"
        )
    is_transformed, history = records[0]
    has_hashes = all(execution.gather(items.columns.content_hashes is not None or not items.count))
    hashes = items.columns.content_hashes if has_hashes else None
    columns = replace(
        items.columns, is_transformed=is_transformed, history=history, content_hashes=hashes
    )
    return replace(items, columns=columns)


def read_jointly(execution: Execution, inputs: Sequence[Any], options: ReadOptions) -> list[Items]:
    """Read each of `inputs` on all ranks, with the same channels. Collective."""
    if execution.comm is None and len(inputs) == 1:
        return [read_items(inputs[0], options)]
    lists = execution.run_locally(lambda: [_list_items(X, options) for X in inputs])
    counts = np.array(execution.gather([len(items) for items in lists]))
    if not counts.sum(axis=0).all():
        raise ValueError("X has no items")
    first_indices = counts[: 0 if execution.comm is None else execution.comm.rank].sum(axis=0)
    parts = list(zip(lists, first_indices.tolist(), strict=True))

    def infer_layouts() -> list[Layout]:
        local_items = [_read_list(items, options, first) for items, first in parts if items]
        return [items.make_layout(items.make_sample()) for items in local_items]

    rank_layouts = execution.gather(execution.run_locally(infer_layouts))
    layout = _merge_layouts([layout for layouts in rank_layouts for layout in layouts])
    shared_options = replace(options, layout=layout)
    results = execution.run_locally(
        lambda: [_read_list(items, shared_options, first) for items, first in parts]
    )
    return [_share_history(execution, items) for items in results]
