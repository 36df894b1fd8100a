"""The estimators and functions whose signatures come from the engine's declarations.

`python -m ballast._stubs` writes their type stubs, `_generated.pyi`.
"""

from typing import Any

from ._factories import list_class_factories, make_functions

_class_factories = list_class_factories()
_functions = {function.__name__: function for function in make_functions()}
__all__ = [*_class_factories, *_functions]  # noqa: PLE0604
globals().update(_functions)


def __getattr__(name: str) -> Any:
    """Create a class on first use, as creating all of them would double the import time."""
    if name not in _class_factories:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return globals().setdefault(name, _class_factories[name]())
