"""Derives Python parameters from the engine's option declarations, and configs from their values."""

# ruff: noqa: TRY004 (any invalid input raises ValueError)

from __future__ import annotations

import inspect
import keyword
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from numbers import Integral
from typing import Any

from . import _core

REQUIRED: Any = inspect.Parameter.empty

_SKLEARN_KEYWORDS = {"rate": "learning_rate", "depth": "max_depth", "class_weights": "class_weight"}
# A scikit-learn Pipeline has its own means of naming and skipping a step.
_OMITTED_STAGE_OPTIONS = ("name", "enabled")
_DOCSTRING_LINE = re.compile(r"\S.{0,83}(?=\s|$)|\S+")
_ACRONYMS = ("bba", "dtm", "svm")
# `make_pipeline` rejects a class whose lower-case name is "steps".
_CLASS_NAMES = {"image": "PersistenceImage", "steps": "SeriesSteps"}


@dataclass(frozen=True)
class Parameter:
    name: str
    default: Any
    description: str  # of the accepted values
    help: str
    annotation: str = "Any"
    option: str | None = None  # the config key, if the engine declares the parameter


INPUT_PARAMETERS = (
    Parameter(
        "kind",
        "auto",
        "{'auto', 'cloud', 'diagram', 'series', 'image', 'distances', 'graph'}",
        "What the items are. 'auto' infers it from their structure and from the first computation "
        "that reads them, and raises ValueError if that is ambiguous.",
        "str",
    ),
    Parameter(
        "mass",
        "auto",
        "{'auto', 'count', 'fraction'}",
        "'count' keeps the weights of the points, and 'fraction' scales each measure to total mass "
        "1. 'auto' is 'fraction' for clouds and series, and 'count' for diagrams and for the "
        "output of a transformer.",
        "str",
    ),
    Parameter(
        "time_axis",
        None,
        "{0, 1} or None",
        "The time axis of a series that is a 2-D array: 0 for (time, variables), 1 for aeon's "
        "(variables, time). By default it is the axis whose length varies, else axis 1 if that is "
        "the longer one. The rows of a data frame are always time steps.",
        "int | None",
    ),
)
EXECUTION_PARAMETERS = (
    Parameter(
        "random_state",
        None,
        "int, RandomState, Generator or None",
        "The config's `seed`. None selects its default, so the result is always reproducible.",
        "int | np.random.RandomState | np.random.Generator | None",
    ),
    Parameter(
        "n_jobs",
        None,
        "int or None",
        "The number of threads, which does not change the result. None and -1 use OMP_NUM_THREADS "
        "(which joblib sets in its workers), else all cores; -2 uses all cores but one.",
        "int | None",
    ),
    Parameter("verbose", False, "bool", "Whether to print the progress to stderr.", "bool | int"),
)
COMM_PARAMETER = Parameter(
    "comm",
    None,
    "mpi4py.MPI.Intracomm or None",
    "Makes the call, or an estimator's `fit`, collective: each rank passes its own items, and the "
    "result is that of all items in rank order. Pickling an estimator resets it to None.",
)
PIPELINE_PARAMETER = Parameter(
    "pipeline",
    None,
    "list or None",
    "Stages that run on each item first: transformers such as `Cech()`, or the names and dicts of "
    "the config key `pipeline`. Only their options are used; the seed is `random_state`.",
    "Sequence[Any] | None",
)
AUTO_PIPELINE = "auto"
MODEL_PIPELINE_PARAMETER = replace(
    PIPELINE_PARAMETER,
    description="list, 'auto' or None",
    help=f"{PIPELINE_PARAMETER.help} 'auto' selects the stages that `ballast init` writes for the "
    "training items, and none for the clouds that a transformer returned.",
    annotation="Sequence[Any] | str | None",
)


def make_class_name(component_type: str) -> str:
    words = component_type.split("_")
    default_name = "".join(w.upper() if w in _ACRONYMS else w.capitalize() for w in words)
    return _CLASS_NAMES.get(component_type, default_name)


def _freeze_default(value: Any) -> Any:
    """Return `value` without mutable containers, which scikit-learn forbids as defaults."""
    if isinstance(value, list):
        return tuple(map(_freeze_default, value))
    return None if value == {} else value


def _make_annotation(description: str, default: Any) -> str:
    """Return the type of an option whose values have one scalar type; else Any."""
    if isinstance(default, bool):
        return "bool"
    for word, annotation in (("integer", "int"), ("number", "float")):
        if re.fullmatch(
            rf"(an? )?{word}[-+\d\s.,e<>=\[\]()]*(in|from|to|[-+\d\s.,e\[\]()])*", description
        ):
            return f"{annotation} | None" if default is None else annotation
    return "Any"


def make_parameters(declaration: Mapping[str, Any], role: str) -> list[Parameter]:
    """Return a parameter for each option of `declaration`."""
    parameters = []
    for option in declaration["options"]:
        key = option["name"]
        if role == "stage" and key in _OMITTED_STAGE_OPTIONS:
            continue
        name = _SKLEARN_KEYWORDS.get(key, key) if role == "model" else key
        help_text = option["help"] + (f" The config key is `{key}`." if name != key else "")
        default = REQUIRED if option["required"] else _freeze_default(option["default"])
        parameters.append(
            Parameter(
                f"{name}_" if keyword.iskeyword(name) else name,
                default,
                option["type"],
                help_text,
                _make_annotation(option["type"], default),
                key,
            )
        )
    return parameters


