"""Generates `_generated.pyi`. Usage: python -m ballast._stubs > python/ballast/_generated.pyi"""

from __future__ import annotations

import inspect
import sys
from typing import Any

from . import _generated

_HEADER = """\
# Generated from the option declarations by `python -m ballast._stubs`. Do not edit.
# fmt: off
# ruff: noqa

from collections.abc import Mapping, Sequence
from math import inf
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._analyses import ClassMeans, PermutationTestResult, RegionTestResult
from ._diagram_analyses import DiagramBands, FrechetMeans
from ._models import Classifier, Regressor
from ._transformers import DistanceTransformer, PipelineVectoriser, RegionTransformer, StageTransformer, VectorTransformer
from ._unsupervised import Clusterer, Embedder, OutlierDetector
"""


def _format_arguments(function: Any, annotations: dict[str, str], indent: str) -> str:
    lines = []
    for name, parameter in inspect.signature(function).parameters.items():
        if parameter.kind is parameter.KEYWORD_ONLY and "*" not in lines:
            lines.append("*")
        default = "" if parameter.default is parameter.empty else f" = {parameter.default!r}"
        prefix = "**" if parameter.kind is parameter.VAR_KEYWORD else ""
        lines.append(
            name if name == "self" else f"{prefix}{name}: {annotations[prefix + name]}{default}"
        )
    return "".join(f"{indent}{line},\n" for line in lines)


def _format_member(member: Any) -> str:
    """Return the stub of a class or function. Its docstring is the summary."""
    annotations = {parameter.name: parameter.annotation for parameter in member._parameters}
    summary = member.__doc__.split("\n\n")[0].replace("\n", " ").replace('"', "'")
    if not isinstance(member, type):
        arguments = _format_arguments(member, annotations, "    ")
        returns = member._return_annotation
        return f'def {member.__name__}(\n{arguments}) -> {returns}:\n    """{summary}"""\n'
    arguments = _format_arguments(vars(member)["__init__"], annotations, "        ")
    attributes = "".join(
        f"    {parameter.name}: {parameter.annotation}\n"
        for parameter in vars(member)["_parameters"]
        if parameter.option is not None
    )
    return (
        f'class {member.__name__}({member.__bases__[0].__name__}):\n    """{summary}"""\n\n'
        f"{attributes}    def __init__(\n{arguments}    ) -> None: ...\n"
    )


def generate_stub() -> str:
    names = "".join(f'    "{name}",\n' for name in _generated.__all__)
    members = [_format_member(getattr(_generated, name)) for name in _generated.__all__]
    return "\n".join([_HEADER, f"__all__ = [\n{names}]\n", *members])


if __name__ == "__main__":
    sys.stdout.write(generate_stub())
