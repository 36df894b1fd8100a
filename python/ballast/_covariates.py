"""Converts tables of covariates to the engine's strings, and back."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ._input import Items
from ._labels import format_groups
from ._tables import make_table


def format_covariates(covariates: Any, items: Items) -> list[dict[str, str]] | None:
    """Return each item's covariates by name, from a data frame or a mapping of columns."""
    if covariates is None:
        return None
    if not (isinstance(covariates, Mapping) or hasattr(covariates, "columns")):
        raise ValueError(
            "covariates must be a data frame, or a dict from names to columns; got "
            f"{type(covariates).__name__}"
        )
    names = list(getattr(covariates, "columns", covariates))
    columns = [
        format_groups(np.asarray(covariates[name], dtype=object), items, f"covariates[{name!r}]")
        for name in names
    ]
    return [
        {str(name): column[index] for name, column in zip(names, columns, strict=True) if column}
        for index in range(items.count)
    ]


def parse_covariates(rows: Sequence[Mapping[str, str]], names: Sequence[str]) -> Any:
    """Return a DataFrame of the covariates `names`. A missing value is NaN or None."""
    columns: dict[str, Any] = {}
    for name in names:
        try:
            columns[name] = np.array([float(row[name] or "nan") for row in rows])
        except ValueError:
            columns[name] = np.array([row[name] or None for row in rows], dtype=object)
    return make_table(columns)