def make_signature(
    positional: Sequence[inspect.Parameter], parameters: Iterable[Parameter]
) -> inspect.Signature:
    """Return the signature in which the parameters that have a default are keyword-only."""
    required = [p for p in parameters if p.default is REQUIRED]
    optional = [p for p in parameters if p.default is not REQUIRED]
    make = inspect.Parameter
    return inspect.Signature(
        [
            *positional,
            *(make(p.name, make.POSITIONAL_OR_KEYWORD) for p in required),
            *(make(p.name, make.KEYWORD_ONLY, default=p.default) for p in optional),
        ]
    )


def _wrap(text: str, indent: str = "") -> str:
    """Like `textwrap.fill`, which would take a sixth of the package's import time."""
    return "\n".join(indent + line for line in _DOCSTRING_LINE.findall(text))


_formatted_parameters: dict[tuple[str, str, str, str], str] = {}


def format_parameter(parameter: Parameter) -> str:
    """Return the entry of `parameter` in a NumPy-style docstring."""
    default = "" if parameter.default is REQUIRED else f", default={parameter.default!r}"
    key = (parameter.name, parameter.description, default, parameter.help)
    if key not in _formatted_parameters:  # most entries recur
        heading = f"{parameter.name} : {parameter.description}{default}"
        _formatted_parameters[key] = f"{heading}\n{_wrap(parameter.help, '    ')}"
    return _formatted_parameters[key]


def format_docstring(summary: str, parameters: Iterable[Parameter], trailer: str = "") -> str:
    entries = "\n".join(map(format_parameter, parameters))
    return f"{_wrap(summary)}\n\nParameters\n----------\n{entries}\n\n{trailer}".rstrip() + "\n"


def to_config_value(value: Any) -> Any:
    """Replace the estimators in `value` by their configs."""
    if hasattr(value, "_make_component_config"):
        if isinstance(value, type):
            raise ValueError(f"expected an instance such as {value.__name__}(), got the class")
        return value._make_component_config()
    if isinstance(value, Mapping):
        return {key: to_config_value(element) for key, element in value.items()}
    if isinstance(value, list | tuple):
        return list(map(to_config_value, value))
    return value


def _is_default(parameter: Parameter, value: Any) -> bool:
    if parameter.option == "threshold" and isinstance(value, float) and value == float("inf"):
        return parameter.default is None
    return type(value) is type(parameter.default) and repr(value) == repr(parameter.default)


def make_option_values(
    parameters: Iterable[Parameter], values: Mapping[str, Any]
) -> dict[str, Any]:
    """Return the config entries for the `values` that are not the defaults of their parameters."""
    return {
        parameter.option: to_config_value(values[parameter.name])
        for parameter in parameters
        if parameter.option is not None and not _is_default(parameter, values[parameter.name])
    }


def format_value(name: str, value: Any) -> str:
    """Return the value of the parameter `name` as YAML; "" for None."""
    if value is None:
        return ""
    try:
        return _core.format_yaml(to_config_value(value), flow=True)
    except TypeError as error:
        raise ValueError(f"{name}: {error}") from None


def translate_key_paths(select: Any) -> Any:
    """Return the parameter `select`, with scikit-learn's keywords replaced by config keys."""
    if not isinstance(select, Mapping):
        return select
    paths = {f"model.{name}": f"model.{key}" for key, name in _SKLEARN_KEYWORDS.items()}
    return {paths.get(path, path): values for path, values in select.items()}


def get_component_type(config: Any) -> str | None:
    """Return the `type` of a component's config, which may be just that name."""
    name = config.get("type") if isinstance(config, Mapping) else config
    return name if isinstance(name, str) else None


def is_auto_pipeline(pipeline: Any) -> bool:
    return isinstance(pipeline, str) and pipeline == AUTO_PIPELINE


def list_stage_configs(pipeline: Any) -> list[Any]:
    """Return the configs of the stages in the parameter `pipeline`."""
    if pipeline is None:
        return []
    if not isinstance(pipeline, list | tuple):
        raise ValueError(f"pipeline must be a list of stages, got {pipeline!r}")
    return list(map(to_config_value, pipeline))


@cache
def get_declarations(role: Any) -> dict[str, Any]:
    return {declaration["name"]: declaration for declaration in _core.get_declarations(role)}


def omit_defaults(role: Any, config: Mapping[str, Any]) -> dict[str, Any]:
    """Return the resolved `config` without the options that have their default values."""
    declaration = get_declarations(role)[config["type"]]
    required = {o["name"]: config[o["name"]] for o in declaration["options"] if o["required"]}
    defaults = _core.resolve_config(role, {"type": config["type"], **required})
    return {
        key: value
        for key, value in config.items()
        if key == "type" or key in required or value != defaults.get(key)
    }


def check_integer(name: str, value: Any) -> int:
    """Return `value` for an option that the native module takes as an unsigned integer."""
    if not isinstance(value, Integral) or not 0 <= int(value) < 2**63:
        raise ValueError(f"{name}: expected an integer >= 0, got {value!r}")
    return int(value)
