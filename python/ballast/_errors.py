"""Rewrites the engine's error messages, which refer to a config, in terms of Python's API."""

from __future__ import annotations

import keyword
import re
from collections.abc import Mapping, Sequence
from typing import Any

from . import _core
from ._options import (
    Parameter,
    get_component_type,
    get_declarations,
    make_class_name,
    to_config_value,
)

_OPTIONS_LOCATION = re.compile(r"^options(?::\d+:\d+)?: (?:(\w+): )?")
_COMPONENT_REFERENCE = re.compile(r"\b(stage|representation) '(\w+)'(?!; (?:did you mean|valid))")
_CONFIG_ENTRY = re.compile(r"`(\w+): ([^`]+)`(?: in the dataset)?")
_HINT_NAME = re.compile(r"(?<![\w=])'(\w+)'|(?<![\w'`.])([a-z]+(?:_[a-z]+)+)(?![\w'`=])")


def _find_invalid_component(message: str, arguments: Mapping[str, Any]) -> str | None:
    """Return the location among `arguments` of the stage or representation that raises `message`."""
    pipeline = arguments.get("pipeline")
    stages = pipeline if isinstance(pipeline, list | tuple) else ()
    components: list[tuple[str, Any, Any]] = [
        (f"pipeline[{index}]", "stage", stage) for index, stage in enumerate(stages)
    ]
    components += [
        (name, "representation", arguments[name])
        for name in ("representation", "metric")
        if arguments.get(name) is not None
    ]
    for location, role, component in components:
        config = to_config_value(component)
        try:
            _core.resolve_config(role, config)
        except ValueError as error:
            if _OPTIONS_LOCATION.sub("", str(error)) == _OPTIONS_LOCATION.sub("", message):
                component_type = get_component_type(config) or ""
                is_known = component_type in get_declarations(role)
                return f"{location}: {make_class_name(component_type)}" if is_known else location
    return None


def _format_keyword(key: str) -> str:
    return f"{key}_" if keyword.iskeyword(key) else key


def _format_component(match: re.Match[str]) -> str:
    role, name = match.groups()
    return f"{role} {make_class_name(name)}" if name in get_declarations(role) else match[0]


def _format_argument(match: re.Match[str]) -> str:
    try:
        return f"`{_format_keyword(match[1])}={_core.parse_yaml(match[2])!r}`"
    except ValueError:
        return match[0]


def _translate_hint(hint: str, keywords: Mapping[str, str]) -> str:
    def format_name(match: re.Match[str]) -> str:
        name = match[1] or match[2]
        is_stage = name in get_declarations("stage")
        if name in keywords and not (is_stage and "stage" in hint):
            return f"`{keywords[name]}`"
        if is_stage or name in get_declarations("representation"):
            return make_class_name(name)
        return f"`{_format_keyword(name)}`" if keyword.iskeyword(name) else match[0]

    hint = hint.replace("`ballast help` lists the stages that do", "add one to `pipeline`")
    return hint if hint.startswith(("did you mean", "valid")) else _HINT_NAME.sub(format_name, hint)


def translate_message(
    message: str, title: str, parameters: Sequence[Parameter], arguments: Mapping[str, Any]
) -> str:
    """Return `message` for the estimator or function `title`, which was given `arguments`.

    Config keys become keywords, and the types of stages and representations become class names.
    """
    keywords = {p.option: p.name for p in parameters if p.option is not None}
    prefix = ""
    if location := _OPTIONS_LOCATION.match(message):
        component = _find_invalid_component(message, arguments)
        key = location[1]
        if key is None or key == "model" or (component and key in ("representation", "distance")):
            name = None
        else:
            name = _format_keyword(key) if component else keywords.get(key, _format_keyword(key))
        prefix = "".join(f"{part}: " for part in (title, component, name) if part)
        message = message[location.end() :]
    message = _CONFIG_ENTRY.sub(_format_argument, message)
    cause, separator, hint = _COMPONENT_REFERENCE.sub(_format_component, message).partition("; ")
    return prefix + cause + separator + (_translate_hint(hint, keywords) if parameters else hint)
