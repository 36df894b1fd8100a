"""Builds tables of regions."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

_RULE_COLUMNS = ("description", "importance", "effect", "threshold")
_SCORE_COLUMNS = ("effect_size", "held_out_score", "stability")
_EVIDENCE_COLUMNS = ("class_means", *_SCORE_COLUMNS, "duplicate_of")
_REGION_COLUMNS = ("channel", "shape", "weighting", "bounds", "centre", "radius")
_NUMERIC_COLUMNS = ("importance", "threshold", "radius", *_SCORE_COLUMNS)


def _make_column(name: str, values: Sequence[Any]) -> Any:
    if isinstance(values, np.ndarray):
        return values
    if name in _NUMERIC_COLUMNS:
        return np.array(values, dtype=np.float64)
    return np.fromiter(values, dtype=object, count=len(values))


def make_table(columns: Mapping[str, Any]) -> Any:
    """Return a pandas DataFrame."""
    import pandas as pd

    return pd.DataFrame({name: _make_column(name, values) for name, values in columns.items()})


def _list_region_columns(regions: Sequence[Mapping[str, Any]]) -> dict[str, Any]:
    columns = {name: [region[name] for region in regions] for name in _REGION_COLUMNS}
    columns["units"] = [
        {axis: unit for axis, unit in region["bound_units"].items() if unit}
        or dict.fromkeys(region["axes"] if region["unit"] else (), region["unit"])
        for region in regions
    ]
    return columns


def make_region_table(regions: Sequence[Mapping[str, Any]], **columns: Any) -> Any:
    """Return a row for each of `regions`, with the further `columns` after the description."""
    descriptions = [region["text"] for region in regions]
    return make_table({"description": descriptions, **columns, **_list_region_columns(regions)})


def make_rule_table(regions: Sequence[Mapping[str, Any]]) -> Any:
    """Return a row for each of a model's `regions`, with its most important rule."""
    names = (*_RULE_COLUMNS, *_EVIDENCE_COLUMNS)
    columns = {name: [region[name] for region in regions] for name in names}
    return make_table({**columns, **_list_region_columns(regions)})


def make_point_table(items: Sequence[tuple[list[str], Any, Any, Any]]) -> Any:
    """Return a row for each point of `items`, given as axes, indices, weights and coordinates."""
    import pandas as pd

    if not items:
        return pd.DataFrame(columns=["item", "point", "weight"])
    axes, indices, weights, coordinates = zip(*items, strict=True)
    columns = {
        "item": np.repeat(np.arange(len(items)), list(map(len, indices))),
        "point": np.concatenate(indices),
        "weight": np.concatenate(weights),
    }
    points = pd.DataFrame(np.concatenate(coordinates), columns=axes[0])
    return pd.concat([pd.DataFrame(columns), points], axis=1)


def make_member_table(members: Sequence[tuple[str, float, float, float]]) -> Any:
    """Return a row for each of an ensemble's `members`, indexed by name."""
    import pandas as pd

    columns = ["member", "weight", "validation_score", "p_value"]
    return pd.DataFrame(members, columns=columns).set_index("member")
