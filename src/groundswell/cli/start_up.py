"""Keeping a command from loading libraries that it will not use. Imports are most of a short run."""

import sys
from collections.abc import Callable
from importlib.util import LazyLoader, find_spec, module_from_spec
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

_SELDOM_USED = ("f2py", "polynomial", "testing")


def defer_numpy_tools() -> None:
    """SciPy's import touches every part of NumPy. With this, those that we never use load only if someone does."""
    import numpy

    for name in _SELDOM_USED:
        if f"numpy.{name}" not in sys.modules and (spec := find_spec(f"numpy.{name}")) and spec.loader:
            spec.loader = LazyLoader(spec.loader)
            sys.modules[spec.name] = vars(numpy)[name] = module = module_from_spec(spec)
            spec.loader.exec_module(module)


def converted(parameter: Any, by_typer: Callable[[Any, Any], Any], context: Any, value: Any) -> Any:
    """A parameter's value. Typer imports Pydantic to check one, which a default, a text or a path does not need.

    Typer has no public way round that, so pyproject.toml holds it to the minor version that a test compares this with.
    """
    kind = parameter.type_descriptor.item_type
    if value is None or value == ():
        return by_typer(context, value) if parameter.required else None
    if kind in (str, Path):
        return [kind(item) for item in value] if isinstance(value, list | tuple) else kind(value)
    is_valid = value is parameter.default or (get_origin(kind) is Literal and value in get_args(kind))
    return value if is_valid else by_typer(context, value)
