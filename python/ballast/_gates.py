"""Exports regions as Gating-ML."""

from __future__ import annotations

import warnings
from collections.abc import Sequence

from . import _core
from ._options import check_integer


def format_gates(gates: Sequence[tuple[str, str, list[str]]], top: int | None) -> str:
    """Return the document of the first `top` of `gates`, and warn about each omitted one."""
    gates = gates if top is None else gates[: check_integer("top", top)]
    document = _core.format_gating_ml(gates)
    for omission in filter(None, (gate[1] for gate in gates)):
        warnings.warn(omission, stacklevel=3)
    return document
